//! The camera's first phases: from the scene to a list of what each tile shows.

use std::cmp::Reverse;

use rastile_binning::{Pass, Purpose, Region};
use rastile_math::grid::TILE_SIZE;
use rastile_raster::VisibleTile;
use rastile_shading::DepthImage;

use super::{
    regions::{self, CandidateLists},
    scheduler::Scheduler,
    split::split_rows,
};
use crate::{
    Error,
    profile::{PhaseKind, Stage},
};

#[derive(Default)]
pub(super) struct Visibility {
    candidates: CandidateLists,
    /// What each tile shows, row by row.
    pub(super) tiles: Vec<VisibleTile>,
    /// It is filled only if shading will read it.
    pub(super) depth: DepthImage,
}

impl Visibility {
    pub(super) fn find(&mut self, scheduler: &mut Scheduler, camera: &Pass) -> Result<(), Error> {
        let threads = scheduler.planned_threads();
        let size_in_tiles = camera.view.tiles();
        let candidate_tasks = self.candidates.candidate_tasks(*camera, threads).collect();
        scheduler.run(PhaseKind::Candidates, candidate_tasks, |worker, task| task.run(worker));
        scheduler.check_density()?;

        let mut regions: Vec<(Region, u64)> = self.candidates.regions_with_costs(Some).collect();
        let total_cost = regions.iter().map(|&(_, cost)| cost).sum();
        regions::balance(&mut regions, total_cost, threads);
        regions.sort_by_key(|&(_, cost)| Reverse(cost));
        self.tiles.resize_with(size_in_tiles.element_product() as usize, VisibleTile::default);
        let rectangles: Vec<_> = regions.iter().map(|(region, _)| regions::in_tiles(region)).collect();
        let mut depth_rows = Vec::new();
        if (camera.snapshot.has_eye_dome || camera.snapshot.scene.ambient_occlusion) && camera.purpose == Purpose::Color
        {
            let (depths, pitch) = self.depth.resize(camera.view.size);
            depth_rows = split_rows(
                depths,
                pitch,
                &rectangles.iter().map(|tiles| tiles.times(TILE_SIZE as u32)).collect::<Vec<_>>(),
            );
        }
        depth_rows.resize_with(regions.len(), Vec::new);
        let tasks = regions
            .iter()
            .zip(split_rows(&mut self.tiles, size_in_tiles.x as usize, &rectangles))
            .zip(depth_rows)
            .collect();

        scheduler.run(PhaseKind::Visibility, tasks, |worker, ((&(region, _), rows), mut depth_rows)| {
            worker.draw_region(camera, &self.candidates, region, |_| None);
            for (tile, visible) in region.tile_indices().zip(rows.into_iter().flatten()) {
                worker.rasterizer.store_visible(camera, tile, worker.binner.primitive_table(), visible);
                if !depth_rows.is_empty() {
                    worker.rasterizer.store_depth(camera, tile, &mut depth_rows);
                }
                worker.stopwatch.share_task_with(region.tile_on_screen(tile), 1 + visible.opaque.primitives.len());
            }
            worker.stopwatch.lap(Stage::Rasterizing);
        });
        scheduler.check_density()
    }
}
