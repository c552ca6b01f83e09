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
use sweep::{Sweep, Variable};

use crate::{
    measure::{Machine, MeasureOptions, suite},
    messages::{print_json, print_line},
    options::{thread_counts, values},
};

const EXAMPLES: &str = "\
Built-in scenes:
  large-triangles, simple-shading, many-lights, physical, tiny-triangles, many-objects, overdraw, thumbnail

Examples:
  rastile bench                                      the suite, on 1, 2, 4 … threads
  rastile bench scene.toml --threads 1,8 --json      one scene, for a program to read
  rastile bench --predict 16,64 --plot scaling.svg   with predictions for larger machines
  rastile bench --sweep triangle-size                where set-up overtakes shading";

/// The variable that tells a child process, which has its parent's arguments, the one scene to measure.
const CHILD_SCENE: &str = "RASTILE_BENCH_CHILD_SCENE";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct BenchArguments {
    /// Scene files, models, or the names of built-in scenes [default: all the built-in scenes]
    #[arg(value_name = "SCENE")]
    inputs: Vec<PathBuf>,
    /// Also predict the times on these numbers of threads, by replaying tasks that were timed on one
    #[arg(long, value_name = "N,N,…", value_delimiter = ',', value_parser = thread_counts())]
    predict: Vec<usize>,
    /// Vary this instead of the threads, and show where triangle set-up takes longer than shading
    #[arg(long, value_name = "WHAT", conflicts_with_all = ["predict", "save"])]
    sweep: Option<Variable>,
    /// Print JSON instead of tables
    #[arg(long, conflicts_with = "csv", help_heading = "Output")]
    json: bool,
    /// Print CSV instead of tables
    #[arg(long, help_heading = "Output")]
    csv: bool,
    /// Draw the curves
    #[arg(long, value_name = "FILE.svg", value_parser = values::output(&["svg"]), help_heading = "Output")]
    plot: Option<PathBuf>,
    /// Write the last timed frame of a single scene
    #[arg(long, value_name = "FILE.png", value_parser = values::output(values::PICTURE), help_heading = "Output")]
    save: Option<PathBuf>,
    /// The thread counts to time [default: 1, 2, 4 … up to the machine's; 1 in a sweep]
    #[arg(long, value_name = "N,N,…", value_delimiter = ',', value_parser = thread_counts(), help_heading = "Machine")]
    threads: Vec<usize>,
    #[command(flatten)]
    measure: MeasureOptions,
}

pub(crate) fn run(arguments: &BenchArguments) -> Result<()> {
    let machine = arguments.measure.machine();
    match arguments.sweep {
        Some(variable) => run_sweep(variable, arguments, &machine),
        None => run_scaling(arguments, &machine),
    }
}

fn run_sweep(variable: Variable, arguments: &BenchArguments, machine: &Machine) -> Result<()> {
    ensure!(arguments.threads.len() <= 1, "--sweep takes one thread count");
    let is_own_view = variable == Variable::TriangleSize && arguments.measure.changes_view();
    ensure!(
        !is_own_view,
        "--sweep triangle-size draws one sheet that fills the picture, so it takes no camera or ground"
    );
    let threads = arguments.threads.first().copied().unwrap_or(1);
    let (name, file) = variable.scene(&arguments.inputs)?;
    let mut workload = arguments.measure.load(name, file, &[&arguments.plot])?;
    let sweep = Sweep::measure(variable, &mut workload, machine, threads)?;
    if arguments.json {
        print_json(&sweep)?;
    } else if arguments.csv {
        report::print_rows(machine, sweep.points.iter().map(|point| (&point.stats, &point.figures)))?;
    } else {
        print_line(sweep.table())?;
    }
    arguments.plot.as_ref().map_or(Ok(()), |path| plot::sweep(path, &sweep))
}

fn run_scaling(arguments: &BenchArguments, machine: &Machine) -> Result<()> {
    let inputs = if arguments.inputs.is_empty() { &suite::names() } else { &arguments.inputs };
    let threads = if arguments.threads.is_empty() { &machine.thread_steps() } else { &arguments.threads };
    ensure!(arguments.save.is_none() || inputs.len() == 1, "--save needs exactly one scene");
    let measure_here = |input: &Path| {
        let mut workload = arguments.measure.load(input, suite::open(input)?, &[&arguments.plot, &arguments.save])?;
        let scaling = Scaling::measure(&mut workload, machine, threads, &arguments.predict)?;
        arguments.save.as_ref().map(|path| workload.image.save(path)).transpose()?;
        anyhow::Ok(scaling)
    };
    if let Some(input) = std::env::var_os(CHILD_SCENE) {
        return print_json(&measure_here(input.as_ref())?);
    }
    // A mistake in the last scene file is found before the first is timed.
    inputs.iter().try_for_each(|input| suite::open(input).map(drop))?;
    let mut scenes = Vec::new();
    for input in inputs {
        let scaling = if inputs.len() == 1 { measure_here(input)? } else { measure_in_child(input)? };
        if !arguments.json && !arguments.csv {
            let heading = if scenes.is_empty() { format!("{machine}\n") } else { String::new() };
            print_line(format!("{heading}\n{}", report::table(&scaling)))?;
        }
        scenes.push(scaling);
    }
    if arguments.json {
        report::print_json(machine, &scenes)?;
    } else if arguments.csv {
        report::print_rows(machine, scenes.iter().flat_map(|scene| scene.all_runs().map(|run| (&scene.stats, run))))?;
    } else {
        report::notes(&scenes).try_for_each(|note| print_line(format!("\n{note}")))?;
    }
    arguments.plot.as_ref().map_or(Ok(()), |path| plot::scaling(path, machine, &scenes))
}

/// Each scene gets a process of its own. An allocator keeps what is freed, so in one process a scene's memory would
/// count towards the next one's peak.
fn measure_in_child(input: &Path) -> Result<Scaling> {
    let mut child = Command::new(std::env::current_exe()?);
    child.args(std::env::args_os().skip(1)).env(CHILD_SCENE, input).stderr(Stdio::inherit());
    let output = child.output().context("starting rastile for one scene")?;
    ensure!(output.status.success(), "{}: its run did not finish ({})", input.display(), output.status);
    Ok(serde_json::from_slice(&output.stdout)?)
}
