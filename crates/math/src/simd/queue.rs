//! Stream compaction: packing the lanes that pass a test, so that the next step has no idle lanes and no branch.

use super::{basics::*, instructions};

/// A list of records of `FIELDS` words. They are appended from chosen lanes, and stored field by field.
#[derive(Clone, Debug)]
pub struct LaneQueue<const FIELDS: usize> {
    /// Each field's array is a vector longer than the list, so that whole vectors can be read and written at its end.
    fields: [Vec<i32>; FIELDS],
    /// With 32 bits, the compiler sees that adding to the length cannot overflow, which halves the bounds checks.
    len: u32,
}

impl<const FIELDS: usize> Default for LaneQueue<FIELDS> {
    fn default() -> Self {
        Self { fields: std::array::from_fn(|_| vec![0; 4 * LANES]), len: 0 }
    }
}

impl<const FIELDS: usize> LaneQueue<FIELDS> {
    /// How many records wait.
    #[cfg_attr(optimized, inline(always))]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// Whether no record waits.
    #[cfg_attr(optimized, inline(always))]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Forgets every record.
    #[cfg_attr(optimized, inline(always))]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Appends a record for each `chosen` lane, in lane order.
    #[cfg_attr(optimized, inline(always))]
    pub fn push<S: Simd>(&mut self, chosen: Mask<S>, record: [I32s<S>; FIELDS]) {
        let packing = instructions::Packing::new(chosen);
        let (start, mut added) = (self.len(), 0);
        if start + 2 * LANES > self.fields[0].len() {
            self.grow();
        }
        for field in 0..FIELDS {
            let room = &mut self.fields[field][start..start + LANES];
            added = packing.write(record[field], room.try_into().expect("it is a vector long"));
        }
        self.len = (start + added) as u32;
    }

    #[cold]
    fn grow(&mut self) {
        for field in &mut self.fields {
            field.resize(2 * field.len(), 0);
        }
    }

    /// Removes the last 16 records, or all if there are fewer. Returns them and the lanes that hold one; the other
    /// lanes hold stale records.
    #[cfg_attr(optimized, inline(always))]
    pub fn pop<S: Simd>(&mut self, simd: S) -> ([I32s<S>; FIELDS], Mask<S>) {
        let count = self.len().min(LANES);
        self.len -= count as u32;
        let mut record = [ints(simd, 0); FIELDS];
        for field in 0..FIELDS {
            record[field] = self.load(simd, field, self.len());
        }
        (record, first_lanes(simd, count))
    }

    /// One field of the 16 records from `first` on. Lanes past the end are stale.
    #[cfg_attr(optimized, inline(always))]
    pub fn load<S: Simd>(&self, simd: S, field: usize, first: usize) -> I32s<S> {
        I32s::from_slice(simd, &self.fields[field][first..first + LANES])
    }

    /// Replaces one field of the 16 records from `first` on.
    #[cfg_attr(optimized, inline(always))]
    pub fn store<S: Simd>(&mut self, field: usize, first: usize, values: I32s<S>) {
        values.store_slice(&mut self.fields[field][first..first + LANES]);
    }

    /// Every record's value of each field.
    #[cfg_attr(optimized, inline(always))]
    pub fn fields(&self) -> [&[i32]; FIELDS] {
        std::array::from_fn(|field| &self.fields[field][..self.len()])
    }
}
