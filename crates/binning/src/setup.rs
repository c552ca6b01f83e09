//! Edge functions (Pineda 1988) and depth planes for 16 triangles of any size.
//!
//! Edges are exact integers, so two triangles that share one never both own a sample and never leave a gap.
//! Subtracting one from the edges that are neither top nor left turns the fill rule into a sign test.

use rastile_math::{grid::SUBPIXELS, simd::*};

use crate::{
    Pass, Purpose, Region,
    classify::{CellBoxes, doubled_area},
    vertices::{VertexTable, cell_bits},
};

/// A shadow map's depth is pushed away from the light by this many texels' worth of its slope, so that a filter's
/// outer taps do not find a surface in front of itself.
const SLOPE_BIAS_TEXELS: f32 = 1.5;

/// One edge of 16 triangles that are not large, in 16 bits. It is not negative inside.
#[derive(Clone, Copy)]
pub(crate) struct ShortEdges<S: Simd> {
    /// Its change for each sub-pixel along x and y.
    pub(crate) slope: Pairs<S>,
    start: Pairs<S>,
}

impl<S: Simd> ShortEdges<S> {
    #[inline(always)]
    fn new(start: Pairs<S>, end: Pairs<S>) -> Self {
        Self { slope: (end - start).perpendicular(), start }
    }

    /// The value at a point in sub-pixels that is near the triangle.
    #[inline(always)]
    pub(crate) fn at(&self, point: Pairs<S>) -> I32s<S> {
        // A left edge rises along x. A top edge is level along x, and rises along y.
        let neither = self.slope.dot(Pairs::splat(point.0.simd, i16::MAX.into(), 1)) >> 31;
        self.slope.dot(point - self.start) + neither
    }
}

/// The nearness of each triangle's plane.
#[derive(Clone, Copy)]
pub(crate) struct DepthPlanes<S: Simd> {
    /// Its change for each sub-pixel along x and y.
    pub(crate) slope: [F32s<S>; 2],
    /// The first vertex, and the nearness there. Offsets from it are exact, so they are the same in every region.
    pub(crate) anchor: [F32s<S>; 2],
    pub(crate) at_anchor: F32s<S>,
    /// The nearest vertex. Samples are held to it, so that no rounding in a sliver can escape its cluster's box.
    pub(crate) nearest: F32s<S>,
}

pub(crate) struct Setup<S: Simd> {
    /// The corners in sub-pixels, in the order that makes the area positive.
    pub(crate) corners: [[I32s<S>; 2]; 3],
    pub(crate) depth: DepthPlanes<S>,
    /// The first and last pixel of the region that each may cover.
    pub(crate) first_pixel: Pairs<S>,
    pub(crate) last_pixel: Pairs<S>,
    pub(crate) keys: I32s<S>,
    /// The lanes that hold a triangle.
    pub(crate) live: Mask<S>,
}

impl<S: Simd> Setup<S> {
    #[inline(always)]
    pub(crate) fn new<const N: usize>(
        pass: &Pass,
        region: &Region,
        table: &VertexTable,
        triangles: I32s<S>,
        live: Mask<S>,
    ) -> Self {
        let (simd, corners) = (triangles.simd, table.corners(triangles));
        let (area, [a, b, c]) = (doubled_area(&corners), corners);

        let (over_area, to_b, to_c) = (floats(simd, 1.0) / area, b.nearness - a.nearness, c.nearness - a.nearness);
        let slope =
            [to_b.fma(c.y - a.y, to_c * (a.y - b.y)) * over_area, to_b.fma(a.x - c.x, to_c * (b.x - a.x)) * over_area];
        let mut at_anchor = a.nearness;
        if pass.purpose == Purpose::Shadow {
            at_anchor = slope[0].abs().max(slope[1].abs()).fma(-SLOPE_BIAS_TEXELS * SUBPIXELS as f32, at_anchor);
        }
        let nearest = a.nearness.max(b.nearness).max(c.nearness);

        let cells = CellBoxes::around(&corners).within::<N>(region);
        let reverse = area.simd_lt(0.0);
        Self {
            corners: [
                [a.x.truncated(), a.y.truncated()],
                [reverse.select(c.x, b.x).truncated(), reverse.select(c.y, b.y).truncated()],
                [reverse.select(b.x, c.x).truncated(), reverse.select(b.y, c.y).truncated()],
            ],
            depth: DepthPlanes { slope, anchor: [a.x, a.y], at_anchor, nearest },
            first_pixel: cells.first.shift_down(cell_bits::<N>()),
            last_pixel: (cells.end - Pairs::splat(simd, 1, 1)).shift_down(cell_bits::<N>()),
            keys: table.keys(triangles),
            live,
        }
    }

    /// The edges, unless the triangles are large. Coordinates wrap round in 16 bits, but their differences fit.
    #[inline(always)]
    pub(crate) fn short_edges(&self) -> [ShortEdges<S>; 3] {
        let [[ax, ay], [bx, by], [cx, cy]] = self.corners;
        let (a, b, c) = (Pairs::new(ax, ay), Pairs::new(bx, by), Pairs::new(cx, cy));
        [ShortEdges::new(a, b), ShortEdges::new(b, c), ShortEdges::new(c, a)]
    }
}
