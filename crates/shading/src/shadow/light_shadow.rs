//! All the shadow maps of one light.

use glam::{Mat4, Vec3};
use rastile_math::{Bounds, View};
use rastile_scene::{Light, Shadow, ShadowFilter};

use super::{
    face::{NORMAL_OFFSET_TEXELS, ShadowFace, TileShadowState},
    views::shadow_views,
};

/// One light's shadow maps. Its memory is kept from frame to frame.
#[derive(Default)]
pub struct LightShadow {
    /// One map, or for a point light six.
    pub faces: Vec<ShadowFace>,
    pub(super) filter: ShadowFilter,
    /// In the camera's view space: the light's position, or the direction towards it if the faces are orthographic.
    pub(super) source: Vec3,
    /// The normal offset in the camera's view units: at unit distance from the light, if it has a position.
    pub(super) normal_offset: f32,
}

impl LightShadow {
    /// Points the faces for this frame. `scene` is the box around everything. If nothing in it has changed, it
    /// `is_still`, and a face whose view is also the same keeps the tiles that it has.
    pub fn aim(&mut self, light: &Light, shadow: Shadow, scene: Bounds, camera: &View, is_still: bool) {
        let views = shadow_views(light, shadow.size, scene);
        self.faces.resize_with(views.len(), ShadowFace::default);
        for (face, view) in self.faces.iter_mut().zip(views) {
            if !(is_still && face.view == view) {
                face.drawn_for.clear();
            }
            face.view = view;
            face.map.resize(shadow.size);
            face.clip_from_camera = view.clip_from_view() * Mat4::from(view.view_from_other(camera));
            face.forward = camera.rotation * Vec3::from(view.rotation.row(2));
        }
        let first = &self.faces[0];
        let offset = NORMAL_OFFSET_TEXELS * first.view.lens.focal.min_element().recip();
        (self.source, self.normal_offset) = match light.source() {
            Some((position, _)) => (camera.view_point(position), offset),
            None => (-first.forward, offset * first.view.unit / camera.unit),
        };
        self.filter = shadow.filter;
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
