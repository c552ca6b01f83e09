//! A tile's layers to its colour.

use std::{cell::LazyCell, ops::Range};

use fearless_simd_macros::simd;
use glam::UVec2;
use rastile_math::{
    grid::{Samples, TILE_BLOCKS, TILE_SIZE},
    simd::*,
};
use rastile_raster::{FullBlock, VisibleTile};

use crate::{
    context::Context,
    group_pixels::GroupPixels,
    lighting::view_light::{BoundingSphere, LightTerm, TileRays},
    output::color_buffer::{ChannelOrder, TileColorBuffer},
    packet::BATCH,
    packet::RECORD,
    state::ShadingPass,
    tile_shader::{LayerSetup, Scratch, TileShader},
};

impl TileShader<'_> {
    /// Starts on a row of tiles, whose first row of pixels is `top`. Without an `order`, the picture is of linear light.
    pub fn begin_color(&mut self, top: u32, order: Option<ChannelOrder>) {
        let frame = (self.pass.snapshot.scene, self.lights);
        dispatch!(self.pass.simd, simd => self.memory.color_buffer.begin_row(simd, frame, top, order));
    }

    /// Whether [`write_background`](Self::write_background) can stand in for shading a tile.
    pub fn shows_only_background(&self, visible: &VisibleTile) -> bool {
        visible.is_empty() && !self.lights.surroundings.is_visible()
    }

    /// Writes the linear light of the tile that was just shaded, to as much of `rows` as it covers from `column` on.
    pub fn write_linear(&mut self, rows: &mut [&mut [Float4]], column: usize) {
        dispatch!(self.pass.simd, simd => self.memory.color_buffer.write_linear(simd, rows, column));
    }

    /// Shades the tile in column `tile.x` and row `tile.y`, and keeps it for [`write_tiles`](Self::write_tiles).
    pub fn shade_tile(&mut self, tile: UVec2, visible: &VisibleTile) {
        dispatch!(self.pass.simd, simd => self.shade_layers(simd, tile, visible));
    }

    /// Prefetches a tile's lists, and a tile further along the row. They were written a whole phase ago, perhaps by
    /// another core.
    pub fn prefetch_tile(&self, visible: &VisibleTile) {
        const TILES_AHEAD: usize = 4;
        dispatch!(self.pass.simd, simd => {
            for offset in (0..size_of::<VisibleTile>()).step_by(size_of::<Lanes<i32>>()) {
                prefetch(simd, std::ptr::from_ref(visible).wrapping_add(TILES_AHEAD).wrapping_byte_add(offset));
            }
            prefetch_all(simd, &visible.opaque.primitives);
            prefetch_all(simd, visible.opaque.blocks());
            prefetch_all(simd, &visible.opaque.fragments);
        });
    }

    /// Writes the tiles that have been kept side by side, to as much of `rows` as they cover from `column` on.
    pub fn write_tiles(&mut self, rows: &mut [&mut [[u8; 4]]], column: usize) {
        dispatch!(self.pass.simd, simd => self.memory.color_buffer.finished.write(simd, rows, column));
    }

    /// Fills some columns of `rows` with the background.
    pub fn write_background(&self, rows: &mut [&mut [[u8; 4]]], columns: Range<usize>) {
        dispatch!(self.pass.simd, _ => for (y, row) in rows.iter_mut().enumerate() {
            row[columns.clone()].fill(self.memory.color_buffer.background(y));
        });
    }

    #[simd]
    #[inline(never)]
    fn shade_layers<S: Simd>(&mut self, simd: S, tile: UVec2, visible: &VisibleTile) {
        let corner = tile * TILE_SIZE as u32;
        self.memory.color_buffer.begin(simd, (self.lights, corner), visible, self.pass.samples == Samples::Four);
        if visible.is_empty() {
            return;
        }
        let tile = (tile.y * self.pass.view.tiles().x + tile.x) as usize;
        self.memory.shadow_states.clear();
        self.memory.shadow_states.extend(self.lights.shadows.iter().map(|shadow| shadow.tile_state(tile)));
        let (distances, gap) = (self.distances(visible), self.gap(visible));
        self.memory.terms.clear();
        let tile_rays = TileRays::new(self.pass.view, self.lights.rays, corner);
        let sphere = LazyCell::new(|| BoundingSphere::around(&tile_rays, distances));
        let reaching = self.lights.list.iter().filter(|light| light.may_light(|| *sphere));
        self.memory.terms.extend(reaching.filter_map(|light| LightTerm::in_tile(light, &self.memory.shadow_states)));
        // From front to back. The opaque layer comes last, and has set-up number 0.
        let layers = (1..).zip(visible.transparent()).chain([(0, &visible.opaque)]);
        for (number, layer) in layers.filter(|(_, layer)| !layer.primitives.is_empty()) {
            let opaque = number == 0;
            let setup = number.min(self.setups.len() - 1);
            self.set_up_layer(simd, setup, layer, ShadingPass::Color);
            let LayerSetup { groups, planes, .. } = &self.setups[setup];
            let Scratch { batch, workspace, color_buffer, shadow_states, terms, blocks, fragments, .. } =
                &mut *self.memory;
            for (group, state) in groups.states.iter().enumerate() {
                let context = Context {
                    state,
                    planes,
                    lights: self.lights,
                    tile,
                    tile_rays,
                    shadow_states,
                    distances,
                    gap,
                    terms,
                };
                let repeats = Repeats::take_from(&mut blocks[group], &context, color_buffer);
                context.begin_tile(workspace);
                let pixels = GroupPixels {
                    corner,
                    blocks: &blocks[group],
                    fragments: groups.fragments_of(group, &layer.fragments, fragments),
                };
                for first in (0..pixels.packet_count()).step_by(BATCH) {
                    let in_batch = pixels.load(simd, self.lights.rays, first, batch);
                    context.shade(simd, batch, workspace);
                    color_buffer.put(simd, &in_batch, &workspace.colors, opaque);
                }
                repeats.copy(color_buffer);
                self.counts.packets += pixels.packet_count() as u64;
                self.counts.busy_lanes += (pixels.blocks.len() * LANES + pixels.fragments.len()) as u64;
            }
        }
        self.memory.color_buffer.resolve(simd);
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
    fn take_from(blocks: &mut Vec<FullBlock>, context: &Context, color_buffer: &TileColorBuffer) -> Self {
        let mut repeats = Self { pairs: [[0; 2]; _], count: 0 };
        if context.is_uniform() {
            let mut original: Option<FullBlock> = None;
            blocks.retain(|&full| match original {
                _ if !color_buffer.is_direct(full.block.into()) => true,
                Some(original) if original.primitive == full.primitive => {
                    repeats.pairs[repeats.count % TILE_BLOCKS] = [original.block as u8, full.block as u8];
                    repeats.count += 1;
                    false
                }
                _ => {
                    original = context.planes.flat_normal(full.primitive * RECORD as u16).map(|_| full);
                    true
                }
            });
        }
        repeats
    }

    #[inline(always)]
    fn copy(&self, color_buffer: &mut TileColorBuffer) {
        for &[from, to] in &self.pairs[..self.count] {
            color_buffer.copy_block(from.into(), to.into());
        }
    }
}
