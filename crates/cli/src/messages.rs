//! Results on standard output, warnings and errors on standard error, and what `--strict` makes of a warning.

use std::{
    fmt::Display,
    io::{self, Write},
};

use anyhow::{Result, bail};
use rastile::formats::Warning;

/// Standard output cannot be written, which ends the whole run.
#[derive(Debug, thiserror::Error)]
#[error("cannot write to standard output")]
pub(crate) struct ClosedOutput(#[source] io::Error);

pub(crate) fn write_stdout(bytes: &[u8]) -> Result<(), ClosedOutput> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).map_err(ClosedOutput)
}

/// Writes a report, of which a reader such as `head` may want only the start.
pub(crate) fn print(report: &[u8]) -> Result<()> {
    match write_stdout(report) {
        Err(ClosedOutput(error)) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

/// Writes a line to standard error. With that closed there is nobody to tell, and the run goes on.
pub(crate) fn tell(level: &str, message: impl Display) {
    writeln!(io::stderr(), "{level}: {message}").ok();
}

/// With `--strict`, fails at the first warning.
pub(crate) fn check_warnings(warnings: &[Warning], is_strict: bool) -> Result<()> {
    if let Some(warning) = warnings.first().filter(|_| is_strict) {
        bail!("{warning}");
    }
    Ok(())
}

/// Tells every warning, unless they [fail the run](check_warnings).
pub(crate) fn report_warnings(warnings: &[Warning], is_strict: bool) -> Result<()> {
    check_warnings(warnings, is_strict)?;
    warnings.iter().for_each(|warning| tell("warning", warning));
    Ok(())
}
