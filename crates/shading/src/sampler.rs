//! Texture filtering, in 16-bit fixed point, on texels as they are stored.
//!
//! It has two halves. [`Taps::plan`] turns coordinates into positions and weights, which maps of the same size share.
//! [`Taps::fetch`] then does nothing but load and weigh, so the CPU has many cache misses in flight at once.
//!
//! Every pixel has its own level of detail. Rather than address a different mip level in each lane, a packet visits
//! each level that any of its pixels needs, and weighs it by a tent around each pixel's level. That is two levels for
//! most packets, and one for a magnified texture.

use fearless_simd_macros::simd;
use glam::Vec2;
use rastile_math::{View, color, simd::*};
use rastile_scene::{Filter, Texture, TextureKind, Wrap, prepared::MipLevel};

use crate::{
    batch::{BATCH, Packet, Pixels},
    planes::PlaneTable,
    recipe::Sampling,
};

/// The fraction bits of a texel position, and of a level of detail.
const FRACTION_BITS: u32 = 16;
const ONE: i32 = 1 << FRACTION_BITS;
/// A filtered channel of 255: 255 · 256, less what eight products may lose by rounding down.
const WHITE: f32 = 255.0 * 256.0 - 10.0;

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
}

/// One packet's bilinear footprints in one level.
#[derive(Clone, Copy, Default)]
struct Footprints {
    /// The position of each first texel.
    starts: Lanes<i32>,
    /// For each row and column, the weight as a fraction of 65,536, twice.
    weights: [[Lanes<i32>; 2]; 2],
    packet: usize,
}

/// The texels that a batch reads, and their weights.
#[derive(Default)]
pub(crate) struct Taps {
    coordinates: [Coordinates; BATCH],
    /// Only the start is in use; the rest is kept so that it need not be cleared.
    footprints: Vec<Footprints>,
    /// Each level that is read, and where its footprints end.
    levels: Vec<(usize, usize)>,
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
        let levels = map.texture.levels();
        let last_level = if map.filter == Filter::Trilinear { levels.len() - 1 } else { 0 };
        let scale = DetailScale::new(map.texture, view, last_level);
        let (mut finest, mut coarsest) = (ints(simd, i32::MAX), ints(simd, 0));
        for (packet, coordinates) in packets.iter().zip(&mut self.coordinates) {
            let level = match packet.pixels.one_primitive {
                true => coordinates.find::<S, true>(simd, planes, &packet.pixels, map.wrap, &scale),
                false => coordinates.find::<S, false>(simd, planes, &packet.pixels, map.wrap, &scale),
            };
            (finest, coarsest) = (finest.min(level), coarsest.max(level));
        }

        self.footprints.resize(self.footprints.len().max(BATCH * levels.len()), Footprints::default());
        self.levels.clear();
        let mut count = 0;
        for level in finest.reduce_min() / ONE..(coarsest.reduce_max() + ONE - 1) / ONE + 1 {
            let grid = TexelGrid::new(&levels[level as usize], map);
            for (packet, coordinates) in self.coordinates[..packets.len()].iter().enumerate() {
                let weight = ints(simd, ONE - 1) - (coordinates.level.load(simd) - level * ONE).abs();
                if weight.simd_gt(0).any_true() {
                    self.footprints[count].place(&grid, coordinates, weight.max(0), packet);
                    count += 1;
                }
            }
            self.levels.push((level as usize, count));
        }
    }

    /// Filters a texture of the size that was planned for.
    #[simd]
    #[inline(never)]
    pub(crate) fn fetch<S: Simd>(&self, simd: S, texture: &Texture, filtered: &mut [Texels]) {
        for texels in filtered.iter_mut() {
            texels.0 = [ints(simd, 0).into(); 2];
        }
        let mut start = 0;
        for &(level, end) in &self.levels {
            let level = &texture.levels()[level];
            for footprints in &self.footprints[std::mem::replace(&mut start, end)..end] {
                let taps = gather_rows::<S, _, 2>(simd, &level.texels, level.pitch(), &footprints.starts);
                let sums = &mut filtered[footprints.packet].0;
                let (mut red_blue, mut green_alpha) = (Pairs(sums[0].load(simd)), Pairs(sums[1].load(simd)));
                for row in 0..2 {
                    for column in 0..2 {
                        // Each channel is moved to the high byte of a half, where its product keeps 16 bits.
                        let (texel, weight) = (taps[row][column], Pairs(footprints.weights[row][column].load(simd)));
                        red_blue = red_blue + Pairs(texel).shift_up(8).scale(weight);
                        green_alpha = green_alpha + Pairs(texel & !0x00ff_00ff).scale(weight);
                    }
                }
                *sums = [red_blue.0.into(), green_alpha.0.into()];
            }
        }
    }
}

/// Turns the slopes of texture coordinates into a level of detail.
struct DetailScale {
    /// The squares of the texture's height over its width, and of a pixel's height over its width.
    texture_aspect: f32,
    pixel_aspect: f32,
    /// The square of the texture's width over the focal length.
    overall: f32,
    /// The square of a texel's side in the last level.
    coarsest: f32,
}

impl DetailScale {
    fn new(texture: &Texture, view: &View, last_level: usize) -> Self {
        let squared = |vector: Vec2| vector * vector;
        let (size, focal) = (squared(texture.size().as_vec2()), squared(view.lens.focal));
        Self {
            texture_aspect: size.y / size.x,
            pixel_aspect: focal.x / focal.y,
            overall: size.x / focal.x,
            coarsest: (1u32 << (2 * last_level)) as f32,
        }
    }
}

impl Coordinates {
    /// Returns the level of detail.
    #[inline(always)]
    fn find<S: Simd, const ONE_PRIMITIVE: bool>(
        &mut self,
        simd: S,
        planes: PlaneTable,
        pixels: &Pixels,
        wrap: [Wrap; 2],
        scale: &DetailScale,
    ) -> I32s<S> {
        let [[u_over_w, v_over_w, over_w, _], along_x, along_y] = planes.with_slopes::<S, ONE_PRIMITIVE>(simd, pixels);
        let w = floats(simd, 1.0) / over_w;
        let (u, v) = (u_over_w * w, v_over_w * w);
        self.uv = [wrapped(u, wrap[0]).into(), wrapped(v, wrap[1]).into()];

        // By the quotient rule, u changes by w · (slope of u/w − u · slope of 1/w).
        let mut squared_steps = [w; 2];
        for (axis, slopes) in [along_x, along_y].into_iter().enumerate() {
            let (step_u, step_v) = (u.fma(-slopes[2], slopes[0]), v.fma(-slopes[2], slopes[1]));
            squared_steps[axis] = (step_v * step_v).fma(scale.texture_aspect, step_u * step_u);
        }
        let longer = squared_steps[0].max(squared_steps[1] * scale.pixel_aspect) * (w * w * scale.overall);
        // A float's bits rise as its logarithm does, to within 0.09. Half of that of a square is good to 0.05 of a level.
        let level = (longer.within(1.0, scale.coarsest).int_bits() - 1f32.to_bits() as i32)
            >> (f32::MANTISSA_DIGITS - FRACTION_BITS);
        self.level.store(level);
        level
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
    offset: f32,
    /// The least and greatest position on each axis, if the border must not be read.
    limits: Option<[[f32; 2]; 2]>,
    fraction_mask: i32,
    pitch: i32,
}

impl TexelGrid {
    #[inline(always)]
    fn new(level: &MipLevel, map: &Sampling) -> Self {
        let (size, one, nearest) =
            (level.size.as_vec2().to_array().map(|side| side * ONE as f32), ONE as f32, map.filter == Filter::Nearest);
        let limits = [0, 1]
            .map(|axis| if map.wrap[axis] == Wrap::Repeat && !nearest { [0.0, f32::MAX] } else { [one, size[axis]] });
        Self {
            size,
            // The border adds a texel, and a bilinear footprint starts half a texel back.
            offset: if nearest { one } else { one / 2.0 },
            limits: (nearest || map.wrap != [Wrap::Repeat; 2]).then_some(limits),
            fraction_mask: if nearest { 0 } else { !0 },
            pitch: level.pitch() as i32,
        }
    }
}

impl Footprints {
    #[inline(always)]
    fn place<S: Simd>(&mut self, grid: &TexelGrid, coordinates: &Coordinates, level_weight: I32s<S>, packet: usize) {
        let simd = level_weight.simd;
        let mut fixed = [level_weight; 2];
        for axis in 0..2 {
            let position = coordinates.uv[axis].load(simd).fma(grid.size[axis], grid.offset);
            fixed[axis] = match grid.limits {
                Some(limits) => {
                    position.max(limits[axis][0]).min(limits[axis][1]).truncated() & (grid.fraction_mask | -ONE)
                }
                None => position.truncated(),
            };
        }
        let [x, y] = fixed;
        self.starts.store(Pairs(x.shift_down(FRACTION_BITS) | (y & -ONE)).dot(Pairs::splat(simd, 1, grid.pitch)));
        // Each weight is split by subtraction, so the four always add up to the level's.
        let (whole, to_right) = (Pairs::twice(level_weight), Pairs::twice(x));
        let upper = whole.scale(Pairs::twice(y));
        for (row, weight) in [whole - upper, upper].into_iter().enumerate() {
            let right = weight.scale(to_right);
            self.weights[row] = [(weight - right).0.into(), right.0.into()];
        }
        self.packet = packet;
    }
}
