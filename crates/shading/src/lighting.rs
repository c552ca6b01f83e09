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

/// A power of an *alignment*. For Phong that is a cosine; for Blinn it is a cosine's square, which needs no root.
#[derive(Clone, Copy)]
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
        let bits = alignment.int_bits();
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

/// Starts a packet's sums.
#[inline(always)]
pub(crate) fn begin<S: Simd>(simd: S, ambient: Vec3, finish: &Finish, packet: &mut Packet) {
    Vec3s::splat(simd, ambient).store(&mut packet.diffuse);
    packet.shines = false;
    let (normal, to_eye) = (Vec3s::load(simd, &packet.normal), Vec3s::load(simd, &packet.to_eye));
    match finish {
        Finish::Matt => {}
        Finish::Blinn(_) => packet.facing_eye.store(normal.dot(to_eye)),
        Finish::Phong(_) => (-to_eye).add_scaled(normal, normal.dot(to_eye) * 2.0).store(&mut packet.to_eye),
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
    let term = Term { light, lit };
    let (highlight, shining) = match *finish {
        Finish::Matt => {
            term.add::<S, MATT>(simd, 0.0, packets);
            return;
        }
        Finish::Blinn(highlight) => (highlight, term.add::<S, BLINN>(simd, highlight.least_alignment, packets)),
        Finish::Phong(highlight) => (highlight, term.add::<S, PHONG>(simd, highlight.least_alignment, packets)),
    };
    let (specular, least) = (Vec3s::splat(simd, light.specular), highlight.least_alignment.max(f32::MIN_POSITIVE));
    for index in set_bits(shining) {
        let packet = &mut packets[index];
        let strength = highlight.at(packet.alignment.load(simd).within(least, 1.0)) * packet.reach.load(simd);
        packet.specular(simd).add_scaled(specular, strength).store(&mut packet.specular);
        packet.shines = true;
    }
}

/// How a light that has a position arrives at 16 pixels.
#[derive(Clone, Copy)]
pub(crate) struct Arrival<S: Simd> {
    pub(crate) over_distance: F32s<S>,
    /// What is left of it after its attenuation and its cone.
    pub(crate) reach: F32s<S>,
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
        let over_both = floats(simd, 1.0) / (distance * falloff);
        let (over_distance, mut reach) = (over_both * falloff, over_both * distance);
        if let Some(cone) = &self.cone {
            let along = to_light.dot(Vec3s::splat(simd, cone.backward * cone.gain));
            reach *= along.fma(over_distance, cone.offset).within(0.0, 1.0);
        }
        Arrival { over_distance, reach }
    }
}

const MATT: u8 = 0;
const BLINN: u8 = 1;
const PHONG: u8 = 2;

/// One light's term in the sum.
struct Term<'a> {
    light: &'a ViewLight,
    lit: Option<&'a [Lanes<f32>; BATCH]>,
}

impl Term<'_> {
    /// Adds the ambient and diffuse light. Returns the packets that have a highlight, whose `alignment` and `reach` are set.
    #[inline(always)]
    fn add<S: Simd, const FINISH: u8>(&self, simd: S, least_alignment: f32, packets: &mut [Packet]) -> PacketSet {
        let (light, mut shining) = (*self.light, 0);
        match light.source {
            Source::Directional(direction) => {
                let arrival = Arrival { over_distance: floats(simd, 1.0), reach: floats(simd, 1.0) };
                for (index, packet) in packets.iter_mut().enumerate() {
                    let incidence = Incidence::new::<FINISH>(Vec3s::splat(simd, direction), arrival, packet);
                    let lit = self.lit.map(|lit| &lit[index % BATCH]);
                    shining |= incidence.scatter::<FINISH>(&light, lit, least_alignment, packet) << index;
                }
            }
            Source::Positional(source) => {
                // The root and the quotient bound the first loop, so all that need not wait for them is done there too.
                for packet in packets.iter_mut() {
                    let to_light = source.seen_from(simd, packet);
                    Incidence::new::<FINISH>(to_light, source.arrive(to_light), packet).store(packet);
                }
                for (index, packet) in packets.iter_mut().enumerate() {
                    let (incidence, lit) = (Incidence::load(simd, packet), self.lit.map(|lit| &lit[index % BATCH]));
                    shining |= incidence.scatter::<FINISH>(&light, lit, least_alignment, packet) << index;
                }
            }
        }
        shining
    }
}

/// How a light meets 16 pixels.
#[derive(Clone, Copy)]
struct Incidence<S: Simd> {
    reach: F32s<S>,
    /// The cosines from the direction to the light to the normal, and to [`Packet::to_eye`].
    facing_light: F32s<S>,
    alignment: F32s<S>,
}

impl<S: Simd> Incidence<S> {
    #[inline(always)]
    fn new<const FINISH: u8>(
        to_light: Vec3s<S>,
        Arrival { over_distance, reach }: Arrival<S>,
        packet: &Packet,
    ) -> Self {
        let facing_light = Vec3s::load(reach.simd, &packet.normal).dot(to_light) * over_distance;
        let to_eye = Vec3s::load(reach.simd, &packet.to_eye);
        Self {
            reach,
            facing_light,
            alignment: if FINISH == MATT { reach } else { to_eye.dot(to_light) * over_distance },
        }
    }

    #[inline(always)]
    fn store(self, packet: &mut Packet) {
        (packet.reach, packet.facing_light, packet.alignment) =
            (self.reach.into(), self.facing_light.into(), self.alignment.into());
    }

    #[inline(always)]
    fn load(simd: S, packet: &Packet) -> Self {
        Self {
            reach: packet.reach.load(simd),
            facing_light: packet.facing_light.load(simd),
            alignment: packet.alignment.load(simd),
        }
    }

    /// One packet's part of [`Term::add`]. Returns 1 if it has a highlight.
    #[inline(always)]
    fn scatter<const FINISH: u8>(
        self,
        light: &ViewLight,
        lit: Option<&Lanes<f32>>,
        least_alignment: f32,
        packet: &mut Packet,
    ) -> PacketSet {
        let (simd, Self { mut reach, facing_light, mut alignment }) = (self.reach.simd, self);
        let mut diffuse = Vec3s::load(simd, &packet.diffuse);
        if light.has_ambient {
            diffuse = diffuse.add_scaled(Vec3s::splat(simd, light.ambient), reach);
        }
        if let Some(lit) = lit {
            reach *= lit.load(simd);
        }
        let strength = facing_light.at_least(0.0) * reach;
        diffuse.add_scaled(Vec3s::splat(simd, light.color), strength).store(&mut packet.diffuse);
        if FINISH == BLINN {
            // The halfway vector is l + v, and its squared length is 2 + 2 l·v.
            let along_normal = facing_light + packet.facing_eye.load(simd);
            alignment = along_normal * along_normal.abs() / alignment.fma(2.0, 2.0);
        }
        let shines = alignment.simd_gt(least_alignment) & strength.simd_gt(0.0);
        if FINISH != MATT {
            packet.alignment.store(alignment);
            packet.reach.store((shines.to_vector() & reach.int_bits()).float_bits());
        }
        (FINISH != MATT && shines.any_true()).into()
    }
}
