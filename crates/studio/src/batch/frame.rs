//! One frame of a job: drawn, and then encoded and written.

use std::path::{Path, PathBuf};

use rastile_formats::{self as formats, FrameOutput, GifFrame, MapFormat, PictureFormat, Problem, Warning};
use rastile_renderer::{Geometry, Image, Renderer};

use super::{Layout, Outputs, Plan, PlannedModel};
use crate::{Error, Frames, Sequence, emptiness};

/// A frame to draw, and what is wanted of it.
pub(super) struct FrameTask<'a> {
    pub(super) model: &'a PlannedModel<'a>,
    pub(super) frame: u32,
    /// The frame's own files that are to be written.
    files: Vec<(FrameOutput, PathBuf)>,
    /// Whether its picture goes into a stream, an animation or a sheet.
    is_joined: bool,
}

/// A frame that is yet to be encoded.
pub(super) struct Drawn {
    picture: Option<Image>,
    geometry: Option<Geometry>,
    warning: Option<Warning>,
}

/// A frame whose own files are written. A picture that is yet to join others is encoded as far as it can be alone.
#[derive(Default)]
pub(super) struct FinishedFrame {
    pub(super) warning: Option<Warning>,
    pub(super) written: Vec<PathBuf>,
    pub(super) encoded: Option<Vec<u8>>,
    pub(super) gif_frame: Option<GifFrame>,
    pub(super) picture: Option<Image>,
}

impl<'a> FrameTask<'a> {
    /// The tasks of a model's frames, without those of which nothing is wanted.
    pub(super) fn all_of(plan: &Plan, model: &'a PlannedModel) -> impl Iterator<Item = Self> {
        let is_joined = plan.joins_pictures(model);
        plan.own_frames(model).filter_map(move |frame| {
            let files: Vec<_> = plan.frame_files(model, frame).filter(|(_, path)| plan.wants(path)).collect();
            (is_joined || !files.is_empty()).then_some(Self { model, frame, files, is_joined })
        })
    }

    pub(super) fn draw(&self, plan: &Plan, frames: &Frames, renderer: &mut Renderer) -> Result<Drawn, Error> {
        let scene = frames.scene(self.frame);
        let shot = frames.shot(self.frame);
        let wants_geometry = self.files.iter().any(|(output, _)| *output != FrameOutput::Image);
        let wants_picture = self.is_joined || self.files.iter().any(|(output, _)| *output == FrameOutput::Image);
        let factor = plan.job.supersample.unwrap_or(1);
        let geometry = wants_geometry.then(|| renderer.geometry(&scene, &shot)).transpose()?;
        let picture = wants_picture.then(|| renderer.render_supersampled(&scene, &shot, factor)).transpose()?;
        let is_empty = match (&picture, &geometry) {
            _ if !self.model.input.is_bare_model() => false,
            (Some(picture), _) => {
                emptiness::is_empty(picture, &scene, frames.loaded().own_objects().len(), &shot, renderer)?
            }
            (None, geometry) => geometry.as_ref().is_some_and(|geometry| geometry.ids.iter().all(|&id| id == 0)),
        };
        match is_empty.then(|| self.empty_warning()) {
            Some(warning) if plan.job.strict => Err(Error::Strict(Box::new(warning))),
            warning => Ok(Drawn { picture, geometry, warning }),
        }
    }

    fn empty_warning(&self) -> Warning {
        const CAUSES: &str = "it may be clear, culled, edge-on, out of view or the background's colour";
        let example =
            if self.model.frames.len() > 1 { format!("in frame {}, {CAUSES}", self.frame) } else { CAUSES.into() };
        Warning::new(Problem::EmptyPicture, self.model.input.label(), example)
    }

    pub(super) fn finish(self, plan: &Plan, drawn: Drawn) -> Result<FinishedFrame, Error> {
        let Drawn { picture, geometry, warning } = drawn;
        let mut finished = FinishedFrame { warning, ..FinishedFrame::default() };
        match picture.zip(plan.targets.layout) {
            // NeRF's loaders take the last channel for the alpha.
            Some((picture, _)) if matches!(plan.sequence, Sequence::DataSet(_)) => {
                finished.encoded = Some(formats::encode_rgba_png(picture.pixels().as_flattened(), picture.size())?);
            }
            Some((picture, Layout::Frames(format))) => finished.encoded = Some(encode_still(&picture, format)?),
            Some((picture, Layout::Gif)) => finished.gif_frame = Some(GifFrame::new(picture.pixels(), picture.size())?),
            other => finished.picture = other.map(|(picture, _)| picture),
        }
        // All of a frame's files are encoded before any is written, so that a frame which fails leaves none.
        let mut contents = Vec::new();
        for (output, path) in &self.files {
            contents.push(match geometry.as_ref().filter(|_| *output != FrameOutput::Image) {
                Some(geometry) => encode_map(plan, geometry, *output, path).map_err(|error| error.cause.at(&**path))?,
                None => finished.encoded.take().unwrap_or_default(),
            });
        }
        for ((_, path), bytes) in self.files.into_iter().zip(contents) {
            plan.write(&path, &bytes)?;
            finished.written.push(path);
        }
        Ok(finished)
    }
}

pub(super) fn encode_still(picture: &Image, format: PictureFormat) -> Result<Vec<u8>, formats::Error> {
    formats::encode_picture(picture.pixels().as_flattened(), picture.size(), format)
}

fn encode_map(plan: &Plan, geometry: &Geometry, output: FrameOutput, path: &Path) -> Result<Vec<u8>, formats::Error> {
    let Geometry { size, depth, ids, normals } = geometry;
    let format = MapFormat::from_path(path)?;
    let depth_scale = plan.job.outputs.depth_scale.unwrap_or(Outputs::DEFAULT_DEPTH_SCALE);
    match output {
        FrameOutput::Depth => formats::encode_depth(depth, ids, *size, format, depth_scale),
        FrameOutput::Ids => formats::encode_ids(ids, *size, format),
        _ => formats::encode_normals(normals, *size, format),
    }
}
