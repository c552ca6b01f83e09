//! Turns, stretches and poses, as objects and their parts spell them.

use glam::{DAffine3, DMat3, DVec3};
use serde::{Deserialize, Serialize};

use super::fault::{Fault, require};

/// A turn, counter-clockwise and in degrees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "`rotation` takes [x, y, z], or { axis = [x, y, z], angle = N }")]
pub enum Rotation {
    /// About X, then Y, then Z.
    Euler(DVec3),
    /// About any axis.
    About {
        /// The axis, of any length.
        axis: DVec3,
        /// The angle.
        angle: f64,
    },
}

/// A stretch. A negative factor mirrors.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "`scale` takes a number, or [x, y, z]")]
pub enum Scale {
    /// The same along every axis.
    Uniform(f64),
    /// Along each axis.
    Axes(DVec3),
}

impl Rotation {
    pub(super) fn matrix(rotation: Option<Self>) -> DMat3 {
        match rotation {
            None => DMat3::IDENTITY,
            Some(Self::About { axis, angle }) => DMat3::from_axis_angle(axis.normalize(), angle.to_radians()),
            Some(Self::Euler(degrees)) => {
                let [x, y, z] = degrees.to_array().map(f64::to_radians);
                DMat3::from_rotation_z(z) * DMat3::from_rotation_y(y) * DMat3::from_rotation_x(x)
            }
        }
    }
}

impl Scale {
    pub(super) fn factors(scale: Option<Self>) -> DVec3 {
        match scale {
            None => DVec3::ONE,
            Some(Self::Uniform(factor)) => DVec3::splat(factor),
            Some(Self::Axes(factors)) => factors,
        }
    }
}

/// One of an object's `poses`: it is stretched, then turned, then moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as { position = [x, y, z], rotation = [x, y, z] }")]
pub struct PoseTable {
    /// Where its origin goes.
    pub position: Option<DVec3>,
    /// How it is turned about its origin.
    pub rotation: Option<Rotation>,
    /// How it is stretched.
    pub scale: Option<Scale>,
}

impl PoseTable {
    pub(super) fn matrix(&self) -> DAffine3 {
        let linear = Rotation::matrix(self.rotation) * DMat3::from_diagonal(Scale::factors(self.scale));
        DAffine3::from_mat3_translation(linear, self.position.unwrap_or_default())
    }
}

pub(super) fn check_turn_and_stretch(rotation: Option<Rotation>, scale: Option<Scale>) -> Result<(), Fault> {
    let lacks_axis = matches!(rotation, Some(Rotation::About { axis, .. }) if axis.try_normalize().is_none());
    require(!lacks_axis, "rotation", "needs an axis that is not zero")?;
    require(Scale::factors(scale).as_vec3().abs().min_element() > 0.0, "scale", "must not be zero")
}
