//! A batch's finished colours, in whichever number they were found.

use rastile_math::simd::*;

use crate::packet::{BATCH, PAIRS};

/// Linear colours. Floats may lie outside [0, 1].
#[derive(Default)]
pub(crate) struct Colors {
    pub(crate) fixed: [[FixedLanes; 3]; PAIRS],
    pub(crate) floats: [[Lanes<f32>; 3]; BATCH],
    /// Which of the two is up to date.
    pub(crate) are_fixed: bool,
    /// It is up to date only for a surface that may be transparent.
    pub(crate) alpha: [Lanes<f32>; BATCH],
}

impl Colors {
    /// One packet, held between 0 and `brightest`.
    #[inline(always)]
    pub(crate) fn of_packet<S: Simd>(&self, simd: S, packet: usize, brightest: f32) -> Vec3s<S> {
        if !self.are_fixed {
            return Vec3s::load(simd, &self.floats[packet % BATCH]).within(0.0, brightest);
        }
        let [red, green, blue] = self.fixed[packet / 2 % PAIRS].each_ref().map(std::slice::from_ref);
        Vec3s::new(
            F32s::from_fixed(simd, red, packet % 2),
            F32s::from_fixed(simd, green, packet % 2),
            F32s::from_fixed(simd, blue, packet % 2),
        )
    }

    /// One pair of packets, held in [0, 1].
    #[inline(always)]
    pub(crate) fn of_pair<S: Simd>(&self, simd: S, pair: usize) -> Vector3<Fixed<S>> {
        match self.are_fixed {
            true => Vector3::load(simd, &self.fixed[pair % PAIRS]),
            false => Vector3::from_floats(self.of_packet(simd, 2 * pair, 1.0), self.of_packet(simd, 2 * pair + 1, 1.0)),
        }
    }
}
