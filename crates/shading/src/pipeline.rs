//! The stages that take a batch from its pixels to their colours, in order.

use fearless_simd_macros::simd;
use glam::{Mat2, Vec3};
use rastile_math::simd::*;
use rastile_scene::AlphaMode;

use crate::{
    attributes::planes::Attributes,
    context::{Context, Workspace},
    lighting::{accumulate::LightSum, eye_dome},
    packet::Packet,
    shadow::face::TileShadowState,
    state::{LightingRate, ShadingPass, TextureSlot},
    texture::sampler::Texels,
};

impl Context<'_> {
    /// Runs every stage that the state needs.
    #[simd]
    #[inline(never)]
    pub(crate) fn shade<S: Simd>(&self, simd: S, packets: &mut [Packet], workspace: &mut Workspace) {
        let state = self.state;
        // Texels are prefetched first and filtered as late as they can be, so that they have time to arrive.
        self.plan_textures(simd, packets, workspace);
        if state.needs_normals() || self.reads_shadows() {
            self.interpolate_surface(simd, packets);
        } else if state.has_colors {
            self.find_w(simd, packets);
        }
        if state.has_colors {
            for packet in packets.iter_mut() {
                let [red, green, blue, alpha] = self.interpolated(simd, Attributes::Color, packet);
                packet.tint = [red.into(), green.into(), blue.into(), alpha.into()];
            }
        }
        if self.reads_shadows() {
            self.sample_shadows(simd, packets, workspace);
        }
        self.filter_textures(simd, &[TextureSlot::Normal], workspace);
        if let Some(map) = state.map(TextureSlot::Normal) {
            self.apply_normal_map(
                simd,
                map.transform.matrix2,
                &workspace.texels[TextureSlot::Normal as usize],
                packets,
            );
        }
        match state.lighting {
            LightingRate::Unlit if state.has_eye_dome => eye_dome::shade(simd, self.lights, state.has_colors, packets),
            LightingRate::Unlit => {}
            LightingRate::PerVertex => self.interpolate_light(simd, workspace, packets),
            LightingRate::PerPixel => self.add_lights(simd, workspace, packets),
        }
        self.filter_textures(simd, &[TextureSlot::Diffuse, TextureSlot::Emissive], workspace);
        if state.map(TextureSlot::Specular).is_some()
            && (state.shader.is_some() || packets.iter().any(|packet| packet.has_highlight))
        {
            self.filter_textures(simd, &[TextureSlot::Specular], workspace);
        }
        match (state.shader, state.shading_pass) {
            (Some(shader), _) => self.run_shader(simd, shader, packets, workspace),
            (None, ShadingPass::Color) => self.combine(simd, workspace, packets),
            (None, _) => packets.iter_mut().for_each(|packet| packet.kept = u16::MAX),
        }
        if state.shading_pass == ShadingPass::AlphaTest {
            for (index, packet) in packets.iter_mut().enumerate() {
                if let AlphaMode::Mask(cutoff) = state.alpha {
                    packet.kept &= self.surface_alpha(simd, workspace, index, packet).simd_ge(cutoff).bits();
                }
                if let Some(opaque_alpha) = state.opaque_alpha {
                    let alpha = if state.shader.is_some() {
                        packet.color[3].load(simd)
                    } else {
                        self.opacity(simd, workspace, index, packet)
                    };
                    packet.kept &= alpha.simd_ge(opaque_alpha).bits();
                }
            }
        }
    }

    fn reads_shadows(&self) -> bool {
        let reads_lights =
            self.state.lighting != LightingRate::Unlit || self.state.shader.is_some_and(|shader| shader.needs().lights);
        reads_lights && self.shadow_states.contains(&TileShadowState::Partial)
    }

    /// Whether every pixel of a flat primitive has the same colour.
    pub(crate) fn is_uniform(&self) -> bool {
        self.state.is_plain()
            && (self.state.lighting == LightingRate::Unlit || !(self.lights.any_positional || self.reads_shadows()))
    }

    /// Finds each pixel's normal, distance and position, and for highlights its direction to the eye.
    #[simd]
    #[inline(never)]
    fn interpolate_surface<S: Simd>(&self, simd: S, packets: &mut [Packet]) {
        align_stack();
        let &Self { state, distances: [least, greatest], .. } = self;
        let planes = self.planes.of(Attributes::Normal);
        let perspective = self.lights.view.lens.perspective;
        let one = floats(simd, 1.0);
        let needs_position = state.exposes_position() || self.lights.any_positional || self.reads_shadows();
        let needs_w = needs_position || state.has_colors;
        for packet in packets.iter_mut() {
            if state.glossy && state.lighting == LightingRate::PerPixel {
                self.find_view_direction(simd, packet);
            }
            let pixels = &packet.pixels;
            let last = match self.planes.flat_normal(pixels.records[0] as u16).filter(|_| pixels.one_primitive) {
                Some(normal) => {
                    Vec3s::splat(simd, Vec3::from_slice(normal)).store(&mut packet.normal);
                    planes.with_slopes::<S, true>(simd, pixels)[0][3]
                }
                None => {
                    let [x, y, z, last] = planes.at(simd, pixels);
                    Vec3s::new(x, y, z).normalize().store(&mut packet.normal);
                    last
                }
            };
            if !needs_w {
                continue;
            }
            let w = if perspective { one / last } else { one };
            packet.w.store(w);
            // Shadow maps were drawn only for the tile's depth ranges, so rounding must not take a pixel out of them.
            let mut distance = if perspective { w } else { last }.within(least, greatest);
            if let Some([start, end]) = self.gap {
                distance = distance.simd_lt(start.midpoint(end)).select(distance.min(start), distance.max(end));
            }
            let spread = if perspective { distance } else { one };
            Vec3s::new(pixels.ray[0].load(simd) * spread, pixels.ray[1].load(simd) * spread, distance)
                .store(&mut packet.position);
        }
    }

    /// Finds only what interpolation needs.
    #[simd]
    #[inline(never)]
    fn find_w<S: Simd>(&self, simd: S, packets: &mut [Packet]) {
        let (planes, perspective, one) =
            (self.planes.of(Attributes::Normal), self.lights.view.lens.perspective, floats(simd, 1.0));
        for packet in packets {
            packet.w.store(if perspective { one / planes.at(simd, &packet.pixels)[3] } else { one });
        }
    }

    /// Finds each pixel's direction to the eye.
    #[inline(always)]
    pub(crate) fn find_view_direction<S: Simd>(&self, simd: S, packet: &mut Packet) {
        let mut to_eye = Vec3s::splat(simd, Vec3::NEG_Z);
        if self.lights.view.lens.perspective {
            let (x, y) = (packet.pixels.ray[0].load(simd), packet.pixels.ray[1].load(simd));
            let back = floats(simd, -1.0) / x.fma(x, y.fma(y, 1.0)).sqrt();
            to_eye = Vec3s::new(x * back, y * back, back);
        }
        to_eye.store(&mut packet.to_eye);
    }

    /// Finds the shadow factors. This comes before the normal map, since a look-up is offset along the surface's own normal.
    #[inline(always)]
    fn sample_shadows<S: Simd>(&self, simd: S, packets: &[Packet], workspace: &mut Workspace) {
        let back_is_dark =
            self.state.lighting == LightingRate::PerPixel && self.state.map(TextureSlot::Normal).is_none();
        workspace.lit.resize(self.shadow_states.len(), Default::default());
        for ((shadow, tile_state), lit) in self.lights.shadows.iter().zip(self.shadow_states).zip(&mut workspace.lit) {
            if *tile_state == TileShadowState::Partial {
                shadow.sample(simd, self.tile, packets, back_is_dark, &mut workspace.lookups, lit);
            }
        }
    }

    #[inline(always)]
    fn plan_textures<S: Simd>(&self, simd: S, packets: &[Packet], workspace: &mut Workspace) {
        for slot in TextureSlot::ALL {
            let Some(map) = self.state.map(slot) else { continue };
            let taps = &mut workspace.taps[map.taps_from as usize];
            if map.taps_from == slot {
                taps.plan(simd, map, self.planes.of(Attributes::Uv(map.coordinates_from)), self.lights.view, packets);
            }
            taps.prefetch(simd, map.texture);
        }
    }

    #[inline(always)]
    fn filter_textures<S: Simd>(&self, simd: S, slots: &[TextureSlot], workspace: &mut Workspace) {
        for &slot in slots {
            if let Some(map) = self.state.map(slot) {
                workspace.taps[map.taps_from as usize].fetch(simd, map.texture, &mut workspace.texels[slot as usize]);
            }
        }
    }

    /// `uv_matrix` turns and mirrors the map's axes, which the mesh's tangents know nothing of.
    #[simd]
    #[inline(never)]
    fn apply_normal_map<S: Simd>(&self, simd: S, uv_matrix: Mat2, texels: &[Texels], packets: &mut [Packet]) {
        align_stack();
        /// Where there is no tangent, the normal stays as it is.
        const LEAST_SQUARED_TANGENT: f32 = 1e-30;
        let red_axis = uv_matrix.inverse().x_axis.normalize_or(glam::Vec2::X) * self.state.material.normal_scale;
        let green_axis = red_axis.perp() * uv_matrix.determinant().signum();
        let planes = self.planes.of(Attributes::Tangent);
        for (packet, texels) in packets.iter_mut().zip(texels) {
            let (normal, tangent, texel) =
                (Vec3s::load(simd, &packet.normal), planes.at(simd, &packet.pixels), texels.vector(simd));
            let (handedness, tangent) = (tangent[3], Vec3s::xyz(tangent));
            let tangent = tangent.add_scaled(normal, -normal.dot(tangent));
            let along = texel.x.fma(red_axis.x, texel.y * green_axis.x);
            let across = texel.x.fma(red_axis.y, texel.y * green_axis.y) * floats(simd, 1.0).copysign(handedness);
            // Lengthening the normal spares the division that shortening the tangent would take.
            (normal * (texel.z * tangent.dot(tangent).at_least(LEAST_SQUARED_TANGENT).sqrt()))
                .add_scaled(tangent, along)
                .add_scaled(normal.cross(tangent), across)
                .store(&mut packet.normal);
        }
        for packet in packets {
            Vec3s::load(simd, &packet.normal).normalize().store(&mut packet.normal);
        }
    }

    #[inline(always)]
    fn add_lights<S: Simd>(&self, simd: S, workspace: &Workspace, packets: &mut [Packet]) {
        LightSum {
            ambient: self.lights.ambient,
            terms: self.terms,
            lit: &workspace.lit,
            specular_model: self.state.specular_model,
        }
        .accumulate(simd, packets);
    }

    /// Gouraud shading: the light that was found at the vertices, less what shadows take at each pixel.
    #[simd]
    #[inline(never)]
    fn interpolate_light<S: Simd>(&self, simd: S, workspace: &Workspace, packets: &mut [Packet]) {
        let (perspective, one) = (self.lights.view.lens.perspective, floats(simd, 1.0));
        for component in 0..self.state.vertex_components() {
            let planes = self.planes.of(Attributes::Light(component));
            for packet in packets.iter_mut() {
                let light = planes.at(simd, &packet.pixels);
                (Vec3s::xyz(light) * if perspective { one / light[3] } else { one }).store(packet.light_mut(component));
                packet.has_highlight = component > 0;
            }
            for shadow in
                (0..self.shadow_states.len()).filter(|&shadow| self.shadow_states[shadow] != TileShadowState::Shadowed)
            {
                let planes = self.planes.of(Attributes::Light(2 * (1 + shadow) + component));
                for (index, packet) in packets.iter_mut().enumerate() {
                    let (light, share) =
                        (planes.at(simd, &packet.pixels), self.shadow_factor(simd, workspace, Some(shadow), index));
                    let sum = packet.light_mut(component);
                    Vec3s::load(simd, sum)
                        .add_scaled(Vec3s::xyz(light), if perspective { share / light[3] } else { share })
                        .store(sum);
                }
            }
        }
    }
}
