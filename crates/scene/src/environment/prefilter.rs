//! Blurring an environment as a rough mirror does: each direction becomes the mean of all the others, weighted by GGX.
//!
//! Summing every texel for every direction would take seconds. But far from its middle the weight changes slowly, so
//! there whole cells of a quadtree count as one light (Barnes and Hut 1986). Unlike random samples, that leaves no noise
//! round a small bright lamp.

use fearless_simd_macros::simd;
use glam::{UVec2, Vec2, Vec3, Vec4};
use rastile_math::{
    FloatImage, SimdLevel,
    grid::{BLOCK_SIZE, LANE_X, LANE_Y},
    length,
    simd::*,
};
use rayon::prelude::*;

use super::octahedral;

/// About how many radians a square of one texel spans.
pub(super) const WHOLE_ANGLE: f32 = 3.55;
/// A cell counts as one light if it is no larger than this share of its distance, or of the lobe's width.
const LARGEST_CELL: f32 = 0.45;

/// The angle at which the reflection of a point has half its peak, for a roughness.
pub(super) fn lobe_angle(roughness: f32) -> f32 {
    1.29 * roughness * roughness
}

/// Some of an environment, as one light.
#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    /// Its radiance times its solid angle, and then that solid angle.
    pub(super) power: Vec4,
    /// The unit direction of its centre of brightness.
    pub(super) direction: Vec3,
}

/// Squares of cells, from the coarsest to one cell for each texel.
pub(super) struct Quadtree(pub(super) Vec<(usize, Vec<Cell>)>);

impl Quadtree {
    pub(super) fn of(image: &FloatImage) -> Self {
        let side = image.size().x as usize;
        let cell = |index: usize| {
            let (x, y) = (index % side, index / side);
            let point = octahedral::point((Vec2::new(x as f32, y as f32) + 0.5) / side as f32);
            let over_length = point.length_recip();
            let solid_angle = 4.0 / (side * side) as f32 * over_length * over_length * over_length;
            let radiance = Vec4::from(image.bordered_row(y as i32)[x + 1]);
            Cell { power: radiance.with_w(1.0) * solid_angle, direction: point * over_length }
        };
        let mut levels = vec![(side, Vec::from_iter((0..side * side).map(cell)))];
        while let (side @ 8.., finer) = &levels[0] {
            let merged = |index: usize| {
                let four = children(index, side / 2).map(|child| finer[child]);
                // A little weight for the area itself gives a black cell a direction too.
                let moment = |cell: &Cell| cell.direction * (cell.power.truncate().element_sum() + 1e-6 * cell.power.w);
                let direction = four.iter().map(moment).sum::<Vec3>().normalize_or(four[0].direction);
                Cell { power: four.iter().map(|cell| cell.power).sum(), direction }
            };
            levels.insert(0, (side / 2, (0..side * side / 4).map(merged).collect()));
        }
        Self(levels)
    }

    /// Fills `image`, whose side is a multiple of four, with what a mirror of some roughness shows.
    pub(super) fn blur(&self, roughness: f32, image: &mut FloatImage) {
        let (side, pitch, level) = (image.size().x as usize, image.pitch(), SimdLevel::default());
        image.rows_mut().par_chunks_mut(BLOCK_SIZE * pitch).enumerate().for_each(|(band, rows)| {
            for left in (0..side).step_by(BLOCK_SIZE) {
                let (corner, mut texels) = (UVec2::new(left as u32, (band * BLOCK_SIZE) as u32), [[0.0; 4]; LANES]);
                dispatch!(level, simd => self.blur_block(simd, roughness, corner, side, &mut texels));
                for (row, texels) in rows.chunks_mut(pitch).zip(texels.chunks(BLOCK_SIZE)) {
                    row[left..][..BLOCK_SIZE].copy_from_slice(texels);
                }
            }
        });
    }

    #[simd]
    fn blur_block<S: Simd>(&self, simd: S, roughness: f32, corner: UVec2, side: usize, texels: &mut [Float4; LANES]) {
        let direction_at = |offset: Vec2| {
            let point = octahedral::point((corner.as_vec2() + offset) / side as f32);
            point / length(point)
        };
        let (center, mut normals, mut radius) = (direction_at(Vec2::splat(2.0)), [Lanes::default(); 3], 0.0f32);
        for lane in 0..LANES {
            let normal = direction_at(Vec2::new(LANE_X[lane] as f32, LANE_Y[lane] as f32) + 0.5);
            [normals[0][lane], normals[1][lane], normals[2][lane]] = normal.to_array();
            radius = radius.max(length(normal - center));
        }
        let normals = Vec3s::load(simd, &normals);
        let half_excess = ((roughness * roughness) * (roughness * roughness) - 1.0) / 2.0;
        let (mut sums, mut cells) = ([floats(simd, 0.0); 4], Vec::from_iter(0..self.0[0].1.len()));
        for (depth, (side, level)) in self.0.iter().enumerate() {
            // A cell nearer than this is too large to count as one light.
            let too_near = WHOLE_ANGLE / *side as f32 / LARGEST_CELL;
            let may_split = depth + 1 < self.0.len() && too_near > lobe_angle(roughness);
            let least_cosine = if may_split { 1.0 - (too_near + radius).powi(2) / 2.0 } else { f32::INFINITY };
            for index in std::mem::take(&mut cells) {
                let Cell { power, direction } = level[index];
                if direction.dot(center) > least_cosine {
                    cells.extend(children(index, *side));
                    continue;
                }
                // With the eye along the normal, the squared cosine of the halfway direction is (1 + n·l) / 2.
                let n_dot_l = normals.dot(Vec3s::splat(simd, direction)).at_least(0.0);
                let spread = n_dot_l.fma(half_excess, half_excess + 1.0);
                let weight = n_dot_l / (spread * spread);
                for (sum, field) in sums.iter_mut().zip(power.to_array()) {
                    *sum = weight.fma(field, *sum);
                }
            }
        }
        store_float4s((Vec3s::xyz(sums) * (floats(simd, 1.0) / sums[3])).extend(floats(simd, 1.0)), texels);
    }
}

/// The four cells that one in a square of `side` splits into.
#[inline]
fn children(index: usize, side: usize) -> [usize; 4] {
    let first = index / side * 4 * side + index % side * 2;
    [first, first + 1, first + 2 * side, first + 2 * side + 1]
}
