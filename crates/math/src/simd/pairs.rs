//! Two 16-bit integers in each lane, so that one instruction serves both axes of a point.

use std::ops::{Add, Sub};

use fearless_simd::{i16x32, u8x64, u16x32};

use super::basics::*;

/// Sixteen (x, y) pairs of 16-bit integers. Sums wrap round.
#[derive(Clone, Copy, Debug)]
pub struct Pairs<S: Simd>(pub I32s<S>);

impl<S: Simd> Pairs<S> {
    /// From the low 16 bits of each argument.
    #[cfg_attr(optimized, inline(always))]
    pub fn new(x: I32s<S>, y: I32s<S>) -> Self {
        Self((x & 0xffff) | (y << 16))
    }

    /// One pair in every lane.
    #[cfg_attr(optimized, inline(always))]
    pub fn splat(simd: S, x: i32, y: i32) -> Self {
        Self(ints(simd, (x & 0xffff) | (y << 16)))
    }

    /// The first of each pair, signed.
    #[cfg_attr(optimized, inline(always))]
    pub fn x(self) -> I32s<S> {
        (self.0 << 16) >> 16
    }

    /// The second of each pair, signed.
    #[cfg_attr(optimized, inline(always))]
    pub fn y(self) -> I32s<S> {
        self.0 >> 16
    }

    /// Each (x, y) turned a quarter, to (−y, x).
    #[cfg_attr(optimized, inline(always))]
    pub fn perpendicular(self) -> Self {
        const SWAPPED: [u8; 16] = [2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13];
        let swapped = Self(self.0.swizzle_dyn_within_blocks(u8x64::block_splat(SWAPPED.simd_into(self.0.simd))));
        Self((swapped.signed() * Self::splat(self.0.simd, -1, 1).signed()).bitcast())
    }

    /// The least x and the least y of all lanes.
    #[cfg_attr(optimized, inline(always))]
    pub fn least(self) -> [i32; 2] {
        let least = self.min(Self(self.0.rotate_elements_left::<8>()));
        let least = least.min(Self(least.0.rotate_elements_left::<4>()));
        let least = least.min(Self(least.0.slide_within_blocks::<2>(least.0)));
        let pair = least.min(Self(least.0.slide_within_blocks::<1>(least.0))).0[0];
        [(pair << 16) >> 16, pair >> 16]
    }

    /// The greatest x and the greatest y of all lanes.
    #[cfg_attr(optimized, inline(always))]
    pub fn greatest(self) -> [i32; 2] {
        let [x, y] = Self(!self.0).least();
        [!x, !y]
    }

    /// The 32 halves, signed.
    #[cfg_attr(optimized, inline(always))]
    pub fn signed(self) -> i16x32<S> {
        self.0.bitcast()
    }

    /// The 32 halves, unsigned.
    #[cfg_attr(optimized, inline(always))]
    pub fn unsigned(self) -> u16x32<S> {
        self.0.bitcast()
    }

    /// The signed dot products, in 32 bits: one instruction for two multiplications and a sum.
    #[cfg_attr(optimized, inline(always))]
    pub fn dot(self, other: Self) -> I32s<S> {
        self.signed().pairwise_dot_product(other.signed())
    }

    /// The lesser on each axis.
    #[cfg_attr(optimized, inline(always))]
    pub fn min(self, other: Self) -> Self {
        Self(self.signed().min(other.signed()).bitcast())
    }

    /// The greater on each axis.
    #[cfg_attr(optimized, inline(always))]
    pub fn max(self, other: Self) -> Self {
        Self(self.signed().max(other.signed()).bitcast())
    }

    /// Both halves times 2 to the power `bits`.
    #[cfg_attr(optimized, inline(always))]
    pub fn shift_up(self, bits: u32) -> Self {
        Self((self.signed() << bits).bitcast())
    }

    /// Both halves, as unsigned, divided by 2 to the power `bits`.
    #[cfg_attr(optimized, inline(always))]
    pub fn shift_down(self, bits: u32) -> Self {
        Self((self.unsigned() >> bits).bitcast())
    }

    /// The lanes whose two halves, as unsigned, are both at most those of `limit`.
    #[cfg_attr(optimized, inline(always))]
    pub fn both_at_most(self, limit: Self) -> Mask<S> {
        self.unsigned().saturating_sub(limit.unsigned()).bitcast::<I32s<S>>().simd_eq(0)
    }
}

impl<S: Simd> Add for Pairs<S> {
    type Output = Self;

    #[cfg_attr(optimized, inline(always))]
    fn add(self, other: Self) -> Self {
        Self((self.signed() + other.signed()).bitcast())
    }
}

impl<S: Simd> Sub for Pairs<S> {
    type Output = Self;

    #[cfg_attr(optimized, inline(always))]
    fn sub(self, other: Self) -> Self {
        Self((self.signed() - other.signed()).bitcast())
    }
}
