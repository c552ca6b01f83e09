//! `rastile completions` and `rastile manual`: what clap knows of the commands, for shells and for `man`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Command};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::messages::print;

#[derive(Args)]
#[command(after_help = "\
Examples:
  rastile completions bash > ~/.local/share/bash-completion/completions/rastile
  rastile completions fish > ~/.config/fish/completions/rastile.fish")]
pub(crate) struct CompletionsArguments {
    /// The shell to write them for
    shell: Shell,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  rastile manual render | man -l -
  rastile manual --output ~/.local/share/man/man1")]
pub(crate) struct ManualArguments {
    /// The command whose page is printed [default: the page that lists them]
    command: Option<String>,
    /// Write every page into this folder instead
    #[arg(short, long, value_name = "FOLDER", conflicts_with = "command")]
    output: Option<PathBuf>,
}

pub(crate) fn completions(arguments: &CompletionsArguments, mut program: Command) -> Result<()> {
    // clap_complete panics if it cannot write, so it writes to memory.
    let name = program.get_name().to_owned();
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut program, name, &mut script);
    print(script)
}

pub(crate) fn manual(arguments: &ManualArguments, program: Command) -> Result<()> {
    if let Some(folder) = &arguments.output {
        let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(program, folder));
        return written.with_context(|| folder.display().to_string());
    }
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let command = match &arguments.command {
        Some(name) => program.find_subcommand(name).with_context(|| format!("there is no command `{name}`"))?,
        None => &program,
    };
    let mut page = Vec::new();
    Man::new(command.clone()).render(&mut page)?;
    print(page)
}
