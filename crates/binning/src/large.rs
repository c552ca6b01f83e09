//! Large triangles, binned to the tiles that they touch.
//!
//! Their edges need 64 bits across a region, so each is taken out of its lane and tested against one tile at a time.

use rastile_math::{
    grid::{SUBPIXELS, TILE_SIZE, set_bits},
    simd::*,
};

use crate::{Bins, LargeTriangle, Occlusion, Region, Roster, TileEntry, region::unpack, setup::Setup};

const TILE_SUBPIXELS: i32 = TILE_SIZE as i32 * SUBPIXELS;

#[inline(always)]
pub(crate) fn bin<S: Simd>(setup: &Setup<S>, occlusion: &Occlusion, roster: &Roster, bins: &mut Bins) {
    let (depth, corners) = (&setup.depth, &setup.corners);

    for lane in set_bits(setup.live.bits()).map(|lane| lane % LANES) {
        let mut triangle = LargeTriangle {
            depth_slope: [depth.slope[0][lane], depth.slope[1][lane]],
            anchor: [depth.anchor[0][lane], depth.anchor[1][lane]],
            at_anchor: depth.at_anchor[lane],
            nearest: depth.nearest[lane],
            pixels: [unpack(setup.first_pixel.0[lane]), unpack(setup.last_pixel.0[lane])],
            key: setup.keys[lane],
            ..LargeTriangle::default()
        };
        let corners = [0, 1, 2].map(|corner| [corners[corner][0][lane], corners[corner][1][lane]]);
        for edge in 0..3 {
            let (start, end) = (corners[edge], corners[(edge + 1) % 3]);
            triangle.slopes[edge] = [start[1] - end[1], end[0] - start[0]];
            let is_top_or_left = triangle.slopes[edge] >= [0, 0];
            triangle.offsets[edge] = -triangle.edge_at(edge, start) - i64::from(!is_top_or_left);
        }
        bin_triangle(triangle, occlusion, roster, bins);
    }
}

#[inline(always)]
fn bin_triangle(triangle: LargeTriangle, occlusion: &Occlusion, roster: &Roster, bins: &mut Bins) {
    // From a tile's first corner to the corners where each edge is greatest and least.
    let across = |slope: i32| i64::from(slope) * i64::from(TILE_SUBPIXELS);
    let to_greatest = triangle.slopes.map(|[x, y]| across(x.max(0)) + across(y.max(0)));
    let to_least = triangle.slopes.map(|[x, y]| across(x.min(0)) + across(y.min(0)));
    let part = Some(roster.primitive(triangle.key).part);
    let [first, last] = triangle.pixels.map(|pixel| pixel / TILE_SIZE as u32);
    let mut touched = 0;
    for y in first.y..last.y + 1 {
        for x in first.x..last.x + 1 {
            let (mut greatest, mut least) = (0, 0);
            for edge in 0..3 {
                let at_corner = triangle.edge_at(edge, [x as i32 * TILE_SUBPIXELS, y as i32 * TILE_SUBPIXELS]);
                greatest |= at_corner + to_greatest[edge];
                least |= at_corner + to_least[edge];
            }
            let tile = Region::tile_number(x as usize, y as usize);
            if greatest >= 0 && triangle.nearest >= occlusion.tiles[tile] && part != occlusion.sole_readers[tile] {
                bins.tiles[tile].push(TileEntry { triangle: bins.large.len() as u32, covers_tile: least >= 0 });
                touched |= 1 << tile;
            }
        }
    }
    if touched != 0 {
        bins.large.push(triangle);
        bins.coarsely_binned_tiles |= touched;
    }
}
