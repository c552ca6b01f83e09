//! Clipping to the near plane and the guard band (Sutherland and Hodgman 1974).
//!
//! The *guard band* is a rectangle far larger than the screen. A triangle inside it is not clipped to the screen's sides,
//! since the rasterizer skips what lies beyond them anyway.
//!
//! Few triangles come here, so this is scalar and in double precision. A cut always runs from the inside end of an
//! edge, so the two triangles that share it get the same new vertex.

use glam::{DVec4, Vec3, Vec4};
use rastile_math::simd::*;

use super::vertices::GUARD_BAND;
use crate::region::Region;

/// A triangle gains at most one corner at each of the five planes. Rounding can make a polygon so slightly concave
/// that it gains more; there is room for those too.
const MOST_CORNERS: usize = LANES;

/// The planes around a rectangle of pixels and behind the near plane. Each is not negative inside.
pub(crate) fn planes_around(low: [f32; 2], high: [f32; 2]) -> [Vec4; 5] {
    [
        Vec4::new(0.0, 0.0, -1.0, 1.0),
        Vec4::new(1.0, 0.0, 0.0, -low[0]),
        Vec4::new(0.0, 1.0, 0.0, -low[1]),
        Vec4::new(-1.0, 0.0, 0.0, high[0]),
        Vec4::new(0.0, -1.0, 0.0, high[1]),
    ]
}

/// The planes around a region, a pixel out for the sake of snapping.
pub(crate) fn planes_of(region: &Region) -> [Vec4; 5] {
    planes_around((region.origin.as_vec2() - 1.0).into(), ((region.origin + region.size).as_vec2() + 1.0).into())
}

/// A plane's value at 16 points in clip space.
#[inline(always)]
pub(crate) fn distance<S: Simd>([x, y, z, w]: [F32s<S>; 4], plane: Vec4) -> F32s<S> {
    x.fma(plane.x, y.fma(plane.y, z.fma(plane.z, w * plane.w)))
}

/// For each point, a bit for each plane that it is outside. Three points that share one make no visible triangle.
#[inline(always)]
pub(crate) fn outcodes<S: Simd>(points: [F32s<S>; 4], planes: &[Vec4; 5]) -> I32s<S> {
    let mut codes = ints(points[0].simd, 0);
    for (bit, &plane) in planes.iter().enumerate() {
        codes |= !distance(points, plane).simd_ge(0.0).to_vector() & (1 << bit);
    }
    codes
}

/// What is left of a triangle: a convex polygon of x, y and depth on the screen, a corner to a lane.
#[derive(Default)]
pub(crate) struct Polygon {
    pub(crate) corners: [Lanes<f32>; 3],
    pub(crate) count: usize,
}

impl Polygon {
    pub(crate) fn clip(triangle: [Vec4; 3]) -> Self {
        let mut corners = [DVec4::ZERO; MOST_CORNERS];
        let mut count = 3;
        corners[..3].copy_from_slice(&triangle.map(Vec4::as_dvec4));
        for plane in planes_around([GUARD_BAND[0]; 2], [GUARD_BAND[1]; 2]).map(Vec4::as_dvec4) {
            let (before, count_before) = (corners, std::mem::take(&mut count));
            for index in 0..count_before {
                let (from, to) = (before[index], before[(index + 1) % count_before]);
                let (from_inside, to_inside) = (plane.dot(from) >= 0.0, plane.dot(to) >= 0.0);
                let (inner, outer) = if from_inside { (from, to) } else { (to, from) };
                let cut = || inner + (outer - inner) * (plane.dot(inner) / plane.dot(inner - outer));
                for corner in [from_inside.then_some(from), (from_inside != to_inside).then(cut)].into_iter().flatten()
                {
                    corners[count % MOST_CORNERS] = corner;
                    count = MOST_CORNERS.min(count + 1);
                }
            }
        }
        Self::project(&corners[..count])
    }

    /// Divides as the vertex kernel does, so that a corner that was not cut lands where its neighbours have it.
    fn project(corners: &[DVec4]) -> Self {
        let mut polygon = Self { count: corners.len(), ..Self::default() };
        for (lane, corner) in corners.iter().map(|corner| corner.as_vec4()).enumerate() {
            let screen = corner.truncate() * corner.w.recip();
            if !screen.is_finite() {
                return Self::default();
            }
            let [low, high] = GUARD_BAND;
            let screen = screen.clamp(Vec3::new(low, low, f32::MIN), Vec3::new(high, high, f32::MAX));
            for axis in 0..3 {
                polygon.corners[axis][lane] = screen[axis];
            }
        }
        polygon
    }
}
