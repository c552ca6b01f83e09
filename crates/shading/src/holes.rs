//! Answering the rasterizer's question: where does this surface have holes?

use fearless_simd_macros::simd;
use rastile_binning::Pass;
use rastile_math::simd::*;
use rastile_raster::{AlphaTest, Probe, WholeBlock};
use rastile_scene::prepared::PrimitiveId;

use crate::{TileShader, batch::BATCH, planes::MOST_PRIMITIVES, recipe::Goal, shader::Scratch, stages::Context};

impl AlphaTest for TileShader<'_> {
    fn punch_holes(&mut self, pass: &Pass, probes: &mut [Probe]) {
        for probes in probes.chunk_by_mut(|one, other| one.primitive.part == other.primitive.part) {
            if pass.snapshot.has_holes(&pass.snapshot.draw(probes[0].primitive.part)) {
                for probes in probes.chunks_mut(MOST_PRIMITIVES) {
                    dispatch!(pass.simd.token(), simd => self.probe_part(simd, probes));
                }
            }
        }
    }
}

impl TileShader<'_> {
    #[simd]
    #[inline(never)]
    fn probe_part<S: Simd>(&mut self, simd: S, probes: &mut [Probe]) {
        /// The blocks of 16 small triangles come interleaved, so a primitive is looked for this far back.
        const LOOK_BACK: usize = LANES;
        let mut primitives: Vec<PrimitiveId> = Vec::with_capacity(probes.len());
        let number = |probe: &Probe| {
            let back = primitives.iter().rev().take(LOOK_BACK).position(|known| known.slot == probe.primitive.slot);
            primitives.extend(back.is_none().then_some(probe.primitive));
            (primitives.len() - 1 - back.unwrap_or(0)) as u16
        };
        let numbers: Vec<u16> = probes.iter().map(number).collect();
        self.prepare(simd, &primitives, Goal::Holes);

        let Scratch { planes, packets, workspace, .. } = &mut *self.memory;
        let (lens, rays) = (&self.pass.view.lens, self.lights.rays);
        let context = Context {
            recipe: &self.surfaces.recipes[0],
            planes,
            lights: self.lights,
            verdicts: &[],
            terms: &[],
            distances: [lens.near, lens.far],
            gap: None,
        };
        for (probes, numbers) in probes.chunks_mut(BATCH).zip(numbers.chunks(BATCH)) {
            for ((probe, &number), packet) in probes.iter().zip(numbers).zip(packets.iter_mut()) {
                rays.block(simd, probe.corner, WholeBlock { block: 0, primitive: number }, &mut packet.pixels);
            }
            context.shade(simd, &mut packets[..probes.len()], workspace);
            for (probe, packet) in probes.iter_mut().zip(packets.iter()) {
                probe.lanes &= packet.kept;
            }
        }
    }
}
