//! Sheen: fibres that stand up from cloth, and catch the light at grazing angles (Estevez and Kulla 2017).

use fearless_simd_macros::simd;
use rastile_math::simd::*;
use rastile_scene::{MapRole, Physical};

use super::{
    layer::Layer,
    microfacet::fit,
    point::{ALPHA, Point},
};

/// The fit of the albedo holds from this roughness up.
const LEAST_ROUGHNESS: f32 = 0.17;

impl<S: Simd> Point<'_, S> {
    /// The light of the `base`, as it looks `under` the sheen.
    #[simd]
    #[inline(never)]
    pub(super) fn with_sheen(
        &self,
        simd: S,
        physical: &Physical,
        (base, under): (&Layer<S>, Vec3s<S>),
        to_eye: Vec3s<S>,
        occlusion: F32s<S>,
    ) -> Vec3s<S> {
        align_stack();
        let color = self.color(physical.sheen_color, MapRole::SheenColor).saturate();
        let roughness =
            self.number(physical.sheen_roughness, MapRole::SheenRoughness, ALPHA).within(LEAST_ROUGHNESS, 1.0);
        let (normal, n_dot_v) = (base.normal, base.n_dot_v);
        // A least-squares fit to the integral of the lobe below.
        let albedo = (fit([0.218, -3.485, 8.837, 4.516, -15.226, 23.118, -2.696, -7.051], n_dot_v, roughness)
            / fit([1.0, -1.64, -10.134, 25.988, 46.709, 64.424, -73.593, 6.177], n_dot_v, roughness))
        .within(0.0, 1.0);
        let mut light = self.context.lights.surroundings.irradiance(simd, normal) * (albedo * occlusion);
        let exponent = floats(simd, 1.0) / (roughness * roughness);
        for term in self.context.terms {
            let incident = self.incident(term);
            let (n_dot_l, halfway) =
                (normal.dot(incident.direction).at_least(0.0), (incident.direction + to_eye).normalize());
            let squared_sine = (-normal.dot(halfway) * normal.dot(halfway) + 1.0).within(1e-6, 1.0);
            // The distribution is (2 + 1/α) · sine^(1/α) / 2π, and the masking is Neubelt and Pettineo's (2013).
            let distribution = exp2_of_product(log2(squared_sine), exponent * 0.5) * exponent.fma(0.5, 1.0);
            let lobe = distribution * n_dot_l / (n_dot_l.fma(-n_dot_v, n_dot_l + n_dot_v) * 4.0);
            light = light.add_scaled(Vec3s::splat(simd, term.light.specular), lobe * incident.lit);
        }
        (under * color.max_element().fma(-albedo, 1.0)).add_product(color, light)
    }
}
