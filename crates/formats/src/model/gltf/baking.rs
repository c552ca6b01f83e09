//! From parsed glTF materials to Blinn-Phong ones, with their textures.
//!
//! Blinn-Phong has one exponent for a whole material, which comes from its mean roughness. What varies over a
//! metallic-roughness map is baked into a map of the highlight's colour.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use glam::{U8Vec4, Vec3, Vec4};
use image::RgbaImage;
use rastile_math::color::{LEVEL_OF_LINEAR, LINEAR_OF_LEVEL, LINEAR_STEPS, srgb_to_linear};
use rastile_scene::{Material, Texture, TextureKind};

use super::{
    GltfFile, MetallicRoughness, ParsedMaterial,
    images::{self, Decoded, TextureReference},
    material::Workflow,
};
use crate::{Cause, Problem, parallel, texture};

/// How an image becomes a texture. Floats are kept as their bits, so that conversions can be ordered and shared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ImageConversion {
    Colors,
    Normals { scale: u32 },
    Highlights { metallic: u32, roughness: u32, base_color: [u32; 3], base_image: Option<usize> },
}

type Images = BTreeMap<usize, Decoded>;

/// The Blinn-Phong material of each parsed one. Every image is decoded once, and materials share the textures that come
/// out the same.
pub(super) fn bake(
    parsed_materials: &HashMap<usize, ParsedMaterial>,
    source: &GltfFile,
) -> HashMap<usize, Arc<Material>> {
    let images = images::decode(
        parsed_materials.values().flat_map(ParsedMaterial::references).map(|map| map.image).collect(),
        source,
    );
    let wanted: BTreeSet<_> = parsed_materials
        .values()
        .flat_map(requests)
        .flatten()
        .map(|(map, conversion)| (map.image, conversion))
        .collect();
    let make = |(number, conversion): (usize, ImageConversion)| {
        let image = images.get(&number)?;
        let warn = |cause| source.reading.warn(Problem::BrokenTexture, 1, format!("image {number}: {cause}"));
        let texture = conversion.apply(&image.texels, &images).map_err(warn).ok()?;
        Some(((number, conversion), source.reading.named_texture(texture, image.name.clone())))
    };
    let textures: BTreeMap<_, _> = parallel::map(wanted, make).flatten().collect();
    let material = |(&number, parsed): (&usize, &ParsedMaterial)| {
        let [diffuse_map, specular_map, emissive_map, normal_map] = requests(parsed).map(|request| {
            let (reference, conversion) = request?;
            Some(reference.map(textures.get(&(reference.image, conversion))?.clone(), &parsed.uv_sets))
        });
        // A missing map would otherwise leave the whole surface glowing.
        let emissive =
            if parsed.emissive_map.is_some() && emissive_map.is_none() { Vec3::ZERO } else { parsed.plain.emissive };
        let colors = with_highlights(parsed, &images);
        let material = Material { emissive, diffuse_map, specular_map, emissive_map, normal_map, ..colors };
        (number, source.reading.named_material(material, parsed.name.clone()))
    };
    parallel::map(parsed_materials, material).collect()
}

/// The diffuse, specular, emissive and normal maps.
fn requests(parsed: &ParsedMaterial) -> [Option<(TextureReference, ImageConversion)>; 4] {
    let highlights = |gloss: TextureReference| match parsed.gloss {
        Workflow::Metallic(MetallicRoughness { metallic, roughness }) => ImageConversion::Highlights {
            metallic: metallic.to_bits(),
            roughness: roughness.to_bits(),
            base_color: bytemuck::cast(parsed.plain.diffuse),
            base_image: parsed
                .base_map
                .filter(|base| (base.uv_set, base.transform) == (gloss.uv_set, gloss.transform))
                .map(|base| base.image),
        },
        Workflow::Specular { .. } | Workflow::BlinnPhong { .. } => ImageConversion::Colors,
    };
    [
        parsed.base_map.map(|map| (map, ImageConversion::Colors)),
        parsed.gloss_map.map(|map| (map, highlights(map))),
        parsed.emissive_map.map(|map| (map, ImageConversion::Colors)),
        parsed.normal_map.map(|map| (map, ImageConversion::Normals { scale: parsed.normal_scale.to_bits() })),
    ]
}

/// The material with its highlight's colour and exponent, and still without maps.
fn with_highlights(parsed: &ParsedMaterial, images: &Images) -> Material {
    let mean_of = |map: Option<TextureReference>| Some(mean(&images.get(&map?.image)?.texels));
    let base_color = parsed.plain.diffuse;
    let gloss_mean = mean_of(parsed.gloss_map);
    let (diffuse, specular, shininess) = match parsed.gloss {
        Workflow::BlinnPhong { specular, shininess } => (base_color, specular, shininess),
        Workflow::Specular { reflectance, glossiness } => {
            let surface = MetallicRoughness {
                metallic: 0.0,
                roughness: 1.0 - glossiness * gloss_mean.map_or(1.0, |mean| mean.w),
            };
            (base_color, surface.peak(reflectance), surface.shininess())
        }
        Workflow::Metallic(_) if parsed.plain.shading.is_some() => (base_color, Vec3::ZERO, parsed.plain.shininess),
        Workflow::Metallic(factors) => {
            let surface = factors_at(factors, gloss_mean.unwrap_or(Vec4::ONE));
            let tint =
                base_color * mean_of(parsed.base_map).map_or(Vec3::ONE, |mean| mean.truncate().map(srgb_to_linear));
            let specular = if gloss_mean.is_some() { Vec3::ONE } else { surface.specular(tint) };
            (base_color * surface.diffuse_share(), specular, surface.shininess())
        }
    };
    Material { diffuse, specular, shininess, ..parsed.plain.clone() }
}

fn factors_at(factors: MetallicRoughness, texel: Vec4) -> MetallicRoughness {
    MetallicRoughness { metallic: factors.metallic * texel.z, roughness: factors.roughness * texel.y }
}

/// A texel's values, from 0 to 1.
fn unit(image: &RgbaImage, x: u32, y: u32) -> Vec4 {
    U8Vec4::from(image[(x, y)].0).as_vec4() / f32::from(u8::MAX)
}

/// The mean of a grid of texels.
fn mean(image: &RgbaImage) -> Vec4 {
    const SIDE: u32 = 61;
    let texel = |at: u32| unit(image, at % SIDE * image.width() / SIDE, at / SIDE * image.height() / SIDE);
    (0..SIDE * SIDE).map(texel).sum::<Vec4>() / (SIDE * SIDE) as f32
}

impl ImageConversion {
    fn apply(self, image: &RgbaImage, images: &Images) -> Result<Texture, Cause> {
        let (width, height) = image.dimensions();
        match self {
            Self::Colors => texture::from_image(image, TextureKind::Color),
            Self::Normals { scale } if f32::from_bits(scale) == 1.0 => texture::from_image(image, TextureKind::Data),
            Self::Normals { scale } => {
                let stretch = Vec3::splat(f32::from_bits(scale)).with_z(1.0);
                let texel = |x, y| texture::normal_texel((unit(image, x, y).truncate() * 2.0 - 1.0) * stretch);
                Texture::from_fn(width, height, TextureKind::Data, texel).map_err(Cause::invalid)
            }
            Self::Highlights { metallic, roughness, base_color, base_image } => {
                let factors =
                    MetallicRoughness { metallic: f32::from_bits(metallic), roughness: f32::from_bits(roughness) };
                let base = base_image.and_then(|number| images.get(&number)).map(|base| &base.texels);
                highlights(image, factors, bytemuck::cast(base_color), base)
            }
        }
    }
}

/// The highlight's colour at each texel of a metallic-roughness map. `base` is the base colour's image, if it
/// has the same texture coordinates.
fn highlights(
    map: &RgbaImage,
    factors: MetallicRoughness,
    base_color: Vec3,
    base: Option<&RgbaImage>,
) -> Result<Texture, Cause> {
    /// A highlight needs no finer steps of linear light than these.
    const STEPS: usize = 1 << 12;
    let (width, height) = map.dimensions();
    let level_of =
        |linear: f32| LEVEL_OF_LINEAR[((linear * STEPS as f32 + 0.5) as usize).min(STEPS) * (LINEAR_STEPS / STEPS)];
    let texel = |x, y| {
        let tint = base.map_or(Vec3::ONE, |base| {
            let [red, green, blue, _] = base[(x * base.width() / width, y * base.height() / height)].0;
            [red, green, blue].map(|level| LINEAR_OF_LEVEL[usize::from(level)]).into()
        });
        let color = factors_at(factors, unit(map, x, y)).specular(base_color * tint);
        [level_of(color.x), level_of(color.y), level_of(color.z), u8::MAX]
    };
    Texture::from_fn(width, height, TextureKind::Color, texel).map_err(Cause::invalid)
}
