//! A frame's lights.

use glam::Vec3;
use rastile_binning::{Crop, Pass};
use rastile_math::{View, grid::TILE_SIZE};
use rastile_raster::VisibleTile;
use rastile_scene::{Scene, Shadow, ToneMapping};

use super::{
    surroundings::Surroundings,
    view_light::{Emitter, LightTerm, ViewLight},
};
use crate::{
    output::tone::Tone,
    packet::Rays,
    screen::{behind_glass::BehindGlass, depth_image::DepthImage, occlusion::OcclusionImage},
    shadow::light_shadow::LightShadow,
};

/// The lights as one view sees them.
pub struct Lights<'a> {
    pub(crate) view: &'a View,
    pub(crate) crop: Crop,
    pub(crate) rays: Rays,
    pub(crate) ambient: Vec3,
    pub(crate) surroundings: Surroundings<'a>,
    pub(crate) tone: Tone,
    /// The ambient occlusion of the whole picture, if the scene asks for it.
    pub occlusion: Option<&'a OcclusionImage>,
    /// What the picture shows without its glass, if it has any.
    pub behind_glass: Option<&'a BehindGlass>,
    pub(crate) list: Vec<ViewLight>,
    pub(crate) shadows: &'a [LightShadow],
    pub(crate) any_positional: bool,
    /// Whether batches may be shaded in 16 bits. No light may have a negative colour then.
    pub(crate) allow_fixed: bool,
    /// The most diffuse light, and the most specular light, that the ambient and directional lights give together.
    pub(crate) directional_peaks: [Vec3; 2],
    /// What eye-dome lighting reads: the picture's depth, the points' size, and the distances of all that is seen.
    pub(crate) depth: Option<&'a DepthImage>,
    pub(crate) point_size: f32,
    pub(crate) scene_distances: [f32; 2],
    /// The sums that Gouraud shading finds at the vertices: all the light that no shadow affects, and then each shadowed light.
    pub(crate) at_vertices: Vec<Vec<LightTerm>>,
}

impl<'a> Lights<'a> {
    /// The scene's lights. `shadows` are those of the lights that have one, in order.
    pub fn new(pass: &Pass<'a>, shadows: &'a [LightShadow]) -> Self {
        let scene = pass.snapshot.scene;
        Self { surroundings: Surroundings::new(scene, pass.view), ..Self::of_scene(scene, pass, shadows) }
    }

    /// The same lights for a picture of linear light, which is exposed but neither tone-mapped nor held to white.
    #[must_use]
    pub fn linear(self) -> Self {
        Self { allow_fixed: false, tone: Tone { curve: ToneMapping::None, ..self.tone }, ..self }
    }

    fn of_scene(scene: &Scene, &Pass { view, crop, is_exact, .. }: &Pass<'a>, shadows: &'a [LightShadow]) -> Self {
        let mut shadow_numbers = 0..shadows.len();
        let list: Vec<ViewLight> = scene
            .lights
            .iter()
            .map(|light| ViewLight::new(light, view, light.shadow.and_then(|_| shadow_numbers.next())))
            .collect();
        let always = list
            .iter()
            .map(|light| LightTerm::unshadowed(if light.shadow.is_some() { light.ambient_alone() } else { *light }));
        let shadowed = list
            .iter()
            .filter(|light| light.shadow.is_some())
            .map(|light| vec![LightTerm::unshadowed(light.direct_alone())]);
        let at_vertices = std::iter::once(always.collect()).chain(shadowed).collect();
        let any_positional = list.iter().any(|light| matches!(light.source, Emitter::Positional(_)));
        let colors = list.iter().flat_map(|light| [light.color, light.specular, light.ambient]);
        let are_positive = colors.chain([scene.ambient]).all(|color| color.min_element() >= 0.0);
        let directional = list.iter().filter(|light| matches!(light.source, Emitter::Directional(_)));
        let directional_peaks = directional.fold([scene.ambient, Vec3::ZERO], |[diffuse, specular], light| {
            [diffuse + light.color + light.ambient, specular + light.specular]
        });
        Self {
            allow_fixed: are_positive && !is_exact,
            directional_peaks,
            view,
            crop,
            rays: Rays::of(
                view,
                scene.environment.is_some()
                    || scene
                        .lights
                        .iter()
                        .filter_map(|light| light.shadow)
                        .any(|shadow| shadow.size == Shadow::AUTOMATIC),
            ),
            ambient: scene.ambient,
            surroundings: Surroundings::DARKNESS,
            tone: Tone { curve: scene.tone_mapping, exposure: scene.exposure },
            occlusion: None,
            behind_glass: None,
            list,
            shadows,
            any_positional,
            depth: None,
            point_size: scene.point_size,
            scene_distances: [0.0; 2],
            at_vertices,
        }
    }

    /// Adds the picture's depth, which its visible `tiles` were drawn with.
    #[must_use]
    pub fn with_depth(self, depth: &'a DepthImage, tiles: &[VisibleTile]) -> Self {
        let ranges = tiles.iter().filter(|tile| !tile.is_empty()).map(|tile| tile.ranges.depths());
        let [farthest, nearest] =
            ranges.fold([1.0, 0.0], |all: [f32; 2], one| [all[0].min(one[0]), all[1].max(one[1])]);
        let [nearest, farthest] = [nearest, farthest].map(|depth| self.view.distance_at(depth));
        // A flat cloud that faces the camera still spans a tile's width, so that rounding does not shade it.
        let farthest = farthest.max(nearest + self.view.pixel_size_at(nearest) * TILE_SIZE as f32);
        Self { depth: Some(depth), scene_distances: [nearest, farthest], ..self }
    }

    /// No light at all, for the alpha test and for normals.
    pub fn none(pass: &Pass<'a>) -> Self {
        Self::of_scene(&Scene::default(), pass, &[])
    }
}
