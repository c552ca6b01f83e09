//! Order-independent transparency: surfaces are sorted at each sample, so they blend rightly even where they cross.
//!
//! Each tile has a stack of *layers*, like those of depth peeling (Everitt 2001) but filled in one pass. The first holds
//! every sample's nearest transparent surface, the second the next, and so on with no limit. A layer looks just like an
//! opaque tile, so it is compacted and shaded like one.
//!
//! Only the first few layers are kept sorted as they are drawn. What falls off their end goes to a plain list, which is
//! sorted once, so the time and memory of thousands of layers stay in proportion to their samples.

use std::cmp::Reverse;

use fearless_simd_macros::simd;
use rastile_binning::{BlockAddress, REGION_TILES, TileIndex, TileSet, VisibilityId};
use rastile_math::{grid::TILE_BLOCKS, simd::*};

use crate::{
    coverage::block::BlockSink,
    depth_test::{TileSamples, wins},
};

/// Inserting a surface takes a step for each layer behind it, so only this many are kept in order.
const SORTED_LAYERS: usize = 32;

/// One sample of a surface behind the sorted layers.
#[derive(Clone, Copy)]
struct DeepSample {
    /// Its layer, once the list is sorted.
    layer: u32,
    /// Sixteen times its vector in the tile, plus its lane.
    address: u16,
    depth: i32,
    id: i32,
}

/// One tile's layers, one after another.
struct Stack {
    depth: Vec<Lanes<i32>>,
    ids: Vec<Lanes<i32>>,
    /// How many layers each block uses.
    heights: [usize; TILE_BLOCKS],
    deep: Vec<DeepSample>,
}

impl Default for Stack {
    fn default() -> Self {
        Self { depth: Vec::new(), ids: Vec::new(), heights: [0; _], deep: Vec::new() }
    }
}

impl Stack {
    #[simd]
    #[inline(never)]
    fn add_layer<S: Simd, const N: usize>(&mut self, simd: S) {
        let length = self.ids.len() + TILE_BLOCKS * N;
        self.depth.resize(length, ints(simd, -1).into());
        self.ids.resize(length, ints(simd, VisibilityId::NONE.0).into());
    }

    /// Moves a block's samples from the layer after the sorted ones to the deep list, which empties that layer again.
    #[cold]
    fn spill<const N: usize>(&mut self, block: usize) {
        for vector in block * N..(block + 1) * N {
            let here = SORTED_LAYERS * TILE_BLOCKS * N + vector;
            for (lane, (&depth, &id)) in
                self.depth[here].iter().zip(self.ids[here].iter()).enumerate().filter(|(_, (_, id))| **id >= 0)
            {
                self.deep.push(DeepSample { layer: 0, address: (vector * LANES + lane) as u16, depth, id });
            }
            (self.depth[here], self.ids[here]) = (Lanes([-1; LANES]), Lanes([VisibilityId::NONE.0; LANES]));
        }
        self.heights[block] = SORTED_LAYERS;
    }
}

#[derive(Default)]
pub(crate) struct TransparencyLayers {
    stacks: [Stack; REGION_TILES],
    /// The tiles that have any layer.
    tiles: TileSet,
}

impl TransparencyLayers {
    pub(crate) fn clear(&mut self) {
        for tile in std::mem::take(&mut self.tiles).iter() {
            let stack = &mut self.stacks[tile];
            stack.depth.clear();
            stack.ids.clear();
            stack.heights.fill(0);
            stack.deep.clear();
        }
    }

    /// Sorts what is not yet sorted in a tile, and returns how many layers it has.
    #[inline]
    pub(crate) fn finish_tile(&mut self, tile: TileIndex) -> usize {
        let Stack { heights, deep, .. } = &mut self.stacks[tile];
        if deep.is_empty() {
            return if self.tiles.contains(tile) { heights.iter().copied().fold(0, usize::max) } else { 0 };
        }
        deep.sort_unstable_by_key(|sample| (sample.address, Reverse((sample.depth, sample.id))));
        for of_address in deep.chunk_by_mut(|one, other| one.address == other.address) {
            of_address.iter_mut().zip(SORTED_LAYERS as u32..).for_each(|(sample, layer)| sample.layer = layer);
        }
        deep.sort_unstable_by_key(|sample| sample.layer);
        deep[deep.len() - 1].layer as usize + 1
    }

    /// One of a finished tile's layers, counted from the nearest.
    #[inline]
    pub(crate) fn layer<const N: usize>(&mut self, tile: TileIndex, layer: usize) -> TileSamples<'_, N> {
        let Stack { depth, ids, deep, .. } = &mut self.stacks[tile];
        if layer >= SORTED_LAYERS {
            // Each deep layer is written out in turn, in the room after the sorted ones.
            let first = SORTED_LAYERS * TILE_BLOCKS * N;
            ids[first..].fill(Lanes([VisibilityId::NONE.0; LANES]));
            let start = deep.partition_point(|sample| (sample.layer as usize) < layer);
            for sample in deep[start..].iter().take_while(|sample| sample.layer as usize == layer) {
                let (vector, lane) = (first + usize::from(sample.address) / LANES, usize::from(sample.address) % LANES);
                (depth[vector][lane], ids[vector][lane]) = (sample.depth, sample.id);
            }
        }
        TileSamples::nth_in(depth, ids, layer.min(SORTED_LAYERS))
    }
}

impl<S: Simd, const N: usize> BlockSink<S, N> for TransparencyLayers {
    /// One step of an insertion sort in each lane. Surfaces come roughly from near to far, so it ends soon.
    ///
    /// ```text
    /// gap = the layer past the last
    /// while the new surface is nearer than the one in the layer before the gap: move that one into the gap
    /// put the new surface into the gap
    /// ```
    #[inline(always)]
    fn put(&mut self, address: BlockAddress, new_depth: [I32s<S>; N], id: VisibilityId) {
        let simd = new_depth[0].simd;
        let (tile, block) = address.split();
        let stack = &mut self.stacks[tile];
        let height = stack.heights[block];
        if height * TILE_BLOCKS * N == stack.ids.len() {
            stack.add_layer::<S, N>(simd);
            self.tiles.insert(tile);
        }
        let none = Mask::splat(simd, false);
        // The lanes whose gap is in the current layer.
        let mut has_gap = [none; N];
        for sample in 0..N {
            has_gap[sample] = new_depth[sample].simd_gt(-1);
        }
        for layer in (0..height + 1).rev() {
            let (mut any_moved, mut any_filled) = (none, none);
            for sample in 0..N {
                let here = (layer * TILE_BLOCKS + block) * N + sample;
                let (mut depth, mut ids) = (new_depth[sample], ints(simd, id.0));
                let mut moves = none;
                if let Some(before) = here.checked_sub(TILE_BLOCKS * N) {
                    let (depth_before, ids_before) = (stack.depth[before].load(simd), stack.ids[before].load(simd));
                    moves = has_gap[sample] & wins(depth, ids, depth_before, ids_before);
                    (depth, ids) = (moves.select(depth_before, depth), moves.select(ids_before, ids));
                }
                stack.depth[here] = has_gap[sample].select(depth, stack.depth[here].load(simd)).into();
                stack.ids[here] = has_gap[sample].select(ids, stack.ids[here].load(simd)).into();
                any_filled |= has_gap[sample] & ids.simd_gt(VisibilityId::NONE.0);
                any_moved |= moves;
                has_gap[sample] = moves;
            }
            stack.heights[block] += usize::from((layer == height) & any_filled.any_true());
            if !any_moved.any_true() {
                break;
            }
        }
        if stack.heights[block] > SORTED_LAYERS {
            stack.spill::<N>(block);
        }
    }
}
