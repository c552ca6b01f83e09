//! Telling how a run goes: a progress bar on a terminal, warnings and errors, and a line of JSON for each model.

use std::path::PathBuf;

use anyhow::{Error, Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;

use super::plan::{Plan, Planned};
use crate::messages::tell;

/// What became of one model.
#[derive(Default)]
pub(super) struct Outcome {
    pub(super) frames: usize,
    pub(super) written: Vec<PathBuf>,
    pub(super) warnings: Vec<String>,
    pub(super) error: Option<Error>,
}

pub(super) struct Report {
    bar: ProgressBar,
    models: usize,
    failures: usize,
}

impl Report {
    pub(super) fn new(plan: &Plan) -> Result<Self> {
        let bar = match plan.picture_count() {
            0 | 1 => ProgressBar::hidden(),
            count => ProgressBar::new(count as u64)
                .with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} pictures, {eta} left")?),
        };
        Ok(Self { bar: bar.with_finish(ProgressFinish::AndClear), models: 0, failures: 0 })
    }

    pub(super) fn count_frame(&self) {
        self.bar.inc(1);
    }

    /// Fails with the model's own error if it is the only model.
    pub(super) fn add(&mut self, plan: &Plan, model: &Planned, outcome: Outcome) -> Result<()> {
        self.models += 1;
        self.bar.inc((plan.own_frames(model).count() - outcome.frames) as u64);
        for warning in &outcome.warnings {
            self.bar.suspend(|| tell("warning", warning));
        }
        if plan.arguments.batch.json {
            self.bar.suspend(|| crate::messages::write_stdout(json_line(model, &outcome).as_bytes()))?;
        }
        match outcome.error {
            Some(error) if !plan.is_many => return Err(error),
            Some(error) => {
                self.failures += 1;
                self.bar.suspend(|| tell("error", format_args!("{error:#}")));
            }
            None => {}
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<()> {
        if self.failures > 0 {
            bail!("{} of {} models failed", self.failures, self.models);
        }
        Ok(())
    }
}

fn json_line(model: &Planned, outcome: &Outcome) -> String {
    let status = match outcome {
        Outcome { error: Some(_), .. } => "failed",
        Outcome { frames: 0, written, .. } if written.is_empty() => "skipped",
        _ => "done",
    };
    let line = json!({
        "input": model.input.label().to_string_lossy(),
        "name": model.input.name.to_string_lossy(),
        "status": status,
        "frames": outcome.frames,
        "outputs": outcome.written.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
        "warnings": outcome.warnings,
        "error": outcome.error.as_ref().map(|error| format!("{error:#}")),
    });
    format!("{line}\n")
}
