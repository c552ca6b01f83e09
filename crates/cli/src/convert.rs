//! `rastile convert`: any model to one binary glTF file.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use rastile::formats::write_atomically;
use rastile_formats::catch_panic;
use rastile_studio::guard::{OutputGuard, check_outputs};

use crate::{
    messages::report_warnings,
    options::{FoldersOption, ThreadsOption},
};

#[derive(Args)]
pub(crate) struct ConvertArguments {
    /// A model in any format, or - for standard input
    input: PathBuf,
    /// The file to write, which will hold the textures too
    #[arg(value_name = "OUTPUT.glb")]
    output: PathBuf,
    /// Treat every warning as an error
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    folders: FoldersOption,
    #[command(flatten)]
    threads: ThreadsOption,
}

pub(crate) fn run(ConvertArguments { input, output, strict, folders, threads }: &ConvertArguments) -> Result<()> {
    let is_glb = output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("glb"));
    ensure!(is_glb, "{}: the output's name must end in .glb", output.display());
    threads.pool()?.install(|| {
        let disk = folders.disk();
        check_outputs(&disk, &[input], [output.clone()].into_iter(), false)?;
        let model = catch_panic(input, || disk.convert_model(input))?;
        OutputGuard::new(&model.files).check(output)?;
        report_warnings(&model.warnings, *strict)?;
        Ok(write_atomically(output, &model.glb)?)
    })
}
