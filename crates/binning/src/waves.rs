//! A region's candidates, front to back, in waves of clusters that are not yet hidden.
//!
//! Candidates are opened into their clusters only when their turn comes, by which time most are hidden whole. The
//! clusters wait in a heap, so the order is by cluster although most clusters are never looked at.

use std::collections::BinaryHeap;

use fearless_simd_macros::simd;
use glam::Mat4;
use rastile_math::{grid::set_bits, simd::*};
use rastile_scene::prepared::{Coat, Draw, PartId, PrimitiveId, corners};

use crate::{
    Candidates, ClipBoxes, GeometryCounts, Occluders, Pass, Region,
    candidates::{Candidate, clip_from_mesh},
    region::PixelRect,
};

/// Shorter waves cull more; longer ones fill their vectors and update the hierarchical depth less often.
const CLUSTERS_PER_WAVE: usize = 30;
/// A wave also ends once its boxes could cover the region so many times, as a few large triangles hide most.
const COVERINGS_PER_WAVE: u32 = 2;
/// Candidates lie in the scene's order and are opened by depth, so each is asked for this many turns early.
const CANDIDATES_AHEAD: usize = 8;
const MOST_CLUSTERS: u64 = 1 << (i32::BITS - 1 - corners::BITS);

/// The key of a sample that no primitive covers.
pub const NO_KEY: i32 = -1;

/// More geometry overlaps than keys can number in one region, or than is worth listing in all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooDense;

/// Numbers the primitives that a region may draw.
///
/// A primitive's *key* is 128 times its cluster's number, plus its own number in the cluster. Clusters are numbered in
/// the scene's order, so two primitives' keys compare alike in every region.
#[derive(Default)]
pub struct Roster {
    /// Each cluster's first primitive. Only the clusters that were drawn are filled in.
    clusters: Vec<PrimitiveId>,
}

impl Roster {
    /// The primitive that has a key.
    #[inline(always)]
    pub fn primitive(&self, key: i32) -> PrimitiveId {
        let first = self.clusters[key as u32 as usize >> corners::BITS];
        PrimitiveId { slot: first.slot + key as u32 % corners::LIMIT as u32, ..first }
    }
}

/// An opened candidate.
pub(crate) struct Placed {
    pub(crate) part: PartId,
    pub(crate) clip_from_mesh: Mat4,
    /// Its inverse, for a wireframe alone.
    pub(crate) mesh_from_clip: Mat4,
    /// The sign that a drawn triangle's area has on the screen, or 0 for either.
    pub(crate) area_sign: f32,
    pub(crate) has_holes: bool,
}

impl Placed {
    #[inline(always)]
    fn new(pass: &Pass, draw: &Draw, candidate: &Candidate) -> Self {
        // If the near plane leaves a mesh whole, it is seen from outside.
        let hides_its_back = draw.mesh.is_star_shaped() && candidate.coat == Coat::Opaque && candidate.is_whole;
        let side = if hides_its_back && pass.side_drawn(draw) == 0.0 { 1.0 } else { pass.side_drawn(draw) };
        // With y down, a front face has a negative area, unless the mesh is mirrored.
        let is_mirrored = draw.world_from_mesh.matrix3.as_dmat3().determinant() < 0.0;
        let (clip_from_mesh, is_wireframe) = (clip_from_mesh(pass, draw), !draw.mesh.edge_faces().is_empty());
        let mesh_from_clip = if is_wireframe { clip_from_mesh.as_dmat4().inverse().as_mat4() } else { Mat4::ZERO };
        let has_holes = candidate.coat != Coat::Opaque && pass.snapshot.has_holes(draw);
        Self {
            part: candidate.part,
            clip_from_mesh,
            mesh_from_clip,
            area_sign: if is_mirrored { side } else { -side },
            has_holes,
        }
    }
}

/// A cluster of an opened candidate.
#[derive(Clone, Copy)]
pub(crate) struct Opened {
    pub(crate) placed: u32,
    /// Its position in its mesh.
    pub(crate) cluster: u32,
    pub(crate) first_key: i32,
    first_slot: u32,
    primitives: u32,
    pixels: PixelRect,
}

/// Orders by coat, then from near to far, with the first to draw greatest. The low bits are an index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn(u64);

impl Turn {
    const INDEX_BITS: u32 = 30;

    fn new(coat: Coat, nearest: f32, index: usize) -> Self {
        Self(
            ((Coat::Glass as u64 - coat as u64) << u32::BITS | u64::from(nearest.abs().to_bits())) << Self::INDEX_BITS
                | index as u64,
        )
    }

    fn coat(self) -> Coat {
        [Coat::Glass, Coat::Cutout, Coat::Opaque][(self.0 >> (Self::INDEX_BITS + u32::BITS)) as usize]
    }

    fn nearest(self) -> f32 {
        f32::from_bits((self.0 >> Self::INDEX_BITS) as u32)
    }

    fn index(self) -> usize {
        (self.0 % (1 << Self::INDEX_BITS)) as usize
    }
}

#[derive(Default)]
pub(crate) struct Waves {
    /// Each with the number of its first cluster.
    candidates: Vec<(Candidate, u32)>,
    /// Sorted, so that the next is last.
    unopened: Vec<Turn>,
    opened: Vec<Opened>,
    waiting: BinaryHeap<Turn>,
    pub(crate) placed: Vec<Placed>,
    pub(crate) roster: Roster,
    /// The current wave's clusters, which all have this coat.
    pub(crate) wave: Vec<Opened>,
    pub(crate) coat: Coat,
}

impl Waves {
    pub(crate) fn begin(&mut self, region: &Region, sources: &[Candidates]) -> Result<(), TooDense> {
        self.candidates.clear();
        self.unopened.clear();
        self.opened.clear();
        self.waiting.clear();
        self.placed.clear();
        let mut clusters = 0;
        for candidate in sources.iter().flat_map(|source| source.of_cell(region.cell)) {
            if let Some(pixels) = candidate.pixels.within(region) {
                self.unopened.push(Turn::new(candidate.coat, candidate.nearest, self.candidates.len()));
                self.candidates.push((Candidate { pixels, ..candidate.clone() }, clusters as u32));
                clusters += candidate.clusters.len() as u64;
            }
        }
        if clusters > MOST_CLUSTERS {
            return Err(TooDense);
        }
        self.roster.clusters.resize(self.roster.clusters.len().max(clusters as usize), PrimitiveId::default());
        self.unopened.sort_unstable();
        Ok(())
    }

    /// Whether nothing is left for another wave.
    pub(crate) fn is_finished(&self) -> bool {
        self.unopened.is_empty() && self.waiting.is_empty()
    }

    /// Replaces the wave with the next. It is empty once everything has been drawn or culled.
    #[simd]
    pub(crate) fn advance<S: Simd>(
        &mut self,
        simd: S,
        pass: &Pass,
        region: &Region,
        occluders: &Occluders,
        counts: &mut GeometryCounts,
    ) {
        self.wave.clear();
        let mut area_left = i64::from(COVERINGS_PER_WAVE * region.size.element_product());
        while self.wave.len() < CLUSTERS_PER_WAVE && area_left > 0 {
            let (candidate, cluster) = (self.unopened.last().copied(), self.waiting.peek().copied());
            let Some(turn) = candidate.max(cluster).filter(|turn| self.wave.is_empty() || turn.coat() == self.coat)
            else {
                break;
            };
            self.coat = turn.coat();
            let ready = if candidate > cluster {
                self.unopened.pop();
                if let Some(soon) = self.unopened.iter().nth_back(CANDIDATES_AHEAD) {
                    prefetch(simd, &self.candidates[soon.index()]);
                }
                self.open(simd, pass, region, occluders, turn.index(), counts)
            } else {
                self.waiting.pop();
                let cluster = self.opened[turn.index()];
                let is_hidden = occluders.hide(simd, cluster.pixels, turn.nearest());
                counts.hidden += u64::from(cluster.primitives) * u64::from(is_hidden);
                Some(cluster).filter(|_| !is_hidden)
            };
            let Some(cluster) = ready else { continue };
            let part = self.placed[cluster.placed as usize].part;
            self.roster.clusters[cluster.first_key as usize >> corners::BITS] =
                PrimitiveId { part, slot: cluster.first_slot };
            // Glass hides nothing, so its waves need not be short.
            area_left -= i64::from(cluster.pixels.size().element_product()) * i64::from(self.coat != Coat::Glass);
            self.wave.push(cluster);
        }
    }

    /// Queues those of a candidate's clusters that may be seen. A lone cluster is returned: its turn is the candidate's.
    #[simd]
    fn open<S: Simd>(
        &mut self,
        simd: S,
        pass: &Pass,
        region: &Region,
        occluders: &Occluders,
        index: usize,
        counts: &mut GeometryCounts,
    ) -> Option<Opened> {
        let (candidate, first_number) = &self.candidates[index];
        if occluders.hide(simd, candidate.pixels, candidate.nearest) {
            counts.hidden += u64::from(candidate.primitives);
            return None;
        }
        let (draw, placed) = (pass.snapshot.draw(candidate.part), self.placed.len());
        let clusters = draw.mesh.clusters();
        self.placed.push(Placed::new(pass, &draw, candidate));
        let opened = |cluster: u32, pixels: PixelRect| {
            let primitives = &clusters.list[cluster as usize].primitives;
            let first_key = ((first_number + cluster - candidate.clusters.start) << corners::BITS) as i32;
            Opened {
                placed: placed as u32,
                cluster,
                first_key,
                first_slot: primitives.start,
                primitives: primitives.len() as u32,
                pixels,
            }
        };
        if candidate.clusters.len() == 1 {
            return Some(opened(candidate.clusters.start, candidate.pixels));
        }
        let stroke_radius = floats(simd, pass.stroke_radius(draw.mesh.topology()));
        for first in candidate.clusters.clone().step_by(LANES) {
            let boxes = &clusters.cluster_boxes[first as usize / LANES];
            let boxes = ClipBoxes::transform(simd, boxes, &self.placed[placed].clip_from_mesh);
            let sighted = boxes.sight(pass, region, (candidate.clusters.end - first) as usize, stroke_radius);
            for lane in set_bits(sighted.lanes).map(|lane| lane % LANES) {
                self.waiting.push(Turn::new(candidate.coat, sighted.nearest[lane], self.opened.len()));
                self.opened.push(opened(first + lane as u32, sighted.pixels(lane)));
            }
        }
        None
    }
}
