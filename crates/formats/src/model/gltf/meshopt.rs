//! `EXT_meshopt_compression` and `KHR_meshopt_compression`: buffer views that meshoptimizer has encoded.

use bytemuck::{cast_slice, cast_slice_mut};
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde::Deserialize;

use super::{Document, buffers::Buffers};
use crate::{Cause, memory, parallel};

const EXTENSIONS: [&str; 2] = ["KHR_meshopt_compression", "EXT_meshopt_compression"];

/// Where a view's encoded bytes are, and how they were made.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Encoding {
    buffer: usize,
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

/// Decodes every encoded view in parallel, each into a buffer of its own, and points the view at that.
pub(super) fn decode_views(document: &mut Document, buffers: &mut Buffers) -> Result<(), Cause> {
    let in_view = |number: usize, why: &dyn std::fmt::Display| {
        Cause::Invalid(format!("the meshopt compression of buffer view {number} is not valid: {why}"))
    };
    let mut encodings = Vec::new();
    for (number, view) in document.buffer_views.iter().enumerate() {
        if let Some(written) = EXTENSIONS.iter().find_map(|&name| view.extensions.as_ref()?.others.get(name)) {
            let encoding = Encoding::deserialize(written).map_err(|error| in_view(number, &error))?;
            encoding.check().map_err(|cause| in_view(number, &cause))?;
            encodings.push((number, encoding));
        }
    }
    let length =
        encodings.iter().map(|(_, encoding)| encoding.count * encoding.byte_stride).fold(0, usize::saturating_add);
    // Each view is copied once after it is decoded.
    let _claim = memory::claim(length.saturating_mul(2), "its compressed buffers")?;
    let decode = |(number, encoding): (usize, Encoding)| {
        let encoded = buffers.range(encoding.buffer, encoding.byte_offset, encoding.byte_length);
        Ok((number, encoded.and_then(|bytes| encoding.decode(bytes)).map_err(|cause| in_view(number, &cause))?))
    };
    for (number, bytes) in parallel::map(encodings, decode).collect::<Result<Vec<_>, Cause>>()? {
        let view = &mut document.buffer_views[number];
        *view = gltf_json::buffer::View { byte_stride: view.byte_stride, ..buffers.add(bytes) };
    }
    Ok(())
}

impl Encoding {
    /// The rules of the extension, which the decoders take for granted.
    fn check(&self) -> Result<(), Cause> {
        /// The densest encoding spends two bits on each byte of an element, for a block of 256 elements.
        const MOST_BYTES_PER_BYTE: usize = 1024;
        let stride = self.byte_stride;
        let is_stride_valid = match (self.mode, self.filter) {
            (Mode::Triangles | Mode::Indices, Filter::None) => matches!(stride, 2 | 4),
            (Mode::Triangles | Mode::Indices, _) => false,
            (_, Filter::Octahedral | Filter::Color) => matches!(stride, 4 | 8),
            (_, Filter::Quaternion) => stride == 8,
            (_, Filter::None | Filter::Exponential) => (4..=256).contains(&stride) && stride.is_multiple_of(4),
        };
        Cause::check(is_stride_valid, "its `byteStride`, `mode` and `filter` do not agree")?;
        Cause::check(self.mode != Mode::Triangles || self.count.is_multiple_of(3), "it ends within a triangle")?;
        let length = self.count.checked_mul(stride);
        let could_hold = length.is_some_and(|length| length / MOST_BYTES_PER_BYTE <= self.byte_length);
        Cause::check(could_hold, "it counts more elements than it holds")
    }

    fn decode(&self, encoded: &[u8]) -> Result<Vec<u8>, Cause> {
        let length = self.count * self.byte_stride;
        // Words are aligned for every type that a decoder or a filter writes.
        let mut words = vec![0_u32; length.div_ceil(size_of::<u32>())];
        let bytes = &mut cast_slice_mut(&mut words)[..length];
        let is_decoded = match (self.mode, self.byte_stride) {
            (Mode::Attributes, stride) => vertexcodec::decode_vertex_buffer(bytes, self.count, stride, encoded).is_ok(),
            (Mode::Triangles, 2) => indexcodec::decode_index_buffer::<u16>(cast_slice_mut(bytes), encoded).is_ok(),
            (Mode::Triangles, _) => indexcodec::decode_index_buffer::<u32>(cast_slice_mut(bytes), encoded).is_ok(),
            (Mode::Indices, 2) => indexcodec::decode_index_sequence::<u16>(cast_slice_mut(bytes), encoded).is_ok(),
            (Mode::Indices, _) => indexcodec::decode_index_sequence::<u32>(cast_slice_mut(bytes), encoded).is_ok(),
        };
        Cause::check(is_decoded, "its bytes cannot be decoded")?;
        match (self.filter, self.byte_stride) {
            (Filter::None, _) => {}
            (Filter::Octahedral, 4) => vertexfilter::decode_filter_oct8(cast_slice_mut(bytes)),
            (Filter::Octahedral, _) => vertexfilter::decode_filter_oct16(cast_slice_mut(bytes)),
            (Filter::Quaternion, _) => vertexfilter::decode_filter_quat(cast_slice_mut(bytes)),
            (Filter::Exponential, _) => vertexfilter::decode_filter_exp(cast_slice_mut(bytes)),
            (Filter::Color, 4) => vertexfilter::decode_filter_color8(bytes),
            (Filter::Color, _) => vertexfilter::decode_filter_color16(cast_slice_mut(bytes)),
        }
        Ok(cast_slice(&words)[..length].to_vec())
    }
}
