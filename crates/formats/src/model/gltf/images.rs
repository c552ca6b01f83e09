//! A material's references to textures, and the images behind them.

use std::{
    borrow::Cow,
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
};

use glam::{Affine2, Vec2};
use gltf_json::{
    self as json,
    texture::{MagFilter, MinFilter, WrappingMode},
    validation::Checked::{self, Valid},
};
use rastile_scene::{Filter, Map, Texture, UvSet, Wrap};
use serde::Deserialize;

use super::{
    buffers::{GltfFile, Resource, resolve},
    document::{Document, item},
};
use crate::{Cause, Problem, model::FileKind, parallel, texture::Image};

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

/// A material's mention of a texture.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a texture's index in an object")]
pub(super) struct TextureInfo {
    index: usize,
    #[serde(default)]
    tex_coord: u32,
    #[serde(default)]
    extensions: serde_json::Value,
}

/// How a material reads an image.
#[derive(Clone, Copy)]
pub(super) struct TextureReference {
    pub(super) image: usize,
    pub(super) uv_set: u32,
    transform: Affine2,
    filter: Option<Filter>,
    wrap: Option<[Wrap; 2]>,
}

impl TextureReference {
    pub(super) fn of(info: TextureInfo, source: &GltfFile) -> Result<Option<Self>, Cause> {
        let TextureInfo { index: number, tex_coord: uv_set, extensions } = info;
        let document = source.document;
        let texture = item(&document.textures, number, "texture")?;
        let Some(image) = image_of(texture, document) else {
            source.reading.warn(
                Problem::MissingTexture,
                1,
                format!("texture {number} has no PNG, JPEG, WebP, DDS or KTX2 image"),
            );
            return Ok(None);
        };
        let sampler = texture.sampler.map(|index| item(&document.samplers, index.value(), "sampler")).transpose()?;
        let written = extensions.get("KHR_texture_transform");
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
    pub(super) fn uv_set_among(&self, uv_sets: &[u32]) -> UvSet {
        if uv_sets.get(1) == Some(&self.uv_set) { UvSet::Second } else { UvSet::First }
    }

    pub(super) fn map(&self, texture: Arc<Texture>, uv_sets: &[u32]) -> Map {
        let uv_set = self.uv_set_among(uv_sets);
        Map { texture, uv_set, transform: self.transform, filter: self.filter, wrap: self.wrap }
    }
}

fn image_of(texture: &json::Texture, document: &Document) -> Option<usize> {
    let named_by =
        |extension| usize::try_from(texture.extensions.as_ref()?.others.get(extension)?["source"].as_u64()?).ok();
    let others = ["EXT_texture_webp", "MSFT_texture_dds", "KHR_texture_basisu"].into_iter().filter_map(named_by);
    std::iter::once(texture.source.value()).chain(others).find(|&image| image < document.images.len())
}

/// `None` for the usual trilinear sampler, so that the scene's default applies.
fn filter(sampler: &json::texture::Sampler) -> Option<Filter> {
    match (sampler.mag_filter, sampler.min_filter) {
        (Some(Valid(MagFilter::Nearest)), Some(Valid(MinFilter::Nearest | MinFilter::Linear))) => Some(Filter::Nearest),
        (Some(Valid(MagFilter::Nearest)), _) => Some(Filter::Pixelated),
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
    pub(super) image: Arc<Image>,
    pub(super) name: String,
    /// The least number among the document's images that are this one.
    pub(super) number: usize,
}

/// Where an image's bytes are. Images with equal sources are the same.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum ImageSource<'a> {
    Bytes(Cow<'a, [u8]>),
    /// The file's identity.
    File(PathBuf),
}

/// Decodes images in parallel, each once. Those that cannot be had are left out, with a warning.
pub(super) fn decode(numbers: BTreeSet<usize>, source: &GltfFile) -> BTreeMap<usize, Arc<Decoded>> {
    let mut distinct = BTreeMap::new();
    for (number, located) in parallel::map(numbers, |number| (number, locate(number, source))) {
        match located {
            Ok((place, path)) => distinct.entry(place).or_insert((path, Vec::new())).1.push(number),
            Err(why) => source.reading.warn(Problem::MissingTexture, 1, why),
        }
    }
    // One thread decodes each image, so the longest goes first.
    let mut distinct = Vec::from_iter(distinct);
    distinct.sort_by_cached_key(|(place, _)| match place {
        ImageSource::Bytes(bytes) => Reverse(bytes.len() as u64),
        ImageSource::File(path) => Reverse(source.reading.stamp(path).map_or(0, |(_, length)| length)),
    });
    let decoded = parallel::map(distinct, |(place, (path, numbers))| {
        let decoded = decode_one(numbers[0], &place, path, source)?;
        Some(numbers.into_iter().zip(std::iter::repeat(Arc::new(decoded))))
    });
    decoded.flatten().flatten().collect()
}

/// An image's source, and its path if that is a file.
fn locate<'a>(number: usize, source: &'a GltfFile) -> Result<(ImageSource<'a>, Option<PathBuf>), String> {
    let image = &source.document.images[number];
    if let Some(index) = image.buffer_view {
        return Ok((ImageSource::Bytes(source.view(index).map_err(|cause| cause.to_string())?.0.into()), None));
    }
    let uri = image.uri.as_ref().ok_or_else(|| format!("image {number} has no `uri` and no `bufferView`"))?;
    Ok(match resolve(uri, FileKind::Image, source.reading)? {
        Resource::Embedded(bytes) => (ImageSource::Bytes(bytes.into()), None),
        Resource::File(path) => (ImageSource::File(source.reading.identity(&path)), Some(path)),
    })
}

fn decode_one(number: usize, place: &ImageSource, path: Option<PathBuf>, source: &GltfFile) -> Option<Decoded> {
    let written = &source.document.images[number];
    let ImageSource::Bytes(bytes) = place else {
        let path = path?;
        return Some(Decoded { image: source.reading.image(&path)?, name: path.display().to_string(), number });
    };
    let warn = |problem, why: &dyn std::fmt::Display| source.reading.warn(problem, 1, format!("image {number}: {why}"));
    let image =
        Image::embedded(bytes).map_err(|cause| warn(Problem::BrokenTexture, &source.reading.tolerate(cause))).ok()?;
    if image.is_cut_short() {
        warn(Problem::CutShort, &Image::CUT_SHORT);
    }
    let name = written.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("image {number}"));
    Some(Decoded { image, name, number })
}
