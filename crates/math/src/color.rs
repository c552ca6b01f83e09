//! The sRGB transfer curve (IEC 61966-2-1): exact for loading, and as polynomials for kernels.
//!
//! The polynomials are minimax fits of the error in 8-bit levels. Decoding a level and encoding it again gives the
//! same level.

use crate::simd::*;

/// Below this encoded value the curve is a straight line.
const TOE_END: f32 = 0.04045;
const TOE_SLOPE: f32 = 12.92;

/// An encoded value in [0, 1] to linear light.
pub fn srgb_to_linear(encoded: f32) -> f32 {
    if encoded <= TOE_END { encoded / TOE_SLOPE } else { libm::powf((encoded + 0.055) / 1.055, 2.4) }
}

/// Linear light in [0, 1] to an encoded value.
pub fn linear_to_srgb(linear: f32) -> f32 {
    if linear <= TOE_END / TOE_SLOPE { linear * TOE_SLOPE } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 }
}

/// Encoded values from 0 to `white`, to linear light. The error is under 0.1 of a level.
#[cfg_attr(optimized, inline(always))]
pub fn decode<S: Simd>(encoded: F32s<S>, white: f32) -> F32s<S> {
    let (unit, mut quartic) = (1.0 / white, [0.0010633437, 0.027913272, 0.56401974, 0.5179746, -0.11097097]);
    for term in 1..quartic.len() {
        for coefficient in &mut quartic[term..] {
            *coefficient *= unit;
        }
    }
    encoded.simd_lt(TOE_END * white).select(encoded * (unit / TOE_SLOPE), polynomial(encoded, quartic))
}

/// Linear light in [0, 1] to the nearest 8-bit level. The error before rounding is under 0.2 of a level.
#[cfg_attr(optimized, inline(always))]
pub fn encode<S: Simd>(linear: F32s<S>) -> I32s<S> {
    const ROUND: f32 = 0.5;
    let curve = polynomial(linear.sqrt(), [-9.436_545 + ROUND, 369.218_06, -240.950_57, 214.923_54, -78.944_78]);
    let toe = linear.fma(TOE_SLOPE * 255.0, ROUND);
    linear.simd_lt(TOE_END / TOE_SLOPE).select(toe, curve).truncated()
}
