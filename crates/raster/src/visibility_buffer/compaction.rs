//! From a tile's visibility ids to a [`Layer`]: a list of its primitives, its full blocks, and its other fragments.
//!
//! ```text
//! for block in tile:
//!     if all its samples have one id: list the block
//!     else: for each id in it, list each pixel that has the id, with a bit for each sample that has it
//! ```

use rastile_binning::{PrimitiveTable, VisibilityId};
use rastile_math::{
    grid::{TILE_BLOCKS, set_bits},
    simd::*,
};

use super::{
    depth_ranges::Extremes,
    leaders::Leaders,
    numbering::Numbering,
    visible_tile::{FullBlock, Layer, PixelFragment},
};
use crate::depth_test::TileSamples;

/// With fewer mixed blocks than this, each has too few primitives for [`Leaders`] to pay.
const LEAST_BLOCKS_FOR_LEADERS: u32 = 16;

/// Working memory for compacting tiles.
#[derive(Default)]
pub(crate) struct Compactor {
    fragments: LaneQueue<1>,
    numbering: Numbering,
    leaders: Leaders,
}

impl Compactor {
    /// Replaces `layer` with what `samples` show, and widens `depths` to hold it.
    #[inline(always)]
    pub(crate) fn compact<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        samples: TileSamples<N>,
        table: &PrimitiveTable,
        layer: &mut Layer,
        depths: &mut Extremes<S>,
    ) {
        layer.clear();
        [layer.full, layer.mixed] = classify_blocks(simd, samples, depths);
        self.add_full_blocks(samples, layer);
        self.fragments.clear();
        let has_leaders = N == 1 && layer.mixed.count_ones() >= LEAST_BLOCKS_FOR_LEADERS;
        for block in set_bits(if has_leaders { 0 } else { layer.mixed }) {
            self.add_fragments(LANE_INDEX.load(simd) + (block * LANES) as i32, &samples.ids[block % TILE_BLOCKS]);
        }
        let numbered = self.numbering.take_ids();
        layer.primitives.extend(numbered.iter().map(|&id| table.primitive(VisibilityId(id))));
        if has_leaders {
            let ids = samples.ids.as_flattened().try_into().expect("one sample a pixel");
            self.leaders.compact(simd, ids, numbered, table, layer, &mut self.fragments);
        }
        layer.fragments.extend_from_slice(bytemuck::cast_slice(self.fragments.fields()[0]));
    }

    #[inline(always)]
    fn add_full_blocks<const N: usize>(&mut self, samples: TileSamples<N>, layer: &mut Layer) {
        // Full blocks come in runs of one primitive, which is numbered once for each run.
        let (mut run_id, mut primitive) = (VisibilityId::NONE.0, 0);
        layer.blocks.resize(layer.full.count_ones() as usize, FullBlock::default());
        for (full, block) in layer.blocks.iter_mut().zip(set_bits(layer.full)) {
            let id = samples.ids[block % TILE_BLOCKS][0][0];
            if id != run_id {
                (run_id, primitive) = (id, self.numbering.number(id));
            }
            *full = FullBlock { block: block as u16, primitive };
        }
    }

    /// Lists a mixed block's `pixels` a primitive at a time, each with all the samples that the primitive has in it.
    #[inline(always)]
    fn add_fragments<S: Simd, const N: usize>(&mut self, pixels: I32s<S>, ids: &[Lanes<i32>; N]) {
        let simd = pixels.simd;
        let mut vectors = [pixels; N];
        // A bit for each covered sample that is not yet listed.
        let mut unlisted = 0;
        for sample in 0..N {
            vectors[sample] = ids[sample].load(simd);
            unlisted |= u64::from(vectors[sample].simd_gt(VisibilityId::NONE.0).bits()) << (sample * LANES);
        }
        while unlisted != 0 {
            let next = unlisted.trailing_zeros() as usize;
            let id = ids[next / LANES % N][next % LANES];
            let mut fragments = pixels | i32::from(self.numbering.number(id)) << PixelFragment::PRIMITIVE_SHIFT;
            let mut shown = Mask::splat(simd, false);
            for sample in 0..N {
                let has_id = vectors[sample].simd_eq(id);
                fragments = match N {
                    1 => fragments | (PixelFragment::ALL_SAMPLES << PixelFragment::SAMPLES_SHIFT) as i32,
                    _ => has_id.select(fragments | 1 << sample << PixelFragment::SAMPLES_SHIFT, fragments),
                };
                shown |= has_id;
                unlisted &= !(u64::from(has_id.bits()) << (sample * LANES));
            }
            self.fragments.push(shown, [fragments]);
        }
    }
}

/// The blocks that one primitive fills, and those whose samples differ. It has no branch to mispredict.
#[inline(always)]
fn classify_blocks<S: Simd, const N: usize>(simd: S, samples: TileSamples<N>, depths: &mut Extremes<S>) -> [u64; 2] {
    let (mut covered, mut mixed) = (0, 0);
    for (depth, ids) in samples.depth.iter().zip(samples.ids).rev() {
        let first_id = ids[0][0];
        let mut differences = ints(simd, 0);
        for sample in 0..N {
            differences |= ids[sample].load(simd) ^ first_id;
            // A sample with no primitive has a negative id, whose sign bit leaves its depth out.
            depths.add(depth[sample].load(simd) | (ids[sample].load(simd) >> 31));
        }
        // Doubling shifts each block's bit in from below, so the blocks are visited from the last.
        covered = 2 * covered + u64::from(first_id != VisibilityId::NONE.0);
        mixed = 2 * mixed + u64::from(differences.simd_eq(0).any_false());
    }
    [covered & !mixed, mixed]
}
