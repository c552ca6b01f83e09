//! Dropping the triangles that cannot cover a sample, and sorting the rest by size.
//!
//! Most triangles of a dense mesh end here, so this looks at no more than their boxes and the signs of their areas.
//! The rest wait in a queue for each size class until 16 are together.

use fearless_simd_macros::simd;
use glam::IVec2;
use rastile_math::{grid::SUBPIXELS, simd::*};
use rastile_scene::prepared::corners;

use crate::{
    Region,
    vertices::{CLIPPED, SLOT_SHIFT, VertexTable, Vertices, cell_bits, cell_shift},
};

/// Sifts the triangles of one slot of the vertex table.
pub(crate) struct Sieve<'a> {
    pub(crate) table: &'a VertexTable,
    pub(crate) region: Region,
    pub(crate) slot: usize,
    /// The sign that a drawn triangle's area has on the screen, or 0 for either.
    pub(crate) area_sign: f32,
}

/// Triangles that may cover a sample, and wait for set-up.
#[derive(Default)]
pub(crate) struct Queues {
    /// Each with the size of its box in cells. Sorting only the survivors takes fewer steps, and none of them a branch.
    unsorted: LaneQueue<2>,
    pub(crate) by_class: [LaneQueue<1>; 4],
}

impl Queues {
    /// Sorts batches into classes for as long as at least `least` triangles wait. Only opaque ones become samples.
    #[inline(always)]
    pub(crate) fn sort<S: Simd, const N: usize>(&mut self, simd: S, is_opaque: bool, least: usize) {
        while self.unsorted.len() >= least {
            let ([triangles, sizes], mut left) = self.unsorted.pop(simd);
            for class in SizeClass::ALL.into_iter().filter(|&class| is_opaque || class >= SizeClass::Small) {
                let side = class.longest_side::<N>();
                let fit = left & Pairs(sizes).both_at_most(Pairs::splat(simd, side, side));
                self.by_class[class as usize].push(fit, [triangles]);
                left &= !fit;
            }
        }
    }
}

impl Sieve<'_> {
    /// Queues the triangles that may cover a sample, unless they need clipping. Returns how many face away.
    #[simd]
    #[inline(never)]
    pub(crate) fn sift<S: Simd, const N: usize>(&self, simd: S, triangles: &[Lanes<i32>], queues: &mut Queues) -> u64 {
        let mut turned_away = 0;
        for triangles in triangles {
            let triangles = triangles.load(simd) | (self.slot << SLOT_SHIFT) as i32;
            let corners = self.table.corners(triangles);
            let whole = corners[0].nearness.max(corners[1].nearness).max(corners[2].nearness).simd_lt(CLIPPED);
            let area = whole.select(doubled_area(&corners), floats(simd, 0.0));
            turned_away += self.queue::<S, N>(triangles, CellBoxes::around(&corners), area, queues);
        }
        turned_away
    }

    /// The same for a compact cluster. A vertex is then one word, so the whole cluster fits a few registers, and the
    /// boxes and the signs of the areas are just as exact.
    #[simd]
    #[inline(never)]
    pub(crate) fn sift_compact<S: Simd, const N: usize>(
        &self,
        simd: S,
        triangles: &[Lanes<i32>],
        least_cell: IVec2,
        queues: &mut Queues,
    ) -> u64 {
        let points = self.table.compact::<S, N>(simd, least_cell, &self.region);
        let (least_cell, mut turned_away) = (Pairs::splat(simd, least_cell.x, least_cell.y), 0);
        for triangles in triangles {
            let triangles = triangles.load(simd) | (self.slot << SLOT_SHIFT) as i32;
            let a = Pairs(pick(&points, triangles));
            let b = Pairs(pick(&points, triangles >> corners::BITS));
            let c = Pairs(pick(&points, triangles >> (2 * corners::BITS)));
            let (least, greatest) = (a.min(b).min(c), a.max(b).max(c));
            let mut cells = CellBoxes {
                first: least.shift_down(cell_shift::<N>()) + least_cell,
                end: greatest.shift_down(cell_shift::<N>()) + least_cell,
            };
            // The areas between the box's first sample and each edge add up to the triangle's.
            let sample = Pairs(least.0 | Pairs::splat(simd, SUBPIXELS - 1, SUBPIXELS - 1).0);
            let (a, b, c) = (a - sample, b - sample, c - sample);
            let (ab, bc, ca) = (a.perpendicular().dot(b), b.perpendicular().dot(c), c.perpendicular().dot(a));
            if N == 1 {
                // Most boxes of a dense mesh that hold a sample hold just one, and most of those triangles miss it.
                let is_lone = (cells.end - cells.first).0.simd_eq(Pairs::splat(simd, 1, 1).0);
                let misses = is_lone & ab.min(bc).min(ca).simd_lt(0) & ab.max(bc).max(ca).simd_gt(0);
                cells.end = Pairs(misses.select(cells.first.0, cells.end.0));
            }
            turned_away += self.queue::<S, N>(triangles, cells, (ab + bc + ca).float(), queues);
        }
        turned_away
    }

    #[inline(always)]
    fn queue<S: Simd, const N: usize>(
        &self,
        triangles: I32s<S>,
        cells: CellBoxes<S>,
        area: F32s<S>,
        queues: &mut Queues,
    ) -> u64 {
        let facing_away = (area * self.area_sign).simd_lt(0.0);
        let live = !facing_away & area.simd_ne(0.0) & cells.within::<N>(&self.region).hold_a_sample();
        queues.unsorted.push(live, [triangles, (cells.end - cells.first).0]);
        facing_away.bits().count_ones().into()
    }
}

/// How a triangle is binned, by the size of its box. The size is the same in every region, and so is the class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
pub(crate) enum SizeClass {
    /// As the samples that it covers, of at most 2×2 pixels.
    Speck,
    /// The same, for a few more pixels. A batch takes as long as its largest box, so specks are kept apart.
    Micro,
    /// As the blocks that it touches.
    Small,
    /// To the tiles that it touches.
    Large,
}

/// The most pixels that a side of a speck touches.
const SPECK_SIDE: i32 = 2;
/// The longest side of a small triangle, in pixels.
pub(crate) const SMALL_SIDE: i32 = 48;

impl SizeClass {
    pub(crate) const ALL: [Self; 4] = [Self::Speck, Self::Micro, Self::Small, Self::Large];

    /// The most rows or columns of samples in the box.
    const fn longest_side<const N: usize>(self) -> i32 {
        /// Four samples cost more for each pixel of the box, so blocks pay off sooner.
        const fn micro_side(samples: usize) -> i32 {
            if samples == 1 { 4 } else { 3 }
        }
        match self {
            Self::Speck => side_within::<N>(SPECK_SIDE),
            Self::Micro => side_within::<N>(micro_side(N)),
            Self::Small => SMALL_SIDE << cell_bits::<N>(),
            Self::Large => i16::MAX as i32,
        }
    }
}

/// The most columns of samples that touch no more than `pixels` pixels, wherever they start.
const fn side_within<const N: usize>(pixels: i32) -> i32 {
    ((pixels - 1) << cell_bits::<N>()) + 1
}

/// The rows and columns of samples that 16 triangles may cover: from `first` up to, but not including, `end`.
#[derive(Clone, Copy)]
pub(crate) struct CellBoxes<S: Simd> {
    pub(crate) first: Pairs<S>,
    pub(crate) end: Pairs<S>,
}

impl<S: Simd> CellBoxes<S> {
    #[inline(always)]
    pub(crate) fn around([a, b, c]: &[Vertices<S>; 3]) -> Self {
        Self { first: a.cell.min(b.cell).min(c.cell), end: a.cell.max(b.cell).max(c.cell) }
    }

    #[inline(always)]
    pub(crate) fn within<const N: usize>(self, region: &Region) -> Self {
        let (simd, cells) = (self.first.0.simd, region.size.as_ivec2() << cell_bits::<N>());
        Self {
            first: self.first.max(Pairs::splat(simd, 0, 0)),
            end: self.end.min(Pairs::splat(simd, cells.x, cells.y)),
        }
    }

    #[inline(always)]
    pub(crate) fn hold_a_sample(self) -> Mask<S> {
        self.end.signed().simd_gt(self.first.signed()).to_vector().bitcast::<I32s<S>>().simd_eq(-1)
    }
}

/// Twice the signed area, in square sub-pixels.
///
/// The products need up to 46 bits. A fused multiply-add recovers what rounding one of them lost (Kahan's
/// determinant), so the sign is exact, and so is a zero.
#[inline(always)]
pub(crate) fn doubled_area<S: Simd>([a, b, c]: &[Vertices<S>; 3]) -> F32s<S> {
    let (run, rise) = (c.x - a.x, b.y - a.y);
    let rounded = run * rise;
    (b.x - a.x).fma(c.y - a.y, -rounded) - run.fma(rise, -rounded)
}
