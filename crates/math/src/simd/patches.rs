//! Fetching each lane's small patch of an image: eight bytes from each of a few rows.

use bytemuck::Pod;
use fearless_simd::f64x2;

use super::{memory::unzip_in_quads, *};

/// An image from which patches `ROWS` high are fetched.
pub struct Patches<'a, T, const ROWS: usize> {
    /// The image from its first row on, from its second, and so on.
    rows: [&'a [T]; ROWS],
    /// No start that passes this mask is out of bounds, so no fetch needs a check.
    mask: usize,
}

impl<'a, T: Pod, const ROWS: usize> Patches<'a, T, ROWS> {
    const WIDTH: usize = size_of::<u64>() / size_of::<T>();

    /// How long the memory of an image of `count` elements must be. Pages that are never written cost nothing.
    pub fn padded_length(count: usize, pitch: usize) -> usize {
        count.next_power_of_two() + (ROWS - 1) * pitch + Self::WIDTH
    }

    /// `texels` has a [`padded_length`](Self::padded_length).
    #[inline(always)]
    pub fn new(texels: &'a [T], pitch: usize) -> Self {
        let starts = (texels.len() - (ROWS - 1) * pitch - Self::WIDTH) as u32;
        // If the compiler knew how the mask was made, it would narrow the sums, and then fail to match them.
        let mask = std::hint::black_box((1u32 << starts.ilog2()) - 1) as usize;
        let mut rows = [texels; ROWS];
        for row in 0..ROWS {
            rows[row] = &texels[row * pitch..][..mask + Self::WIDTH];
        }
        Self { rows, mask }
    }

    /// For each row, the vectors of the first and second four bytes. A start that is out of range reads any texel.
    #[inline(always)]
    pub fn fetch<S: Simd>(&self, simd: S, starts: &Lanes<i32>) -> [[I32s<S>; 2]; ROWS] {
        let [a, b, c, d] = starts.as_chunks().0 else { unreachable!("a vector is four quads") };
        let [a, b, c, d] =
            [self.fetch_four(simd, a), self.fetch_four(simd, b), self.fetch_four(simd, c), self.fetch_four(simd, d)];
        let mut words = [[ints(simd, 0); 2]; ROWS];
        for row in 0..ROWS {
            let mut pairs = [floats(simd, 0.0); 2];
            for pair in 0..2 {
                pairs[pair] = a[row][pair].combine(b[row][pair]).combine(c[row][pair].combine(d[row][pair])).bitcast();
            }
            let [first, second] = unzip_in_quads(pairs[0], pairs[1]);
            words[row] = [first.int_bits(), second.int_bits()];
        }
        words
    }

    /// For each row, the eight bytes at each of four starts, two by two. As floats, a pair takes one instruction fewer.
    #[inline(always)]
    fn fetch_four<S: Simd>(&self, simd: S, starts: &[i32; 4]) -> [[f64x2<S>; 2]; ROWS] {
        let mut pairs = [[f64x2::splat(simd, 0.0); 2]; ROWS];
        for pair in 0..2 {
            for row in 0..ROWS {
                let (first, second) = (self.bytes_at(row, starts[2 * pair]), self.bytes_at(row, starts[2 * pair + 1]));
                pairs[row][pair] = f64x2::splat(simd, first).zip_low(f64x2::splat(simd, second));
            }
            // Keeps the loads in this order. Otherwise the starts are masked in a vector, and taken out of it slowly.
            std::hint::black_box(());
        }
        pairs
    }

    #[inline(always)]
    fn bytes_at(&self, row: usize, start: i32) -> f64 {
        let start = start as u32 as usize & self.mask;
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&self.rows[row][start..start + Self::WIDTH]))
    }
}
