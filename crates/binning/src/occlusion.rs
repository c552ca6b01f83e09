//! Hierarchical depth (Greene 1993): the farthest nearness in each tile and each block of a region.
//!
//! The rasterizer writes it after a wave. Where a block cannot decide, as at a silhouette, its samples are asked.
//! Only what is strictly farther is culled, so ties are still decided by key.

use glam::{IVec2, UVec2};
use rastile_math::{
    grid::{
        BLOCK_SIZE, BLOCKS_ACROSS_TILE, LANE_X, LANE_Y, Samples, TILE_BLOCKS, block_corner, blocks_between, set_bits,
    },
    simd::*,
};
use rastile_scene::prepared::PartId;

use crate::{REGION_BLOCKS, REGION_TILES, Region, region::PixelRect};

/// What can no longer be seen in a region.
#[repr(C, align(64))]
pub struct Occlusion {
    /// The bits of a nearness for each block, by its address. Nothing farther matters anywhere in it.
    blocks: [i32; REGION_BLOCKS],
    /// The same for each tile.
    pub tiles: [f32; REGION_TILES],
    /// The tiles whose samples are written out.
    pub detailed: u32,
    /// In a shadow map: a flat part that alone will read the tile. It cannot shadow itself, so it need not be drawn.
    pub sole_readers: [Option<PartId>; REGION_TILES],
}

impl Default for Occlusion {
    fn default() -> Self {
        Self { blocks: [0; _], tiles: [0.0; _], detailed: 0, sole_readers: [None; _] }
    }
}

impl Occlusion {
    /// The farthest nearness in the `strip`th 16 blocks of a tile.
    #[inline(always)]
    pub fn strip<S: Simd>(&self, simd: S, tile: usize, strip: usize) -> F32s<S> {
        I32s::from_slice(simd, &self.blocks[tile % REGION_TILES * TILE_BLOCKS + strip * LANES..][..LANES]).float_bits()
    }

    /// The bits of the farthest nearness in each of a tile's blocks, to be replaced.
    #[inline(always)]
    pub fn blocks_mut(&mut self, tile: usize) -> &mut [i32; TILE_BLOCKS] {
        &mut self.blocks.as_chunks_mut().0[tile]
    }
    /// The blocks of a tile in which something as near as `nearest` might be seen.
    #[inline(always)]
    fn open_blocks<S: Simd>(&self, simd: S, tile: usize, nearest: f32) -> u64 {
        let mut open = 0;
        for strip in 0..TILE_BLOCKS / LANES {
            open |= u64::from(self.strip(simd, tile, strip).simd_le(nearest).bits()) << (strip * LANES);
        }
        open
    }

    /// The farthest nearness in each lane's block.
    #[inline(always)]
    pub(crate) fn at_blocks<S: Simd>(&self, addresses: I32s<S>) -> I32s<S> {
        gather(&self.blocks, addresses)
    }
}

/// What has been drawn in a region so far.
#[derive(Clone, Copy)]
pub struct Occluders<'a> {
    /// By tiles and blocks.
    pub summary: &'a Occlusion,
    /// The bits of each sample's nearness, block by block.
    pub depth: &'a [Lanes<i32>],
    /// Samples in a pixel.
    pub samples: Samples,
}

impl Occluders<'_> {
    /// Whether everything in a rectangle that is no nearer than `nearest` is hidden.
    #[inline(always)]
    pub(crate) fn hide<S: Simd>(&self, simd: S, pixels: PixelRect, nearest: f32) -> bool {
        const ACROSS: u32 = BLOCKS_ACROSS_TILE as u32;
        let (first, last) = (pixels.first() / BLOCK_SIZE as u32, pixels.last() / BLOCK_SIZE as u32);
        for y in first.y / ACROSS..last.y / ACROSS + 1 {
            for x in first.x / ACROSS..last.x / ACROSS + 1 {
                let tile = Region::tile_number(x as usize, y as usize);
                if nearest < self.summary.tiles[tile] {
                    continue;
                }
                let corner = UVec2::new(x, y) * ACROSS;
                let under = blocks_between(
                    first.saturating_sub(corner).as_usizevec2().into(),
                    (last - corner).min(UVec2::splat(ACROSS - 1)).as_usizevec2().into(),
                );
                if self.summary.detailed >> tile & 1 == 0 {
                    return false;
                }
                for block in set_bits(self.summary.open_blocks(simd, tile, nearest) & under) {
                    if self.shows_through(simd, tile, block, pixels, nearest) {
                        return false;
                    }
                }
            }
        }
        true
    }

    /// Whether any sample of a block that lies in the rectangle is no nearer than `nearest`.
    #[inline(always)]
    fn shows_through<S: Simd>(&self, simd: S, tile: usize, block: usize, pixels: PixelRect, nearest: f32) -> bool {
        let corner = Region::tile_corner(tile).as_ivec2() + IVec2::from(block_corner(block));
        let lanes = Pairs::new(LANE_X.load(simd), LANE_Y.load(simd)) + Pairs::splat(simd, corner.x, corner.y);
        let (first, last) = (Pairs(ints(simd, pixels.0[0])), Pairs(ints(simd, pixels.0[1])));
        let (count, mut farthest) = (self.samples as usize, ints(simd, i32::MAX));
        for sample in &self.depth[(tile * TILE_BLOCKS + block) * count..][..count] {
            farthest = farthest.min(sample.load(simd));
        }
        ((lanes - first).both_at_most(last - first) & farthest.simd_le(nearest.to_bits() as i32)).any_true()
    }
}
