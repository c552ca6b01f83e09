//! What floats and 16-bit fractions have in common, so that a formula is written once for both.
//!
//! A formula must keep its values between −1 and 1 to work in [`Fixed`]. Floats are free to leave that range.

use std::ops::{Add, Mul, Sub};

use super::{
    basics::*,
    fixed::{Fixed, FixedLanes},
};

/// A vector of floats or of [`Fixed`] fractions. A loop takes one *step* for each vector.
pub trait Number: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    /// The SIMD level.
    type Simd: Simd;
    /// The vector in memory.
    type Stored: Copy + Default;
    /// How many packets of 16 values it holds.
    const PACKETS: usize;

    /// One value everywhere.
    fn constant(simd: Self::Simd, value: f32) -> Self;
    /// From the first and last of a step's packets, which are the same one for floats.
    fn from_floats(first: F32s<Self::Simd>, last: F32s<Self::Simd>) -> Self;
    /// A step's values among a list of fractions.
    fn from_fixed(simd: Self::Simd, list: &[FixedLanes], step: usize) -> Self;
    /// Reads a vector.
    fn read(simd: Self::Simd, from: &Self::Stored) -> Self;
    /// Writes the vector.
    fn write(self, to: &mut Self::Stored);
    /// The SIMD level's token.
    fn level(self) -> Self::Simd;

    /// `self · factor + addend`, which must be in range.
    fn multiply_add(self, factor: Self, addend: Self) -> Self;
    /// `self · factor + addend`, stopping at the end of the range. In 16 bits it is a little slower.
    fn multiply_plus(self, factor: Self, addend: Self) -> Self;
    /// A sum that stops at the end of the range.
    fn plus(self, other: Self) -> Self;
    /// How far apart the two are, up to the end of the range. Floats keep the sign, so square the result.
    fn apart_from(self, other: Self) -> Self;
    /// The greater of each value and 0.
    fn positive_part(self) -> Self;
    /// The lesser of the two.
    fn at_most(self, other: Self) -> Self;
    /// `then` where `self` is over `limit`, and elsewhere `otherwise`.
    fn if_above(self, limit: Self, then: Self, otherwise: Self) -> Self;
    /// Whether any value is over `limit`.
    fn any_above(self, limit: Self) -> bool;
    /// The factor for [`amplified`](Self::amplified).
    fn gain(simd: Self::Simd, whole: u16) -> Gain<Self>;
    /// Values that are not negative times a whole number, up to the end of the range.
    fn amplified(self, gain: Gain<Self>) -> Self;

    /// The first and last packet of a step, in a list of `count` packets.
    #[cfg_attr(optimized, inline(always))]
    fn packets_of(step: usize, count: usize) -> [usize; 2] {
        [step * Self::PACKETS, (step * Self::PACKETS + Self::PACKETS - 1).min(count - 1)]
    }

    /// A polynomial by Horner's rule, from its coefficients in rising order.
    #[cfg_attr(optimized, inline(always))]
    fn polynomial<const TERMS: usize>(self, coefficients: [f32; TERMS]) -> Self {
        let mut sum = Self::constant(self.level(), coefficients[TERMS - 1]);
        for term in (1..TERMS - 1).rev() {
            sum = sum.multiply_add(self, Self::constant(self.level(), coefficients[term]));
        }
        sum.multiply_plus(self, Self::constant(self.level(), coefficients[0]))
    }
}

/// A whole factor, which may lie outside a [`Number`]'s range.
#[derive(Clone, Copy)]
pub struct Gain<N> {
    whole: N,
    /// The greatest value whose product is in range.
    limit: N,
}

impl<S: Simd> Number for F32s<S> {
    type Simd = S;
    type Stored = Lanes<f32>;
    const PACKETS: usize = 1;

    #[cfg_attr(optimized, inline(always))]
    fn constant(simd: S, value: f32) -> Self {
        floats(simd, value)
    }

    #[cfg_attr(optimized, inline(always))]
    fn from_floats(first: Self, _: Self) -> Self {
        first
    }

    #[cfg_attr(optimized, inline(always))]
    fn from_fixed(simd: S, list: &[FixedLanes], step: usize) -> Self {
        list[step / 2].load(simd).packet(step % 2).float() * (1.0 / f32::from(i16::MAX))
    }

    #[cfg_attr(optimized, inline(always))]
    fn read(simd: S, from: &Lanes<f32>) -> Self {
        from.load(simd)
    }

    #[cfg_attr(optimized, inline(always))]
    fn write(self, to: &mut Lanes<f32>) {
        to.store(self);
    }

    #[cfg_attr(optimized, inline(always))]
    fn level(self) -> S {
        self.simd
    }

    #[cfg_attr(optimized, inline(always))]
    fn multiply_add(self, factor: Self, addend: Self) -> Self {
        self.fma(factor, addend)
    }

    #[cfg_attr(optimized, inline(always))]
    fn multiply_plus(self, factor: Self, addend: Self) -> Self {
        self.fma(factor, addend)
    }

    #[cfg_attr(optimized, inline(always))]
    fn plus(self, other: Self) -> Self {
        self + other
    }

    #[cfg_attr(optimized, inline(always))]
    fn apart_from(self, other: Self) -> Self {
        self - other
    }

    #[cfg_attr(optimized, inline(always))]
    fn positive_part(self) -> Self {
        self.at_least(0.0)
    }

    #[cfg_attr(optimized, inline(always))]
    fn at_most(self, other: Self) -> Self {
        self.min(other)
    }

    #[cfg_attr(optimized, inline(always))]
    fn if_above(self, limit: Self, then: Self, otherwise: Self) -> Self {
        self.simd_gt(limit).select(then, otherwise)
    }

    #[cfg_attr(optimized, inline(always))]
    fn any_above(self, limit: Self) -> bool {
        self.simd_gt(limit).any_true()
    }

    #[cfg_attr(optimized, inline(always))]
    fn gain(simd: S, whole: u16) -> Gain<Self> {
        Gain { whole: floats(simd, whole.into()), limit: floats(simd, f32::MAX) }
    }

    #[cfg_attr(optimized, inline(always))]
    fn amplified(self, gain: Gain<Self>) -> Self {
        self * gain.whole
    }
}

impl<S: Simd> Number for Fixed<S> {
    type Simd = S;
    type Stored = FixedLanes;
    const PACKETS: usize = 2;

    #[cfg_attr(optimized, inline(always))]
    fn constant(simd: S, value: f32) -> Self {
        let (steps, most) = (value * 32_768.0, f32::from(Self::ONE));
        Self::steps(simd, (if steps < most { steps } else { most } + ROUNDER).to_bits() as i16)
    }

    #[cfg_attr(optimized, inline(always))]
    fn from_floats(first: F32s<S>, last: F32s<S>) -> Self {
        Self::from_ints(rounded(first, Self::ONE.into()), rounded(last, Self::ONE.into()))
    }

    #[cfg_attr(optimized, inline(always))]
    fn from_fixed(simd: S, list: &[FixedLanes], step: usize) -> Self {
        list[step].load(simd)
    }

    #[cfg_attr(optimized, inline(always))]
    fn read(simd: S, from: &FixedLanes) -> Self {
        from.load(simd)
    }

    #[cfg_attr(optimized, inline(always))]
    fn write(self, to: &mut FixedLanes) {
        to.store(self);
    }

    #[cfg_attr(optimized, inline(always))]
    fn level(self) -> S {
        self.0.simd
    }

    #[cfg_attr(optimized, inline(always))]
    fn multiply_add(self, factor: Self, addend: Self) -> Self {
        self * factor + addend
    }

    #[cfg_attr(optimized, inline(always))]
    fn multiply_plus(self, factor: Self, addend: Self) -> Self {
        (self * factor).plus(addend)
    }

    #[cfg_attr(optimized, inline(always))]
    fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }

    #[cfg_attr(optimized, inline(always))]
    fn apart_from(self, other: Self) -> Self {
        Self(self.0.max(other.0).saturating_sub(self.0.min(other.0)))
    }

    #[cfg_attr(optimized, inline(always))]
    fn positive_part(self) -> Self {
        Self(self.0.max(0))
    }

    #[cfg_attr(optimized, inline(always))]
    fn at_most(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    #[cfg_attr(optimized, inline(always))]
    fn if_above(self, limit: Self, then: Self, otherwise: Self) -> Self {
        Self(self.0.simd_gt(limit.0).select(then.0, otherwise.0))
    }

    #[cfg_attr(optimized, inline(always))]
    fn any_above(self, limit: Self) -> bool {
        // Comparing whole lanes spares narrowing the mask, which takes five instructions.
        self.0.max(limit.0).bitcast::<I32s<S>>().simd_eq(limit.0.bitcast::<I32s<S>>()).any_false()
    }

    #[cfg_attr(optimized, inline(always))]
    fn gain(simd: S, whole: u16) -> Gain<Self> {
        Gain { whole: Self::steps(simd, whole as i16), limit: Self::steps(simd, Self::ONE / whole as i16) }
    }

    #[cfg_attr(optimized, inline(always))]
    fn amplified(self, gain: Gain<Self>) -> Self {
        self.at_most(gain.limit).times(gain.whole)
    }
}

/// Around 1.5 · 2²³ floats are whole numbers, and their low bits count up and down as integers do.
const ROUNDER: f32 = 12_582_912.0;

/// Integers whose low 16 bits are the nearest whole number to `value · scale`, in two's complement.
#[cfg_attr(optimized, inline(always))]
pub fn rounded<S: Simd>(value: F32s<S>, scale: f32) -> I32s<S> {
    value.fma(scale, ROUNDER).int_bits()
}
