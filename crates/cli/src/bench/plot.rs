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
    let caveat = "Dashed lines and hollow dots are predictions, which leave out memory bandwidth and caches.";
    let remark = if runs().any(|run| run.predicted) { caveat } else { "" };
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
            let mut all = vec![Series { color: GREY, stroke: Stroke::Guide, points }];
            all.extend(curves(scenes, |run| run.speedup));
            against_threads("speed-up", all).draw(&panels[0])?;
        }
        against_threads("ms a frame", curves(scenes, |run| Some(run.times.mean_ms))).draw(&panels[panels.len() - 1])
    })
}

/// Each scene's measured curve, and its predicted one, which starts from the run on one thread.
fn curves(scenes: &[Scaling], figure: impl Fn(&ThreadRun) -> Option<f64>) -> Vec<Series> {
    let mut curves = Vec::new();
    for (index, scene) in scenes.iter().enumerate() {
        let alone = scene.runs.iter().find(|run| run.threads == 1 && !scene.predictions.is_empty());
        for (stroke, start, runs) in
            [(Stroke::Predicted, alone, &scene.predictions), (Stroke::Measured, None, &scene.runs)]
        {
            let points = start.into_iter().chain(runs).filter_map(|run| Some((run.threads as f64, figure(run)?)));
            let mut points: Vec<(f64, f64)> = points.collect();
            points.sort_by(|one, other| one.0.total_cmp(&other.0));
            curves.push(Series { color: chart::color(index), stroke, points });
        }
    }
    curves
}

/// Each stage's time against the variable, with a line at the crossover.
pub(super) fn sweep(path: &Path, sweep: &Sweep) -> Result<()> {
    let figures = || sweep.points.iter().map(|point| &point.figures);
    let mut curves = Vec::from(Stage::ALL.map(|stage| Series {
        color: chart::color(stage as usize),
        stroke: Stroke::Measured,
        points: figures().map(|figures| (figures.value, figures.cpu_ms[stage])).collect(),
    }));
    if let Some(value) = sweep.crossover {
        let points = curves.iter().flat_map(|curve| &curve.points).map(|&(_, time)| (value, time)).collect();
        curves.push(Series { color: GREY, stroke: Stroke::Guide, points });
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
