//! The flags that several commands share.

mod camera;
mod look;
pub(crate) mod values;

use std::path::Path;

use anyhow::Result;
use camera::CameraOptions;
use clap::{
    Args,
    builder::{RangedU64ValueParser, TypedValueParser},
};
use look::LookOptions;
use rastile::{MAX_THREADS, SimdLevel, formats::SceneFile, glam::UVec2, rayon::ThreadPool};

const DEMO: &str = include_str!("../scenes/demo.toml");

/// Flags that change the picture. They override a scene file's own keys.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Picture")]
pub(crate) struct PictureOptions {
    /// Width and height in pixels, or one number for a square [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub(crate) size: Option<UVec2>,
    /// Samples in each pixel, which smooth edges [default: 4]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::builder::PossibleValuesParser::new(["1", "4"]).try_map(|count| count.parse::<u32>()))]
    samples: Option<u32>,
    /// Treat every warning as an error
    #[arg(long)]
    pub(crate) strict: bool,
    #[command(flatten)]
    look: LookOptions,
    #[command(flatten)]
    camera: CameraOptions,
}

impl PictureOptions {
    /// The scene file of a scene or a model, or the demo's, with these flags applied.
    pub(crate) fn open(&self, input: Option<&Path>) -> Result<SceneFile> {
        let mut file = input.map_or_else(|| SceneFile::parse(DEMO, ""), SceneFile::open)?;
        self.apply(&mut file);
        Ok(file)
    }

    pub(crate) fn apply(&self, file: &mut SceneFile) {
        file.image.size = self.size.or(file.image.size);
        file.image.samples = self.samples.or(file.image.samples);
        self.look.apply(file);
        self.camera.apply(&mut file.camera);
    }
}

/// The choice of instruction set.
#[derive(Args, Clone, Copy, Debug)]
pub(crate) struct SimdOption {
    /// The instruction set: auto, avx512, avx2, sse4.2, sse2 or neon. All draw the same bytes
    #[arg(long, value_name = "LEVEL", env = "RASTILE_SIMD", default_value = "auto", help_heading = "Machine")]
    pub(crate) simd: SimdLevel,
}

/// The choice of thread count.
#[derive(Args, Clone, Copy, Debug)]
pub(crate) struct ThreadsOption {
    /// How many threads work [default: one for each logical core]
    #[arg(long, value_name = "N", help_heading = "Machine")]
    #[arg(value_parser = thread_counts())]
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
