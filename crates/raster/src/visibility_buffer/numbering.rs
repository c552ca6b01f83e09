//! Giving a tile's distinct visibility ids the numbers 0, 1, 2 … in order of appearance.
//!
//! A hash table holds each id in the high half of an entry, and a serial number in the low half. Serial numbers run on
//! from tile to tile, so an entry from an earlier tile matches nothing, and the table need not be cleared. An id that
//! loses its slot to another gets a second number, so shading fits its attributes twice.

use rastile_math::simd::WordTable;

const HASH_BITS: u32 = 11;
const GOLDEN_RATIO: u32 = 0x9e37_79b9;
/// No entry has this id, which is −1.
const EMPTY: u64 = u64::MAX;

pub(super) struct Numbering {
    entries: Box<[u64; 1 << HASH_BITS]>,
    id_by_number: WordTable,
    /// The serial number of this tile's number 0.
    first_serial: u32,
    count: u16,
}

impl Default for Numbering {
    fn default() -> Self {
        Self { entries: Box::new([EMPTY; _]), id_by_number: WordTable::default(), first_serial: 0, count: 0 }
    }
}

impl Numbering {
    #[inline(always)]
    pub(super) fn number(&mut self, id: i32) -> u16 {
        let entry = &mut self.entries[((id as u32).wrapping_mul(GOLDEN_RATIO) >> (u32::BITS - HASH_BITS)) as usize];
        let first_entry = u64::from(id as u32) << u32::BITS | u64::from(self.first_serial);
        // The difference is under the count only if the entry is this id's, from this tile.
        let number = entry.wrapping_sub(first_entry).min(self.count.into());
        (*entry, self.id_by_number[usize::from(self.count)]) = (first_entry + number, id);
        self.count += u16::from(number == u64::from(self.count));
        number as u16
    }

    /// Returns the id of each number, and starts a new tile.
    #[inline(always)]
    pub(super) fn take_ids(&mut self) -> &[i32] {
        let count = std::mem::take(&mut self.count);
        self.first_serial += u32::from(count);
        if self.first_serial > u32::MAX / 2 {
            self.first_serial = 0;
            self.entries.fill(EMPTY);
        }
        &self.id_by_number[..usize::from(count)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_list_is_numbered_afresh_even_when_the_serial_numbers_run_out() {
        let mut numbering = Numbering { first_serial: u32::MAX / 2 - 4, ..Numbering::default() };
        for [a, b, c] in [[7, 0, 9], [9, 7, 0], [0, 9, 7], [7, 9, 0]] {
            assert_eq!([a, b, a, c, b].map(|id| numbering.number(id)), [0, 1, 0, 2, 1]);
            assert_eq!(numbering.take_ids(), [a, b, c]);
        }
    }
}
