//! Any model as one binary glTF file.

mod materials;
mod meshes;
mod staging;

use std::{collections::BTreeMap, path::Path};

use glam::{DAffine3, DMat4, DQuat, DVec3};
use serde_json::{Value, json};

use crate::{Cause, Error, LoadedModel, write_atomically};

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
    nodes.extend(staging::add(&mut file, model));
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

/// A node that is only a place so far.
fn node(transform: DAffine3) -> Value {
    if transform == DAffine3::IDENTITY { json!({}) } else { json!({ "matrix": DMat4::from(transform) }) }
}

/// A document and its one buffer.
#[derive(Default)]
struct Builder {
    lists: BTreeMap<&'static str, Vec<Value>>,
    extensions_used: Vec<&'static str>,
    lights: Vec<Value>,
    buffer: Vec<u8>,
}

impl Builder {
    /// Adds to one of the document's lists, and returns the new entry's index.
    fn add(&mut self, list: &'static str, entry: Value) -> usize {
        let list = self.lists.entry(list).or_default();
        list.push(entry);
        list.len() - 1
    }

    /// Adds the buffer view of whatever `write` appends.
    fn add_view(&mut self, target: Option<u32>, write: impl FnOnce(&mut Vec<u8>)) -> usize {
        const ALIGNMENT: usize = 4;
        let start = self.buffer.len();
        write(&mut self.buffer);
        let mut view = json!({ "buffer": 0, "byteOffset": start, "byteLength": self.buffer.len() - start });
        target.into_iter().for_each(|target| view["target"] = json!(target));
        self.buffer.resize(self.buffer.len().next_multiple_of(ALIGNMENT), 0);
        self.add("bufferViews", view)
    }

    /// Gives an entry an extension, and declares it.
    fn extend(&mut self, entry: &mut Value, name: &'static str, content: Value) {
        entry["extensions"][name] = content;
        if !self.extensions_used.contains(&name) {
            self.extensions_used.push(name);
        }
    }

    fn finish(mut self) -> Result<Vec<u8>, Cause> {
        /// The file's header, and the headers and padding of its two chunks.
        const MOST_OVERHEAD: usize = 12 + 2 * (8 + 3);
        if !self.buffer.is_empty() {
            self.add("buffers", json!({ "byteLength": self.buffer.len() }));
        }
        let mut document = Value::from_iter(self.lists);
        document["asset"] = json!({ "version": "2.0", "generator": concat!("rastile ", env!("CARGO_PKG_VERSION")) });
        document["scene"] = json!(0);
        if !self.extensions_used.is_empty() {
            document["extensionsUsed"] = json!(self.extensions_used);
        }
        if !self.lights.is_empty() {
            document["extensions"] = json!({ "KHR_lights_punctual": { "lights": self.lights } });
        }
        let json = document.to_string().into_bytes();
        Cause::check_limit(json.len() + self.buffer.len() + MOST_OVERHEAD, u32::MAX as usize, "bytes in a GLB file")?;
        // The writer works out the header for itself.
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let bin = (!self.buffer.is_empty()).then_some(self.buffer.into());
        gltf::Glb { header, json: json.into(), bin }.to_vec().map_err(Cause::invalid)
    }
}
