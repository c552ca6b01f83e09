//! A tile's colour: blending, the MSAA resolve, and sRGB encoding.
//!
//! Most pixels show one opaque surface, and are encoded straight away. The others are summed in linear light, from front
//! to back. Each sample has a *transmittance*, the share of light that the surfaces so far let through:
//!
//! ```text
//! pixel         += colour · alpha · transmittance / samples in a pixel
//! transmittance *= 1 − alpha
//! ```

use std::hint::black_box;

use fearless_simd_macros::simd;
use glam::Vec4;
use rastile_math::{
    color,
    grid::{TILE_BLOCKS, TILE_PIXELS, set_bits},
    simd::*,
};
use rastile_raster::{FullBlock, PixelFragment, VisibleTile};

use super::finished_tiles::FinishedTiles;
use crate::packet::{Packet, words_of};

const SAMPLES: usize = 4;

/// How a pixel's four bytes lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelOrder {
    /// Red, green, blue and alpha, as image files have them.
    Rgba,
    /// A `u32` of `0xAARRGGBB`, as windows want it.
    Argb32,
}

impl ChannelOrder {
    /// Where red, green, blue and alpha lie in a native word.
    fn shifts(self) -> [u32; 4] {
        match self {
            Self::Rgba => {
                [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]].map(|bytes| u32::from_ne_bytes(bytes).ilog2())
            }
            Self::Argb32 => [16, 8, 0, 24],
        }
    }
}

pub(crate) struct TileColorBuffer {
    shifts: [u32; 4],
    background: Vec4,
    encoded_background: i32,
    /// The last of these is the tile that is being drawn.
    pub(crate) finished: FinishedTiles,
    /// The blocks that are summed: those that full blocks were added to, and those that fragments were.
    summed_full: u64,
    summed_mixed: u64,
    /// Premultiplied colour and alpha. Each kind of addition has the layout that suits it.
    block_sums: [[Lanes<f32>; 4]; TILE_BLOCKS],
    fragment_sums: [Vec4; TILE_PIXELS],
    /// The blocks that have a transparent surface. Only their transmittance is kept.
    blended: u64,
    /// The samples in a pixel: 1 or 4.
    samples: usize,
    transmittance: [[Lanes<f32>; SAMPLES]; TILE_BLOCKS],
}

impl Default for TileColorBuffer {
    fn default() -> Self {
        Self {
            shifts: [0; 4],
            background: Vec4::ZERO,
            encoded_background: 0,
            finished: FinishedTiles::default(),
            summed_full: 0,
            summed_mixed: 0,
            block_sums: [Default::default(); _],
            fragment_sums: [Vec4::ZERO; _],
            blended: 0,
            samples: SAMPLES,
            transmittance: [Default::default(); _],
        }
    }
}

impl TileColorBuffer {
    #[inline(always)]
    pub(crate) fn configure<S: Simd>(&mut self, simd: S, background: Vec4, order: ChannelOrder) {
        (self.shifts, self.background) = (order.shifts(), background.max(Vec4::ZERO).min(Vec4::ONE));
        // A shader that panicked may have left tiles unwritten.
        self.finished.clear();
        self.encoded_background = self.over_background([floats(simd, 0.0); 4])[0];
    }

    /// Encodes premultiplied sums. The result is not premultiplied, so an edge has no fringe over any backdrop.
    #[inline(always)]
    fn over_background<S: Simd>(&self, sums: [F32s<S>; 4]) -> I32s<S> {
        let (simd, background) = (sums[3].simd, self.background);
        let behind = (floats(simd, 1.0) - sums[3]).max(0.0) * background.w;
        let mut color = Vec3s::xyz(sums).add_scaled(Vec3s::splat(simd, background.truncate()), behind);
        let alpha = (sums[3] + behind).min(1.0);
        if background.w < 1.0 {
            color = color * (floats(simd, 1.0) / alpha);
        }
        color::encode(color, alpha.fma(255.0, 0.5).truncated(), self.shifts)
    }

    /// Starts a tile. Decides which blocks must be summed, and clears what will not be overwritten.
    #[inline(always)]
    pub(crate) fn begin<S: Simd>(&mut self, simd: S, visible: &VisibleTile, multisampled: bool) {
        self.finished.grow();
        let (opaque, transparent) = (&visible.opaque, visible.transparent());
        let (full_transparent, mixed_transparent) =
            transparent.iter().fold((0, 0), |(full, mixed), layer| (full | layer.full, mixed | layer.mixed));
        (self.blended, self.samples) = (full_transparent | mixed_transparent, if multisampled { SAMPLES } else { 1 });
        self.summed_full = full_transparent | (opaque.full & self.blended);
        self.summed_mixed = mixed_transparent | if multisampled || !transparent.is_empty() { opaque.mixed } else { 0 };
        for block in set_bits(!(opaque.full | self.summed_full | self.summed_mixed)) {
            self.finished.last()[block % TILE_BLOCKS].store(ints(simd, self.encoded_background));
        }
        for block in set_bits(self.summed_full) {
            self.block_sums[block % TILE_BLOCKS] = [floats(simd, 0.0).into(); 4];
        }
        for block in set_bits(self.summed_mixed) {
            self.fragment_sums[block % TILE_BLOCKS * LANES..][..LANES].fill(Vec4::ZERO);
        }
        for block in set_bits(self.blended) {
            self.transmittance[block % TILE_BLOCKS][..self.samples].fill(floats(simd, 1.0).into());
        }
    }

    /// Whether a full block's pixels are encoded as soon as they are put.
    #[inline(always)]
    pub(crate) fn is_direct(&self, block: usize) -> bool {
        self.blended >> block & 1 == 0
    }

    /// Gives one direct block the pixels of another.
    #[inline(always)]
    pub(crate) fn copy_block(&mut self, from: usize, to: usize) {
        let pixels = self.finished.last();
        pixels[to % TILE_BLOCKS] = pixels[from % TILE_BLOCKS];
    }

    /// Puts packets that each fill a block.
    #[simd]
    #[inline(never)]
    pub(crate) fn put_blocks<S: Simd>(&mut self, simd: S, blocks: &[FullBlock], packets: &[Packet], opaque: bool) {
        align_stack();
        let shifts = self.shifts;
        for (full, packet) in blocks.iter().zip(packets) {
            let block = usize::from(full.block) % TILE_BLOCKS;
            if self.is_direct(block) {
                self.finished.last()[block] = color::encode(packet.rgb(simd), ints(simd, 255), shifts).into();
            } else {
                self.blend_block(simd, block, packet, opaque);
            }
        }
    }

    #[inline(always)]
    fn blend_block<S: Simd>(&mut self, simd: S, block: usize, packet: &Packet, opaque: bool) {
        let (alpha, mut weight) =
            (if opaque { floats(simd, 1.0) } else { packet.color[3].load(simd) }, floats(simd, 0.0));
        for transmittance in &mut self.transmittance[block][..self.samples] {
            let stopped = transmittance.load(simd) * alpha;
            transmittance.store(transmittance.load(simd) - stopped);
            weight = stopped.fma(1.0 / self.samples as f32, weight);
        }
        for (sum, channel) in
            self.block_sums[block].iter_mut().zip(packet.rgb(simd).saturate().extend(floats(simd, 1.0)))
        {
            sum.store(channel.fma(weight, sum.load(simd)));
        }
    }

    /// Puts fragments, 16 to a packet.
    #[simd]
    #[inline(never)]
    pub(crate) fn put_fragments<S: Simd>(
        &mut self,
        simd: S,
        pixels: &[PixelFragment],
        packets: &[Packet],
        opaque: bool,
    ) {
        let shifts = self.shifts;
        for (pixels, packet) in pixels.chunks(LANES).zip(packets) {
            let words = words_of(simd, pixels);
            let places = Lanes::from(words & (TILE_PIXELS as i32 - 1));
            let places = places.in_memory();
            if self.summed_mixed == 0 {
                let encoded = Lanes::from(color::encode(packet.rgb(simd), ints(simd, 255), shifts));
                let tile = self.finished.last();
                for (&place, &encoded) in places.iter().zip(encoded.in_memory().iter()) {
                    tile[place as usize % TILE_PIXELS / LANES][place as usize % LANES] = encoded;
                }
                continue;
            }
            let (weights, mut colors) = (self.weigh_fragments(pixels, words, packet, opaque), [[0.0; 4]; LANES]);
            store_float4s((packet.rgb(simd).saturate() * weights).extend(weights), &mut colors);
            for (&place, &color) in places.iter().zip(black_box(&colors)) {
                self.fragment_sums[place as usize % TILE_PIXELS] += Vec4::from(color);
            }
        }
    }

    /// Each lane's share of its pixel's light, which is 0 in a spare lane.
    #[inline(always)]
    fn weigh_fragments<S: Simd>(
        &mut self,
        pixels: &[PixelFragment],
        words: I32s<S>,
        packet: &Packet,
        opaque: bool,
    ) -> F32s<S> {
        let (simd, samples) = (words.simd, words >> PixelFragment::SAMPLES_SHIFT);
        // Count the four bits of the coverage mask, two by two.
        let pairs = (samples & 0b0101) + (samples >> 1 & 0b0101);
        let mut stopped = first_lanes(simd, pixels.len()).select((pairs & 0b11) + (pairs >> 2), ints(simd, 0)).float();
        if self.blended != 0 {
            let mut lanes = Lanes::from(stopped);
            for ((stopped, &pixel), &alpha) in lanes.iter_mut().zip(pixels).zip(packet.color[3].iter()) {
                if !self.is_direct(pixel.pixel() / LANES) {
                    *stopped = self.stop_light(pixel, if opaque { 1.0 } else { alpha });
                }
            }
            stopped = lanes.load(simd);
        }
        stopped * (1.0 / SAMPLES as f32)
    }

    /// Lowers the transmittance of a fragment's samples, and returns how much light it stopped, out of four.
    #[inline(always)]
    fn stop_light(&mut self, pixel: PixelFragment, alpha: f32) -> f32 {
        let mut total = 0.0;
        for (sample, transmittance) in self.transmittance[pixel.pixel() / LANES][..self.samples].iter_mut().enumerate()
        {
            let transmittance = &mut transmittance[pixel.pixel() % LANES];
            let stopped = *transmittance * alpha * (pixel.samples() >> sample & 1) as f32;
            *transmittance -= stopped;
            total += stopped;
        }
        total * (SAMPLES / self.samples) as f32
    }

    /// Encodes the summed blocks.
    #[inline(always)]
    pub(crate) fn resolve<S: Simd>(&mut self, simd: S) {
        for block in set_bits(self.summed_full | self.summed_mixed).map(|block| block % TILE_BLOCKS) {
            let mut sums = match self.summed_mixed >> block & 1 {
                1 => gather_float4s(simd, |lane| self.fragment_sums[block * LANES + lane].as_ref()),
                _ => [floats(simd, 0.0); 4],
            };
            if self.summed_full >> block & 1 == 1 {
                for channel in 0..4 {
                    sums[channel] += self.block_sums[block][channel].load(simd);
                }
            }
            self.finished.last()[block] = self.over_background(sums).into();
        }
    }

    /// The pixel where nothing is seen.
    pub(crate) fn background(&self) -> [u8; 4] {
        self.encoded_background.to_ne_bytes()
    }
}
