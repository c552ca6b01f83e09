//! The rule for outputs: a run never changes a file that is read-only, that it reads, or that one of its inputs names.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    path::{Path, PathBuf},
};

use rastile_formats::{
    Cause, Disk,
    files::{check_writable, real_path},
};

use crate::Error;

/// Files that must stay as they are, known by their real paths so that links and dots do not disguise them.
#[derive(Default)]
pub struct OutputGuard(HashSet<PathBuf>);

impl OutputGuard {
    /// A guard over these files.
    pub fn new(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self(files.into_iter().map(|file| real_path(file.as_ref())).collect())
    }

    /// Whether an output is one of the files.
    pub fn covers(&self, output: &Path) -> bool {
        !self.0.is_empty() && self.0.contains(&real_path(output))
    }

    /// Refuses an output that is one of the files.
    pub fn check(&self, output: &Path) -> Result<(), Error> {
        if self.covers(output) { Err(Error::ReplacesInput(output.to_owned())) } else { Ok(()) }
    }
}

/// Checks all of a run's outputs before it loads its `inputs`. None may be a folder, another output, a read-only file,
/// an input, or a file that an input names. With `keeps_existing`, the run writes only the files that are missing.
pub fn check_outputs(
    disk: &Disk,
    inputs: &[&Path],
    outputs: impl Iterator<Item = PathBuf>,
    keeps_existing: bool,
) -> Result<(), Error> {
    let guard = OutputGuard::new(inputs);
    // Searching the inputs for names reads them all, so it waits until a file would be replaced.
    let mut named = None;
    // Hashes stand in for the outputs' names, of which a data set may have millions.
    let (mut claimed, hasher) = (HashSet::new(), RandomState::new());
    for output in outputs {
        let real = real_path(&output);
        Error::check_name(!real.is_dir(), &output, "this is a folder; name a file, such as '{model}.png' in it")?;
        // A device, such as the null one, takes any number of outputs.
        let is_free = claimed.insert(hasher.hash_one(&real)) || real.exists() && !real.is_file();
        Error::check_name(is_free, &output, "two outputs would both write this file")?;
        if real.is_file() {
            guard.check(&output)?;
            if !keeps_existing {
                named.get_or_insert_with(|| OutputGuard::new(disk.named_files(inputs))).check(&output)?;
                check_writable(&real).map_err(|error| Cause::Io(error).at(&*output))?;
            }
        }
    }
    Ok(())
}
