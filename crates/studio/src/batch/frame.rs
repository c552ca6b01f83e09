//! One frame of a job: drawn, and then encoded and written.

use std::path::PathBuf;

use rastile_formats::{self as formats, FrameOutput, GifFrame, PictureFormat, Problem, Warning};
use rastile_renderer::{Image, LinearImage, Output, Renderer, Request};

use super::{
    IdsOf, Layout, Plan, PlannedModel,
    labels::{self, Labels},
};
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
    linear: Option<LinearImage>,
    labels: Option<Labels>,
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
        let outputs = &plan.job.outputs;
        let wants = |wanted| self.files.iter().any(|(file, _)| *file == wanted);
        let wants_light = self.is_joined || wants(FrameOutput::Image);
        let is_linear = plan.targets.linear_format().is_some();
        let wants_picture = wants_light && !is_linear;
        let needed = Vec::from_iter(self.files.iter().flat_map(|(file, _)| outputs.arrays_for(*file)).copied());
        let is_needed = |output: &Output| {
            needed.contains(output) || *output == Output::Ids || *output == Output::Rgba && wants_picture
        };
        let arrays = if needed.is_empty() { Vec::new() } else { Output::all().filter(is_needed).collect() };
        let draw = |request: &Request| {
            let (scene, shot, own_count) = (request.scene, &request.shot, frames.loaded().own_objects().len());
            let (picture, labels) = if arrays.is_empty() {
                (
                    wants_picture
                        .then(|| renderer.render_supersampled(scene, shot, request.supersample))
                        .transpose()?,
                    None,
                )
            } else {
                let arrays = renderer.render_arrays(request, &arrays)?;
                let pixels =
                    arrays.bytes(Output::Rgba).filter(|_| wants_picture).map(|bytes| bytes.as_chunks().0.to_vec());
                let wants_instances = outputs.instances && wants(FrameOutput::Labels);
                let mut instances = if wants_instances { renderer.instances(scene, shot)? } else { Vec::new() };
                instances.truncate(own_count);
                let tells_parts = outputs.ids_of == Some(IdsOf::Parts);
                let earlier_nodes = if tells_parts { labels::earlier_nodes(frames.loaded())? } else { Vec::new() };
                (
                    pixels.and_then(|pixels| Image::from_pixels(shot.size, pixels)),
                    Some(Labels { arrays, instances, earlier_nodes }),
                )
            };
            let linear = (wants_light && is_linear).then(|| renderer.render_linear(scene, shot)).transpose()?;
            let ids = labels.as_ref().and_then(|labels| labels.arrays.integers(Output::Ids));
            let is_empty = match &picture {
                _ if !self.model.input.is_bare_model() => false,
                Some(picture) => emptiness::is_empty(picture, scene, own_count, shot, renderer)?,
                None if linear.is_some() => emptiness::shows_nothing(scene, own_count, shot, renderer)?,
                None => ids.is_some_and(|ids| ids.iter().all(|&id| id == 0)),
            };
            let shown = plan.job.show.filter(|_| picture.is_some()).map(|view| view.draw(renderer, scene, shot));
            let picture = shown.transpose()?.map(crate::debug_view::DebugPicture::into_labelled).or(picture);
            Ok::<_, Error>((Drawn { picture, linear, labels, warning: None }, is_empty))
        };
        let (drawn, is_empty) = frames.with_request(self.frame, plan.job.supersample.unwrap_or(1), &arrays, draw)?;
        match is_empty.then(|| self.empty_warning()) {
            Some(warning) if plan.job.strict => Err(Error::Strict(Box::new(warning))),
            warning => Ok(Drawn { warning, ..drawn }),
        }
    }

    fn empty_warning(&self) -> Warning {
        const CAUSES: &str = "it may be clear, culled, edge-on, out of view or the background's colour";
        let example =
            if self.model.frames.len() > 1 { format!("in frame {}, {CAUSES}", self.frame) } else { CAUSES.into() };
        Warning::new(Problem::EmptyPicture, self.model.input.label(), example)
    }

    pub(super) fn finish(self, plan: &Plan, drawn: Drawn) -> Result<FinishedFrame, Error> {
        let Drawn { picture, linear, labels, warning } = drawn;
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
        if let Some((light, format)) = linear.zip(plan.targets.linear_format()) {
            finished.encoded = Some(formats::encode_linear(&light.pixels, light.size, format)?);
        }
        // All of a frame's files are encoded before any is written, so that a frame which fails leaves none.
        let mut contents = Vec::new();
        for (output, path) in &self.files {
            contents.push(match labels.as_ref().filter(|_| *output != FrameOutput::Image) {
                Some(labels) => {
                    labels.encode(&plan.job.outputs, *output, path).map_err(|error| error.cause.at(&**path))?
                }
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
