//! The binary file around a document: a header of three words, and then chunks of a length, a type and the bytes.

use crate::{Cause, memory};

/// Chunks and buffer views begin at multiples of this.
pub(super) const ALIGNMENT: usize = 4;
pub(super) const JSON: [u8; 4] = *b"JSON";
pub(super) const BIN: [u8; 4] = *b"BIN\0";

const HEADER_LENGTH: usize = 12;
const CHUNK_HEADER_LENGTH: usize = 8;

/// A chunk's type and its bytes.
pub(super) type Chunk<'a> = ([u8; 4], &'a [u8]);

/// The whole chunks of a binary file. Any other file is one chunk of JSON.
pub(super) fn chunks(file: &[u8]) -> Vec<Chunk<'_>> {
    if !file.starts_with(b"glTF") {
        return vec![(JSON, file)];
    }
    let word = |offset: usize| file.get(offset..)?.first_chunk().copied();
    let length = |offset: usize| Some(u32::from_le_bytes(word(offset)?) as usize);
    let mut start = HEADER_LENGTH;
    let next = || {
        let bytes = file.get(start + CHUNK_HEADER_LENGTH..length(8)?)?.get(..length(start)?)?;
        let kind = word(start + 4)?;
        start += CHUNK_HEADER_LENGTH + bytes.len();
        Some((kind, bytes))
    };
    std::iter::from_fn(next).collect()
}

/// The file of those chunks that are not empty.
pub(super) fn file_of(chunks: &[Chunk]) -> Result<Vec<u8>, Cause> {
    let chunks = || chunks.iter().filter(|(_, bytes)| !bytes.is_empty());
    let padded = |bytes: &[u8]| bytes.len().next_multiple_of(ALIGNMENT);
    let length = HEADER_LENGTH + chunks().map(|(_, bytes)| CHUNK_HEADER_LENGTH + padded(bytes)).sum::<usize>();
    Cause::check_limit(length, u32::MAX as usize, "bytes in a GLB file")?;
    let word = |number: usize| (number as u32).to_le_bytes();
    let _claim = memory::claim(length, "the GLB file")?;
    let mut file = Vec::with_capacity(length);
    file.extend([*b"glTF", word(2), word(length)].as_flattened());
    for &(kind, bytes) in chunks() {
        file.extend([word(padded(bytes)), kind].as_flattened());
        file.extend_from_slice(bytes);
        file.resize(file.len().next_multiple_of(ALIGNMENT), if kind == JSON { b' ' } else { 0 });
    }
    Ok(file)
}
