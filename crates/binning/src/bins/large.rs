//! Large triangles, binned as the tiles that they touch.
//!
//! An edge function is linear, so over a tile it is greatest at one corner and least at the opposite one. If any edge's
//! greatest is negative, the triangle misses the tile (trivial reject). If no edge's least is negative, it covers the
//! tile (trivial accept). This is the top level of Abrash's (2009) hierarchical rasterizer.
//!
//! These edges need 64 bits across a region, so each triangle is taken out of its lane and tested by scalar code.

use glam::UVec2;
use rastile_math::{
    grid::{SUBPIXELS, SubpixelPoint, TILE_SIZE, set_bits},
    simd::*,
};

use super::{
    entries::{Bins, LargeTriangle},
    setup::Setup,
};
use crate::{
    cull::hi_z::HiZ,
    region::unpack,
    tile::{TileIndex, TileSet},
    visibility_id::{PrimitiveTable, VisibilityId},
};

#[inline(always)]
pub(crate) fn bin<S: Simd>(setup: &Setup<S>, hi_z: &HiZ, table: &PrimitiveTable, bins: &mut Bins) {
    let plane = &setup.depth;
    for lane in set_bits(setup.live.bits()).map(|lane| lane % LANES) {
        let mut triangle = LargeTriangle {
            depth_slope: [plane.slope[0][lane], plane.slope[1][lane]],
            anchor: [plane.anchor[0][lane], plane.anchor[1][lane]],
            at_anchor: plane.at_anchor[lane],
            nearest: plane.nearest[lane],
            pixels: [unpack(setup.first_pixel.0[lane]), unpack(setup.last_pixel.0[lane])],
            id: VisibilityId(setup.ids[lane]),
            ..LargeTriangle::default()
        };
        let corners = setup.corners.each_ref().map(|[x, y]| SubpixelPoint { x: x[lane], y: y[lane] });
        for edge in 0..3 {
            let (start, end) = (corners[edge], corners[(edge + 1) % 3]);
            triangle.slopes[edge] = [start.y - end.y, end.x - start.x];
            // Arrays compare by x first: a left edge's function rises along x, and a top edge's only along y.
            let is_top_or_left = triangle.slopes[edge] >= [0, 0];
            triangle.offsets[edge] = -triangle.edge_at(edge, start) - i64::from(!is_top_or_left);
        }
        bin_triangle(triangle, hi_z, table, bins);
    }
}

#[inline(always)]
fn bin_triangle(mut triangle: LargeTriangle, hi_z: &HiZ, table: &PrimitiveTable, bins: &mut Bins) {
    // What each edge gains from a tile's first corner to the corners where it is greatest and least.
    let across_tile = |slope: i32| i64::from(slope) * i64::from(TILE_SIZE as i32 * SUBPIXELS);
    let to_greatest = triangle.slopes.map(|[x, y]| across_tile(x.max(0)) + across_tile(y.max(0)));
    let to_least = triangle.slopes.map(|[x, y]| across_tile(x.min(0)) + across_tile(y.min(0)));
    let part = Some(table.primitive(triangle.id).part);
    let [first, last] = triangle.pixels.map(|pixel| pixel / TILE_SIZE as u32);
    for row in first.y..last.y + 1 {
        for column in first.x..last.x + 1 {
            let corner = SubpixelPoint::of_pixel(UVec2::new(column, row) * TILE_SIZE as u32);
            // Or-ing numbers keeps the sign bit of any that is negative.
            let (mut greatest, mut least) = (0, 0);
            for edge in 0..3 {
                let at_corner = triangle.edge_at(edge, corner);
                greatest |= at_corner + to_greatest[edge];
                least |= at_corner + to_least[edge];
            }
            let tile = TileIndex::at(column, row);
            if greatest >= 0 && triangle.nearest >= hi_z.tiles[tile] && part != hi_z.sole_flat_receivers[tile] {
                bins.tiles[tile].push(bins.large.len() as u32);
                triangle.tiles.insert(tile);
                if least >= 0 {
                    triangle.covered_tiles.insert(tile);
                }
            }
        }
    }
    if triangle.tiles != TileSet::default() {
        bins.coarsely_binned_tiles = bins.coarsely_binned_tiles | triangle.tiles;
        bins.large.push(triangle);
    }
}
