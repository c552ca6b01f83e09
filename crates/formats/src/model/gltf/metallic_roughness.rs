//! Between metallic-roughness and Blinn-Phong.
//!
//! The two lobes are equally wide where the exponent is 2/α² − 2, with α the square of the roughness (Walter et al.
//! 2007). The rest is judged by eye: a metal only mirrors its surroundings, and here there are none, so it keeps a
//! share of its colour as diffuse light in their place.

use glam::Vec3;

/// What a dielectric reflects head on.
const DIELECTRIC_REFLECTANCE: f32 = 0.04;

/// The two factors of glTF's metallic-roughness model.
#[derive(Clone, Copy)]
pub(crate) struct MetallicRoughness {
    pub(crate) metallic: f32,
    pub(crate) roughness: f32,
}

impl MetallicRoughness {
    /// The dielectric that looks most like a Blinn-Phong surface.
    pub(crate) fn of_highlight(specular: Vec3, shininess: f32) -> Self {
        let roughness = if specular == Vec3::ZERO { 1.0 } else { (2.0 / (shininess.max(0.0) + 2.0)).sqrt().sqrt() };
        Self { metallic: 0.0, roughness }
    }

    pub(super) fn shininess(self) -> f32 {
        /// The least and greatest exponent. A lower one ends its highlight in a hard edge, and a higher one aliases.
        const EXPONENTS: (f32, f32) = (4.0, 512.0);
        let alpha = self.roughness * self.roughness;
        (2.0 / (alpha * alpha) - 2.0).clamp(EXPONENTS.0, EXPONENTS.1)
    }

    /// The diffuse colour as a share of the base colour.
    pub(super) fn diffuse_share(self) -> f32 {
        const SMOOTH_AND_ROUGH_METAL: (f32, f32) = (0.35, 0.75);
        mix((1.0, mix(SMOOTH_AND_ROUGH_METAL, self.roughness)), self.metallic)
    }

    /// The colour at the middle of a highlight.
    pub(super) fn specular(self, base_color: Vec3) -> Vec3 {
        const SMOOTH_AND_ROUGH_METAL: (f32, f32) = (1.0, 0.2);
        self.peak(Vec3::splat(DIELECTRIC_REFLECTANCE))
            .lerp(base_color * mix(SMOOTH_AND_ROUGH_METAL, self.roughness), self.metallic)
    }

    /// A narrower lobe is brighter, since it reflects the same light: by (n + 2) / 8 for the exponent n.
    pub(super) fn peak(self, reflectance: Vec3) -> Vec3 {
        /// Brighter highlights burn out.
        const BRIGHTEST: f32 = 0.7;
        let peak = reflectance * (self.shininess() + 2.0) / 8.0;
        peak * (BRIGHTEST / peak.max_element()).min(1.0)
    }
}

fn mix((from, to): (f32, f32), share: f32) -> f32 {
    from + (to - from) * share
}
