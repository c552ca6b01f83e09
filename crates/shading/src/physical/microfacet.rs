//! The GGX lobe (Walter et al. 2007) with Smith's height-correlated masking (Heitz 2014).

use rastile_math::simd::*;

/// A view along the surface still sees this much of it.
pub(super) const LEAST_COSINE: f32 = 1e-3;

/// The lobe without its Fresnel term, times π · n·l, so that a white matt surface would give n·l.
#[inline(always)]
pub(super) fn lobe<S: Simd>(alpha: F32s<S>, squared_sine: F32s<S>, n_dot_l: F32s<S>, n_dot_v: F32s<S>) -> F32s<S> {
    // The sine is that between the normal and the halfway direction. Unlike the cosine, it is precise at the peak.
    let squared_alpha = alpha * alpha;
    let spread = squared_sine.fma(-squared_alpha + 1.0, squared_alpha);
    let of_light = n_dot_v * (n_dot_l * n_dot_l).fma(-squared_alpha + 1.0, squared_alpha).sqrt();
    let of_eye = n_dot_l * (n_dot_v * n_dot_v).fma(-squared_alpha + 1.0, squared_alpha).sqrt();
    squared_alpha * n_dot_l * 0.5 / (spread * spread * (of_light + of_eye))
}

/// Schlick's share of the way from the reflectance head on to that at a grazing angle.
#[inline(always)]
pub(super) fn schlick<S: Simd>(cosine: F32s<S>) -> F32s<S> {
    let rest = (-cosine + 1.0).at_least(0.0);
    (rest * rest) * (rest * rest) * rest
}

/// The share of even light that a lobe sends to the eye.
pub(super) struct Albedo<S: Simd> {
    /// What multiplies the reflectance head on, and what multiplies that at a grazing angle.
    head_on: F32s<S>,
    grazing: F32s<S>,
    /// How much more a white surface reflects, by light that bounces between facets.
    bounced: F32s<S>,
}

impl<S: Simd> Albedo<S> {
    /// The coefficients are a least-squares fit to the lobe's integrals, which is within 0.03 of them up to 78°.
    #[inline(always)]
    pub(super) fn new(n_dot_v: F32s<S>, alpha: F32s<S>) -> Self {
        let scale =
            floats(alpha.simd, 1.0) / fit([1.0, 0.196, 9.641, 13.407, -9.27, -6.352, -16.927, 25.078], n_dot_v, alpha);
        let head_on = fit([0.031, 2.49, 9.952, 12.177, -14.11, -5.903, -14.452, 15.028], n_dot_v, alpha) * scale;
        let grazing =
            (fit([0.914, -2.035, -1.49, 1.098, 2.935, 0.719, -1.183, -1.025], n_dot_v, alpha) * scale).at_least(0.0);
        Self { head_on, grazing, bounced: floats(alpha.simd, 1.0) / (head_on + grazing) - 1.0 }
    }

    /// The factor that gives back the light which a single bounce loses (Turquin 2019).
    #[inline(always)]
    pub(super) fn boost(&self, reflectance: F32s<S>) -> F32s<S> {
        reflectance.fma(self.bounced, 1.0)
    }

    #[inline(always)]
    pub(super) fn boosts(&self, Vec3s { x, y, z }: Vec3s<S>) -> Vec3s<S> {
        Vec3s::new(self.boost(x), self.boost(y), self.boost(z))
    }

    /// After one bounce, for a surface with these reflectances. If both are 1, the boost makes it 1.
    #[inline(always)]
    pub(super) fn of(&self, reflectance: F32s<S>, grazing: F32s<S>) -> F32s<S> {
        reflectance.fma(self.head_on, grazing * self.grazing)
    }
}

/// A polynomial in two variables, from its coefficients of 1, x, y, x², xy, y², x²y and xy².
#[inline(always)]
pub(super) fn fit<S: Simd>([one, of_x, of_y, xx, xy, yy, xxy, xyy]: [f32; 8], x: F32s<S>, y: F32s<S>) -> F32s<S> {
    x.fma(x.fma(y.fma(xxy, xx), y.polynomial([of_x, xy, xyy])), y.polynomial([one, of_y, yy]))
}

#[cfg(test)]
mod tests {
    use std::f32::consts::PI;

    use glam::Vec3;
    use rastile_math::SimdLevel;

    use super::*;

    #[test]
    fn the_albedo_is_the_integral_of_the_lobe() {
        const STEPS: usize = 96;
        dispatch!(SimdLevel::default(), simd => for (roughness, cosine) in [(0.4f32, 0.9f32), (0.4, 0.4), (0.7, 0.6), (1.0, 1.0), (1.0, 0.3)] {
            let (alpha, n_dot_v) = (floats(simd, roughness * roughness), floats(simd, cosine));
            let to_eye = Vec3::new((1.0 - cosine * cosine).sqrt(), 0.0, cosine);
            let mut sums = [0.0; 2];
            for step in 0..STEPS * STEPS {
                let [z, turn] = [step / STEPS, step % STEPS].map(|part| (part as f32 + 0.5) / STEPS as f32);
                let to_light = (glam::Vec2::from_angle(turn * PI) * (1.0 - z * z).sqrt()).extend(z);
                let halfway = (to_light + to_eye).normalize();
                let value = lobe(alpha, floats(simd, 1.0 - halfway.z * halfway.z), floats(simd, z), n_dot_v)[0];
                let grazing = schlick(floats(simd, halfway.dot(to_eye)))[0];
                sums = [sums[0] + value * (1.0 - grazing), sums[1] + value * grazing];
            }
            let (albedo, [head_on, grazing]) = (Albedo::new(n_dot_v, alpha), sums.map(|sum| 2.0 * sum / (STEPS * STEPS) as f32));
            assert!((albedo.head_on[0] - head_on).abs() < 0.03 && (albedo.grazing[0] - grazing).abs() < 0.02, "{roughness} {cosine}");
        });
    }
}
