//! A physical material's layers, from the base outwards. Those that it lacks are skipped.

use fearless_simd_macros::simd;
use glam::Vec3;
use rastile_math::simd::*;
use rastile_scene::{MapRole, Physical};

use super::{
    layer::Layer,
    point::{Point, RED},
};
use crate::{
    context::Context,
    packet::{Channel, Packet},
    state::axes_of,
    texture::sampler::Samples,
};

impl Context<'_> {
    /// Gives a clearcoat its normals. This comes before the normal map, which lies under the clearcoat.
    #[inline(always)]
    pub(crate) fn find_clearcoat_normals<S: Simd>(&self, simd: S, samples: &[Samples], packets: &mut [Packet]) {
        let Some(physical) = self.state.physical.filter(|physical| physical.clearcoat > 0.0) else { return };
        packets.iter_mut().for_each(|packet| packet.clearcoat_normal = packet.normal);
        if let Some((channels, map)) =
            self.state.map(MapRole::ClearcoatNormal).zip(physical.maps.get(&MapRole::ClearcoatNormal))
        {
            let axes = axes_of(map) * physical.clearcoat_normal_scale;
            self.apply_normal_map(simd, channels.stored(samples), Some(axes), packets);
            packets.iter_mut().for_each(|packet| std::mem::swap(&mut packet.normal, &mut packet.clearcoat_normal));
        }
    }

    /// Sets one of `colors` for each packet.
    #[simd]
    #[inline(never)]
    pub(crate) fn shade_physical<S: Simd>(
        &self,
        simd: S,
        physical: &Physical,
        packets: &[Packet],
        samples: &[Samples],
        lit: &[Channel],
        colors: &mut [[Lanes<f32>; 3]],
    ) {
        align_stack();
        let emissive = self.state.material.emissive;
        for (index, (packet, stored)) in packets.iter().zip(colors).enumerate() {
            let point = Point { simd, context: self, index, packet, samples, lit };
            let (to_eye, occlusion) = (point.toward_eye(), point.occlusion());
            let mut base = Layer::base(&point, physical, to_eye);
            let mut color = Vec3s::splat(simd, Vec3::ZERO);
            if physical.transmission > 0.0 {
                let passing = base.diffuse * point.number(physical.transmission, MapRole::Transmission, RED).min(1.0);
                color = passing * point.transmitted(simd, physical, &base, to_eye);
                base.diffuse = base.diffuse - passing;
            }
            color = color + base.reflected(simd, &point, to_eye, occlusion);
            if physical.sheen_color != Vec3::ZERO {
                color = point.with_sheen(simd, physical, (&base, color), to_eye, occlusion);
            }
            if emissive != Vec3::ZERO {
                color = color + point.color(emissive, MapRole::Emissive);
            }
            if physical.clearcoat > 0.0 {
                let coat = Layer::clearcoat(&point, physical, to_eye);
                let coated =
                    coat.reflected(simd, &point, to_eye, occlusion).add_scaled(color, -coat.specular_albedo().x + 1.0);
                color = color.lerp(coated, point.number(physical.clearcoat, MapRole::Clearcoat, RED).min(1.0));
            }
            color.store(stored);
        }
    }
}
