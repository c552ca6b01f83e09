//! Finding the files that a model names, on the disk or in memory, by the names that they had on the exporter's
//! machine.
//!
//! `C:\Art\Maps\Wall.PNG` is tried as it stands, then as `Art/Maps/Wall.PNG`, `Maps/Wall.PNG` and `Wall.PNG` beside
//! the model, and last in the usual folders of textures. Case never matters.

use std::{
    collections::HashMap,
    ffi::{OsStr, OsString},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use bstr::ByteSlice;
use parking_lot::Mutex;

use crate::files;

/// Where model sites put the textures that a model names without a folder.
pub(super) const TEXTURE_FOLDERS: [&str; 6] = ["textures", "texture", "tex", "maps", "materials", "images"];

/// No real path is deeper, and trying every tail of one takes quadratic time.
const MOST_STEPS: usize = 64;

/// Gives [`load_model_from`](crate::load_model_from) the files that a model names: an archive's, for example.
///
/// A `HashMap` from paths to contents is a resolver, all of whose files a model may read.
pub trait Resolver: Sync {
    /// The path of the file `name` in `folder`, if there is one. It should match whatever the case of `name`.
    fn find(&self, folder: &Path, name: &Path) -> Option<PathBuf>;

    /// The contents of a file that was [found](Self::find).
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// A path with its links and dots resolved, to tell whether a file lies outside the model's folder.
    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        Some(files::without_dots(path))
    }

    /// Whether any model may read the file at a [real path](Self::real_path), even outside its own folder.
    fn allows(&self, _real_path: &Path) -> bool {
        false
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

    fn allows(&self, _: &Path) -> bool {
        true
    }
}

/// The file system, and what models may read of it. By default that is only the files that came with each.
///
/// It remembers the folders that it has listed, and its clones share them, so many wrong names cost one listing.
#[derive(Clone, Debug, Default)]
pub struct Disk {
    allowed_folders: Vec<PathBuf>,
    ignores_new_files: bool,
    listings: Arc<Mutex<HashMap<PathBuf, Listing>>>,
}

#[derive(Debug)]
struct Listing {
    stamp: files::Stamp,
    /// The folder's entries, by their names in lower case.
    names: HashMap<String, OsString>,
}

impl Listing {
    fn of(folder: &Path) -> Self {
        let stamp = files::stamp(folder);
        let mut names: Vec<_> =
            folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
        names.sort_unstable();
        Self { stamp, names: names.into_iter().map(|name| (lower_case(&name), name)).collect() }
    }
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

    fn allows(&self, real_path: &Path) -> bool {
        self.allowed_folders.iter().any(|folder| real_path.starts_with(folder))
    }
}

impl Disk {
    /// Lets every model read the files below `folders` too.
    pub fn allowing(folders: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let allowed_folders = folders.into_iter().map(|folder| files::real_path(folder.as_ref())).collect();
        Self { allowed_folders, ..Self::default() }
    }

    /// Lists no folder twice, even if it changes, as it does when a batch writes its pictures beside the models. A
    /// file that appears later is then found only if a model names it in the right case.
    #[must_use]
    pub fn listing_once(self) -> Self {
        Self { ignores_new_files: true, ..self }
    }

    fn entry(&self, folder: &Path, name: &OsStr) -> Option<PathBuf> {
        /// Bounds the memory of a run through a million folders.
        const MOST_LISTINGS: usize = 1 << 10;
        let exact = folder.join(name);
        if exact.exists() {
            return Some(exact);
        }
        let real_folder = folder.canonicalize().ok()?;
        let mut listings = self.listings.lock();
        let is_current = |listing: &Listing| self.ignores_new_files || listing.stamp == files::stamp(folder);
        if !listings.get(&real_folder).is_some_and(is_current) {
            if listings.len() >= 2 * MOST_LISTINGS {
                // A long listing is the dearest to make again.
                listings.retain(|_, listing| listing.names.len() > MOST_LISTINGS);
            }
            listings.insert(real_folder.clone(), Listing::of(folder));
        }
        listings[&real_folder].names.get(&lower_case(name)).map(|name| folder.join(name))
    }
}

/// The paths that `name` may mean, from the likeliest to the least likely.
pub(super) fn candidates(name: &[u8]) -> Vec<PathBuf> {
    let steps: Vec<&[u8]> = name.split(|byte| b"/\\".contains(byte)).filter(|step| !step.is_empty()).collect();
    if steps.is_empty() || steps.len() > MOST_STEPS {
        return Vec::new();
    }
    let path_of = |steps: &[&[u8]]| steps.iter().map(|step| step.to_path_lossy()).collect::<PathBuf>();
    // Two slashes begin a path on a network, which is never followed.
    let is_on_network = matches!(name, [b'/' | b'\\', b'/' | b'\\', ..]);
    let as_written = (!is_on_network).then(|| name.to_path_lossy().into_owned());
    let tails = (0..steps.len()).map(|first| path_of(&steps[first..]));
    as_written.into_iter().chain(tails).collect()
}

/// The paths of a file's name in the folders of textures: those in the model's folder, and then those beside it.
pub(super) fn among_textures(file_name: &Path) -> impl Iterator<Item = PathBuf> {
    ["", ".."]
        .into_iter()
        .flat_map(move |way| TEXTURE_FOLDERS.map(|folder| Path::new(way).join(folder).join(file_name)))
}

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn lower_case(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}
