//! Transparent surfaces, sorted at each sample, so that they blend rightly even where they cross.
//!
//! Each tile has a stack of *strata*: the first holds every sample's nearest transparent surface, the second the
//! next, and so on, with no limit. A stratum looks just like an opaque tile, so it is listed and shaded like one.

use fearless_simd_macros::simd;
use rastile_binning::{NO_KEY, REGION_TILES};
use rastile_math::{
    grid::{TILE_BLOCKS, set_bits},
    simd::*,
};

use crate::{
    coverage::Sink,
    tiles::{TileSamples, wins},
};

/// One tile's strata, one after another.
struct Stack {
    depth: Vec<Lanes<i32>>,
    keys: Vec<Lanes<i32>>,
    /// How many of them each block uses.
    heights: [usize; TILE_BLOCKS],
}

impl Default for Stack {
    fn default() -> Self {
        Self { depth: Vec::new(), keys: Vec::new(), heights: [0; _] }
    }
}

#[derive(Default)]
pub(crate) struct Glass {
    stacks: [Stack; REGION_TILES],
    /// The tiles that have any.
    tiles: u32,
}

impl Glass {
    pub(crate) fn clear(&mut self) {
        for tile in set_bits(std::mem::take(&mut self.tiles)) {
            let stack = &mut self.stacks[tile];
            stack.depth.clear();
            stack.keys.clear();
            stack.heights.fill(0);
        }
    }

    /// A tile's strata, from near to far.
    #[inline(always)]
    pub(crate) fn of_tile<const N: usize>(&self, tile: usize) -> impl ExactSizeIterator<Item = TileSamples<'_, N>> {
        let Stack { depth, keys, heights } = &self.stacks[tile];
        let height = if self.tiles >> tile & 1 == 1 { heights.iter().copied().fold(0, usize::max) } else { 0 };
        (0..height).map(|level| TileSamples::nth_in(depth, keys, level))
    }
}

impl Stack {
    #[simd]
    #[inline(never)]
    fn add_stratum<S: Simd, const N: usize>(&mut self, simd: S) {
        let length = self.keys.len() + TILE_BLOCKS * N;
        self.depth.resize(length, ints(simd, -1).into());
        self.keys.resize(length, ints(simd, NO_KEY).into());
    }
}

impl<S: Simd, const N: usize> Sink<S, N> for Glass {
    /// An insertion sort in each lane, from the back. Surfaces come roughly from near to far, so it ends soon.
    #[inline(always)]
    fn put(&mut self, address: usize, nearness: [I32s<S>; N], key: i32) {
        let (simd, tile, block) = (nearness[0].simd, address / TILE_BLOCKS % REGION_TILES, address % TILE_BLOCKS);
        let (stack, key) = (&mut self.stacks[tile], ints(simd, key));
        let height = stack.heights[block];
        if height * TILE_BLOCKS * N == stack.keys.len() {
            stack.add_stratum::<S, N>(simd);
            self.tiles |= 1 << tile;
        }
        // The lanes with a gap at the current level, to be filled from the stratum above or with the new surface.
        let mut rising = [Mask::splat(simd, false); N];
        for sample in 0..N {
            rising[sample] = nearness[sample].simd_gt(-1);
        }
        for level in (0..height + 1).rev() {
            let (mut any_rising, mut any_filled) = (Mask::splat(simd, false), Mask::splat(simd, false));
            for sample in 0..N {
                let here = (level * TILE_BLOCKS + block) * N + sample;
                let (mut depth, mut keys, mut passes) = (nearness[sample], key, Mask::splat(simd, false));
                if let Some(above) = here.checked_sub(TILE_BLOCKS * N) {
                    let (depth_above, keys_above) = (stack.depth[above].load(simd), stack.keys[above].load(simd));
                    passes = rising[sample] & wins(depth, keys, depth_above, keys_above);
                    (depth, keys) = (passes.select(depth_above, depth), passes.select(keys_above, keys));
                }
                stack.depth[here] = rising[sample].select(depth, stack.depth[here].load(simd)).into();
                stack.keys[here] = rising[sample].select(keys, stack.keys[here].load(simd)).into();
                any_filled |= rising[sample] & keys.simd_gt(NO_KEY);
                (rising[sample], any_rising) = (passes, any_rising | passes);
            }
            stack.heights[block] += usize::from((level == height) & any_filled.any_true());
            if !any_rising.any_true() {
                break;
            }
        }
    }
}
