//! Texture filtering, in 16-bit fixed point, on texels as they are stored.
//!
//! It has three steps. [`Taps::plan`] turns coordinates into positions and weights, which maps of the same size share.
//! [`Taps::prefetch`] asks for the texels, and once other stages have run, [`Taps::fetch`] loads and weighs them.
//!
//! A full block has one level of detail, and a fragment its own. Rather than address a different mip level in each
//! lane, a packet visits each level that any of its pixels needs, and weighs it by a tent around each pixel's level.
//! That is two levels for most packets, and one for a magnified texture.

use fearless_simd_macros::simd;
use rastile_math::{View, color, grid::set_bits, simd::*};
use rastile_scene::{Filter, Texture, TextureKind, Wrap, prepared::MipLevel};

use super::lod::{FRACTION_BITS, LodScale, ONE, Projected, levels_between};
use crate::{
    attributes::planes::PlaneTable,
    packet::{BATCH, Packet},
    state::Sampling,
};

/// A filtered channel of 255: 255 · 255 / 2, less what the products may lose by rounding down.
const WHITE: f32 = 255.0 * 255.0 / 2.0 - 3.0;
/// Channels are weighed as signed bytes, which are 128 less. A sum starts with that, and with what four products may lose.
const BLACK_OFFSET: i32 = 128 * 255 / 2 + 4;
/// Two neighbours' bytes, channel by channel: red and blue, then green and alpha.
const BY_CHANNEL: [u8; 8] = [0, 4, 2, 6, 1, 5, 3, 7];

/// Sixteen filtered texels: the pairs (red, blue) and (green, alpha), from 0 to a little over [`WHITE`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Texels([Lanes<i32>; 2]);

impl Texels {
    #[inline(always)]
    fn channels<S: Simd>(&self, simd: S) -> Vec3s<S> {
        let (red_blue, green_alpha) = (self.0[0].load(simd), self.0[1].load(simd));
        Vec3s::new((red_blue & 0xffff).float(), (green_alpha & 0xffff).float(), red_blue.shift_down(16).float())
    }

    /// Linear red, green and blue.
    #[inline(always)]
    pub(crate) fn rgb<S: Simd>(&self, simd: S, kind: TextureKind) -> Vec3s<S> {
        let stored = self.channels(simd);
        match kind {
            TextureKind::Color => Vec3s::new(
                color::decode(stored.x, WHITE),
                color::decode(stored.y, WHITE),
                color::decode(stored.z, WHITE),
            ),
            TextureKind::Data => stored * floats(simd, 1.0 / WHITE),
        }
    }

    /// A normal map's vector, at any scale.
    #[inline(always)]
    pub(crate) fn vector<S: Simd>(&self, simd: S) -> Vec3s<S> {
        self.channels(simd) - Vec3s::splat(simd, glam::Vec3::splat(WHITE / 2.0))
    }

    #[inline(always)]
    pub(crate) fn alpha<S: Simd>(&self, simd: S) -> F32s<S> {
        (self.0[1].load(simd).shift_down(16).float() * (1.0 / WHITE)).min(1.0)
    }
}

/// Where a packet samples.
#[derive(Clone, Copy, Default)]
struct Coordinates {
    /// Wrapped into [0, 1].
    uv: [Lanes<f32>; 2],
    /// In fixed point, from 0 to the last level.
    level: Lanes<i32>,
    /// The mip levels that any lane reads, as a set.
    levels_read: u32,
}

/// One packet's bilinear footprints in one level.
#[derive(Clone, Copy, Default)]
struct Footprints {
    addresses: PatchAddresses,
    /// The weights of the left and right texels, as two bytes that add up to 255, twice.
    column_weights: Lanes<i32>,
    /// Each row's weight, with the level's in it, as a fraction of 32,768, twice.
    row_weights: [Lanes<i32>; 2],
    packet: usize,
    /// Whether the packet reads no finer level.
    is_first: bool,
}

impl AsMut<PatchAddresses> for Footprints {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut PatchAddresses {
        &mut self.addresses
    }
}

/// The texels that a batch reads, and their weights.
#[derive(Default)]
pub(crate) struct Taps {
    coordinates: [Coordinates; BATCH],
    /// Only the start is in use; the rest is kept so that it need not be cleared.
    footprints: Vec<Footprints>,
    /// Each level that is read, and where its footprints end.
    levels: Vec<(usize, usize)>,
    /// Whether it is known that no texel is smaller than a pixel.
    is_magnified: bool,
    /// Whether each pixel reads one texel, and so has no weights.
    is_nearest: bool,
}

impl Taps {
    /// Works out what `packets` read from a map whose coordinates are in `planes`.
    #[simd]
    #[inline(never)]
    pub(crate) fn plan<S: Simd>(
        &mut self,
        simd: S,
        map: &Sampling,
        planes: PlaneTable,
        view: &View,
        packets: &[Packet],
    ) {
        if map.filter == Filter::Nearest {
            return self.plan_nearest(simd, map, planes, packets);
        }
        let levels = MipLevel::of(map.texture);
        let last_level = if map.filter == Filter::Bilinear { 0 } else { levels.len() - 1 };
        let scale = LodScale::new(map.texture, view, last_level);
        let block_levels = if last_level > 0 { scale.of_blocks(simd, planes, packets) } else { Lanes::default() };
        let mut levels_read = 0;
        for ((packet, coordinates), &level) in packets.iter().zip(&mut self.coordinates).zip(block_levels.iter()) {
            if packet.pixels.one_primitive {
                coordinates.set_uv(&Projected::new::<true>(simd, planes, &packet.pixels), map.wrap);
                coordinates.level.store(ints(simd, level));
                coordinates.levels_read = levels_between(level, level);
            } else {
                let projected = Projected::new::<false>(simd, planes, &packet.pixels);
                let level = scale.level(&projected);
                coordinates.set_uv(&projected, map.wrap);
                coordinates.level.store(level);
                coordinates.levels_read = levels_between(level.reduce_min(), level.reduce_max());
            }
            if map.filter == Filter::Pixelated {
                coordinates.snap_magnified(simd, map.texture);
            }
            levels_read |= coordinates.levels_read;
        }

        (self.is_magnified, self.is_nearest) = (last_level > 0 && levels_read == 1, false);
        self.place_footprints(simd, map, levels_read, packets.len());
    }

    /// Lists the footprints of the first `packets` coordinates, level by level.
    #[inline(always)]
    fn place_footprints<S: Simd>(&mut self, simd: S, map: &Sampling, levels_read: u32, packets: usize) {
        let levels = MipLevel::of(map.texture);
        self.footprints.resize(self.footprints.len().max(BATCH * levels.len()), Footprints::default());
        self.levels.clear();

        let mut count = 0;
        for level in set_bits(levels_read) {
            let grid = TexelGrid::new(&levels[level], map);
            for (packet, coordinates) in self.coordinates[..packets].iter().enumerate() {
                if coordinates.levels_read >> level & 1 == 1 {
                    let footprints = &mut self.footprints[count];
                    let weight = coordinates.weight_of(simd, level as i32 * ONE);
                    match grid.is_limited {
                        true => footprints.place::<S, true>(&grid, coordinates, weight),
                        false => footprints.place::<S, false>(&grid, coordinates, weight),
                    }
                    (footprints.packet, footprints.is_first) =
                        (packet, coordinates.levels_read.trailing_zeros() as usize == level);
                    count += 1;
                }
            }
            self.levels.push((level, count));
        }
        PatchAddresses::find_windows::<S, [u8; 4]>(simd, &mut self.footprints[..count]);
    }

    /// Asks for the texels of a texture of the size that was planned for.
    #[inline(always)]
    pub(crate) fn prefetch<S: Simd>(&self, simd: S, texture: &Texture) {
        /// A level this small stays in the cache. So do the few lines from which a magnified texture is read.
        const MOST_CACHED_TEXELS: u32 = 128 * 128;
        let mut start = 0;
        for &(level, end) in self.levels.iter().filter(|_| !self.is_magnified) {
            let level = &MipLevel::of(texture)[level];
            let all = &self.footprints[std::mem::replace(&mut start, end)..end];
            for footprints in all.iter().filter(|_| level.size.element_product() > MOST_CACHED_TEXELS) {
                Patches::<_, 2>::prefetch(simd, &level.texels, level.pitch(), &footprints.addresses);
            }
        }
    }

    /// Filters it.
    #[simd]
    #[inline(never)]
    pub(crate) fn fetch<S: Simd>(&self, simd: S, texture: &Texture, filtered: &mut [Texels; BATCH]) {
        const EMPTY_SUM: Lanes<i32> = Lanes([BLACK_OFFSET << 16 | BLACK_OFFSET; LANES]);
        if self.is_nearest {
            return self.fetch_nearest(simd, texture, filtered);
        }
        let mut start = 0;
        for &(level, end) in &self.levels {
            let level = &MipLevel::of(texture)[level];
            let squares = Patches::<_, 2>::new(&level.texels, level.pitch());
            let all = &self.footprints[std::mem::replace(&mut start, end)..end];
            for footprints in all {
                let (taps, columns) = (
                    squares.fetch(simd, &footprints.addresses, BY_CHANNEL),
                    Pairs(footprints.column_weights.load(simd)),
                );
                for (channels, stored) in filtered[footprints.packet % BATCH].0.iter_mut().enumerate() {
                    let mut sum = Pairs(if footprints.is_first { &EMPTY_SUM } else { &*stored }.load(simd));
                    for row in 0..2 {
                        let along_row = Pairs::weigh_bytes(taps[row][channels] ^ i32::from_ne_bytes([128; 4]), columns);
                        sum = sum + along_row.scale_signed(Pairs(footprints.row_weights[row].load(simd)));
                    }
                    stored.store(sum.0);
                }
            }
        }
    }

    /// The nearest filter reads one texel for each pixel, and has no weights.
    #[simd]
    #[inline(never)]
    fn plan_nearest<S: Simd>(&mut self, simd: S, map: &Sampling, planes: PlaneTable, packets: &[Packet]) {
        let level = &MipLevel::of(map.texture)[0];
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
            footprints.addresses.set(Pairs::new(texels[0], texels[1]), level.pitch());
        }
        PatchAddresses::find_windows::<S, [u8; 4]>(simd, &mut self.footprints[..packets.len()]);
        self.levels.clear();
        self.levels.push((0, packets.len()));
        (self.is_magnified, self.is_nearest) = (false, true);
    }

    #[inline(always)]
    fn fetch_nearest<S: Simd>(&self, simd: S, texture: &Texture, filtered: &mut [Texels; BATCH]) {
        const FIRST_TEXEL: i32 = 0x00ff_00ff;
        let (level, (_, count)) = (&MipLevel::of(texture)[0], self.levels[0]);
        let singles = Patches::<_, 1>::new(&level.texels, level.pitch());
        for (footprints, filtered) in self.footprints[..count].iter().zip(filtered) {
            let [taps] = singles.fetch(simd, &footprints.addresses, BY_CHANNEL);
            for channels in 0..2 {
                // Times 127½, as the other filters' weights add up to.
                let bytes = Pairs(taps[channels] & FIRST_TEXEL);
                filtered.0[channels].store((bytes.shift_up(7) - bytes.shift_down(1)).0);
            }
        }
    }
}

impl Coordinates {
    /// Moves each pixel that is smaller than a texel to the centre of its texel.
    #[inline(always)]
    fn snap_magnified<S: Simd>(&mut self, simd: S, texture: &Texture) {
        for (coordinate, side) in self.uv.iter_mut().zip(texture.size().as_vec2().to_array()) {
            let center = ((coordinate.load(simd) * side).floor().min(side - 1.0) + 0.5) / side;
            coordinate.store(self.level.load(simd).simd_eq(0).select(center, coordinate.load(simd)));
        }
    }

    /// The tent around a mip level, as a fraction of 32,768, twice.
    #[inline(always)]
    fn weight_of<S: Simd>(&self, simd: S, level: i32) -> Pairs<S> {
        Pairs::twice((ints(simd, ONE - 1) - (self.level.load(simd) - level).abs()).max(0) >> 1)
    }

    #[inline(always)]
    fn set_uv<S: Simd>(&mut self, projected: &Projected<S>, wrap: [Wrap; 2]) {
        self.uv = [wrapped(projected.u, wrap[0]).into(), wrapped(projected.v, wrap[1]).into()];
    }
}

#[inline(always)]
fn wrapped<S: Simd>(coordinate: F32s<S>, wrap: Wrap) -> F32s<S> {
    let folded = match wrap {
        Wrap::Repeat => coordinate - coordinate.floor(),
        Wrap::Clamp => coordinate,
        Wrap::Mirror => (coordinate * 0.5).round_ties_even().fma(-2.0, coordinate).abs(),
    };
    folded.within(0.0, 1.0)
}

/// Takes wrapped coordinates to fixed-point positions among one level's texels, the border included.
struct TexelGrid {
    size: [f32; 2],

    /// The least and greatest position on each axis, which matter if the border must not be read.
    limits: [[f32; 2]; 2],
    is_limited: bool,

    pitch: usize,
}

impl TexelGrid {
    #[inline(always)]
    fn new(level: &MipLevel, map: &Sampling) -> Self {
        let size = level.size.as_vec2().to_array().map(|side| side * ONE as f32);
        let limits =
            [0, 1].map(|axis| if map.wrap[axis] == Wrap::Repeat { [0.0, f32::MAX] } else { [ONE as f32, size[axis]] });
        Self { size, limits, is_limited: map.wrap != [Wrap::Repeat; 2], pitch: level.pitch() }
    }
}

impl Footprints {
    #[inline(always)]
    fn place<S: Simd, const LIMITED: bool>(&mut self, grid: &TexelGrid, coordinates: &Coordinates, weight: Pairs<S>) {
        let simd = weight.0.simd;
        let mut fixed = [ints(simd, 0); 2];
        for axis in 0..2 {
            // The border adds a texel, and a footprint starts half a texel back.
            let position = coordinates.uv[axis].load(simd).fma(grid.size[axis], (ONE / 2) as f32);
            fixed[axis] = match LIMITED {
                true => position.max(grid.limits[axis][0]).min(grid.limits[axis][1]).truncated(),
                false => position.truncated(),
            };
        }
        let [x, y] = fixed;
        self.addresses.set(Pairs(x.shift_down(FRACTION_BITS) | (y & -ONE)), grid.pitch);
        // The left and lower weights come by subtraction, so each two add up to the whole.
        let (right, upper) = (Pairs::second_bytes(x), Pairs::twice(y).scale(weight));
        self.column_weights.store(right.0 ^ Pairs::splat(simd, 255, 255).0);
        self.row_weights = [(weight - upper).0.into(), upper.0.into()];
    }
}
