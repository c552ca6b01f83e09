//! A tile's layers to its colour.

use std::{cell::LazyCell, ops::Range};

use fearless_simd_macros::simd;
use glam::UVec2;
use rastile_math::{
    grid::{Samples, TILE_BLOCKS, TILE_SIZE},
    simd::*,
};
use rastile_raster::{VisibleTile, WholeBlock};

use crate::{
    ChannelOrder, TileShader, batch::BATCH, canvas::Canvas, lighting::Term, lights::Ball, recipe::Goal,
    shader::Scratch, stages::Context, targets::Targets,
};

impl TileShader<'_> {
    /// Sets the background and the pixels' layout. Call it before the first [`shade_tile`](Self::shade_tile).
    pub fn begin_color(&mut self, order: ChannelOrder) {
        let background = self.pass.snapshot.scene.background;
        dispatch!(self.pass.simd.token(), simd => self.memory.canvas.configure(simd, background, order));
    }

    /// Shades the tile in column `tile.x` and row `tile.y`, and keeps it for [`write_tiles`](Self::write_tiles).
    pub fn shade_tile(&mut self, tile: UVec2, visible: &VisibleTile) {
        dispatch!(self.pass.simd.token(), simd => self.shade_layers(simd, tile, visible));
    }

    /// Asks for a tile's lists, and for a tile further along the row. They were written a whole phase ago, perhaps by
    /// another core.
    pub fn prefetch_tile(&self, visible: &VisibleTile) {
        const TILES_AHEAD: usize = 4;
        dispatch!(self.pass.simd.token(), simd => {
            for offset in (0..size_of::<VisibleTile>()).step_by(size_of::<Lanes<i32>>()) {
                prefetch(simd, std::ptr::from_ref(visible).wrapping_add(TILES_AHEAD).wrapping_byte_add(offset));
            }
            prefetch_all(simd, &visible.opaque.primitives);
            prefetch_all(simd, visible.opaque.blocks());
            prefetch_all(simd, &visible.opaque.pixels);
        });
    }

    /// Writes the tiles that have been kept side by side, to as much of `rows` as they cover from `column` on.
    pub fn write_tiles(&mut self, rows: &mut [&mut [[u8; 4]]], column: usize) {
        dispatch!(self.pass.simd.token(), simd => self.memory.canvas.strip.write(simd, rows, column));
    }

    /// Fills some columns of `rows` with the background.
    pub fn write_background(&self, rows: &mut [&mut [[u8; 4]]], columns: Range<usize>) {
        let background = self.memory.canvas.background();
        dispatch!(self.pass.simd.token(), _ => for row in rows {
            row[columns.clone()].fill(background);
        });
    }

    #[simd]
    #[inline(never)]
    fn shade_layers<S: Simd>(&mut self, simd: S, tile: UVec2, visible: &VisibleTile) {
        let number = (tile.y * self.pass.view.tiles().x + tile.x) as usize;
        self.memory.verdicts.clear();
        self.memory.verdicts.extend(self.lights.shadows.iter().map(|shadow| shadow.verdict(number)));
        let (distances, gap, corner) = (self.distances(visible), self.gap(visible), tile * TILE_SIZE as u32);
        self.memory.terms.clear();
        let ball = LazyCell::new(|| Ball::around_tile(self.pass.view, corner, distances));
        let reaching = self.lights.list.iter().filter(|light| light.may_reach(|| *ball));
        self.memory.terms.extend(reaching.filter_map(|light| Term::under(light, &self.memory.verdicts)));
        self.memory.canvas.begin(simd, visible, self.pass.samples == Samples::Four);
        let glass = visible.glass().iter().map(|layer| (layer, false));
        for (layer, opaque) in glass.chain([(&visible.opaque, true)]).filter(|(layer, _)| !layer.primitives.is_empty())
        {
            self.prepare_layer(simd, layer, Goal::Color);

            let Scratch { planes, packets, workspace, canvas, verdicts, terms, blocks, pixels, .. } = &mut *self.memory;
            for (group, recipe) in self.surfaces.recipes.iter().enumerate() {
                let context = Context { recipe, planes, lights: self.lights, verdicts, distances, gap, terms };
                let repeats = Repeats::take_from(&mut blocks[group], &context, canvas);
                let targets = Targets {
                    corner,
                    blocks: &blocks[group],
                    pixels: self.surfaces.pixels_of(group, &layer.pixels, pixels),
                };
                for first in (0..targets.packet_count()).step_by(BATCH) {
                    let batch = targets.batch(first);
                    let (of_blocks, of_pixels) = batch.shade(simd, &context, packets, workspace);
                    canvas.put_blocks(simd, batch.blocks, of_blocks, opaque);
                    canvas.put_pixels(simd, batch.pixels, of_pixels, opaque);
                }
                repeats.copy(canvas);
                self.counts.packets += targets.packet_count() as u64;
                self.counts.busy_lanes += (targets.blocks.len() * LANES + targets.pixels.len()) as u64;
            }
        }
        self.memory.canvas.resolve(simd);
    }
}

/// Blocks that need no shading, because they must come out just like another: on a flat, plain, evenly lit primitive,
/// no input of any stage differs from pixel to pixel.
struct Repeats {
    /// Each block, after the one that it repeats.
    pairs: [[u8; 2]; TILE_BLOCKS],
    count: usize,
}

impl Repeats {
    #[inline(always)]
    fn take_from(blocks: &mut Vec<WholeBlock>, context: &Context, canvas: &Canvas) -> Self {
        let mut repeats = Self { pairs: [[0; 2]; _], count: 0 };
        if context.is_uniform() {
            let mut original: Option<WholeBlock> = None;
            blocks.retain(|&whole| match original {
                _ if !canvas.is_direct(whole.block.into()) => true,
                Some(original) if original.primitive == whole.primitive => {
                    repeats.pairs[repeats.count % TILE_BLOCKS] = [original.block as u8, whole.block as u8];
                    repeats.count += 1;
                    false
                }
                _ => {
                    original =
                        context.planes.flat_normal(whole.primitive * crate::planes::RECORD as u16).map(|_| whole);
                    true
                }
            });
        }
        repeats
    }

    #[inline(always)]
    fn copy(&self, canvas: &mut Canvas) {
        for &[from, to] in &self.pairs[..self.count] {
            canvas.copy_block(from.into(), to.into());
        }
    }
}
