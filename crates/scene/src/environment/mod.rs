//! The light that comes from all around, prepared for image-based lighting (Karis 2013).
//!
//! | module | what it holds |
//! | --- | --- |
//! | `map` | an environment's picture at each roughness, and its irradiance |
//! | `octahedral` | how directions are laid out on a square |
//! | `prefilter` | blurring the picture as rough surfaces do |
//! | `equirectangular`, `studio` | where pictures come from |

mod equirectangular;
mod map;
mod octahedral;
mod prefilter;
mod studio;

use std::sync::Arc;

pub use equirectangular::EnvironmentError;
use glam::{Mat3A, Quat, Vec3};
pub use map::{EnvironmentMap, Irradiance};

use crate::camera::upright;

/// An [`EnvironmentMap`], placed around a scene. It lights every material, and physical ones mirror it.
#[derive(Clone, Debug)]
pub struct Environment {
    /// The light from each direction.
    pub map: Arc<EnvironmentMap>,
    /// Multiplies it.
    pub intensity: f32,
    /// Where the top of the map is.
    pub up: Vec3,
    /// The degrees by which it is turned counter-clockwise about `up`.
    pub rotation: f32,
    /// Whether it shows behind the scene, in place of the background.
    pub background: bool,
}

impl Environment {
    /// A map as it is, with Y up, which does not show behind the scene.
    pub fn new(map: impl Into<Arc<EnvironmentMap>>) -> Self {
        Self { map: map.into(), intensity: 1.0, up: Vec3::Y, rotation: 0.0, background: false }
    }

    /// The built-in photographer's studio, which is arranged for a camera on the +Z side.
    pub fn studio() -> Self {
        Self::new(EnvironmentMap::studio())
    }

    /// Takes the map's directions to the world's.
    pub fn world_from_map(&self) -> Mat3A {
        Mat3A::from_quat(upright(self.up)) * Mat3A::from_quat(Quat::from_rotation_y(self.rotation.to_radians()))
    }
}

impl PartialEq for Environment {
    /// Maps are equal only if they are shared.
    fn eq(&self, other: &Self) -> bool {
        let placing = |one: &Self| (Arc::as_ptr(&one.map), one.intensity, one.up, one.rotation, one.background);
        placing(self) == placing(other)
    }
}
