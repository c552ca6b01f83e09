//! A finished mesh, and the two layouts in which it is kept.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use glam::{Vec2, Vec3, Vec4};
use rastile_math::{Bounds, simd::LANES};

use super::{
    meshlets::{Meshlets, Welding},
    rings::Rings,
    tangents,
    vertex::{ALL_EDGES, PackedVertex, Topology, UvSet},
};
use crate::pages::Pages;

/// Triangles, lines or points, ready to draw. A mesh never changes; share it with an `Arc`. One that is
/// [deformable](crate::MeshBuilder::deformable) makes copies [with other vertices](Self::with_vertices).
///
/// Building reorders primitives and vertices, and drops vertices that no primitive uses.
///
/// ```
/// # use rastile_scene::Mesh;
/// # use glam::Vec3;
/// let square = Mesh::triangles([Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y]).indices([0, 1, 2, 0, 2, 3]).build()?;
/// assert_eq!(square.primitive_count(), 2);
/// # Ok::<(), rastile_scene::MeshError>(())
/// ```
#[derive(Clone)]
pub struct Mesh {
    pub(super) bounds: Bounds,
    pub(super) connectivity: Arc<Connectivity>,
    pub(super) meshlets: Meshlets,
    pub(super) vertices: Pages<PackedVertex>,
    pub(super) has_normals: bool,
    pub(super) has_uvs: bool,
    pub(super) colors: Option<Arc<[Vec4]>>,
    pub(super) color_range: [Vec4; 2],
    pub(super) extras: Option<Arc<[Vec4]>>,
    pub(super) radii: Option<Arc<[f32]>>,
    pub(super) given_tangents: Option<Arc<[Vec4]>>,
    // Most meshes never need these, so each is made on first use.
    pub(super) generated_tangents: [OnceLock<Vec<Vec4>>; 2],
    pub(super) wireframe: OnceLock<Box<Mesh>>,
    pub(super) unwelded: OnceLock<Box<Mesh>>,
}

/// How a mesh's vertices are joined. Its deformed copies share this.
pub(super) struct Connectivity {
    pub(super) primitive_count: usize,
    pub(super) welding: Welding,
    /// For each of the meshlets' positions, its vertex. Kept only when welding by vertex.
    pub(super) position_sources: Vec<[u32; LANES]>,
    /// The vertices of each primitive slot. A line repeats its start, and a point itself.
    pub(super) corners: Pages<[u32; 3]>,
    /// For each primitive slot, the builder's primitive.
    pub(super) primitive_sources: Pages<u32>,
    pub(super) polygon_edges: Option<Vec<u8>>,
    /// Only a deformable mesh has it.
    pub(super) given_order: Option<GivenOrder>,
}

/// How a deformable mesh finds its vertices in the caller's slices.
pub(super) struct GivenOrder {
    /// The length of those slices.
    pub(super) vertex_count: usize,
    /// For each of the mesh's vertices, the caller's.
    pub(super) sources: Vec<u32>,
    /// Empty unless the mesh is of triangles.
    pub(super) rings: Rings,
}

impl Mesh {
    /// What the mesh is made of.
    #[inline]
    pub fn topology(&self) -> Topology {
        self.meshlets.topology
    }

    /// The box around the vertices.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// How many triangles, lines or points there are.
    #[inline]
    pub fn primitive_count(&self) -> usize {
        self.connectivity.primitive_count
    }

    /// Each primitive's three, two or one vertex indices.
    pub fn primitives(&self) -> impl Iterator<Item = &[u32]> {
        self.slots().map(|slot| &self.connectivity.corners[slot][..self.topology().corners()])
    }

    /// For each of [`primitives`](Self::primitives), its [`MeshBuilder::polygon_edges`](crate::MeshBuilder::polygon_edges).
    pub fn polygon_edges(&self) -> impl Iterator<Item = u8> {
        self.slots().map(|slot| self.connectivity.polygon_edges.as_ref().map_or(ALL_EDGES, |edges| edges[slot]))
    }

    /// For each of [`primitives`](Self::primitives), its position in the list that the mesh was built from.
    pub fn primitive_numbers(&self) -> impl Iterator<Item = u32> {
        self.slots().map(|slot| self.connectivity.primitive_sources[slot])
    }

    /// Whether the two are one mesh, or copies of one [with other vertices](Self::with_vertices).
    pub fn has_connectivity_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.connectivity, &other.connectivity)
    }

    /// Each vertex's position.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = Vec3> {
        self.vertices.iter().map(PackedVertex::position)
    }

    /// One vertex's position, if there is such a vertex.
    pub(crate) fn position(&self, vertex: usize) -> Option<Vec3> {
        self.vertices.get(vertex).map(PackedVertex::position)
    }

    /// Each vertex's unit normal. Triangles always have them.
    pub fn normals(&self) -> Option<impl ExactSizeIterator<Item = Vec3>> {
        self.has_normals.then(|| self.vertices.iter().map(PackedVertex::normal))
    }

    /// Each vertex's texture coordinates.
    pub fn uvs(&self) -> Option<impl ExactSizeIterator<Item = Vec2>> {
        self.has_uvs.then(|| self.vertices.iter().map(PackedVertex::uv))
    }

    /// Each vertex's linear colour and alpha.
    #[inline]
    pub fn colors(&self) -> Option<&[Vec4]> {
        self.colors.as_deref()
    }

    /// Each vertex's [`MeshBuilder::extras`](crate::MeshBuilder::extras).
    #[inline]
    pub fn extras(&self) -> Option<&[Vec4]> {
        self.extras.as_deref()
    }

    /// Each point's [`MeshBuilder::radii`](crate::MeshBuilder::radii).
    pub fn radii(&self) -> Option<&[f32]> {
        self.radii.as_deref()
    }

    /// Each vertex's [`MeshBuilder::tangents`](crate::MeshBuilder::tangents), as given or as generated.
    #[inline]
    pub fn tangents(&self) -> &[Vec4] {
        self.tangents_for(UvSet::First)
    }

    /// The tangents for a normal map that reads one set of coordinates: as given, or as generated from that set.
    #[inline]
    pub fn tangents_for(&self, uv_set: UvSet) -> &[Vec4] {
        let second_set = self.extras().filter(|_| uv_set == UvSet::Second);
        let generate = || tangents::generate(&self.vertices, second_set, self.primitives());
        self.given_tangents.as_deref().unwrap_or_else(|| self.generated_tangents[uv_set as usize].get_or_init(generate))
    }

    /// The least and the greatest value of each channel of the [colours](Self::colors). Both are 1 if there are none.
    #[inline]
    pub fn color_range(&self) -> [Vec4; 2] {
        self.color_range
    }

    #[inline]
    pub(crate) fn has_normals(&self) -> bool {
        self.has_normals
    }

    /// The greatest dot product of a position with `direction`. Any value may be returned if it is under `to_beat`.
    pub(crate) fn support(&self, direction: Vec3, to_beat: f32) -> f32 {
        self.farthest_position(direction, to_beat).map_or(to_beat, |position| position.dot(direction))
    }

    /// The position whose dot product with `direction` is greatest, if that is over `to_beat`.
    pub(crate) fn farthest_position(&self, direction: Vec3, to_beat: f32) -> Option<Vec3> {
        let may_beat =
            |bounds: Bounds, best: f32| bounds.center().dot(direction) + bounds.half_size().dot(direction.abs()) > best;
        let mut best = to_beat;
        let mut best_meshlet = None;
        for (index, meshlet) in self.meshlets.list.iter().enumerate().filter(|_| may_beat(self.bounds, to_beat)) {
            if may_beat(self.meshlets.meshlet_boxes[index / LANES].get(index % LANES), best) {
                let reach = self.meshlets.points_of(meshlet).fold(best, |best, point| best.max(point.dot(direction)));
                if reach > best {
                    (best, best_meshlet) = (reach, Some(meshlet));
                }
            }
        }
        self.meshlets.points_of(best_meshlet?).find(|point| point.dot(direction) == best)
    }

    /// The primitive slots that hold a primitive.
    pub(super) fn slots(&self) -> impl Iterator<Item = usize> {
        self.meshlets.list.iter().flat_map(|meshlet| meshlet.primitives.start as usize..meshlet.primitives.end as usize)
    }
}

impl Meshlets {
    /// The layout of a mesh that the geometry stage reads.
    #[inline]
    pub fn of(mesh: &Mesh) -> &Self {
        &mesh.meshlets
    }
}

impl PackedVertex {
    /// The layout of a mesh that shading reads: the vertex indices of each primitive slot, and the vertices.
    #[inline]
    pub fn of(mesh: &Mesh) -> (&[[u32; 3]], &[Self]) {
        (&mesh.connectivity.corners, &mesh.vertices)
    }
}

/// For each primitive slot of a mesh, the primitive's position in the list that the mesh was built from.
#[inline]
pub fn primitive_sources(mesh: &Mesh) -> &[u32] {
    &mesh.connectivity.primitive_sources
}

impl fmt::Debug for Mesh {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Mesh({} {:?})", self.primitive_count(), self.topology())
    }
}

/// Like `OnceLock::get_or_init`, but `make` runs outside the lock. It uses rayon, so its thread may pick up a task that
/// asks for the same cell, which would deadlock.
#[inline]
pub(super) fn made_once(cell: &OnceLock<Box<Mesh>>, make: impl FnOnce() -> Mesh) -> &Mesh {
    cell.get().unwrap_or_else(|| {
        let mesh = Box::new(make());
        cell.get_or_init(|| mesh)
    })
}

pub(super) fn color_range(colors: &[Vec4]) -> [Vec4; 2] {
    let first = colors.first().copied().unwrap_or(Vec4::ONE);
    colors.iter().fold([first; 2], |[least, greatest], &color| [least.min(color), greatest.max(color)])
}
