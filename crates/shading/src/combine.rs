//! The last stage: `emission + albedo · diffuse light + specular colour · specular light`.

use fearless_simd_macros::simd;
use glam::Vec3;
use rastile_math::simd::*;
use rastile_scene::AlphaMode;

use crate::{
    context::{Context, Workspace},
    packet::{BATCH, Packet},
    state::{LightingRate, TextureSlot},
};

impl Context<'_> {
    /// Sets each packet's colour, and its alpha if it may be transparent.
    #[simd]
    #[inline(never)]
    pub(crate) fn combine<S: Simd>(&self, simd: S, workspace: &Workspace, packets: &mut [Packet]) {
        align_stack();
        let (state, material) = (self.state, self.state.material);
        if !state.is_shaded_at_vertices {
            for (index, packet) in packets.iter_mut().enumerate() {
                let mut color = self.albedo(simd, workspace, index, packet);
                if state.lighting != LightingRate::Unlit || state.has_eye_dome {
                    color = self.emission(simd, workspace, index).add_product(color, packet.rgb(simd));
                } else if state.emits {
                    color = color + self.emission(simd, workspace, index);
                }
                if state.glossy && packet.has_highlight {
                    let gloss = self.mapped(simd, workspace, TextureSlot::Specular, material.specular, index);
                    color = color.add_product(gloss, Vec3s::load(simd, &packet.specular));
                }
                packet.set_rgb(color);
            }
        }
        if state.alpha == AlphaMode::Blend || material.opacity < 1.0 {
            for (index, packet) in packets.iter_mut().enumerate() {
                packet.color[3].store(self.opacity(simd, workspace, index, packet));
            }
        }
    }

    /// A colour of the material, times the map that goes with it.
    #[inline(always)]
    pub(crate) fn mapped<S: Simd>(
        &self,
        simd: S,
        workspace: &Workspace,
        slot: TextureSlot,
        color: Vec3,
        packet: usize,
    ) -> Vec3s<S> {
        let color = Vec3s::splat(simd, color);
        match self.state.map(slot) {
            Some(map) => color * workspace.texels[slot as usize][packet % BATCH].rgb(simd, map.texture.kind()),
            None => color,
        }
    }

    #[inline(always)]
    pub(crate) fn albedo<S: Simd>(&self, simd: S, workspace: &Workspace, index: usize, packet: &Packet) -> Vec3s<S> {
        let albedo = self.mapped(simd, workspace, TextureSlot::Diffuse, self.state.material.diffuse, index);
        let [red, green, blue, _] = &packet.tint;
        if self.state.has_colors {
            albedo * Vec3s::new(red.load(simd), green.load(simd), blue.load(simd))
        } else {
            albedo
        }
    }

    #[inline(always)]
    fn emission<S: Simd>(&self, simd: S, workspace: &Workspace, index: usize) -> Vec3s<S> {
        let color = if self.state.emits { self.state.material.emissive } else { Vec3::ZERO };
        self.mapped(simd, workspace, TextureSlot::Emissive, color, index)
    }

    /// The alpha with which a surface is blended.
    #[inline(always)]
    pub(crate) fn opacity<S: Simd>(&self, simd: S, workspace: &Workspace, index: usize, packet: &Packet) -> F32s<S> {
        let blends = self.state.alpha == AlphaMode::Blend;
        let alpha = if blends { self.surface_alpha(simd, workspace, index, packet) } else { floats(simd, 1.0) };
        (alpha * self.state.material.opacity).within(0.0, 1.0)
    }

    /// The diffuse map's alpha times the vertices'.
    #[inline(always)]
    pub(crate) fn surface_alpha<S: Simd>(
        &self,
        simd: S,
        workspace: &Workspace,
        index: usize,
        packet: &Packet,
    ) -> F32s<S> {
        let of_map = match self.state.map(TextureSlot::Diffuse) {
            Some(_) => workspace.texels[TextureSlot::Diffuse as usize][index % BATCH].alpha(simd),
            None => floats(simd, 1.0),
        };
        if self.state.has_colors { of_map * packet.tint[3].load(simd) } else { of_map }
    }
}
