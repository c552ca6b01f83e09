//! glTF's materials as [`Recipe`]s: all that a material needs, short of its images.

use std::collections::{BTreeSet, HashMap};

use glam::{Vec3, Vec4};
use gltf::json::{self, material::AlphaMode as WrittenAlpha};
use rastile_scene::{AlphaMode, Cull, Material, Shading};
use serde::Deserialize;

use super::{Source, document::item, finish::Finish, images::Reference, known, pose::Pose};
use crate::{Cause, Problem};

/// A material before its images are read.
pub(super) struct Recipe {
    pub(super) name: String,
    /// It lacks its maps and its highlights, and its diffuse colour is still the base colour.
    pub(super) plain: Material,
    pub(super) gloss: Gloss,
    pub(super) base_map: Option<Reference>,
    pub(super) gloss_map: Option<Reference>,
    pub(super) emissive_map: Option<Reference>,
    pub(super) normal_map: Option<Reference>,
    pub(super) normal_scale: f32,
    /// The sets of texture coordinates that the maps read: two at most.
    pub(super) uv_sets: Vec<u32>,
}

/// How a material describes its highlights, and so what its gloss map holds.
#[derive(Clone, Copy)]
pub(super) enum Gloss {
    /// The map's green multiplies the roughness, and its blue the metalness.
    Metallic(Finish),
    /// The map's colour multiplies the reflectance, and its alpha the glossiness.
    Specular { reflectance: Vec3, glossiness: f32 },
    /// The map's colour multiplies the highlight's.
    BlinnPhong { specular: Vec3, shininess: f32 },
}

/// The `extras` in which [`encode_glb`](crate::encode_glb) keeps what glTF cannot say.
#[derive(Deserialize)]
struct Extras {
    rastile: Exact,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Exact {
    specular: Vec3,
    shininess: f32,
    specular_texture: Option<json::texture::Info>,
    diffuse_strength: Option<f32>,
    /// A translucent surface also has holes where alpha is under this.
    alpha_cutoff: Option<f32>,
}

/// The recipe of each material that is drawn, by its number.
pub(super) fn recipes(poses: &[Pose], source: &Source) -> Result<HashMap<usize, Recipe>, Cause> {
    let meshes: BTreeSet<usize> = poses.iter().map(|pose| pose.mesh).collect();
    let primitives = meshes.into_iter().flat_map(|mesh| &source.document.meshes[mesh].primitives);
    let numbers: BTreeSet<usize> = primitives.filter_map(|primitive| Some(primitive.material?.value())).collect();
    numbers.into_iter().map(|number| Ok((number, Recipe::of(number, source)?))).collect()
}

impl Recipe {
    fn of(number: usize, source: &Source) -> Result<Self, Cause> {
        let written = item(&source.document.materials, number, "material")?;
        let exact =
            written.extras.as_ref().and_then(|extras| Some(serde_json::from_str::<Extras>(extras.get()).ok()?.rastile));
        let (base_color, base_map, gloss, gloss_map) = workflow(written, exact.as_ref());
        let normal = written.normal_texture.as_ref();
        let normal_map = normal.map(|normal| {
            Reference::new(
                normal.index.value(),
                normal.tex_coord,
                normal.extensions.as_ref().map(|all| &all.others),
                source,
            )
        });
        let mut recipe = Self {
            name: written.name.clone().unwrap_or_else(|| format!("material {number}")),
            plain: plain(written, base_color, exact.as_ref())?,
            gloss,
            base_map: Reference::of(base_map, source)?,
            gloss_map: Reference::of(gloss_map, source)?,
            emissive_map: Reference::of(written.emissive_texture.as_ref(), source)?,
            normal_map: normal_map.transpose()?.flatten(),
            normal_scale: normal.map_or(1.0, |normal| normal.scale),
            uv_sets: Vec::new(),
        };
        let uv_sets: BTreeSet<u32> = recipe.references().map(|reference| reference.uv_set).collect();
        source.reading.warn(Problem::Unsupported, usize::from(uv_sets.len() > 2), "a third set of texture coordinates");
        recipe.uv_sets = uv_sets.into_iter().take(2).collect();
        Ok(recipe)
    }

    pub(super) fn references(&self) -> impl Iterator<Item = Reference> {
        [self.base_map, self.gloss_map, self.emissive_map, self.normal_map].into_iter().flatten()
    }
}

type MapInfo<'a> = Option<&'a json::texture::Info>;

/// The base colour and the gloss, each with its map.
fn workflow<'a>(written: &'a json::Material, exact: Option<&'a Exact>) -> (Vec4, MapInfo<'a>, Gloss, MapInfo<'a>) {
    let share = |factor: json::material::StrengthFactor| factor.0.clamp(0.0, 1.0);
    if let Some(older) = written.extensions.as_ref().and_then(|all| all.pbr_specular_glossiness.as_ref()) {
        let gloss = Gloss::Specular {
            reflectance: Vec3::from(older.specular_factor.0).saturate(),
            glossiness: share(older.glossiness_factor),
        };
        return (
            older.diffuse_factor.0.into(),
            older.diffuse_texture.as_ref(),
            gloss,
            older.specular_glossiness_texture.as_ref(),
        );
    }
    let pbr = &written.pbr_metallic_roughness;
    let (gloss, gloss_map) = match exact {
        Some(exact) => (
            Gloss::BlinnPhong { specular: light(exact.specular), shininess: exact.shininess.clamp(0.0, f32::MAX) },
            &exact.specular_texture,
        ),
        None => (
            Gloss::Metallic(Finish { metallic: share(pbr.metallic_factor), roughness: share(pbr.roughness_factor) }),
            &pbr.metallic_roughness_texture,
        ),
    };
    (pbr.base_color_factor.0.into(), pbr.base_color_texture.as_ref(), gloss, gloss_map.as_ref())
}

fn plain(written: &json::Material, base_color: Vec4, exact: Option<&Exact>) -> Result<Material, Cause> {
    /// What is left to see of glass that lets everything through, for want of its reflections.
    const CLEAR_OPACITY: f32 = 0.3;
    const DEFAULT_CUTOFF: f32 = 0.5;
    let (extensions, base_color) = (written.extensions.as_ref(), base_color.saturate());
    let strength = extensions.and_then(|all| all.emissive_strength.as_ref()).map_or(1.0, |own| own.emissive_strength.0);
    let transmission =
        extensions.and_then(|all| all.transmission.as_ref()).map_or(0.0, |own| own.transmission_factor.0);
    let (alpha, opacity) = match known(&written.alpha_mode, "alphaMode")? {
        WrittenAlpha::Opaque => (AlphaMode::Opaque, 1.0),
        WrittenAlpha::Blend => {
            (exact.and_then(|exact| exact.alpha_cutoff).map_or(AlphaMode::Blend, AlphaMode::Mask), base_color.w)
        }
        // The cutoff is for the product with the base colour's alpha.
        WrittenAlpha::Mask => {
            let cutoff =
                written.alpha_cutoff.map_or(DEFAULT_CUTOFF, |cutoff| cutoff.0) / base_color.w.max(f32::EPSILON);
            (AlphaMode::Mask(cutoff.clamp(0.0, 2.0)), 1.0)
        }
    };
    Ok(Material {
        diffuse: light(base_color.truncate() * exact.and_then(|exact| exact.diffuse_strength).unwrap_or(1.0)),
        emissive: light(Vec3::from(written.emissive_factor.0) * strength),
        opacity: opacity * (1.0 - (1.0 - CLEAR_OPACITY) * transmission.clamp(0.0, 1.0)),
        alpha: Some(alpha),
        cull: (!written.double_sided).then_some(Cull::Back),
        shading: extensions.and_then(|all| all.unlit.as_ref()).map(|_| Shading::Unlit),
        ..Material::default()
    })
}

/// A colour that is finite and not negative.
fn light(color: Vec3) -> Vec3 {
    color.map(|channel| if channel > 0.0 { channel.min(f32::MAX) } else { 0.0 })
}
