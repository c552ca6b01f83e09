//! glTF's materials, parsed into all that a material needs except its decoded images.

use std::collections::{BTreeSet, HashMap};

use glam::{Vec3, Vec4};
use gltf_json::{material::AlphaMode as WrittenAlpha, validation::Checked};
use rastile_scene::{AlphaMode, Cull, MapRole, Material, Physical, Shading, UvSet};
use serde::Deserialize;
use serde_json::Value;

use super::{
    GltfFile, Shape,
    images::TextureReference,
    item, known,
    properties::{
        BLINN_PHONG_MAPS, COLORS, COMMON_MAPS, GLOSSINESS, GLOSSINESS_MAPS, GREATEST_IOR, LAYER_MAPS, METALLIC_MAPS,
        Maps, NUMBERS, UNLIT_MAPS, defaults,
    },
};
use crate::{Cause, Problem, quoted};

/// A material before its images are read.
pub(super) struct ParsedMaterial {
    pub(super) name: String,
    /// The material without maps.
    pub(super) plain: Material,
    pub(super) maps: Vec<(MapRole, TextureReference)>,
    /// The sets of texture coordinates that the maps read: two at most.
    pub(super) uv_sets: Vec<u32>,
}

/// The `extras` in which [`encode_glb`](crate::encode_glb) keeps a Blinn-Phong material.
#[derive(Deserialize)]
struct Highlight {
    specular: Vec3,
    shininess: f32,
}

/// Each material that is drawn, by its number.
pub(super) fn parse(shapes: &[Shape], source: &GltfFile) -> Result<HashMap<usize, ParsedMaterial>, Cause> {
    let meshes: BTreeSet<usize> = shapes.iter().map(|shape| shape.mesh).collect();
    let primitives = meshes.into_iter().flat_map(|mesh| &source.document.meshes[mesh].primitives);
    let numbers: BTreeSet<usize> = primitives.filter_map(|primitive| Some(primitive.material?.value())).collect();
    numbers.into_iter().map(|number| Ok((number, ParsedMaterial::of(number, source)?))).collect()
}

impl ParsedMaterial {
    fn of(number: usize, source: &GltfFile) -> Result<Self, Cause> {
        let written = Written(item(&source.document.materials, number, "material")?);
        let (plain, places) = written.material()?;
        let mut maps = Vec::new();
        for &(role, place) in places.into_iter().flatten().chain(COMMON_MAPS) {
            let reference = written.get(place)?.map(|info| TextureReference::of(info, source)).transpose()?;
            maps.extend(reference.flatten().map(|reference| (role, reference)));
        }
        let uv_sets: BTreeSet<u32> = maps.iter().map(|(_, reference)| reference.uv_set).collect();
        source.reading.warn(Problem::Unsupported, usize::from(uv_sets.len() > 2), "a third set of texture coordinates");
        let name = written.get("/name")?.unwrap_or_else(|| format!("material {number}"));
        Ok(Self { name, plain, maps, uv_sets: uv_sets.into_iter().take(2).collect() })
    }

    /// The coordinates that give the tangents, if any map needs them.
    pub(super) fn tangent_uv_set(&self) -> Option<UvSet> {
        let with_role = |wanted| self.maps.iter().find(|&&(role, _)| role == wanted);
        let (_, reference) = with_role(MapRole::Normal).or(with_role(MapRole::ClearcoatNormal))?;
        Some(reference.uv_set_among(&self.uv_sets))
    }
}

/// A material's JSON.
struct Written<'a>(&'a Value);

impl<'a> Written<'a> {
    fn get<T: Deserialize<'a>>(&self, place: &str) -> Result<Option<T>, Cause> {
        let invalid = |error: serde_json::Error| {
            Cause::Invalid(format!("not valid glTF: a material's {}: {}", &place[1..], quoted(error.to_string())))
        };
        self.0.pointer(place).map_or(Ok(None), |value| Option::deserialize(value).map_err(invalid))
    }

    /// Other programs may keep anything in `extras`, so what does not fit is passed over.
    fn extra<T: Deserialize<'a>>(&self, place: &str) -> Option<T> {
        self.get(&format!("/extras/rastile{place}")).ok()?
    }

    /// The material without maps, and where its maps are.
    fn material(&self) -> Result<(Material, [&'static Maps; 2]), Cause> {
        let has_glossiness = self.0.pointer(GLOSSINESS).is_some();
        let place = if has_glossiness {
            &format!("{GLOSSINESS}/diffuseFactor")
        } else {
            "/pbrMetallicRoughness/baseColorFactor"
        };
        let base_color = self.get(place)?.unwrap_or(Vec4::ONE).saturate();
        let diffuse = within(base_color.truncate() * self.extra("/diffuseStrength").unwrap_or(1.0), f32::MAX);
        let is_unlit = self.0.pointer("/extensions/KHR_materials_unlit").is_some();
        let (surface, maps) = match self.extra("") {
            Some(Highlight { specular, shininess }) => {
                let (specular, shininess) = (within(specular, f32::MAX), shininess.clamp(0.0, f32::MAX));
                (Material { specular, shininess, ..Material::matt(diffuse) }, [BLINN_PHONG_MAPS, &[]])
            }
            None if has_glossiness => (Material::physical(diffuse, self.glossy()?), [GLOSSINESS_MAPS, LAYER_MAPS]),
            None if is_unlit => (Material::matt(diffuse), [UNLIT_MAPS, &[]]),
            None => (Material::physical(diffuse, self.physical()?), [METALLIC_MAPS, LAYER_MAPS]),
        };
        let strength = self.get("/extensions/KHR_materials_emissive_strength/emissiveStrength")?.unwrap_or(1.0);
        let (alpha, opacity) = self.alpha(base_color.w)?;
        let material = Material {
            emissive: within(self.get("/emissiveFactor")?.unwrap_or(Vec3::ZERO) * strength, f32::MAX),
            normal_scale: self.get("/normalTexture/scale")?.filter(|scale: &f32| scale.is_finite()).unwrap_or(1.0),
            opacity,
            alpha: Some(alpha),
            cull: (self.get("/doubleSided")? != Some(true)).then_some(Cull::Back),
            shading: is_unlit.then_some(Shading::Unlit),
            ..surface
        };
        Ok((material, maps))
    }

    fn physical(&self) -> Result<Physical, Cause> {
        let mut physical = defaults();
        for (place, field, most) in NUMBERS {
            self.get(place)?.into_iter().for_each(|value: f32| *field(&mut physical) = value.clamp(0.0, most));
        }
        for (place, field, most) in COLORS {
            self.get(place)?.into_iter().for_each(|color| *field(&mut physical) = within(color, most));
        }
        let ior = if physical.ior == 0.0 { GREATEST_IOR } else { physical.ior.max(1.0) };
        let attenuation_distance =
            Some(physical.attenuation_distance).filter(|&own| own > 0.0).unwrap_or(f32::INFINITY);
        Ok(Physical { ior, attenuation_distance, ..physical })
    }

    /// The specular-glossiness workflow.
    fn glossy(&self) -> Result<Physical, Cause> {
        let reflectance = self.get(&format!("{GLOSSINESS}/specularFactor"))?.unwrap_or(Vec3::ONE).saturate();
        let glossiness = self.get(&format!("{GLOSSINESS}/glossinessFactor"))?.unwrap_or(1.0_f32).clamp(0.0, 1.0);
        Ok(Physical { reflectance: Some(reflectance), metallic: 0.0, roughness: 1.0 - glossiness, ..self.physical()? })
    }

    /// What alpha does, and the opacity.
    fn alpha(&self, base_alpha: f32) -> Result<(AlphaMode, f32), Cause> {
        const DEFAULT_CUTOFF: f32 = 0.5;
        Ok(match known(&self.get("/alphaMode")?.unwrap_or(Checked::Valid(WrittenAlpha::Opaque)), "alphaMode")? {
            WrittenAlpha::Opaque => (AlphaMode::Opaque, 1.0),
            // A translucent surface may also have holes, which only the extras can say.
            WrittenAlpha::Blend => (self.extra("/alphaCutoff").map_or(AlphaMode::Blend, AlphaMode::Mask), base_alpha),
            // The cutoff is for the product with the base colour's alpha.
            WrittenAlpha::Mask => {
                let cutoff = self.get("/alphaCutoff")?.unwrap_or(DEFAULT_CUTOFF) / base_alpha.max(f32::EPSILON);
                (AlphaMode::Mask(cutoff.clamp(0.0, 2.0)), 1.0)
            }
        })
    }
}

/// A colour whose channels are numbers from 0 to `most`.
fn within(color: Vec3, most: f32) -> Vec3 {
    color.map(|channel| if channel > 0.0 { channel.min(most) } else { 0.0 })
}
