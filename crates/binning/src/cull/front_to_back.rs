//! A region's candidates from near to far, in batches of meshlets that are not yet hidden.
//!
//! A candidate is expanded into its meshlets only when it is the nearest thing left, by which time most candidates are
//! hidden whole. The meshlets then wait in a heap. So the order is by meshlet, although most are never looked at.

use std::collections::BinaryHeap;

use fearless_simd_macros::simd;
use glam::Mat4;
use rastile_math::{grid::set_bits, simd::*};
use rastile_scene::prepared::{AlphaClass, Draw, Meshlets, PartId, PrimitiveId};

use super::{
    candidates::{Candidate, Candidates},
    frustum::ClipBoxes,
    hi_z::Occluders,
};
use crate::{
    census::{Event, Journal},
    counts::GeometryCounts,
    pass::Pass,
    region::{PixelRect, Region},
    visibility_id::{PrimitiveTable, TooDense, VisibilityId},
};

/// Shorter batches cull more; longer ones fill their vectors and update the Hi-Z less often.
const MESHLETS_PER_BATCH: usize = 30;
/// A batch also ends once its boxes could cover the region so many times, since a few large triangles may hide the rest.
const COVERINGS_PER_BATCH: u32 = 2;
/// Candidates are stored in the scene's order but read in order of depth, so each is prefetched this many places early.
const CANDIDATES_AHEAD: usize = 8;

/// What the meshlets of one expanded candidate share.
pub(crate) struct DrawInstance {
    pub(crate) part: PartId,
    pub(crate) clip_from_mesh: Mat4,
    /// The inverse of `clip_from_mesh`. It is set only for a wireframe.
    pub(crate) mesh_from_clip: Mat4,
    /// The sign that a drawn triangle's area has on the screen, or 0 for either.
    pub(crate) area_sign: f32,
    pub(crate) is_alpha_tested: bool,
}

impl DrawInstance {
    #[inline(always)]
    fn new(pass: &Pass, draw: &Draw, candidate: &Candidate) -> Self {
        let meshlets = Meshlets::of(draw.mesh);
        let is_opaque = candidate.alpha_class == AlphaClass::Opaque;
        // A mesh that the near plane does not cut is seen from outside.
        let hides_its_back = meshlets.is_star_shaped && is_opaque && candidate.is_unclipped;
        let side = if hides_its_back && pass.side_drawn(draw) == 0.0 { 1.0 } else { pass.side_drawn(draw) };
        // With y down, a front face has a negative area, unless the mesh is mirrored.
        let is_mirrored = draw.world_from_mesh.matrix3.as_dmat3().determinant() < 0.0;
        let area_sign = if is_mirrored { side } else { -side };
        let clip_from_mesh = pass.clip_from_mesh(draw);
        let is_wireframe = !meshlets.edge_faces.is_empty();
        let mesh_from_clip = if is_wireframe { clip_from_mesh.as_dmat4().inverse().as_mat4() } else { Mat4::ZERO };
        let is_alpha_tested = !is_opaque && pass.is_alpha_tested(draw);
        Self { part: candidate.part, clip_from_mesh, mesh_from_clip, area_sign, is_alpha_tested }
    }
}

/// A meshlet that passed frustum culling.
#[derive(Clone, Copy)]
pub(crate) struct QueuedMeshlet {
    /// A position in [`FrontToBack::instances`].
    pub(crate) instance: u32,
    /// Its position in its mesh.
    pub(crate) index: u32,
    pub(crate) first_id: VisibilityId,
    first_primitive: u32,
    primitives: u32,
    pub(crate) pixels: PixelRect,
}

/// The greatest key is drawn first: opaque surfaces before masked and transparent ones, and then from near to far.
///
/// ```text
/// bits   63..62                  61..30              29..0
///        alpha class, reversed   the nearest depth   an index
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey(u64);

impl SortKey {
    const INDEX_BITS: u32 = 30;

    fn new(alpha_class: AlphaClass, nearest: f32, index: usize) -> Self {
        let class = AlphaClass::Transparent as u64 - alpha_class as u64;
        Self((class << u32::BITS | u64::from(nearest.abs().to_bits())) << Self::INDEX_BITS | index as u64)
    }

    fn alpha_class(self) -> AlphaClass {
        [AlphaClass::Transparent, AlphaClass::Masked, AlphaClass::Opaque]
            [(self.0 >> (Self::INDEX_BITS + u32::BITS)) as usize]
    }

    fn nearest(self) -> f32 {
        f32::from_bits((self.0 >> Self::INDEX_BITS) as u32)
    }

    fn index(self) -> usize {
        (self.0 % (1 << Self::INDEX_BITS)) as usize
    }
}

/// What culling reads.
pub(crate) struct CullContext<'a> {
    pub(crate) pass: &'a Pass<'a>,
    pub(crate) region: &'a Region,
    pub(crate) occluders: &'a Occluders<'a>,
}

#[derive(Default)]
pub(crate) struct FrontToBack {
    /// Each candidate, with the number that its first meshlet has in the region.
    candidates: Vec<(Candidate, u32)>,
    /// The candidates that are not yet expanded, sorted so that the next is last.
    candidate_order: Vec<SortKey>,
    meshlets: Vec<QueuedMeshlet>,
    /// The meshlets that are not yet drawn.
    meshlet_order: BinaryHeap<SortKey>,
    pub(crate) instances: Vec<DrawInstance>,
    pub(crate) primitive_table: PrimitiveTable,
    pub(crate) journal: Journal,
    /// The meshlets to draw now, which all have the same `alpha_class`.
    pub(crate) batch: Vec<QueuedMeshlet>,
    pub(crate) alpha_class: AlphaClass,
}

impl FrontToBack {
    pub(crate) fn begin(&mut self, region: &Region, sources: &[Candidates]) -> Result<(), TooDense> {
        self.candidates.clear();
        self.candidate_order.clear();
        self.meshlets.clear();
        self.meshlet_order.clear();
        self.instances.clear();
        let mut meshlet_count = 0;
        for candidate in sources.iter().flat_map(|source| source.of_cell(region.cell)) {
            if let Some(pixels) = candidate.pixels.within(region) {
                self.candidate_order.push(SortKey::new(
                    candidate.alpha_class,
                    candidate.nearest,
                    self.candidates.len(),
                ));
                self.candidates.push((Candidate { pixels, ..candidate.clone() }, meshlet_count as u32));
                meshlet_count += candidate.meshlets.len() as u64;
            }
        }
        self.candidate_order.sort_unstable();
        self.primitive_table.reserve(meshlet_count)
    }

    /// Whether nothing is left for another batch.
    pub(crate) fn is_finished(&self) -> bool {
        self.candidate_order.is_empty() && self.meshlet_order.is_empty()
    }

    /// Replaces the batch with the next. It is empty once everything has been drawn or culled.
    #[simd]
    pub(crate) fn next_batch<S: Simd>(&mut self, simd: S, context: &CullContext, counts: &mut GeometryCounts) {
        self.batch.clear();
        let mut area_left = i64::from(COVERINGS_PER_BATCH * context.region.size.element_product());
        while self.batch.len() < MESHLETS_PER_BATCH && area_left > 0 {
            let (candidate, meshlet) = (self.candidate_order.last().copied(), self.meshlet_order.peek().copied());
            let fits_batch = |key: &SortKey| self.batch.is_empty() || key.alpha_class() == self.alpha_class;
            let Some(key) = candidate.max(meshlet).filter(fits_batch) else { break };
            self.alpha_class = key.alpha_class();
            let ready = if candidate > meshlet {
                self.candidate_order.pop();
                if let Some(soon) = self.candidate_order.iter().nth_back(CANDIDATES_AHEAD) {
                    prefetch(simd, &self.candidates[soon.index()]);
                }
                self.expand(simd, context, key.index(), counts)
            } else {
                self.meshlet_order.pop();
                let meshlet = self.meshlets[key.index()];
                let is_hidden = context.occluders.occludes(simd, meshlet.pixels, key.nearest());
                counts.hidden += u64::from(meshlet.primitives) * u64::from(is_hidden);
                if self.journal.is_open() && is_hidden {
                    self.journal.note(Event::Hidden(
                        self.instances[meshlet.instance as usize].part,
                        meshlet.index..meshlet.index + 1,
                    ));
                }
                Some(meshlet).filter(|_| !is_hidden)
            };
            let Some(meshlet) = ready else { continue };
            let part = self.instances[meshlet.instance as usize].part;
            self.primitive_table.insert(meshlet.first_id, PrimitiveId { part, index: meshlet.first_primitive });
            // Transparent surfaces hide nothing, so their batches need not be short.
            if self.alpha_class != AlphaClass::Transparent {
                area_left -= i64::from(meshlet.pixels.size().element_product());
            }
            self.batch.push(meshlet);
        }
    }

    /// Queues those of a candidate's meshlets that may be seen. A lone meshlet is next in order, so it is returned instead.
    #[simd]
    fn expand<S: Simd>(
        &mut self,
        simd: S,
        context: &CullContext,
        index: usize,
        counts: &mut GeometryCounts,
    ) -> Option<QueuedMeshlet> {
        let (candidate, first_number) = &self.candidates[index];
        if context.occluders.occludes(simd, candidate.pixels, candidate.nearest) {
            counts.hidden += u64::from(candidate.primitives);
            self.journal.note(Event::Hidden(candidate.part, candidate.meshlets.clone()));
            return None;
        }
        let draw = context.pass.snapshot.draw(candidate.part);
        let meshlets = Meshlets::of(draw.mesh);
        let instance = self.instances.len();
        self.instances.push(DrawInstance::new(context.pass, &draw, candidate));
        let queued = |index: u32, pixels: PixelRect| {
            let slots = &meshlets.list[index as usize].primitives;
            let first_id = VisibilityId::first_of(first_number + index - candidate.meshlets.start);
            let (first_primitive, primitives) = (slots.start, slots.len() as u32);
            QueuedMeshlet { instance: instance as u32, index, first_id, first_primitive, primitives, pixels }
        };
        if candidate.meshlets.len() == 1 {
            return Some(queued(candidate.meshlets.start, candidate.pixels));
        }
        let stroke_radius = floats(simd, context.pass.stroke_radius(meshlets.topology));
        for first in candidate.meshlets.clone().step_by(LANES) {
            let boxes = &meshlets.meshlet_boxes[first as usize / LANES];
            let boxes = ClipBoxes::transform(simd, boxes, &self.instances[instance].clip_from_mesh);
            let visible = boxes.frustum_cull(
                context.pass,
                context.region,
                (candidate.meshlets.end - first) as usize,
                stroke_radius,
            );
            for lane in set_bits(visible.lanes).map(|lane| lane % LANES) {
                self.meshlet_order.push(SortKey::new(
                    candidate.alpha_class,
                    visible.nearest[lane],
                    self.meshlets.len(),
                ));
                self.meshlets.push(queued(first + lane as u32, visible.pixels(lane)));
            }
        }
        None
    }
}
