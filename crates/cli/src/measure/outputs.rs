//! The checks on the files that a run will write. They come before the measuring, which may be long.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rastile::formats::PictureFormat;

use super::subject::Subject;
use crate::paths::{InputFiles, real_path};

/// Each file's flag, and its place with every link followed.
#[derive(Default)]
pub(crate) struct Outputs(Vec<(&'static str, PathBuf)>);

impl Outputs {
    pub(crate) fn picture(self, flag: &'static str, path: Option<&Path>) -> Result<Self> {
        path.map(PictureFormat::from_path).transpose()?;
        self.with(flag, path)
    }

    pub(crate) fn plot(self, path: Option<&Path>) -> Result<Self> {
        self.document("--plot", "svg", path)
    }

    /// A name with no ending, such as a device's, passes too.
    pub(crate) fn document(self, flag: &'static str, ending: &str, path: Option<&Path>) -> Result<Self> {
        if let Some(path) = path.filter(|path| path.extension().is_some_and(|its| !its.eq_ignore_ascii_case(ending))) {
            bail!("{}: the name for {flag} must end in .{ending}", path.display());
        }
        self.with(flag, path)
    }

    fn with(mut self, flag: &'static str, path: Option<&Path>) -> Result<Self> {
        let Some(path) = path else { return Ok(self) };
        let place = place(path).with_context(|| path.display().to_string())?;
        if let Some((other, _)) = self.0.iter().find(|(_, taken)| *taken == place) {
            bail!("{}: {other} and {flag} would both write it", path.display());
        }
        self.0.push((flag, place));
        Ok(self)
    }

    /// Refuses to write over a file that the scene was read from.
    pub(crate) fn check_against(&self, subject: &Subject) -> Result<()> {
        let inputs = InputFiles::new(&subject.loaded.files);
        self.0.iter().try_for_each(|(flag, output)| inputs.check_output(output).context(*flag))
    }
}

/// The real path of a file whose folder exists.
fn place(path: &Path) -> Result<PathBuf> {
    ensure!(!path.is_dir(), "it is a folder");
    let whole = std::path::absolute(path)?;
    let (folder, _) = whole.parent().zip(whole.file_name()).context("it is not a file's name")?;
    folder.metadata().context("its folder")?;
    Ok(real_path(path))
}
