//! Textures, in the one layout that the samplers read.
//!
//! A level is RGBA8, bottom row first, with a border of one texel that holds the opposite edge. A bilinear footprint
//! is then always two pairs of neighbours a row apart, and the sampler never wraps a single tap.

mod mips;

use std::fmt;

use glam::UVec2;
use rastile_math::{
    grid::{MAX_SIDE, is_valid_size},
    simd::Patches,
};

/// What a texture's red, green and blue mean. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureKind {
    /// sRGB colours, as in diffuse, specular and emissive maps.
    Color,
    /// Plain numbers, as in normal maps.
    Data,
}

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
        let levels = std::iter::successors(Some(base), |level| mips::halved(level, kind)).collect();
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

    /// The levels, from the full size down to 1×1.
    #[doc(hidden)]
    #[inline]
    pub fn levels(&self) -> &[MipLevel] {
        &self.levels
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

/// One level of a texture.
#[derive(Clone)]
pub struct MipLevel {
    /// Width and height, without the border.
    pub size: UVec2,
    /// Rows of [`pitch`](Self::pitch) texels, the border included, and then padding.
    pub texels: Vec<[u8; 4]>,
}

impl MipLevel {
    /// The distance between rows, in texels.
    #[inline]
    pub fn pitch(&self) -> usize {
        self.size.x as usize + 2
    }

    fn row(&self, y: usize) -> &[[u8; 4]] {
        &self.texels[(y + 1) * self.pitch() + 1..][..self.size.x as usize]
    }

    /// Has `fill` write each row, in parallel, and adds the border.
    fn from_rows(size: UVec2, fill: impl Fn(usize, &mut [[u8; 4]]) + Sync) -> Self {
        use rayon::prelude::*;
        const TEXELS_PER_TASK: usize = 16_384;
        let (width, height) = (size.x as usize, size.y as usize);
        let pitch = width + 2;
        let mut texels = vec![[0; 4]; Patches::<[u8; 4], 2>::padded_length(pitch * (height + 2), pitch)];
        let rows = texels[pitch..][..height * pitch].par_chunks_mut(pitch);
        rows.with_min_len(TEXELS_PER_TASK.div_ceil(pitch)).enumerate().for_each(|(y, row)| {
            fill(y, &mut row[1..=width]);
            (row[0], row[width + 1]) = (row[width], row[1]);
        });
        texels.copy_within(height * pitch..(height + 1) * pitch, 0);
        texels.copy_within(pitch..2 * pitch, (height + 1) * pitch);
        Self { size, texels }
    }
}
