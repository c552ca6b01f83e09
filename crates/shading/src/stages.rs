//! The stages that take a batch from its pixels to their light and their texels, in order.

use fearless_simd_macros::simd;
use glam::{Mat2, Vec3};
use rastile_math::simd::*;
use rastile_scene::AlphaMode;

use crate::{
    batch::{BATCH, Packet},
    custom::CustomInputs,
    lighting::{Finish, Sums, Term},
    lights::Lights,
    planes::{Attributes, Planes},
    recipe::{Goal, Lit, Recipe, Role},
    sampler::{Taps, Texels},
    shadow::{Lookups, Verdict},
};

/// What the stages read.
pub(crate) struct Context<'a> {
    pub(crate) recipe: &'a Recipe<'a>,
    pub(crate) planes: &'a Planes,
    pub(crate) lights: &'a Lights<'a>,
    /// What each shadow does to the tile as a whole.
    pub(crate) verdicts: &'a [Verdict],
    /// The least and greatest distance in the tile. Shadow maps were drawn for nothing outside it.
    pub(crate) distances: [f32; 2],
    /// Nor were they for anything between these.
    pub(crate) gap: Option<[f32; 2]>,
    /// The lights that may reach the tile.
    pub(crate) terms: &'a [Term],
}

/// What the stages write, beside the packets.
#[derive(Default)]
pub(crate) struct Workspace {
    /// By [`Role`].
    taps: [Taps; 4],
    pub(crate) texels: [[Texels; BATCH]; 4],
    lookups: Lookups,
    /// For each shadow whose verdict is mixed, the share of its light at each pixel.
    pub(crate) lit: Vec<[Lanes<f32>; BATCH]>,
    pub(crate) custom: CustomInputs,
}

impl Context<'_> {
    /// Runs every stage that the recipe needs.
    #[simd]
    #[inline(never)]
    pub(crate) fn shade<S: Simd>(&self, simd: S, packets: &mut [Packet], workspace: &mut Workspace) {
        let recipe = self.recipe;
        // Texels are asked for first and filtered as late as they can be, so that they have time to arrive.
        self.plan_maps(simd, packets, workspace);
        if recipe.needs_normals() || self.reads_shadows() {
            self.locate(simd, packets);
        } else if recipe.has_colors {
            self.find_w(simd, packets);
        }
        if recipe.has_colors {
            for packet in packets.iter_mut() {
                let [red, green, blue, alpha] = self.interpolated(simd, Attributes::Color, packet);
                packet.tint = [red.into(), green.into(), blue.into(), alpha.into()];
            }
        }
        if self.reads_shadows() {
            self.trace_shadows(simd, packets, workspace);
        }
        self.filter_maps(simd, &[Role::Normal], workspace);
        if let Some(map) = recipe.map(Role::Normal) {
            self.bend_normals(simd, map.transform.matrix2, &workspace.texels[Role::Normal as usize], packets);
        }
        match recipe.lit {
            Lit::Nowhere => {}
            Lit::AtVertices => self.interpolate_light(simd, workspace, packets),
            Lit::AtPixels => self.add_lights(simd, workspace, packets),
        }
        self.filter_maps(simd, &[Role::Diffuse, Role::Emissive], workspace);
        if recipe.map(Role::Specular).is_some()
            && (recipe.shader.is_some() || packets.iter().any(|packet| packet.shines))
        {
            self.filter_maps(simd, &[Role::Specular], workspace);
        }
        match (recipe.shader, recipe.goal) {
            (Some(shader), _) => self.run_shader(simd, shader, packets, workspace),
            (None, Goal::Color) => self.combine(simd, workspace, packets),
            (None, _) => packets.iter_mut().for_each(|packet| packet.kept = u16::MAX),
        }
        if let (Goal::Holes, AlphaMode::Mask(cutoff)) = (recipe.goal, recipe.alpha) {
            for (index, packet) in packets.iter_mut().enumerate() {
                packet.kept &= self.surface_alpha(simd, workspace, index, packet).simd_ge(cutoff).bits();
            }
        }
    }

    fn reads_shadows(&self) -> bool {
        let reads_lights =
            self.recipe.lit != Lit::Nowhere || self.recipe.shader.is_some_and(|shader| shader.needs().lights);
        reads_lights && self.verdicts.contains(&Verdict::Mixed)
    }

    /// Whether every pixel of a flat primitive has the same colour.
    pub(crate) fn is_uniform(&self) -> bool {
        self.recipe.is_plain()
            && (self.recipe.lit == Lit::Nowhere || !(self.lights.any_positional || self.reads_shadows()))
    }

    /// Four attributes at each pixel.
    #[inline(always)]
    pub(crate) fn interpolated<S: Simd>(&self, simd: S, attributes: Attributes, packet: &Packet) -> [F32s<S>; 4] {
        let ([a, b, c, d], w) = (self.planes.of(attributes).at(simd, &packet.pixels), packet.w.load(simd));
        [a * w, b * w, c * w, d * w]
    }

    /// Finds each pixel's normal, distance and position, and for highlights its direction to the eye.
    #[simd]
    #[inline(never)]
    fn locate<S: Simd>(&self, simd: S, packets: &mut [Packet]) {
        let (recipe, planes, one) = (self.recipe, self.planes.of(Attributes::Normal), floats(simd, 1.0));
        let (perspective, [least, greatest]) = (self.lights.view.lens.perspective, self.distances);
        let is_exposed = recipe.shader.is_some() || recipe.goal == Goal::Geometry;
        let needs_position = is_exposed || self.lights.any_positional || self.reads_shadows();
        let needs_w = needs_position || recipe.has_colors;
        for packet in packets.iter_mut() {
            if recipe.glossy && recipe.lit == Lit::AtPixels {
                self.look_back(simd, packet);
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
    pub(crate) fn look_back<S: Simd>(&self, simd: S, packet: &mut Packet) {
        let mut to_eye = Vec3s::splat(simd, Vec3::NEG_Z);
        if self.lights.view.lens.perspective {
            let (x, y) = (packet.pixels.ray[0].load(simd), packet.pixels.ray[1].load(simd));
            let back = floats(simd, -1.0) / x.fma(x, y.fma(y, 1.0)).sqrt();
            to_eye = Vec3s::new(x * back, y * back, back);
        }
        to_eye.store(&mut packet.to_eye);
    }

    /// This comes before the normal map, since the look-up is offset along the surface's own normal.
    #[inline(always)]
    fn trace_shadows<S: Simd>(&self, simd: S, packets: &[Packet], workspace: &mut Workspace) {
        let back_is_dark = self.recipe.lit == Lit::AtPixels && self.recipe.map(Role::Normal).is_none();
        workspace.lit.resize(self.verdicts.len(), Default::default());
        for ((shadow, verdict), lit) in self.lights.shadows.iter().zip(self.verdicts).zip(&mut workspace.lit) {
            if *verdict == Verdict::Mixed {
                shadow.trace(simd, packets, back_is_dark, &mut workspace.lookups, lit);
            }
        }
    }

    #[inline(always)]
    fn plan_maps<S: Simd>(&self, simd: S, packets: &[Packet], workspace: &mut Workspace) {
        for role in Role::ALL {
            let Some(map) = self.recipe.map(role) else { continue };
            let taps = &mut workspace.taps[map.taps as usize];
            if map.taps == role {
                taps.plan(simd, map, self.planes.of(Attributes::Uv(map.coordinates)), self.lights.view, packets);
            }
            taps.prefetch(simd, map.texture);
        }
    }

    #[inline(always)]
    fn filter_maps<S: Simd>(&self, simd: S, roles: &[Role], workspace: &mut Workspace) {
        for &role in roles {
            if let Some(map) = self.recipe.map(role) {
                workspace.taps[map.taps as usize].fetch(simd, map.texture, &mut workspace.texels[role as usize]);
            }
        }
    }

    /// `uv_matrix` turns and mirrors the map's axes, which the mesh's tangents know nothing of.
    #[simd]
    #[inline(never)]
    fn bend_normals<S: Simd>(&self, simd: S, uv_matrix: Mat2, texels: &[Texels], packets: &mut [Packet]) {
        /// Where there is no tangent, the normal stays as it is.
        const LEAST_SQUARED_TANGENT: f32 = 1e-30;
        let red_axis = uv_matrix.inverse().x_axis.normalize_or(glam::Vec2::X);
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
        Sums { ambient: self.lights.ambient, terms: self.terms, lit: &workspace.lit, finish: Finish::of(self.recipe) }
            .find(simd, packets);
    }

    /// Gouraud shading: the light that was found at the vertices, less what shadows take at each pixel.
    #[simd]
    #[inline(never)]
    fn interpolate_light<S: Simd>(&self, simd: S, workspace: &Workspace, packets: &mut [Packet]) {
        let (perspective, one) = (self.lights.view.lens.perspective, floats(simd, 1.0));
        for term in 0..self.recipe.vertex_terms() {
            let planes = self.planes.of(Attributes::Light(term));
            for packet in packets.iter_mut() {
                let light = planes.at(simd, &packet.pixels);
                (Vec3s::xyz(light) * if perspective { one / light[3] } else { one }).store(packet.light_mut(term));
                packet.shines = term > 0;
            }
            for shadow in (0..self.verdicts.len()).filter(|&shadow| self.verdicts[shadow] != Verdict::Dark) {
                let planes = self.planes.of(Attributes::Light(2 * (1 + shadow) + term));
                for (index, packet) in packets.iter_mut().enumerate() {
                    let (light, share) =
                        (planes.at(simd, &packet.pixels), self.share_lit(simd, workspace, Some(shadow), index));
                    let sum = packet.light_mut(term);
                    Vec3s::load(simd, sum)
                        .add_scaled(Vec3s::xyz(light), if perspective { share / light[3] } else { share })
                        .store(sum);
                }
            }
        }
    }

    /// The share of a shadow's light that reaches a packet.
    #[inline(always)]
    pub(crate) fn share_lit<S: Simd>(
        &self,
        simd: S,
        workspace: &Workspace,
        shadow: Option<usize>,
        packet: usize,
    ) -> F32s<S> {
        match shadow.map(|shadow| (shadow, self.verdicts[shadow])) {
            None | Some((_, Verdict::Lit)) => floats(simd, 1.0),
            Some((shadow, Verdict::Mixed)) => workspace.lit[shadow][packet].load(simd),
            Some((_, Verdict::Dark)) => floats(simd, 0.0),
        }
    }
}
