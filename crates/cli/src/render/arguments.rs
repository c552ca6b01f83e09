//! The flags of `rastile render`.

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum, builder::RangedI64ValueParser, value_parser};

use super::{outputs::Format, sequence::MAX_FRAMES, shard::Shard};
use crate::options::{PictureOptions, SimdOption, ThreadsOption, values};

const EXAMPLES: &str = "\
Names:
  {model} in an output's name becomes each input's name, and {frame} or {frame:4} the frame's number.

Examples:
  rastile render part.stl -o part.png
  rastile render part.stl --no-background --color orange --size 512 -o icon.png
  rastile render models --size 256 -o 'thumbs/{model}.png'
  rastile render models --sheet -o catalogue.png
  rastile render part.stl --turntable 60 --size 400 -o spin.gif
  rastile render part.stl --turntable 120 -o - | ffmpeg -framerate 30 -i - -pix_fmt yuv420p spin.mp4
  rastile render part.stl --views 100 --normalize -o 'set/{frame:3}.png' \\
      --depth 'set/{frame:3}.npy' --save-cameras set/cameras.json";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Scene files, models, or folders of models [default: a built-in demo]
    #[arg(value_name = "INPUT")]
    pub(super) inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) output: OutputOptions,
    #[command(flatten)]
    pub(super) sequence: SequenceOptions,
    #[command(flatten)]
    pub(super) data: DataOptions,
    #[command(flatten)]
    pub(super) batch: BatchOptions,
    #[command(flatten)]
    pub(super) picture: PictureOptions,
    /// Draw N times as wide and high and average, for print
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Picture")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(rastile::MAX_SUPERSAMPLING)))]
    pub(super) supersample: u32,
    #[command(flatten)]
    pub(super) threads: ThreadsOption,
    #[command(flatten)]
    pub(super) simd: SimdOption,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputOptions {
    /// The picture to write: .png, .jpg, .bmp, .gif or .apng. A dash is standard output
    #[arg(short, long, value_name = "FILE")]
    #[arg(required_unless_present_any = ["depth", "ids", "normals", "save_cameras", "save_transforms"])]
    pub(super) output: Option<PathBuf>,
    /// The picture's format, whatever its name [default: by its ending, else png]
    #[arg(long, requires = "output")]
    pub(super) format: Option<Format>,
    /// Make a contact sheet: of one model's sides or frames, or of many models. --size is each cell's
    #[arg(long, requires = "output")]
    pub(super) sheet: bool,
    /// The cells in each row of the sheet [default: about as many as there are rows]
    #[arg(long, value_name = "N", requires = "sheet", value_parser = count())]
    pub(super) columns: Option<u32>,
}

#[derive(Args)]
#[command(next_help_heading = "Sequences")]
#[command(group = ArgGroup::new("kind").args(["animate", "turntable", "views", "cameras"]))]
pub(super) struct SequenceOptions {
    /// Draw only this frame, counting from 0
    #[arg(long, value_name = "I", value_parser = value_parser!(u32).range(..i64::from(u32::MAX)))]
    pub(super) frame: Option<u32>,
    /// Draw the scene's own motion, or a turntable if it has none. {frame}, .gif and .apng imply this
    #[arg(long)]
    pub(super) animate: bool,
    /// Go once around the model in N frames
    #[arg(long, value_name = "N", value_parser = count())]
    pub(super) turntable: Option<u32>,
    /// Spread N cameras evenly over a sphere
    #[arg(long, value_name = "N", value_parser = count())]
    pub(super) views: Option<u32>,
    /// Keep those cameras above the horizon
    #[arg(long, requires = "views")]
    pub(super) hemisphere: bool,
    /// Each seed gives other views, and always the same ones [default: 0]
    #[arg(long, value_name = "N", requires = "views")]
    pub(super) seed: Option<u64>,
    /// Take the cameras from a file like those of --save-cameras or --save-transforms
    #[arg(long, value_name = "FILE.json")]
    pub(super) cameras: Option<PathBuf>,
    /// What the built-in lights do [default: follow in turntables and sheets, else fixed]
    #[arg(long, value_name = "HOW")]
    pub(super) lights: Option<Lights>,
    /// Frames a second in an animated GIF or PNG
    #[arg(long, value_name = "N", default_value_t = 25, value_parser = value_parser!(u16).range(1..))]
    pub(super) fps: u16,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Lights {
    Fixed,
    Follow,
}

#[derive(Args)]
#[command(next_help_heading = "Data")]
pub(super) struct DataOptions {
    /// Write each pixel's distance along the view's axis: .npy, or 16-bit .png
    #[arg(long, value_name = "FILE")]
    pub(super) depth: Option<PathBuf>,
    /// The levels of a 16-bit depth PNG in one unit of length: 1000 turns metres into millimetres
    #[arg(long, value_name = "LEVELS", default_value_t = 1000.0, value_parser = values::positive, requires = "depth")]
    pub(super) depth_scale: f32,
    /// Write each pixel's object number: .npy, or 16-bit .png
    #[arg(long, value_name = "FILE")]
    pub(super) ids: Option<PathBuf>,
    /// Write each pixel's normal in the world: .npy or .png
    #[arg(long, value_name = "FILE")]
    pub(super) normals: Option<PathBuf>,
    /// Write every frame's intrinsics and pose, in OpenCV's convention
    #[arg(long, value_name = "FILE.json")]
    pub(super) save_cameras: Option<PathBuf>,
    /// Write them as the transforms.json that NeRF tools read
    #[arg(long, value_name = "FILE.json")]
    pub(super) save_transforms: Option<PathBuf>,
    /// Fit the scene to a unit cube around the origin. The camera files record how
    #[arg(long)]
    pub(super) normalize: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Batches")]
pub(super) struct BatchOptions {
    /// Replace no file, and draw only what is missing
    #[arg(long)]
    pub(super) skip_existing: bool,
    /// Take the Kth of N shares of the models, or of one model's frames. K counts from 1
    #[arg(long, value_name = "K/N")]
    pub(super) shard: Option<Shard>,
    /// Print one line of JSON for each model
    #[arg(long)]
    pub(super) json: bool,
}

fn count() -> RangedI64ValueParser<u32> {
    value_parser!(u32).range(1..=i64::from(MAX_FRAMES))
}
