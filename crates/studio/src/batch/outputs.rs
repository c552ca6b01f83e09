//! What a job writes, and where.

use std::path::{Path, PathBuf};

use rastile_formats::{CameraConvention, Cause, FrameOutput, MapFormat, PictureFormat, files};

use super::template::Template;
use crate::{Error, scene_file::Keyword};

/// The files that a job writes. In any name, `{model}` becomes each input's name, and `{frame}` or `{frame:4}` the
/// frame's number. Missing folders are made, and a file is replaced whole or left as it was.
#[derive(Clone, Debug, Default)]
pub struct Outputs {
    /// The pictures, or an animation or a sheet of them. With `-`, they go to the caller as
    /// [`Event::Bytes`](super::Event::Bytes). A PNG with no `{frame}` in its name is animated if there is a sequence.
    pub picture: Option<PathBuf>,
    /// The picture's format, if not the one that its ending names.
    pub format: Option<Format>,
    /// Makes the picture a contact sheet: of each model's frames, or of all the models if its name has no `{model}`.
    /// Cells are 256×256 unless the size is overridden.
    pub sheet: bool,
    /// The cells in each row of a sheet (about as many as there are rows).
    pub columns: Option<u32>,
    /// Frames a second in an animation (25).
    pub fps: Option<u16>,
    /// Each pixel's distance along the view's axis: `.npy`, or 16-bit `.png`.
    pub depth: Option<PathBuf>,
    /// The levels of a depth PNG in one unit of length (1000).
    pub depth_scale: Option<f32>,
    /// Each pixel's object number: `.npy`, or 16-bit `.png`.
    pub ids: Option<PathBuf>,
    /// Each pixel's normal in the world: `.npy` or `.png`.
    pub normals: Option<PathBuf>,
    /// Every frame's intrinsics and pose, as JSON in OpenCV's convention.
    pub cameras: Option<PathBuf>,
    /// The same as the `transforms.json` that NeRF tools read.
    pub transforms: Option<PathBuf>,
}

impl Outputs {
    /// The default of [`fps`](Self::fps).
    pub const DEFAULT_FPS: u16 = 25;
    /// The default of [`depth_scale`](Self::depth_scale), which turns metres into millimetres.
    pub const DEFAULT_DEPTH_SCALE: f32 = 1000.0;

    /// Whether the pictures go to the caller instead of to files.
    pub fn is_stream(&self) -> bool {
        self.picture.as_deref() == Some(Path::new("-"))
    }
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
        ("gif", Self::Gif),
        ("apng", Self::Apng),
    ];
}

/// How frames become files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// A picture for each frame.
    Frames(PictureFormat),
    /// An animation for each model.
    Gif,
    Apng,
    /// A contact sheet for each model.
    Sheet(PictureFormat),
    /// One contact sheet, with a cell for each model.
    Catalogue(PictureFormat),
}

/// [`Outputs`], parsed and sorted by how many files each name stands for.
#[derive(Default)]
pub(super) struct Targets {
    /// `None` if no picture is wanted.
    pub(super) layout: Option<Layout>,
    /// The names of which each frame has a file.
    pub(super) per_frame: Vec<(FrameOutput, Template)>,
    /// The name of each model's animation or sheet.
    pub(super) joined: Option<Template>,
    /// The names of each model's files of cameras.
    pub(super) cameras: Vec<(CameraConvention, Template)>,
    /// The name of the sheet of all the models.
    pub(super) catalogue: Option<Template>,
}

impl Targets {
    /// `is_sequence` says whether the job asks for several frames, and `is_many` whether it has several inputs.
    pub(super) fn new(outputs: &Outputs, is_sequence: bool, is_many: bool) -> Result<Self, Error> {
        let mut targets = Self::default();
        if let Some(name) = &outputs.picture {
            let file = (!outputs.is_stream()).then(|| Template::parse(name)).transpose()?;
            match targets.layout.insert(choose_layout(outputs, name, file.as_ref(), is_sequence, is_many)?) {
                Layout::Frames(_) => targets.per_frame.extend(file.map(|file| (FrameOutput::Image, file))),
                Layout::Catalogue(_) => targets.catalogue = file,
                Layout::Gif | Layout::Apng | Layout::Sheet(_) => targets.joined = file,
            }
        }
        let Outputs { depth, ids, normals, cameras, transforms, .. } = outputs;
        for (output, name) in [(FrameOutput::Depth, depth), (FrameOutput::Ids, ids), (FrameOutput::Normals, normals)] {
            let Some(name) = name else { continue };
            MapFormat::from_path(name)?;
            targets.per_frame.push((output, Template::parse(name)?));
        }
        for (convention, name) in [(CameraConvention::OpenCv, cameras), (CameraConvention::Nerf, transforms)] {
            let Some(name) = name else { continue };
            targets.cameras.push((convention, Template::parse(name)?));
        }
        Ok(targets)
    }

    /// The names of which each model has one file.
    pub(super) fn per_model(&self) -> impl Iterator<Item = &Template> {
        self.joined.iter().chain(self.cameras.iter().map(|(_, name)| name))
    }
}

fn choose_layout(
    outputs: &Outputs,
    name: &Path,
    file: Option<&Template>,
    is_sequence: bool,
    is_many: bool,
) -> Result<Layout, Error> {
    let by_ending =
        name.extension().map_or(Ok(Format::Still(PictureFormat::Png)), |_| Format::from_word(&files::ending(name)));
    let refusal = |rule: &str| Error::OutputName(name.to_owned(), rule.into());
    Ok(match outputs.format.or(by_ending.ok()) {
        None => return Err(refusal("a picture's name must end in .png, .jpg, .bmp, .gif or .apng")),
        Some(Format::Gif | Format::Apng) if outputs.sheet => Err(refusal("a contact sheet is a PNG, a JPEG or a BMP"))?,
        Some(Format::Gif) => Layout::Gif,
        Some(Format::Apng) => Layout::Apng,
        Some(Format::Still(format)) if outputs.sheet => {
            if is_many && !file.is_some_and(Template::has_model) {
                Layout::Catalogue(format)
            } else {
                Layout::Sheet(format)
            }
        }
        Some(Format::Still(PictureFormat::Png)) if is_sequence && file.is_some_and(|file| !file.has_frame()) => {
            Layout::Apng
        }
        Some(Format::Still(format)) => Layout::Frames(format),
    })
}

/// Replaces a file whole, making its folders if need be.
pub(super) fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    if let Some(folder) = path.parent().filter(|folder| !folder.is_dir()) {
        let failure =
            |error: std::io::Error| std::io::Error::new(error.kind(), format!("cannot make its folder: {error}"));
        std::fs::create_dir_all(folder).map_err(|error| Cause::Io(failure(error)).at(path))?;
    }
    Ok(files::write_atomically(path, bytes)?)
}
