//! Smoothing groups: normals for the faces that have none.
//!
//! Faces of one group are smooth across any angle, and those of no group are flat. Most runs lie in one group, which
//! the mesh builder's crease angle can express. Only the others have their normals found here.

use std::{collections::HashMap, ops::Range};

use glam::Vec3;

use crate::model::geometry::RawMesh;

const NO_GROUP: u32 = 0;

/// For each `s` statement in turn, how many faces come before it, and its group.
pub(super) struct Smoothing(pub(super) Vec<(usize, u32)>);

impl Smoothing {
    /// `geometry` holds the file's `faces`, and `face_of_triangle` says which each of its triangles came from.
    pub(super) fn apply(
        &self,
        mut geometry: RawMesh,
        faces: Range<usize>,
        face_of_triangle: impl IntoIterator<Item = usize>,
    ) -> RawMesh {
        let has_normals = geometry.vertices.normals.as_ref().is_some_and(|normals| !normals.contains(&Vec3::ZERO));
        if self.0.is_empty() || has_normals {
            return geometry;
        }
        let first_group = self.group_of(faces.start);
        let changes = &self.0[self.statements_before(faces.start)..self.statements_before(faces.end - 1)];
        if changes.iter().all(|&(_, group)| group == first_group) {
            geometry.crease_angle = Some(if first_group == NO_GROUP { 0.0 } else { 180.0 });
        } else {
            let groups: Vec<u32> = face_of_triangle.into_iter().map(|face| self.group_of(face)).collect();
            geometry.unshare_vertices();
            let found = corner_normals(&geometry.vertices.positions, &groups);
            let normals = geometry.vertices.normals.get_or_insert_with(|| vec![Vec3::ZERO; found.len()]);
            let lacking = normals.iter_mut().zip(found).filter(|(given, _)| **given == Vec3::ZERO);
            lacking.for_each(|(given, found)| *given = found);
        }
        geometry
    }

    fn statements_before(&self, face: usize) -> usize {
        self.0.partition_point(|&(faces_before, _)| faces_before <= face)
    }

    fn group_of(&self, face: usize) -> u32 {
        self.0[..self.statements_before(face)].last().map_or(NO_GROUP, |&(_, group)| group)
    }
}

/// At each corner, the mean normal of its group's triangles there, each weighed by its angle.
fn corner_normals(corners: &[Vec3], groups: &[u32]) -> Vec<Vec3> {
    let triangles = || corners.as_chunks::<3>().0.iter().zip(groups);
    let face_normal =
        |&[a, b, c]: &[Vec3; 3]| (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or_zero().as_vec3();
    let key = |position: Vec3, group: u32| ((position + 0.0).to_array().map(f32::to_bits), group);
    let mut sums: HashMap<_, Vec3> = HashMap::new();
    for (triangle, &group) in triangles().filter(|&(_, &group)| group != NO_GROUP) {
        for (corner, &position) in triangle.iter().enumerate() {
            let [next, previous] = [1, 2].map(|step| (triangle[(corner + step) % 3] - position).normalize_or_zero());
            let angle = libm::acosf(next.dot(previous).clamp(-1.0, 1.0));
            *sums.entry(key(position, group)).or_default() += face_normal(triangle) * angle;
        }
    }
    let normals = triangles().flat_map(|(triangle, &group)| {
        let smooth = |position| sums.get(&key(position, group))?.try_normalize();
        triangle.map(|position| smooth(position).unwrap_or_else(|| face_normal(triangle)))
    });
    normals.collect()
}
