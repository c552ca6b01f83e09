//! The bytes that a document refers to: in its own file, in `data:` URIs, or in the files beside it.

use std::{borrow::Cow, collections::HashMap, path::PathBuf};

use data_url::DataUrl;
use gltf_json::{self as json, validation::USize64};

use super::{Document, FileKind, Reading, document::Blob, item};
use crate::{Cause, quoted};

/// One glTF file, opened.
pub(super) struct GltfFile<'a> {
    pub(super) document: &'a Document,
    pub(super) reading: &'a Reading<'a>,
    /// The bytes of its buffers. Each file is here once, however many buffers name it.
    contents: Vec<Cow<'a, [u8]>>,
    /// For each buffer, which of `contents` it is, or why it is missing.
    slots: Vec<Result<usize, String>>,
    /// The length of all `contents`.
    pub(super) byte_count: usize,
}

impl<'a> GltfFile<'a> {
    /// Reads the buffers. One that cannot be read is an error only if something that is drawn lies in it.
    pub(super) fn open(document: &'a Document, mut blob: Blob<'a>, reading: &'a Reading) -> Self {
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
                let failure = |error| format!("{}: {error}", path.display());
                let read = || reading.resolver.read(&path).map(|bytes| add(bytes.into())).map_err(failure);
                files.entry(reading.resolver.real_path(&path)).or_insert_with(read).clone()
            }
        };
        let slots = document.buffers.iter().map(load).collect();
        Self { document, reading, byte_count: contents.iter().map(|bytes| bytes.len()).sum(), contents, slots }
    }

    /// The bytes of a buffer view, and its stride if it has one.
    pub(super) fn view(&self, index: json::Index<json::buffer::View>) -> Result<(&[u8], Option<usize>), Cause> {
        let view = item(&self.document.buffer_views, index.value(), "buffer view")?;
        let slot = item(&self.slots, view.buffer.value(), "buffer")?.as_ref();
        let slot = *slot.map_err(|why| Cause::Invalid(format!("buffer {} is missing: {why}", view.buffer)))?;
        let buffer = &self.contents[slot];
        let bytes = buffer.get(view.byte_offset.map_or(0, size)..).and_then(|rest| rest.get(..size(view.byte_length)));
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
    find_file(uri, kind, reading).map(Resource::File)
}

/// Counts every image among the model's files, even one that is not drawn.
pub(super) fn list_images(document: &Document, reading: &Reading) {
    let uris = document.images.iter().filter_map(|image| image.uri.as_ref());
    for uri in uris.filter(|uri| DataUrl::process(uri).is_err()) {
        find_file(uri, FileKind::Image, reading).ok();
    }
}

fn find_file(uri: &str, kind: FileKind, reading: &Reading) -> Result<PathBuf, String> {
    // Not every exporter escapes its names.
    let unescaped: Vec<u8> = percent_encoding::percent_decode_str(uri).collect();
    let find = |name: &[u8]| reading.find(name, reading.path, kind);
    let found = find(&unescaped).or_else(|why| find(uri.as_bytes()).map_err(|_| why));
    found.map_err(|why| match uri.split_once("://") {
        Some((scheme, _)) if scheme != "file" => format!("{} is on a network, and is never fetched", quoted(uri)),
        _ => why,
    })
}
