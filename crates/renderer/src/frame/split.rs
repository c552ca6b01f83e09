//! Splitting a row-major buffer into rectangles, each of which one task may write. This is why no pass needs a lock.

use glam::UVec2;

/// A rectangle of a buffer's elements.
#[derive(Clone, Copy)]
pub(super) struct Rectangle {
    pub(super) origin: UVec2,
    pub(super) size: UVec2,
}

impl Rectangle {
    pub(super) fn times(self, factor: u32) -> Self {
        Self { origin: self.origin * factor, size: self.size * factor }
    }
}

/// The rows of each rectangle. The rectangles may come in any order, and must not overlap.
pub(super) fn split_rows<'a, T>(buffer: &'a mut [T], pitch: usize, rectangles: &[Rectangle]) -> Vec<Vec<&'a mut [T]>> {
    let mut from_the_left: Vec<usize> = (0..rectangles.len()).collect();
    from_the_left.sort_unstable_by_key(|&index| rectangles[index].origin.x);
    let mut uncut: Vec<&mut [T]> = buffer.chunks_mut(pitch).collect();
    let mut pieces: Vec<Vec<&mut [T]>> = rectangles.iter().map(|_| Vec::new()).collect();
    for index in from_the_left {
        let (origin, size) = (rectangles[index].origin.as_usizevec2(), rectangles[index].size.as_usizevec2());
        let cut = |rest: &mut &'a mut [T]| {
            let skipped = origin.x - (pitch - rest.len());
            let (piece, right) = std::mem::take(rest)[skipped..].split_at_mut(size.x);
            *rest = right;
            piece
        };
        pieces[index] = uncut[origin.y..][..size.y].iter_mut().map(cut).collect();
    }
    pieces
}
