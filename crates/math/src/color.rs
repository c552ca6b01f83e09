//! The sRGB transfer curve (IEC 61966-2-1): exact, as tables for whole images, and as approximations for kernels.
//!
//! The approximations are minimax fits of the error in 8-bit levels. Decoding a level and encoding it again gives the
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

/// Encoded values from 0 to 1, to linear light. The error is under 0.1 of a level.
#[cfg_attr(optimized, inline(always))]
pub fn decode<N: Number>(encoded: N) -> N {
    let simd = encoded.level();
    let curve = encoded.polynomial([0.001_063_343_7, 0.027_913_272, 0.564_019_74, 0.517_974_6, -0.110_970_97]);
    encoded.if_above(N::constant(simd, TOE_END), curve, encoded * N::constant(simd, 1.0 / TOE_SLOPE))
}

/// Two vectors of linear light that is not negative, to 8-bit levels in the order of [`Fixed::pack_bytes`]. The error
/// before rounding is under 0.4 of a level.
///
/// The curve is 16 straight pieces, so one byte shuffle looks a byte of each value's piece up in a table.
#[cfg_attr(optimized, inline(always))]
pub fn encode<S: Simd>(one: Fixed<S>, other: Fixed<S>) -> Fixed<S> {
    /// The piece of each 128th up to an eighth, and that of each 16th from there on.
    const DARK_PIECES: [u8; 16] = [0, 1, 2, 3, 4, 4, 4, 5, 5, 5, 5, 6, 6, 6, 6, 6];
    const BRIGHT_PIECES: [u8; 16] = [0, 0, 7, 8, 9, 10, 11, 11, 12, 12, 13, 13, 14, 14, 15, 15];
    /// Each piece is `slope · light + offset`, in levels.
    const SLOPES: [u16; 16] = [2281, 1526, 1130, 912, 701, 536, 419, 338, 277, 236, 213, 179, 159, 141, 125, 116];
    const OFFSETS: [u8; 16] = [4, 10, 16, 21, 28, 37, 47, 57, 68, 78, 85, 98, 108, 119, 131, 139];
    let in_128ths = one.shift_down(8).pack_bytes(other.shift_down(8));
    let dark_piece = Fixed::from_bytes(in_128ths.bytes().min(15)).look_up(DARK_PIECES);
    let bright_piece = Fixed::from_bytes(in_128ths.shift_down(3).bytes() & 15).look_up(BRIGHT_PIECES);
    let piece = Fixed::from_bytes(dark_piece.bytes().max(bright_piece.bytes()));

    let slopes = piece.look_up(const { bytes_of(SLOPES, 0) }).zip::<1>(piece.look_up(const { bytes_of(SLOPES, 1) }));
    let curve = (one * slopes[0]).pack_bytes(other * slopes[1]).bytes().saturating_add(piece.look_up(OFFSETS).bytes());
    // The first piece passes above the straight toe, so the lesser of the two is right.
    let toe_slope = Fixed::steps(one.level(), (255.0 * TOE_SLOPE + 0.5) as i16);
    Fixed::from_bytes(curve.min((one * toe_slope).pack_bytes(other * toe_slope).bytes()))
}

/// The low (0) or high (1) byte of each entry.
const fn bytes_of(table: [u16; 16], which: usize) -> [u8; 16] {
    let (mut bytes, mut entry) = ([0; 16], 0);
    while entry < bytes.len() {
        bytes[entry] = table[entry].to_le_bytes()[which];
        entry += 1;
    }
    bytes
}

/// Two packets of linear colours and of alphas in 8-bit levels, to pixels whose bytes are x, y, z and alpha.
#[cfg_attr(optimized, inline(always))]
pub fn encode_pixels<S: Simd>(color: Vector3<Fixed<S>>, alpha: Fixed<S>) -> [I32s<S>; 2] {
    let (x_and_z, y_twice) = (encode(color.x, color.z), encode(color.y, color.y));
    x_and_z.zip::<1>(y_twice)[0].join(x_and_z.zip::<1>(alpha.pack_bytes(alpha))[1])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SimdLevel;

    /// The levels that greys become in each packet, if their channels all agree.
    #[inline(always)]
    fn levels_of<S: Simd>(grey: Fixed<S>) -> [[i32; LANES]; 2] {
        encode_pixels(Vector3::new(grey, grey, grey), Fixed::steps(grey.level(), 7)).map(|pixels| {
            assert_eq!(pixels.to_array(), ((pixels & 0xff) * 0x01_01_01 + (7 << 24)).to_array());
            (pixels & 0xff).to_array()
        })
    }

    #[test]
    fn every_kernel_encodes_to_the_nearest_level_or_nearly() {
        for level in SimdLevel::available() {
            dispatch!(level, simd => for first in (0..i32::from(i16::MAX)).step_by(2 * LANES) {
                let steps = LANE_INDEX.load(simd) + first;
                let levels = levels_of(Fixed::from_ints(steps, steps + LANES as i32));
                for (steps, &encoded) in (first..).zip(levels.as_flattened()) {
                    let exact = 255.0 * linear_to_srgb(steps as f32 / f32::from(i16::MAX));
                    assert!((encoded as f32 - exact).abs() < 0.9, "{level}: {steps} gives {encoded}, not {exact}");
                }
            });
        }
    }

    #[test]
    fn each_level_is_encoded_as_it_was_however_it_was_decoded() {
        for level in SimdLevel::available() {
            dispatch!(level, simd => for first in (0..256).step_by(LANES) {
                let levels = LANE_INDEX.load(simd) + first;
                let encoded = levels.float() / 255.0;
                let exact = F32s::from_slice(simd, &LINEAR_OF_LEVEL[first as usize..][..LANES]);
                for linear in [Fixed::from_floats(decode(encoded), exact), decode(Fixed::from_floats(encoded, encoded))] {
                    assert_eq!(levels_of(linear), [levels.to_array(); 2], "{level}");
                }
            });
        }
    }
}
