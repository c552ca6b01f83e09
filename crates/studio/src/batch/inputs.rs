//! The scenes and models that a job draws, with folders walked.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use rastile_formats::{Cause, files::ending, is_foreign_model, is_model, model_endings};
use walkdir::{DirEntry, WalkDir};

use super::names::{self, Name};
use crate::{Error, scene_file::SceneFile, text::grouped};

/// The models and scenes of a job, in the order in which they are reported.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// What is drawn.
    pub list: Vec<Input>,
    /// The models in the folders that rastile does not read.
    pub passed_over: PassedOver,
}

/// How many models of each ending, in lower case, were passed over. It displays as a sentence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PassedOver(pub BTreeMap<String, usize>);

impl std::fmt::Display for PassedOver {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let counts = self.0.iter().map(|(ending, &count)| format!("{} .{ending}", grouped(count as u64)));
        write!(formatter, "passed over in formats that are not read: {}", Vec::from_iter(counts).join(", "))
    }
}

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

impl Inputs {
    /// The built-in demo alone.
    pub fn demo() -> Self {
        Self { list: vec![Input { path: None, name: "demo".into(), fault: None }], ..Self::default() }
    }

    /// The files among `paths`, and the models at any depth under the folders among them. Each is listed once, in an
    /// order that is the same on every machine, with the shortest name that tells it from the others.
    ///
    /// It is an error if there is none. A file that is missing or unreadable fails when its turn comes.
    pub fn find(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<Self, Error> {
        let paths: Vec<PathBuf> = paths.into_iter().map(Into::into).collect();
        let (mut inputs, mut names) = (Vec::new(), Vec::new());
        let mut seen = HashSet::new();
        let mut passed_over = PassedOver::default();
        for given in &paths {
            let (folder, found) = if given.is_dir() {
                (given.as_path(), walk(given).collect())
            } else {
                (given.parent().unwrap_or(given), vec![(given.clone(), None)])
            };
            let real_folder = Path::new(".").join(folder).canonicalize().unwrap_or_else(|_| folder.to_owned());
            for (path, fault) in found {
                let within = path.strip_prefix(folder).unwrap_or(&path);
                if !seen.insert(real_folder.join(within)) {
                    continue;
                } else if path == *given || fault.is_some() || is_model(&path) {
                    names.push(Name::new(real_folder.join(within), within.components().count()));
                    inputs.push((path, fault));
                } else {
                    *passed_over.0.entry(ending(&path)).or_default() += 1;
                }
            }
        }
        if inputs.is_empty() {
            let folders = paths.iter().map(|folder| folder.display().to_string()).collect::<Vec<_>>().join(", ");
            let others = if passed_over.0.is_empty() { String::new() } else { format!("; {passed_over}") };
            let cause = Cause::Invalid(format!("no models ({}) are there{others}", model_endings()));
            return Err(cause.at(Path::new(&folders)).into());
        }
        let named = inputs.into_iter().zip(names::made_distinct(names));
        let list = named.map(|((path, fault), name)| Input { path: Some(path), name, fault }).collect();
        Ok(Self { list, passed_over })
    }
}

impl Input {
    /// Whether it is a model, and not a scene.
    pub(super) fn is_bare_model(&self) -> bool {
        self.path.as_ref().is_some_and(|path| ending(path) != "toml")
    }

    pub(super) fn open(&self) -> Result<SceneFile, rastile_formats::Error> {
        let open = || self.path.as_ref().map_or_else(|| Ok(SceneFile::demo()), SceneFile::open);
        self.fault.as_ref().map_or_else(open, |fault| Err(Cause::invalid(fault).into()))
    }

    /// What messages call it.
    pub(super) fn label(&self) -> &Path {
        self.path.as_deref().unwrap_or(&self.name)
    }

    /// `error` with this input's name, unless it begins with that already.
    pub(super) fn error(&self, error: Error) -> Error {
        let file = match &error {
            Error::File(error) => error.place.file.as_deref(),
            Error::Strict(warning) => warning.place.file.as_deref(),
            _ => None,
        };
        if file == Some(self.label()) { error } else { Error::InInput(self.label().to_owned(), Box::new(error)) }
    }
}

/// The models of any format under a folder, and the places that cannot be read. Hidden files and links to folders are passed over.
fn walk(folder: &Path) -> impl Iterator<Item = (PathBuf, Option<String>)> {
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let is_listed = |path: &Path| is_model(path) || is_foreign_model(path);
    WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown).filter_map(move |entry| match entry {
        Ok(entry) => (!entry.file_type().is_dir() && is_listed(entry.path())).then(|| (entry.into_path(), None)),
        Err(error) => Some((error.path().unwrap_or(folder).to_owned(), Some(error.to_string()))),
    })
}
