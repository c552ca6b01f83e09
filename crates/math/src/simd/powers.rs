//! Logarithms and powers, to 0.4%. Each is a float's exponent bits and a short polynomial.

use super::{basics::*, number::Number};

const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
const EXPONENT_BIAS: f32 = (f32::MAX_EXP - 1) as f32;

/// The logarithms to base 2 of positive numbers.
#[cfg_attr(optimized, inline(always))]
pub fn log2<S: Simd>(values: F32s<S>) -> F32s<S> {
    // The mantissa is taken in (½, 1], so that the logarithm is relatively exact just under 1, where highlights are.
    let exponent = (values.int_bits() - 0.5f32.next_up().to_bits() as i32) >> MANTISSA_BITS;
    let shortfall = floats(values.simd, 1.0) - (values.int_bits() - (exponent << MANTISSA_BITS)).float_bits();
    shortfall.fma(shortfall.polynomial([-1.446_019_3, -0.610_943, -0.975_667_56]), exponent.float())
}

/// 2 to the power `values · factor`, which must be under 128.
#[cfg_attr(optimized, inline(always))]
pub fn exp2_of_product<S: Simd>(values: F32s<S>, factor: F32s<S>) -> F32s<S> {
    let biased = values.fma(factor, EXPONENT_BIAS).at_least(0.0);
    // A float's bits are linear between powers of two, where 2^x sags. The parabola takes that out.
    let fraction = biased - biased.floor();
    let sagged = fraction.fma(fraction, -fraction).fma(0.339_77, biased);
    (sagged * (1 << MANTISSA_BITS) as f32).truncated().float_bits()
}
