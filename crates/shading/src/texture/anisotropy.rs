//! Anisotropic filtering (McCormack et al. 1999). On a slanting surface a pixel covers a long thin patch of the texture.
//! The mip level is chosen for the patch's width, and several *probes* are spread along its length.

use fearless_simd_macros::simd;
use glam::Vec2;
use rastile_math::simd::*;

use super::{
    lod::{Coordinates, LodScale, wrapped},
    plan_pixels::PixelPlan,
    settings::Sampler,
};
use crate::{
    attributes::planes::PlaneTable,
    packet::{BATCH, Packet},
};

const MOST_PROBES: usize = 8;

/// Each pixel's patch.
#[derive(Default)]
pub(super) struct Probes {
    centers: [[Lanes<f32>; 2]; BATCH],
    /// The change in u and v over the stretch that the probes share.
    spans: [[Lanes<f32>; 2]; BATCH],
    lods: [Lanes<i32>; BATCH],
}

impl Probes {
    /// Returns how many probes the batch needs: a power of two.
    #[simd]
    #[inline(never)]
    pub(super) fn find<S: Simd>(
        &mut self,
        simd: S,
        sampler: &Sampler,
        planes: PlaneTable,
        pixel: Vec2,
        packets: &[Packet],
    ) -> usize {
        /// Probes may lie this many widths of the patch apart.
        const SPACING: f32 = 1.25;
        let (scale, size) = (LodScale::new(sampler, pixel), sampler.chain.size.as_vec2());
        let mut longest = floats(simd, 1.0);
        for (index, packet) in packets.iter().enumerate() {
            let Coordinates { uv, slopes, w, .. } = Coordinates::at(simd, planes, &packet.pixels);
            // The sides of the patch, in texels.
            let [[a, b], [c, d]] = [
                [slopes[0][0] * w * (pixel.x * size.x), slopes[0][1] * w * (pixel.x * size.y)],
                [slopes[1][0] * w * (pixel.y * size.x), slopes[1][1] * w * (pixel.y * size.y)],
            ];
            let (along_x, along_y) = (a.fma(a, b * b), c.fma(c, d * d));
            let (is_x_longer, length) =
                (along_x.simd_gt(along_y), along_x.at_least(1.0).max(along_y.at_least(1.0)).sqrt());
            let width = (a.fma(d, -(b * c)).abs() / length).at_least(1.0).max(length * (1.0 / MOST_PROBES as f32));
            let ratio = (length / width).within(1.0, MOST_PROBES as f32);
            let share = floats(simd, 1.0) - floats(simd, 1.0) / ratio;
            self.spans[index][0].store(is_x_longer.select(a, c) * share * size.x.recip());
            self.spans[index][1].store(is_x_longer.select(b, d) * share * size.y.recip());
            self.centers[index] = [uv[0].into(), uv[1].into()];
            self.lods[index].store(scale.level_of_square(width * width));
            longest = longest.max(ratio);
        }
        ((longest.reduce_max() / SPACING).ceil() as usize).next_power_of_two().min(MOST_PROBES)
    }

    /// Sets `plan` to one of `count` probes of the first `packets`. Returns whether any pixel reads two levels.
    #[inline(always)]
    pub(super) fn aim<S: Simd>(
        &self,
        simd: S,
        sampler: &Sampler,
        (probe, count): (usize, usize),
        packets: usize,
        plan: &mut PixelPlan,
    ) -> bool {
        let (offset, mut any_lod) = ((probe as f32 + 0.5) / count as f32 - 0.5, ints(simd, 0));
        for index in 0..packets.min(BATCH) {
            for axis in 0..2 {
                let uv = self.spans[index][axis].load(simd).fma(offset, self.centers[index][axis].load(simd));
                plan.uvs[index][axis].store(wrapped(uv, sampler.wrap[axis]));
            }
            plan.lods[index] = self.lods[index];
            any_lod |= self.lods[index].load(simd);
        }
        any_lod.simd_gt(0).any_true()
    }
}
