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
use glam::{UVec2, Vec4};
use rastile_math::{
    color,
    grid::{BLOCK_SIZE, BLOCKS_ACROSS_TILE, TILE_BLOCKS, TILE_PIXELS, block_corner, set_bits},
    simd::*,
};
use rastile_raster::{FullBlock, PixelFragment, VisibleTile};
use rastile_scene::Scene;

use super::{backdrop::Backdrop, colors::Colors, finished_tiles::FinishedTiles};
use crate::{
    group_pixels::GroupPixels,
    lighting::lights::Lights,
    packet::{BATCH, words_of},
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
    /// Two packets of pixels.
    #[inline(always)]
    fn encode<S: Simd>(self, color: Vector3<Fixed<S>>, alpha: Fixed<S>) -> [I32s<S>; 2] {
        color::encode_pixels(if self == Self::Rgba { color } else { Vector3::new(color.z, color.y, color.x) }, alpha)
    }
}

pub(crate) struct TileColorBuffer {
    order: ChannelOrder,
    /// Whether the picture is of linear light. Every block is then summed, and nothing is held to white.
    is_linear: bool,
    backdrop: Backdrop,
    /// The pixels of the blocks in which the backdrop has colours of its own.
    encoded_backdrop: [Lanes<i32>; TILE_BLOCKS],
    /// The pixels of the batch that is being put.
    encoded: [Lanes<i32>; BATCH],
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
            order: ChannelOrder::Rgba,
            encoded: Default::default(),
            is_linear: false,
            backdrop: Backdrop::default(),
            encoded_backdrop: [Lanes::default(); _],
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
    /// Starts a row of tiles, whose first row of pixels is `top`. Without an `order`, the picture is of linear light.
    #[inline(always)]
    pub(crate) fn begin_row<S: Simd>(
        &mut self,
        simd: S,
        (scene, lights): (&Scene, &Lights),
        top: u32,
        order: Option<ChannelOrder>,
    ) {
        (self.order, self.is_linear) = (order.unwrap_or(self.order), order.is_none());
        // A shader that panicked may have left tiles unwritten.
        self.finished.clear();
        let blocks = self.backdrop.begin_row(simd, scene, lights, top);
        self.encode_backdrop(simd, blocks);
    }

    #[simd]
    #[inline(never)]
    fn encode_backdrop<S: Simd>(&mut self, simd: S, blocks: u64) {
        let (mut blocks, nothing) = (set_bits(blocks).map(|block| block % TILE_BLOCKS), [floats(simd, 0.0); 4]);
        while let Some(first) = blocks.next() {
            let second = blocks.next().unwrap_or(first);
            let pixels = self.encode(self.over_backdrop(first, nothing), self.over_backdrop(second, nothing));
            (self.encoded_backdrop[first], self.encoded_backdrop[second]) = (pixels[0].into(), pixels[1].into());
        }
    }

    /// Encodes two blocks of premultiplied colour. Their pixels have straight alpha, so that an edge has no fringe.
    #[inline(always)]
    fn encode<S: Simd>(&self, first: [F32s<S>; 4], second: [F32s<S>; 4]) -> [I32s<S>; 2] {
        let mut colors = [Vec3s::xyz(first), Vec3s::xyz(second)];
        for (color, alpha) in colors.iter_mut().zip([first[3], second[3]]) {
            *color =
                if self.backdrop.alpha < 1.0 { *color * (floats(alpha.simd, 1.0) / alpha) } else { *color }.saturate();
        }
        let alpha = Fixed::from_ints(rounded(first[3], 255.0), rounded(second[3], 255.0));
        self.order.encode(Vector3::from_floats(colors[0], colors[1]), alpha)
    }

    /// A block's premultiplied sums, with the backdrop behind them.
    #[inline(always)]
    fn over_backdrop<S: Simd>(&self, block: usize, sums: [F32s<S>; 4]) -> [F32s<S>; 4] {
        let simd = sums[3].simd;
        let behind = (floats(simd, 1.0) - sums[3]).max(0.0) * self.backdrop.alpha;
        let backdrop = self.backdrop.colors_of(simd, block).within(0.0, self.brightest());
        Vec3s::xyz(sums).add_scaled(backdrop, behind).extend((sums[3] + behind).min(1.0))
    }

    #[inline(always)]
    fn brightest(&self) -> f32 {
        if self.is_linear { 1e30 } else { 1.0 }
    }

    /// Starts the tile whose first pixel is `corner`. Decides which blocks must be summed, and clears what will not be
    /// overwritten.
    #[inline(always)]
    pub(crate) fn begin<S: Simd>(
        &mut self,
        simd: S,
        (lights, corner): (&Lights, UVec2),
        visible: &VisibleTile,
        multisampled: bool,
    ) {
        self.finished.grow();
        let (opaque, transparent) = (&visible.opaque, visible.transparent());
        let (full_transparent, mixed_transparent) =
            transparent.iter().fold((0, 0), |(full, mixed), layer| (full | layer.full, mixed | layer.mixed));
        self.blended = full_transparent | mixed_transparent | if self.is_linear { opaque.full } else { 0 };
        self.samples = if multisampled { SAMPLES } else { 1 };
        self.summed_full = full_transparent | (opaque.full & self.blended);
        let are_fragments_summed = multisampled || self.is_linear || !transparent.is_empty();
        self.summed_mixed = mixed_transparent | if are_fragments_summed { opaque.mixed } else { 0 };
        let uncovered = !(opaque.full | self.summed_full | self.summed_mixed);
        if lights.surroundings.is_visible() {
            self.backdrop.show_environment(simd, lights, corner, !opaque.full | self.blended);
            self.encode_backdrop(simd, uncovered);
        }
        for block in set_bits(uncovered) {
            self.finished.last()[block % TILE_BLOCKS]
                .store(self.encoded_backdrop[self.backdrop.first_like(block)].load(simd));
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

    /// Puts a batch: its full blocks, and then its fragments, 16 to a packet.
    #[simd]
    #[inline(never)]
    pub(crate) fn put<S: Simd>(&mut self, simd: S, pixels: &GroupPixels, colors: &Colors, opaque: bool) {
        align_stack();
        let (blocks, are_fragments_direct) = (pixels.blocks, self.summed_mixed == 0);
        let encoded_count = if are_fragments_direct { pixels.packet_count() } else { blocks.len() };
        let (order, blended, tile) = (self.order, self.blended, self.finished.last());
        let is_direct = |full: &FullBlock| blended >> (usize::from(full.block) % TILE_BLOCKS) & 1 == 0;
        if encoded_count > blocks.len() || blocks.iter().any(is_direct) {
            for pair in 0..encoded_count.div_ceil(2) {
                let encoded = order.encode(colors.of_pair(simd, pair), Fixed::steps(simd, 255));
                for (packet, encoded) in (2 * pair..).zip(encoded) {
                    // A block that is blended is written again when it is resolved.
                    match blocks.get(packet) {
                        Some(full) => tile[usize::from(full.block) % TILE_BLOCKS].store(encoded),
                        None => self.encoded[packet % BATCH].store(encoded),
                    }
                }
            }
        }
        for (packet, full) in blocks.iter().enumerate().filter(|(_, full)| blended != 0 && !is_direct(full)) {
            let alpha = if opaque { floats(simd, 1.0) } else { colors.alpha[packet % BATCH].load(simd) };
            self.blend_block(
                usize::from(full.block) % TILE_BLOCKS,
                colors.of_packet(simd, packet, self.brightest()),
                alpha,
            );
        }
        for (packet, fragments) in (blocks.len()..).zip(pixels.fragments.chunks(LANES)) {
            let words = words_of(simd, fragments);
            let places = Lanes::from(words & (TILE_PIXELS as i32 - 1));
            if are_fragments_direct {
                let tile = self.finished.last();
                for (&place, &encoded) in places.in_memory().iter().zip(self.encoded[packet % BATCH].iter()) {
                    tile[place as usize % TILE_PIXELS / LANES][place as usize % LANES] = encoded;
                }
                continue;
            }
            let alpha = Some(&colors.alpha[packet % BATCH]).filter(|_| !opaque);
            let (weights, mut sums) = (self.weigh_fragments(fragments, words, alpha), [[0.0; 4]; LANES]);
            store_float4s((colors.of_packet(simd, packet, self.brightest()) * weights).extend(weights), &mut sums);
            for (&place, &sum) in places.in_memory().iter().zip(black_box(&sums)) {
                self.fragment_sums[place as usize % TILE_PIXELS] += Vec4::from(sum);
            }
        }
    }

    #[inline(always)]
    fn blend_block<S: Simd>(&mut self, block: usize, color: Vec3s<S>, alpha: F32s<S>) {
        let (simd, mut weight) = (alpha.simd, floats(alpha.simd, 0.0));
        for transmittance in &mut self.transmittance[block][..self.samples] {
            let stopped = transmittance.load(simd) * alpha;
            transmittance.store(transmittance.load(simd) - stopped);
            weight = stopped.fma(1.0 / self.samples as f32, weight);
        }
        for (sum, channel) in self.block_sums[block].iter_mut().zip(color.extend(floats(simd, 1.0))) {
            sum.store(channel.fma(weight, sum.load(simd)));
        }
    }

    /// Each lane's share of its pixel's light, which is 0 in a spare lane.
    #[inline(always)]
    fn weigh_fragments<S: Simd>(
        &mut self,
        pixels: &[PixelFragment],
        words: I32s<S>,
        alphas: Option<&Lanes<f32>>,
    ) -> F32s<S> {
        let (simd, samples) = (words.simd, words >> PixelFragment::SAMPLES_SHIFT);
        // Count the four bits of the coverage mask, two by two.
        let pairs = (samples & 0b0101) + (samples >> 1 & 0b0101);
        let mut stopped = first_lanes(simd, pixels.len()).select((pairs & 0b11) + (pairs >> 2), ints(simd, 0)).float();
        if self.blended != 0 {
            let mut lanes = Lanes::from(stopped);
            for (lane, (stopped, &pixel)) in lanes.iter_mut().zip(pixels).enumerate() {
                if !self.is_direct(pixel.pixel() / LANES) {
                    *stopped = self.stop_light(pixel, alphas.map_or(1.0, |alphas| alphas[lane]));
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

    /// Encodes the summed blocks, two at a time.
    #[simd]
    #[inline(never)]
    pub(crate) fn resolve<S: Simd>(&mut self, simd: S) {
        align_stack();
        let summed = if self.is_linear { 0 } else { self.summed_full | self.summed_mixed };
        let mut blocks = set_bits(summed).map(|block| block % TILE_BLOCKS);
        while let Some(first) = blocks.next() {
            let second = blocks.next().unwrap_or(first);
            let pixels = self.encode(self.resolved(simd, first), self.resolved(simd, second));
            self.finished.last()[first].store(pixels[0]);
            self.finished.last()[second].store(pixels[1]);
        }
    }

    /// Writes the last tile's premultiplied light to as much of `rows` as it covers from `column` on, and forgets the tile.
    #[simd]
    #[inline(never)]
    pub(crate) fn write_linear<S: Simd>(&mut self, simd: S, rows: &mut [&mut [Float4]], column: usize) {
        for block in 0..TILE_BLOCKS {
            let ([x, y], mut pixels) = (block_corner(block).map(|pixels| pixels as usize), [[0.0; 4]; LANES]);
            store_float4s(self.resolved(simd, block), &mut pixels);
            for (row, pixels) in rows.iter_mut().skip(y).zip(pixels.chunks(BLOCK_SIZE)) {
                row.iter_mut().skip(column + x).zip(pixels).for_each(|(slot, pixel)| *slot = *pixel);
            }
        }
        self.finished.clear();
    }

    /// A block's premultiplied colour and alpha.
    #[inline(always)]
    fn resolved<S: Simd>(&self, simd: S, block: usize) -> [F32s<S>; 4] {
        let mut sums = match self.summed_mixed >> block & 1 {
            1 => gather_float4s(simd, |lane| self.fragment_sums[block * LANES + lane].as_ref()),
            _ => [floats(simd, 0.0); 4],
        };
        if self.summed_full >> block & 1 == 1 {
            for channel in 0..4 {
                sums[channel] += self.block_sums[block][channel].load(simd);
            }
        }
        self.over_backdrop(block, sums)
    }

    /// The pixel in a row of the tiles where nothing is seen, unless the environment is.
    #[inline(always)]
    pub(crate) fn background(&self, row: usize) -> [u8; 4] {
        let block = self.backdrop.first_like(row / BLOCK_SIZE * BLOCKS_ACROSS_TILE);
        self.encoded_backdrop[block][row % BLOCK_SIZE * BLOCK_SIZE].to_ne_bytes()
    }
}
