//! How a material reads a texture.

use std::sync::Arc;

use glam::Affine2;

use crate::{Texture, UvSet};

/// A texture, and how a material reads it. (0, 0) is the texture's bottom-left corner, and (1, 1) its top-right.
#[derive(Clone, Debug)]
pub struct Map {
    /// The texels.
    pub texture: Arc<Texture>,
    /// Which of the mesh's coordinates it uses.
    pub uv_set: UvSet,
    /// Takes those coordinates to the texture's.
    pub transform: Affine2,
    /// How texels are mixed.
    pub filter: Option<Filter>,
    /// What lies beyond the texture, along u and along v.
    pub wrap: Option<[Wrap; 2]>,
}

impl Map {
    /// The whole texture, read as the scene's defaults say.
    pub fn new(texture: impl Into<Arc<Texture>>) -> Self {
        Self { texture: texture.into(), uv_set: UvSet::First, transform: Affine2::IDENTITY, filter: None, wrap: None }
    }
}

/// How texels are mixed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest texel of the full-size level.
    Nearest,
    /// The four nearest texels of the full-size level.
    Bilinear,
    /// Four texels in each of the two mip levels nearest to the pixel's size.
    #[default]
    Trilinear,
    /// Up to eight trilinear samples along the pixel's longer side, which keeps slanting surfaces sharp.
    Anisotropic,
    /// `Nearest` where texels are larger than pixels, and `Trilinear` elsewhere: crisp squares that do not sparkle far away.
    Pixelated,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// The edge's texels.
    Clamp,
    /// The texture again, every other copy mirrored.
    Mirror,
}
