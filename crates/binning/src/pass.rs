//! What one pass over the scene is for.

use rastile_math::{SimdLevel, View, grid::Samples};
use rastile_scene::{
    Topology,
    prepared::{Coat, Draw, Snapshot},
};

/// The widest line and the largest point, in pixels. The guard band leaves room for it.
pub const MAX_STROKE_WIDTH: f32 = 1024.0;

/// What a pass's samples will be used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A picture: everything that the camera sees.
    Color,
    /// Depth, ids and normals: the nearest opaque surface.
    Geometry,
    /// A shadow map: the depth of both faces of every opaque triangle.
    Shadow,
}

/// One view of a scene.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    /// What is drawn.
    pub snapshot: &'a Snapshot<'a>,
    /// Where it is seen from.
    pub view: &'a View,
    /// Samples in a pixel.
    pub samples: Samples,
    /// What the samples are for.
    pub purpose: Purpose,
    /// Whether boxes that cannot be seen are skipped. No sample depends on it.
    pub culling: bool,
    /// The instruction set.
    pub simd: SimdLevel,
}

impl Pass<'_> {
    /// Whether a part is drawn in this pass.
    #[inline]
    pub(crate) fn includes(&self, draw: &Draw, coat: Coat) -> bool {
        let wanted = match self.purpose {
            Purpose::Color => true,
            Purpose::Geometry => coat != Coat::Glass,
            Purpose::Shadow => coat != Coat::Glass && draw.mesh.topology() == Topology::Triangles,
        };
        wanted && draw.mesh.primitive_count() > 0
    }

    /// 1 if only front faces are drawn, −1 if only back faces, and 0 if both.
    #[inline]
    pub(crate) fn side_drawn(&self, draw: &Draw) -> f32 {
        if self.purpose == Purpose::Shadow { 0.0 } else { draw.cull.side_drawn() }
    }

    /// How many pixels a primitive reaches beyond its vertices.
    #[inline]
    pub(crate) fn stroke_radius(&self, topology: Topology) -> f32 {
        match topology {
            Topology::Triangles => 0.0,
            Topology::Lines => self.snapshot.scene.line_width / 2.0,
            Topology::Points => self.snapshot.scene.point_size / 2.0,
        }
    }
}
