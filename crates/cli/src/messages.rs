//! Results on standard output, warnings and errors on standard error, and what `--strict` makes of a warning.
//!
//! Names and words come from strangers' files, so every control character is escaped here, on its way out.

use std::{
    fmt::Display,
    io::{self, Write},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use rastile::formats::{Warning, printable};
use rastile_formats::{Step, is_unprintable};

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
    print(text.to_string().split('\n').map(|line| printable(line) + "\n").collect::<String>())
}

pub(crate) fn print_json(report: &impl serde::Serialize) -> Result<()> {
    print(printable_json(&serde_json::to_string_pretty(report)?))
}

/// JSON as a line. serde escapes only the control characters that JSON forbids, and a terminal obeys others too.
pub(crate) fn printable_json(json: &str) -> String {
    let escaped = |letter: char| match letter {
        _ if letter != '\n' && is_unprintable(letter) => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.to_string(),
    };
    json.chars().map(escaped).collect::<String>() + "\n"
}

/// Writes a line to standard error. If that is closed, the line is lost and the run goes on.
pub(crate) fn tell(level: &str, message: impl Display) {
    writeln!(io::stderr(), "{level}: {}", printable(message)).ok();
}

/// On a terminal, a line that says what the loaders are doing until it is dropped. A quick job shows nothing.
pub(crate) fn loading_spinner() -> Result<ProgressBar> {
    const TICK: Duration = Duration::from_millis(100);
    const PATIENCE: Duration = Duration::from_millis(300);
    let describe = |state: &ProgressState, line: &mut dyn std::fmt::Write| {
        let doing = match Step::current() {
            Some(Step::Read) => "reading",
            Some(Step::Decode) => "decoding images",
            Some(_) => "preparing meshes",
            None => "working",
        };
        if state.elapsed() > PATIENCE {
            write!(line, "{doing}, {:.1} s", state.elapsed().as_secs_f32()).ok();
        }
    };
    let style = ProgressStyle::with_template("{step}")?.with_key("step", describe);
    let spinner = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(TICK);
    }
    Ok(spinner)
}

/// Tells every warning. With `--strict`, the first is an error instead.
pub(crate) fn report_warnings(warnings: &[Warning], is_strict: bool) -> Result<()> {
    for warning in warnings {
        ensure!(!is_strict, "{warning}");
        tell("warning", warning);
    }
    Ok(())
}
