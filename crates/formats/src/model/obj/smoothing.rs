//! Smoothing groups. Where faces have no normals, those of one group are smooth across any angle, and those of no group
//! are flat.

use std::ops::Range;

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
        let is_one_group = changes.iter().all(|&(_, group)| group == first_group);
        geometry.crease_angle = Some(if is_one_group && first_group == NO_GROUP { 0.0 } else { 180.0 });
        geometry.smoothing_groups =
            (!is_one_group).then(|| face_of_triangle.into_iter().map(|face| self.group_of(face)).collect());
        geometry
    }

    fn statements_before(&self, face: usize) -> usize {
        self.0.partition_point(|&(faces_before, _)| faces_before <= face)
    }

    fn group_of(&self, face: usize) -> u32 {
        self.0[..self.statements_before(face)].last().map_or(NO_GROUP, |&(_, group)| group)
    }
}
