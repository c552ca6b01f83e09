//! The files that a document names, for a caller that wants them as they are.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    FileKind, LoadedModel, Reading,
    buffers::{Resource, resolve},
};
use crate::{Problem, texture::Image};

/// Follows the URIs of one glTF file, under the same rules as its reader.
pub(crate) struct Resources<'a>(pub(in crate::model) Reading<'a>);

impl Resources<'_> {
    /// The bytes of a file that was found.
    pub(crate) fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.resolver.read(path)
    }

    /// What is equal for all the paths to one file.
    pub(crate) fn identity(&self, path: &Path) -> PathBuf {
        self.0.identity(path)
    }

    /// The texels of a file that was found, or a warning.
    pub(crate) fn decode(&self, path: &Path) -> Option<Arc<Image>> {
        self.0.image(path)
    }

    pub(crate) fn buffer(&self, uri: &str) -> Result<Resource, String> {
        resolve(uri, FileKind::Buffer, &self.0)
    }

    pub(crate) fn image(&self, uri: &str) -> Result<Resource, String> {
        resolve(uri, FileKind::Image, &self.0)
    }

    pub(crate) fn warn(&self, problem: Problem, example: String) {
        self.0.warn(problem, 1, example);
    }

    /// A model that has only the files that were named, and the warnings.
    pub(crate) fn finish(self) -> LoadedModel {
        self.0.finish(LoadedModel::default())
    }
}
