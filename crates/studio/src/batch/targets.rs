//! A job's outputs, parsed: how its frames become files, and what those are called.

use std::path::Path;

use rastile_formats::{CameraConvention, Cause, FrameOutput, MapFormat, PictureFormat, files};

use super::{Format, Job, Outputs, template::Template};
use crate::{Error, scene_file::Keyword};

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
    /// The name of the sheet of all the models.
    pub(super) catalogue: Option<Template>,
}

impl OutputTargets {
    pub(super) fn new(job: &Job) -> Result<Self, Error> {
        let outputs = &job.outputs;
        let mut targets = Self::default();
        if let Some(name) = &outputs.picture {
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

/// `file` is the parsed `name`, unless the pictures are a stream.
fn choose_layout(job: &Job, name: &Path, file: Option<&Template>) -> Result<Layout, Error> {
    let Outputs { format, sheet, .. } = job.outputs;
    let ending = name.extension().map_or("png".into(), |_| files::ending(name));
    let is_catalogue = sheet && job.is_many() && !file.is_some_and(Template::has_model);
    let is_animation = !job.is_still() && job.frame.is_none() && file.is_some_and(|file| !file.has_frame());
    let refusal = |rule: &str| Err(Error::OutputName(name.to_owned(), rule.into()));
    match format.or(Format::from_word(&ending).ok()) {
        None => refusal("a picture's name must end in .png, .jpg, .bmp, .gif or .apng"),
        Some(Format::Gif | Format::Apng) if sheet => refusal("a contact sheet is a PNG, a JPEG or a BMP"),
        Some(Format::Gif) => Ok(Layout::Gif),
        Some(Format::Apng) => Ok(Layout::Apng),
        Some(Format::Still(format)) if is_catalogue => Ok(Layout::Catalogue(format)),
        Some(Format::Still(format)) if sheet => Ok(Layout::Sheet(format)),
        Some(Format::Still(PictureFormat::Png)) if is_animation => Ok(Layout::Apng),
        Some(Format::Still(format)) => Ok(Layout::Frames(format)),
    }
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
