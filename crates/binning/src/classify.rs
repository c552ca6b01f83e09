//! Dropping the triangles that cannot cover a sample, and sorting the rest by size.
//!
//! Most triangles of a dense mesh end here, so this looks at no more than their boxes and the signs of their areas.
//! The rest wait in a queue for each size class until 16 are together.

use rastile_math::simd::*;

use crate::{
    Region,
    vertices::{Vertices, cell_bits},
};

/// How a triangle is binned, by the size of its box. The size is the same in every region, and so is the class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// The longest side of a small triangle, in pixels.
pub(crate) const SMALL_SIDE: i32 = 48;

impl SizeClass {
    pub(crate) const ALL: [Self; 4] = [Self::Speck, Self::Micro, Self::Small, Self::Large];

    /// The most rows or columns of samples in the box. Five columns of four a pixel touch at most two pixels.
    const fn longest_side<const N: usize>(self) -> i32 {
        match self {
            Self::Speck => {
                if N == 1 {
                    2
                } else {
                    5
                }
            }
            Self::Micro => {
                if N == 1 {
                    4
                } else {
                    9
                }
            }
            Self::Small => SMALL_SIDE << cell_bits::<N>(),
            Self::Large => i16::MAX as i32,
        }
    }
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

    /// The triangles that fit a class, or a smaller one.
    #[inline(always)]
    pub(crate) fn fit<const N: usize>(self, class: SizeClass) -> Mask<S> {
        let side = class.longest_side::<N>();
        (self.end - self.first).both_at_most(Pairs::splat(self.first.0.simd, side, side))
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
