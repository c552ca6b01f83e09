//! glTF keeps metalness and roughness in one texture, and a material may have a map of either alone.

use std::sync::Arc;

use glam::UVec2;
use rastile_scene::{Map, MapRole, Material, TextureKind};

use crate::{Cause, texture};

/// The material with one map for both roles, or with neither. Two maps are taken to be placed alike.
pub(super) fn in_one_map(material: &Material) -> Result<Material, Cause> {
    const ROLES: [MapRole; 2] = [MapRole::Roughness, MapRole::Metallic];
    let maps = ROLES.map(|role| material.physical.as_ref()?.maps.get(&role));
    let [roughness, metallic] = maps.map(|map| map.map(|map| Arc::as_ptr(&map.texture)));
    let mut material = material.clone();
    let Some(&first) = maps.iter().flatten().next().filter(|_| roughness != metallic) else { return Ok(material) };
    let size = maps.iter().flatten().fold(UVec2::ONE, |size, map| size.max(map.texture.size()));
    let images = maps.map(|map| map.map(|map| (map.texture.size(), map.texture.to_rgba())));
    let texel = |x, y| {
        // Roughness is in green, and metalness in blue.
        let level = |channel: usize| {
            images[channel - 1].as_ref().map_or(u8::MAX, |(own, bytes)| {
                let at = UVec2::new(x, y) * own / size;
                bytes[4 * (at.y * own.x + at.x) as usize + channel]
            })
        };
        [u8::MAX, level(1), level(2), u8::MAX]
    };
    let map = Map { texture: texture::from_fn(size.into(), TextureKind::Data, texel)?, ..first.clone() };
    ROLES.into_iter().for_each(|role| material.set_map(role, map.clone()));
    Ok(material)
}
