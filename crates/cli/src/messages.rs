//! Results on standard output, warnings and errors on standard error, and what `--strict` makes of a warning.

use std::{
    fmt::Display,
    io::{self, Write},
};

use anyhow::{Context, Result, ensure};
use rastile::formats::Warning;

pub(crate) fn write_stdout(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).context("cannot write to standard output")
}

/// Writes a report. It is no error if the reader stops early, as `head` does.
pub(crate) fn print(report: impl AsRef<[u8]>) -> Result<()> {
    let is_closed = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    write_stdout(report.as_ref())
        .or_else(|error| if error.downcast_ref().is_some_and(is_closed) { Ok(()) } else { Err(error) })
}

pub(crate) fn print_line(text: impl Display) -> Result<()> {
    print(format!("{text}\n"))
}

pub(crate) fn print_json(report: &impl serde::Serialize) -> Result<()> {
    print_line(serde_json::to_string_pretty(report)?)
}

/// Writes a line to standard error. If that is closed, the line is lost and the run goes on.
pub(crate) fn tell(level: &str, message: impl Display) {
    writeln!(io::stderr(), "{level}: {message}").ok();
}

/// Tells every warning. With `--strict`, the first is an error instead.
pub(crate) fn report_warnings(warnings: &[Warning], is_strict: bool) -> Result<()> {
    for warning in warnings {
        ensure!(!is_strict, "{warning}");
        tell("warning", warning);
    }
    Ok(())
}
