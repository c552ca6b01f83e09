//! Moves the camera, the objects and the lights of one scene as it is told.

use std::sync::Arc;

use rastile::{
    Bounds, Framing,
    glam::{UVec2, Vec2, Vec3},
};

use super::{
    keys::{Push, SceneAction, StandardView},
    rig::Rig,
};
use crate::{
    loading::Subject,
    staging::{Modes, Poses, Staging},
};

/// The scene's radii that an object moves in a second.
const MOVE_SPEED: f32 = 0.5;
/// The scene's radii that a walk covers in a second.
const WALK_SPEED: f32 = 0.2;
/// The seconds of walking that one notch of the wheel is worth.
const WALK_PER_NOTCH: f32 = 0.15;
/// Degrees a second, for objects, lights and the head.
const TURN_SPEED: f32 = 90.0;
/// A scene's motion plays at this many of its frames a second.
const MOTION_RATE: f32 = 30.0;
/// A shorter motion is slowed down to this many seconds.
const SHORTEST_MOTION: f32 = 8.0;

pub(crate) struct Director {
    subject: Arc<Subject>,
    size: UVec2,
    rig: Rig,
    /// Whether the camera is still the scene's own.
    is_at_home: bool,
    is_walking: bool,
    modes: Modes,
    poses: Poses,
    selected: usize,
    /// In degrees.
    light_turn: f32,
    is_playing: bool,
    /// How far the motion has come, from 0 to 1.
    phase: f32,
}

impl Director {
    pub(crate) fn new(subject: Arc<Subject>, size: UVec2) -> Self {
        Self {
            rig: home_rig(&subject, size),
            subject,
            size,
            is_at_home: true,
            is_walking: false,
            modes: Modes::default(),
            poses: Poses::new(),
            selected: 0,
            light_turn: 0.0,
            is_playing: false,
            phase: 0.0,
        }
    }

    /// Everything that decides the picture.
    pub(crate) fn staging(&self) -> Staging {
        let Self { size, modes, light_turn, .. } = *self;
        let (subject, poses) = (self.subject.clone(), self.poses.clone());
        Staging { subject, camera: self.rig.camera(), size, modes, poses, light_turn }
    }

    pub(crate) fn subject(&self) -> &Subject {
        &self.subject
    }

    /// The box around the selected object.
    pub(crate) fn selection(&self) -> Option<Bounds> {
        let pose = self.poses.get(&self.selected).copied().unwrap_or_default();
        (self.selected < self.subject.entry_count()).then(|| pose.bounds(&self.subject, self.selected))
    }

    /// Starts afresh on another file, in the same modes.
    pub(crate) fn open(&mut self, subject: Arc<Subject>) {
        *self = Self { modes: self.modes, is_playing: self.is_playing, ..Self::new(subject, self.size) };
    }

    /// Takes a new version of the same file, and keeps the view. An edit of a camera that was never moved is followed.
    pub(crate) fn reload(&mut self, subject: Arc<Subject>) {
        if self.is_at_home && subject.file.camera != self.subject.file.camera {
            self.rig = home_rig(&subject, self.size);
        } else {
            self.rig.follow_scene((self.subject.loaded.origin - subject.loaded.origin).as_vec3(), subject.radius);
        }
        if subject.entry_count() != self.subject.entry_count() {
            (self.poses, self.selected) = (Poses::new(), 0);
        }
        self.subject = subject;
    }

    pub(crate) fn resize(&mut self, size: UVec2) {
        if std::mem::replace(&mut self.size, size) != size && self.is_at_home {
            self.rig = home_rig(&self.subject, size);
        }
    }

    /// Does what a key asks, and says what came of it.
    pub(crate) fn act(&mut self, action: SceneAction) -> String {
        match action {
            SceneAction::Look(view) => self.look_from(view).to_owned(),
            SceneAction::Orthographic => {
                self.is_walking = false;
                self.steer(Rig::toggle_orthographic);
                self.rig.fov().map_or("orthographic", |_| "perspective").to_owned()
            }
            SceneAction::Walk => self.toggle_walk().to_owned(),
            SceneAction::Reset => {
                *self = Self { modes: self.modes, ..Self::new(self.subject.clone(), self.size) };
                "reset".to_owned()
            }
            SceneAction::NextObject => self.select_next(),
            SceneAction::Step(mode) => self.modes.step(mode, &self.subject),
            SceneAction::Play => {
                self.is_playing = !self.is_playing;
                if self.is_playing { "running" } else { "paused" }.to_owned()
            }
        }
    }

    /// Moves the camera. Lights that were placed for the user go round with it, so that no side is dark.
    fn steer(&mut self, movement: impl FnOnce(&mut Rig)) {
        let before = self.rig;
        movement(&mut self.rig);
        self.is_at_home = false;
        if self.subject.loaded.has_studio_lights && !self.is_walking {
            self.turn_lights(self.rig.azimuth_from(&before));
        }
    }

    fn turn_lights(&mut self, degrees: f32) {
        self.light_turn = (self.light_turn + degrees) % 360.0;
    }

    fn look_from(&mut self, view: StandardView) -> &'static str {
        /// The elevation of a cube's diagonal.
        const ISOMETRIC: f32 = 35.264_39;
        let (name, azimuth, elevation) = match view {
            StandardView::Front => ("front", 0.0, 0.0),
            StandardView::Right => ("right", 90.0, 0.0),
            StandardView::Top => ("top", 0.0, 90.0),
            StandardView::Isometric => ("corner", 45.0, ISOMETRIC),
        };
        let up = self.subject.loaded.up;
        let framing = Framing { azimuth, elevation, up, fov: self.rig.fov(), ..Framing::default() };
        let camera = framing.camera(&self.staging().posed_scene(), self.size);
        let framed = Rig::new(camera, self.size, up, self.subject.radius);
        self.is_walking = false;
        self.steer(|rig| *rig = framed);
        name
    }

    fn toggle_walk(&mut self) -> &'static str {
        self.is_walking = !self.is_walking;
        if !self.is_walking {
            return "orbiting";
        }
        self.steer(Rig::widen);
        "walking: W A S D Q E move, a drag looks around, Shift runs"
    }

    fn select_next(&mut self) -> String {
        let count = self.subject.entry_count();
        if count == 0 {
            return "the scene has no objects".to_owned();
        }
        self.selected = (self.selected + 1) % count;
        format!("object {} of {count}: {}", self.selected + 1, self.subject.entry_name(self.selected))
    }

    /// Follows a key that was held for `seconds`.
    pub(crate) fn push(&mut self, push: Push, seconds: f32) {
        let (axes, degrees) = (self.rig.level_axes(), TURN_SPEED * seconds);
        let reach = self.subject.radius * seconds;
        match push {
            Push::TurnLights(sign) => self.turn_lights(sign * degrees),
            Push::Move(way) if self.is_walking => self.steer(|rig| rig.shift(axes * way * (WALK_SPEED * reach))),
            Push::Turn(axis) if self.is_walking => {
                self.steer(|rig| rig.look_around(Vec2::new(-axis.y, axis.x) * degrees.to_radians()));
            }
            _ if self.subject.entry_count() == 0 => {}
            Push::Move(way) => self.poses.entry(self.selected).or_default().shift(axes * way * (MOVE_SPEED * reach)),
            Push::Turn(axis) => self.poses.entry(self.selected).or_default().turn(axes * axis, degrees),
        }
    }

    pub(crate) fn drag(&mut self, pixels: Vec2) {
        /// A head that turned as fast as a turntable would be hard to aim.
        const LOOK_RATE: f32 = 0.5;
        let angles = Rig::drag_angles(pixels, self.size);
        match self.is_walking {
            true => self.steer(|rig| rig.look_around(angles * LOOK_RATE)),
            false => self.steer(|rig| rig.orbit(angles)),
        }
    }

    pub(crate) fn pan(&mut self, pixels: Vec2) {
        let size = self.size;
        self.steer(|rig| rig.pan(pixels, size));
    }

    pub(crate) fn zoom(&mut self, notches: f32) {
        match self.is_walking {
            true => self.push(Push::Move(Vec3::NEG_Z), notches * WALK_PER_NOTCH),
            false => self.steer(|rig| rig.zoom(notches)),
        }
    }

    pub(crate) fn center_on(&mut self, point: Vec3) {
        self.steer(|rig| rig.center_on(point));
    }

    /// Plays the scene's motion, if it is running. A scene with none goes round on a turntable.
    pub(crate) fn advance(&mut self, seconds: f32) {
        if !self.is_playing {
            return;
        }
        let motion = self.subject.loaded.motion;
        let phase = (self.phase + seconds / (motion.frames as f32 / MOTION_RATE).max(SHORTEST_MOTION)).fract();
        let progress = phase - std::mem::replace(&mut self.phase, phase);
        let orbit = |degrees: f32| Vec2::X * (degrees * progress).to_radians();
        if motion.camera_orbit != 0.0 {
            self.rig.orbit(orbit(motion.camera_orbit));
            self.is_at_home = false;
        } else if motion.light_orbit == 0.0 {
            self.steer(|rig| rig.orbit(orbit(360.0)));
        }
        self.turn_lights(motion.light_orbit * progress);
    }
}

fn home_rig(subject: &Subject, size: UVec2) -> Rig {
    Rig::new(subject.home_camera(size), size, subject.loaded.up, subject.radius)
}
