//! Sorting triangles by the size of their bounding boxes, so that 16 of one size are set up and binned together.

use rastile_math::simd::*;

use crate::transform::vertices::grid_bits;

/// How a triangle is binned. A box has the same size in every region, so the class is the same too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
pub(crate) enum SizeClass {
    /// Like `Micro`, in at most 2×2 pixels. Sixteen triangles take as long as their largest box, so these are kept apart.
    SmallestMicro,
    /// As the samples that it covers.
    Micro,
    /// As the 4×4 blocks that it touches.
    Small,
    /// As the tiles that it touches.
    Large,
}

/// The longest side of a small triangle's box, in pixels.
pub(crate) const SMALL_SIDE: i32 = 48;

impl SizeClass {
    pub(crate) const ALL: [Self; 4] = [Self::SmallestMicro, Self::Micro, Self::Small, Self::Large];

    /// The most columns or rows of the sample grid in a box of this class.
    const fn longest_side<const N: usize>(self) -> i32 {
        match self {
            Self::SmallestMicro => columns_within::<N>(2),
            // Four samples cost more for each pixel of the box, so blocks pay off sooner.
            Self::Micro => columns_within::<N>(if N == 1 { 4 } else { 3 }),
            Self::Small => SMALL_SIDE << grid_bits::<N>(),
            Self::Large => i16::MAX as i32,
        }
    }
}

/// The most columns of samples that touch no more than `pixels` pixels, wherever they start.
const fn columns_within<const N: usize>(pixels: i32) -> i32 {
    ((pixels - 1) << grid_bits::<N>()) + 1
}

/// Packed triangles that passed culling, and wait for set-up.
#[derive(Default)]
pub(crate) struct SizeQueues {
    /// Each triangle with the size of its box. Sorting comes later, so that it spends no lane on a culled triangle.
    unsorted: LaneQueue<2>,
    pub(crate) by_class: [LaneQueue<1>; SizeClass::ALL.len()],
    /// Working memory for culling.
    pub(crate) scratch: LaneQueue<1>,
}

impl SizeQueues {
    #[inline(always)]
    pub(crate) fn push<S: Simd>(&mut self, chosen: Mask<S>, triangles: I32s<S>, sizes: Pairs<S>) {
        self.unsorted.push(chosen, [triangles, sizes.0]);
    }

    /// Sorts triangles into classes for as long as at least `least` wait. Only opaque ones may be binned as samples.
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
