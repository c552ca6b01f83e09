//! Binary STL: 80 bytes of comment, a count, and a record for each triangle.
//!
//! Each task reads its own stretch of the file and hands it to stl_io as a little file, so the whole is never in memory.

use std::{
    io::{self, Cursor, Read, Seek, SeekFrom},
    path::Path,
};

use glam::{DVec3, Vec3};
use rastile_math::Bounds;
use rayon::prelude::*;

use super::{BLOCK_TRIANGLES, Block, Shapes};
use crate::{Cause, Problem, files, limits::MAX_VERTICES, model::Reading, origin};

const COMMENT_LENGTH: usize = 80;
const HEADER_LENGTH: u64 = 84;
const RECORD_LENGTH: u64 = 50;

fn claimed_count(start: &[u8]) -> Option<u64> {
    Some(u32::from_le_bytes(*start.get(COMMENT_LENGTH..)?.first_chunk()?).into())
}

/// Whether a file is just as long as its header says.
pub(super) fn fills_exactly(start: &[u8], length: u64) -> bool {
    claimed_count(start).is_some_and(|count| HEADER_LENGTH + count * RECORD_LENGTH == length)
}

/// The header's count, held against the file's length.
pub(super) fn triangle_count(start: &[u8], length: u64, reading: &Reading) -> Result<usize, Cause> {
    let claimed = claimed_count(start).ok_or_else(|| Cause::invalid("not an STL file: it is shorter than a header"))?;
    let room = length.saturating_sub(HEADER_LENGTH) / RECORD_LENGTH;
    let mismatch = format!("the header counts {claimed} triangles, but the file holds {room}");
    if claimed > room {
        return Err(Cause::Invalid(mismatch));
    }
    reading.warn(Problem::Unreadable, usize::from(claimed < room), mismatch);
    // Exporters that write to a stream cannot go back to fill in the count.
    let count = if claimed == 0 { room } else { claimed } as usize;
    Cause::check_limit(count, MAX_VERTICES / 3, "triangles")?;
    Ok(count)
}

pub(super) fn read(path: &Path, count: usize) -> Result<Shapes, Cause> {
    let block = |first: usize| read_block(path, first as u64, BLOCK_TRIANGLES.min(count - first) as u32);
    let mut blocks: Vec<Block> =
        (0..count).into_par_iter().step_by(BLOCK_TRIANGLES).map(block).collect::<io::Result<_>>()?;
    let origin = origin::of(blocks.par_iter().flat_map_iter(extremes).collect::<Vec<_>>());
    let positions = blocks.par_iter_mut().flat_map_iter(|block| &mut block.positions);
    positions.for_each(|position| *position = (position.as_dvec3() - origin).as_vec3());
    Ok((blocks, origin))
}

/// Two points whose box is that of a block's finite positions.
fn extremes(block: &Block) -> [DVec3; 2] {
    let Bounds { min, max } = Bounds::around(block.positions.iter().copied().filter(|position| position.is_finite()));
    [min, max].map(Vec3::as_dvec3)
}

fn read_block(path: &Path, first: u64, count: u32) -> io::Result<Block> {
    let (mut file, _) = files::open(path)?;
    file.seek(SeekFrom::Start(HEADER_LENGTH + first * RECORD_LENGTH))?;
    // stl_io looks at the first line to tell the two forms apart, so that line is made short.
    let mut bytes = [&[b'\n'; COMMENT_LENGTH][..], &count.to_le_bytes()].concat();
    bytes.reserve(count as usize * RECORD_LENGTH as usize);
    file.take(u64::from(count) * RECORD_LENGTH).read_to_end(&mut bytes)?;
    let mut corners = Vec::with_capacity(3 * count as usize);
    for triangle in stl_io::create_stl_reader(&mut Cursor::new(bytes))? {
        corners.extend(triangle?.vertices.map(|vertex| Vec3::from(vertex.0)));
    }
    Ok(Block::of_corners(&corners))
}
