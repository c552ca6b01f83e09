//! Transparent surfaces, sorted at each sample, so that they blend rightly even where they cross.
//!
//! Each block has a stack of *strata*: the first holds every sample's nearest transparent surface, the second the
//! next, and so on, with no limit. A stratum looks just like an opaque block, so it is listed and shaded like one.

use rastile_binning::{NO_KEY, REGION_BLOCKS};
use rastile_math::{grid::TILE_BLOCKS, simd::*};

use crate::{coverage::Sink, tiles::wins};

/// One sample of each pixel of a block, in one stratum.
#[derive(Clone, Copy)]
pub(crate) struct Stratum {
    pub(crate) depth: Lanes<i32>,
    pub(crate) keys: Lanes<i32>,
}

const EMPTY: Stratum = Stratum { depth: Lanes([-1; LANES]), keys: Lanes([NO_KEY; LANES]) };

#[derive(Default)]
pub(crate) struct Glass {
    /// For each block address, `N` entries for each stratum.
    stacks: Vec<Vec<Stratum>>,
    /// The tiles that have any.
    tiles: u32,
}

impl Glass {
    pub(crate) fn clear(&mut self) {
        self.stacks.resize_with(REGION_BLOCKS, Vec::new);
        for tile in rastile_math::grid::set_bits(std::mem::take(&mut self.tiles)) {
            self.stacks[tile * TILE_BLOCKS..][..TILE_BLOCKS].iter_mut().for_each(Vec::clear);
        }
    }

    /// The stack of each of a tile's blocks, or nothing if they are all empty.
    pub(crate) fn of_tile(&self, tile: usize) -> &[Vec<Stratum>] {
        if self.tiles >> tile & 1 == 1 { &self.stacks[tile * TILE_BLOCKS..][..TILE_BLOCKS] } else { &[] }
    }
}

impl<S: Simd, const N: usize> Sink<S, N> for Glass {
    /// An insertion sort in each lane, from the back. Surfaces come roughly from near to far, so it ends soon.
    #[inline(always)]
    fn put(&mut self, block: usize, nearness: [I32s<S>; N], key: i32) {
        /// A region's stacks outgrow the cache, and a large triangle comes to its blocks in order.
        const BLOCKS_AHEAD: usize = 8;
        let (simd, ahead) = (nearness[0].simd, &self.stacks[(block + BLOCKS_AHEAD) % REGION_BLOCKS]);
        for line in 0..4 * N {
            prefetch(simd, ahead.as_ptr_range().end.wrapping_sub(N).cast::<Lanes<i32>>().wrapping_add(line));
        }
        let stack = &mut self.stacks[block];
        self.tiles |= 1 << (block / TILE_BLOCKS);
        stack.extend([EMPTY; N]);
        let (strata, key) = (stack.as_chunks_mut::<N>().0, ints(simd, key));
        let mut last_is_used = false;
        for sample in 0..N {
            let (mut rising, mut level) = (nearness[sample].simd_gt(-1), strata.len() - 1);
            while rising.any_true() {
                let above = if level > 0 { &strata[level - 1][sample] } else { &EMPTY };
                let (depth, keys) = (above.depth.load(simd), above.keys.load(simd));
                let passes = rising & wins(nearness[sample], key, depth, keys) & Mask::splat(simd, level > 0);
                let here = &mut strata[level][sample];
                here.depth.store(passes.select(depth, rising.select(nearness[sample], here.depth.load(simd))));
                here.keys.store(passes.select(keys, rising.select(key, here.keys.load(simd))));
                (rising, level) = (passes, level.saturating_sub(1));
            }
            last_is_used |= strata[strata.len() - 1][sample].keys.load(simd).simd_gt(NO_KEY).any_true();
        }
        if !last_is_used {
            stack.truncate(stack.len() - N);
        }
    }
}
