//! `rastile profile`: where a frame's time goes.
//!
//! `figures` derives everything that is reported, and `report` and `plot` show it. `trace` and `heatmap` show one
//! frame, thread by thread and tile by tile. `job` times all that comes before and after the frame.

mod figures;
mod heatmap;
mod job;
mod plot;
mod report;
mod trace;

use std::{
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::{Result, ensure};
use clap::Args;
use figures::ProfileFigures;
use heatmap::Heatmap;
use job::JobTimes;
use rastile::{
    Renderer,
    formats::{SceneFile, write_atomically},
    profile::Profile,
};

use crate::{
    measure::{MeasureOptions, Split, Workload, suite},
    messages::{print_json, print_line},
    options::{ThreadsOption, values},
};

const EXAMPLES: &str = "\
Examples:
  rastile profile scene.toml                         the split, the counts and what limits the scene
  rastile profile tiny-triangles --threads 1 --json  one of the built-in scenes of `rastile bench`
  rastile profile model.obj --trace trace.json       a trace to open in Perfetto or chrome://tracing
  rastile profile scene.toml --frame 12 --heatmap cost.png --plot split.svg";

/// The frame that is traced is drawn this often, so that the system's interruptions can be left out.
const DRAWINGS: usize = 5;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ProfileArguments {
    /// A scene file, a model, or the name of a built-in scene [default: the demo]
    #[arg(value_name = "SCENE")]
    input: Option<PathBuf>,
    /// Profile only this frame of the motion [default: the mean of all; the trace and heatmap show the first]
    #[arg(long, value_name = "I", conflicts_with = "frames")]
    frame: Option<u32>,
    /// Print JSON instead of tables
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Write one frame's tasks, with a lane for each thread, for Perfetto or Chrome
    #[arg(long, value_name = "FILE.json", value_parser = values::output(&["json"]), help_heading = "Output")]
    trace: Option<PathBuf>,
    /// Write one frame with each tile coloured by its cost
    #[arg(long, value_name = "FILE.png", value_parser = values::output(values::PICTURE), help_heading = "Output")]
    heatmap: Option<PathBuf>,
    /// Draw each stage's share of the time
    #[arg(long, value_name = "FILE.svg", value_parser = values::output(&["svg"]), help_heading = "Output")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    threads: ThreadsOption,
    #[command(flatten)]
    measure: MeasureOptions,
}

pub(crate) fn run(arguments: &ProfileArguments) -> Result<()> {
    let file = arguments.input.as_deref().map_or_else(|| Ok(SceneFile::demo()), suite::open)?;
    let name = arguments.input.as_deref().unwrap_or(Path::new("demo"));
    let outputs = [&arguments.plot, &arguments.heatmap, &arguments.trace];
    let start = Instant::now();
    let mut workload = arguments.threads.pool()?.install(|| arguments.measure.load(name, file, &outputs))?;
    let loading = start.elapsed();
    let frame = arguments.frame.unwrap_or(0);
    let frames = workload.loaded.motion.frames;
    ensure!(frame < frames, "{}: --frame {frame} is past the motion's last frame, {}", workload.name, frames - 1);
    workload.pass = arguments.frame.map_or(workload.pass, |frame| frame..frame + 1);

    let machine = arguments.measure.machine();
    let threads = arguments.threads.count();
    let shows_a_frame = arguments.trace.is_some() || arguments.heatmap.is_some();
    let (job, split, drawings, census) = machine.on_threads(threads, |renderer| {
        let job = JobTimes::measure(&mut workload, renderer, loading)?;
        let split = Split::measure(&mut workload, renderer)?;
        let drawings = if shows_a_frame { drawings_of(&mut workload, renderer, frame)? } else { Vec::new() };
        workload.loaded.go_to_frame(frame);
        Ok((job, split, drawings, renderer.census(&workload.loaded.scene, &workload.loaded.shot)?))
    })?;

    let heatmap = arguments.heatmap.as_ref().map(|path| (path, Heatmap::of(&drawings)));
    let scale = heatmap.as_ref().map(|(_, heatmap)| heatmap.hottest);
    let figures = ProfileFigures::new(machine, workload.stats(), threads, &split, (frame, &census), scale, job);
    if let Some((path, heatmap)) = heatmap {
        heatmap.paint_over(&mut workload.image);
        workload.image.save(path)?;
    }
    if let Some(path) = &arguments.trace {
        write_atomically(path, &trace::json(&drawings[drawings.len() / 2], &figures.stats, frame)?)?;
    }
    if let Some(path) = &arguments.plot {
        plot::split(path, &figures)?;
    }
    if arguments.json { print_json(&figures) } else { print_line(report::tables(&figures)) }
}

/// Profiles of one frame, from the fastest to the slowest.
fn drawings_of(workload: &mut Workload, renderer: &mut Renderer, frame: u32) -> Result<Vec<Profile>> {
    let mut drawings = Vec::new();
    for _ in 0..DRAWINGS {
        workload.draw(renderer, frame)?;
        drawings.extend(renderer.profile().cloned());
    }
    drawings.sort_by_key(|profile| profile.wall);
    Ok(drawings)
}
