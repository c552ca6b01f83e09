//! Giving the distinct keys of a list the numbers 0, 1, 2 … in order of appearance.
//!
//! An ordinary hash table makes each entry wait for the one before. Here one pass only writes the table and the next
//! only reads it. A key that loses its slot to another gets a new number each time, which costs only set-up.

use rastile_math::simd::*;

const HASH_BITS: u32 = 12;
const GOLDEN_RATIO: u32 = 0x9e37_79b9;

#[derive(Default)]
pub(crate) struct Numbering {
    /// Each entry's key.
    pub(crate) keys: WordTable,
    /// For each entry: its key's hash, then the first entry with its key, and at last its number.
    notes: WordTable,
    /// The first entry with each hash. It is never cleared, since only what was just written is read.
    first_by_hash: WordTable,
    /// The first entry with each key, and that key.
    firsts: LaneQueue<2>,
    number_by_first: WordTable,
}

impl Numbering {
    /// Returns the key of each number, and the number of each of the first `count` entries.
    #[inline(always)]
    pub(crate) fn number<S: Simd>(&mut self, simd: S, count: usize) -> (&[i32], &[i32]) {
        let Self { keys, notes, first_by_hash, firsts, number_by_first } = self;
        for start in (0..count).step_by(LANES) {
            notes.store(start, (keys.load(simd, start) * GOLDEN_RATIO as i32).shift_down(u32::BITS - HASH_BITS));
        }
        scatter_positions(&notes[..count], first_by_hash);
        firsts.clear();
        for start in (0..count).step_by(LANES) {
            let (entry, key) = (LANE_INDEX.load(simd) + start as i32, keys.load(simd, start));
            let first = first_by_hash.gather(notes.load(simd, start));
            let first = keys.gather(first).simd_eq(key).select(first, entry);
            notes.store(start, first);
            firsts.push(first.simd_eq(entry) & first_lanes(simd, count - start), [entry, key]);
        }
        let [first_entries, distinct_keys] = firsts.fields();
        scatter_positions(first_entries, number_by_first);
        for start in (0..count).step_by(LANES) {
            let numbers = number_by_first.gather(notes.load(simd, start));
            notes.store(start, numbers);
        }
        (distinct_keys, &notes[..count])
    }
}

/// Writes at each value the first position that it has in `values`.
#[inline(always)]
fn scatter_positions(values: &[i32], table: &mut WordTable) {
    let table = &mut **table;
    for (position, &value) in values.iter().enumerate().rev() {
        table[usize::from(value as u16)] = position as i32;
    }
}
