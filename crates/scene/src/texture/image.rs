//! A texture's texels as they were given.

use glam::UVec2;
use rastile_math::grid::{MAX_SIDE, is_valid_size};

use crate::pages::Pages;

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

/// Texels of one to four bytes, top row first.
pub(super) struct Image {
    pub(super) size: UVec2,
    pub(super) texel_bytes: usize,
    pub(super) bytes: Pages<u8>,
    /// The bytes of a texel that hold red, green and blue. Channels that are equal all over name the same byte.
    pub(super) color: [usize; 3],
    /// The byte that holds alpha, unless that is opaque all over.
    pub(super) alpha: Option<usize>,
    pub(super) least_alpha: u8,
}

impl Image {
    /// From grey, grey and alpha, RGB or RGBA, which the number of `bytes` tells apart.
    pub(super) fn new(size: UVec2, bytes: Pages<u8>) -> Result<Self, TextureError> {
        let count = texel_count(size)?;
        let (color, least_alpha) = match (bytes.len() / count, bytes.len() % count) {
            (1, 0) => ([0; 3], u8::MAX),
            (2, 0) => ([0; 3], least_alpha::<2>(&bytes)),
            (3, 0) => (distinct_colors::<3>(&bytes), u8::MAX),
            (4, 0) => (distinct_colors::<4>(&bytes), least_alpha::<4>(&bytes)),
            _ => return Err(TextureError::Length { expected: 4 * count, found: bytes.len() }),
        };
        let texel_bytes = bytes.len() / count;
        Ok(Self {
            size,
            texel_bytes,
            bytes,
            color,
            alpha: (least_alpha < u8::MAX).then_some(texel_bytes - 1),
            least_alpha,
        })
    }

    /// The bytes of a texel that must be kept, in rising order.
    pub(super) fn channels(&self) -> impl Iterator<Item = usize> {
        (0..self.texel_bytes).filter(|byte| self.color.contains(byte) || self.alpha == Some(*byte))
    }

    /// The bytes from the start of row `y` on. Row 0 is the bottom one.
    pub(super) fn bytes_from_row(&self, y: usize) -> &[u8] {
        &self.bytes[(self.size.y as usize - 1 - y) * self.size.x as usize * self.texel_bytes..]
    }
}

pub(super) fn texel_count(size: UVec2) -> Result<usize, TextureError> {
    if is_valid_size(size) { Ok(size.element_product() as usize) } else { Err(TextureError::Size(size.x, size.y)) }
}

fn least_alpha<const BYTES: usize>(bytes: &[u8]) -> u8 {
    bytes.as_chunks::<BYTES>().0.iter().fold(u8::MAX, |least, texel| least.min(texel[BYTES - 1]))
}

/// For each of red, green and blue, the first of them that equals it all over.
fn distinct_colors<const BYTES: usize>(bytes: &[u8]) -> [usize; 3] {
    let are_equal =
        |one: usize, other: usize| bytes.as_chunks::<BYTES>().0.iter().all(|texel| texel[one] == texel[other]);
    [0, 1, 2].map(|channel| (0..channel).find(|&earlier| are_equal(earlier, channel)).unwrap_or(channel))
}
