//! Sixteen floats, integers or truths, in registers and in memory.

use std::ops::{Deref, DerefMut};

pub use fearless_simd::{Simd, prelude::*};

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

/// A vector in memory, on a cache line of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(64))]
pub struct Lanes<T>(pub [T; LANES]);

macro_rules! lanes_of {
    ($element:ty, $vector:ident) => {
        impl Lanes<$element> {
            /// Reads the vector.
            #[cfg_attr(optimized, inline(always))]
            pub fn load<S: Simd>(&self, simd: S) -> $vector<S> {
                $vector::load_array_ref(simd, &self.0)
            }

            /// Replaces the vector.
            #[cfg_attr(optimized, inline(always))]
            pub fn store<S: Simd>(&mut self, vector: $vector<S>) {
                vector.store_array(&mut self.0);
            }
        }

        impl<S: Simd> From<$vector<S>> for Lanes<$element> {
            #[cfg_attr(optimized, inline(always))]
            fn from(vector: $vector<S>) -> Self {
                Self(vector.to_array())
            }
        }
    };
}
lanes_of!(f32, F32s);
lanes_of!(i32, I32s);

impl<T> Lanes<T> {
    /// Makes the compiler read single lanes from memory, at one load each. It would otherwise extract them from a
    /// register, which is slower.
    #[cfg_attr(optimized, inline(always))]
    pub fn in_memory(&self) -> &Self {
        std::hint::black_box(self)
    }
}

impl<T> Deref for Lanes<T> {
    type Target = [T; LANES];

    #[cfg_attr(optimized, inline(always))]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for Lanes<T> {
    #[cfg_attr(optimized, inline(always))]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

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
pub const fn is_one_register<S: Simd>() -> bool {
    S::i32s::LEN == LANES
}

/// Call this first in a kernel that has more live vectors than the CPU has registers.
///
/// The compiler aligns a function's stack only if a variable needs it. Without that, spilled vectors straddle cache lines,
/// and one that straddles a page can slow the whole kernel by half.
#[cfg_attr(optimized, inline(always))]
pub fn align_stack() {
    std::hint::black_box(&mut std::mem::MaybeUninit::<Lanes<u8>>::uninit());
}

/// The first `count` lanes.
#[cfg_attr(optimized, inline(always))]
pub fn first_lanes<S: Simd>(simd: S, count: usize) -> Mask<S> {
    LANE_INDEX.load(simd).simd_lt(count as i32)
}

/// Short names for what kernels do with floats.
pub trait FloatLanes<S: Simd> {
    /// `self · factor + addend`, rounded once.
    fn fma(self, factor: impl SimdInto<F32s<S>, S>, addend: impl SimdInto<F32s<S>, S>) -> F32s<S>;
    /// Rounded towards zero.
    fn truncated(self) -> I32s<S>;
    /// The same bits as integers. Floats that are not negative keep their order.
    fn int_bits(self) -> I32s<S>;
    /// The greater of each lane and `low`. NaN becomes `low`, on every CPU.
    fn at_least(self, low: f32) -> F32s<S>;
    /// Held between two bounds. NaN becomes `low`, on every CPU.
    fn within(self, low: f32, high: f32) -> F32s<S>;
}

impl<S: Simd> FloatLanes<S> for F32s<S> {
    #[cfg_attr(optimized, inline(always))]
    fn fma(self, factor: impl SimdInto<Self, S>, addend: impl SimdInto<Self, S>) -> Self {
        let (factor, addend) = (factor.simd_into(self.simd), addend.simd_into(self.simd));
        if const { is_old_x86::<S>() } {
            emulated_fma(self, factor, addend)
        } else {
            self.mul_add_precise(factor, addend)
        }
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
        // x86's `max` returns its second operand when either is NaN. Other CPUs need `max_precise` to do the same.
        let x86 = cfg!(any(target_arch = "x86", target_arch = "x86_64"));
        if x86 { self.max(low) } else { self.max_precise(low) }
    }

    #[cfg_attr(optimized, inline(always))]
    fn within(self, low: f32, high: f32) -> Self {
        self.at_least(low).min(high)
    }
}

/// Whether the level is x86's SSE2, which must emulate fused multiply-add and byte shuffles.
pub(super) const fn is_old_x86<S: Simd>() -> bool {
    S::f32s::LEN == 4 && cfg!(any(target_arch = "x86", target_arch = "x86_64"))
}

/// Emulation takes about a hundred instructions. Inlined at every use, they would be most of the kernels' code.
#[inline(never)]
fn emulated_fma<S: Simd>(value: F32s<S>, factor: F32s<S>, addend: F32s<S>) -> F32s<S> {
    value.mul_add_precise(factor, addend)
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
