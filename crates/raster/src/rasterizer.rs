//! Drawing one region's bins, batch after batch, and handing over its finished tiles.

use std::{mem, ops::AddAssign};

use fearless_simd_macros::simd;
use rastile_binning::{Bins, HiZ, LargeTriangle, Occluders, Pass, PrimitiveTable, Purpose, Region, TileIndex, TileSet};
use rastile_math::{
    grid::{BLOCK_SIZE, BLOCKS_ACROSS_TILE, Samples, TILE_SIZE},
    simd::*,
};
use rastile_scene::prepared::AlphaClass;

use crate::{
    alpha_test::{AlphaQueue, AlphaTest, EarlyDepthTest, QUERIES_PER_FLUSH},
    coverage::{
        large::{self, TilePlane},
        small,
    },
    shadow::{
        map::{self, ShadowDepth, ShadowTileRange, StripRow},
        receivers::ShadowReceivers,
    },
    tiles::{TileState, Tiles},
    transparency::TransparencyLayers,
    visibility_buffer::{
        compaction::Compactor,
        depth_ranges::{DepthRange, DepthRanges, Extremes},
        visible_tile::VisibleTile,
    },
};

/// How much depth testing was done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RasterCounts {
    /// Single samples that were tested.
    pub samples: u64,
    /// Blocks of 16 pixels that were tested.
    pub blocks: u64,
    /// Times that a tile was covered with no test.
    pub plane_tiles: u64,
}

impl AddAssign for RasterCounts {
    fn add_assign(&mut self, other: Self) {
        self.samples += other.samples;
        self.blocks += other.blocks;
        self.plane_tiles += other.plane_tiles;
    }
}

/// A thread's tiles and working memory.
#[derive(Default)]
pub struct Rasterizer {
    tiles: Tiles,
    hi_z: HiZ,
    /// The tiles that have been drawn in since the Hi-Z was last updated.
    changed: TileSet,
    alpha_queue: AlphaQueue,
    transparent: TransparencyLayers,
    compactor: Compactor,
    counts: RasterCounts,
}

/// What stays the same while a batch is drawn.
struct MeshletBatch<'a> {
    pass: &'a Pass<'a>,
    bins: &'a Bins,
    table: &'a PrimitiveTable,
}

impl Rasterizer {
    /// Starts on a region. A light gives each tile's receivers, and the tile is cleared to the farthest. A camera gives
    /// `None`, and its tiles are cleared to the far plane.
    pub fn begin(
        &mut self,
        pass: &Pass,
        region: Region,
        receivers_of_tile: impl Fn(TileIndex) -> Option<ShadowReceivers>,
    ) {
        let to_far_plane = ShadowReceivers { farthest: pass.view.far_depth(), only_part: None };
        self.tiles.region = region;
        (self.changed, self.hi_z.detailed, self.counts) = Default::default();
        self.transparent.clear();
        // A shader that panicked may have left blocks in the queue.
        self.alpha_queue.clear();
        for tile in region.tile_indices() {
            let ShadowReceivers { farthest, only_part } = receivers_of_tile(tile).unwrap_or(to_far_plane);
            (self.tiles.states[tile], self.tiles.clear_depths[tile]) = (TileState::Empty, farthest);
            (self.hi_z.tiles[tile], self.hi_z.sole_flat_receivers[tile]) = (farthest, only_part);
            self.hi_z.blocks_mut(tile).fill(farthest.to_bits() as i32);
        }
    }

    /// What has been drawn, as of the last [`update_hi_z`](Self::update_hi_z).
    pub fn occluders(&self, pass: &Pass) -> Occluders<'_> {
        Occluders { hi_z: &self.hi_z, depth: &self.tiles.samples.depth[..], samples: pass.samples }
    }

    /// How much has been drawn in the region.
    pub fn counts(&self) -> RasterCounts {
        self.counts
    }

    /// Draws one batch.
    pub fn draw(&mut self, pass: &Pass, bins: &Bins, table: &PrimitiveTable, alpha_test: &mut dyn AlphaTest) {
        let batch = MeshletBatch { pass, bins, table };
        self.counts.samples += bins.samples.len() as u64;
        self.counts.blocks += bins.blocks.entries.len() as u64;
        dispatch!(pass.simd, simd => match (bins.alpha_class, pass.purpose, pass.samples) {
            (AlphaClass::Opaque, Purpose::Shadow, _) => self.draw_opaque::<_, 1, false>(simd, &batch),
            (AlphaClass::Opaque, _, Samples::One) => self.draw_opaque::<_, 1, true>(simd, &batch),
            (AlphaClass::Opaque, _, Samples::Four) => self.draw_opaque::<_, 4, true>(simd, &batch),
            (_, _, Samples::One) => self.draw_with_alpha::<_, 1>(simd, &batch, alpha_test),
            (_, _, Samples::Four) => self.draw_with_alpha::<_, 4>(simd, &batch, alpha_test),
        });
        if bins.alpha_class != AlphaClass::Transparent {
            self.changed = self.changed | bins.finely_binned_tiles | bins.coarsely_binned_tiles;
        }
    }

    /// Brings the Hi-Z up to date, for culling the next batch.
    pub fn update_hi_z(&mut self, pass: &Pass) {
        dispatch!(pass.simd, simd => for tile in mem::take(&mut self.changed).iter() {
            match pass.samples {
                Samples::One => self.tiles.update_hi_z::<_, 1>(simd, tile, &mut self.hi_z),
                Samples::Four => self.tiles.update_hi_z::<_, 4>(simd, tile, &mut self.hi_z),
            }
        });
    }

    /// Replaces `visible` with what one of a camera's finished tiles shows.
    pub fn store_visible(&mut self, pass: &Pass, tile: TileIndex, table: &PrimitiveTable, visible: &mut VisibleTile) {
        dispatch!(pass.simd, simd => match pass.samples {
            Samples::One => self.compact::<_, 1>(simd, pass, tile, table, visible),
            Samples::Four => self.compact::<_, 4>(simd, pass, tile, table, visible),
        });
    }

    /// Writes the depth of each pixel's first opaque sample in one of a camera's finished tiles to the region's `rows`.
    pub fn store_depth(&mut self, pass: &Pass, tile: TileIndex, rows: &mut [&mut [f32]]) {
        dispatch!(pass.simd, simd => match pass.samples {
            Samples::One => self.tiles.copy_depth::<_, 1>(simd, tile, rows),
            Samples::Four => self.tiles.copy_depth::<_, 4>(simd, tile, rows),
        });
    }

    /// Writes one of a light's finished tiles to the shadow map's `strips` for the region, and updates its `range`.
    pub fn store_shadow(
        &mut self,
        pass: &Pass,
        tile: TileIndex,
        encoding: ShadowDepth,
        strips: &mut [&mut [StripRow]],
        range: &mut ShadowTileRange,
    ) {
        let corner = tile.corner().as_usizevec2();
        let strips = &mut strips[corner.x / BLOCK_SIZE..][..BLOCKS_ACROSS_TILE];
        if matches!(self.tiles.states[tile], TileState::Empty) {
            // A tile that was blank in the last frame too is left alone.
            if mem::take(range) != ShadowTileRange::default() {
                strips.iter_mut().for_each(|strip| strip[corner.y..][..TILE_SIZE].fill([0; _]));
            }
            return;
        }
        dispatch!(pass.simd, simd => {
            self.tiles.decompress::<_, 1, false>(simd, tile);
            let depth = self.tiles.samples.of_tile::<1>(tile).depth.as_flattened().try_into().expect("one sample a pixel");
            *range = map::store(simd, encoding, depth, self.tiles.clear_depths[tile], strips, corner.y);
        });
    }

    #[simd]
    #[inline(never)]
    fn draw_opaque<S: Simd, const N: usize, const IDS: bool>(&mut self, simd: S, batch: &MeshletBatch) {
        let bins = batch.bins;
        for tile in bins.coarsely_binned_tiles.iter() {
            for &triangle in &bins.tiles[tile] {
                let triangle = &bins.large[triangle as usize];
                if !self.draw_without_samples(batch.pass, triangle, tile) {
                    self.tiles.decompress::<S, N, IDS>(simd, tile);
                    let sink = &mut self.tiles.samples.depth_test::<IDS>();
                    self.counts.blocks += large::draw::<S, N>(simd, triangle, tile, &self.hi_z, sink);
                }
            }
        }
        for tile in bins.finely_binned_tiles.iter() {
            self.tiles.decompress::<S, N, IDS>(simd, tile);
        }
        small::draw::<S, N>(simd, &bins.blocks, &mut self.tiles.samples.depth_test::<IDS>());
        self.tiles.samples.draw_samples::<IDS>(bins.samples.fields());
    }

    /// Returns `true` if a large triangle needs no sample tested: it is wholly hidden, or it becomes the tile's plane.
    #[inline(always)]
    fn draw_without_samples(&mut self, pass: &Pass, triangle: &LargeTriangle, tile: TileIndex) -> bool {
        let [farthest, nearest] = large::depth_range(triangle, tile);
        if nearest < self.hi_z.tiles[tile] {
            return true;
        }
        if !triangle.covered_tiles.contains(tile) || !pass.culling {
            return false;
        }
        self.hi_z.tiles[tile] = self.hi_z.tiles[tile].max(farthest);
        let nearest_so_far = match &self.tiles.states[tile] {
            TileState::Empty => self.tiles.clear_depths[tile],
            TileState::Plane(behind) => large::depth_range(behind, tile)[1],
            TileState::Samples => return false,
        };
        let hides_all = farthest > nearest_so_far && self.tiles.size_of(tile).min_element() == TILE_SIZE as u32;
        if hides_all {
            self.tiles.states[tile] = TileState::Plane(*triangle);
            self.counts.plane_tiles += 1;
        }
        hides_all
    }

    /// Draws masked or transparent surfaces.
    #[simd]
    #[inline(never)]
    fn draw_with_alpha<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        batch: &MeshletBatch,
        alpha_test: &mut dyn AlphaTest,
    ) {
        for tile in (batch.bins.coarsely_binned_tiles | batch.bins.finely_binned_tiles).iter() {
            self.tiles.decompress::<S, N, true>(simd, tile);
        }
        // Going by triangles and not by tiles, shading sets each one up once, and a near one hides the next before that
        // is alpha-tested.
        for triangle in &batch.bins.large {
            for tile in triangle.tiles.iter() {
                let (mut sink, hi_z) = self.early_depth_test(batch);
                self.counts.blocks += large::draw::<S, N>(simd, triangle, tile, hi_z, &mut sink);
                if self.alpha_queue.queries.len() >= QUERIES_PER_FLUSH {
                    self.flush_alpha_queue::<S, N>(simd, batch, alpha_test);
                }
            }
        }
        small::draw::<S, N>(simd, &batch.bins.blocks, &mut self.early_depth_test(batch).0);
        self.flush_alpha_queue::<S, N>(simd, batch, alpha_test);
    }

    #[inline(always)]
    fn early_depth_test<'a>(&'a mut self, batch: &'a MeshletBatch) -> (EarlyDepthTest<'a>, &'a HiZ) {
        let Self { alpha_queue: queue, transparent, tiles: Tiles { samples, region, .. }, hi_z, .. } = self;
        let needs_no_test = batch.bins.alpha_class == AlphaClass::Transparent && !batch.bins.is_alpha_tested;
        (
            EarlyDepthTest { queue, bypass: needs_no_test.then_some(transparent), samples, table: batch.table, region },
            hi_z,
        )
    }

    #[simd]
    #[inline(never)]
    fn flush_alpha_queue<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        batch: &MeshletBatch,
        alpha_test: &mut dyn AlphaTest,
    ) {
        align_stack();
        alpha_test.discard(batch.pass, &mut self.alpha_queue.queries);
        match batch.bins.alpha_class {
            AlphaClass::Transparent => self.alpha_queue.release::<S, N>(simd, &mut self.transparent),
            _ => self.alpha_queue.release::<S, N>(simd, &mut self.tiles.samples.depth_test::<true>()),
        }
    }

    #[simd]
    #[inline(never)]
    fn compact<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        pass: &Pass,
        tile: TileIndex,
        table: &PrimitiveTable,
        visible: &mut VisibleTile,
    ) {
        align_stack();
        let samples = self.tiles.samples.of_tile::<N>(tile);
        let mut depths = Extremes::empty(simd);
        match &self.tiles.states[tile] {
            // A tile that was empty in the last frame too is not written, so it stays in every core's cache.
            TileState::Empty if visible.is_empty() => return,
            TileState::Empty => {
                visible.transparent_count = 0;
                return visible.opaque.clear();
            }
            TileState::Plane(triangle) => {
                visible.opaque.fill(table.primitive(triangle.id));
                // A plane's extremes are at the tile's corners.
                const CORNER_BLOCKS: u64 = 0x8100_0000_0000_0081;
                TilePlane::<S, N>::new(simd, triangle, tile).draw_covered_blocks(CORNER_BLOCKS, &mut depths);
            }
            TileState::Samples => self.compactor.compact(simd, samples, table, &mut visible.opaque, &mut depths),
        }
        visible.transparent_count = self.transparent.finish_tile(tile);
        visible.transparent.resize_with(visible.transparent.len().max(visible.transparent_count), Default::default);
        for (index, layer) in visible.transparent[..visible.transparent_count].iter_mut().enumerate() {
            self.compactor.compact(simd, self.transparent.layer::<N>(tile, index), table, layer, &mut depths);
        }
        let all = DepthRange { depths: depths.depths(), only_part: visible.only_part() };
        let may_be_silhouette =
            all.only_part.is_none() && visible.transparent_count == 0 && all.depths[0] < all.depths[1];
        visible.ranges = match pass.snapshot.has_shadows && may_be_silhouette {
            true => DepthRanges::split(simd, samples, all.depths, table),
            false => DepthRanges { back: all, front: None },
        };
    }
}
