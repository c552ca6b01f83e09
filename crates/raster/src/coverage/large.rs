//! Large triangles, a tile at a time.
//!
//! The tile's 64 blocks are first tested as four vectors, a block to a lane: against the Hi-Z, and against the edges at
//! their corners. Most blocks are then known to be missed or wholly covered, and only the others test their samples.

use rastile_binning::{BlockAddress, HiZ, LargeTriangle, TileIndex};
use rastile_math::{
    grid::{
        BLOCK_SIZE, BLOCKS_ACROSS_TILE, LANE_X, LANE_Y, SUBPIXEL_BITS, SUBPIXELS, SubpixelPoint, TILE_BLOCKS,
        TILE_SIZE, blocks_between, sample_position, set_bits,
    },
    simd::*,
};

use super::block::{BlockSink, masked, sample_offsets};

/// The vectors that hold a value for each block of a tile.
const BLOCK_VECTORS: usize = TILE_BLOCKS / LANES;
const BLOCK_SUBPIXELS: f32 = (BLOCK_SIZE as i32 * SUBPIXELS) as f32;

/// Draws a triangle in one tile. Returns how many blocks went to `sink`.
#[inline(always)]
pub(crate) fn draw<S: Simd, const N: usize>(
    simd: S,
    triangle: &LargeTriangle,
    tile: TileIndex,
    hi_z: &HiZ,
    sink: &mut impl BlockSink<S, N>,
) -> u64 {
    let plane = TilePlane::<S, N>::new(simd, triangle, tile);
    let unhidden = plane.unhidden_blocks(hi_z);
    let (mut covered, mut partial) = (unhidden, 0);
    if unhidden != 0 && !triangle.covered_tiles.contains(tile) {
        let edges = TileEdges::<S, N>::new(simd, triangle, tile);
        (covered, partial) = (unhidden & edges.covered, unhidden & edges.touched & !edges.covered);
        edges.draw_partial_blocks(&plane, partial, sink);
    }
    plane.draw_covered_blocks(covered, sink);
    u64::from((covered | partial).count_ones())
}

/// The farthest and nearest depth of a triangle's plane at any sample of a tile.
///
/// It repeats the arithmetic of [`TilePlane`] at the two extreme corners. Rounding never reverses an order, so no
/// sample's depth lies outside the result.
#[inline(always)]
pub(crate) fn depth_range(triangle: &LargeTriangle, tile: TileIndex) -> [f32; 2] {
    const TO_LAST_BLOCK: f32 = BLOCK_SUBPIXELS * (BLOCKS_ACROSS_TILE - 1) as f32;
    let corner = tile.corner().as_vec2() * SUBPIXELS as f32;
    let slope = triangle.depth_slope;
    let mut range = [-1.0, 1.0];
    for end in &mut range {
        // On each axis, 1 if this end of the range lies at the tile's right or bottom side, and otherwise 0.
        let side = slope.map(|slope| f32::from(slope * *end > 0.0));
        let [x, y] = [0, 1].map(|axis| corner[axis] + side[axis] * TO_LAST_BLOCK - triangle.anchor[axis]);
        let at_block = x.mul_add(slope[0], y.mul_add(slope[1], triangle.at_anchor));
        let in_block = (side[0] * BLOCK_SUBPIXELS).mul_add(slope[0], side[1] * BLOCK_SUBPIXELS * slope[1]);
        *end = (at_block + in_block).min(triangle.nearest);
    }
    range
}

/// The column and row of the first pixel of each of the `vector`th 16 blocks of a tile.
#[inline(always)]
fn block_corners<S: Simd>(simd: S, vector: usize) -> [I32s<S>; 2] {
    let blocks = LANE_INDEX.load(simd) + (vector * LANES) as i32;
    let (column, row) = (blocks & (BLOCKS_ACROSS_TILE as i32 - 1), blocks >> BLOCKS_ACROSS_TILE.ilog2());
    [column << BLOCK_SIZE.ilog2(), row << BLOCK_SIZE.ilog2()]
}

/// A triangle's depth in one tile. At a sample it is `at_blocks[block] + in_block[sample]`.
pub(crate) struct TilePlane<'a, S: Simd, const N: usize> {
    triangle: &'a LargeTriangle,
    tile: TileIndex,
    at_blocks: [Lanes<f32>; BLOCK_VECTORS],
    in_block: [F32s<S>; N],
}

impl<'a, S: Simd, const N: usize> TilePlane<'a, S, N> {
    #[inline(always)]
    pub(crate) fn new(simd: S, triangle: &'a LargeTriangle, tile: TileIndex) -> Self {
        let [along_x, along_y] = triangle.depth_slope;
        let corner = tile.corner().as_vec2() * SUBPIXELS as f32;
        let mut at_blocks = [Lanes::default(); BLOCK_VECTORS];
        for (vector, at_blocks) in at_blocks.iter_mut().enumerate() {
            let [x, y] = block_corners(simd, vector);
            let x = (x << SUBPIXEL_BITS).float() + (corner.x - triangle.anchor[0]);
            let y = (y << SUBPIXEL_BITS).float() + (corner.y - triangle.anchor[1]);
            *at_blocks = x.fma(along_x, y.fma(along_y, triangle.at_anchor)).into();
        }
        let mut in_block = [floats(simd, 0.0); N];
        for sample in 0..N {
            let [x, y] = sample_offsets::<S, N>(simd, sample);
            in_block[sample] = x.float().fma(along_x, y.float() * along_y);
        }
        Self { triangle, tile, at_blocks, in_block }
    }

    #[inline(always)]
    fn put(&self, block: usize, outside: [I32s<S>; N], sink: &mut impl BlockSink<S, N>) {
        let mut depth = outside;
        for sample in 0..N {
            let plane = self.in_block[sample] + self.at_blocks[block / LANES][block % LANES];
            depth[sample] = masked(plane, self.triangle.nearest, outside[sample]);
        }
        sink.put(BlockAddress::new(self.tile, block), depth, self.triangle.id);
    }

    /// Draws blocks that lie inside all three edges.
    #[inline(always)]
    pub(crate) fn draw_covered_blocks(&self, blocks: u64, sink: &mut impl BlockSink<S, N>) {
        for block in set_bits(blocks).map(|block| block % TILE_BLOCKS) {
            self.put(block, [ints(self.in_block[0].simd, 0); N], sink);
        }
    }

    /// The blocks of the triangle's bounding box in which it may be nearer than what is already there.
    #[inline(always)]
    fn unhidden_blocks(&self, hi_z: &HiZ) -> u64 {
        let simd = self.in_block[0].simd;
        let to_block = |pixel: u32| (pixel as usize).min(TILE_SIZE - 1) / BLOCK_SIZE;
        let [first, last] =
            self.triangle.pixels.map(|pixel| pixel.saturating_sub(self.tile.corner()).to_array().map(to_block));
        let mut unhidden = blocks_between(first, last);
        if hi_z.detailed.contains(self.tile) {
            let [rise_x, rise_y] = self.triangle.depth_slope.map(|slope| slope.max(0.0) * BLOCK_SUBPIXELS);
            for vector in 0..BLOCK_VECTORS {
                let nearest = (self.at_blocks[vector].load(simd) + (rise_x + rise_y)).min(self.triangle.nearest);
                let hidden = nearest.simd_lt(hi_z.sixteen_blocks(simd, self.tile, vector));
                unhidden &= !(u64::from(hidden.bits()) << (vector * LANES));
            }
        }
        unhidden
    }
}

/// A triangle's edges in one tile. At a sample each is `to_blocks[block] + in_block[sample]`.
///
/// Every step from a pixel's sample to the same sample of another is a multiple of 256 sub-pixels. So the functions are
/// divided by 256 and rounded down, which keeps their signs and makes them fit 32 bits.
struct TileEdges<S: Simd, const N: usize> {
    to_blocks: [[Lanes<i32>; BLOCK_VECTORS]; 3],
    in_block: [[I32s<S>; 3]; N],
    /// The blocks that may have a covered sample.
    touched: u64,
    /// The blocks whose samples are all covered.
    covered: u64,
}

impl<S: Simd, const N: usize> TileEdges<S, N> {
    #[inline(always)]
    fn new(simd: S, triangle: &LargeTriangle, tile: TileIndex) -> Self {
        /// An edge changes by under 2²⁹ across a tile. So a value beyond this has one sign all over it, and can be clamped.
        const LIMIT: i64 = 1 << 30;
        const ACROSS_BLOCK: i32 = BLOCK_SIZE as i32 - 1;
        let corner = SubpixelPoint::of_pixel(tile.corner());
        let mut edges =
            Self { to_blocks: Default::default(), in_block: [[ints(simd, 0); 3]; N], touched: 0, covered: 0 };
        // Each edge in the tile's first block, and its extremes there.
        let (mut greatest, mut least) = ([i32::MIN; 3], [i32::MAX; 3]);
        for (edge, [along_x, along_y]) in triangle.slopes.into_iter().enumerate() {
            let to_lanes = LANE_X.load(simd) * along_x + LANE_Y.load(simd) * along_y;
            for sample in 0..N {
                let in_pixel = sample_position::<N>(sample);
                let point = SubpixelPoint { x: corner.x + in_pixel.x, y: corner.y + in_pixel.y };
                let first = (triangle.edge_at(edge, point) >> SUBPIXEL_BITS).clamp(-LIMIT, LIMIT) as i32;
                edges.in_block[sample][edge] = to_lanes + first;
                greatest[edge] = greatest[edge].max(first + ACROSS_BLOCK * (along_x.max(0) + along_y.max(0)));
                least[edge] = least[edge].min(first + ACROSS_BLOCK * (along_x.min(0) + along_y.min(0)));
            }
        }
        // Those extremes, moved to each block, reject and accept whole blocks.
        for vector in 0..BLOCK_VECTORS {
            let [x, y] = block_corners(simd, vector);
            let (mut wholly_outside, mut partly_outside) = (ints(simd, 0), ints(simd, 0));
            for (edge, [along_x, along_y]) in triangle.slopes.into_iter().enumerate() {
                let to_blocks = x * along_x + y * along_y;
                edges.to_blocks[edge][vector].store(to_blocks);
                wholly_outside |= to_blocks + greatest[edge];
                partly_outside |= to_blocks + least[edge];
            }
            edges.touched |= u64::from(!wholly_outside.simd_lt(0).bits()) << (vector * LANES);
            edges.covered |= u64::from(!partly_outside.simd_lt(0).bits()) << (vector * LANES);
        }
        edges
    }

    /// Draws blocks that an edge crosses.
    #[inline(always)]
    fn draw_partial_blocks(&self, plane: &TilePlane<S, N>, blocks: u64, sink: &mut impl BlockSink<S, N>) {
        for block in set_bits(blocks).map(|block| block % TILE_BLOCKS) {
            let mut outside = [ints(self.in_block[0][0].simd, 0); N];
            for sample in 0..N {
                for edge in 0..3 {
                    outside[sample] |= self.in_block[sample][edge] + self.to_blocks[edge][block / LANES][block % LANES];
                }
            }
            plane.put(block, outside, sink);
        }
    }
}
