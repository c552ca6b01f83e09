//! Summing the lights at a batch: Lambert's cosine, and the highlights of Phong (1975) and Blinn (1977).

use fearless_simd_macros::simd;
use glam::Vec3;
use rastile_math::simd::*;

use super::{
    specular::{Highlight, SpecularModel},
    view_light::{Emitter, Positional, ViewLight},
};
use crate::{
    packet::{BATCH, Packet},
    shadow::face::TileShadowState,
};

/// One light's term in the sums.
#[derive(Clone, Copy)]
pub(crate) struct LightTerm {
    pub(crate) light: ViewLight,
    /// The position in [`LightSum::lit`] of the light's shadow factors, or `None` if nothing shadows it.
    pub(crate) shadow: Option<usize>,
}

impl LightTerm {
    /// What is left of a light in a tile, given what each shadow does to the whole tile.
    #[inline]
    pub(crate) fn in_tile(light: &ViewLight, shadow_states: &[TileShadowState]) -> Option<Self> {
        match light.shadow.map_or(TileShadowState::Lit, |shadow| shadow_states[shadow]) {
            TileShadowState::Lit => Some(Self::unshadowed(*light)),
            TileShadowState::Partial => Some(Self { light: *light, shadow: light.shadow }),
            TileShadowState::Shadowed => light.has_ambient.then(|| Self::unshadowed(light.ambient_alone())),
        }
    }

    pub(crate) fn unshadowed(light: ViewLight) -> Self {
        Self { light, shadow: None }
    }
}

/// What is summed at each pixel.
pub(crate) struct LightSum<'a> {
    pub(crate) ambient: Vec3,
    pub(crate) terms: &'a [LightTerm],
    /// Shadow factors: for each shadow, each pixel's share of the light.
    pub(crate) lit: &'a [[Lanes<f32>; BATCH]],
    pub(crate) specular_model: SpecularModel,
}

const MATT: u8 = 0;
const BLINN: u8 = 1;
const PHONG: u8 = 2;

impl LightSum<'_> {
    /// Sets each packet's diffuse and specular light.
    #[simd]
    #[inline(never)]
    pub(crate) fn accumulate<S: Simd>(&self, simd: S, packets: &mut [Packet]) {
        align_stack();
        match self.specular_model {
            SpecularModel::None => self.accumulate_for::<S, MATT>(simd, Highlight::default(), packets),
            SpecularModel::Blinn(highlight) => self.accumulate_for::<S, BLINN>(simd, highlight, packets),
            SpecularModel::Phong(highlight) => self.accumulate_for::<S, PHONG>(simd, highlight, packets),
        }
    }

    #[inline(always)]
    fn accumulate_for<S: Simd, const MODEL: u8>(&self, simd: S, highlight: Highlight, packets: &mut [Packet]) {
        // A light that has a position is one long chain of dependent steps, and two chains side by side keep the CPU
        // busy. Where a vector is several registers, there are that many already.
        let positional = self.terms.iter().filter(|term| matches!(term.light.source, Emitter::Positional(_))).count();
        let paired = if S::f32s::LEN == LANES && positional > 1 { packets.len() / 2 * 2 } else { 0 };
        let (pairs, rest) = packets.split_at_mut(paired);
        for (index, pair) in pairs.as_chunks_mut().0.iter_mut().enumerate() {
            self.accumulate_together::<S, MODEL, 2>(simd, highlight, 2 * index, pair);
        }
        for (index, packet) in rest.iter_mut().enumerate() {
            self.accumulate_together::<S, MODEL, 1>(simd, highlight, paired + index, std::array::from_mut(packet));
        }
    }

    /// Sums the lights at `N` packets side by side, of which the first is number `first` in the batch.
    #[inline(always)]
    fn accumulate_together<S: Simd, const MODEL: u8, const N: usize>(
        &self,
        simd: S,
        highlight: Highlight,
        first: usize,
        packets: &mut [Packet; N],
    ) {
        let (mut surfaces, mut has_highlight) = ([Surface::<S, MODEL>::of(simd, &packets[0]); N], false);
        for nth in 1..N {
            surfaces[nth] = Surface::of(simd, &packets[nth]);
        }
        let (mut diffuse, mut specular) = ([Vec3s::splat(simd, self.ambient); N], [Vec3s::splat(simd, Vec3::ZERO); N]);
        for term in self.terms {
            let (mut incidence, mut shining) =
                (Surface::incidences(&surfaces, &term.light.source, packets), Mask::splat(simd, false));
            for nth in 0..N {
                self.add_diffuse(term, first + nth, &mut incidence[nth], &mut diffuse[nth]);
                let lanes =
                    incidence[nth].alignment.simd_gt(highlight.least_alignment) & incidence[nth].strength.simd_gt(0.0);
                (incidence[nth].attenuation, shining) =
                    (lanes.select(incidence[nth].attenuation, floats(simd, 0.0)), shining | lanes);
            }
            if MODEL != MATT && shining.any_true() {
                has_highlight = true;
                for nth in 0..N {
                    let strength = highlight.at(incidence[nth].alignment) * incidence[nth].attenuation;
                    specular[nth] = specular[nth].add_scaled(Vec3s::splat(simd, term.light.specular), strength);
                }
            }
        }
        for (nth, packet) in packets.iter_mut().enumerate() {
            packet.set_light(diffuse[nth], has_highlight.then_some(specular[nth]));
        }
    }

    /// Scales a light by its shadow factor, and adds its ambient and diffuse parts to `sum`.
    #[inline(always)]
    fn add_diffuse<S: Simd>(
        &self,
        LightTerm { light, shadow }: &LightTerm,
        packet: usize,
        incidence: &mut Incidence<S>,
        sum: &mut Vec3s<S>,
    ) {
        let simd = incidence.attenuation.simd;
        if light.has_ambient {
            *sum = sum.add_scaled(Vec3s::splat(simd, light.ambient), incidence.attenuation);
        }
        if let Some(shadow) = *shadow {
            let lit = self.lit[shadow][packet % BATCH].load(simd);
            (incidence.attenuation, incidence.strength) = (incidence.attenuation * lit, incidence.strength * lit);
        }
        *sum = sum.add_scaled(Vec3s::splat(simd, light.color), incidence.strength);
    }
}

/// How a light that has a position arrives at 16 pixels.
#[derive(Clone, Copy)]
pub(crate) struct Arrival<S: Simd> {
    distance: F32s<S>,
    pub(crate) over_distance: F32s<S>,
    /// What is left of it after its attenuation and its cone.
    pub(crate) attenuation: F32s<S>,
    /// What turns a dot product with the whole way to the light into a cosine times the attenuation.
    attenuation_over_distance: F32s<S>,
}

impl Positional {
    #[inline(always)]
    pub(crate) fn seen_from<S: Simd>(&self, simd: S, packet: &Packet) -> Vec3s<S> {
        Vec3s::splat(simd, self.position) - Vec3s::load(simd, &packet.position)
    }

    #[inline(always)]
    pub(crate) fn arrive<S: Simd>(&self, to_light: Vec3s<S>) -> Arrival<S> {
        /// Keeps a pixel at the light itself finite.
        const LEAST_SQUARED_DISTANCE: f32 = 1e-20;
        let (simd, [constant, linear, quadratic], Vec3s { x, y, z }) = (to_light.x.simd, self.attenuation, to_light);
        let squared = x.fma(x, y.fma(y, z.fma(z, LEAST_SQUARED_DISTANCE)));
        let distance = squared.sqrt();
        // One division gives both reciprocals.
        let falloff = distance.fma(linear, squared.fma(quadratic, constant));
        let mut attenuation_over_distance = floats(simd, 1.0) / (distance * falloff);
        let over_distance = attenuation_over_distance * falloff;
        if self.over_squared_range > 0.0 {
            let share = squared * self.over_squared_range;
            attenuation_over_distance *= share.fma(-share, 1.0).at_least(0.0);
        }
        if let Some(cone) = &self.cone {
            let along = to_light.dot(Vec3s::splat(simd, cone.gain));
            attenuation_over_distance *= along.fma(over_distance, cone.offset).within(0.0, 1.0);
        }
        Arrival {
            distance,
            over_distance,
            attenuation: attenuation_over_distance * distance,
            attenuation_over_distance,
        }
    }
}

/// What every light needs of 16 pixels.
#[derive(Clone, Copy)]
struct Surface<S: Simd, const MODEL: u8> {
    normal: Vec3s<S>,
    /// The direction to the eye, which for Phong is mirrored in the normal.
    view_or_reflected: Vec3s<S>,
    n_dot_v: F32s<S>,
}

/// How a light falls on 16 pixels.
#[derive(Clone, Copy)]
struct Incidence<S: Simd> {
    attenuation: F32s<S>,
    /// The attenuation times max(n·l, 0).
    strength: F32s<S>,
    /// See [`Highlight`].
    alignment: F32s<S>,
}

impl<S: Simd, const MODEL: u8> Surface<S, MODEL> {
    #[inline(always)]
    fn of(simd: S, packet: &Packet) -> Self {
        let (normal, to_eye) = (Vec3s::load(simd, &packet.normal), Vec3s::load(simd, &packet.to_eye));
        let n_dot_v = normal.dot(to_eye);
        let view_or_reflected = if MODEL == PHONG { (-to_eye).add_scaled(normal, n_dot_v * 2.0) } else { to_eye };
        Self { normal, view_or_reflected, n_dot_v }
    }

    #[inline(always)]
    fn incidences<const N: usize>(surfaces: &[Self; N], source: &Emitter, packets: &[Packet; N]) -> [Incidence<S>; N] {
        let (simd, one) = (surfaces[0].n_dot_v.simd, floats(surfaces[0].n_dot_v.simd, 1.0));
        let mut incidence = [Incidence { attenuation: one, strength: one, alignment: one }; N];
        match source {
            Emitter::Directional(direction) => {
                let arrival =
                    Arrival { distance: one, over_distance: one, attenuation: one, attenuation_over_distance: one };
                for nth in 0..N {
                    incidence[nth] = surfaces[nth].incidence(Vec3s::splat(simd, *direction), arrival);
                }
            }
            Emitter::Positional(source) => {
                for nth in 0..N {
                    let to_light = source.seen_from(simd, &packets[nth]);
                    incidence[nth] = surfaces[nth].incidence(to_light, source.arrive(to_light));
                }
            }
        }
        incidence
    }

    /// `to_light` keeps its length, so that the alignment need not wait for the attenuation's quotient.
    #[inline(always)]
    fn incidence(&self, to_light: Vec3s<S>, arrival: Arrival<S>) -> Incidence<S> {
        let (n_dot_l, view_dot_l, distance) =
            (self.normal.dot(to_light), self.view_or_reflected.dot(to_light), arrival.distance);
        let alignment = if MODEL == BLINN {
            // At distance d, Blinn's halfway vector is l + d·v, and its squared length is 2d · (d + l·v).
            let along_normal = self.n_dot_v.fma(distance, n_dot_l);
            along_normal * along_normal.abs() / ((distance + distance) * (distance + view_dot_l))
        } else {
            view_dot_l * arrival.over_distance
        };
        Incidence {
            attenuation: arrival.attenuation,
            strength: n_dot_l.at_least(0.0) * arrival.attenuation_over_distance,
            alignment,
        }
    }
}
