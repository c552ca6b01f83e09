//! Moving values between memory and lanes.
//!
//! Records that are read by index are stored as [`Quad`]s. One 128-bit load for each lane and a transposition fetch
//! four fields at once, which beats four hardware gathers on every CPU that has them.

use std::ops::{Deref, DerefMut};

use fearless_simd::f32x4;

use super::*;

/// A vector at rest, on a cache line of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(64))]
pub struct Lanes<T>(pub [T; LANES]);

macro_rules! lanes_of {
    ($element:ty, $vector:ident) => {
        impl Lanes<$element> {
            /// Reads the vector.
            #[cfg_attr(optimized, inline(always))]
            pub fn load<S: Simd>(&self, simd: S) -> $vector<S> {
                $vector::load_array_ref(simd, &self.0)
            }

            /// Replaces the vector.
            #[cfg_attr(optimized, inline(always))]
            pub fn store<S: Simd>(&mut self, vector: $vector<S>) {
                vector.store_array(&mut self.0);
            }
        }

        impl<S: Simd> From<$vector<S>> for Lanes<$element> {
            #[cfg_attr(optimized, inline(always))]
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

    #[cfg_attr(optimized, inline(always))]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for Lanes<T> {
    #[cfg_attr(optimized, inline(always))]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// The word at each lane's index. Indices wrap round, so with a power of two for `COUNT` none needs a bounds check.
#[cfg_attr(optimized, inline(always))]
pub fn gather<S: Simd, const COUNT: usize>(table: &[i32; COUNT], indices: I32s<S>) -> I32s<S> {
    // Through memory, an index is one load. Taking it out of a vector is slower.
    let (stored, mut words) = (Lanes::from(indices), [0; LANES]);
    let stored = std::hint::black_box(&stored);
    for lane in 0..LANES {
        words[lane] = table[stored[lane] as usize % COUNT];
        if lane % 2 == 1 {
            // Keeps the loads in this order. Otherwise the indices are wrapped in a vector again.
            std::hint::black_box(());
        }
    }
    I32s::load_array(indices.simd, words)
}

/// Four floats that are loaded together.
pub type Quad = [f32; 4];

/// Where each lane's [`Quad`] lies. Closures do; they handle no vectors, so they may be used in kernels.
pub trait QuadSource<'a>: Fn(usize) -> &'a Quad {}
impl<'a, F: Fn(usize) -> &'a Quad> QuadSource<'a> for F {}

/// Fetches a quad for each lane, as four vectors of fields.
#[cfg_attr(optimized, inline(always))]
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
#[cfg_attr(optimized, inline(always))]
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

/// The same, to 16 quads in a row.
#[cfg_attr(optimized, inline(always))]
pub fn store_quads<S: Simd>([a, b, c, d]: [F32s<S>; 4], to: &mut [Quad; LANES]) {
    if !is_one_register::<S>() {
        return scatter_quads([a, b, c, d], |lane, quad| to[lane] = quad);
    }
    let (even, odd) = (a.interleave(c), b.interleave(d));
    let ((first, second), (third, fourth)) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
    for (slots, quads) in to.as_flattened_mut().chunks_exact_mut(LANES).zip([first, second, third, fourth]) {
        quads.store_slice(slots);
    }
}

/// Asks the CPU to fetch all of a list.
#[cfg_attr(optimized, inline(always))]
pub fn prefetch_all<S: Simd, T>(simd: S, list: &[T]) {
    for offset in (0..size_of_val(list)).step_by(size_of::<Lanes<i32>>()) {
        prefetch(simd, list.as_ptr().wrapping_byte_add(offset));
    }
}

/// Quads at offsets of up to 65,535 floats. Sixteen bits cannot miss it, so no access needs a bounds check. Only the
/// pages that are used take memory.
pub struct QuadTable(Box<[f32; (1 << u16::BITS) + 4 * LANES]>);

impl Default for QuadTable {
    fn default() -> Self {
        Self(bytemuck::zeroed_box())
    }
}

impl QuadTable {
    /// The `nth` quad of the record that starts at `offset`.
    #[cfg_attr(optimized, inline(always))]
    pub fn get(&self, offset: u16, nth: usize) -> &Quad {
        self.0[usize::from(offset) + 4 * nth..].first_chunk().expect("a record has few quads")
    }

    /// The same, to be written.
    #[cfg_attr(optimized, inline(always))]
    pub fn get_mut(&mut self, offset: u16, nth: usize) -> &mut Quad {
        self.0[usize::from(offset) + 4 * nth..].first_chunk_mut().expect("a record has few quads")
    }

    /// Stores 16 records of one quad each, side by side from `offset` on.
    #[cfg_attr(optimized, inline(always))]
    pub fn store_run<S: Simd>(&mut self, offset: u16, fields: [F32s<S>; 4]) {
        store_quads(fields, self.0[usize::from(offset)..].as_chunks_mut().0.first_chunk_mut().expect("there is room"));
    }

    /// The `nth` quad of each lane's record, as four vectors of fields.
    #[cfg_attr(optimized, inline(always))]
    pub fn gather<S: Simd>(&self, simd: S, offsets: &Lanes<i32>, nth: usize) -> [F32s<S>; 4] {
        gather_quads(simd, |lane| self.get(offsets[lane] as u16, nth))
    }
}

/// Words at indices of up to 65,535, which need no bounds check either.
pub struct WordTable(Box<[i32; 1 << u16::BITS]>);

impl Default for WordTable {
    fn default() -> Self {
        Self(bytemuck::zeroed_box())
    }
}

impl WordTable {
    /// The word at each lane's index.
    #[cfg_attr(optimized, inline(always))]
    pub fn gather<S: Simd>(&self, indices: I32s<S>) -> I32s<S> {
        gather(&self.0, indices)
    }
}

impl Deref for WordTable {
    type Target = [i32; 1 << u16::BITS];

    #[cfg_attr(optimized, inline(always))]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for WordTable {
    #[cfg_attr(optimized, inline(always))]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// Transposes the four 4×4 matrices that lie side by side in four vectors.
#[cfg_attr(optimized, inline(always))]
fn transposed<S: Simd>([a, b, c, d]: [F32s<S>; 4]) -> [F32s<S>; 4] {
    let (ab, cd) = (unzip_in_quads(a, b), unzip_in_quads(c, d));
    let (even, odd) = (unzip_in_quads(ab[0], cd[0]), unzip_in_quads(ab[1], cd[1]));
    [even[0], odd[0], even[1], odd[1]]
}

/// In each group of four lanes: the even lanes of `a` then `b`, and the odd ones. Staying inside 128 bits makes each
/// result a single fast shuffle.
#[cfg_attr(optimized, inline(always))]
pub(super) fn unzip_in_quads<S: Simd>(a: F32s<S>, b: F32s<S>) -> [F32s<S>; 2] {
    [instructions::evens_in_quads(a, b), instructions::odds_in_quads(a, b)]
}
