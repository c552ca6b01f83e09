//! Any model as one binary glTF file.

mod builder;
mod lights_and_cameras;
mod materials;
mod meshes;

use std::path::Path;

use builder::{Builder, node};
use glam::{DAffine3, DQuat, DVec3};
use serde_json::json;

use crate::{Error, LoadedModel, files::write_atomically};

/// Writes [`encode_glb`]'s file. If that fails, a file that was there stays as it was.
pub fn write_glb(path: impl AsRef<Path>, model: &LoadedModel) -> Result<(), Error> {
    let path = path.as_ref();
    write_atomically(path, &encode_glb(model).map_err(|error| error.cause.at(path))?)
}

/// A GLB file of a model, with its textures, lights and cameras, which [`load_model`](crate::load_model) reads back as
/// a model that looks the same.
///
/// The model is turned so that its `up` is glTF's +Y. Other programs see the nearest metallic-roughness materials; the
/// Blinn-Phong ones are kept in their `extras`. Shaders, and which edges were a polygon's, are not kept.
pub fn encode_glb(model: &LoadedModel) -> Result<Vec<u8>, Error> {
    let mut file = Builder::default();
    let materials = materials::add(&mut file, model)?;
    let mut nodes = meshes::add(&mut file, &model.model.parts, &materials);
    nodes.extend(lights_and_cameras::add(&mut file, model));
    let turn = DQuat::from_rotation_arc(model.up.as_dvec3().normalize_or(DVec3::Y), DVec3::Y);
    let children: Vec<usize> = nodes.into_iter().map(|node| file.add("nodes", node)).collect();
    let mut root = node(DAffine3::from_quat(turn) * DAffine3::from_translation(model.origin));
    if !children.is_empty() {
        root["children"] = json!(children);
    }
    let root = file.add("nodes", root);
    file.add("scenes", json!({ "nodes": [root] }));
    Ok(file.finish()?)
}
