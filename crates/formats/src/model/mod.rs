//! Model files.
//!
//! [`unpacking`] finds a model within its archives, and [`mod@format`] tells what it is.
//! Each format's reader turns its file into [`RawMesh`]es, which [`assembly`] mends and builds.
//! A [`Reading`] goes along with it, to find the files that the model names and to gather its problems.
//! A format with nodes, skins or animations hands those over as [`rigging`] describes.

mod access;
#[cfg(feature = "zip")]
mod archive;
mod assembly;
mod back_to_back;
#[cfg(feature = "collada")]
mod collada;
mod ears;
#[cfg(any(feature = "3mf", feature = "collada", feature = "fbx", feature = "off"))]
mod faces;
#[cfg(feature = "fbx")]
mod fbx;
mod format;
mod geometry;
pub(crate) mod gltf;
#[cfg(any(feature = "3mf", feature = "collada"))]
mod groups;
pub(crate) mod loaded;
mod maps;
mod named;
mod obj;
#[cfg(feature = "off")]
mod off;
mod ply;
mod polygon;
mod reading;
mod resolver;
mod rigging;
mod statements;
mod stl;
mod tangents;
mod text;
#[cfg(feature = "3mf")]
mod three_mf;
mod unpacking;
#[cfg(any(feature = "3mf", feature = "collada"))]
mod xml;
#[cfg(feature = "xyz")]
mod xyz;

use std::path::Path;

use access::FileKind;
use format::Format;
pub use format::{is_foreign_model, model_endings};
use geometry::{RawMesh, RawVertices};
pub use loaded::LoadedModel;
use reading::Reading;
pub use resolver::{Disk, Resolver};

use crate::{Cause, Error, Problem, Warning, texture::SharedImages};

type Reader = fn(&Reading) -> Result<LoadedModel, Error>;

const READERS: &[(Format, Reader)] = &[
    (Format::Gltf, gltf::read),
    (Format::Obj, obj::read),
    (Format::Ply, ply::read),
    (Format::Stl, stl::read),
    #[cfg(feature = "3mf")]
    (Format::ThreeMf, three_mf::read),
    #[cfg(feature = "collada")]
    (Format::Collada, collada::read),
    #[cfg(feature = "fbx")]
    (Format::Fbx, fbx::read),
    #[cfg(feature = "off")]
    (Format::Off, off::read),
    #[cfg(feature = "xyz")]
    (Format::Xyz, xyz::read),
];

/// Whether a file's name ends as a model's does, in either case. A ZIP file on the disk must also list a model.
///
/// It is for choosing among the files of a folder. [`load_model`] also recognises a model by its content.
pub fn is_model(path: impl AsRef<Path>) -> bool {
    match Format::of_name(path.as_ref()) {
        #[cfg(feature = "zip")]
        Some(Format::Zip) => archive::may_hold_model(path.as_ref()),
        format => format.is_some(),
    }
}

/// Reads a model with its materials and textures, in parallel. Its content or its ending gives its format.
///
/// The file may be packed with gzip or ZIP. `things.zip/cup.stl` is one model in an archive, and `-` is standard input.
///
/// What can be drawn is loaded, and what cannot is listed in [`LoadedModel::warnings`]. The model reads only the
/// files that came with it; [`Disk::allowing`] lets it read more.
pub fn load_model(path: impl AsRef<Path>) -> Result<LoadedModel, Error> {
    Disk::default().load_model(path)
}

impl Disk {
    /// [`load_model`], with the folders that this disk allows.
    pub fn load_model(&self, path: impl AsRef<Path>) -> Result<LoadedModel, Error> {
        self.load_sharing(path.as_ref(), None, &SharedImages::default())
    }

    pub(crate) fn load_sharing(
        &self,
        path: &Path,
        variant: Option<&str>,
        images: &SharedImages,
    ) -> Result<LoadedModel, Error> {
        unpacking::on_disk(path, self, images, &|format, mut reading| {
            reading.variant = variant.map(String::from);
            read(format, reading)
        })
    }

    /// Does `work` on the bytes of a model and the files that it names, if the model is glTF.
    pub(crate) fn with_gltf<T>(
        &self,
        path: &Path,
        work: impl Fn(&[u8], gltf::Resources) -> Result<T, Cause>,
    ) -> Result<Option<T>, Error> {
        let if_gltf = |format, reading: Reading| {
            let bytes = (format == Format::Gltf).then(|| reading.bytes()).transpose()?;
            Ok(bytes.map(|bytes| work(&bytes, gltf::Resources(reading))).transpose()?)
        };
        unpacking::on_disk(path, self, &SharedImages::default(), &if_gltf)
    }
}

/// [`load_model`] for a model that is in memory. The files that it names, such as textures, are
/// asked of `resolver`, starting from the folder of `name`. No file on the disk is read.
pub fn load_model_from(name: impl AsRef<Path>, bytes: &[u8], resolver: &dyn Resolver) -> Result<LoadedModel, Error> {
    unpacking::unpacked(Reading::new(name.as_ref(), Some(bytes), resolver), 0, &read)
}

fn read(format: Format, reading: Reading) -> Result<LoadedModel, Error> {
    let path = reading.path;
    reading.begin();
    let reader = READERS.iter().find(|&&(own, _)| own == format);
    let loaded = reader.ok_or_else(|| Cause::Unsupported("this format".into()))?.1(&reading);
    let loaded = reading.check_memory().map_err(Error::from).and(loaded)?;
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
