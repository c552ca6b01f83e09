//! A tighter bound than a rectangle for long, slanting parts, such as poles and cables.
//!
//! Take the box's longest half-axis a, and a pixel's ray r in clip space. The plane through the eye that holds a and r
//! has the normal a × r, and the ray can meet the box only if that plane does:
//!
//! ```text
//! |(a × c) · r|  ≤  |(a × a₂) · r| + |(a × a₃) · r|
//! ```
//!
//! Here c is the box's centre, and a₂ and a₃ are its other half-axes. The pixels that pass form a band along the part.

use glam::{DVec3, Vec4Swizzles};

use super::frustum::ClipBox;
use crate::region::Region;

/// The three cross products of the formula.
pub(super) struct Band([DVec3; 3]);

impl Band {
    pub(super) fn around(ClipBox(vectors): &ClipBox) -> Self {
        let [center, mut half_axes @ ..] = vectors.map(|vector| vector.xyw().as_dvec3());
        let length_on_screen = |half_axis: &DVec3| half_axis.cross(center).truncate().length_squared();
        half_axes.sort_by(|one, other| length_on_screen(one).total_cmp(&length_on_screen(other)));
        let [first, second, longest] = half_axes;
        Self([center, first, second].map(|vector| longest.cross(vector)))
    }

    /// Whether all of a region, and a pixel around it for rounding, lies to one side of the band.
    #[inline]
    pub(super) fn misses(&self, region: &Region) -> bool {
        let [center, first, second] = self.0;
        let half_size = region.size.as_dvec2() / 2.0;
        let ray = (region.origin.as_dvec2() + half_size).extend(1.0);
        // The most that the three terms can change between the region's middle and its corners.
        let slack = (center.abs() + first.abs() + second.abs()).truncate().dot(half_size + 1.0);
        center.dot(ray).abs() > first.dot(ray).abs() + second.dot(ray).abs() + slack
    }
}
