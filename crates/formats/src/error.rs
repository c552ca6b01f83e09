//! Why a file cannot be used.

use std::{
    fmt, io,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
};

const MEGABYTE: usize = 1_000_000;

/// A file that cannot be read or written. It displays as `file:line: cause`, with control characters escaped.
#[derive(Debug, thiserror::Error)]
#[error("{}", printable(format_args!("{place}{cause}")))]
pub struct Error {
    /// Where the fault is.
    pub place: Place,
    /// What it is.
    pub cause: Cause,
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The system cannot read or write it.
    #[error("{0}")]
    Io(io::Error),
    /// It holds nothing that can be drawn.
    #[error("the model is empty: it has no faces, lines or points")]
    Empty,
    /// It breaks the rules of its format.
    #[error("{0}")]
    Invalid(String),
    /// It may be valid, but it needs something that rastile lacks.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// It is in a format that is known, and is not read.
    #[error("{format} is not read; {remedy}")]
    OtherFormat {
        /// The format's name.
        format: &'static str,
        /// How to turn the file into one that is read.
        remedy: &'static str,
    },
    /// It is past one of the [`limits`](crate::limits).
    #[error("past the limit of {limit} {what}")]
    TooLarge {
        /// What there are too many of.
        what: &'static str,
        /// How many there may be.
        limit: usize,
    },
    /// It needs more memory than [the budget](crate::memory) has left.
    #[error("not enough memory for {what}: {} MB are needed, and {} MB are left", needed.div_ceil(MEGABYTE), left / MEGABYTE)]
    Memory {
        /// What the memory is for.
        what: String,
        /// How many bytes that takes.
        needed: usize,
        /// How many there were.
        left: usize,
    },
    /// A file that it names cannot be used.
    #[error("{0}")]
    Named(Box<Error>),
    /// The work on it panicked, with this message.
    #[error("it met a bug in rastile: {0}")]
    Panic(String),
}

impl Cause {
    /// [`Invalid`](Self::Invalid), with any message.
    pub fn invalid(message: impl ToString) -> Self {
        Self::Invalid(message.to_string())
    }

    /// Whether more memory would mend it.
    pub fn is_lack_of_memory(&self) -> bool {
        match self {
            Self::Io(error) => error.kind() == io::ErrorKind::OutOfMemory,
            Self::Named(error) => error.cause.is_lack_of_memory(),
            cause => matches!(cause, Self::Memory { .. }),
        }
    }

    /// Refuses a `count` of `what` that is over `limit`.
    pub fn check_limit(count: usize, limit: usize, what: &'static str) -> Result<(), Self> {
        if count <= limit { Ok(()) } else { Err(Self::TooLarge { what, limit }) }
    }

    /// Refuses a file with the message `rule`, unless the rule holds.
    pub(crate) fn check(holds: bool, rule: &str) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::invalid(rule)) }
    }

    /// The error of this cause at a line of the file that is being read, whose name is added later.
    pub(crate) fn at_line(self, line: usize) -> Error {
        self.at(Place { file: None, line: Some(line) })
    }

    /// The error of this cause in a file, or at a line of one.
    pub fn at(self, place: impl Into<Place>) -> Error {
        Error { place: place.into(), cause: self }
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        cause.at(Place::default())
    }
}

/// A file and a line in it, as far as they are known. It displays as the start of a message.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// The file.
    pub file: Option<PathBuf>,
    /// The line, counting from 1.
    pub line: Option<usize>,
}

impl From<&Path> for Place {
    fn from(file: &Path) -> Self {
        Self { file: Some(file.to_owned()), line: None }
    }
}

impl From<(&Path, usize)> for Place {
    fn from((file, line): (&Path, usize)) -> Self {
        Self { line: Some(line), ..file.into() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(formatter, "{}:{line}: ", file.display()),
            (Some(file), None) => write!(formatter, "{}: ", file.display()),
            (None, Some(line)) => write!(formatter, "line {line}: "),
            (None, None) => Ok(()),
        }
    }
}

/// Runs `work` on `file`, and turns a panic in it, on any of rayon's threads, into an error that names the file.
pub fn catch_panic<T, E: From<Error>>(file: &Path, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Cause::Panic(message.unwrap_or("a panic").to_owned()).at(file).into())
    })
}

/// Whether a terminal would obey a character instead of showing it, or XML would refuse it.
pub fn is_unprintable(letter: char) -> bool {
    let breaks_or_reorders_lines = matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    letter.is_control() || breaks_or_reorders_lines || matches!(letter, '\u{fffe}' | '\u{ffff}')
}

/// Text as one line, with each [unprintable](is_unprintable) character escaped, as in `\n` and `\u{1b}`.
pub fn printable(text: impl fmt::Display) -> String {
    let mut line = String::new();
    for letter in text.to_string().chars() {
        if is_unprintable(letter) { line.extend(letter.escape_default()) } else { line.push(letter) }
    }
    line
}

/// Text from a file, made fit for a message: short and [`printable`].
pub fn quoted(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 160;
    let text = text.as_ref();
    let shown = printable(String::from_utf8_lossy(&text[..text.len().min(LONGEST)]).trim());
    format!("`{shown}{}`", if text.len() > LONGEST { "…" } else { "" })
}
