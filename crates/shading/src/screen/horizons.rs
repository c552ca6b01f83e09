//! Ambient occlusion by horizons (Bavoil, Sainz and Dimitrov 2008), on a coarse grid over the picture's depth.
//!
//! ```text
//! open = 1 − the mean, over the directions, of the greatest  sine² of a neighbour's elevation · (1 − (its distance / reach)²)
//! ```
//!
//! Every point looks at the same pattern of neighbours. So there is no noise, and 16 points in a row read 16 neighbours in a
//! row, with no gather. A neighbour that is out of reach counts for nothing, so what stands in front throws no halo.

use fearless_simd_macros::simd;
use glam::{IVec2, UVec2, Vec2};
use rastile_math::{SimdLevel, View, simd::*};

use super::depth_image::DepthImage;

const DIRECTIONS: usize = 12;
/// How far the neighbours in one direction are, as shares of the farthest.
const STEPS: [f32; 4] = [0.1, 0.28, 0.58, 1.0];
/// The distance of the background, which is out of every point's reach.
const FAR_AWAY: f32 = 1e15;

/// The distance at every few pixels of a picture, inside a margin of background.
#[derive(Default)]
pub struct DistanceGrid {
    /// The pixels between its points. The first point is at pixel `step / 2`.
    pub(super) step: u32,
    pub(super) size: UVec2,
    /// How many points away the farthest neighbours are, which is the width of the margin too.
    radius: usize,
    neighbours: [[IVec2; STEPS.len()]; DIRECTIONS],
    distances: Vec<f32>,
}

impl DistanceGrid {
    /// Lays the grid over a picture. Returns its stale rows, each from its first point on, and the distance between them.
    pub fn resize(&mut self, picture: UVec2) -> (&mut [f32], usize) {
        /// The grid has at most this many points along the picture's shorter side. Occlusion has no finer detail.
        const MOST_POINTS: u32 = 400;
        /// The share of that side within which neighbours are looked for.
        const RADIUS: f32 = 0.075;
        let step = picture.min_element().div_ceil(MOST_POINTS);
        let size = (picture + step - 1) / step;
        if (step, size) != (self.step, self.size) {
            let radius = ((RADIUS * size.min_element() as f32) as usize).max(2);
            let neighbour = |direction: usize, nth: usize| {
                // Each neighbour has an angle and a distance of its own, so that no edge is echoed twice in one place.
                let turn = (direction as f32 + (nth as f32 * 0.618).fract()) / DIRECTIONS as f32;
                let distance = STEPS[nth] * (1.0 - 0.4 * (direction as f32 * 0.618).fract()) * radius as f32;
                (Vec2::from_angle(turn * std::f32::consts::TAU) * distance.max(1.0)).round().as_ivec2()
            };
            let neighbours = std::array::from_fn(|direction| std::array::from_fn(|nth| neighbour(direction, nth)));
            *self = Self { step, size, radius, neighbours, distances: Vec::new() };
            self.distances = vec![FAR_AWAY; self.pitch() * (size.y as usize + 2 * radius + 1)];
        }
        let (first, pitch) = (self.index(IVec2::ZERO), self.pitch());
        (&mut self.distances[first..][..pitch * size.y as usize], pitch)
    }

    /// Points across and down.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The pixels between two points.
    pub fn step(&self) -> u32 {
        self.step
    }

    #[inline(always)]
    pub(super) fn pitch(&self) -> usize {
        (self.size.x as usize).next_multiple_of(LANES) + 2 * self.radius
    }

    #[inline(always)]
    fn index(&self, at: IVec2) -> usize {
        (at.y + self.radius as i32) as usize * self.pitch() + (at.x + self.radius as i32) as usize
    }

    /// The distances at 16 points in a row.
    #[inline(always)]
    pub(super) fn distances_from<S: Simd>(&self, simd: S, first: IVec2) -> F32s<S> {
        F32s::from_slice(simd, &self.distances[self.index(first)..][..LANES])
    }

    /// Fills row `y` of a grid with this `step` from the picture's depth.
    pub fn fill_row(depth: &DepthImage, view: &View, step: u32, y: usize, row: &mut [f32]) {
        let (step, last) = (step as usize, (view.size - 1).as_usizevec2());
        let depths = depth.row((y * step + step / 2).min(last.y));
        for (x, distance) in row.iter_mut().enumerate() {
            let depth = depths[(x * step + step / 2).min(last.x)];
            *distance = if depth > 0.0 { view.distance_at(depth) } else { FAR_AWAY };
        }
    }

    /// Finds how open each point of row `y` is. `row` holds whole vectors.
    pub fn find_open(&self, level: SimdLevel, view: &View, y: usize, row: &mut [f32]) {
        dispatch!(level, simd => for (x, open) in (0..).step_by(LANES).zip(row.as_chunks_mut().0) {
            let first = IVec2::new(x, y as i32);
            let has_surface = self.distances_from(simd, first).simd_lt(FAR_AWAY);
            let found = if has_surface.any_true() { self.open_from(simd, view, first) } else { floats(simd, 1.0) };
            has_surface.select(found, floats(simd, 1.0)).store_array(open);
        });
    }

    #[simd]
    #[inline(never)]
    fn open_from<S: Simd>(&self, simd: S, view: &View, first: IVec2) -> F32s<S> {
        /// A neighbour must rise by this slope to count, so that the facets of a smooth mesh do not show.
        const BIAS: f32 = 0.12;
        /// The reach in space, as a multiple of the radius on the screen.
        const REACH: f32 = 2.2;
        /// Makes up for the occluders that the depth does not show.
        const STRENGTH: f32 = 1.5;
        const DARKEST: f32 = 0.12;
        align_stack();
        let (lens, one) = (&view.lens, floats(simd, 1.0));
        let spacing = self.step as f32 / lens.focal;
        let ray = ((first * self.step as i32 + self.step as i32 / 2).as_vec2() + 0.5 - lens.center) / lens.focal;
        let points = Points {
            grid: self,
            first,
            ray_x: LANE_INDEX.load(simd).float().fma(spacing.x, ray.x),
            ray_y: ray.y,
            spacing,
            is_perspective: lens.perspective,
        };
        let center = points.at(IVec2::ZERO);
        let normal = points.tangent(center, IVec2::Y).cross(points.tangent(center, IVec2::X)).normalize();
        let point_size = if lens.perspective { center.z } else { one } * spacing.max_element();
        let reach = point_size * (REACH * self.radius as f32);
        let (over_squared_reach, mut blocked) = (one / (reach * reach), floats(simd, 0.0));
        for direction in &self.neighbours {
            let mut horizon = floats(simd, 0.0);
            for &offset in direction {
                let to_neighbour = points.at(offset) - center;
                let least_rise = BIAS * (offset.length_squared() as f32).sqrt();
                let rise = point_size.fma(-least_rise, normal.dot(to_neighbour)).at_least(0.0);
                horizon = horizon
                    .max((rise * rise * (one / to_neighbour.dot(to_neighbour) - over_squared_reach)).at_least(0.0));
            }
            blocked += horizon;
        }
        blocked.fma(-STRENGTH / DIRECTIONS as f32, 1.0).within(DARKEST, 1.0)
    }
}

/// Sixteen points in a row.
struct Points<'a, S: Simd> {
    grid: &'a DistanceGrid,
    first: IVec2,
    ray_x: F32s<S>,
    ray_y: f32,
    /// The change in the rays from one point to the next.
    spacing: Vec2,
    is_perspective: bool,
}

impl<S: Simd> Points<'_, S> {
    /// The view-space position of each one's neighbour.
    #[inline(always)]
    fn at(&self, offset: IVec2) -> Vec3s<S> {
        let simd = self.ray_x.simd;
        let (distance, shift) = (self.grid.distances_from(simd, self.first + offset), offset.as_vec2() * self.spacing);
        let spread = if self.is_perspective { distance } else { floats(simd, 1.0) };
        Vec3s::new((self.ray_x + shift.x) * spread, spread * (self.ray_y + shift.y), distance)
    }

    /// The surface's unit direction along an axis of the grid, taken on the side where no edge is.
    #[inline(always)]
    fn tangent(&self, center: Vec3s<S>, axis: IVec2) -> Vec3s<S> {
        let (ahead, behind) = (self.at(axis) - center, center - self.at(-axis));
        let is_ahead = ahead.z.abs().simd_lt(behind.z.abs());
        Vec3s::new(
            is_ahead.select(ahead.x, behind.x),
            is_ahead.select(ahead.y, behind.y),
            is_ahead.select(ahead.z, behind.z),
        )
        .normalize()
    }
}
