//! The highlights of Phong (1975) and Blinn (1977).

use rastile_math::simd::*;

/// How a surface's highlights are found.
#[derive(Clone, Copy)]
pub(crate) enum SpecularModel {
    None,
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
    pub(super) least_alignment: f32,
}

impl Highlight {
    pub(crate) fn new(exponent: f32) -> Self {
        /// A highlight is dropped where it is under 2⁻¹⁴: a fifth of the darkest 8-bit level.
        const FAINT_OCTAVES: f32 = 14.0;
        // With no shininess, a highlight is 1 even where its cosine is 0.
        let exponent = exponent.max(0.0);
        let least_alignment = if exponent > 0.0 { libm::exp2f(-FAINT_OCTAVES / exponent) } else { f32::MIN };
        Self { exponent, least_alignment }
    }

    /// 2^(exponent · log₂ alignment), to 0.4%. Each function is the exponent's bits and a short polynomial.
    #[inline(always)]
    pub(super) fn at<S: Simd>(self, alignment: F32s<S>) -> F32s<S> {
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
