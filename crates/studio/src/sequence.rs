//! Which frames a scene gets, and where the camera and the lights are in each.

use std::{borrow::Cow, path::PathBuf};

use glam::DMat4;
use rastile_formats::{CalibratedCamera, LoadedCameras, limits::MAX_FRAMES};
use rastile_renderer::{Output, Renderer, Request, Target};
use rastile_scene::{Camera, Environment, Scene, Shot};

use crate::{
    DataSet, Error, RandomViews,
    orbits::{Orbits, SIDES, Views},
    scene_file::{Keyword, LoadedScene, Motion, MotionTable},
};

/// The cameras that a scene is drawn from, one for each frame.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Sequence {
    /// One frame, from the scene's own camera.
    #[default]
    Still,
    /// The scene's own `[motion]`, animations and poses, or a turntable of 60 frames if it has none.
    Motion,
    /// Once around the scene in so many frames. A scene that is framed stays in view throughout. Its objects move
    /// meanwhile, unless it gives a `time`.
    Turntable(u32),
    /// Cameras spread evenly over a sphere.
    Views(Views),
    /// Cameras, and perhaps lights, that are drawn by lot.
    Random(RandomViews),
    /// In a job, the known cameras of each input, from the file of this name with `{model}` in it.
    CamerasOfEach(PathBuf),
    /// Known cameras. Their pictures have the file's size, unless the scene's size was overridden.
    Cameras(LoadedCameras),
    /// The scene's own view, and then its front, right, top, back and left.
    Sides,
    /// The views of a data set. Load the scene with [`DataSet::overrides`].
    DataSet(DataSet),
}

/// What the built-in lights do while the camera moves. A scene's own lights move only by its `[motion]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightMotion {
    /// They stay, so that all the views agree. This is the default for views, known cameras and a scene's own motion.
    Fixed,
    /// They go round with the camera, so that the model seems to turn. This is the default for turntables and sides.
    Follow,
}

impl Keyword for LightMotion {
    const WORDS: &[(&str, Self)] = &[("fixed", Self::Fixed), ("follow", Self::Follow)];
}

impl Sequence {
    /// How many frames it has of a scene with this motion.
    pub fn frame_count(&self, motion: &Motion) -> Result<u32, Error> {
        let count = match self {
            Self::Still => 1,
            Self::Motion => motion.frames as usize,
            Self::Turntable(count) | Self::Views(Views { count, .. }) => *count as usize,
            Self::Cameras(known) => known.cameras.len(),
            Self::Random(views) => views.check().map(|()| views.count as usize)?,
            Self::CamerasOfEach(_) => return Err(Error::Setting("only a job finds the cameras of each model")),
            Self::Sides => SIDES.len(),
            Self::DataSet(set) => set.frame_count(),
        };
        if (1..=MAX_FRAMES as usize).contains(&count) { Ok(count as u32) } else { Err(Error::FrameCount(count)) }
    }

    /// Every frame's shot, or `None` where the scene's own motion or a data set places the camera.
    fn shots(&self, loaded: &LoadedScene) -> Option<Vec<Shot>> {
        let MotionTable { frames, camera_orbit, light_orbit, .. } = loaded.file.motion;
        let has_motion = frames.is_some() || camera_orbit.or(light_orbit).is_some() || loaded.has_moving_objects();
        let cameras = match self {
            Self::Motion if !has_motion => Orbits::around(loaded).turntable(Motion::DEFAULT_FRAMES),
            Self::Still | Self::Motion | Self::DataSet(_) | Self::CamerasOfEach(_) => return None,
            Self::Random(views) => Orbits::around(loaded).random_views(views),
            Self::Turntable(count) => Orbits::around(loaded).turntable(*count),
            Self::Views(views) => Orbits::around(loaded).views(views),
            Self::Sides => Orbits::around(loaded).sides(),
            Self::Cameras(known) => {
                let bounds = loaded.scene.bounds();
                let radius = if bounds.is_empty() { 0.0 } else { bounds.radius() };
                return Some(known.cameras.iter().map(|camera| known_shot(camera, loaded, radius)).collect());
            }
        };
        Some(cameras.into_iter().map(|camera| Shot { camera, ..loaded.shot }).collect())
    }

    /// What a contact sheet writes under a frame.
    pub(crate) fn caption(&self, frame: u32) -> String {
        if matches!(self, Self::Sides) { SIDES[frame as usize].0.to_owned() } else { frame.to_string() }
    }
}

/// The shot of a known camera, in a scene of that radius.
fn known_shot(known: &CalibratedCamera, loaded: &LoadedScene, radius: f32) -> Shot {
    let size = known.size.filter(|_| !loaded.file.overrides.has_fixed_size).unwrap_or(loaded.shot.size);
    let pose = DMat4::from_translation(-loaded.origin) * known.world_from_camera;
    let lens = Camera { projection: known.intrinsics(size).projection(size), ..loaded.shot.camera };
    Shot { camera: posed_camera(lens, &pose, radius), size, ..loaded.shot }
}

/// A camera with the lens of `lens`, in a pose with OpenCV's axes, for a scene of about this radius.
pub fn posed_camera(lens: Camera, world_from_camera: &DMat4, radius: f32) -> Camera {
    let eye = world_from_camera.w_axis.truncate().as_vec3();
    // The target is put about as far away as the scene's coordinates are large, so that rounding it keeps the
    // direction.
    let distance = Some(radius + eye.length()).filter(|&distance| distance > 0.0).unwrap_or(1.0);
    let target = eye + world_from_camera.z_axis.truncate().normalize().as_vec3() * distance;
    Camera { eye, target, up: -world_from_camera.y_axis.truncate().normalize().as_vec3(), ..lens }
}

/// The frames of one scene in a [`Sequence`]. Any thread may ask for any frame, and after the last they begin again.
#[derive(Clone, Debug)]
pub struct Frames {
    loaded: LoadedScene,
    count: u32,
    /// `None` leaves the camera to the scene's own motion.
    shots: Option<Vec<Shot>>,
    lights_follow: bool,
    /// Whether lights that follow also go under the model with the camera.
    lights_underside: bool,
    /// The views, if they are random and so may bring lighting of their own.
    random: Option<RandomViews>,
    /// The frames after which the objects begin again, if they move.
    object_cycle: Option<u32>,
    world_from_model: Option<DMat4>,
}

impl Frames {
    /// Places the sequence's cameras. Without `lights`, the sequence chooses what the built-in lights do.
    pub fn new(mut loaded: LoadedScene, sequence: &Sequence, lights: Option<LightMotion>) -> Result<Self, Error> {
        let count = sequence.frame_count(&loaded.motion)?;
        let rule = "only the built-in lights can follow the camera, and this scene has lights of its own";
        Error::check(loaded.has_studio_lights || lights != Some(LightMotion::Follow), rule)?;
        let random = if let Sequence::Random(views) = sequence { Some(views.clone()) } else { None };
        let has_random_lights = random.as_ref().is_some_and(|views| views.lights);
        let rule = "random lights cannot follow the camera, or go with a scene's own lights or environment";
        Error::check(!has_random_lights || loaded.has_studio_lights && lights.is_none(), rule)?;
        let (shots, world_from_model) = if let Sequence::DataSet(set) = sequence {
            let (cameras, world_from_model) = set.arrange(&mut loaded)?;
            (Some(cameras.into_iter().map(|camera| Shot { camera, ..loaded.shot }).collect()), Some(world_from_model))
        } else {
            (sequence.shots(&loaded), None)
        };
        let is_lit_alike =
            matches!(sequence, Sequence::Views(_) | Sequence::Random(_) | Sequence::Cameras(_) | Sequence::DataSet(_));
        let by_default = shots.is_some() && !is_lit_alike;
        let lights_follow = loaded.has_studio_lights && lights.map_or(by_default, |how| how == LightMotion::Follow);
        let object_cycle = match sequence {
            _ if !loaded.has_moving_objects() => None,
            Sequence::Still | Sequence::Motion => Some(loaded.motion.frames.max(1)),
            Sequence::Turntable(_) if loaded.file.motion.time.is_none() => Some(count),
            _ => None,
        };
        let lights_underside = matches!(sequence, Sequence::Sides);
        Ok(Self { loaded, count, shots, lights_follow, lights_underside, random, object_cycle, world_from_model })
    }

    /// In a data set, the matrix that took the file's points to where they are drawn.
    pub fn world_from_model(&self) -> Option<DMat4> {
        self.world_from_model
    }

    /// The scene that the frames show.
    pub fn loaded(&self) -> &LoadedScene {
        &self.loaded
    }

    /// Each frame's scene and shot, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Cow<'_, Scene>, Shot)> {
        (0..self.count).map(|frame| (self.scene(frame), self.shot(frame)))
    }

    /// Draws one frame's outputs into your memory. Flow leads to the frame after it.
    pub fn draw(
        &self,
        renderer: &mut Renderer,
        frame: u32,
        supersample: u32,
        targets: Vec<Target>,
    ) -> Result<(), Error> {
        let outputs = Vec::from_iter(targets.iter().map(|(output, _)| *output));
        self.with_request(frame, supersample, &outputs, |request| Ok(renderer.render_targets(request, targets)?))
    }

    /// Calls `draw` with all that some of a frame's outputs need.
    pub(crate) fn with_request<T>(
        &self,
        frame: u32,
        supersample: u32,
        outputs: &[Output],
        draw: impl FnOnce(&Request) -> T,
    ) -> T {
        let scene = self.scene(frame);
        let after = frame.saturating_add(1);
        let next = outputs.contains(&Output::Flow).then(|| self.scene(after));
        let needs_labels = outputs.contains(&Output::Classes) || outputs.contains(&Output::ObjectCoordinates);
        let labels = if needs_labels { self.loaded.object_labels() } else { Vec::new() };
        let mut request = Request::new(&scene, self.shot(frame));
        request.next = next.as_deref().map(|next| (next, self.shot(after)));
        request.objects = &labels;
        request.supersample = supersample;
        draw(&request)
    }

    /// The camera and the picture's size in one frame.
    pub fn shot(&self, frame: u32) -> Shot {
        let LoadedScene { shot, motion, .. } = &self.loaded;
        let moved = || Shot { camera: motion.camera_at(frame, &shot.camera), ..*shot };
        self.shots.as_ref().map_or_else(moved, |shots| shots[frame as usize % shots.len()])
    }

    /// The scene with its objects and its lights where they are in one frame.
    pub fn scene(&self, frame: u32) -> Cow<'_, Scene> {
        /// Random lights take over from the studio, which stays so that metal and glass have something to mirror.
        const FILL_AMONG_RANDOM_LIGHTS: f32 = 0.25;
        let LoadedScene { scene, shot, motion, up, file, .. } = &self.loaded;
        let shadow = scene.lights.first().and_then(|key| key.shadow);
        let own = || scene.environment.clone().unwrap_or(Environment { up: *up, ..Environment::studio() });
        let views = self.random.as_ref().filter(|views| !views.environments.is_empty());
        let random_environment = views.and_then(|views| views.environment(frame % self.count, own()));
        let mut environment = random_environment.or_else(|| scene.environment.clone());
        let lights = if let Some(views) = self.random.as_ref().filter(|views| views.lights) {
            environment.iter_mut().for_each(|own| own.intensity *= FILL_AMONG_RANDOM_LIGHTS);
            views.random_lights(frame % self.count, &self.shot(frame).camera, *up, shadow)
        } else if views.is_some() && self.loaded.has_studio_lights {
            Vec::new()
        } else if self.lights_follow {
            let camera = self.shot(frame).camera;
            let is_under = self.lights_underside && (camera.eye - camera.target).dot(*up) < 0.0;
            let up = if is_under { -*up } else { *up };
            let lights;
            (environment, lights) = file.environment.studio_around(&Camera { up, ..camera }, shadow);
            lights
        } else {
            let frame = if self.shots.is_some() { 0 } else { frame };
            environment.iter_mut().for_each(|own| own.rotation += motion.light_turn_at(frame));
            motion.lights_at(frame, &shot.camera, &scene.lights)
        };
        let mut scene = Cow::Borrowed(scene);
        if lights != scene.lights || environment != scene.environment {
            (scene.to_mut().lights, scene.to_mut().environment) = (lights, environment);
        }
        if let Some(cycle) = self.object_cycle {
            self.loaded.move_objects(scene.to_mut(), frame % cycle);
        }
        scene
    }
}
