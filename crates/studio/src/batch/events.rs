//! What a running job tells its caller.

use std::path::PathBuf;

use rastile_formats::{Warning, printable};

use crate::{Error, text::counted};

/// Something that has happened in a running job.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// So many of the job's frames are done, skipped or failed, out of so many.
    Progress(usize, usize),
    /// A picture's or an animation's file, when [`Outputs::picture`](super::Outputs::picture) is `-`.
    Bytes(&'a [u8]),
    /// A model is finished.
    Model(Report),
}

/// What became of one model. If it has no frames, outputs or error, it was skipped because its files exist.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The input's path, or its name if it has none.
    pub input: PathBuf,
    /// What `{model}` stood for.
    pub name: PathBuf,
    /// How many frames were drawn.
    pub frames: usize,
    /// The files that were written.
    pub outputs: Vec<PathBuf>,
    /// The problems in its files.
    pub warnings: Vec<Warning>,
    /// Why it failed, if it did.
    pub error: Option<Error>,
}

/// A line for each warning, and then the error or the count of files.
impl std::fmt::Display for Report {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.warnings.iter().try_for_each(|warning| writeln!(formatter, "warning: {warning}"))?;
        match &self.error {
            Some(error) => write!(formatter, "error: {error}"),
            None => write!(formatter, "{}: {}", printable(self.input.display()), counted(self.outputs.len(), "file")),
        }
    }
}

/// An observer's answer to an event. An error stops the job.
pub(super) type Reply = Result<(), Box<dyn std::error::Error + Send + Sync>>;

pub(super) type Observer<'a> = dyn FnMut(Event) -> Reply + 'a;
