//! A job's outputs, parsed: how its frames become files, and what those are called.

use std::path::Path;

use rastile_formats::{CameraConvention, FrameOutput, MapFormat, PictureFormat, files};

use super::{Format, Job, Outputs, bop, template::Template};
use crate::{Error, Preset, Sequence, scene_file::Keyword};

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
pub(super) struct OutputTargets {
    /// `None` if no picture is wanted.
    pub(super) layout: Option<Layout>,
    /// The names of which each frame has a file.
    pub(super) per_frame: Vec<(FrameOutput, Template)>,
    /// The name of each model's animation or sheet.
    pub(super) joined: Option<Template>,
    /// The names of each model's files of cameras.
    pub(super) cameras: Vec<(CameraConvention, Template)>,
    /// The name of the last file of each model's BOP data set.
    pub(super) bop: Option<Template>,
    /// The name of the sheet of all the models.
    pub(super) catalogue: Option<Template>,
}

impl OutputTargets {
    pub(super) fn new(job: &Job) -> Result<Self, Error> {
        let outputs = &job.outputs;
        let mut targets = Self::default();
        if let Some(folder) = &outputs.bop {
            let is_alone =
                outputs.picture.is_none() && outputs.depth.is_none() && !outputs.sheet && outputs.format.is_none();
            Error::check(
                is_alone && !matches!(job.sequence, Sequence::DataSet(_)),
                "a BOP data set names its own pictures and depth",
            )?;
            let name = |file: &str| Template::parse(&folder.join(bop::SCENE).join(file));
            targets.layout = Some(Layout::Frames(PictureFormat::Png));
            targets.per_frame.push((FrameOutput::Image, name("rgb/{frame:6}.png")?));
            targets.per_frame.push((FrameOutput::Depth, name("depth/{frame:6}.png")?));
            targets.bop = Some(name(bop::LAST_FILE)?);
        } else if let Sequence::DataSet(set) = &job.sequence {
            targets.add_data_set(set.preset, outputs)?;
        } else if let Some(name) = &outputs.picture {
            let file = (!outputs.is_stream()).then(|| Template::parse(name)).transpose()?;
            match targets.layout.insert(choose_layout(job, name, file.as_ref())?) {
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
        if let Some(name) = &outputs.labels {
            Error::check_name(files::ending(name) == "npz", name, "the name for labels must end in .npz")?;
            targets.per_frame.push((FrameOutput::Labels, Template::parse(name)?));
        }
        for (convention, name) in [(CameraConvention::OpenCv, cameras), (CameraConvention::Nerf, transforms)] {
            let Some(name) = name else { continue };
            targets.cameras.push((convention, Template::parse(name)?));
        }
        Ok(targets)
    }

    fn add_data_set(&mut self, preset: Preset, outputs: &Outputs) -> Result<(), Error> {
        let folder = outputs.picture.as_ref().filter(|_| !outputs.is_stream());
        let folder = folder.ok_or(Error::Setting("a data set needs the name of a folder as its output"))?;
        let is_folder = Format::from_word(&files::ending(folder)).is_err() && !Template::parse(folder)?.has_frame();
        Error::check_name(is_folder, folder, "a data set's output is a folder, in which it names its own files")?;
        let name = |file: &str| Template::parse(&folder.join(file));
        self.layout = Some(Layout::Frames(PictureFormat::Png));
        self.per_frame.push((FrameOutput::Image, name("images/{frame:4}.png")?));
        if preset.has_depth() {
            Error::check(outputs.depth.is_none(), "this data set writes its own depth")?;
            self.per_frame.push((FrameOutput::Depth, name("depth/{frame:4}.png")?));
        }
        for &(convention, file) in preset.camera_files() {
            self.cameras.push((convention, name(file)?));
        }
        Ok(())
    }

    /// The format of each frame's picture, if that holds linear light.
    pub(super) fn linear_format(&self) -> Option<PictureFormat> {
        if let Some(Layout::Frames(format)) = self.layout { format.is_linear().then_some(format) } else { None }
    }

    /// Whether depth is written, and as PNG.
    pub(super) fn has_depth_png(&self) -> bool {
        let is_png = |name: &Template| matches!(MapFormat::from_path(&name.text), Ok(MapFormat::Png));
        self.per_frame.iter().any(|(output, name)| *output == FrameOutput::Depth && is_png(name))
    }

    /// The names of which each model has one file.
    pub(super) fn per_model(&self) -> impl Iterator<Item = &Template> {
        self.joined.iter().chain(&self.bop).chain(self.cameras.iter().map(|(_, name)| name))
    }
}

/// `file` is the parsed `name`, unless the pictures are a stream.
fn choose_layout(job: &Job, name: &Path, file: Option<&Template>) -> Result<Layout, Error> {
    const SHEET_FORMATS: &str = "a contact sheet is a PNG, a JPEG, a BMP or a WebP";
    let Outputs { format, sheet, .. } = job.outputs;
    let ending = name.extension().map_or("png".into(), |_| files::ending(name));
    let is_catalogue = sheet && job.is_many() && !file.is_some_and(Template::has_model);
    let is_animation = !job.is_still() && job.frame.is_none() && file.is_some_and(|file| !file.has_frame());
    let refusal = |rule: &str| Err(Error::OutputName(name.to_owned(), rule.into()));
    match format.or(Format::from_word(&ending).ok()) {
        None => refusal("a picture's name must end in .png, .jpg, .bmp, .webp, .exr, .npy, .gif or .apng"),
        Some(Format::Still(format)) if sheet && format.is_linear() => refusal(SHEET_FORMATS),
        Some(Format::Gif | Format::Apng) if sheet => refusal(SHEET_FORMATS),
        Some(Format::Gif) => Ok(Layout::Gif),
        Some(Format::Apng) => Ok(Layout::Apng),
        Some(Format::Still(format)) if is_catalogue => Ok(Layout::Catalogue(format)),
        Some(Format::Still(format)) if sheet => Ok(Layout::Sheet(format)),
        Some(Format::Still(PictureFormat::Png)) if is_animation => Ok(Layout::Apng),
        Some(Format::Still(format)) => Ok(Layout::Frames(format)),
    }
}
