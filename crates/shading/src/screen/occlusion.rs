//! The finished ambient occlusion. It is smoothed and enlarged only among points at nearly the same distance, so it keeps to
//! its own side of every edge.

use fearless_simd_macros::simd;
use glam::{IVec2, UVec2};
use rastile_binning::Crop;
use rastile_math::{SimdLevel, View, simd::*};

use super::horizons::DistanceGrid;
use crate::packet::Packet;

/// Two neighbouring points lie on one surface if their distances differ by under this many times their spacing.
const STEEPEST_SLOPE: f32 = 8.0;

/// How much of the surroundings each point of a [`DistanceGrid`] sees.
#[derive(Default)]
pub struct OcclusionImage {
    step: u32,
    size: UVec2,
    /// The length of the distances' unit in the world.
    unit: f32,
    /// Each point's distance, and how open it is. A spare column and a spare row follow the points.
    points: Vec<[f32; 2]>,
}

impl OcclusionImage {
    /// Makes room for a grid. Returns its stale rows, and the distance between them.
    pub fn resize(&mut self, grid: &DistanceGrid, view: &View) -> (&mut [[f32; 2]], usize) {
        (self.step, self.size, self.unit) = (grid.step, grid.size, view.unit);
        let pitch = self.pitch();
        self.points.resize(pitch * (self.size.y as usize + 1), [0.0; 2]);
        (&mut self.points[..pitch * self.size.y as usize], pitch)
    }

    #[inline(always)]
    fn pitch(&self) -> usize {
        (self.size.x as usize + 1).next_multiple_of(LANES)
    }

    /// Fills row `y` with a blur of `open`, whose rows are `pitch` apart and have a margin of one point.
    pub fn smooth_row(
        level: SimdLevel,
        view: &View,
        grid: &DistanceGrid,
        (open, pitch): (&[f32], usize),
        y: usize,
        row: &mut [[f32; 2]],
    ) {
        dispatch!(level, simd => for (x, points) in (0..grid.size.x as usize).step_by(LANES).zip(row.as_chunks_mut::<LANES>().0) {
            let first = IVec2::new(x as i32, y as i32);
            let distance = grid.distances_from(simd, first);
            let over_gap = over_widest_gap(view, grid.step as f32, distance);
            let (mut sum, mut total) = (floats(simd, 0.0), floats(simd, 0.0));
            for (down, of_row) in [1.0, 2.0, 1.0].into_iter().enumerate() {
                for (right, of_column) in [1.0, 2.0, 1.0].into_iter().enumerate() {
                    let neighbour = grid.distances_from(simd, first + IVec2::new(right as i32, down as i32) - 1);
                    let weight = likeness(distance, neighbour, over_gap) * (of_row * of_column);
                    sum = weight.fma(F32s::from_slice(simd, &open[(y + down) * pitch + x + right..][..LANES]), sum);
                    total += weight;
                }
            }
            let (low, high) = distance.interleave(sum / total);
            *points = bytemuck::cast([low.to_array(), high.to_array()]);
        });
    }

    /// How open each pixel of a packet is.
    #[simd]
    #[inline(never)]
    pub(crate) fn at<S: Simd>(&self, simd: S, view: &View, crop: Crop, packet: &Packet) -> F32s<S> {
        /// If none of a pixel's four points is on its surface, they all count alike.
        const LEAST_LIKENESS: f32 = 1e-3;
        align_stack();
        let (step, pitch) = (self.step as f32, self.pitch());
        let focal = view.lens.focal * crop.scale / step;
        let center = (view.lens.center * crop.scale + crop.corner - 0.5 - (self.step / 2) as f32) / step;
        let x = packet.pixels.ray[0].load(simd).fma(focal.x, center.x).within(0.0, (self.size.x - 1) as f32);
        let y = packet.pixels.ray[1].load(simd).fma(focal.y, center.y).within(0.0, (self.size.y - 1) as f32);
        let firsts = Lanes::from((y.truncated() * pitch as i32 + x.truncated()) << 1);
        let mut pairs = [[&[0.0; 4]; LANES]; 2];
        for (lane, &first) in firsts.in_memory().iter().enumerate() {
            let rows = &self.points.as_flattened()[first as u32 as usize..][..2 * pitch + 4];
            for (pairs, pair) in pairs.iter_mut().zip([rows.first_chunk(), rows.last_chunk()]) {
                pairs[lane] = pair.expect("there is a spare column");
            }
        }
        let (distance, to_own_unit) = (packet.position[2].load(simd), self.unit / view.unit);
        let over_gap = over_widest_gap(view, step / crop.scale, distance);
        let (rightwards, downwards) = (x - x.floor(), y - y.floor());
        let (mut sum, mut total) = (floats(simd, 0.0), floats(simd, 0.0));
        for (pairs, of_row) in std::hint::black_box(&pairs).iter().zip([-downwards + 1.0, downwards]) {
            let [left, left_open, right, right_open] = gather_float4s(simd, |lane| pairs[lane]);
            for (neighbour, open, of_column) in [(left, left_open, -rightwards + 1.0), (right, right_open, rightwards)]
            {
                let weight =
                    (likeness(distance, neighbour * to_own_unit, over_gap) + LEAST_LIKENESS) * of_row * of_column;
                (sum, total) = (weight.fma(open, sum), total + weight);
            }
        }
        sum / total
    }
}

/// One over the greatest difference in distance between two points of one surface that are `pixels` apart.
#[inline(always)]
fn over_widest_gap<S: Simd>(view: &View, pixels: f32, distance: F32s<S>) -> F32s<S> {
    let at_unit_distance = floats(distance.simd, view.lens.focal.min_element() / (pixels * STEEPEST_SLOPE));
    if view.lens.perspective { at_unit_distance / distance } else { at_unit_distance }
}

/// From 1 for equal distances to 0 for those on different surfaces.
#[inline(always)]
fn likeness<S: Simd>(one: F32s<S>, other: F32s<S>, over_gap: F32s<S>) -> F32s<S> {
    (one - other).abs().fma(-over_gap, 1.0).at_least(0.0)
}
