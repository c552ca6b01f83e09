//! The first level of binning: which groups of meshlets each region must consider. Those are its *candidates*.
//!
//! Only bounding boxes are read here, and nothing is stored for a single meshlet. So one more copy of a model costs
//! just an entry in each region that it touches.

use std::{
    ops::Range,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use fearless_simd_macros::simd;
use glam::UVec2;
use rastile_math::simd::*;
use rastile_scene::prepared::{AlphaClass, Draw, Meshlets, PartId};

use super::{
    band::Band,
    frustum::{ClipBox, ClipBoxes, DEPTH, VisibleBoxes},
};
use crate::{
    counts::GeometryCounts,
    pass::Pass,
    region::{PixelRect, Region, RegionGrid},
    visibility_id::TooDense,
};

/// A part that spans more pixels than this is listed group by group, so that each region gets only its own share.
const LARGEST_WHOLE_PART: u32 = 48;
/// A part's [`Band`] is worth finding if both sides of its rectangle are longer than this many pixels.
const LEAST_BANDED_PART: u32 = 128;

/// The most entries in all the lists of one view, which then take over 2 GB.
const MOST_ENTRIES: usize = 1 << 26;
/// Threads add up their entries only this often, since they share the sum.
const OBJECTS_PER_TALLY: usize = 1024;

/// Some of a part's meshlets, which may be seen.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub(crate) part: PartId,
    /// Positions in the mesh's list of meshlets. The range starts where a group starts.
    pub(crate) meshlets: Range<u32>,
    pub(crate) primitives: u32,
    pub(crate) pixels: PixelRect,
    /// The greatest depth in the meshlets' box.
    pub(crate) nearest: f32,
    pub(crate) alpha_class: AlphaClass,
    /// Whether all of the part lies beyond the near plane.
    pub(crate) is_unclipped: bool,
}

/// What a run of objects gives each cell of a [`RegionGrid`], in the scene's order.
#[derive(Default)]
pub struct Candidates {
    cells: Vec<Vec<Candidate>>,
    /// The primitives of each cell's candidates.
    costs: Vec<u64>,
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
        self.costs.clear();
        self.costs.resize(grid.cell_count(), 0);
        self.counts = GeometryCounts::default();
        for first in objects.clone().step_by(OBJECTS_PER_TALLY) {
            let mut search = CandidateSearch { pass, grid, found: self, entries: 0 };
            dispatch!(pass.simd, simd => search.add_objects(simd, first..objects.end.min(first + OBJECTS_PER_TALLY)));
            if entries.fetch_add(search.entries, Relaxed) + search.entries > MOST_ENTRIES {
                return Err(TooDense);
            }
        }
        Ok(())
    }

    /// About how many primitives a cell must consider.
    pub fn cost(&self, cell: usize) -> u64 {
        self.costs[cell]
    }

    pub(crate) fn of_cell(&self, cell: usize) -> &[Candidate] {
        &self.cells[cell]
    }
}

/// How many primitives a run of meshlets has, counting the few gaps between them.
#[inline]
fn primitives_in(meshlets: &Meshlets, run: &Range<u32>) -> u64 {
    u64::from(meshlets.list[run.end as usize - 1].primitives.end - meshlets.list[run.start as usize].primitives.start)
}

/// Up to 16 parts whose boxes wait to be tested together.
#[derive(Default)]
struct WaitingParts {
    boxes: [ClipBox; LANES],
    stroke_radii: Lanes<f32>,
    parts: [(PartId, AlphaClass); LANES],
    /// How many meshlets and primitives each has.
    sizes: [(usize, usize); LANES],
    count: usize,
}

/// What all of a part's candidates share.
#[derive(Clone, Copy)]
struct PartInfo {
    part: PartId,
    alpha_class: AlphaClass,
    is_unclipped: bool,
}

struct CandidateSearch<'a> {
    pass: &'a Pass<'a>,
    grid: &'a RegionGrid,
    found: &'a mut Candidates,
    entries: usize,
}

impl CandidateSearch<'_> {
    #[simd]
    fn add_objects<S: Simd>(&mut self, simd: S, objects: Range<usize>) {
        let pass = self.pass;
        let mut waiting = WaitingParts::default();
        for object in objects {
            for part in pass.snapshot.parts_of(object) {
                let draw = pass.snapshot.draw(part);
                let Some(alpha_class) = pass.alpha_class(&draw) else { continue };
                let meshlets = Meshlets::of(draw.mesh);
                waiting.boxes[waiting.count] =
                    ClipBox::new(draw.mesh.bounds().padded(meshlets.padding), &pass.clip_from_mesh(&draw));
                waiting.stroke_radii[waiting.count] = pass.stroke_radius(draw.mesh.topology());
                waiting.parts[waiting.count] = (part, alpha_class);
                waiting.sizes[waiting.count] = (meshlets.list.len(), draw.mesh.primitive_count());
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

    /// Culls the waiting parts, and lists each of the others whole or group by group.
    #[simd]
    fn add_parts<S: Simd>(&mut self, simd: S, waiting: &mut WaitingParts) {
        let count = std::mem::take(&mut waiting.count);
        let boxes = ClipBoxes::gather(simd, &waiting.boxes);
        let visible = boxes.frustum_cull(self.pass, &self.screen(), count, waiting.stroke_radii.load(simd));
        let at_near_plane = boxes.reaches_up_to(DEPTH, floats(simd, 1.0)).bits();
        for (lane, &(part, alpha_class)) in waiting.parts[..count].iter().enumerate() {
            let info = PartInfo { part, alpha_class, is_unclipped: at_near_plane >> lane & 1 == 0 };
            let (meshlet_count, primitives) = waiting.sizes[lane];
            self.found.counts.submitted += primitives as u64;
            let size = if visible.contains(lane) { visible.pixels(lane).size() } else { UVec2::ZERO };
            if meshlet_count > LANES && size.max_element() > LARGEST_WHOLE_PART {
                self.add_groups(simd, &self.pass.snapshot.draw(part), info);
                continue;
            }
            let has_band =
                size.min_element() > LEAST_BANDED_PART && self.pass.culling && waiting.stroke_radii[lane] == 0.0;
            let band = has_band.then(|| Band::around(&waiting.boxes[lane]));
            self.add(&visible, lane, info, 0..meshlet_count as u32, primitives as u64, band.as_ref());
        }
    }

    #[simd]
    fn add_groups<S: Simd>(&mut self, simd: S, draw: &Draw, info: PartInfo) {
        let meshlets = Meshlets::of(draw.mesh);
        let clip_from_mesh = self.pass.clip_from_mesh(draw);
        let stroke_radius = floats(simd, self.pass.stroke_radius(meshlets.topology));
        for (first_group, boxes) in (0..).step_by(LANES).zip(&meshlets.group_boxes) {
            let count = LANES.min(meshlets.list.len().div_ceil(LANES) - first_group);
            let boxes = ClipBoxes::transform(simd, boxes, &clip_from_mesh);
            let visible = boxes.frustum_cull(self.pass, &self.screen(), count, stroke_radius);
            for lane in 0..count {
                let first = (first_group + lane) * LANES;
                let group = first as u32..meshlets.list.len().min(first + LANES) as u32;
                self.add(&visible, lane, info, group.clone(), primitives_in(meshlets, &group), None);
            }
        }
    }

    /// Lists the meshlets in one lane's box under each region that the box touches, if it is visible.
    #[inline(always)]
    fn add(
        &mut self,
        visible: &VisibleBoxes,
        lane: usize,
        PartInfo { part, alpha_class, is_unclipped }: PartInfo,
        meshlets: Range<u32>,
        primitives: u64,
        band: Option<&Band>,
    ) {
        if !visible.contains(lane) {
            return self.found.counts.outside_view += primitives;
        }
        let (pixels, nearest) = (visible.pixels(lane), visible.nearest[lane]);
        let candidate =
            Candidate { part, meshlets, primitives: primitives as u32, pixels, nearest, alpha_class, is_unclipped };
        self.grid.for_cells_under(pixels, |cell| {
            if !band.is_some_and(|band| band.misses(&self.grid.region(cell))) {
                self.found.cells[cell].push(candidate.clone());
                self.found.costs[cell] += primitives;
                self.entries += 1;
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use rastile_math::{SimdLevel, grid::Samples};
    use rastile_scene::{Material, Model, Scene, Shot, prepared::Snapshot, shapes};

    use super::*;
    use crate::pass::Purpose;

    #[test]
    fn a_run_stops_when_all_the_runs_together_have_listed_too_much() {
        let mut scene = Scene::default();
        scene.add(Model::new(shapes::cube(), Material::default()));
        let (snapshot, shot, samples) = (&Snapshot::new(&scene), Shot::framing(&scene, 256, 256), Samples::Four);
        let view = &shot.camera.view(shot.size, snapshot.bounds).unwrap();
        let pass = Pass {
            snapshot,
            view,
            samples,
            purpose: Purpose::Color,
            slope_bias: 0.0,
            crop: crate::Crop::whole(view.size),
            skips_glass: false,
            culling: true,
            is_exact: false,
            simd: SimdLevel::default(),
        };
        let find =
            |listed: usize| Candidates::default().find(&pass, &RegionGrid::new(view, samples), 0..1, &listed.into());
        assert_eq!([MOST_ENTRIES - 4, MOST_ENTRIES - 3].map(find), [Ok(()), Err(TooDense)]);
    }
}
