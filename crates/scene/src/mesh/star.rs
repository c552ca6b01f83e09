//! Closed meshes whose back faces can never be seen from outside.
//!
//! Being closed is not enough: a shell may be inside out, or pass through itself. But if every face also turns away
//! from one point, a ray from that point only ever leaves the mesh, so no place has a negative winding number. A ray
//! that comes from outside, where the number is zero, must then meet a front face first.

use glam::Vec3;
use rastile_math::simd::LANES;
use rayon::prelude::*;

use super::{
    meshlets::Meshlet,
    storage::Mesh,
    vertex::{Topology, position_key},
};

/// Whether a mesh is closed, and all its faces turn away from the centre of its box.
pub(super) fn is_star_shaped(mesh: &Mesh) -> bool {
    let center = mesh.bounds.center().as_dvec3();
    // Each side adds its own hash and subtracts its reverse's, so the sum is zero when all sides are paired.
    let unpaired = |meshlet: &Meshlet| {
        meshlet.primitives.clone().try_fold(0_u64, |sum, slot| {
            let corners =
                mesh.connectivity.corners[slot as usize].map(|vertex| mesh.vertices[vertex as usize].position());
            let [a, b, c] = corners.map(point_hash);
            let add = |sum: u64, (from, to)| sum.wrapping_add(side_hash(from, to)).wrapping_sub(side_hash(to, from));
            let sum = [(a, b), (b, c), (c, a)].into_iter().fold(sum, add);
            let [a, b, c] = corners.map(|corner| corner.as_dvec3() - center);
            (a.dot(b.cross(c)) > 0.0).then_some(sum)
        })
    };
    let sums = mesh.meshlets.list.par_iter().with_min_len(LANES).map(unpaired);
    mesh.topology() == Topology::Triangles
        && sums.try_reduce(|| 0, |one, other| Some(one.wrapping_add(other))) == Some(0)
}

fn point_hash(point: Vec3) -> u64 {
    position_key(point).into_iter().fold(0, |hash, word| side_hash(hash, word.into()))
}

/// The two halves of a long product, folded together. The constants are the digits of π.
fn side_hash(from: u64, to: u64) -> u64 {
    let product = u128::from(from ^ 0x243f_6a88_85a3_08d3) * u128::from(to ^ 0x1319_8a2e_0370_7344);
    product as u64 ^ (product >> u64::BITS) as u64
}
