//! `rastile info`: what a model holds, and what is wrong with it.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use rastile::formats::ModelInfo;
use rastile_formats::catch_panic;

use crate::{
    messages::{print_json, print_line, report_warnings},
    options::{FoldersOption, ThreadsOption},
};

#[derive(Args)]
pub(crate) struct InfoArguments {
    /// A model in any format, or - for standard input
    model: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Treat every warning as an error, after printing the report
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    folders: FoldersOption,
    #[command(flatten)]
    threads: ThreadsOption,
}

pub(crate) fn run(arguments: &InfoArguments) -> Result<()> {
    let model = arguments
        .threads
        .pool()?
        .install(|| catch_panic(&arguments.model, || arguments.folders.disk().load_model(&arguments.model)))?;
    let info = ModelInfo::of(&model);
    if arguments.json { print_json(&info) } else { print_line(info) }?;
    report_warnings(&model.warnings, arguments.strict)
}
