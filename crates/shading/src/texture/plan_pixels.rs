//! Finding taps pixel by pixel. Each has its own level of detail, and addresses just its own two levels.

use fearless_simd_macros::simd;
use glam::Vec2;
use rastile_math::simd::*;
use rastile_scene::{Wrap, prepared::MipChain};

use super::{
    lod::{Coordinates, LOD_BITS, LodScale, wrapped},
    settings::Sampler,
    taps::{POSITION_BITS, Taps},
};
use crate::{
    attributes::planes::PlaneTable,
    packet::{BATCH, Packet},
};

/// Where each packet samples.
#[derive(Default)]
pub(super) struct PixelPlan {
    /// Wrapped into [0, 1].
    pub(super) uvs: [[Lanes<f32>; 2]; BATCH],
    pub(super) lods: [Lanes<i32>; BATCH],
}

impl PixelPlan {
    /// Returns whether any pixel reads two levels.
    #[simd]
    #[inline(never)]
    pub(super) fn find<S: Simd>(
        &mut self,
        simd: S,
        sampler: &Sampler,
        planes: PlaneTable,
        pixel: Vec2,
        packets: &[Packet],
    ) -> bool {
        align_stack();
        let (scale, mut any_lod) = (LodScale::new(sampler, pixel), ints(simd, 0));
        for ((packet, uv), lod) in packets.iter().zip(&mut self.uvs).zip(&mut self.lods) {
            let coordinates = Coordinates::at(simd, planes, &packet.pixels);
            for axis in 0..2 {
                uv[axis].store(wrapped(coordinates.uv[axis], sampler.wrap[axis]));
            }
            lod.store(scale.level(&coordinates));
            any_lod |= lod.load(simd);
        }
        any_lod.simd_gt(0).any_true()
    }

    /// Sets the taps of the first `count` packets in their finer (0) or coarser (1) level.
    #[simd]
    #[inline(never)]
    pub(super) fn place<S: Simd>(&self, simd: S, sampler: &Sampler, count: usize, next: usize, taps: &mut [Taps]) {
        align_stack();
        let chain = sampler.chain;
        for (pair, taps) in taps[..count.div_ceil(2)].iter_mut().enumerate() {
            let [first, last] = Fixed::<S>::packets_of(pair, count).map(|packet| packet % BATCH);
            let lod = Fixed::from_ints(self.lods[first].load(simd), self.lods[last].load(simd));
            let level = lod.shift_down(LOD_BITS) + Fixed::steps(simd, next as i16);
            let (mut texels, mut positions) = ([lod; 2], [lod; 2]);
            for axis in 0..2 {
                let of_first = self.position(simd, sampler, first, axis, next);
                let of_last = self.position(simd, sampler, last, axis, next);
                positions[axis] = Fixed::from_ints(of_first, of_last);
                texels[axis] =
                    Fixed::from_ints(of_first >> POSITION_BITS, of_last >> POSITION_BITS) + corner(chain, axis, level);
            }
            taps.set_addresses(chain, texels, [ints(simd, 0); 2]);
            taps.set_weights(sampler.filter, positions, lod, next);
        }
    }

    /// Where a packet's footprints start along one axis of their level, in fixed point. That is half a texel back.
    #[inline(always)]
    fn position<S: Simd>(&self, simd: S, sampler: &Sampler, packet: usize, axis: usize, next: usize) -> I32s<S> {
        const TEXEL: i32 = 1 << POSITION_BITS;
        let level = self.lods[packet].load(simd) >> LOD_BITS;
        let side = (ints(simd, sampler.chain.size[axis] as i32 >> next) >> level) << POSITION_BITS;
        let position = (self.uvs[packet][axis].load(simd) * side.float()).truncated() - TEXEL / 2;
        if sampler.wrap[axis] == Wrap::Repeat { position } else { position.min(side - TEXEL).max(0) }
    }
}

/// The column (0) or the row (1) of each level's first texel in the sheet.
#[inline(always)]
pub(super) fn corner<S: Simd>(chain: &MipChain, axis: usize, level: Fixed<S>) -> Fixed<S> {
    // Each lane's upper byte looks up the first entry, which the mask and the shift remove.
    let [low_bytes, high_bytes] = chain.corners[axis];
    (level.look_up(low_bytes) & Fixed::steps(level.level(), 0xff)) | level.look_up(high_bytes).shift_up(8)
}
