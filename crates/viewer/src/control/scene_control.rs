//! Moves the camera, the objects and the lights of one scene by the user's commands.

use std::sync::Arc;

use rastile::{
    Bounds, Framing,
    formats::LoadedScene,
    glam::{UVec2, Vec2, Vec3},
    studio::AnimationChoice,
};

use super::{
    inspection::Inspection,
    keys::{Push, SceneAction},
    orbit_camera::OrbitCamera,
};
use crate::{
    part_list::object_name,
    view_state::{ObjectPose, PartKey, ViewState},
};

/// The scene's radii that an object moves in a second.
const MOVE_SPEED: f32 = 0.5;
/// The scene's radii that a walk covers in a second.
const WALK_SPEED: f32 = 0.2;
/// The seconds of walking that one notch of the wheel is worth.
const WALK_PER_NOTCH: f32 = 0.15;
/// The share of the scene that a section passes through in a second.
const SECTION_SPEED: f32 = 0.2;
/// Degrees a second, for objects, lights and looking around.
const TURN_SPEED: f32 = 90.0;
/// A scene's motion plays at this many of its frames a second.
const MOTION_RATE: f32 = 30.0;
/// A shorter motion is slowed down to this many seconds.
const SHORTEST_MOTION: f32 = 8.0;

pub(crate) struct SceneControl {
    /// Everything that decides the picture, except that the camera is `orbit`'s.
    state: ViewState,
    orbit: OrbitCamera,
    /// Whether the camera is still the scene's own.
    is_at_home: bool,
    /// Whether the camera has only turned since it framed the scene, so that a turntable may frame it again.
    is_framed: bool,
    is_walking: bool,
    pub(super) inspection: Inspection,
    selected: usize,
    is_playing: bool,
    /// How far the motion has come, from 0 to 1.
    phase: f32,
}

impl SceneControl {
    pub(crate) fn new(loaded: Arc<LoadedScene>, size: UVec2) -> Self {
        let orbit = home_camera(&loaded, size);
        let is_playing = loaded.has_moving_objects() && loaded.file.motion.time.is_none();
        let (inspection, is_framed) = (Inspection::of(&loaded), loaded.file.camera.frames_scene());
        let state = ViewState::new(loaded, size);
        Self {
            state,
            orbit,
            inspection,
            is_framed,
            is_at_home: true,
            is_walking: false,
            selected: 0,
            is_playing,
            phase: 0.0,
        }
    }

    /// Everything that decides the picture.
    pub(crate) fn state(&self) -> ViewState {
        ViewState { camera: self.orbit.camera(), ..self.state.clone() }
    }

    pub(crate) fn loaded(&self) -> &LoadedScene {
        &self.state.loaded
    }

    /// The box around the selected object.
    pub(crate) fn selection(&self) -> Option<Bounds> {
        let pose = self.state.poses.get(&self.selected).copied().unwrap_or_default();
        self.loaded().entries.get(self.selected).map(|copies| pose.bounds(&self.loaded().scene.objects[copies.clone()]))
    }

    /// Whether `loaded` is a new version of the file on show, with the same way up if it is framed.
    pub(crate) fn shows_version_of(&self, loaded: &LoadedScene) -> bool {
        loaded.file.path() == self.loaded().file.path()
            && (loaded.up == self.loaded().up || !loaded.file.camera.frames_scene())
    }

    /// Starts afresh on a file, in the same modes.
    pub(crate) fn open(&mut self, loaded: Arc<LoadedScene>) {
        let modes = self.state.modes.clone();
        *self = Self { is_playing: self.is_playing, ..Self::new(loaded, self.state.size) };
        self.state.modes = modes;
        self.fit_turntable();
    }

    /// Takes a new version of the same file, and keeps the view. An edit of a camera that was never moved is followed.
    pub(crate) fn reload(&mut self, loaded: Arc<LoadedScene>) {
        let old = std::mem::replace(&mut self.state.loaded, loaded.clone());
        let is_same_animation = animations(&loaded).eq(animations(&old));
        if !is_same_animation || !loaded.has_moving_objects() {
            self.state.seconds = 0.0;
        }
        if !is_same_animation {
            self.is_playing = loaded.has_moving_objects();
        }
        if self.is_at_home && (loaded.file.camera != old.file.camera || !is_same_animation) {
            self.orbit = home_camera(&loaded, self.state.size);
        } else {
            self.orbit.follow_scene((old.origin - loaded.origin).as_vec3(), radius_of(&loaded));
        }
        let inspection = Inspection::of(&loaded);
        if !inspection.parts.iter().map(|part| (part.key, &part.name)).eq(self
            .inspection
            .parts
            .iter()
            .map(|part| (part.key, &part.name)))
        {
            (self.inspection, self.state.hidden) = (inspection, Arc::default());
        } else {
            self.inspection.parts = inspection.parts;
        }
        if loaded.entries.len() != old.entries.len() {
            self.state.poses.clear();
            self.selected = 0;
        }
    }

    pub(crate) fn resize(&mut self, size: UVec2) {
        if std::mem::replace(&mut self.state.size, size) != size && self.is_at_home {
            self.orbit = home_camera(self.loaded(), size);
        }
    }

    /// Does what a key asks, and says what came of it.
    pub(crate) fn act(&mut self, action: SceneAction) -> String {
        match action {
            SceneAction::Look(name, azimuth, elevation) => {
                self.look_from(azimuth, elevation);
                name.to_owned()
            }
            SceneAction::Orthographic => {
                self.is_walking = false;
                self.steer(OrbitCamera::toggle_orthographic);
                self.orbit.fov().map_or("orthographic", |_| "perspective").to_owned()
            }
            SceneAction::Walk => self.toggle_walk().to_owned(),
            SceneAction::Reset => {
                self.is_playing = false;
                self.open(self.state.loaded.clone());
                "reset".to_owned()
            }
            SceneAction::NextObject => self.select_next(),
            SceneAction::Step(mode) => self.state.modes.step(mode, &self.state.loaded),
            SceneAction::PreviousView => self.state.modes.step_view(-1),
            SceneAction::Freeze => self.toggle_freeze().to_owned(),
            SceneAction::Measure => self.inspection.toggle_ruler().to_owned(),
            SceneAction::HidePart => self.inspection.toggle(Arc::make_mut(&mut self.state.hidden)),
            SceneAction::IsolatePart => self.inspection.isolate(Arc::make_mut(&mut self.state.hidden)),
            SceneAction::Play => {
                self.is_playing = !self.is_playing;
                self.fit_turntable();
                if self.is_playing { "running" } else { "paused" }.to_owned()
            }
            SceneAction::Skip(frames) => self.skip(frames),
        }
    }

    fn skip(&mut self, frames: i32) -> String {
        if !self.loaded().has_moving_objects() {
            return "nothing moves: Y plays a model's animation".to_owned();
        }
        let fps = f64::from(self.loaded().file.motion.frames_a_second());
        let count = self.loaded().motion.frames;
        let frame = ((self.state.seconds * fps).round() + f64::from(frames)).rem_euclid(count.into());
        (self.is_playing, self.state.seconds) = (false, frame / fps);
        format!("frame {frame} of {count}, at {:.2} s", self.state.time())
    }

    /// Steps back, if a turntable is running, until the scene is in view from every side.
    fn fit_turntable(&mut self) {
        let loaded = self.loaded();
        let has_own_motion =
            loaded.has_moving_objects() || loaded.motion.camera_orbit != 0.0 || loaded.motion.light_orbit != 0.0;
        if self.is_playing && self.is_framed && !has_own_motion {
            let ((center, radius), size) = (loaded.ball(), self.state.size);
            self.steer(|orbit| orbit.fit_ball(center, radius, size));
        }
    }

    fn toggle_freeze(&mut self) -> &'static str {
        self.state.frozen = self.state.frozen.is_none().then(|| self.orbit.camera());
        self.state
            .frozen
            .map_or("the camera is no longer frozen", |_| "frozen: move around to see what this camera culled")
    }

    /// The words for each mode that is on.
    pub(crate) fn modes(&self) -> Vec<String> {
        let hidden = self.state.hidden.len();
        let own = [
            (self.is_walking, "walking".to_owned()),
            (self.state.frozen.is_some(), "frozen camera".to_owned()),
            (self.inspection.ruler.is_some(), "measuring".to_owned()),
            (hidden > 0, format!("{hidden} hidden")),
        ];
        self.state
            .modes
            .active(self.loaded())
            .into_iter()
            .chain(own.into_iter().filter_map(|(is_on, name)| is_on.then_some(name)))
            .collect()
    }

    /// Selects a part, and with it its object. Returns what to say of it.
    pub(crate) fn select_part(&mut self, key: Option<PartKey>) -> Option<String> {
        self.selected = key.map_or(self.selected, |key| key.entry);
        self.inspection.select(key, self.state.size)
    }

    /// Takes a point for the ruler, and returns the distance once it has two.
    pub(crate) fn measure_to(&mut self, point: Vec3) -> Option<String> {
        self.inspection.measure_to(point, &self.state.loaded)
    }

    /// Whether the eye is within the selected object, which is then a building or a landscape and not a thing to move.
    fn is_inside_selection(&self) -> bool {
        let eye = self.orbit.camera().eye;
        self.orbit.fov().is_some()
            && self.selection().is_some_and(|bounds| eye.cmpgt(bounds.min).all() && eye.cmplt(bounds.max).all())
    }

    /// Moves the camera. The built-in lights go round with it, so that no side is dark.
    fn steer(&mut self, movement: impl FnOnce(&mut OrbitCamera)) {
        let before = self.orbit.azimuth();
        movement(&mut self.orbit);
        self.is_at_home = false;
        if self.loaded().has_studio_lights && !self.is_walking {
            self.turn_lights(self.orbit.azimuth() - before);
        }
    }

    fn turn_lights(&mut self, degrees: f32) {
        self.state.light_turn = (self.state.light_turn + degrees) % 360.0;
    }

    fn look_from(&mut self, azimuth: f32, elevation: f32) {
        let LoadedScene { up, .. } = *self.loaded();
        let framing = Framing { azimuth, elevation, up, fov: self.orbit.fov(), ..Framing::default() };
        let subject = self.state().sweep().unwrap_or_else(|| self.state().objects().without_strays().into_owned());
        let camera = framing.camera(&subject, self.state.size);
        let framed = OrbitCamera::new(camera, self.state.size, up, radius_of(self.loaded()));
        self.is_walking = false;
        self.steer(|orbit| *orbit = framed);
        self.is_framed = true;
    }

    fn toggle_walk(&mut self) -> &'static str {
        self.is_walking = !self.is_walking;
        if !self.is_walking {
            return "orbiting";
        }
        self.steer(OrbitCamera::widen);
        self.is_framed = false;
        "walking: W A S D Q E move, a drag looks around, Shift runs"
    }

    fn select_next(&mut self) -> String {
        let count = self.loaded().entries.len();
        if count == 0 {
            return "the scene has no objects".to_owned();
        }
        self.selected = (self.selected + 1) % count;
        format!("object {} of {count}: {}", self.selected + 1, object_name(self.loaded(), self.selected))
    }

    /// Follows a key that was held for `seconds`.
    pub(crate) fn push(&mut self, push: Push, seconds: f32) {
        if matches!(push, Push::Move(_)) && !self.is_walking && self.is_inside_selection() {
            (self.is_walking, self.is_framed) = (true, false);
        }
        let axes = self.orbit.level_axes();
        let degrees = TURN_SPEED * seconds;
        let reach = radius_of(self.loaded()) * seconds;
        match push {
            Push::TurnLights(sign) => self.turn_lights(sign * degrees),
            Push::MoveSection(sign) => {
                self.state.modes.move_section(sign * SECTION_SPEED * seconds, &self.state.loaded);
            }
            Push::Move(way) if self.is_walking => self.steer(|orbit| orbit.shift(axes * way * (WALK_SPEED * reach))),
            Push::Turn(axis) if self.is_walking => {
                self.steer(|orbit| orbit.look_around(Vec2::new(-axis.y, axis.x) * degrees));
            }
            _ if self.loaded().entries.is_empty() => {}
            Push::Move(way) => self.selected_pose().shift(axes * way * (MOVE_SPEED * reach)),
            Push::Turn(axis) => self.selected_pose().turn(axes * axis, degrees),
        }
    }

    fn selected_pose(&mut self) -> &mut ObjectPose {
        self.state.poses.entry(self.selected).or_default()
    }

    pub(crate) fn drag(&mut self, pixels: Vec2) {
        /// Looking around is slower than orbiting, or it would be hard to aim.
        const LOOK_RATE: f32 = 0.5;
        let angles = OrbitCamera::drag_angles(pixels, self.state.size);
        match self.is_walking {
            true => self.steer(|orbit| orbit.look_around(angles * LOOK_RATE)),
            false => self.steer(|orbit| orbit.turn(angles)),
        }
    }

    pub(crate) fn pan(&mut self, pixels: Vec2) {
        let size = self.state.size;
        self.is_framed = false;
        self.steer(|orbit| orbit.pan(pixels, size));
    }

    pub(crate) fn zoom(&mut self, notches: f32, pixel: Vec2) {
        let size = self.state.size;
        self.is_framed = false;
        match self.is_walking {
            true => self.push(Push::Move(Vec3::NEG_Z), notches * WALK_PER_NOTCH),
            false => self.steer(|orbit| orbit.zoom_towards(notches, pixel, size)),
        }
    }

    pub(crate) fn center_on(&mut self, point: Vec3) {
        self.is_framed = false;
        self.steer(|orbit| orbit.center_on(point));
    }

    /// Plays the scene's motion, if it is running. A scene with none goes round on a turntable.
    pub(crate) fn advance(&mut self, seconds: f32) {
        if !self.is_playing {
            return;
        }
        let (motion, objects_move) = (self.loaded().motion, self.loaded().has_moving_objects());
        let mut length = (motion.frames as f32 / MOTION_RATE).max(SHORTEST_MOTION);
        if objects_move {
            length = motion.frames as f32 / f32::from(self.loaded().file.motion.frames_a_second());
            self.state.seconds = (self.state.seconds + f64::from(seconds)) % f64::from(length);
        }
        let phase = (self.phase + seconds / length).fract();
        let progress = phase - std::mem::replace(&mut self.phase, phase);
        let share = |degrees: f32| Vec2::X * degrees * progress;
        if motion.camera_orbit != 0.0 {
            self.orbit.turn(share(motion.camera_orbit));
            self.is_at_home = false;
        } else if motion.light_orbit == 0.0 && !objects_move {
            self.steer(|orbit| orbit.turn(share(360.0)));
        }
        self.turn_lights(motion.light_orbit * progress);
    }
}

fn animations(loaded: &LoadedScene) -> impl Iterator<Item = &AnimationChoice> {
    loaded.file.object.iter().filter_map(|object| object.animation.as_ref())
}

/// The file's own camera, for a window of `size`.
fn home_camera(loaded: &LoadedScene, size: UVec2) -> OrbitCamera {
    OrbitCamera::new(loaded.camera_for(size), size, loaded.up, radius_of(loaded))
}

/// The length that speeds and limits follow. It is never zero.
fn radius_of(loaded: &LoadedScene) -> f32 {
    Some(loaded.bounds.radius()).filter(|radius| radius.is_normal()).unwrap_or(1.0)
}
