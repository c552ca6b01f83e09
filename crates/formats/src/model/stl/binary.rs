//! Binary STL: 80 bytes of comment, a count, and a record for each triangle.
//!
//! Each task reads its own stretch of the file, so the whole is never in memory.

use glam::{DVec3, Vec3};
use rastile_math::Bounds;

use super::weld::{BLOCK_TRIANGLES, Block, Blocks};
use crate::{Cause, Problem, files, limits::MAX_VERTICES, model::Reading, origin, parallel};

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

pub(super) fn read(reading: &Reading, count: usize) -> Result<Blocks, Cause> {
    reading.reserve(count / 2, count)?;
    let block = |first: usize| {
        let length = BLOCK_TRIANGLES.min(count - first) * RECORD_LENGTH;
        let records = reading.excerpt(HEADER_LENGTH + first * RECORD_LENGTH, length)?;
        let triangles: Vec<[Vec3; 3]> = records.as_chunks().0.iter().map(corners_of).collect();
        let spare_word = |&[.., low, high]: &[u8; RECORD_LENGTH]| u16::from_le_bytes([low, high]);
        let mut block = Block::of_corners(triangles.as_flattened());
        block.spare_words = records.as_chunks().0.iter().map(spare_word).collect();
        Ok(block)
    };
    let mut blocks: Vec<Block> =
        parallel::map((0..count).step_by(BLOCK_TRIANGLES), block).collect::<Result<_, Cause>>()?;
    let origin = origin::of(parallel::map(&blocks, outline).flatten());
    let recenter = |position: &mut Vec3| *position = (position.as_dvec3() - origin).as_vec3();
    parallel::map(&mut blocks, |block| block.positions.iter_mut().for_each(recenter)).for_each(drop);
    Ok((blocks, origin))
}

fn corners_of(record: &[u8; RECORD_LENGTH]) -> [Vec3; 3] {
    let [_normal, corners @ ..]: [[[u8; 4]; 3]; 4] = bytemuck::pod_read_unaligned(&record[..RECORD_LENGTH - 2]);
    corners.map(|corner| corner.map(f32::from_le_bytes).into())
}

/// A sample of a block's positions, and two points whose box is that of all the finite ones.
fn outline(block: &Block) -> Vec<DVec3> {
    const SAMPLES: usize = 256;
    let Bounds { min, max } = Bounds::around(block.positions.iter().copied().filter(|position| position.is_finite()));
    let sample = block.positions.iter().copied().step_by(block.positions.len().div_ceil(SAMPLES));
    sample.chain([min, max]).map(Vec3::as_dvec3).collect()
}
