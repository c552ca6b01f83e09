//! The loop over a batch's meshlets: transform each one, cull its triangles, and set up and bin those that are left.
//!
//! Triangles from several meshlets wait in a queue for each size class until 16 are together, so set-up has no idle lanes.

use fearless_simd_macros::simd;
use glam::{Mat4, Vec4};
use rastile_math::{grid::set_bits, simd::*};
use rastile_scene::{
    Topology,
    prepared::{AlphaClass, MESHLET_SIZE, Meshlet, Meshlets, packed_triangle},
};

use crate::{
    bins::{
        entries::Bins,
        large, micro,
        setup::Setup,
        size_class::{SizeClass, SizeQueues},
        small,
    },
    census::{Event, Fate, Journal},
    counts::GeometryCounts,
    cull::{
        front_to_back::{CullContext, DrawInstance, FrontToBack, QueuedMeshlet},
        hi_z::Occluders,
        triangles::{BYTE_SPAN, TriangleCuller},
    },
    pass::Pass,
    region::Region,
    transform::{
        clip::{self, Polygon},
        strokes::{self, Faces, Quads},
        vertices::{CLIPPED, Extent, SLOT_SHIFT, SLOTS, SampleBoxes, VertexCache, Vertices, doubled_area, to_clip},
    },
    visibility_id::VisibilityId,
};

/// How many of the vertex cache's slots the meshlets take in turn.
const MESHLET_SLOTS: usize = SLOTS - 1;
/// The cache's last slot, which holds what is left of a clipped triangle.
const CLIP_SLOT: usize = MESHLET_SLOTS;

#[derive(Default)]
pub(crate) struct GeometryStage {
    cache: VertexCache,
    queues: SizeQueues,
    spare_entries: LaneQueue<3>,
    pub(crate) bins: Bins,
    pub(crate) counts: GeometryCounts,
    pub(crate) journal: Journal,
}

/// What stays the same through a batch.
struct MeshletBatch<'a> {
    pass: &'a Pass<'a>,
    region: &'a Region,
    occluders: &'a Occluders<'a>,
    order: &'a FrontToBack,
}

/// The meshlet that is being binned.
struct Current<'a> {
    meshlets: &'a Meshlets,
    instance: &'a DrawInstance,
    meshlet: &'a Meshlet,
    /// Its position in its mesh.
    index: usize,
    /// The rows of the matrix from the mesh to clip space.
    rows: Mat4,
    /// Its slot in the vertex cache.
    slot: usize,
}

impl MeshletBatch<'_> {
    /// Meshlets are drawn in no order that the CPU could foresee, and a large mesh does not fit its cache.
    #[inline(always)]
    fn prefetch<S: Simd>(&self, simd: S, queued: &QueuedMeshlet) {
        let meshlets = self.pass.snapshot.meshlets(self.order.instances[queued.instance as usize].part);
        let meshlet = &meshlets.list[queued.index as usize];
        prefetch_all(simd, meshlets.positions_of(meshlet));
        if queued.pixels.size().max_element() <= BYTE_SPAN as u32 {
            prefetch_all(simd, meshlets.corner_bytes.get(queued.index as usize).map_or(&[], |bytes| bytes));
        }
        for vector in 0..MESHLET_SIZE / LANES {
            prefetch(
                simd,
                meshlets.triangles.as_ptr().wrapping_add(meshlet.primitives.start as usize / LANES + vector),
            );
        }
    }
}

impl GeometryStage {
    #[simd]
    pub(crate) fn bin_batch<S: Simd, const N: usize>(&mut self, simd: S, context: CullContext, order: &FrontToBack) {
        let batch = &MeshletBatch { pass: context.pass, region: context.region, occluders: context.occluders, order };
        self.bins.clear(order.alpha_class);
        for cacheful in order.batch.chunks(MESHLET_SLOTS) {
            for (slot, queued) in cacheful.iter().enumerate() {
                if let Some(next) = cacheful.get(slot + 1) {
                    batch.prefetch(simd, next);
                }
                let instance = &order.instances[queued.instance as usize];
                let meshlets = batch.pass.snapshot.meshlets(instance.part);
                let index = queued.index as usize;
                let rows = instance.clip_from_mesh.transpose();
                let current = Current { meshlets, instance, meshlet: &meshlets.list[index], index, rows, slot };
                self.cache.first_ids[slot] = queued.first_id.0;
                self.bins.is_alpha_tested |= instance.is_alpha_tested;
                match meshlets.topology {
                    Topology::Triangles => self.add_triangles::<S, N>(simd, batch, &current),
                    Topology::Lines | Topology::Points => self.add_strokes::<S, N>(simd, batch, &current),
                }
                self.drain_queues::<S, N>(simd, batch, LANES);
            }
            // The cache's slots are about to be used again, so even fewer than 16 triangles must go.
            self.drain_queues::<S, N>(simd, batch, 1);
        }
        micro::finish::<S, N>(simd, &mut self.bins);
        let hi_z = Some(batch.occluders.hi_z).filter(|_| batch.pass.culling);
        small::finish(simd, hi_z, &mut self.spare_entries, &mut self.bins);
        self.counts.bin_entries += self.bins.entry_count() as u64;
    }

    #[inline(always)]
    fn add_triangles<S: Simd, const N: usize>(&mut self, simd: S, batch: &MeshletBatch, current: &Current) {
        let &Current { meshlets, meshlet, slot, .. } = current;
        let count = meshlet.primitives.len() as u64;
        let extent =
            self.cache.project::<S, N>(simd, slot, meshlets.positions_of(meshlet), &current.rows, batch.region);
        // The vertices bound the meshlet more tightly than its box did, so it is culled once more.
        match extent {
            None => self.clip::<S, N>(simd, batch, current),
            Some(_) if !batch.pass.culling => {}
            Some(Extent { pixels: None, .. }) => return self.note_transformed(current, count),
            Some(Extent { pixels: Some(pixels), nearest, .. }) if batch.occluders.occludes(simd, pixels, nearest) => {
                self.journal.note(Event::Hidden(current.instance.part, current.index as u32..current.index as u32 + 1));
                return self.counts.hidden += count;
            }
            Some(_) => {}
        }
        self.note_transformed(current, count);
        let culler =
            TriangleCuller { cache: &self.cache, region: *batch.region, slot, area_sign: current.instance.area_sign };
        let (triangles, corner_bytes) = (meshlets.triangles_of(meshlet), &meshlets.corner_bytes[current.index]);
        self.counts.facing_away += match extent
            .filter(|extent| batch.pass.culling && TriangleCuller::fits_16_bits::<N>(extent))
        {
            Some(extent) => culler.cull_in_16_bits::<S, N>(simd, triangles, corner_bytes, &extent, &mut self.queues),
            None => culler.cull::<S, N>(simd, triangles, &mut self.queues),
        };
    }

    /// Clips and bins those of a meshlet's triangles that have a corner behind the near plane or past the guard band.
    #[simd]
    #[inline(never)]
    fn clip<S: Simd, const N: usize>(&mut self, simd: S, batch: &MeshletBatch, current: &Current) {
        const VECTORS: usize = MESHLET_SIZE / LANES;
        let planes = clip::planes_of(batch.region);
        let (mut points, mut outcodes) = ([[[0.0; 4]; LANES]; VECTORS], [[0; LANES]; VECTORS]);
        for (vector, positions) in current.meshlets.positions_of(current.meshlet).iter().enumerate() {
            let clip = to_clip(Vec3s::load(simd, positions), &current.rows);
            scatter_float4s(clip, |lane, point| points[vector][lane] = point);
            outcodes[vector] = clip::outcodes(clip, &planes).to_array();
        }
        for triangles in current.meshlets.triangles_of(current.meshlet) {
            let [a, b, c] = self.cache.corners(triangles.load(simd) | (current.slot << SLOT_SHIFT) as i32);
            for lane in set_bits(a.depth.max(b.depth).max(c.depth).simd_eq(CLIPPED).bits()) {
                let (corners, number) = packed_triangle::unpack(triangles[lane]);
                if corners.iter().fold(!0, |shared, &corner| shared & outcodes.as_flattened()[corner]) == 0 {
                    self.counts.clipped += 1;
                    self.cache.first_ids[CLIP_SLOT] = self.cache.first_ids[current.slot] + number as i32;
                    self.journal.note(Event::Binned(VisibilityId(self.cache.first_ids[CLIP_SLOT]), Fate::Clipped));
                    let polygon = Polygon::clip(corners.map(|corner| Vec4::from(points.as_flattened()[corner])));
                    self.bin_polygon::<S, N>(simd, batch, &polygon, current.instance.area_sign);
                }
            }
        }
    }

    /// Bins a polygon as a fan of triangles. They skip the queues and are binned as large, since the next polygon needs the slot.
    #[inline(always)]
    fn bin_polygon<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        batch: &MeshletBatch,
        polygon: &Polygon,
        area_sign: f32,
    ) {
        self.cache.store(CLIP_SLOT, 0, Vertices::snap::<N>(Vec3s::load(simd, &polygon.corners), batch.region));
        // Lane n is the triangle of corners 0, n + 1 and n + 2.
        let fan = LANE_INDEX.load(simd) * packed_triangle::pack([0, 1, 1], 0) + packed_triangle::pack([0, 1, 2], 0);
        let fan = fan | (CLIP_SLOT << SLOT_SHIFT) as i32;
        let corners = self.cache.corners(fan);
        let area = doubled_area(&corners);
        let in_region = SampleBoxes::around(&corners).within::<N>(batch.region).hold_a_sample();
        let drawn = area.simd_ne(0.0) & (area * area_sign).simd_ge(0.0) & in_region;
        self.bin_large::<S, N>(fan, drawn & first_lanes(simd, polygon.count.saturating_sub(2)), batch);
    }

    /// Turns a meshlet's lines or points into quads, 16 at a time, and bins those.
    #[simd]
    #[inline(never)]
    fn add_strokes<S: Simd, const N: usize>(&mut self, simd: S, batch: &MeshletBatch, current: &Current) {
        let &Current { meshlets, meshlet, instance, slot, .. } = current;
        let radius = batch.pass.stroke_radius(meshlets.topology);
        let is_opaque = self.bins.alpha_class == AlphaClass::Opaque;
        let is_micro_point = meshlets.topology == Topology::Points
            && radius <= micro::GREATEST_RADIUS
            && is_opaque
            && meshlets.radii.is_empty();
        let draw = batch.pass.snapshot.draw(instance.part);
        let side_drawn = batch.pass.side_drawn(&draw);
        let pixels_per_unit = if meshlets.radii.is_empty() { 0.0 } else { batch.pass.pixels_per_unit(&draw) };
        let faces = Faces { view: batch.pass.view, mesh_from_clip: instance.mesh_from_clip, side_drawn, radius };
        for (vector, ends) in meshlets.positions_of(meshlet).chunks(meshlets.topology.corners()).enumerate() {
            let start = Vec3s::load(simd, &ends[0]);
            let mut quads = match ends.get(1) {
                Some(end) => strokes::along_lines([start, Vec3s::load(simd, end)], &current.rows, radius),
                None => match meshlets.radii.get(meshlet.positions.start as usize + vector) {
                    Some(own) => {
                        strokes::around_points(start, &current.rows, radius, Some(own.load(simd) * pixels_per_unit))
                    }
                    None => strokes::around_points(start, &current.rows, radius, None),
                },
            };
            if let Some(normals) = meshlets.edge_faces.get(meshlet.primitives.start as usize / LANES + vector) {
                quads.cull_and_bias_by_faces(start, normals, &faces);
            }
            quads.live &= first_lanes(simd, meshlet.primitives.len() - vector * LANES);
            if !quads.live.any_true() {
                continue;
            }
            if is_micro_point {
                self.add_squares::<S, N>(batch, &quads, self.cache.first_ids[slot] + (vector * LANES) as i32);
            } else {
                self.add_quads::<S, N>(batch, &quads, slot, vector);
            }
        }
        self.note_transformed(current, 2 * meshlet.primitives.len() as u64);
    }

    #[inline(always)]
    fn add_squares<S: Simd, const N: usize>(&mut self, batch: &MeshletBatch, quads: &Quads<S>, first_id: i32) {
        let [first, _, last, _] = quads.corners;
        let (first, last) = (Vertices::snap::<N>(first, batch.region), Vertices::snap::<N>(last, batch.region));
        let boxes = SampleBoxes { first: first.next_sample, end: last.next_sample }.within::<N>(batch.region);
        let live = quads.live & boxes.hold_a_sample();
        self.counts.micro += 2 * u64::from(live.bits().count_ones());
        let ids = LANE_INDEX.load(live.token()) + first_id;
        if self.journal.is_open() {
            self.note_binned(ids.to_array(), live.bits(), Fate::Micro);
        }
        micro::bin_squares::<S, N>(boxes, first.depth, ids, live, &mut self.bins);
    }

    #[inline(always)]
    fn add_quads<S: Simd, const N: usize>(
        &mut self,
        batch: &MeshletBatch,
        quads: &Quads<S>,
        slot: usize,
        vector: usize,
    ) {
        for (index, &corner) in quads.corners.iter().enumerate() {
            self.cache.store(slot, quads.corners.len() * vector + index, Vertices::snap::<N>(corner, batch.region));
        }
        let [first, second] = strokes::triangles(vector, quads.live);
        let culler = TriangleCuller { cache: &self.cache, region: *batch.region, slot, area_sign: 0.0 };
        culler.cull::<S, N>(first.simd, &[first.into(), second.into()], &mut self.queues);
    }

    /// Sets up and bins 16 triangles at a time, for as long as a queue holds at least `least`.
    #[inline(always)]
    fn drain_queues<S: Simd, const N: usize>(&mut self, simd: S, batch: &MeshletBatch, least: usize) {
        self.queues.sort::<S, N>(simd, self.bins.alpha_class == AlphaClass::Opaque, least);
        for class in SizeClass::ALL {
            while self.queues.by_class[class as usize].len() >= least {
                let ([triangles], live) = self.queues.by_class[class as usize].pop(simd);
                let (counter, fate) = match class {
                    SizeClass::SmallestMicro | SizeClass::Micro => {
                        self.bin_micro::<S, N>(triangles, live, batch);
                        (&mut self.counts.micro, Fate::Micro)
                    }
                    SizeClass::Small => {
                        self.bin_small::<S, N>(triangles, live, batch);
                        (&mut self.counts.small, Fate::Small)
                    }
                    SizeClass::Large => {
                        self.bin_large::<S, N>(triangles, live, batch);
                        (&mut self.counts.large, Fate::Large)
                    }
                };
                *counter += u64::from(live.bits().count_ones());
                if self.journal.is_open() {
                    self.note_binned(self.cache.ids(triangles).to_array(), live.bits(), fate);
                }
            }
        }
    }

    #[inline(always)]
    fn note_transformed(&mut self, current: &Current, triangles: u64) {
        self.counts.transformed += triangles;
        self.journal.note(Event::Transformed(current.instance.part, current.index as u32, current.instance.area_sign));
    }

    #[cold]
    fn note_binned(&mut self, ids: [i32; LANES], live: impl Into<u64>, fate: Fate) {
        set_bits(live.into()).for_each(|lane| self.journal.note(Event::Binned(VisibilityId(ids[lane]), fate)));
    }

    #[simd]
    #[inline(never)]
    fn bin_micro<S: Simd, const N: usize>(&mut self, triangles: I32s<S>, live: Mask<S>, batch: &MeshletBatch) {
        micro::bin::<S, N>(&Setup::new::<N>(batch.pass, batch.region, &self.cache, triangles, live), &mut self.bins);
    }

    #[simd]
    #[inline(never)]
    fn bin_small<S: Simd, const N: usize>(&mut self, triangles: I32s<S>, live: Mask<S>, batch: &MeshletBatch) {
        small::bin::<S, N>(&Setup::new::<N>(batch.pass, batch.region, &self.cache, triangles, live), &mut self.bins);
    }

    #[simd]
    #[inline(never)]
    fn bin_large<S: Simd, const N: usize>(&mut self, triangles: I32s<S>, live: Mask<S>, batch: &MeshletBatch) {
        let setup = Setup::new::<N>(batch.pass, batch.region, &self.cache, triangles, live);
        large::bin(&setup, batch.occluders.hi_z, &batch.order.primitive_table, &mut self.bins);
    }
}
