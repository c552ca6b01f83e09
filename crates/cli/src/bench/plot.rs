//! The plots of scaling and of sweeps.

use std::{collections::BTreeSet, path::Path};

use anyhow::Result;
use rastile::profile::Stage;

use super::{Scaling, Sweep, Variable, scaling::ThreadRun};
use crate::measure::{
    Machine,
    chart::{self, GREY, LogChart, Series, Stroke},
    text,
};

/// Speed-up beside frame time. Without a run on one thread, there is only the second.
pub(super) fn scaling(path: &Path, machine: &Machine, scenes: &[Scaling]) -> Result<()> {
    let runs = || scenes.iter().flat_map(Scaling::all_runs);
    let counts: BTreeSet<usize> = runs().map(|run| run.threads).collect();
    let has_speedups = runs().any(|run| run.speedup.is_some());
    let names = scenes.iter().enumerate().map(|(index, scene)| (scene.stats.short_name(), chart::color(index)));
    let legend: Vec<_> = names.chain(has_speedups.then(|| ("ideal".into(), GREY))).collect();
    let remarks = [
        (runs().any(|run| run.times.repeats > 1), "Bars span the passes."),
        (runs().any(|run| run.predicted), "Dashes are predictions, which leave out memory bandwidth and caches."),
        (runs().any(|run| run.times.disturbed), "The machine was busy."),
    ];
    let remark =
        &Vec::from_iter(remarks.into_iter().filter_map(|(applies, remark)| applies.then_some(remark))).join(" ");
    let thread_label = |&threads: &f64| {
        let run = runs().find(|run| run.threads as f64 == threads && (run.oversubscribed || run.uses_smt));
        format!("{threads}{}", run.map_or("", |run| if run.oversubscribed { " over" } else { " smt" }))
    };
    let against_threads = |y_name, curves| LogChart {
        x_name: "threads",
        y_name,
        x_ticks: counts.iter().map(|&threads| threads as f64).collect(),
        x_label: &thread_label,
        curves,
    };
    chart::write_page(path, ["Scaling across threads", &machine.to_string(), remark], &legend, |area| {
        let panels = area.split_evenly((1, 1 + usize::from(has_speedups)));
        if has_speedups {
            let points = counts.iter().map(|&threads| (threads as f64, threads as f64)).collect();
            let mut all = vec![Series::new(GREY, Stroke::Guide, points)];
            all.extend(curves(scenes, |run, ms| Some(run.speedup? * run.times.mean_ms / ms)));
            against_threads("speed-up", all).draw(&panels[0])?;
        }
        against_threads("ms a frame", curves(scenes, |_, ms| Some(ms))).draw(&panels[panels.len() - 1])
    })
}

/// Each scene's measured curve, and its predicted one, which starts from the run on one thread. `figure` is
/// what a run would give if its frames took so many milliseconds.
fn curves(scenes: &[Scaling], figure: impl Fn(&ThreadRun, f64) -> Option<f64>) -> Vec<Series> {
    let mut curves = Vec::new();
    for (index, scene) in scenes.iter().enumerate() {
        let alone = scene.runs.iter().find(|run| run.threads == 1 && !scene.predictions.is_empty());
        for (stroke, start, runs) in
            [(Stroke::Predicted, alone, &scene.predictions), (Stroke::Measured, None, &scene.runs)]
        {
            let points = start
                .into_iter()
                .chain(runs)
                .filter_map(|run| Some((run.threads as f64, figure(run, run.times.mean_ms)?)));
            let mut points: Vec<(f64, f64)> = points.collect();
            points.sort_by(|one, other| one.0.total_cmp(&other.0));
            let bar = |run: &ThreadRun| {
                let ends = [figure(run, run.times.fastest_repeat_ms)?, figure(run, run.times.slowest_repeat_ms)?];
                (run.times.repeats > 1).then_some((run.threads as f64, ends))
            };
            curves.push(Series {
                color: chart::color(index),
                stroke,
                points,
                error_bars: runs.iter().filter_map(bar).collect(),
            });
        }
    }
    curves
}

/// Each stage's time against the variable, with a line at the crossover.
pub(super) fn sweep(path: &Path, sweep: &Sweep) -> Result<()> {
    let figures = || sweep.points.iter().map(|point| &point.figures);
    let mut curves = Vec::from(Stage::ALL.map(|stage| {
        let points = figures().map(|figures| (figures.value, figures.cpu_ms[stage])).collect();
        Series::new(chart::color(stage as usize), Stroke::Measured, points)
    }));
    if let Some(value) = sweep.crossover {
        let points = curves.iter().flat_map(|curve| &curve.points).map(|&(_, time)| (value, time)).collect();
        curves.push(Series::new(GREY, Stroke::Guide, points));
    }
    let stages = Stage::ALL.into_iter().map(|stage| (stage.name().into(), chart::color(stage as usize)));
    let legend: Vec<_> = stages.chain(sweep.crossover.map(|_| ("crossover".into(), GREY))).collect();
    let x_label = |&value: &f64| match sweep.points.iter().find(|point| point.figures.value == value) {
        Some(point) if sweep.sweep == Variable::Resolution => format!("{}x{}", point.stats.width, point.stats.height),
        _ => text::figure(value),
    };
    let x_ticks = figures().map(|figures| figures.value).collect();
    let plot = LogChart { x_name: sweep.sweep.unit(), y_name: "CPU ms a frame", x_ticks, x_label: &x_label, curves };
    chart::write_page(path, [&sweep.title(), &sweep.machine.to_string(), &sweep.verdict], &legend, |area| {
        plot.draw(area)
    })
}
