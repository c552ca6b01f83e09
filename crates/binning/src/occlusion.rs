//! Hierarchical depth (Greene 1993): the farthest nearness in each tile and each block of a region.
//!
//! The rasterizer writes it after a wave. Only what is strictly farther is culled, so ties are still decided by key.

use glam::UVec2;
use rastile_math::{
    grid::{BLOCK_SIZE, BLOCKS_ACROSS_TILE, TILE_BLOCKS, blocks_between},
    simd::*,
};
use rastile_scene::prepared::PartId;

use crate::{REGION_TILES, Region, region::PixelRect};

/// What can no longer be seen in a region.
#[derive(Default)]
pub struct Occlusion {
    /// Nothing farther than this matters anywhere in each tile.
    pub tiles: [f32; REGION_TILES],
    /// The same for each block, in the tiles that are `detailed`.
    pub blocks: [[Lanes<f32>; TILE_BLOCKS / LANES]; REGION_TILES],
    /// The tiles whose `blocks` are up to date.
    pub detailed: u32,
    /// In a shadow map: a flat part that alone will read the tile. It cannot shadow itself, so it need not be drawn.
    pub sole_readers: [Option<PartId>; REGION_TILES],
}

impl Occlusion {
    /// The blocks of a tile in which something as near as `nearest` might be seen.
    #[inline(always)]
    fn open_blocks<S: Simd>(&self, simd: S, tile: usize, nearest: f32) -> u64 {
        let mut open = 0;
        for (strip, farthest) in self.blocks[tile].iter().enumerate() {
            open |= u64::from(farthest.load(simd).simd_le(nearest).bits()) << (strip * LANES);
        }
        open
    }

    /// Whether everything in a rectangle that is no nearer than `nearest` is hidden.
    #[inline(always)]
    pub(crate) fn hides<S: Simd>(&self, simd: S, pixels: PixelRect, nearest: f32) -> bool {
        const ACROSS: u32 = BLOCKS_ACROSS_TILE as u32;
        let (first, last) = (pixels.first() / BLOCK_SIZE as u32, pixels.last() / BLOCK_SIZE as u32);
        for y in first.y / ACROSS..last.y / ACROSS + 1 {
            for x in first.x / ACROSS..last.x / ACROSS + 1 {
                let tile = Region::tile_number(x as usize, y as usize);
                if nearest < self.tiles[tile] {
                    continue;
                }
                let corner = UVec2::new(x, y) * ACROSS;
                let under = blocks_between(
                    first.saturating_sub(corner).as_usizevec2().into(),
                    (last - corner).min(UVec2::splat(ACROSS - 1)).as_usizevec2().into(),
                );
                if self.detailed >> tile & 1 == 0 || self.open_blocks(simd, tile, nearest) & under != 0 {
                    return false;
                }
            }
        }
        true
    }
}
