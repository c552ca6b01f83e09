//! One model's loading: the files that it may read, and the problems met on the way.
//!
//! Models come from strangers. A path inside one leads only to a regular file, and out of the model's folder only to
//! an image or a material library.

use std::{
    borrow::Cow,
    collections::BTreeSet,
    io::{self, Read, Seek},
    path::{Path, PathBuf},
    sync::Arc,
};

use image::RgbaImage;
use parking_lot::Mutex;
use rastile_scene::{Material, Texture};

use super::{LoadedModel, Resolver, loaded::AssetNames, resolver};
use crate::{Cause, Place, Problem, error::quoted, files, texture, warning::Warnings};

/// The kind of file that a model asks for.
#[derive(Clone, Copy)]
pub(super) enum FileKind {
    Image,
    MaterialLibrary,
    Buffer,
}

impl FileKind {
    /// The endings of the files that may lie outside the model's folder.
    fn endings_allowed_outside(self) -> &'static [&'static str] {
        match self {
            Self::Image => &["png", "jpg", "jpeg", "bmp", "tga", "webp"],
            Self::MaterialLibrary => &["mtl"],
            Self::Buffer => &[],
        }
    }
}

/// The state that a model's reader shares between its threads.
pub(super) struct Reading<'a> {
    /// The model's own file.
    pub(super) path: &'a Path,
    /// That file's contents, if the caller has them in memory.
    bytes: Option<&'a [u8]>,
    pub(super) resolver: &'a dyn Resolver,
    named_files: Mutex<BTreeSet<PathBuf>>,
    missing_files: Mutex<BTreeSet<PathBuf>>,
    names: Mutex<AssetNames>,
    warnings: Warnings,
}

impl<'a> Reading<'a> {
    pub(super) fn new(path: &'a Path, bytes: Option<&'a [u8]>, resolver: &'a dyn Resolver) -> Self {
        let (named_files, missing_files, names, warnings) = Default::default();
        Self { path, bytes, resolver, named_files, missing_files, names, warnings }
    }

    /// The contents of the model's own file.
    pub(super) fn bytes(&self) -> Result<Cow<'a, [u8]>, Cause> {
        self.bytes.map_or_else(|| Ok(files::read(self.path)?.into()), |bytes| Ok(bytes.into()))
    }

    /// The length of the model's own file.
    pub(super) fn length(&self) -> io::Result<usize> {
        self.bytes.map_or_else(|| Ok(files::open(self.path)?.metadata()?.len() as usize), |bytes| Ok(bytes.len()))
    }

    /// Part of the model's own file, which must lie within its [length](Self::length). The rest is not read.
    pub(super) fn excerpt(&self, start: usize, length: usize) -> io::Result<Cow<'a, [u8]>> {
        if let Some(bytes) = self.bytes {
            return Ok(bytes[start..][..length].into());
        }
        let mut file = files::open(self.path)?;
        let mut bytes = vec![0; length];
        file.seek(io::SeekFrom::Start(start as u64))?;
        file.read_exact(&mut bytes).map(|()| bytes.into())
    }

    /// Notes a problem in the model's own file.
    pub(super) fn warn(&self, problem: Problem, count: usize, example: impl Into<String>) {
        self.warnings.add(problem, count, self.path.into(), example.into());
    }

    /// Notes a problem in any file.
    pub(super) fn warn_at(&self, problem: Problem, place: impl Into<Place>, example: impl Into<String>) {
        self.warnings.add(problem, 1, place.into(), example.into());
    }

    /// The file that `name` means in the file `referrer`, or why there is none that may be read.
    pub(super) fn find(&self, name: &[u8], referrer: &Path, kind: FileKind) -> Result<PathBuf, String> {
        let candidates = resolver::candidates(name);
        let folders = [referrer, self.path].map(folder_of);
        let find_in = |folder| candidates.iter().find_map(|name| self.resolver.find(folder, name));
        let Some(found) = folders.into_iter().find_map(find_in) else {
            // A user would supply the file under its whole name, or beside the model: the first and last candidates.
            let likely = candidates.iter().take(2).chain(candidates.iter().rev().take(2));
            let places = likely.flat_map(|name| folders.map(|folder| folder.join(name)));
            self.missing_files.lock().extend(places.filter(|place| self.resolver.real_path(place).is_none()));
            return Err(quoted(name));
        };
        // Links are resolved first, since one may lead anywhere.
        let [file, home] = [&found, folder_of(self.path)].map(|path| self.resolver.real_path(path));
        let is_allowed = |(file, home): (PathBuf, PathBuf)| {
            file.starts_with(home) || kind.endings_allowed_outside().contains(&files::ending(&file).as_str())
        };
        if !file.zip(home).is_some_and(is_allowed) {
            return Err(format!("{} lies outside the model's folder", quoted(name)));
        }
        self.named_files.lock().insert(found.clone());
        Ok(found)
    }

    /// The image in a file that was [found](Self::find), or a warning.
    pub(super) fn image(&self, path: &Path) -> Option<RgbaImage> {
        let image = self.resolver.read(path).map_err(Cause::Io).and_then(|bytes| texture::decode(&bytes, Some(path)));
        image.map_err(|cause| self.warn_at(Problem::BrokenTexture, path, cause.to_string())).ok()
    }

    /// Shares a material, and remembers what its file calls it.
    pub(super) fn named_material(&self, material: Material, name: String) -> Arc<Material> {
        let material = Arc::new(material);
        self.names.lock().materials.push((material.clone(), name));
        material
    }

    /// Shares a texture, and remembers where it came from.
    pub(super) fn named_texture(&self, texture: Texture, name: String) -> Arc<Texture> {
        let texture = Arc::new(texture);
        self.names.lock().textures.push((texture.clone(), name));
        texture
    }

    /// Shares a texture that was made from the image in a file, or warns that it could not be made.
    pub(super) fn texture(&self, made: Result<Texture, Cause>, path: &Path) -> Option<Arc<Texture>> {
        let texture = made.map_err(|cause| self.warn_at(Problem::BrokenTexture, path, cause.to_string())).ok()?;
        Some(self.named_texture(texture, path.display().to_string()))
    }

    /// Adds all that was gathered to the model.
    pub(super) fn finish(self, loaded: LoadedModel) -> LoadedModel {
        let files = std::iter::once(self.path.to_owned()).chain(self.named_files.into_inner());
        LoadedModel {
            files: files.collect(),
            missing_files: self.missing_files.into_inner().into_iter().collect(),
            names: self.names.into_inner(),
            warnings: self.warnings.into_list(),
            ..loaded
        }
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
