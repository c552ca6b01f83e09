//! Directions on a square (Engelhardt and Dachsbacher 2008). The upper half of an octahedron is the inner diamond, and its
//! lower half is folded out into the corners. A look-up takes one division, and no choice of a cube's face.

use glam::{IVec2, Vec2, Vec3};
use rastile_math::simd::*;

/// The point of the octahedron at `uv`. The solid angle of a texel there falls with the cube of its length.
#[inline]
pub(super) fn point(uv: Vec2) -> Vec3 {
    let flat = 2.0 * uv - 1.0;
    let y = 1.0 - flat.x.abs() - flat.y.abs();
    let folded = flat + flat.signum() * y.min(0.0);
    Vec3::new(folded.x, y, folded.y)
}

/// Where directions of any length lie on the square.
#[inline(always)]
pub(super) fn coordinates<S: Simd>(Vec3s { x, y, z }: Vec3s<S>) -> [F32s<S>; 2] {
    let scale = floats(x.simd, 0.5) / (x.abs() + y.abs() + z.abs());
    let below = (-y).at_least(0.0);
    [(x + below.copysign(x)).fma(scale, 0.5), (z + below.copysign(z)).fma(scale, 0.5)]
}

/// The texel that continues a square of `side` at a place just outside it. Each edge is folded at its middle.
pub(super) fn across_edge(mut at: IVec2, side: i32) -> IVec2 {
    for (axis, other) in [(0, 1), (1, 0)] {
        if !(0..side).contains(&at[axis]) {
            (at[axis], at[other]) = (at[axis].clamp(0, side - 1), side - 1 - at[other]);
        }
    }
    at
}
