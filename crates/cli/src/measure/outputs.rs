//! The checks on the files that a run will write. They come before the measuring, which may be long.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rastile::formats::PictureFormat;

use super::subject::Subject;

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
        for input in &subject.loaded.files {
            if let Some((flag, _)) = self.0.iter().find(|(_, output)| place(input).is_ok_and(|input| input == *output))
            {
                bail!("{}: {flag} would overwrite this input", input.display());
            }
        }
        Ok(())
    }
}

fn place(path: &Path) -> Result<PathBuf> {
    ensure!(!path.is_dir(), "it is a folder");
    if let Ok(place) = path.canonicalize() {
        return Ok(place);
    }
    let path = std::path::absolute(path)?;
    let (folder, name) = path.parent().zip(path.file_name()).context("it is not a file's name")?;
    Ok(folder.canonicalize().context("its folder")?.join(name))
}
