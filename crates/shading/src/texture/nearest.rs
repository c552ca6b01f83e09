//! The nearest texel, which takes one load and no weighing.

use fearless_simd_macros::simd;
use rastile_math::simd::*;
use rastile_scene::prepared::MipChain;

use super::taps::Taps;
use crate::packet::{Channel, PAIRS};

/// Sets one of `channels` for each byte of a texel, from `taps` that give one texel of each footprint all the weight.
#[simd]
#[inline(never)]
pub(super) fn fetch<S: Simd>(
    simd: S,
    chain: &MipChain,
    taps: &[Taps],
    channels: &mut [Channel; MipChain::MOST_CHANNELS],
) {
    align_stack();
    let (to_right, to_upper) = (chain.texel_bytes as i32, (chain.pitch * chain.texel_bytes) as i32);
    for (first_byte, channels) in (0..chain.texel_bytes).step_by(4).zip(channels.as_chunks_mut::<4>().0) {
        let bytes = &chain.bytes[first_byte..];
        for (pair, taps) in taps.iter().enumerate() {
            let right = taps.weights[1].load(simd);
            let upper = (taps.weights[0].load(simd) | right).shift_down(8);
            let mut words = [Lanes::<i32>::default(); 2];
            for (packet, words) in words.iter_mut().enumerate() {
                let offsets = (right.packet(packet).simd_ne(0).to_vector() & to_right)
                    + (upper.packet(packet).simd_ne(0).to_vector() & to_upper);
                let addresses = Lanes::from(taps.addresses[packet].load(simd) + offsets);
                for (word, &address) in words.iter_mut().zip(addresses.in_memory().iter()) {
                    let address = address as u32 as usize;
                    *word = bytemuck::pod_read_unaligned(&bytes[address..address + 4]);
                }
            }
            let halves = Fixed(words[0].in_memory().load(simd).bitcast()).join(Fixed(words[1].load(simd).bitcast()));
            for (half, channels) in halves.into_iter().zip(channels.as_chunks_mut::<2>().0) {
                // The bytes are made unsigned. Each is then repeated, which multiplies it by 257.
                let two = Fixed((half ^ 0x8080_8080_u32 as i32).bitcast());
                let (low, high) = (two & Fixed::steps(simd, 0xff), two.shift_down(8));
                channels[0][pair % PAIRS].store((low | low.shift_up(8)).shift_down(1));
                channels[1][pair % PAIRS].store((high | high.shift_up(8)).shift_down(1));
            }
        }
    }
}
