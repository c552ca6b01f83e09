//! STL: bare triangles, as text or as binary records.
//!
//! The normals in the file are not used. They are flat at best, and often zero or wrong.

mod ascii;
mod binary;

use std::io::Read;

use glam::{DVec3, Vec3};
use rastile_scene::Topology;
use rayon::prelude::*;

use super::{
    LoadedModel, Reading,
    geometry::{Geometry, Vertices},
};
use crate::{Cause, Error, files};

/// Triangles for one task. Corners are shared only within one, so it should span several rows of a scan.
const BLOCK_TRIANGLES: usize = 1 << 16;

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let (blocks, origin) = match binary_triangle_count(reading).map_err(|cause| reading.error(cause))? {
        Some(count) => binary::read(reading.path, count).map_err(|cause| reading.error(cause))?,
        None => ascii::read(&files::read_text(reading.path)?, reading)?,
    };
    let parts = joined(blocks).build(reading)?.map(|mesh| super::part(mesh, None));
    Ok(LoadedModel { up: Vec3::Z, ..LoadedModel::new(parts.into_iter().collect(), origin) })
}

/// `None` for a text file. Many binary files begin with `solid` too, so the length and the bytes that follow decide.
fn binary_triangle_count(reading: &Reading) -> Result<Option<usize>, Cause> {
    const SAMPLE_LENGTH: u64 = 1024;
    let (file, length) = files::open(reading.path)?;
    let (mut start, mut text) = (Vec::new(), Vec::new());
    file.take(SAMPLE_LENGTH).read_to_end(&mut start)?;
    files::decoded(&start[..]).read_to_end(&mut text)?;
    // Text never holds a zero byte, and the count and the records of a binary file nearly always do.
    if !binary::fills_exactly(&start, length) && !text.contains(&0) {
        return Ok(None);
    }
    binary::triangle_count(&start, length, reading).map(Some)
}

/// The blocks of a file, and the origin that was taken from their positions.
type Shapes = (Vec<Block>, DVec3);

/// Some triangles that share most of their equal corners.
struct Block {
    positions: Vec<Vec3>,
    indices: Vec<u32>,
}

impl Block {
    /// A slot remembers only the last position that hashed to it. A miss costs a spare vertex and nothing else.
    fn of_corners(corners: &[Vec3]) -> Self {
        /// 2⁶⁴ over the golden ratio, which spreads near keys over the product's top bits (Fibonacci hashing).
        const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
        /// Brings those well-mixed bits down to where the next axis enters.
        const ROTATION: u32 = 29;
        let slot_bits = corners.len().next_power_of_two().ilog2().max(1);
        let (mut positions, mut slots) = (Vec::<Vec3>::new(), vec![u32::MAX; 1 << slot_bits]);
        let share = |&corner: &Vec3| {
            let mix =
                |hash: u64, axis: f32| (hash.rotate_left(ROTATION) ^ u64::from(axis.to_bits())).wrapping_mul(SPREAD);
            let slot = &mut slots[(corner.to_array().into_iter().fold(0, mix) >> (u64::BITS - slot_bits)) as usize];
            if positions.get(*slot as usize) != Some(&corner) {
                *slot = positions.len() as u32;
                positions.push(corner);
            }
            *slot
        };
        let indices = corners.iter().map(share).collect();
        Self { positions, indices }
    }
}

fn joined(blocks: Vec<Block>) -> Geometry {
    let mut indices = vec![0; blocks.iter().map(|block| block.indices.len()).sum()];
    let (mut positions, mut first_vertices) = (Vec::new(), Vec::new());
    for block in &blocks {
        first_vertices.push(positions.len() as u32);
        positions.extend_from_slice(&block.positions);
    }
    indices.par_chunks_mut(3 * BLOCK_TRIANGLES).zip(blocks).zip(first_vertices).for_each(|((joined, block), first)| {
        joined.iter_mut().zip(block.indices).for_each(|(joined, index)| *joined = first + index);
    });
    Geometry::new(Topology::Triangles, Vertices { positions, ..Vertices::default() }, Some(indices))
}
