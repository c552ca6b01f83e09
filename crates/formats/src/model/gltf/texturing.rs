//! Gives parsed materials their maps.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use glam::Vec3;
use rastile_scene::{MapRole, Material};

use super::{GltfFile, ParsedMaterial, images};
use crate::{Problem, parallel};

/// The whole material of each parsed one. Every image is decoded once, and materials share its textures.
pub(super) fn complete(parsed: &HashMap<usize, ParsedMaterial>, source: &GltfFile) -> HashMap<usize, Arc<Material>> {
    let maps = || parsed.values().flat_map(|material| &material.maps);
    let images = images::decode(maps().map(|(_, reference)| reference.image).collect(), source);
    // Equal images have one number.
    let key = |role: MapRole, image| Some((images.get(&image)?.number, role.texture_kind()));
    let wanted: HashSet<_> = maps().filter_map(|(role, reference)| key(*role, reference.image)).collect();
    let make = |(number, kind): (usize, _)| {
        let (decoded, reading) = (&images[&number], source.reading);
        let warn =
            |cause| reading.warn(Problem::BrokenTexture, 1, format!("image {number}: {}", reading.tolerate(cause)));
        Some((
            (number, kind),
            reading.named_texture(decoded.image.texture(kind).map_err(warn).ok()?, decoded.name.clone()),
        ))
    };
    let textures: HashMap<_, _> = parallel::map(wanted, make).flatten().collect();
    let with_maps = |(&number, parsed): (&usize, &ParsedMaterial)| {
        let mut material = parsed.plain.clone();
        for &(role, reference) in &parsed.maps {
            match key(role, reference.image).and_then(|key| textures.get(&key)) {
                Some(texture) => material.set_map(role, reference.map(texture.clone(), &parsed.uv_sets)),
                // A missing map would otherwise leave the whole surface glowing.
                None if role == MapRole::Emissive => material.emissive = Vec3::ZERO,
                None => {}
            }
        }
        (number, source.reading.named_material(material, parsed.name.clone()))
    };
    parsed.iter().map(with_maps).collect()
}
