//! The bytes that a document refers to: in its own file, in `data:` URIs, or in the files beside it.

use std::{borrow::Cow, collections::HashMap, path::PathBuf, sync::OnceLock};

use data_url::DataUrl;
use gltf_json::{self as json, validation::USize64};

use super::{Document, FileKind, Reading, document::Blob, item};
use crate::Cause;

/// The numbers of some elements, in rising order, each with the number of its new value.
pub(super) type Replaced = Vec<(usize, usize)>;

/// One glTF file, opened.
pub(super) struct GltfFile<'a> {
    pub(super) document: &'a Document,
    pub(super) reading: &'a Reading<'a>,
    buffers: Buffers<'a>,
    /// The length of all its buffers.
    pub(super) byte_count: usize,
    /// Whether a buffer is shorter than it should be. Its views and accessors then end where it does.
    pub(super) is_cut_short: bool,
    /// For each accessor, the elements that its sparse part replaces. Many primitives may read one, so they are kept.
    pub(super) replaced: Vec<OnceLock<Option<Replaced>>>,
}

/// The bytes of a document's buffers.
pub(super) struct Buffers<'a> {
    /// Each file is here once, however many buffers name it.
    contents: Vec<Cow<'a, [u8]>>,
    /// For each buffer, which of `contents` it is, or why it is missing.
    slots: Vec<Result<usize, String>>,
    is_cut_short: bool,
}

impl<'a> Buffers<'a> {
    /// Reads the buffers. One that cannot be read is an error only if something that is drawn lies in it.
    pub(super) fn read(document: &Document, mut blob: Blob<'a>, reading: &Reading) -> Self {
        let mut contents = Vec::new();
        let mut files = HashMap::new();
        let mut add = |bytes: Cow<'a, [u8]>| {
            contents.push(bytes);
            contents.len() - 1
        };
        let resource = |buffer: &json::Buffer| buffer.uri.as_ref().map(|uri| resolve(uri, FileKind::Buffer, reading));
        let load = |buffer| match resource(buffer).transpose()? {
            None => blob.take().map(|bytes| add(bytes.into())).ok_or_else(|| "it has no `uri`".to_owned()),
            Some(Resource::Embedded(bytes)) => Ok(add(bytes.into())),
            Some(Resource::File(path)) => {
                let failure = |error| format!("{}: {}", path.display(), reading.tolerate(error));
                let read = || reading.resolver.read(&path).map(|bytes| add(bytes.into())).map_err(failure);
                files.entry(reading.resolver.real_path(&path)).or_insert_with(read).clone()
            }
        };
        let mut slots: Vec<Result<usize, String>> = document.buffers.iter().map(load).collect();
        // The views say what is needed. Some exporters count padding that they do not write.
        let mut needed = vec![0; slots.len()];
        for view in &document.buffer_views {
            let end = view.byte_offset.map_or(0, size).saturating_add(size(view.byte_length));
            if document.buffers.get(view.buffer.value()).is_some_and(|buffer| end <= size(buffer.byte_length)) {
                needed[view.buffer.value()] = end.max(needed[view.buffer.value()]);
            }
        }
        let mut is_cut_short = false;
        for (number, (slot, needed)) in slots.iter_mut().zip(needed).enumerate() {
            if let Some(held) = slot.as_ref().ok().map(|&slot| contents[slot].len()).filter(|&held| held < needed) {
                is_cut_short = true;
                if let Err(cause) = reading.check_count(held, needed, &format!("bytes in buffer {number}")) {
                    *slot = Err(cause.to_string());
                }
            }
        }
        Self { contents, slots, is_cut_short }
    }

    fn get(&self, buffer: usize) -> Result<&[u8], Cause> {
        let slot = item(&self.slots, buffer, "buffer")?.as_ref();
        Ok(&self.contents[*slot.map_err(|why| Cause::Invalid(format!("buffer {buffer} is missing: {why}")))?])
    }
}

#[cfg(any(feature = "draco", feature = "meshopt"))]
impl Buffers<'_> {
    /// Compressed bytes, which are of no use unless all of them are there.
    pub(super) fn range(&self, buffer: usize, start: usize, length: usize) -> Result<&[u8], Cause> {
        let bytes = self.get(buffer)?.get(start..start.saturating_add(length));
        bytes.ok_or_else(|| Cause::Invalid(format!("it runs past the end of buffer {buffer}")))
    }

    /// Adds a buffer of decoded bytes, and returns a view of all of it.
    pub(super) fn add(&mut self, bytes: Vec<u8>) -> json::buffer::View {
        let view = json::buffer::View {
            buffer: json::Index::new(self.slots.len() as u32),
            byte_length: bytes.len().into(),
            byte_offset: None,
            byte_stride: None,
            extensions: None,
            extras: None,
            name: None,
            target: None,
        };
        self.slots.push(Ok(self.contents.len()));
        self.contents.push(bytes.into());
        view
    }
}

impl<'a> GltfFile<'a> {
    pub(super) fn new(document: &'a Document, buffers: Buffers<'a>, reading: &'a Reading) -> Self {
        let byte_count = buffers.contents.iter().map(|bytes| bytes.len()).sum();
        let replaced = vec![OnceLock::new(); document.accessors.len()];
        Self { document, reading, is_cut_short: buffers.is_cut_short, buffers, byte_count, replaced }
    }

    /// The bytes of a buffer view, and its stride if it has one.
    pub(super) fn view(&self, index: json::Index<json::buffer::View>) -> Result<(&[u8], Option<usize>), Cause> {
        let view = item(&self.document.buffer_views, index.value(), "buffer view")?;
        let buffer = self.buffers.get(view.buffer.value())?;
        let start = view.byte_offset.map_or(0, size);
        let limit = if self.is_cut_short { buffer.len() } else { usize::MAX };
        let bytes = buffer.get(start.min(limit)..start.saturating_add(size(view.byte_length)).min(limit));
        let past_end =
            || Cause::Invalid(format!("buffer view {index} runs past the {} bytes of its buffer", buffer.len()));
        Ok((bytes.ok_or_else(past_end)?, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }
}

/// A size that does not fit an address is past every limit anyway.
pub(super) fn size(size: USize64) -> usize {
    usize::try_from(size.0).unwrap_or(usize::MAX)
}

/// Where a URI leads.
pub(crate) enum Resource {
    Embedded(Vec<u8>),
    File(PathBuf),
}

/// Follows a URI, but never to a network.
pub(super) fn resolve(uri: &str, kind: FileKind, reading: &Reading) -> Result<Resource, String> {
    if let Ok(data) = DataUrl::process(uri) {
        let (bytes, _) = data.decode_to_vec().map_err(|_| "its data is not base64".to_owned())?;
        return Ok(Resource::Embedded(bytes));
    }
    reading.find_uri(uri, kind).map(Resource::File)
}

/// Counts every image among the model's files, even one that is not drawn.
pub(super) fn list_images(document: &Document, reading: &Reading) {
    let uris = document.images.iter().filter_map(|image| image.uri.as_ref());
    for uri in uris.filter(|uri| DataUrl::process(uri).is_err()) {
        reading.find_uri(uri, FileKind::Image).ok();
    }
}
