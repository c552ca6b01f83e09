//! *Strokes*, which are lines and points, as quads on the screen. From there on they are triangles like any others.

use glam::{Mat4, Vec4};
use rastile_math::{View, simd::*};
use rastile_scene::prepared::packed_triangle;

use super::{
    clip,
    vertices::{GUARD_BAND, to_clip},
};
use crate::pass::MAX_STROKE_WIDTH;

/// The greatest slope of a face, in depth over width, that a wireframe's depth bias clears.
/// Steeper faces hide part of its width; a higher limit lets edges show through thin shapes.
const STEEPEST_FACE: f32 = 12.0;
/// The bias is found as if the edge were this many pixels wider and deeper, which covers snapping and rounding.
const LEEWAY: f32 = 0.25;

/// The x, y and depth of the four corners of 16 quads, in order round each, and the lanes that have one.
pub(crate) struct Quads<S: Simd> {
    pub(crate) corners: [Vec3s<S>; 4],
    pub(crate) live: Mask<S>,
}

/// The two triangles of each of a meshlet's `vector`th 16 quads, whose corners are stored one after another.
#[inline(always)]
pub(crate) fn triangles<S: Simd>(vector: usize, live: Mask<S>) -> [I32s<S>; 2] {
    let simd = live.token();
    let first = vector * 4 * LANES;
    let each_lane = LANE_INDEX.load(simd) * packed_triangle::pack([1; 3], 1);
    let halves = [[first, first + LANES, first + 2 * LANES], [first, first + 2 * LANES, first + 3 * LANES]];
    [
        live.select(each_lane + packed_triangle::pack(halves[0], vector * LANES), ints(simd, 0)),
        live.select(each_lane + packed_triangle::pack(halves[1], vector * LANES), ints(simd, 0)),
    ]
}

/// Strokes are clipped to this range of pixels, which keeps their whole width inside the guard band.
const STROKE_BAND: [f32; 2] = [GUARD_BAND[0] + MAX_STROKE_WIDTH, GUARD_BAND[1] - MAX_STROKE_WIDTH];

fn planes() -> [Vec4; 5] {
    clip::planes_around([STROKE_BAND[0]; 2], [STROKE_BAND[1]; 2])
}

/// Divides by w. The result is held inside the guard band, which rounding at a clipped end could leave.
#[inline(always)]
fn to_screen<S: Simd>([x, y, z, w]: [F32s<S>; 4]) -> Vec3s<S> {
    let [low, high] = STROKE_BAND;
    let over_w = floats(w.simd, 1.0) / w;
    Vec3s::new((x * over_w).within(low, high), (y * over_w).within(low, high), (z * over_w).within(f32::MIN, 1.0))
}

/// Squares around points. Each has the `least_radius` in pixels, or its `own_radius` over its w if that is greater.
#[inline(always)]
pub(crate) fn around_points<S: Simd>(
    points: Vec3s<S>,
    rows: &Mat4,
    least_radius: f32,
    own_radius: Option<F32s<S>>,
) -> Quads<S> {
    let clip = to_clip(points, rows);
    let center = to_screen(clip);
    let radius = match own_radius {
        Some(radius) => (radius / clip[3]).within(least_radius, MAX_STROKE_WIDTH / 2.0),
        None => floats(points.x.simd, least_radius),
    };
    let zero = floats(points.x.simd, 0.0);
    let (falling, rising) = (Vec3s::new(radius, radius, zero), Vec3s::new(radius, -radius, zero));
    Quads {
        corners: [center - falling, center + rising, center + falling, center - rising],
        live: clip::outcodes(clip, &planes()).simd_eq(0),
    }
}

/// Rectangles along segments, which are first clipped in 3D (Liang and Barsky 1984).
#[inline(always)]
pub(crate) fn along_lines<S: Simd>(ends: [Vec3s<S>; 2], rows: &Mat4, radius: f32) -> Quads<S> {
    let simd = ends[0].x.simd;
    let (mut start, mut end) = (to_clip(ends[0], rows), to_clip(ends[1], rows));
    let mut live = Mask::splat(simd, true);
    for plane in planes() {
        let (from, to) = (clip::distance(start, plane), clip::distance(end, plane));
        let (start_inside, end_inside) = (from.simd_ge(0.0), to.simd_ge(0.0));
        if (start_inside & end_inside).all_true() {
            continue;
        }
        live &= start_inside | end_inside;
        let (start_share, end_share) = (to / (to - from), from / (from - to));
        for axis in 0..4 {
            let cut = start[axis].fma(start_share, end[axis] * end_share);
            (start[axis], end[axis]) = (start_inside.select(start[axis], cut), end_inside.select(end[axis], cut));
        }
    }
    let (start, end) = (to_screen(start), to_screen(end));
    let sideways = Vec3s::new(start.y - end.y, end.x - start.x, floats(simd, 0.0)).normalize() * floats(simd, radius);
    Quads { corners: [start - sideways, end - sideways, end + sideways, start + sideways], live }
}

/// The change in depth over the length of one pixel's side.
#[inline(always)]
fn pixel_depth<S: Simd>(view: &View, depth: F32s<S>) -> F32s<S> {
    let lens = &view.lens;
    let per_pixel = lens.focal.min_element().recip();
    if lens.perspective { depth * per_pixel } else { floats(depth.simd, per_pixel / (lens.far - lens.near)) }
}

/// The most that [`Quads::cull_and_bias_by_faces`] adds to a depth.
#[inline(always)]
pub(crate) fn greatest_depth_bias<S: Simd>(view: &View, depth: F32s<S>, radius: F32s<S>) -> F32s<S> {
    let pixels = radius.simd_gt(0.0).select((radius + 1.0) * (STEEPEST_FACE + 1.0), floats(radius.simd, 0.0));
    pixel_depth(view, depth) * pixels
}

/// A wireframe's relation to the faces that its edges lie between.
pub(crate) struct Faces<'a> {
    pub(crate) view: &'a View,
    /// Its columns take a plane in the mesh to each coefficient of that plane in clip space.
    pub(crate) mesh_from_clip: Mat4,
    /// 1 if only front faces are drawn, −1 if only back faces, and 0 if both.
    pub(crate) side_drawn: f32,
    pub(crate) radius: f32,
}

impl<S: Simd> Quads<S> {
    /// Drops the edges whose faces are both culled, and biases the others' depth far enough to clear their faces.
    ///
    /// In clip space a face is a·x + b·y + c·depth + d = 0. Its front is seen if c is positive, and its depth
    /// changes by |(a, b)| / |c| for each pixel.
    #[inline(always)]
    pub(crate) fn cull_and_bias_by_faces(&mut self, start: Vec3s<S>, normals: &[[Lanes<f32>; 3]; 2], faces: &Faces) {
        let simd = start.x.simd;
        let mut drawn = Mask::splat(simd, false);
        let mut slope = floats(simd, 0.0);
        let columns = &faces.mesh_from_clip;
        for normal in normals {
            let normal = Vec3s::load(simd, normal);
            let plane = normal.extend(-normal.dot(start));
            let (a, b) = (clip::distance(plane, columns.x_axis), clip::distance(plane, columns.y_axis));
            let c = clip::distance(plane, columns.z_axis);
            let face_drawn = !(c * faces.side_drawn).simd_lt(0.0);
            let (along_x, along_y) = (a / c, b / c);
            let face_slope = along_x.fma(along_x, along_y * along_y).sqrt().within(0.0, f32::MAX);
            slope = face_drawn.select(slope.max(face_slope), slope);
            drawn |= face_drawn;
        }
        self.live &= drawn;
        for corner in &mut self.corners {
            let pixel_depth = pixel_depth(faces.view, corner.z);
            corner.z += slope.min(pixel_depth * STEEPEST_FACE).fma(faces.radius + LEEWAY, pixel_depth * LEEWAY);
        }
    }
}
