//! What every maker of texels needs.

use std::sync::Arc;

use glam::Vec3;
use rastile_scene::{Texture, TextureKind};

use crate::{
    Cause,
    limits::MAX_SIDE,
    memory::{self, Claim},
};

/// The opaque texel nearest to three values from 0 to 1.
pub fn unit_texel(values: Vec3) -> [u8; 4] {
    (values.extend(1.0) * f32::from(u8::MAX) + 0.5).as_u8vec4().to_array()
}

/// A texture from the RGBA of each column and row.
pub(crate) fn from_fn(
    [width, height]: [u32; 2],
    kind: TextureKind,
    texel: impl Fn(u32, u32) -> [u8; 4] + Sync,
) -> Result<Arc<Texture>, Cause> {
    let _claim = claim_texels(width, height, 4)?;
    Texture::from_fn(width, height, kind, texel).map(Arc::new).map_err(Cause::invalid)
}

/// Checks an image's size, and claims the memory for so many bytes a texel. Every decoder asks this first.
pub(super) fn claim_texels(width: u32, height: u32, texel_bytes: usize) -> Result<Claim, Cause> {
    Cause::check(width > 0 && height > 0, "the image has no texels")?;
    Cause::check_limit(width.max(height) as usize, MAX_SIDE as usize, "texels a side")?;
    memory::claim(width as usize * height as usize * texel_bytes, format_args!("a texture of {width}x{height}"))
}
