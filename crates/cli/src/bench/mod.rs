//! `rastile bench`: frame times on different numbers of threads.
//!
//! `scaling` times and predicts a scene's runs, and `report` and `plot` show them. `sweep` varies the scene instead.

mod plot;
mod report;
mod scaling;
mod sweep;

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use scaling::Scaling;
use sweep::Variable;

use crate::{
    measure::{
        machine::Machine,
        outputs::Outputs,
        subject::{self, Source},
        text,
        timing::Length,
    },
    options::{PictureOptions, SimdOption, thread_counts},
};

const EXAMPLES: &str = "\
Built-in scenes:
  large-triangles, simple-shading, many-lights, tiny-triangles, many-objects, overdraw, thumbnail

Examples:
  rastile bench                                      the suite, on 1, 2, 4 … threads
  rastile bench scene.toml --threads 1,8 --json      one scene, for a program to read
  rastile bench --predict 16,64 --plot scaling.svg   with predictions for larger machines
  rastile bench --sweep triangle-size                where set-up overtakes shading";

/// The variable that tells a child process, which has its parent's arguments, the one scene to measure.
const CHILD_SCENE: &str = "RASTILE_BENCH_CHILD_SCENE";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Scene files, models, or the names of built-in scenes [default: all the built-in scenes]
    #[arg(value_name = "SCENE")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    length: Length,
    /// Also predict the times on these numbers of threads, by replaying tasks that were timed on one
    #[arg(long, value_name = "N,N,…", value_delimiter = ',', value_parser = thread_counts())]
    predict: Vec<usize>,
    /// Vary this instead of the threads, and show where set-up overtakes shading
    #[arg(long, value_name = "WHAT", conflicts_with_all = ["predict", "save"])]
    sweep: Option<Variable>,
    /// Print JSON instead of tables
    #[arg(long, conflicts_with = "csv", help_heading = "Output")]
    json: bool,
    /// Print CSV instead of tables
    #[arg(long, help_heading = "Output")]
    csv: bool,
    /// Draw the curves
    #[arg(long, value_name = "FILE.svg", help_heading = "Output")]
    plot: Option<PathBuf>,
    /// Write the last timed frame of a single scene
    #[arg(long, value_name = "FILE.png", help_heading = "Output")]
    save: Option<PathBuf>,
    /// The thread counts to time [default: 1, 2, 4 … up to the machine's; 1 in a sweep]
    #[arg(long, value_name = "N,N,…", value_delimiter = ',', value_parser = thread_counts(), help_heading = "Machine")]
    threads: Vec<usize>,
    /// Bind each thread to one CPU, in the system's order
    #[arg(long, help_heading = "Machine")]
    pin: bool,
    #[command(flatten)]
    simd: SimdOption,
    #[command(flatten)]
    picture: PictureOptions,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let outputs = Outputs::default().plot(arguments.plot.as_deref())?.picture("--save", arguments.save.as_deref())?;
    let machine = Machine::this(arguments.simd.simd, arguments.pin);
    match arguments.sweep {
        Some(variable) => sweep::run(variable, arguments, &machine, &outputs),
        None => scale(arguments, &machine, &outputs),
    }
}

fn scale(arguments: &Arguments, machine: &Machine, outputs: &Outputs) -> Result<()> {
    let inputs = if arguments.inputs.is_empty() { &subject::suite() } else { &arguments.inputs };
    let threads = if arguments.threads.is_empty() { &machine.thread_steps() } else { &arguments.threads };
    ensure!(arguments.save.is_none() || inputs.len() == 1, "--save needs exactly one scene");
    let measure_here = |input: &Path| {
        let mut subject = Source::open(Some(input), &arguments.picture)?.load(&arguments.picture)?;
        outputs.check_against(&subject)?;
        let scaling = Scaling::measure(&mut subject, machine, arguments.length, threads, &arguments.predict)?;
        arguments.save.as_ref().map(|path| subject.image.save(path)).transpose()?;
        anyhow::Ok(scaling)
    };
    if let Some(input) = std::env::var_os(CHILD_SCENE) {
        return text::print_json(&measure_here(input.as_ref())?);
    }
    // A mistake in the last scene file is found before the first is timed.
    inputs.iter().try_for_each(|input| Source::open(Some(input), &arguments.picture).map(drop))?;
    let mut scenes = Vec::new();
    for input in inputs {
        let scaling = if inputs.len() == 1 { measure_here(input)? } else { measure_in_child(input)? };
        if !arguments.json && !arguments.csv {
            let heading = if scenes.is_empty() { format!("{machine}\n") } else { String::new() };
            text::print(&format!("{heading}\n{}", report::table(&scaling)))?;
        }
        scenes.push(scaling);
    }
    if arguments.json {
        text::print_json(&report::Json::of(machine, &scenes))?;
    } else if arguments.csv {
        report::print_csv(machine, &scenes)?;
    } else {
        report::notes(&scenes).try_for_each(|note| text::print(&format!("\n{note}")))?;
    }
    arguments.plot.as_ref().map_or(Ok(()), |path| plot::scaling(path, machine, &scenes))
}

/// An allocator keeps what is freed, so in one process each scene's memory would count towards the next one's peak.
fn measure_in_child(input: &Path) -> Result<Scaling> {
    let mut child = Command::new(std::env::current_exe()?);
    child.args(std::env::args_os().skip(1)).env(CHILD_SCENE, input).stderr(Stdio::inherit());
    let output = child.output().context("starting rastile for one scene")?;
    ensure!(output.status.success(), "{}: its run did not finish ({})", input.display(), output.status);
    Ok(serde_json::from_slice(&output.stdout)?)
}
