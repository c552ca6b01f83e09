//! What one pass over the scene is for.

use glam::{Mat4, UVec2, Vec2};
use rastile_math::{SimdLevel, View, grid::Samples};
use rastile_scene::{
    MapRole, Topology,
    prepared::{AlphaClass, Draw, Snapshot},
};

/// The widest line and the largest point, in pixels; a *stroke* is either. The guard band leaves room for it.
pub const MAX_STROKE_WIDTH: f32 = 1024.0;

/// What a pass's samples will be used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A picture: everything that the camera sees.
    Color,
    /// Depth, ids and normals: the nearest surface whose alpha is over one half.
    Geometry,
    /// A shadow map: the nearest triangle, whichever way it faces, whose alpha is 0.9 or more.
    Shadow,
}

/// Takes a view's pixels to the picture's. They differ under supersampling, which draws a larger picture in pieces.
#[derive(Clone, Copy, Debug)]
pub struct Crop {
    /// Where the view's corner is in the picture.
    pub corner: Vec2,
    /// The side of one of the view's pixels in the picture.
    pub scale: f32,
    /// The picture's width and height.
    pub picture_size: Vec2,
}

impl Crop {
    /// A view that is the whole picture.
    pub fn whole(size: UVec2) -> Self {
        Self { corner: Vec2::ZERO, scale: 1.0, picture_size: size.as_vec2() }
    }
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
    /// The slope-scaled depth bias: each triangle is pushed away by as much as its depth changes over this many pixels.
    pub slope_bias: f32,
    /// Where the view lies in the picture that the user gets.
    pub crop: Crop,
    /// Whether boxes that cannot be seen are skipped. No sample depends on it.
    pub culling: bool,
    /// Whether all shading is done in floats, even where 16 bits would be within about one 8-bit level of them.
    pub is_exact: bool,
    /// Whether glass is left out, to find what lies behind it.
    pub skips_glass: bool,
    /// The instruction set.
    pub simd: SimdLevel,
}

impl Pass<'_> {
    /// The least alpha with which a transparent surface counts as opaque. A picture has none, since it blends them.
    #[inline]
    pub fn opaque_alpha(&self) -> Option<f32> {
        match self.purpose {
            Purpose::Color => None,
            Purpose::Geometry => Some(0.5f32.next_up()),
            Purpose::Shadow => Some(0.9),
        }
    }

    /// How a part hides what lies behind it in this pass, or `None` if it is not drawn.
    #[inline]
    pub fn alpha_class(&self, draw: &Draw) -> Option<AlphaClass> {
        if draw.mesh.primitive_count() == 0
            || (self.purpose == Purpose::Shadow && draw.mesh.topology() != Topology::Triangles)
        {
            return None;
        }
        if let Some(glass) = draw.glass() {
            let is_clear = glass.transmission > 0.5 && !glass.maps.contains_key(&MapRole::Transmission);
            if self.skips_glass && self.purpose == Purpose::Color || is_clear && self.purpose == Purpose::Shadow {
                return None;
            }
        }
        match (self.snapshot.alpha_class(draw), self.opaque_alpha()) {
            (AlphaClass::Transparent, Some(opaque_alpha)) => {
                let [least, greatest] = self.snapshot.alpha_range(draw);
                let has_holes = least < opaque_alpha || self.snapshot.is_alpha_tested(draw);
                (greatest >= opaque_alpha).then_some(if has_holes { AlphaClass::Masked } else { AlphaClass::Opaque })
            }
            (class, _) => Some(class),
        }
    }

    /// Whether a part takes the alpha test in this pass.
    #[inline]
    pub fn is_alpha_tested(&self, draw: &Draw) -> bool {
        self.alpha_class(draw) == Some(AlphaClass::Masked) || self.snapshot.is_alpha_tested(draw)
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

    /// How many pixels one of a mesh's units spans where w is 1. A stretched mesh counts by its shortest axis.
    pub(crate) fn pixels_per_unit(&self, draw: &Draw) -> f32 {
        let axes = self.view.view_from_model(&draw.world_from_mesh).matrix3;
        axes.x_axis.length().min(axes.y_axis.length()).min(axes.z_axis.length()) * self.view.lens.focal.min_element()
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
