//! Welding: STL repeats a vertex in every triangle that meets there, and equal corners are made one vertex again.

use glam::{DVec3, Vec3};
use rastile_scene::Topology;

use crate::{
    model::{RawMesh, RawVertices},
    parallel,
};

/// Triangles for one task. Corners are welded only within one block, so it should span several rows of a scan.
pub(super) const BLOCK_TRIANGLES: usize = 1 << 16;

/// The blocks of a file, and the origin that was taken from their positions.
pub(super) type Blocks = (Vec<Block>, DVec3);

/// Some triangles that share most of their equal corners.
pub(super) struct Block {
    pub(super) positions: Vec<Vec3>,
    indices: Vec<u32>,
    /// The last two bytes of each binary record.
    pub(super) spare_words: Vec<u16>,
}

impl Block {
    /// Each slot of the hash table remembers only its last position. A collision costs one duplicate vertex.
    pub(super) fn of_corners(corners: &[Vec3]) -> Self {
        /// 2⁶⁴ over the golden ratio, which spreads near keys over the product's top bits (Fibonacci hashing).
        const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
        /// Brings those well-mixed bits down to where the next axis enters.
        const ROTATION: u32 = 29;
        let slot_bits = corners.len().next_power_of_two().ilog2().max(1);
        let mut slots = vec![u32::MAX; 1 << slot_bits];
        let mut positions: Vec<Vec3> = Vec::new();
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
        Self { positions, indices, spare_words: Vec::new() }
    }
}

pub(super) fn joined(blocks: Vec<Block>) -> RawMesh {
    let mut indices = vec![0; blocks.iter().map(|block| block.indices.len()).sum()];
    let mut positions = Vec::new();
    let mut first_vertices = Vec::new();
    for block in &blocks {
        first_vertices.push(positions.len() as u32);
        positions.extend_from_slice(&block.positions);
    }
    let renumber = |((joined, block), first): ((&mut [u32], Block), u32)| {
        joined.iter_mut().zip(block.indices).for_each(|(joined, index)| *joined = first + index);
    };
    parallel::map(indices.chunks_mut(3 * BLOCK_TRIANGLES).zip(blocks).zip(first_vertices), renumber).for_each(drop);
    RawMesh::new(Topology::Triangles, RawVertices { positions, ..RawVertices::default() }, Some(indices))
}
