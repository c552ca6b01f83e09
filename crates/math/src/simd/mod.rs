//! The 16-lane vocabulary. One vector is a 4×4 block of pixels, or 16 vertices, triangles or boxes.
//!
//! A kernel is generic over a [`Simd`] token, so one body serves every instruction set. Two rules keep it fast:
//! a function that takes vectors is `#[inline(always)]` or `#[simd]`, and it holds no closure over vectors. Code
//! outside those is compiled for the baseline CPU, and silently runs ten times slower. This crate forces inlining
//! only in `optimized` builds, so that the others stay quick to compile.
//!
//! Two more keep its bytes the same everywhere: only correctly rounded operations are used, never an approximate
//! reciprocal; and no NaN or out-of-range value reaches `min`, `max` or a conversion in a lane that counts.

mod instructions;
mod memory;
mod pairs;
mod patches;
mod queue;
mod vector;

pub use fearless_simd::{Simd, dispatch, prelude::*};
pub(crate) use instructions::pick_of_eight;
pub use instructions::{pick, prefetch};
pub use memory::{
    Lanes, Quad, QuadSource, QuadTable, WordTable, gather, gather_quads, prefetch_all, scatter_quads, store_quads,
};
pub use pairs::Pairs;
pub use patches::{Patches, Places};
pub use queue::LaneQueue;
pub use vector::Vec3s;

/// Lanes in a vector.
pub const LANES: usize = 16;
/// Each lane's number.
pub const LANE_INDEX: Lanes<i32> = Lanes([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);

/// Sixteen floats.
pub type F32s<S> = fearless_simd::f32x16<S>;
/// Sixteen integers.
pub type I32s<S> = fearless_simd::i32x16<S>;
/// Sixteen truths.
pub type Mask<S> = fearless_simd::mask32x16<S>;

/// One float in every lane.
#[cfg_attr(optimized, inline(always))]
pub fn floats<S: Simd>(simd: S, value: f32) -> F32s<S> {
    F32s::splat(simd, value)
}

/// One integer in every lane.
#[cfg_attr(optimized, inline(always))]
pub fn ints<S: Simd>(simd: S, value: i32) -> I32s<S> {
    I32s::splat(simd, value)
}

/// Whether a vector is one register, so that any of its bytes can go to any lane in one instruction.
#[cfg_attr(optimized, inline(always))]
const fn is_one_register<S: Simd>() -> bool {
    S::i32s::LEN == LANES
}

/// The first `count` lanes.
#[cfg_attr(optimized, inline(always))]
pub fn first_lanes<S: Simd>(simd: S, count: usize) -> Mask<S> {
    LANE_INDEX.load(simd).simd_lt(count as i32)
}

/// A polynomial by Horner's rule, from its coefficients in rising order.
#[cfg_attr(optimized, inline(always))]
pub fn polynomial<S: Simd, const TERMS: usize>(x: F32s<S>, coefficients: [f32; TERMS]) -> F32s<S> {
    let mut sum = floats(x.simd, coefficients[TERMS - 1]);
    for term in (0..TERMS - 1).rev() {
        sum = sum.fma(x, coefficients[term]);
    }
    sum
}

/// Short names for what kernels do with floats.
pub trait FloatLanes<S: Simd> {
    /// `self · factor + addend`, rounded once.
    fn fma(self, factor: impl SimdInto<F32s<S>, S>, addend: impl SimdInto<F32s<S>, S>) -> F32s<S>;
    /// Rounded towards zero.
    fn truncated(self) -> I32s<S>;
    /// The same bits as integers. Floats that are not negative keep their order.
    fn int_bits(self) -> I32s<S>;
    /// Raised to `low`. So is NaN, on every CPU.
    fn at_least(self, low: f32) -> F32s<S>;
    /// Held between two bounds. NaN becomes `low`, on every CPU.
    fn within(self, low: f32, high: f32) -> F32s<S>;
}

impl<S: Simd> FloatLanes<S> for F32s<S> {
    #[cfg_attr(optimized, inline(always))]
    fn fma(self, factor: impl SimdInto<Self, S>, addend: impl SimdInto<Self, S>) -> Self {
        self.mul_add_precise(factor, addend)
    }

    #[cfg_attr(optimized, inline(always))]
    fn truncated(self) -> I32s<S> {
        self.to_int()
    }

    #[cfg_attr(optimized, inline(always))]
    fn int_bits(self) -> I32s<S> {
        self.bitcast()
    }

    #[cfg_attr(optimized, inline(always))]
    fn at_least(self, low: f32) -> Self {
        // x86's `max` returns its second operand when either is NaN. Elsewhere that is the precise form.
        let x86 = cfg!(any(target_arch = "x86", target_arch = "x86_64"));
        if x86 { self.max(low) } else { self.max_precise(low) }
    }

    #[cfg_attr(optimized, inline(always))]
    fn within(self, low: f32, high: f32) -> Self {
        self.at_least(low).min(high)
    }
}

/// Short names for what kernels do with integers.
pub trait IntLanes<S: Simd> {
    /// The nearest floats.
    fn float(self) -> F32s<S>;
    /// The same bits as floats.
    fn float_bits(self) -> F32s<S>;
    /// Shifted right, with zeros coming in.
    fn shift_down(self, bits: u32) -> I32s<S>;
}

impl<S: Simd> IntLanes<S> for I32s<S> {
    #[cfg_attr(optimized, inline(always))]
    fn float(self) -> F32s<S> {
        self.to_float()
    }

    #[cfg_attr(optimized, inline(always))]
    fn float_bits(self) -> F32s<S> {
        self.bitcast()
    }

    #[cfg_attr(optimized, inline(always))]
    fn shift_down(self, bits: u32) -> Self {
        (self.cast_unsigned() >> bits).cast_signed()
    }
}

/// Masks as words.
pub trait MaskLanes {
    /// One bit for each lane.
    fn bits(self) -> u16;
}

impl<S: Simd> MaskLanes for Mask<S> {
    #[cfg_attr(optimized, inline(always))]
    fn bits(self) -> u16 {
        self.to_bitmask() as u16
    }
}
