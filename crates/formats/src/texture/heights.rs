//! Height maps, as normal maps.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use image::{Rgba, RgbaImage};
use rastile_scene::{Texture, TextureKind};

use super::{from_fn, unit_texel};
use crate::Cause;

const GREEN: usize = 1;

/// Whether an image is grey, but for the noise that JPEG adds.
pub(crate) fn is_grey(image: &RgbaImage) -> bool {
    const NOISE: u8 = 8;
    image.pixels().all(|&Rgba([red, green, blue, _])| red.abs_diff(green).max(blue.abs_diff(green)) <= NOISE)
}

/// The normal map of a repeating height map. `strength` multiplies the heights.
pub(crate) fn to_normals(heights: &RgbaImage, strength: f32) -> Result<Arc<Texture>, Cause> {
    /// How far white stands above black, as a share of the map's width: about the depth of a brick wall's joints.
    const RELIEF: f32 = 0.005;
    let (width, height) = heights.dimensions();
    let level = |x: u32, y: u32| f32::from(heights[(x % width, y % height)][GREEN]) / f32::from(u8::MAX);
    let normal_at = |x, y| {
        // Rows run downwards, against v.
        let rise = Vec2::new(level(x + 1, y) - level(x + width - 1, y), level(x, y + height - 1) - level(x, y + 1));
        let slope = rise / 2.0 * width as f32 * RELIEF * strength;
        unit_texel((-slope).extend(1.0).normalize_or(Vec3::Z) * 0.5 + 0.5)
    };
    from_fn([width, height], TextureKind::Data, normal_at)
}
