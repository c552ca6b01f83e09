//! A tile's colour: blending, the multisample resolve, and encoding.
//!
//! Most pixels show one opaque surface, and are encoded straight away. The others are summed in linear light from
//! front to back: each surface adds its colour by the light that its samples still let through.

use std::hint::black_box;

use fearless_simd_macros::simd;
use glam::Vec4;
use rastile_math::{
    color,
    grid::{TILE_BLOCKS, TILE_PIXELS, set_bits},
    simd::*,
};
use rastile_raster::{LoosePixel, VisibleTile, WholeBlock};

use crate::{
    batch::{Packet, words_of},
    strip::Strip,
};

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

pub(crate) struct Canvas {
    shifts: [u32; 4],
    background: Vec4,
    encoded_background: i32,
    /// Its last tile is the one that is being drawn.
    pub(crate) strip: Strip,
    /// The blocks that are summed: those that whole blocks were added to, and those that loose pixels were.
    summed_whole: u64,
    summed_loose: u64,
    /// Premultiplied colour and alpha. Each kind of addition has the layout that suits it.
    whole_sums: [[Lanes<f32>; 4]; TILE_BLOCKS],
    loose_sums: [Vec4; TILE_PIXELS],
    /// The blocks that have glass, and the share of light that each of their samples still lets through.
    glazed: u64,
    /// How many samples of each pixel can differ.
    samples: usize,
    clearness: [[Lanes<f32>; SAMPLES]; TILE_BLOCKS],
}

impl Default for Canvas {
    fn default() -> Self {
        Self {
            shifts: [0; 4],
            background: Vec4::ZERO,
            encoded_background: 0,
            strip: Strip::default(),
            summed_whole: 0,
            summed_loose: 0,
            whole_sums: [Default::default(); _],
            loose_sums: [Vec4::ZERO; _],
            glazed: 0,
            samples: SAMPLES,
            clearness: [Default::default(); _],
        }
    }
}

impl Canvas {
    #[inline(always)]
    pub(crate) fn configure<S: Simd>(&mut self, simd: S, background: Vec4, order: ChannelOrder) {
        (self.shifts, self.background) = (order.shifts(), background.max(Vec4::ZERO).min(Vec4::ONE));
        // A shader that panicked may have left some tiles.
        self.strip.clear();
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
        self.strip.grow();
        let (opaque, glass) = (&visible.opaque, visible.glass());
        let (whole_glass, mixed_glass) =
            glass.iter().fold((0, 0), |(whole, mixed), layer| (whole | layer.whole, mixed | layer.mixed));
        (self.glazed, self.samples) = (whole_glass | mixed_glass, if multisampled { SAMPLES } else { 1 });
        self.summed_whole = whole_glass | (opaque.whole & self.glazed);
        self.summed_loose = mixed_glass | if multisampled || !glass.is_empty() { opaque.mixed } else { 0 };
        for block in set_bits(!(opaque.whole | self.summed_whole | self.summed_loose)) {
            self.strip.last()[block % TILE_BLOCKS].store(ints(simd, self.encoded_background));
        }
        for block in set_bits(self.summed_whole) {
            self.whole_sums[block % TILE_BLOCKS] = [floats(simd, 0.0).into(); 4];
        }
        for block in set_bits(self.summed_loose) {
            self.loose_sums[block % TILE_BLOCKS * LANES..][..LANES].fill(Vec4::ZERO);
        }
        for block in set_bits(self.glazed) {
            self.clearness[block % TILE_BLOCKS][..self.samples].fill(floats(simd, 1.0).into());
        }
    }

    /// Whether a whole block's pixels are encoded as soon as they are put.
    #[inline(always)]
    pub(crate) fn is_direct(&self, block: usize) -> bool {
        self.glazed >> block & 1 == 0
    }

    /// Gives one direct block the pixels of another.
    #[inline(always)]
    pub(crate) fn copy_block(&mut self, from: usize, to: usize) {
        let pixels = self.strip.last();
        pixels[to % TILE_BLOCKS] = pixels[from % TILE_BLOCKS];
    }

    /// Puts packets that each fill a block.
    #[simd]
    #[inline(never)]
    pub(crate) fn put_blocks<S: Simd>(&mut self, simd: S, blocks: &[WholeBlock], packets: &[Packet], opaque: bool) {
        let shifts = self.shifts;
        for (whole, packet) in blocks.iter().zip(packets) {
            let block = usize::from(whole.block) % TILE_BLOCKS;
            if self.is_direct(block) {
                self.strip.last()[block] = color::encode(packet.rgb(simd), ints(simd, 255), shifts).into();
            } else {
                self.blend_block(simd, block, packet, opaque);
            }
        }
    }

    #[inline(always)]
    fn blend_block<S: Simd>(&mut self, simd: S, block: usize, packet: &Packet, opaque: bool) {
        let (alpha, mut weight) =
            (if opaque { floats(simd, 1.0) } else { packet.color[3].load(simd) }, floats(simd, 0.0));
        for clearness in &mut self.clearness[block][..self.samples] {
            let stopped = clearness.load(simd) * alpha;
            clearness.store(clearness.load(simd) - stopped);
            weight = stopped.fma(1.0 / self.samples as f32, weight);
        }
        for (sum, channel) in
            self.whole_sums[block].iter_mut().zip(packet.rgb(simd).saturate().extend(floats(simd, 1.0)))
        {
            sum.store(channel.fma(weight, sum.load(simd)));
        }
    }

    /// Puts loose pixels, 16 to a packet.
    #[simd]
    #[inline(never)]
    pub(crate) fn put_pixels<S: Simd>(&mut self, simd: S, pixels: &[LoosePixel], packets: &[Packet], opaque: bool) {
        let shifts = self.shifts;
        for (pixels, packet) in pixels.chunks(LANES).zip(packets) {
            let words = words_of(simd, pixels);
            // Through memory, a lane is one load. Taking it out of a vector is slower.
            let places = Lanes::from(words & (TILE_PIXELS as i32 - 1));
            let places = black_box(&places);
            if self.summed_loose == 0 {
                let encoded = Lanes::from(color::encode(packet.rgb(simd), ints(simd, 255), shifts));
                let tile = self.strip.last();
                for (&place, &encoded) in places.iter().zip(black_box(&encoded.0)) {
                    tile[place as usize % TILE_PIXELS / LANES][place as usize % LANES] = encoded;
                }
                continue;
            }
            let (weights, mut colors) = (self.weigh_pixels(pixels, words, packet, opaque), [[0.0; 4]; LANES]);
            store_quads((packet.rgb(simd).saturate() * weights).extend(weights), &mut colors);
            for (&place, &color) in places.iter().zip(black_box(&colors)) {
                self.loose_sums[place as usize % TILE_PIXELS] += Vec4::from(color);
            }
        }
    }

    /// Each lane's share of its pixel's light, which is 0 in a spare lane.
    #[inline(always)]
    fn weigh_pixels<S: Simd>(
        &mut self,
        pixels: &[LoosePixel],
        words: I32s<S>,
        packet: &Packet,
        opaque: bool,
    ) -> F32s<S> {
        let (simd, samples) = (words.simd, words >> LoosePixel::SAMPLES_SHIFT);
        let pairs = (samples & 0b0101) + (samples >> 1 & 0b0101);
        let mut stopped = first_lanes(simd, pixels.len()).select((pairs & 0b11) + (pairs >> 2), ints(simd, 0)).float();
        if self.glazed != 0 {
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

    /// Lets less light through a pixel's samples, and returns how much they stopped, out of four.
    #[inline(always)]
    fn stop_light(&mut self, pixel: LoosePixel, alpha: f32) -> f32 {
        let mut total = 0.0;
        for (sample, clearness) in self.clearness[pixel.pixel() / LANES][..self.samples].iter_mut().enumerate() {
            let clearness = &mut clearness[pixel.pixel() % LANES];
            let stopped = *clearness * alpha * (pixel.samples() >> sample & 1) as f32;
            *clearness -= stopped;
            total += stopped;
        }
        total * (SAMPLES / self.samples) as f32
    }

    /// Encodes the summed blocks.
    #[inline(always)]
    pub(crate) fn resolve<S: Simd>(&mut self, simd: S) {
        for block in set_bits(self.summed_whole | self.summed_loose).map(|block| block % TILE_BLOCKS) {
            let mut sums = match self.summed_loose >> block & 1 {
                1 => gather_quads(simd, |lane| self.loose_sums[block * LANES + lane].as_ref()),
                _ => [floats(simd, 0.0); 4],
            };
            if self.summed_whole >> block & 1 == 1 {
                for channel in 0..4 {
                    sums[channel] += self.whole_sums[block][channel].load(simd);
                }
            }
            self.strip.last()[block] = self.over_background(sums).into();
        }
    }

    /// The pixel where nothing is seen.
    pub(crate) fn background(&self) -> [u8; 4] {
        self.encoded_background.to_ne_bytes()
    }
}
