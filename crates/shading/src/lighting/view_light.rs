//! One light, in the camera's view space.

use glam::{UVec2, Vec3};
use rastile_math::{Bounds, View, grid::TILE_SIZE};
use rastile_scene::{Light, LightKind};

/// One light, with its intensity in its colours.
#[derive(Clone, Copy)]
pub(crate) struct ViewLight {
    pub(crate) source: Emitter,
    pub(crate) color: Vec3,
    pub(crate) specular: Vec3,
    pub(crate) ambient: Vec3,
    pub(crate) has_ambient: bool,
    /// A position in the frame's list of shadows.
    pub(crate) shadow: Option<usize>,
}

#[derive(Clone, Copy)]
pub(crate) enum Emitter {
    /// The unit direction towards it.
    Directional(Vec3),
    Positional(Positional),
}

#[derive(Clone, Copy)]
pub(crate) struct Positional {
    pub(crate) position: Vec3,
    /// The constant, linear and quadratic terms, for distances in view units.
    pub(crate) attenuation: [f32; 3],
    /// One over the square of the distance at which the light has faded out, or 0.
    pub(crate) over_squared_range: f32,
    pub(crate) cone: Option<Cone>,
}

/// A spot light's share is `gain · l + offset`, held in [0, 1], where l is the unit direction to the light.
#[derive(Clone, Copy)]
pub(crate) struct Cone {
    /// The unit direction back along the axis.
    backward: Vec3,
    pub(crate) gain: Vec3,
    pub(crate) offset: f32,
    /// The sine and cosine of the outer half-angle.
    outer: (f32, f32),
}

impl ViewLight {
    pub(super) fn new(light: &Light, view: &View, shadow: Option<usize>) -> Self {
        /// A cone whose two angles are equal still fades, over this much of the cosine.
        const SHARPEST_EDGE: f32 = 1e-6;
        let backward = -(view.rotation * light.direction().unwrap_or(Vec3::ZERO));
        let cone = match light.kind {
            LightKind::Spot { cone, .. } => {
                let [inner, outer] = cone.map(|degrees| libm::cosf(degrees.to_radians()));
                let gain = (inner - outer).max(SHARPEST_EDGE).recip();
                Some(Cone {
                    backward,
                    gain: backward * gain,
                    offset: -outer * gain,
                    outer: ((1.0 - outer * outer).sqrt(), outer),
                })
            }
            _ => None,
        };
        let source = light.source().map_or(Emitter::Directional(backward), |(position, fading)| {
            let attenuation = [fading.constant, fading.linear * view.unit, fading.quadratic * view.unit * view.unit];
            Emitter::Positional(Positional {
                position: view.view_point(position),
                attenuation,
                over_squared_range: (view.unit / light.range) * (view.unit / light.range),
                cone,
            })
        });
        let [color, specular, ambient] =
            [light.color, light.specular.unwrap_or(light.color), light.ambient].map(|color| color * light.intensity);
        Self { source, color, specular, ambient, has_ambient: ambient != Vec3::ZERO, shadow }
    }

    /// Whether any of the light may reach into a sphere. Outside its cone, a spot light adds exactly nothing.
    #[inline]
    pub(crate) fn may_light(&self, sphere: impl FnOnce() -> BoundingSphere) -> bool {
        /// Covers the rounding of the cone's cosine.
        const MARGIN: f32 = 2e-3;
        let Emitter::Positional(Positional { position, cone: Some(cone), .. }) = self.source else { return true };
        let sphere = sphere();
        let (to_light, (sine, cosine)) = (position - sphere.center, cone.outer);
        let (along, across) = (to_light.dot(cone.backward), to_light.cross(cone.backward).length());
        across * cosine - along * sine < sphere.radius + MARGIN * to_light.length()
    }

    /// What is left of the light in full shadow.
    pub(crate) fn ambient_alone(&self) -> Self {
        Self { color: Vec3::ZERO, specular: Vec3::ZERO, ..*self }
    }

    /// The part of the light that a shadow can take away.
    pub(crate) fn direct_alone(&self) -> Self {
        Self { ambient: Vec3::ZERO, has_ambient: false, ..*self }
    }
}

/// A sphere in view space.
#[derive(Clone, Copy)]
pub(crate) struct BoundingSphere {
    center: Vec3,
    radius: f32,
}

impl BoundingSphere {
    /// A sphere around what a tile shows between two distances.
    pub(crate) fn around_tile(view: &View, corner: UVec2, distances: [f32; 2]) -> Self {
        let ray = |pixel: UVec2| (pixel.as_vec2() - view.lens.center) / view.lens.focal;
        let rays = [ray(corner), ray(corner + TILE_SIZE as u32)];
        let points = distances.map(|z| rays.map(|ray| (ray * if view.lens.perspective { z } else { 1.0 }).extend(z)));
        let bounds = Bounds::around(points.into_iter().flatten());
        Self { center: bounds.center(), radius: bounds.half_size().length() }
    }
}
