//! One group's blocks and fragments in a tile, cut into batches of packets.

use glam::UVec2;
use rastile_math::simd::*;
use rastile_raster::{FullBlock, PixelFragment};

use crate::{
    context::{Context, Workspace},
    packet::{BATCH, Packet},
};

/// Some of a tile's pixels, which are shaded alike.
#[derive(Clone, Copy)]
pub(crate) struct GroupPixels<'a> {
    pub(crate) corner: UVec2,
    pub(crate) blocks: &'a [FullBlock],
    pub(crate) fragments: &'a [PixelFragment],
}

impl<'a> GroupPixels<'a> {
    #[inline(always)]
    pub(crate) fn packet_count(&self) -> usize {
        self.blocks.len() + self.fragments.len().div_ceil(LANES)
    }

    /// The pixels of up to [`BATCH`] packets, from packet `first` on.
    #[inline(always)]
    pub(crate) fn starting_at(&self, first: usize) -> Self {
        let blocks = &self.blocks[first.min(self.blocks.len())..self.blocks.len().min(first + BATCH)];
        let [start, end] = [first, first + BATCH].map(|packet| packet.saturating_sub(self.blocks.len()) * LANES);
        Self { blocks, fragments: &self.fragments[start..end.min(self.fragments.len())], ..*self }
    }

    /// Shades one batch. Returns the packets of its blocks, and those of its fragments.
    #[inline(always)]
    pub(crate) fn shade<'p, S: Simd>(
        &self,
        simd: S,
        context: &Context,
        packets: &'p mut [Packet; BATCH],
        workspace: &mut Workspace,
    ) -> (&'p [Packet], &'p [Packet]) {
        let (packets, rays) = (&mut packets[..self.packet_count()], context.lights.rays);
        for (packet, &full) in packets.iter_mut().zip(self.blocks) {
            rays.block(simd, self.corner, full, &mut packet.pixels);
        }
        for (packet, pixels) in packets[self.blocks.len()..].iter_mut().zip(self.fragments.chunks(LANES)) {
            rays.fragments(simd, self.corner, pixels, &mut packet.pixels);
        }
        context.shade(simd, packets, workspace);
        packets.split_at(self.blocks.len())
    }
}
