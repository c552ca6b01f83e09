//! Occlusion culling with a hierarchical depth buffer, or Hi-Z (Greene, Kass and Miller 1993).
//!
//! A rectangle whose nearest depth is `nearest` is hidden if `samples.all(|sample| sample.depth > nearest)`. The Hi-Z
//! keeps the farthest depth of each tile and of each block, which usually settles that without reading a sample. Where
//! a block cannot settle it, as at a silhouette, its samples are read. Only what is strictly farther is culled, so a
//! tie is still decided by the depth test.
//!
//! Depths are never negative here, so their bits compare as integers in the same order.

use glam::{IVec2, UVec2};
use rastile_math::{
    grid::{
        BLOCK_SIZE, BLOCKS_ACROSS_TILE, LANE_X, LANE_Y, Samples, TILE_BLOCKS, block_corner, blocks_between, set_bits,
    },
    simd::*,
};
use rastile_scene::prepared::PartId;

use crate::{
    region::PixelRect,
    tile::{BlockAddress, REGION_BLOCKS, REGION_TILES, TileIndex, TileSet},
};

/// The farthest depth that can still be seen in each tile and block of a region. The rasterizer updates it.
#[repr(C, align(64))]
pub struct HiZ {
    /// The bits of each block's farthest depth, by its address.
    blocks: [i32; REGION_BLOCKS],
    /// Each tile's farthest depth.
    pub tiles: [f32; REGION_TILES],
    /// The tiles whose blocks and samples may be read. Of the others, only the tile's own depth is known.
    pub detailed: TileSet,
    /// In a shadow map: a flat part that is the tile's only receiver. It cannot shadow itself, so its large
    /// triangles are not binned there.
    pub sole_flat_receivers: [Option<PartId>; REGION_TILES],
}

impl Default for HiZ {
    fn default() -> Self {
        Self { blocks: [0; _], tiles: [0.0; _], detailed: TileSet::default(), sole_flat_receivers: [None; _] }
    }
}

impl HiZ {
    /// The farthest depth in each of the `vector`th 16 blocks of a tile.
    #[inline(always)]
    pub fn sixteen_blocks<S: Simd>(&self, simd: S, tile: TileIndex, vector: usize) -> F32s<S> {
        I32s::from_slice(simd, &self.blocks[tile.get() * TILE_BLOCKS + vector * LANES..][..LANES]).float_bits()
    }

    /// The bits of the farthest depth in each of a tile's blocks, to be replaced.
    #[inline(always)]
    pub fn blocks_mut(&mut self, tile: TileIndex) -> &mut [i32; TILE_BLOCKS] {
        &mut self.blocks.as_chunks_mut().0[tile.get()]
    }

    /// A bit for each block of a tile in which something at the depth `nearest` might be seen.
    #[inline(always)]
    fn open_blocks<S: Simd>(&self, simd: S, tile: TileIndex, nearest: f32) -> u64 {
        let mut open = 0;
        for vector in 0..TILE_BLOCKS / LANES {
            open |= u64::from(self.sixteen_blocks(simd, tile, vector).simd_le(nearest).bits()) << (vector * LANES);
        }
        open
    }

    /// The bits of the farthest depth in the block at each lane's address.
    #[inline(always)]
    pub(crate) fn at_blocks<S: Simd>(&self, addresses: I32s<S>) -> I32s<S> {
        gather(&self.blocks, addresses)
    }
}

/// What has been drawn in a region so far.
#[derive(Clone, Copy)]
pub struct Occluders<'a> {
    /// Its depth by tiles and blocks.
    pub hi_z: &'a HiZ,
    /// The bits of each sample's depth, block by block.
    pub depth: &'a [Lanes<i32>],
    /// Samples in a pixel.
    pub samples: Samples,
}

impl Occluders<'_> {
    /// Whether everything in a rectangle that is no nearer than `nearest` is hidden.
    #[inline(always)]
    pub(crate) fn occludes<S: Simd>(&self, simd: S, pixels: PixelRect, nearest: f32) -> bool {
        const ACROSS: u32 = BLOCKS_ACROSS_TILE as u32;
        let (first_block, last_block) = (pixels.first() / BLOCK_SIZE as u32, pixels.last() / BLOCK_SIZE as u32);
        for row in first_block.y / ACROSS..last_block.y / ACROSS + 1 {
            for column in first_block.x / ACROSS..last_block.x / ACROSS + 1 {
                let tile = TileIndex::at(column, row);
                if nearest < self.hi_z.tiles[tile] {
                    continue;
                }
                if !self.hi_z.detailed.contains(tile) {
                    return false;
                }
                let corner = UVec2::new(column, row) * ACROSS;
                let under_rectangle = blocks_between(
                    first_block.saturating_sub(corner).as_usizevec2().into(),
                    (last_block - corner).min(UVec2::splat(ACROSS - 1)).as_usizevec2().into(),
                );
                for block in set_bits(self.hi_z.open_blocks(simd, tile, nearest) & under_rectangle) {
                    if self.shows_through(simd, tile, block, pixels, nearest) {
                        return false;
                    }
                }
            }
        }
        true
    }

    /// Whether any sample of a block lies in the rectangle and is no nearer than `nearest`.
    #[inline(always)]
    fn shows_through<S: Simd>(&self, simd: S, tile: TileIndex, block: usize, pixels: PixelRect, nearest: f32) -> bool {
        let corner = tile.corner().as_ivec2() + IVec2::from(block_corner(block));
        let lanes = Pairs::new(LANE_X.load(simd), LANE_Y.load(simd)) + Pairs::splat(simd, corner.x, corner.y);
        let (first, last) = (Pairs(ints(simd, pixels.0[0])), Pairs(ints(simd, pixels.0[1])));
        // A pixel before `first` wraps round to a large unsigned number, so one comparison tests both sides.
        let in_rectangle = (lanes - first).both_at_most(last - first);
        let count = self.samples as usize;
        let mut farthest = ints(simd, i32::MAX);
        for sample in &self.depth[BlockAddress::new(tile, block).get() * count..][..count] {
            farthest = farthest.min(sample.load(simd));
        }
        (in_rectangle & farthest.simd_le(nearest.to_bits() as i32)).any_true()
    }
}
