//! Shadow maps: 16-bit depths, row by row, so that a filter's four taps in a row are one load.
//!
//! A texel of 0 means that nothing there shadows any visible pixel. A border of such texels surrounds the map.

use rastile_math::{
    View,
    grid::{TILE_BLOCKS, TILE_SIZE, tile_row},
    simd::*,
};

use crate::depth_test::OFF_SCREEN;

const OCTAVES: u32 = 16;
/// A spot or point light's near distance over its far distance.
pub const SHADOW_NEAR_OVER_FAR: f32 = 1.0 / (1 << OCTAVES) as f32;

/// Turns depths in a light's view into 16-bit texels.
///
/// In perspective one step of a texel's value is a fixed share of the distance, as the texel's width is. The value is
/// the float's own bits, with the exponent counted from the far plane.
#[derive(Clone, Copy, Debug)]
pub struct ShadowDepth {
    perspective: bool,
}

impl ShadowDepth {
    /// The encoding for a light's view.
    pub fn of(view: &View) -> Self {
        Self { perspective: view.lens.perspective }
    }

    /// Rounds down, and holds the result to 16 bits.
    #[inline(always)]
    pub fn quantize<S: Simd>(self, depth: F32s<S>) -> I32s<S> {
        const DROPPED_BITS: u32 = f32::MANTISSA_DIGITS - 1 + OCTAVES.ilog2() - u16::BITS;
        if self.perspective {
            let bits = depth.within(SHADOW_NEAR_OVER_FAR, 1.0f32.next_down()).int_bits();
            (bits - SHADOW_NEAR_OVER_FAR.to_bits() as i32) >> DROPPED_BITS
        } else {
            (depth.within(0.0, 1.0) * f32::from(u16::MAX)).truncated()
        }
    }
}

/// The range of one tile's texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ShadowTile {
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
    tiles: Vec<ShadowTile>,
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
            self.tiles = vec![ShadowTile::default(); self.tiles_across().pow(2)];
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
    pub fn tiles(&self) -> &[ShadowTile] {
        &self.tiles
    }

    /// The rows of whole tiles from (0, 0) on, and the tiles' ranges, for the rasterizer to fill.
    pub fn rows_and_tiles_mut(&mut self) -> (&mut [u16], &mut [ShadowTile]) {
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
) -> ShadowTile {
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
    ShadowTile { farthest: farthest.reduce_min(), nearest: nearest.reduce_max() }
}
