//! Moving values between memory and lanes.
//!
//! Records that are read by index are stored as [`Quad`]s. One 128-bit load for each lane and a transposition fetch
//! four fields at once, which beats four hardware gathers on every CPU that has them.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use fearless_simd::{f32x4, u64x2};

use super::*;

/// A vector at rest, on a cache line of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(64))]
pub struct Lanes<T>(pub [T; LANES]);

macro_rules! lanes_of {
    ($element:ty, $vector:ident) => {
        impl Lanes<$element> {
            /// Reads the vector.
            #[inline(always)]
            pub fn load<S: Simd>(&self, simd: S) -> $vector<S> {
                $vector::load_array_ref(simd, &self.0)
            }

            /// Replaces the vector.
            #[inline(always)]
            pub fn store<S: Simd>(&mut self, vector: $vector<S>) {
                vector.store_array(&mut self.0);
            }
        }

        impl<S: Simd> From<$vector<S>> for Lanes<$element> {
            #[inline(always)]
            fn from(vector: $vector<S>) -> Self {
                Self(vector.to_array())
            }
        }
    };
}
lanes_of!(f32, F32s);
lanes_of!(i32, I32s);

impl<T> Deref for Lanes<T> {
    type Target = [T; LANES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for Lanes<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// Four floats that are loaded together.
pub type Quad = [f32; 4];

/// Where each lane's [`Quad`] lies. Closures do; they handle no vectors, so they may be used in kernels.
pub trait QuadSource<'a>: Fn(usize) -> &'a Quad {}
impl<'a, F: Fn(usize) -> &'a Quad> QuadSource<'a> for F {}

/// Fetches a quad for each lane, as four vectors of fields.
#[inline(always)]
pub fn gather_quads<'a, S: Simd>(simd: S, quad_of_lane: impl QuadSource<'a>) -> [F32s<S>; 4] {
    let mut rows = [floats(simd, 0.0); 4];
    for row in 0..4 {
        let mut quads = [f32x4::splat(simd, 0.0); 4];
        for column in 0..4 {
            quads[column] = f32x4::load_array_ref(simd, quad_of_lane(4 * column + row));
        }
        rows[row] = quads[0].combine(quads[1]).combine(quads[2].combine(quads[3]));
    }
    transposed(rows)
}

/// The reverse of [`gather_quads`]: hands `put` each lane's number and its four fields side by side.
#[inline(always)]
pub fn scatter_quads<S: Simd>(fields: [F32s<S>; 4], mut put: impl FnMut(usize, Quad)) {
    let rows = transposed(fields);
    for row in 0..4 {
        let (low, high) = rows[row].split();
        let ((first, second), (third, fourth)) = (low.split(), high.split());
        put(row, first.to_array());
        put(4 + row, second.to_array());
        put(8 + row, third.to_array());
        put(12 + row, fourth.to_array());
    }
}

/// Quads at offsets of up to 65,535 floats. Sixteen bits cannot miss it, so no access needs a bounds check. Only the
/// pages that are used take memory.
pub struct QuadTable(Box<[f32; (1 << u16::BITS) + 4 * QuadTable::MOST_PER_RECORD]>);

impl Default for QuadTable {
    fn default() -> Self {
        Self(bytemuck::zeroed_box())
    }
}

impl QuadTable {
    const MOST_PER_RECORD: usize = 4;

    /// The `nth` quad of the record that starts at `offset`.
    #[inline(always)]
    pub fn get(&self, offset: u16, nth: usize) -> &Quad {
        self.0[usize::from(offset) + 4 * nth..].first_chunk().expect("a record has at most four quads")
    }

    /// The same, to be written.
    #[inline(always)]
    pub fn get_mut(&mut self, offset: u16, nth: usize) -> &mut Quad {
        self.0[usize::from(offset) + 4 * nth..].first_chunk_mut().expect("a record has at most four quads")
    }

    /// The `nth` quad of each lane's record, as four vectors of fields.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, offsets: &Lanes<i32>, nth: usize) -> [F32s<S>; 4] {
        gather_quads(simd, |lane| self.get(offsets[lane] as u16, nth))
    }
}

/// Transposes the four 4×4 matrices that lie side by side in four vectors.
#[inline(always)]
fn transposed<S: Simd>([a, b, c, d]: [F32s<S>; 4]) -> [F32s<S>; 4] {
    let (ab, cd) = (unzip_in_quads(a, b), unzip_in_quads(c, d));
    let (even, odd) = (unzip_in_quads(ab[0], cd[0]), unzip_in_quads(ab[1], cd[1]));
    [even[0], odd[0], even[1], odd[1]]
}

/// In each group of four lanes: the even lanes of `a` then `b`, and the odd ones. Staying inside 128 bits makes each
/// result a single fast shuffle.
#[inline(always)]
fn unzip_in_quads<S: Simd>(a: F32s<S>, b: F32s<S>) -> [F32s<S>; 2] {
    [instructions::evens_in_quads(a, b), instructions::odds_in_quads(a, b)]
}

/// Fetches eight bytes from each of `ROWS` rows of an image, for each lane, as the vectors of their first and second
/// words. `starts` are positions in `texels`; one that would read past the end is held inside.
#[inline(always)]
pub fn gather_rows<S: Simd, T: Pod, const ROWS: usize>(
    simd: S,
    texels: &[T],
    pitch: usize,
    starts: &Lanes<i32>,
) -> [[I32s<S>; 2]; ROWS] {
    let width = size_of::<u64>() / size_of::<T>();
    let length = texels.len() - (ROWS - 1) * pitch;
    assert!(length >= width, "an image is at least as large as one fetch");
    let rows: [&[T]; ROWS] = std::array::from_fn(|row| &texels[row * pitch..][..length]);
    let [a, b, c, d] = starts.as_chunks().0 else { unreachable!("a vector is four quads") };
    let quarters = [
        four_words(simd, &rows, a),
        four_words(simd, &rows, b),
        four_words(simd, &rows, c),
        four_words(simd, &rows, d),
    ];
    let mut gathered = [[ints(simd, 0); 2]; ROWS];
    for row in 0..ROWS {
        let mut pairs = [floats(simd, 0.0); 2];
        for pair in 0..2 {
            let [a, b, c, d] = &quarters;
            pairs[pair] = a[row][pair].combine(b[row][pair]).combine(c[row][pair].combine(d[row][pair])).bitcast();
        }
        let [first, second] = unzip_in_quads(pairs[0], pairs[1]);
        gathered[row] = [first.int_bits(), second.int_bits()];
    }
    gathered
}

/// For each row, the eight bytes at each of four starts, two by two.
#[inline(always)]
fn four_words<S: Simd, T: Pod, const ROWS: usize>(
    simd: S,
    rows: &[&[T]; ROWS],
    starts: &[i32; 4],
) -> [[u64x2<S>; 2]; ROWS] {
    let width = size_of::<u64>() / size_of::<T>();
    let mut pairs = [[u64x2::splat(simd, 0); 2]; ROWS];
    for pair in 0..2 {
        let first = (starts[2 * pair] as u32 as usize).min(rows[0].len() - width);
        let second = (starts[2 * pair + 1] as u32 as usize).min(rows[0].len() - width);
        for row in 0..ROWS {
            let word =
                |start: usize| bytemuck::pod_read_unaligned(bytemuck::cast_slice(&rows[row][start..start + width]));
            pairs[row][pair] = u64x2::splat(simd, word(first)).zip_low(u64x2::splat(simd, word(second)));
        }
    }
    pairs
}
