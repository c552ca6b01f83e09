//! A material's references to textures, and the images behind them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use glam::{Affine2, Vec2};
use gltf_json::{
    self as json,
    texture::{MagFilter, MinFilter, WrappingMode},
    validation::Checked::{self, Valid},
};
use image::RgbaImage;
use rastile_scene::{Filter, Map, Texture, UvSet, Wrap};
use serde::Deserialize;

use super::{
    buffers::{GltfFile, Resource, resolve},
    document::{Document, item},
};
use crate::{Cause, Problem, model::FileKind, parallel, texture};

/// Converts texture coordinates between rastile's, where v runs up, and glTF's, where it runs down.
pub(crate) const FLIP_V: Affine2 = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);

/// `KHR_texture_transform`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureTransform {
    offset: Vec2,
    rotation: f32,
    scale: Option<Vec2>,
    tex_coord: Option<u32>,
}

/// How a material reads an image.
#[derive(Clone, Copy)]
pub(super) struct TextureReference {
    pub(super) image: usize,
    pub(super) uv_set: u32,
    pub(super) transform: Affine2,
    filter: Option<Filter>,
    wrap: Option<[Wrap; 2]>,
}

impl TextureReference {
    pub(super) fn of(info: Option<&json::texture::Info>, source: &GltfFile) -> Result<Option<Self>, Cause> {
        let Some(info) = info else { return Ok(None) };
        Self::new(info.index.value(), info.tex_coord, info.extensions.as_ref().map(|all| &all.others), source)
    }

    pub(super) fn new(
        number: usize,
        uv_set: u32,
        extensions: Option<&serde_json::Map<String, serde_json::Value>>,
        source: &GltfFile,
    ) -> Result<Option<Self>, Cause> {
        let document = source.document;
        let texture = item(&document.textures, number, "texture")?;
        let Some(image) = image_of(texture, document) else {
            source.reading.warn(Problem::MissingTexture, 1, format!("texture {number} has no PNG, JPEG or WebP image"));
            return Ok(None);
        };
        let sampler = texture.sampler.map(|index| item(&document.samplers, index.value(), "sampler")).transpose()?;
        let written = extensions.and_then(|all| all.get("KHR_texture_transform"));
        let invalid = |error| Cause::Invalid(format!("a texture transform is not valid: {error}"));
        let written =
            written.map_or(Ok(TextureTransform::default()), TextureTransform::deserialize).map_err(invalid)?;
        let scale = written.scale.unwrap_or(Vec2::ONE);
        // The turn is counter-clockwise as the image is seen, where v runs down.
        let transform = Affine2::from_scale_angle_translation(scale, -written.rotation, written.offset);
        Cause::check(transform.is_finite(), "a texture transform is not finite")?;
        let wraps = sampler.map(|sampler| [sampler.wrap_s, sampler.wrap_t].map(wrap));
        Ok(Some(Self {
            image,
            uv_set: written.tex_coord.unwrap_or(uv_set),
            transform: FLIP_V * transform * FLIP_V,
            filter: sampler.and_then(filter),
            wrap: wraps.filter(|&pair| pair != [Wrap::Repeat; 2]),
        }))
    }

    /// `uv_sets` are the sets of coordinates that the mesh will have.
    pub(super) fn map(&self, texture: Arc<Texture>, uv_sets: &[u32]) -> Map {
        let uv_set = if uv_sets.get(1) == Some(&self.uv_set) { UvSet::Second } else { UvSet::First };
        Map { texture, uv_set, transform: self.transform, filter: self.filter, wrap: self.wrap }
    }
}

fn image_of(texture: &json::Texture, document: &Document) -> Option<usize> {
    let webp =
        || usize::try_from(texture.extensions.as_ref()?.others.get("EXT_texture_webp")?["source"].as_u64()?).ok();
    [Some(texture.source.value()), webp()].into_iter().flatten().find(|&image| image < document.images.len())
}

/// `None` for the usual trilinear sampler, so that the scene's default applies.
fn filter(sampler: &json::texture::Sampler) -> Option<Filter> {
    match (sampler.mag_filter, sampler.min_filter) {
        (Some(Valid(MagFilter::Nearest)), _) => Some(Filter::Nearest),
        (_, Some(Valid(MinFilter::Nearest | MinFilter::Linear))) => Some(Filter::Bilinear),
        _ => None,
    }
}

fn wrap(mode: Checked<WrappingMode>) -> Wrap {
    match mode {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    }
}

/// An image, and what to call it.
pub(super) struct Decoded {
    pub(super) texels: RgbaImage,
    pub(super) name: String,
}

/// Decodes images in parallel. Those that cannot be had are left out, with a warning.
pub(super) fn decode(numbers: BTreeSet<usize>, source: &GltfFile) -> BTreeMap<usize, Decoded> {
    parallel::map(numbers, |number| Some((number, decode_one(number, source)?))).flatten().collect()
}

fn decode_one(number: usize, source: &GltfFile) -> Option<Decoded> {
    let image = &source.document.images[number];
    let reading = source.reading;
    let name = image.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("image {number}"));
    let missing = |why: String| reading.warn(Problem::MissingTexture, 1, why);
    let decoded = match (image.buffer_view, &image.uri) {
        (Some(view), _) => texture::decode(source.view(view).map_err(|cause| missing(cause.to_string())).ok()?.0, None),
        (None, Some(uri)) => match resolve(uri, FileKind::Image, reading).map_err(missing).ok()? {
            Resource::Embedded(bytes) => texture::decode(&bytes, None),
            Resource::File(path) => {
                return Some(Decoded { texels: reading.image(&path)?, name: path.display().to_string() });
            }
        },
        (None, None) => Err(Cause::invalid("it has no `uri` and no `bufferView`")),
    };
    let texels =
        decoded.map_err(|cause| reading.warn(Problem::BrokenTexture, 1, format!("image {number}: {cause}"))).ok()?;
    Some(Decoded { texels, name })
}
