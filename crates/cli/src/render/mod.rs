//! `rastile render`: runs a job, with a progress bar on a terminal and a line of JSON for each model.

mod arguments;

use std::io::{IsTerminal, stdout};

use anyhow::{Result, ensure};
pub(crate) use arguments::RenderArguments;
use indicatif::{ProgressBar, ProgressStyle};
use rastile::studio::batch::{Event, Report};

use crate::messages::{loading_spinner, printable_json, tell, write_stdout};

pub(crate) fn run(arguments: &RenderArguments) -> Result<()> {
    let job = arguments.job()?;
    if job.outputs.is_stream() {
        ensure!(!arguments.batch.json, "--json and -o - cannot share standard output");
        ensure!(!stdout().is_terminal(), "-o - writes a picture's bytes, so send it to a file or a pipe");
    }
    if !job.inputs.passed_over.0.is_empty() {
        tell("note", &job.inputs.passed_over);
    }
    let bar = loading_spinner()?;
    let mut counting = Some(ProgressStyle::with_template("{wide_bar} {pos}/{len} pictures, {eta} left")?);
    Ok(job.run(|event| {
        match event {
            Event::Progress(done, total) if total > 1 => {
                bar.update(|state| {
                    state.set_len(total as u64);
                    state.set_pos(done as u64);
                });
                counting.take().into_iter().for_each(|style| bar.set_style(style));
            }
            Event::Bytes(bytes) => write_stdout(bytes)?,
            Event::Model(report) => tell_report(report, &bar, arguments.batch.json, job.inputs.list.len() == 1)?,
            _ => {}
        }
        Ok(())
    })?)
}

/// The error of a lone model ends the run as the run's own.
fn tell_report(report: Report, bar: &ProgressBar, as_json: bool, is_lone: bool) -> Result<()> {
    report.warnings.iter().for_each(|warning| bar.suspend(|| tell("warning", warning)));
    if as_json {
        bar.suspend(|| write_stdout(json_line(&report).as_bytes()))?;
    }
    match report.error {
        Some(error) if is_lone => return Err(error.into()),
        Some(error) => bar.suspend(|| tell("error", error)),
        None => {}
    }
    Ok(())
}

fn json_line(report: &Report) -> String {
    let status = match report {
        Report { error: Some(_), .. } => "failed",
        Report { frames: 0, outputs, .. } if outputs.is_empty() => "skipped",
        _ => "done",
    };
    let line = serde_json::json!({
        "input": report.input.to_string_lossy(),
        "name": report.name.to_string_lossy(),
        "status": status,
        "frames": report.frames,
        "outputs": report.outputs.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
        "warnings": report.warnings.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "error": report.error.as_ref().map(ToString::to_string),
    });
    printable_json(&line.to_string())
}
