//! The depth and keys of a region's tiles, and the depth test.
//!
//! Tile t owns the blocks at addresses 64t to 64t + 63. With `N` samples a pixel, block b's sample k is vector
//! N·b + k. Nearness is kept as a float's bits and compared as an integer, so a negative value means "not covered".

use fearless_simd_macros::simd;
use glam::UVec2;
use rastile_binning::{LargeTriangle, NO_KEY, Occlusion, REGION_BLOCKS, REGION_TILES, Region};
use rastile_math::{
    grid::{LANE_X, LANE_Y, Samples, TILE_BLOCKS, TILE_SIZE, block_corner},
    simd::*,
};

use crate::coverage::{self, Sink, TileTriangle};

const VECTORS: usize = REGION_BLOCKS * Samples::Four as usize;

/// The depth of a sample past the picture's edge. Nothing can be drawn there, and it hides nothing.
pub(crate) const OFF_SCREEN: i32 = f32::MAX.to_bits() as i32;

/// How much of a tile is written out.
#[derive(Clone, Copy, Default)]
pub(crate) enum TileState {
    /// Nothing has been drawn, and its samples are stale.
    #[default]
    Empty,
    /// One triangle covers it, and its samples are stale. Floors and walls stay so, and never touch memory.
    Solid(LargeTriangle),
    /// Its samples are up to date.
    Drawn,
}

pub(crate) struct Tiles {
    pub(crate) region: Region,
    pub(crate) states: [TileState; REGION_TILES],
    /// Each tile's nearness before anything is drawn.
    pub(crate) cleared: [f32; REGION_TILES],
    pub(crate) samples: SampleStore,
}

pub(crate) struct SampleStore {
    pub(crate) depth: Box<[Lanes<i32>; VECTORS]>,
    keys: Box<[Lanes<i32>; VECTORS]>,
}

/// One surface at each sample of a tile, block by block.
#[derive(Clone, Copy)]
pub(crate) struct TileSamples<'a, const N: usize> {
    pub(crate) depth: &'a [[Lanes<i32>; N]; TILE_BLOCKS],
    pub(crate) keys: &'a [[Lanes<i32>; N]; TILE_BLOCKS],
}

impl<'a, const N: usize> TileSamples<'a, N> {
    /// One of several that lie one after another.
    #[inline(always)]
    pub(crate) fn nth_in(depth: &'a [Lanes<i32>], keys: &'a [Lanes<i32>], nth: usize) -> Self {
        Self { depth: &depth.as_chunks().0.as_chunks().0[nth], keys: &keys.as_chunks().0.as_chunks().0[nth] }
    }
}

impl Default for Tiles {
    fn default() -> Self {
        let vectors = || vec![Lanes::default(); VECTORS].try_into().expect("the lengths are the same");
        Self {
            region: Region::default(),
            states: Default::default(),
            cleared: Default::default(),
            samples: SampleStore { depth: vectors(), keys: vectors() },
        }
    }
}

/// Whether (`nearness`, `key`) is greater than (`old_nearness`, `old_key`).
#[inline(always)]
pub(crate) fn wins<S: Simd>(nearness: I32s<S>, key: I32s<S>, old_nearness: I32s<S>, old_key: I32s<S>) -> Mask<S> {
    // A true lane is −1, so a greater key adds one step of nearness.
    (nearness - key.simd_gt(old_key).to_vector()).simd_gt(old_nearness)
}

impl SampleStore {
    /// The depth and keys of one tile.
    #[inline(always)]
    pub(crate) fn of_tile<const N: usize>(&self, tile: usize) -> TileSamples<'_, N> {
        TileSamples::nth_in(&self.depth[..], &self.keys[..], tile % REGION_TILES)
    }

    #[inline(always)]
    pub(crate) fn depth_test<const KEYS: bool>(&mut self) -> DepthTest<'_, KEYS> {
        DepthTest { depth: &mut self.depth, keys: &mut self.keys }
    }

    /// The lanes of one vector that a triangle would win.
    #[inline(always)]
    pub(crate) fn test<S: Simd>(&self, vector: usize, nearness: I32s<S>, key: i32) -> Mask<S> {
        let (simd, vector) = (nearness.simd, vector % VECTORS);
        wins(nearness, ints(simd, key), self.depth[vector].load(simd), self.keys[vector].load(simd))
    }

    /// Draws single samples. There is no branch on the test, which would be mispredicted half the time.
    #[inline(always)]
    pub(crate) fn draw_samples<const KEYS: bool>(&mut self, [addresses, nearnesses, keys]: [&[i32]; 3]) {
        let DepthTest { depth: all_depths, keys: all_keys } = self.depth_test::<KEYS>();
        for ((&address, &nearness), &key) in addresses.iter().zip(nearnesses).zip(keys) {
            let address = address as usize % (VECTORS * LANES);
            let (depth, old_key) =
                (&mut all_depths[address / LANES][address % LANES], &mut all_keys[address / LANES][address % LANES]);
            if KEYS {
                *old_key =
                    std::hint::select_unpredictable(nearness + i32::from(key > *old_key) > *depth, key, *old_key);
            }
            *depth = nearness.max(*depth);
        }
    }
}

/// Writes what passes the depth test. A shadow map has no use for `KEYS`.
pub(crate) struct DepthTest<'a, const KEYS: bool> {
    depth: &'a mut [Lanes<i32>; VECTORS],
    keys: &'a mut [Lanes<i32>; VECTORS],
}

impl<S: Simd, const N: usize, const KEYS: bool> Sink<S, N> for DepthTest<'_, KEYS> {
    #[inline(always)]
    fn put(&mut self, block: usize, nearness: [I32s<S>; N], key: i32) {
        for sample in 0..N {
            let (simd, nearness, vector) = (nearness[0].simd, nearness[sample], block % REGION_BLOCKS * N + sample);
            let old_nearness = self.depth[vector].load(simd);
            if KEYS {
                let (key, old_key) = (ints(simd, key), self.keys[vector].load(simd));
                self.keys[vector].store(wins(nearness, key, old_nearness, old_key).select(key, old_key));
            }
            self.depth[vector].store(nearness.max(old_nearness));
        }
    }
}

impl Tiles {
    /// How many of a tile's columns and rows are on the screen.
    #[inline(always)]
    pub(crate) fn size_of(&self, tile: usize) -> UVec2 {
        (self.region.size - Region::tile_corner(tile)).min(UVec2::splat(TILE_SIZE as u32))
    }

    /// Brings a tile's samples up to date, so that they can be drawn over.
    #[inline(always)]
    pub(crate) fn open<S: Simd, const N: usize, const KEYS: bool>(&mut self, simd: S, tile: usize) {
        if !matches!(self.states[tile], TileState::Drawn) {
            self.write_out::<S, N, KEYS>(simd, tile);
        }
    }

    #[simd]
    #[inline(never)]
    fn write_out<S: Simd, const N: usize, const KEYS: bool>(&mut self, simd: S, tile: usize) {
        let (vectors, size) = (tile * TILE_BLOCKS * N..(tile + 1) * TILE_BLOCKS * N, self.size_of(tile).as_ivec2());
        let cleared = floats(simd, self.cleared[tile]).int_bits();
        for vector in vectors.clone() {
            self.samples.depth[vector].store(cleared);
            if KEYS {
                self.samples.keys[vector].store(ints(simd, NO_KEY));
            }
        }
        if size.min_element() < TILE_SIZE as i32 {
            for vector in vectors {
                let [x, y] = block_corner(vector / N % TILE_BLOCKS);
                let on_screen = LANE_X.load(simd).simd_lt(size.x - x) & LANE_Y.load(simd).simd_lt(size.y - y);
                self.samples.depth[vector].store(on_screen.select(cleared, ints(simd, OFF_SCREEN)));
            }
        }
        if let TileState::Solid(triangle) = std::mem::replace(&mut self.states[tile], TileState::Drawn) {
            let triangle = TileTriangle::<S, N>::new(simd, &triangle, tile);
            coverage::draw_whole_blocks(&triangle, u64::MAX, &mut self.samples.depth_test::<KEYS>());
        }
    }

    /// Brings a tile's hierarchical depth up to date.
    #[inline(always)]
    pub(crate) fn summarize<S: Simd, const N: usize>(&self, simd: S, tile: usize, occlusion: &mut Occlusion) {
        if !matches!(self.states[tile], TileState::Drawn) {
            return;
        }
        let depth = self.samples.of_tile::<N>(tile).depth;
        let mut of_tile = ints(simd, OFF_SCREEN);
        for (blocks, of_blocks) in depth.as_chunks::<LANES>().0.iter().zip(occlusion.blocks_mut(tile).as_chunks_mut().0)
        {
            // Each block is folded to a quad, and a transposition lines the 16 quads up to be folded together.
            let mut quads = [[0.0; 4]; LANES];
            for (samples, quad) in blocks.iter().zip(&mut quads) {
                let mut farthest = samples[0].load(simd);
                for sample in &samples[1..] {
                    farthest = farthest.min(sample.load(simd));
                }
                let (top, bottom) = farthest.split();
                let (even, odd) = top.min(bottom).split();
                *quad = bytemuck::cast(even.min(odd).to_array());
            }
            let [a, b, c, d] = gather_quads(simd, |block| &quads[block]);
            let farthest = a.int_bits().min(b.int_bits()).min(c.int_bits().min(d.int_bits()));
            farthest.store_array(of_blocks);
            of_tile = of_tile.min(farthest);
        }
        occlusion.tiles[tile] = f32::from_bits(of_tile.reduce_min() as u32);
        occlusion.detailed |= 1 << tile;
    }
}
