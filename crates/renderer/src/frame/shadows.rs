//! The lights' phases: finding which tiles of each shadow map are read, and drawing those.

use std::cmp::Reverse;

use glam::UVec2;
use rastile_binning::{Pass, Purpose, Region, TileIndex};
use rastile_math::{
    View,
    grid::{BLOCKS_ACROSS_TILE, Samples, TILE_SIZE},
};
use rastile_raster::{ShadowDepth, ShadowReceivers, ShadowTileRange, StripRow, VisibleTile};
use rastile_scene::Shadow;
use rastile_shading::{LightShadow, ShadowFace, Slice};

use super::{
    casters::Casters,
    regions::{self, CandidateLists, CandidateTask},
    scheduler::{Scheduler, Worker},
    split::{Rectangle, split_rows},
};
use crate::{
    Error,
    profile::{PhaseKind, Stage},
};

#[derive(Default)]
pub(crate) struct Shadows {
    lights: Vec<LightShadow>,
    /// One for each face of each light.
    candidates: Vec<CandidateLists>,
    /// Set if tiles are kept while only the camera moves.
    casters: Option<Casters>,
    /// Whether the last frame finished its maps.
    are_finished: bool,
}

enum Preparation<'a> {
    Receivers(&'a mut ShadowFace),
    Candidates(CandidateTask<'a>),
}

/// The task of drawing one region of a map.
struct MapRegion<'a> {
    pass: Pass<'a>,
    candidates: &'a CandidateLists,
    region: Region,
    cost: u64,
    encoding: ShadowDepth,
    receivers: MapReceivers<'a>,
    strips: Vec<&'a mut [StripRow]>,
    tile_rows: Vec<&'a mut [ShadowTileRange]>,
}

impl Shadows {
    pub(crate) fn keep_tiles(&mut self, keeping: bool) {
        self.casters = keeping.then(|| self.casters.take().unwrap_or_default());
    }

    /// The shadows of the lights that have one, drawn wherever the `visible` tiles may read them.
    pub(super) fn draw(
        &mut self,
        scheduler: &mut Scheduler,
        camera: &Pass,
        visible: &[VisibleTile],
    ) -> Result<&[LightShadow], Error> {
        let views = self.aim(camera, visible);
        let passes: Vec<Pass> = views
            .iter()
            .map(|(view, slope_bias)| Pass {
                view,
                slope_bias: *slope_bias,
                samples: Samples::One,
                purpose: Purpose::Shadow,
                ..*camera
            })
            .collect();
        self.prepare(scheduler, camera, &passes, visible);
        scheduler.check_density()?;
        let tasks = self.plan(&passes, scheduler.planned_threads());
        scheduler.run(PhaseKind::ShadowMaps, tasks, |worker, task| task.run(worker));
        scheduler.check_density()?;
        self.are_finished = true;
        Ok(&self.lights)
    }

    /// Returns the view and the slope bias of every face.
    fn aim(&mut self, camera: &Pass, visible: &[VisibleTile]) -> Vec<(View, f32)> {
        let lights = camera.snapshot.scene.lights.iter().filter(|_| camera.snapshot.has_shadows);
        let casting = lights.filter_map(|light| Some((light, light.shadow?)));
        self.lights.resize_with(casting.clone().count(), LightShadow::default);
        let mut is_still = std::mem::take(&mut self.are_finished) && camera.snapshot.has_shadows;
        is_still &= self.casters.as_mut().is_some_and(|casters| casters.replace(camera.snapshot.scene));
        let any_automatic = casting.clone().any(|(_, shadow)| shadow.size == Shadow::AUTOMATIC);
        let slices = if any_automatic { Slice::all(camera.view, visible) } else { Vec::new() };
        for (kept, (light, shadow)) in self.lights.iter_mut().zip(casting) {
            kept.aim(light, shadow, camera.snapshot.bounds, camera.view, &slices, is_still);
        }
        self.lights.iter().flat_map(|light| &light.faces).map(|face| (face.cascade.view, face.bias.slope)).collect()
    }

    fn prepare(&mut self, scheduler: &mut Scheduler, camera: &Pass, passes: &[Pass], visible: &[VisibleTile]) {
        let threads = scheduler.planned_threads();
        self.candidates.resize_with(passes.len(), CandidateLists::default);
        let receivers = self.lights.iter_mut().flat_map(|light| &mut light.faces).map(Preparation::Receivers);
        let candidate_tasks = self
            .candidates
            .iter_mut()
            .zip(passes)
            .flat_map(|(candidates, &pass)| candidates.candidate_tasks(pass, threads));
        let tasks = receivers.chain(candidate_tasks.map(Preparation::Candidates)).collect();
        scheduler.run(PhaseKind::ShadowCandidates, tasks, |worker, task| match task {
            Preparation::Candidates(task) => task.run(worker),
            Preparation::Receivers(face) => {
                face.find_receivers(camera, visible);
                worker.stopwatch.lap(Stage::Culling);
            }
        });
    }

    /// The regions of all the maps that have receivers, the heaviest first.
    fn plan<'a>(&'a mut self, passes: &[Pass<'a>], threads: usize) -> Vec<MapRegion<'a>> {
        let faces = self.lights.iter().flat_map(|light| &light.faces);
        let regions_of = |(face, candidates): (&ShadowFace, &CandidateLists)| {
            let receivers = MapReceivers { tiles: &face.receivers, across: face.map.tiles_across() };
            candidates.regions_with_costs(|region| receivers.trim(region)).collect()
        };
        let regions: Vec<Vec<(Region, u64)>> = faces.zip(&self.candidates).map(regions_of).collect();
        let total_cost = regions.iter().flatten().map(|&(_, cost)| cost).sum();

        let mut tasks = Vec::new();
        let faces = self.lights.iter_mut().flat_map(|light| &mut light.faces);
        for (((face, candidates), &pass), mut regions) in faces.zip(&self.candidates).zip(passes).zip(regions) {
            regions::balance(&mut regions, total_cost, threads);
            let (across, pitch) = (face.map.tiles_across(), face.map.pitch());
            let receivers = MapReceivers { tiles: &face.receivers, across };
            let encoding = face.cascade.encoding;
            let (texels, tiles) = face.map.strips_and_tiles_mut();
            let in_tiles: Vec<Rectangle> = regions.iter().map(|(region, _)| regions::in_tiles(region)).collect();
            // A strip is stored as a row would be, so x and y change places.
            let to_strips = |tiles: UVec2| UVec2::new(tiles.y * TILE_SIZE as u32, tiles.x * BLOCKS_ACROSS_TILE as u32);
            let in_texels: Vec<_> = in_tiles
                .iter()
                .map(|tiles| Rectangle { origin: to_strips(tiles.origin), size: to_strips(tiles.size) })
                .collect();
            let rows = split_rows(texels, pitch, &in_texels).into_iter().zip(split_rows(tiles, across, &in_tiles));
            for ((region, cost), (strips, tile_rows)) in regions.into_iter().zip(rows) {
                tasks.push(MapRegion { pass, candidates, region, cost, encoding, receivers, strips, tile_rows });
            }
        }
        tasks.sort_by_key(|task| Reverse(task.cost));
        tasks
    }
}

impl MapRegion<'_> {
    fn run(mut self, worker: &mut Worker) {
        let receivers = |tile: TileIndex| self.receivers.at(self.region.tile_on_screen(tile));
        worker.draw_region(&self.pass, self.candidates, self.region, |tile| Some(receivers(tile)));
        for (tile, range) in self.region.tile_indices().zip(self.tile_rows.into_iter().flatten()) {
            if receivers(tile).any() {
                worker.rasterizer.store_shadow(&self.pass, tile, self.encoding, &mut self.strips, range);
            }
        }
        worker.stopwatch.lap(Stage::Output);
    }
}

/// The receivers of each tile of a map.
#[derive(Clone, Copy)]
struct MapReceivers<'a> {
    tiles: &'a [ShadowReceivers],
    across: usize,
}

impl MapReceivers<'_> {
    fn at(self, tile: UVec2) -> ShadowReceivers {
        self.tiles[tile.y as usize * self.across + tile.x as usize]
    }

    /// The least part of a region that holds all its tiles that have receivers, if any has.
    fn trim(self, region: Region) -> Option<Region> {
        let read = region.tile_indices().map(|tile| region.tile_on_screen(tile)).filter(|&tile| self.at(tile).any());
        let (first, last) = read.map(|tile| (tile, tile)).reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))?;
        let origin = first * TILE_SIZE as u32;
        let end = ((last + 1) * TILE_SIZE as u32).min(region.origin + region.size);
        Some(Region { origin, size: end - origin, ..region })
    }
}
