//! A glTF file and the files that it names, packed into one.
//!
//! Only the lists of buffers, buffer views and images are rewritten. The rest of the JSON is copied as text, so that
//! whatever rastile does not draw, or does not know, is kept.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
    path::{Path, PathBuf},
};

use serde_json::{
    Map, Value, json,
    value::{RawValue, to_raw_value},
};

use super::container::{self, BIN, JSON};
use crate::{
    Cause, PictureFormat, Problem, encode_picture, files, memory,
    model::gltf::{Resource, Resources},
    quoted,
};

/// Extensions keep 64-bit numbers in buffers, so each buffer begins at a multiple of this.
const BUFFER_ALIGNMENT: usize = 8;

/// The images that glTF and its extensions take: where a file's signature lies, what it is, and the media type.
const IMAGE_TYPES: [(usize, &[u8], &str); 6] = [
    (0, b"\x89PNG", "image/png"),
    (0, b"\xff\xd8\xff", "image/jpeg"),
    (8, b"WEBP", "image/webp"),
    (0, b"\xabKTX 20", "image/ktx2"),
    (4, b"ftypavif", "image/avif"),
    (0, b"DDS ", "image/vnd-ms.dds"),
];

/// An entry of one of the document's lists.
type Entry = Map<String, Value>;

/// The GLB file of a glTF or GLB `source`.
pub(super) fn pack(source: &[u8], resources: &Resources) -> Result<Vec<u8>, Cause> {
    let (own, other_chunks): (Vec<_>, Vec<_>) =
        container::chunks(source).into_iter().partition(|(kind, _)| [JSON, BIN].contains(kind));
    let chunk = |wanted| own.iter().find(|(kind, _)| *kind == wanted).map(|&(_, bytes)| bytes);
    let text = files::decoded(chunk(JSON).unwrap_or_default());
    let mut document: BTreeMap<String, Box<RawValue>> =
        serde_json::from_str(String::from_utf8_lossy(&text).trim_end_matches('\0')).map_err(Cause::invalid)?;
    let asset: Value = parse(&document, "asset")?;
    if !asset["version"].as_str().is_some_and(|version| version.starts_with("2.")) {
        return Err(Cause::Unsupported(format!("glTF version {}", asset["version"])));
    }
    warn_of_other_files(&parse(&document, "extensions")?, resources);

    let mut packer = Packer { resources, bin: Vec::new(), views: parse(&document, "bufferViews")? };
    let other_buffers = packer.add_buffers(parse(&document, "buffers")?, chunk(BIN))?;
    let images = packer.add_images(parse(&document, "images")?)?;
    let buffers = packer.buffers(other_buffers);
    for (key, list) in [("buffers", buffers), ("bufferViews", packer.views), ("images", images)] {
        document.remove(key);
        if !list.is_empty() {
            document.insert(key.to_owned(), to_raw_value(&list).map_err(Cause::invalid)?);
        }
    }
    let json = serde_json::to_vec(&document).map_err(Cause::invalid)?;
    container::file_of(&[&[(JSON, &json[..]), (BIN, &packer.bin)], &other_chunks[..]].concat())
}

fn parse<T: serde::de::DeserializeOwned + Default>(
    document: &BTreeMap<String, Box<RawValue>>,
    key: &str,
) -> Result<T, Cause> {
    let parsed = document.get(key).map(|text| serde_json::from_str(text.get())).transpose();
    parsed.map(Option::unwrap_or_default).map_err(|error| Cause::Invalid(format!("`{key}` is not valid: {error}")))
}

/// Extensions may name sounds, schemas and the like, which cannot be packed without knowing the extension.
fn warn_of_other_files(value: &Value, resources: &Resources) {
    for (key, inner) in value.as_object().into_iter().flatten() {
        match inner.as_str().filter(|uri| (key == "uri" || key.ends_with("Uri")) && !uri.starts_with("data:")) {
            Some(uri) => {
                resources.warn(Problem::Unsupported, format!("an extension's file {} is not packed", quoted(uri)));
            }
            None => warn_of_other_files(inner, resources),
        }
    }
    value.as_array().into_iter().flatten().for_each(|item| warn_of_other_files(item, resources));
}

/// A count or an index, which may be written with a decimal point.
fn number(entry: &Entry, key: &str) -> usize {
    entry.get(key).and_then(Value::as_f64).unwrap_or(0.0) as usize
}

/// Where one of the source's buffers goes.
enum Destination {
    /// Into this part of the binary chunk.
    Bin(Range<usize>),
    /// It has no bytes, like the one into which meshopt's are decoded, and stays a buffer of this number.
    Apart(usize),
}

struct Packer<'a> {
    resources: &'a Resources<'a>,
    bin: Vec<u8>,
    views: Vec<Entry>,
}

impl Packer<'_> {
    fn append(&mut self, bytes: &[u8]) -> Result<Range<usize>, Cause> {
        let start = self.bin.len().next_multiple_of(BUFFER_ALIGNMENT);
        Cause::check_limit(start + bytes.len(), u32::MAX as usize, "bytes in a GLB file")?;
        let _claim = memory::claim(bytes.len(), "the GLB file")?;
        self.bin.reserve_exact(start + bytes.len() - self.bin.len());
        self.bin.resize(start, 0);
        self.bin.extend_from_slice(bytes);
        Ok(start..self.bin.len())
    }

    /// Joins the buffers in the binary chunk, and moves their views there. Returns the entries that are left: the first
    /// stands for the chunk.
    fn add_buffers(&mut self, buffers: Vec<Entry>, mut own_chunk: Option<&[u8]>) -> Result<Vec<Entry>, Cause> {
        let mut entries = vec![Entry::new()];
        let mut destinations = Vec::new();
        let mut files: HashMap<PathBuf, Range<usize>> = HashMap::new();
        for (index, mut buffer) in buffers.into_iter().enumerate() {
            let missing = |why: String| Cause::Invalid(format!("buffer {index} is missing: {why}"));
            let resource = buffer.remove("uri").and_then(|uri| Some(self.resources.buffer(uri.as_str()?)));
            let range = match resource.transpose().map_err(missing)? {
                Some(Resource::Embedded(bytes)) => self.append(&bytes)?,
                Some(Resource::File(path)) => match files.get(&self.resources.identity(&path)) {
                    Some(range) => range.clone(),
                    None => {
                        let range =
                            self.append(&self.resources.read(&path).map_err(|error| missing(error.to_string()))?)?;
                        files.entry(self.resources.identity(&path)).or_insert(range).clone()
                    }
                },
                None if let Some(bytes) = own_chunk.take() => self.append(bytes)?,
                None => {
                    destinations.push(Destination::Apart(entries.len()));
                    entries.push(buffer);
                    continue;
                }
            };
            destinations.push(Destination::Bin(range));
            // The chunk has the name and the extras of the first buffer that has any.
            buffer.into_iter().for_each(|(key, value)| _ = entries[0].entry(key).or_insert(value));
        }
        for view in &mut self.views {
            // A compression's extension says where the compressed bytes are, in the same way as a view.
            let extensions = view.get_mut("extensions").and_then(Value::as_object_mut).into_iter().flatten();
            let compressed =
                extensions.filter_map(|(_, own)| own.as_object_mut()).filter(|own| own.contains_key("buffer"));
            compressed.into_iter().try_for_each(|part| relocate(part, &destinations))?;
            relocate(view, &destinations)?;
        }
        Ok(entries)
    }

    /// Gives each image a view, and each file only one. An image that cannot be had keeps its URI, with a warning.
    fn add_images(&mut self, mut images: Vec<Entry>) -> Result<Vec<Entry>, Cause> {
        let mut files: HashMap<PathBuf, Option<(usize, &str)>> = HashMap::new();
        for image in &mut images {
            let Some(uri) = image.get("uri").and_then(Value::as_str) else { continue };
            let added = match self.resources.image(uri) {
                Ok(Resource::Embedded(bytes)) => self.add_image(&bytes)?,
                Ok(Resource::File(path)) => match files.get(&self.resources.identity(&path)) {
                    Some(&added) => added,
                    None => *files.entry(self.resources.identity(&path)).or_insert(self.add_image_file(&path)?),
                },
                Err(why) => {
                    self.resources.warn(Problem::MissingTexture, why);
                    None
                }
            };
            if let Some((view, media_type)) = added {
                image.remove("uri");
                image.extend([("bufferView".into(), json!(view)), ("mimeType".into(), json!(media_type))]);
            }
        }
        Ok(images)
    }

    /// An image of a type that glTF lacks becomes a PNG. A file that is no image at all is never packed.
    fn add_image_file(&mut self, path: &Path) -> Result<Option<(usize, &'static str)>, Cause> {
        if let Some(added) = self.add_image(&self.resources.read(path)?)? {
            return Ok(Some(added));
        }
        let Some(image) = self.resources.decode(path) else { return Ok(None) };
        let png = encode_picture(image.texels(), image.texels().dimensions().into(), PictureFormat::Png);
        self.add_image(&png.map_err(|error| error.cause)?)
    }

    /// The view and the media type of an image, if glTF takes its type.
    fn add_image(&mut self, bytes: &[u8]) -> Result<Option<(usize, &'static str)>, Cause> {
        let is_its_type =
            |(at, signature, _): &(usize, &[u8], _)| bytes.get(*at..).is_some_and(|rest| rest.starts_with(signature));
        let Some((.., media_type)) = IMAGE_TYPES.into_iter().find(is_its_type) else { return Ok(None) };
        let range = self.append(bytes)?;
        let view = [("buffer", 0), ("byteOffset", range.start), ("byteLength", range.len())];
        self.views.push(view.into_iter().map(|(key, number)| (key.into(), json!(number))).collect());
        Ok(Some((self.views.len() - 1, media_type)))
    }

    /// The list of buffers, once the chunk is whole.
    fn buffers(&mut self, mut entries: Vec<Entry>) -> Vec<Entry> {
        if self.bin.is_empty() && entries.len() == 1 {
            return Vec::new();
        }
        // A buffer may not be empty.
        self.bin.resize(self.bin.len().max(1), 0);
        entries[0].insert("byteLength".into(), json!(self.bin.len()));
        entries
    }
}

fn relocate(view: &mut Entry, destinations: &[Destination]) -> Result<(), Cause> {
    let [buffer, offset, length] = ["buffer", "byteOffset", "byteLength"].map(|key| number(view, key));
    let (buffer, offset) = match destinations.get(buffer) {
        Some(Destination::Bin(range)) if offset.saturating_add(length) <= range.len() => (0, range.start + offset),
        Some(&Destination::Apart(buffer)) => (buffer, offset),
        _ => return Err(Cause::Invalid(format!("a buffer view runs past the end of buffer {buffer}"))),
    };
    view.extend([("buffer".into(), json!(buffer)), ("byteOffset".into(), json!(offset))]);
    Ok(())
}
