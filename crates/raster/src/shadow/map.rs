//! Shadow maps: 16-bit depths in upright *strips* that are four texels wide.
//!
//! Any four rows of a strip are one load, and a filter's 4×4 texels lie in two such loads. A cache line is then a patch of
//! 4×8 texels, which neighbouring pixels share, and a block of the rasterizer is stored as it is.
//!
//! A texel of 0 means that nothing there shadows any visible pixel. A border of such texels surrounds the map.

use rastile_math::{
    grid::{BLOCK_SIZE, BLOCKS_ACROSS_TILE, TILE_BLOCKS, TILE_SIZE},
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

/// One row of a strip.
pub type StripRow = [u16; BLOCK_SIZE];
/// The rows of a strip in one cache line.
const LINE_ROWS: usize = size_of::<Lanes<i32>>() / size_of::<StripRow>();

/// One view of a light. Only the tiles that visible pixels read are up to date.
#[derive(Default)]
pub struct ShadowMap {
    size: u32,
    rows: Vec<StripRow>,
    tiles: Vec<ShadowTileRange>,
}

impl ShadowMap {
    /// The width of the border, in texels.
    pub const BORDER: usize = BLOCK_SIZE;

    /// Keeps the memory, and the stale texels in it, unless the size changes.
    pub fn resize(&mut self, size: u32) {
        if self.size != size {
            self.size = size;
            // One strip of border lies on the left, and two on the right, since a look-up reads the next strip too.
            self.rows = vec![[0; _]; (self.tiles_across() * BLOCKS_ACROSS_TILE + 3) * self.pitch() + 2 * LINE_ROWS];
            self.tiles = vec![ShadowTileRange::default(); self.tiles_across().pow(2)];
        }
    }

    /// Tiles in a row.
    #[inline]
    pub fn tiles_across(&self) -> usize {
        (self.size as usize).div_ceil(TILE_SIZE)
    }

    /// The distance between strips, in rows. The extra cache line holds the borders, and keeps neighbouring strips out of
    /// one cache set.
    #[inline]
    pub fn pitch(&self) -> usize {
        self.tiles_across() * TILE_SIZE + LINE_ROWS
    }

    /// The strips, from the texel at (−`BORDER`, −`BORDER`) on.
    #[inline]
    pub fn bordered_strips(&self) -> &[StripRow] {
        &self.rows[self.first_row() - self.pitch() - Self::BORDER..]
    }

    /// Where (0, 0) is: past the border, at the start of a cache line.
    fn first_row(&self) -> usize {
        self.pitch() + LINE_ROWS + self.rows.as_ptr().addr().wrapping_neg() / size_of::<StripRow>() % LINE_ROWS
    }

    /// Each tile's range, row by row.
    #[inline]
    pub fn tiles(&self) -> &[ShadowTileRange] {
        &self.tiles
    }

    /// The strips of whole tiles from (0, 0) on, and the tiles' ranges, for the rasterizer to fill.
    pub fn strips_and_tiles_mut(&mut self) -> (&mut [StripRow], &mut [ShadowTileRange]) {
        let (first, length) = (self.first_row(), self.pitch() * self.tiles_across() * BLOCKS_ACROSS_TILE);
        (&mut self.rows[first..][..length], &mut self.tiles)
    }
}

/// Writes a tile's depth to its eight strips from `first_row` on, and returns its range. A texel that is still
/// `clear_depth` is 0.
#[inline(always)]
pub(crate) fn store<S: Simd>(
    simd: S,
    encoding: ShadowDepth,
    depth: &[Lanes<i32>; TILE_BLOCKS],
    clear_depth: f32,
    strips: &mut [&mut [StripRow]],
    first_row: usize,
) -> ShadowTileRange {
    let (mut farthest, mut nearest) = (Pairs(ints(simd, -1)).unsigned(), Pairs(ints(simd, 0)).unsigned());
    for (column, strip) in strips[..BLOCKS_ACROSS_TILE].iter_mut().enumerate() {
        for (line, rows) in strip[first_row..][..TILE_SIZE].as_chunks_mut::<LINE_ROWS>().0.iter_mut().enumerate() {
            let upper = 2 * line * BLOCKS_ACROSS_TILE + column;
            let mut blocks = [depth[upper].load(simd), depth[upper + BLOCKS_ACROSS_TILE].load(simd)];
            for block in &mut blocks {
                // Both differences are negative only where the depth is between `clear_depth` and `OFF_SCREEN`.
                let is_drawn = (ints(simd, clear_depth.to_bits() as i32) - *block) & (*block - OFF_SCREEN);
                *block = encoding.quantize(block.float_bits()) & (is_drawn >> 31);
            }
            let texels = blocks[0].cast_unsigned().relaxed_narrow(blocks[1].cast_unsigned());
            texels.store_slice(rows.as_flattened_mut());
            (farthest, nearest) = (farthest.min(texels), nearest.max(texels));
        }
    }
    ShadowTileRange { farthest: farthest.reduce_min(), nearest: nearest.reduce_max() }
}
