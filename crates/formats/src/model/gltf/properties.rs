//! Where glTF keeps each property of a physical material, for the reader and the writer alike.
//!
//! A place is a JSON pointer into the material. glTF's defaults are [`Physical`]'s, except that [`defaults`] is a rough metal.

use glam::Vec3;
use rastile_scene::{MapRole, Physical};

/// A property's place, its field, and its greatest value.
pub(crate) type Property<T> = (&'static str, fn(&mut Physical) -> &mut T, f32);

pub(crate) const NUMBERS: [Property<f32>; 12] = [
    ("/pbrMetallicRoughness/metallicFactor", |own| &mut own.metallic, 1.0),
    ("/pbrMetallicRoughness/roughnessFactor", |own| &mut own.roughness, 1.0),
    ("/occlusionTexture/strength", |own| &mut own.occlusion_strength, 1.0),
    ("/extensions/KHR_materials_ior/ior", |own| &mut own.ior, GREATEST_IOR),
    ("/extensions/KHR_materials_specular/specularFactor", |own| &mut own.specular, 1.0),
    ("/extensions/KHR_materials_clearcoat/clearcoatFactor", |own| &mut own.clearcoat, 1.0),
    ("/extensions/KHR_materials_clearcoat/clearcoatRoughnessFactor", |own| &mut own.clearcoat_roughness, 1.0),
    (
        "/extensions/KHR_materials_clearcoat/clearcoatNormalTexture/scale",
        |own| &mut own.clearcoat_normal_scale,
        f32::MAX,
    ),
    ("/extensions/KHR_materials_sheen/sheenRoughnessFactor", |own| &mut own.sheen_roughness, 1.0),
    ("/extensions/KHR_materials_transmission/transmissionFactor", |own| &mut own.transmission, 1.0),
    ("/extensions/KHR_materials_volume/thicknessFactor", |own| &mut own.thickness, f32::MAX),
    ("/extensions/KHR_materials_volume/attenuationDistance", |own| &mut own.attenuation_distance, f32::MAX),
];

pub(crate) const COLORS: [Property<Vec3>; 3] = [
    ("/extensions/KHR_materials_specular/specularColorFactor", |own| &mut own.specular_color, f32::MAX),
    ("/extensions/KHR_materials_sheen/sheenColorFactor", |own| &mut own.sheen_color, 1.0),
    ("/extensions/KHR_materials_volume/attenuationColor", |own| &mut own.attenuation_color, 1.0),
];

/// It stands for an infinite index, which glTF writes as 0.
pub(crate) const GREATEST_IOR: f32 = 1e4;

pub(crate) type Maps = [(MapRole, &'static str)];

/// The maps of every kind of material.
pub(crate) const COMMON_MAPS: &Maps = &[(MapRole::Normal, "/normalTexture"), (MapRole::Emissive, "/emissiveTexture")];

const BASE_COLOR_MAP: (MapRole, &str) = (MapRole::Diffuse, "/pbrMetallicRoughness/baseColorTexture");

pub(crate) const UNLIT_MAPS: &Maps = &[BASE_COLOR_MAP];

pub(crate) const BLINN_PHONG_MAPS: &Maps = &[BASE_COLOR_MAP, (MapRole::Specular, "/extras/rastile/specularTexture")];

pub(crate) const METALLIC_MAPS: &Maps = &[
    BASE_COLOR_MAP,
    (MapRole::Metallic, "/pbrMetallicRoughness/metallicRoughnessTexture"),
    (MapRole::Roughness, "/pbrMetallicRoughness/metallicRoughnessTexture"),
    (MapRole::SpecularStrength, "/extensions/KHR_materials_specular/specularTexture"),
    (MapRole::SpecularColor, "/extensions/KHR_materials_specular/specularColorTexture"),
];

pub(crate) const GLOSSINESS: &str = "/extensions/KHR_materials_pbrSpecularGlossiness";

pub(crate) const GLOSSINESS_MAPS: &Maps = &[
    (MapRole::Diffuse, "/extensions/KHR_materials_pbrSpecularGlossiness/diffuseTexture"),
    (MapRole::SpecularColor, "/extensions/KHR_materials_pbrSpecularGlossiness/specularGlossinessTexture"),
    (MapRole::Glossiness, "/extensions/KHR_materials_pbrSpecularGlossiness/specularGlossinessTexture"),
];

/// The maps that both physical workflows have.
pub(crate) const LAYER_MAPS: &Maps = &[
    (MapRole::Occlusion, "/occlusionTexture"),
    (MapRole::Clearcoat, "/extensions/KHR_materials_clearcoat/clearcoatTexture"),
    (MapRole::ClearcoatRoughness, "/extensions/KHR_materials_clearcoat/clearcoatRoughnessTexture"),
    (MapRole::ClearcoatNormal, "/extensions/KHR_materials_clearcoat/clearcoatNormalTexture"),
    (MapRole::SheenColor, "/extensions/KHR_materials_sheen/sheenColorTexture"),
    (MapRole::SheenRoughness, "/extensions/KHR_materials_sheen/sheenRoughnessTexture"),
    (MapRole::Transmission, "/extensions/KHR_materials_transmission/transmissionTexture"),
    (MapRole::Thickness, "/extensions/KHR_materials_volume/thicknessTexture"),
];

pub(crate) fn defaults() -> Physical {
    Physical { metallic: 1.0, roughness: 1.0, ..Physical::default() }
}
