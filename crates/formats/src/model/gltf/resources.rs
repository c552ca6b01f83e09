//! The files that a document names, for a caller that wants them as they are.

use std::path::Path;

use super::{
    FileKind, LoadedModel, Reading,
    buffers::{Resource, resolve},
};
use crate::{Problem, Resolver};

/// Follows the URIs of one glTF file, under the same rules as its reader.
pub(crate) struct Resources<'a>(Reading<'a>);

impl<'a> Resources<'a> {
    pub(crate) fn of(model: &'a Path, resolver: &'a dyn Resolver) -> Self {
        Self(Reading::new(model, None, resolver))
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
