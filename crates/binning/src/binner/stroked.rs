//! The way into the bins for lines and points.

use fearless_simd_macros::simd;
use rastile_math::simd::*;
use rastile_scene::{Topology, prepared::Coat};

use super::{Current, Wave, Workspace};
use crate::{
    classify::CellBoxes,
    micro,
    strokes::{self, Faces, Quads},
    vertices::Vertices,
};

impl Workspace {
    #[simd]
    #[inline(never)]
    pub(super) fn add_strokes<S: Simd, const N: usize>(&mut self, simd: S, wave: &Wave, current: &Current) {
        let (mesh, cluster) = (current.mesh, current.cluster);
        let (positions, radius) = (mesh.clusters().positions_of(cluster), wave.pass.stroke_radius(mesh.topology()));
        let is_small_point =
            mesh.topology() == Topology::Points && radius <= micro::GREATEST_RADIUS && self.bins.coat == Coat::Opaque;
        let side_drawn = wave.pass.side_drawn(&wave.pass.snapshot.draw(current.placed.part));
        let faces = Faces { view: wave.pass.view, mesh_from_clip: current.placed.mesh_from_clip, side_drawn, radius };
        for (batch, ends) in positions.chunks(mesh.topology().corners()).enumerate() {
            let start = Vec3s::load(simd, &ends[0]);
            let mut quads = match ends.get(1) {
                Some(end) => strokes::along_lines([start, Vec3s::load(simd, end)], &current.rows, radius),
                None => strokes::around_points(start, &current.rows, radius),
            };
            if let Some(normals) = mesh.edge_faces().get(cluster.primitives.start as usize / LANES + batch) {
                quads.lie_on_faces(start, normals, &faces);
            }
            quads.live &= first_lanes(simd, cluster.primitives.len() - batch * LANES);
            if !quads.live.any_true() {
                continue;
            }
            if is_small_point {
                self.add_squares::<S, N>(wave, &quads, self.table.first_keys[current.slot] + (batch * LANES) as i32);
            } else {
                self.add_quads::<S, N>(wave, &quads, current.slot, batch);
            }
        }
        self.counts.transformed += 2 * cluster.primitives.len() as u64;
    }

    #[inline(always)]
    fn add_squares<S: Simd, const N: usize>(&mut self, wave: &Wave, quads: &Quads<S>, first_key: i32) {
        let [first, _, last, _] = quads.corners;
        let first = Vertices::snap::<N>([first.x, first.y], first.z, wave.region);
        let end = Vertices::snap::<N>([last.x, last.y], last.z, wave.region).cell;
        let cells = CellBoxes { first: first.cell, end }.within::<N>(wave.region);
        let (live, keys) = (quads.live & cells.hold_a_sample(), LANE_INDEX.load(last.x.simd) + first_key);
        self.counts.micro += 2 * u64::from(live.bits().count_ones());
        micro::bin_squares::<S, N>(cells, first.nearness, keys, live, &mut self.bins);
    }

    #[inline(always)]
    fn add_quads<S: Simd, const N: usize>(&mut self, wave: &Wave, quads: &Quads<S>, slot: usize, batch: usize) {
        for (index, corner) in quads.corners.iter().enumerate() {
            let vertices = Vertices::snap::<N>([corner.x, corner.y], corner.z, wave.region);
            self.table.store(slot, quads.corners.len() * batch + index, vertices);
        }
        let ([first, second], simd) = (strokes::triangles(batch, quads.live), quads.live.token());
        wave.sieve(&self.table, slot, 0.0).sift::<S, N>(simd, &[first.into(), second.into()], &mut self.queues);
    }
}
