//! Why a sequence, a sheet or a batch cannot be made.

use std::path::PathBuf;

use rastile_formats::{Cause, Warning, limits::MAX_FRAMES, printable};
use rastile_math::grid::MAX_SIDE;

/// Why a sequence, a sheet or a batch cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read or written.
    #[error(transparent)]
    File(#[from] rastile_formats::Error),
    /// A picture cannot be drawn, or the threads cannot start.
    #[error(transparent)]
    Render(#[from] rastile_renderer::Error),
    /// A model has a warning, and the job is strict.
    #[error("{0}")]
    Strict(Box<Warning>),
    /// The error of one input, with that input's path.
    #[error("{}: {}", printable(.0.display()), .1)]
    InInput(PathBuf, Box<Error>),
    /// An output's name cannot be used, for this reason.
    #[error("{}", printable(format_args!("{}: {}", .0.display(), .1)))]
    OutputName(PathBuf, String),
    /// An output would be written over a file that the job reads.
    #[error("{}: this output would replace an input, or a file that one names", printable(.0.display()))]
    ReplacesInput(PathBuf),
    /// A setting is out of range, or does not go with another.
    #[error("{0}")]
    Setting(&'static str),
    /// A sequence is empty or too long.
    #[error("a sequence must have from 1 to {MAX_FRAMES} frames, not {0}")]
    FrameCount(usize),
    /// The frame that was asked for, and the sequence's last one.
    #[error("there is no frame {0}: the last is {1}")]
    NoSuchFrame(u32, u32),
    /// A contact sheet of so many cells is too large.
    #[error("a sheet of {0} cells would be over {MAX_SIDE} pixels a side: use a smaller size or other columns")]
    SheetSize(usize),
    /// So many models failed, of so many. The others were drawn.
    #[error("{0} of {1} models failed")]
    ModelsFailed(usize, usize),
    /// The caller stopped the job with this error, or one of the job's threads was lost.
    #[error(transparent)]
    Stopped(Box<dyn std::error::Error + Send + Sync>),
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self::File(cause.into())
    }
}

impl Error {
    pub(crate) fn is_lack_of_memory(&self) -> bool {
        matches!(self, Self::File(error) if error.cause.is_lack_of_memory())
    }

    /// Refuses a setting with the message `rule`, unless the rule holds.
    pub(crate) fn check(holds: bool, rule: &'static str) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Setting(rule)) }
    }

    /// Refuses an output's name in the same way.
    pub(crate) fn check_name(holds: bool, name: impl Into<PathBuf>, rule: &str) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::OutputName(name.into(), rule.into())) }
    }
}
