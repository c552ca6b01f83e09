//! Copies of a mesh with other vertices. Callers, skins, morph targets and vertex shaders all get them here.
//!
//! A copy shares the mesh's connectivity and keeps its meshlets, so nothing is clustered again. Only the boxes are
//! fitted anew, as a ray tracer refits its tree. They stay right however the vertices move, and grow looser only if
//! neighbours part.

use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::{
    builder::{MeshError, check_values},
    meshlets::position_lanes,
    storage::{GivenOrder, Mesh, color_range},
    vertex::{PackedVertex, Topology, VERTICES_PER_TASK, picked},
};

/// New attributes for [`Mesh::with_vertices`], each with one value for every position that the mesh was built from,
/// in that order.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[must_use]
pub struct Vertices<'a> {
    /// The positions.
    pub positions: &'a [Vec3],
    /// Normals, of any length. Where they are missing or zero, triangles get the mean of the faces around each vertex,
    /// weighed by their areas. The creases stay where they were when the mesh was built.
    pub normals: Option<&'a [Vec3]>,
    /// Linear colours and alphas. Without them the mesh keeps its own.
    pub colors: Option<&'a [Vec4]>,
    /// [Tangents](crate::MeshBuilder::tangents). Without them they are found again if a normal map needs them.
    pub tangents: Option<&'a [Vec4]>,
}

impl<'a> Vertices<'a> {
    /// New positions, which the normals follow.
    pub fn new(positions: &'a [Vec3]) -> Self {
        Self { positions, normals: None, colors: None, tangents: None }
    }

    /// Sets [`normals`](field@Self::normals).
    pub fn normals(self, normals: &'a [Vec3]) -> Self {
        Self { normals: Some(normals), ..self }
    }

    /// Sets [`colors`](field@Self::colors).
    pub fn colors(self, colors: &'a [Vec4]) -> Self {
        Self { colors: Some(colors), ..self }
    }

    /// Sets [`tangents`](field@Self::tangents).
    pub fn tangents(self, tangents: &'a [Vec4]) -> Self {
        Self { tangents: Some(tangents), ..self }
    }

    fn check(&self, count: usize) -> Result<(), MeshError> {
        check_values("positions", Some(self.positions), count, Vec3::is_finite)?;
        check_values("normals", self.normals, count, Vec3::is_finite)?;
        check_values("colors", self.colors, count, Vec4::is_finite)?;
        check_values("tangents", self.tangents, count, Vec4::is_finite)
    }
}

impl Mesh {
    /// A copy of a [deformable](crate::MeshBuilder::deformable) mesh with other vertices, made in parallel. That is far
    /// quicker than building a mesh.
    ///
    /// ```
    /// # use rastile_scene::{Mesh, Vertices};
    /// # use glam::Vec3;
    /// let flat = Mesh::triangles([Vec3::ZERO, Vec3::X, Vec3::Y]).deformable().build()?;
    /// let tilted = flat.with_vertices(&Vertices::new(&[Vec3::ZERO, Vec3::X, Vec3::Z]))?;
    /// assert_eq!(tilted.normals().unwrap().next(), Some(Vec3::NEG_Y));
    /// # Ok::<(), rastile_scene::MeshError>(())
    /// ```
    pub fn with_vertices(&self, given: &Vertices) -> Result<Mesh, MeshError> {
        let order = self.connectivity.given_order.as_ref().ok_or(MeshError::NotDeformable)?;
        given.check(order.vertex_count)?;
        let deform = || {
            let vertices = self.packed(given, order);
            let in_order = |values: &[Vec4]| picked(values, &order.sources);
            let mut mesh = self.refitted(vertices, given.colors.map(in_order));
            mesh.has_normals |= given.normals.is_some();
            mesh.given_tangents = given.tangents.map(in_order);
            Ok(mesh)
        };
        // Entering the pool once spares each step the waking of its threads.
        if self.vertices.len() > VERTICES_PER_TASK { rayon::scope(|_| deform()) } else { deform() }
    }

    /// The given vertices in the mesh's own order.
    fn packed(&self, given: &Vertices, order: &GivenOrder) -> Vec<PackedVertex> {
        let has_faces = self.topology() == Topology::Triangles;
        let pack = |(vertex, &source): (usize, &u32)| {
            let position = given.positions[source as usize];
            let normal = match given.normals.map(|normals| normals[source as usize]) {
                Some(normal) if normal != Vec3::ZERO => normal,
                _ if has_faces => order.rings.normal(vertex, position, given.positions),
                _ => self.vertices[vertex].normal(),
            };
            let unit = normal.try_normalize().unwrap_or_else(|| normal.as_dvec3().normalize_or_zero().as_vec3());
            PackedVertex::new(position, unit, if self.has_uvs { self.vertices[vertex].uv() } else { Vec2::ZERO })
        };
        order.sources.par_iter().enumerate().with_min_len(VERTICES_PER_TASK).map(pack).collect()
    }

    /// A copy with these vertices, and perhaps these colours, in the mesh's own order. It must be welded by vertex.
    pub(super) fn refitted(&self, vertices: Vec<PackedVertex>, colors: Option<Arc<[Vec4]>>) -> Mesh {
        let sources = self.connectivity.position_sources.par_iter().with_min_len(VERTICES_PER_TASK / 4);
        let positions = sources.map(|sources| position_lanes(sources, |vertex| vertices[vertex].position())).collect();
        let (meshlets, bounds) = self.meshlets.moved_to(positions);
        Mesh {
            bounds,
            connectivity: self.connectivity.clone(),
            meshlets,
            vertices: vertices.into(),
            color_range: colors.as_deref().map_or(self.color_range, color_range),
            colors: colors.or_else(|| self.colors.clone()),
            extras: self.extras.clone(),
            radii: self.radii.clone(),
            given_tangents: self.given_tangents.clone(),
            generated_tangents: Default::default(),
            wireframe: OnceLock::new(),
            unwelded: OnceLock::new(),
            ..*self
        }
    }
}
