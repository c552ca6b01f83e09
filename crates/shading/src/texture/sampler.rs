//! One sampler's work on a batch. Its taps are planned early, so that their texels can arrive while other stages run.

use fearless_simd_macros::simd;
use rastile_math::{color, grid::set_bits, simd::*};
use rastile_scene::{Filter, TextureKind, prepared::MipChain};

use super::{
    anisotropy::Probes,
    filter::filter,
    nearest,
    plan_blocks::BlockPlan,
    plan_pixels::PixelPlan,
    settings::{MapChannels, Sampler},
    taps::Taps,
};
use crate::{
    attributes::planes::PlaneTable,
    packet::{Batch, Channel, PAIRS, Rays},
};

/// With fewer blocks than this, planning their pixels is quicker than planning a whole vector of blocks.
const LEAST_PLANNED_BLOCKS: usize = 4;

/// Working memory for planning.
#[derive(Default)]
pub(crate) struct Plans {
    blocks: BlockPlan,
    pixels: PixelPlan,
    spare_taps: [Taps; PAIRS],
    probes: Probes,
}

/// What one sampler reads for a batch.
#[derive(Default)]
pub(crate) struct Samples {
    taps: [[Taps; PAIRS]; 2],
    /// 1 if every pixel is magnified, and otherwise 2.
    levels: usize,
    pairs: usize,
    is_filtered: bool,
    channels: [Channel; MipChain::MOST_CHANNELS],
}

impl Samples {
    /// Finds the batch's taps, from the coordinates in `planes`.
    #[inline(always)]
    pub(crate) fn plan<S: Simd>(
        &mut self,
        simd: S,
        sampler: &Sampler,
        planes: PlaneTable,
        rays: Rays,
        batch: &mut Batch,
        plans: &mut Plans,
    ) {
        let pixel = rays.per_pixel;
        let has_blocks = batch.blocks >= LEAST_PLANNED_BLOCKS;
        let of_blocks = match has_blocks {
            true => Some(plans.blocks.find(simd, sampler, planes, pixel, &batch.block_centers.pixels)),
            false => None,
        };
        let of_blocks = of_blocks.and_then(|(unbounded, is_minified)| (unbounded == 0).then_some(is_minified));
        // A block that shares its pair with fragments is planned with them.
        let block_pairs = of_blocks.map_or(0, |_| (batch.blocks + usize::from(batch.blocks == batch.len())) / 2);
        if 2 * block_pairs < batch.blocks {
            batch.find_rays(simd, rays);
        }
        let loose = &batch[batch.len().min(2 * block_pairs)..];
        let are_loose_minified = !loose.is_empty() && plans.pixels.find(simd, sampler, planes, pixel, loose);
        self.levels = 1 + usize::from(of_blocks == Some(true) || are_loose_minified);
        (self.pairs, self.is_filtered) = (batch.len().div_ceil(2), false);
        if block_pairs > 0 {
            plans.blocks.place(simd, sampler, block_pairs, self.levels, &mut self.taps);
        }
        for next in (0..self.levels).filter(|_| !loose.is_empty()) {
            plans.pixels.place(simd, sampler, loose.len(), next, &mut self.taps[next][block_pairs..]);
        }
        self.prefetch(simd, sampler.chain);
    }

    /// [`plan`](Self::plan) for the alpha test. Which blocks share a batch there depends on the threads and on culling, so
    /// each block chooses its own kind of plan.
    #[simd]
    #[inline(never)]
    pub(crate) fn plan_each_block<S: Simd>(
        &mut self,
        simd: S,
        sampler: &Sampler,
        planes: PlaneTable,
        rays: Rays,
        batch: &mut Batch,
        Plans { blocks, pixels, spare_taps, .. }: &mut Plans,
    ) {
        let (unbounded, mut is_minified) =
            blocks.find(simd, sampler, planes, rays.per_pixel, &batch.block_centers.pixels);
        if unbounded != 0 {
            batch.find_rays(simd, rays);
            is_minified |= pixels.find(simd, sampler, planes, rays.per_pixel, batch);
        }
        (self.levels, self.pairs, self.is_filtered) = (1 + usize::from(is_minified), batch.len().div_ceil(2), false);
        blocks.place(simd, sampler, self.pairs, self.levels, &mut self.taps);
        for next in (0..self.levels).filter(|_| unbounded != 0) {
            pixels.place(simd, sampler, batch.len(), next, spare_taps);
            for block in set_bits(unbounded).take_while(|&block| block < 2 * self.pairs) {
                self.taps[next][block / 2].copy_packet(simd, block % 2, &spare_taps[block / 2]);
            }
        }
    }

    /// Plans and filters the batch at once, as the mean of several trilinear probes.
    #[simd]
    #[inline(never)]
    pub(crate) fn filter_anisotropically<S: Simd>(
        &mut self,
        simd: S,
        sampler: &Sampler,
        planes: PlaneTable,
        rays: Rays,
        batch: &mut Batch,
        Plans { pixels, probes, .. }: &mut Plans,
    ) {
        batch.find_rays(simd, rays);
        let count = probes.find(simd, sampler, planes, rays.per_pixel, batch);
        (self.pairs, self.is_filtered) = (batch.len().div_ceil(2), true);
        let mut sums = [Channel::default(); MipChain::MOST_CHANNELS];
        for probe in 0..count {
            self.levels = 1 + usize::from(probes.aim(simd, sampler, (probe, count), batch.len(), pixels));
            for next in 0..self.levels {
                pixels.place(simd, sampler, batch.len(), next, &mut self.taps[next]);
            }
            filter(simd, sampler.chain, &self.taps[..self.levels], self.pairs, &mut self.channels);
            let share = Fixed::constant(simd, 1.0 / count as f32);
            let length = sampler.chain.texel_bytes * PAIRS;
            for (sum, value) in sums.as_flattened_mut()[..length].iter_mut().zip(self.channels.as_flattened()) {
                sum.store(value.load(simd).multiply_plus(share, sum.load(simd)));
            }
        }
        self.channels = sums;
    }

    /// Asks for the cache lines that a few pixels of each packet read. Those of the other pixels are mostly the same.
    #[inline(always)]
    fn prefetch<S: Simd>(&self, simd: S, chain: &MipChain) {
        /// A chain this small stays in the cache. So do the few lines from which a magnified texture is read.
        const MOST_CACHED_BYTES: usize = 3 << 19;
        /// The level, lane and row of each tap that is asked for.
        const CHOSEN: [(usize, usize, usize); 6] =
            [(0, 0, 0), (0, 5, 1), (0, 10, 0), (0, 15, 1), (1, 5, 0), (1, 15, 1)];
        if self.levels == 1 || chain.bytes.len() <= MOST_CACHED_BYTES {
            return;
        }
        let rows = [0, chain.pitch * chain.texel_bytes].map(|row| chain.bytes.as_ptr().wrapping_add(row));
        for pair in 0..self.pairs.min(PAIRS) {
            for packet in 0..2 {
                for (level, lane, row) in CHOSEN {
                    prefetch(
                        simd,
                        rows[row].wrapping_add(self.taps[level][pair].addresses[packet][lane] as u32 as usize),
                    );
                }
            }
        }
    }

    /// Loads and weighs the texels, unless that has been done.
    #[inline(always)]
    pub(crate) fn filter<S: Simd>(&mut self, simd: S, sampler: &Sampler) {
        match (std::mem::replace(&mut self.is_filtered, true), sampler.filter) {
            (true, _) => {}
            (_, Filter::Nearest) => {
                nearest::fetch(simd, sampler.chain, &self.taps[0][..self.pairs], &mut self.channels);
            }
            _ => filter(simd, sampler.chain, &self.taps[..self.levels], self.pairs, &mut self.channels),
        }
    }
}

impl MapChannels {
    /// The map's three colour channels as they are stored.
    #[inline(always)]
    pub(crate) fn stored<'a>(&self, samples: &'a [Samples]) -> [&'a Channel; 3] {
        self.color.map(|byte| &samples[self.sampler()].channels[usize::from(byte)])
    }

    /// The map's colours, ready to be read step by step.
    #[inline(always)]
    pub(crate) fn colors<'a>(&self, samples: &'a [Samples]) -> MapColors<'a> {
        MapColors { channels: self.stored(samples), is_srgb: self.kind == TextureKind::Color }
    }

    /// The map's alpha, unless it is opaque.
    #[inline(always)]
    pub(crate) fn alpha<'a>(&self, samples: &'a [Samples]) -> Option<&'a Channel> {
        Some(&samples[self.sampler()].channels[usize::from(self.alpha?)])
    }
}

/// A map's filtered red, green and blue.
#[derive(Clone, Copy)]
pub(crate) struct MapColors<'a> {
    channels: [&'a Channel; 3],
    is_srgb: bool,
}

impl MapColors<'_> {
    /// The linear colours of one step.
    #[inline(always)]
    pub(crate) fn at<N: Number>(self, simd: N::Simd, step: usize) -> Vector3<N> {
        let [red, green, blue] = self.channels;
        let (red, green, blue) =
            (N::from_fixed(simd, red, step), N::from_fixed(simd, green, step), N::from_fixed(simd, blue, step));
        if self.is_srgb {
            Vector3::new(color::decode(red), color::decode(green), color::decode(blue))
        } else {
            Vector3::new(red, green, blue)
        }
    }
}
