//! FBX's materials. ufbx gives every vendor's shader the same physical terms. Other materials are FBX's own Phong.

use std::{collections::BTreeMap, sync::Arc};

use bstr::ByteSlice;
use glam::{DVec2, DVec3, Vec3};
use rastile_scene::{MapRole, Material, Physical};
use ufbx::MaterialMap;

use crate::{
    Problem,
    model::{
        FileKind, Reading,
        maps::{MapFile, MapOptions, Mapped, MaterialMaps, read_maps},
    },
};

/// The materials that nodes with meshes use, by their numbers.
pub(super) fn read(scene: &ufbx::Scene, reading: &Reading) -> BTreeMap<u32, Arc<Material>> {
    let used = scene.nodes.iter().filter(|node| node.mesh.is_some()).flat_map(|node| &node.materials);
    let used = BTreeMap::from_iter(used.map(|material| (material.element.typed_id, material)));
    let maps = Vec::from_iter(used.values().map(|material| maps_of(material, reading)));
    let share = |((number, own), mapped): ((u32, &ufbx::Material), Mapped)| {
        (number, reading.named_material(material(own, mapped), own.element.name.to_string()))
    };
    used.into_iter().zip(read_maps(&maps, reading)).map(share).collect()
}

/// The first image behind a term, which may be under layers or a shader.
fn texture_of(term: &MaterialMap) -> Option<&ufbx::Texture> {
    term.texture.as_ref().filter(|_| term.texture_enabled)?.file_textures.into_iter().next()
}

pub(super) fn color_texture(material: &ufbx::Material) -> Option<&ufbx::Texture> {
    texture_of(&material.pbr.base_color).or(texture_of(&material.fbx.diffuse_color))
}

fn is_physical(material: &ufbx::Material) -> bool {
    material.features.pbr.enabled && material.features.metalness.enabled
}

fn maps_of(material: &ufbx::Material, reading: &Reading) -> MaterialMaps {
    let (physical, phong) = (&material.pbr, &material.fbx);
    let first = |terms: &[&MaterialMap]| file_of(terms.iter().find_map(|term| texture_of(term))?, reading);
    let normal = first(&[&physical.normal_map, &phong.normal_map]);
    let if_physical = |term| is_physical(material).then(|| first(&[term])).flatten();
    MaterialMaps {
        diffuse: color_texture(material).and_then(|texture| file_of(texture, reading)),
        specular: first(&[&phong.specular_color]),
        emissive: first(&[&physical.emission_color, &phong.emission_color]),
        alpha: first(&[&physical.opacity, &phong.transparency_color, &phong.transparency_factor]),
        // Exporters put heights and normals in either place, and the image itself tells which it holds.
        bump: normal.or_else(|| first(&[&phong.bump])),
        metallic: if_physical(&physical.metalness),
        roughness: if_physical(&physical.roughness),
        ..MaterialMaps::default()
    }
}

/// A texture's embedded image, or else the file that it names.
fn file_of(texture: &ufbx::Texture, reading: &Reading) -> Option<MapFile> {
    let names = [&texture.raw_relative_filename, &texture.raw_absolute_filename].map(|name| &name[..]);
    let mut names = names.into_iter().filter(|name| !name.is_empty()).peekable();
    let path = if texture.content.is_empty() {
        let find = |name| reading.find(name, reading.path, FileKind::Image);
        let found = find(names.next()?).or_else(|why| names.next().and_then(|name| find(name).ok()).ok_or(why));
        found.map_err(|why| reading.warn(Problem::MissingTexture, 1, why)).ok()?
    } else {
        let name = names.peek().and_then(|name| name.rsplit(|byte| b"/\\:".contains(byte)).next()).unwrap_or_default();
        let number = if texture.has_file { texture.file_index } else { texture.element.element_id };
        let path = reading.path.join(format!("{number}-{}", name.to_str_lossy()));
        reading.embed(&path, &texture.content);
        path
    };
    let transform = &texture.uv_to_texture;
    reading.warn(Problem::Unsupported, usize::from(transform.m01.abs() > 1e-6), "a texture's rotation");
    let moved =
        [DVec2::new(transform.m00, transform.m11), DVec2::new(transform.m03, transform.m13)].map(|pair| pair.as_vec2());
    let is_moved = texture.has_uv_transform && transform.m01.abs() <= 1e-6 && moved.iter().all(|pair| pair.is_finite());
    let [scale, offset] = if is_moved { moved } else { [MapOptions::PLAIN.scale, MapOptions::PLAIN.offset] };
    let is_clamped = texture.wrap_u == ufbx::WrapMode::Clamp && texture.wrap_v == ufbx::WrapMode::Clamp;
    Some(MapFile { path, options: MapOptions { scale, offset, is_clamped, ..MapOptions::PLAIN } })
}

fn number(term: &MaterialMap) -> Option<f32> {
    Some(term.value_vec4.x as f32).filter(|value| term.has_value && value.is_finite())
}

fn color(term: &MaterialMap) -> Option<Vec3> {
    let ufbx::Vec4 { x, y, z, .. } = term.value_vec4;
    Some(DVec3::new(x, y, z).as_vec3().max(Vec3::ZERO)).filter(|color| term.has_value && color.is_finite())
}

fn material(own: &ufbx::Material, Mapped { material: mapped, has_color_map }: Mapped) -> Material {
    let (physical, phong) = (&own.pbr, &own.fbx);
    // A texture takes the place of its colour, and the factor multiplies either.
    let term = |tint, factor, has_map: bool| {
        let tint = if has_map { Some(Vec3::ONE) } else { color(tint) };
        Some(tint? * number(factor).unwrap_or(1.0).max(0.0))
    };
    let shininess = number(&phong.specular_exponent).unwrap_or(mapped.shininess);
    let has_highlight = own.shader_type != ufbx::ShaderType::FbxLambert && shininess > 0.0;
    let specular = term(&phong.specular_color, &phong.specular_factor, mapped.specular_map.is_some());
    Material {
        diffuse: term(&physical.base_color, &physical.base_factor, has_color_map).unwrap_or(mapped.diffuse),
        specular: specular.filter(|_| has_highlight).unwrap_or_default(),
        emissive: term(&physical.emission_color, &physical.emission_factor, mapped.emissive_map.is_some())
            .unwrap_or_default(),
        shininess: shininess.max(1.0),
        opacity: opacity(own),
        physical: is_physical(own).then(|| physical_terms(own, mapped.physical.as_deref()).into()),
        ..mapped
    }
}

fn physical_terms(own: &ufbx::Material, mapped: Option<&Physical>) -> Physical {
    let mapped = mapped.cloned().unwrap_or_default();
    let share = |term| Some(number(term)?.clamp(0.0, 1.0));
    // A map takes the place of its number.
    let unless_mapped = |role, term| if mapped.maps.contains_key(&role) { Some(1.0) } else { share(term) };
    Physical {
        metallic: unless_mapped(MapRole::Metallic, &own.pbr.metalness).unwrap_or(0.0),
        roughness: unless_mapped(MapRole::Roughness, &own.pbr.roughness).unwrap_or(mapped.roughness),
        clearcoat: share(&own.pbr.coat_factor).unwrap_or(0.0),
        clearcoat_roughness: share(&own.pbr.coat_roughness).unwrap_or(0.0),
        ..mapped
    }
}

/// Exporters disagree on the transparency's colour and factor, but those that also write `Opacity` agree on that. A
/// surface that they would make invisible is opaque.
fn opacity(own: &ufbx::Material) -> f32 {
    let stated = own.element.props.props.iter().find(|property| property.name == "Opacity");
    let transparency =
        || Some(number(&own.fbx.transparency_factor)? * color(&own.fbx.transparency_color)?.element_sum() / 3.0);
    let stated = stated.map(|property| property.value_vec4.x as f32).or(number(&own.pbr.opacity));
    stated
        .or_else(|| Some(1.0 - transparency()?))
        .filter(|&opacity| opacity > 1e-3)
        .map_or(1.0, |opacity| opacity.min(1.0))
}
