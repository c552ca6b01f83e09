//! One group's blocks and fragments in a tile, cut into batches of packets.

use glam::UVec2;
use rastile_math::simd::*;
use rastile_raster::{FullBlock, PixelFragment};

use crate::packet::{BATCH, Batch, Rays, words_of};

/// Some of a tile's pixels, which are shaded alike.
#[derive(Clone, Copy)]
pub(crate) struct GroupPixels<'a> {
    pub(crate) corner: UVec2,
    pub(crate) blocks: &'a [FullBlock],
    pub(crate) fragments: &'a [PixelFragment],
}

impl GroupPixels<'_> {
    #[inline(always)]
    pub(crate) fn packet_count(&self) -> usize {
        self.blocks.len() + self.fragments.len().div_ceil(LANES)
    }

    /// Fills `batch` with the packets from number `first` on, and returns their pixels.
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S, rays: Rays, first: usize, batch: &mut Batch) -> Self {
        let blocks = &self.blocks[first.min(self.blocks.len())..self.blocks.len().min(first + BATCH)];
        let [start, end] = [first, first + BATCH].map(|packet| packet.saturating_sub(self.blocks.len()) * LANES);
        let fragments = &self.fragments[start..end.min(self.fragments.len())];
        let words = if blocks.is_empty() { ints(simd, 0) } else { words_of(simd, blocks) };
        // From the lowest, a block's number has three bits of its column and three of its row.
        let (x, y) = ((words << 2 & 0b11100) + self.corner.x as i32, (words >> 1 & 0b11100) + self.corner.y as i32);
        batch.set_blocks(rays, blocks.len(), [x, y, words.shift_down(u16::BITS)]);
        batch.add_fragments(simd, rays, self.corner, fragments);
        Self { blocks, fragments, ..*self }
    }
}
