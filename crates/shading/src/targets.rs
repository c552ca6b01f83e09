//! One group's blocks and loose pixels in a tile, cut into batches of packets.

use glam::UVec2;
use rastile_math::simd::*;
use rastile_raster::{LoosePixel, WholeBlock};

use crate::{
    batch::{BATCH, Packet},
    stages::{Context, Workspace},
};

/// One group's pixels in one tile.
#[derive(Clone, Copy)]
pub(crate) struct Targets<'a> {
    pub(crate) corner: UVec2,
    pub(crate) blocks: &'a [WholeBlock],
    pub(crate) pixels: &'a [LoosePixel],
}

impl<'a> Targets<'a> {
    #[inline(always)]
    pub(crate) fn packet_count(&self) -> usize {
        self.blocks.len() + self.pixels.len().div_ceil(LANES)
    }

    /// Those of the batch that starts at packet `first`.
    #[inline(always)]
    pub(crate) fn batch(&self, first: usize) -> Self {
        let blocks = &self.blocks[first.min(self.blocks.len())..self.blocks.len().min(first + BATCH)];
        let [start, end] = [first, first + BATCH].map(|packet| packet.saturating_sub(self.blocks.len()) * LANES);
        Self { blocks, pixels: &self.pixels[start..end.min(self.pixels.len())], ..*self }
    }

    /// Shades one batch. Returns the packets of its blocks, and those of its loose pixels.
    #[inline(always)]
    pub(crate) fn shade<'p, S: Simd>(
        &self,
        simd: S,
        context: &Context,
        packets: &'p mut [Packet; BATCH],
        workspace: &mut Workspace,
    ) -> (&'p [Packet], &'p [Packet]) {
        let (packets, rays) = (&mut packets[..self.packet_count()], context.lights.rays);
        for (packet, &whole) in packets.iter_mut().zip(self.blocks) {
            rays.block(simd, self.corner, whole, &mut packet.pixels);
        }
        for (packet, pixels) in packets[self.blocks.len()..].iter_mut().zip(self.pixels.chunks(LANES)) {
            rays.loose(simd, self.corner, pixels, &mut packet.pixels);
        }
        context.shade(simd, packets, workspace);
        packets.split_at(self.blocks.len())
    }
}
