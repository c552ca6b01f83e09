//! Summing the lights at a batch: Lambert's cosine, and the highlights of Phong (1975) and Blinn (1977).

use fearless_simd_macros::simd;
use glam::Vec3;
use rastile_math::simd::*;
use rastile_scene::Shading;

use crate::{
    batch::{BATCH, Packet},
    lights::{Positional, Source, ViewLight},
    recipe::Recipe,
    shadow::Verdict,
};

/// How a surface reflects.
#[derive(Clone, Copy)]
pub(crate) enum Finish {
    Matt,
    /// By the angle between the normal and the direction halfway from the light to the eye.
    Blinn(Highlight),
    /// By the angle between the eye and the light's reflection.
    Phong(Highlight),
}

/// A power of an *alignment*. For Phong that is a cosine; for Blinn it is a cosine's square, which needs no root.
#[derive(Clone, Copy, Default)]
pub(crate) struct Highlight {
    exponent: f32,
    /// Up to this alignment the highlight is taken to be 0, which spares most packets the power.
    least_alignment: f32,
}

impl Finish {
    pub(crate) fn of(recipe: &Recipe) -> Self {
        match (recipe.glossy, recipe.shading) {
            (false, _) => Self::Matt,
            (true, Shading::Phong) => Self::Phong(recipe.highlight),
            (true, _) => Self::Blinn(recipe.highlight),
        }
    }
}

impl Highlight {
    pub(crate) fn new(shininess: f32, shading: Shading) -> Self {
        /// A highlight is dropped where it is under 2 to minus this: a fifth of the darkest 8-bit level.
        const FAINT_OCTAVES: f32 = 14.0;
        // With no shininess, a highlight is 1 even where its cosine is 0.
        let exponent = shininess.max(0.0) * if shading == Shading::Phong { 1.0 } else { 0.5 };
        let least_alignment = if exponent > 0.0 { libm::exp2f(-FAINT_OCTAVES / exponent) } else { f32::MIN };
        Self { exponent, least_alignment }
    }

    /// 2^(exponent · log₂ alignment), to 0.4%. Each function is the exponent's bits and a short polynomial.
    #[inline(always)]
    fn at<S: Simd>(self, alignment: F32s<S>) -> F32s<S> {
        const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
        const EXPONENT_BIAS: f32 = (f32::MAX_EXP - 1) as f32;
        // The mantissa is taken in (½, 1], so that the logarithm is relatively exact near 1, where highlights are.
        let bits = alignment.within(self.least_alignment.max(f32::MIN_POSITIVE), 1.0).int_bits();
        let exponent = (bits - 0.5f32.next_up().to_bits() as i32) >> MANTISSA_BITS;
        let shortfall = floats(alignment.simd, 1.0) - (bits - (exponent << MANTISSA_BITS)).float_bits();
        let log = shortfall.fma(polynomial(shortfall, [-1.446_019_3, -0.610_943, -0.975_667_56]), exponent.float());
        let biased = log.fma(self.exponent, EXPONENT_BIAS);
        // A float's bits are linear between powers of two, where 2^x sags. The parabola takes that out.
        let fraction = biased - biased.floor();
        let sagged = fraction.fma(fraction, -fraction).fma(0.339_77, biased);
        (sagged * (1 << MANTISSA_BITS) as f32).truncated().float_bits()
    }
}

/// One light's term in the sums.
#[derive(Clone, Copy)]
pub(crate) struct Term {
    pub(crate) light: ViewLight,
    /// Which of [`Sums::lit`] says how much of it arrives, unless all does.
    pub(crate) shadow: Option<usize>,
}

impl Term {
    /// What is left of a light under the shadows' verdicts on a tile, if anything.
    #[inline]
    pub(crate) fn under(light: &ViewLight, verdicts: &[Verdict]) -> Option<Self> {
        match light.shadow.map_or(Verdict::Lit, |shadow| verdicts[shadow]) {
            Verdict::Lit => Some(Self::unshadowed(*light)),
            Verdict::Mixed => Some(Self { light: *light, shadow: light.shadow }),
            Verdict::Dark => light.has_ambient.then(|| Self::unshadowed(light.ambient_alone())),
        }
    }

    pub(crate) fn unshadowed(light: ViewLight) -> Self {
        Self { light, shadow: None }
    }
}

/// What is summed at each pixel.
pub(crate) struct Sums<'a> {
    pub(crate) ambient: Vec3,
    pub(crate) terms: &'a [Term],
    /// For some shadows, each pixel's share of the light.
    pub(crate) lit: &'a [[Lanes<f32>; BATCH]],
    pub(crate) finish: Finish,
}

const MATT: u8 = 0;
const BLINN: u8 = 1;
const PHONG: u8 = 2;

impl Sums<'_> {
    /// Sets each packet's diffuse and specular light.
    #[simd]
    #[inline(never)]
    pub(crate) fn find<S: Simd>(&self, simd: S, packets: &mut [Packet]) {
        match self.finish {
            Finish::Matt => self.find_for::<S, MATT>(simd, Highlight::default(), packets),
            Finish::Blinn(highlight) => self.find_for::<S, BLINN>(simd, highlight, packets),
            Finish::Phong(highlight) => self.find_for::<S, PHONG>(simd, highlight, packets),
        }
    }

    #[inline(always)]
    fn find_for<S: Simd, const FINISH: u8>(&self, simd: S, highlight: Highlight, packets: &mut [Packet]) {
        // A light that has a position is one long chain of dependent steps, and two chains side by side keep the CPU
        // busy. Where a vector is several registers, there are that many already.
        let positional = self.terms.iter().filter(|term| matches!(term.light.source, Source::Positional(_))).count();
        let paired = if S::f32s::LEN == LANES && positional > 1 { packets.len() / 2 * 2 } else { 0 };
        let (pairs, rest) = packets.split_at_mut(paired);
        for (index, pair) in pairs.as_chunks_mut().0.iter_mut().enumerate() {
            self.find_together::<S, FINISH, 2>(simd, highlight, 2 * index, pair);
        }
        for (index, packet) in rest.iter_mut().enumerate() {
            self.find_together::<S, FINISH, 1>(simd, highlight, paired + index, std::array::from_mut(packet));
        }
    }

    /// Sums the lights at `N` packets side by side, of which the first is number `first` in the batch.
    #[inline(always)]
    fn find_together<S: Simd, const FINISH: u8, const N: usize>(
        &self,
        simd: S,
        highlight: Highlight,
        first: usize,
        packets: &mut [Packet; N],
    ) {
        let (mut surfaces, mut shines) = ([Surface::<S, FINISH>::of(simd, &packets[0]); N], false);
        for nth in 1..N {
            surfaces[nth] = Surface::of(simd, &packets[nth]);
        }
        let (mut diffuse, mut specular) = ([Vec3s::splat(simd, self.ambient); N], [Vec3s::splat(simd, Vec3::ZERO); N]);
        for term in self.terms {
            let (mut met, mut shining) =
                (Surface::meet(&surfaces, &term.light.source, packets), Mask::splat(simd, false));
            for nth in 0..N {
                self.scatter(term, first + nth, &mut met[nth], &mut diffuse[nth]);
                let lanes = met[nth].alignment.simd_gt(highlight.least_alignment) & met[nth].strength.simd_gt(0.0);
                (met[nth].reach, shining) = (lanes.select(met[nth].reach, floats(simd, 0.0)), shining | lanes);
            }
            if FINISH != MATT && shining.any_true() {
                shines = true;
                for nth in 0..N {
                    let strength = highlight.at(met[nth].alignment) * met[nth].reach;
                    specular[nth] = specular[nth].add_scaled(Vec3s::splat(simd, term.light.specular), strength);
                }
            }
        }
        for (nth, packet) in packets.iter_mut().enumerate() {
            packet.set_light(diffuse[nth], shines.then_some(specular[nth]));
        }
    }

    /// Takes a light's shadow out of how it is met, and adds its ambient and diffuse parts to `sum`.
    #[inline(always)]
    fn scatter<S: Simd>(
        &self,
        Term { light, shadow }: &Term,
        packet: usize,
        met: &mut Incidence<S>,
        sum: &mut Vec3s<S>,
    ) {
        let simd = met.reach.simd;
        if light.has_ambient {
            *sum = sum.add_scaled(Vec3s::splat(simd, light.ambient), met.reach);
        }
        if let Some(shadow) = *shadow {
            let lit = self.lit[shadow][packet % BATCH].load(simd);
            (met.reach, met.strength) = (met.reach * lit, met.strength * lit);
        }
        *sum = sum.add_scaled(Vec3s::splat(simd, light.color), met.strength);
    }
}

/// How a light that has a position arrives at 16 pixels.
#[derive(Clone, Copy)]
pub(crate) struct Arrival<S: Simd> {
    distance: F32s<S>,
    pub(crate) over_distance: F32s<S>,
    /// What is left of it after its attenuation and its cone.
    pub(crate) reach: F32s<S>,
    /// What turns a dot product with the whole way to the light into a cosine times the reach.
    reach_over_distance: F32s<S>,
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
        let mut reach_over_distance = floats(simd, 1.0) / (distance * falloff);
        let over_distance = reach_over_distance * falloff;
        if let Some(cone) = &self.cone {
            let along = to_light.dot(Vec3s::splat(simd, cone.gain));
            reach_over_distance *= along.fma(over_distance, cone.offset).within(0.0, 1.0);
        }
        Arrival { distance, over_distance, reach: reach_over_distance * distance, reach_over_distance }
    }
}

/// What every light needs of 16 pixels.
#[derive(Clone, Copy)]
struct Surface<S: Simd, const FINISH: u8> {
    normal: Vec3s<S>,
    /// The direction to the eye, which for Phong is mirrored in the normal.
    other: Vec3s<S>,
    facing_eye: F32s<S>,
}

/// How a light meets 16 pixels.
#[derive(Clone, Copy)]
struct Incidence<S: Simd> {
    reach: F32s<S>,
    /// Its reach times Lambert's cosine.
    strength: F32s<S>,
    /// See [`Highlight`].
    alignment: F32s<S>,
}

impl<S: Simd, const FINISH: u8> Surface<S, FINISH> {
    #[inline(always)]
    fn of(simd: S, packet: &Packet) -> Self {
        let (normal, to_eye) = (Vec3s::load(simd, &packet.normal), Vec3s::load(simd, &packet.to_eye));
        let facing_eye = normal.dot(to_eye);
        let other = if FINISH == PHONG { (-to_eye).add_scaled(normal, facing_eye * 2.0) } else { to_eye };
        Self { normal, other, facing_eye }
    }

    #[inline(always)]
    fn meet<const N: usize>(surfaces: &[Self; N], source: &Source, packets: &[Packet; N]) -> [Incidence<S>; N] {
        let (simd, one) = (surfaces[0].facing_eye.simd, floats(surfaces[0].facing_eye.simd, 1.0));
        let mut met = [Incidence { reach: one, strength: one, alignment: one }; N];
        match source {
            Source::Directional(direction) => {
                let arrival = Arrival { distance: one, over_distance: one, reach: one, reach_over_distance: one };
                for nth in 0..N {
                    met[nth] = surfaces[nth].under(Vec3s::splat(simd, *direction), arrival);
                }
            }
            Source::Positional(source) => {
                for nth in 0..N {
                    let to_light = source.seen_from(simd, &packets[nth]);
                    met[nth] = surfaces[nth].under(to_light, source.arrive(to_light));
                }
            }
        }
        met
    }

    /// `to_light` keeps its length, so that the alignment need not wait for the attenuation's quotient.
    #[inline(always)]
    fn under(&self, to_light: Vec3s<S>, arrival: Arrival<S>) -> Incidence<S> {
        let (facing_light, facing_other, distance) =
            (self.normal.dot(to_light), self.other.dot(to_light), arrival.distance);
        let alignment = if FINISH == BLINN {
            // At distance d, Blinn's halfway vector is l + d·v, and its squared length is 2d · (d + l·v).
            let along_normal = self.facing_eye.fma(distance, facing_light);
            along_normal * along_normal.abs() / ((distance + distance) * (distance + facing_other))
        } else {
            facing_other * arrival.over_distance
        };
        Incidence {
            reach: arrival.reach,
            strength: facing_light.at_least(0.0) * arrival.reach_over_distance,
            alignment,
        }
    }
}
