//! Users' fragment stages. Their inputs come from the same kernels as the built-in materials', turned to the world.

use fearless_simd_macros::simd;
use rastile_binning::Crop;
use rastile_math::simd::*;
use rastile_scene::{MapRole, Physical, prepared::IncidentLanes, shader::SharedShader};

use crate::{
    attributes::planes::Attributes,
    combine::{mapped, tint_for},
    context::{Context, Workspace},
    lighting::accumulate::arrival,
    packet::Packet,
    physical::point::Point,
    state::ShadingPass,
};

impl Context<'_> {
    #[simd]
    #[inline(never)]
    pub(crate) fn run_shader<S: Simd>(
        &self,
        simd: S,
        shader: &SharedShader,
        packets: &mut [Packet],
        workspace: &mut Workspace,
    ) {
        let light_count = if shader.needs().lights { self.lights.list.len() } else { 0 };
        let is_clear_when_lit = shader.needs().only_in_shadow && light_count > 0;
        workspace.colors.are_fixed = false;
        workspace.custom.lights.resize(light_count, IncidentLanes::default());
        for (index, packet) in packets.iter_mut().enumerate() {
            if is_clear_when_lit && self.is_fully_lit(simd, workspace, index) {
                (workspace.colors.floats[index], workspace.colors.alpha[index]) = Default::default();
                continue;
            }
            self.describe_surface(simd, index, packet, workspace);
            self.describe_physical(simd, index, packet, workspace);
            self.describe_lights(simd, index, packet, workspace);
            let mut color = Default::default();
            packet.kept = workspace.custom.shade(shader, &mut color);
            let [rgb @ .., alpha] = color;
            workspace.colors.floats[index] = rgb;
            workspace.colors.alpha[index].store(alpha.load(simd).within(0.0, 1.0));
        }
    }

    #[inline(always)]
    fn is_fully_lit<S: Simd>(&self, simd: S, workspace: &Workspace, packet: usize) -> bool {
        let mut least = floats(simd, 1.0);
        for shadow in 0..self.shadow_states.len() {
            least = least.min(self.shadow_factor(simd, &workspace.lit, Some(shadow), packet));
        }
        least.simd_eq(1.0).all_true()
    }

    #[inline(always)]
    fn describe_surface<S: Simd>(&self, simd: S, index: usize, packet: &Packet, workspace: &mut Workspace) {
        let (view, material) = (self.lights.view, self.state.material);
        let Workspace { samples, custom: fragments, .. } = workspace;
        for (role, color, to) in [
            (MapRole::Diffuse, material.diffuse, &mut fragments.albedo),
            (MapRole::Specular, material.specular, &mut fragments.gloss),
            (MapRole::Emissive, material.emissive, &mut fragments.emission),
        ] {
            mapped(Vec3s::splat(simd, color), self.map_colors(role, samples), index).store(to);
        }
        if self.state.has_colors {
            (Vec3s::load(simd, &fragments.albedo) * tint_for::<F32s<S>>(simd, packet)).store(&mut fragments.albedo);
        }
        fragments.alpha = (self.surface_alpha(simd, samples, index, packet) * material.opacity).into();

        let offset = Vec3s::load(simd, &packet.position).rotate_inverse(&view.rotation);
        Vec3s::splat(simd, view.eye).add_scaled(offset, floats(simd, view.unit)).store(&mut fragments.position);
        Vec3s::load(simd, &packet.normal).rotate_inverse(&view.rotation).store(&mut fragments.normal);
        packet.pixels.directions_to_eye(simd, view).rotate_inverse(&view.rotation).store(&mut fragments.to_eye);
        let [x, y] = packet.pixels.centers(simd, view);
        let Crop { corner, scale, picture_size } = self.lights.crop;
        fragments.picture_size = picture_size;
        fragments.pixel = [x.fma(scale, corner.x).into(), y.fma(scale, corner.y).into()];
        let [u, v, _, _] = self.interpolated(simd, Attributes::PlainUv, packet);
        fragments.uv = [u.into(), v.into()];
        let [x, y, z, w] = if self.state.has_extras {
            self.interpolated(simd, Attributes::Extras, packet)
        } else {
            [floats(simd, 0.0); 4]
        };
        fragments.extras = [x.into(), y.into(), z.into(), w.into()];
    }

    #[inline(always)]
    fn describe_physical<S: Simd>(&self, simd: S, index: usize, packet: &Packet, workspace: &mut Workspace) {
        let (state, Workspace { samples, lit, custom: fragments, .. }) = (self.state, workspace);
        let point = Point { simd, context: self, index, packet, samples, lit };
        let (metallic, roughness) = match state.physical {
            Some(physical) => (point.metallic(physical), point.roughness(physical)),
            None => (floats(simd, 0.0), floats(simd, Physical::roughness_of(state.material.shininess))),
        };
        (fragments.metallic, fragments.roughness) = (metallic.into(), roughness.into());
        if state.shading_pass == ShadingPass::Color && state.shader.is_some_and(|shader| shader.needs().surroundings) {
            let (surroundings, normal) = (&self.lights.surroundings, Vec3s::load(simd, &packet.normal));
            surroundings.irradiance(simd, normal).store(&mut fragments.irradiance);
            surroundings.reflection(simd, normal, point.toward_eye(), roughness).store(&mut fragments.reflection);
            fragments.occlusion.store(point.occlusion());
        } else {
            (fragments.irradiance, fragments.reflection, fragments.occlusion) = Default::default();
        }
    }

    #[inline(always)]
    fn describe_lights<S: Simd>(&self, simd: S, index: usize, packet: &Packet, workspace: &mut Workspace) {
        for (number, light) in self.lights.list[..workspace.custom.lights.len()].iter().enumerate() {
            let (direction, attenuation) = arrival(light, &packet.position, simd);
            let lit = self.shadow_factor(simd, &workspace.lit, light.shadow, index);
            let incident = &mut workspace.custom.lights[number];
            direction.rotate_inverse(&self.lights.view.rotation).store(&mut incident.direction);
            (Vec3s::splat(simd, light.color) * attenuation).store(&mut incident.color);
            incident.lit.store(lit);
        }
    }
}
