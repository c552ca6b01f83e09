//! A model's text, in pieces that each task reads for itself.
//!
//! Reading a piece again from the system's cache is quicker than making room for the whole file, and needs no memory.

use std::{borrow::Cow, ops::Range};

use super::{Reading, statements};
use crate::{Cause, files, memory};

/// A model's own file, cut between statements.
pub(super) struct Text<'a> {
    reading: &'a Reading<'a>,
    /// The whole text, if the file has a byte-order mark.
    decoded: Option<Cow<'a, [u8]>>,
    /// Where each piece lies. There is always one.
    pub(super) pieces: Vec<Range<usize>>,
}

impl<'a> Text<'a> {
    /// Every piece but the last ends with a line that `may_end` accepts.
    pub(super) fn of(reading: &'a Reading<'a>, may_end: fn(&[u8]) -> bool) -> Result<Self, Cause> {
        /// A cut is looked for within this many bytes. If there is none, two pieces stay one.
        const WINDOW: usize = 2048;
        const LONGEST_MARK: usize = 3;
        let file_length = reading.length()?;
        let start = reading.excerpt(0, file_length.min(LONGEST_MARK))?;
        let decoded = (files::decoded(&*start) != start).then(|| reading.bytes().map(files::decoded)).transpose()?;
        let length = decoded.as_ref().map_or(file_length, |text| text.len());
        let mut text = Self { reading, decoded, pieces: Vec::new() };
        let mut start = 0;
        for near in (0..length.saturating_sub(WINDOW)).step_by(statements::PIECE_LENGTH).skip(1) {
            if let Some(within) = statements::first_cut(&text.read(near..near + WINDOW)?, may_end) {
                text.pieces.push(std::mem::replace(&mut start, near + within)..near + within);
            }
        }
        text.pieces.push(start..length);
        memory::check(text.pieces.iter().map(Range::len).fold(0, usize::max), "the file").map(|()| text)
    }

    pub(super) fn read(&self, piece: Range<usize>) -> Result<Cow<'_, [u8]>, Cause> {
        match &self.decoded {
            Some(text) => Ok(text[piece].into()),
            None => Ok(self.reading.excerpt(piece.start, piece.len())?),
        }
    }
}
