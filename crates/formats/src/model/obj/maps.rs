//! MTL's map statements, and the textures that they make.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::{Affine2, Vec2};
use image::{Rgba, RgbaImage};
use rastile_scene::{Map, Material, Texture, TextureKind, Wrap};

use crate::{
    Cause, Problem,
    model::{
        FileKind, Reading,
        statements::{first_word, number, unquoted, without_comment},
    },
    parallel, texture,
};

/// What follows `map_Kd` or one of its kin: options, then a file's name.
pub(super) struct MapStatement {
    library: PathBuf,
    line: usize,
    name: Vec<u8>,
    scale: Vec2,
    offset: Vec2,
    is_clamped: bool,
    bump_strength: f32,
}

impl MapStatement {
    /// `None` if no file is named.
    pub(super) fn parse(mut text: &[u8], library: &Path, line: usize) -> Option<Self> {
        let (mut scale, mut offset) = (Vec2::ONE, Vec2::ZERO);
        let mut is_clamped = false;
        let mut bump_strength = 1.0;
        loop {
            let (option, rest) = first_word(text);
            text = match option {
                b"-s" => take_numbers(rest, scale.as_mut()),
                b"-o" => take_numbers(rest, offset.as_mut()),
                b"-bm" => take_numbers(rest, std::slice::from_mut(&mut bump_strength)),
                b"-t" | b"-mm" | b"-boost" | b"-texres" => take_numbers(rest, &mut []),
                b"-clamp" | b"-blendu" | b"-blendv" | b"-cc" | b"-imfchan" | b"-type" | b"-colorspace" => {
                    let (value, rest) = first_word(rest);
                    is_clamped |= option == b"-clamp" && value == b"on";
                    rest
                }
                _ => break,
            };
        }
        let name = (!matches!(without_comment(text), b"" | b".")).then(|| text.to_vec())?;
        Some(Self { library: library.to_owned(), line, name, scale, offset, is_clamped, bump_strength })
    }

    pub(super) fn find(&self, reading: &Reading) -> Result<PathBuf, String> {
        let find = |name| reading.find(unquoted(name), &self.library, FileKind::Image);
        find(&self.name).or_else(|_| find(without_comment(&self.name)))
    }

    fn map(&self, texture: Arc<Texture>) -> Map {
        let transform = Affine2::from_translation(self.offset) * Affine2::from_scale(self.scale);
        Map { transform, wrap: self.is_clamped.then_some([Wrap::Clamp; 2]), ..Map::new(texture) }
    }
}

/// Passes an option's numbers, keeps as many as fit in `values`, and returns the rest of the text.
fn take_numbers<'a>(mut text: &'a [u8], values: &mut [f32]) -> &'a [u8] {
    let mut values = values.iter_mut();
    while let (word, rest @ [_, ..]) = first_word(text)
        && let Some(number) = number(word)
    {
        values.next().into_iter().filter(|_| !number.is_nan()).for_each(|value| *value = number as f32);
        text = rest;
    }
    text
}

/// The map statements of one material.
pub(super) struct MaterialMaps<'a> {
    pub(super) diffuse: Option<&'a MapStatement>,
    pub(super) specular: Option<&'a MapStatement>,
    pub(super) emissive: Option<&'a MapStatement>,
    pub(super) alpha: Option<&'a MapStatement>,
    pub(super) normal: Option<&'a MapStatement>,
    pub(super) bump: Option<&'a MapStatement>,
}

/// How an image becomes a texture.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum MapConversion {
    Colors,
    /// Its colours, with alpha from this file.
    MaskedBy(PathBuf),
    /// White, with alpha from the image.
    Mask,
    Normals,
    /// Normals, or heights times this strength if it is grey. The strength is kept as its bits, to be compared.
    Bumps(u32),
}

impl MapConversion {
    fn make(&self, image: &RgbaImage, path: &Path, reading: &Reading) -> Result<Texture, Cause> {
        let colors = |image: &RgbaImage| texture::from_image(image, TextureKind::Color);
        match self {
            Self::Colors => colors(image),
            // A colour map that is its own mask has its alpha already, or has none.
            Self::MaskedBy(mask) if mask == path => colors(image),
            Self::MaskedBy(mask) => {
                colors(reading.image(mask).map(|mask| texture::masked(image, &mask)).as_ref().unwrap_or(image))
            }
            Self::Mask => colors(&texture::masked(&RgbaImage::from_pixel(1, 1, Rgba([u8::MAX; 4])), image)),
            Self::Bumps(strength) if texture::is_grey(image) => {
                texture::normals_of_heights(image, f32::from_bits(*strength))
            }
            Self::Normals | Self::Bumps(_) => texture::from_image(image, TextureKind::Data),
        }
    }
}

/// A texture that a statement asks for.
struct TextureRequest<'a> {
    statement: &'a MapStatement,
    file: PathBuf,
    conversion: MapConversion,
}

impl<'a> MaterialMaps<'a> {
    /// The diffuse, specular, emissive and normal maps whose files are there.
    fn requests(&self, reading: &Reading) -> [Option<TextureRequest<'a>>; 4] {
        let request = |statement: Option<&'a MapStatement>, conversion| {
            let statement = statement?;
            let warn = |why| reading.warn_at(Problem::MissingTexture, (&*statement.library, statement.line), why);
            Some(TextureRequest { statement, file: statement.find(reading).map_err(warn).ok()?, conversion })
        };
        let mask = request(self.alpha, MapConversion::Mask);
        let colors = mask.as_ref().map_or(MapConversion::Colors, |mask| MapConversion::MaskedBy(mask.file.clone()));
        let bumps = || request(self.bump, MapConversion::Bumps(self.bump?.bump_strength.to_bits()));
        [
            request(self.diffuse, colors).or(mask),
            request(self.specular, MapConversion::Colors),
            request(self.emissive, MapConversion::Colors),
            request(self.normal, MapConversion::Normals).or_else(bumps),
        ]
    }
}

/// For each of `materials`, a default material with its maps. Files are decoded in parallel, and shared.
pub(super) fn read_maps(materials: &[MaterialMaps], reading: &Reading) -> Vec<Material> {
    let requests: Vec<_> = materials.iter().map(|maps| maps.requests(reading)).collect();
    let mut conversions: BTreeMap<&Path, BTreeSet<&MapConversion>> = BTreeMap::new();
    for request in requests.iter().flatten().flatten() {
        conversions.entry(&request.file).or_default().insert(&request.conversion);
    }
    let textures_of_file = parallel::map(conversions, |(path, conversions)| {
        let image = reading.image(path)?;
        let convert = |conversion| {
            Some(((path, conversion), reading.texture(MapConversion::make(conversion, &image, path, reading), path)?))
        };
        Some(Vec::from_iter(conversions.into_iter().filter_map(convert)))
    });
    let textures: BTreeMap<_, _> = textures_of_file.flatten().flatten().collect();
    let map = |request: &Option<TextureRequest>| {
        let TextureRequest { statement, file, conversion } = request.as_ref()?;
        Some(statement.map(textures.get(&(file.as_path(), conversion))?.clone()))
    };
    let material = |requests: &[Option<TextureRequest>; 4]| {
        let [diffuse_map, specular_map, emissive_map, normal_map] = requests.each_ref().map(map);
        Material { diffuse_map, specular_map, emissive_map, normal_map, ..Material::default() }
    };
    requests.iter().map(material).collect()
}
