//! Recentring: moving far-away geometry to the origin, so that 32-bit floats can hold its shape.
//!
//! At a survey's five million metres, one float is half a metre from the next. Positions therefore stay 64-bit until
//! one origin has been taken from them all.

use glam::DVec3;

/// A change of scale and origin, which takes the point p to p · `scale` + `offset`.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Rescaling {
    /// The factor of every length.
    pub scale: f64,
    /// Where the origin goes.
    pub offset: DVec3,
}

impl Rescaling {
    /// Subtracts `origin`, and changes no length.
    pub fn from_origin(origin: DVec3) -> Self {
        Self { scale: 1.0, offset: -origin }
    }

    /// Where a point goes.
    pub fn apply(self, point: DVec3) -> DVec3 {
        point * self.scale + self.offset
    }
}

/// Something this many times its own size from the origin has lost seven of its 24 bits.
const FAR_OVER_SIZE: f64 = 128.0;

/// What to subtract from some points: the middle of the finite ones if they are far away for their size, else zero.
pub fn of(points: impl IntoIterator<Item = DVec3>) -> DVec3 {
    let is_far = |(center, side): &(DVec3, f64)| center.abs().max_element() > FAR_OVER_SIZE * side;
    span(points).filter(is_far).map_or(DVec3::ZERO, |(center, _)| center)
}

/// The middle and the longest side of the box around the finite points, if there are any.
pub fn span(points: impl IntoIterator<Item = DVec3>) -> Option<(DVec3, f64)> {
    let boxes = points.into_iter().filter(|point| point.as_vec3().is_finite()).map(|point| (point, point));
    let (min, max) = boxes.reduce(|(min, max), (point, _)| (min.min(point), max.max(point)))?;
    Some(((min + max) / 2.0, (max - min).max_element()))
}
