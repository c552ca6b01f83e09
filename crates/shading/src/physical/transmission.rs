//! Light that passes through glass. The ray is bent once, runs through the glass's thickness, and then reads the picture
//! of what lies behind. Rough glass reads a blurred one.

use fearless_simd_macros::simd;
use glam::Vec3;
use rastile_math::simd::*;
use rastile_scene::{MapRole, Physical};

use super::{
    layer::Layer,
    point::{GREEN, Point},
};

impl<S: Simd> Point<'_, S> {
    /// The light that comes out of the glass towards the eye, before the surface's own colour.
    #[simd]
    #[inline(never)]
    pub(super) fn transmitted(&self, simd: S, physical: &Physical, base: &Layer<S>, to_eye: Vec3s<S>) -> Vec3s<S> {
        align_stack();
        let lights = self.context.lights;
        // Snell's law. The ratio is at most 1, so the ray always enters.
        let (ratio, cosine) = (physical.ior.max(1.0).recip(), base.n_dot_v);
        let inside = cosine.fma(cosine, -1.0).fma(ratio * ratio, 1.0).at_least(0.0).sqrt();
        let refracted = (to_eye * floats(simd, -ratio)).add_scaled(base.normal, cosine.fma(ratio, -inside));
        let thickness = self.number(physical.thickness * self.context.state.scale(), MapRole::Thickness, GREEN);
        let exit = Vec3s::load(simd, &self.packet.position).add_scaled(refracted, thickness * lights.view.unit.recip());
        // Glass that bends no light does not scatter it either.
        let roughness = self.roughness(physical) * (2.0 * physical.ior - 2.0).clamp(0.0, 1.0);

        let mut light = Vec3s::splat(simd, Vec3::ZERO);
        let mut uncovered = floats(simd, 1.0);
        if let Some(behind) = lights.behind_glass {
            let seen = behind.at(simd, lights.view, lights.crop, exit, roughness);
            // That picture is exposed already.
            light = Vec3s::xyz(seen) * floats(simd, lights.tone.exposure.recip());
            uncovered = (uncovered - seen[3]).at_least(0.0);
        }
        // Where the background is clear, the glass shows the surroundings.
        if uncovered.simd_gt(1e-4).any_true() {
            let ahead = if physical.thickness > 0.0 { refracted } else { -to_eye };
            light = light.add_scaled(lights.surroundings.blurred(simd, ahead, roughness), uncovered);
        }
        if physical.attenuation_distance.is_finite() {
            // Beer's law.
            let distances = thickness * physical.attenuation_distance.max(f32::MIN_POSITIVE).recip();
            let Vec3s { x, y, z } = Vec3s::splat(simd, physical.attenuation_color).within(1e-6, 1.0);
            light = light
                * Vec3s::new(
                    exp2_of_product(log2(x), distances),
                    exp2_of_product(log2(y), distances),
                    exp2_of_product(log2(z), distances),
                );
        }
        light
    }
}
