//! Any model as one binary glTF file: packed if it is glTF already, and otherwise written from what was loaded.

mod builder;
mod container;
mod lights_and_cameras;
mod materials;
mod meshes;
mod metallic_roughness;
mod packing;

use std::path::{Path, PathBuf};

use builder::{Builder, node};
use glam::{DAffine3, DQuat, DVec3};
use serde_json::json;

use crate::{
    Cause, Disk, Error, LoadedModel, Problem, Warning,
    files::write_atomically,
    memory,
    model::{gltf::Resources, loaded::distinct},
};

/// A model as one GLB file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Converted {
    /// The file's contents.
    pub glb: Vec<u8>,
    /// The model's own file, and every file that it names.
    pub files: Vec<PathBuf>,
    /// What is wrong with those files.
    pub warnings: Vec<Warning>,
}

impl Disk {
    /// Converts a model's file. A glTF file is packed together with its buffers and images, which keeps all that it
    /// holds, even what rastile cannot draw. Any other model is loaded, and goes through [`encode_glb`].
    pub fn convert_model(&self, path: impl AsRef<Path>) -> Result<Converted, Error> {
        let path = path.as_ref();
        let loaded = self.load_model(path);
        // Loading only finds a glTF file's faults. One of nothing but animations, or with unknown extensions, has none.
        let loaded = match loaded {
            Err(error) if !matches!(error.cause, Cause::Unsupported(_) | Cause::Empty) => return Err(error),
            loaded => loaded,
        };
        let pack = |source: &[u8], resources: Resources| Ok((packing::pack(source, &resources)?, resources.finish()));
        let Some((glb, LoadedModel { files, warnings: of_packing, .. })) = self.with_gltf(path, pack)? else {
            let loaded = loaded?;
            let glb = encode_glb(&loaded).map_err(|error| error.cause.at(path))?;
            let LoadedModel { files, mut warnings, rig, .. } = loaded;
            let lost = Warning::new(Problem::NotConverted, path, "its animations; the model is written at rest");
            warnings.extend((!rig.animations().is_empty()).then_some(lost));
            return Ok(Converted { glb, files, warnings });
        };
        let mut warnings = loaded.map(|loaded| loaded.warnings).unwrap_or_default();
        let is_about_drawing = |problem| matches!(problem, Problem::Unsupported | Problem::MissingTexture);
        warnings.retain(|own| {
            !is_about_drawing(own.problem) && of_packing.iter().all(|other| other.problem != own.problem)
        });
        warnings.extend(of_packing);
        Ok(Converted { glb, files, warnings })
    }
}

/// Writes [`encode_glb`]'s file. If that fails, a file that was there stays as it was.
pub fn write_glb(path: impl AsRef<Path>, model: &LoadedModel) -> Result<(), Error> {
    let path = path.as_ref();
    write_atomically(path, &encode_glb(model).map_err(|error| error.cause.at(path))?)
}

/// A GLB file of a model, with its textures, lights and cameras, which [`load_model`](crate::load_model) reads back as
/// a model that looks the same.
///
/// The model is turned so that its `up` is glTF's +Y. Other programs see the nearest metallic-roughness materials; the
/// Blinn-Phong ones are kept in their `extras`. Shaders, and which edges were a polygon's, are not kept. To keep all of
/// a glTF file, use [`Disk::convert_model`].
pub fn encode_glb(model: &LoadedModel) -> Result<Vec<u8>, Error> {
    let claim = memory::claim(bytes_to_encode(model), "the GLB file")?;
    let mut file = Builder::default();
    let materials = materials::add(&mut file, model)?;
    let mut nodes = meshes::add(&mut file, &model.model.parts, &materials);
    nodes.extend(lights_and_cameras::add(&mut file, model));
    let turn = DQuat::from_rotation_arc(model.up.as_dvec3().normalize_or(DVec3::Y), DVec3::Y);
    let children: Vec<usize> = nodes.into_iter().map(|node| file.add("nodes", node)).collect();
    let mut root = node(DAffine3::from_quat(turn) * DAffine3::from_translation(model.origin));
    if !children.is_empty() {
        root["children"] = json!(children);
    }
    let root = file.add("nodes", root);
    file.add("scenes", json!({ "nodes": [root] }));
    drop(claim);
    Ok(file.finish()?)
}

/// About how much memory the document and its buffer take.
fn bytes_to_encode(model: &LoadedModel) -> usize {
    /// A texture's texels, its PNG file, and that file in the buffer.
    const TEXEL: usize = 10;
    const VERTEX: usize = 64;
    const PRIMITIVE: usize = 24;
    /// A node and a mesh, as JSON values.
    const PART: usize = 2048;
    let parts = &model.model.parts;
    let texels = model.textures().into_iter().map(|(texture, _)| texture.size().element_product() as usize * TEXEL);
    let meshes = distinct(parts.iter().map(|part| &part.mesh)).into_iter();
    let meshes = meshes.map(|mesh| mesh.positions().len() * VERTEX + mesh.primitive_count() * PRIMITIVE);
    texels.chain(meshes).sum::<usize>() + parts.len() * PART
}
