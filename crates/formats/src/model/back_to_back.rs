//! Finding the faces that lie back to back.
//!
//! SketchUp, and so ShapeNet, writes each side of a sheet as a face of its own, with its own material. Both are at the
//! same depth, so they must be drawn with back faces culled, or they fight for every pixel.
//!
//! An edge's key changes its sign with its direction, and a patch's key is the sum of its edges'. Inner edges cancel, so
//! a patch and its reverse have opposite keys, however each is cut into triangles and whichever vertices it uses.

use std::{collections::HashSet, ops::Range};

use glam::{DVec3, Vec3};
use rastile_scene::Topology;

use super::RawMesh;
use crate::parallel;

/// 2⁶⁴ over the golden ratio, which spreads near keys over a product's top bits (Fibonacci hashing).
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

const TRIANGLES_PER_TASK: usize = 1 << 14;

/// For each mesh, whether each triangle has a face at its back. The list is empty if none has.
pub(super) fn find(meshes: &[RawMesh]) -> Vec<Vec<bool>> {
    let mut backed = vec![Vec::new(); meshes.len()];
    // Both sides of a lone, plain mesh look the same, so large scans and parts are spared the search.
    if matches!(meshes, [lone] if lone.vertices.uvs.is_none() && lone.vertices.colors.is_none()) {
        return backed;
    }
    let keys: Vec<Vec<u64>> = parallel::map(meshes, triangle_keys).collect();
    let mut filter = KeyFilter::for_count(2 * keys.iter().map(Vec::len).sum::<usize>());
    for (mesh, keys) in meshes.iter().zip(&keys) {
        for_each_patch(mesh, keys, |_, key| filter.insert(key));
    }
    let likely_patches = |(mesh, keys): (&RawMesh, &Vec<u64>)| {
        let mut likely = Vec::new();
        for_each_patch(mesh, keys, |patch, key| {
            if filter.may_hold(key.wrapping_neg()) && key != 0 && is_one_face(mesh, &patch) {
                likely.push((patch, key));
            }
        });
        likely
    };
    let likely: Vec<Vec<_>> = parallel::map(meshes.iter().zip(&keys), likely_patches).collect();
    let likely_keys: HashSet<u64> = likely.iter().flatten().map(|&(_, key)| key).collect();
    for ((backed, likely), keys) in backed.iter_mut().zip(likely).zip(&keys) {
        for (patch, _) in likely.into_iter().filter(|(_, key)| likely_keys.contains(&key.wrapping_neg())) {
            backed.resize(keys.len(), false);
            backed[patch].fill(true);
        }
    }
    backed
}

/// There are none for a mesh that is not searched.
fn triangle_keys(mesh: &RawMesh) -> Vec<u64> {
    if mesh.topology != Topology::Triangles || mesh.is_one_sided {
        return Vec::new();
    }
    // Adding zero turns −0 into 0.
    let hash = |position: Vec3| {
        let [x, y, z] = (position + 0.0).to_array().map(|axis| u64::from(axis.to_bits()));
        mix(mix(x << 32 | y, mesh.place), z)
    };
    let edge = |from: u64, to: u64| mix(from, to).wrapping_sub(mix(to, from));
    let fill = |(task, keys): (usize, &mut [u64])| {
        for (triangle, key) in (task * TRIANGLES_PER_TASK..).zip(keys) {
            let [a, b, c] = mesh.triangle(triangle).map(|vertex| hash(mesh.vertices.positions[vertex]));
            *key = edge(a, b).wrapping_add(edge(b, c)).wrapping_add(edge(c, a));
        }
    };
    let mut keys = vec![0; mesh.corner_count() / 3];
    parallel::map(keys.chunks_mut(TRIANGLES_PER_TASK).enumerate(), fill).for_each(drop);
    keys
}

/// The two halves of a long product, folded together. A hash that is linear in any coordinate would give the opposite
/// faces of a box opposite keys.
#[inline]
fn mix(one: u64, other: u64) -> u64 {
    let product = u128::from(one ^ SPREAD) * u128::from(other ^ SPREAD.rotate_left(21));
    product as u64 ^ (product >> u64::BITS) as u64
}

/// Visits each triangle, each two in a row since they may be a quad, and each larger polygon, with its key.
#[inline]
fn for_each_patch(mesh: &RawMesh, keys: &[u64], mut visit: impl FnMut(Range<usize>, u64)) {
    for (triangle, &key) in keys.iter().enumerate() {
        visit(triangle..triangle + 1, key);
        if let Some(next) = keys.get(triangle + 1) {
            visit(triangle..triangle + 2, key.wrapping_add(*next));
        }
    }
    for polygon in mesh.large_polygons.iter().filter(|_| !keys.is_empty()) {
        visit(polygon.clone(), keys[polygon.clone()].iter().copied().fold(0, u64::wrapping_add));
    }
}

/// Two triangles are a quad only if they are fairly flat. The halves of a tetrahedron have opposite outlines too.
fn is_one_face(mesh: &RawMesh, patch: &Range<usize>) -> bool {
    const LEAST_COSINE: f64 = 0.5;
    let normal = |triangle| -> DVec3 { mesh.area(triangle).normalize_or_zero() };
    patch.len() != 2 || normal(patch.start).dot(normal(patch.start + 1)) > LEAST_COSINE
}

/// A Bloom filter whose bits for one key all lie in one word, which a cache can hold where a set could not.
struct KeyFilter(Vec<u64>);

impl KeyFilter {
    fn for_count(keys: usize) -> Self {
        /// With three bits each, about one answer in a hundred is false.
        const KEYS_PER_WORD: usize = 4;
        Self(vec![0; (keys / KEYS_PER_WORD).next_power_of_two()])
    }

    #[inline]
    fn word_and_bits(&self, key: u64) -> (usize, u64) {
        let hash = key.wrapping_mul(SPREAD);
        let bits = 1 << (hash >> 58) | 1 << (hash >> 52 & 63) | 1 << (hash >> 46 & 63);
        ((hash >> 16) as usize & (self.0.len() - 1), bits)
    }

    #[inline]
    fn insert(&mut self, key: u64) {
        let (word, bits) = self.word_and_bits(key);
        self.0[word] |= bits;
    }

    #[inline]
    fn may_hold(&self, key: u64) -> bool {
        let (word, bits) = self.word_and_bits(key);
        self.0[word] & bits == bits
    }
}
