//! The flags of `rastile render`, as the library's [`Job`].

use std::path::PathBuf;

use anyhow::Result;
use clap::{
    ArgGroup, Args,
    builder::{PossibleValuesParser, RangedI64ValueParser, TypedValueParser},
    value_parser,
};
use rastile::{
    MAX_SUPERSAMPLING, Output,
    formats::{limits::MAX_FRAMES, load_cameras, load_environment},
    studio::{
        DataSet, LightMotion, Overrides, Preset, RandomViews, Sequence, Views,
        batch::{Format, IdsOf, Inputs, Job, Outputs, Shard},
    },
};

use crate::{
    messages::report_warnings,
    options::{PictureOptions, SimdOption, ThreadsOption, values},
};

const EXAMPLES: &str = "\
Names:
  {model} in an output's name becomes each input's name, and {frame} or {frame:4} the frame's number.

Examples:
  rastile render part.stl -o part.png
  rastile render part.stl --no-background --color orange --size 512 -o icon.png
  rastile render models --size 256 -o 'thumbs/{model}.png'
  rastile render models --sheet -o catalogue.png
  rastile render part.stl --turntable 60 --size 400 -o spin.gif
  rastile render robot.glb --animate --animation Walk --fps 30 -o walk.gif
  rastile render part.stl --turntable 120 -o - | ffmpeg -framerate 30 -i - -pix_fmt yuv420p spin.mp4
  rastile render part.stl --dataset nerf -o part-set
  rastile render part.stl --views 100 --normalize -o 'set/{frame:3}.png' \\
      --depth 'set/{frame:3}.npy' --save-cameras set/cameras.json";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct RenderArguments {
    /// Scene files, models, or folders of models [default: a built-in demo]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    sequence: SequenceOptions,
    #[command(flatten)]
    data: DataOptions,
    #[command(flatten)]
    pub(super) batch: BatchOptions,
    #[command(flatten)]
    picture: PictureOptions,
    /// Draw N times as wide and high, and average down to --size
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Picture")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_SUPERSAMPLING)))]
    supersample: u32,
    /// Show this in false colours, with a legend, in the place of the picture
    #[arg(long, value_name = "VIEW", value_parser = values::keyword::<rastile::studio::DebugView>(), help_heading = "Picture")]
    show: Option<rastile::studio::DebugView>,
    #[command(flatten)]
    threads: ThreadsOption,
    #[command(flatten)]
    simd: SimdOption,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
struct OutputOptions {
    /// The picture to write: .png, .jpg, .bmp, .gif or .apng. A dash is standard output. With --dataset, a folder
    #[arg(short, long, value_name = "FILE")]
    #[arg(required_unless_present_any = ["depth", "ids", "normals", "labels", "bop", "save_cameras", "save_transforms"])]
    output: Option<PathBuf>,
    /// The picture's format, whatever its name [default: by its ending, else png]
    #[arg(long, requires = "output", value_parser = values::keyword::<Format>())]
    format: Option<Format>,
    /// Make a contact sheet: of one model's sides or frames, or of many models. --size is each cell's
    #[arg(long, requires = "output")]
    sheet: bool,
    /// The cells in each row of the sheet [default: about as many as there are rows]
    #[arg(long, value_name = "N", requires = "sheet", value_parser = count())]
    columns: Option<u32>,
}

#[derive(Args)]
#[command(next_help_heading = "Sequences")]
#[command(group = ArgGroup::new("kind").args(["animate", "turntable", "views", "random_views", "cameras"]))]
#[command(group = ArgGroup::new("spread").args(["views", "dataset"]).multiple(true))]
#[command(group = ArgGroup::new("seeded").args(["views", "dataset", "random_views"]).multiple(true))]
struct SequenceOptions {
    /// Draw only this frame, counting from 0
    #[arg(long, value_name = "I", value_parser = value_parser!(u32).range(..i64::from(u32::MAX)))]
    frame: Option<u32>,
    /// Draw the model's animation or the scene's own motion, or a turntable if there is none
    #[arg(long)]
    animate: bool,
    /// Go once around the model in N frames
    #[arg(long, value_name = "N", value_parser = count())]
    turntable: Option<u32>,
    /// Write the folder that this tool loads: pictures, cameras and splits, from 100 --views
    #[arg(long, visible_alias = "data-set", value_name = "TOOL", value_parser = values::keyword::<Preset>())]
    #[arg(requires = "output", conflicts_with_all = ["animate", "turntable", "random_views", "cameras"])]
    dataset: Option<Preset>,
    /// Spread N cameras evenly over a sphere, or with --elevation around a circle
    #[arg(long, value_name = "N", value_parser = count())]
    views: Option<u32>,
    /// Keep the cameras of --views above the horizon
    #[arg(long, requires = "spread")]
    hemisphere: bool,
    /// Shift the cameras of --views, or draw other --random-views. A seed always gives the same ones [default: 0]
    #[arg(long, value_name = "N", requires = "seeded")]
    seed: Option<u64>,
    /// Place N cameras at random, differently for each model
    #[arg(long, value_name = "N", value_parser = count())]
    random_views: Option<u32>,
    /// Their degrees above the horizon [default: -90,90]
    #[arg(long, value_name = "MIN,MAX", requires = "random_views", value_parser = values::range, allow_hyphen_values = true)]
    elevation_range: Option<[f32; 2]>,
    /// Their distances, as multiples of the one at which the model fills the picture [default: 1,1]
    #[arg(long, value_name = "MIN,MAX", requires = "random_views", value_parser = values::range)]
    distance_range: Option<[f32; 2]>,
    /// Their vertical angles of view [default: as --fov]
    #[arg(long, value_name = "MIN,MAX", requires = "random_views", value_parser = values::range)]
    fov_range: Option<[f32; 2]>,
    /// Light each of them from other directions, and in other colours
    #[arg(long, requires = "random_views")]
    random_lights: bool,
    /// Light each of them by one of these .hdr or .exr files, turned at random
    #[arg(long, value_name = "FILE", num_args = 1.., requires = "random_views")]
    random_environments: Vec<PathBuf>,
    /// Take the cameras from a file like those of --save-cameras or --save-transforms. With {model}, each has its own
    #[arg(long, value_name = "FILE.json")]
    cameras: Option<PathBuf>,
    /// How the built-in lights move with the camera [default: follow in turntables and sheets, else fixed]
    #[arg(long, value_name = "HOW", value_parser = values::keyword::<LightMotion>())]
    lights: Option<LightMotion>,
    /// Frames a second, of a model's animation and of an animated GIF or PNG [default: 25]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    fps: Option<u16>,
}

#[derive(Args)]
#[command(next_help_heading = "Data")]
struct DataOptions {
    /// Write each pixel's distance along the view's axis: .npy, or 16-bit .png
    #[arg(long, value_name = "FILE")]
    depth: Option<PathBuf>,
    /// The levels of a 16-bit depth PNG in one unit of length: 1000 turns metres into millimetres [default: 1000]
    #[arg(long, value_name = "LEVELS", value_parser = values::positive)]
    depth_scale: Option<f32>,
    /// Write each pixel's object number: .npy, or 16-bit .png
    #[arg(long, value_name = "FILE")]
    ids: Option<PathBuf>,
    /// What --ids tells apart [default: objects]
    #[arg(long, value_name = "WHAT", requires = "ids", value_parser = values::keyword::<IdsOf>())]
    ids_of: Option<IdsOf>,
    /// Write each frame's labels to a compressed archive of NumPy arrays
    #[arg(long, value_name = "FILE.npz")]
    labels: Option<PathBuf>,
    /// The arrays in --labels, with commas between them [default: depth,ids,classes,parts]
    #[arg(long, value_name = "ARRAYS", requires = "labels", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(Output::all().map(Output::name)).try_map(|name| name.parse::<Output>()))]
    include: Vec<Output>,
    /// Add each object's boxes, visible fraction and full mask to --labels
    #[arg(long, requires = "labels")]
    instances: bool,
    /// Write each pixel's normal in the world: .npy or .png
    #[arg(long, value_name = "FILE")]
    normals: Option<PathBuf>,
    /// Write a BOP data set: pictures, depth, masks, poses and models. --depth-scale is the millimetres in a unit
    #[arg(long, value_name = "FOLDER")]
    bop: Option<PathBuf>,
    /// Write every frame's intrinsics and pose, in OpenCV's convention
    #[arg(long, value_name = "FILE.json")]
    save_cameras: Option<PathBuf>,
    /// Write every frame's camera as the transforms.json that NeRF tools read
    #[arg(long, value_name = "FILE.json")]
    save_transforms: Option<PathBuf>,
    /// Fit the scene to a unit cube around the origin. Files of cameras record the scale and offset
    #[arg(long)]
    normalize: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Batches")]
pub(super) struct BatchOptions {
    /// Replace no file, and draw only what is missing
    #[arg(long)]
    skip_existing: bool,
    /// Take the Kth of N shares of the models, or of one model's frames. K counts from 1
    #[arg(long, value_name = "K/N", value_parser = values::shard)]
    shard: Option<Shard>,
    /// Print one line of JSON for each model
    #[arg(long)]
    pub(super) json: bool,
}

impl RenderArguments {
    pub(super) fn job(&self) -> Result<Job> {
        let Self { output, sequence, data, batch, picture, .. } = self;
        let outputs = Outputs {
            picture: output.output.clone(),
            format: output.format,
            sheet: output.sheet,
            columns: output.columns,
            fps: sequence.fps,
            depth: data.depth.clone(),
            depth_scale: data.depth_scale,
            ids: data.ids.clone(),
            ids_of: data.ids_of,
            labels: data.labels.clone(),
            include: data.include.clone(),
            instances: data.instances,
            bop: data.bop.clone(),
            normals: data.normals.clone(),
            cameras: data.save_cameras.clone(),
            transforms: data.save_transforms.clone(),
        };
        Ok(Job {
            inputs: if self.inputs.is_empty() { Inputs::demo() } else { Inputs::find(&self.inputs)? },
            outputs,
            overrides: Overrides { normalize: data.normalize, ..picture.overrides() },
            posing: picture.posing(),
            sequence: sequence.sequence(picture.strict)?,
            frame: sequence.frame,
            lights: sequence.lights,
            supersample: Some(self.supersample),
            show: self.show,
            strict: picture.strict,
            allowed_folders: picture.folders.allowed.clone(),
            skip_existing: batch.skip_existing,
            shard: batch.shard,
            threads: self.threads.threads,
            simd: self.simd.simd,
        })
    }
}

impl SequenceOptions {
    fn sequence(&self, is_strict: bool) -> Result<Sequence> {
        if let Some(name) = self.cameras.as_ref().filter(|name| name.to_string_lossy().contains("{model}")) {
            return Ok(Sequence::CamerasOfEach(name.clone()));
        }
        if let Some(plain) = self.random_views.map(RandomViews::new) {
            let read = |file: &PathBuf| Ok((file.clone(), load_environment(file)?.into()));
            return Ok(Sequence::Random(RandomViews {
                seed: self.seed.unwrap_or(plain.seed),
                elevation: self.elevation_range.unwrap_or(plain.elevation),
                distance: self.distance_range.unwrap_or(plain.distance),
                fov: self.fov_range,
                lights: self.random_lights,
                environments: self.random_environments.iter().map(read).collect::<Result<_>>()?,
                ..plain
            }));
        }
        if let Some(known) = self.cameras.as_ref().map(load_cameras).transpose()? {
            return report_warnings(&known.warnings, is_strict).map(|()| Sequence::Cameras(known));
        }
        let views = |count| Views { count, seed: self.seed.unwrap_or(0), hemisphere: self.hemisphere };
        if let Some(preset) = self.dataset {
            return Ok(Sequence::DataSet(DataSet {
                preset,
                views: views(self.views.unwrap_or(DataSet::DEFAULT_VIEWS)),
            }));
        }
        let by_default = if self.animate { Sequence::Motion } else { Sequence::Still };
        Ok(self.turntable.map(Sequence::Turntable).or(self.views.map(views).map(Sequence::Views)).unwrap_or(by_default))
    }
}

fn count() -> RangedI64ValueParser<u32> {
    value_parser!(u32).range(1..=i64::from(MAX_FRAMES))
}
