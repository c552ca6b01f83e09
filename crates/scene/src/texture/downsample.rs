//! Mip levels: each texel is the mean, in linear light, of the part of the level below that it covers.
//!
//! A row is treated as a plain list of bytes, whichever channels they are. It is filtered at every texel, and then every
//! other texel is kept.

use fearless_simd::{i16x32, u8x32};
use fearless_simd_macros::simd;
use glam::UVec2;
use rastile_math::{color, simd::*};

use super::shuffle::{Shuffle, merge_rows};

const WIDTH: usize = 2 * LANES;
/// How many bytes past a row's end are read.
pub(super) const OVERREAD: usize = WIDTH;

/// How to halve one level. Each side is rounded down.
pub(super) struct Halving {
    size: UVec2,
    texel_bytes: usize,
    /// −1 for each byte of a row that is an sRGB colour. The pattern must repeat within a vector.
    is_color: FixedLanes,
    /// For each byte of a row, the weights of its own texel and of the next two.
    weights: [Vec<i16>; 3],
    every_other: Shuffle,
}

/// Working memory for one row.
#[derive(Default)]
pub(super) struct RowMemory {
    column_means: Vec<i16>,
    filtered: Vec<u8>,
}

impl Halving {
    /// For a level of `size`, whose texels have one byte for each of `is_color`.
    pub(super) fn new(size: UVec2, is_color: &[bool]) -> Self {
        let texel_bytes = is_color.len();
        let mut weights: [Vec<i16>; 3] = Default::default();
        for x in 0..size.x as usize {
            for (weights, weight) in weights.iter_mut().zip(footprint(x / 2, size.x)) {
                weights.extend(std::iter::repeat_n((weight * 32_768.0 + 0.5) as i16, texel_bytes));
            }
        }
        weights.iter_mut().for_each(|weights| weights.resize(weights.len().next_multiple_of(WIDTH), 0));
        Self {
            size,
            texel_bytes,
            is_color: FixedLanes(std::array::from_fn(|byte| -i16::from(is_color[byte % texel_bytes]))),
            weights,
            every_other: Shuffle::new(2 * texel_bytes, texel_bytes, (0..texel_bytes).map(|byte| (byte, byte))),
        }
    }

    /// Writes row `y` of the next level to `halved`. This level's rows are `pitch` bytes apart in `level`.
    #[simd]
    pub(super) fn row<S: Simd>(
        &self,
        simd: S,
        level: &[u8],
        pitch: usize,
        y: usize,
        RowMemory { column_means, filtered }: &mut RowMemory,
        halved: &mut [u8],
    ) {
        let (length, is_color) = (self.weights[0].len(), self.is_color.load(simd).0.simd_lt(0));
        column_means.clear();
        column_means.resize(length + WIDTH, 0);
        filtered.resize(length, 0);
        for (row, weight) in (2 * y..).zip(footprint(y, self.size.y)).filter(|&(_, weight)| weight > 0.0) {
            let (row, weight) = (level[row * pitch..][..length].as_chunks().0, Fixed::constant(simd, weight));
            for (means, bytes) in column_means.as_chunks_mut().0.iter_mut().zip(row) {
                let (low, high) = u8x32::load_array_ref(simd, bytes).widen();
                // Times 257 / 2, which takes 255 to the fraction 1.
                let stored = Fixed(((low.combine(high) * 257) >> 1).cast_signed());
                let linear = Fixed(is_color.select(color::decode(stored).0, stored.0));
                linear.multiply_plus(weight, Fixed(i16x32::load_array_ref(simd, means))).0.store_array(means);
            }
        }
        for (first, bytes) in (0..).step_by(WIDTH).zip(filtered.as_chunks_mut().0) {
            let mut mean = Fixed::steps(simd, 0);
            for (tap, weights) in self.weights.iter().enumerate() {
                let column = i16x32::from_slice(simd, &column_means[first + tap * self.texel_bytes..][..WIDTH]);
                mean = Fixed(column).multiply_plus(Fixed(i16x32::from_slice(simd, &weights[first..][..WIDTH])), mean);
            }
            let encoded = color::encode(mean, mean).zip::<1>(Fixed::steps(simd, 0))[0];
            let (low, high) = is_color.select(encoded.0, (mean * Fixed::steps(simd, 255)).0).cast_unsigned().split();
            low.relaxed_narrow(high).store_array(bytes);
        }
        merge_rows(simd, &[(&self.every_other, filtered)], (self.size.x as usize / 2).max(1), self.texel_bytes, halved);
    }
}

/// The weights of the texels from 2 · `index` on that texel `index` covers, along an axis of `length` texels.
///
/// Along an odd side it covers parts of three. A quadratic B-spline leaves none out, and blurs just as much as a mean of
/// two does; weighing them by area would blur the middle of the level twice as much.
#[inline]
fn footprint(index: usize, length: u32) -> [f32; 3] {
    match length {
        1 => [1.0, 0.0, 0.0],
        _ if length.is_multiple_of(2) => [0.5, 0.5, 0.0],
        3 => [1.0 / 3.0; 3],
        _ => {
            let along = (index as f32 + 0.5) / (length / 2) as f32;
            let [first, last] = [1.0 - along, along].map(|share| share * share / 2.0);
            [first, 1.0 - first - last, last]
        }
    }
}
