//! Adding one light to a batch: Lambert's cosine, and the highlights of Phong (1975) and Blinn (1977).

use fearless_simd_macros::simd;
use glam::Vec3;
use rastile_math::{grid::set_bits, simd::*};
use rastile_scene::Shading;

use crate::{
    batch::{BATCH, Packet, PacketSet},
    lights::{Positional, Source, ViewLight},
    recipe::Recipe,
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

#[derive(Clone, Copy)]
pub(crate) struct Highlight {
    shininess: f32,
    /// Up to this cosine the highlight is taken to be 0, which spares most packets the power.
    least_cosine: f32,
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
    pub(crate) fn new(shininess: f32) -> Self {
        /// A highlight is dropped where it is under 2 to minus this: a fifth of the darkest 8-bit level.
        const FAINT_OCTAVES: f32 = 14.0;
        // With no shininess, a highlight is 1 even where its cosine is 0.
        let shininess = shininess.max(0.0);
        let least_cosine = if shininess > 0.0 { libm::exp2f(-FAINT_OCTAVES / shininess) } else { f32::MIN };
        Self { shininess, least_cosine }
    }

    /// 2^(shininess · log₂ cosine), to 0.4%. Each function is the exponent's bits and a short polynomial.
    #[inline(always)]
    fn at<S: Simd>(self, cosine: F32s<S>) -> F32s<S> {
        const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
        const EXPONENT_BIAS: f32 = (f32::MAX_EXP - 1) as f32;
        // The mantissa is taken in (½, 1], so that the logarithm is relatively exact near 1, where highlights are.
        let bits = cosine.int_bits();
        let exponent = (bits - 0.5f32.next_up().to_bits() as i32) >> MANTISSA_BITS;
        let shortfall = floats(cosine.simd, 1.0) - (bits - (exponent << MANTISSA_BITS)).float_bits();
        let log = shortfall.fma(polynomial(shortfall, [-1.446_019_3, -0.610_943, -0.975_667_56]), exponent.float());
        let biased = log.fma(self.shininess, EXPONENT_BIAS);
        // A float's bits are linear between powers of two, where 2^x sags. The parabola takes that out.
        let fraction = biased - biased.floor();
        let sagged = fraction.fma(fraction, -fraction).fma(0.339_77, biased);
        (sagged * (1 << MANTISSA_BITS) as f32).truncated().float_bits()
    }
}

/// Starts each packet's sums.
#[inline(always)]
pub(crate) fn begin<S: Simd>(simd: S, ambient: Vec3, finish: &Finish, packets: &mut [Packet]) {
    for packet in packets {
        Vec3s::splat(simd, ambient).store(&mut packet.diffuse);
        if !matches!(finish, Finish::Matt) {
            Vec3s::splat(simd, Vec3::ZERO).store(&mut packet.specular);
            packet.facing_eye.store(Vec3s::load(simd, &packet.normal).dot(Vec3s::load(simd, &packet.to_eye)));
        }
    }
}

/// Adds a light to each packet's sums. `lit` is each pixel's share that no shadow hides, or `None` for all of it.
#[simd]
#[inline(never)]
pub(crate) fn add_light<S: Simd>(
    simd: S,
    light: &ViewLight,
    lit: Option<&[Lanes<f32>; BATCH]>,
    finish: &Finish,
    packets: &mut [Packet],
) {
    let reached = match &light.source {
        Source::Directional(_) => (1 << packets.len()) - 1,
        Source::Positional(source) => arrive(simd, source, packets),
    };
    let term = Term { light, lit, reached };
    let shining = match (matches!(light.source, Source::Positional(_)), finish) {
        (false, Finish::Matt) => term.scatter::<S, false, MATT>(simd, 0.0, packets),
        (true, Finish::Matt) => term.scatter::<S, true, MATT>(simd, 0.0, packets),
        (false, Finish::Blinn(highlight)) => term.scatter::<S, false, BLINN>(simd, highlight.least_cosine, packets),
        (true, Finish::Blinn(highlight)) => term.scatter::<S, true, BLINN>(simd, highlight.least_cosine, packets),
        (false, Finish::Phong(highlight)) => term.scatter::<S, false, PHONG>(simd, highlight.least_cosine, packets),
        (true, Finish::Phong(highlight)) => term.scatter::<S, true, PHONG>(simd, highlight.least_cosine, packets),
    };
    let (Finish::Blinn(highlight) | Finish::Phong(highlight)) = *finish else { return };
    let (specular, least_cosine) = (Vec3s::splat(simd, light.specular), highlight.least_cosine.max(f32::MIN_POSITIVE));
    for index in set_bits(shining) {
        let packet = &mut packets[index];
        let strength = highlight.at(packet.cosine.load(simd).within(least_cosine, 1.0)) * packet.reach.load(simd);
        Vec3s::load(simd, &packet.specular).add_scaled(specular, strength).store(&mut packet.specular);
    }
}

/// Sets each packet's `over_distance` and `reach`. Returns the packets that any of the light reaches.
///
/// The square root and the division have a loop to themselves: what waits for them would fill the CPU's scheduler.
#[inline(always)]
pub(crate) fn arrive<S: Simd>(simd: S, source: &Positional, packets: &mut [Packet]) -> PacketSet {
    /// Keeps a pixel at the light itself finite.
    const LEAST_SQUARED_DISTANCE: f32 = 1e-20;
    let ([constant, linear, quadratic], position) = (source.attenuation, Vec3s::splat(simd, source.position));
    let mut reached = 0;
    for (index, packet) in packets.iter_mut().enumerate() {
        let Vec3s { x, y, z } = position - Vec3s::load(simd, &packet.position);
        let squared = x.fma(x, y.fma(y, z.fma(z, LEAST_SQUARED_DISTANCE)));
        let distance = squared.sqrt();
        // One division gives both reciprocals.
        let falloff = distance.fma(linear, squared.fma(quadratic, constant));
        let over_both = floats(simd, 1.0) / (distance * falloff);
        let (over_distance, mut reach) = (over_both * falloff, over_both * distance);
        let mut any = true;
        if let Some(cone) = &source.cone {
            let along = Vec3s::new(x, y, z).dot(Vec3s::splat(simd, cone.backward * cone.gain));
            reach *= along.fma(over_distance, cone.offset).within(0.0, 1.0);
            any = reach.simd_gt(0.0).any_true();
        }
        packet.over_distance.store(over_distance);
        packet.reach.store(reach);
        reached |= PacketSet::from(any) << index;
    }
    reached
}

const MATT: u8 = 0;
const BLINN: u8 = 1;
const PHONG: u8 = 2;

/// One light's term in the sum.
struct Term<'a> {
    light: &'a ViewLight,
    lit: Option<&'a [Lanes<f32>; BATCH]>,
    reached: PacketSet,
}

impl Term<'_> {
    /// Adds the ambient and diffuse light. Returns the packets that have a highlight, with its `cosine`, and its
    /// strength in `reach`.
    #[inline(always)]
    fn scatter<S: Simd, const POSITIONAL: bool, const FINISH: u8>(
        &self,
        simd: S,
        least_cosine: f32,
        packets: &mut [Packet],
    ) -> PacketSet {
        let ViewLight { source, color, ambient, .. } = *self.light;
        let (Source::Directional(source) | Source::Positional(Positional { position: source, .. })) = source;
        let (source, has_ambient, mut shining) = (Vec3s::splat(simd, source), ambient != Vec3::ZERO, 0);
        for index in set_bits(self.reached) {
            let packet = &mut packets[index];
            let to_light = if POSITIONAL { source - Vec3s::load(simd, &packet.position) } else { source };
            let (scale, mut reach) = if POSITIONAL {
                (packet.over_distance.load(simd), packet.reach.load(simd))
            } else {
                (floats(simd, 1.0), floats(simd, 1.0))
            };
            let mut diffuse = Vec3s::load(simd, &packet.diffuse);
            if has_ambient {
                diffuse = diffuse.add_scaled(Vec3s::splat(simd, ambient), reach);
            }
            if let Some(lit) = self.lit {
                reach *= lit[index % BATCH].load(simd);
            }
            let facing_light = Vec3s::load(simd, &packet.normal).dot(to_light) * scale;
            let strength = facing_light.within(0.0, f32::INFINITY) * reach;
            diffuse.add_scaled(Vec3s::splat(simd, color), strength).store(&mut packet.diffuse);
            if FINISH == MATT {
                continue;
            }

            // Both cosines follow from the three between the normal, the light and the eye.
            let (facing_eye, light_to_eye) =
                (packet.facing_eye.load(simd), Vec3s::load(simd, &packet.to_eye).dot(to_light) * scale);
            let cosine = match FINISH {
                PHONG => (facing_light + facing_light).fma(facing_eye, -light_to_eye),
                _ => (facing_light + facing_eye) / light_to_eye.fma(2.0, 2.0).sqrt(),
            };
            let shines = cosine.simd_gt(least_cosine) & strength.simd_gt(0.0);
            packet.cosine.store(cosine);
            packet.reach.store((shines.to_vector() & reach.int_bits()).float_bits());
            shining |= PacketSet::from(shines.any_true()) << index;
        }
        shining
    }
}
