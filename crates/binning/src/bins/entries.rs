//! What a batch leaves for the rasterizer.
//!
//! Every entry belongs to one tile. The smaller a triangle is, the more precisely it is binned: a large one to its
//! tiles, a small one to blocks in them, and a micro-triangle to single samples. The last two kinds carry their tile in
//! their address and share one list, since sorting them by tile would take as long as drawing them.

use glam::UVec2;
use rastile_math::{grid::SubpixelPoint, simd::*};
use rastile_scene::prepared::AlphaClass;

use crate::{
    tile::{REGION_BLOCKS, REGION_TILES, TileSet},
    visibility_id::VisibilityId,
};

/// A small triangle's edges are evaluated in steps of 1/8 of a pixel, the grid on which every sample lies.
pub const EDGE_STEPS: i32 = 8;

/// The bins of one region, for one batch.
#[derive(Default)]
pub struct Bins {
    /// How the batch's surfaces hide what is behind them. Only opaque ones are binned as samples.
    pub alpha_class: AlphaClass,
    /// Whether any of those surfaces needs the alpha test.
    pub is_alpha_tested: bool,
    /// The samples that micro-triangles cover: each one's address, the bits of its depth, and its visibility id. With
    /// `N` samples a pixel, the address is 16 · (N · block address + sample) + lane.
    pub samples: LaneQueue<3>,
    /// The blocks that small triangles touch.
    pub blocks: BlockBin,
    /// The tiles in which `samples` and `blocks` lie.
    pub finely_binned_tiles: TileSet,
    /// The large triangles.
    pub large: Vec<LargeTriangle>,
    /// For each tile, the positions in `large` of those that touch it.
    pub tiles: [Vec<u32>; REGION_TILES],
    /// The tiles that any large triangle touches.
    pub coarsely_binned_tiles: TileSet,
}

impl Bins {
    pub(crate) fn clear(&mut self, alpha_class: AlphaClass) {
        (self.alpha_class, self.is_alpha_tested) = (alpha_class, false);
        self.samples.clear();
        self.blocks.entries.clear();
        self.blocks.triangles.clear();
        self.blocks.offsets.clear();
        self.large.clear();
        self.coarsely_binned_tiles.iter().for_each(|tile| self.tiles[tile].clear());
        (self.finely_binned_tiles, self.coarsely_binned_tiles) = Default::default();
    }

    pub(crate) fn entry_count(&self) -> usize {
        self.samples.len() + self.blocks.entries.len() + self.tiles.iter().map(Vec::len).sum::<usize>()
    }
}

/// Small triangles, and the blocks that they touch.
#[derive(Default)]
pub struct BlockBin {
    /// Each entry has three words: [`TRIANGLE_STRIDE`](Self::TRIANGLE_STRIDE) · its triangle's number + its block's address;
    /// the block's corner in the region, as a pair of [`EDGE_STEPS`]; and the bits of the depth at the block's nearest corner.
    pub entries: LaneQueue<3>,
    /// The triangles, 16 to an element.
    pub triangles: Vec<SmallTriangles>,
    /// For each element of `triangles`, one element for each sample of a pixel.
    pub offsets: Vec<SampleOffsets>,
}

impl BlockBin {
    /// What a triangle's number is multiplied by in an entry, to leave room for a block's address.
    pub const TRIANGLE_STRIDE: usize = REGION_BLOCKS;
}

/// Sixteen small triangles. If a pixel's first sample is at a point in [`EDGE_STEPS`] from the region's corner, edge k
/// at any of its samples is `slopes[k] · point` plus that sample's offset, and is not negative inside.
#[derive(Clone, Copy, Default)]
pub struct SmallTriangles {
    /// Each edge's change for a step along x and y, as [`Pairs`].
    pub slopes: [Lanes<i32>; 3],
    /// The change in depth for each sub-pixel along x and y.
    pub depth_slope: [Lanes<f32>; 2],
    /// No sample is nearer than this.
    pub nearest: Lanes<f32>,
    /// The triangles' visibility ids.
    pub ids: Lanes<i32>,
}

/// What 16 small triangles add for one of a pixel's samples.
#[derive(Clone, Copy, Default)]
pub struct SampleOffsets {
    /// What is added to each edge function.
    pub edges: [Lanes<i32>; 3],
    /// What is added to the depth. It includes the step back from a block's nearest corner to its first.
    pub depth: Lanes<f32>,
}

/// One large triangle. At a point in sub-pixels from the region's corner, edge k is
/// `slopes[k] · point + offsets[k]`, and is not negative inside.
#[derive(Clone, Copy, Debug, Default)]
pub struct LargeTriangle {
    /// Each edge's change for a sub-pixel along x and y. They are under 2²³.
    pub slopes: [[i32; 2]; 3],
    /// Each edge's value at the region's corner.
    pub offsets: [i64; 3],
    /// The change in depth for each sub-pixel along x and y.
    pub depth_slope: [f32; 2],
    /// A point in sub-pixels from the region's corner.
    pub anchor: [f32; 2],
    /// The depth there.
    pub at_anchor: f32,
    /// No sample is nearer than this.
    pub nearest: f32,
    /// The first and last pixel of the region that it may cover.
    pub pixels: [UVec2; 2],
    /// Its id.
    pub id: VisibilityId,
    /// The tiles in whose bins it is.
    pub tiles: TileSet,
    /// Those of the tiles whose every sample it covers.
    pub covered_tiles: TileSet,
}

impl LargeTriangle {
    /// An edge's value at a point in sub-pixels from the region's corner.
    #[inline(always)]
    pub fn edge_at(&self, edge: usize, SubpixelPoint { x, y }: SubpixelPoint) -> i64 {
        let [along_x, along_y] = self.slopes[edge];
        self.offsets[edge] + i64::from(along_x) * i64::from(x) + i64::from(along_y) * i64::from(y)
    }
}
