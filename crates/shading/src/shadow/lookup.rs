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
use rastile_raster::{ShadowDepth, ShadowMap};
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
    /// Each packet's points, after the normal offset.
    points: [[Lanes<f32>; 3]; BATCH],
    /// For a point light, the number of the face that each is in.
    faces: [Lanes<i32>; BATCH],
    lookups: [Lookup; BATCH],
}

impl LightShadow {
    /// Sets each pixel's shadow factor. If `back_is_dark`, the factor does not matter where a surface faces away from the
    /// light, and a packet that wholly does so is skipped.
    #[simd]
    #[inline(never)]
    pub(crate) fn sample<S: Simd>(
        &self,
        simd: S,
        packets: &[Packet],
        back_is_dark: bool,
        memory: &mut Lookups,
        lit: &mut [Lanes<f32>; BATCH],
    ) {
        align_stack();
        let source = Vec3s::splat(simd, self.source);
        let positional = self.faces[0].view.lens.perspective;
        let mut facing: PacketSet = 0;
        for (index, (packet, point)) in packets.iter().zip(&mut memory.points).enumerate() {
            let (position, normal) = (Vec3s::load(simd, &packet.position), Vec3s::load(simd, &packet.normal));
            let to_light = if positional { source - position } else { source };
            // In perspective a texel, and so the offset, grows with the distance from the light.
            let offset = if positional {
                to_light.dot(to_light).sqrt() * self.normal_offset
            } else {
                floats(simd, self.normal_offset)
            };
            position.add_scaled(normal, offset).store(point);
            facing |= PacketSet::from(!back_is_dark || normal.dot(to_light).simd_gt(0.0).any_true()) << index;
            lit[index].store(floats(simd, 0.0));
        }
        if let [face] = &self.faces[..] {
            return face.add_factors(simd, self.filter, facing, None, memory, lit);
        }
        // A packet may straddle several faces of a cube map. Each face adds the factors of its own lanes.
        let mut packets_of_faces = [0; 6];
        for index in set_bits(facing).map(|index| index % BATCH) {
            let faces = self.faces_towards(Vec3s::load(simd, &memory.points[index]) - source);
            memory.faces[index].store(faces);
            for (number, packets) in (0..).zip(&mut packets_of_faces) {
                *packets |= PacketSet::from(faces.simd_eq(number).any_true()) << index;
            }
        }
        for ((number, face), packets) in
            (0..).zip(&self.faces).zip(packets_of_faces).filter(|&(_, packets)| packets != 0)
        {
            face.add_factors(simd, self.filter, packets, Some(number), memory, lit);
        }
    }

    /// The face of a point light that looks most nearly along each direction. Faces come in opposite pairs, so a
    /// dot product's size picks the pair, and its sign bit the face.
    #[inline(always)]
    fn faces_towards<S: Simd>(&self, direction: Vec3s<S>) -> I32s<S> {
        let simd = direction.x.simd;
        let (mut best, mut greatest) = (ints(simd, 0), floats(simd, -1.0));
        for (number, face) in (0..).zip(&self.faces).step_by(2) {
            let along = direction.dot(Vec3s::splat(simd, face.forward));
            let is_better = along.abs().simd_gt(greatest);
            best = is_better.select(along.int_bits().shift_down(31) + number, best);
            greatest = is_better.select(along.abs(), greatest);
        }
        best
    }
}

impl ShadowFace {
    /// Adds to `lit` the shadow factors of the pixels of `packets` that lie in this face. `number` is the face's, in a cube map.
    #[simd]
    #[inline(never)]
    fn add_factors<S: Simd>(
        &self,
        simd: S,
        filter: ShadowFilter,
        packets: PacketSet,
        number: Option<i32>,
        memory: &mut Lookups,
        lit: &mut [Lanes<f32>; BATCH],
    ) {
        align_stack();
        let lookups = &mut memory.lookups[..packets.count_ones() as usize];
        let indices = set_bits(packets).map(|index| index % BATCH);
        for (lookup, index) in lookups.iter_mut().zip(indices.clone()) {
            self.locate(Vec3s::load(simd, &memory.points[index]), filter, lookup);
            match number {
                Some(number) => lookup.lanes.store(memory.faces[index].load(simd).simd_eq(number).to_vector()),
                None => lookup.lanes.store(ints(simd, !0)),
            }
        }
        PatchAddresses::find_windows::<S, u16>(simd, lookups);
        let (texels, pitch) = (self.map.bordered_texels(), self.map.pitch());
        let (texels, squares) = (Patches::new(texels, pitch), Patches::new(texels, pitch));
        for (lookup, index) in lookups.iter().zip(indices) {
            let share = match filter {
                ShadowFilter::Hard => lookup.hard(simd, &texels),
                ShadowFilter::Soft => lookup.soft(simd, &squares),
            };
            lit[index].store(lit[index].load(simd) + (share.int_bits() & lookup.lanes.load(simd)).float_bits());
        }
    }

    /// Projects 16 points into the map.
    #[inline(always)]
    fn locate<S: Simd>(&self, point: Vec3s<S>, filter: ShadowFilter, lookup: &mut Lookup) {
        let simd = point.x.simd;
        let lens = &self.view.lens;
        let rows = self.clip_from_camera.transpose();
        let mut screen =
            Vec3s::new(point.dot_row(&rows.x_axis), point.dot_row(&rows.y_axis), point.dot_row(&rows.z_axis));
        if lens.perspective {
            // What is behind the light is taken to be at its near plane, where nothing shadows it.
            screen = screen * (floats(simd, 1.0) / point.dot_row(&rows.w_axis).within(lens.near, f32::MAX));
        }
        // Outside the map, every tap is held to the border.
        let to_first_tap = ShadowMap::BORDER as f32 - if filter == ShadowFilter::Soft { 1.5 } else { 0.0 };
        let last = ((self.view.size.x as usize + ShadowMap::BORDER) << FRACTION_BITS) as f32;
        let x = screen.x.fma(ONE as f32, to_first_tap * ONE as f32).within(0.0, last).truncated();
        let y = screen.y.fma(ONE as f32, to_first_tap * ONE as f32).within(0.0, last).truncated();
        let texel = Pairs::new(x >> FRACTION_BITS, y >> FRACTION_BITS);
        lookup.addresses.set(texel, self.map.pitch());
        lookup.fractions.store(Pairs::new(x, y).0 & Pairs::splat(simd, ONE - 1, ONE - 1).0);
        let depth = (ShadowDepth::of(&self.view).quantize(screen.z) + BIAS_STEPS).min(i32::from(u16::MAX));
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

    #[inline(always)]
    fn soft<S: Simd>(&self, simd: S, squares: &Patches<u16, 4>) -> F32s<S> {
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
        blocked.float().fma(-(1.0 / (9 * ONE * ONE) as f32).next_up(), 1.0).at_least(0.0)
    }
}
