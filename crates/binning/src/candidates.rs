//! The first level of binning: which groups of clusters each region must consider.
//!
//! Only boxes are touched here, and nothing is kept for a cluster: a copy costs an entry in each region that it touches.

use std::{
    ops::Range,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use fearless_simd_macros::simd;
use glam::{Mat4, UVec2};
use rastile_math::simd::*;
use rastile_scene::prepared::{Clusters, Coat, Draw, PartId};

use crate::{
    ClipBoxes, GeometryCounts, NEARNESS, Pass, Region, RegionGrid, TooDense,
    boxes::{ClipBox, Sighted},
    region::PixelRect,
};

/// A part that spans more pixels than this is listed group by group, so that each region gets only its own share.
const LARGEST_WHOLE_PART: u32 = 48;

/// The most entries in all the lists of one view, which then take over 2 GB.
const MOST_ENTRIES: usize = 1 << 26;
/// Threads add up their entries only this often, since they share the sum.
const OBJECTS_PER_TALLY: usize = 1024;

/// Some of a part's clusters, which may be seen.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub(crate) part: PartId,
    /// The first is the first of a group.
    pub(crate) clusters: Range<u32>,
    pub(crate) primitives: u32,
    pub(crate) pixels: PixelRect,
    pub(crate) nearest: f32,
    pub(crate) coat: Coat,
    /// Whether all of the part lies beyond the near plane.
    pub(crate) is_whole: bool,
}

/// What a run of objects gives each cell of a [`RegionGrid`], in the scene's order.
#[derive(Default)]
pub struct Candidates {
    cells: Vec<Vec<Candidate>>,
    /// The primitives of each cell's candidates.
    loads: Vec<u64>,
    /// What was submitted, and what was outside the view.
    pub counts: GeometryCounts,
}

impl Candidates {
    /// Replaces the lists with those of `objects`. `entries` counts what all the runs of the view have listed.
    pub fn find(
        &mut self,
        pass: &Pass,
        grid: &RegionGrid,
        objects: Range<usize>,
        entries: &AtomicUsize,
    ) -> Result<(), TooDense> {
        self.cells.resize_with(grid.cell_count(), Vec::new);
        self.cells.iter_mut().for_each(Vec::clear);
        self.loads.clear();
        self.loads.resize(grid.cell_count(), 0);
        self.counts = GeometryCounts::default();
        for first in objects.clone().step_by(OBJECTS_PER_TALLY) {
            let (mut finder, some) =
                (Finder { pass, grid, found: self, entries: 0 }, first..objects.end.min(first + OBJECTS_PER_TALLY));
            dispatch!(pass.simd.token(), simd => finder.add_objects(simd, some));
            if entries.fetch_add(finder.entries, Relaxed) + finder.entries > MOST_ENTRIES {
                return Err(TooDense);
            }
        }
        Ok(())
    }

    /// About how many primitives a cell must consider.
    pub fn load(&self, cell: usize) -> u64 {
        self.loads[cell]
    }

    pub(crate) fn of_cell(&self, cell: usize) -> &[Candidate] {
        &self.cells[cell]
    }
}

/// How many primitives a run of clusters has, counting the few gaps between them.
#[inline]
fn primitives_in(clusters: &Clusters, run: &Range<u32>) -> u64 {
    u64::from(clusters.list[run.end as usize - 1].primitives.end - clusters.list[run.start as usize].primitives.start)
}

#[inline(always)]
pub(crate) fn clip_from_mesh(pass: &Pass, draw: &Draw) -> Mat4 {
    pass.view.clip_from_view() * Mat4::from(pass.view.view_from_model(&draw.world_from_mesh))
}

/// Up to 16 parts whose boxes wait to be tested together.
#[derive(Default)]
struct BoxBatch {
    boxes: [ClipBox; LANES],
    stroke_radii: Lanes<f32>,
    parts: [(PartId, Coat); LANES],
    /// How many clusters and primitives each has.
    sizes: [(usize, usize); LANES],
    count: usize,
}

/// What all of a part's candidates share.
#[derive(Clone, Copy)]
struct Listed {
    part: PartId,
    coat: Coat,
    is_whole: bool,
}

struct Finder<'a> {
    pass: &'a Pass<'a>,
    grid: &'a RegionGrid,
    found: &'a mut Candidates,
    entries: usize,
}

impl Finder<'_> {
    #[simd]
    fn add_objects<S: Simd>(&mut self, simd: S, objects: Range<usize>) {
        let (pass, mut waiting) = (self.pass, BoxBatch::default());
        for object in objects {
            for part in pass.snapshot.parts_of(object) {
                let draw = pass.snapshot.draw(part);
                let coat = pass.snapshot.coat(&draw);
                if !pass.includes(&draw, coat) {
                    continue;
                }
                waiting.boxes[waiting.count] = ClipBox::new(draw.mesh.bounds(), &clip_from_mesh(pass, &draw));
                waiting.stroke_radii[waiting.count] = pass.stroke_radius(draw.mesh.topology());
                waiting.parts[waiting.count] = (part, coat);
                waiting.sizes[waiting.count] = (draw.mesh.clusters().list.len(), draw.mesh.primitive_count());
                waiting.count += 1;
                if waiting.count == LANES {
                    self.add_parts(simd, &mut waiting);
                }
            }
        }
        self.add_parts(simd, &mut waiting);
    }

    fn screen(&self) -> Region {
        Region { origin: UVec2::ZERO, size: self.pass.view.size, cell: 0 }
    }

    #[simd]
    fn add_parts<S: Simd>(&mut self, simd: S, waiting: &mut BoxBatch) {
        let (boxes, count) = (ClipBoxes::gather(simd, &waiting.boxes), std::mem::take(&mut waiting.count));
        let sighted = boxes.sight(self.pass, &self.screen(), count, waiting.stroke_radii.load(simd));
        let cut = boxes.reaches_up_to(NEARNESS, floats(simd, 1.0)).bits();
        for (lane, &(part, coat)) in waiting.parts[..count].iter().enumerate() {
            let listed = Listed { part, coat, is_whole: cut >> lane & 1 == 0 };
            let (cluster_count, primitives) = waiting.sizes[lane];
            self.found.counts.submitted += primitives as u64;
            if cluster_count <= LANES
                || sighted.lanes >> lane & 1 == 0
                || sighted.pixels(lane).size().max_element() <= LARGEST_WHOLE_PART
            {
                self.add(&sighted, lane, listed, 0..cluster_count as u32, primitives as u64);
            } else {
                self.add_groups(simd, &self.pass.snapshot.draw(part), listed);
            }
        }
    }

    #[simd]
    fn add_groups<S: Simd>(&mut self, simd: S, draw: &Draw, part: Listed) {
        let (clusters, clip_from_mesh) = (draw.mesh.clusters(), clip_from_mesh(self.pass, draw));
        let stroke_radius = floats(simd, self.pass.stroke_radius(draw.mesh.topology()));
        for (batch, boxes) in clusters.group_boxes.iter().enumerate() {
            let count = LANES.min(clusters.cluster_boxes.len() - batch * LANES);
            let sighted = ClipBoxes::transform(simd, boxes, &clip_from_mesh).sight(
                self.pass,
                &self.screen(),
                count,
                stroke_radius,
            );
            for lane in 0..count {
                let first = (batch * LANES + lane) * LANES;
                let group = first as u32..clusters.list.len().min(first + LANES) as u32;
                self.add(&sighted, lane, part, group.clone(), primitives_in(clusters, &group));
            }
        }
    }

    #[inline(always)]
    fn add(
        &mut self,
        sighted: &Sighted,
        lane: usize,
        Listed { part, coat, is_whole }: Listed,
        clusters: Range<u32>,
        primitives: u64,
    ) {
        if sighted.lanes >> lane & 1 == 0 {
            self.found.counts.outside_view += primitives;
            return;
        }
        let candidate = Candidate {
            part,
            clusters,
            primitives: primitives as u32,
            pixels: sighted.pixels(lane),
            nearest: sighted.nearest[lane],
            coat,
            is_whole,
        };
        self.grid.for_cells_under(candidate.pixels, |cell| {
            self.found.cells[cell].push(candidate.clone());
            self.found.loads[cell] += primitives;
            self.entries += 1;
        });
    }
}

#[cfg(test)]
mod tests {
    use rastile_math::{SimdLevel, grid::Samples};
    use rastile_scene::{Material, Model, Scene, Shot, prepared::Snapshot, shapes};

    use super::*;
    use crate::Purpose;

    #[test]
    fn a_run_stops_when_all_the_runs_together_have_listed_too_much() {
        let mut scene = Scene::default();
        scene.add(Model::new(shapes::cube(), Material::default()));
        let (snapshot, shot, samples) = (&Snapshot::new(&scene), Shot::framing(&scene, 256, 256), Samples::Four);
        let view = &shot.camera.view(shot.size, snapshot.bounds).unwrap();
        let pass = Pass { snapshot, view, samples, purpose: Purpose::Color, culling: true, simd: SimdLevel::default() };
        let find =
            |listed: usize| Candidates::default().find(&pass, &RegionGrid::new(view, samples), 0..1, &listed.into());
        assert_eq!([MOST_ENTRIES - 4, MOST_ENTRIES - 3].map(find), [Ok(()), Err(TooDense)]);
    }
}
