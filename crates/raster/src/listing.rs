//! From blocks of keys to a [`Layer`]: sorting whole blocks from loose pixels, and numbering their primitives.

use rastile_binning::{NO_KEY, Roster};
use rastile_math::{
    grid::{TILE_BLOCKS, set_bits},
    simd::*,
};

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
    /// Each loose pixel without its primitive, and its key.
    loose: LaneQueue<2>,
    whole: u64,
    mixed: u64,
    whole_keys: [[i32; LANES]; TILE_BLOCKS / LANES],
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
                self.whole_keys.as_flattened_mut()[block % TILE_BLOCKS] = first;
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
        let pixels = LANE_INDEX.load(simd) + (block * LANES) as i32;
        self.add_sample::<S, N, 0>(pixels, keys);
        if N > 1 {
            self.add_sample::<S, N, 1>(pixels, keys);
            self.add_sample::<S, N, 2>(pixels, keys);
            self.add_sample::<S, N, 3>(pixels, keys);
        }
    }

    /// A primitive is listed at the first sample that it has in a pixel, with all the others that it has there.
    #[inline(always)]
    fn add_sample<S: Simd, const N: usize, const SAMPLE: usize>(&mut self, pixels: I32s<S>, keys: [&Lanes<i32>; N]) {
        let (simd, key) = (pixels.simd, keys[SAMPLE % N].load(pixels.simd));
        let own = if N == 1 { LoosePixel::ALL_SAMPLES as i32 } else { 1 << SAMPLE };
        let (mut is_first, mut entry) = (key.simd_gt(NO_KEY), pixels | own << LoosePixel::SAMPLES_SHIFT);
        for other in 0..N {
            let is_same = key.simd_eq(keys[other].load(simd));
            if other < SAMPLE {
                is_first &= !is_same;
            } else if other > SAMPLE {
                entry |= is_same.to_vector() & (1 << other << LoosePixel::SAMPLES_SHIFT);
            }
        }
        self.loose.push(is_first, [entry, key]);
    }

    /// Replaces `layer` with the blocks that were added, and gets ready for another.
    #[inline(always)]
    pub(crate) fn finish<S: Simd>(&mut self, simd: S, roster: &Roster, layer: &mut Layer) {
        let ([pixels, loose_keys], numbering) = (self.loose.fields(), &mut self.numbering);
        layer.clear();
        (layer.whole, layer.mixed) = (std::mem::take(&mut self.whole), std::mem::take(&mut self.mixed));
        let whole_count = layer.whole.count_ones() as usize;
        for (key, block) in numbering.keys.iter_mut().zip(set_bits(layer.whole)) {
            *key = self.whole_keys.as_flattened()[block % TILE_BLOCKS];
        }
        numbering.keys[whole_count..][..loose_keys.len()].copy_from_slice(loose_keys);
        let (distinct_keys, numbers) = numbering.number(simd, whole_count + loose_keys.len());

        layer.primitives.extend(distinct_keys.iter().map(|&key| roster.primitive(key)));
        let (of_blocks, of_pixels) = numbers.split_at(whole_count);
        layer.blocks.resize(whole_count, WholeBlock::default());
        for ((whole, block), &number) in layer.blocks.iter_mut().zip(set_bits(layer.whole)).zip(of_blocks) {
            *whole = WholeBlock { block: block as u16, primitive: number as u16 };
        }
        layer.pixels.extend_from_slice(bytemuck::cast_slice(pixels));
        for (pixel, number) in layer.pixels.iter_mut().zip(of_pixels) {
            pixel.0 |= number << LoosePixel::PRIMITIVE_SHIFT;
        }
        self.loose.clear();
    }
}
