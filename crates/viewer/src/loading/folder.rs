//! The files that lie beside the one on show.

use std::{
    ffi::OsString,
    io,
    path::{Path, PathBuf},
};

use rastile_formats::{files::ending, is_model};

/// The files of a folder that can be stepped through. Hidden ones, such as the `._cow.obj` that macOS leaves, are not.
pub(crate) struct Folder {
    path: PathBuf,
    /// Most `.toml` files are not scenes, so they count only if the user began with one.
    includes_scenes: bool,
}

impl Folder {
    /// The folder of an input. The demo's is the current one.
    pub(crate) fn around(input: Option<&Path>) -> Self {
        let path = input.and_then(Path::parent).map(Path::to_owned).unwrap_or_default();
        Self { path, includes_scenes: input.is_some_and(|input| ending(input) == "toml") }
    }

    /// The first model in a folder, or else its first scene.
    pub(crate) fn first_in(path: &Path) -> io::Result<Option<PathBuf>> {
        let first = |includes_scenes| Self { path: path.to_owned(), includes_scenes }.neighbor(None, 1);
        first(false)?.map_or_else(|| first(true), |model| Ok(Some(model)))
    }

    /// The file that lies `places` after `current` in order of name, going round at the ends. The folder is read anew
    /// each time, and `current` need not be in it any more.
    pub(crate) fn neighbor(&self, current: Option<&Path>, places: isize) -> io::Result<Option<PathBuf>> {
        let entries = Path::new(".").join(&self.path).read_dir()?;
        let mut files: Vec<PathBuf> = entries
            .filter_map(|entry| Some(entry.ok()?.file_name()))
            .filter(|name| !name.as_encoded_bytes().starts_with(b"."))
            .map(|name| self.path.join(name))
            .filter(|path| (is_model(path) || self.includes_scenes && ending(path) == "toml") && path.is_file())
            .collect();
        files.sort_by_cached_key(|path| order(path));
        let index = match files.binary_search_by_key(&current.map(order).unwrap_or_default(), |path| order(path)) {
            Ok(index) => index as isize + places,
            Err(next) => next as isize + places - isize::from(places > 0),
        };
        Ok(index.checked_rem_euclid(files.len() as isize).map(|index| files.swap_remove(index as usize)))
    }
}

fn order(path: &Path) -> (OsString, OsString) {
    let name = path.file_name().unwrap_or_default();
    (name.to_ascii_lowercase(), name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_go_round_the_visible_models_in_order_of_name() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(Folder::first_in(folder.path()).unwrap(), None);
        for name in ["._a.obj", "a.obj", "B.OBJ", "c.obj", "c.mtl", "d.toml"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let step = |from: &str, places| {
            let from = folder.path().join(from);
            let next = Folder::around(Some(&from)).neighbor(Some(&from), places).unwrap().unwrap();
            next.file_name().unwrap().to_owned()
        };
        assert_eq!([step("a.obj", 1), step("a.obj", -1), step("c.obj", 1)], ["B.OBJ", "c.obj", "a.obj"]);
        assert_eq!([step("bygone.obj", 1), step("bygone.obj", -1)], ["c.obj", "B.OBJ"]);
        assert_eq!(step("d.toml", 4), "d.toml");
        assert_eq!(Folder::first_in(folder.path()).unwrap(), Some(folder.path().join("a.obj")));
    }
}
