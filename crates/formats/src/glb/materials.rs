//! Materials, with their textures as PNG images.

use std::{collections::HashMap, path::Path, sync::Arc};

use glam::{Affine2, Vec3};
use gltf_json::texture as sampler;
use rastile_scene::{AlphaMode, Cull, Filter, Map, Material, Shading, Texture, UvSet, Wrap};
use serde_json::{Value, json};

use super::Builder;
use crate::{
    Error, LoadedModel, PictureFormat, encode_picture,
    model::gltf::{FLIP_V, MetallicRoughness},
    parallel,
};

/// Each material's index in the file.
pub(super) type Numbers = HashMap<*const Material, usize>;

pub(super) fn add(file: &mut Builder, model: &LoadedModel) -> Result<Numbers, Error> {
    let textures = model.textures();
    let encode = |texture: &Arc<Texture>| encode_picture(&texture.to_rgba(), texture.size(), PictureFormat::Png);
    let pictures: Vec<Vec<u8>> = parallel::map(&textures, |(texture, _)| encode(texture)).collect::<Result<_, _>>()?;
    let mut images = HashMap::new();
    for ((texture, name), picture) in textures.iter().zip(pictures) {
        let mut image =
            json!({ "mimeType": "image/png", "bufferView": file.add_view(None, |bytes| bytes.extend(picture)) });
        // Only the file's name is kept, so that a shared model does not reveal its author's folders.
        if let Some(name) = name.and_then(|name| Path::new(name).file_name()?.to_str()) {
            image["name"] = json!(name);
        }
        images.insert(Arc::as_ptr(texture), file.add("images", image));
    }
    let mut writer = Writer { file, images, textures: HashMap::new() };
    let write = |(material, name): (Arc<Material>, _)| (Arc::as_ptr(&material), writer.material(&material, name));
    Ok(model.materials().into_iter().map(write).collect())
}

struct Writer<'a> {
    file: &'a mut Builder,
    images: HashMap<*const Texture, usize>,
    /// The index of each pair of an image and a sampler.
    textures: HashMap<(usize, Value), usize>,
}

impl Writer<'_> {
    fn material(&mut self, material: &Material, name: Option<&str>) -> usize {
        let MetallicRoughness { metallic, roughness } =
            MetallicRoughness::of_highlight(material.specular, material.shininess);
        let [(diffuse, diffuse_strength), (emissive, emissive_strength)] =
            [material.diffuse, material.emissive].map(color_and_strength);
        let base_color = diffuse.extend(material.opacity.clamp(0.0, 1.0));
        let mut entry = json!({
            "pbrMetallicRoughness": { "baseColorFactor": base_color, "metallicFactor": metallic, "roughnessFactor": roughness },
            "emissiveFactor": emissive,
            "doubleSided": material.cull != Some(Cull::Back),
            "extras": { "rastile": { "specular": material.specular, "shininess": material.shininess, "diffuseStrength": diffuse_strength } },
        });
        name.into_iter().for_each(|name| entry["name"] = json!(name));
        set_alpha(&mut entry, material);
        self.set_map(&mut entry["pbrMetallicRoughness"], "baseColorTexture", &material.diffuse_map);
        self.set_map(&mut entry["extras"]["rastile"], "specularTexture", &material.specular_map);
        self.set_map(&mut entry, "emissiveTexture", &material.emissive_map);
        self.set_map(&mut entry, "normalTexture", &material.normal_map);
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

    fn set_map(&mut self, owner: &mut Value, key: &str, map: &Option<Map>) {
        let Some(map) = map else { return };
        let image = self.images[&Arc::as_ptr(&map.texture)];
        let texture = *self.textures.entry((image, sampler_of(map))).or_insert_with_key(|(image, sampler)| {
            let sampler = self.file.add("samplers", sampler.clone());
            self.file.add("textures", json!({ "source": image, "sampler": sampler }))
        });
        owner[key] = json!({ "index": texture, "texCoord": u8::from(map.uv_set == UvSet::Second) });
        if map.transform != Affine2::IDENTITY {
            self.file.extend(&mut owner[key], "KHR_texture_transform", transform_of(FLIP_V * map.transform * FLIP_V));
        }
    }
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
