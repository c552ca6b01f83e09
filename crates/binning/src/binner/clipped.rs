//! The way into the bins for triangles that must be clipped.

use fearless_simd_macros::simd;
use glam::Vec4;
use rastile_math::{grid::set_bits, simd::*};
use rastile_scene::prepared::corners;

use super::{CLIP_SLOT, Current, Wave, Workspace};
use crate::{
    classify::{CellBoxes, doubled_area},
    clip::{self, Polygon},
    vertices::{CLIPPED, SLOT_SHIFT, Vertices, to_clip},
};

impl Workspace {
    /// Clips and bins those of a cluster's triangles that have a corner behind the near plane or past the guard band.
    #[simd]
    #[inline(never)]
    pub(super) fn clip<S: Simd, const N: usize>(&mut self, simd: S, wave: &Wave, current: &Current) {
        const BATCHES: usize = corners::LIMIT / LANES;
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
                let (corners, number) = corners::unpack(triangles[lane]);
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
        let fan = LANE_INDEX.load(simd) * corners::pack([0, 1, 1], 0) + corners::pack([0, 1, 2], 0);
        let fan = fan | (CLIP_SLOT << SLOT_SHIFT) as i32;
        let corners = self.table.corners(fan);
        let area = doubled_area(&corners);
        let in_region = CellBoxes::around(&corners).within::<N>(wave.region).hold_a_sample();
        let drawn = area.simd_ne(0.0) & (area * area_sign).simd_ge(0.0) & in_region;
        self.bin_large::<S, N>(fan, drawn & first_lanes(simd, polygon.count.saturating_sub(2)), wave, 0);
    }
}
