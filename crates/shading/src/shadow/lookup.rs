//! Comparing pixels with a shadow map: percentage-closer filtering, or PCF (Reeves, Salesin and Cook 1987).
//!
//! A pixel's *shadow factor* is its share of the light. With the soft filter it is
//!
//! ```text
//! (x, y, depth) = the pixel's position + normal · offset, in the light's view
//! factor        = 1 − Σ weight_x · weight_y · [texel > depth]   over the 4×4 texels around (x, y)
//! ```
//!
//! On each axis the weights are (1 − f, 1, 1, f) / 3, where f is the fraction of x or y. That is the mean of 3×3 bilinear
//! comparisons. Texels are 16 bits, so a row of four is one load, and each lane compares two at once.

use fearless_simd_macros::simd;
use rastile_math::{grid::set_bits, simd::*};
use rastile_raster::ShadowMap;
use rastile_scene::ShadowFilter;

use super::{
    face::{BIAS_STEPS, ShadowFace},
    light_shadow::LightShadow,
};
use crate::packet::{BATCH, Packet, PacketSet};

const FRACTION_BITS: u32 = 8;
const ONE: i32 = 1 << FRACTION_BITS;
const AS_STORED: [u8; 8] = [0, 1, 2, 3, 4, 5, 6, 7];

/// Where one packet reads a map.
#[derive(Clone, Copy, Default)]
struct Lookup {
    /// Each pixel's first tap among the map's bordered texels.
    addresses: PatchAddresses,
    /// How far each pixel is towards the next texel along x and y, as [`Pairs`] out of [`ONE`].
    fractions: Lanes<i32>,
    /// Each pixel's 16-bit depth in the light's view, in both halves of its lane.
    depths: Lanes<i32>,
    /// The lanes that this face is for.
    lanes: Lanes<i32>,
}

impl AsMut<PatchAddresses> for Lookup {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut PatchAddresses {
        &mut self.addresses
    }
}

#[derive(Default)]
pub(crate) struct Lookups {
    /// Each packet's normal offset, for an offset of 1 at unit distance from the light.
    offsets: [[Lanes<f32>; 3]; BATCH],
    /// For a point light, the number of the cube's face that each pixel is in.
    cube_faces: [Lanes<i32>; BATCH],
    lookups: [Lookup; BATCH],
}

impl LightShadow {
    /// Sets the shadow factor of each pixel of one of the camera's tiles. If `back_is_dark`, the factor does not matter where
    /// a surface faces away from the light, and a packet that wholly does so is skipped.
    #[simd]
    #[inline(never)]
    pub(crate) fn sample<S: Simd>(
        &self,
        simd: S,
        tile: usize,
        packets: &[Packet],
        back_is_dark: bool,
        memory: &mut Lookups,
        lit: &mut [Lanes<f32>; BATCH],
    ) {
        align_stack();
        let source = Vec3s::splat(simd, self.source);
        let to_eye = self.faces.first().map_or(0.0, |face| face.bias.to_eye);
        let mut facing: PacketSet = 0;
        for (index, packet) in packets.iter().enumerate().take(BATCH) {
            let (position, normal) = (Vec3s::load(simd, &packet.position), Vec3s::load(simd, &packet.normal));
            let to_light = if self.is_positional { source - position } else { source };
            let mut offset = normal;
            if to_eye > 0.0 && self.has_eye {
                // The sum of the coordinates stands in for the position's length, which it never falls short of.
                offset = offset
                    .add_scaled(position, floats(simd, -to_eye) / (position.x.abs() + position.y.abs() + position.z));
            } else {
                offset.z -= to_eye;
            }
            // In perspective a texel, and so the offset, grows with the distance from the light.
            if self.is_positional {
                offset = offset * to_light.dot(to_light).sqrt();
            }
            offset.store(&mut memory.offsets[index]);
            if self.axes.len() > 1 {
                memory.cube_faces[index].store(self.cube_face_towards(-to_light));
            }
            facing |= PacketSet::from(!back_is_dark || normal.dot(to_light).simd_gt(0.0).any_true()) << index;
            // A pixel that no map covers is lit.
            lit[index].store(floats(simd, 1.0));
        }
        // A packet may straddle several cascades, or faces of a cube map. Each sets the factors of its own lanes.
        for face in self.faces.iter().filter(|face| face.serves(tile)) {
            let (mut served, mut count): (PacketSet, usize) = (0, 0);
            for index in set_bits(facing).map(|index| index % BATCH) {
                let position = Vec3s::load(simd, &packets[index].position);
                let mut lanes = position.z.simd_ge(face.distances[0]) & position.z.simd_lt(face.distances[1]);
                if self.axes.len() > 1 {
                    lanes &= memory.cube_faces[index].load(simd).simd_eq(face.cube_face);
                }
                if lanes.any_true() {
                    let point = position
                        .add_scaled(Vec3s::load(simd, &memory.offsets[index]), floats(simd, face.normal_offset));
                    face.locate(point, self.filter, &mut memory.lookups[count % BATCH]);
                    memory.lookups[count % BATCH].lanes.store(lanes.to_vector());
                    served |= 1 << index;
                    count += 1;
                }
            }
            face.set_factors(simd, self.filter, served, &mut memory.lookups[..count], lit);
        }
    }

    /// The face of a point light that looks most nearly along each direction. Faces come in opposite pairs, so a
    /// dot product's size picks the pair, and its sign bit the face.
    #[inline(always)]
    fn cube_face_towards<S: Simd>(&self, direction: Vec3s<S>) -> I32s<S> {
        let simd = direction.x.simd;
        let (mut best, mut greatest) = (ints(simd, 0), floats(simd, -1.0));
        for (number, &axis) in (0..).zip(&self.axes).step_by(2) {
            let along = direction.dot(Vec3s::splat(simd, axis));
            let is_better = along.abs().simd_gt(greatest);
            best = is_better.select(along.int_bits().shift_down(31) + number, best);
            greatest = is_better.select(along.abs(), greatest);
        }
        best
    }
}

impl ShadowFace {
    /// Sets the shadow factors of `packets`, which have one of the `lookups` each.
    #[simd]
    #[inline(never)]
    fn set_factors<S: Simd>(
        &self,
        simd: S,
        filter: ShadowFilter,
        packets: PacketSet,
        lookups: &mut [Lookup],
        lit: &mut [Lanes<f32>; BATCH],
    ) {
        align_stack();
        let indices = set_bits(packets).map(|index| index % BATCH);
        let weight = 1.0 / (1.0 - self.bias.bleed_cutoff);
        PatchAddresses::find_windows::<S, u16>(simd, lookups);
        let (texels, pitch) = (self.map.bordered_texels(), self.map.pitch());
        let (texels, squares) = (Patches::<_, 1>::new(texels, pitch), Patches::<_, 4>::new(texels, pitch));
        for (lookup, index) in lookups.iter().zip(indices) {
            let share = match filter {
                ShadowFilter::Hard => lookup.hard(simd, &texels),
                ShadowFilter::Soft => lookup.soft(simd, &squares, weight),
            };
            lit[index].store(lookup.lanes.load(simd).simd_lt(0).select(share, lit[index].load(simd)));
        }
    }

    /// Projects 16 points into the map.
    #[inline(always)]
    fn locate<S: Simd>(&self, point: Vec3s<S>, filter: ShadowFilter, lookup: &mut Lookup) {
        let simd = point.x.simd;
        let lens = &self.cascade.view.lens;
        let rows = self.clip_from_camera.transpose();
        let mut screen =
            Vec3s::new(point.dot_row(&rows.x_axis), point.dot_row(&rows.y_axis), point.dot_row(&rows.z_axis));
        if lens.perspective {
            // What is behind the light is taken to be at its near plane, where nothing shadows it.
            screen = screen * (floats(simd, 1.0) / point.dot_row(&rows.w_axis).within(lens.near, f32::MAX));
        }
        // Outside the map, every tap is held to the border.
        let to_first_tap = ShadowMap::BORDER as f32 - if filter == ShadowFilter::Soft { 1.5 } else { 0.0 };
        let last = ((self.cascade.view.size.x as usize + ShadowMap::BORDER) << FRACTION_BITS) as f32;
        let x = screen.x.fma(ONE as f32, to_first_tap * ONE as f32).within(0.0, last).truncated();
        let y = screen.y.fma(ONE as f32, to_first_tap * ONE as f32).within(0.0, last).truncated();
        let texel = Pairs::new(x >> FRACTION_BITS, y >> FRACTION_BITS);
        lookup.addresses.set(texel, self.map.pitch());
        lookup.fractions.store(Pairs::new(x, y).0 & Pairs::splat(simd, ONE - 1, ONE - 1).0);
        let depth = (self.cascade.encoding.quantize(screen.z) + BIAS_STEPS).min(i32::from(u16::MAX));
        lookup.depths.store(Pairs::twice(depth).0);
    }
}

impl Lookup {
    /// `weights` in each half whose texel is in front of the pixel, and otherwise 0.
    #[inline(always)]
    fn blocked<S: Simd>(&self, texels: I32s<S>, weights: Pairs<S>) -> Pairs<S> {
        let is_open = Pairs(texels).unsigned().simd_le(Pairs(self.depths.load(texels.simd)).unsigned());
        Pairs(is_open.select(Pairs::splat(texels.simd, 0, 0).unsigned(), weights.unsigned()).bitcast())
    }

    #[inline(always)]
    fn hard<S: Simd>(&self, simd: S, texels: &Patches<u16, 1>) -> F32s<S> {
        let [[first_two, _]] = texels.fetch(simd, &self.addresses, AS_STORED);
        (self.blocked(first_two, Pairs::splat(simd, 1, 0)).0 ^ 1).float()
    }

    /// `weight` multiplies the share of taps that are blocked.
    #[inline(always)]
    fn soft<S: Simd>(&self, simd: S, squares: &Patches<u16, 4>, weight: f32) -> F32s<S> {
        let taps = squares.fetch(simd, &self.addresses, AS_STORED);
        let fractions = Pairs(self.fractions.load(simd));
        let (right, down) = (fractions.0 & 0xffff, Pairs::twice(fractions.y()));
        let one = Pairs::splat(simd, ONE, ONE);
        // Sum each of the four columns by the rows' weights, and then the columns by theirs.
        let mut columns = [Pairs::splat(simd, 0, 0); 2];
        for (row, weights) in taps.into_iter().zip([one - down, one, one, down]) {
            for half in 0..2 {
                columns[half] = columns[half] + self.blocked(row[half], weights);
            }
        }
        let blocked = columns[0].dot(Pairs(one.0 - right)) + columns[1].dot(Pairs(right << 16 | ONE));
        // The scale is rounded up, so that full shadow gives exactly 0, as it does in a tile that needs no look-ups.
        blocked.float().fma(-(1.0 / (9 * ONE * ONE) as f32).next_up() * weight, 1.0).at_least(0.0)
    }
}
