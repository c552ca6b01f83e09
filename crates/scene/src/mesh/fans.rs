//! The corners that meet at each position, whichever vertices they use. They are called its *fan*.

use glam::Vec3;
use rayon::prelude::*;

use super::vertex::position_key;
use crate::pages::Pages;

/// Vertices that are worth a thread of their own when each takes a few nanoseconds.
const VERTICES_PER_TASK: usize = 1 << 14;

/// For each vertex, the first one at the same position.
///
/// Most positions are alone, which a table of bits shows. The rest are sorted, each as one integer of its hash and its number.
pub(super) fn first_at_same_position(positions: &[Vec3]) -> Pages<u32> {
    /// With so many slots for each vertex, about one lone position in that many is sorted needlessly.
    const SLOTS_PER_VERTEX: usize = 8;
    let key = |vertex: u32| position_key(positions[vertex as usize]);
    let mix = |hash: u64, word: u32| (hash.rotate_left(29) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    // The list holds each vertex's hash until that has been looked up.
    let mut firsts =
        Pages::mapped(positions, |&position| (position_key(position).into_iter().fold(0, mix) >> u32::BITS) as u32);

    // For each 32 slots, the bits of those that were hit, and of those that were hit again.
    let hits: &mut [[u32; 2]] = &mut Pages::zeroed(positions.len() * SLOTS_PER_VERTEX / 32 + 1);
    let word_count = hits.len() as u64;
    let slot = |hash: u32| (((u64::from(hash) * word_count) >> u32::BITS) as usize, 1 << (hash % 32));
    for (word, bit) in firsts.iter().copied().map(slot) {
        let [once, again] = hits[word];
        hits[word] = [once | bit, again | once & bit];
    }
    let shared_of_task = |(task, hashes): (usize, &mut [u32])| {
        let (mut shared, mut count) = (vec![0; hashes.len()], 0);
        for (vertex, hash) in ((task * VERTICES_PER_TASK) as u32..).zip(hashes) {
            let (word, bit) = slot(*hash);
            shared[count] = u64::from(std::mem::replace(hash, vertex)) << u32::BITS | u64::from(vertex);
            count += usize::from(hits[word][1] & bit != 0);
        }
        shared[..count].to_vec()
    };
    let shared: Vec<Vec<u64>> = firsts.par_chunks_mut(VERTICES_PER_TASK).enumerate().map(shared_of_task).collect();
    let mut sorted = shared.concat();
    sorted.par_sort_unstable();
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
        let fan_of = |corner: u32| fan_of_vertex[indices[corner as usize] as usize] as usize;
        Self::of_corners(0..indices.len() as u32, fan_of_vertex.len(), fan_of)
    }

    /// Puts some corners, which come in rising order, in their fans.
    pub(super) fn of_corners(
        listed: impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + Clone,
        fan_count: usize,
        fan_of: impl Fn(u32) -> usize,
    ) -> Self {
        if listed.len() == 0 {
            return Self { starts: Vec::new(), corners: Vec::new() };
        }
        let mut starts = vec![0; fan_count + 1];
        listed.clone().for_each(|corner| starts[fan_of(corner)] += 1);
        let mut total = 0;
        for end in &mut starts {
            total += *end;
            *end = total;
        }
        // Filling each fan from its end leaves the counter at its start.
        let mut corners = vec![0; listed.len()];
        for corner in listed.rev() {
            let start = &mut starts[fan_of(corner)];
            *start -= 1;
            corners[*start as usize] = corner;
        }
        Self { starts, corners }
    }

    /// One fan's corners, in rising order.
    #[inline]
    pub(super) fn get(&self, fan: usize) -> &[u32] {
        self.starts.get(fan..fan + 2).map_or(&[], |ends| &self.corners[ends[0] as usize..ends[1] as usize])
    }
}
