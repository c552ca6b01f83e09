//! Drawing one region's bins, wave after wave, and handing over its finished tiles.

use std::ops::AddAssign;

use fearless_simd_macros::simd;
use rastile_binning::{Bins, Occluders, Occlusion, Pass, Purpose, REGION_TILES, Region, Roster, TileEntry};
use rastile_math::{
    grid::{Samples, TILE_SIZE, set_bits},
    simd::*,
};
use rastile_scene::prepared::Coat;

use crate::{
    AlphaTest, Readers, ShadowLevels, ShadowTile, Slab, Slabs, VisibleTile,
    coverage::{self, Sink, TileEdges, TileTriangle},
    glass::Glass,
    holes::{Enqueue, MOST_WAITING, Waiting},
    listing::Lister,
    shadow_map,
    slabs::Extremes,
    tiles::{TileState, Tiles},
};

/// How much depth testing was done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RasterCounts {
    /// Single samples that were tested.
    pub samples: u64,
    /// Blocks of 16 pixels that were tested.
    pub blocks: u64,
    /// Times that a tile was covered with no test.
    pub solid_tiles: u64,
}

impl AddAssign for RasterCounts {
    fn add_assign(&mut self, other: Self) {
        self.samples += other.samples;
        self.blocks += other.blocks;
        self.solid_tiles += other.solid_tiles;
    }
}

/// A thread's tiles and working memory.
#[derive(Default)]
pub struct Rasterizer {
    tiles: Tiles,
    occlusion: Occlusion,
    /// The tiles whose hierarchical depth is behind their samples.
    changed: u32,
    waiting: Waiting,
    glass: Glass,
    lister: Lister,
    counts: RasterCounts,
}

/// What stays the same while a wave is drawn.
struct Wave<'a> {
    pass: &'a Pass<'a>,
    bins: &'a Bins,
    roster: &'a Roster,
}

impl Rasterizer {
    /// Starts on a region, given who reads each of its tiles.
    pub fn begin(&mut self, region: Region, readers_of_tile: impl Fn(usize) -> Readers) {
        (self.tiles.region, self.changed, self.occlusion.detailed, self.counts) =
            (region, 0, 0, RasterCounts::default());
        self.glass.clear();
        // A shader that panicked may have left some.
        self.waiting.clear();
        for tile in region.tile_numbers() {
            let readers = readers_of_tile(tile);
            (self.tiles.states[tile], self.tiles.cleared[tile]) = (TileState::Empty, readers.farthest);
            (self.occlusion.tiles[tile], self.occlusion.sole_readers[tile]) = (readers.farthest, readers.sole_part);
            self.occlusion.blocks_mut(tile).fill(readers.farthest.to_bits() as i32);
        }
    }

    /// What can no longer be seen, as of the last [`update_occlusion`](Self::update_occlusion).
    pub fn occluders(&self, pass: &Pass) -> Occluders<'_> {
        Occluders { summary: &self.occlusion, depth: &self.tiles.samples.depth[..], samples: pass.samples }
    }

    /// How much has been drawn in the region.
    pub fn counts(&self) -> RasterCounts {
        self.counts
    }

    /// Draws one wave.
    pub fn draw(&mut self, pass: &Pass, bins: &Bins, roster: &Roster, alpha_test: &mut dyn AlphaTest) {
        let wave = Wave { pass, bins, roster };
        self.counts.samples += bins.samples.fields()[0].len() as u64;
        self.counts.blocks += bins.blocks.fields()[0].len() as u64;
        dispatch!(pass.simd.token(), simd => match (bins.coat, pass.purpose, pass.samples) {
            (Coat::Opaque, Purpose::Shadow, _) => self.draw_opaque::<_, 1, false>(simd, &wave),
            (Coat::Opaque, _, Samples::One) => self.draw_opaque::<_, 1, true>(simd, &wave),
            (Coat::Opaque, _, Samples::Four) => self.draw_opaque::<_, 4, true>(simd, &wave),
            (_, _, Samples::One) => self.draw_with_holes::<_, 1>(simd, &wave, alpha_test),
            (_, _, Samples::Four) => self.draw_with_holes::<_, 4>(simd, &wave, alpha_test),
        });
        if bins.coat != Coat::Glass {
            self.changed |= bins.finely_binned_tiles | bins.coarsely_binned_tiles;
        }
    }

    /// Brings the hierarchical depth up to date, for culling the next wave.
    pub fn update_occlusion(&mut self, pass: &Pass) {
        dispatch!(pass.simd.token(), simd => for tile in set_bits(std::mem::take(&mut self.changed)) {
            match pass.samples {
                Samples::One => self.tiles.summarize::<_, 1>(simd, tile % REGION_TILES, &mut self.occlusion),
                Samples::Four => self.tiles.summarize::<_, 4>(simd, tile % REGION_TILES, &mut self.occlusion),
            }
        });
    }

    /// Lists what is visible in one of a camera's finished tiles.
    pub fn list_visible(&mut self, pass: &Pass, tile: usize, roster: &Roster, visible: &mut VisibleTile) {
        dispatch!(pass.simd.token(), simd => match pass.samples {
            Samples::One => self.list::<_, 1>(simd, pass, tile, roster, visible),
            Samples::Four => self.list::<_, 4>(simd, pass, tile, roster, visible),
        });
    }

    /// Writes one of a light's finished tiles to the shadow map's `rows`, from `column` on, and updates its `range`.
    pub fn store_shadow(
        &mut self,
        pass: &Pass,
        tile: usize,
        rows: &mut [&mut [u16]],
        column: usize,
        range: &mut ShadowTile,
    ) {
        if matches!(self.tiles.states[tile], TileState::Empty) {
            // A tile that was blank in the last frame too is left alone.
            if std::mem::take(range) != ShadowTile::default() {
                rows[..TILE_SIZE].iter_mut().for_each(|row| row[column..column + TILE_SIZE].fill(0));
            }
            return;
        }
        dispatch!(pass.simd.token(), simd => {
            self.tiles.open::<_, 1, false>(simd, tile);
            let depth = self.tiles.samples.of_tile::<1>(tile).depth.as_flattened().try_into().expect("one sample a pixel");
            *range = shadow_map::store(simd, ShadowLevels::of(pass.view), depth, self.tiles.cleared[tile], rows, column);
        });
    }

    #[simd]
    #[inline(never)]
    fn draw_opaque<S: Simd, const N: usize, const KEYS: bool>(&mut self, simd: S, wave: &Wave) {
        for tile in set_bits(wave.bins.coarsely_binned_tiles) {
            for &entry in &wave.bins.tiles[tile] {
                if !self.settle_whole_tile(wave, tile, entry) {
                    self.tiles.open::<S, N, KEYS>(simd, tile);
                    let sink = &mut self.tiles.samples.depth_test::<KEYS>();
                    self.counts.blocks += draw_large::<S, N>(simd, wave, tile, entry, &self.occlusion, sink);
                }
            }
        }
        for tile in set_bits(wave.bins.finely_binned_tiles) {
            self.tiles.open::<S, N, KEYS>(simd, tile);
        }
        coverage::draw_small::<S, N>(simd, &wave.bins.blocks, &mut self.tiles.samples.depth_test::<KEYS>());
        self.tiles.samples.draw_samples::<KEYS>(wave.bins.samples.fields());
    }

    /// Deals with a large triangle without touching a sample, if it is wholly hidden or hides the whole tile.
    #[inline(always)]
    fn settle_whole_tile(&mut self, wave: &Wave, tile: usize, entry: TileEntry) -> bool {
        let triangle = &wave.bins.large[entry.triangle as usize];
        let [farthest, nearest] = coverage::nearness_range(triangle, tile);
        if nearest < self.occlusion.tiles[tile] {
            return true;
        }
        if !entry.covers_tile || !wave.pass.culling {
            return false;
        }
        self.occlusion.tiles[tile] = self.occlusion.tiles[tile].max(farthest);
        let nearest_so_far = match &self.tiles.states[tile] {
            TileState::Empty => self.tiles.cleared[tile],
            TileState::Solid(behind) => coverage::nearness_range(behind, tile)[1],
            TileState::Drawn => return false,
        };
        let is_solid = farthest > nearest_so_far && self.tiles.size_of(tile).min_element() == TILE_SIZE as u32;
        if is_solid {
            self.tiles.states[tile] = TileState::Solid(*triangle);
            self.counts.solid_tiles += 1;
        }
        is_solid
    }

    #[simd]
    #[inline(never)]
    fn draw_with_holes<S: Simd, const N: usize>(&mut self, simd: S, wave: &Wave, alpha_test: &mut dyn AlphaTest) {
        for tile in set_bits(wave.bins.coarsely_binned_tiles | wave.bins.finely_binned_tiles) {
            self.tiles.open::<S, N, true>(simd, tile);
        }
        for tile in set_bits(wave.bins.coarsely_binned_tiles) {
            for &entry in &wave.bins.tiles[tile] {
                let (mut sink, occlusion) = self.enqueue(wave);
                self.counts.blocks += draw_large::<S, N>(simd, wave, tile, entry, occlusion, &mut sink);
                if self.waiting.probes.len() >= MOST_WAITING {
                    self.release_waiting::<S, N>(simd, wave, alpha_test);
                }
            }
        }
        coverage::draw_small::<S, N>(simd, &wave.bins.blocks, &mut self.enqueue(wave).0);
        self.release_waiting::<S, N>(simd, wave, alpha_test);
    }

    #[inline(always)]
    fn enqueue<'a>(&'a mut self, wave: &'a Wave) -> (Enqueue<'a>, &'a Occlusion) {
        let Self { waiting, glass, tiles: Tiles { samples, region, .. }, occlusion, .. } = self;
        let clear_glass = Some(glass).filter(|_| wave.bins.coat == Coat::Glass && !wave.bins.has_holes);
        (Enqueue { waiting, clear_glass, samples, roster: wave.roster, region }, occlusion)
    }

    #[simd]
    #[inline(never)]
    fn release_waiting<S: Simd, const N: usize>(&mut self, simd: S, wave: &Wave, alpha_test: &mut dyn AlphaTest) {
        alpha_test.punch_holes(wave.pass, &mut self.waiting.probes);
        match wave.bins.coat {
            Coat::Glass => self.waiting.release::<S, N>(simd, &mut self.glass),
            _ => self.waiting.release::<S, N>(simd, &mut self.tiles.samples.depth_test::<true>()),
        }
    }

    #[simd]
    #[inline(never)]
    fn list<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        pass: &Pass,
        tile: usize,
        roster: &Roster,
        visible: &mut VisibleTile,
    ) {
        let mut range = Extremes::empty(simd);
        match &self.tiles.states[tile] {
            // A tile that was empty in the last frame too is left alone, and stays in every core's cache.
            TileState::Empty if visible.is_empty() => return,
            TileState::Empty => {
                visible.glass_layers = 0;
                return visible.opaque.clear();
            }
            TileState::Solid(triangle) => {
                visible.opaque.fill(roster.primitive(triangle.key));
                // A plane's extremes are at the corners.
                const CORNER_BLOCKS: u64 = 0x8100_0000_0000_0081;
                coverage::draw_whole_blocks(
                    &TileTriangle::<S, N>::new(simd, triangle, tile),
                    CORNER_BLOCKS,
                    &mut range,
                );
            }
            TileState::Drawn => {
                self.lister.list(simd, self.tiles.samples.of_tile::<N>(tile), roster, &mut visible.opaque, &mut range);
            }
        }
        let strata = self.glass.of_tile::<N>(tile);
        visible.glass_layers = strata.len();
        visible.glass.resize_with(visible.glass.len().max(strata.len()), Default::default);
        for (stratum, layer) in strata.zip(&mut visible.glass) {
            self.lister.list(simd, stratum, roster, layer, &mut range);
        }
        let all = Slab { nearness: range.nearness(), sole_part: visible.find_sole_part() };
        let is_worth_cutting = pass.snapshot.has_shadows
            && all.sole_part.is_none()
            && visible.glass_layers == 0
            && all.nearness[0] < all.nearness[1];
        visible.slabs = if is_worth_cutting {
            Slabs::split(simd, self.tiles.samples.of_tile::<N>(tile), all.nearness, roster)
        } else {
            Slabs { back: all, front: None }
        };
    }
}

/// Draws a large triangle in one tile. Returns how many blocks were tested.
#[inline(always)]
fn draw_large<S: Simd, const N: usize>(
    simd: S,
    wave: &Wave,
    tile: usize,
    entry: TileEntry,
    occlusion: &Occlusion,
    sink: &mut impl Sink<S, N>,
) -> u64 {
    let large = &wave.bins.large[entry.triangle as usize];
    let triangle = TileTriangle::<S, N>::new(simd, large, tile);
    let mut whole = triangle.unhidden_blocks(occlusion);
    let mut partial = 0;
    if whole != 0 && !entry.covers_tile {
        let edges = TileEdges::<S, N>::new(simd, large, tile);
        (whole, partial) = (whole & edges.filled, whole & edges.touched & !edges.filled);
        edges.draw_partial_blocks(&triangle, partial, sink);
    }
    coverage::draw_whole_blocks(&triangle, whole, sink);
    u64::from((whole | partial).count_ones())
}
