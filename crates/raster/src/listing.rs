//! From blocks of keys to a [`Layer`]: sorting whole blocks from loose pixels, and numbering their primitives.

use rastile_binning::{NO_KEY, Roster};
use rastile_math::{
    grid::{TILE_BLOCKS, set_bits},
    simd::*,
};

use crate::{Layer, LoosePixel, WholeBlock, numbering::Numbering, slabs::Extremes, tiles::TileSamples};

/// Working memory for listing layers.
#[derive(Default)]
pub(crate) struct Lister {
    pixels: LaneQueue<1>,
    numbering: Numbering,
}

impl Lister {
    /// Replaces `layer` with what `samples` show, and widens `range` to hold it.
    #[inline(always)]
    pub(crate) fn list<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        samples: TileSamples<N>,
        roster: &Roster,
        layer: &mut Layer,
        range: &mut Extremes<S>,
    ) {
        layer.clear();
        [layer.whole, layer.mixed] = sort_blocks(simd, samples, range);
        // Whole blocks come in runs of one primitive.
        let (mut run_key, mut primitive) = (NO_KEY, 0);
        layer.blocks.resize(layer.whole.count_ones() as usize, WholeBlock::default());
        for (whole, block) in layer.blocks.iter_mut().zip(set_bits(layer.whole)) {
            let key = samples.keys[block % TILE_BLOCKS][0][0];
            if key != run_key {
                (run_key, primitive) = (key, self.numbering.number(key));
            }
            *whole = WholeBlock { block: block as u16, primitive };
        }
        self.pixels.clear();
        for block in set_bits(layer.mixed) {
            self.add_pixels(LANE_INDEX.load(simd) + (block * LANES) as i32, &samples.keys[block % TILE_BLOCKS]);
        }
        layer.pixels.extend_from_slice(bytemuck::cast_slice(self.pixels.fields()[0]));
        layer.primitives.extend(self.numbering.take_keys().iter().map(|&key| roster.primitive(key)));
    }

    /// Lists a block's pixels a primitive at a time, each with all the samples that it has in them.
    #[inline(always)]
    fn add_pixels<S: Simd, const N: usize>(&mut self, pixels: I32s<S>, keys: &[Lanes<i32>; N]) {
        let (simd, mut vectors, mut unlisted) = (pixels.simd, [pixels; N], 0);
        for sample in 0..N {
            vectors[sample] = keys[sample].load(simd);
            unlisted |= u64::from(vectors[sample].simd_gt(NO_KEY).bits()) << (sample * LANES);
        }
        while unlisted != 0 {
            let next = unlisted.trailing_zeros() as usize;
            let key = keys[next / LANES % N][next % LANES];
            let mut entries = pixels | i32::from(self.numbering.number(key)) << LoosePixel::PRIMITIVE_SHIFT;
            let mut shown = Mask::splat(simd, false);
            for sample in 0..N {
                let has_key = vectors[sample].simd_eq(key);
                let with_sample = |bits: i32| bits << LoosePixel::SAMPLES_SHIFT;
                entries = match N {
                    1 => entries | with_sample(LoosePixel::ALL_SAMPLES as i32),
                    _ => has_key.select(entries | with_sample(1 << sample), entries),
                };
                shown |= has_key;
                unlisted &= !(u64::from(has_key.bits()) << (sample * LANES));
            }
            self.pixels.push(shown, [entries]);
        }
    }
}

/// The blocks that one primitive fills, and those whose samples differ. It has no branch to mispredict.
#[inline(always)]
fn sort_blocks<S: Simd, const N: usize>(simd: S, samples: TileSamples<N>, range: &mut Extremes<S>) -> [u64; 2] {
    let (mut shown, mut mixed) = (0, 0);
    for (depth, keys) in samples.depth.iter().zip(samples.keys).rev() {
        let (first, mut differences) = (keys[0][0], ints(simd, 0));
        for sample in 0..N {
            differences |= keys[sample].load(simd) ^ first;
            range.add(depth[sample].load(simd) | (keys[sample].load(simd) >> 31));
        }
        (shown, mixed) =
            (2 * shown + u64::from(first != NO_KEY), 2 * mixed + u64::from(differences.simd_eq(0).any_false()));
    }
    [shown & !mixed, mixed]
}
