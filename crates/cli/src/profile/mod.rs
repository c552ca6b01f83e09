//! `rastile profile`: where a frame's time goes.
//!
//! `figures` derives everything that is reported, and `report` and `plot` show it. `trace` and `heatmap` show one
//! frame, thread by thread and tile by tile.

mod figures;
mod heatmap;
mod plot;
mod report;
mod trace;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use figures::Figures;
use heatmap::Heatmap;
use rastile::{Renderer, formats::write_atomically, profile::Profile};

use crate::{
    measure::{
        machine::Machine,
        outputs::Outputs,
        split::Split,
        subject::{Source, Subject},
        text,
        timing::Length,
    },
    options::{PictureOptions, SimdOption, ThreadsOption},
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
pub(crate) struct Arguments {
    /// A scene file, a model, or the name of a built-in scene [default: the demo]
    #[arg(value_name = "SCENE")]
    input: Option<PathBuf>,
    /// Profile only this frame of the motion [default: the mean of all; the trace and heatmap show the first]
    #[arg(long, value_name = "I", conflicts_with = "frames")]
    frame: Option<u32>,
    #[command(flatten)]
    length: Length,
    /// Print JSON instead of tables
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Write one frame's tasks, with a lane for each thread, for Perfetto or Chrome
    #[arg(long, value_name = "FILE.json", help_heading = "Output")]
    trace: Option<PathBuf>,
    /// Write one frame with each tile coloured by its cost
    #[arg(long, value_name = "FILE.png", help_heading = "Output")]
    heatmap: Option<PathBuf>,
    /// Draw the split between the stages
    #[arg(long, value_name = "FILE.svg", help_heading = "Output")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    threads: ThreadsOption,
    /// Bind each thread to one CPU, in the system's order
    #[arg(long, help_heading = "Machine")]
    pin: bool,
    #[command(flatten)]
    simd: SimdOption,
    #[command(flatten)]
    picture: PictureOptions,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let outputs = Outputs::default()
        .plot(arguments.plot.as_deref())?
        .picture("--heatmap", arguments.heatmap.as_deref())?
        .document("--trace", "json", arguments.trace.as_deref())?;
    let mut subject = Source::open(arguments.input.as_deref(), &arguments.picture)?.load(&arguments.picture)?;
    outputs.check_against(&subject)?;
    let (frame, frames) = (arguments.frame.unwrap_or(0), subject.loaded.motion.frames);
    ensure!(frame < frames, "{}: --frame {frame} is past the motion's last frame, {}", subject.name, frames - 1);
    let pass = if arguments.frame.is_some() { frame..frame + 1 } else { arguments.length.pass(&subject) };

    let machine = Machine::this(arguments.simd.simd, arguments.pin);
    let threads = arguments.threads.threads.unwrap_or(machine.threads);
    let shows_a_frame = arguments.trace.is_some() || arguments.heatmap.is_some();
    let (split, drawings) = machine.on_threads(threads, |renderer| {
        let split = Split::measure(&mut subject, renderer, arguments.length, pass)?;
        Ok((split, if shows_a_frame { drawings_of(&mut subject, renderer, frame)? } else { Vec::new() }))
    })?;

    let heatmap = arguments.heatmap.as_ref().map(|path| (path, Heatmap::of(&drawings)));
    let scale = heatmap.as_ref().map(|(_, heatmap)| heatmap.hottest);
    let figures = Figures::new(machine, subject.facts(), threads, &split, scale);
    if let Some((path, heatmap)) = heatmap {
        heatmap.paint_over(&mut subject.image);
        subject.image.save(path)?;
    }
    if let Some(path) = &arguments.trace {
        write_atomically(path, &trace::json(&drawings[drawings.len() / 2], &figures.facts, frame)?)?;
    }
    if let Some(path) = &arguments.plot {
        plot::split(path, &figures)?;
    }
    if arguments.json { text::print_json(&figures) } else { text::print(&report::tables(&figures)) }
}

/// Profiles of one frame, from the fastest to the slowest.
fn drawings_of(subject: &mut Subject, renderer: &mut Renderer, frame: u32) -> Result<Vec<Profile>> {
    let mut drawings = Vec::new();
    for _ in 0..DRAWINGS {
        subject.draw(renderer, frame)?;
        drawings.extend(renderer.profile().cloned());
    }
    drawings.sort_by_key(|profile| profile.wall);
    Ok(drawings)
}
