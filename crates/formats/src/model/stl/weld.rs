//! Welding: STL repeats a vertex in every triangle that meets there, and equal corners are made one vertex again.
//!
//! Corners are welded only within a block of triangles, whose table stays in a core's cache. Building the mesh joins the rest.

use glam::Vec3;
use rastile_scene::Topology;

use crate::{
    Cause,
    model::{RawMesh, RawVertices},
    parallel,
};

/// Triangles for one task. A block should span several rows of a scan.
pub(super) const BLOCK_TRIANGLES: usize = 1 << 16;

/// So many triangles' corners and slots fit the nearest cache.
pub(super) const BATCH_TRIANGLES: usize = 1 << 7;

/// The vertices of one block.
pub(super) struct Welder {
    /// A hash table whose slots remember only their last positions. A collision costs one duplicate vertex.
    slots: Vec<u32>,
    shift: u32,
    positions: Vec<Vec3>,
}

impl Welder {
    fn for_corners(count: usize) -> Self {
        let slot_bits = count.clamp(2, BLOCK_TRIANGLES).next_power_of_two().ilog2();
        let positions = Vec::with_capacity(count / 5);
        Self { slots: vec![u32::MAX; 1 << slot_bits], shift: u64::BITS - slot_bits, positions }
    }

    /// Fills in the number of each corner's vertex in its block.
    pub(super) fn number(&mut self, corners: &[Vec3], vertices: &mut [u32]) {
        /// Odd numbers with well-mixed bits, which spread near keys over a product's top bits.
        const SPREADS: [u64; 3] = [0x9e37_79b9_7f4a_7c15, 0xc2b2_ae3d_27d4_eb4f, 0x1656_67b1_9e37_79f9];
        let bits = |position: &Vec3| bytemuck::cast::<Vec3, [u32; 3]>(*position);
        // Finding and touching every slot first lets the cache misses overlap.
        let mut touched = 0;
        for (corner, slot) in corners.iter().zip(&mut *vertices) {
            let terms =
                bits(corner).into_iter().zip(SPREADS).map(|(word, spread)| u64::from(word).wrapping_mul(spread));
            *slot = (terms.fold(0, u64::wrapping_add) >> self.shift) as u32;
            touched ^= self.slots[*slot as usize];
        }
        std::hint::black_box(touched);
        for (corner, vertex) in corners.iter().zip(vertices) {
            let slot = &mut self.slots[*vertex as usize];
            if self.positions.get(*slot as usize).is_none_or(|known| bits(known) != bits(corner)) {
                *slot = self.positions.len() as u32;
                self.positions.push(*corner);
            }
            *vertex = *slot;
        }
    }
}

/// The mesh of blocks that have so many corners each. `read` gets a block's number, and fills in its corners' vertices.
/// Whatever else it finds is returned for each block.
pub(super) fn blocks<T: Send>(
    corner_counts: &[usize],
    read: impl Fn(usize, &mut Welder, &mut [u32]) -> Result<T, Cause> + Sync,
) -> Result<(RawMesh, Vec<T>), Cause> {
    let mut indices = vec![0; corner_counts.iter().sum()];
    let weld = |(block, indices): (usize, &mut [u32])| {
        let mut welder = Welder::for_corners(indices.len());
        read(block, &mut welder, indices).map(|found| (welder.positions, found))
    };
    let welded = parallel::map(parallel::stretches(&mut indices, corner_counts.iter().copied()).enumerate(), weld);
    let (blocks, found): (Vec<Vec<Vec3>>, Vec<T>) = welded.collect::<Result<_, _>>()?;

    let first_vertices = blocks.iter().scan(0, |next, block| Some(std::mem::replace(next, *next + block.len() as u32)));
    let renumber = |(indices, first): (&mut [u32], u32)| indices.iter_mut().for_each(|index| *index += first);
    parallel::map(parallel::stretches(&mut indices, corner_counts.iter().copied()).zip(first_vertices), renumber)
        .for_each(drop);
    let positions = parallel::concat(&blocks, |block| block, |_, position| position);
    Ok((RawMesh::new(Topology::Triangles, RawVertices { positions, ..RawVertices::default() }, Some(indices)), found))
}
