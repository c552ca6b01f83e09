//! All the shadow maps of one light.

use glam::{Mat4, Vec3};
use rastile_math::{Bounds, View};
use rastile_scene::{Light, Shadow, ShadowFilter};

use super::{
    cascades::{Cascade, Slice, automatic_size},
    face::{ShadowBias, ShadowFace, TileShadowState},
    views::shadow_views,
};

/// One light's shadow maps. Its memory is kept from frame to frame.
#[derive(Default)]
pub struct LightShadow {
    /// The cascades of each of the light's views. A point light has six views, and any other one.
    pub faces: Vec<ShadowFace>,
    pub(super) filter: ShadowFilter,
    /// In the camera's view space: the light's position, or the direction towards it if the faces are orthographic.
    pub(super) source: Vec3,
    /// The axis of each of the light's views, in the camera's view space.
    pub(super) axes: Vec<Vec3>,
    /// Whether the light has a position.
    pub(super) is_positional: bool,
    /// Whether the camera's view is in perspective.
    pub(super) has_eye: bool,
}

impl LightShadow {
    /// Chooses the faces' views for this frame. `scene` is the box around everything, and `slices` are what the camera sees.
    /// `is_still` says that nothing in the scene has changed. A face whose view is also the same then keeps its tiles.
    pub fn aim(
        &mut self,
        light: &Light,
        shadow: Shadow,
        scene: Bounds,
        camera: &View,
        slices: &[Slice],
        is_still: bool,
    ) {
        let is_automatic = shadow.size == Shadow::AUTOMATIC;
        let views = shadow_views(light, if is_automatic { automatic_size(camera.size) } else { shadow.size }, scene);
        self.axes = views.iter().map(|view| camera.rotation * Vec3::from(view.rotation.row(2))).collect();
        self.source = light.source().map_or(-self.axes[0], |(position, _)| camera.view_point(position));
        self.is_positional = light.source().is_some();
        self.has_eye = camera.lens.perspective;
        self.filter = shadow.filter;

        let bias = if is_automatic { ShadowBias::AUTOMATIC } else { ShadowBias::STATED };
        let mut earlier = std::mem::take(&mut self.faces);
        let mut cascades = Vec::new();
        for (cube_face, view) in (0..).zip(views) {
            let everywhere = || vec![(Cascade::whole(view), [f32::NEG_INFINITY, f32::INFINITY])];
            for (cascade, distances) in if is_automatic { Cascade::fit(&view, slices) } else { everywhere() } {
                let same = earlier.iter().position(|face| is_still && (face.cascade, face.bias) == (cascade, bias));
                cascades.push((cascade, cube_face, distances, same.map(|index| earlier.swap_remove(index))));
            }
        }
        for (cascade @ Cascade { view, .. }, cube_face, distances, kept) in cascades {
            let mut face = kept.unwrap_or_else(|| {
                let same_size = earlier.iter().position(|face| face.cascade.view.size == view.size);
                let mut face = same_size.map(|index| earlier.swap_remove(index)).unwrap_or_default();
                face.drawn_for.clear();
                face.map.resize(view.size.x);
                face
            });
            let offset = bias.normal_offset * view.lens.focal.min_element().recip();
            let normal_offset = if self.is_positional { offset } else { offset * view.unit / camera.unit };
            let clip_from_camera = view.clip_from_view() * Mat4::from(view.view_from_other(camera));
            face = ShadowFace { cascade, bias, distances, cube_face, normal_offset, clip_from_camera, ..face };
            self.faces.push(face);
        }
    }

    /// What the shadow does to one of the camera's tiles, once the maps are drawn.
    pub(crate) fn tile_state(&self, tile: usize) -> TileShadowState {
        let mut states = self
            .faces
            .iter()
            .flat_map(|face| face.footprints[tile].iter().filter_map(|footprint| footprint.state(&face.map)));
        let first = states.next().unwrap_or(TileShadowState::Lit);
        if states.all(|state| state == first) { first } else { TileShadowState::Partial }
    }
}
