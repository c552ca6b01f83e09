//! Some elements as a little OBJ file in the plainest form, which holds only the entries that they use.

use super::lists::{Elements, POSITIONS, Table};

/// Lines and points are written as faces of two corners and of one, and all the corners have the same form.
pub(super) fn file_of(elements: &Elements, tables: &[Table; 3], has_colors: bool) -> Vec<u8> {
    /// A guess that spares most of the growing.
    const BYTES_PER_INDEX: usize = 8;
    let slot_count = (elements.corners.len() / 2).next_power_of_two();
    let mut written = [0, 1, 2].map(|table| EmittedTable::new(table, &tables[table], slot_count, has_colors));
    let form = 1 + tables.iter().rposition(|table| table.length > 0).unwrap_or(POSITIONS);
    let [mut file, mut faces] =
        [2, 1].map(|share| Vec::with_capacity(share * BYTES_PER_INDEX * form * elements.corners.len()));
    let mut corners = elements.corners.iter();
    for &length in &elements.lengths {
        faces.push(b'f');
        for corner in corners.by_ref().take(length as usize) {
            for (table, written) in written[..form].iter_mut().enumerate() {
                faces.push(if table == POSITIONS { b' ' } else { b'/' });
                if written.table.length > 0 {
                    written.number(corner[table], &mut file).append_to(&mut faces);
                }
            }
        }
        faces.push(b'\n');
    }
    file.append(&mut faces);
    file
}

/// A number as text.
#[derive(Clone, Copy, Default)]
struct Digits {
    padded: [u8; 11],
    length: u8,
}

impl Digits {
    fn of(number: u32) -> Self {
        let mut digits = Self::default();
        for (slot, digit) in digits.padded.iter_mut().zip(itoa::Buffer::new().format(number).bytes()) {
            *slot = digit;
            digits.length += 1;
        }
        digits
    }

    /// It copies a fixed length and then truncates, because that is inlined where a varying length calls `memcpy`.
    #[inline]
    fn append_to(&self, text: &mut Vec<u8>) {
        let end = text.len() + usize::from(self.length);
        text.extend_from_slice(&self.padded);
        text.truncate(end);
    }
}

/// The entries of one table that a little file holds so far.
struct EmittedTable<'a> {
    table: &'a Table,
    keyword: &'static [u8],
    needs_colors: bool,
    /// A hash table from the indices in the whole file to their numbers in the little one. A collision only repeats an
    /// entry.
    slots: Vec<(u32, Digits)>,
    count: u32,
}

impl<'a> EmittedTable<'a> {
    fn new(kind: usize, table: &'a Table, slot_count: usize, has_colors: bool) -> Self {
        let keyword = ["v", "vt", "vn"][kind].as_bytes();
        let slots = vec![(u32::MAX, Digits::default()); if table.length > 0 { slot_count } else { 0 }];
        Self { table, keyword, needs_colors: has_colors && kind == POSITIONS, slots, count: 0 }
    }

    /// An index's number in the little file, to which its entry is added if need be.
    #[inline]
    fn number(&mut self, index: u32, file: &mut Vec<u8>) -> &Digits {
        let slot = index as usize & (self.slots.len() - 1);
        if self.slots[slot].0 != index {
            self.add_entry(index, file);
            self.slots[slot] = (index, Digits::of(self.count));
        }
        &self.slots[slot].1
    }

    fn add_entry(&mut self, index: u32, file: &mut Vec<u8>) {
        let numbers = self.table.entry(index).unwrap_or(b" 0 0 0");
        file.extend(self.keyword.iter().copied());
        file.extend_from_slice(numbers);
        // tobj needs a colour on every vertex or on none. NaNs stand for white, whose value is not yet known.
        if self.needs_colors && memchr::memchr_iter(b' ', numbers).count() == 3 {
            file.extend_from_slice(b" NaN NaN NaN");
        }
        file.push(b'\n');
        self.count += 1;
    }
}
