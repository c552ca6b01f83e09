//! The few instructions that fearless_simd has no name for.
//!
//! Each is defined by its portable form, and a test holds the x86 instruction to it. Left to itself, the compiler
//! takes the portable forms apart lane by lane, and gathers then take twice as long.

use fearless_simd::{i16x32, u16x32};

use super::basics::*;

/// Returns what an x86 instruction makes of two vectors, in as many pieces as the registers need. On other CPUs it
/// does nothing, and the portable form that follows it runs.
macro_rules! return_on_x86 {
    ($a:ident, $b:ident: $($level:ident::$as_level:ident, $register:ident => $instruction:expr;)+) => {$(
        #[cfg(target_arch = "x86_64")]
        if let Some(token) = $a.simd.level().$as_level() {
            use {bytemuck::cast, std::arch::x86_64::*};
            fearless_simd::kernel!(
                #[inline(always)]
                fn apply(_token: $level, a: $register, b: $register) -> $register {
                    $instruction(a, b)
                }
            );
            type Registers = [$register; size_of::<Lanes<i32>>() / size_of::<$register>()];
            let (mut pieces, others): (Registers, Registers) = (cast($a.to_array()), cast($b.to_array()));
            for index in 0..pieces.len() {
                pieces[index] = apply(token, pieces[index], others[index]);
            }
            return SimdBase::load_array($a.simd, cast(pieces));
        }
    )+};
}

/// In each group of four lanes: the even lanes of `a`, then those of `b`.
#[cfg_attr(optimized, inline(always))]
pub(super) fn evens_in_fours<S: Simd>(a: F32s<S>, b: F32s<S>) -> F32s<S> {
    return_on_x86!(a, b:
        Avx512::as_avx512, __m512 => _mm512_shuffle_ps::<0b10_00_10_00>;
        Avx2::as_avx2, __m256 => _mm256_shuffle_ps::<0b10_00_10_00>;
        Sse2::as_sse2, __m128 => _mm_shuffle_ps::<0b10_00_10_00>;
    );
    F32s::load_array(a.simd, every_other(a.to_array(), b.to_array(), 0))
}

/// In each group of four lanes: the odd lanes of `a`, then those of `b`.
#[cfg_attr(optimized, inline(always))]
pub(super) fn odds_in_fours<S: Simd>(a: F32s<S>, b: F32s<S>) -> F32s<S> {
    return_on_x86!(a, b:
        Avx512::as_avx512, __m512 => _mm512_shuffle_ps::<0b11_01_11_01>;
        Avx2::as_avx2, __m256 => _mm256_shuffle_ps::<0b11_01_11_01>;
        Sse2::as_sse2, __m128 => _mm_shuffle_ps::<0b11_01_11_01>;
    );
    F32s::load_array(a.simd, every_other(a.to_array(), b.to_array(), 1))
}

#[cfg_attr(optimized, inline(always))]
fn every_other(a: [f32; LANES], b: [f32; LANES], first: usize) -> [f32; LANES] {
    std::array::from_fn(|lane| (if lane % 4 < 2 { &a } else { &b })[lane / 4 * 4 + lane % 2 * 2 + first])
}

/// The high 16 bits of each product.
#[cfg_attr(optimized, inline(always))]
pub(super) fn high_products<S: Simd>(a: u16x32<S>, b: u16x32<S>) -> u16x32<S> {
    return_on_x86!(a, b:
        Avx512::as_avx512, __m512i => _mm512_mulhi_epu16;
        Avx2::as_avx2, __m256i => _mm256_mulhi_epu16;
        Sse2::as_sse2, __m128i => _mm_mulhi_epu16;
    );
    u16x32::load_array(a.simd, high_words(a.to_array(), b.to_array()))
}

#[cfg_attr(optimized, inline(always))]
fn high_words(a: [u16; 2 * LANES], b: [u16; 2 * LANES]) -> [u16; 2 * LANES] {
    std::array::from_fn(|half| ((u32::from(a[half]) * u32::from(b[half])) >> u16::BITS) as u16)
}

/// Each product of two fractions of 32,768, rounded.
#[cfg_attr(optimized, inline(always))]
pub(super) fn rounded_products<S: Simd>(a: i16x32<S>, b: i16x32<S>) -> i16x32<S> {
    return_on_x86!(a, b:
        Avx512::as_avx512, __m512i => _mm512_mulhrs_epi16;
        Avx2::as_avx2, __m256i => _mm256_mulhrs_epi16;
    );
    if const { is_old_x86::<S>() } { out_of_line(a, b, widened_products) } else { widened_products(a, b) }
}

#[cfg_attr(optimized, inline(always))]
fn widened_products<S: Simd>(a: i16x32<S>, b: i16x32<S>) -> i16x32<S> {
    let (low, high) = a.widening_mul(b);
    ((low + (1 << 14)) >> 15).narrow((high + (1 << 14)) >> 15)
}

/// The bytes of each 128 bits of `a`, in the order that those of `b` give.
#[cfg_attr(optimized, inline(always))]
pub(super) fn shuffled_bytes<S: Simd>(a: i16x32<S>, b: i16x32<S>) -> i16x32<S> {
    if const { is_old_x86::<S>() } { out_of_line(a, b, swizzled) } else { swizzled(a, b) }
}

#[cfg_attr(optimized, inline(always))]
fn swizzled<S: Simd>(a: i16x32<S>, b: i16x32<S>) -> i16x32<S> {
    a.swizzle_dyn_within_blocks(b.to_bytes())
}

/// Inlined at every use, what SSE2 must emulate would be most of the kernels' code.
#[inline(never)]
fn out_of_line<V>(a: V, b: V, emulation: impl Fn(V, V) -> V) -> V {
    emulation(a, b)
}

/// In each 128 bits: the eight numbers of `a`, and then those of `b`, held to a byte each.
#[cfg_attr(optimized, inline(always))]
pub(super) fn packed_bytes<S: Simd>(a: i16x32<S>, b: i16x32<S>) -> i16x32<S> {
    return_on_x86!(a, b:
        Avx512::as_avx512, __m512i => _mm512_packus_epi16;
        Avx2::as_avx2, __m256i => _mm256_packus_epi16;
        Sse2::as_sse2, __m128i => _mm_packus_epi16;
    );
    i16x32::load_array(a.simd, packed_array(a.to_array(), b.to_array(), 0))
}

/// The same, with signed bytes.
#[cfg_attr(optimized, inline(always))]
pub(super) fn packed_signed_bytes<S: Simd>(a: i16x32<S>, b: i16x32<S>) -> i16x32<S> {
    return_on_x86!(a, b:
        Avx512::as_avx512, __m512i => _mm512_packs_epi16;
        Avx2::as_avx2, __m256i => _mm256_packs_epi16;
        Sse2::as_sse2, __m128i => _mm_packs_epi16;
    );
    i16x32::load_array(a.simd, packed_array(a.to_array(), b.to_array(), -128))
}

#[cfg_attr(optimized, inline(always))]
fn packed_array(a: [i16; 32], b: [i16; 32], least: i16) -> [i16; 32] {
    let byte = |at: usize| (if at % 16 < 8 { &a } else { &b })[at / 16 * 8 + at % 8].clamp(least, least + 255) as u8;
    bytemuck::cast::<[u8; 64], _>(std::array::from_fn(byte))
}

macro_rules! zips {
    ($($name:ident($bytes:literal, $half:literal) = $avx512:ident, $avx2:ident, $sse2:ident;)+) => {$(
        #[cfg_attr(optimized, inline(always))]
        fn $name<S: Simd>(a: i16x32<S>, b: i16x32<S>) -> i16x32<S> {
            return_on_x86!(a, b:
                Avx512::as_avx512, __m512i => $avx512;
                Avx2::as_avx2, __m256i => $avx2;
                Sse2::as_sse2, __m128i => $sse2;
            );
            i16x32::load_array(a.simd, zipped_array(a.to_array(), b.to_array(), $bytes, $half))
        }
    )+};
}
zips! {
    low_8(1, 0) = _mm512_unpacklo_epi8, _mm256_unpacklo_epi8, _mm_unpacklo_epi8;
    high_8(1, 1) = _mm512_unpackhi_epi8, _mm256_unpackhi_epi8, _mm_unpackhi_epi8;
    low_16(2, 0) = _mm512_unpacklo_epi16, _mm256_unpacklo_epi16, _mm_unpacklo_epi16;
    high_16(2, 1) = _mm512_unpackhi_epi16, _mm256_unpackhi_epi16, _mm_unpackhi_epi16;
    low_32(4, 0) = _mm512_unpacklo_epi32, _mm256_unpacklo_epi32, _mm_unpacklo_epi32;
    high_32(4, 1) = _mm512_unpackhi_epi32, _mm256_unpackhi_epi32, _mm_unpackhi_epi32;
    low_64(8, 0) = _mm512_unpacklo_epi64, _mm256_unpacklo_epi64, _mm_unpacklo_epi64;
    high_64(8, 1) = _mm512_unpackhi_epi64, _mm256_unpackhi_epi64, _mm_unpackhi_epi64;
}

/// In each 128 bits: the elements of `BYTES` bytes of the low halves of `a` and `b` in turn, and those of the high halves.
#[cfg_attr(optimized, inline(always))]
pub(super) fn zipped<S: Simd, const BYTES: usize>(a: i16x32<S>, b: i16x32<S>) -> [i16x32<S>; 2] {
    match BYTES {
        1 => [low_8(a, b), high_8(a, b)],
        2 => [low_16(a, b), high_16(a, b)],
        4 => [low_32(a, b), high_32(a, b)],
        _ => [low_64(a, b), high_64(a, b)],
    }
}

#[cfg_attr(optimized, inline(always))]
fn zipped_array(a: [i16; 32], b: [i16; 32], bytes: usize, half: usize) -> [i16; 32] {
    let sources: [[u8; 64]; 2] = bytemuck::cast([a, b]);
    let byte =
        |at: usize| sources[at / bytes % 2][at / 16 * 16 + 8 * half + at % 16 / (2 * bytes) * bytes + at % bytes];
    bytemuck::cast::<[u8; 64], _>(std::array::from_fn(byte))
}

/// The dot product of each two unsigned bytes of `a` with two signed ones of `b`. It must fit 16 bits.
#[cfg_attr(optimized, inline(always))]
pub(super) fn byte_dot_products<S: Simd>(a: i16x32<S>, b: i16x32<S>) -> i16x32<S> {
    return_on_x86!(a, b:
        Avx512::as_avx512, __m512i => _mm512_maddubs_epi16;
        Avx2::as_avx2, __m256i => _mm256_maddubs_epi16;
    );
    widened_byte_dot_products(a, b)
}

#[cfg_attr(optimized, inline(always))]
fn widened_byte_dot_products<S: Simd>(a: i16x32<S>, b: i16x32<S>) -> i16x32<S> {
    (a & 0xff) * ((b << 8) >> 8) + ((a >> 8) & 0xff) * (b >> 8)
}

/// The shuffle that moves some chosen lanes to the front of a vector. It is found once, and serves any number of vectors.
#[derive(Clone, Copy)]
pub(super) struct Packing<S: Simd> {
    chosen: Mask<S>,
    /// A bit for each lane of each register.
    bits: [u16; 4],
}

/// For each subset of eight lanes, its lanes' numbers in order, in four bits each.
#[cfg(target_arch = "x86_64")]
static CHOSEN_LANES: [u32; 256] = {
    let (mut table, mut entry) = ([0; 256], 0);
    while entry < 256 * 8 {
        let (set, lane) = (entry / 8, entry % 8);
        table[set as usize] |= ((set >> lane & 1) * lane) << (4 * u32::count_ones(set & ((1 << lane) - 1)));
        entry += 1;
    }
    table
};

impl<S: Simd> Packing<S> {
    /// One register at a time: closing the gap between two registers costs more than storing both.
    const WIDTH: usize = S::i32s::LEN;

    #[cfg_attr(optimized, inline(always))]
    pub(super) fn new(chosen: Mask<S>) -> Self {
        let mut packing = Self { chosen, bits: [0; 4] };
        for register in 0..LANES / Self::WIDTH {
            packing.bits[register] =
                packing.mask_of(register).to_bitmask() as u16 & (u16::MAX >> (LANES - Self::WIDTH));
        }
        packing
    }

    #[cfg_attr(optimized, inline(always))]
    fn mask_of(&self, register: usize) -> S::mask32s {
        S::mask32s::from_slice(
            self.chosen.token(),
            &self.chosen.to_vector().to_array()[register * Self::WIDTH..][..Self::WIDTH],
        )
    }

    /// Writes the chosen lanes to the start of `to`, and anything after them. Returns how many there are.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn write(&self, values: I32s<S>, to: &mut [i32; LANES]) -> usize {
        let mut count = 0;
        for register in 0..LANES / Self::WIDTH {
            let values = S::i32s::from_slice(values.simd, &values.to_array()[register * Self::WIDTH..][..Self::WIDTH]);
            self.packed(register, values).store_slice(&mut to[count..count + Self::WIDTH]);
            count += self.bits[register].count_ones() as usize;
        }
        count
    }

    #[cfg_attr(optimized, inline(always))]
    fn packed(&self, register: usize, values: S::i32s) -> S::i32s {
        #[cfg(target_arch = "x86_64")]
        if let (Some(token), Ok(lanes)) = (values.token().level().as_avx2(), <[i32; 8]>::try_from(values.as_slice())) {
            use {bytemuck::cast, std::arch::x86_64::*};
            fearless_simd::kernel!(
                #[inline(always)]
                fn permute(_token: Avx2, values: __m256i, order: i32) -> __m256i {
                    let shifts = _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28);
                    _mm256_permutevar8x32_epi32(values, _mm256_srlv_epi32(_mm256_set1_epi32(order), shifts))
                }
            );
            let packed: [i32; 8] =
                cast(permute(token, cast(lanes), cast(CHOSEN_LANES[usize::from(self.bits[register] as u8)])));
            return S::i32s::from_slice(values.token(), &packed);
        }
        values.compress(self.mask_of(register))
    }
}

/// Asks the CPU to fetch the cache line at `address`, which need not be valid.
#[cfg_attr(optimized, inline(always))]
pub fn prefetch<S: Simd, T>(simd: S, address: *const T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(token) = simd.level().as_sse2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn prefetch_line(_token: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        prefetch_line(token, address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (simd, address);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{SimdLevel, dispatch, simd::pick};

    #[test]
    fn instructions_match_their_portable_forms() {
        let [a, b] = [1.0, 100.0].map(|first| std::array::from_fn(|lane| first + lane as f32));
        let [c, d] = [40_503u16, 7_919].map(|step| std::array::from_fn(|half| !step.wrapping_mul(half as u16)));
        for level in SimdLevel::available() {
            dispatch!(level, simd => {
                let (first, second) = (F32s::load_array(simd, a), F32s::load_array(simd, b));
                assert_eq!(evens_in_fours(first, second).to_array(), every_other(a, b, 0), "{level}");
                assert_eq!(odds_in_fours(first, second).to_array(), every_other(a, b, 1), "{level}");
                let products = high_products(u16x32::load_array(simd, c), u16x32::load_array(simd, d));
                assert_eq!(products.to_array(), high_words(c, d), "{level}");
                let (c, d) = (i16x32::load_array(simd, bytemuck::cast(c)), i16x32::load_array(simd, bytemuck::cast(d)));
                assert_eq!(rounded_products(c, d).to_array(), widened_products(c, d).to_array(), "{level}");
                assert_eq!(packed_bytes(c >> 6, d).to_array(), packed_array((c >> 6).to_array(), d.to_array(), 0), "{level}");
                let signed = packed_array((c >> 6).to_array(), d.to_array(), -128);
                assert_eq!(packed_signed_bytes(c >> 6, d).to_array(), signed, "{level}");
                let zips = [zipped::<_, 1>(c, d), zipped::<_, 2>(c, d), zipped::<_, 4>(c, d), zipped::<_, 8>(c, d)];
                for (nth, zip) in zips.as_flattened().iter().enumerate() {
                    assert_eq!(zip.to_array(), zipped_array(c.to_array(), d.to_array(), 1 << (nth / 2), nth % 2), "{level}");
                }
                let weights = (c << 8) | (!c & 0xff);
                assert_eq!(byte_dot_products(weights, d).to_array(), widened_byte_dot_products(weights, d).to_array(), "{level}");
                let table = std::array::from_fn(|index| -(index as i32));
                let indices = LANE_INDEX.load(simd) * 41;
                assert_eq!(pick(&table, indices).to_array(), (-(indices & 127)).to_array(), "{level}");
                for set in (0..=u16::MAX).step_by(51) {
                    let (packing, mut packed) = (Packing::new(Mask::from_bitmask(simd, set.into())), [0; LANES]);
                    let count = packing.write(LANE_INDEX.load(simd), &mut packed);
                    assert!(packed[..count].iter().map(|&lane| lane as usize).eq(crate::grid::set_bits(set)), "{level}");
                }
            });
        }
    }
}
