//! The flags that several commands share.

mod picture;
pub(crate) mod values;

use std::path::PathBuf;

use anyhow::Result;
use clap::{
    Args,
    builder::{PathBufValueParser, RangedU64ValueParser, TypedValueParser},
};
pub(crate) use picture::PictureOptions;
use rastile::{MAX_THREADS, SimdLevel, formats::Disk, rayon::ThreadPool};

/// What models may read.
#[derive(Args, Clone, Debug)]
pub(crate) struct FoldersOption {
    /// Let models read the files below this folder, besides those that came with them. May be repeated
    #[arg(long = "allow-folder", value_name = "FOLDER", value_parser = existing_folder())]
    pub(crate) allowed: Vec<PathBuf>,
}

impl FoldersOption {
    pub(crate) fn disk(&self) -> Disk {
        Disk::allowing(&self.allowed)
    }
}

fn existing_folder() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| if path.is_dir() { Ok(path) } else { Err("there is no such folder") })
}

/// The choice of instruction set.
#[derive(Args, Clone, Copy, Debug)]
pub(crate) struct SimdOption {
    /// The instruction set: auto, avx512, avx2, sse4.2, sse2 or neon. All draw the same bytes
    #[arg(
        long,
        value_name = "LEVEL",
        env = "RASTILE_SIMD",
        default_value = "auto",
        hide_env_values = true,
        help_heading = "Machine"
    )]
    pub(crate) simd: SimdLevel,
}

/// The choice of thread count.
#[derive(Args, Clone, Copy, Debug)]
pub(crate) struct ThreadsOption {
    /// How many threads work [default: one for each logical core]
    #[arg(long, value_name = "N", value_parser = thread_counts(), help_heading = "Machine")]
    pub(crate) threads: Option<usize>,
}

impl ThreadsOption {
    pub(crate) fn count(self) -> usize {
        self.threads.unwrap_or_else(available_threads)
    }

    pub(crate) fn pool(self) -> Result<ThreadPool> {
        Ok(rastile::thread_pool(self.count())?)
    }
}

pub(crate) fn thread_counts() -> RangedU64ValueParser<usize> {
    (1..=MAX_THREADS as u64).into()
}

/// The hardware threads that this process may use.
pub(crate) fn available_threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
