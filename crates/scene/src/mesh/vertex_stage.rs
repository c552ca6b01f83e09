//! Running a user's vertex stage over a mesh.

use glam::Vec4;
use rayon::prelude::*;

use super::{
    meshlets::Welding,
    storage::{Mesh, made_once},
    vertex::{PackedVertex, VERTICES_PER_TASK},
};
use crate::shader::Vertex;

impl Mesh {
    /// A copy whose vertices `shade` has changed, in parallel. Its boxes are fitted again, so culling stays right.
    pub(crate) fn with_shaded_vertices(&self, shade: impl Fn(&mut Vertex) + Sync) -> Mesh {
        let source = match self.connectivity.welding {
            Welding::ByVertex => self,
            Welding::ByPosition => made_once(&self.unwelded, || self.welded_by_vertex()),
        };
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
        Mesh { extras: Some(extras.into()), ..source.refitted(vertices, Some(colors.into())) }
    }
}
