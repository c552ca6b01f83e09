//! `[motion]`: the camera and the lights turning about the scene.

use rastile_scene::{Camera, Light};
use serde::{Deserialize, Serialize};

use super::fault::{Fault, require};

/// `[motion]`: a sequence of frames.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct MotionTable {
    /// Its length (60).
    pub frames: Option<u32>,
    /// See [`Motion::camera_orbit`] (0).
    pub camera_orbit: Option<f32>,
    /// See [`Motion::light_orbit`] (0).
    pub light_orbit: Option<f32>,
}

impl MotionTable {
    pub(super) fn check(&self) -> Result<(), Fault> {
        require(self.frames != Some(0), "frames", "must be at least 1")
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

    /// Where the camera of the first frame is in another. After its last frame the sequence begins again.
    pub(crate) fn camera_at(&self, frame: u32, first: &Camera) -> Camera {
        first.orbited(self.share_of(self.camera_orbit, frame))
    }

    /// The same for the first frame's lights, which turn about the camera's axis.
    pub(crate) fn lights_at(&self, frame: u32, camera: &Camera, first: &[Light]) -> Vec<Light> {
        let degrees = self.share_of(self.light_orbit, frame);
        first.iter().map(|light| light.orbited(camera.target, camera.up, degrees)).collect()
    }

    fn share_of(&self, degrees: f32, frame: u32) -> f32 {
        let frames = self.frames.max(1);
        (f64::from(degrees) * f64::from(frame % frames) / f64::from(frames)) as f32
    }
}
