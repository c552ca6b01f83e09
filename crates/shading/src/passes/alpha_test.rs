//! Running the alpha test for the rasterizer.

use fearless_simd_macros::simd;
use rastile_binning::Pass;
use rastile_math::simd::*;
use rastile_raster::{AlphaQuery, AlphaTest};
use rastile_scene::prepared::PrimitiveId;

use crate::{
    attributes::planes::MOST_PRIMITIVES,
    context::Context,
    packet::BATCH,
    state::ShadingPass,
    tile_shader::{LayerSetup, Scratch, TileShader},
};

impl AlphaTest for TileShader<'_> {
    fn discard(&mut self, pass: &Pass, queries: &mut [AlphaQuery]) {
        for queries in queries.chunk_by_mut(|one, other| one.primitive.part == other.primitive.part) {
            if pass.is_alpha_tested(&pass.snapshot.draw(queries[0].primitive.part)) {
                for queries in queries.chunks_mut(MOST_PRIMITIVES) {
                    dispatch!(pass.simd, simd => self.test_part(simd, queries));
                }
            }
        }
    }
}

impl TileShader<'_> {
    #[simd]
    #[inline(never)]
    fn test_part<S: Simd>(&mut self, simd: S, queries: &mut [AlphaQuery]) {
        /// The blocks of 16 small triangles come interleaved, so a primitive is looked for this far back.
        const LOOK_BACK: usize = LANES;
        let mut primitives: Vec<PrimitiveId> = Vec::with_capacity(queries.len());
        let number = |query: &AlphaQuery| {
            let back = primitives.iter().rev().take(LOOK_BACK).position(|known| known.index == query.primitive.index);
            primitives.extend(back.is_none().then_some(query.primitive));
            (primitives.len() - 1 - back.unwrap_or(0)) as u16
        };
        let numbers: Vec<u16> = queries.iter().map(number).collect();
        self.set_up(simd, 0, &primitives, ShadingPass::AlphaTest);

        let LayerSetup { groups, planes, .. } = &self.setups[0];
        let Scratch { batch, workspace, .. } = &mut *self.memory;
        let (lens, rays) = (&self.pass.view.lens, self.lights.rays);
        let context = Context::unlit(&groups.states[0], planes, self.lights, [lens.near, lens.far]);
        for (queries, numbers) in queries.chunks_mut(BATCH).zip(numbers.chunks(BATCH)) {
            let [mut x, mut y, mut primitives] = [Lanes::<i32>::default(); 3];
            for lane in 0..LANES {
                let query = lane.min(queries.len() - 1);
                [x[lane], y[lane]] = queries[query].corner.as_ivec2().to_array();
                primitives[lane] = numbers[query].into();
            }
            batch.set_blocks(rays, queries.len(), [x.load(simd), y.load(simd), primitives.load(simd)]);
            context.shade(simd, batch, workspace);
            for (query, packet) in queries.iter_mut().zip(batch.iter()) {
                query.lanes &= packet.kept;
            }
        }
    }
}
