//! Collecting a user's slices, and checking that they make a mesh.

use glam::{Vec2, Vec3, Vec4};

use super::{
    storage::Mesh,
    vertex::{ALL_EDGES, Topology},
};

/// The most primitives in one mesh. Their numbers, with the gaps that meshlets leave, must fit 32 bits.
const MAX_PRIMITIVES: usize = 1 << 28;

/// Slices that do not make a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// An index names no vertex.
    #[error("index {index} is out of range for {vertices} vertices")]
    IndexOutOfRange {
        /// The index.
        index: u32,
        /// How many vertices there are.
        vertices: usize,
    },
    /// The last primitive lacks a corner.
    #[error("{corners} corners do not make whole primitives of {each}")]
    PartialPrimitive {
        /// How many indices there are, or vertices if there are no indices.
        corners: usize,
        /// How many a primitive takes.
        each: usize,
    },
    /// An attribute has the wrong number of values.
    #[error("there are {found} {attribute} where {expected} are needed")]
    AttributeLength {
        /// The builder's method that took them.
        attribute: &'static str,
        /// How many were given.
        found: usize,
        /// How many are needed.
        expected: usize,
    },
    /// A value is a NaN or an infinity.
    #[error("{attribute}[{vertex}] is not finite")]
    NotFinite {
        /// The builder's method that took it.
        attribute: &'static str,
        /// Its position in the slice.
        vertex: usize,
    },
    /// The vertices of a mesh that was not built to allow it were to be replaced.
    #[error("the mesh was not built as `deformable`")]
    NotDeformable,
    /// The mesh is past the limit.
    #[error("a mesh may have {MAX_PRIMITIVES} primitives, not {0}")]
    TooLarge(usize),
}

/// Collects a mesh's attributes. Start with [`Mesh::triangles`], [`Mesh::lines`] or [`Mesh::points`].
///
/// Each attribute takes a `Vec`, an array or a slice, with one value for each position.
#[derive(Clone, Debug)]
#[must_use]
pub struct MeshBuilder {
    pub(super) topology: Topology,
    pub(super) positions: Vec<Vec3>,
    pub(super) indices: Option<Vec<u32>>,
    pub(super) normals: Option<Vec<Vec3>>,
    pub(super) uvs: Option<Vec<Vec2>>,
    pub(super) colors: Option<Vec<Vec4>>,
    pub(super) extras: Option<Vec<Vec4>>,
    pub(super) tangents: Option<Vec<Vec4>>,
    pub(super) radii: Option<Vec<f32>>,
    pub(super) polygon_edges: Option<Vec<u8>>,
    pub(super) crease_angle: f32,
    pub(super) smoothing_groups: Option<Vec<u32>>,
    pub(super) is_deformable: bool,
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
}

impl MeshBuilder {
    /// The value in [`polygon_edges`](Self::polygon_edges) of a triangle that is a whole polygon.
    pub const ALL_EDGES: u8 = ALL_EDGES;

    pub(super) fn new(topology: Topology, positions: Vec<Vec3>) -> Self {
        Self {
            topology,
            positions,
            indices: None,
            normals: None,
            uvs: None,
            colors: None,
            extras: None,
            tangents: None,
            radii: None,
            polygon_edges: None,
            crease_angle: 40.0,
            smoothing_groups: None,
            is_deformable: false,
        }
    }

    /// The vertices of each primitive in turn. Without indices, the positions are taken in order.
    pub fn indices(self, indices: impl Into<Vec<u32>>) -> Self {
        Self { indices: Some(indices.into()), ..self }
    }

    /// Normals, of any length. Triangles get normals where these are missing or zero. Lines and points without
    /// normals are unlit.
    pub fn normals(self, normals: impl Into<Vec<Vec3>>) -> Self {
        Self { normals: Some(normals.into()), ..self }
    }

    /// Texture coordinates. (0, 0) is a texture's bottom-left corner.
    pub fn uvs(self, uvs: impl Into<Vec<Vec2>>) -> Self {
        Self { uvs: Some(uvs.into()), ..self }
    }

    /// Linear colours and alphas, which multiply the material's.
    pub fn colors(self, colors: impl Into<Vec<Vec4>>) -> Self {
        Self { colors: Some(colors.into()), ..self }
    }

    /// Four numbers of your own for a shader. A map may read the first two as [`UvSet::Second`](crate::UvSet).
    pub fn extras(self, extras: impl Into<Vec<Vec4>>) -> Self {
        Self { extras: Some(extras.into()), ..self }
    }

    /// For normal maps: the direction of rising u, and in w whether normal × tangent points along rising v (1) or
    /// against it (−1). Without them they are found from the texture coordinates.
    pub fn tangents(self, tangents: impl Into<Vec<Vec4>>) -> Self {
        Self { tangents: Some(tangents.into()), ..self }
    }

    /// For points: half the side of each one's square, in the mesh's units. A point then grows as the camera nears it,
    /// and the scene's `point_size` is its least size.
    pub fn radii(self, radii: impl Into<Vec<f32>>) -> Self {
        Self { radii: Some(radii.into()), ..self }
    }

    /// For each triangle, which of its sides a wireframe shows: bit k is the side from corner k to the next. Clear
    /// the bits of the diagonals that cut a polygon into triangles.
    pub fn polygon_edges(self, edges: impl Into<Vec<u8>>) -> Self {
        Self { polygon_edges: Some(edges.into()), ..self }
    }

    /// Where normals are generated, faces that meet at more than this many degrees keep a sharp edge: 0 is faceted
    /// and 180 is smooth everywhere. The default is 40.
    pub fn crease_angle(self, degrees: f32) -> Self {
        Self { crease_angle: degrees, ..self }
    }

    /// Where normals are generated: a number for each triangle. Faces of different groups keep a sharp edge, and those
    /// of group 0 are flat.
    pub fn smoothing_groups(self, groups: impl Into<Vec<u32>>) -> Self {
        Self { smoothing_groups: Some(groups.into()), ..self }
    }

    /// Lets [`Mesh::with_vertices`] replace the vertices. Such a mesh takes more memory, and longer to build.
    pub fn deformable(self) -> Self {
        Self { is_deformable: true, ..self }
    }

    /// How many corners all the primitives have.
    pub(super) fn corner_count(&self) -> usize {
        self.indices.as_ref().map_or(self.positions.len(), Vec::len)
    }

    /// The vertex at one of those corners.
    #[inline]
    pub(super) fn vertex_at(&self, corner: usize) -> usize {
        self.indices.as_ref().map_or(corner, |indices| indices[corner] as usize)
    }

    pub(super) fn check(&self) -> Result<(), MeshError> {
        let (vertices, corners, each) = (self.positions.len(), self.corner_count(), self.topology.corners());
        if corners % each != 0 {
            return Err(MeshError::PartialPrimitive { corners, each });
        }
        if corners / each > MAX_PRIMITIVES {
            return Err(MeshError::TooLarge(corners / each));
        }
        let indices = self.indices.as_deref().unwrap_or_default();
        let is_out = |index: &u32| *index >= vertices.min(u32::MAX as usize) as u32;
        // A search that cannot stop early is vectorised, and nearly always finds nothing.
        if indices.iter().fold(false, |any, index| any | is_out(index))
            && let Some(index) = indices.iter().copied().find(is_out)
        {
            return Err(MeshError::IndexOutOfRange { index, vertices });
        }
        check_values("positions", Some(&self.positions), vertices, Vec3::is_finite)?;
        check_values("normals", self.normals.as_deref(), vertices, Vec3::is_finite)?;
        check_values("uvs", self.uvs.as_deref(), vertices, Vec2::is_finite)?;
        check_values("colors", self.colors.as_deref(), vertices, Vec4::is_finite)?;
        check_values("extras", self.extras.as_deref(), vertices, Vec4::is_finite)?;
        check_values("tangents", self.tangents.as_deref(), vertices, Vec4::is_finite)?;
        check_values("radii", self.radii.as_deref(), vertices, f32::is_finite)?;
        check_values("smoothing_groups", self.smoothing_groups.as_deref(), corners / each, |_| true)?;
        check_values("polygon_edges", self.polygon_edges.as_deref(), corners / each, |_| true)
    }
}

pub(super) fn check_values<T: Copy>(
    attribute: &'static str,
    values: Option<&[T]>,
    expected: usize,
    is_finite: impl Fn(T) -> bool,
) -> Result<(), MeshError> {
    let Some(values) = values else { return Ok(()) };
    if values.len() != expected {
        return Err(MeshError::AttributeLength { attribute, found: values.len(), expected });
    }
    // A search that cannot stop early is vectorised, and nearly always finds nothing.
    if values.iter().fold(true, |all, &value| all & is_finite(value)) {
        return Ok(());
    }
    values
        .iter()
        .position(|&value| !is_finite(value))
        .map_or(Ok(()), |vertex| Err(MeshError::NotFinite { attribute, vertex }))
}
