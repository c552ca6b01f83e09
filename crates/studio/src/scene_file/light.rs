//! `[[light]]`.

use glam::{DVec3, Vec3};
use rastile_formats::{Cause, origin::Rescaling};
use rastile_scene::{Attenuation, Light, LightError, LightKind, Shadow, ShadowFilter};
use serde::{Deserialize, Serialize};

use super::{Fault, Within, forbid, material::check_colors, require, rescale, spelling};

/// `[[light]]`: one light.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct LightTable {
    /// The key `type`, which every light needs.
    #[serde(rename = "type")]
    pub kind: Option<LightType>,
    /// The way that a directional or spot light travels.
    pub direction: Option<Vec3>,
    /// Where a point or spot light is.
    pub position: Option<DVec3>,
    /// See [`Light::color`] (white).
    pub color: Option<Vec3>,
    /// See [`Light::specular`] (as `color`).
    pub specular: Option<Vec3>,
    /// See [`Light::ambient`] (black).
    pub ambient: Option<Vec3>,
    /// Multiplies all three (1).
    pub intensity: Option<f32>,
    /// The constant, linear and quadratic terms of [`Attenuation`] (1, 0, 0).
    pub attenuation: Option<[f32; 3]>,
    /// See [`Light::range`] (no limit).
    pub range: Option<f32>,
    /// A spot light's inner and outer half-angles, in degrees.
    pub cone: Option<[f32; 2]>,
    /// Its shadow map (none).
    pub shadow: Option<ShadowTable>,
}

/// A [`LightKind`] without its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LightType {
    /// Needs `direction`.
    Directional,
    /// Needs `position`.
    Point,
    /// Needs `position`, `direction` and `cone`.
    Spot,
}

/// A light's `shadow`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as { size = 2048, filter = \"soft\" }")]
pub struct ShadowTable {
    /// Texels a side of a map over the whole scene. Without it, maps are fitted to what the camera sees.
    pub size: Option<u32>,
    /// How its edges look (soft).
    #[serde(with = "spelling::word")]
    pub filter: Option<ShadowFilter>,
}

impl LightTable {
    pub(super) fn check(&self) -> Result<(), Fault> {
        self.check_keys()?;
        check_colors(&[("color", self.color), ("specular", self.specular), ("ambient", self.ambient)])?;
        require(self.intensity.is_none_or(|intensity| intensity >= 0.0), "intensity", "must not be negative")?;
        require(self.shadow.is_none_or(|shadow| shadow.size != Some(0)), "shadow", "needs a size of 1 or more")?;
        self.light(Rescaling::from_origin(DVec3::ZERO)).validate().or_else(|error| {
            Err(Cause::invalid(error)).within(match error {
                LightError::Direction => "direction",
                LightError::Attenuation => "attenuation",
                LightError::Range => "range",
                LightError::Cone => "cone",
                LightError::ShadowSize => "shadow",
                _ => "intensity",
            })
        })
    }

    fn check_keys(&self) -> Result<(), Fault> {
        require(self.kind.is_some(), "type", "is missing: a light is \"directional\", \"point\" or \"spot\"")?;
        let is = |kind| self.kind == Some(kind);
        let keys = [
            ("direction", self.direction.is_some(), !is(LightType::Point)),
            ("position", self.position.is_some(), !is(LightType::Directional)),
            ("cone", self.cone.is_some(), is(LightType::Spot)),
        ];
        let misplaced = "does not apply to this type of light";
        for (key, is_given, is_needed) in keys {
            let rule = if is_needed { "is missing, and this type of light needs it" } else { misplaced };
            require(is_given == is_needed, key, rule)?;
        }
        let is_directional = is(LightType::Directional);
        forbid(
            &[
                ("attenuation", self.attenuation.is_some() && is_directional),
                ("range", self.range.is_some() && is_directional),
            ],
            misplaced,
        )
    }

    /// The light of a checked table, in a scene to which `rescaling` takes the table's position.
    pub(super) fn light(&self, rescaling: Rescaling) -> Light {
        let direction = self.direction.unwrap_or_default();
        let position = rescaling.apply(self.position.unwrap_or_default()).as_vec3();
        let cone = self.cone.unwrap_or_default();
        let terms = |[constant, linear, quadratic]: [f32; 3]| Attenuation { constant, linear, quadratic };
        let attenuation =
            rescale::attenuation(self.attenuation.map_or(Attenuation::NONE, terms), rescaling.scale as f32);
        let shadow = |table: ShadowTable| Shadow {
            size: table.size.unwrap_or(Shadow::default().size),
            filter: table.filter.unwrap_or_default(),
        };
        Light {
            kind: match self.kind {
                None | Some(LightType::Directional) => LightKind::Directional { direction },
                Some(LightType::Point) => LightKind::Point { position, attenuation },
                Some(LightType::Spot) => LightKind::Spot { position, direction, attenuation, cone },
            },
            color: self.color.unwrap_or(Vec3::ONE),
            specular: self.specular,
            ambient: self.ambient.unwrap_or(Vec3::ZERO),
            intensity: self.intensity.unwrap_or(1.0),
            range: self.range.map_or(f32::INFINITY, |range| range * rescaling.scale as f32),
            shadow: self.shadow.map(shadow),
        }
    }

    /// The table for a light in a scene from which [`origin`](super::LoadedScene::origin) was taken.
    pub fn of(light: &Light, origin: DVec3) -> Self {
        let (kind, direction, cone) = match light.kind {
            LightKind::Directional { direction } => (LightType::Directional, Some(direction), None),
            LightKind::Point { .. } => (LightType::Point, None, None),
            LightKind::Spot { direction, cone, .. } => (LightType::Spot, Some(direction), Some(cone)),
        };
        Self {
            kind: Some(kind),
            direction,
            position: light.source().map(|(position, _)| origin + position.as_dvec3()),
            color: Some(light.color),
            specular: light.specular,
            ambient: Some(light.ambient).filter(|&ambient| ambient != Vec3::ZERO),
            intensity: Some(light.intensity).filter(|&intensity| intensity != 1.0),
            attenuation: light.source().map(|(_, terms)| [terms.constant, terms.linear, terms.quadratic]),
            range: Some(light.range).filter(|range| range.is_finite()),
            cone,
            shadow: light.shadow.map(|shadow| ShadowTable {
                size: Some(shadow.size).filter(|&size| size != Shadow::AUTOMATIC),
                filter: Some(shadow.filter),
            }),
        }
    }
}
