//! The light from all around: the environment and the ambient light, in view space.

use fearless_simd_macros::simd;
use glam::{Mat3A, Vec3};
use rastile_math::{View, simd::*};
use rastile_scene::{Environment, Scene, prepared::Irradiance};

pub(crate) struct Surroundings<'a> {
    ambient: Vec3,
    environment: Option<PlacedEnvironment<'a>>,
}

struct PlacedEnvironment<'a> {
    environment: &'a Environment,
    view_from_map: Mat3A,
    /// It has the ambient light in it.
    irradiance: Irradiance,
}

impl<'a> Surroundings<'a> {
    pub(super) const DARKNESS: Self = Self { ambient: Vec3::ZERO, environment: None };

    pub(super) fn new(scene: &'a Scene, view: &View) -> Self {
        let place = |environment: &'a Environment| {
            let view_from_map = view.rotation * environment.world_from_map();
            let irradiance = environment.map.irradiance().placed(view_from_map, environment.intensity, scene.ambient);
            PlacedEnvironment { environment, view_from_map, irradiance }
        };
        Self { ambient: scene.ambient, environment: scene.environment.as_ref().map(place) }
    }

    /// What a white matt surface shows.
    #[inline(always)]
    pub(crate) fn irradiance<S: Simd>(&self, simd: S, normal: Vec3s<S>) -> Vec3s<S> {
        match &self.environment {
            Some(placed) => placed.irradiance.at(normal),
            None => Vec3s::splat(simd, self.ambient),
        }
    }

    /// What a perfect mirror of some roughness shows.
    #[inline(always)]
    pub(crate) fn reflection<S: Simd>(
        &self,
        simd: S,
        normal: Vec3s<S>,
        to_eye: Vec3s<S>,
        roughness: F32s<S>,
    ) -> Vec3s<S> {
        let mirrored = (-to_eye).add_scaled(normal, normal.dot(to_eye) * 2.0);
        // A wide lobe is cut off by the surface, so its middle leans towards the normal.
        let alpha = roughness * roughness;
        self.blurred(simd, mirrored.lerp(normal, alpha * alpha), roughness)
    }

    /// The mean light in a lobe of some roughness round directions of any length.
    #[simd]
    #[inline(never)]
    pub(crate) fn blurred<S: Simd>(&self, simd: S, direction: Vec3s<S>, roughness: F32s<S>) -> Vec3s<S> {
        align_stack();
        let ambient = Vec3s::splat(simd, self.ambient);
        let Some(PlacedEnvironment { environment, view_from_map, .. }) = &self.environment else { return ambient };
        let light = environment.map.reflection(direction.rotate_inverse(view_from_map), roughness);
        ambient.add_scaled(light, floats(simd, environment.intensity))
    }

    /// Whether the environment shows behind the scene.
    pub(crate) fn is_visible(&self) -> bool {
        self.environment.as_ref().is_some_and(|placed| placed.environment.background)
    }

    /// The environment itself, as pixels that span `pixel_angle` radians see it along some rays.
    #[inline(always)]
    pub(crate) fn seen_along<S: Simd>(&self, simd: S, rays: Vec3s<S>, pixel_angle: f32) -> Vec3s<S> {
        let Some(PlacedEnvironment { environment, view_from_map, .. }) = &self.environment else {
            return Vec3s::splat(simd, Vec3::ZERO);
        };
        environment.map.radiance(rays.rotate_inverse(view_from_map), pixel_angle) * floats(simd, environment.intensity)
    }
}
