//! An object's `material`: what is replaced in each of its model's materials.

use std::{path::PathBuf, sync::Arc};

use glam::{Affine2, Vec2, Vec3};
use rastile_formats::{AssetCache, Cause, unit_texel};
use rastile_math::color::linear_to_srgb;
use rastile_scene::{AlphaMode, Cull, Filter, Map, Material, Physical, Shading, Texture, TextureKind, Wrap};
use serde::{Deserialize, Serialize};

use super::{Fault, Within, require, spelling};

/// Properties that replace those of each of an object's materials.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct MaterialTable {
    /// See [`Material::diffuse`].
    pub diffuse: Option<Vec3>,
    /// See [`Material::specular`].
    pub specular: Option<Vec3>,
    /// See [`Material::emissive`].
    pub emissive: Option<Vec3>,
    /// See [`Material::shininess`].
    pub shininess: Option<f32>,
    /// See [`Physical::metallic`]. It makes the material physical.
    pub metallic: Option<f32>,
    /// See [`Physical::roughness`]. It makes the material physical.
    pub roughness: Option<f32>,
    /// See [`Physical::transmission`]. It makes the material physical.
    pub transmission: Option<f32>,
    /// See [`Physical::thickness`]. It makes the material physical.
    pub thickness: Option<f32>,
    /// See [`Physical::clearcoat`]. It makes the material physical.
    pub clearcoat: Option<f32>,
    /// See [`Material::opacity`].
    pub opacity: Option<f32>,
    /// See [`Material::diffuse_map`].
    pub diffuse_map: Option<MapSource>,
    /// See [`Material::specular_map`].
    pub specular_map: Option<MapSource>,
    /// See [`Material::emissive_map`].
    pub emissive_map: Option<MapSource>,
    /// See [`Material::normal_map`].
    pub normal_map: Option<MapSource>,
    /// See [`Material::normal_scale`].
    pub normal_scale: Option<f32>,
    /// Multiplies the texture coordinates of every map.
    pub uv_scale: Option<Vec2>,
    /// See [`Material::shading`].
    #[serde(with = "spelling::word")]
    pub shading: Option<Shading>,
    /// See [`Material::cull`].
    #[serde(with = "spelling::word")]
    pub cull: Option<Cull>,
    /// See [`Map::filter`].
    #[serde(with = "spelling::word")]
    pub texture_filter: Option<Filter>,
    /// See [`Map::wrap`].
    #[serde(with = "spelling::wrap_pair")]
    pub wrap: Option<[Wrap; 2]>,
    /// See [`Material::alpha`].
    pub alpha: Option<Alpha>,
    /// The alpha under which a mask has a hole.
    pub alpha_cutoff: Option<f32>,
}

impl MaterialTable {
    pub(super) fn check(&self) -> Result<(), Fault> {
        check_colors(&[("diffuse", self.diffuse), ("specular", self.specular), ("emissive", self.emissive)])?;
        require(self.shininess.is_none_or(|exponent| exponent >= 0.0), "shininess", "must not be negative")?;
        require(self.thickness.is_none_or(|length| length >= 0.0), "thickness", "must not be negative")?;
        let Self { opacity, metallic, roughness, transmission, clearcoat, .. } = *self;
        let shares = [
            ("opacity", opacity),
            ("metallic", metallic),
            ("roughness", roughness),
            ("transmission", transmission),
            ("clearcoat", clearcoat),
        ];
        shares.into_iter().try_for_each(|(key, share)| check_share(key, share))?;
        check_cutoff(self.alpha, self.alpha_cutoff)?;
        self.maps().into_iter().try_for_each(|(key, source, _)| match source {
            Some(MapSource::Checker(checker)) => checker.check().within(key),
            _ => Ok(()),
        })
    }

    /// Each map's key, source and kind.
    pub(super) fn maps(&self) -> [(&'static str, Option<&MapSource>, TextureKind); 4] {
        [
            ("diffuse_map", self.diffuse_map.as_ref(), TextureKind::Color),
            ("specular_map", self.specular_map.as_ref(), TextureKind::Color),
            ("emissive_map", self.emissive_map.as_ref(), TextureKind::Color),
            ("normal_map", self.normal_map.as_ref(), TextureKind::Data),
        ]
    }

    pub(super) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let maps = [&mut self.diffuse_map, &mut self.specular_map, &mut self.emissive_map, &mut self.normal_map];
        maps.into_iter().filter_map(|map| if let Some(MapSource::File(path)) = map { Some(path) } else { None })
    }

    /// `base` with the table's properties. `textures` are those of its [maps](Self::maps).
    pub(super) fn applied_to(&self, base: &Material, textures: &[Option<Arc<Texture>>; 4]) -> Material {
        let [diffuse_map, specular_map, emissive_map, normal_map] = textures.clone().map(|map| map.map(Map::new));
        // The emissive colour multiplies its map, so the default of black would hide the map.
        let emissive_under_map = emissive_map.is_some().then_some(Vec3::ONE);
        let base = base.clone();
        let mut material = Material {
            diffuse: self.diffuse.unwrap_or(base.diffuse),
            specular: self.specular.unwrap_or(base.specular),
            emissive: self.emissive.or(emissive_under_map).unwrap_or(base.emissive),
            shininess: self.shininess.unwrap_or(base.shininess),
            opacity: self.opacity.unwrap_or(base.opacity),
            diffuse_map: diffuse_map.or(base.diffuse_map),
            specular_map: specular_map.or(base.specular_map),
            emissive_map: emissive_map.or(base.emissive_map),
            normal_map: normal_map.or(base.normal_map),
            normal_scale: self.normal_scale.unwrap_or(base.normal_scale),
            shading: self.shading.or(base.shading),
            cull: self.cull.or(base.cull),
            alpha: Alpha::mode(self.alpha, self.alpha_cutoff).or(base.alpha),
            shader: base.shader,
            physical: base.physical,
        };
        self.choose_model(&mut material);
        for map in material.maps_mut() {
            map.transform *= Affine2::from_scale(self.uv_scale.unwrap_or(Vec2::ONE));
            map.filter = self.texture_filter.or(map.filter);
            map.wrap = self.wrap.or(map.wrap);
        }
        material
    }

    /// The keys of one lighting model turn a material of the other into it.
    fn choose_model(&self, material: &mut Material) {
        if self.metallic.or(self.roughness).or(self.transmission).or(self.thickness).or(self.clearcoat).is_some() {
            let own = *material.to_physical().physical.unwrap_or_default();
            material.physical = Some(Box::new(Physical {
                metallic: self.metallic.unwrap_or(own.metallic),
                reflectance: own.reflectance.filter(|_| self.metallic.is_none()),
                roughness: self.roughness.unwrap_or(own.roughness),
                transmission: self.transmission.unwrap_or(own.transmission),
                thickness: self.thickness.unwrap_or(own.thickness),
                clearcoat: self.clearcoat.unwrap_or(own.clearcoat),
                ..own
            }));
        } else if self.specular.is_some() || self.shininess.is_some() || self.specular_map.is_some() {
            material.physical = None;
        }
    }
}

pub(super) fn check_colors(colors: &[(&str, Option<Vec3>)]) -> Result<(), Fault> {
    let is_right = |color: Option<Vec3>| color.is_none_or(|color| color.min_element() >= 0.0);
    colors.iter().try_for_each(|&(key, color)| require(is_right(color), key, "must not be negative"))
}

fn check_share(key: &str, share: Option<f32>) -> Result<(), Fault> {
    require(share.is_none_or(|share| (0.0..=1.0).contains(&share)), key, "must be from 0 to 1")
}

pub(super) fn check_cutoff(alpha: Option<Alpha>, cutoff: Option<f32>) -> Result<(), Fault> {
    check_share("alpha_cutoff", cutoff)?;
    require(cutoff.is_none() || matches!(alpha, None | Some(Alpha::Mask)), "alpha_cutoff", "needs `alpha = \"mask\"`")
}

/// An [`AlphaMode`] without its cutoff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Alpha {
    /// Alpha does nothing.
    Opaque,
    /// Alpha under the cutoff makes a hole.
    Mask,
    /// Alpha multiplies the opacity.
    Blend,
}

impl Alpha {
    /// A cutoff alone asks for a mask.
    pub(super) fn mode(alpha: Option<Self>, cutoff: Option<f32>) -> Option<AlphaMode> {
        match alpha {
            Some(Self::Opaque) => Some(AlphaMode::Opaque),
            Some(Self::Blend) => Some(AlphaMode::Blend),
            Some(Self::Mask) => Some(cutoff.map_or_else(AlphaMode::default, AlphaMode::Mask)),
            None => cutoff.map(AlphaMode::Mask),
        }
    }
}

/// Where a map's texels come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a map takes a file's name, or { checker = N, colors = [[r, g, b], [r, g, b]] }")]
#[non_exhaustive]
pub enum MapSource {
    /// An image file.
    File(PathBuf),
    /// A generated chessboard.
    Checker(Checker),
}

impl MapSource {
    pub(super) fn texture(&self, kind: TextureKind, cache: &AssetCache) -> Result<Arc<Texture>, Fault> {
        match self {
            Self::File(path) => Ok(cache.texture(path, kind)?),
            Self::Checker(checker) => Ok(checker.texture(kind)?),
        }
    }

    pub(super) fn file(&self) -> Option<&PathBuf> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}

/// A generated chessboard.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checker {
    /// Squares a side.
    #[serde(rename = "checker")]
    pub squares: u32,
    /// The linear colours of the top-left square and of its neighbours (white and grey).
    pub colors: Option<[Vec3; 2]>,
}

impl Checker {
    const SIDE: u32 = 512;
    const DEFAULT_COLORS: [Vec3; 2] = [Vec3::ONE, Vec3::splat(0.25)];

    fn check(&self) -> Result<(), Fault> {
        require((1..=Self::SIDE).contains(&self.squares), "checker", &format!("must be from 1 to {}", Self::SIDE))?;
        check_colors(&[("colors", self.colors.map(|[one, other]| one.min(other)))])
    }

    pub(super) fn texture(&self, kind: TextureKind) -> Result<Arc<Texture>, Cause> {
        let stored =
            |color: Vec3| if kind == TextureKind::Color { color.saturate().map(linear_to_srgb) } else { color };
        let texels = self.colors.unwrap_or(Self::DEFAULT_COLORS).map(stored).map(unit_texel);
        let square = |texel: u32| (texel * self.squares / Self::SIDE) as usize;
        let texture = Texture::from_fn(Self::SIDE, Self::SIDE, kind, |x, y| texels[(square(x) + square(y)) % 2]);
        texture.map(Arc::new).map_err(Cause::invalid)
    }
}
