//! Small triangles, binned as the blocks that they touch.
//!
//! Each lane walks its own triangle's box, a block at a time. The rasterizer then runs down one flat list, with no
//! loop for each triangle whose length it would mispredict.

use rastile_math::{
    grid::{BLOCK_SIZE, SUBPIXEL_BITS, SUBPIXELS, sample_position},
    simd::*,
};

use crate::{
    Bins, BlockBin, EDGE_STEPS, Occlusion, Region, SampleOffsets, SmallTriangles, classify::SMALL_SIDE,
    region::TileSets, setup::Setup,
};

const STEP_BITS: u32 = EDGE_STEPS.ilog2();
const BLOCK: i32 = BLOCK_SIZE as i32;

// Slopes, and offsets from a vertex to the first block, must fit 16 bits.
const _: () = assert!((SMALL_SIDE + 2 * BLOCK) * SUBPIXELS <= i16::MAX as i32);

#[inline(always)]
pub(crate) fn bin<S: Simd, const N: usize>(setup: &Setup<S>, bins: &mut Bins) {
    let (simd, depth) = (setup.keys.simd, &setup.depth);
    let to_block_corner = !((BLOCK - 1) * 0x0001_0001);
    let (first, last) = (Pairs(setup.first_pixel.0 & to_block_corner), Pairs(setup.last_pixel.0 & to_block_corner));

    // A block may hold a covered sample only if each edge is not negative at the corner where it is greatest.
    let [first_sample, last_sample] = if N == 1 { [EDGE_STEPS / 2; 2] } else { [1, EDGE_STEPS - 1] };
    let across_samples = (BLOCK - 1) * EDGE_STEPS + last_sample - first_sample;
    let edges = setup.short_edges();
    let (mut slopes, mut offsets, mut at_best_corner) = ([first; 3], [first.0; 3], [first.0; 3]);
    for edge in 0..3 {
        slopes[edge] = edges[edge].slope;
        // Rounding down keeps the sign at every point of the coarser grid.
        let at_first = edges[edge].at(first.shift_up(SUBPIXEL_BITS)) >> (SUBPIXEL_BITS - STEP_BITS);
        offsets[edge] = at_first - slopes[edge].dot(first.shift_up(STEP_BITS));
        let rising = slopes[edge].max(Pairs::splat(simd, 0, 0));
        at_best_corner[edge] = offsets[edge]
            + slopes[edge].dot(Pairs::splat(simd, first_sample, first_sample))
            + rising.dot(Pairs::splat(simd, across_samples, across_samples));
    }
    // Entries hold the nearness at their block's nearest corner, which is what occlusion needs.
    let rise = (depth.slope[0].max(0.0) + depth.slope[1].max(0.0)) * (BLOCK * SUBPIXELS) as f32;
    let at_anchor = depth.at_anchor + rise;
    let targets = add_triangles::<S, N>(setup, slopes, offsets, rise, &mut bins.blocks);

    let (next_column, next_row) = (ints(simd, BLOCK), ints(simd, BLOCK << 16) - (last - first).x());
    let (mut block, mut walking) = (first, setup.live);
    while walking.any_true() {
        let corner = block.shift_up(STEP_BITS);
        let mut outside = ints(simd, 0);
        for edge in 0..3 {
            outside |= at_best_corner[edge] + slopes[edge].dot(corner);
        }
        let (x, y) = (block.0 & 0xffff, block.y());
        let row_nearness = y.float().fma(SUBPIXELS as f32, -depth.anchor[1]).fma(depth.slope[1], at_anchor);
        let nearness = x.float().fma(SUBPIXELS as f32, -depth.anchor[0]).fma(depth.slope[0], row_nearness);
        bins.blocks.entries.push(walking & outside.simd_gt(-1), [targets, corner.0, nearness.int_bits()]);
        walking &= block.0.simd_lt(last.0);
        block.0 += x.simd_eq(last.0 & 0xffff).select(next_row, next_column);
    }
}

/// Returns what each triangle's targets start from.
#[inline(always)]
fn add_triangles<S: Simd, const N: usize>(
    setup: &Setup<S>,
    slopes: [Pairs<S>; 3],
    offsets: [I32s<S>; 3],
    rise: F32s<S>,
    bin: &mut BlockBin,
) -> I32s<S> {
    let (simd, depth, first) = (rise.simd, &setup.depth, bin.triangles.len() * LANES);
    bin.triangles.push(SmallTriangles {
        slopes: [slopes[0].0.into(), slopes[1].0.into(), slopes[2].0.into()],
        depth_slope: [depth.slope[0].into(), depth.slope[1].into()],
        nearest: depth.nearest.into(),
        keys: setup.keys.into(),
    });
    for sample in 0..N {
        let [x, y] = [0, 1].map(|axis| sample_position::<N>(sample)[axis] - sample_position::<N>(0)[axis]);
        let (step, mut edges) =
            (Pairs::splat(simd, x * EDGE_STEPS / SUBPIXELS, y * EDGE_STEPS / SUBPIXELS), [Lanes::default(); 3]);
        for edge in 0..3 {
            edges[edge] = (offsets[edge] + slopes[edge].dot(step)).into();
        }
        let nearness = depth.slope[0].fma(x as f32, depth.slope[1].fma(y as f32, -rise)).into();
        bin.offsets.push(SampleOffsets { edges, nearness });
    }
    (LANE_INDEX.load(simd) + first as i32) << BlockBin::TRIANGLE_STRIDE.ilog2()
}

/// Adds each block's address to its entry, now that only touched blocks are left, and drops the hidden ones.
#[inline(always)]
pub(crate) fn finish<S: Simd>(simd: S, occlusion: Option<&Occlusion>, spare: &mut LaneQueue<3>, bins: &mut Bins) {
    /// Rounding may put a sample this many floats nearer than its block's corner.
    const ROUNDING_STEPS: i32 = 4;
    let (entries, mut tiles) = (&mut bins.blocks.entries, TileSets::new(simd));
    std::mem::swap(entries, spare);
    entries.clear();
    for first in (0..spare.len()).step_by(LANES) {
        let (target, corner, nearest) =
            (spare.load(simd, 0, first), spare.load(simd, 1, first), spare.load(simd, 2, first));
        let block = Region::block_address(Pairs(corner).shift_down(STEP_BITS));
        let mut open = first_lanes(simd, spare.len() - first);
        if let Some(occlusion) = occlusion {
            open &= nearest.simd_ge(occlusion.at_blocks(block) - ROUNDING_STEPS);
        }
        entries.push(open, [target | block, corner, nearest]);
        tiles.add(block, open);
    }
    bins.finely_binned_tiles |= tiles.union();
}
