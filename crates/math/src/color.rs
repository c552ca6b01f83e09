//! The sRGB transfer curve (IEC 61966-2-1): exact, as tables for whole images, and as polynomials for kernels.
//!
//! The polynomials are minimax fits of the error in 8-bit levels. Decoding a level and encoding it again gives the
//! same level.

use std::sync::LazyLock;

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

/// The linear light of each 8-bit level.
pub static LINEAR_OF_LEVEL: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| srgb_to_linear(level as f32 / 255.0)));

/// The steps from black to white in [`LEVEL_OF_LINEAR`]. One step is a fifth of the darkest 8-bit level.
pub const LINEAR_STEPS: usize = 1 << 14;

/// The nearest 8-bit level to each step of linear light, from 0 to [`LINEAR_STEPS`] inclusive.
pub static LEVEL_OF_LINEAR: LazyLock<Vec<u8>> = LazyLock::new(|| {
    (0..=LINEAR_STEPS).map(|step| (255.0 * linear_to_srgb(step as f32 / LINEAR_STEPS as f32) + 0.5) as u8).collect()
});

/// Encoded values from 0 to `white`, to linear light. The error is under 0.1 of a level.
#[cfg_attr(optimized, inline(always))]
pub fn decode<S: Simd>(encoded: F32s<S>, white: f32) -> F32s<S> {
    let mut quartic = [0.0010633437, 0.027913272, 0.56401974, 0.5179746, -0.11097097];
    // Scaling the coefficients, which the compiler does, spares scaling each value to [0, 1].
    let unit = 1.0 / white;
    for term in 1..quartic.len() {
        for coefficient in &mut quartic[term..] {
            *coefficient *= unit;
        }
    }
    encoded.simd_lt(TOE_END * white).select(encoded * (unit / TOE_SLOPE), polynomial(encoded, quartic))
}

/// Adding this rounds a float to a whole number, and leaves that in its lowest bits.
const ROUND: f32 = (1 << MANTISSA_BITS) as f32;
const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;

/// Linear colours and 8-bit alphas to pixels, with red, green, blue and alpha at `shifts`. NaN becomes 0.
#[cfg_attr(optimized, inline(always))]
pub fn encode<S: Simd>(color: Vec3s<S>, alpha: I32s<S>, shifts: [u32; 4]) -> I32s<S> {
    let [red, green, blue, alpha_shift] = shifts;
    // Each level still carries the bits of `ROUND`. One exclusive or at the end removes all three copies.
    let round = ROUND.to_bits() as i32;
    let levels = (rounded_level(color.x) << red) ^ (rounded_level(color.y) << green) ^ (rounded_level(color.z) << blue);
    levels ^ ((alpha << alpha_shift) ^ ((round << red) ^ (round << green) ^ (round << blue)))
}

/// The bits of [`ROUND`] plus the nearest 8-bit level. The error before rounding is under 0.2 of a level.
///
/// A float is m · 2ᵉ, so its power is a quadratic in m times a factor for each of the eight octaves above the toe.
#[cfg_attr(optimized, inline(always))]
fn rounded_level<S: Simd>(linear: F32s<S>) -> I32s<S> {
    /// 1.055 · 255 · 2^(e / 2.4) times the quadratic's leading coefficient, by the low bits of the stored exponent.
    const FACTORS: [f32; 8] =
        [-2.3942156, -3.1958942, -4.266007, -5.6944366, -7.6011605, -10.146332, -13.543729, -1.793635];
    let linear = linear.within(0.0, 1f32.next_down());
    let bits = linear.int_bits();
    let mantissa = (bits & ((1 << MANTISSA_BITS) - 1) | 1f32.to_bits() as i32).float_bits();
    let quadratic = (mantissa - 7.960032).fma(mantissa, -7.9320507);
    let curve = quadratic.fma(pick_of_eight(FACTORS, bits >> MANTISSA_BITS), ROUND - 0.055 * 255.0);
    // For darker values the table wraps round and makes `curve` too large, so the minimum picks the straight toe.
    curve.min(linear.fma(TOE_SLOPE * 255.0, ROUND)).int_bits()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SimdLevel;

    /// What a grey becomes, if its channels all agree.
    #[inline(always)]
    fn level_of<S: Simd>(grey: F32s<S>) -> I32s<S> {
        let pixels = encode(Vec3s::new(grey, grey, grey), ints(grey.simd, 0), [16, 8, 0, 24]);
        assert_eq!(pixels.to_array(), ((pixels & 0xff) * 0x01_01_01).to_array());
        pixels & 0xff
    }

    #[test]
    fn every_kernel_encodes_to_the_nearest_level_or_nearly() {
        const STEPS: i32 = 1 << 16;
        for level in SimdLevel::available() {
            dispatch!(level, simd => {
                for first in (0..=STEPS).step_by(LANES) {
                    let linear = (LANE_INDEX.load(simd) + first).float() / STEPS as f32;
                    for (linear, encoded) in linear.to_array().into_iter().zip(level_of(linear).to_array()) {
                        let exact = 255.0 * linear_to_srgb(linear.min(1.0));
                        assert!((encoded as f32 - exact).abs() < 0.7, "{level}: {linear} gives {encoded}, not {exact}");
                    }
                }
                for (linear, encoded) in [(f32::NAN, 0), (-f32::NAN, 0), (-0.0, 0), (-1.0, 0), (f32::INFINITY, 255)] {
                    assert_eq!(level_of(floats(simd, linear))[0], encoded, "{level}: {linear}");
                }
                for first in (0..256).step_by(LANES) {
                    let levels = LANE_INDEX.load(simd) + first;
                    assert_eq!(level_of(decode(levels.float(), 255.0)).to_array(), levels.to_array(), "{level}");
                }
            });
        }
    }
}
