//! Micro-triangles, binned as the samples that they cover.
//!
//! A block would spend 16 lanes on a sample or two. Here a lane is a triangle instead, and all 16 step through their
//! boxes together.

use rastile_math::{
    grid::{BLOCK_SIZE, SUBPIXEL_BITS, SUBPIXELS, sample_position},
    simd::*,
};

use crate::{
    Bins, Region,
    classify::CellBoxes,
    region::TileSets,
    setup::Setup,
    vertices::{cell_bits, cell_shift},
};

/// Until [`finish`], an entry holds its pixel as a pair, with its sample's number from this bit of x on.
const SAMPLE_SHIFT: u32 = 12;

#[inline(always)]
pub(crate) fn bin<S: Simd, const N: usize>(setup: &Setup<S>, bins: &mut Bins) {
    let (simd, depth) = (setup.keys.simd, &setup.depth);
    let span = setup.last_pixel - setup.first_pixel;
    let (last_column, last_row) = (setup.live.select(span.x(), ints(simd, -1)), span.y());
    let [columns, rows] = Pairs(setup.live.select(span.0, ints(simd, -1))).greatest().map(|last| last + 1);

    let corner = setup.first_pixel.shift_up(SUBPIXEL_BITS);
    let from_anchor = [
        (setup.first_pixel.x() << SUBPIXEL_BITS).float() - depth.anchor[0],
        (setup.first_pixel.y() << SUBPIXEL_BITS).float() - depth.anchor[1],
    ];
    let [a, b, c] = setup.short_edges();
    let (slopes, at_corner) = ([a.slope, b.slope, c.slope], [a.at(corner), b.at(corner), c.at(corner)]);

    for sample in 0..N {
        let [sample_x, sample_y] = sample_position::<N>(sample);
        for row in 0..rows {
            let y = row * SUBPIXELS + sample_y;
            let row_nearness = (from_anchor[1] + y as f32).fma(depth.slope[1], depth.at_anchor);
            let last_column = last_column | (last_row - row) >> 31;
            for column in 0..columns {
                let x = column * SUBPIXELS + sample_x;
                let mut outside = last_column - column;
                for edge in 0..3 {
                    outside |= at_corner[edge] + slopes[edge].dot(Pairs::splat(simd, x, y));
                }
                let nearness = (from_anchor[0] + x as f32).fma(depth.slope[0], row_nearness).min(depth.nearest);
                let pixel = setup.first_pixel + Pairs::splat(simd, column | (sample as i32) << SAMPLE_SHIFT, row);
                bins.samples.0.push(outside.simd_gt(-1), [pixel.0, nearness.int_bits(), setup.keys]);
            }
        }
    }
}

/// The greatest radius of a point that [`bin_squares`] takes, in pixels.
pub(crate) const GREATEST_RADIUS: f32 = 2.0;

/// Bins small points. A square covers exactly the cells of its box, so it needs no edges and gives what its two
/// triangles would.
#[inline(always)]
pub(crate) fn bin_squares<S: Simd, const N: usize>(
    cells: CellBoxes<S>,
    nearness: F32s<S>,
    keys: I32s<S>,
    live: Mask<S>,
    bins: &mut Bins,
) {
    let (simd, cell_shift) = (keys.simd, cell_shift::<N>());
    let (first_pixel, last_cell) = (cells.first.shift_down(cell_bits::<N>()), cells.end - Pairs::splat(simd, 1, 1));
    let span = last_cell.shift_down(cell_bits::<N>()) - first_pixel;
    let [last_column, last_row] = Pairs(live.select(span.0, ints(simd, -1))).greatest();
    for sample in 0..N {
        let [x, y] = sample_position::<N>(sample);
        for row in 0..last_row + 1 {
            for column in 0..last_column + 1 {
                let pixel = first_pixel + Pairs::splat(simd, column, row);
                let cell = pixel.shift_up(cell_bits::<N>()) + Pairs::splat(simd, x >> cell_shift, y >> cell_shift);
                let inside = live & (cell - cells.first).both_at_most(last_cell - cells.first);
                bins.samples.0.push(inside, [pixel.0 | (sample as i32) << SAMPLE_SHIFT, nearness.int_bits(), keys]);
            }
        }
    }
}

/// Turns the wave's pixels into addresses, now that only covered samples are left.
#[inline(always)]
pub(crate) fn finish<S: Simd, const N: usize>(simd: S, bins: &mut Bins) {
    const SAMPLE: i32 = 3 << SAMPLE_SHIFT;
    const BLOCK: i32 = BLOCK_SIZE as i32;
    let (samples, mut tiles) = (&mut bins.samples.0, TileSets::new(simd));
    for first in (0..samples.len()).step_by(LANES) {
        let entry = samples.load(simd, 0, first);
        let pixel = Pairs(entry & !SAMPLE);
        let in_block = Pairs(pixel.0 & Pairs::splat(simd, BLOCK - 1, BLOCK - 1).0);
        let (block, lane) = (Region::block_address(pixel), in_block.dot(Pairs::splat(simd, 1, BLOCK)));
        let sample = if N == 1 { ints(simd, 0) } else { (entry & SAMPLE) >> SAMPLE_SHIFT };
        samples.store(0, first, ((block << N.ilog2() | sample) << LANES.ilog2()) | lane);
        tiles.add(block, first_lanes(simd, samples.len() - first));
    }
    bins.finely_binned_tiles |= tiles.union();
}
