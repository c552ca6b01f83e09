//! One mip level, in the layout that the samplers read.
//!
//! A level is RGBA8, bottom row first, with a border of one texel that holds the opposite edge. A bilinear footprint
//! is then always two pairs of neighbours a row apart, and the sampler never wraps a single tap.

use glam::UVec2;
use rastile_math::simd::Patches;
use rayon::prelude::*;

/// What a texture's red, green and blue mean. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureKind {
    /// sRGB colours, as in diffuse, specular and emissive maps.
    Color,
    /// Plain numbers, as in normal maps.
    Data,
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

    pub(super) fn row(&self, y: usize) -> &[[u8; 4]] {
        &self.texels[(y + 1) * self.pitch() + 1..][..self.size.x as usize]
    }

    /// Has `fill` write each row, in parallel, and adds the border.
    pub(super) fn from_rows(size: UVec2, fill: impl Fn(usize, &mut [[u8; 4]]) + Sync) -> Self {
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
