//! Triangle set-up: edge functions (Pineda 1988) and depth planes, for 16 triangles of any size.
//!
//! The edge from `start` to `end` has the function
//!
//! ```text
//! edge(point) = (end − start) × (point − start)
//! ```
//!
//! and a triangle covers the points where none of its three is negative. Edges are exact integers, so two triangles
//! that share one never leave a gap. A point on the shared edge must go to just one of them, and the *top-left rule*
//! gives it to the triangle whose top or left edge that is. Subtracting one from all other edges makes this a sign test.

use rastile_math::{grid::SUBPIXELS, simd::*};

use crate::{
    pass::Pass,
    region::Region,
    transform::vertices::{SampleBoxes, VertexCache, doubled_area, grid_bits},
};

/// One edge of each of 16 triangles that are not large, in 16 bits.
#[derive(Clone, Copy)]
pub(crate) struct ShortEdges<S: Simd> {
    /// The function's change for each sub-pixel along x and y.
    pub(crate) slope: Pairs<S>,
    start: Pairs<S>,
}

impl<S: Simd> ShortEdges<S> {
    #[inline(always)]
    fn new(start: Pairs<S>, end: Pairs<S>) -> Self {
        Self { slope: (end - start).perpendicular(), start }
    }

    /// The function at a point in sub-pixels that is near the triangle, with the top-left rule applied.
    #[inline(always)]
    pub(crate) fn at(&self, point: Pairs<S>) -> I32s<S> {
        // A left edge has slope.x > 0, and a top edge has slope.x = 0 and slope.y > 0. In 32,767 · slope.x + slope.y,
        // y decides the sign only where x is 0. So the sum is negative for all other edges, and the shift makes that −1.
        let fill_bias = self.slope.dot(Pairs::splat(point.0.simd, i16::MAX.into(), 1)) >> 31;
        self.slope.dot(point - self.start) + fill_bias
    }
}

/// The depth of each triangle's plane: `at_anchor + slope · (point − anchor)`.
#[derive(Clone, Copy)]
pub(crate) struct DepthPlanes<S: Simd> {
    /// The change for each sub-pixel along x and y.
    pub(crate) slope: [F32s<S>; 2],
    /// The first vertex. Offsets from it are exact, so they are the same in every region.
    pub(crate) anchor: [F32s<S>; 2],
    pub(crate) at_anchor: F32s<S>,
    /// The depth of the nearest vertex. Samples are held to it, so that rounding cannot take a thin triangle out of its
    /// meshlet's bounding box.
    pub(crate) nearest: F32s<S>,
}

pub(crate) struct Setup<S: Simd> {
    /// The corners in sub-pixels, in the order that makes the area positive.
    pub(crate) corners: [[I32s<S>; 2]; 3],
    pub(crate) depth: DepthPlanes<S>,
    /// The first and last pixel of the region that each may cover.
    pub(crate) first_pixel: Pairs<S>,
    pub(crate) last_pixel: Pairs<S>,
    pub(crate) ids: I32s<S>,
    /// The lanes that hold a triangle.
    pub(crate) live: Mask<S>,
}

impl<S: Simd> Setup<S> {
    #[inline(always)]
    pub(crate) fn new<const N: usize>(
        pass: &Pass,
        region: &Region,
        cache: &VertexCache,
        triangles: I32s<S>,
        live: Mask<S>,
    ) -> Self {
        let simd = triangles.simd;
        let corners @ [a, b, c] = cache.corners(triangles);
        let area = doubled_area(&corners);

        // Solve depth = a.depth + slope.x · (x − a.x) + slope.y · (y − a.y) at b and at c, by Cramer's rule.
        let over_area = floats(simd, 1.0) / area;
        let (to_b, to_c) = (b.depth - a.depth, c.depth - a.depth);
        let slope =
            [to_b.fma(c.y - a.y, to_c * (a.y - b.y)) * over_area, to_b.fma(a.x - c.x, to_c * (b.x - a.x)) * over_area];
        let mut at_anchor = a.depth;
        if pass.slope_bias > 0.0 {
            at_anchor = slope[0].abs().max(slope[1].abs()).fma(-pass.slope_bias * SUBPIXELS as f32, at_anchor);
        }
        let nearest = a.depth.max(b.depth).max(c.depth);

        let boxes = SampleBoxes::around(&corners).within::<N>(region);
        let reverse = area.simd_lt(0.0);
        Self {
            corners: [
                [a.x.truncated(), a.y.truncated()],
                [reverse.select(c.x, b.x).truncated(), reverse.select(c.y, b.y).truncated()],
                [reverse.select(b.x, c.x).truncated(), reverse.select(b.y, c.y).truncated()],
            ],
            depth: DepthPlanes { slope, anchor: [a.x, a.y], at_anchor, nearest },
            first_pixel: boxes.first.shift_down(grid_bits::<N>()),
            last_pixel: (boxes.end - Pairs::splat(simd, 1, 1)).shift_down(grid_bits::<N>()),
            ids: cache.ids(triangles),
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
