//! The last stage: weighing the light by the surface's colours.

use fearless_simd_macros::simd;
use glam::Vec3;
use rastile_math::simd::*;
use rastile_scene::AlphaMode;

use crate::{
    batch::{BATCH, Packet},
    recipe::{Lit, Role},
    stages::{Context, Workspace},
};

impl Context<'_> {
    /// Sets each packet's colour, and its alpha if it may be glass.
    #[simd]
    #[inline(never)]
    pub(crate) fn combine<S: Simd>(&self, simd: S, workspace: &Workspace, packets: &mut [Packet]) {
        let (recipe, material) = (self.recipe, self.recipe.material);
        if !recipe.colors_vertices {
            for (index, packet) in packets.iter_mut().enumerate() {
                let mut color = self.albedo(simd, workspace, index, packet);
                if recipe.lit != Lit::Nowhere {
                    let emission = self.mapped(simd, workspace, Role::Emissive, material.emissive, index);
                    color = emission.add_product(color, packet.rgb(simd));
                }
                if recipe.glossy && packet.shines {
                    let gloss = self.mapped(simd, workspace, Role::Specular, material.specular, index);
                    color = color.add_product(gloss, Vec3s::load(simd, &packet.specular));
                }
                packet.set_rgb(color);
            }
        }
        let blends = recipe.alpha == AlphaMode::Blend;
        if blends || material.opacity < 1.0 {
            for (index, packet) in packets.iter_mut().enumerate() {
                let alpha = if blends { self.surface_alpha(simd, workspace, index, packet) } else { floats(simd, 1.0) };
                packet.color[3].store((alpha * material.opacity).within(0.0, 1.0));
            }
        }
    }

    /// A colour of the material, times the map that goes with it.
    #[inline(always)]
    pub(crate) fn mapped<S: Simd>(
        &self,
        simd: S,
        workspace: &Workspace,
        role: Role,
        color: Vec3,
        packet: usize,
    ) -> Vec3s<S> {
        let color = Vec3s::splat(simd, color);
        match self.recipe.map(role) {
            Some(map) => color * workspace.texels[role as usize][packet % BATCH].rgb(simd, map.texture.kind()),
            None => color,
        }
    }

    #[inline(always)]
    pub(crate) fn albedo<S: Simd>(&self, simd: S, workspace: &Workspace, index: usize, packet: &Packet) -> Vec3s<S> {
        let albedo = self.mapped(simd, workspace, Role::Diffuse, self.recipe.material.diffuse, index);
        let [red, green, blue, _] = &packet.tint;
        if self.recipe.has_colors {
            albedo * Vec3s::new(red.load(simd), green.load(simd), blue.load(simd))
        } else {
            albedo
        }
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
        let of_map = match self.recipe.map(Role::Diffuse) {
            Some(_) => workspace.texels[Role::Diffuse as usize][index % BATCH].alpha(simd),
            None => floats(simd, 1.0),
        };
        if self.recipe.has_colors { of_map * packet.tint[3].load(simd) } else { of_map }
    }
}
