//! The texels that a pair of packets reads in one mip level, and their weights.

use rastile_math::simd::*;
use rastile_scene::{Filter, prepared::MipChain};

use super::lod::LOD_BITS;

/// The fraction bits of a position among a level's texels.
pub(super) const POSITION_BITS: u32 = 12;

/// Each pixel's bilinear footprint of 2×2 texels.
#[derive(Clone, Copy, Default)]
pub(super) struct Taps {
    /// For each packet, the byte at which each footprint starts.
    pub(super) addresses: [Lanes<i32>; 2],
    /// For the left and the right column: the lower and the upper texel's weight, as two bytes. The weights of both of a
    /// pixel's levels add up to 255.
    pub(super) weights: [FixedLanes; 2],
}

impl Taps {
    /// Takes the first (0) or the second (1) packet's taps from `other`.
    #[inline(always)]
    pub(super) fn copy_packet<S: Simd>(&mut self, simd: S, packet: usize, other: &Self) {
        self.addresses[packet] = other.addresses[packet];
        let (is_taken, zero) =
            (Fixed::for_each_packet(simd, [1 - packet as i16, packet as i16]), Fixed::steps(simd, 0));
        for (own, other) in self.weights.iter_mut().zip(&other.weights) {
            own.store(is_taken.if_above(zero, other.load(simd), own.load(simd)));
        }
    }

    /// From each footprint's first column and row, which are counted from the texel number in `origins`.
    #[inline(always)]
    pub(super) fn set_addresses<S: Simd>(&mut self, chain: &MipChain, [x, y]: [Fixed<S>; 2], origins: [I32s<S>; 2]) {
        let steps = Pairs::splat(x.level(), 1, chain.pitch as i32);
        for ((addresses, places), origin) in self.addresses.iter_mut().zip(x.join(y)).zip(origins) {
            addresses.store((Pairs(places).dot(steps) + origin) * chain.texel_bytes as i32);
        }
    }

    /// From positions whose low [`POSITION_BITS`] say how far each pixel is towards the next column and row. `next` is 0
    /// for the level of `lod`'s whole part, and 1 for the coarser one.
    #[inline(always)]
    pub(super) fn set_weights<S: Simd>(&mut self, filter: Filter, position: [Fixed<S>; 2], lod: Fixed<S>, next: usize) {
        let simd = lod.level();
        let mut fractions = position;
        for fraction in &mut fractions {
            let mut of_65536 = fraction.shift_up(u16::BITS - POSITION_BITS);
            if matches!(filter, Filter::Nearest | Filter::Pixelated) {
                // Spreading the top bit rounds the fraction to 0 or 1.
                of_65536 = lod.if_above(Fixed::steps(simd, 0), of_65536, Fixed(of_65536.0 >> 15));
            }
            *fraction = of_65536.shift_down(1);
        }
        const WHOLE: i16 = (1 << LOD_BITS) - 1;
        let of_level = Fixed((lod.0 & WHOLE) ^ if next == 0 { WHOLE } else { 0 });
        // Each share is split in two by a subtraction, so that rounding never changes the sum.
        let upper = of_level * fractions[1];
        let lower = of_level - upper;
        let right = lower * fractions[0] + (upper * fractions[0]).shift_up(8);
        self.weights[0].store(lower + upper.shift_up(8) - right);
        self.weights[1].store(right);
    }
}
