//! The settings of llvmpipe's side, of which each scene gets the fastest.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Where sRGB is decoded and encoded.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Srgb {
    /// By the formats of the textures and of the picture.
    Formats,
    /// By polynomials in the shader. Blending and resolving then mix encoded values, which is not quite right.
    Polynomials,
    /// Texels are filtered as they are stored and then decoded exactly, as in rastile. This is for comparing pictures.
    AfterFiltering,
}

/// One of the ways in which an OpenGL program might draw a scene.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Tuning {
    /// Whether the many copies of a small mesh are baked into one.
    pub(crate) merged: bool,
    pub(crate) depth_prepass: bool,
    pub(crate) srgb: Srgb,
}

impl Tuning {
    pub(crate) fn candidates(can_merge: bool) -> impl Iterator<Item = Self> {
        let merging = [false, true].into_iter().filter(move |&merged| !merged || can_merge);
        let pairs = merging.flat_map(|merged| [false, true].map(|depth_prepass| (merged, depth_prepass)));
        pairs.flat_map(|(merged, depth_prepass)| {
            [Srgb::Formats, Srgb::Polynomials].map(|srgb| Self { merged, depth_prepass, srgb })
        })
    }
}

impl fmt::Display for Tuning {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let srgb = if self.srgb == Srgb::Polynomials { "sRGB by polynomials" } else { "sRGB formats" };
        let words = [Some(srgb), self.depth_prepass.then_some("depth prepass"), self.merged.then_some("merged copies")];
        formatter.write_str(&words.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}
