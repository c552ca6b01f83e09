//! `[motion]`: the clock of a sequence, and the camera and the lights turning about the scene.

use rastile_scene::{Camera, Light};
use serde::{Deserialize, Serialize};

use super::fault::{Fault, require};

/// `[motion]`: a sequence of frames.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct MotionTable {
    /// Its length (that of the objects' animations and poses, or else 60).
    pub frames: Option<u32>,
    /// See [`Motion::camera_orbit`] (0).
    pub camera_orbit: Option<f32>,
    /// See [`Motion::light_orbit`] (0).
    pub light_orbit: Option<f32>,
    /// The moment of the first frame, in seconds (0).
    pub time: Option<f64>,
    /// The frames in a second of animation (25).
    pub fps: Option<u16>,
}

impl MotionTable {
    pub(super) fn check(&self) -> Result<(), Fault> {
        require(self.frames != Some(0), "frames", "must be at least 1")?;
        require(self.fps != Some(0), "fps", "must be at least 1")?;
        require(self.time.is_none_or(|time| time >= 0.0), "time", "must not be negative")
    }

    /// `fps`, or its default.
    pub fn frames_a_second(&self) -> u16 {
        self.fps.unwrap_or(Motion::DEFAULT_FPS)
    }

    /// The seconds at one frame.
    pub(super) fn time_of(&self, frame: u32) -> f64 {
        self.time.unwrap_or(0.0) + f64::from(frame) / f64::from(self.frames_a_second())
    }

    /// How many frames lie between the time 0 and one frame, which is the number of the objects' pose in it.
    pub(super) fn pose_of(&self, frame: u32) -> usize {
        /// Keeps a time that was rounded down on its frame.
        const SLACK: f64 = 1e-3;
        (self.time_of(frame) * f64::from(self.frames_a_second()) + SLACK) as usize
    }

    pub(crate) fn motion(&self) -> Motion {
        Motion {
            frames: self.frames.unwrap_or(Motion::DEFAULT_FRAMES),
            camera_orbit: self.camera_orbit.unwrap_or(0.0),
            light_orbit: self.light_orbit.unwrap_or(0.0),
        }
    }
}

/// A sequence in which the camera and the lights turn counter-clockwise about the camera's `up` through its target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    /// Its length, at least 1.
    pub frames: u32,
    /// The degrees that the eye turns through in all of it.
    pub camera_orbit: f32,
    /// The degrees that the lights turn through in all of it.
    pub light_orbit: f32,
}

impl Motion {
    /// The length of a sequence that does not give one.
    pub const DEFAULT_FRAMES: u32 = 60;
    /// The frames in a second of a sequence that does not give them.
    pub const DEFAULT_FPS: u16 = 25;

    /// Where the camera of the first frame is in another. After its last frame the sequence begins again.
    pub(crate) fn camera_at(&self, frame: u32, first: &Camera) -> Camera {
        first.orbited(self.share_of(self.camera_orbit, frame))
    }

    /// The same for the first frame's lights, which turn about the camera's axis.
    pub(crate) fn lights_at(&self, frame: u32, camera: &Camera, first: &[Light]) -> Vec<Light> {
        let degrees = self.light_turn_at(frame);
        first.iter().map(|light| light.orbited(camera.target, camera.up, degrees)).collect()
    }

    /// The degrees by which the lights and the environment have turned in a frame.
    pub(crate) fn light_turn_at(&self, frame: u32) -> f32 {
        self.share_of(self.light_orbit, frame)
    }

    fn share_of(&self, degrees: f32, frame: u32) -> f32 {
        let frames = self.frames.max(1);
        (f64::from(degrees) * f64::from(frame % frames) / f64::from(frames)) as f32
    }
}
