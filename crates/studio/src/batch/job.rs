//! The description of a job.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use rastile_formats::{PictureFormat, load_cameras};
use rastile_math::SimdLevel;
use rastile_renderer::Output;

use super::{Input, Inputs, template::Template};
use crate::{
    Error, LightMotion, Overrides, Posing, Sequence,
    scene_file::{Keyword, Motion, SceneFile},
};

/// What to draw and where to write it. Set what you need, and take the rest from `Job::default()`.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// The models and scenes, as [`Inputs::find`] gives them.
    pub inputs: Inputs,
    /// The files to write.
    pub outputs: Outputs,
    /// Settings that win over each input's own.
    pub overrides: Overrides,
    /// The animation, the moment and the hidden parts of each input's models.
    pub posing: Posing,
    /// The frames of each input. Where this is [`Sequence::Still`], a sheet of one model shows its
    /// [sides](Sequence::Sides), and an animation or a name with `{frame}` shows its [motion](Sequence::Motion).
    /// Where it is that motion, a bare model plays its first animation unless another is chosen.
    pub sequence: Sequence,
    /// Draws only this frame of the sequence, or of the scene's own motion, counting from 0.
    pub frame: Option<u32>,
    /// What the built-in lights do, if not the sequence's default.
    pub lights: Option<LightMotion>,
    /// Draws each picture this many times as wide and high, and averages it down (1).
    pub supersample: Option<u32>,
    /// What the pictures show in the place of the scene's colours.
    pub show: Option<crate::DebugView>,
    /// Makes a model with any warning fail.
    pub strict: bool,
    /// Folders that every model may read, besides its own.
    pub allowed_folders: Vec<PathBuf>,
    /// Replaces no file, and loads only the models that still lack one.
    pub skip_existing: bool,
    /// The share of the job that this process does (all of it).
    pub shard: Option<Shard>,
    /// How many threads load, draw and encode (one for each logical core). The job has a pool of its own.
    pub threads: Option<usize>,
    /// The instruction set. Like the threads, it never changes a byte.
    pub simd: SimdLevel,
}

impl Job {
    pub(super) fn is_many(&self) -> bool {
        self.inputs.list.len() > 1
    }

    /// An input's tables, posed as the job asks.
    pub(super) fn open(&self, input: &Input) -> Result<SceneFile, rastile_formats::Error> {
        let mut file = input.open()?.posed(&self.posing);
        file.motion.fps = self.outputs.fps.or(file.motion.fps);
        Ok(if input.is_bare_model() && matches!(self.sequence, Sequence::Motion) { file.animated() } else { file })
    }

    /// The file of an input's own cameras, if each has one.
    pub(super) fn camera_file(&self, input: &Input) -> Result<Option<PathBuf>, Error> {
        let Sequence::CamerasOfEach(name) = &self.sequence else { return Ok(None) };
        Ok(Some(Template::parse(name)?.path(&input.name, 0)))
    }

    /// One input's version of the job's `sequence`.
    pub(super) fn sequence_of<'a>(&self, input: &Input, sequence: &'a Sequence) -> Result<Cow<'a, Sequence>, Error> {
        Ok(match (self.camera_file(input)?, sequence) {
            (Some(file), _) => Cow::Owned(Sequence::Cameras(load_cameras(file)?)),
            (_, Sequence::Random(views)) => Cow::Owned(Sequence::Random(views.for_model(&input.name))),
            _ => Cow::Borrowed(sequence),
        })
    }

    pub(super) fn is_still(&self) -> bool {
        matches!(self.sequence, Sequence::Still)
    }
}

/// The files that a job writes. In any name, `{model}` becomes each input's name, and `{frame}` or `{frame:4}` the
/// frame's number. Missing folders are made, and a file is replaced whole or left as it was.
#[derive(Clone, Debug, Default)]
pub struct Outputs {
    /// The pictures, or an animation or a sheet of them. With `-`, they go to the caller as
    /// [`Event::Bytes`](super::Event::Bytes). A PNG with no `{frame}` in its name is animated if there is a sequence.
    /// For a [data set](Sequence::DataSet), this is its folder.
    pub picture: Option<PathBuf>,
    /// The picture's format, if not the one that its ending names.
    pub format: Option<Format>,
    /// Makes the picture a contact sheet: of each model's frames, or of all the models if its name has no `{model}`.
    /// Cells are 256×256 unless the size is overridden.
    pub sheet: bool,
    /// The cells in each row of a sheet (about as many as there are rows).
    pub columns: Option<u32>,
    /// Frames a second, of an animated picture and of the models' animations (the scene's own, or 25).
    pub fps: Option<u16>,
    /// Each pixel's distance along the view's axis: `.npy`, or 16-bit `.png`.
    pub depth: Option<PathBuf>,
    /// The levels of a depth PNG in one unit of length (1000).
    pub depth_scale: Option<f32>,
    /// Each pixel's object number: `.npy`, or 16-bit `.png`.
    pub ids: Option<PathBuf>,
    /// What [`ids`](Self::ids) tells apart (objects).
    pub ids_of: Option<IdsOf>,
    /// A compressed `.npz` of each frame's labels.
    pub labels: Option<PathBuf>,
    /// The arrays in it (depth, ids, classes and parts).
    pub include: Vec<Output>,
    /// Adds each object's boxes, counts of pixels, visible fraction and full mask to it.
    pub instances: bool,
    /// Each pixel's normal in the world: `.npy` or `.png`.
    pub normals: Option<PathBuf>,
    /// The folder of a BOP data set, which has its own pictures and depth. `depth_scale` is the millimetres in a unit.
    pub bop: Option<PathBuf>,
    /// Every frame's intrinsics and pose, as JSON in OpenCV's convention.
    pub cameras: Option<PathBuf>,
    /// The same as the `transforms.json` that NeRF tools read.
    pub transforms: Option<PathBuf>,
}

impl Outputs {
    /// The default of [`fps`](Self::fps).
    pub const DEFAULT_FPS: u16 = Motion::DEFAULT_FPS;
    /// The default of [`depth_scale`](Self::depth_scale), which turns metres into millimetres.
    pub const DEFAULT_DEPTH_SCALE: f32 = 1000.0;

    /// Whether the pictures go to the caller instead of to files.
    pub fn is_stream(&self) -> bool {
        self.picture.as_deref() == Some(Path::new("-"))
    }
}

/// What a map of ids tells apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum IdsOf {
    /// Objects, counting from 1.
    #[default]
    Objects,
    /// The nodes of the objects' models, counting from 1 and on through the objects.
    Parts,
    /// The objects' `label`s.
    Classes,
}

impl Keyword for IdsOf {
    const WORDS: &[(&str, Self)] = &[("objects", Self::Objects), ("parts", Self::Parts), ("classes", Self::Classes)];
}

/// A kind of file for a job's pictures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A picture for each frame, or a sheet.
    Still(PictureFormat),
    /// An animated GIF for each model.
    Gif,
    /// An animated PNG for each model.
    Apng,
}

impl Keyword for Format {
    const WORDS: &[(&str, Self)] = &[
        ("png", Self::Still(PictureFormat::Png)),
        ("jpeg", Self::Still(PictureFormat::Jpeg)),
        ("jpg", Self::Still(PictureFormat::Jpeg)),
        ("bmp", Self::Still(PictureFormat::Bmp)),
        ("webp", Self::Still(PictureFormat::WebP)),
        ("exr", Self::Still(PictureFormat::Exr)),
        ("npy", Self::Still(PictureFormat::Npy)),
        ("gif", Self::Gif),
        ("apng", Self::Apng),
    ];
}

/// One of several shares of a job, which together write exactly what the whole job does.
///
/// Models, or the frames of a lone model, are dealt out in turn, so that neighbours of like cost go to different
/// shards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 0.
    index: usize,
    count: usize,
}

impl Shard {
    pub(super) const WHOLE: Self = Self { index: 0, count: 1 };

    /// The share `number` of `count`, counting from 1.
    pub fn new(number: usize, count: usize) -> Result<Self, Error> {
        Error::check((1..=count).contains(&number), "a shard is K/N with K from 1 to N, such as 1/8")?;
        Ok(Self { index: number - 1, count })
    }

    pub(super) fn owns(self, item: usize) -> bool {
        item % self.count == self.index
    }
}
