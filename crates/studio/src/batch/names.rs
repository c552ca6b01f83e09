//! What `{model}` stands for: the shortest name that tells an input from all the others.
//!
//! A name starts as the path below the folder that was walked, without its ending. Equal names from different folders
//! gain one more folder, and those in one folder get their endings back. Many file systems ignore case, so
//! names that differ only by case are numbered.

use std::{
    collections::HashMap,
    ffi::OsStr,
    path::{Component, Path, PathBuf},
};

pub(super) struct Name {
    path: PathBuf,
    /// How many of the path's last components are used.
    depth: usize,
    has_ending: bool,
    number: usize,
}

impl Name {
    pub(super) fn new(path: PathBuf, depth: usize) -> Self {
        // The stem of `...obj` would climb out of the output's folder.
        let has_ending = path.file_stem().is_some_and(|stem| stem == "." || stem == "..");
        Self { path, depth: depth.max(1), has_ending, number: 0 }
    }

    fn text(&self) -> PathBuf {
        let parts = plain_parts(&self.path);
        let mut text: PathBuf = parts[parts.len().saturating_sub(self.depth)..].iter().collect();
        if !self.has_ending {
            text.set_extension("");
        }
        if self.number > 0 {
            text.as_mut_os_string().push(format!("~{}", self.number));
        }
        text
    }

    fn folder_key(&self) -> Vec<u8> {
        without_case(&plain_parts(self.path.parent().unwrap_or(&self.path)).iter().collect::<PathBuf>())
    }
}

pub(super) fn made_distinct(mut names: Vec<Name>) -> Vec<PathBuf> {
    loop {
        let contests = groups(0..names.len(), |index| without_case(&names[index].text()));
        if contests.len() == names.len() {
            return names.iter().map(Name::text).collect();
        }
        for rivals in contests.into_iter().filter(|rivals| rivals.len() > 1) {
            let folders = groups(rivals.into_iter(), |index| names[index].folder_key());
            let has_other_folders = folders.len() > 1;
            for (rank, index) in folders.into_iter().flat_map(|folder| folder.into_iter().enumerate()) {
                let name = &mut names[index];
                if has_other_folders {
                    name.depth += 1;
                } else if name.has_ending {
                    name.number += rank;
                } else {
                    name.has_ending = true;
                }
            }
        }
    }
}

/// The indices that share each key, in their order.
fn groups(indices: impl Iterator<Item = usize>, key: impl Fn(usize) -> Vec<u8>) -> Vec<Vec<usize>> {
    let mut groups: HashMap<_, Vec<usize>> = HashMap::new();
    indices.for_each(|index| groups.entry(key(index)).or_default().push(index));
    groups.into_values().collect()
}

/// A path's folders and file, with no root, drive or dots.
fn plain_parts(path: &Path) -> Vec<&OsStr> {
    path.components().filter(|part| matches!(part, Component::Normal(_))).map(Component::as_os_str).collect()
}

fn without_case(path: &Path) -> Vec<u8> {
    let bytes = || path.as_os_str().as_encoded_bytes().to_ascii_lowercase();
    path.to_str().map_or_else(bytes, |text| text.to_lowercase().into_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rivals_gain_only_what_tells_them_apart() {
        let cases = [
            ("/in/lone.obj", "lone"),
            ("/in/part.obj", "part.obj"),
            ("/in/part.stl", "part.stl"),
            ("/in/a/x/chair.obj", "a/x/chair"),
            ("/in/b/x/chair.obj", "b/x/chair"),
            ("/in/Cup.obj", "Cup.obj"),
            ("/in/cup.obj", "cup.obj~1"),
            ("/in/...obj", "...obj"),
        ];
        let names = made_distinct(cases.iter().map(|(path, _)| Name::new(path.into(), 1)).collect());
        assert_eq!(names, cases.map(|(_, expected)| Path::new(expected)));
    }
}
