//! From a checked builder to a mesh, and back.

use std::sync::OnceLock;

use glam::{Vec2, Vec3};
use rastile_math::Bounds;
use rayon::prelude::*;

use super::{
    builder::{self, MeshBuilder, MeshError},
    meshlets::{Primitives, Welding},
    normals, star,
    storage::{Mesh, least_alpha},
    vertex::{PackedVertex, Topology, VERTICES_PER_TASK},
};

impl MeshBuilder {
    /// Checks the attributes, adds missing normals, and cuts the mesh into meshlets, in parallel.
    pub fn build(mut self) -> Result<Mesh, MeshError> {
        self.check()?;
        if self.topology == Topology::Triangles {
            self.radii = None;
            normals::complete(&mut self);
        }
        Ok(Mesh::with_meshlets(self, Welding::ByPosition).0)
    }
}

impl Mesh {
    /// A builder with this mesh's vertices, and no indices yet.
    pub(super) fn attributes(&self, topology: Topology) -> MeshBuilder {
        MeshBuilder {
            normals: self.normals().map(Iterator::collect),
            uvs: self.uvs().map(Iterator::collect),
            colors: self.colors.clone(),
            extras: self.extras.clone(),
            radii: self.radii.clone(),
            tangents: self.given_tangents.clone(),
            ..MeshBuilder::new(topology, self.positions().collect())
        }
    }

    pub(super) fn rebuilt(&self, welding: Welding) -> Mesh {
        let indices: Vec<u32> = self.primitives().flatten().copied().collect();
        let builder =
            self.attributes(self.topology()).indices(indices).polygon_edges(self.polygon_edges().collect::<Vec<_>>());
        Self::with_meshlets(builder, welding).0
    }

    /// The mesh, and for each of its primitive slots the builder's primitive.
    pub(super) fn with_meshlets(builder: MeshBuilder, welding: Welding) -> (Mesh, Vec<u32>) {
        let (topology, positions) = (builder.topology, &builder.positions[..]);
        let primitive_count = builder.corner_count() / topology.corners();
        let radii = builder.radii.as_deref().filter(|_| topology == Topology::Points);
        let vertex_at = |corner| builder.vertex_at(corner);
        let mut built = Primitives { topology, welding, positions, radii, primitive_count, vertex_at }.build();

        let mut corners = builder.corners_of(&built.order);
        let (used, numbers) = builder::number_by_first_use(&mut corners, positions.len());
        built.position_sources.as_flattened_mut().iter_mut().for_each(|vertex| *vertex = numbers[*vertex as usize]);

        let pack = |&vertex: &u32| {
            let normal = builder
                .normals
                .as_ref()
                .map_or(Vec3::ZERO, |normals| normals[vertex as usize].as_dvec3().normalize_or_zero().as_vec3());
            let uv = builder.uvs.as_ref().map_or(Vec2::ZERO, |uvs| uvs[vertex as usize]);
            PackedVertex::new(positions[vertex as usize], normal, uv)
        };
        let vertices: Vec<PackedVertex> = used.par_iter().with_min_len(VERTICES_PER_TASK).map(pack).collect();
        let [colors, extras, given_tangents] = [&builder.colors, &builder.extras, &builder.tangents]
            .map(|values| values.as_ref().map(|values| picked(values, &used)));
        let edges_in_order =
            |edges: &Vec<u8>| built.order.iter().map(|&at| edges.get(at as usize).map_or(0, |&edges| edges)).collect();
        let mut mesh = Mesh {
            bounds: Bounds::around(vertices.iter().map(PackedVertex::position)),
            primitive_count,
            polygon_edges: builder.polygon_edges.as_ref().map(edges_in_order),
            meshlets: built.meshlets,
            welding,
            position_sources: built.position_sources,
            corners,
            vertices,
            has_normals: builder.normals.is_some(),
            has_uvs: builder.uvs.is_some(),
            least_alpha: colors.as_deref().map_or(1.0, least_alpha),
            colors,
            extras,
            given_tangents,
            radii: builder.radii.as_ref().map(|radii| picked(radii, &used)),
            generated_tangents: Default::default(),
            wireframe: OnceLock::new(),
            unwelded: OnceLock::new(),
        };
        mesh.meshlets.is_star_shaped = star::is_star_shaped(&mesh);
        (mesh, built.order)
    }
}

fn picked<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    indices.iter().map(|&index| values[index as usize]).collect()
}
