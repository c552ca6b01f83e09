//! Giving distinct keys the numbers 0, 1, 2 … in order of appearance.
//!
//! A hash of the key suggests a number, which counts only if it has been given to that key (Briggs and Torczon 1993), so
//! the table is never cleared. A key that loses its slot to another gets a second number, which costs only set-up.

use std::hint::black_box;

use rastile_math::simd::WordTable;

const HASH_BITS: u32 = 12;
const GOLDEN_RATIO: u32 = 0x9e37_79b9;

#[derive(Default)]
pub(crate) struct Numbering {
    key_by_number: WordTable,
    number_by_hash: WordTable,
    count: u16,
}

impl Numbering {
    #[inline(always)]
    pub(crate) fn number(&mut self, key: i32) -> u16 {
        let slot = &mut self.number_by_hash[((key as u32).wrapping_mul(GOLDEN_RATIO) >> (u32::BITS - HASH_BITS)) as usize];
        let (suggested, next, keys) = (*slot as u16, self.count, &mut *self.key_by_number);
        // A branch here would often be mispredicted, and the compiler makes one of any choice that it can see.
        let is_new = black_box(u16::from((suggested >= next) | (keys[usize::from(suggested)] != key)));
        let number = suggested.wrapping_add(next.wrapping_sub(suggested).wrapping_mul(is_new));
        (*slot, keys[usize::from(next)], self.count) = (number.into(), key, next + is_new);
        number
    }

/// Returns the key of each number, and starts again from 0.
    #[inline(always)]
    pub(crate) fn take_keys(&mut self) -> &[i32] {
        &self.key_by_number[..usize::from(std::mem::take(&mut self.count))]
    }
}
