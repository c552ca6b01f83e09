//! One model's loading: the files that it may read, and the problems met on the way.
//!
//! Models come from strangers. A path inside one leads only to a regular file, and out of the model's folder only to
//! an image or a material library.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use image::RgbaImage;
use parking_lot::Mutex;
use rastile_scene::{Material, Texture};

use super::{
    LoadedModel, Names,
    search::{Search, likely_places},
};
use crate::{Cause, Error, Place, Problem, error::quoted, files, texture, warning::Warnings};

/// What a model wants a file for.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Image,
    MaterialLibrary,
    Buffer,
}

impl Purpose {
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
    search: Search,
    named_files: Mutex<BTreeSet<PathBuf>>,
    missing_files: Mutex<BTreeSet<PathBuf>>,
    names: Mutex<Names>,
    warnings: Warnings,
}

impl<'a> Reading<'a> {
    pub(super) fn new(path: &'a Path) -> Self {
        let (search, named_files, missing_files, names, warnings) = Default::default();
        Self { path, search, named_files, missing_files, names, warnings }
    }

    /// An error in the model's own file.
    pub(super) fn error(&self, cause: Cause) -> Error {
        cause.at(self.path)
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
    pub(super) fn find(&self, name: &[u8], referrer: &Path, purpose: Purpose) -> Result<PathBuf, String> {
        let folders = [referrer, self.path].map(folder_of);
        let Some(found) = folders.into_iter().find_map(|folder| self.search.find(name, folder)) else {
            let places = folders.map(|folder| likely_places(name, folder));
            self.missing_files.lock().extend(places.into_iter().flatten());
            return Err(quoted(name));
        };
        // Links are resolved first, since one may lead anywhere.
        let [file, home] = [&found, folder_of(self.path)].map(Path::canonicalize);
        let is_allowed = |(file, home): (PathBuf, PathBuf)| {
            file.starts_with(home) || purpose.endings_allowed_outside().contains(&files::ending(&file).as_str())
        };
        if !file.ok().zip(home.ok()).is_some_and(is_allowed) {
            return Err(format!("{} lies outside the model's folder", quoted(name)));
        }
        self.named_files.lock().insert(found.clone());
        Ok(found)
    }

    /// The image in a file that was [found](Self::find), or a warning.
    pub(super) fn image(&self, path: &Path) -> Option<RgbaImage> {
        let warn = |error: Error| self.warn_at(Problem::BrokenTexture, path, error.cause.to_string());
        texture::read_image(path).map_err(warn).ok()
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
