//! The camera's first phases: from the scene to a list of what each tile shows.

use std::cmp::Reverse;

use rastile_binning::{Pass, Region};
use rastile_raster::{Readers, VisibleTile};

use super::{
    crew::Crew,
    cut,
    regions::{self, Sorted},
};
use crate::{
    Error,
    profile::{PhaseKind, Stage},
};

#[derive(Default)]
pub(super) struct Visibility {
    sorted: Sorted,
    tiles: Vec<VisibleTile>,
}

impl Visibility {
    /// What each tile shows, row by row.
    pub(super) fn find(&mut self, crew: &mut Crew, camera: &Pass) -> Result<&[VisibleTile], Error> {
        let (threads, tile_counts) = (crew.planned_threads(), camera.view.tiles());
        let searches = self.sorted.searches(*camera, threads).collect();
        crew.run(PhaseKind::Candidates, searches, |worker, search| search.run(worker));
        crew.check_overflow()?;

        let mut regions: Vec<(Region, u64)> = self.sorted.loaded_regions(Some).collect();
        let total_load = regions.iter().map(|&(_, load)| load).sum();
        regions::balance(&mut regions, total_load, threads);
        regions.sort_by_key(|&(_, load)| Reverse(load));
        self.tiles.resize_with(tile_counts.element_product() as usize, VisibleTile::default);
        let rectangles: Vec<_> = regions.iter().map(|(region, _)| regions::in_tiles(region)).collect();
        let tasks = regions.iter().zip(cut::into_rows(&mut self.tiles, tile_counts.x as usize, &rectangles)).collect();

        let everyone = Readers { farthest: camera.view.far_nearness(), sole_part: None };
        crew.run(PhaseKind::Visibility, tasks, |worker, (&(region, _), rows)| {
            worker.draw_region(camera, &self.sorted, region, |_| everyone);
            for (tile, visible) in region.tile_numbers().zip(rows.into_iter().flatten()) {
                worker.rasterizer.list_visible(camera, tile, worker.binner.roster(), visible);
                worker.meter.share_task_with(region.tile_on_screen(tile), 1 + visible.opaque.primitives.len());
            }
            worker.meter.lap(Stage::Rasterizing);
        });
        crew.check_overflow()?;
        Ok(&self.tiles)
    }
}
