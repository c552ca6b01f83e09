//! Lighting flat surfaces once for each block, where that is within a level of lighting each pixel.
//!
//! The centres of a batch's 16 blocks are lit as one packet, by the same kernels as any other.

use fearless_simd_macros::simd;
use glam::Vec2;
use rastile_math::{grid::BLOCK_SIZE, length, simd::*};
use rastile_scene::MapRole;

use super::{
    accumulate::{LightSum, LitPoints},
    local::LocalLights,
};
use crate::{
    context::Context,
    packet::{Batch, PAIRS, PacketSet, PerBlock},
    state::LightingRate,
};

impl Context<'_> {
    /// Whether a batch is all blocks of flat primitives, over each of which the light hardly changes.
    #[inline(always)]
    pub(crate) fn is_lit_per_block(&self, batch: &Batch, lights: &LocalLights) -> bool {
        /// Fewer blocks do not pay for spreading their light.
        const LEAST_BLOCKS: usize = 4;
        const TO_CORNER_PIXEL: f32 = (BLOCK_SIZE - 1) as f32 / 2.0;
        let (state, centers) = (self.state, &batch.block_centers.pixels);
        let pixel = if self.lights.view.lens.perspective { self.lights.rays.per_pixel } else { Vec2::ZERO };
        let records = &centers.records[..if centers.one_primitive { 1 } else { LANES }];
        batch.blocks >= LEAST_BLOCKS.max(batch.len())
            && lights.serve_whole_tile
            && state.lighting == LightingRate::PerPixel
            && state.map(MapRole::Normal).is_none()
            && records.iter().all(|&record| self.planes.flat_normal(record as u16).is_some())
            && lights.are_even_over(length(pixel.extend(0.0)) * TO_CORNER_PIXEL, state.specular_model, state.highlight)
    }
}

impl LightSum<'_> {
    /// Gives each pixel the light at its block's centre. Returns the pairs that may have a highlight.
    #[simd]
    #[inline(never)]
    pub(crate) fn at_blocks<S: Simd>(
        &self,
        simd: S,
        batch: &Batch,
        points: &mut [LitPoints<FixedLanes>; PAIRS],
    ) -> PacketSet {
        let has_highlight =
            self.at_packets::<S, Fixed<S>>(simd, std::slice::from_ref(&batch.block_centers), points) != 0;
        for channel in 0..3 {
            let diffuse = PerBlock::new(points[0].diffuse[channel].load(simd).packet(0));
            let specular = PerBlock::new(points[0].specular[channel].load(simd).packet(0));
            for (pair, point) in points.iter_mut().enumerate() {
                point.diffuse[channel].store(diffuse.of_pair(simd, pair));
                if has_highlight {
                    point.specular[channel].store(specular.of_pair(simd, pair));
                }
            }
        }
        if has_highlight { PacketSet::MAX } else { 0 }
    }
}
