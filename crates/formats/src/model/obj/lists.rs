//! The lists that an OBJ file is tidied into.

use rastile_scene::Topology;

/// The tables that a corner's three indices point into.
pub(super) const POSITIONS: usize = 0;
pub(super) const UVS: usize = 1;
pub(super) const NORMALS: usize = 2;

/// An index into each table, counting from 1, or 0 where there is none.
pub(super) type CornerIndices = [u32; 3];

/// Faces, line segments or points that follow each other in one run.
pub(super) struct Elements {
    /// The line of their `usemtl`, or 0 before the first.
    pub(super) run: usize,
    pub(super) topology: Topology,
    pub(super) corners: Vec<CornerIndices>,
    /// How many corners each has.
    pub(super) lengths: Vec<u32>,
}

impl Elements {
    #[inline]
    pub(super) fn push(&mut self, corners: &[CornerIndices]) {
        match corners {
            // Copying a fixed length is inlined, where any other calls `memcpy`.
            &[a, b, c] => self.corners.extend([a, b, c]),
            _ => self.corners.extend_from_slice(corners),
        }
        self.lengths.push(corners.len() as u32);
    }
}

/// Some entries of a table, each as plain numbers with a space before them.
#[derive(Default)]
pub(super) struct Entries {
    pub(super) text: Vec<u8>,
    ends: Vec<usize>,
}

impl Entries {
    /// Makes an entry of the text that was added since the last.
    pub(super) fn end_entry(&mut self) {
        self.ends.push(self.text.len());
    }
}

/// All the positions, texture coordinates or normals, left in the pieces that were tidied.
#[derive(Default)]
pub(super) struct Table {
    pieces: Vec<Entries>,
    /// How many entries come before each piece.
    starts: Vec<usize>,
    pub(super) length: usize,
}

impl Table {
    pub(super) fn append(&mut self, entries: Entries) {
        if !entries.ends.is_empty() {
            self.starts.push(self.length);
            self.length += entries.ends.len();
            self.pieces.push(entries);
        }
    }

    /// The text of the entry that a corner's index names, unless the index is 0.
    pub(super) fn entry(&self, index: u32) -> Option<&[u8]> {
        let number = (index as usize).checked_sub(1)?;
        let piece = self.starts.partition_point(|&start| start <= number) - 1;
        let Entries { text, ends } = &self.pieces[piece];
        let within = number - self.starts[piece];
        Some(&text[ends[..within].last().copied().unwrap_or(0)..ends[within]])
    }
}
