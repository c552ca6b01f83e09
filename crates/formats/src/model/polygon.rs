//! Polygons cut into triangles that remember which of their sides were the polygon's.
//!
//! Nearly every polygon is a fan around its first corner. One that is not, because some triangle of that fan faces
//! backwards, is flattened and has its ears cut.

use glam::{DVec3, Vec3};

/// Triangles, as [`MeshBuilder`](rastile_scene::MeshBuilder) takes them.
#[derive(Default)]
pub(super) struct Triangulation {
    pub(super) indices: Vec<u32>,
    pub(super) polygon_edges: Vec<u8>,
}

impl Triangulation {
    /// Adds a polygon of at least three corners, each of which is an index into `positions`.
    pub(super) fn add_polygon(&mut self, corners: &[u32], positions: &[Vec3]) {
        let count = corners.len();
        if count == 3 {
            return self.add_triangle(corners, [0, 1, 2]);
        }
        let position = |corner: usize| positions[corners[corner] as usize].as_dvec3();
        let area = |[a, b, c]: [usize; 3]| (position(b) - position(a)).cross(position(c) - position(a));
        let fan = (2..count).map(|corner| [0, corner - 1, corner]);
        let normal = fan.clone().map(area).sum::<DVec3>().normalize_or_zero();
        let faces_backwards = |triangle| area(triangle).dot(normal) < 0.0;
        if !fan.clone().any(faces_backwards) {
            return fan.for_each(|triangle| self.add_triangle(corners, triangle));
        }

        let (across, up) = normal.any_orthonormal_pair();
        let outline = (0..count).map(|corner| [across, up].map(|axis| (position(corner) - position(0)).dot(axis)));
        let mut ears: Vec<usize> = Vec::new();
        earcut::Earcut::new().earcut(outline, &[], &mut ears);
        for &[a, b, c] in ears.as_chunks().0 {
            self.add_triangle(corners, if faces_backwards([a, b, c]) { [a, c, b] } else { [a, b, c] });
        }
    }

    /// Adds the triangle of three of a polygon's corners.
    fn add_triangle(&mut self, corners: &[u32], [a, b, c]: [usize; 3]) {
        let is_side = |from: usize, to: usize| u8::from(to == from + 1 || (to == 0 && from + 1 == corners.len()));
        self.indices.extend([corners[a], corners[b], corners[c]]);
        self.polygon_edges.push(is_side(a, b) | is_side(b, c) << 1 | is_side(c, a) << 2);
    }
}
