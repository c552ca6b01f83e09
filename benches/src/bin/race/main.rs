//! Races rastile against Mesa's llvmpipe on the same scenes, and checks that both draw the same picture.
//!
//! | module | what it does |
//! | --- | --- |
//! | `heat` | races one scene in a process of its own, after finding llvmpipe's fastest settings |
//! | `batches`, `glsl`, `uploads` | turn a scene into vertex buffers, specialised shaders and textures |
//! | `frames` | turns each frame into a list of calls, culled and sorted |
//! | `gl` | makes those calls, through EGL with no display |
//! | `agreement` | compares the two pictures |

mod agreement;
mod batches;
mod frames;
#[expect(unsafe_code, reason = "EGL and OpenGL are C interfaces")]
mod gl;
mod glsl;
mod heat;
mod tuning;
mod uploads;

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::{Command, ExitCode, Stdio},
};

use anyhow::{Context, Result, ensure};
use clap::{Parser, builder::RangedU64ValueParser};
use heat::Heat;
use rastile::{MAX_THREADS, SimdLevel};
use serde_json::json;

const EXAMPLES: &str = "\
Examples:
  just race                              the suite of `rastile bench`
  just race scene.toml --threads 1       one scene on one thread
  just race overdraw --pictures out      keep both pictures of a built-in scene";

/// Names the one scene that a child process races. It is not a flag, so the child can take its parent's flags whole.
const HEAT_VARIABLE: &str = "RASTILE_RACE_HEAT";

/// Draws scenes with rastile and with Mesa's llvmpipe, checks that the pictures agree, and compares the times.
#[derive(Parser)]
#[command(name = "race", after_help = EXAMPLES)]
struct Arguments {
    /// Scene files, models, or the names of built-in scenes [default: all the built-in scenes]
    #[arg(value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    /// How many threads each side has
    #[arg(long, value_name = "N", default_value_t = std::thread::available_parallelism().map_or(1, usize::from))]
    #[arg(value_parser = RangedU64ValueParser::<usize>::from(1..=MAX_THREADS as u64))]
    threads: usize,
    /// How often the sides take turns to draw the whole motion. Each side's best round counts
    #[arg(long, value_name = "R", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Write each side's last frame into this folder, as N-NAME-rastile.png and N-NAME-llvmpipe.png
    #[arg(long, value_name = "FOLDER")]
    pictures: Option<PathBuf>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
}

fn main() -> ExitCode {
    if let Err(error) = run(Arguments::parse()) {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(mut arguments: Arguments) -> Result<()> {
    if arguments.scenes.is_empty() {
        // Without its materials and its environment, `physical` would not be what its name says.
        arguments.scenes =
            rastile_benches::suite()?.into_iter().filter(|name| name.as_os_str() != "physical").collect();
    }
    let Ok(index) = std::env::var(HEAT_VARIABLE) else { return race(&arguments) };
    let index: usize = index.parse()?;
    let scene = arguments.scenes.get(index).context(HEAT_VARIABLE)?;
    let prefix = arguments.pictures.map(|folder| folder.join(format!("{}-{}", index + 1, short_name(scene))));
    let heat = Heat::run(scene, arguments.threads, arguments.rounds, prefix.as_deref())?;
    print(&serde_json::to_string(&heat)?)
}

fn race(arguments: &Arguments) -> Result<()> {
    let (simd, threads, mut heats) = (SimdLevel::default(), arguments.threads, Vec::new());
    let width = arguments.scenes.iter().map(|scene| short_name(scene).chars().count()).fold("scene".len(), usize::max);
    let say = |line: String| if arguments.json { Ok(()) } else { print(&line) };
    for (index, scene) in arguments.scenes.iter().enumerate() {
        let heat = llvmpipes_best_heat(index, threads, simd).with_context(|| scene.display().to_string())?;
        if index == 0 {
            say(format!("rastile with {simd} against {}; threads: {threads}\n", heat.driver))?;
            say(format!("{:width$}  llvmpipe ms  rastile ms    ratio  pictures  llvmpipe's settings", "scene"))?;
        }
        let Heat { llvmpipe_ms, rastile_ms, ratio, tuning, difference, .. } = &heat;
        let (name, pictures) = (short_name(scene), if difference.agrees { "agree" } else { "DIFFER" });
        say(format!("{name:width$}  {llvmpipe_ms:11.2}  {rastile_ms:10.2}  {ratio:6.2}x  {pictures:8}  {tuning}"))?;
        heats.push(heat);
    }
    let mean = (heats.iter().map(|heat| heat.ratio.ln()).sum::<f64>() / heats.len() as f64).exp();
    if arguments.json {
        let report = json!({ "threads": threads, "simd": simd.to_string(), "geometric_mean": mean, "scenes": heats });
        print(&format!("{report:#}"))?;
    }
    say(format!("\ngeometric mean: {mean:.2}x"))?;
    let differing = heats.iter().filter(|heat| !heat.difference.agrees);
    let differing: Vec<String> = differing.map(|heat| format!("{}: {}", heat.scene, heat.difference)).collect();
    ensure!(differing.is_empty(), "the pictures differ (--pictures keeps them):\n{}", differing.join("\n"));
    Ok(())
}

/// Mesa reads its settings once, from the environment, so each vector width needs a process of its own.
fn llvmpipes_best_heat(index: usize, threads: usize, simd: SimdLevel) -> Result<Heat> {
    let heat_at = |width: Option<&str>| {
        let output = Command::new(std::env::current_exe()?)
            .args(std::env::args_os().skip(1))
            .env(HEAT_VARIABLE, index.to_string())
            .envs([("LIBGL_ALWAYS_SOFTWARE", "1"), ("GALLIUM_DRIVER", "llvmpipe"), ("MESA_NO_ERROR", "1")])
            // With no workers llvmpipe rasterizes on the calling thread, which is its way to use just one.
            .env("LP_NUM_THREADS", if threads == 1 { 0 } else { threads }.to_string())
            .envs(width.map(|bits| ("LP_NATIVE_VECTOR_WIDTH", bits)))
            .stderr(Stdio::inherit())
            .output()?;
        ensure!(output.status.success(), "its race did not finish ({})", output.status);
        Ok(serde_json::from_slice::<Heat>(&output.stdout)?)
    };
    let usual = heat_at(None)?;
    if simd.to_string() != "avx512" {
        return Ok(usual);
    }
    // llvmpipe uses 512-bit vectors only when told to, and Mesa 22 then crashes on some scenes.
    let wide = heat_at(Some("512")).inspect_err(|error| eprintln!("warning: llvmpipe with 512-bit vectors: {error}"));
    Ok(wide.ok().filter(|wide| wide.llvmpipe_ms < usual.llvmpipe_ms).unwrap_or(usual))
}

fn short_name(scene: &Path) -> String {
    scene.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn print(line: &str) -> Result<()> {
    writeln!(std::io::stdout(), "{line}").context("standard output")
}
