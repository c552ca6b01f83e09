//! The environment and ambient occlusion, on materials that are not physical.
//!
//! A highlight is taken to be the reflection of a light in a rough mirror. Its width gives the roughness, and its width
//! and its peak give the reflectance, so the environment's lamps look as bright in it as the scene's own do.

use fearless_simd_macros::simd;
use rastile_math::simd::*;
use rastile_scene::Physical;

use super::point::Point;
use crate::{
    context::Context,
    lighting::accumulate::LitPoints,
    packet::{Packet, PacketSet},
    state::LightingRate,
};

impl Context<'_> {
    /// Adds the environment to the sums of light, which hold the ambient light already, and occludes both. Returns the
    /// packets whose specular sums it has added to.
    #[simd]
    #[inline(never)]
    pub(crate) fn add_surroundings<S: Simd>(
        &self,
        simd: S,
        packets: &[Packet],
        points: &mut [LitPoints<Lanes<f32>>],
    ) -> PacketSet {
        align_stack();
        let (state, surroundings) = (self.state, &self.lights.surroundings);
        let (material, ambient) = (state.material, Vec3s::splat(simd, self.lights.ambient));
        let reflectance = Vec3s::splat(simd, material.specular * Physical::reflectance_of(material.shininess));
        let roughness = Physical::roughness_of(material.shininess);
        let has_specular_sum =
            state.glossy && (state.lighting == LightingRate::PerPixel || state.vertex_components() > 1);
        for (index, (packet, sums)) in packets.iter().zip(points).enumerate() {
            let point = Point { simd, context: self, index, packet, samples: &[], lit: &[] };
            let (normal, occlusion) = (Vec3s::load(simd, &packet.normal), point.occlusion());
            let gained = surroundings.irradiance(simd, normal) * occlusion - ambient;
            Vec3s::load(simd, &sums.diffuse)
                .add_product(gained, Vec3s::splat(simd, material.diffuse))
                .store(&mut sums.diffuse);
            if state.glossy {
                let roughness = packet.least_roughness.load(simd).max(roughness);
                let mirrored = surroundings.reflection(simd, normal, point.toward_eye(), roughness) - ambient;
                let sum = if has_specular_sum { &mut sums.specular } else { &mut sums.diffuse };
                Vec3s::load(simd, sum).add_scaled(mirrored * reflectance, occlusion).store(sum);
            }
        }
        if has_specular_sum { PacketSet::MAX } else { 0 }
    }
}
