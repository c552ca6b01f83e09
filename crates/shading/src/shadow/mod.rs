//! Shadow mapping (Williams 1978), driven by what the camera sees.
//!
//! The camera's visibility is known before any shadow map is drawn. Each of its tiles has a *footprint* in a map, and
//! only the map's tiles under a footprint are drawn, no deeper than their farthest reader. Afterwards the same
//! footprints show which of the camera's tiles are wholly lit or wholly dark, and need no look-ups.

mod footprints;
mod lookup;
mod views;

use footprints::Footprint;
use glam::{Mat4, Vec3};
pub(crate) use lookup::Lookups;
use rastile_math::{Bounds, View};
use rastile_raster::{Readers, ShadowMap};
use rastile_scene::{Light, Shadow, ShadowFilter};

/// A look-up is moved this many texels along the surface's normal, which with the map's slope bias prevents acne.
const NORMAL_OFFSET_TEXELS: f32 = 1.5;

/// What a shadow does to a whole tile of the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Lit,
    Dark,
    Mixed,
}

/// One light's shadow maps. Its memory is kept from frame to frame.
#[derive(Default)]
pub struct LightShadow {
    /// One view, or for a point light six.
    pub faces: Vec<ShadowFace>,
    filter: ShadowFilter,
    /// In the camera's view space: the light's position, or the direction towards it if the faces are orthographic.
    source: Vec3,
    /// The normal offset in the camera's view units: at unit distance from the light, if it has a position.
    normal_offset: f32,
}

/// One view of a light.
pub struct ShadowFace {
    /// The view.
    pub view: View,
    /// Its depth.
    pub map: ShadowMap,
    /// Who reads each tile of the map, row by row.
    pub readers: Vec<Readers>,
    /// Takes the camera's view space to this view's clip space.
    clip_from_camera: Mat4,
    /// The direction of the view's axis in the camera's view space.
    forward: Vec3,
    /// One for each slab of each of the camera's tiles.
    footprints: Vec<[Footprint; 2]>,
}

impl LightShadow {
    /// Points the faces for this frame. `scene` is the box around everything.
    pub fn aim(&mut self, light: &Light, shadow: Shadow, scene: Bounds, camera: &View) {
        let views = views::of(light, shadow.size, scene);
        let mut kept = std::mem::take(&mut self.faces).into_iter();
        let face = |view: View| {
            let (mut map, readers, footprints) =
                kept.next().map_or_else(Default::default, |face| (face.map, face.readers, face.footprints));
            map.resize(shadow.size);
            let clip_from_camera = view.clip_from_view() * Mat4::from(view.view_from_other(camera));
            ShadowFace {
                view,
                map,
                readers,
                clip_from_camera,
                forward: camera.rotation * Vec3::from(view.rotation.row(2)),
                footprints,
            }
        };
        self.faces = views.into_iter().map(face).collect();
        let (first, texel) = (&self.faces[0], self.faces[0].view.lens.focal.min_element().recip());
        (self.source, self.normal_offset) = match light.source() {
            Some((position, _)) => (camera.view_point(position), NORMAL_OFFSET_TEXELS * texel),
            None => (-first.forward, NORMAL_OFFSET_TEXELS * texel * first.view.unit / camera.unit),
        };
        self.filter = shadow.filter;
    }

    /// What the shadow does to one of the camera's tiles, once the maps are drawn.
    pub(crate) fn verdict(&self, tile: usize) -> Verdict {
        let mut verdicts = self
            .faces
            .iter()
            .flat_map(|face| face.footprints[tile].iter().filter_map(|footprint| footprint.verdict(&face.map)));
        let first = verdicts.next().unwrap_or(Verdict::Lit);
        if verdicts.all(|verdict| verdict == first) { first } else { Verdict::Mixed }
    }
}
