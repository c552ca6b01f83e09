//! One region's way from its candidates to filled bins, a wave at a time.

mod clipped;
mod stroked;

use fearless_simd_macros::simd;
use glam::Mat4;
use rastile_math::{grid::Samples, simd::*};
use rastile_scene::{
    Mesh, Topology,
    prepared::{Cluster, Coat, corners},
};

use crate::{
    Bins, Candidates, GeometryCounts, Occluders, Pass, Region, Roster, TooDense,
    classify::{Queues, Sieve, SizeClass},
    large, micro,
    setup::Setup,
    small,
    vertices::{Extent, SLOTS, VertexTable},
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
    pub fn begin(&mut self, region: Region, sources: &[Candidates]) -> Result<(), TooDense> {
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
    fn sieve<'t>(&self, table: &'t VertexTable, slot: usize, area_sign: f32) -> Sieve<'t> {
        Sieve { table, region: *self.region, slot, area_sign }
    }

    /// Clusters are drawn in no order that the CPU could foresee, and a large mesh does not fit its cache.
    #[inline(always)]
    fn prefetch<S: Simd>(&self, simd: S, opened: &Opened) {
        let clusters = self.pass.snapshot.mesh(self.waves.placed[opened.placed as usize].part).clusters();
        let cluster = &clusters.list[opened.cluster as usize];
        prefetch_all(simd, clusters.positions_of(cluster));
        for batch in 0..corners::LIMIT / LANES {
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
                self.bins.has_holes |= placed.has_holes;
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
        let extent =
            self.table.project::<S, N>(simd, current.slot, clusters.positions_of(cluster), &current.rows, wave.region);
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
        let sieve = wave.sieve(&self.table, current.slot, current.placed.area_sign);
        self.counts.facing_away += match extent.and_then(|extent| extent.compact_from).filter(|_| wave.pass.culling) {
            Some(least_cell) => sieve.sift_compact::<S, N>(simd, triangles, least_cell, &mut self.queues),
            None => sieve.sift::<S, N>(simd, triangles, &mut self.queues),
        };
    }

    /// Sets up and bins batches for as long as a queue holds at least `least` triangles.
    #[inline(always)]
    fn drain_queues<S: Simd, const N: usize>(&mut self, simd: S, wave: &Wave, least: usize) {
        self.queues.sort::<S, N>(simd, self.bins.coat == Coat::Opaque, least);
        for class in SizeClass::ALL {
            while self.queues.by_class[class as usize].len() >= least {
                let ([triangles], live) = self.queues.by_class[class as usize].pop(simd);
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
}
