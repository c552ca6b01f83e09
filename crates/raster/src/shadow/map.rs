//! Shadow maps: 16-bit depths, row by row, so that a filter's four taps in a row are one load.
//!
//! A texel of 0 means that nothing there shadows any visible pixel. A border of such texels surrounds the map.

use rastile_math::{
    grid::{TILE_BLOCKS, TILE_SIZE, tile_row},
    simd::*,
};

use crate::depth_test::OFF_SCREEN;

/// Turns depths in a light's view into 16-bit texels, from 0 at the far plane to 65,535 at the nearest receiver.
///
/// A caster that is nearer still gets 65,535 too, so it shadows all the same, and no precision is spent on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ShadowDepth {
    /// For an orthographic view: the depth times `scale`.
    Linear {
        /// One over the nearest receiver's depth.
        scale: f32,
    },
    /// For a perspective view: the float's own bits, counted from the far plane's. One step is then a fixed share of the
    /// distance, as a texel's width is.
    Logarithmic {
        /// The receivers' distances span 2 to this power octaves.
        octave_bits: u32,
    },
}

impl Default for ShadowDepth {
    fn default() -> Self {
        Self::Linear { scale: 1.0 }
    }
}

/// A spot or point light's near distance over its far distance. A power of two, and so small that it cuts nothing.
pub const SHADOW_NEAR_OVER_FAR: f32 = 1.0 / (1u64 << 40) as f32;

impl ShadowDepth {
    /// Rounds down, and holds the result to 16 bits.
    #[inline(always)]
    pub fn quantize<S: Simd>(self, depth: F32s<S>) -> I32s<S> {
        match self {
            Self::Linear { scale } => (depth * (scale * f32::from(u16::MAX))).within(0.0, u16::MAX.into()).truncated(),
            Self::Logarithmic { octave_bits } => {
                let from_far = depth.at_least(SHADOW_NEAR_OVER_FAR).int_bits() - SHADOW_NEAR_OVER_FAR.to_bits() as i32;
                (from_far >> (f32::MANTISSA_DIGITS - 1 + octave_bits - u16::BITS)).min(i32::from(u16::MAX))
            }
        }
    }
}

/// The range of one tile's texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ShadowTileRange {
    /// The least texel.
    pub farthest: u16,
    /// The greatest texel.
    pub nearest: u16,
}

/// One view of a light. Only the tiles that visible pixels read are up to date.
#[derive(Default)]
pub struct ShadowMap {
    size: u32,
    texels: Vec<u16>,
    tiles: Vec<ShadowTileRange>,
}

impl ShadowMap {
    /// The width of the border, in texels.
    pub const BORDER: usize = 4;

    /// Keeps the memory, and the stale texels in it, unless the size changes.
    pub fn resize(&mut self, size: u32) {
        if self.size != size {
            self.size = size;
            let bordered = self.pitch() * (self.tiles_across() * TILE_SIZE + 2 * Self::BORDER + 1);
            // The extra tile's width leaves room to start on a cache line.
            self.texels =
                vec![0; Patches::<u16, { Self::BORDER }>::padded_length(bordered, self.pitch()) + 2 * TILE_SIZE];
            self.tiles = vec![ShadowTileRange::default(); self.tiles_across().pow(2)];
        }
    }

    /// Tiles in a row.
    #[inline]
    pub fn tiles_across(&self) -> usize {
        (self.size as usize).div_ceil(TILE_SIZE)
    }

    /// The distance between rows, in texels. The extra cache line holds the borders, and keeps a column's texels out of
    /// one cache set.
    #[inline]
    pub fn pitch(&self) -> usize {
        (self.tiles_across() + 1) * TILE_SIZE
    }

    /// The texels, from the one at (−`BORDER`, −`BORDER`) on.
    #[inline]
    pub fn bordered_texels(&self) -> &[u16] {
        &self.texels[self.first_texel() - Self::BORDER * (self.pitch() + 1)..]
    }

    /// Where (0, 0) is: past the border, at the start of a cache line.
    fn first_texel(&self) -> usize {
        let to_line = self.texels.as_ptr().addr().wrapping_neg() / size_of::<u16>() % TILE_SIZE;
        Self::BORDER * self.pitch() + TILE_SIZE + to_line
    }

    /// Each tile's range, row by row.
    #[inline]
    pub fn tiles(&self) -> &[ShadowTileRange] {
        &self.tiles
    }

    /// The rows of whole tiles from (0, 0) on, and the tiles' ranges, for the rasterizer to fill.
    pub fn rows_and_tiles_mut(&mut self) -> (&mut [u16], &mut [ShadowTileRange]) {
        let (first, length) = (self.first_texel(), self.pitch() * self.tiles_across() * TILE_SIZE);
        (&mut self.texels[first..][..length], &mut self.tiles)
    }
}

/// Writes a tile's depth to its columns of 32 rows, and returns its range. A texel that is still `clear_depth` is 0.
#[inline(always)]
pub(crate) fn store<S: Simd>(
    simd: S,
    encoding: ShadowDepth,
    depth: &[Lanes<i32>; TILE_BLOCKS],
    clear_depth: f32,
    rows: &mut [&mut [u16]],
    column: usize,
) -> ShadowTileRange {
    let (mut farthest, mut nearest) = (Pairs(ints(simd, -1)).unsigned(), Pairs(ints(simd, 0)).unsigned());
    for (y, row) in rows[..TILE_SIZE].iter_mut().enumerate() {
        let mut halves = tile_row(simd, depth, y);
        for half in &mut halves {
            // Both differences are negative only where the depth is between `clear_depth` and `OFF_SCREEN`.
            let is_drawn = (ints(simd, clear_depth.to_bits() as i32) - *half) & (*half - OFF_SCREEN);
            *half = encoding.quantize(half.float_bits()).min(is_drawn.shift_down(31) << u16::BITS);
        }
        let texels = halves[0].cast_unsigned().relaxed_narrow(halves[1].cast_unsigned());
        texels.store_slice(&mut row[column..column + TILE_SIZE]);
        (farthest, nearest) = (farthest.min(texels), nearest.max(texels));
    }
    ShadowTileRange { farthest: farthest.reduce_min(), nearest: nearest.reduce_max() }
}
