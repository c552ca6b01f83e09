//! A texture and its chain of mip levels.

use std::fmt;

use glam::UVec2;
use rastile_math::grid::{MAX_SIDE, is_valid_size};

use super::{
    downsample,
    level::{MipLevel, TextureKind},
};

/// Texels that do not make a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TextureError {
    /// A side is zero or too long.
    #[error("a texture's sides must be from 1 to {MAX_SIDE} texels, not {0}x{1}")]
    Size(u32, u32),
    /// There are too few or too many bytes.
    #[error("a texture of this size needs {expected} bytes of RGBA, not {found}")]
    Length {
        /// Four for each texel.
        expected: usize,
        /// How many were given.
        found: usize,
    },
}

/// A picture with its mip levels. Its sides need not be equal, or powers of two.
#[derive(Clone)]
pub struct Texture {
    levels: Vec<MipLevel>,
    kind: TextureKind,
    least_alpha: u8,
}

impl Texture {
    /// From four bytes a texel, top row first, as image files have them.
    pub fn from_rgba(width: u32, height: u32, bytes: &[u8], kind: TextureKind) -> Result<Self, TextureError> {
        let size = checked_size(width, height)?;
        let (expected, found) = (4 * size.element_product() as usize, bytes.len());
        if expected != found {
            return Err(TextureError::Length { expected, found });
        }
        let texels: &[[u8; 4]] = bytes.as_chunks().0;
        let base = MipLevel::from_rows(size, |y, row| {
            row.copy_from_slice(&texels[(height as usize - 1 - y) * row.len()..][..row.len()]);
        });
        Ok(Self::from_base(base, kind))
    }

    /// From the RGBA of each column and row. Row 0 is the top.
    pub fn from_fn(
        width: u32,
        height: u32,
        kind: TextureKind,
        texel: impl Fn(u32, u32) -> [u8; 4] + Sync,
    ) -> Result<Self, TextureError> {
        let base = MipLevel::from_rows(checked_size(width, height)?, |y, row| {
            for (x, slot) in (0..).zip(row) {
                *slot = texel(x, height - 1 - y as u32);
            }
        });
        Ok(Self::from_base(base, kind))
    }

    fn from_base(base: MipLevel, kind: TextureKind) -> Self {
        let least_alpha = base.texels[..base.pitch() * (base.size.y as usize + 2)]
            .iter()
            .fold(u8::MAX, |least, texel| least.min(texel[3]));
        let levels = std::iter::successors(Some(base), |level| downsample::halved(level, kind)).collect();
        Self { levels, kind, least_alpha }
    }

    /// Width and height in texels.
    pub fn size(&self) -> UVec2 {
        self.levels[0].size
    }

    /// What the texels mean.
    pub fn kind(&self) -> TextureKind {
        self.kind
    }

    /// The least alpha of any texel, from 0 to 1.
    pub fn least_alpha(&self) -> f32 {
        f32::from(self.least_alpha) / 255.0
    }

    /// The bytes that [`from_rgba`](Self::from_rgba) would make this texture from.
    pub fn to_rgba(&self) -> Vec<u8> {
        let rows: Vec<&[u8]> =
            (0..self.size().y as usize).rev().map(|y| self.levels[0].row(y).as_flattened()).collect();
        rows.concat()
    }
}

impl MipLevel {
    /// A texture's levels, from the full size down to 1×1.
    #[inline]
    pub fn of(texture: &Texture) -> &[Self] {
        &texture.levels
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Texture({:?}, {})", self.kind, self.size())
    }
}

fn checked_size(width: u32, height: u32) -> Result<UVec2, TextureError> {
    Some(UVec2::new(width, height)).filter(|&size| is_valid_size(size)).ok_or(TextureError::Size(width, height))
}
