//! Model files.
//!
//! Each format's reader turns its file into [`RawMesh`]es, which [`assembly`] mends and builds.
//! A [`Reading`] goes along with it, to find the files that the model names and to gather its problems.
//! A format with nodes, skins or animations hands those over as [`rigging`] describes.

mod access;
mod assembly;
mod back_to_back;
mod ears;
mod geometry;
pub(crate) mod gltf;
pub(crate) mod loaded;
mod named;
mod obj;
mod ply;
mod polygon;
mod reading;
mod resolver;
mod rigging;
mod statements;
mod stl;

use std::path::Path;

use access::FileKind;
use geometry::{RawMesh, RawVertices};
pub use loaded::LoadedModel;
use reading::Reading;
pub use resolver::{Disk, Resolver};

use crate::{Cause, Error, Place, Problem, Warning, files, texture::SharedImages};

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
/// What can be drawn is loaded, and what cannot is listed in [`LoadedModel::warnings`]. The model reads only the
/// files that came with it; [`Disk::allowing`] lets it read more.
pub fn load_model(path: impl AsRef<Path>) -> Result<LoadedModel, Error> {
    Disk::default().load_model(path)
}

impl Disk {
    /// [`load_model`], with the folders that this disk allows.
    pub fn load_model(&self, path: impl AsRef<Path>) -> Result<LoadedModel, Error> {
        self.load_sharing(path.as_ref(), &SharedImages::default())
    }

    pub(crate) fn load_sharing(&self, path: &Path, images: &SharedImages) -> Result<LoadedModel, Error> {
        let mut reading = Reading::new(path, None, self);
        reading.images = images.clone();
        read(reading)
    }
}

/// [`load_model`] for a model that is in memory. The ending of `name` gives its format, and the files that it names,
/// such as textures, are asked of `resolver`, starting from the folder of `name`. No file on the disk is read.
pub fn load_model_from(name: impl AsRef<Path>, bytes: &[u8], resolver: &dyn Resolver) -> Result<LoadedModel, Error> {
    read(Reading::new(name.as_ref(), Some(bytes), resolver))
}

fn read(reading: Reading) -> Result<LoadedModel, Error> {
    let path = reading.path;
    let unknown = || Cause::invalid("a model's name must end in .obj, .stl, .ply, .gltf or .glb").at(path);
    // A reader's errors are all in the model's own file, so they are given its name here.
    let in_file = |error: Error| error.cause.at(Place { line: error.place.line, ..path.into() });
    let loaded = reader_for(path).ok_or_else(unknown)?(&reading);
    let loaded = reading.check_memory().map_err(Error::from).and(loaded).map_err(in_file)?;
    let loaded = reading.finish(loaded);
    if !loaded.model.parts.is_empty() {
        return Ok(loaded);
    }
    let warning = |problem| loaded.warnings.iter().find(|warning| warning.problem == problem);
    Err(match warning(Problem::CutShort).or(warning(Problem::DroppedElement)) {
        Some(Warning { problem: Problem::CutShort, example, .. }) => {
            Cause::Invalid(format!("the file is cut short before anything can be drawn: {example}")).at(path)
        }
        Some(Warning { place, example, .. }) => {
            Cause::Invalid(format!("every face, line and point is broken: {example}")).at(place.clone())
        }
        None => Cause::Empty.at(path),
    })
}
