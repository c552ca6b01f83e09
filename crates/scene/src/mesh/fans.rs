//! The corners that meet at each position, whichever vertices they use. They are called its *fan*.

use glam::Vec3;
use rayon::prelude::*;

use super::vertex::position_key;

/// Vertices that are worth a thread of their own when each takes a few nanoseconds.
const VERTICES_PER_TASK: usize = 1 << 14;

/// For each vertex, the first one at the same position.
///
/// Sorting a hash and a number as one integer is several times faster than sorting whole positions.
pub(super) fn first_at_same_position(positions: &[Vec3]) -> Vec<u32> {
    let key = |vertex: u32| position_key(positions[vertex as usize]);
    let mix = |hash: u64, word: u32| (hash.rotate_left(29) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let hash_and_vertex =
        |vertex: u32| key(vertex).into_iter().fold(0, mix) >> u32::BITS << u32::BITS | u64::from(vertex);
    let vertices = 0..positions.len() as u32;
    let mut sorted: Vec<u64> =
        vertices.clone().into_par_iter().with_min_len(VERTICES_PER_TASK).map(hash_and_vertex).collect();
    sorted.par_sort_unstable();
    let mut firsts: Vec<u32> = vertices.collect();
    for alike in
        sorted.chunk_by_mut(|one, other| one >> u32::BITS == other >> u32::BITS).filter(|alike| alike.len() > 1)
    {
        alike.sort_by_key(|&entry| key(entry as u32));
        for equal in alike.chunk_by(|&one, &other| key(one as u32) == key(other as u32)) {
            equal.iter().for_each(|&entry| firsts[entry as u32 as usize] = equal[0] as u32);
        }
    }
    firsts
}

/// Corners, grouped by a counting sort.
pub(super) struct Fans {
    /// Where each fan begins in `corners`, and where the last one ends.
    starts: Vec<u32>,
    corners: Vec<u32>,
}

impl Fans {
    /// Puts each corner in the fan that its vertex has in `fan_of_vertex`.
    pub(super) fn new(indices: &[u32], fan_of_vertex: &[u32]) -> Self {
        let fans = || indices.iter().map(|&vertex| fan_of_vertex[vertex as usize] as usize);
        let mut starts = vec![0; fan_of_vertex.len() + 1];
        fans().for_each(|fan| starts[fan] += 1);
        let mut total = 0;
        for end in &mut starts {
            total += *end;
            *end = total;
        }
        // Filling each fan from its end leaves the counter at its start.
        let mut corners = vec![0; indices.len()];
        for (corner, fan) in fans().enumerate().rev() {
            starts[fan] -= 1;
            corners[starts[fan] as usize] = corner as u32;
        }
        Self { starts, corners }
    }

    /// One fan's corners, in rising order.
    #[inline]
    pub(super) fn get(&self, fan: usize) -> &[u32] {
        &self.corners[self.starts[fan] as usize..self.starts[fan + 1] as usize]
    }
}
