//! From a checked builder to a mesh, and back.

use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3, Vec4};
use rastile_math::{Bounds, simd::LANES};
use rayon::prelude::*;

use super::{
    builder::{MeshBuilder, MeshError},
    cutting::{Cut, Cutter},
    deformation::Vertices,
    meshlets::Welding,
    normals,
    rings::Rings,
    star,
    storage::{Connectivity, GivenOrder, Mesh, color_range},
    vertex::{PackedVertex, Topology, VERTICES_PER_TASK, picked},
};
use crate::pages::Pages;

impl MeshBuilder {
    /// Checks the attributes, adds missing normals, and cuts the mesh into meshlets, in parallel.
    pub fn build(mut self) -> Result<Mesh, MeshError> {
        self.check()?;
        self.radii.take_if(|_| self.topology == Topology::Triangles);
        if self.is_deformable {
            return self.build_deformable();
        } else if self.topology == Topology::Triangles {
            normals::complete(&mut self);
        }
        Ok(Mesh::with_meshlets(self, Welding::ByPosition))
    }

    /// Vertices that lie together now may part later, so none is merged with another.
    fn build_deformable(mut self) -> Result<Mesh, MeshError> {
        let has_faces = self.topology == Topology::Triangles;
        let vertex_count = self.positions.len();
        let given_corners = Vec::from_iter((0..self.corner_count()).map(|corner| self.vertex_at(corner) as u32));
        let lacks_normals = has_faces && self.normals.is_none();
        let given_positions = lacks_normals.then(|| self.positions.clone());
        let is_faceted = lacks_normals && self.crease_angle <= 0.0;
        if is_faceted {
            self.unshare_vertices();
        }
        if has_faces {
            // With a list of normals, even of zeros, `complete` merges no vertices.
            self.normals.get_or_insert_with(|| vec![Vec3::ZERO; self.positions.len()]);
            normals::complete(&mut self);
        }
        let crease_angle = Some(self.crease_angle).filter(|_| !is_faceted);
        let mut mesh = Mesh::with_meshlets(self, Welding::ByVertex);

        let each = mesh.topology().corners();
        let mut sources = vec![0; mesh.vertices.len()];
        for (corners, primitive) in mesh.primitives().zip(mesh.primitive_numbers()) {
            for (&vertex, &given) in corners.iter().zip(&given_corners[each * primitive as usize..]) {
                sources[vertex as usize] = given;
            }
        }
        let faces = Vec::from_iter(mesh.primitives().flatten().copied().filter(|_| has_faces));
        let rings = Rings::new(&mesh.vertices, &faces, &sources, crease_angle);
        mesh.new_connectivity().given_order = Some(GivenOrder { vertex_count, sources, rings });
        // Normals are found in the same way from the start, so that they do not jump at the first change.
        match given_positions {
            Some(positions) => mesh.with_vertices(&Vertices::new(&positions)),
            None => Ok(mesh),
        }
    }

    /// Gives each corner a vertex of its own.
    fn unshare_vertices(&mut self) {
        let Some(indices) = self.indices.take() else { return };
        self.positions = picked(&self.positions, &indices);
        self.uvs = self.uvs.as_ref().map(|uvs| picked(uvs, &indices));
        for values in [&mut self.colors, &mut self.extras, &mut self.tangents].into_iter().flatten() {
            *values = picked(values, &indices);
        }
    }
}

impl Mesh {
    /// A builder with this mesh's vertices, and no indices yet.
    pub(super) fn attributes(&self, topology: Topology) -> MeshBuilder {
        MeshBuilder {
            normals: self.normals().map(Iterator::collect),
            uvs: self.uvs().map(Iterator::collect),
            colors: self.colors().map(Vec::from),
            extras: self.extras().map(Vec::from),
            radii: self.radii().map(Vec::from),
            tangents: self.given_tangents.as_deref().map(Vec::from),
            ..MeshBuilder::new(topology, self.positions().collect())
        }
    }

    /// The same mesh, cut into meshlets whose vertices may move apart.
    pub(super) fn welded_by_vertex(&self) -> Mesh {
        let indices: Vec<u32> = self.primitives().flatten().copied().collect();
        let builder =
            self.attributes(self.topology()).indices(indices).polygon_edges(self.polygon_edges().collect::<Vec<_>>());
        let mut mesh = Self::with_meshlets(builder, Welding::ByVertex);
        let numbers: Vec<u32> = self.primitive_numbers().collect();
        for source in mesh.new_connectivity().primitive_sources.iter_mut() {
            *source = numbers.get(*source as usize).copied().unwrap_or(*source);
        }
        mesh
    }

    fn new_connectivity(&mut self) -> &mut Connectivity {
        Arc::get_mut(&mut self.connectivity).expect("a mesh that is being built has no copies")
    }

    pub(super) fn with_meshlets(mut builder: MeshBuilder, welding: Welding) -> Mesh {
        let primitive_count = builder.corner_count() / builder.topology.corners();
        let cut = Cutter { mesh: &builder, welding }.cut();
        let corners = cut.corners(&builder);
        let Cut { meshlets, order, position_sources, used, used_count, numbers } = cut;
        let used = &used[..used_count];
        let renumbered = |sources: &[u32; LANES]| sources.map(|vertex| numbers[vertex as usize]);
        let position_sources =
            if welding == Welding::ByVertex { position_sources.iter().map(renumbered).collect() } else { Vec::new() };
        // What is freed now need not be held beside the vertices.
        drop((builder.indices.take(), numbers));

        let pack = |&vertex: &u32| {
            let normal = builder.normals.as_ref().map_or(Vec3::ZERO, |normals| normals[vertex as usize]);
            let normal = normal.as_dvec3().normalize_or_zero().as_vec3();
            let uv = builder.uvs.as_ref().map_or(Vec2::ZERO, |uvs| uvs[vertex as usize]);
            PackedVertex::new(builder.positions[vertex as usize], normal, uv)
        };
        let vertices = Pages::mapped(used, pack);
        let [colors, extras, given_tangents]: [Option<Arc<[Vec4]>>; 3] =
            [&builder.colors, &builder.extras, &builder.tangents]
                .map(|values| values.as_ref().map(|values| picked(values, used)));
        let edges_in_order =
            |edges: &Vec<u8>| order.iter().map(|&at| edges.get(at as usize).map_or(0, |&edges| edges)).collect();
        let polygon_edges = builder.polygon_edges.as_ref().map(edges_in_order);
        let around = |vertices: &[PackedVertex]| Bounds::around(vertices.iter().map(PackedVertex::position));
        let mut mesh = Mesh {
            bounds: vertices.par_chunks(VERTICES_PER_TASK).map(around).reduce(|| Bounds::EMPTY, Bounds::union),
            meshlets,
            connectivity: Arc::new(Connectivity {
                primitive_count,
                welding,
                position_sources,
                corners,
                primitive_sources: order,
                polygon_edges,
                given_order: None,
            }),
            vertices,
            has_normals: builder.normals.is_some(),
            has_uvs: builder.uvs.is_some(),
            color_range: color_range(colors.as_deref().unwrap_or_default()),
            colors,
            extras,
            given_tangents,
            radii: builder.radii.as_ref().map(|radii| picked(radii, used)),
            generated_tangents: Default::default(),
            wireframe: OnceLock::new(),
            unwelded: OnceLock::new(),
        };
        mesh.meshlets.is_star_shaped = star::is_star_shaped(&mesh);
        mesh
    }
}
