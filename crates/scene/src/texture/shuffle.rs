//! Copying chosen bytes of each texel in a row to texels of another size.

use fearless_simd::u8x16;
use rastile_math::simd::*;

/// How many bytes past its last texel [`merge_rows`] may write.
pub(super) const OVERRUN: usize = VECTOR;
const VECTOR: usize = 16;

/// Which bytes of a source's texels go where.
pub(super) struct Shuffle {
    source_bytes: usize,
    /// For each byte of a few of the target's texels, its place among as many of the source's. It is out of range if the
    /// byte is not this source's.
    order: [u8; VECTOR],
}

impl Shuffle {
    /// `moves` pairs a byte of the source's texels with one of the target's.
    pub(super) fn new(source_bytes: usize, target_bytes: usize, moves: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut order = [u8::MAX; VECTOR];
        for (from, to) in moves {
            for texel in 0..VECTOR / source_bytes.max(target_bytes) {
                order[texel * target_bytes + to] = (texel * source_bytes + from) as u8;
            }
        }
        Self { source_bytes, order }
    }
}

/// Fills `count` texels of `target`, a few at a time, from the row that goes with each shuffle.
#[inline(always)]
pub(super) fn merge_rows<S: Simd>(
    simd: S,
    sources: &[(&Shuffle, &[u8])],
    count: usize,
    target_bytes: usize,
    target: &mut [u8],
) {
    let widest = sources.iter().fold(target_bytes, |widest, (shuffle, _)| widest.max(shuffle.source_bytes));
    for texel in (0..count).step_by(VECTOR / widest) {
        let mut merged = u8x16::splat(simd, 0);
        for &(shuffle, row) in sources {
            let rest = &row[texel * shuffle.source_bytes..];
            let bytes = rest.first_chunk().copied().unwrap_or_else(|| padded(rest));
            merged |= u8x16::load_array(simd, bytes).swizzle_dyn_precise(u8x16::load_array(simd, shuffle.order));
        }
        merged.store_slice(&mut target[texel * target_bytes..][..VECTOR]);
    }
}

#[cold]
fn padded(bytes: &[u8]) -> [u8; VECTOR] {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}
