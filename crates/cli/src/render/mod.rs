//! `rastile render`: pictures without a screen.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use rastile::{
    Renderer,
    formats::{PictureFormat, encode_npy, write_atomically},
};

use crate::options::{PictureOptions, SimdOption, ThreadsOption};

#[derive(Args)]
pub(crate) struct Arguments {
    /// A scene file or a model [default: a built-in demo]
    input: Option<PathBuf>,
    /// The picture to write: PNG, JPEG or BMP, by its ending
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Which frame of the scene's motion to draw, from 0
    #[arg(long, value_name = "I", default_value_t = 0)]
    frame: u32,
    /// Also write each pixel's distance along the view's axis
    #[arg(long, value_name = "FILE.npy")]
    depth: Option<PathBuf>,
    /// Also write each pixel's object number
    #[arg(long, value_name = "FILE.npy")]
    ids: Option<PathBuf>,
    /// Also write each pixel's normal in the world
    #[arg(long, value_name = "FILE.npy")]
    normals: Option<PathBuf>,
    #[command(flatten)]
    picture: PictureOptions,
    #[command(flatten)]
    threads: ThreadsOption,
    #[command(flatten)]
    simd: SimdOption,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    PictureFormat::from_path(&arguments.output)?;
    arguments.threads.pool()?.install(|| {
        let mut loaded = arguments.picture.load(arguments.input.as_deref())?;
        loaded.go_to_frame(arguments.frame);
        let mut renderer = Renderer::new();
        renderer.set_simd(arguments.simd.simd);
        renderer.render(&loaded.scene, &loaded.shot)?.save(&arguments.output)?;
        if [&arguments.depth, &arguments.ids, &arguments.normals].iter().any(|path| path.is_some()) {
            let geometry = renderer.geometry(&loaded.scene, &loaded.shot)?;
            let [width, height] = geometry.size.as_usizevec2().to_array();
            if let Some(path) = &arguments.depth {
                write_atomically(path, &encode_npy(&geometry.depth, &[height, width])?)?;
            }
            if let Some(path) = &arguments.ids {
                write_atomically(path, &encode_npy(&geometry.ids, &[height, width])?)?;
            }
            if let Some(path) = &arguments.normals {
                let components: &[f32] = bytemuck::cast_slice(&geometry.normals);
                write_atomically(path, &encode_npy(components, &[height, width, 3])?)?;
            }
        }
        Ok(())
    })
}
