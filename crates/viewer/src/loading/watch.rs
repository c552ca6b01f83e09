//! Notices when files change, by their times and lengths. Unlike notifications, that works on network drives, and
//! when an editor saves by renaming.

use std::{collections::BTreeMap, path::PathBuf};

use rastile_formats::files::{Stamp, stamp};

#[derive(Default)]
pub(super) struct Watch {
    stamps: BTreeMap<PathBuf, Stamp>,
    is_stale: bool,
}

impl Watch {
    /// Watches more files. Those that are watched already keep their stamps, so a change during a load is not missed.
    pub(super) fn add<'a>(&mut self, files: impl IntoIterator<Item = &'a PathBuf>) {
        for file in files {
            self.stamps.entry(file.clone()).or_insert_with(|| stamp(file));
        }
    }

    /// Whether a file has changed and then stayed as it is since the last call. One that is being written must wait.
    pub(super) fn has_settled_change(&mut self) -> bool {
        let mut is_changing = false;
        for (file, old) in &mut self.stamps {
            let new = stamp(file);
            is_changing |= std::mem::replace(old, new) != new;
        }
        std::mem::replace(&mut self.is_stale, is_changing) && !is_changing
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_reported_once_when_the_writing_has_stopped() {
        let folder = tempfile::tempdir().unwrap();
        let (file, mut watch) = (folder.path().join("model.obj"), Watch::default());
        watch.add([&file]);
        let mut look_after = |writing: Option<&str>| {
            writing.into_iter().for_each(|text| std::fs::write(&file, text).unwrap());
            watch.has_settled_change()
        };
        assert_eq!([None, Some("v"), Some("v 1"), None, None].map(&mut look_after), [false, false, false, true, false]);
    }
}
