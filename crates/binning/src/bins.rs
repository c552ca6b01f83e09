//! What a wave leaves for the rasterizer.
//!
//! Every entry belongs to one tile. The smaller a triangle is, the more precisely it is binned: a large one to its
//! tiles, a small one to blocks in them, and a micro-triangle to single samples. The last two kinds carry their tile in
//! their address and share one list, since sorting them by tile would take as long as drawing them.

use glam::UVec2;
use rastile_math::simd::*;
use rastile_scene::prepared::Coat;

use crate::{REGION_BLOCKS, REGION_TILES};

/// A small triangle's edges are evaluated in steps of 1/8 of a pixel, the grid on which every sample lies.
pub const EDGE_STEPS: i32 = 8;

/// The bins of one region, for one wave.
#[derive(Default)]
pub struct Bins {
    /// How the wave's surfaces hide what is behind them. Only opaque ones are binned as samples.
    pub coat: Coat,
    /// Whether any of them may have holes.
    pub has_holes: bool,
    /// The samples that micro-triangles cover.
    pub samples: SampleBin,
    /// The blocks that small triangles touch.
    pub blocks: BlockBin,
    /// The tiles in which `samples` and `blocks` lie.
    pub finely_binned_tiles: u32,
    /// The large triangles.
    pub large: Vec<LargeTriangle>,
    /// Those that touch each tile.
    pub tiles: [Vec<TileEntry>; REGION_TILES],
    /// The tiles that any touches.
    pub coarsely_binned_tiles: u32,
}

impl Bins {
    pub(crate) fn clear(&mut self, coat: Coat) {
        (self.coat, self.has_holes) = (coat, false);
        self.samples.0.clear();
        self.blocks.entries.clear();
        self.blocks.triangles.clear();
        self.blocks.offsets.clear();
        self.large.clear();
        rastile_math::grid::set_bits(self.coarsely_binned_tiles).for_each(|tile| self.tiles[tile].clear());
        (self.finely_binned_tiles, self.coarsely_binned_tiles) = (0, 0);
    }

    pub(crate) fn entry_count(&self) -> usize {
        self.samples.0.len() + self.blocks.entries.len() + self.tiles.iter().map(Vec::len).sum::<usize>()
    }
}

/// Covered samples.
#[derive(Default)]
pub struct SampleBin(pub(crate) LaneQueue<3>);

impl SampleBin {
    /// Each sample's address, the bits of its nearness, and its key. With `N` samples a pixel, the address is
    /// 16 · (N · block address + sample) + lane.
    #[inline(always)]
    pub fn fields(&self) -> [&[i32]; 3] {
        self.0.fields()
    }
}

/// Small triangles, and the blocks that they touch.
#[derive(Default)]
pub struct BlockBin {
    pub(crate) entries: LaneQueue<3>,
    /// The triangles, 16 to an element.
    pub triangles: Vec<SmallTriangles>,
    /// For each of those, one for each sample of a pixel.
    pub offsets: Vec<SampleOffsets>,
}

impl BlockBin {
    /// An entry's target is this times its triangle's number, plus its block's address.
    pub const TRIANGLE_STRIDE: usize = REGION_BLOCKS;

    /// Each entry's target, its block's corner in the region as a pair of [`EDGE_STEPS`], and the bits of the
    /// triangle's nearness at the block's nearest corner.
    #[inline(always)]
    pub fn fields(&self) -> [&[i32]; 3] {
        self.entries.fields()
    }
}

/// Sixteen small triangles. If a pixel's first sample is at a point in [`EDGE_STEPS`] from the region's corner, edge k
/// at any of its samples is `slopes[k] · point` plus that sample's offset, and is not negative inside.
#[derive(Clone, Copy, Default)]
pub struct SmallTriangles {
    /// As [`Pairs`].
    pub slopes: [Lanes<i32>; 3],

    /// The change in nearness for each sub-pixel along x and y.
    pub depth_slope: [Lanes<f32>; 2],

    /// No sample is nearer than this.
    pub nearest: Lanes<f32>,
    /// The triangles' keys.
    pub keys: Lanes<i32>,
}

/// What 16 small triangles add for one of a pixel's samples.
#[derive(Clone, Copy, Default)]
pub struct SampleOffsets {
    /// To each edge.
    pub edges: [Lanes<i32>; 3],
    /// To the nearness. It also leads back from a block's nearest corner to its first.
    pub nearness: Lanes<f32>,
}

/// One large triangle. At a point in sub-pixels from the region's corner, edge k is
/// `slopes[k] · point + offsets[k]`, and is not negative inside.
#[derive(Clone, Copy, Debug, Default)]
pub struct LargeTriangle {
    /// Each edge's change for a sub-pixel along x and y. They are under 2²³.
    pub slopes: [[i32; 2]; 3],
    /// Each edge's value at the region's corner.
    pub offsets: [i64; 3],
    /// The change in nearness for each sub-pixel along x and y.
    pub depth_slope: [f32; 2],
    /// A point in sub-pixels from the region's corner.
    pub anchor: [f32; 2],
    /// The nearness there.
    pub at_anchor: f32,
    /// No sample is nearer than this.
    pub nearest: f32,
    /// The first and last pixel of the region that it may cover.
    pub pixels: [UVec2; 2],
    /// Its key.
    pub key: i32,
}

impl LargeTriangle {
    /// An edge's value at a point in sub-pixels from the region's corner.
    #[inline(always)]
    pub fn edge_at(&self, edge: usize, [x, y]: [i32; 2]) -> i64 {
        let [along_x, along_y] = self.slopes[edge];
        self.offsets[edge] + i64::from(along_x) * i64::from(x) + i64::from(along_y) * i64::from(y)
    }
}

/// A large triangle in one tile's bin.
#[derive(Clone, Copy, Debug)]
pub struct TileEntry {
    /// Its position in [`Bins::large`].
    pub triangle: u32,
    /// Whether it covers every sample of the tile.
    pub covers_tile: bool,
}
