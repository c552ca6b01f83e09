//! The nearest filter: one texel for each pixel, and no weights.

use fearless_simd_macros::simd;
use rastile_math::simd::*;
use rastile_scene::Texture;

use super::{BY_CHANNEL, Footprints, Taps, Texels, wrapped};
use crate::{
    batch::{BATCH, Packet},
    planes::PlaneTable,
    recipe::Sampling,
};

impl Taps {
    #[simd]
    #[inline(never)]
    pub(super) fn plan_nearest<S: Simd>(&mut self, simd: S, map: &Sampling, planes: PlaneTable, packets: &[Packet]) {
        let level = &map.texture.levels()[0];
        self.footprints.resize(self.footprints.len().max(BATCH), Footprints::default());
        for (packet, coordinates) in packets.iter().zip(&mut self.coordinates) {
            let [u, v, over_w, _] = planes.at(simd, &packet.pixels);
            let w = floats(simd, 1.0) / over_w;
            coordinates.uv = [wrapped(u * w, map.wrap[0]).into(), wrapped(v * w, map.wrap[1]).into()];
        }
        for (coordinates, footprints) in self.coordinates[..packets.len()].iter().zip(&mut self.footprints) {
            let (mut texels, size) = ([ints(simd, 0); 2], level.size.as_vec2());
            for axis in 0..2 {
                // The border adds a texel.
                texels[axis] = coordinates.uv[axis].load(simd).fma(size[axis], 1.0).min(size[axis]).truncated();
            }
            footprints.places.set(Pairs::new(texels[0], texels[1]), level.pitch());
        }
        Places::find_windows::<S, [u8; 4]>(simd, &mut self.footprints[..packets.len()]);
        self.levels.clear();
        self.levels.push((0, packets.len()));
        (self.is_magnified, self.is_nearest) = (false, true);
    }

    #[inline(always)]
    pub(super) fn fetch_nearest<S: Simd>(&self, simd: S, texture: &Texture, filtered: &mut [Texels; BATCH]) {
        const FIRST_TEXEL: i32 = 0x00ff_00ff;
        let (level, (_, count)) = (&texture.levels()[0], self.levels[0]);
        let singles = Patches::<_, 1>::new(&level.texels, level.pitch());
        for (footprints, filtered) in self.footprints[..count].iter().zip(filtered) {
            let [taps] = singles.fetch(simd, &footprints.places, BY_CHANNEL);
            for channels in 0..2 {
                // Times 127½, as the other filters' weights add up to.
                let bytes = Pairs(taps[channels] & FIRST_TEXEL);
                filtered.0[channels].store((bytes.shift_up(7) - bytes.shift_down(1)).0);
            }
        }
    }
}
