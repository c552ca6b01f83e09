//! Micro-triangles, binned as the samples that they cover.
//!
//! For one triangle, this is:
//!
//! ```text
//! for sample in the triangle's bounding box:
//!     if no edge is negative at the sample:
//!         push (the sample's address, the depth there, the triangle's id)
//! ```
//!
//! A 4×4 block would spend 16 lanes on a sample or two. Here a lane is a triangle instead, and all 16 step through their
//! boxes together, as far as the largest box reaches.

use rastile_math::{
    grid::{BLOCK_SIZE, SUBPIXEL_BITS, SUBPIXELS, sample_position},
    simd::*,
};

use super::{entries::Bins, setup::Setup};
use crate::{
    tile::{BlockAddress, TileSet},
    transform::vertices::{SampleBoxes, grid_bits, spacing_bits},
};

/// Until [`finish`], an entry's first word is `y << 16 | sample << SAMPLE_SHIFT | x`.
const SAMPLE_SHIFT: u32 = 12;

#[inline(always)]
pub(crate) fn bin<S: Simd, const N: usize>(setup: &Setup<S>, bins: &mut Bins) {
    let simd = setup.ids.simd;
    let plane = &setup.depth;
    // An idle lane's box ends before it starts.
    let span = setup.last_pixel - setup.first_pixel;
    let (last_column, last_row) = (setup.live.select(span.x(), ints(simd, -1)), span.y());
    let [columns, rows] = Pairs(setup.live.select(span.0, ints(simd, -1))).greatest().map(|last| last + 1);

    // Edges and depth are evaluated at each box's corner, and stepped from there.
    let corner = setup.first_pixel.shift_up(SUBPIXEL_BITS);
    let from_anchor = [
        (setup.first_pixel.x() << SUBPIXEL_BITS).float() - plane.anchor[0],
        (setup.first_pixel.y() << SUBPIXEL_BITS).float() - plane.anchor[1],
    ];
    let edges = setup.short_edges();
    let at_corner = [edges[0].at(corner), edges[1].at(corner), edges[2].at(corner)];

    for sample in 0..N {
        let in_pixel = sample_position::<N>(sample);
        for row in 0..rows {
            let y = row * SUBPIXELS + in_pixel.y;
            let row_depth = (from_anchor[1] + y as f32).fma(plane.slope[1], plane.at_anchor);
            // A lane that is past its last row gets −1 as its last column.
            let last_column = last_column | (last_row - row) >> 31;
            for column in 0..columns {
                let x = column * SUBPIXELS + in_pixel.x;
                // Or-ing numbers keeps the sign bit of any that is negative.
                let mut outside = last_column - column;
                for edge in 0..3 {
                    outside |= at_corner[edge] + edges[edge].slope.dot(Pairs::splat(simd, x, y));
                }
                let depth = (from_anchor[0] + x as f32).fma(plane.slope[0], row_depth).min(plane.nearest);
                let pixel = setup.first_pixel + Pairs::splat(simd, column | (sample as i32) << SAMPLE_SHIFT, row);
                bins.samples.push(outside.simd_gt(-1), [pixel.0, depth.int_bits(), setup.ids]);
            }
        }
    }
}

/// The greatest radius of a point that [`bin_squares`] takes, in pixels.
pub(crate) const GREATEST_RADIUS: f32 = 2.0;

/// Bins small points. A square covers exactly the samples in its box, so it needs no edges, and gives what its two
/// triangles would.
#[inline(always)]
pub(crate) fn bin_squares<S: Simd, const N: usize>(
    boxes: SampleBoxes<S>,
    depth: F32s<S>,
    ids: I32s<S>,
    live: Mask<S>,
    bins: &mut Bins,
) {
    let simd = ids.simd;
    let last = boxes.end - Pairs::splat(simd, 1, 1);
    let first_pixel = boxes.first.shift_down(grid_bits::<N>());
    let span = last.shift_down(grid_bits::<N>()) - first_pixel;
    let [last_column, last_row] = Pairs(live.select(span.0, ints(simd, -1))).greatest();
    for sample in 0..N {
        let position = sample_position::<N>(sample);
        let in_pixel = Pairs::splat(simd, position.x >> spacing_bits::<N>(), position.y >> spacing_bits::<N>());
        for row in 0..last_row + 1 {
            for column in 0..last_column + 1 {
                let pixel = first_pixel + Pairs::splat(simd, column, row);
                let in_grid = pixel.shift_up(grid_bits::<N>()) + in_pixel;
                let inside = live & (in_grid - boxes.first).both_at_most(last - boxes.first);
                bins.samples.push(inside, [pixel.0 | (sample as i32) << SAMPLE_SHIFT, depth.int_bits(), ids]);
            }
        }
    }
}

/// Turns each entry's pixel into a sample's address. That waits until here, where no lane is spent on a missed sample.
#[inline(always)]
pub(crate) fn finish<S: Simd, const N: usize>(simd: S, bins: &mut Bins) {
    const SAMPLE: i32 = 3 << SAMPLE_SHIFT;
    const BLOCK: i32 = BLOCK_SIZE as i32;
    let samples = &mut bins.samples;
    let mut tiles = ints(simd, 0);
    for first in (0..samples.len()).step_by(LANES) {
        let entry = samples.load(simd, 0, first);
        let pixel = Pairs(entry & !SAMPLE);
        let block = BlockAddress::of_pixels(pixel);
        let lane = Pairs(pixel.0 & Pairs::splat(simd, BLOCK - 1, BLOCK - 1).0).dot(Pairs::splat(simd, 1, BLOCK));
        let sample = if N == 1 { ints(simd, 0) } else { (entry & SAMPLE) >> SAMPLE_SHIFT };
        samples.store(0, first, ((block << N.ilog2() | sample) << LANES.ilog2()) | lane);
        tiles |= BlockAddress::tile_bits(block, first_lanes(simd, samples.len() - first));
    }
    bins.finely_binned_tiles = bins.finely_binned_tiles | TileSet::union_of(tiles);
}
