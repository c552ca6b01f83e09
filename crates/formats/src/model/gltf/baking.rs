//! From recipes to materials, with the textures that Blinn-Phong needs.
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
use rayon::prelude::*;

use super::{
    Source,
    finish::Finish,
    images::{self, Decoded, Reference},
    material::{Gloss, Recipe},
};
use crate::{Cause, Problem, texture};

/// What is made of an image. Numbers are kept as their bits, to be compared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Treatment {
    Colors,
    Normals { scale: u32 },
    Highlights { metallic: u32, roughness: u32, base_color: [u32; 3], base_image: Option<usize> },
}

type Images = BTreeMap<usize, Decoded>;

/// Each recipe's material. Every image is decoded once, and materials share the textures that come out the same.
pub(super) fn bake(recipes: &HashMap<usize, Recipe>, source: &Source) -> HashMap<usize, Arc<Material>> {
    let images = images::decode(recipes.values().flat_map(Recipe::references).map(|map| map.image).collect(), source);
    let wanted: BTreeSet<_> =
        recipes.values().flat_map(requests).flatten().map(|(map, treatment)| (map.image, treatment)).collect();
    let make = |(number, treatment): (usize, Treatment)| {
        let image = images.get(&number)?;
        let warn = |cause| source.reading.warn(Problem::BrokenTexture, 1, format!("image {number}: {cause}"));
        let texture = treatment.apply(&image.texels, &images).map_err(warn).ok()?;
        Some(((number, treatment), source.reading.named_texture(texture, image.name.clone())))
    };
    let textures: BTreeMap<_, _> = wanted.into_par_iter().filter_map(make).collect();
    let material = |(&number, recipe): (&usize, &Recipe)| {
        let [diffuse_map, specular_map, emissive_map, normal_map] = requests(recipe).map(|request| {
            let (reference, treatment) = request?;
            Some(reference.map(textures.get(&(reference.image, treatment))?.clone(), &recipe.uv_sets))
        });
        // A missing map would otherwise leave the whole surface glowing.
        let emissive =
            if recipe.emissive_map.is_some() && emissive_map.is_none() { Vec3::ZERO } else { recipe.plain.emissive };
        let material = Material {
            emissive,
            diffuse_map,
            specular_map,
            emissive_map,
            normal_map,
            ..with_highlights(recipe, &images)
        };
        (number, source.reading.named_material(material, recipe.name.clone()))
    };
    recipes.par_iter().map(material).collect()
}

/// The diffuse, specular, emissive and normal maps.
fn requests(recipe: &Recipe) -> [Option<(Reference, Treatment)>; 4] {
    let highlights = |gloss: Reference| match recipe.gloss {
        Gloss::Metallic(Finish { metallic, roughness }) => Treatment::Highlights {
            metallic: metallic.to_bits(),
            roughness: roughness.to_bits(),
            base_color: bytemuck::cast(recipe.plain.diffuse),
            base_image: recipe
                .base_map
                .filter(|base| (base.uv_set, base.transform) == (gloss.uv_set, gloss.transform))
                .map(|base| base.image),
        },
        Gloss::Specular { .. } | Gloss::BlinnPhong { .. } => Treatment::Colors,
    };
    [
        recipe.base_map.map(|map| (map, Treatment::Colors)),
        recipe.gloss_map.map(|map| (map, highlights(map))),
        recipe.emissive_map.map(|map| (map, Treatment::Colors)),
        recipe.normal_map.map(|map| (map, Treatment::Normals { scale: recipe.normal_scale.to_bits() })),
    ]
}

/// The recipe's colours and exponent.
fn with_highlights(recipe: &Recipe, images: &Images) -> Material {
    let mean_of = |map: Option<Reference>| Some(mean(&images.get(&map?.image)?.texels));
    let (base_color, gloss_mean) = (recipe.plain.diffuse, mean_of(recipe.gloss_map));
    let (diffuse, specular, shininess) = match recipe.gloss {
        Gloss::BlinnPhong { specular, shininess } => (base_color, specular, shininess),
        Gloss::Specular { reflectance, glossiness } => {
            let finish = Finish { metallic: 0.0, roughness: 1.0 - glossiness * gloss_mean.map_or(1.0, |mean| mean.w) };
            (base_color, finish.peak(reflectance), finish.shininess())
        }
        Gloss::Metallic(_) if recipe.plain.shading.is_some() => (base_color, Vec3::ZERO, recipe.plain.shininess),
        Gloss::Metallic(factors) => {
            let finish = finish_at(factors, gloss_mean.unwrap_or(Vec4::ONE));
            let tint =
                base_color * mean_of(recipe.base_map).map_or(Vec3::ONE, |mean| mean.truncate().map(srgb_to_linear));
            let specular = if gloss_mean.is_some() { Vec3::ONE } else { finish.specular(tint) };
            (base_color * finish.diffuse_share(), specular, finish.shininess())
        }
    };
    Material { diffuse, specular, shininess, ..recipe.plain.clone() }
}

fn finish_at(factors: Finish, texel: Vec4) -> Finish {
    Finish { metallic: factors.metallic * texel.z, roughness: factors.roughness * texel.y }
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

impl Treatment {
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
                let factors = Finish { metallic: f32::from_bits(metallic), roughness: f32::from_bits(roughness) };
                let base = base_image.and_then(|number| images.get(&number)).map(|base| &base.texels);
                highlights(image, factors, bytemuck::cast(base_color), base)
            }
        }
    }
}

/// The highlight's colour at each texel of a metallic-roughness map. `base` lies on the surface as that map does.
fn highlights(map: &RgbaImage, factors: Finish, base_color: Vec3, base: Option<&RgbaImage>) -> Result<Texture, Cause> {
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
        let color = finish_at(factors, unit(map, x, y)).specular(base_color * tint);
        [level_of(color.x), level_of(color.y), level_of(color.z), u8::MAX]
    };
    Texture::from_fn(width, height, TextureKind::Color, texel).map_err(Cause::invalid)
}
