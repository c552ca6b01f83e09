//! The scenes and models that a job draws, with folders walked.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use rastile_formats::{Cause, is_model};
use walkdir::{DirEntry, WalkDir};

use super::names::{self, Name};
use crate::{Error, scene_file::SceneFile};

/// A model or a scene file for a job to draw.
#[derive(Clone, Debug)]
pub struct Input {
    /// Its file. `None` is the built-in demo.
    pub path: Option<PathBuf>,
    /// What `{model}` stands for in the names of its outputs.
    pub name: PathBuf,
    /// Why this part of a folder could not be walked.
    fault: Option<String>,
}

impl Input {
    /// The built-in demo.
    pub fn demo() -> Self {
        Self { path: None, name: "demo".into(), fault: None }
    }

    /// The files among `paths`, and the models at any depth under the folders among them. Each is listed once, in an
    /// order that is the same on every machine, with the shortest name that tells it from the others.
    ///
    /// It is an error if there is none. A file that is missing or unreadable fails when its turn comes.
    pub fn find(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<Vec<Self>, Error> {
        let paths: Vec<PathBuf> = paths.into_iter().map(Into::into).collect();
        let (mut inputs, mut names) = (Vec::new(), Vec::new());
        let mut seen = HashSet::new();
        for given in &paths {
            let (folder, found) = if given.is_dir() {
                (given.as_path(), walk(given).collect())
            } else {
                (given.parent().unwrap_or(given), vec![(given.clone(), None)])
            };
            let real_folder = Path::new(".").join(folder).canonicalize().unwrap_or_else(|_| folder.to_owned());
            for (path, fault) in found {
                let within = path.strip_prefix(folder).unwrap_or(&path);
                if seen.insert(real_folder.join(within)) {
                    names.push(Name::new(real_folder.join(within), within.components().count()));
                    inputs.push((path, fault));
                }
            }
        }
        if inputs.is_empty() {
            let folders = paths.iter().map(|folder| folder.display().to_string()).collect::<Vec<_>>().join(", ");
            return Err(Cause::invalid("no models (.obj, .stl, .ply, .gltf, .glb) are there")
                .at(Path::new(&folders))
                .into());
        }
        let named = inputs.into_iter().zip(names::made_distinct(names));
        Ok(named.map(|((path, fault), name)| Self { path: Some(path), name, fault }).collect())
    }

    pub(super) fn open(&self) -> Result<SceneFile, rastile_formats::Error> {
        let open = || self.path.as_ref().map_or_else(|| Ok(SceneFile::demo()), SceneFile::open);
        self.fault.as_ref().map_or_else(open, |fault| Err(Cause::invalid(fault).into()))
    }

    /// What messages call it.
    pub(super) fn label(&self) -> &Path {
        self.path.as_deref().unwrap_or(&self.name)
    }

    /// An error that names this input.
    pub(super) fn error(&self, error: impl Into<Error>) -> Error {
        Error::InInput(self.label().to_owned(), Box::new(error.into()))
    }
}

/// The models under a folder, and the places that cannot be read. Hidden files and links to folders are passed over.
fn walk(folder: &Path) -> impl Iterator<Item = (PathBuf, Option<String>)> {
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown).filter_map(move |entry| match entry {
        Ok(entry) => (!entry.file_type().is_dir() && is_model(entry.path())).then(|| (entry.into_path(), None)),
        Err(error) => Some((error.path().unwrap_or(folder).to_owned(), Some(error.to_string()))),
    })
}
