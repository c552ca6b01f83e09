//! The textures of materials that name an image for each term, as those of MTL, COLLADA and FBX do.
//!
//! Each file is decoded once, and materials share what comes out the same.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
};

use glam::{Affine2, Vec2};
use rastile_scene::{AlphaMode, Map, MapRole, Material, Physical, Texture, TextureKind, Wrap};

use crate::{
    Cause,
    model::Reading,
    parallel,
    texture::{
        Image,
        alpha::{self, ALPHA, Layer},
        heights,
    },
};

/// How a material reads an image.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct MapOptions {
    pub(super) scale: Vec2,
    pub(super) offset: Vec2,
    pub(super) is_clamped: bool,
    pub(super) bump_strength: f32,
    /// Which of red, green, blue and alpha a mask is in, if the material says.
    pub(super) channel: Option<usize>,
}

impl MapOptions {
    pub(super) const PLAIN: Self =
        Self { scale: Vec2::ONE, offset: Vec2::ZERO, is_clamped: false, bump_strength: 1.0, channel: None };

    /// Takes a mesh's texture coordinates to the image's.
    fn transform(&self) -> Affine2 {
        Affine2::from_translation(self.offset) * Affine2::from_scale(self.scale)
    }

    fn map(&self, texture: Arc<Texture>) -> Map {
        Map { transform: self.transform(), wrap: self.is_clamped.then_some([Wrap::Clamp; 2]), ..Map::new(texture) }
    }
}

/// An image that was [found](Reading::find), and how it is read.
pub(super) struct MapFile {
    pub(super) path: PathBuf,
    pub(super) options: MapOptions,
}

/// The images of one material.
#[derive(Default)]
pub(super) struct MaterialMaps {
    pub(super) diffuse: Option<MapFile>,
    pub(super) specular: Option<MapFile>,
    pub(super) emissive: Option<MapFile>,
    pub(super) alpha: Option<MapFile>,
    pub(super) normal: Option<MapFile>,
    pub(super) bump: Option<MapFile>,
    /// Grey maps. Either makes the material physical.
    pub(super) metallic: Option<MapFile>,
    pub(super) roughness: Option<MapFile>,
}

/// A default material with the maps that could be had.
pub(super) struct Mapped {
    pub(super) material: Material,
    /// Whether the diffuse map has colours of its own, and not only alpha.
    pub(super) has_color_map: bool,
}

/// How an image becomes a texture.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Conversion {
    Colors,
    /// Colours whose alpha cuts holes.
    Diffuse,
    /// White, with alpha from a channel of the image.
    Mask(Option<usize>),
    /// Its colours, with alpha from a channel of another file. The placings are the image's and the mask's.
    MaskedBy {
        file: usize,
        channel: Option<usize>,
        placings: [Placing; 2],
    },
    Data,
    /// Normals, or heights if it is grey.
    Bumps,
}

/// A [`Layer`]'s transform, as bits that can be compared, and whether it is clamped.
type Placing = ([u32; 6], bool);

/// A texture that a material asks for, and how the material reads it.
#[derive(Clone, Copy)]
struct Request {
    file: usize,
    conversion: Conversion,
    options: MapOptions,
}

/// The image files of a model, each numbered once however many paths lead to it.
#[derive(Default)]
struct Files {
    paths: Vec<PathBuf>,
    numbers: BTreeMap<PathBuf, usize>,
}

impl Files {
    fn request(&mut self, map: &Option<MapFile>, conversion: Conversion, reading: &Reading) -> Option<Request> {
        let MapFile { path, options } = map.as_ref()?;
        let file = *self.numbers.entry(reading.identity(path)).or_insert_with(|| {
            self.paths.push(path.clone());
            self.paths.len() - 1
        });
        Some(Request { file, conversion, options: *options })
    }
}

/// The masks, which are decoded first and kept, since any number of colour maps may need each.
type Masks = BTreeMap<usize, Arc<Image>>;

/// What is asked of one file.
#[derive(Default)]
struct Demand {
    conversions: BTreeSet<Conversion>,
    /// The greatest `-bm`. One normal map is made of the heights, and each material takes a share of its slopes.
    bump_strength: f32,
}

/// A texture, and what a material must know to use it.
struct Made {
    texture: Arc<Texture>,
    is_translucent: bool,
    /// The `-bm` that its slopes already hold.
    bump_strength: f32,
}

pub(super) fn read_maps(materials: &[MaterialMaps], reading: &Reading) -> Vec<Mapped> {
    let mut files = Files::default();
    let mask_of = |maps: &MaterialMaps| {
        files.request(&maps.alpha, Conversion::Mask(maps.alpha.as_ref()?.options.channel), reading)
    };
    let mask_requests: Vec<Option<Request>> = materials.iter().map(mask_of).collect();
    let mask_files: BTreeSet<usize> = mask_requests.iter().flatten().map(|request| request.file).collect();
    let masks: Masks =
        parallel::map(mask_files, |file| Some((file, reading.image(&files.paths[file])?))).flatten().collect();

    let requests_of = |(maps, mask): (&MaterialMaps, Option<Request>)| {
        let mut request = |map, conversion| files.request(map, conversion, reading);
        let colors = request(&maps.diffuse, Conversion::Diffuse);
        let mask = mask.filter(|mask| masks.contains_key(&mask.file));
        [
            colors.zip(mask).map(|(colors, mask)| masked_request(colors, mask)).or(colors).or(mask),
            request(&maps.specular, Conversion::Colors),
            request(&maps.emissive, Conversion::Colors),
            request(&maps.normal, Conversion::Data).or_else(|| request(&maps.bump, Conversion::Bumps)),
            request(&maps.metallic, Conversion::Data),
            request(&maps.roughness, Conversion::Data),
        ]
    };
    let requests: Vec<[Option<Request>; 6]> = materials.iter().zip(mask_requests).map(requests_of).collect();
    let made = make_all(requests.iter().flatten().flatten(), &files, &masks, reading);

    let mapped = |requests: &[Option<Request>; 6]| {
        let found = requests.map(|request| Some((request?, made.get(&(request?.file, request?.conversion))?)));
        let [diffuse_map, specular_map, emissive_map, normal_map, metallic, roughness] =
            found.map(|found| found.map(|(request, made)| request.options.map(made.texture.clone())));
        let [diffuse, _, _, normal, ..] = found;
        let maps = [(MapRole::Metallic, metallic), (MapRole::Roughness, roughness)];
        let maps = BTreeMap::from_iter(maps.into_iter().filter_map(|(role, map)| Some((role, map?))));
        let physical = (!maps.is_empty()).then(|| Box::new(Physical { maps, ..Physical::default() }));
        let alpha = diffuse.is_some_and(|(_, made)| made.is_translucent).then_some(AlphaMode::Blend);
        let normal_scale = normal.map_or(1.0, |(request, made)| request.options.bump_strength / made.bump_strength);
        Mapped {
            material: Material {
                diffuse_map,
                specular_map,
                emissive_map,
                normal_map,
                alpha,
                normal_scale,
                physical,
                ..Material::default()
            },
            has_color_map: diffuse.is_some_and(|(request, _)| !matches!(request.conversion, Conversion::Mask(_))),
        }
    };
    requests.iter().map(mapped).collect()
}

/// One texture must hold both the colours and the mask, though each has its own scale and offset. It covers one copy
/// of either if the other repeats within that a whole number of times, and else the unit square of the coordinates.
fn masked_request(colors: Request, mask: Request) -> Request {
    let channel = mask.options.channel;
    let layers = [colors.options, if mask.file == colors.file { colors.options } else { mask.options }];
    let within = |tile: &MapOptions, layer: &MapOptions| {
        if layer.transform() == tile.transform() {
            Affine2::IDENTITY
        } else {
            layer.transform() * tile.transform().inverse()
        }
    };
    let repeats_in = |tile: &MapOptions, layer: &MapOptions| {
        let copies = within(tile, layer).matrix2.diagonal();
        let is_same = within(tile, layer) == Affine2::IDENTITY && tile.is_clamped == layer.is_clamped;
        is_same || !tile.is_clamped && !layer.is_clamped && (copies - copies.round()).abs_diff_eq(Vec2::ZERO, 1e-4)
    };
    let tile = layers.into_iter().find(|tile| layers.iter().all(|layer| repeats_in(tile, layer)));
    let options = tile.unwrap_or(MapOptions::PLAIN);
    let placings = layers.map(|layer| (within(&options, &layer).to_cols_array().map(f32::to_bits), layer.is_clamped));
    Request { conversion: Conversion::MaskedBy { file: mask.file, channel, placings }, options, ..colors }
}

fn make_all<'a>(
    requests: impl Iterator<Item = &'a Request>,
    files: &Files,
    masks: &Masks,
    reading: &Reading,
) -> BTreeMap<(usize, Conversion), Made> {
    let mut demands: BTreeMap<usize, Demand> = BTreeMap::new();
    for request in requests {
        let demand = demands.entry(request.file).or_default();
        demand.conversions.insert(request.conversion);
        demand.bump_strength = demand.bump_strength.max(request.options.bump_strength.abs()).max(f32::MIN_POSITIVE);
    }
    let of_file = |(file, Demand { conversions, bump_strength }): (usize, Demand)| {
        let path = &files.paths[file];
        let image = masks.get(&file).cloned().or_else(|| reading.image(path))?;
        let make = |conversion: Conversion| {
            let has_heights = conversion == Conversion::Bumps && heights::is_grey(image.texels());
            let (texture, is_translucent) = if has_heights {
                (heights::to_normals(image.texels(), bump_strength), false)
            } else {
                conversion.apply(&image, masks)
            };
            let bump_strength = if has_heights { bump_strength } else { 1.0 };
            Some(((file, conversion), Made { texture: reading.texture(texture, path)?, is_translucent, bump_strength }))
        };
        Some(Vec::from_iter(conversions.into_iter().filter_map(make)))
    };
    parallel::map(demands, of_file).flatten().flatten().collect()
}

impl Conversion {
    /// The texture, and whether its alpha must be blended and not tested.
    fn apply(self, image: &Image, masks: &Masks) -> (Result<Arc<Texture>, Cause>, bool) {
        fn layer(image: &Image, (transform, is_clamped): Placing) -> Layer<'_> {
            Layer {
                image: image.texels(),
                transform: Affine2::from_cols_array(&transform.map(f32::from_bits)),
                is_clamped,
            }
        }
        let masked = |colors: Option<Layer>, mask: Layer, channel: Option<usize>| {
            // A mask that is opaque all over holds its alpha as brightness.
            let has_alpha = || mask.image.pixels().any(|texel| texel[ALPHA] < u8::MAX);
            let channel = channel.unwrap_or_else(|| if has_alpha() { ALPHA } else { 0 });
            (alpha::masked(colors, mask, channel), alpha::is_translucent(mask.image, channel))
        };
        match self {
            Self::Colors => (image.texture(TextureKind::Color), false),
            Self::Data | Self::Bumps => (image.texture(TextureKind::Data), false),
            Self::Diffuse => (alpha::color_map(image), false),
            Self::Mask(channel) => {
                masked(None, Layer { image: image.texels(), transform: Affine2::IDENTITY, is_clamped: false }, channel)
            }
            // A colour map that is its own mask has its alpha already, or has none.
            Self::MaskedBy { file, channel: None | Some(ALPHA), .. } if std::ptr::eq(image, &*masks[&file]) => {
                let is_translucent = alpha::is_translucent(image.texels(), ALPHA);
                (
                    if is_translucent { image.texture(TextureKind::Color) } else { alpha::color_map(image) },
                    is_translucent,
                )
            }
            Self::MaskedBy { file, channel, placings: [of_colors, of_mask] } => {
                masked(Some(layer(image, of_colors)), layer(&masks[&file], of_mask), channel)
            }
        }
    }
}
