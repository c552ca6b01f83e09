//! Finding the files that a model names, on the disk or in memory, by the names that they had on the exporter's
//! machine.
//!
//! `C:\Art\Maps\Wall.PNG` is tried as it stands, then as `Art/Maps/Wall.PNG`, `Maps/Wall.PNG` and `Wall.PNG` beside
//! the model, and last in a folder of textures. Case never matters.

use std::{
    collections::HashMap,
    ffi::{OsStr, OsString},
    io,
    path::{Path, PathBuf},
};

use bstr::ByteSlice;
use parking_lot::Mutex;

use crate::files;

/// Where model sites put the textures that a model names without a folder.
const TEXTURE_FOLDER: &[u8] = b"textures";

/// No real path is deeper, and trying every tail of one takes quadratic time.
const MOST_STEPS: usize = 64;

/// Gives [`load_model_from`](crate::load_model_from) the files that a model names: an archive's, for example.
///
/// A `HashMap` from paths to contents is a resolver.
pub trait Resolver: Sync {
    /// The path of the file `name` in `folder`, if there is one. It should match whatever the case of `name`.
    fn find(&self, folder: &Path, name: &Path) -> Option<PathBuf>;

    /// The contents of a file that was [found](Self::find).
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// A path with its links and dots resolved, to tell whether a file lies outside the model's folder.
    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        Some(files::without_dots(path))
    }
}

impl Resolver for HashMap<PathBuf, Vec<u8>> {
    fn find(&self, folder: &Path, name: &Path) -> Option<PathBuf> {
        let exact = files::without_dots(&folder.join(name));
        let folded = lower_case(exact.as_ref());
        let in_any_case = || self.keys().filter(|path| lower_case(path.as_ref()) == folded).min().cloned();
        self.contains_key(&exact).then_some(exact).or_else(in_any_case)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
    }
}

/// The file system. It remembers the folders that it has listed, so that many wrong names cost one listing.
#[derive(Default)]
pub(super) struct Disk {
    /// For each folder, its entries by their names in lower case.
    listings: Mutex<HashMap<PathBuf, HashMap<String, OsString>>>,
}

impl Resolver for Disk {
    fn find(&self, folder: &Path, name: &Path) -> Option<PathBuf> {
        let walk = || name.iter().try_fold(folder.to_owned(), |folder, step| self.entry(&folder, step));
        let in_any_case = || name.is_relative().then(walk)?.filter(|path| path.is_file());
        Some(folder.join(name)).filter(|path| path.is_file()).or_else(in_any_case)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        files::read(path)
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok()
    }
}

impl Disk {
    fn entry(&self, folder: &Path, name: &OsStr) -> Option<PathBuf> {
        let exact = folder.join(name);
        if exact.exists() {
            return Some(exact);
        }
        let mut listings = self.listings.lock();
        let listing = listings.entry(folder.to_owned()).or_insert_with(|| {
            let mut names: Vec<OsString> =
                folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
            names.sort_unstable();
            names.into_iter().map(|name| (lower_case(&name), name)).collect()
        });
        listing.get(&lower_case(name)).map(|name| folder.join(name))
    }
}

/// The paths that `name` may mean, from the likeliest to the least likely.
pub(super) fn candidates(name: &[u8]) -> Vec<PathBuf> {
    let steps: Vec<&[u8]> = name.split(|byte| b"/\\".contains(byte)).filter(|step| !step.is_empty()).collect();
    let Some(&file_name) = steps.last().filter(|_| steps.len() <= MOST_STEPS) else { return Vec::new() };
    let path_of = |steps: &[&[u8]]| steps.iter().map(|step| step.to_path_lossy()).collect::<PathBuf>();
    // Two slashes begin a path on a network, which is never followed.
    let is_on_network = matches!(name, [b'/' | b'\\', b'/' | b'\\', ..]);
    let as_written = (!is_on_network).then(|| name.to_path_lossy().into_owned());
    let tails = (0..steps.len()).map(|first| path_of(&steps[first..]));
    as_written.into_iter().chain(tails).chain([path_of(&[TEXTURE_FOLDER, file_name])]).collect()
}

fn lower_case(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}
