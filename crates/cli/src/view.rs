//! `rastile view`, which is also what a command line with no subcommand means.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use clap::Args;
use rastile_viewer::{Error, Viewer, key_list};

use crate::options::{PictureOptions, SimdOption, ThreadsOption};

const EXAMPLES: &str = "\
Examples:
  rastile                                    the demo
  rastile model.glb                          the same as `rastile view model.glb`
  rastile view models/                       the first model in a folder; Left and Right show the others
  rastile view scene.toml --threads 2        reloaded whenever it is saved
  rastile view model.obj --wireframe         after F9, `rastile render model-001.toml` draws the same view";

#[derive(Args)]
#[command(after_help = format!("Keys:\n{}\n{EXAMPLES}", key_list()))]
pub(crate) struct ViewArguments {
    /// A model, a scene file, or a folder of them [default: the demo]
    input: Option<PathBuf>,
    #[command(flatten)]
    picture: PictureOptions,
    #[command(flatten)]
    threads: ThreadsOption,
    #[command(flatten)]
    simd: SimdOption,
}

pub(crate) fn run(arguments: &ViewArguments) -> Result<()> {
    let viewer = Viewer {
        input: arguments.input.clone(),
        overrides: arguments.picture.overrides(),
        posing: arguments.picture.posing(),
        strict: arguments.picture.strict,
        disk: arguments.picture.folders.disk(),
        threads: arguments.threads.count(),
        simd: arguments.simd.simd,
    };
    match viewer.run() {
        Err(error @ Error::NoWindow(_)) => {
            let input = arguments.input.as_ref().map_or("", |_| " INPUT");
            let advice = format!("To draw without one, run `rastile render{input} -o picture.png`");
            bail!("{error}. The viewer needs a display. {advice}")
        }
        outcome => Ok(outcome?),
    }
}

/// The command line with `view` inserted, if it names no subcommand.
///
/// A plain word that names no file is left alone: it is likelier a mistyped subcommand, which clap corrects.
pub(crate) fn imply(mut words: Vec<OsString>, mut root: clap::Command) -> Vec<OsString> {
    root.build();
    let is_for_root = |word: &OsString| {
        let is_word = |flag: String| *word == *flag;
        let is_flag = |flag: &clap::Arg| {
            flag.get_long().is_some_and(|long| is_word(format!("--{long}")))
                || flag.get_short().is_some_and(|short| is_word(format!("-{short}")))
        };
        let is_plain = word.as_encoded_bytes().iter().all(u8::is_ascii_alphabetic) && !Path::new(word).exists();
        is_plain
            || root.find_subcommand(word).is_some()
            || root.get_arguments().filter(|flag| !flag.is_global_set()).any(is_flag)
    };
    if !words.get(1).is_some_and(is_for_root) {
        words.insert(words.len().min(1), "view".into());
    }
    words
}
