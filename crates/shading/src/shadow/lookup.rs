//! Finding where pixels fall in a light's shadow maps, and their share of its light.

use fearless_simd_macros::simd;
use glam::Vec4;
use rastile_math::{grid::set_bits, simd::*};
use rastile_raster::ShadowMap;
use rastile_scene::ShadowFilter;

use super::{
    face::{BIAS_STEPS, ShadowFace},
    light_shadow::LightShadow,
    pcf::{self, FRACTION_BITS, Lookup},
};
use crate::packet::{BATCH, Channel, Packet, PacketSet};

/// Working memory for look-ups.
pub(crate) type Lookups = [Lookup; BATCH];

impl LightShadow {
    /// Sets the shadow factor of each pixel of one of the camera's tiles. If `back_is_dark`, the factor does not matter where
    /// a surface faces away from the light, and a packet that wholly does so is skipped.
    #[inline(always)]
    pub(crate) fn sample<S: Simd>(
        &self,
        simd: S,
        tile: usize,
        packets: &[Packet],
        back_is_dark: bool,
        lookups: &mut Lookups,
        lit: &mut Channel,
    ) {
        // A pixel that no map covers is lit.
        let lit = &mut lit[..packets.len().div_ceil(2)];
        for lit in lit.iter_mut() {
            lit.store(Fixed::constant(simd, 1.0));
        }
        // A packet may straddle several cascades, or faces of a cube map. Each darkens only its own lanes.
        for face in self.faces.iter().filter(|face| face.serves(tile)) {
            let served = self.locate(simd, face, packets, back_is_dark, lookups);
            for index in set_bits(served) {
                lookups[index % BATCH].prefetch(simd, &face.map, self.filter);
            }
            pcf::darken(simd, &face.map, (self.filter, face.bias.doubles_shadow), served, lookups, lit);
        }
    }

    /// Projects the packets into one map, and returns those that have any pixel there.
    #[simd]
    #[inline(never)]
    fn locate<S: Simd>(
        &self,
        simd: S,
        face: &ShadowFace,
        packets: &[Packet],
        back_is_dark: bool,
        lookups: &mut Lookups,
    ) -> PacketSet {
        align_stack();
        let (source, projection) = (Vec3s::splat(simd, self.source), Projection::new(face, self.filter));
        let has_all_pixels = self.axes.len() == 1 && face.distances == [f32::NEG_INFINITY, f32::INFINITY];
        let mut served = 0;
        for (index, (packet, lookup)) in packets.iter().zip(lookups).enumerate() {
            let (position, normal) = (Vec3s::load(simd, &packet.position), Vec3s::load(simd, &packet.normal));
            let to_light = if self.is_positional { source - position } else { source };
            let mut lanes = if back_is_dark { normal.dot(to_light).simd_gt(0.0) } else { Mask::splat(simd, true) };
            if !has_all_pixels {
                lanes &= position.z.simd_ge(face.distances[0]) & position.z.simd_lt(face.distances[1]);
            }
            if self.axes.len() > 1 {
                lanes &= self.cube_face_towards(-to_light).simd_eq(face.cube_face);
            }
            if lanes.any_true() {
                projection.locate(self.offset_position(face, position, normal, to_light), lanes, lookup);
                served |= 1 << index;
            }
        }
        served
    }

    /// Moves points off their surface by the face's bias.
    #[inline(always)]
    fn offset_position<S: Simd>(
        &self,
        face: &ShadowFace,
        position: Vec3s<S>,
        normal: Vec3s<S>,
        to_light: Vec3s<S>,
    ) -> Vec3s<S> {
        let (simd, to_eye, mut offset) = (position.x.simd, face.bias.to_eye, normal);
        if to_eye > 0.0 && self.has_eye {
            // The sum of the coordinates stands in for the position's length, which it never falls short of.
            offset =
                offset.add_scaled(position, floats(simd, -to_eye) / (position.x.abs() + position.y.abs() + position.z));
        } else if to_eye > 0.0 {
            offset.z -= to_eye;
        }
        // In perspective a texel, and so the offset, grows with the distance from the light.
        let length = floats(simd, face.normal_offset);
        position.add_scaled(offset, if self.is_positional { length * to_light.dot(to_light).sqrt() } else { length })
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

/// Takes the camera's view space to the first tap of a filter, in fixed point among a map's bordered texels.
struct Projection<'a> {
    face: &'a ShadowFace,
    /// The rows of the matrix.
    rows: [Vec4; 4],
    /// The greatest x or y. Outside the map, every tap is held to the border.
    last: f32,
}

impl<'a> Projection<'a> {
    #[inline(always)]
    fn new(face: &'a ShadowFace, filter: ShadowFilter) -> Self {
        const ONE: f32 = (1 << FRACTION_BITS) as f32;
        let to_first_tap = ShadowMap::BORDER as f32 - if filter == ShadowFilter::Soft { 1.5 } else { 0.0 };
        let [x, y, depth, w] = [0, 1, 2, 3].map(|row| face.clip_from_camera.row(row));
        let rows = [(x + w * to_first_tap) * ONE, (y + w * to_first_tap) * ONE, depth, w];
        Self { face, rows, last: (face.cascade.view.size.x as usize + ShadowMap::BORDER) as f32 * ONE }
    }

    /// Projects 16 points. Those outside `lanes` get a depth that nothing shadows.
    #[inline(always)]
    fn locate<S: Simd>(&self, point: Vec3s<S>, lanes: Mask<S>, lookup: &mut Lookup) {
        let (cascade, [x, y, depth, w]) = (&self.face.cascade, &self.rows);
        let mut screen = Vec3s::new(point.dot_row(x), point.dot_row(y), point.dot_row(depth));
        if cascade.view.lens.perspective {
            // What is behind the light is taken to be at its near plane, where nothing shadows it.
            screen = screen * (floats(point.x.simd, 1.0) / point.dot_row(w).within(cascade.view.lens.near, f32::MAX));
        }
        let place = [screen.x.within(0.0, self.last).truncated(), screen.y.within(0.0, self.last).truncated()];
        let depth = (cascade.encoding.quantize(screen.z) + BIAS_STEPS).min(i32::from(u16::MAX));
        lookup.set(&self.face.map, place, depth | (!lanes).to_vector());
    }
}
