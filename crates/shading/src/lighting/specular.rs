//! The highlights of Phong (1975) and Blinn (1977): the cosine of an angle, to the power of the shininess.
//!
//! The angle is measured by its *gap*, (1 − cosine) / 2. That is the squared chord between two directions of half length.
//! Unlike their dot product, it hardly feels an error in their lengths, and it is most precise where highlights are.

use std::ops::RangeInclusive;

use rastile_math::simd::*;

/// How a surface's highlights are found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SpecularModel {
    None,
    /// By the angle between the normal and the direction halfway from the light to the eye.
    Blinn,
    /// By the angle between the eye and the light's reflection.
    Phong,
}

/// The gaps between directions of half length, times the square of `chord_gain`. The gain spends all 16 bits on small gaps.
#[inline(always)]
pub(crate) fn gap<N: Number>(one: Vector3<N>, other: Vector3<N>, chord_gain: Gain<N>) -> N {
    let x = one.x.apart_from(other.x).amplified(chord_gain);
    let y = one.y.apart_from(other.y).amplified(chord_gain);
    let z = one.z.apart_from(other.z).amplified(chord_gain);
    x.multiply_plus(x, y.multiply_plus(y, z * z))
}

/// The shape of one material's highlights.
#[derive(Clone, Copy, Default)]
pub(crate) struct Highlight {
    pub(super) shininess: f32,
    /// Up to this cosine the highlight is taken to be 0, which spares most packets the power.
    pub(super) least_cosine: f32,
    /// The factor for [`gap`].
    pub(super) chord_gain: u16,
}

impl Highlight {
    /// Outside this range of shininess, a highlight is too wide for [`FixedPower`]'s series or too sharp for 16 bits.
    pub(crate) const FIXED_RANGE: RangeInclusive<f32> = 8.0..=1024.0;

    pub(crate) fn new(shininess: f32) -> Self {
        /// A highlight is dropped where it is under 2⁻¹⁴: a fifth of the darkest 8-bit level.
        const FAINT_OCTAVES: f32 = 14.0;
        // With no shininess, a highlight is 1 even where its cosine is negative.
        let shininess = shininess.max(0.0);
        let least_cosine = if shininess > 0.0 { libm::exp2f(-FAINT_OCTAVES / shininess) } else { -2.0 };
        Self { shininess, least_cosine, chord_gain: ((shininess / FADED_GAP).sqrt() as u16).max(1) }
    }

    /// The least cosine at which a light whose specular colour is at most `peak` still has a highlight.
    #[inline(always)]
    pub(super) fn least_cosine_for(self, peak: f32) -> f32 {
        // The peak's exponent tells by how many octaves, at least, it is under 1. The tangent lies below the curve.
        let octaves =
            ((0.5f32.to_bits() as i32 - peak.abs().to_bits() as i32) >> (f32::MANTISSA_DIGITS - 1)).clamp(0, 8);
        self.least_cosine * (1.0 + octaves as f32 * std::f32::consts::LN_2 / self.shininess.max(1.0))
    }

    /// The highlight at a gap, to 0.4%.
    #[inline(always)]
    pub(super) fn in_floats<S: Simd>(self, gap: F32s<S>) -> F32s<S> {
        let cosine = gap.fma(-2.0 / f32::from(self.chord_gain).powi(2), 1.0);
        let log = log2(cosine.within(self.least_cosine.max(f32::MIN_POSITIVE), 1.0));
        let power = exp2_of_product(log, floats(gap.simd, self.shininess));
        cosine.simd_gt(self.least_cosine).select(power, floats(gap.simd, 0.0))
    }
}

/// Where the gap times the shininess reaches this, the highlight is under one 16-bit step.
const FADED_GAP: f32 = 5.0;

/// A highlight in 16 bits, to 0.3%: three terms of the binomial series of its eighth root, which is then squared three times.
#[derive(Clone, Copy)]
pub(crate) struct FixedPower<S: Simd> {
    /// Together these take a gap to its share of [`FADED_GAP`].
    fraction: Fixed<S>,
    gain: Gain<Fixed<S>>,
    /// Half of the second and third coefficients.
    halves: [Fixed<S>; 2],
}

impl<S: Simd> FixedPower<S> {
    /// The first coefficient: twice the faded gap, over eight.
    const SLOPE: f32 = FADED_GAP / 4.0;

    #[inline(always)]
    pub(super) fn new(simd: S, Highlight { shininess, chord_gain, .. }: Highlight) -> Self {
        /// The last term is made this much smaller, to stand in for those that are left out.
        const ECONOMY: f32 = 0.87;
        let factor = shininess / FADED_GAP / f32::from(chord_gain * chord_gain);
        let gain = factor as u16 + 1;
        let second = Self::SLOPE * Self::SLOPE / 2.0 * (1.0 - 8.0 / shininess);
        let third = -second * Self::SLOPE / 3.0 * (1.0 - 16.0 / shininess) * ECONOMY;
        Self {
            fraction: Fixed::constant(simd, factor / f32::from(gain)),
            gain: Fixed::gain(simd, gain),
            halves: [Fixed::constant(simd, second / 2.0), Fixed::constant(simd, third / 2.0)],
        }
    }

    #[inline(always)]
    pub(super) fn at(&self, gap: Fixed<S>) -> Fixed<S> {
        let (simd, share) = (gap.level(), (gap * self.fraction).amplified(self.gain));
        let half_fall =
            share * (share * (share * self.halves[1] + self.halves[0]) + Fixed::constant(simd, -Self::SLOPE / 2.0));
        let eighth_root = Fixed::constant(simd, 1.0) + half_fall + half_fall;
        let fourth_root = eighth_root * eighth_root;
        (fourth_root * fourth_root) * (fourth_root * fourth_root)
    }
}
