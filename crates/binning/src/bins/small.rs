//! Small triangles, binned as the 4×4 blocks that they touch.
//!
//! For one triangle, this is:
//!
//! ```text
//! for block in the triangle's bounding box:
//!     if each edge is not negative at the block's sample where that edge is greatest:
//!         push (the triangle's number, the block, the plane's nearest depth in the block)
//! ```
//!
//! Each lane walks its own triangle's box. The rasterizer then runs down one flat list, with no loop for each triangle
//! whose length the CPU would mispredict.

use rastile_math::{
    grid::{BLOCK_SIZE, SUBPIXEL_BITS, SUBPIXELS, sample_position},
    simd::*,
};

use super::{
    entries::{Bins, BlockBin, EDGE_STEPS, SampleOffsets, SmallTriangles},
    setup::Setup,
    size_class::SMALL_SIDE,
};
use crate::{
    cull::hi_z::HiZ,
    tile::{BlockAddress, TileSet},
};

const STEP_BITS: u32 = EDGE_STEPS.ilog2();
const BLOCK: i32 = BLOCK_SIZE as i32;

// Slopes, and offsets from a vertex to the first block, must fit 16 bits.
const _: () = assert!((SMALL_SIDE + 2 * BLOCK) * SUBPIXELS <= i16::MAX as i32);

#[inline(always)]
pub(crate) fn bin<S: Simd, const N: usize>(setup: &Setup<S>, bins: &mut Bins) {
    let simd = setup.ids.simd;
    let plane = &setup.depth;
    let to_block_corner = Pairs::splat(simd, -BLOCK, -BLOCK).0;
    let (first, last) = (Pairs(setup.first_pixel.0 & to_block_corner), Pairs(setup.last_pixel.0 & to_block_corner));

    // Each edge becomes `slope · point + offset`, with the point in `EDGE_STEPS` from the region's corner.
    let [first_sample, last_sample] = if N == 1 { [EDGE_STEPS / 2; 2] } else { [1, EDGE_STEPS - 1] };
    let across_samples = (BLOCK - 1) * EDGE_STEPS + last_sample - first_sample;
    let edges = setup.short_edges();
    let slopes = [edges[0].slope, edges[1].slope, edges[2].slope];
    let (mut offsets, mut best_offsets) = ([first.0; 3], [first.0; 3]);
    for edge in 0..3 {
        // Rounding down keeps the sign at every point of the coarser grid.
        let at_first = edges[edge].at(first.shift_up(SUBPIXEL_BITS)) >> (SUBPIXEL_BITS - STEP_BITS);
        offsets[edge] = at_first - slopes[edge].dot(first.shift_up(STEP_BITS));
        // The edge is greatest at a block's last sample along each axis on which it rises, and otherwise at the first.
        let rising = slopes[edge].max(Pairs::splat(simd, 0, 0));
        best_offsets[edge] = offsets[edge]
            + slopes[edge].dot(Pairs::splat(simd, first_sample, first_sample))
            + rising.dot(Pairs::splat(simd, across_samples, across_samples));
    }
    // An entry holds the depth at its block's nearest corner, which is what the Hi-Z test needs.
    let to_nearest_corner = (plane.slope[0].max(0.0) + plane.slope[1].max(0.0)) * (BLOCK * SUBPIXELS) as f32;
    let at_anchor = plane.at_anchor + to_nearest_corner;
    let triangles_and_blocks = add_triangles::<S, N>(setup, slopes, offsets, to_nearest_corner, &mut bins.blocks);

    // A pair is y << 16 | x, so one addition steps to the next column, or back to the start of the next row.
    let (next_column, next_row) = (ints(simd, BLOCK), ints(simd, BLOCK << 16) - (last - first).x());
    let mut block = first;
    let mut walking = setup.live;
    while walking.any_true() {
        let corner = block.shift_up(STEP_BITS);
        let mut outside = ints(simd, 0);
        for edge in 0..3 {
            outside |= best_offsets[edge] + slopes[edge].dot(corner);
        }
        let (x, y) = (block.0 & 0xffff, block.y());
        let row_depth = y.float().fma(SUBPIXELS as f32, -plane.anchor[1]).fma(plane.slope[1], at_anchor);
        let depth = x.float().fma(SUBPIXELS as f32, -plane.anchor[0]).fma(plane.slope[0], row_depth);
        bins.blocks.entries.push(walking & outside.simd_gt(-1), [triangles_and_blocks, corner.0, depth.int_bits()]);
        walking &= block.0.simd_lt(last.0);
        block.0 += x.simd_eq(last.0 & 0xffff).select(next_row, next_column);
    }
}

/// Stores what the rasterizer needs of each triangle. Returns their numbers, shifted as in an entry.
#[inline(always)]
fn add_triangles<S: Simd, const N: usize>(
    setup: &Setup<S>,
    slopes: [Pairs<S>; 3],
    offsets: [I32s<S>; 3],
    to_nearest_corner: F32s<S>,
    bin: &mut BlockBin,
) -> I32s<S> {
    let simd = setup.ids.simd;
    let plane = &setup.depth;
    let first_number = bin.triangles.len() * LANES;
    bin.triangles.push(SmallTriangles {
        slopes: [slopes[0].0.into(), slopes[1].0.into(), slopes[2].0.into()],
        depth_slope: [plane.slope[0].into(), plane.slope[1].into()],
        nearest: plane.nearest.into(),
        ids: setup.ids.into(),
    });
    for sample in 0..N {
        let (first, this) = (sample_position::<N>(0), sample_position::<N>(sample));
        let (x, y) = (this.x - first.x, this.y - first.y);
        let step = Pairs::splat(simd, x * EDGE_STEPS / SUBPIXELS, y * EDGE_STEPS / SUBPIXELS);
        let mut edges = [Lanes::default(); 3];
        for edge in 0..3 {
            edges[edge] = (offsets[edge] + slopes[edge].dot(step)).into();
        }
        let depth = plane.slope[0].fma(x as f32, plane.slope[1].fma(y as f32, -to_nearest_corner)).into();
        bin.offsets.push(SampleOffsets { edges, depth });
    }
    (LANE_INDEX.load(simd) + first_number as i32) << BlockBin::TRIANGLE_STRIDE.ilog2()
}

/// Adds each block's address to its entry, and drops the entries that the Hi-Z hides. That waits until here, where no
/// lane is spent on a block that its triangle misses.
#[inline(always)]
pub(crate) fn finish<S: Simd>(simd: S, hi_z: Option<&HiZ>, spare: &mut LaneQueue<3>, bins: &mut Bins) {
    /// Rounding may put a sample this many ULPs nearer than its block's corner.
    const ROUNDING_STEPS: i32 = 4;
    let entries = &mut bins.blocks.entries;
    std::mem::swap(entries, spare);
    entries.clear();
    let mut tiles = ints(simd, 0);
    for first in (0..spare.len()).step_by(LANES) {
        let [triangle_and_block, corner, nearest] =
            [spare.load(simd, 0, first), spare.load(simd, 1, first), spare.load(simd, 2, first)];
        let block = BlockAddress::of_pixels(Pairs(corner).shift_down(STEP_BITS));
        let mut kept = first_lanes(simd, spare.len() - first);
        if let Some(hi_z) = hi_z {
            kept &= nearest.simd_ge(hi_z.at_blocks(block) - ROUNDING_STEPS);
        }
        entries.push(kept, [triangle_and_block | block, corner, nearest]);
        tiles |= BlockAddress::tile_bits(block, kept);
    }
    bins.finely_binned_tiles = bins.finely_binned_tiles | TileSet::union_of(tiles);
}
