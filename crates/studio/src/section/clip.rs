//! One mesh, clipped by a plane (Sutherland and Hodgman 1974).

use std::{
    ops::{Add, Mul},
    sync::Arc,
};

use glam::Vec3;
use rastile_scene::{Mesh, MeshBuilder, Topology};

/// A vertex of the clipped mesh: a share of the way from one of the mesh's own to another.
#[derive(Clone, Copy)]
struct Blend {
    from: usize,
    to: usize,
    share: f32,
}

struct Clipper {
    positions: Vec<Vec3>,
    heights: Vec<f32>,
    vertices: Vec<Blend>,
    /// The new number of each of the mesh's own vertices that has been kept.
    numbers: Vec<Option<u32>>,
    indices: Vec<u32>,
    polygon_edges: Vec<u8>,
    outline: Vec<[Vec3; 2]>,
}

/// What is left of a mesh below the plane, if anything, and the segments along which its triangles were cut.
pub(super) fn clip(mesh: &Arc<Mesh>, height_of: &dyn Fn(Vec3) -> f32) -> (Option<Arc<Mesh>>, Vec<[Vec3; 2]>) {
    let heights = Vec::from_iter(mesh.positions().map(height_of));
    if heights.iter().all(|&height| height <= 0.0) {
        return (Some(mesh.clone()), Vec::new());
    }
    let (vertices, indices, polygon_edges, outline) = Default::default();
    let numbers = vec![None; heights.len()];
    let mut clipper =
        Clipper { positions: mesh.positions().collect(), heights, vertices, numbers, indices, polygon_edges, outline };
    match mesh.topology() {
        Topology::Triangles => mesh
            .primitives()
            .zip(mesh.polygon_edges())
            .for_each(|(corners, edges)| clipper.add_triangle(corners, edges)),
        Topology::Lines | Topology::Points => mesh.primitives().for_each(|ends| clipper.add_stroke(ends)),
    }
    let outline = std::mem::take(&mut clipper.outline);
    (clipper.into_builder(mesh).build().ok().filter(|mesh| mesh.primitive_count() > 0).map(Arc::new), outline)
}

impl Clipper {
    fn is_kept(&self, vertex: u32) -> bool {
        self.heights[vertex as usize] <= 0.0
    }

    fn keep(&mut self, vertex: u32) -> u32 {
        *self.numbers[vertex as usize].get_or_insert_with(|| {
            self.vertices.push(Blend { from: vertex as usize, to: vertex as usize, share: 0.0 });
            self.vertices.len() as u32 - 1
        })
    }

    /// Where a side crosses the plane. It is found from the kept end, so both triangles along the side agree on it exactly.
    fn crossing(&mut self, one: u32, other: u32) -> u32 {
        let [from, to] = if self.is_kept(one) { [one, other] } else { [other, one] }.map(|vertex| vertex as usize);
        self.vertices.push(Blend { from, to, share: self.heights[from] / (self.heights[from] - self.heights[to]) });
        self.vertices.len() as u32 - 1
    }

    fn add_stroke(&mut self, ends: &[u32]) {
        if let Some(&kept) = ends.iter().find(|&&end| self.is_kept(end)) {
            for &end in ends {
                let vertex = if self.is_kept(end) { self.keep(end) } else { self.crossing(kept, end) };
                self.indices.push(vertex);
            }
        }
    }

    /// `edges` has a bit for each side that is a polygon's. The cut is one too.
    fn add_triangle(&mut self, corners: &[u32], edges: u8) {
        // Each corner that is left, and whether the side from it to the next is an edge.
        let (mut polygon, mut count) = ([(0, 0); 4], 0);
        let (mut crossings, mut crossing_count) = ([Vec3::ZERO; 2], 0);
        for side in 0..3 {
            let (start, end, is_edge) = (corners[side], corners[(side + 1) % 3], edges >> side & 1);
            if self.is_kept(start) {
                polygon[count] = (self.keep(start), is_edge);
                count += 1;
            }
            if self.is_kept(start) != self.is_kept(end) {
                let vertex = self.crossing(start, end);
                polygon[count] = (vertex, if self.is_kept(start) { 1 } else { is_edge });
                crossings[crossing_count] = self.vertices[vertex as usize].of(&self.positions);
                (count, crossing_count) = (count + 1, crossing_count + 1);
            }
        }
        self.outline.extend((crossing_count == 2).then_some(crossings));
        for last in 2..count {
            let [first, middle, end] = [0, last - 1, last].map(|corner| polygon[corner]);
            self.indices.extend([first.0, middle.0, end.0]);
            self.polygon_edges
                .push((first.1 & u8::from(last == 2)) | middle.1 << 1 | (end.1 & u8::from(last + 1 == count)) << 2);
        }
    }

    fn blended<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(&self, values: &[T]) -> Vec<T> {
        self.vertices.iter().map(|vertex| vertex.of(values)).collect()
    }

    fn into_builder(self, mesh: &Mesh) -> MeshBuilder {
        let positions = self.blended(&self.positions);
        let mut builder = match mesh.topology() {
            Topology::Triangles => Mesh::triangles(positions).polygon_edges(self.polygon_edges.clone()),
            Topology::Lines => Mesh::lines(positions),
            Topology::Points => Mesh::points(positions),
        };
        builder = mesh
            .normals()
            .into_iter()
            .fold(builder, |builder, all| builder.normals(self.blended(&Vec::from_iter(all))));
        builder = mesh.uvs().into_iter().fold(builder, |builder, all| builder.uvs(self.blended(&Vec::from_iter(all))));
        builder = mesh.colors().into_iter().fold(builder, |builder, all| builder.colors(self.blended(all)));
        builder = mesh.extras().into_iter().fold(builder, |builder, all| builder.extras(self.blended(all)));
        builder = mesh.radii().into_iter().fold(builder, |builder, all| builder.radii(self.blended(all)));
        builder.indices(self.indices)
    }
}

impl Blend {
    fn of<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(self, values: &[T]) -> T {
        values[self.from] * (1.0 - self.share) + values[self.to] * self.share
    }
}
