//! Positions to snapped vertices, and the table from which triangles fetch their corners.
//!
//! A vertex is snapped to 1/256 of a pixel on the whole screen's grid, and only then measured from the region's
//! corner. Its coordinates stay floats, which hold them exactly.

use std::hint::black_box;

use glam::{IVec2, Mat4, Vec2};
use rastile_math::{
    grid::{MAX_SIDE, SUBPIXEL_BITS, SUBPIXELS},
    simd::*,
};
use rastile_scene::prepared::corners;

use crate::{Region, region::PixelRect};

/// Triangles are clipped to this range of pixels on both axes: far enough out that few are, and near enough that
/// their edges fit 32 bits inside a tile.
pub(crate) const GUARD_BAND: [f32; 2] = [-8192.0, 24576.0];
const _: () = assert!(GUARD_BAND[1] > MAX_SIDE as f32 && (GUARD_BAND[1] - GUARD_BAND[0]) * SUBPIXELS as f32 == WHOLE);

/// From here to twice this, floats are whole numbers, and their low bits count up as integers do.
const WHOLE: f32 = (1 << (f32::MANTISSA_DIGITS - 1)) as f32;
/// Adding this takes the guard band's sub-pixels to that range, which rounds them.
const SNAP: f32 = WHOLE - GUARD_BAND[0] * SUBPIXELS as f32;

/// The nearness given to a vertex that must be clipped away.
pub(crate) const CLIPPED: f32 = f32::INFINITY;

/// How many clusters' vertices the table holds. A triangle's word names its slot in the bits above its [`corners`].
pub(crate) const SLOTS: usize = 1 << (u32::BITS - SLOT_SHIFT);
pub(crate) const SLOT_SHIFT: u32 = 4 * corners::BITS;
const _: () = assert!(SLOTS == LANES);

/// Sixteen vertices on the screen.
#[derive(Clone, Copy)]
pub(crate) struct Vertices<S: Simd> {
    /// Whole sub-pixels from the region's corner.
    pub(crate) x: F32s<S>,
    pub(crate) y: F32s<S>,
    pub(crate) nearness: F32s<S>,
    /// The first column and row of samples that are not before the vertex. A triangle can cover only those from its
    /// vertices' least up to, but not including, their greatest.
    pub(crate) cell: Pairs<S>,
}

/// Rows and columns of samples in a pixel are 2 to this power.
pub(crate) const fn cell_bits<const N: usize>() -> u32 {
    N.ilog2()
}

/// Sub-pixels between them are 2 to this power.
pub(crate) const fn cell_shift<const N: usize>() -> u32 {
    SUBPIXEL_BITS - cell_bits::<N>()
}

/// A position plus this lies in the first cell whose samples are not before it.
const fn to_next_cell<const N: usize>() -> i32 {
    (1 << (cell_shift::<N>() - 1)) - 1
}

impl<S: Simd> Vertices<S> {
    /// From coordinates in pixels, which must lie inside the guard band.
    #[inline(always)]
    pub(crate) fn snap<const N: usize>([x, y]: [F32s<S>; 2], nearness: F32s<S>, region: &Region) -> Self {
        Self::from_rounded::<N>([rounded(x), rounded(y)], nearness, region)
    }

    #[inline(always)]
    fn from_rounded<const N: usize>(rounded: [F32s<S>; 2], nearness: F32s<S>, region: &Region) -> Self {
        /// Cells are held to this, so that their differences fit 16 bits. So far out, a triangle is large anyway.
        const FARTHEST_CELL: i32 = i16::MAX as i32 / 2;
        let (origin, mut cells) = (rounded_origin(region), [ints(nearness.simd, 0); 2]);
        for axis in 0..2 {
            let cell =
                (rounded[axis].int_bits() - (origin[axis].to_bits() as i32 - to_next_cell::<N>())) >> cell_shift::<N>();
            cells[axis] = cell.max(-FARTHEST_CELL).min(FARTHEST_CELL);
        }
        Self { x: rounded[0] - origin.x, y: rounded[1] - origin.y, nearness, cell: Pairs::new(cells[0], cells[1]) }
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
    [
        positions.dot_row(&rows.x_axis),
        positions.dot_row(&rows.y_axis),
        positions.dot_row(&rows.z_axis),
        positions.dot_row(&rows.w_axis),
    ]
}

/// Where a cluster's vertices lie, which is often much less than its box.
pub(crate) struct Extent {
    /// `None` if they enclose no sample of the region.
    pub(crate) pixels: Option<PixelRect>,
    pub(crate) nearest: f32,
    /// Their least cell, if they lie so close together that their sub-pixels from it fit 15 bits.
    pub(crate) compact_from: Option<IVec2>,
}

const FLOATS_PER_VERTEX: usize = 4;

/// The snapped vertices of the last few clusters, a [`Quad`] each.
#[derive(Default)]
pub(crate) struct VertexTable {
    quads: QuadTable,
    /// The low 16 bits of the rounded x and y of the last cluster that was projected.
    low_bits: [Lanes<i32>; corners::LIMIT / LANES],
    /// The key of each slot's first primitive.
    pub(crate) first_keys: Lanes<i32>,
}

impl VertexTable {
    /// Stores the `batch`th 16 vertices of a slot.
    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, slot: usize, batch: usize, vertices: Vertices<S>) {
        let first = (slot % SLOTS * corners::LIMIT + batch * LANES % corners::LIMIT) * FLOATS_PER_VERTEX;
        let fields = [vertices.x, vertices.y, vertices.nearness, vertices.cell.0.float_bits()];
        self.quads.store_run(first as u16, fields);
    }

    /// Transforms and snaps a cluster's positions into a slot. Returns where they lie, or `None` if any must be clipped away.
    #[inline(always)]
    pub(crate) fn project<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        slot: usize,
        positions: &[[Lanes<f32>; 3]],
        rows: &Mat4,
        region: &Region,
    ) -> Option<Extent> {
        let (mut first, mut end) = (Pairs::splat(simd, i16::MAX.into(), i16::MAX.into()), Pairs::splat(simd, 0, 0));
        let (mut nearest, rows, region) = (floats(simd, 0.0), &{ *rows }, &{ *region });
        for (batch, positions) in positions.iter().enumerate() {
            let [x, y, z, w] = to_clip(Vec3s::load(simd, positions), rows);
            let over_w = floats(simd, 1.0) / w;
            let (x, y) = (rounded(x * over_w), rounded(y * over_w));
            // Inside the guard band, both have the sign and exponent of `WHOLE`.
            let differences = (x.int_bits() ^ WHOLE.to_bits() as i32) | (y.int_bits() ^ WHOLE.to_bits() as i32);
            let inside = z.simd_le(w) & (differences & -(WHOLE as i32)).simd_eq(0);

            let nearness = inside.select(z * over_w, floats(simd, CLIPPED));
            let vertices = Vertices::from_rounded::<N>([x, y], nearness, region);
            self.low_bits[batch % self.low_bits.len()].store(Pairs::new(x.int_bits(), y.int_bits()).0);
            (first, end, nearest) = (first.min(vertices.cell), end.max(vertices.cell), nearest.max(nearness));
            self.store(slot, batch, vertices);
        }
        let (nearest, least, greatest) =
            (nearest.reduce_max(), IVec2::from(first.least()), IVec2::from(end.greatest()));
        let (first, end) = (least.max(IVec2::ZERO), greatest.min(region.size.as_ivec2() << cell_bits::<N>()));
        let corners = [first, end - 1].map(|cell| (cell >> cell_bits::<N>()).as_uvec2());
        let pixels = first.cmplt(end).all().then_some(PixelRect::new(corners));
        let is_compact = (greatest - least).max_element() <= i32::from(i16::MAX) >> cell_shift::<N>();
        (nearest != CLIPPED).then_some(Extent { pixels, nearest, compact_from: is_compact.then_some(least) })
    }

    /// The last cluster's vertices as [`Pairs`] of sub-pixels, such that their cells count from `least_cell`.
    #[inline(always)]
    pub(crate) fn compact<S: Simd, const N: usize>(
        &self,
        simd: S,
        least_cell: IVec2,
        region: &Region,
    ) -> [i32; corners::LIMIT] {
        let origin = IVec2::from(rounded_origin(region).to_array().map(|origin| origin.to_bits() as i32));
        let zero = origin + (least_cell << cell_shift::<N>()) - to_next_cell::<N>();
        let mut points = [0; corners::LIMIT];
        for (points, low_bits) in points.as_chunks_mut().0.iter_mut().zip(&self.low_bits) {
            (Pairs(low_bits.load(simd)) - Pairs::splat(simd, zero.x, zero.y)).0.store_array(points);
        }
        points
    }

    /// The corners of 16 triangles, each a [`corners`] word with its slot.
    #[inline(always)]
    pub(crate) fn corners<S: Simd>(&self, triangles: I32s<S>) -> [Vertices<S>; 3] {
        const INDEX: i32 = ((corners::LIMIT - 1) * FLOATS_PER_VERTEX) as i32;
        let slot_start = triangles.shift_down(SLOT_SHIFT) << (corners::BITS + 2);
        let offsets: [Lanes<i32>; 3] = [
            (slot_start | (triangles << 2) & INDEX).into(),
            (slot_start | (triangles >> (corners::BITS - 2)) & INDEX).into(),
            (slot_start | (triangles >> (2 * corners::BITS - 2)) & INDEX).into(),
        ];
        // Through memory, an offset is one load. Taking it out of a vector is slower.
        let offsets = black_box(&offsets);
        [
            self.fetch(triangles.simd, &offsets[0]),
            self.fetch(triangles.simd, &offsets[1]),
            self.fetch(triangles.simd, &offsets[2]),
        ]
    }

    #[inline(always)]
    fn fetch<S: Simd>(&self, simd: S, offsets: &Lanes<i32>) -> Vertices<S> {
        let [x, y, nearness, cell] = self.quads.gather(simd, offsets, 0);
        Vertices { x, y, nearness, cell: Pairs(cell.int_bits()) }
    }

    /// The keys of 16 triangles.
    #[inline(always)]
    pub(crate) fn keys<S: Simd>(&self, triangles: I32s<S>) -> I32s<S> {
        let slot_bytes = triangles.shift_down(SLOT_SHIFT) * 0x0404_0404 + i32::from_ne_bytes([0, 1, 2, 3]);
        self.first_keys.load(triangles.simd).swizzle_dyn(slot_bytes.bitcast::<fearless_simd::u8x64<S>>())
            | (triangles >> (3 * corners::BITS)) & (corners::LIMIT as i32 - 1)
    }
}
