//! What one pass over the scene is for.

use glam::Mat4;
use rastile_math::{SimdLevel, View, grid::Samples};
use rastile_scene::{
    Topology,
    prepared::{AlphaClass, Draw, Snapshot},
};

/// The widest line and the largest point, in pixels; a *stroke* is either. The guard band leaves room for it.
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
    pub(crate) fn includes(&self, draw: &Draw, alpha_class: AlphaClass) -> bool {
        let wanted = match self.purpose {
            Purpose::Color => true,
            Purpose::Geometry => alpha_class != AlphaClass::Transparent,
            Purpose::Shadow => alpha_class != AlphaClass::Transparent && draw.mesh.topology() == Topology::Triangles,
        };
        wanted && draw.mesh.primitive_count() > 0
    }

    /// 1 if only front faces are drawn, −1 if only back faces, and 0 if both.
    #[inline]
    pub(crate) fn side_drawn(&self, draw: &Draw) -> f32 {
        if self.purpose == Purpose::Shadow { 0.0 } else { draw.side_drawn() }
    }

    /// Takes a part's mesh to clip space.
    #[inline(always)]
    pub(crate) fn clip_from_mesh(&self, draw: &Draw) -> Mat4 {
        self.view.clip_from_view() * Mat4::from(self.view.view_from_model(&draw.world_from_mesh))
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
