//! Runs as tables, JSON and CSV.

use anyhow::Result;
use serde::Serialize;

use super::scaling::{Scaling, ThreadRun};
use crate::measure::{
    BUSY_NOTE, Machine, SceneStats,
    text::{self, figure, or_dash, percent, with_prefix},
};

const PREDICTION_NOTE: &str = "\
    A prediction replays tasks that were timed on one thread, with their barriers and serial parts. \
    It leaves out memory bandwidth, shared caches, clock speeds and the time that threads take to wake.";

const TERMS: [(&str, &str); 5] = [
    ("spread", "the standard deviation of the passes' means, over the mean"),
    ("p99", "the time within which 99 frames in 100 were drawn"),
    ("triangles/s", "the scene's triangles once a frame, culled or not"),
    ("speed-up", "the time on one thread, over this time"),
    ("efficiency", "the speed-up, over the threads"),
];

pub(super) fn table(scaling: &Scaling) -> String {
    const BYTES_IN_MIB: u64 = 1 << 20;
    let header = [
        "threads",
        "mean ms",
        "spread",
        "median ms",
        "p99 ms",
        "triangles/s",
        "pixels/s",
        "speed-up",
        "efficiency",
        "peak MiB",
    ];
    let rows = scaling.all_runs().map(|run| {
        [
            marks(run).fold(run.threads.to_string(), |label, (mark, _)| format!("{label} {mark}")),
            figure(run.times.mean_ms),
            or_dash(run.times.spread, |spread| format!("±{}", percent(spread))),
            figure(run.times.median_ms),
            figure(run.times.p99_ms),
            with_prefix(run.triangles_per_second),
            with_prefix(run.pixels_per_second),
            or_dash(run.speedup, |speedup| format!("{speedup:.2}")),
            or_dash(run.efficiency, percent),
            or_dash(run.peak_memory_bytes, |bytes| text::grouped(bytes.div_ceil(BYTES_IN_MIB))),
        ]
    });
    format!("{}\n{}", scaling.stats, text::table(&header, rows))
}

/// The words after a run's thread count, and what they mean.
fn marks(run: &ThreadRun) -> impl Iterator<Item = (&'static str, &'static str)> {
    let marks = [
        (run.predicted, "predicted", PREDICTION_NOTE),
        (run.oversubscribed, "over", "More threads than this process has hardware threads, so they take turns."),
        (run.uses_smt && !run.oversubscribed, "smt", "More threads than cores, so some share a core as SMT siblings."),
        (run.times.disturbed, "busy", BUSY_NOTE),
    ];
    marks.into_iter().filter_map(|(applies, mark, meaning)| applies.then_some((mark, meaning)))
}

/// What the tables' terms and marks mean.
pub(super) fn notes(scenes: &[Scaling]) -> impl Iterator<Item = String> {
    let marks: std::collections::BTreeSet<_> = scenes.iter().flat_map(Scaling::all_runs).flat_map(marks).collect();
    let marks = marks.into_iter().map(|(mark, meaning)| format!("{mark}: {}", meaning.replace(". ", ".\n  ")));
    std::iter::once(text::glossary(&TERMS)).chain(marks)
}

#[derive(Serialize)]
struct JsonReport<'a> {
    machine: &'a Machine,
    /// A lone scene's keys are at the top level too.
    #[serde(flatten)]
    lone: Option<&'a Scaling>,
    scenes: &'a [Scaling],
    #[serde(skip_serializing_if = "Option::is_none")]
    prediction_note: Option<&'static str>,
}

pub(super) fn print_json(machine: &Machine, scenes: &[Scaling]) -> Result<()> {
    let lone = scenes.first().filter(|_| scenes.len() == 1);
    let prediction_note = scenes.iter().any(|scene| !scene.predictions.is_empty()).then_some(PREDICTION_NOTE);
    crate::messages::print_json(&JsonReport { machine, lone, scenes, prediction_note })
}

/// Prints CSV whose columns are the JSON's keys: the leading ones, the scene's, the figures', then the machine's.
pub(super) fn print_rows<'a>(
    machine: &Machine,
    rows: impl Iterator<Item = (&'a SceneStats, impl Serialize)>,
) -> Result<()> {
    const LEADING: [&str; 8] = ["scene", "value", "threads", "predicted", "mean_ms", "spread", "median_ms", "p99_ms"];
    let mut writer = csv::Writer::from_writer(Vec::new());
    for (index, (stats, figures)) in rows.enumerate() {
        // A spreadsheet would run such a name as a formula. With `./` before it, it names the same file.
        let prefix = if stats.scene.starts_with(['=', '+', '-', '@', '\t', '\r']) { "./" } else { "" };
        let mut stats = stats.clone();
        stats.scene = text::printable(format_args!("{prefix}{}", stats.scene));
        let mut cells = cells_of(&stats, "")?;
        cells.extend(cells_of(&figures, "")?);
        cells.extend(cells_of(machine, "machine_")?);
        cells.sort_by_key(|(name, _)| LEADING.iter().position(|leading| leading == name).unwrap_or(LEADING.len()));
        let (header, row): (Vec<String>, Vec<String>) = cells.into_iter().unzip();
        if index == 0 {
            writer.write_record(header)?;
        }
        writer.write_record(row)?;
    }
    crate::messages::print(writer.into_inner()?)
}

/// Each column's name and text. An inner object's keys are joined to its own.
fn cells_of(record: &impl Serialize, prefix: &str) -> Result<Vec<(String, String)>> {
    use serde_json::{Map, Value};
    let mut cells = Vec::new();
    for (key, value) in serde_json::from_value::<Map<String, Value>>(serde_json::to_value(record)?)? {
        let name = format!("{prefix}{key}");
        match value {
            Value::Object(inner) => cells.extend(cells_of(&inner, &format!("{name}_"))?),
            Value::String(text) => cells.push((name, text)),
            Value::Null => cells.push((name, String::new())),
            number => cells.push((name, number.to_string())),
        }
    }
    Ok(cells)
}
