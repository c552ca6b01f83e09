//! A glTF document and its one buffer, as they are being written.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};
use serde_json::{Value, json};

use super::container::{self, ALIGNMENT, BIN, JSON};
use crate::Cause;

/// A node with nothing but a transform, which must not shear.
///
/// It is written as a translation, a rotation and a scale. A matrix would have to come apart into those without a
/// rounding error, and may not flatten an axis.
pub(super) fn node(transform: DAffine3) -> Value {
    let rotation = rotation_of(transform.matrix3);
    let turned_back = DMat3::from_quat(rotation.inverse()) * transform.matrix3;
    let scale = turned_back.diagonal().as_vec3();
    let properties = [
        ("translation", json!(transform.translation), transform.translation != DVec3::ZERO),
        ("rotation", json!(rotation.to_array().map(|part| part.clamp(-1.0, 1.0))), rotation != DQuat::IDENTITY),
        ("scale", json!(scale), scale != Vec3::ONE),
    ];
    properties.into_iter().filter(|&(.., is_needed)| is_needed).map(|(key, value, _)| (key, value)).collect()
}

/// The rotation whose axes lie along the perpendicular columns of `matrix`, of which some may be zero.
fn rotation_of(matrix: DMat3) -> DQuat {
    let mut order = [0, 1, 2];
    order.sort_by(|&one, &other| matrix.col(other).length().total_cmp(&matrix.col(one).length()));
    let [longest, middle, shortest] = order;
    let mut axes = [DVec3::ZERO; 3];
    axes[longest] = matrix.col(longest).normalize_or(DVec3::AXES[longest]);
    let across = matrix.col(middle).reject_from_normalized(axes[longest]);
    axes[middle] = across.normalize_or(axes[longest].any_orthonormal_vector());
    axes[shortest] = axes[(shortest + 1) % 3].cross(axes[(shortest + 2) % 3]);
    DQuat::from_rotation_axes(axes[0], axes[1], axes[2]).normalize()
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
        container::file_of(&[(JSON, document.to_string().as_bytes()), (BIN, &self.buffer)])
    }
}
