//! Fractions in 16 bits, of which a register holds twice as many as it holds floats.
//!
//! A [`Fixed`] vector is as large as a vector of floats, so it holds two *packets* of 16 values. Each 32-bit lane has the
//! first packet's value in its low half, and the second's in its high half.

use std::ops::{Add, BitAnd, BitOr, Mul, Sub};

use fearless_simd::{i16x32, u8x64, u16x32};

use super::{basics::*, instructions};

/// Thirty-two numbers from −1 to just under 1, in steps of 1 / 32,768. Products are rounded, and sums wrap round.
#[derive(Clone, Copy, Debug)]
pub struct Fixed<S: Simd>(pub i16x32<S>);

/// A [`Fixed`] vector in memory.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct FixedLanes(pub [i16; 2 * LANES]);

impl FixedLanes {
    /// Reads the vector.
    #[cfg_attr(optimized, inline(always))]
    pub fn load<S: Simd>(&self, simd: S) -> Fixed<S> {
        Fixed(i16x32::load_array_ref(simd, &self.0))
    }

    /// Replaces the vector.
    #[cfg_attr(optimized, inline(always))]
    pub fn store<S: Simd>(&mut self, vector: Fixed<S>) {
        vector.0.store_array(&mut self.0);
    }
}

impl<S: Simd> Fixed<S> {
    /// The number of steps that stands for 1.
    pub const ONE: i16 = i16::MAX;

    /// The same number of steps everywhere.
    #[cfg_attr(optimized, inline(always))]
    pub fn steps(simd: S, steps: i16) -> Self {
        Self(i16x32::splat(simd, steps))
    }

    /// One number of steps for each packet.
    #[cfg_attr(optimized, inline(always))]
    pub fn for_each_packet(simd: S, steps: [i16; 2]) -> Self {
        Self(ints(simd, bytemuck::cast(steps)).bitcast())
    }

    /// From the low 16 bits of each packet's integers.
    #[cfg_attr(optimized, inline(always))]
    pub fn from_ints(first: I32s<S>, second: I32s<S>) -> Self {
        Self(((first & 0xffff) | (second << 16)).bitcast())
    }

    /// For each packet: its halves of `self` and of `high`, as the low and high 16 bits of an integer.
    #[cfg_attr(optimized, inline(always))]
    pub fn join(self, high: Self) -> [I32s<S>; 2] {
        let (low, high) = (self.0.bitcast::<I32s<S>>(), high.0.bitcast::<I32s<S>>());
        [(low & 0xffff) | (high << 16), low.shift_down(16) | (high & !0xffff)]
    }

    /// The numbers of steps in the first (0) or the second (1) packet.
    #[cfg_attr(optimized, inline(always))]
    pub fn packet(self, which: usize) -> I32s<S> {
        self.0.bitcast::<I32s<S>>() << (16 * (!which as u32 % 2)) >> 16
    }

    /// The bits, shifted up.
    #[cfg_attr(optimized, inline(always))]
    pub fn shift_up(self, bits: u32) -> Self {
        Self(self.0 << bits)
    }

    /// The bits, shifted down with zeros coming in.
    #[cfg_attr(optimized, inline(always))]
    pub fn shift_down(self, bits: u32) -> Self {
        Self((self.0.cast_unsigned() >> bits).cast_signed())
    }

    /// Times a whole number, wrapping round.
    #[cfg_attr(optimized, inline(always))]
    pub fn times(self, whole: Self) -> Self {
        Self(self.0 * whole.0)
    }

    /// As unsigned numbers, times an unsigned fraction of 65,536, rounded down.
    #[cfg_attr(optimized, inline(always))]
    pub fn scale_unsigned(self, fraction: u16) -> Self {
        Self(instructions::high_products(self.0.cast_unsigned(), u16x32::splat(self.0.simd, fraction)).cast_signed())
    }

    /// In each half: its two bytes as unsigned weights, times those of `values` as signed numbers. The sum must fit.
    #[cfg_attr(optimized, inline(always))]
    pub fn weigh(self, values: Self) -> Self {
        Self(instructions::byte_dot_products(self.0, values.0))
    }

    /// Each byte, which must be under 16, replaced by that entry of `table`.
    #[cfg_attr(optimized, inline(always))]
    pub fn look_up(self, table: [u8; 16]) -> Self {
        Self(u8x64::block_splat(table.simd_into(self.0.simd)).bitcast()).shuffle(self)
    }

    /// The bytes of each 128 bits, in the order that the bytes of `indices` give.
    #[cfg_attr(optimized, inline(always))]
    pub fn shuffle(self, indices: Self) -> Self {
        Self(instructions::shuffled_bytes(self.0, indices.0))
    }

    /// The same 16 bytes in each 128 bits.
    #[cfg_attr(optimized, inline(always))]
    pub fn repeated(simd: S, bytes: [u8; 16]) -> Self {
        Self(u8x64::block_splat(bytes.simd_into(simd)).bitcast())
    }

    /// In each 128 bits: the elements of `BYTES` bytes of the low halves of `self` and `other` in turn, and those of the
    /// high halves.
    #[cfg_attr(optimized, inline(always))]
    pub fn zip<const BYTES: usize>(self, other: Self) -> [Self; 2] {
        let [low, high] = instructions::zipped::<S, BYTES>(self.0, other.0);
        [Self(low), Self(high)]
    }

    /// In each 128 bits: the eight numbers of steps of `self`, and then those of `other`, held to a byte each.
    #[cfg_attr(optimized, inline(always))]
    pub fn pack_bytes(self, other: Self) -> Self {
        Self(instructions::packed_bytes(self.0, other.0))
    }

    /// A bit for each number that is zero, in the order of [`pack_bytes`](Self::pack_bytes).
    #[cfg_attr(optimized, inline(always))]
    pub fn zero_bits(self, other: Self) -> u64 {
        Self(instructions::packed_signed_bytes(self.0, other.0)).bytes().simd_eq(0).to_bitmask()
    }

    /// The 64 bytes.
    #[cfg_attr(optimized, inline(always))]
    pub fn bytes(self) -> u8x64<S> {
        self.0.bitcast()
    }

    /// From 64 bytes.
    #[cfg_attr(optimized, inline(always))]
    pub fn from_bytes(bytes: u8x64<S>) -> Self {
        Self(bytes.bitcast())
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident = $function:expr;)+) => {$(
        impl<S: Simd> $trait for Fixed<S> {
            type Output = Self;

            #[cfg_attr(optimized, inline(always))]
            fn $method(self, other: Self) -> Self {
                Self($function(self.0, other.0))
            }
        }
    )+};
}
operators! {
    Add::add = Add::add;
    Sub::sub = Sub::sub;
    Mul::mul = instructions::rounded_products;
    BitAnd::bitand = BitAnd::bitand;
    BitOr::bitor = BitOr::bitor;
}
