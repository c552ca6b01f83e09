//! A glTF document and its one buffer, as they are being written.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat4};
use serde_json::{Value, json};

use crate::Cause;

/// Chunks and buffer views begin at multiples of this.
const ALIGNMENT: usize = 4;

/// A node with a transform and nothing else.
pub(super) fn node(transform: DAffine3) -> Value {
    if transform == DAffine3::IDENTITY { json!({}) } else { json!({ "matrix": DMat4::from(transform) }) }
}

/// A document and its one buffer.
#[derive(Default)]
pub(super) struct Builder {
    pub(super) lists: BTreeMap<&'static str, Vec<Value>>,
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
        let mut json = document.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(ALIGNMENT), b' ');
        // After a header of three words come the chunks, each with two words of its own: its length and its type.
        let chunks = [(b"JSON", &json), (b"BIN\0", &self.buffer)].into_iter().filter(|(_, bytes)| !bytes.is_empty());
        let length = 12 + chunks.clone().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>();
        Cause::check_limit(length, u32::MAX as usize, "bytes in a GLB file")?;
        let word = |number: usize| (number as u32).to_le_bytes();
        let mut file = [*b"glTF", word(2), word(length)].concat();
        for (kind, bytes) in chunks {
            [&word(bytes.len()), kind, &bytes[..]].iter().for_each(|part| file.extend_from_slice(part));
        }
        Ok(file)
    }
}
