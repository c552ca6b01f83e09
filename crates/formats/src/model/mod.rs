//! Model files.
//!
//! Each format's reader turns its file into [`Geometry`](geometry::Geometry), which mends what it can and builds the
//! meshes. A [`Reading`] goes along with it, to find the files that the model names and to gather its problems.

mod geometry;
pub(crate) mod gltf;
pub(crate) mod inventory;
mod obj;
mod ply;
mod polygon;
mod reading;
mod search;
mod statements;
mod stl;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use glam::{DVec3, Vec3};
pub use inventory::Names;
use rastile_scene::{Camera, Light, Material, Mesh, Model, Part};
use reading::Reading;

use crate::{Cause, Error, Problem, Warning, files};

/// A model, and what else its file holds.
#[derive(Clone, Debug)]
pub struct LoadedModel {
    /// The meshes and materials.
    pub model: Model,
    /// The format's upward direction: +Z for STL, and +Y for the others.
    pub up: Vec3,
    /// What was subtracted from every position because the model lies far away for its size. Usually zero.
    pub origin: DVec3,
    /// The file's own lights, in the model's space.
    pub lights: Vec<Light>,
    /// The file's own cameras, in the model's space.
    pub cameras: Vec<Camera>,
    /// The model's own file, and then every file that it names, whether that is drawn or not.
    pub files: Vec<PathBuf>,
    /// Where the files that it names but lacks would be found, if they were supplied.
    pub missing_files: Vec<PathBuf>,
    /// What [`materials`](Self::materials) and [`textures`](Self::textures) call things.
    pub names: Names,
    /// One for each kind of problem. A clean file has none.
    pub warnings: Vec<Warning>,
}

impl From<Model> for LoadedModel {
    /// A model with Y up that comes from no file.
    fn from(model: Model) -> Self {
        let (lights, cameras, files, missing_files, names, warnings) = Default::default();
        Self { model, up: Vec3::Y, origin: DVec3::ZERO, lights, cameras, files, missing_files, names, warnings }
    }
}

impl LoadedModel {
    fn new(parts: Vec<Part>, origin: DVec3) -> Self {
        Self { origin, ..Model { parts }.into() }
    }
}

/// A mesh that has no material is light grey, or shows its vertices' colours as they are.
fn part(mesh: Mesh, material: Option<Arc<Material>>) -> Part {
    static GREY: LazyLock<Arc<Material>> = LazyLock::new(Arc::default);
    static WHITE: LazyLock<Arc<Material>> = LazyLock::new(|| Arc::new(Material::matt(Vec3::ONE)));
    let material = material.unwrap_or_else(|| Arc::clone(if mesh.colors().is_some() { &WHITE } else { &GREY }));
    Part::new(mesh, material)
}

type Reader = fn(&Reading) -> Result<LoadedModel, Error>;

fn reader_for(path: &Path) -> Option<Reader> {
    match files::ending(path).as_str() {
        "obj" => Some(obj::read),
        "stl" => Some(stl::read),
        "ply" => Some(ply::read),
        "gltf" | "glb" => Some(gltf::read),
        _ => None,
    }
}

/// Whether a file's name ends in `.obj`, `.stl`, `.ply`, `.gltf` or `.glb`, in either case.
pub fn is_model(path: impl AsRef<Path>) -> bool {
    reader_for(path.as_ref()).is_some()
}

/// Reads a model in the format that its ending names, with its materials and textures, in parallel.
///
/// What can be drawn is loaded, and what cannot is listed in [`LoadedModel::warnings`].
pub fn load_model(path: impl AsRef<Path>) -> Result<LoadedModel, Error> {
    let path = path.as_ref();
    let unknown = || Cause::invalid("a model's name must end in .obj, .stl, .ply, .gltf or .glb").at(path);
    let reading = Reading::new(path);
    let loaded = reader_for(path).ok_or_else(unknown)?(&reading)?;
    let loaded = reading.finish(loaded);
    if !loaded.model.parts.is_empty() {
        return Ok(loaded);
    }
    Err(match loaded.warnings.iter().find(|warning| warning.problem == Problem::DroppedElement) {
        Some(Warning { place, example, .. }) => {
            Cause::Invalid(format!("every face, line and point is broken: {example}")).at(place.clone())
        }
        None => Cause::Empty.at(path),
    })
}
