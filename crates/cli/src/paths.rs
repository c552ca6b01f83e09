//! Telling whether two names mean one file, so that no command writes over what it reads.

use std::{
    collections::HashSet,
    path::{Component, Path, PathBuf},
};

/// Files that a run reads, by their [real paths](real_path).
pub(crate) struct InputFiles(HashSet<PathBuf>);

impl InputFiles {
    pub(crate) fn new<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        Self(files.into_iter().map(|file| real_path(file)).collect())
    }

    /// Refuses an output that is one of them under any name.
    pub(crate) fn check_output(&self, output: &Path) -> Result<(), ReplacesInput> {
        if !self.0.is_empty() && self.0.contains(&real_path(output)) {
            return Err(ReplacesInput(output.to_owned()));
        }
        Ok(())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{}: this output would replace an input, or a file that one names", .0.display())]
pub(crate) struct ReplacesInput(PathBuf);

/// The one name of a file that may not exist yet: absolute, with links and dots resolved.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let existing = path.ancestors().find_map(|part| Some((part.canonicalize().ok()?, path.strip_prefix(part).ok()?)));
    let (mut real, rest) = existing.unwrap_or((PathBuf::new(), &path));
    for part in rest.components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
        }
    }
    real
}
