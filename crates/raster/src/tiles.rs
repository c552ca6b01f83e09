//! A region's tiles, whose samples are cleared and written only when something needs them.

use fearless_simd_macros::simd;
use glam::UVec2;
use rastile_binning::{HiZ, LargeTriangle, REGION_TILES, Region, TileIndex, VisibilityId};
use rastile_math::{
    grid::{LANE_X, LANE_Y, TILE_BLOCKS, TILE_SIZE, block_corner, tile_row},
    simd::*,
};

use crate::{
    coverage::large::TilePlane,
    depth_test::{OFF_SCREEN, SampleBuffer},
};

/// How a tile is stored. These are the states of a GPU's depth compression.
#[derive(Clone, Copy, Default)]
pub(crate) enum TileState {
    /// Nothing has been drawn, and the tile's samples are stale (a fast clear).
    #[default]
    Empty,
    /// One triangle covers the tile, whose samples are stale. Floors and walls stay so, and never touch memory.
    Plane(LargeTriangle),
    /// The tile's samples are up to date.
    Samples,
}

#[derive(Default)]
pub(crate) struct Tiles {
    pub(crate) region: Region,
    pub(crate) states: [TileState; REGION_TILES],
    /// Each tile's depth before anything is drawn.
    pub(crate) clear_depths: [f32; REGION_TILES],
    pub(crate) samples: SampleBuffer,
}

impl Tiles {
    /// How many of a tile's columns and rows are on the screen.
    #[inline(always)]
    pub(crate) fn size_of(&self, tile: TileIndex) -> UVec2 {
        (self.region.size - tile.corner()).min(UVec2::splat(TILE_SIZE as u32))
    }

    /// Brings a tile's samples up to date, so that they can be drawn over.
    #[inline(always)]
    pub(crate) fn decompress<S: Simd, const N: usize, const IDS: bool>(&mut self, simd: S, tile: TileIndex) {
        if !matches!(self.states[tile], TileState::Samples) {
            self.write_samples::<S, N, IDS>(simd, tile);
        }
    }

    #[simd]
    #[inline(never)]
    fn write_samples<S: Simd, const N: usize, const IDS: bool>(&mut self, simd: S, tile: TileIndex) {
        let vectors = tile.get() * TILE_BLOCKS * N..(tile.get() + 1) * TILE_BLOCKS * N;
        let clear_depth = floats(simd, self.clear_depths[tile]).int_bits();
        for vector in vectors.clone() {
            self.samples.depth[vector].store(clear_depth);
            if IDS {
                self.samples.ids[vector].store(ints(simd, VisibilityId::NONE.0));
            }
        }
        let size = self.size_of(tile).as_ivec2();
        if size.min_element() < TILE_SIZE as i32 {
            for vector in vectors {
                let [x, y] = block_corner(vector / N % TILE_BLOCKS);
                let on_screen = LANE_X.load(simd).simd_lt(size.x - x) & LANE_Y.load(simd).simd_lt(size.y - y);
                self.samples.depth[vector].store(on_screen.select(clear_depth, ints(simd, OFF_SCREEN)));
            }
        }
        if let TileState::Plane(triangle) = std::mem::replace(&mut self.states[tile], TileState::Samples) {
            TilePlane::<S, N>::new(simd, &triangle, tile)
                .draw_covered_blocks(u64::MAX, &mut self.samples.depth_test::<IDS>());
        }
    }

    /// Writes the depth of each pixel's first sample to the tile's part of `rows`. It is 0 where nothing is drawn.
    #[inline(always)]
    pub(crate) fn copy_depth<S: Simd, const N: usize>(&mut self, simd: S, tile: TileIndex, rows: &mut [&mut [f32]]) {
        let corner = tile.corner().as_usizevec2();
        let mut blocks = [Lanes::<i32>::default(); TILE_BLOCKS];
        if !matches!(self.states[tile], TileState::Empty) {
            self.decompress::<S, N, true>(simd, tile);
            let samples = self.samples.of_tile::<N>(tile);
            for ((block, depth), ids) in blocks.iter_mut().zip(samples.depth).zip(samples.ids) {
                block.store(depth[0].load(simd) & !(ids[0].load(simd) >> 31));
            }
        }
        for (y, row) in rows[corner.y..][..TILE_SIZE].iter_mut().enumerate() {
            let [left, right] = tile_row(simd, &blocks, y);
            left.float_bits().store_slice(&mut row[corner.x..][..LANES]);
            right.float_bits().store_slice(&mut row[corner.x + LANES..][..LANES]);
        }
    }

    /// Writes the farthest depth of a tile, and of each of its blocks, to the Hi-Z.
    #[inline(always)]
    pub(crate) fn update_hi_z<S: Simd, const N: usize>(&self, simd: S, tile: TileIndex, hi_z: &mut HiZ) {
        if !matches!(self.states[tile], TileState::Samples) {
            return;
        }
        let depth = self.samples.of_tile::<N>(tile).depth;
        let mut of_tile = ints(simd, OFF_SCREEN);
        for (blocks, of_blocks) in depth.as_chunks::<LANES>().0.iter().zip(hi_z.blocks_mut(tile).as_chunks_mut().0) {
            // Each block is reduced to four values. A transposition then lets 16 blocks take the last two steps together.
            let mut fours = [[0.0; 4]; LANES];
            for (samples, four) in blocks.iter().zip(&mut fours) {
                let mut farthest = samples[0].load(simd);
                for sample in &samples[1..] {
                    farthest = farthest.min(sample.load(simd));
                }
                let (top, bottom) = farthest.split();
                let (even, odd) = top.min(bottom).split();
                *four = bytemuck::cast(even.min(odd).to_array());
            }
            let [a, b, c, d] = gather_float4s(simd, |block| &fours[block]);
            let farthest = a.int_bits().min(b.int_bits()).min(c.int_bits().min(d.int_bits()));
            farthest.store_array(of_blocks);
            of_tile = of_tile.min(farthest);
        }
        hi_z.tiles[tile] = f32::from_bits(of_tile.reduce_min() as u32);
        hi_z.detailed.insert(tile);
    }
}
