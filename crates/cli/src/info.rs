//! `rastile info`: what a model holds, and what is wrong with it.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use rastile::formats::{ModelInfo, load_model};

use crate::{
    messages::{print, report_warnings},
    options::ThreadsOption,
};

#[derive(Args)]
pub(crate) struct Arguments {
    /// An OBJ, STL, PLY, glTF or GLB model
    model: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Treat every warning as an error, after printing the report
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    threads: ThreadsOption,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let pool = arguments.threads.pool()?;
    let model = pool.install(|| load_model(&arguments.model))?;
    let info = ModelInfo::of(&model);
    let report = if arguments.json { serde_json::to_string_pretty(&info)? } else { info.to_string() };
    print(format!("{report}\n").as_bytes())?;
    report_warnings(&model.warnings, arguments.strict)
}
