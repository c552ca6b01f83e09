//! Vertices, and the primitives that they make.

use glam::{Vec2, Vec3};
use rastile_math::simd::Float4;

/// Fewer vertices are not worth waking another thread for.
pub(super) const VERTICES_PER_TASK: usize = 2048;
/// The polygon edges of a triangle that is a whole polygon: a bit for each side.
pub(super) const ALL_EDGES: u8 = 0b111;

/// What a mesh is made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Topology {
    /// Squares of the scene's `point_size` pixels.
    Points = 1,
    /// Segments of the scene's `line_width` pixels.
    Lines = 2,
    /// Triangles, whose front faces wind counter-clockwise.
    #[default]
    Triangles = 3,
}

impl Topology {
    /// How many vertices a primitive has.
    pub const fn corners(self) -> usize {
        self as usize
    }
}

/// Which of a mesh's texture coordinates a map uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UvSet {
    /// [`MeshBuilder::uvs`](crate::MeshBuilder::uvs).
    #[default]
    First,
    /// The x and y of [`MeshBuilder::extras`](crate::MeshBuilder::extras).
    Second,
}

/// A vertex as shading loads it: half a cache line.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
pub struct PackedVertex {
    /// x, y, z and u.
    pub position_u: Float4,
    /// The normal and v.
    pub normal_v: Float4,
}

impl PackedVertex {
    #[inline]
    pub(super) fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { position_u: position.extend(uv.x).into(), normal_v: normal.extend(uv.y).into() }
    }

    /// The position.
    #[inline]
    pub fn position(&self) -> Vec3 {
        Vec3::from_slice(&self.position_u)
    }

    #[inline]
    pub(super) fn normal(&self) -> Vec3 {
        Vec3::from_slice(&self.normal_v)
    }

    /// The texture coordinates.
    #[inline]
    pub fn uv(&self) -> Vec2 {
        Vec2::new(self.position_u[3], self.normal_v[3])
    }
}

/// A position as integers, which are equal for equal positions. Adding zero turns −0 into 0.
#[inline]
pub(super) fn position_key(position: Vec3) -> [u32; 3] {
    bytemuck::cast(position + 0.0)
}

/// A copy of each of the values that `indices` name.
pub(super) fn picked<T: Copy, List: FromIterator<T>>(values: &[T], indices: &[u32]) -> List {
    indices.iter().map(|&index| values[index as usize]).collect()
}
