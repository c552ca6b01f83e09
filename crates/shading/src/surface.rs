//! Where each pixel's surface is, and which way it faces. This is always done in floats.

use fearless_simd_macros::simd;
use glam::{Mat2, Vec3};
use rastile_math::simd::*;

use crate::{
    attributes::planes::Attributes,
    context::Context,
    packet::{Channel, Packet},
};

impl Context<'_> {
    /// Finds each pixel's normal, and its position if anything needs that. Returns the least and greatest distance.
    #[simd]
    #[inline(never)]
    pub(crate) fn interpolate_surface<S: Simd>(
        &self,
        simd: S,
        needs_position: bool,
        packets: &mut [Packet],
    ) -> [f32; 2] {
        align_stack();
        let [least, greatest] = self.distances;
        let (planes, perspective, one) =
            (self.planes.of(Attributes::Normal), self.lights.view.lens.perspective, floats(simd, 1.0));
        let (mut nearest, mut farthest) = (floats(simd, greatest), floats(simd, least));
        for packet in packets {
            let pixels = &packet.pixels;
            let over_w_or_z = match self.planes.flat_normal(pixels.records[0] as u16).filter(|_| pixels.one_primitive) {
                Some(normal) => {
                    Vec3s::splat(simd, Vec3::from_slice(normal)).store(&mut packet.normal);
                    planes.with_slopes::<S, true>(simd, pixels)[0][3]
                }
                None => {
                    let [x, y, z, over_w_or_z] = planes.at(simd, pixels);
                    Vec3s::new(x, y, z).normalize().store(&mut packet.normal);
                    over_w_or_z
                }
            };
            if !needs_position {
                continue;
            }
            let w = if perspective { one / over_w_or_z } else { one };
            packet.w.store(w);
            // Shadow maps were drawn only for the tile's depth ranges, so rounding must not take a pixel out of them.
            let mut distance = if perspective { w } else { over_w_or_z }.within(least, greatest);
            if let Some([start, end]) = self.gap {
                distance = distance.simd_lt(start.midpoint(end)).select(distance.min(start), distance.max(end));
            }
            (nearest, farthest) = (nearest.min(distance), farthest.max(distance));
            let spread = if perspective { distance } else { one };
            Vec3s::new(pixels.ray[0].load(simd) * spread, pixels.ray[1].load(simd) * spread, distance)
                .store(&mut packet.position);
        }
        if self.lights.any_positional { [nearest.reduce_min(), farthest.reduce_max()] } else { self.distances }
    }

    /// Finds only what interpolation needs.
    #[simd]
    #[inline(never)]
    pub(crate) fn find_w<S: Simd>(&self, simd: S, packets: &mut [Packet]) {
        let (planes, perspective, one) =
            (self.planes.of(Attributes::Normal), self.lights.view.lens.perspective, floats(simd, 1.0));
        for packet in packets {
            packet.w.store(if perspective { one / planes.at(simd, &packet.pixels)[3] } else { one });
        }
    }

    /// Finds how much each normal turns within its pixel, as a roughness (Kaplanyan et al. 2016).
    #[simd]
    #[inline(never)]
    pub(crate) fn find_least_roughness<S: Simd>(&self, simd: S, packets: &mut [Packet]) {
        align_stack();
        /// The lobe's α² is at least this share of the squared angle.
        const WIDENING: f32 = 0.15;
        const ROUGHEST: f32 = 0.5;
        let (planes, pixel) = (self.planes.of(Attributes::Normal), self.lights.rays.per_pixel);
        for packet in packets {
            let [normal, along_x, along_y] = match packet.pixels.one_primitive {
                true => planes.with_slopes::<S, true>(simd, &packet.pixels),
                false => planes.with_slopes::<S, false>(simd, &packet.pixels),
            };
            let (normal, mut squared_angle) = (Vec3s::xyz(normal), floats(simd, 0.0));
            let over_square = floats(simd, 1.0) / normal.dot(normal);
            for (slope, step) in [(Vec3s::xyz(along_x), pixel.x), (Vec3s::xyz(along_y), pixel.y)] {
                let along = slope.dot(normal);
                squared_angle = (along * along).fma(-over_square, slope.dot(slope)).fma(step * step, squared_angle);
            }
            // A quarter of a float's bits is about its fourth root.
            let bits = (squared_angle * over_square * WIDENING).within(0.0, 1.0).int_bits();
            packet.least_roughness.store(((bits >> 2) + (1f32.to_bits() / 4 * 3) as i32).float_bits().min(ROUGHEST));
        }
    }

    /// Bends each normal by a normal map's filtered red, green and blue. `own_axes` replace those of the material's map.
    #[simd]
    #[inline(never)]
    pub(crate) fn apply_normal_map<S: Simd>(
        &self,
        simd: S,
        [red, green, blue]: [&Channel; 3],
        own_axes: Option<Mat2>,
        packets: &mut [Packet],
    ) {
        align_stack();
        /// Where there is no tangent, the normal stays as it is.
        const LEAST_SQUARED_TANGENT: f32 = 1e-30;
        let (planes, axes) = (self.planes.of(Attributes::Tangent), own_axes.unwrap_or(self.state.normal_axes));
        for (index, packet) in packets.iter_mut().enumerate() {
            let texel =
                Vec3s::new(centered(simd, red, index), centered(simd, green, index), centered(simd, blue, index));
            let (normal, pixels) = (Vec3s::load(simd, &packet.normal), &packet.pixels);
            let is_whole = pixels.one_primitive && own_axes.is_none();
            let bent = match self.planes.flat_axes(pixels.records[0] as u16).filter(|_| is_whole) {
                Some([of_red, of_green]) => (normal * texel.z)
                    .add_scaled(Vec3s::splat(simd, Vec3::from_slice(of_red)), texel.x)
                    .add_scaled(Vec3s::splat(simd, Vec3::from_slice(of_green)), texel.y),
                None => {
                    let tangent = planes.at(simd, pixels);
                    let (handedness, tangent) = (floats(simd, 1.0).copysign(tangent[3]), Vec3s::xyz(tangent));
                    let tangent = tangent.add_scaled(normal, -normal.dot(tangent));
                    let along = texel.x.fma(axes.x_axis.x, texel.y * axes.y_axis.x);
                    let across = texel.x.fma(axes.x_axis.y, texel.y * axes.y_axis.y) * handedness;
                    // Lengthening the normal spares the division that shortening the tangent would take.
                    (normal * (texel.z * tangent.dot(tangent).at_least(LEAST_SQUARED_TANGENT).sqrt()))
                        .add_scaled(tangent, along)
                        .add_scaled(normal.cross(tangent), across)
                }
            };
            bent.store(&mut packet.normal);
        }
        for packet in packets {
            Vec3s::load(simd, &packet.normal).normalize().store(&mut packet.normal);
        }
    }
}

/// One packet of a channel, less a half, at any scale.
#[inline(always)]
fn centered<S: Simd>(simd: S, channel: &Channel, packet: usize) -> F32s<S> {
    (channel[packet / 2].load(simd) - Fixed::constant(simd, 0.5)).packet(packet % 2).float()
}
