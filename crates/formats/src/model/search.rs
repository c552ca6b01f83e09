//! Finding a file by the name that it had on the exporter's machine.
//!
//! `C:\Art\Maps\Wall.PNG` is tried as it stands, then as `Art/Maps/Wall.PNG`, `Maps/Wall.PNG` and `Wall.PNG` beside
//! the model, and last in a folder of textures. Case never matters.

use std::{
    collections::HashMap,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use bstr::ByteSlice;
use parking_lot::Mutex;

/// Where model sites put the textures that a model names without a folder.
const TEXTURE_FOLDER: &[u8] = b"textures";

/// No real path is deeper, and trying every tail of one takes quadratic time.
const MOST_STEPS: usize = 64;

/// Remembers the folders that it has listed, so that many wrong names cost one listing.
#[derive(Default)]
pub(super) struct Search {
    /// For each folder, its entries by their names in lower case.
    listings: Mutex<HashMap<PathBuf, HashMap<String, OsString>>>,
}

impl Search {
    /// The regular file that `name` most likely means, seen from `folder`.
    pub(super) fn find(&self, name: &[u8], folder: &Path) -> Option<PathBuf> {
        let steps = steps_of(name);
        let file_name = *steps.last().filter(|_| steps.len() <= MOST_STEPS)?;
        as_written(name, folder)
            .filter(|path| path.is_file())
            .or_else(|| (0..steps.len()).find_map(|first| self.walk(folder, &steps[first..])))
            .or_else(|| self.walk(folder, &[TEXTURE_FOLDER, file_name]))
    }

    fn walk(&self, folder: &Path, steps: &[&[u8]]) -> Option<PathBuf> {
        let end = steps.iter().try_fold(folder.to_owned(), |folder, step| self.entry(&folder, &step.to_os_str_lossy()));
        end.filter(|path| path.is_file())
    }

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

/// Where a user would most likely put a file that was not [found](Search::find).
pub(super) fn likely_places(name: &[u8], folder: &Path) -> Vec<PathBuf> {
    let steps = steps_of(name);
    let Some(&file_name) = steps.last() else { return Vec::new() };
    let below = |steps: &[&[u8]]| folder.join(steps.iter().map(|step| step.to_path_lossy()).collect::<PathBuf>());
    let inside = [below(&steps), below(&[file_name]), below(&[TEXTURE_FOLDER, file_name])];
    as_written(name, folder).into_iter().chain(inside).filter(|place| !place.exists()).collect()
}

fn steps_of(name: &[u8]) -> Vec<&[u8]> {
    name.split(|byte| b"/\\".contains(byte)).filter(|step| !step.is_empty()).collect()
}

/// Two slashes begin a path on a network, which is never followed.
fn as_written(name: &[u8], folder: &Path) -> Option<PathBuf> {
    let is_on_network = matches!(name, [b'/' | b'\\', b'/' | b'\\', ..]);
    (!is_on_network).then(|| folder.join(name.to_path_lossy()))
}

fn lower_case(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}
