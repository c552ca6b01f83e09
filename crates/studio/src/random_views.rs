//! Views and lights that are drawn by lot, for training data.
//!
//! Every number is a hash of the seed, the frame and what it is for. So a frame is the same whichever others are drawn,
//! and on any machine.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::Vec3;
use rastile_scene::{Camera, Environment, EnvironmentMap, Framing, Light, Shadow};

use crate::Error;

/// Cameras in random directions around a scene. Each range is its least and its greatest value.
#[derive(Clone, Debug)]
pub struct RandomViews {
    /// How many there are.
    pub count: u32,
    /// The same seed always gives the same views. A job mixes each input's name into it.
    pub seed: u64,
    /// Degrees above the horizon. The directions are even over that band of the sphere.
    pub elevation: [f32; 2],
    /// The distance, as a multiple of the one at which the scene fills the picture through that view's lens, or of a
    /// placed camera's own.
    pub distance: [f32; 2],
    /// The vertical angle of view in degrees, if not the scene's own.
    pub fov: Option<[f32; 2]>,
    /// Replaces the built-in lights with random ones in each frame.
    pub lights: bool,
    /// Each frame is lit by one of these, turned at random, in place of the built-in lighting or the scene's own
    /// environment. Each comes with its file, which no output of a job may replace.
    pub environments: Vec<(PathBuf, Arc<EnvironmentMap>)>,
}

/// What is drawn by lot. Each has its own numbers, so changing one range leaves the others' values as they were.
#[derive(Clone, Copy)]
enum Lot {
    Azimuth,
    Elevation,
    Distance,
    Lens,
    Lights,
    Environment,
}

impl RandomViews {
    /// So many cameras over the whole sphere, at one distance and under the scene's lights.
    pub fn new(count: u32) -> Self {
        Self {
            count,
            seed: 0,
            elevation: [-90.0, 90.0],
            distance: [1.0; 2],
            fov: None,
            lights: false,
            environments: Vec::new(),
        }
    }

    /// The same ranges with other lots, which depend on a model's name but not on the system's way of writing paths.
    #[must_use]
    pub fn for_model(&self, name: &Path) -> Self {
        let bytes = name.iter().flat_map(|step| step.as_encoded_bytes().iter().chain(b"/"));
        Self { seed: bytes.fold(mix(self.seed, 0), |seed, &byte| mix(seed, byte.into())), ..self.clone() }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let lies_within =
            |[least, greatest]: [f32; 2], over: f32, under: f32| over < least && least <= greatest && greatest < under;
        let steepest = 90_f32.next_up();
        let rule = "the range of elevations must rise, within -90 and 90 degrees";
        Error::check(lies_within(self.elevation, -steepest, steepest), rule)?;
        Error::check(
            lies_within(self.distance, 0.0, f32::INFINITY),
            "the range of distances must rise, and be positive",
        )?;
        let rule = "the range of angles of view must rise, between 0 and 180 degrees";
        Error::check(self.fov.is_none_or(|fov| lies_within(fov, 0.0, 180.0)), rule)
    }

    fn dice(&self, frame: u32, lot: Lot) -> Dice {
        Dice([frame.into(), lot as u64].into_iter().fold(mix(self.seed, 0), mix))
    }

    /// One frame's direction and lens, from those of the scene's own camera, and the factor of its distance.
    pub(crate) fn framing(&self, frame: u32, own: Framing) -> (Framing, f32) {
        let framing = Framing {
            azimuth: self.dice(frame, Lot::Azimuth).within([0.0, 360.0]),
            elevation: self.dice(frame, Lot::Elevation).elevation(self.elevation),
            fov: self.fov.map(|range| self.dice(frame, Lot::Lens).within(range)).or(own.fov),
            ..own
        };
        (framing, self.dice(frame, Lot::Distance).within(self.distance))
    }

    /// One frame's environment, with the strength and the upward direction of the scene's `own`, if any are to be drawn.
    pub(crate) fn environment(&self, frame: u32, own: Environment) -> Option<Environment> {
        let mut dice = self.dice(frame, Lot::Environment);
        let (_, map) = self.environments.get(dice.0.checked_rem(self.environments.len() as u64)? as usize)?;
        Some(Environment { map: map.clone(), rotation: dice.within([0.0, 360.0]), ..own })
    }

    /// A key light from the camera's side, which throws `shadow`, and two weaker lights from anywhere.
    pub(crate) fn random_lights(&self, frame: u32, camera: &Camera, up: Vec3, shadow: Option<Shadow>) -> Vec<Light> {
        /// The key stands at most this many degrees to the camera's side, and above it.
        const KEY_ANGLE: f32 = 60.0;
        let mut dice = self.dice(frame, Lot::Lights);
        let view = Framing::looking_from((camera.eye - camera.target).normalize_or(up), up);
        let mut light = |turn: f32, elevation: [f32; 2], brightness: [f32; 2]| {
            let from = Framing {
                azimuth: view.azimuth + dice.within([-turn, turn]),
                elevation: dice.elevation(elevation),
                ..view
            };
            // The colour runs from a lamp's warm white to the sky's cool one.
            let warmth = dice.within([-0.25, 0.25]);
            let color = Vec3::new(1.0 + warmth, 1.0, 1.0 - warmth) * dice.within(brightness);
            Light { color, ..Light::directional(-from.to_eye()) }
        };
        let key = light(KEY_ANGLE, [view.elevation, (view.elevation + KEY_ANGLE).min(90.0)], [0.5, 1.0]);
        let [fill, rim] = [(); 2].map(|()| light(180.0, [-30.0, 90.0], [0.05, 0.4]));
        vec![Light { shadow, ..key }, fill, rim]
    }
}

/// A run of random numbers.
struct Dice(u64);

impl Dice {
    fn within(&mut self, [least, greatest]: [f32; 2]) -> f32 {
        self.0 = mix(self.0, 0);
        let share = (self.0 >> 40) as f32 / (1 << 24) as f32;
        least + (greatest - least) * share
    }

    /// Equal steps in height cut equal areas from a sphere.
    fn elevation(&mut self, degrees: [f32; 2]) -> f32 {
        let height = self.within(degrees.map(|degrees| libm::sinf(degrees.to_radians())));
        libm::asinf(height.clamp(-1.0, 1.0)).to_degrees()
    }
}

/// One step of SplitMix64 (Steele, Lea and Flood 2014). It is written here so that no dependency's update can change a
/// data set.
fn mix(state: u64, value: u64) -> u64 {
    let mut bits = (state ^ value).wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
