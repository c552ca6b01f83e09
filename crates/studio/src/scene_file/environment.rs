//! `[environment]`: the light from all around.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::Vec3;
use rastile_formats::AssetCache;
use rastile_scene::{Camera, Environment, EnvironmentMap, Light, Shadow};
use serde::{Deserialize, Serialize};

use super::{Fault, Within, at_most_one, material::check_colors, require};
use crate::studio_lighting;

/// `[environment]`: the light from all around. Without `map` or `color`, it adjusts the built-in lighting.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct EnvironmentTable {
    /// An equirectangular `.hdr` or `.exr` file, or [`STUDIO`](Self::STUDIO).
    pub map: Option<PathBuf>,
    /// One colour from everywhere.
    pub color: Option<Vec3>,
    /// Multiplies the light (1).
    pub intensity: Option<f32>,
    /// The degrees by which it is turned counter-clockwise about `up` (0).
    pub rotation: Option<f32>,
    /// Where the top of the map is (the scene's up).
    pub up: Option<Vec3>,
    /// Whether it shows behind the scene (false).
    pub background: Option<bool>,
}

impl EnvironmentTable {
    /// The `map` that means the built-in studio.
    pub const STUDIO: &str = "studio";

    /// Whether it gives a `map` or a `color`, and so takes the place of the built-in lighting.
    pub fn has_source(&self) -> bool {
        self.map.is_some() || self.color.is_some()
    }

    pub(super) fn file(&self) -> Option<&PathBuf> {
        self.map.as_ref().filter(|&map| map != Path::new(Self::STUDIO))
    }

    pub(super) fn file_mut(&mut self) -> Option<&mut PathBuf> {
        self.map.as_mut().filter(|map| *map != Path::new(Self::STUDIO))
    }

    pub(super) fn check(&self) -> Result<(), Fault> {
        at_most_one(&[("map", self.map.is_some()), ("color", self.color.is_some())])?;
        check_colors(&[("color", self.color), ("intensity", self.intensity.map(Vec3::splat))])?;
        require(self.up.is_none_or(|up| up.try_normalize().is_some()), "up", "must be a direction")
    }

    /// The table with whatever `other` gives in place of its own.
    pub(crate) fn with(&self, other: &Self) -> Self {
        Self {
            intensity: other.intensity.or(self.intensity),
            rotation: other.rotation.or(self.rotation),
            up: other.up.or(self.up),
            background: other.background.or(self.background),
            ..if other.has_source() { other.clone() } else { self.clone() }
        }
    }

    /// The map of the table's source, if it has one.
    pub(super) fn read(&self, cache: &AssetCache) -> Result<Option<Arc<EnvironmentMap>>, Fault> {
        Ok(match (self.file(), &self.map) {
            (Some(file), _) => Some(cache.environment(file).within("map")?),
            (None, Some(_)) => Some(EnvironmentMap::studio()),
            (None, None) => self.color.map(|color| EnvironmentMap::uniform(color).into()),
        })
    }

    /// An environment as the table adjusts it.
    pub(super) fn adjusted(&self, own: Environment) -> Environment {
        Environment {
            intensity: self.intensity.unwrap_or(own.intensity),
            rotation: own.rotation + self.rotation.unwrap_or(0.0),
            up: self.up.unwrap_or(own.up),
            background: self.background.unwrap_or(own.background),
            ..own
        }
    }

    /// The built-in lighting around a camera, as the table adjusts it.
    pub(crate) fn studio_around(&self, camera: &Camera, shadow: Option<Shadow>) -> (Option<Environment>, Vec<Light>) {
        let (environment, key) = studio_lighting(&Camera { up: self.up.unwrap_or(camera.up), ..*camera }, shadow);
        let key = key.orbited(Vec3::ZERO, environment.up, self.rotation.unwrap_or(0.0));
        (Some(self.adjusted(environment)), vec![Light { intensity: self.intensity.unwrap_or(1.0), ..key }])
    }

    /// The table for an `environment` that was loaded from this one, and has been turned or shown since.
    #[must_use]
    pub fn placed_as(&self, environment: &Environment) -> Self {
        Self {
            map: self.map.clone().or_else(|| self.color.is_none().then(|| Self::STUDIO.into())),
            rotation: Some(environment.rotation),
            up: Some(environment.up),
            background: environment.background.then_some(true),
            ..*self
        }
    }
}
