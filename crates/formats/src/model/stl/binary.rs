//! Binary STL: 80 bytes of comment, a count, and a record for each triangle.
//!
//! Each task reads its own stretch of the file, so the whole is never in memory.

use glam::{DVec3, Vec3};

use super::weld::{self, BATCH_TRIANGLES, BLOCK_TRIANGLES, Welder};
use crate::{
    Cause, Problem, files,
    limits::MAX_VERTICES,
    model::{RawMesh, Reading},
    origin, parallel,
};

pub(super) const COMMENT_LENGTH: usize = 80;
const HEADER_LENGTH: usize = 84;
/// A record is a normal and three corners of 12 bytes each, and two spare bytes.
const RECORD_LENGTH: usize = 50;

/// `None` for a text file. Many binary files begin with `solid` too, so the length and the first bytes decide.
pub(super) fn triangle_count(reading: &Reading) -> Result<Option<usize>, Cause> {
    const SAMPLE_LENGTH: usize = 1024;
    let length = reading.length()?;
    let start = reading.excerpt(0, length.min(SAMPLE_LENGTH))?;
    let claimed = start.get(COMMENT_LENGTH..).and_then(|rest| Some(u32::from_le_bytes(*rest.first_chunk()?) as usize));
    let fills_exactly = claimed.is_some_and(|count| count.checked_mul(RECORD_LENGTH) == Some(length - HEADER_LENGTH));
    // Text never holds a zero byte, and the count and the records of a binary file nearly always do.
    if !fills_exactly && !files::decoded(start).contains(&0) {
        return Ok(None);
    }
    let claimed = claimed.ok_or_else(|| Cause::invalid("not an STL file: it is shorter than a header"))?;
    let room = (length - HEADER_LENGTH) / RECORD_LENGTH;
    let count = if claimed < room {
        reading.warn(
            Problem::Unreadable,
            1,
            format!("the header counts {claimed} triangles, but the file holds {room}"),
        );
        // Exporters that write to a stream cannot go back to fill in the count. What is not whole records is padding.
        let last = reading.excerpt(length - RECORD_LENGTH, RECORD_LENGTH)?;
        let ends_in_record = HEADER_LENGTH + room * RECORD_LENGTH == length && last.iter().any(|&byte| byte != last[0]);
        if claimed == 0 || ends_in_record { room } else { claimed }
    } else {
        reading.check_count(room, claimed, "triangles").map(|()| room)?
    };
    Cause::check_limit(count, MAX_VERTICES / 3, "triangles").map(|()| Some(count))
}

/// The mesh, the origin that was taken from its positions, and each record's spare word, or one if all are the same.
pub(super) fn read(reading: &Reading, count: usize) -> Result<(RawMesh, DVec3, Vec<u16>), Cause> {
    /// So many records stay in a core's cache from being read to being welded.
    const RECORDS_PER_READ: usize = 1 << 12;
    reading.reserve(count / 2, count)?;
    let read_block = |block: usize, welder: &mut Welder, indices: &mut [u32]| {
        let mut words = Vec::with_capacity(indices.len() / 3);
        let mut triangles = Vec::new();
        for indices in indices.chunks_mut(3 * RECORDS_PER_READ) {
            let start = HEADER_LENGTH + (block * BLOCK_TRIANGLES + words.len()) * RECORD_LENGTH;
            let bytes = reading.excerpt(start, indices.len() / 3 * RECORD_LENGTH)?;
            let records: &[[u8; RECORD_LENGTH]] = bytes.as_chunks().0;
            for (records, indices) in records.chunks(BATCH_TRIANGLES).zip(indices.chunks_mut(3 * BATCH_TRIANGLES)) {
                triangles.clear();
                triangles.extend(records.iter().map(corners_of));
                words.extend(records.iter().map(|&[.., low, high]| u16::from_le_bytes([low, high])));
                welder.number(triangles.as_flattened(), indices);
            }
        }
        Ok(if words.iter().all(|&word| word == words[0]) { vec![words[0]] } else { words })
    };
    let corner_counts =
        Vec::from_iter((0..count).step_by(BLOCK_TRIANGLES).map(|first| 3 * BLOCK_TRIANGLES.min(count - first)));
    let (mut mesh, words) = weld::blocks(&corner_counts, read_block)?;
    let origin = recenter(&mut mesh.vertices.positions);
    let words = match &words[..] {
        [first, ..] if first.len() == 1 && words.iter().all(|block| block == first) => first.clone(),
        _ => words.iter().flat_map(|block| block.iter().copied().cycle().take(BLOCK_TRIANGLES)).take(count).collect(),
    };
    Ok((mesh, origin, words))
}

#[inline]
fn corners_of(record: &[u8; RECORD_LENGTH]) -> [Vec3; 3] {
    let [_normal, corners @ ..]: [[[u8; 4]; 3]; 4] = bytemuck::pod_read_unaligned(&record[..RECORD_LENGTH - 2]);
    corners.map(|corner| corner.map(f32::from_le_bytes).into())
}

/// Returns the origin.
fn recenter(positions: &mut [Vec3]) -> DVec3 {
    let outlines =
        parallel::map(positions.chunks(BLOCK_TRIANGLES), |positions| origin::outline(positions, Vec3::as_dvec3));
    let origin = origin::of(outlines.flatten());
    if origin != DVec3::ZERO {
        positions.iter_mut().for_each(|position| *position = (position.as_dvec3() - origin).as_vec3());
    }
    origin
}
