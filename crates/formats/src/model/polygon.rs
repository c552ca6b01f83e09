//! Polygons cut into triangles that remember which of their sides were the polygon's.
//!
//! Nearly every polygon is a fan around its first corner. One that is not, because some triangle of that fan faces
//! backwards, is flattened and has its ears cut. Either way n corners give n − 2 triangles, so a surface of twisted
//! polygons has no holes.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3};

use super::ears;

/// Triangles, as [`MeshBuilder`](rastile_scene::MeshBuilder) takes them.
#[derive(Default)]
pub(super) struct Triangulation {
    pub(super) indices: Vec<u32>,
    pub(super) polygon_edges: Vec<u8>,
    /// The triangles of each polygon that has more than two.
    pub(super) large_polygons: Vec<Range<usize>>,
}

impl Triangulation {
    /// Adds a polygon of at least three corners, each of which is an index into `positions`.
    pub(super) fn add_polygon(&mut self, corners: &[u32], positions: &[Vec3]) {
        let count = corners.len();
        if count == 3 {
            return self.add_triangle(corners, [0, 1, 2]);
        }
        let position = |corner: usize| positions[corners[corner] as usize].as_dvec3();
        if let &[a, b, c, d] = corners {
            let [to_b, to_c, to_d] = [position(1) - position(0), position(2) - position(0), position(3) - position(0)];
            let halves = [to_b.cross(to_c), to_c.cross(to_d)];
            let is_fan = !halves.iter().any(|half| half.dot(halves[0] + halves[1]) < 0.0);
            self.indices.extend(if is_fan { [a, b, c, a, c, d] } else { [b, c, d, b, d, a] });
            // The diagonal is the first half's last side, and the second half's first.
            return self.polygon_edges.extend([0b011, 0b110]);
        }
        self.large_polygons.push(self.polygon_edges.len()..self.polygon_edges.len() + count - 2);
        let area = |[a, b, c]: [usize; 3]| (position(b) - position(a)).cross(position(c) - position(a));
        let fan = (2..count).map(|corner| [0, corner - 1, corner]);
        let normal = fan.clone().map(area).sum::<DVec3>().normalize_or_zero();
        let faces_backwards = |triangle| area(triangle).dot(normal) < 0.0;
        if !fan.clone().any(faces_backwards) {
            return fan.for_each(|triangle| self.add_triangle(corners, triangle));
        }

        // Dropping an axis rounds nothing, so corners that are in line stay so.
        let axis = normal.abs().max_position();
        let [across, up] = if normal[axis] > 0.0 { [1, 2] } else { [2, 1] }.map(|step| (axis + step) % 3);
        let outline: Vec<DVec2> = (0..count).map(position).map(|point| DVec2::new(point[across], point[up])).collect();
        ears::clip(&outline, |triangle| self.add_triangle(corners, triangle));
    }

    /// Adds the triangle of three of a polygon's corners.
    fn add_triangle(&mut self, corners: &[u32], [a, b, c]: [usize; 3]) {
        let is_side = |from: usize, to: usize| u8::from(to == from + 1 || (to == 0 && from + 1 == corners.len()));
        self.indices.extend([corners[a], corners[b], corners[c]]);
        self.polygon_edges.push(is_side(a, b) | is_side(b, c) << 1 | is_side(c, a) << 2);
    }
}
