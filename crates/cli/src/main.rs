//! The `rastile` command. Each subcommand has a module of its name, and they share these:
//!
//! | module | what it holds |
//! | --- | --- |
//! | `options` | the flags that change a picture |
//! | `measure` | the built-in suite, the timed loop, tables and charts |
//! | `messages` | standard output and standard error |

mod bench;
mod convert;
mod info;
mod manual;
mod measure;
mod messages;
mod options;
mod profile;
mod render;
#[cfg(feature = "viewer")]
mod view;

use std::{ffi::OsString, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};
use rastile::formats::{memory, printable};

/// A very fast CPU renderer for 3D models and scenes. It needs no GPU, driver or display.
#[derive(Parser)]
#[command(name = "rastile", version)]
#[cfg_attr(feature = "viewer", command(override_usage = "rastile [MODEL_OR_SCENE]\n       rastile <COMMAND>"))]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Use at most this much memory, such as 500M or 2G [default: what ulimit, the cgroup and the machine allow]
    #[arg(long, global = true, value_name = "SIZE", env = "RASTILE_MEMORY", hide_env_values = true)]
    #[arg(value_parser = options::values::bytes, help_heading = "Machine")]
    memory: Option<usize>,
}

#[derive(Subcommand)]
enum Command {
    /// Show a model or a scene in a window (the default)
    #[cfg(feature = "viewer")]
    View(Box<view::ViewArguments>),
    /// Draw models or scenes to pictures, animations and data sets
    Render(Box<render::RenderArguments>),
    /// Time frames on different numbers of threads
    Bench(bench::BenchArguments),
    /// Write a model and its textures as one binary glTF file
    Convert(convert::ConvertArguments),
    /// List a model's counts, bounds, materials, textures and problems
    Info(info::InfoArguments),
    /// Show where a frame's time goes
    Profile(profile::ProfileArguments),
    /// Print a shell's completions
    Completions(manual::CompletionsArguments),
    /// Print a man page, or write them all
    Manual(manual::ManualArguments),
}

fn main() -> ExitCode {
    std::panic::set_hook(Box::new(|panic| messages::tell("bug", panic)));
    let words: Vec<_> = std::env::args_os().collect();
    #[cfg(feature = "viewer")]
    let words = view::imply(words, Arguments::command());
    let arguments = match Arguments::try_parse_from(&words) {
        Ok(arguments) => arguments,
        Err(error) if !error.use_stderr() => error.exit(),
        Err(error) => {
            print_usage_error(error, &words);
            // clap's own status is 2, but bad input of every kind ends with 1.
            return ExitCode::FAILURE;
        }
    };
    memory::set_limit(arguments.memory);
    let outcome = match arguments.command {
        #[cfg(feature = "viewer")]
        Command::View(arguments) => view::run(&arguments),
        Command::Render(arguments) => render::run(&arguments),
        Command::Bench(arguments) => bench::run(&arguments),
        Command::Convert(arguments) => convert::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Profile(arguments) => profile::run(&arguments),
        Command::Completions(arguments) => manual::completions(&arguments, Arguments::command()),
        Command::Manual(arguments) => manual::manual(&arguments, Arguments::command()),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    messages::tell("error", format_args!("{error:#}"));
    ExitCode::FAILURE
}

/// clap quotes the words that it refuses as they are, and a shell's pattern may have put any file's name among them.
fn print_usage_error(error: clap::Error, words: &[OsString]) {
    let escaped = words.iter().map(|word| printable(word.display()));
    Arguments::try_parse_from(escaped).err().unwrap_or(error).print().ok();
}
