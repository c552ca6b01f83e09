//! Moving values between memory and lanes.
//!
//! Records that are read by index are stored as [`Float4`]s. One 128-bit load for each lane and a transposition fetch
//! four fields at once, which beats four hardware gathers on every CPU that has them.

use std::ops::{Deref, DerefMut};

use fearless_simd::{f32x4, u8x64};

use super::{basics::*, instructions};

/// The word at each lane's index. Indices wrap round, so with a power of two for `COUNT` none needs a bounds check.
#[cfg_attr(optimized, inline(always))]
pub fn gather<S: Simd, const COUNT: usize>(table: &[i32; COUNT], indices: I32s<S>) -> I32s<S> {
    let stored = Lanes::from(indices);
    let stored = stored.in_memory();
    let mut words = [0; LANES];
    for lane in 0..LANES {
        words[lane] = table[stored[lane] as usize % COUNT];
        if lane % 2 == 1 {
            // Without this barrier, the compiler wraps the indices in a vector and extracts them one by one.
            std::hint::black_box(());
        }
    }
    I32s::load_array(indices.simd, words)
}

/// `table[index % 128]` for each lane's index. With AVX-512 the table fits eight registers, and permutes replace the loads.
#[cfg_attr(optimized, inline(always))]
pub fn pick<S: Simd>(table: &[i32; 8 * LANES], indices: I32s<S>) -> I32s<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(token) = indices.simd.level().as_avx512() {
        use {bytemuck::cast, std::arch::x86_64::*};
        fearless_simd::kernel!(
            #[inline(always)]
            fn permute(_token: Avx512, low: __m512i, indices: __m512i, high: __m512i) -> __m512i {
                _mm512_permutex2var_epi32(low, indices, high)
            }
        );
        let mut quarters = [indices; 4];
        for (quarter, &[low, high]) in quarters.iter_mut().zip(table.as_chunks::<LANES>().0.as_chunks().0) {
            let picked = permute(token, cast(low), cast(indices.to_array()), cast(high));
            *quarter = I32s::load_array(indices.simd, cast(picked));
        }
        let (is_even, is_early) = ((indices & 32).simd_eq(0), (indices & 64).simd_eq(0));
        return is_early.select(is_even.select(quarters[0], quarters[1]), is_even.select(quarters[2], quarters[3]));
    }
    gather(table, indices)
}

/// Four floats that are loaded together.
pub type Float4 = [f32; 4];

/// A closure from a lane's number to its [`Float4`]. It handles no vectors, so a kernel may use it.
pub trait Float4Source<'a>: Fn(usize) -> &'a Float4 {}
impl<'a, F: Fn(usize) -> &'a Float4> Float4Source<'a> for F {}

/// Fetches a float4 for each lane, as four vectors of fields.
#[cfg_attr(optimized, inline(always))]
pub fn gather_float4s<'a, S: Simd>(simd: S, float4_of_lane: impl Float4Source<'a>) -> [F32s<S>; 4] {
    transposed(rows_of(simd, float4_of_lane))
}

/// Row r holds the float4s of the lanes r, r + 4, r + 8 and r + 12.
#[cfg_attr(optimized, inline(always))]
fn rows_of<'a, S: Simd>(simd: S, float4_of_lane: impl Float4Source<'a>) -> [F32s<S>; 4] {
    let mut rows = [floats(simd, 0.0); 4];
    for row in 0..4 {
        let mut float4s = [f32x4::splat(simd, 0.0); 4];
        for column in 0..4 {
            float4s[column] = f32x4::load_array_ref(simd, float4_of_lane(4 * column + row));
        }
        rows[row] = float4s[0].combine(float4s[1]).combine(float4s[2].combine(float4s[3]));
    }
    rows
}

/// For each lane, a weighted sum of float4s. They are summed where they land, and only the sums are transposed.
pub struct Float4Sums<S: Simd>([F32s<S>; 4]);

impl<S: Simd> Float4Sums<S> {
    /// Sums of nothing.
    #[cfg_attr(optimized, inline(always))]
    pub fn new(simd: S) -> Self {
        Self([floats(simd, 0.0); 4])
    }

    /// Adds each lane's float4 times its weight.
    #[cfg_attr(optimized, inline(always))]
    pub fn add<'a>(&mut self, weights: F32s<S>, float4_of_lane: impl Float4Source<'a>) {
        let simd = weights.simd;
        for (row, float4s) in rows_of(simd, float4_of_lane).into_iter().enumerate() {
            let of_row: [u8; 16] = bytemuck::cast([u32::from_ne_bytes([0, 1, 2, 3]) + 0x0404_0404 * row as u32; 4]);
            let weights = weights.swizzle_dyn_within_blocks(u8x64::block_splat(of_row.simd_into(simd)));
            self.0[row] = float4s.fma(weights, self.0[row]);
        }
    }

    /// The sums, as four vectors of fields.
    #[cfg_attr(optimized, inline(always))]
    pub fn fields(self) -> [F32s<S>; 4] {
        transposed(self.0)
    }
}

/// The reverse of [`gather_float4s`]: hands `put` each lane's number and its four fields side by side.
#[cfg_attr(optimized, inline(always))]
pub fn scatter_float4s<S: Simd>(fields: [F32s<S>; 4], mut put: impl FnMut(usize, Float4)) {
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

/// Stores each lane's four fields side by side, in 16 [`Float4`]s in a row.
#[cfg_attr(optimized, inline(always))]
pub fn store_float4s<S: Simd>([a, b, c, d]: [F32s<S>; 4], to: &mut [Float4; LANES]) {
    if !is_one_register::<S>() {
        return scatter_float4s([a, b, c, d], |lane, float4| to[lane] = float4);
    }
    let (even, odd) = (a.interleave(c), b.interleave(d));
    let ((first, second), (third, fourth)) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
    for (slots, float4s) in to.as_flattened_mut().chunks_exact_mut(LANES).zip([first, second, third, fourth]) {
        float4s.store_slice(slots);
    }
}

/// Asks the CPU to fetch all of a list.
#[cfg_attr(optimized, inline(always))]
pub fn prefetch_all<S: Simd, T>(simd: S, list: &[T]) {
    for offset in (0..size_of_val(list)).step_by(size_of::<Lanes<i32>>()) {
        instructions::prefetch(simd, list.as_ptr().wrapping_byte_add(offset));
    }
}

/// Records of a few [`Float4`]s, addressed by 16-bit offsets in floats. The table spans every such offset, so no access
/// needs a bounds check. Only the pages that are used take memory.
pub struct Float4Table(Box<[f32; (1 << u16::BITS) + 4 * LANES]>);

impl Default for Float4Table {
    fn default() -> Self {
        Self(bytemuck::zeroed_box())
    }
}

impl Float4Table {
    /// The `nth` float4 of the record that starts at `offset`.
    #[cfg_attr(optimized, inline(always))]
    pub fn get(&self, offset: u16, nth: usize) -> &Float4 {
        self.0[usize::from(offset) + 4 * nth..].first_chunk().expect("a record has few float4s")
    }

    /// The `nth` float4 of the record that starts at `offset`, to be written.
    #[cfg_attr(optimized, inline(always))]
    pub fn get_mut(&mut self, offset: u16, nth: usize) -> &mut Float4 {
        self.0[usize::from(offset) + 4 * nth..].first_chunk_mut().expect("a record has few float4s")
    }

    /// Stores 16 records of one float4 each, side by side from `offset` on.
    #[cfg_attr(optimized, inline(always))]
    pub fn store_run<S: Simd>(&mut self, offset: u16, fields: [F32s<S>; 4]) {
        store_float4s(
            fields,
            self.0[usize::from(offset)..].as_chunks_mut().0.first_chunk_mut().expect("there is room"),
        );
    }

    /// The `nth` float4 of each lane's record, as four vectors of fields.
    #[cfg_attr(optimized, inline(always))]
    pub fn gather<S: Simd>(&self, simd: S, offsets: &Lanes<i32>, nth: usize) -> [F32s<S>; 4] {
        gather_float4s(simd, |lane| self.get(offsets[lane] as u16, nth))
    }
}

/// Words addressed by 16-bit indices. The table spans every such index, so no access needs a bounds check.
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
    let (ab, cd) = (unzip_in_fours(a, b), unzip_in_fours(c, d));
    let (even, odd) = (unzip_in_fours(ab[0], cd[0]), unzip_in_fours(ab[1], cd[1]));
    [even[0], odd[0], even[1], odd[1]]
}

/// In each group of four lanes: the even lanes of `a` then `b`, and the odd ones. Staying inside 128 bits makes each
/// result a single fast shuffle.
#[cfg_attr(optimized, inline(always))]
fn unzip_in_fours<S: Simd>(a: F32s<S>, b: F32s<S>) -> [F32s<S>; 2] {
    [instructions::evens_in_fours(a, b), instructions::odds_in_fours(a, b)]
}
