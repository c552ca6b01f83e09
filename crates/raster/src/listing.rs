//! From blocks of keys to a [`Layer`]: sorting whole blocks from loose pixels, and numbering their primitives.

use rastile_binning::{NO_KEY, Roster};
use rastile_math::simd::*;

use crate::{Layer, LoosePixel, WholeBlock, coverage::Sink, numbering::Numbering};

/// The farthest and nearest of some samples, lane by lane.
pub(crate) struct DepthRange<S: Simd>([I32s<S>; 2]);

impl<S: Simd> DepthRange<S> {
    #[inline(always)]
    pub(crate) fn empty(simd: S) -> Self {
        Self([ints(simd, i32::MAX), ints(simd, 0)])
    }

    /// Negative lanes are left out: they are greatest as unsigned numbers, and least as signed ones.
    #[inline(always)]
    fn add(&mut self, depth: I32s<S>) {
        self.0 = [self.0[0].cast_unsigned().min(depth.cast_unsigned()).cast_signed(), self.0[1].max(depth)];
    }

    #[inline(always)]
    pub(crate) fn reduce(self) -> [f32; 2] {
        [f32::from_bits(self.0[0].reduce_min() as u32), f32::from_bits(self.0[1].reduce_max() as u32)]
    }
}

impl<S: Simd, const N: usize> Sink<S, N> for DepthRange<S> {
    #[inline(always)]
    fn put(&mut self, _block: usize, nearness: [I32s<S>; N], _key: i32) {
        for nearness in nearness {
            self.add(nearness);
        }
    }
}

/// Collects one layer's blocks at a time.
#[derive(Default)]
pub(crate) struct Lister {
    blocks: Vec<WholeBlock>,
    last_whole_key: i32,
    pixels: LaneQueue<1>,
    whole: u64,
    mixed: u64,
    numbering: Numbering,
}

impl Lister {
    #[inline(always)]
    pub(crate) fn add_block<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        block: usize,
        depth: [&Lanes<i32>; N],
        keys: [&Lanes<i32>; N],
        range: &mut DepthRange<S>,
    ) {
        let (first, mut differences) = (keys[0][0], ints(simd, 0));
        for keys in keys {
            differences |= keys.load(simd) ^ first;
        }
        if differences.simd_eq(0).all_true() {
            if first != NO_KEY {
                // Whole blocks come in runs of one primitive.
                let run = self.blocks.last().filter(|_| self.last_whole_key == first).map(|whole| whole.primitive);
                let primitive = match run {
                    Some(primitive) => primitive,
                    None => self.numbering.number(first),
                };
                self.blocks.push(WholeBlock { block: block as u16, primitive });
                self.last_whole_key = first;
                self.whole |= 1 << block;
                for depth in depth {
                    range.add(depth.load(simd));
                }
            }
            return;
        }
        self.mixed |= 1 << block;
        for sample in 0..N {
            range.add(depth[sample].load(simd) | (keys[sample].load(simd) >> 31));
        }
        self.add_pixels(LANE_INDEX.load(simd) + (block * LANES) as i32, keys);
    }

    /// Lists a block's pixels a primitive at a time, each with all the samples that it has in them.
    #[inline(always)]
    fn add_pixels<S: Simd, const N: usize>(&mut self, pixels: I32s<S>, keys: [&Lanes<i32>; N]) {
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

    /// Replaces `layer` with the blocks that were added, and gets ready for another.
    #[inline(always)]
    pub(crate) fn finish(&mut self, roster: &Roster, layer: &mut Layer) {
        layer.clear();
        (layer.whole, layer.mixed) = (std::mem::take(&mut self.whole), std::mem::take(&mut self.mixed));
        layer.primitives.extend(self.numbering.take_keys().iter().map(|&key| roster.primitive(key)));
        layer.blocks.append(&mut self.blocks);
        layer.pixels.extend_from_slice(bytemuck::cast_slice(self.pixels.fields()[0]));
        self.pixels.clear();
    }
}
