//! What an MTL material's colours and numbers mean, as its exporters use them.

use glam::{DVec3, Vec3};
use rastile_scene::{MapRole, Material, Physical};

use crate::model::maps::Mapped;

/// The material with the maps of `mapped`, and the colours and numbers of `parsed`.
pub(super) fn of(parsed: &tobj::Material, mapped: Mapped) -> Material {
    let Mapped { material: mapped, has_color_map } = mapped;
    let color = |color: Option<[f64; 3]>| Some(DVec3::from(color?).as_vec3().clamp(Vec3::ZERO, Vec3::MAX));
    // Exporters leave a colour out, or black, where a map is to take its place.
    let names_color_map = parsed.diffuse_texture.is_some() || has_color_map;
    let diffuse = color(parsed.diffuse).map(|own| if own == Vec3::ZERO && names_color_map { Vec3::ONE } else { own });
    let emissive = color(parsed.emissive).filter(|&own| own != Vec3::ZERO);
    let or_white =
        |color: Option<Vec3>, has_map: bool, default| color.unwrap_or(if has_map { Vec3::ONE } else { default });

    let shininess = parsed.shininess.map_or(mapped.shininess, |exponent| exponent.max(0.0) as f32);
    // An exponent of 0 spreads the highlight over all the lit side, where exporters mean by it that there is none.
    let highlight = if matches!(parsed.illumination_model, Some(0 | 1)) { 0.0 } else { shininess.min(1.0) };
    let physical = physical(parsed, mapped.physical.as_deref());
    Material {
        physical,
        diffuse: or_white(diffuse, has_color_map, mapped.diffuse),
        specular: highlight * or_white(color(parsed.specular), mapped.specular_map.is_some(), mapped.specular),
        emissive: or_white(emissive, mapped.emissive_map.is_some(), mapped.emissive),
        shininess: if shininess > 0.0 { shininess.max(1.0) } else { mapped.shininess },
        opacity: opacity(parsed),
        specular_map: mapped.specular_map.filter(|_| highlight > 0.0),
        ..mapped
    }
}

/// The statements of the PBR extension to MTL. `Pr`, `Pm` or a map of either makes a material physical.
fn physical(parsed: &tobj::Material, mapped: Option<&Physical>) -> Option<Box<Physical>> {
    let share = |keyword| Some(parsed.unknown_param.get(keyword)?.parse::<f32>().ok()?.clamp(0.0, 1.0));
    let mapped = mapped.cloned().or(share("pr").or(share("pm")).map(|_| Physical::default()))?;
    // A map takes the place of its number.
    let unless_mapped = |role, keyword| if mapped.maps.contains_key(&role) { Some(1.0) } else { share(keyword) };
    let of_exponent = parsed.shininess.map_or(mapped.roughness, |exponent| Physical::roughness_of(exponent as f32));
    Some(Box::new(Physical {
        metallic: unless_mapped(MapRole::Metallic, "pm").unwrap_or(0.0),
        roughness: unless_mapped(MapRole::Roughness, "pr").unwrap_or(of_exponent),
        sheen_color: Vec3::splat(share("ps").unwrap_or(0.0)),
        sheen_roughness: 0.5,
        clearcoat: share("pc").unwrap_or(0.0),
        clearcoat_roughness: share("pcr").unwrap_or(0.0),
        ..mapped
    }))
}

fn opacity(parsed: &tobj::Material) -> f32 {
    let transparency = parsed.unknown_param.get("Tr").and_then(|text| text.parse::<f64>().ok());
    // MeshLab and OpenMVS write `Tr 1` for an opaque material.
    let opacity = parsed.dissolve.or(transparency.filter(|&transparency| transparency < 1.0).map(|share| 1.0 - share));
    // `d 0` gives way to a map, as a black colour does.
    opacity
        .filter(|&opacity| opacity > 0.0 || parsed.dissolve_texture.is_none())
        .map_or(1.0, |own| own.clamp(0.0, 1.0) as f32)
}
