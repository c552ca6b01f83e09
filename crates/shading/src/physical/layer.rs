//! One layer of a surface: a specular lobe, over a diffuse one that gets what the first does not reflect.

use fearless_simd_macros::simd;
use glam::Vec3;
use rastile_math::simd::*;
use rastile_scene::{MapRole, Physical};

use super::{
    microfacet::{Albedo, LEAST_COSINE, lobe, schlick},
    point::{ALPHA, GREEN, Point},
};

pub(super) struct Layer<S: Simd> {
    pub(super) normal: Vec3s<S>,
    pub(super) n_dot_v: F32s<S>,
    roughness: F32s<S>,
    /// The specular lobe's reflectance head on, and at a grazing angle.
    reflectance: Vec3s<S>,
    grazing: F32s<S>,
    albedo: Albedo<S>,
    /// What multiplies the lobe, for the light that bounces between facets.
    boost: Vec3s<S>,
    pub(super) diffuse: Vec3s<S>,
}

impl<S: Simd> Layer<S> {
    /// A bare lobe, whose reflectances are yet to be set.
    #[inline(always)]
    fn new(point: &Point<S>, normal: &[Lanes<f32>; 3], to_eye: Vec3s<S>, roughness: F32s<S>) -> Self {
        let (simd, black) = (point.simd, Vec3s::splat(point.simd, Vec3::ZERO));
        let (normal, roughness) = (Vec3s::load(simd, normal), roughness.max(point.packet.least_roughness.load(simd)));
        let n_dot_v = normal.dot(to_eye).within(LEAST_COSINE, 1.0);
        let albedo = Albedo::new(n_dot_v, roughness * roughness);
        Self {
            normal,
            n_dot_v,
            roughness,
            reflectance: black,
            grazing: floats(simd, 1.0),
            albedo,
            boost: black,
            diffuse: black,
        }
    }

    /// The metal or the dielectric.
    #[inline(always)]
    pub(super) fn base(point: &Point<S>, physical: &Physical, to_eye: Vec3s<S>) -> Self {
        let mut layer = Self::new(point, &point.packet.normal, to_eye, point.roughness(physical));
        let (color, mut metallic) = (point.base_color(), floats(point.simd, 0.0));
        let tint = physical.reflectance.unwrap_or(physical.specular_color * physical.dielectric_reflectance());
        layer.reflectance = point.color(tint, MapRole::SpecularColor).saturate();
        if physical.reflectance.is_none() {
            layer.grazing = point.number(physical.specular, MapRole::SpecularStrength, ALPHA);
            (layer.reflectance, metallic) = (layer.reflectance * layer.grazing, point.metallic(physical));
        }
        let strongest = layer.reflectance.max_element();
        let passing = layer.albedo.of(strongest, layer.grazing).fma(-layer.albedo.boost(strongest), 1.0);
        // A metal reflects so much more than a dielectric that a little of it decides the colour of the bounces.
        layer.boost = layer.albedo.boosts(layer.reflectance.lerp(color, (metallic * 8.0).min(1.0)));
        layer.diffuse = color * passing.fma(-metallic, passing);
        layer.reflectance = layer.reflectance.lerp(color, metallic);
        layer.grazing = metallic.fma(-layer.grazing + 1.0, layer.grazing);
        layer
    }

    /// The varnish, whose index of refraction is 1.5.
    #[inline(always)]
    pub(super) fn clearcoat(point: &Point<S>, physical: &Physical, to_eye: Vec3s<S>) -> Self {
        const REFLECTANCE: Vec3 = Vec3::splat(0.04);
        let roughness = point.number(physical.clearcoat_roughness, MapRole::ClearcoatRoughness, GREEN).within(0.0, 1.0);
        let layer = Self::new(point, &point.packet.clearcoat_normal, to_eye, roughness);
        let reflectance = Vec3s::splat(point.simd, REFLECTANCE);
        Self { reflectance, boost: layer.albedo.boosts(reflectance), ..layer }
    }

    /// The share of even light that the specular lobe reflects.
    #[inline(always)]
    pub(super) fn specular_albedo(&self) -> Vec3s<S> {
        let (albedo, Vec3s { x, y, z }) = (&self.albedo, self.reflectance);
        Vec3s::new(albedo.of(x, self.grazing), albedo.of(y, self.grazing), albedo.of(z, self.grazing)) * self.boost
    }

    /// What the layer sends to the eye, of the surroundings and of every light.
    #[simd]
    #[inline(never)]
    pub(super) fn reflected(&self, simd: S, point: &Point<S>, to_eye: Vec3s<S>, occlusion: F32s<S>) -> Vec3s<S> {
        /// A light is a point, so in a perfect mirror it would have no size. This α gives it that of a small lamp.
        const LEAST_ALPHA: f32 = 0.004;
        align_stack();
        let surroundings = &point.context.lights.surroundings;
        let mirrored = surroundings.reflection(simd, self.normal, to_eye, self.roughness) * self.specular_albedo();
        let mut color = mirrored.add_product(surroundings.irradiance(simd, self.normal), self.diffuse) * occlusion;
        let alpha = (self.roughness * self.roughness).max(LEAST_ALPHA);
        for term in point.context.terms {
            let (light, incident) = (&term.light, point.incident(term));
            if light.has_ambient {
                color = color.add_scaled(self.diffuse * Vec3s::splat(simd, light.ambient), incident.share * occlusion);
            }
            let n_dot_l = self.normal.dot(incident.direction).at_least(0.0);
            if !(n_dot_l * incident.lit).simd_gt(0.0).any_true() {
                continue;
            }
            let halfway = incident.direction + to_eye;
            let (squared_length, across) = (halfway.dot(halfway).at_least(1e-12), self.normal.cross(halfway));
            let shine =
                lobe(alpha, (across.dot(across) / squared_length).min(1.0), n_dot_l, self.n_dot_v) * incident.lit;
            let fresnel = self.reflectance.lerp(Vec3s::grey(self.grazing), schlick(squared_length.sqrt() * 0.5));
            color = color
                .add_scaled(self.diffuse * Vec3s::splat(simd, light.color), n_dot_l * incident.lit)
                .add_scaled(fresnel * self.boost * Vec3s::splat(simd, light.specular), shine);
        }
        color
    }
}
