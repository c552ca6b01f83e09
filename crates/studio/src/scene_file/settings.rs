//! The tables that hold for the whole picture: `[image]` and `[render]`.

use glam::{UVec2, Vec3, Vec4};
use rastile_formats::limits::{MAX_SIDE, MAX_STROKE_PIXELS};
use rastile_math::grid::{Samples, is_valid_size};
use rastile_scene::{Cull, Edges, Filter, MaterialDefaults, Scene, Shading, ToneMapping, Wrap};
use serde::{Deserialize, Serialize};

use super::{
    Alpha, Fault,
    material::{check_colors, check_cutoff},
    require, spelling,
};
use crate::section::Section;

/// `[image]`: the picture.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct ImageTable {
    /// Width and height in pixels (1280 × 720).
    pub size: Option<UVec2>,
    /// The linear colour and the alpha behind everything (near black, opaque).
    #[serde(deserialize_with = "spelling::color_and_alpha")]
    pub background: Option<Vec4>,
    /// Makes the background fade to this colour at the top of the picture.
    pub background_top: Option<Vec3>,
    /// Samples in each pixel: 1 or 4 (4).
    pub samples: Option<u32>,
}

impl ImageTable {
    pub(super) fn check(&self) -> Result<(), Fault> {
        let background = self.background.unwrap_or_default();
        require(is_valid_size(self.size_or_default()), "size", &format!("must be from 1 to {MAX_SIDE} pixels a side"))?;
        check_colors(&[("background", Some(background.truncate())), ("background_top", self.background_top)])?;
        require((0.0..=1.0).contains(&background.w), "background", "must have an alpha from 0 to 1")?;
        require(matches!(self.samples, None | Some(1 | 4)), "samples", "must be 1 or 4")
    }

    /// The picture's size, given or not.
    pub fn size_or_default(&self) -> UVec2 {
        const DEFAULT: UVec2 = UVec2::new(1280, 720);
        self.size.unwrap_or(DEFAULT)
    }

    pub(super) fn samples_or_default(&self) -> Samples {
        if self.samples == Some(1) { Samples::One } else { Samples::Four }
    }
}

/// `[render]`: how things are drawn where their materials do not say, and what is added to the scene.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct RenderTable {
    /// The lighting model (Blinn-Phong).
    #[serde(with = "spelling::word")]
    pub shading: Option<Shading>,
    /// How texels are mixed (trilinear).
    #[serde(with = "spelling::word")]
    pub texture_filter: Option<Filter>,
    /// What lies beyond a texture, along u and along v (repeat).
    #[serde(with = "spelling::wrap_pair")]
    pub wrap: Option<[Wrap; 2]>,
    /// Which faces are left out (none).
    #[serde(with = "spelling::word")]
    pub cull: Option<Cull>,
    /// What the alpha of texels and vertices does (mask).
    pub alpha: Option<Alpha>,
    /// The alpha under which a mask has a hole (0.5).
    pub alpha_cutoff: Option<f32>,
    /// The light that reaches every surface (0.1 grey, or none in an environment).
    pub ambient: Option<Vec3>,
    /// Darkens creases, where less of that light and of the environment arrives (false).
    pub ambient_occlusion: Option<bool>,
    /// Multiplies the light (1). When it is given, the models' own lights keep their physical units.
    pub exposure: Option<f32>,
    /// How bright light is brought into range (neutral in an environment, else none).
    #[serde(with = "spelling::word")]
    pub tone_mapping: Option<ToneMapping>,
    /// Whether the edges of polygons are drawn (hidden).
    #[serde(with = "spelling::word")]
    pub edges: Option<Edges>,
    /// Their colour (the material's when alone, else black).
    pub edge_color: Option<Vec3>,
    /// The width of lines and edges in pixels (1).
    pub line_width: Option<f32>,
    /// The side of points in pixels (2; with `eye_dome`, more for a sparse cloud).
    pub point_size: Option<f32>,
    /// Shades points that have no normals by their depth, so that a cloud shows its relief (false).
    pub eye_dome: Option<bool>,
    /// Adds an invisible floor that catches shadows, as the last object (false).
    pub ground: Option<bool>,
    /// Gives materials a faint sheen and lifts pure black, so that dark models show their shape. In an environment
    /// they also mirror it, as physical materials do (false).
    pub polish: Option<bool>,
    /// False removes every light's shadow (true).
    pub shadows: Option<bool>,
    /// Adds the models' own lights (false).
    pub model_lights: Option<bool>,
    /// Scales and moves the objects to fit a unit cube around the origin (false).
    pub normalize: Option<bool>,
    /// A plane that cuts one side of the scene away.
    pub section: Option<Section>,
}

impl RenderTable {
    pub(super) fn check(&self) -> Result<(), Fault> {
        check_colors(&[("ambient", self.ambient), ("edge_color", self.edge_color)])?;
        require(self.exposure.is_none_or(|exposure| exposure > 0.0), "exposure", "must be over 0")?;
        check_cutoff(self.alpha, self.alpha_cutoff)?;
        let rule = "must have a `side` that is not zero, and must `keep` a share from 0 to 1";
        require(self.section.is_none_or(|section| section.is_valid()), "section", rule)?;
        for (key, pixels) in [("line_width", self.line_width), ("point_size", self.point_size)] {
            let fits = pixels.is_none_or(|pixels| pixels > 0.0 && pixels <= MAX_STROKE_PIXELS);
            require(fits, key, &format!("must be over 0 and at most {MAX_STROKE_PIXELS} pixels"))?;
        }
        Ok(())
    }

    /// A scene with these settings, and nothing in it.
    pub(super) fn empty_scene(&self, image: &ImageTable, has_environment: bool) -> Scene {
        let scene = Scene::default();
        Scene {
            ambient: self.ambient.unwrap_or(if has_environment { Vec3::ZERO } else { scene.ambient }),
            ambient_occlusion: self.ambient_occlusion.unwrap_or(scene.ambient_occlusion),
            exposure: self.exposure.unwrap_or(scene.exposure),
            tone_mapping: self.tone_mapping.unwrap_or(if has_environment {
                ToneMapping::Neutral
            } else {
                ToneMapping::None
            }),
            background: image.background.unwrap_or(scene.background),
            background_top: image.background_top,
            defaults: MaterialDefaults {
                shading: self.shading.unwrap_or_default(),
                cull: self.cull.unwrap_or_default(),
                alpha: Alpha::mode(self.alpha, self.alpha_cutoff).unwrap_or_default(),
                filter: self.texture_filter.unwrap_or_default(),
                wrap: self.wrap.unwrap_or_default(),
            },
            edges: self.edges.unwrap_or_default(),
            edge_color: self.edge_color,
            line_width: self.line_width.unwrap_or(scene.line_width),
            point_size: self.point_size.unwrap_or(scene.point_size),
            eye_dome: self.eye_dome.unwrap_or(scene.eye_dome),
            ..scene
        }
    }
}
