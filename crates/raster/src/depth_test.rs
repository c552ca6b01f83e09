//! The depth and visibility id of each of a region's samples, and the depth test.
//!
//! For one sample, this is `if (depth, id) > (old_depth, old_id) { keep the new pair }`. A depth is kept as a float's
//! bits and compared as an integer, so a negative value means "not covered", and always loses.
//!
//! With `N` samples a pixel, sample k of the block at address b is vector N·b + k.

use rastile_binning::{BlockAddress, REGION_BLOCKS, TileIndex, VisibilityId};
use rastile_math::{
    grid::{Samples, TILE_BLOCKS},
    simd::*,
};

use crate::coverage::block::BlockSink;

const VECTORS: usize = REGION_BLOCKS * Samples::Four as usize;

/// The depth of a sample past the picture's edge. Nothing can be drawn there, and the Hi-Z ignores it.
pub(crate) const OFF_SCREEN: i32 = f32::MAX.to_bits() as i32;

pub(crate) struct SampleBuffer {
    pub(crate) depth: Box<[Lanes<i32>; VECTORS]>,
    pub(crate) ids: Box<[Lanes<i32>; VECTORS]>,
}

impl Default for SampleBuffer {
    fn default() -> Self {
        let vectors = || vec![Lanes::default(); VECTORS].try_into().expect("the lengths are the same");
        Self { depth: vectors(), ids: vectors() }
    }
}

/// One surface at each sample of a tile, block by block.
#[derive(Clone, Copy)]
pub(crate) struct TileSamples<'a, const N: usize> {
    pub(crate) depth: &'a [[Lanes<i32>; N]; TILE_BLOCKS],
    pub(crate) ids: &'a [[Lanes<i32>; N]; TILE_BLOCKS],
}

impl<'a, const N: usize> TileSamples<'a, N> {
    /// One of several tiles that lie one after another.
    #[inline(always)]
    pub(crate) fn nth_in(depth: &'a [Lanes<i32>], ids: &'a [Lanes<i32>], nth: usize) -> Self {
        Self { depth: &depth.as_chunks().0.as_chunks().0[nth], ids: &ids.as_chunks().0.as_chunks().0[nth] }
    }
}

/// Whether (`depth`, `id`) is greater than (`old_depth`, `old_id`).
#[inline(always)]
pub(crate) fn wins<S: Simd>(depth: I32s<S>, id: I32s<S>, old_depth: I32s<S>, old_id: I32s<S>) -> Mask<S> {
    // A true lane is −1. So a greater id adds one step to the depth, which wins a tie and changes nothing else.
    (depth - id.simd_gt(old_id).to_vector()).simd_gt(old_depth)
}

impl SampleBuffer {
    #[inline(always)]
    pub(crate) fn of_tile<const N: usize>(&self, tile: TileIndex) -> TileSamples<'_, N> {
        TileSamples::nth_in(&self.depth[..], &self.ids[..], tile.get())
    }

    #[inline(always)]
    pub(crate) fn depth_test<const IDS: bool>(&mut self) -> DepthTest<'_, IDS> {
        DepthTest { depth: &mut self.depth, ids: &mut self.ids }
    }

    /// The lanes of one vector that a triangle would win. Nothing is written.
    #[inline(always)]
    pub(crate) fn would_win<S: Simd>(&self, vector: usize, depth: I32s<S>, id: VisibilityId) -> Mask<S> {
        let simd = depth.simd;
        wins(depth, ints(simd, id.0), self.depth[vector].load(simd), self.ids[vector].load(simd))
    }

    /// Draws the single samples of micro-triangles. It has no branch, which the CPU would mispredict half the time.
    #[inline(always)]
    pub(crate) fn draw_samples<const IDS: bool>(&mut self, [addresses, depths, ids]: [&[i32]; 3]) {
        let DepthTest { depth: all_depths, ids: all_ids } = self.depth_test::<IDS>();
        for ((&address, &depth), &id) in addresses.iter().zip(depths).zip(ids) {
            let (vector, lane) = (address as usize / LANES % VECTORS, address as usize % LANES);
            let (old_depth, old_id) = (&mut all_depths[vector][lane], &mut all_ids[vector][lane]);
            if IDS {
                *old_id = std::hint::select_unpredictable(depth + i32::from(id > *old_id) > *old_depth, id, *old_id);
            }
            *old_depth = depth.max(*old_depth);
        }
    }
}

/// Writes the samples that pass the depth test. A shadow map has no use for `IDS`.
pub(crate) struct DepthTest<'a, const IDS: bool> {
    depth: &'a mut [Lanes<i32>; VECTORS],
    ids: &'a mut [Lanes<i32>; VECTORS],
}

impl<S: Simd, const N: usize, const IDS: bool> BlockSink<S, N> for DepthTest<'_, IDS> {
    #[inline(always)]
    fn put(&mut self, block: BlockAddress, depth: [I32s<S>; N], id: VisibilityId) {
        let simd = depth[0].simd;
        for sample in 0..N {
            let vector = block.get() * N + sample;
            let old_depth = self.depth[vector].load(simd);
            if IDS {
                let (id, old_id) = (ints(simd, id.0), self.ids[vector].load(simd));
                self.ids[vector].store(wins(depth[sample], id, old_depth, old_id).select(id, old_id));
            }
            self.depth[vector].store(depth[sample].max(old_depth));
        }
    }
}

#[cfg(test)]
mod tests {
    use rastile_math::SimdLevel;

    use super::*;

    #[test]
    fn the_depth_test_orders_pairs_as_tuples_do() {
        let pairs: [(i32, i32); LANES] = std::array::from_fn(|lane| ([-7, 0, 1, 2][lane / 4], lane as i32 % 4 - 1));
        let (depths, ids) = (Lanes(pairs.map(|pair| pair.0)), Lanes(pairs.map(|pair| pair.1)));
        for (level, old) in SimdLevel::available().into_iter().flat_map(|level| pairs.map(|old| (level, old))) {
            let won = dispatch!(level, simd => {
                wins(depths.load(simd), ids.load(simd), ints(simd, old.0), ints(simd, old.1)).bits()
            });
            assert!((0..LANES).all(|lane| (won >> lane & 1 == 1) == (pairs[lane] > old)), "{level}, against {old:?}");
        }
    }
}
