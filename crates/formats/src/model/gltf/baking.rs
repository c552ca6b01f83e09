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
use crate::{
    Cause, Problem, parallel,
    texture::{self, Image},
};

/// How an image becomes a texture. Floats are kept as their bits, so that conversions can be ordered and shared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ImageConversion {
    Colors,
    Normals,
    Highlights { metallic: u32, roughness: u32, base_color: [u32; 3], base_image: Option<usize> },
}

type Images = BTreeMap<usize, Arc<Decoded>>;

/// The Blinn-Phong material of each parsed one. Every image is decoded once, and materials share the textures that come
/// out the same.
pub(super) fn bake(
    parsed_materials: &HashMap<usize, ParsedMaterial>,
    source: &GltfFile,
) -> HashMap<usize, Arc<Material>> {
    let references = parsed_materials.values().flat_map(|parsed| parsed.references().chain(parsed.transmission_map));
    let images = images::decode(references.map(|map| map.image).collect(), source);
    let all_requests = parsed_materials.values().flat_map(|parsed| requests(parsed, &images)).flatten();
    let wanted: BTreeSet<_> = all_requests.map(|(map, conversion)| (map.image, conversion)).collect();
    let mut highlight_counts: HashMap<usize, usize> = HashMap::new();
    for (number, _) in wanted.iter().filter(|(_, conversion)| matches!(conversion, ImageConversion::Highlights { .. }))
    {
        *highlight_counts.entry(*number).or_default() += 1;
    }
    let make = |(number, conversion): (usize, ImageConversion)| {
        let decoded = &images[&number];
        let warn = |cause: Cause| {
            source.reading.warn(
                Problem::BrokenTexture,
                1,
                format!("image {number}: {}", source.reading.tolerate(cause)),
            );
        };
        let highlight_count = highlight_counts.get(&number).copied().unwrap_or(1);
        let texture = conversion.apply(&decoded.image, highlight_count, &images).map_err(warn).ok()?;
        Some(((number, conversion), source.reading.named_texture(texture, decoded.name.clone())))
    };
    let textures: BTreeMap<_, _> = parallel::map(wanted, make).flatten().collect();
    let material = |(&number, parsed): (&usize, &ParsedMaterial)| {
        let [diffuse_map, specular_map, emissive_map, normal_map] = requests(parsed, &images).map(|request| {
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

/// The diffuse, specular, emissive and normal maps whose images were decoded. Equal images get one number.
fn requests(parsed: &ParsedMaterial, images: &Images) -> [Option<(TextureReference, ImageConversion)>; 4] {
    let decoded = |mut map: TextureReference| {
        map.image = images.get(&map.image)?.number;
        Some(map)
    };
    let highlights = |gloss: TextureReference| match parsed.gloss {
        Workflow::Metallic(MetallicRoughness { metallic, roughness }) => ImageConversion::Highlights {
            metallic: metallic.to_bits(),
            roughness: roughness.to_bits(),
            base_color: bytemuck::cast(parsed.plain.diffuse),
            base_image: parsed
                .base_map
                .and_then(decoded)
                .filter(|base| (base.uv_set, base.transform) == (gloss.uv_set, gloss.transform))
                .map(|base| base.image),
        },
        Workflow::Specular { .. } | Workflow::BlinnPhong { .. } => ImageConversion::Colors,
    };
    [
        parsed.base_map.and_then(decoded).map(|map| (map, ImageConversion::Colors)),
        parsed.gloss_map.and_then(decoded).map(|map| (map, highlights(map))),
        parsed.emissive_map.and_then(decoded).map(|map| (map, ImageConversion::Colors)),
        parsed.normal_map.and_then(decoded).map(|map| (map, ImageConversion::Normals)),
    ]
}

/// The material with its highlight and its opacity, and still without maps.
fn with_highlights(parsed: &ParsedMaterial, images: &Images) -> Material {
    /// The opacity of fully transmissive glass. With no reflections to show it, clear glass would be invisible.
    const CLEAR_OPACITY: f32 = 0.3;
    /// Less transmission than this is a map's noise.
    const LEAST_TRANSMISSION: f32 = 0.02;
    let mean_of = |map: Option<TextureReference>| Some(mean(images.get(&map?.image)?.image.texels()));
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
    // Metal lets no light through.
    let metallic = match parsed.gloss {
        Workflow::Metallic(factors) => factors_at(factors, gloss_mean.unwrap_or(Vec4::ONE)).metallic,
        Workflow::Specular { .. } | Workflow::BlinnPhong { .. } => 0.0,
    };
    let transmission =
        parsed.transmission * mean_of(parsed.transmission_map).map_or(1.0, |mean| mean.x) * (1.0 - metallic);
    let cover = if transmission < LEAST_TRANSMISSION { 1.0 } else { 1.0 - (1.0 - CLEAR_OPACITY) * transmission };
    Material { diffuse, specular, shininess, opacity: parsed.plain.opacity * cover, ..parsed.plain.clone() }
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
    /// An image's `highlight_count` maps of highlights are made so small that together they are no larger than it is.
    fn apply(self, image: &Image, highlight_count: usize, images: &Images) -> Result<Arc<Texture>, Cause> {
        match self {
            Self::Colors => image.texture(TextureKind::Color),
            Self::Normals => image.texture(TextureKind::Data),
            Self::Highlights { metallic, roughness, base_color, base_image } => {
                let factors =
                    MetallicRoughness { metallic: f32::from_bits(metallic), roughness: f32::from_bits(roughness) };
                let base = base_image.and_then(|number| images.get(&number)).map(|base| base.image.texels());
                let step = (highlight_count as f32).sqrt().ceil() as u32;
                highlights(image.texels(), step, factors, bytemuck::cast(base_color), base)
            }
        }
    }
}

/// The highlight's colour at every `step`th texel of a metallic-roughness map. `base` is the base colour's image, if it
/// has the same texture coordinates.
fn highlights(
    map: &RgbaImage,
    step: u32,
    factors: MetallicRoughness,
    base_color: Vec3,
    base: Option<&RgbaImage>,
) -> Result<Arc<Texture>, Cause> {
    /// A highlight needs no finer steps of linear light than these.
    const STEPS: usize = 1 << 12;
    let (width, height) = map.dimensions();
    let level_of =
        |linear: f32| LEVEL_OF_LINEAR[((linear * STEPS as f32 + 0.5) as usize).min(STEPS) * (LINEAR_STEPS / STEPS)];
    let texel = |column: u32, row: u32| {
        let [x, y] = [column, row].map(|at| at * step);
        let tint = base.map_or(Vec3::ONE, |base| {
            let [red, green, blue, _] = base[(x * base.width() / width, y * base.height() / height)].0;
            [red, green, blue].map(|level| LINEAR_OF_LEVEL[usize::from(level)]).into()
        });
        let color = factors_at(factors, unit(map, x, y)).specular(base_color * tint);
        [level_of(color.x), level_of(color.y), level_of(color.z), u8::MAX]
    };
    texture::from_fn([width, height].map(|side| side.div_ceil(step)), TextureKind::Color, texel)
}
