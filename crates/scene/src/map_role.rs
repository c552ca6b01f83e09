//! The parts that maps play in a material.

use crate::TextureKind;

/// What a map is for. The channels are glTF's, and a grey texture has its value in red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum MapRole {
    /// [`Material::diffuse_map`](crate::Material::diffuse_map).
    Diffuse,
    /// [`Material::normal_map`](crate::Material::normal_map).
    Normal,
    /// [`Material::specular_map`](crate::Material::specular_map).
    Specular,
    /// [`Material::emissive_map`](crate::Material::emissive_map).
    Emissive,
    /// Its blue multiplies [`Physical::metallic`](crate::Physical::metallic).
    Metallic,
    /// Its green multiplies [`Physical::roughness`](crate::Physical::roughness).
    Roughness,
    /// Its red multiplies the light from the surroundings.
    Occlusion,
    /// Its alpha multiplies [`Physical::specular`](crate::Physical::specular).
    SpecularStrength,
    /// Its colour multiplies [`Physical::specular_color`](crate::Physical::specular_color) or [`Physical::reflectance`](crate::Physical::reflectance).
    SpecularColor,
    /// Its alpha multiplies one less the roughness.
    Glossiness,
    /// Its red multiplies [`Physical::clearcoat`](crate::Physical::clearcoat).
    Clearcoat,
    /// Its green multiplies [`Physical::clearcoat_roughness`](crate::Physical::clearcoat_roughness).
    ClearcoatRoughness,
    /// It bends the clearcoat's normal.
    ClearcoatNormal,
    /// Its colour multiplies [`Physical::sheen_color`](crate::Physical::sheen_color).
    SheenColor,
    /// Its alpha multiplies [`Physical::sheen_roughness`](crate::Physical::sheen_roughness).
    SheenRoughness,
    /// Its red multiplies [`Physical::transmission`](crate::Physical::transmission).
    Transmission,
    /// Its green multiplies [`Physical::thickness`](crate::Physical::thickness).
    Thickness,
}

impl MapRole {
    /// How many roles there are.
    pub const COUNT: usize = Self::Thickness as usize + 1;
    /// The roles that every material has.
    pub const COMMON: [Self; 4] = [Self::Diffuse, Self::Normal, Self::Specular, Self::Emissive];

    /// What the red, green and blue of such a map's texture mean.
    pub fn texture_kind(self) -> TextureKind {
        use MapRole::*;
        match self {
            Diffuse | Specular | Emissive | SpecularColor | SheenColor => TextureKind::Color,
            // These read only alpha, so they can share a texture with their colour.
            SpecularStrength | Glossiness | SheenRoughness => TextureKind::Color,
            _ => TextureKind::Data,
        }
    }

    /// The role's name in lower case, such as `clearcoat roughness`.
    pub fn name(self) -> &'static str {
        const NAMES: [&str; MapRole::COUNT] = [
            "diffuse",
            "normal",
            "specular",
            "emissive",
            "metallic",
            "roughness",
            "occlusion",
            "specular strength",
            "specular color",
            "glossiness",
            "clearcoat",
            "clearcoat roughness",
            "clearcoat normal",
            "sheen color",
            "sheen roughness",
            "transmission",
            "thickness",
        ];
        NAMES[self as usize]
    }
}
