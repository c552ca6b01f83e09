//! One packet of a physical surface: each property is the material's factor times a channel of a map.

use glam::Vec3;
use rastile_math::simd::*;
use rastile_scene::{MapRole, Physical};

use crate::{
    combine::{mapped, tint_for},
    context::Context,
    lighting::{accumulate::arrival, view_light::LightTerm},
    packet::{Channel, Packet},
    texture::sampler::Samples,
};

/// The channels of a map, as glTF assigns them.
pub(super) const RED: usize = 0;
pub(super) const GREEN: usize = 1;
const BLUE: usize = 2;
pub(super) const ALPHA: usize = 3;

pub(crate) struct Point<'a, S: Simd> {
    pub(crate) simd: S,
    pub(crate) context: &'a Context<'a>,
    /// The packet's position in its batch.
    pub(crate) index: usize,
    pub(crate) packet: &'a Packet,
    pub(crate) samples: &'a [Samples],
    /// The batch's shadow factors.
    pub(crate) lit: &'a [Channel],
}

/// How one light arrives.
pub(super) struct Incident<S: Simd> {
    pub(super) direction: Vec3s<S>,
    /// What its attenuation and its cone leave of it.
    pub(super) share: F32s<S>,
    /// What its shadow leaves too.
    pub(super) lit: F32s<S>,
}

impl<S: Simd> Point<'_, S> {
    /// `factor` times one channel of a map, if the material has it.
    #[inline(always)]
    pub(super) fn number(&self, factor: f32, role: MapRole, channel: usize) -> F32s<S> {
        let stored = self.context.state.map(role).and_then(|map| match channel {
            ALPHA => map.alpha(self.samples),
            _ => Some(map.stored(self.samples)[channel]),
        });
        match stored {
            Some(stored) => F32s::from_fixed(self.simd, stored, self.index) * factor,
            None => floats(self.simd, factor),
        }
    }

    /// `factor` times a map's colour, if the material has it.
    #[inline(always)]
    pub(super) fn color(&self, factor: Vec3, role: MapRole) -> Vec3s<S> {
        mapped(Vec3s::splat(self.simd, factor), self.context.map_colors(role, self.samples), self.index)
    }

    #[inline(always)]
    pub(super) fn base_color(&self) -> Vec3s<S> {
        let state = self.context.state;
        let color = self.color(state.material.diffuse, MapRole::Diffuse);
        if state.has_colors { color * tint_for::<F32s<S>>(self.simd, self.packet) } else { color }
    }

    #[inline(always)]
    pub(crate) fn metallic(&self, physical: &Physical) -> F32s<S> {
        self.number(physical.metallic, MapRole::Metallic, BLUE).within(0.0, 1.0)
    }

    #[inline(always)]
    pub(crate) fn roughness(&self, physical: &Physical) -> F32s<S> {
        match self.context.state.map(MapRole::Glossiness) {
            Some(_) => -self.number(1.0 - physical.roughness, MapRole::Glossiness, ALPHA) + 1.0,
            None => self.number(physical.roughness, MapRole::Roughness, GREEN),
        }
        .within(0.0, 1.0)
    }

    /// The share of the surroundings' light that the occlusion map and the geometry let through.
    #[inline(always)]
    pub(crate) fn occlusion(&self) -> F32s<S> {
        let (state, lights) = (self.context.state, self.context.lights);
        let strength = state.physical.map_or(0.0, |physical| physical.occlusion_strength);
        let of_map = self.number(strength, MapRole::Occlusion, RED) + (1.0 - strength);
        match lights.occlusion.filter(|_| state.is_occluded) {
            // A baked map has the same creases in it, so the darker of the two counts.
            Some(image) => of_map.min(image.at(self.simd, lights.view, lights.crop, self.packet)),
            None => of_map,
        }
    }

    #[inline(always)]
    pub(crate) fn toward_eye(&self) -> Vec3s<S> {
        self.packet.pixels.directions_to_eye(self.simd, self.context.lights.view)
    }

    #[inline(always)]
    pub(super) fn incident(&self, term: &LightTerm) -> Incident<S> {
        let (direction, share) = arrival(&term.light, &self.packet.position, self.simd);
        Incident {
            direction,
            share,
            lit: share * self.context.shadow_factor(self.simd, self.lit, term.shadow, self.index),
        }
    }
}
