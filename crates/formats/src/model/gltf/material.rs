//! glTF's materials, parsed into all that a material needs except its decoded images.

use std::collections::{BTreeSet, HashMap};

use glam::{Vec3, Vec4};
use gltf_json::{self as json, material::AlphaMode as WrittenAlpha};
use rastile_scene::{AlphaMode, Cull, Material, Shading};
use serde::Deserialize;

use super::{GltfFile, MetallicRoughness, Shape, images::TextureReference, item, known};
use crate::{Cause, Problem};

/// A material before its images are read.
pub(super) struct ParsedMaterial {
    pub(super) name: String,
    /// The material without maps, highlights or transmission. Its diffuse colour is still glTF's base colour.
    pub(super) plain: Material,
    pub(super) gloss: Workflow,
    pub(super) base_map: Option<TextureReference>,
    pub(super) gloss_map: Option<TextureReference>,
    pub(super) emissive_map: Option<TextureReference>,
    pub(super) normal_map: Option<TextureReference>,
    /// The share of light that passes through, and the map whose red multiplies it.
    pub(super) transmission: f32,
    pub(super) transmission_map: Option<TextureReference>,
    /// The sets of texture coordinates that the maps read: two at most.
    pub(super) uv_sets: Vec<u32>,
}

/// How a material describes its highlights, and so what its gloss map holds.
#[derive(Clone, Copy)]
pub(super) enum Workflow {
    /// The map's green multiplies the roughness, and its blue the metalness.
    Metallic(MetallicRoughness),
    /// The map's colour multiplies the reflectance, and its alpha the glossiness.
    Specular { reflectance: Vec3, glossiness: f32 },
    /// The map's colour multiplies the highlight's.
    BlinnPhong { specular: Vec3, shininess: f32 },
}

/// The `extras` in which [`encode_glb`](crate::encode_glb) keeps what glTF cannot say.
#[derive(Deserialize)]
struct Extras {
    rastile: BlinnPhongExtras,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BlinnPhongExtras {
    specular: Vec3,
    shininess: f32,
    specular_texture: Option<json::texture::Info>,
    diffuse_strength: Option<f32>,
    /// A translucent surface also has holes where alpha is under this.
    alpha_cutoff: Option<f32>,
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
        let written = item(&source.document.materials, number, "material")?;
        let extras =
            written.extras.as_ref().and_then(|extras| Some(serde_json::from_str::<Extras>(extras.get()).ok()?.rastile));
        let (base_color, base_map, gloss, gloss_map) = workflow(written, extras.as_ref());
        let normal = written.normal_texture.as_ref();
        let normal_map = normal.map(|normal| {
            let extensions = normal.extensions.as_ref().map(|all| &all.others);
            TextureReference::new(normal.index.value(), normal.tex_coord, extensions, source)
        });
        let normal_scale = normal.map(|normal| normal.scale).filter(|scale| scale.is_finite()).unwrap_or(1.0);
        let transmission = written.extensions.as_ref().and_then(|all| all.transmission.as_ref());
        let mut parsed = Self {
            name: written.name.clone().unwrap_or_else(|| format!("material {number}")),
            plain: Material { normal_scale, ..plain(written, base_color, extras.as_ref())? },
            gloss,
            base_map: TextureReference::of(base_map, source)?,
            gloss_map: TextureReference::of(gloss_map, source)?,
            emissive_map: TextureReference::of(written.emissive_texture.as_ref(), source)?,
            normal_map: normal_map.transpose()?.flatten(),
            transmission: transmission.map_or(0.0, |own| own.transmission_factor.0.clamp(0.0, 1.0)),
            transmission_map: TextureReference::of(
                transmission.and_then(|own| own.transmission_texture.as_ref()),
                source,
            )?,
            uv_sets: Vec::new(),
        };
        let uv_sets: BTreeSet<u32> = parsed.references().map(|reference| reference.uv_set).collect();
        source.reading.warn(Problem::Unsupported, usize::from(uv_sets.len() > 2), "a third set of texture coordinates");
        parsed.uv_sets = uv_sets.into_iter().take(2).collect();
        Ok(parsed)
    }

    pub(super) fn references(&self) -> impl Iterator<Item = TextureReference> {
        [self.base_map, self.gloss_map, self.emissive_map, self.normal_map].into_iter().flatten()
    }
}

type MapInfo<'a> = Option<&'a json::texture::Info>;

/// The base colour and the gloss, each with its map.
fn workflow<'a>(
    written: &'a json::Material,
    extras: Option<&'a BlinnPhongExtras>,
) -> (Vec4, MapInfo<'a>, Workflow, MapInfo<'a>) {
    let share = |factor: json::material::StrengthFactor| factor.0.clamp(0.0, 1.0);
    if let Some(older) = written.extensions.as_ref().and_then(|all| all.pbr_specular_glossiness.as_ref()) {
        let reflectance = Vec3::from(older.specular_factor.0).saturate();
        let gloss = Workflow::Specular { reflectance, glossiness: share(older.glossiness_factor) };
        let gloss_map = older.specular_glossiness_texture.as_ref();
        return (older.diffuse_factor.0.into(), older.diffuse_texture.as_ref(), gloss, gloss_map);
    }
    let pbr = &written.pbr_metallic_roughness;
    let factors = MetallicRoughness { metallic: share(pbr.metallic_factor), roughness: share(pbr.roughness_factor) };
    let gloss = extras.map_or(Workflow::Metallic(factors), |extras| Workflow::BlinnPhong {
        specular: valid_color(extras.specular),
        shininess: extras.shininess.clamp(0.0, f32::MAX),
    });
    let gloss_map = extras.map_or(&pbr.metallic_roughness_texture, |extras| &extras.specular_texture);
    (pbr.base_color_factor.0.into(), pbr.base_color_texture.as_ref(), gloss, gloss_map.as_ref())
}

fn plain(written: &json::Material, base_color: Vec4, extras: Option<&BlinnPhongExtras>) -> Result<Material, Cause> {
    const DEFAULT_CUTOFF: f32 = 0.5;
    let extensions = written.extensions.as_ref();
    let base_color = base_color.saturate();
    let strength = extensions.and_then(|all| all.emissive_strength.as_ref()).map_or(1.0, |own| own.emissive_strength.0);
    let (alpha, opacity) = match known(&written.alpha_mode, "alphaMode")? {
        WrittenAlpha::Opaque => (AlphaMode::Opaque, 1.0),
        WrittenAlpha::Blend => {
            (extras.and_then(|extras| extras.alpha_cutoff).map_or(AlphaMode::Blend, AlphaMode::Mask), base_color.w)
        }
        // The cutoff is for the product with the base colour's alpha.
        WrittenAlpha::Mask => {
            let cutoff =
                written.alpha_cutoff.map_or(DEFAULT_CUTOFF, |cutoff| cutoff.0) / base_color.w.max(f32::EPSILON);
            (AlphaMode::Mask(cutoff.clamp(0.0, 2.0)), 1.0)
        }
    };
    Ok(Material {
        diffuse: valid_color(base_color.truncate() * extras.and_then(|extras| extras.diffuse_strength).unwrap_or(1.0)),
        emissive: valid_color(Vec3::from(written.emissive_factor.0) * strength),
        opacity,
        alpha: Some(alpha),
        cull: (!written.double_sided).then_some(Cull::Back),
        shading: extensions.and_then(|all| all.unlit.as_ref()).map(|_| Shading::Unlit),
        ..Material::default()
    })
}

/// A colour that is finite and not negative.
fn valid_color(color: Vec3) -> Vec3 {
    color.map(|channel| if channel > 0.0 { channel.min(f32::MAX) } else { 0.0 })
}
