//! A glTF document and its one buffer, as they are being written.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat4};
use serde_json::{Value, json};

use crate::Cause;

/// A node with a transform and nothing else.
pub(super) fn node(transform: DAffine3) -> Value {
    if transform == DAffine3::IDENTITY { json!({}) } else { json!({ "matrix": DMat4::from(transform) }) }
}

/// A document and its one buffer.
#[derive(Default)]
pub(super) struct Builder {
    lists: BTreeMap<&'static str, Vec<Value>>,
    extensions_used: Vec<&'static str>,
    pub(super) lights: Vec<Value>,
    buffer: Vec<u8>,
}

impl Builder {
    /// Adds to one of the document's lists, and returns the new entry's index.
    pub(super) fn add(&mut self, list: &'static str, entry: Value) -> usize {
        let list = self.lists.entry(list).or_default();
        list.push(entry);
        list.len() - 1
    }

    /// Adds the buffer view of whatever `write` appends.
    pub(super) fn add_view(&mut self, target: Option<u32>, write: impl FnOnce(&mut Vec<u8>)) -> usize {
        const ALIGNMENT: usize = 4;
        let start = self.buffer.len();
        write(&mut self.buffer);
        let mut view = json!({ "buffer": 0, "byteOffset": start, "byteLength": self.buffer.len() - start });
        target.into_iter().for_each(|target| view["target"] = json!(target));
        self.buffer.resize(self.buffer.len().next_multiple_of(ALIGNMENT), 0);
        self.add("bufferViews", view)
    }

    /// Gives an entry an extension, and declares it.
    pub(super) fn extend(&mut self, entry: &mut Value, name: &'static str, content: Value) {
        entry["extensions"][name] = content;
        if !self.extensions_used.contains(&name) {
            self.extensions_used.push(name);
        }
    }

    pub(super) fn finish(mut self) -> Result<Vec<u8>, Cause> {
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
