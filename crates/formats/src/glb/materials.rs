//! Materials, with their textures as PNG images.

use std::{collections::HashMap, path::Path, sync::Arc};

use glam::{Affine2, Vec3};
use gltf_json::texture as sampler;
use rastile_scene::{AlphaMode, Cull, Filter, Map, Material, Physical, Shading, Texture, UvSet, Wrap};
use serde_json::{Value, json};

use super::{Builder, metallic_roughness::in_one_map};
use crate::{
    Error, LoadedModel, PictureFormat, encode_picture,
    model::{
        gltf::{
            FLIP_V,
            properties::{
                BLINN_PHONG_MAPS, COLORS, COMMON_MAPS, GLOSSINESS, GLOSSINESS_MAPS, LAYER_MAPS, METALLIC_MAPS, Maps,
                NUMBERS, defaults,
            },
        },
        loaded::distinct,
    },
    parallel,
};

/// Each material's index in the file.
pub(super) type Numbers = HashMap<*const Material, usize>;

pub(super) fn add(file: &mut Builder, model: &LoadedModel) -> Result<Numbers, Error> {
    let originals = model.materials();
    let materials: Vec<Material> = originals.iter().map(|(own, _)| in_one_map(own)).collect::<Result<_, _>>()?;
    let textures = distinct(materials.iter().flat_map(Material::maps).map(|(_, map)| &map.texture));
    let names: HashMap<_, _> = model.textures().into_iter().map(|(own, name)| (Arc::as_ptr(&own), name)).collect();
    let encode = |texture: &Arc<Texture>| encode_picture(&texture.to_rgba(), texture.size(), PictureFormat::Png);
    let pictures: Vec<Vec<u8>> = parallel::map(&textures, |texture| encode(texture)).collect::<Result<_, _>>()?;
    let mut images = HashMap::new();
    for (texture, picture) in textures.into_iter().zip(pictures) {
        let mut image =
            json!({ "mimeType": "image/png", "bufferView": file.add_view(None, |bytes| bytes.extend(picture)) });
        // Only the file's name is kept, so that a shared model does not reveal its author's folders.
        if let Some(name) = names.get(&Arc::as_ptr(texture)).and_then(|&name| Path::new(name?).file_name()?.to_str()) {
            image["name"] = json!(name);
        }
        images.insert(Arc::as_ptr(texture), file.add("images", image));
    }
    let mut writer = Writer { file, images, textures: HashMap::new() };
    let write = |((original, name), material): ((Arc<Material>, _), _)| {
        (Arc::as_ptr(&original), writer.material(material, name))
    };
    Ok(originals.into_iter().zip(&materials).map(write).collect())
}

struct Writer<'a> {
    file: &'a mut Builder,
    images: HashMap<*const Texture, usize>,
    /// The index of each pair of an image and a sampler.
    textures: HashMap<(usize, Value), usize>,
}

impl Writer<'_> {
    fn material(&mut self, material: &Material, name: Option<&str>) -> usize {
        let [(diffuse, diffuse_strength), (emissive, emissive_strength)] =
            [material.diffuse, material.emissive].map(color_and_strength);
        let base_color = diffuse.extend(material.opacity.clamp(0.0, 1.0));
        let mut entry = json!({
            "pbrMetallicRoughness": { "baseColorFactor": base_color },
            "emissiveFactor": emissive,
            "doubleSided": material.cull != Some(Cull::Back),
            "extras": { "rastile": { "diffuseStrength": diffuse_strength } },
        });
        name.into_iter().for_each(|name| entry["name"] = json!(name));
        set_alpha(&mut entry, material);
        let places = match &material.physical {
            Some(physical) => self.set_physical(&mut entry, physical),
            None => set_highlight(&mut entry, material),
        };
        for &(role, place) in places.into_iter().flatten().chain(COMMON_MAPS) {
            if let Some((_, map)) = material.maps().find(|&(own, _)| own == role) {
                let info = self.texture_info(map);
                self.set(&mut entry, place, info);
            }
        }
        if let Some(physical) = &material.physical {
            self.set_properties(&mut entry, physical);
        }
        if material.normal_map.is_some() && material.normal_scale != 1.0 {
            entry["normalTexture"]["scale"] = json!(material.normal_scale);
        }
        if emissive_strength > 1.0 {
            let strength = json!({ "emissiveStrength": emissive_strength });
            self.file.extend(&mut entry, "KHR_materials_emissive_strength", strength);
        }
        if material.shading == Some(Shading::Unlit) {
            self.file.extend(&mut entry, "KHR_materials_unlit", json!({}));
        }
        self.file.add("materials", entry)
    }

    /// Sets what depends on the workflow, and returns where its maps go.
    fn set_physical(&mut self, entry: &mut Value, physical: &Physical) -> [&'static Maps; 2] {
        let Some(reflectance) = physical.reflectance else { return [METALLIC_MAPS, LAYER_MAPS] };
        let diffuse = &entry["pbrMetallicRoughness"]["baseColorFactor"];
        let factors = json!({ "diffuseFactor": diffuse, "specularFactor": reflectance, "glossinessFactor": 1.0 - physical.roughness });
        self.set(entry, GLOSSINESS, factors);
        [GLOSSINESS_MAPS, LAYER_MAPS]
    }

    /// Sets the properties that are not glTF's defaults. One that belongs to a map is left out with its map.
    fn set_properties(&mut self, entry: &mut Value, physical: &Physical) {
        let (mut own, mut default) = (physical.clone(), defaults());
        let numbers = NUMBERS.map(|(place, field, _)| (place, [&mut own, &mut default].map(|each| json!(field(each)))));
        let colors = COLORS.map(|(place, field, _)| (place, [&mut own, &mut default].map(|each| json!(field(each)))));
        for (place, [value, default]) in numbers.into_iter().chain(colors) {
            let lacks_map = place
                .rsplit_once('/')
                .is_some_and(|(owner, _)| owner.ends_with("Texture") && entry.pointer(owner).is_none());
            if value != default && !lacks_map {
                self.set(entry, place, value);
            }
        }
    }

    /// Puts a value at a JSON pointer, and declares the extension that it lies in, if any.
    fn set(&mut self, entry: &mut Value, place: &'static str, value: Value) {
        let keys: Vec<&str> = place.split('/').skip(1).collect();
        if let ["extensions", extension, ..] = keys[..] {
            let so_far = entry["extensions"][extension].take();
            self.file.extend(entry, extension, so_far);
        }
        *keys.into_iter().fold(entry, |owner, key| &mut owner[key]) = value;
    }

    fn texture_info(&mut self, map: &Map) -> Value {
        let image = self.images[&Arc::as_ptr(&map.texture)];
        let texture = *self.textures.entry((image, sampler_of(map))).or_insert_with_key(|(image, sampler)| {
            let sampler = self.file.add("samplers", sampler.clone());
            self.file.add("textures", json!({ "source": image, "sampler": sampler }))
        });
        let mut info = json!({ "index": texture, "texCoord": u8::from(map.uv_set == UvSet::Second) });
        if map.transform != Affine2::IDENTITY {
            self.file.extend(&mut info, "KHR_texture_transform", transform_of(FLIP_V * map.transform * FLIP_V));
        }
        info
    }
}

/// A Blinn-Phong material is kept in `extras`. Other programs see the dielectric that looks most like it.
fn set_highlight(entry: &mut Value, material: &Material) -> [&'static Maps; 2] {
    let roughness = if material.specular == Vec3::ZERO { 1.0 } else { Physical::roughness_of(material.shininess) };
    entry["pbrMetallicRoughness"]["metallicFactor"] = json!(0.0);
    entry["pbrMetallicRoughness"]["roughnessFactor"] = json!(roughness);
    entry["extras"]["rastile"]["specular"] = json!(material.specular);
    entry["extras"]["rastile"]["shininess"] = json!(material.shininess);
    [BLINN_PHONG_MAPS, &[]]
}

/// glTF's colours end at 1, so a brighter one is split into a colour and a factor.
fn color_and_strength(color: Vec3) -> (Vec3, f32) {
    let strength = color.max_element().max(1.0);
    ((color / strength).saturate(), strength)
}

fn set_alpha(entry: &mut Value, material: &Material) {
    let has_holes = material.diffuse_map.as_ref().is_some_and(|map| map.texture.least_alpha() < 1.0);
    let cutoff = match (material.alpha, material.alpha.unwrap_or_default()) {
        (_, AlphaMode::Blend) => None,
        (given, AlphaMode::Mask(cutoff)) if given.is_some() || has_holes => Some(cutoff),
        _ => Some(0.0),
    };
    if material.opacity < 1.0 || cutoff.is_none() {
        entry["alphaMode"] = json!("BLEND");
        entry["extras"]["rastile"]["alphaCutoff"] = json!(cutoff);
    } else if cutoff != Some(0.0) {
        entry["alphaMode"] = json!("MASK");
        entry["alphaCutoff"] = json!(cutoff);
    }
}

fn sampler_of(map: &Map) -> Value {
    let (magnified, minified) = match map.filter.unwrap_or_default() {
        Filter::Nearest => (sampler::NEAREST, sampler::NEAREST),
        Filter::Bilinear => (sampler::LINEAR, sampler::LINEAR),
        Filter::Pixelated => (sampler::NEAREST, sampler::LINEAR_MIPMAP_LINEAR),
        _ => (sampler::LINEAR, sampler::LINEAR_MIPMAP_LINEAR),
    };
    let [along_u, along_v] = map.wrap.unwrap_or_default().map(|wrap| match wrap {
        Wrap::Repeat => sampler::REPEAT,
        Wrap::Clamp => sampler::CLAMP_TO_EDGE,
        Wrap::Mirror => sampler::MIRRORED_REPEAT,
    });
    json!({ "magFilter": magnified, "minFilter": minified, "wrapS": along_u, "wrapT": along_v })
}

/// The scale, the turn and the offset of a transform that does not shear.
fn transform_of(transform: Affine2) -> Value {
    let (across, down) = (transform.matrix2.x_axis, transform.matrix2.y_axis);
    let along_u = across.try_normalize().unwrap_or(-down.perp().normalize_or(glam::Vec2::NEG_X));
    let scale = [across.dot(along_u), down.dot(along_u.perp())];
    json!({ "offset": transform.translation, "rotation": -libm::atan2f(along_u.y, along_u.x), "scale": scale })
}
