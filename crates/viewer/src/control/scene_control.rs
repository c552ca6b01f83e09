//! Moves the camera, the objects and the lights of one scene by the user's commands.

use std::sync::Arc;

use rastile::{
    Bounds, Framing,
    formats::LoadedScene,
    glam::{UVec2, Vec2, Vec3},
    studio::AnimationChoice,
};

use super::{
    keys::{Push, SceneAction},
    orbit_camera::OrbitCamera,
};
use crate::{
    loading::name_of,
    view_state::{ObjectPose, ViewState},
};

/// The scene's radii that an object moves in a second.
const MOVE_SPEED: f32 = 0.5;
/// The scene's radii that a walk covers in a second.
const WALK_SPEED: f32 = 0.2;
/// The seconds of walking that one notch of the wheel is worth.
const WALK_PER_NOTCH: f32 = 0.15;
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
    is_walking: bool,
    selected: usize,
    is_playing: bool,
    /// How far the motion has come, from 0 to 1.
    phase: f32,
}

impl SceneControl {
    pub(crate) fn new(loaded: Arc<LoadedScene>, size: UVec2) -> Self {
        let orbit = home_camera(&loaded, size);
        let is_playing = loaded.has_moving_objects() && loaded.file.motion.time.is_none();
        let state = ViewState::new(loaded, size);
        Self { state, orbit, is_at_home: true, is_walking: false, selected: 0, is_playing, phase: 0.0 }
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
            SceneAction::Play => {
                self.is_playing = !self.is_playing;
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
    }

    fn toggle_walk(&mut self) -> &'static str {
        self.is_walking = !self.is_walking;
        if !self.is_walking {
            return "orbiting";
        }
        self.steer(OrbitCamera::widen);
        "walking: W A S D Q E move, a drag looks around, Shift runs"
    }

    fn select_next(&mut self) -> String {
        let count = self.loaded().entries.len();
        if count == 0 {
            return "the scene has no objects".to_owned();
        }
        self.selected = (self.selected + 1) % count;
        let table = &self.loaded().file.object[self.selected];
        let name = match (&table.model, table.shape) {
            (Some(model), _) => name_of(Some(model)),
            (_, Some(shape)) => format!("{shape:?}").to_lowercase(),
            _ => if table.lines.is_some() { "lines" } else { "points" }.to_owned(),
        };
        format!("object {} of {count}: {name}", self.selected + 1)
    }

    /// Follows a key that was held for `seconds`.
    pub(crate) fn push(&mut self, push: Push, seconds: f32) {
        let axes = self.orbit.level_axes();
        let degrees = TURN_SPEED * seconds;
        let reach = radius_of(self.loaded()) * seconds;
        match push {
            Push::TurnLights(sign) => self.turn_lights(sign * degrees),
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
        self.steer(|orbit| orbit.pan(pixels, size));
    }

    pub(crate) fn zoom(&mut self, notches: f32) {
        match self.is_walking {
            true => self.push(Push::Move(Vec3::NEG_Z), notches * WALK_PER_NOTCH),
            false => self.steer(|orbit| orbit.zoom(notches)),
        }
    }

    pub(crate) fn center_on(&mut self, point: Vec3) {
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
