//! The last stage: `emission + albedo · diffuse light + specular colour · specular light`.
//!
//! The sums of light already have the material's own colours in them, so only its maps and the vertices' colours are left.

use fearless_simd_macros::simd;
use glam::Vec3;
use rastile_math::simd::*;
use rastile_scene::{AlphaMode, MapRole};

use crate::{
    context::Context,
    lighting::accumulate::LitPoints,
    packet::{Packet, PacketSet},
    texture::sampler::{MapColors, Samples},
};

/// The light that a batch's pixels send to the eye.
pub(crate) struct Reflected<'a, T> {
    pub(crate) points: &'a [LitPoints<T>],
    /// The steps that have any specular light.
    pub(crate) highlighted: PacketSet,
    /// What the sums have been divided by.
    pub(crate) headroom: u16,
}

impl Context<'_> {
    /// Sets one of `colors` for each step. Without `light`, the surface is unlit.
    #[simd]
    #[inline(never)]
    pub(crate) fn combine<S: Simd, N: Number<Simd = S>>(
        &self,
        simd: S,
        packets: &[Packet],
        samples: &[Samples],
        light: Option<Reflected<N::Stored>>,
        colors: &mut [[N::Stored; 3]],
    ) {
        align_stack();
        let (state, material) = (self.state, self.state.material);
        let [diffuse_map, specular_map, emissive_map] =
            [MapRole::Diffuse, MapRole::Specular, MapRole::Emissive].map(|role| self.map_colors(role, samples));
        let (unlit, emissive) =
            (Vector3::<N>::splat(simd, material.diffuse), Vector3::<N>::splat(simd, material.emissive));
        let emits = state.emits && material.emissive != Vec3::ZERO;
        let (points, highlighted, headroom) =
            light.map_or((&[][..], 0, 1), |light| (light.points, light.highlighted, light.headroom));
        let gain = N::gain(simd, headroom);
        for (step, stored) in colors[..packets.len().div_ceil(N::PACKETS)].iter_mut().enumerate() {
            let diffuse = if let Some(point) = points.get(step) { Vector3::load(simd, &point.diffuse) } else { unlit };
            let mut color = mapped(diffuse, diffuse_map, step);
            if state.has_colors {
                let [first, last] = N::packets_of(step, packets.len()).map(|packet| &packets[packet]);
                color = color * Vector3::from_floats(tint_for::<N>(simd, first), tint_for::<N>(simd, last));
            }
            if highlighted >> step & 1 == 1 {
                color = color + mapped(Vector3::load(simd, &points[step].specular), specular_map, step);
            }
            if headroom > 1 {
                color = Vector3::new(color.x.amplified(gain), color.y.amplified(gain), color.z.amplified(gain));
            }
            if emits {
                color = color + mapped(emissive, emissive_map, step);
            }
            color.store(stored);
        }
    }

    /// One of the material's maps, if the state reads it.
    #[inline(always)]
    pub(crate) fn map_colors<'a>(&self, role: MapRole, samples: &'a [Samples]) -> Option<MapColors<'a>> {
        self.state.map(role).map(|map| map.colors(samples))
    }

    /// The alpha with which a surface is blended.
    #[inline(always)]
    pub(crate) fn opacity<S: Simd>(&self, simd: S, samples: &[Samples], index: usize, packet: &Packet) -> F32s<S> {
        let blends = self.state.alpha == AlphaMode::Blend;
        let alpha = if blends { self.surface_alpha(simd, samples, index, packet) } else { floats(simd, 1.0) };
        (alpha * self.state.material.opacity).within(0.0, 1.0)
    }

    /// The diffuse map's alpha times the vertices'.
    #[inline(always)]
    pub(crate) fn surface_alpha<S: Simd>(
        &self,
        simd: S,
        samples: &[Samples],
        index: usize,
        packet: &Packet,
    ) -> F32s<S> {
        let of_map = match self.state.map(MapRole::Diffuse).and_then(|map| map.alpha(samples)) {
            Some(alpha) => F32s::from_fixed(simd, alpha, index),
            None => floats(simd, 1.0),
        };
        if self.state.has_colors { of_map * packet.tint[3].load(simd) } else { of_map }
    }
}

/// Colours times a map's, if there is one.
#[inline(always)]
pub(crate) fn mapped<N: Number>(color: Vector3<N>, map: Option<MapColors>, step: usize) -> Vector3<N> {
    match map {
        Some(map) => color * map.at::<N>(color.x.level(), step),
        None => color,
    }
}

/// A packet's vertex colours. A pixel's centre may lie outside its triangle, so for 16 bits they are held in range.
#[inline(always)]
pub(crate) fn tint_for<N: Number>(simd: N::Simd, packet: &Packet) -> Vec3s<N::Simd> {
    let tint = Vec3s::new(packet.tint[0].load(simd), packet.tint[1].load(simd), packet.tint[2].load(simd));
    if N::PACKETS > 1 { tint.saturate() } else { tint }
}
