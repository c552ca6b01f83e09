//! One region's way from its candidates to filled bins, a wave at a time.

use fearless_simd_macros::simd;
use glam::{Mat4, Vec4};
use rastile_math::{
    grid::{Samples, set_bits},
    simd::*,
};
use rastile_scene::{
    Mesh, Topology, prepared::{Cluster, Coat, Corners},
};

use crate::{
    Bins, Candidates, GeometryCounts, Occluders, Pass, Region, Roster, TooManyClusters,
    classify::{CellBoxes, Classifier, Queues, SizeClass, doubled_area},
    clip::{self, Polygon},
    large, micro,
    setup::Setup,
    small, strokes,
    vertices::{CLIPPED, Extent, SLOT_SHIFT, SLOTS, VertexTable, Vertices, to_clip},
    waves::{Opened, Placed, Waves},
};

/// The slot that holds what is left of a clipped triangle. Clusters take the others in turn.
const CLIP_SLOT: usize = SLOTS - 1;

/// A thread's working memory for binning regions.
///
/// After [`begin`](Self::begin), call [`cull_wave`](Self::cull_wave) and [`bin_wave`](Self::bin_wave) in turn, and
/// rasterize the [`bins`](Self::bins) after each, until the first returns `false`.
#[derive(Default)]
pub struct Binner {
    region: Region,
    waves: Waves,
    workspace: Workspace,
}

#[derive(Default)]
struct Workspace {
    table: VertexTable,
    queues: Queues,
    spare_entries: LaneQueue<3>,
    bins: Bins,
    counts: GeometryCounts,
}

impl Binner {
    /// Starts on a region. `sources` are the candidates of each run of objects, in the scene's order.
    pub fn begin(&mut self, region: Region, sources: &[Candidates]) -> Result<(), TooManyClusters> {
        (self.region, self.workspace.counts) = (region, GeometryCounts::default());
        self.waves.begin(&region, sources)
    }

    /// Chooses the nearest clusters that are not hidden. Returns `false` if there are none left.
    pub fn cull_wave(&mut self, pass: &Pass, occluders: &Occluders) -> bool {
        let counts = &mut self.workspace.counts;
        dispatch!(pass.simd.token(), simd => self.waves.advance(simd, pass, &self.region, occluders, counts));
        !self.waves.wave.is_empty()
    }

    /// Transforms, clips and sets up those clusters' triangles, and replaces the bins with theirs.
    pub fn bin_wave(&mut self, pass: &Pass, occluders: &Occluders) {
        let wave = Wave { pass, region: &self.region, occluders, waves: &self.waves };
        dispatch!(pass.simd.token(), simd => match pass.samples {
            Samples::One => self.workspace.bin_wave::<_, 1>(simd, &wave),
            Samples::Four => self.workspace.bin_wave::<_, 4>(simd, &wave),
        });
    }

    /// The last wave's bins.
    pub fn bins(&self) -> &Bins {
        &self.workspace.bins
    }

    /// Whether the last wave was the final one.
    pub fn is_finished(&self) -> bool {
        self.waves.is_finished()
    }

    /// The primitives behind the keys of every wave so far.
    pub fn roster(&self) -> &Roster {
        &self.waves.roster
    }

    /// What has become of the region's geometry so far.
    pub fn counts(&self) -> GeometryCounts {
        self.workspace.counts
    }
}

/// What stays the same through a wave.
struct Wave<'a> {
    pass: &'a Pass<'a>,
    region: &'a Region,
    occluders: &'a Occluders<'a>,
    waves: &'a Waves,
}

impl Wave<'_> {
    #[inline(always)]
    fn classifier<'t>(&self, table: &'t VertexTable, slot: usize, area_sign: f32) -> Classifier<'t> {
        Classifier { table, region: *self.region, slot, area_sign, is_opaque: self.waves.coat == Coat::Opaque }
    }

    /// Clusters are drawn in no order that the CPU could foresee, and a large mesh does not fit its cache.
    #[inline(always)]
    fn prefetch<S: Simd>(&self, simd: S, opened: &Opened) {
        let clusters = self.pass.snapshot.mesh(self.waves.placed[opened.placed as usize].part).clusters();
        let cluster = &clusters.list[opened.cluster as usize];
        prefetch_all(simd, clusters.positions_of(cluster));
        for batch in 0..Corners::LIMIT / LANES {
            prefetch(simd, clusters.triangles.as_ptr().wrapping_add(cluster.primitives.start as usize / LANES + batch));
        }
    }
}

/// The cluster that is being binned.
struct Current<'a> {
    mesh: &'a Mesh,
    placed: &'a Placed,
    cluster: &'a Cluster,
    /// The rows of the matrix from the mesh to clip space.
    rows: Mat4,
    slot: usize,
}

impl Workspace {
    #[simd]
    fn bin_wave<S: Simd, const N: usize>(&mut self, simd: S, wave: &Wave) {
        self.bins.clear(wave.waves.coat);
        for clusters in wave.waves.wave.chunks(CLIP_SLOT) {
            for (slot, opened) in clusters.iter().enumerate() {
                if let Some(next) = clusters.get(slot + 1) {
                    wave.prefetch(simd, next);
                }
                let placed = &wave.waves.placed[opened.placed as usize];
                let mesh = wave.pass.snapshot.mesh(placed.part);
 let cluster = &mesh.clusters().list[opened.cluster as usize];
                let current = Current { mesh, placed, cluster, rows: placed.clip_from_mesh.transpose(), slot };
                self.table.first_keys[slot] = opened.first_key;
                match mesh.topology() {
                    Topology::Triangles => self.add_triangles::<S, N>(simd, wave, &current),
                    Topology::Lines | Topology::Points => self.add_strokes::<S, N>(simd, wave, &current),
                }
                self.drain_queues::<S, N>(simd, wave, LANES);
            }
            // The slots are about to be used again, so even batches that are not full must go.
            self.drain_queues::<S, N>(simd, wave, 1);
        }
        micro::finish::<S, N>(simd, &mut self.bins);
        small::finish(
            simd,
            Some(wave.occluders.summary).filter(|_| wave.pass.culling),
            &mut self.spare_entries,
            &mut self.bins,
        );
        self.counts.bin_entries += self.bins.entry_count() as u64;
    }

    #[inline(always)]
    fn add_triangles<S: Simd, const N: usize>(&mut self, simd: S, wave: &Wave, current: &Current) {
        let (clusters, cluster) = (current.mesh.clusters(), current.cluster);
        let triangles = clusters.triangles_of(cluster);
        let extent = self.table.project::<S, N>(simd, current.slot, clusters.positions_of(cluster), &current.rows, wave.region);
        match extent {
            None => self.clip::<S, N>(simd, wave, current),
            Some(_) if !wave.pass.culling => {}
            Some(Extent { pixels: None, .. }) => return self.counts.transformed += cluster.primitives.len() as u64,
            Some(Extent { pixels: Some(pixels), nearest, .. }) if wave.occluders.hide(simd, pixels, nearest) => {
                return self.counts.hidden += cluster.primitives.len() as u64;
            }
            Some(_) => {}
        }
        self.counts.transformed += cluster.primitives.len() as u64;
        let classifier = wave.classifier(&self.table, current.slot, current.placed.area_sign);
        self.counts.facing_away += match extent.and_then(|extent| extent.compact_from).filter(|_| wave.pass.culling) {
            Some(least_cell) => classifier.sort_compact::<S, N>(simd, triangles, least_cell, &mut self.queues),
            None => classifier.sort::<S, N>(simd, triangles, &mut self.queues),
        };
    }

/// Sets up and bins batches for as long as a queue holds at least `least` triangles.
    #[inline(always)]
    fn drain_queues<S: Simd, const N: usize>(&mut self, simd: S, wave: &Wave, least: usize) {
        for class in SizeClass::ALL {
            while self.queues[class as usize].len() >= least {
                let ([triangles], live) = self.queues[class as usize].pop(simd);
                let count = u64::from(live.bits().count_ones());
                match class {
                    SizeClass::Speck | SizeClass::Micro => self.bin_micro::<S, N>(triangles, live, wave, count),
                    SizeClass::Small => self.bin_small::<S, N>(triangles, live, wave, count),
                    SizeClass::Large => self.bin_large::<S, N>(triangles, live, wave, count),
                }
            }
        }
    }

    #[simd]
    #[inline(never)]
    fn bin_micro<S: Simd, const N: usize>(&mut self, triangles: I32s<S>, live: Mask<S>, wave: &Wave, count: u64) {
        self.counts.micro += count;
        micro::bin::<S, N>(&Setup::new::<N>(wave.pass, wave.region, &self.table, triangles, live), &mut self.bins);
    }

    #[simd]
    #[inline(never)]
    fn bin_small<S: Simd, const N: usize>(&mut self, triangles: I32s<S>, live: Mask<S>, wave: &Wave, count: u64) {
        self.counts.small += count;
        small::bin::<S, N>(&Setup::new::<N>(wave.pass, wave.region, &self.table, triangles, live), &mut self.bins);
    }

    #[simd]
    #[inline(never)]
    fn bin_large<S: Simd, const N: usize>(&mut self, triangles: I32s<S>, live: Mask<S>, wave: &Wave, count: u64) {
        self.counts.large += count;
        let setup = Setup::new::<N>(wave.pass, wave.region, &self.table, triangles, live);
        large::bin(&setup, wave.occluders.summary, &wave.waves.roster, &mut self.bins);
    }

    /// Clips and bins those of a cluster's triangles that have a corner behind the near plane or past the guard band.
    #[simd]
    #[inline(never)]
    fn clip<S: Simd, const N: usize>(&mut self, simd: S, wave: &Wave, current: &Current) {
        const BATCHES: usize = Corners::LIMIT / LANES;
        let (clusters, planes) = (current.mesh.clusters(), clip::planes_of(wave.region));
        let (mut points, mut outcodes) = ([[[0.0; 4]; LANES]; BATCHES], [[0; LANES]; BATCHES]);
        for (batch, positions) in clusters.positions_of(current.cluster).iter().enumerate() {
            let clip = to_clip(Vec3s::load(simd, positions), &current.rows);
            scatter_quads(clip, |lane, point| points[batch][lane] = point);
            outcodes[batch] = clip::outcodes(clip, &planes).to_array();
        }
        for triangles in clusters.triangles_of(current.cluster) {
            let [a, b, c] = self.table.corners(triangles.load(simd) | (current.slot << SLOT_SHIFT) as i32);
            for lane in set_bits(a.nearness.max(b.nearness).max(c.nearness).simd_eq(CLIPPED).bits()) {
                let (corners, number) = Corners::unpack(triangles[lane]);
                if corners.iter().fold(!0, |shared, &corner| shared & outcodes.as_flattened()[corner]) == 0 {
                    self.counts.clipped += 1;
                    self.table.first_keys[CLIP_SLOT] = self.table.first_keys[current.slot] + number as i32;
                    let polygon = Polygon::clip(corners.map(|corner| Vec4::from(points.as_flattened()[corner])));
                    self.bin_polygon::<S, N>(simd, wave, &polygon, current.placed.area_sign);
                }
            }
        }
    }

    /// Bins a fan of triangles, all as large ones: the slot cannot wait for a batch to fill.
    #[inline(always)]
    fn bin_polygon<S: Simd, const N: usize>(&mut self, simd: S, wave: &Wave, polygon: &Polygon, area_sign: f32) {
        let screen = Vec3s::load(simd, &polygon.corners);
        self.table.store(CLIP_SLOT, 0, Vertices::snap::<N>([screen.x, screen.y], screen.z, wave.region));
        let fan = LANE_INDEX.load(simd) * Corners::pack([0, 1, 1], 0) + Corners::pack([0, 1, 2], 0);
        let fan = fan | (CLIP_SLOT << SLOT_SHIFT) as i32;
        let corners = self.table.corners(fan);
        let area = doubled_area(&corners);
        let in_region = CellBoxes::around(&corners).within::<N>(wave.region).hold_a_sample();
        let drawn = area.simd_ne(0.0) & (area * area_sign).simd_ge(0.0) & in_region;
        self.bin_large::<S, N>(fan, drawn & first_lanes(simd, polygon.count.saturating_sub(2)), wave, 0);
    }

    #[simd]
    #[inline(never)]
    fn add_strokes<S: Simd, const N: usize>(&mut self, simd: S, wave: &Wave, current: &Current) {
        let (mesh, cluster) = (current.mesh, current.cluster);
        let (positions, radius) = (mesh.clusters().positions_of(cluster), wave.pass.stroke_radius(mesh.topology()));
        let is_small_point =
            mesh.topology() == Topology::Points && radius <= micro::GREATEST_RADIUS && self.bins.coat == Coat::Opaque;
        for (batch, ends) in positions.chunks(mesh.topology().corners()).enumerate() {
            let start = Vec3s::load(simd, &ends[0]);
            let mut quads = match ends.get(1) {
                Some(end) => strokes::along_lines([start, Vec3s::load(simd, end)], &current.rows, radius),
                None => strokes::around_points(start, &current.rows, radius),
            };
            if let Some(normals) = mesh.edge_faces().get(cluster.primitives.start as usize / LANES + batch) {
                let (mesh_from_clip, side_drawn) = (current.placed.mesh_from_clip, wave.pass.side_drawn(&wave.pass.snapshot.draw(current.placed.part)));
                quads.lie_on_faces(
                    start,
                    normals,
                    &strokes::Faces { view: wave.pass.view, mesh_from_clip, side_drawn, radius },
                );
            }
            let live = quads.live & first_lanes(simd, cluster.primitives.len() - batch * LANES);
            if !live.any_true() {
                continue;
            }
            if is_small_point {
                let [first, _, last, _] = quads.corners;
                let first = Vertices::snap::<N>([first.x, first.y], first.z, wave.region);
                let end = Vertices::snap::<N>([last.x, last.y], last.z, wave.region).cell;
                let cells = CellBoxes { first: first.cell, end }.within::<N>(wave.region);
                let (live, first_key) = (live & cells.hold_a_sample(), self.table.first_keys[current.slot]);
                self.counts.micro += 2 * u64::from(live.bits().count_ones());
                let keys = LANE_INDEX.load(simd) + (first_key + (batch * LANES) as i32);
                micro::bin_squares::<S, N>(cells, first.nearness, keys, live, &mut self.bins);
                continue;
            }
            for (index, corner) in quads.corners.iter().enumerate() {
                let vertices = Vertices::snap::<N>([corner.x, corner.y], corner.z, wave.region);
                self.table.store(current.slot, 4 * batch + index, vertices);
            }
            let [first, second] = strokes::triangles(batch, live);
            wave.classifier(&self.table, current.slot, 0.0).sort::<S, N>(simd, &[first.into(), second.into()], &mut self.queues);
        }
        self.counts.transformed += 2 * cluster.primitives.len() as u64;
    }
}
