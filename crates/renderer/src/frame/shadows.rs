//! The lights' phases: finding which tiles of each shadow map are read, and drawing those.

use std::cmp::Reverse;

use glam::UVec2;
use rastile_binning::{Pass, Purpose, Region};
use rastile_math::{
    View,
    grid::{Samples, TILE_SIZE},
};
use rastile_raster::{Readers, ShadowTile, VisibleTile};
use rastile_shading::{LightShadow, ShadowFace};

use super::{
    crew::{Crew, Worker},
    cut::{self, Rectangle},
    regions::{self, Search, Sorted},
};
use crate::{
    Error,
    profile::{PhaseKind, Stage},
};

#[derive(Default)]
pub(super) struct Shadows {
    lights: Vec<LightShadow>,
    /// One for each face of each light.
    sorted: Vec<Sorted>,
}

enum Preparation<'a> {
    Readers(&'a mut ShadowFace),
    Candidates(Search<'a>),
}

/// The task of drawing one region of a map.
struct MapRegion<'a> {
    pass: Pass<'a>,
    sorted: &'a Sorted,
    region: Region,
    load: u64,
    readers: MapReaders<'a>,
    texel_rows: Vec<&'a mut [u16]>,
    tile_rows: Vec<&'a mut [ShadowTile]>,
}

impl Shadows {
    /// The shadows of the lights that have one, drawn wherever the `visible` tiles may read them.
    pub(super) fn draw(
        &mut self,
        crew: &mut Crew,
        camera: &Pass,
        visible: &[VisibleTile],
    ) -> Result<&[LightShadow], Error> {
        let views = self.aim(camera);
        let passes: Vec<Pass> = views
            .iter()
            .map(|view| Pass { view, samples: Samples::One, purpose: Purpose::Shadow, ..*camera })
            .collect();
        self.prepare(crew, camera, &passes, visible);
        crew.check_overflow()?;
        let tasks = self.plan(&passes, crew.planned_threads());
        crew.run(PhaseKind::ShadowMaps, tasks, |worker, task| task.run(worker));
        crew.check_overflow()?;
        Ok(&self.lights)
    }

    /// Returns the view of every face.
    fn aim(&mut self, camera: &Pass) -> Vec<View> {
        let lights = camera.snapshot.scene.lights.iter().filter(|_| camera.snapshot.has_shadows);
        let throwing = lights.filter_map(|light| Some((light, light.shadow?)));
        self.lights.resize_with(throwing.clone().count(), LightShadow::default);
        for (kept, (light, shadow)) in self.lights.iter_mut().zip(throwing) {
            kept.aim(light, shadow, camera.snapshot.bounds, camera.view);
        }
        self.lights.iter().flat_map(|light| &light.faces).map(|face| face.view).collect()
    }

    fn prepare(&mut self, crew: &mut Crew, camera: &Pass, passes: &[Pass], visible: &[VisibleTile]) {
        let threads = crew.planned_threads();
        self.sorted.resize_with(passes.len(), Sorted::default);
        let readers = self.lights.iter_mut().flat_map(|light| &mut light.faces).map(Preparation::Readers);
        let searches = self.sorted.iter_mut().zip(passes).flat_map(|(sorted, &pass)| sorted.searches(pass, threads));
        let tasks = readers.chain(searches.map(Preparation::Candidates)).collect();
        crew.run(PhaseKind::ShadowCandidates, tasks, |worker, task| match task {
            Preparation::Candidates(search) => search.run(worker),
            Preparation::Readers(face) => {
                face.find_readers(camera, visible);
                worker.meter.lap(Stage::Culling);
            }
        });
    }

    /// The regions of all the maps that anyone reads, the heaviest first.
    fn plan<'a>(&'a mut self, passes: &[Pass<'a>], threads: usize) -> Vec<MapRegion<'a>> {
        let faces = self.lights.iter().flat_map(|light| &light.faces);
        let regions_of = |(face, sorted): (&ShadowFace, &Sorted)| {
            let readers = MapReaders { tiles: &face.readers, across: face.map.tiles_across() };
            sorted.loaded_regions(|region| readers.trim(region)).collect()
        };
        let regions: Vec<Vec<(Region, u64)>> = faces.zip(&self.sorted).map(regions_of).collect();
        let total_load = regions.iter().flatten().map(|&(_, load)| load).sum();

        let (mut tasks, faces) = (Vec::new(), self.lights.iter_mut().flat_map(|light| &mut light.faces));
        for (((face, sorted), &pass), mut regions) in faces.zip(&self.sorted).zip(passes).zip(regions) {
            regions::balance(&mut regions, total_load, threads);
            let (across, pitch) = (face.map.tiles_across(), face.map.pitch());
            let (readers, (texels, tiles)) =
                (MapReaders { tiles: &face.readers, across }, face.map.rows_and_tiles_mut());
            let in_tiles: Vec<Rectangle> = regions.iter().map(|(region, _)| regions::in_tiles(region)).collect();
            let in_texels: Vec<Rectangle> = in_tiles.iter().map(|tiles| tiles.times(TILE_SIZE as u32)).collect();
            let rows =
                cut::into_rows(texels, pitch, &in_texels).into_iter().zip(cut::into_rows(tiles, across, &in_tiles));
            for ((region, load), (texel_rows, tile_rows)) in regions.into_iter().zip(rows) {
                tasks.push(MapRegion { pass, sorted, region, load, readers, texel_rows, tile_rows });
            }
        }
        tasks.sort_by_key(|task| Reverse(task.load));
        tasks
    }
}

impl MapRegion<'_> {
    fn run(mut self, worker: &mut Worker) {
        let readers = |tile: usize| self.readers.at(self.region.tile_on_screen(tile));
        worker.draw_region(&self.pass, self.sorted, self.region, readers);
        for (tile, range) in self.region.tile_numbers().zip(self.tile_rows.into_iter().flatten()) {
            if readers(tile).any() {
                let corner = Region::tile_corner(tile).as_usizevec2();
                worker.rasterizer.store_shadow(&self.pass, tile, &mut self.texel_rows[corner.y..], corner.x, range);
            }
        }
        worker.meter.lap(Stage::Output);
    }
}

/// Who reads each tile of a map.
#[derive(Clone, Copy)]
struct MapReaders<'a> {
    tiles: &'a [Readers],
    across: usize,
}

impl MapReaders<'_> {
    fn at(self, tile: UVec2) -> Readers {
        self.tiles[tile.y as usize * self.across + tile.x as usize]
    }

    /// The least part of a region that holds its tiles that are read, if any are.
    fn trim(self, region: Region) -> Option<Region> {
        let read = region.tile_numbers().map(|tile| region.tile_on_screen(tile)).filter(|&tile| self.at(tile).any());
        let (first, last) = read.map(|tile| (tile, tile)).reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))?;
        let origin = first * TILE_SIZE as u32;
        let end = ((last + 1) * TILE_SIZE as u32).min(region.origin + region.size);
        Some(Region { origin, size: end - origin, ..region })
    }
}
