//! Running a user's vertex stage over a mesh.

use std::sync::OnceLock;

use glam::Vec4;
use rastile_math::Bounds;
use rayon::prelude::*;

use super::{
    meshlets::{self, Meshlets, Welding},
    storage::{Mesh, least_alpha, made_once},
    vertex::{PackedVertex, VERTICES_PER_TASK},
};
use crate::shader::Vertex;

impl Mesh {
    /// A copy whose vertices `shade` has changed, in parallel. Its boxes are fitted again, so culling stays right.
    pub(crate) fn with_shaded_vertices(&self, shade: impl Fn(&mut Vertex) + Sync) -> Mesh {
        let source = made_once(&self.unwelded, || self.rebuilt(Welding::ByVertex));
        let shaded = source.vertices.par_iter().enumerate().with_min_len(VERTICES_PER_TASK).map(|(index, packed)| {
            let mut vertex = Vertex {
                position: packed.position(),
                normal: packed.normal(),
                uv: packed.uv(),
                color: source.colors().map_or(Vec4::ONE, |colors| colors[index]),
                extras: source.extras().map_or(Vec4::ZERO, |extras| extras[index]),
            };
            shade(&mut vertex);
            (PackedVertex::new(vertex.position, vertex.normal, vertex.uv), (vertex.color, vertex.extras))
        });
        let (vertices, (colors, extras)): (Vec<PackedVertex>, (Vec<Vec4>, Vec<Vec4>)) = shaded.unzip();
        let moved = |sources| meshlets::position_lanes(sources, |vertex| vertices[vertex].position());
        let positions = source.position_sources.iter().map(moved).collect();
        let mut meshlets = Meshlets { positions, is_star_shaped: false, ..source.meshlets.clone() };
        meshlets.fit_boxes();
        Mesh {
            bounds: Bounds::around(vertices.iter().map(PackedVertex::position)),
            least_alpha: least_alpha(&colors),
            meshlets,
            vertices,
            colors: Some(colors),
            extras: Some(extras),
            position_sources: Vec::new(),
            corners: source.corners.clone(),
            polygon_edges: source.polygon_edges.clone(),
            given_tangents: source.given_tangents.clone(),
            radii: source.radii.clone(),
            generated_tangents: Default::default(),
            wireframe: OnceLock::new(),
            unwelded: OnceLock::new(),
            ..*source
        }
    }
}
