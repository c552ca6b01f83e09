//! What cameras and lights share: sorting objects into regions, choosing the regions' sizes, and drawing one.

use std::{ops::Range, sync::atomic::AtomicUsize};

use rastile_binning::{Candidates, Pass, Purpose, Region, RegionGrid, TileIndex};
use rastile_math::grid::TILE_SIZE;
use rastile_raster::{AlphaQuery, AlphaTest, ShadowReceivers};
use rastile_shading::{Lights, TileShader};

use super::{scheduler::Worker, split::Rectangle};
use crate::{profile::Stage, stopwatch::Stopwatch};

/// Fewer objects are not worth waking another thread for.
const LEAST_OBJECTS_PER_RUN: usize = 256;
/// A region is halved until its cost is at most the total over this many times the threads. Smaller regions balance the
/// threads better, but each cut has meshlets lying across it, which both sides transform.
const REGIONS_PER_THREAD: u64 = 3;
/// What a tile costs with nothing in it, in triangles.
const TILE_COST: u64 = 64;

/// One view's candidates, from each run of objects.
#[derive(Default)]
pub(super) struct CandidateLists {
    grid: RegionGrid,
    runs: Vec<Candidates>,
    entries: AtomicUsize,
}

/// The task of finding one run's candidates.
pub(super) struct CandidateTask<'a> {
    pass: Pass<'a>,
    grid: RegionGrid,
    objects: Range<usize>,
    found: &'a mut Candidates,
    entries: &'a AtomicUsize,
}

impl CandidateTask<'_> {
    pub(super) fn run(self, worker: &mut Worker) {
        worker.is_too_dense |= self.found.find(&self.pass, &self.grid, self.objects, self.entries).is_err();
        worker.stopwatch.counts.geometry += self.found.counts;
        worker.stopwatch.lap(Stage::Culling);
    }
}

impl CandidateLists {
    /// The tasks that bring the candidates up to date.
    pub(super) fn candidate_tasks<'a>(
        &'a mut self,
        pass: Pass<'a>,
        threads: usize,
    ) -> impl Iterator<Item = CandidateTask<'a>> {
        let grid = RegionGrid::new(pass.view, pass.samples);
        let objects = pass.snapshot.scene.objects.len();
        let runs = (objects / LEAST_OBJECTS_PER_RUN).clamp(1, threads);
        (self.grid, self.entries) = (grid, AtomicUsize::new(0));
        self.runs.resize_with(runs, Candidates::default);
        let start = move |run: usize| (objects as u64 * run as u64 / runs as u64) as usize;
        let entries = &self.entries;
        (0..).zip(&mut self.runs).map(move |(run, found)| CandidateTask {
            pass,
            grid,
            objects: start(run)..start(run + 1),
            found,
            entries,
        })
    }

    /// The grid's regions as `trim` leaves them, each with about how much work it is.
    pub(super) fn regions_with_costs(
        &self,
        trim: impl Fn(Region) -> Option<Region>,
    ) -> impl Iterator<Item = (Region, u64)> {
        (0..self.grid.cell_count()).filter_map(move |cell| trim(self.grid.region(cell))).map(|region| {
            let triangles: u64 = self.runs.iter().map(|run| run.cost(region.cell)).sum();
            (region, triangles + TILE_COST * u64::from(region.tiles().element_product()))
        })
    }
}

/// Halves the regions that are too large a part of `total_cost` for `threads` threads to share it well.
pub(super) fn balance(regions: &mut Vec<(Region, u64)>, total_cost: u64, threads: usize) {
    let greatest_cost = if threads > 1 { total_cost / (REGIONS_PER_THREAD * threads as u64) } else { total_cost };
    let mut index = 0;
    while let Some(&(region, cost)) = regions.get(index) {
        match region.halves().filter(|_| cost > greatest_cost) {
            Some([first, second]) => {
                regions[index] = (first, cost / 2);
                regions.push((second, cost / 2));
            }
            None => index += 1,
        }
    }
}

/// A region, measured in tiles.
pub(super) fn in_tiles(region: &Region) -> Rectangle {
    Rectangle { origin: region.origin / TILE_SIZE as u32, size: region.tiles() }
}

impl Worker {
    /// Bins and rasterizes a region, a batch at a time, leaving its finished tiles in the rasterizer.
    pub(super) fn draw_region(
        &mut self,
        pass: &Pass,
        candidates: &CandidateLists,
        region: Region,
        receivers: impl Fn(TileIndex) -> Option<ShadowReceivers>,
    ) {
        let Self { binner, rasterizer, shading, stopwatch, is_too_dense, censuses } = self;
        rasterizer.begin(pass, region, receivers);
        if binner.begin(region, &candidates.runs).is_err() {
            return *is_too_dense = true;
        }
        if censuses.is_some() {
            binner.open_journal();
        }
        let no_lights = Lights::none(pass);
        let mut shader = TileShader::new(*pass, &no_lights, shading);
        while binner.cull_batch(pass, &rasterizer.occluders(pass)) {
            stopwatch.lap(Stage::Culling);
            binner.bin_batch(pass, &rasterizer.occluders(pass));
            stopwatch.lap(Stage::Setup);
            rasterizer.draw(
                pass,
                binner.bins(),
                binner.primitive_table(),
                &mut TimedAlphaTest { shader: &mut shader, stopwatch },
            );
            stopwatch.lap(Stage::Rasterizing);
            if !binner.is_finished() {
                rasterizer.update_hi_z(pass);
            }
        }
        if let Some(censuses) = censuses {
            let view = (pass.purpose == Purpose::Shadow).then(|| std::ptr::from_ref(candidates).addr());
            binner.close_journal(pass, censuses.entry(view).or_default());
        }
        stopwatch.counts.geometry += binner.counts();
        stopwatch.counts.raster += rasterizer.counts();
        stopwatch.lap(Stage::Culling);
    }
}

/// Counts the alpha test's time as shading, though the rasterizer calls it.
struct TimedAlphaTest<'a, 'b> {
    shader: &'a mut TileShader<'b>,
    stopwatch: &'a mut Stopwatch,
}

impl AlphaTest for TimedAlphaTest<'_, '_> {
    fn discard(&mut self, pass: &Pass, queries: &mut [AlphaQuery]) {
        self.stopwatch.lap(Stage::Rasterizing);
        self.shader.discard(pass, queries);
        self.stopwatch.lap(Stage::Shading);
    }
}
