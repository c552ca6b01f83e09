//! A frame's lights, in the camera's view space.

use glam::Vec3;
use rastile_math::View;
use rastile_scene::{Light, LightKind, Scene};

use crate::LightShadow;

/// The lights as one view sees them.
pub struct Lights<'a> {
    pub(crate) view: &'a View,
    pub(crate) ambient: Vec3,
    pub(crate) list: Vec<ViewLight>,
    pub(crate) shadows: &'a [LightShadow],
    pub(crate) any_positional: bool,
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
        let any_positional = list.iter().any(|light| matches!(light.source, Source::Positional(_)));
        Self { view, ambient: scene.ambient, list, shadows, any_positional }
    }

    /// No light at all, for finding holes and normals.
    pub fn none(view: &'a View) -> Self {
        Self { view, ambient: Vec3::ZERO, list: Vec::new(), shadows: &[], any_positional: false }
    }
}

/// One light, with its intensity in its colours.
#[derive(Clone, Copy)]
pub(crate) struct ViewLight {
    pub(crate) source: Source,
    pub(crate) color: Vec3,
    pub(crate) specular: Vec3,
    pub(crate) ambient: Vec3,
    /// A position in [`Lights::shadows`].
    pub(crate) shadow: Option<usize>,
}

#[derive(Clone, Copy)]
pub(crate) enum Source {
    /// The unit direction towards it.
    Directional(Vec3),
    Positional(Positional),
}

#[derive(Clone, Copy)]
pub(crate) struct Positional {
    pub(crate) position: Vec3,
    /// The constant, linear and quadratic terms, for distances in view units.
    pub(crate) attenuation: [f32; 3],
    pub(crate) cone: Option<Cone>,
}

/// A spot light's share is `cosine · gain + offset`, held in [0, 1], where the cosine is from its axis.
#[derive(Clone, Copy)]
pub(crate) struct Cone {
    /// The unit direction back along the axis.
    pub(crate) backward: Vec3,
    pub(crate) gain: f32,
    pub(crate) offset: f32,
}

impl ViewLight {
    fn new(light: &Light, view: &View, shadow: Option<usize>) -> Self {
        /// A cone whose two angles are equal still fades, over this much of the cosine.
        const SHARPEST_EDGE: f32 = 1e-6;
        let backward = -(view.rotation * light.direction().unwrap_or(Vec3::ZERO));
        let cone = match light.kind {
            LightKind::Spot { cone, .. } => {
                let [inner, outer] = cone.map(|degrees| libm::cosf(degrees.to_radians()));
                let gain = (inner - outer).max(SHARPEST_EDGE).recip();
                Some(Cone { backward, gain, offset: -outer * gain })
            }
            _ => None,
        };
        let source = light.source().map_or(Source::Directional(backward), |(position, fading)| {
            let attenuation = [fading.constant, fading.linear * view.unit, fading.quadratic * view.unit * view.unit];
            Source::Positional(Positional { position: view.view_point(position), attenuation, cone })
        });
        let [color, specular, ambient] =
            [light.color, light.specular.unwrap_or(light.color), light.ambient].map(|color| color * light.intensity);
        Self { source, color, specular, ambient, shadow }
    }

    /// What is left of the light in full shadow.
    pub(crate) fn ambient_alone(&self) -> Self {
        Self { color: Vec3::ZERO, specular: Vec3::ZERO, ..*self }
    }

    /// What a shadow takes away.
    pub(crate) fn direct_alone(&self) -> Self {
        Self { ambient: Vec3::ZERO, ..*self }
    }
}
