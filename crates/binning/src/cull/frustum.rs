//! Frustum culling of 16 bounding boxes, and where on the screen they lie.
//!
//! In clip space a box is a centre c and three half-axes a₁, a₂, a₃. Over the box, any linear function f has the range
//!
//! ```text
//! f(c) ± (|f(a₁)| + |f(a₂)| + |f(a₃)|)
//! ```
//!
//! A point projects to x ≥ k exactly where x − k·w ≥ 0, which is such a function. So this one formula both tests a
//! frustum plane and bounds the projection, and no corner is ever transformed.

use glam::{Mat4, Vec2, Vec3, Vec4};
use rastile_math::{
    Bounds,
    grid::{SUBPIXELS, Samples, sample_position},
    simd::*,
};
use rastile_scene::prepared::Boxes;

use crate::{
    pass::Pass,
    region::{PixelRect, Region},
    transform::strokes,
};

/// Boxes grow by this share of their coordinates, which is more than rounding can move a vertex in them.
const ROUNDING: f32 = 2e-6;
/// Pixels by which snapping and the last roundings can move a vertex.
const SNAPPING: f32 = 1.0 / 32.0;

/// The index of depth among a point's coordinates, after x and y.
pub const DEPTH: usize = 2;

/// One box in clip space: its centre, then its three half-axes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ClipBox(pub(super) [Vec4; 4]);

impl ClipBox {
    /// A box after a projective transform.
    #[inline]
    pub(crate) fn new(bounds: Bounds, clip_from_box: &Mat4) -> Self {
        let (center, half_size) = (bounds.center(), bounds.half_size());
        let Vec3 { x, y, z } = half_size + (center.abs() + half_size) * ROUNDING;
        let Mat4 { x_axis, y_axis, z_axis, .. } = *clip_from_box;
        Self([*clip_from_box * center.extend(1.0), x_axis * x, y_axis * y, z_axis * z])
    }
}

/// Sixteen boxes in clip space.
pub struct ClipBoxes<S: Simd> {
    center: [F32s<S>; 4],
    half_axes: [[F32s<S>; 4]; 3],
}

/// Bounds on the x, y and depth of everything in 16 boxes. They are infinite if a box reaches behind the eye.
pub struct ScreenBoxes<S: Simd> {
    /// The least of each.
    pub min: [F32s<S>; 3],
    /// The greatest of each.
    pub max: [F32s<S>; 3],
}

/// The boxes that may cover a sample of a region.
pub(crate) struct VisibleBoxes {
    /// A bit for each of them.
    pub(crate) lanes: u16,
    corners: [Lanes<i32>; 2],
    /// The greatest depth in each box.
    pub(crate) nearest: Lanes<f32>,
}

impl VisibleBoxes {
    #[inline(always)]
    pub(crate) fn contains(&self, lane: usize) -> bool {
        self.lanes >> lane & 1 == 1
    }

    /// The pixels that one may cover, measured from the region's corner.
    #[inline(always)]
    pub(crate) fn pixels(&self, lane: usize) -> PixelRect {
        PixelRect([self.corners[0][lane], self.corners[1][lane]])
    }
}

impl<S: Simd> ClipBoxes<S> {
    /// Boxes that were transformed one by one.
    #[inline(always)]
    pub(crate) fn gather(simd: S, boxes: &[ClipBox; LANES]) -> Self {
        let mut vectors = [[floats(simd, 0.0); 4]; 4];
        for vector in 0..4 {
            vectors[vector] = gather_float4s(simd, |lane| boxes[lane].0[vector].as_ref());
        }
        Self { center: vectors[0], half_axes: [vectors[1], vectors[2], vectors[3]] }
    }

    /// Boxes that share a transform.
    #[inline(always)]
    pub fn transform(simd: S, boxes: &Boxes, clip_from_box: &Mat4) -> Self {
        let columns = clip_from_box.to_cols_array_2d();
        let zeros = [floats(simd, 0.0); 4];
        let mut clip = Self { center: zeros, half_axes: [zeros; 3] };
        for row in 0..4 {
            clip.center[row] = floats(simd, columns[3][row]);
        }
        for axis in 0..3 {
            let (center, half_size) = (boxes.center[axis].load(simd), boxes.half_size[axis].load(simd));
            let half_size = (center.abs() + half_size).fma(ROUNDING, half_size);
            for row in 0..4 {
                clip.center[row] = center.fma(columns[axis][row], clip.center[row]);
                clip.half_axes[axis][row] = half_size * columns[axis][row];
            }
        }
        clip
    }

    /// How far `coordinate − bound · w` strays from its value at the centre.
    #[inline(always)]
    fn half_range(&self, coordinate: usize, bound: F32s<S>) -> F32s<S> {
        let mut half_range = floats(bound.simd, 0.0);
        for half_axis in &self.half_axes {
            half_range += half_axis[3].fma(-bound, half_axis[coordinate]).abs();
        }
        half_range
    }

    /// The boxes in which x, y or depth is somewhere at least `bound`.
    #[inline(always)]
    pub fn reaches_up_to(&self, coordinate: usize, bound: F32s<S>) -> Mask<S> {
        (self.center[3].fma(-bound, self.center[coordinate]) + self.half_range(coordinate, bound)).simd_ge(0.0)
    }

    /// The boxes in which x, y or depth is somewhere at most `bound`.
    #[inline(always)]
    pub fn reaches_down_to(&self, coordinate: usize, bound: F32s<S>) -> Mask<S> {
        (self.center[3].fma(-bound, self.center[coordinate]) - self.half_range(coordinate, bound)).simd_le(0.0)
    }

    /// The boxes in which x, y or depth is somewhere between two bounds.
    #[inline(always)]
    fn overlaps(&self, coordinate: usize, low: F32s<S>, high: F32s<S>) -> Mask<S> {
        self.reaches_up_to(coordinate, low) & self.reaches_down_to(coordinate, high)
    }

    /// Bounds after the division by w.
    #[inline(always)]
    pub fn project(&self) -> ScreenBoxes<S> {
        let [a, b, c] = &self.half_axes;
        let w = self.center[3];
        let (one, infinity) = (floats(w.simd, 1.0), floats(w.simd, f32::INFINITY));
        let least_w = w.fma(1.0 - ROUNDING, -(a[3].abs() + b[3].abs() + c[3].abs()));
        let in_front = least_w.simd_gt(0.0);
        let (over_w, over_least_w) = (one / w, one / least_w);
        let mut screen = ScreenBoxes { min: [one; 3], max: [one; 3] };
        for coordinate in 0..3 {
            // x / w − middle = (x − middle · w) / w, so the numerator's range over the least w bounds it.
            let middle = self.center[coordinate] * over_w;
            let half_range = self.half_range(coordinate, middle).fma(over_least_w, middle.abs() * ROUNDING);
            screen.min[coordinate] = in_front.select(middle - half_range, -infinity);
            screen.max[coordinate] = in_front.select(middle + half_range, infinity);
        }
        screen
    }

    /// Which of the first `count` boxes may cover a sample of `region`, and where.
    #[inline(always)]
    pub(crate) fn frustum_cull(
        &self,
        pass: &Pass,
        region: &Region,
        count: usize,
        stroke_radius: F32s<S>,
    ) -> VisibleBoxes {
        let simd = stroke_radius.simd;
        let (origin, last) = (region.origin.as_vec2(), region.size.as_vec2() - Vec2::ONE);
        if !pass.culling {
            let corners = [Lanes::default(), Pairs::splat(simd, last.x as i32, last.y as i32).0.into()];
            return VisibleBoxes { lanes: first_lanes(simd, count).bits(), corners, nearest: Lanes([f32::MAX; LANES]) };
        }
        let screen = self.project();
        // An edge of a wireframe is drawn in front of where it lies, so its box must count as nearer too.
        let bias = strokes::greatest_depth_bias(pass.view, screen.max[DEPTH].within(0.0, 1.0), stroke_radius);
        let far = floats(simd, pass.view.far_depth() * (1.0 - ROUNDING)) - bias;
        let mut seen = first_lanes(simd, count) & self.overlaps(DEPTH, far, floats(simd, 1.0 + ROUNDING));

        // Round inwards to the pixels whose samples the box may hold. The sample pattern is symmetrical, so the first
        // sample's distance from the pixel's top serves for all four sides.
        let first_sample = if pass.samples == Samples::One { sample_position::<1>(0) } else { sample_position::<4>(0) };
        let to_first_sample = first_sample.y as f32 / SUBPIXELS as f32;
        let margin = stroke_radius + SNAPPING;
        let mut corners = [[ints(simd, 0); 2]; 2];
        for axis in 0..2 {
            seen &= self.overlaps(axis, -margin + origin[axis], margin + (origin[axis] + last[axis] + 1.0));
            let first_pixel = (screen.min[axis] - margin - (origin[axis] + 1.0 - to_first_sample)).ceil();
            let last_pixel = (screen.max[axis] + margin - (origin[axis] + to_first_sample)).floor();
            seen &= first_pixel.simd_le(last_pixel);
            corners[0][axis] = first_pixel.within(0.0, last[axis]).truncated();
            corners[1][axis] = last_pixel.within(0.0, last[axis]).truncated();
        }
        VisibleBoxes {
            lanes: seen.bits(),
            corners: [
                Pairs::new(corners[0][0], corners[0][1]).0.into(),
                Pairs::new(corners[1][0], corners[1][1]).0.into(),
            ],
            nearest: (screen.max[DEPTH] + bias + rounding_of_depth(pass)).within(0.0, f32::MAX).into(),
        }
    }
}

/// In an orthographic view depth is a difference of terms as large as far / (far − near), and is rounded as they are.
#[inline(always)]
fn rounding_of_depth(pass: &Pass) -> f32 {
    let lens = &pass.view.lens;
    if lens.perspective { 0.0 } else { ROUNDING * (1.0 + lens.far.abs() / (lens.far - lens.near)) }
}
