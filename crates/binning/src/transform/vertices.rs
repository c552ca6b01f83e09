//! Positions to snapped vertices, and the post-transform cache from which triangles fetch their corners.
//!
//! For one vertex, this is:
//!
//! ```text
//! (x, y, z, w) = clip_from_mesh · position
//! snapped      = round(256 · (x, y) / w) − 256 · the region's corner
//! depth        = z / w
//! ```
//!
//! A vertex is snapped on the whole screen's grid before it is measured from the region's corner, so it lands on the
//! same spot in every region. Its coordinates stay floats, which hold such whole numbers exactly.
//!
//! Samples lie in evenly spaced columns and rows, the *sample grid*: one of each in a pixel, or four with 4× MSAA. Each
//! vertex also notes its place in that grid, from which a triangle's bounding box takes just a minimum and a maximum.

use glam::{IVec2, Mat4, Vec2};
use rastile_math::{
    grid::{MAX_SIDE, SUBPIXEL_BITS, SUBPIXELS},
    simd::*,
};
use rastile_scene::prepared::{MESHLET_SIZE, packed_triangle};

use crate::region::{PixelRect, Region};

/// Triangles are clipped to this range of pixels on both axes: far enough out that few are, and near enough that
/// their edges fit 32 bits inside a tile.
pub(crate) const GUARD_BAND: [f32; 2] = [-8192.0, 24576.0];
const _: () = assert!(GUARD_BAND[1] > MAX_SIDE as f32 && (GUARD_BAND[1] - GUARD_BAND[0]) * SUBPIXELS as f32 == WHOLE);

/// From 2²³ to 2²⁴, floats are whole numbers, and their low bits count up as integers do.
const WHOLE: f32 = (1 << (f32::MANTISSA_DIGITS - 1)) as f32;
/// Adding this takes the guard band's sub-pixels to that range. So one addition rounds them and makes them integers.
const SNAP: f32 = WHOLE - GUARD_BAND[0] * SUBPIXELS as f32;

/// The depth given to a vertex that must be clipped away.
pub(crate) const CLIPPED: f32 = f32::INFINITY;

/// How many meshlets' vertices the cache holds. Binning adds a meshlet's cache slot to the top four bits of each of
/// its [`packed_triangle`]s.
pub(crate) const SLOTS: usize = 1 << (u32::BITS - SLOT_SHIFT);
pub(crate) const SLOT_SHIFT: u32 = 4 * packed_triangle::BITS;
const _: () = assert!(SLOTS == LANES, "`VertexCache::first_ids` is one vector");

/// The log₂ of the sample grid's columns in a pixel, with `N` samples.
pub(crate) const fn grid_bits<const N: usize>() -> u32 {
    N.ilog2()
}

/// The log₂ of the sub-pixels between the sample grid's columns.
pub(crate) const fn spacing_bits<const N: usize>() -> u32 {
    SUBPIXEL_BITS - grid_bits::<N>()
}

/// Adding this to a position before dividing by the spacing gives the first column that is not before the position.
const fn to_next_sample<const N: usize>() -> i32 {
    (1 << (spacing_bits::<N>() - 1)) - 1
}

/// Sixteen vertices on the screen.
#[derive(Clone, Copy)]
pub(crate) struct Vertices<S: Simd> {
    /// Whole sub-pixels from the region's corner.
    pub(crate) x: F32s<S>,
    pub(crate) y: F32s<S>,
    pub(crate) depth: F32s<S>,
    /// The first column and row of the sample grid that are not before the vertex.
    pub(crate) next_sample: Pairs<S>,
}

impl<S: Simd> Vertices<S> {
    /// From x and y in pixels, which must lie inside the guard band, and depth.
    #[inline(always)]
    pub(crate) fn snap<const N: usize>(screen: Vec3s<S>, region: &Region) -> Self {
        Self::from_rounded::<N>([rounded(screen.x), rounded(screen.y)], screen.z, region)
    }

    #[inline(always)]
    fn from_rounded<const N: usize>(rounded: [F32s<S>; 2], depth: F32s<S>, region: &Region) -> Self {
        /// Columns and rows are held to this, so that their differences fit 16 bits. So far out, a triangle is large anyway.
        const FARTHEST: i32 = i16::MAX as i32 / 2;
        let origin = rounded_origin(region);
        let mut next = [ints(depth.simd, 0); 2];
        for axis in 0..2 {
            let from_origin = rounded[axis].int_bits() - (origin[axis].to_bits() as i32 - to_next_sample::<N>());
            next[axis] = (from_origin >> spacing_bits::<N>()).max(-FARTHEST).min(FARTHEST);
        }
        Self { x: rounded[0] - origin.x, y: rounded[1] - origin.y, depth, next_sample: Pairs::new(next[0], next[1]) }
    }
}

/// Pixels to whole sub-pixels, plus [`SNAP`].
#[inline(always)]
fn rounded<S: Simd>(pixels: F32s<S>) -> F32s<S> {
    pixels.fma(SUBPIXELS as f32, SNAP)
}

#[inline(always)]
fn rounded_origin(region: &Region) -> Vec2 {
    region.origin.as_vec2() * SUBPIXELS as f32 + SNAP
}

/// Sixteen positions in clip space. `rows` is the transposed matrix.
#[inline(always)]
pub(crate) fn to_clip<S: Simd>(positions: Vec3s<S>, rows: &Mat4) -> [F32s<S>; 4] {
    let Mat4 { x_axis, y_axis, z_axis, w_axis } = rows;
    [positions.dot_row(x_axis), positions.dot_row(y_axis), positions.dot_row(z_axis), positions.dot_row(w_axis)]
}

/// Where a meshlet's vertices lie, which is often much less than its bounding box.
pub(crate) struct Extent {
    /// `None` if they enclose no sample of the region.
    pub(crate) pixels: Option<PixelRect>,
    pub(crate) nearest: f32,
    /// Their least column and row of the sample grid.
    pub(crate) first_sample: IVec2,
    /// The most columns or rows between any two of them.
    pub(crate) span: i32,
}

const FLOATS_PER_VERTEX: usize = 4;

/// The snapped vertices of the last few meshlets. Each meshlet has a slot, and each vertex one [`Float4`] in it.
#[derive(Default)]
pub(crate) struct VertexCache {
    vertices: Float4Table,
    /// The low 16 bits of the rounded x and y of the last meshlet that was projected.
    low_bits: [Lanes<i32>; MESHLET_SIZE / LANES],
    /// The visibility id of each slot's first primitive.
    pub(crate) first_ids: Lanes<i32>,
}

impl VertexCache {
    /// Stores the `vector`th 16 vertices of a slot.
    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, slot: usize, vector: usize, vertices: Vertices<S>) {
        let first = (slot % SLOTS * MESHLET_SIZE + vector * LANES % MESHLET_SIZE) * FLOATS_PER_VERTEX;
        self.vertices
            .store_run(first as u16, [vertices.x, vertices.y, vertices.depth, vertices.next_sample.0.float_bits()]);
    }

    /// Transforms and snaps a meshlet's positions into a slot. Returns where they lie, or `None` if any must be clipped.
    #[inline(always)]
    pub(crate) fn project<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        slot: usize,
        positions: &[[Lanes<f32>; 3]],
        rows: &Mat4,
        region: &Region,
    ) -> Option<Extent> {
        // With local copies, the compiler knows that the stores below do not change these.
        let (rows, region) = (&{ *rows }, &{ *region });
        let (mut least, mut greatest) =
            (Pairs::splat(simd, i16::MAX.into(), i16::MAX.into()), Pairs::splat(simd, 0, 0));
        let mut nearest = floats(simd, 0.0);
        for (vector, positions) in positions.iter().enumerate() {
            let [x, y, z, w] = to_clip(Vec3s::load(simd, positions), rows);
            let over_w = floats(simd, 1.0) / w;
            let (x, y) = (rounded(x * over_w), rounded(y * over_w));
            // Inside the guard band, both have the sign and exponent of `WHOLE`, so one test of those bits covers four sides.
            let differences = (x.int_bits() ^ WHOLE.to_bits() as i32) | (y.int_bits() ^ WHOLE.to_bits() as i32);
            let inside = z.simd_le(w) & (differences & -(WHOLE as i32)).simd_eq(0);

            let depth = inside.select(z * over_w, floats(simd, CLIPPED));
            let vertices = Vertices::from_rounded::<N>([x, y], depth, region);
            self.low_bits[vector % self.low_bits.len()].store(Pairs::new(x.int_bits(), y.int_bits()).0);
            (least, greatest) = (least.min(vertices.next_sample), greatest.max(vertices.next_sample));
            nearest = nearest.max(depth);
            self.store(slot, vector, vertices);
        }
        let nearest = nearest.reduce_max();
        let (least, greatest) = (IVec2::from(least.least()), IVec2::from(greatest.greatest()));
        let (first, end) = (least.max(IVec2::ZERO), greatest.min(region.size.as_ivec2() << grid_bits::<N>()));
        let corners = [first, end - 1].map(|sample| (sample >> grid_bits::<N>()).as_uvec2());
        let pixels = first.cmplt(end).all().then_some(PixelRect::new(corners));
        (nearest != CLIPPED).then_some(Extent {
            pixels,
            nearest,
            first_sample: least,
            span: (greatest - least).max_element(),
        })
    }

    /// The last meshlet's vertices as [`Pairs`] of sub-pixels, if they span at most 15 bits. Their origin is such that
    /// dividing one by the grid's spacing gives its `next_sample`, counted from `first_sample`.
    #[inline(always)]
    pub(crate) fn as_pairs<S: Simd, const N: usize>(
        &self,
        simd: S,
        first_sample: IVec2,
        region: &Region,
    ) -> [i32; MESHLET_SIZE] {
        let region_origin = IVec2::from(rounded_origin(region).to_array().map(|origin| origin.to_bits() as i32));
        let origin = region_origin + (first_sample << spacing_bits::<N>()) - to_next_sample::<N>();
        let mut points = [0; MESHLET_SIZE];
        for (points, low_bits) in points.as_chunks_mut().0.iter_mut().zip(&self.low_bits) {
            (Pairs(low_bits.load(simd)) - Pairs::splat(simd, origin.x, origin.y)).0.store_array(points);
        }
        points
    }

    /// The corners of 16 packed triangles that carry their slots.
    #[inline(always)]
    pub(crate) fn corners<S: Simd>(&self, triangles: I32s<S>) -> [Vertices<S>; 3] {
        // A vertex is at (128 · slot + corner) · 4 floats. Each field is shifted straight to its place in that offset.
        const CORNER: i32 = ((MESHLET_SIZE - 1) * FLOATS_PER_VERTEX) as i32;
        let slot_start = triangles.shift_down(SLOT_SHIFT) << (packed_triangle::BITS + 2);
        let offsets: [Lanes<i32>; 3] = [
            (slot_start | (triangles << 2) & CORNER).into(),
            (slot_start | (triangles >> (packed_triangle::BITS - 2)) & CORNER).into(),
            (slot_start | (triangles >> (2 * packed_triangle::BITS - 2)) & CORNER).into(),
        ];
        // As with `Lanes::in_memory`, this makes each offset one load.
        let [a, b, c] = std::hint::black_box(&offsets);
        [self.fetch(triangles.simd, a), self.fetch(triangles.simd, b), self.fetch(triangles.simd, c)]
    }

    #[inline(always)]
    fn fetch<S: Simd>(&self, simd: S, offsets: &Lanes<i32>) -> Vertices<S> {
        let [x, y, depth, next_sample] = self.vertices.gather(simd, offsets, 0);
        Vertices { x, y, depth, next_sample: Pairs(next_sample.int_bits()) }
    }

    /// The visibility ids of 16 packed triangles that carry their slots: `first_ids[slot] + number`.
    #[inline(always)]
    pub(crate) fn ids<S: Simd>(&self, triangles: I32s<S>) -> I32s<S> {
        // The look-up is a byte shuffle, whose indices are the four bytes of the slot's lane.
        let slot_bytes = triangles.shift_down(SLOT_SHIFT) * 0x0404_0404 + i32::from_ne_bytes([0, 1, 2, 3]);
        let number = (triangles >> (3 * packed_triangle::BITS)) & (MESHLET_SIZE as i32 - 1);
        self.first_ids.load(triangles.simd).swizzle_dyn(slot_bytes.bitcast::<fearless_simd::u8x64<S>>()) | number
    }
}

/// The part of the sample grid that each of 16 triangles may cover: from `first` up to, but not including, `end`.
#[derive(Clone, Copy)]
pub(crate) struct SampleBoxes<S: Simd> {
    pub(crate) first: Pairs<S>,
    pub(crate) end: Pairs<S>,
}

impl<S: Simd> SampleBoxes<S> {
    #[inline(always)]
    pub(crate) fn around([a, b, c]: &[Vertices<S>; 3]) -> Self {
        let [a, b, c] = [a.next_sample, b.next_sample, c.next_sample];
        Self { first: a.min(b).min(c), end: a.max(b).max(c) }
    }

    #[inline(always)]
    pub(crate) fn within<const N: usize>(self, region: &Region) -> Self {
        let simd = self.first.0.simd;
        let end = region.size.as_ivec2() << grid_bits::<N>();
        Self { first: self.first.max(Pairs::splat(simd, 0, 0)), end: self.end.min(Pairs::splat(simd, end.x, end.y)) }
    }

    /// The boxes whose `end` is past their `first` on both axes.
    #[inline(always)]
    pub(crate) fn hold_a_sample(self) -> Mask<S> {
        self.end.signed().simd_gt(self.first.signed()).to_vector().bitcast::<I32s<S>>().simd_eq(-1)
    }
}

/// Twice the signed area of 16 triangles, (b − a) × (c − a), in square sub-pixels.
///
/// The products need up to 46 bits. A fused multiply-add recovers what rounding one of them lost (Kahan's
/// determinant), so the sign is exact, and so is a zero.
#[inline(always)]
pub(crate) fn doubled_area<S: Simd>([a, b, c]: &[Vertices<S>; 3]) -> F32s<S> {
    let (run, rise) = (c.x - a.x, b.y - a.y);
    let rounded = run * rise;
    (b.x - a.x).fma(c.y - a.y, -rounded) - run.fma(rise, -rounded)
}

#[cfg(test)]
mod tests {
    use rastile_math::SimdLevel;

    use super::*;

    #[test]
    fn the_area_of_a_long_sliver_has_the_sign_of_the_exact_one() {
        // Neighbouring Fibonacci numbers make products of 44 bits that differ by 1. Each lane moves the third corner.
        let (short, middle, long) = (2_178_309, 3_524_578, 5_702_887);
        let third =
            |lane: usize| [middle * (lane as i64 % 2) + middle, short * (lane as i64 % 2) + short + lane as i64 / 8];
        for second in [[long, middle], [-long, -middle], [middle, short]] {
            let exact = (0..LANES).map(|lane| (second[0] * third(lane)[1] - second[1] * third(lane)[0]).cmp(&0));
            let corners = [[[0; 2]; LANES], [second; LANES], std::array::from_fn(third)];
            for level in SimdLevel::available() {
                let areas = dispatch!(level, simd => doubled_area(&corners.map(|points| {
                    let [x, y] = [0, 1].map(|axis| Lanes(points.map(|point| point[axis] as f32)).load(simd));
                    Vertices { x, y, depth: x, next_sample: Pairs::splat(simd, 0, 0) }
                })).to_array());
                assert!(areas.iter().map(|area| area.partial_cmp(&0.0).unwrap()).eq(exact.clone()), "{level}");
            }
        }
    }
}
