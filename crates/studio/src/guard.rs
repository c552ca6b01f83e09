//! The check that no output replaces an input, or another output of the same run.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    path::{Path, PathBuf},
};

use rastile_formats::files::real_path;

use crate::Error;

/// Knows the files that a run reads and writes by their real paths, so that links and dots do not disguise them.
#[derive(Default)]
pub struct OutputGuard {
    inputs: HashSet<PathBuf>,
    /// Hashes stand in for the outputs' names, of which a data set may have millions.
    outputs: HashSet<u64>,
    hasher: RandomState,
}

impl OutputGuard {
    /// A guard over these inputs.
    pub fn new<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        Self { inputs: inputs.into_iter().map(|file| real_path(file)).collect(), ..Self::default() }
    }

    /// Refuses an output that is one of the inputs.
    pub fn check(&self, output: &Path) -> Result<(), Error> {
        let is_input = !self.inputs.is_empty() && self.inputs.contains(&real_path(output));
        if is_input { Err(Error::ReplacesInput(output.to_owned())) } else { Ok(()) }
    }

    /// Refuses an output that is an input, a folder, or an output that was claimed before. Returns whether it exists.
    pub fn claim(&mut self, output: &Path) -> Result<bool, Error> {
        let real = real_path(output);
        if self.inputs.contains(&real) {
            return Err(Error::ReplacesInput(output.to_owned()));
        }
        Error::check_name(!real.is_dir(), output, "this is a folder; name a file, such as '{model}.png' in it")?;
        // A device, such as the null one, takes any number of outputs.
        let is_free = self.outputs.insert(self.hasher.hash_one(&real)) || real.exists() && !real.is_file();
        Error::check_name(is_free, output, "two outputs would both write this file").map(|()| real.is_file())
    }
}
