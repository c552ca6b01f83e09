//! A frame's lights.

use glam::Vec3;
use rastile_math::View;
use rastile_scene::Scene;

use super::{
    accumulate::LightTerm,
    view_light::{Emitter, ViewLight},
};
use crate::{packet::Rays, shadow::light_shadow::LightShadow};

/// The lights as one view sees them.
pub struct Lights<'a> {
    pub(crate) view: &'a View,
    pub(crate) rays: Rays,
    pub(crate) ambient: Vec3,
    pub(crate) list: Vec<ViewLight>,
    pub(crate) shadows: &'a [LightShadow],
    pub(crate) any_positional: bool,
    /// The sums that Gouraud shading finds at the vertices: all the light that no shadow affects, and then each shadowed light.
    pub(crate) at_vertices: Vec<Vec<LightTerm>>,
}

impl<'a> Lights<'a> {
    /// The scene's lights. `shadows` are those of the lights that have one, in order.
    pub fn new(scene: &Scene, view: &'a View, shadows: &'a [LightShadow]) -> Self {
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
        Self { view, rays: Rays::of(view), ambient: scene.ambient, list, shadows, any_positional, at_vertices }
    }

    /// No light at all, for the alpha test and for normals.
    pub fn none(view: &'a View) -> Self {
        Self::new(&Scene::default(), view, &[])
    }
}
