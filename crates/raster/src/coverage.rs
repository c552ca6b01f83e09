//! Which samples of a 4×4 block a triangle covers, and how near it is there.
//!
//! An edge function is not negative inside its edge, so the sign of the three or-ed together says whether a sample
//! is outside. An outside sample's nearness takes that sign, and the depth test does the rest.

use rastile_binning::{BlockBin, EDGE_STEPS, LargeTriangle, Occlusion, Region};
use rastile_math::{
    grid::{
        BLOCK_SIZE, BLOCKS_ACROSS_TILE, LANE_X, LANE_Y, SUBPIXEL_BITS, SUBPIXELS, TILE_BLOCKS, TILE_SIZE,
        blocks_between, sample_position, set_bits,
    },
    simd::*,
};

/// Where covered blocks go.
pub(crate) trait Sink<S: Simd, const N: usize> {
    /// Takes the bits of a triangle's nearness at each sample of a block. They are negative where it is not covered.
    fn put(&mut self, block: usize, nearness: [I32s<S>; N], key: i32);
}

/// Each lane's `sample`th sample, in sub-pixels from its block's corner.
#[inline(always)]
fn sample_offsets<S: Simd, const N: usize>(simd: S, sample: usize) -> [I32s<S>; 2] {
    let [x, y] = sample_position::<N>(sample);
    [(LANE_X.load(simd) << SUBPIXEL_BITS) + x, (LANE_Y.load(simd) << SUBPIXEL_BITS) + y]
}

/// A nearness held to `nearest`, and made negative where `outside` is.
#[inline(always)]
fn masked<S: Simd>(nearness: F32s<S>, nearest: f32, outside: I32s<S>) -> I32s<S> {
    nearness.min(nearest).int_bits() | (outside & i32::MIN)
}

/// Draws every block that a small triangle touches.
#[inline(always)]
pub(crate) fn draw_small<S: Simd, const N: usize>(simd: S, bin: &BlockBin, sink: &mut impl Sink<S, N>) {
    const TO_STEPS: u32 = (SUBPIXELS / EDGE_STEPS).ilog2();
    let [targets, corners, corner_nearnesses] = bin.fields();
    let all_offsets = &bin.offsets.as_chunks::<N>().0[..bin.triangles.len()];
    for ((&target, &corner), &corner_nearness) in targets.iter().zip(corners).zip(corner_nearnesses) {
        let (number, block) =
            (target as u32 as usize / BlockBin::TRIANGLE_STRIDE, target as usize % BlockBin::TRIANGLE_STRIDE);
        let (triangles, offsets, lane) = (&bin.triangles[number / LANES], &all_offsets[number / LANES], number % LANES);
        let [x, y] = sample_offsets::<S, N>(simd, 0);
        let point = Pairs(Pairs::new(x >> TO_STEPS, y >> TO_STEPS).0 + corner);
        let mut rises = [point.0; 3];
        for edge in 0..3 {
            rises[edge] = point.dot(Pairs(ints(simd, triangles.slopes[edge][lane])));
        }
        let (along_x, along_y) = (triangles.depth_slope[0][lane], triangles.depth_slope[1][lane]);
        let plane = y.float().fma(along_y, x.float().fma(along_x, ints(simd, corner_nearness).float_bits()));
        let mut nearness = [ints(simd, 0); N];
        for sample in 0..N {
            let (offsets, mut outside) = (&offsets[sample], ints(simd, 0));
            for edge in 0..3 {
                outside |= rises[edge] + offsets.edges[edge][lane];
            }
            nearness[sample] = masked(plane + offsets.nearness[lane], triangles.nearest[lane], outside);
        }
        sink.put(block, nearness, triangles.keys[lane]);
    }
}

/// The farthest and nearest that a large triangle's plane is at any sample of a tile.
///
/// Rounding never reverses an order, so these are the values of [`TileTriangle`] at the extreme corners, or beyond.
#[inline(always)]
pub(crate) fn nearness_range(triangle: &LargeTriangle, tile: usize) -> [f32; 2] {
    const BLOCK: f32 = (BLOCK_SIZE as i32 * SUBPIXELS) as f32;
    const TO_LAST_BLOCK: f32 = BLOCK * (BLOCKS_ACROSS_TILE - 1) as f32;
    let (corner, slope) = (Region::tile_corner(tile).as_vec2() * SUBPIXELS as f32, triangle.depth_slope);
    let mut range = [-1.0, 1.0];
    for end in &mut range {
        let far_side = slope.map(|slope| f32::from(slope * *end > 0.0));
        let [x, y] = [0, 1].map(|axis| corner[axis] + far_side[axis] * TO_LAST_BLOCK - triangle.anchor[axis]);
        let at_block = x.mul_add(slope[0], y.mul_add(slope[1], triangle.at_anchor));
        *end =
            (at_block + (far_side[0] * BLOCK).mul_add(slope[0], far_side[1] * BLOCK * slope[1])).min(triangle.nearest);
    }
    range
}

/// A large triangle's depth in one tile.
pub(crate) struct TileTriangle<'a, S: Simd, const N: usize> {
    triangle: &'a LargeTriangle,
    tile: usize,
    /// The nearness at each block's corner.
    at_blocks: [Lanes<f32>; TILE_BLOCKS / LANES],
    /// What each sample adds to that.
    in_block: [F32s<S>; N],
}

/// The pixel columns and rows of the `strip`th 16 blocks of a tile.
#[inline(always)]
fn strip_corners<S: Simd>(simd: S, strip: usize) -> [I32s<S>; 2] {
    let blocks = LANE_INDEX.load(simd) + (strip * LANES) as i32;
    [
        (blocks & (BLOCKS_ACROSS_TILE as i32 - 1)) << BLOCK_SIZE.ilog2(),
        (blocks >> BLOCKS_ACROSS_TILE.ilog2()) << BLOCK_SIZE.ilog2(),
    ]
}

impl<'a, S: Simd, const N: usize> TileTriangle<'a, S, N> {
    #[inline(always)]
    pub(crate) fn new(simd: S, triangle: &'a LargeTriangle, tile: usize) -> Self {
        let ([along_x, along_y], corner) =
            (triangle.depth_slope, Region::tile_corner(tile).as_vec2() * SUBPIXELS as f32);
        let mut at_blocks = [Lanes::default(); TILE_BLOCKS / LANES];
        for (strip, at_blocks) in at_blocks.iter_mut().enumerate() {
            let [x, y] = strip_corners(simd, strip);
            let (x, y) = (
                (x << SUBPIXEL_BITS).float() + (corner.x - triangle.anchor[0]),
                (y << SUBPIXEL_BITS).float() + (corner.y - triangle.anchor[1]),
            );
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
    fn put(&self, block: usize, outside: [I32s<S>; N], sink: &mut impl Sink<S, N>) {
        let mut nearness = outside;
        for sample in 0..N {
            let plane = self.in_block[sample] + self.at_blocks[block / LANES][block % LANES];
            nearness[sample] = masked(plane, self.triangle.nearest, outside[sample]);
        }
        sink.put(self.tile * TILE_BLOCKS + block, nearness, self.triangle.key);
    }

    /// The blocks of the triangle's box in which it may be nearer than what is already there.
    #[inline(always)]
    pub(crate) fn unhidden_blocks(&self, occlusion: &Occlusion) -> u64 {
        let (simd, corner) = (self.in_block[0].simd, Region::tile_corner(self.tile));
        let [first, last] = self.triangle.pixels.map(|pixel| {
            pixel.saturating_sub(corner).to_array().map(|pixel| (pixel as usize).min(TILE_SIZE - 1) / BLOCK_SIZE)
        });
        let mut unhidden = blocks_between(first, last);
        if occlusion.detailed >> self.tile & 1 == 1 {
            let [rise_x, rise_y] =
                self.triangle.depth_slope.map(|slope| slope.max(0.0) * (BLOCK_SIZE as i32 * SUBPIXELS) as f32);
            for strip in 0..TILE_BLOCKS / LANES {
                let nearest = (self.at_blocks[strip].load(simd) + (rise_x + rise_y)).min(self.triangle.nearest);
                unhidden &=
                    !(u64::from(nearest.simd_lt(occlusion.strip(simd, self.tile, strip)).bits()) << (strip * LANES));
            }
        }
        unhidden
    }
}

/// A large triangle's edges in one tile, in steps of a whole pixel.
pub(crate) struct TileEdges<S: Simd, const N: usize> {
    /// What each edge gains from the tile's first block to each block.
    to_blocks: [[Lanes<i32>; TILE_BLOCKS / LANES]; 3],
    /// Each edge at each sample of the first block.
    in_block: [[I32s<S>; 3]; N],
    /// The blocks that may have a covered sample.
    pub(crate) touched: u64,
    /// The blocks whose samples are all covered.
    pub(crate) filled: u64,
}

impl<S: Simd, const N: usize> TileEdges<S, N> {
    #[inline(always)]
    pub(crate) fn new(simd: S, triangle: &LargeTriangle, tile: usize) -> Self {
        /// An edge changes by under 2²⁹ across a tile, so beyond this its sign is settled and its value can be held.
        const SETTLED: i64 = 1 << 30;
        const ACROSS_BLOCK: i32 = BLOCK_SIZE as i32 - 1;
        let corner = Region::tile_corner(tile).as_ivec2() * SUBPIXELS;
        let mut edges =
            Self { to_blocks: Default::default(), in_block: [[ints(simd, 0); 3]; N], touched: 0, filled: 0 };
        let (mut greatest, mut least) = ([i32::MIN; 3], [i32::MAX; 3]);
        for (edge, [along_x, along_y]) in triangle.slopes.into_iter().enumerate() {
            let to_lanes = LANE_X.load(simd) * along_x + LANE_Y.load(simd) * along_y;
            for sample in 0..N {
                let [x, y] = sample_position::<N>(sample);
                let first = (triangle.edge_at(edge, [corner.x + x, corner.y + y]) >> SUBPIXEL_BITS)
                    .clamp(-SETTLED, SETTLED) as i32;
                edges.in_block[sample][edge] = to_lanes + first;
                greatest[edge] = greatest[edge].max(first + ACROSS_BLOCK * (along_x.max(0) + along_y.max(0)));
                least[edge] = least[edge].min(first + ACROSS_BLOCK * (along_x.min(0) + along_y.min(0)));
            }
        }
        for strip in 0..TILE_BLOCKS / LANES {
            let [x, y] = strip_corners(simd, strip);
            let (mut wholly_outside, mut partly_outside) = (ints(simd, 0), ints(simd, 0));
            for (edge, [along_x, along_y]) in triangle.slopes.into_iter().enumerate() {
                let to_blocks = x * along_x + y * along_y;
                edges.to_blocks[edge][strip].store(to_blocks);
                wholly_outside |= to_blocks + greatest[edge];
                partly_outside |= to_blocks + least[edge];
            }
            edges.touched |= u64::from(!wholly_outside.simd_lt(0).bits()) << (strip * LANES);
            edges.filled |= u64::from(!partly_outside.simd_lt(0).bits()) << (strip * LANES);
        }
        edges
    }

    /// Draws blocks that an edge crosses.
    #[inline(always)]
    pub(crate) fn draw_partial_blocks(&self, triangle: &TileTriangle<S, N>, blocks: u64, sink: &mut impl Sink<S, N>) {
        for block in set_bits(blocks).map(|block| block % TILE_BLOCKS) {
            let mut outside = [ints(self.in_block[0][0].simd, 0); N];
            for sample in 0..N {
                for edge in 0..3 {
                    outside[sample] |= self.in_block[sample][edge] + self.to_blocks[edge][block / LANES][block % LANES];
                }
            }
            triangle.put(block, outside, sink);
        }
    }
}

/// Draws blocks that lie inside all three edges.
#[inline(always)]
pub(crate) fn draw_whole_blocks<S: Simd, const N: usize>(
    triangle: &TileTriangle<S, N>,
    blocks: u64,
    sink: &mut impl Sink<S, N>,
) {
    for block in set_bits(blocks).map(|block| block % TILE_BLOCKS) {
        triangle.put(block, [ints(triangle.in_block[0].simd, 0); N], sink);
    }
}
