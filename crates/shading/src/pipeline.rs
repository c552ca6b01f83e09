//! The stages that take a batch from its pixels to their colours, in order.

use fearless_simd_macros::simd;
use rastile_math::simd::*;
use rastile_scene::{AlphaMode, Filter, MapRole};

use crate::{
    attributes::planes::Attributes,
    combine::Reflected,
    context::{Context, Workspace},
    lighting::{
        accumulate::{LightSum, LitPoints},
        eye_dome,
        local::LocalLights,
        precision::Precision,
    },
    packet::{Batch, Channel, Packet, PacketSet},
    shadow::face::TileShadowState,
    state::{LightingRate, ShadingPass},
    texture::sampler::Samples,
};

impl Context<'_> {
    /// Runs every stage that the state needs.
    #[simd]
    #[inline(never)]
    pub(crate) fn shade<S: Simd>(&self, simd: S, batch: &mut Batch, workspace: &mut Workspace) {
        let state = self.state;
        // Texels are prefetched first and filtered as late as they can be, so that they have time to arrive.
        self.plan_textures(simd, batch, workspace);
        let is_lit_per_block = !self.reads_shadows() && self.is_lit_per_block(batch, &workspace.local_lights);
        let needs_surface = (state.needs_normals() && !is_lit_per_block) || self.reads_shadows();
        if needs_surface || state.has_colors || state.lighting == LightingRate::PerVertex {
            batch.find_rays(simd, self.lights.rays);
        }
        let mut distances = self.distances;
        if is_lit_per_block {
            let Packet { pixels, normal, .. } = &mut batch.block_centers;
            Vec3s::xyz(self.planes.flat_frames.gather(simd, &pixels.records, 0)).store(normal);
        }
        if needs_surface {
            let needs_position =
                state.exposes_position() || state.has_colors || self.lights.any_positional || self.reads_shadows();
            distances = self.interpolate_surface(simd, needs_position, batch);
        } else if state.has_colors {
            self.find_w(simd, batch);
        }
        if state.has_colors {
            for packet in batch.iter_mut() {
                let [red, green, blue, alpha] = self.interpolated(simd, Attributes::Color, packet);
                packet.tint = [red.into(), green.into(), blue.into(), alpha.into()];
            }
        }
        if self.reads_shadows() {
            self.sample_shadows(simd, batch, workspace);
        }
        if state.lighting == LightingRate::Physical || state.has_surroundings {
            self.find_least_roughness(simd, batch);
        }
        if state.lighting == LightingRate::Physical || state.shader.is_some() {
            self.filter_all(simd, &mut workspace.samples);
            self.find_clearcoat_normals(simd, &workspace.samples, batch);
        }
        if let Some(map) = state.map(MapRole::Normal) {
            self.filter(simd, &[MapRole::Normal], &mut workspace.samples);
            self.apply_normal_map(simd, map.stored(&workspace.samples), None, batch);
        }
        match (state.shader, state.shading_pass) {
            (Some(shader), _) => self.run_shader(simd, shader, batch, workspace),
            (None, ShadingPass::Color) => self.find_colors(simd, batch, distances, is_lit_per_block, workspace),
            (None, _) => batch.iter_mut().for_each(|packet| packet.kept = u16::MAX),
        }
        if state.is_tone_mapped {
            self.lights.tone.apply(simd, &mut workspace.colors.floats[..batch.len()]);
        }
        if state.shading_pass == ShadingPass::AlphaTest {
            self.test_alpha(simd, batch, workspace);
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

    #[inline(always)]
    fn plan_textures<S: Simd>(&self, simd: S, batch: &mut Batch, Workspace { samples, plans, .. }: &mut Workspace) {
        let (samplers, rays) = (&self.state.samplers, self.lights.rays);
        if samples.len() < samplers.len() {
            samples.resize_with(samplers.len(), Samples::default);
        }
        for (sampler, samples) in samplers.iter().zip(samples) {
            let planes = self.planes.of(Attributes::Uv(sampler.coordinates_from));
            match self.state.shading_pass {
                ShadingPass::AlphaTest => samples.plan_each_block(simd, sampler, planes, rays, batch, plans),
                _ if sampler.filter == Filter::Anisotropic => {
                    samples.filter_anisotropically(simd, sampler, planes, rays, batch, plans);
                }
                _ => samples.plan(simd, sampler, planes, rays, batch, plans),
            }
        }
    }

    #[simd]
    #[inline(never)]
    fn filter<S: Simd>(&self, simd: S, roles: &[MapRole], samples: &mut [Samples]) {
        for map in roles.iter().filter_map(|&role| self.state.map(role)) {
            samples[map.sampler()].filter(simd, &self.state.samplers[map.sampler()]);
        }
    }

    #[simd]
    #[inline(never)]
    fn filter_all<S: Simd>(&self, simd: S, samples: &mut [Samples]) {
        for (samples, sampler) in samples.iter_mut().zip(&self.state.samplers) {
            samples.filter(simd, sampler);
        }
    }

    /// Finds the shadow factors. This comes before the normal map, since a look-up is offset along the surface's own normal.
    #[inline(always)]
    fn sample_shadows<S: Simd>(&self, simd: S, packets: &[Packet], workspace: &mut Workspace) {
        let back_is_dark = self.state.lighting == LightingRate::PerPixel && self.state.map(MapRole::Normal).is_none();
        workspace.lit.resize(self.shadow_states.len(), Default::default());
        for ((shadow, tile_state), lit) in self.lights.shadows.iter().zip(self.shadow_states).zip(&mut workspace.lit) {
            if *tile_state == TileShadowState::Partial {
                shadow.sample(simd, self.tile, packets, back_is_dark, &mut workspace.lookups, lit);
            }
        }
    }

    /// Fits 16-bit lights to all of the group's pixels in the tile, if their error is bounded there.
    #[inline(always)]
    pub(crate) fn begin_tile(&self, Workspace { local_lights, .. }: &mut Workspace) {
        local_lights.serve_whole_tile = self.try_fixed(self.distances, local_lights);
    }

    /// Whether the tile's pixels between two distances can be shaded in 16 bits. If so, `local` gets their lights.
    #[inline(always)]
    fn try_fixed(&self, distances: [f32; 2], local: &mut LocalLights) -> bool {
        let state = self.state;
        state.fits_fixed
            && self.lights.allow_fixed
            && match state.lighting {
                LightingRate::PerPixel => {
                    let surface = (state.material, state.specular_model);
                    local.try_fixed(self.lights, self.terms, surface, &self.tile_rays, distances)
                }
                LightingRate::PerVertex | LightingRate::Physical => false,
                LightingRate::Unlit => !state.has_eye_dome,
            }
    }

    /// Lights the batch by a built-in model: in 16 bits if their error is bounded there, and otherwise in floats.
    #[inline(always)]
    fn find_colors<S: Simd>(
        &self,
        simd: S,
        packets: &Batch,
        distances: [f32; 2],
        is_lit_per_block: bool,
        workspace: &mut Workspace,
    ) {
        let Workspace { samples, lit, local_lights, float_points, fixed_points, colors, .. } = workspace;
        let (state, lights) = (self.state, self.lights);
        colors.are_fixed =
            local_lights.serve_whole_tile || (distances != self.distances && self.try_fixed(distances, local_lights));
        if colors.are_fixed {
            let light = match state.lighting {
                LightingRate::PerPixel if is_lit_per_block => Some(Reflected {
                    highlighted: self.light_sum(local_lights, lit).at_blocks(simd, packets, fixed_points),
                    points: &fixed_points[..],
                    headroom: local_lights.headroom,
                }),
                LightingRate::PerPixel => {
                    Some(self.add_lights::<Fixed<S>>(simd, local_lights, lit, packets, fixed_points))
                }
                _ => None,
            };
            self.finish::<Fixed<S>>(simd, packets, samples, light, &mut colors.fixed);
        } else if let (LightingRate::Physical, Some(physical)) = (state.lighting, state.physical) {
            self.shade_physical(simd, physical, packets, samples, lit, &mut colors.floats);
        } else {
            let mut highlighted = match state.lighting {
                LightingRate::PerPixel => {
                    local_lights.set_exact(lights.ambient, self.terms, state.material, lights.view.lens.perspective);
                    Some(self.add_lights::<F32s<S>>(simd, local_lights, lit, packets, float_points).highlighted)
                }
                LightingRate::PerVertex => {
                    self.interpolate_light(simd, lit, packets, float_points);
                    Some(if state.vertex_components() > 1 { PacketSet::MAX } else { 0 })
                }
                _ if state.has_eye_dome => {
                    eye_dome::shade(simd, lights, state, packets, float_points);
                    Some(0)
                }
                _ => None,
            };
            if state.has_surroundings {
                highlighted = highlighted.map(|own| own | self.add_surroundings(simd, packets, float_points));
            }
            let light =
                highlighted.map(|highlighted| Reflected { points: &float_points[..], highlighted, headroom: 1 });
            self.finish::<F32s<S>>(simd, packets, samples, light, &mut colors.floats);
        }
        if state.alpha == AlphaMode::Blend || state.material.opacity < 1.0 {
            for (index, (packet, alpha)) in packets.iter().zip(&mut colors.alpha).enumerate() {
                alpha.store(self.opacity(simd, samples, index, packet));
            }
        }
    }

    #[inline(always)]
    fn light_sum<'l>(&self, lights: &'l LocalLights, lit: &'l [Channel]) -> LightSum<'l> {
        LightSum { lights, lit, model: self.state.specular_model, highlight: self.state.highlight }
    }

    #[inline(always)]
    fn add_lights<'p, N: Precision>(
        &self,
        simd: N::Simd,
        lights: &LocalLights,
        lit: &[Channel],
        packets: &[Packet],
        points: &'p mut [LitPoints<N::Stored>],
    ) -> Reflected<'p, N::Stored> {
        Reflected {
            highlighted: self.light_sum(lights, lit).at_packets::<N::Simd, N>(simd, packets, points),
            points,
            headroom: lights.headroom,
        }
    }

    /// Filters the maps that the light leaves a use for, and combines them with it.
    #[inline(always)]
    fn finish<N: Number>(
        &self,
        simd: N::Simd,
        packets: &[Packet],
        samples: &mut [Samples],
        light: Option<Reflected<N::Stored>>,
        colors: &mut [[N::Stored; 3]],
    ) {
        let roles = [MapRole::Diffuse, MapRole::Emissive, MapRole::Specular];
        let has_highlight = light.as_ref().is_some_and(|light| light.highlighted != 0);
        if !self.state.samplers.is_empty() {
            self.filter(simd, &roles[..2 + usize::from(has_highlight)], samples);
        }
        self.combine::<N::Simd, N>(simd, packets, samples, light, colors);
    }

    /// Clears the lanes of each packet that fail the alpha test.
    #[inline(always)]
    fn test_alpha<S: Simd>(&self, simd: S, packets: &mut [Packet], Workspace { samples, colors, .. }: &mut Workspace) {
        self.filter(simd, &[MapRole::Diffuse], samples);
        for (index, (packet, of_shader)) in packets.iter_mut().zip(&colors.alpha).enumerate() {
            if let AlphaMode::Mask(cutoff) = self.state.alpha {
                packet.kept &= self.surface_alpha(simd, samples, index, packet).simd_ge(cutoff).bits();
            }
            if let Some(opaque_alpha) = self.state.opaque_alpha {
                let alpha = if self.state.shader.is_some() {
                    of_shader.load(simd)
                } else {
                    self.opacity(simd, samples, index, packet)
                };
                packet.kept &= alpha.simd_ge(opaque_alpha).bits();
            }
        }
    }
}
