//! Meshes of triangles, lines or points.
//!
//! A mesh is kept twice. The geometry stage reads bare positions from its [`Clusters`]; shading reads whole vertices,
//! and only those of the primitives that turn out to be visible.

mod assembly;
mod builder;
mod clusters;
pub mod corners;
mod fans;
mod normals;
mod partition;
mod shaded;
mod star;
mod tangents;
mod wireframe;

use std::{fmt, sync::OnceLock};

pub use builder::{MeshBuilder, MeshError};
use clusters::Welding;
pub use clusters::{Boxes, Cluster, Clusters};
use glam::{Vec2, Vec3, Vec4};
use rastile_math::{
    Bounds,
    simd::{LANES, Lanes, Quad},
};

/// Fewer vertices are not worth waking another thread for.
const VERTICES_PER_TASK: usize = 2048;

/// What a mesh is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    /// Squares of the scene's `point_size` pixels.
    Points = 1,
    /// Segments of the scene's `line_width` pixels.
    Lines = 2,
    /// Triangles, whose front faces wind counter-clockwise.
    Triangles = 3,
}

impl Topology {
    /// How many vertices a primitive has.
    pub const fn corners(self) -> usize {
        self as usize
    }
}

/// A vertex as shading loads it: two quads in half a cache line.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub struct PackedVertex {
    /// x, y, z and u.
    pub position_u: Quad,
    /// The normal and v.
    pub normal_v: Quad,
}

impl PackedVertex {
    fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { position_u: position.extend(uv.x).into(), normal_v: normal.extend(uv.y).into() }
    }

    fn position(&self) -> Vec3 {
        Vec3::from_slice(&self.position_u)
    }

    fn normal(&self) -> Vec3 {
        Vec3::from_slice(&self.normal_v)
    }

    fn uv(&self) -> Vec2 {
        Vec2::new(self.position_u[3], self.normal_v[3])
    }
}

/// Triangles, lines or points, ready to draw. A mesh never changes; share it with an `Arc`.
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
    topology: Topology,
    bounds: Bounds,
    primitive_count: usize,
    is_star_shaped: bool,
    clusters: Clusters,
    welding: Welding,
    position_sources: Vec<[u32; LANES]>,
    /// The vertices of each primitive slot. A line repeats its start, and a point itself.
    corners: Vec<[u32; 3]>,
    polygon_edges: Option<Vec<u8>>,
    /// In a wireframe, the normals of the two faces beside each 16 edges.
    edge_faces: Vec<[[Lanes<f32>; 3]; 2]>,
    vertices: Vec<PackedVertex>,
    has_normals: bool,
    has_uvs: bool,
    colors: Option<Vec<Vec4>>,
    least_alpha: f32,
    extras: Option<Vec<Vec4>>,
    given_tangents: Option<Vec<Vec4>>,
    // Most meshes never need these, so each is made on first use.
    generated_tangents: OnceLock<Vec<Vec4>>,
    wireframe: OnceLock<Box<Mesh>>,
    unwelded: OnceLock<Box<Mesh>>,
}

impl Mesh {
    /// Starts a mesh of triangles.
    pub fn triangles(positions: impl Into<Vec<Vec3>>) -> MeshBuilder {
        MeshBuilder::new(Topology::Triangles, positions.into())
    }

    /// Starts a mesh of separate line segments.
    pub fn lines(positions: impl Into<Vec<Vec3>>) -> MeshBuilder {
        MeshBuilder::new(Topology::Lines, positions.into())
    }

    /// Starts a cloud of points.
    pub fn points(positions: impl Into<Vec<Vec3>>) -> MeshBuilder {
        MeshBuilder::new(Topology::Points, positions.into())
    }

    /// What the mesh is made of.
    #[inline]
    pub fn topology(&self) -> Topology {
        self.topology
    }

    /// The box around the vertices.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// How many triangles, lines or points there are.
    #[inline]
    pub fn primitive_count(&self) -> usize {
        self.primitive_count
    }

    /// Each primitive's three, two or one vertex indices.
    pub fn primitives(&self) -> impl Iterator<Item = &[u32]> {
        self.slots().map(|slot| &self.corners[slot][..self.topology.corners()])
    }

    /// For each of [`primitives`](Self::primitives), its [`MeshBuilder::polygon_edges`].
    pub fn polygon_edges(&self) -> impl Iterator<Item = u8> {
        self.slots().map(|slot| self.polygon_edges.as_ref().map_or(MeshBuilder::ALL_EDGES, |edges| edges[slot]))
    }

    /// Each vertex's position.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = Vec3> {
        self.vertices.iter().map(PackedVertex::position)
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

    /// Each vertex's [`MeshBuilder::extras`].
    #[inline]
    pub fn extras(&self) -> Option<&[Vec4]> {
        self.extras.as_deref()
    }

    /// Each vertex's [`MeshBuilder::tangents`], as given or as generated.
    #[inline]
    pub fn tangents(&self) -> &[Vec4] {
        self.given_tangents.as_ref().unwrap_or_else(|| self.generated_tangents.get_or_init(|| tangents::generate(self)))
    }

    /// The layout that the geometry stage reads.
    #[doc(hidden)]
    #[inline]
    pub fn clusters(&self) -> &Clusters {
        &self.clusters
    }

    /// The vertices of each primitive slot, and the vertices, as shading reads them.
    #[doc(hidden)]
    #[inline]
    pub fn packed(&self) -> (&[[u32; 3]], &[PackedVertex]) {
        (&self.corners, &self.vertices)
    }

    /// In a wireframe, the normals of the two faces beside each 16 edges. Empty in any other mesh.
    #[doc(hidden)]
    #[inline]
    pub fn edge_faces(&self) -> &[[[Lanes<f32>; 3]; 2]] {
        &self.edge_faces
    }

    /// Whether the mesh's front faces hide its back faces from everywhere outside it.
    #[doc(hidden)]
    #[inline]
    pub fn is_star_shaped(&self) -> bool {
        self.is_star_shaped
    }

    #[inline]
    pub(crate) fn least_alpha(&self) -> f32 {
        self.least_alpha
    }

    #[inline]
    pub(crate) fn has_normals(&self) -> bool {
        self.has_normals
    }

    /// The edges of a triangle mesh's polygons.
    #[inline]
    pub(crate) fn wireframe(&self) -> &Mesh {
        made_once(&self.wireframe, || wireframe::of(self))
    }

    /// The greatest dot product of a position with `direction`. Any value may be returned if it is under `to_beat`.
    pub(crate) fn support(&self, direction: Vec3, to_beat: f32) -> f32 {
        let may_beat =
            |bounds: Bounds, best: f32| bounds.center().dot(direction) + bounds.half_size().dot(direction.abs()) > best;
        let mut best = to_beat;
        for (index, cluster) in self.clusters.list.iter().enumerate().filter(|_| may_beat(self.bounds, to_beat)) {
            if may_beat(self.clusters.cluster_boxes[index / LANES].get(index % LANES), best) {
                best = self.clusters.points_of(cluster).fold(best, |best, point| best.max(point.dot(direction)));
            }
        }
        best
    }

    /// The primitive slots that hold a primitive.
    fn slots(&self) -> impl Iterator<Item = usize> {
        self.clusters.list.iter().flat_map(|cluster| cluster.primitives.start as usize..cluster.primitives.end as usize)
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Mesh({} {:?})", self.primitive_count, self.topology)
    }
}

/// `make` runs outside the cell: it uses rayon, so its thread may pick up a task that waits for the same cell.
#[inline]
fn made_once(cell: &OnceLock<Box<Mesh>>, make: impl FnOnce() -> Mesh) -> &Mesh {
    cell.get().unwrap_or_else(|| {
        let mesh = Box::new(make());
        cell.get_or_init(|| mesh)
    })
}

fn least_alpha(colors: &[Vec4]) -> f32 {
    colors.iter().fold(1.0, |least, color| color.w.min(least))
}

/// Equal for equal positions. Adding zero turns −0 into 0.
#[inline]
fn position_key(position: Vec3) -> [u32; 3] {
    bytemuck::cast(position + 0.0)
}

/// The unit normal of a triangle's front, or zero if it has no area.
fn face_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or_zero().as_vec3()
}
