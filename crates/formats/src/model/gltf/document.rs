//! The JSON of a glTF file.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat4, DQuat, DVec3};
use gltf_json::{self as json, validation::Checked};
use rastile_scene::rig::{NodeTransform, Trs};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Cause, Error, Problem, files, json::with_plain_integers, model::Reading, quoted};

/// The extensions that a file may require.
const SUPPORTED_EXTENSIONS: [&str; 16] = [
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "MSFT_texture_dds",
];

/// Whether an extension is a compression whose cargo feature is on.
fn is_decodable(extension: &str) -> bool {
    let is_meshopt = ["EXT_meshopt_compression", "KHR_meshopt_compression"].contains(&extension);
    cfg!(feature = "meshopt") && is_meshopt
        || cfg!(feature = "draco") && extension == "KHR_draco_mesh_compression"
        || cfg!(feature = "ktx2") && extension == "KHR_texture_basisu"
}

/// Whether a model is still itself without an extension: one that refines materials, animates, or describes the file.
fn is_dispensable(extension: &str) -> bool {
    let subject = extension.split('_').nth(1);
    matches!(subject, Some("materials" | "lights" | "animation" | "xmp"))
}

/// A binary file's own buffer.
pub(super) type Blob<'a> = Option<&'a [u8]>;

/// The parts of a document that are drawn. Unlike gltf-json's types, its scenes may be empty and its nodes keep
/// 64-bit transforms.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    pub(super) accessors: Vec<json::Accessor>,
    /// It is parsed apart, so that a fault in it does not stop the model from being drawn.
    pub(super) animations: Value,
    pub(super) buffers: Vec<json::Buffer>,
    pub(super) buffer_views: Vec<json::buffer::View>,
    pub(super) cameras: Vec<json::Camera>,
    pub(super) extensions: json::extensions::root::Root,
    pub(super) images: Vec<json::Image>,
    pub(super) materials: Vec<Value>,
    pub(super) meshes: Vec<json::Mesh>,
    pub(super) nodes: Vec<Node>,
    pub(super) samplers: Vec<json::texture::Sampler>,
    pub(super) scene: usize,
    pub(super) scenes: Vec<SceneRoots>,
    pub(super) skins: Vec<json::Skin>,
    pub(super) textures: Vec<json::Texture>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct SceneRoots {
    pub(super) nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub(super) name: Value,
    pub(super) children: Vec<usize>,
    pub(super) mesh: Option<usize>,
    pub(super) skin: Option<usize>,
    pub(super) camera: Option<usize>,
    pub(super) weights: Option<Vec<f32>>,
    pub(super) extensions: NodeExtensions,
    matrix: Option<DMat4>,
    translation: DVec3,
    rotation: DQuat,
    scale: Option<DVec3>,
}

#[derive(Default, Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "KHR_lights_punctual")]
    pub(super) light: Option<json::extensions::scene::khr_lights_punctual::KhrLightsPunctual>,
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub(super) instancing: Option<Instancing>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    /// Accessors by their meanings.
    pub(super) attributes: BTreeMap<String, usize>,
}

impl Node {
    pub(super) fn transform(&self) -> NodeTransform {
        let factors =
            Trs { translation: self.translation, rotation: self.rotation, scale: self.scale.unwrap_or(DVec3::ONE) };
        self.matrix.map_or(NodeTransform::Trs(factors), |matrix| NodeTransform::Matrix(DAffine3::from_mat4(matrix)))
    }
}

/// The version and the required extensions, which are checked before the rest is parsed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a glTF document")]
struct Requirements {
    asset: json::Asset,
    #[serde(default)]
    extensions_required: Vec<String>,
}

impl Requirements {
    fn check(&self, reading: &Reading) -> Result<(), Cause> {
        if self.asset.version.split('.').next() != Some("2") {
            return Err(Cause::Unsupported(format!("glTF version {}", quoted(&self.asset.version))));
        }
        let is_lacking = |name: &&String| !SUPPORTED_EXTENSIONS.contains(&name.as_str()) && !is_decodable(name);
        for name in self.extensions_required.iter().filter(is_lacking) {
            let lacking = format!("the required extension {}", quoted(name));
            if !is_dispensable(name) {
                return Err(Cause::Unsupported(lacking));
            }
            reading.warn(Problem::Unsupported, 1, lacking);
        }
        Ok(())
    }
}

impl Document {
    /// The content says whether a file is JSON or binary, whatever its name.
    pub(super) fn parse<'a>(bytes: &'a [u8], reading: &Reading) -> Result<(Self, Blob<'a>), Error> {
        let is_binary = bytes.starts_with(b"glTF");
        let (json, blob) = if is_binary { split(bytes, reading)? } else { (bytes, None) };
        let json = files::decoded(json);
        if json.trim_ascii().is_empty() {
            return Err(Cause::Empty.into());
        }
        let json = with_plain_integers(&json);
        let text = String::from_utf8_lossy(&json);
        from_json::<Requirements>(&text, !is_binary)?.check(reading)?;
        Ok((from_json(&text, !is_binary)?, blob))
    }
}

/// A binary file's JSON and buffer. After a header of three words, each is a chunk: a length, a type and the bytes.
/// Chunks of other types are passed over, as glTF demands.
fn split<'a>(bytes: &'a [u8], reading: &Reading) -> Result<(&'a [u8], Blob<'a>), Cause> {
    const HEADER_LENGTH: usize = 12;
    let word = |offset: usize| Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize);
    let (version, length) = word(4).zip(word(8)).ok_or(Cause::invalid("the file is cut short in its header"))?;
    if version != 2 {
        return Err(Cause::Unsupported(format!("binary glTF version {version}")));
    }
    Cause::check(length >= HEADER_LENGTH, &format!("the header counts {length} bytes, fewer than it has itself"))?;
    reading.check_count(bytes.len(), length, "bytes")?;
    let mut rest = &bytes[HEADER_LENGTH..length.min(bytes.len())];
    let mut chunks = std::iter::from_fn(|| {
        let [length, kind]: [[u8; 4]; 2] = bytemuck::pod_read_unaligned(rest.split_off(..8)?);
        let length = u32::from_le_bytes(length) as usize;
        let contents = rest.split_off(..length.min(rest.len()))?;
        Some((kind, contents, contents.len() == length))
    });
    let first = chunks.next().filter(|&(kind, _, is_whole)| kind == *b"JSON" && is_whole);
    let (_, json, _) =
        first.ok_or_else(|| Cause::invalid("not a valid GLB file: its JSON chunk is missing or cut short"))?;
    let blob = chunks.find(|(kind, ..)| kind == b"BIN\0").map(|(_, contents, _)| contents);
    // The JSON should be padded with spaces, and some tools pad it with zeros.
    Ok((&json[..memchr::memchr(0, json).unwrap_or(json.len())], blob))
}

fn from_json<T: DeserializeOwned>(text: &str, has_lines: bool) -> Result<T, Error> {
    serde_json::from_str(text).map_err(|error| {
        let cause = Cause::Invalid(format!("not valid glTF: {}", quoted(error.to_string().replace('`', "'"))));
        if has_lines { cause.at_line(error.line()) } else { cause.into() }
    })
}

/// The entry that an index in the file names.
pub(super) fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T, Cause> {
    list.get(index).ok_or_else(|| Cause::Invalid(format!("there is no {what} {index}: the file has {}", list.len())))
}

/// The value of a field that may hold only certain words or numbers.
pub(super) fn known<T: Clone>(value: &Checked<T>, field: &str) -> Result<T, Cause> {
    match value {
        Checked::Valid(value) => Ok(value.clone()),
        Checked::Invalid => Err(Cause::Invalid(format!("a `{field}` has a value that glTF does not define"))),
    }
}
