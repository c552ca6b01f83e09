//! The steps of lighting that floats and 16 bits take differently.
//!
//! Floats use roots and quotients, and hold for any light. Sixteen bits use short polynomials, which hold only within the
//! bounds that `local` checks.

use rastile_math::simd::*;

use super::specular::{FixedPower, Highlight};

/// A number in which lights are summed.
pub(crate) trait Precision: Number {
    /// A [`Highlight`], ready for this number.
    type Power: Copy;

    /// Directions of half length, and a measure of the vectors' lengths for [`attenuation`](Self::attenuation). In 16
    /// bits, the vectors must be of nearly half length already.
    fn half_unit(vector: Vector3<Self>) -> (Vector3<Self>, Self);
    /// What is left of a light. `falloff` is [`LocalLight::falloff`](super::local::LocalLight::falloff).
    fn attenuation(measure: Self, falloff: &[Self; 4]) -> Self;
    fn power(simd: Self::Simd, highlight: Highlight) -> Self::Power;
    /// The highlight at a [gap](super::specular::gap).
    fn highlight(gap: Self, power: &Self::Power) -> Self;
}

impl<S: Simd> Precision for F32s<S> {
    type Power = Highlight;

    /// The measure is the length.
    #[inline(always)]
    fn half_unit(vector @ Vec3s { x, y, z }: Vec3s<S>) -> (Vec3s<S>, Self) {
        /// Keeps a pixel at the light itself finite.
        const LEAST_SQUARED_LENGTH: f32 = 1e-30;
        let length = x.fma(x, y.fma(y, z.fma(z, LEAST_SQUARED_LENGTH))).sqrt();
        (vector * (floats(x.simd, 0.5) / length), length)
    }

    #[inline(always)]
    fn attenuation(distance: Self, &[constant, linear, quadratic, over_range]: &[Self; 4]) -> Self {
        let of_range = (distance * over_range) * (distance * over_range);
        of_range.fma(-of_range, 1.0).at_least(0.0) / distance.fma(distance.fma(quadratic, linear), constant)
    }

    #[inline(always)]
    fn power(_: S, highlight: Highlight) -> Highlight {
        highlight
    }

    #[inline(always)]
    fn highlight(gap: Self, highlight: &Highlight) -> Self {
        highlight.in_floats(gap)
    }
}

/// The most by which a vector's length may differ from a half, as a share of it, for [`Fixed::half_unit`].
pub(super) const MOST_SPREAD: f32 = 0.2;
/// The relative error of its result at that spread. It falls with the spread's square, or faster.
pub(super) const UNIT_ERROR: f32 = 0.0025;

impl<S: Simd> Precision for Fixed<S> {
    type Power = FixedPower<S>;

    /// The measure is the *stretch*: the factor that made the length a half, less 1.
    #[inline(always)]
    fn half_unit(vector: Vector3<Self>) -> (Vector3<Self>, Self) {
        // Four times the squared length wraps round, and so does taking 1 from it, which leaves the excess over 1.
        let excess = vector.dot(vector).shift_up(2) - Self::steps(vector.x.level(), i16::MIN);
        let stretch = excess * excess.polynomial([-0.5, 0.409, -0.325]);
        (vector.add_scaled(vector, stretch), stretch)
    }

    #[inline(always)]
    fn attenuation(stretch: Self, &[at_center, half_slope, half_bend, _]: &[Self; 4]) -> Self {
        (stretch + stretch).multiply_plus(stretch.multiply_plus(half_bend, half_slope), at_center)
    }

    #[inline(always)]
    fn power(simd: S, highlight: Highlight) -> FixedPower<S> {
        FixedPower::new(simd, highlight)
    }

    #[inline(always)]
    fn highlight(gap: Self, power: &FixedPower<S>) -> Self {
        power.at(gap)
    }
}
