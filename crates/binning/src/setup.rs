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

/// One edge of each triangle. Its value at (x, y) is `slope · ((x, y) − start) + bias`, and is not negative inside.
#[derive(Clone, Copy)]
pub(crate) struct Edges<S: Simd> {
    pub(crate) slope: [I32s<S>; 2],
    pub(crate) start: [I32s<S>; 2],
    pub(crate) bias: I32s<S>,
}

impl<S: Simd> Edges<S> {
    /// The edge from `start` to `end`, or the other way where `reverse` is set.
    #[inline(always)]
    fn new(start: [I32s<S>; 2], end: [I32s<S>; 2], reverse: Mask<S>) -> Self {
        let (along_x, along_y) = (start[1] - end[1], end[0] - start[0]);
        let slope = [reverse.select(-along_x, along_x), reverse.select(-along_y, along_y)];
        // A left edge rises along x. A top edge is level along x, and rises along y.
        Self { slope, start, bias: ((slope[0] << 1) + (slope[1] >> 31)) >> 31 }
    }

    /// The slopes in 16 bits each, which hold them for all but large triangles.
    #[inline(always)]
    pub(crate) fn short_slope(&self) -> Pairs<S> {
        Pairs::new(self.slope[0], self.slope[1])
    }

    /// The value at a point in sub-pixels that is near a triangle that is not large.
    #[inline(always)]
    pub(crate) fn at(&self, point: Pairs<S>) -> I32s<S> {
        self.short_slope().dot(point - Pairs::new(self.start[0], self.start[1])) + self.bias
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
    pub(crate) edges: [Edges<S>; 3],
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
        let points = [
            [a.x.truncated(), a.y.truncated()],
            [b.x.truncated(), b.y.truncated()],
            [c.x.truncated(), c.y.truncated()],
        ];
        let reverse = area.simd_lt(0.0);
        Self {
            edges: [
                Edges::new(points[0], points[1], reverse),
                Edges::new(points[1], points[2], reverse),
                Edges::new(points[2], points[0], reverse),
            ],
            depth: DepthPlanes { slope, anchor: [a.x, a.y], at_anchor, nearest },
            first_pixel: cells.first.shift_down(cell_bits::<N>()),
            last_pixel: (cells.end - Pairs::splat(simd, 1, 1)).shift_down(cell_bits::<N>()),
            keys: table.keys(triangles),
            live,
        }
    }
}
