//! The scenes and models that the command line names, with folders walked.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use rastile::formats::is_model;
use walkdir::{DirEntry, WalkDir};

use super::names::{self, Name};

pub(super) struct Input {
    /// `None` is the demo.
    pub(super) path: Option<PathBuf>,
    /// What `{model}` stands for. No two inputs share one.
    pub(super) name: PathBuf,
    /// Why this part of a folder could not be walked.
    pub(super) fault: Option<String>,
}

impl Input {
    /// What messages call it.
    pub(super) fn label(&self) -> &Path {
        self.path.as_deref().unwrap_or(&self.name)
    }
}

/// Every input once, in an order that is the same on every machine.
pub(super) fn find(arguments: &[PathBuf]) -> Result<Vec<Input>> {
    if arguments.is_empty() {
        return Ok(vec![Input { path: None, name: "demo".into(), fault: None }]);
    }
    let (mut inputs, mut names, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for argument in arguments {
        let (folder, found) = if argument.is_dir() {
            (argument.as_path(), walk(argument).collect())
        } else {
            (argument.parent().unwrap_or(argument), vec![(argument.clone(), None)])
        };
        let real_folder = Path::new(".").join(folder).canonicalize().unwrap_or_else(|_| folder.to_owned());
        for (path, fault) in found {
            let within = path.strip_prefix(folder).unwrap_or(&path);
            let real = real_folder.join(within);
            if seen.insert(real.clone()) {
                names.push(Name::new(real, within.components().count()));
                inputs.push((path, fault));
            }
        }
    }
    let folders = || arguments.iter().map(|folder| folder.display().to_string()).collect::<Vec<_>>().join(", ");
    ensure!(!inputs.is_empty(), "{}: no models (.obj, .stl, .ply, .gltf, .glb) are there", folders());
    let named = inputs.into_iter().zip(names::made_distinct(names));
    Ok(named.map(|((path, fault), name)| Input { path: Some(path), name, fault }).collect())
}

/// The models under a folder, and the places that cannot be read. Hidden files and links to folders are passed over.
fn walk(folder: &Path) -> impl Iterator<Item = (PathBuf, Option<String>)> {
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown).filter_map(move |entry| match entry {
        Ok(entry) => (!entry.file_type().is_dir() && is_model(entry.path())).then(|| (entry.into_path(), None)),
        Err(error) => Some((error.path().unwrap_or(folder).to_owned(), Some(error.to_string()))),
    })
}
