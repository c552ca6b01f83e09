//! Mip levels: each texel is the mean, in linear light, of the part of the level below that it covers.

use std::sync::LazyLock;

use glam::{UVec2, Vec4};
use rastile_math::color::{LEVEL_OF_LINEAR, LINEAR_OF_LEVEL, LINEAR_STEPS};

use super::level::{MipLevel, TextureKind};

/// The linear light of each 8-bit level, from 0 to 255, which is alpha's range too.
static DECODED: LazyLock<[f32; 256]> = LazyLock::new(|| LINEAR_OF_LEVEL.map(|linear| 255.0 * linear));

/// The next level, with each side halved and rounded down, unless this one is 1×1.
pub(super) fn halved(level: &MipLevel, kind: TextureKind) -> Option<MipLevel> {
    if level.size == UVec2::ONE {
        return None;
    }
    let curve = (kind == TextureKind::Color).then(|| Curve { decoded: &DECODED, encoded: &LEVEL_OF_LINEAR });
    Some(MipLevel::from_rows((level.size / 2).max(UVec2::ONE), |y, halved_row| {
        if level.size % 2 == UVec2::ZERO {
            return average_squares([level.row(2 * y), level.row(2 * y + 1)], curve, halved_row);
        }
        let mut column_means = vec![Vec4::ZERO; level.size.x as usize];
        for (row, weight) in footprint(y, level.size.y) {
            for (mean, &texel) in column_means.iter_mut().zip(level.row(row)) {
                *mean += decode(texel, curve) * weight;
            }
        }
        for (x, texel) in halved_row.iter_mut().enumerate() {
            *texel =
                encode(footprint(x, level.size.x).map(|(column, weight)| column_means[column] * weight).sum(), curve);
        }
    }))
}

/// With even sides a texel is the plain mean of four, which is quicker to find.
fn average_squares([lower, upper]: [&[[u8; 4]]; 2], curve: Option<Curve>, halved_row: &mut [[u8; 4]]) {
    for ((texel, &[a, b]), &[c, d]) in halved_row.iter_mut().zip(lower.as_chunks().0).zip(upper.as_chunks().0) {
        *texel = encode((decode(a, curve) + decode(b, curve) + (decode(c, curve) + decode(d, curve))) / 4.0, curve);
    }
}

/// The texels that texel `index` covers along an axis of `length` texels in the level below, with their weights.
///
/// Along an odd side it covers parts of three. A quadratic B-spline leaves none out, and blurs just as much as a mean of
/// two does; weighing them by area would blur the middle of the level twice as much.
#[inline]
fn footprint(index: usize, length: u32) -> impl Iterator<Item = (usize, f32)> {
    let (weights, count) = match length {
        1 => ([1.0, 0.0, 0.0], 1),
        _ if length.is_multiple_of(2) => ([0.5, 0.5, 0.0], 2),
        3 => ([1.0 / 3.0; 3], 3),
        _ => {
            let along = (index as f32 + 0.5) / (length / 2) as f32;
            let [first, last] = [1.0 - along, along].map(|share| share * share / 2.0);
            ([first, 1.0 - first - last, last], 3)
        }
    };
    (2 * index..).zip(weights).take(count)
}

#[derive(Clone, Copy)]
struct Curve<'a> {
    decoded: &'a [f32; 256],
    encoded: &'a [u8],
}

/// Linear values from 0 to 255.
#[inline]
fn decode(texel: [u8; 4], curve: Option<Curve>) -> Vec4 {
    let channel =
        |index: usize| curve.map_or(f32::from(texel[index]), |curve| curve.decoded[usize::from(texel[index])]);
    Vec4::new(channel(0), channel(1), channel(2), f32::from(texel[3]))
}

#[inline]
fn encode(linear: Vec4, curve: Option<Curve>) -> [u8; 4] {
    // Added to this, a float is rounded to a whole number, which its low bits then hold.
    const ROUNDER: f32 = (1 << (f32::MANTISSA_DIGITS - 1)) as f32;
    let scale = if curve.is_some() { LINEAR_STEPS as f32 / 255.0 } else { 1.0 };
    let [red, green, blue, alpha] =
        (linear * Vec4::new(scale, scale, scale, 1.0) + ROUNDER).to_array().map(f32::to_bits);
    let channel =
        |step: u32| curve.map_or(step as u8, |curve| curve.encoded[usize::from(step as u16).min(LINEAR_STEPS)]);
    [channel(red), channel(green), channel(blue), alpha as u8]
}
