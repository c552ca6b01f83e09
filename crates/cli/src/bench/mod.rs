//! `rastile bench`: frame times on different numbers of threads.

use std::{path::PathBuf, time::Instant};

use anyhow::Result;
use clap::Args;
use rastile::{Image, Renderer};

use crate::options::{PictureOptions, SimdOption};

#[derive(Args)]
pub(crate) struct Arguments {
    /// A scene file or a model
    input: Option<PathBuf>,
    /// The thread counts to time
    #[arg(long, value_name = "N,N,…", value_delimiter = ',', default_value = "1")]
    threads: Vec<usize>,
    /// How many frames to time, going round the scene's motion [default: all of it once]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Write the last timed frame
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    picture: PictureOptions,
    #[command(flatten)]
    simd: SimdOption,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    const WARM_UP_FRAMES: u32 = 3;
    let mut loaded = arguments.picture.load(arguments.input.as_deref())?;
    let (mut image, frames) = (Image::new(loaded.shot.size), arguments.frames.unwrap_or(loaded.motion.frames));
    let mut runs = Vec::new();
    for &threads in &arguments.threads {
        let mean_ms = rastile::thread_pool(threads)?.install(|| {
            let mut renderer = Renderer::new();
            renderer.set_simd(arguments.simd.simd);
            let mut draw = |frame| {
                loaded.go_to_frame(frame);
                renderer.render_into(&loaded.scene, &loaded.shot, image.pixels_mut())
            };
            (0..WARM_UP_FRAMES).try_for_each(&mut draw)?;
            let start = Instant::now();
            (0..frames).try_for_each(draw).map(|()| start.elapsed().as_secs_f64() * 1e3 / f64::from(frames))
        })?;
        if !arguments.json {
            println!("{threads} threads: {mean_ms:.3} ms");
        }
        runs.push(serde_json::json!({ "threads": threads, "mean_ms": mean_ms }));
    }
    if arguments.json {
        println!("{}", serde_json::json!({ "runs": runs }));
    }
    Ok(arguments.save.as_ref().map_or(Ok(()), |path| image.save(path))?)
}
