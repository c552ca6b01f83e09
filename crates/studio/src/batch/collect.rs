//! The end of the pipeline: frames in their order, joined into streams, animations and sheets.

use std::path::PathBuf;

use crossbeam::channel::{Receiver, bounded};
use rastile_formats::{Warning, catch_panic, encode_apng, encode_gif};

use super::{
    Event, Layout, Observer, Plan, PlannedModel, Report,
    frame::{FinishedFrame, encode_still},
    model::CameraFiles,
};
use crate::{ContactSheet, Error};

/// The receiving end of a channel that will carry one result.
pub(super) type Promise<T> = Receiver<Result<T, Error>>;

/// A model that has been loaded, or had no need to be.
pub(super) struct StartedModel {
    pub(super) warnings: Vec<Warning>,
    /// To be written once the frames are.
    pub(super) camera_files: CameraFiles,
    pub(super) frames: Receiver<Promise<FinishedFrame>>,
}

impl StartedModel {
    /// A model whose files all exist.
    pub(super) fn skipped() -> Self {
        Self { warnings: Vec::new(), camera_files: Vec::new(), frames: bounded(0).1 }
    }
}

/// Waits for a promised result.
fn wait<T>(promise: Promise<T>) -> Result<T, Error> {
    promise.recv().map_err(|_| Error::Stopped("a thread of the pipeline has stopped".into()))?
}

struct Collector<'a, 'b> {
    plan: &'a Plan<'a>,
    observer: &'a mut Observer<'b>,
    /// The sheet of all the models, if one is wanted.
    catalogue: Option<ContactSheet>,
    /// The frames of the models that are finished, and of all the models.
    progress: (usize, usize),
}

/// Takes each model in the plan's order, with the promise of its loading.
pub(super) fn run<'a>(
    plan: &Plan,
    models: impl Iterator<Item = (&'a PlannedModel<'a>, Promise<StartedModel>)>,
    observer: &mut Observer,
) -> Result<(), Error> {
    let is_catalogue = matches!(plan.targets.layout, Some(Layout::Catalogue(_)));
    let wants_catalogue = is_catalogue && plan.catalogue_path().is_none_or(|path| plan.wants(&path));
    let catalogue = wants_catalogue.then(|| plan.sheet(plan.models.len())).transpose()?;
    let mut collector = Collector { plan, observer, catalogue, progress: (0, plan.frame_count()) };
    let mut failures = 0;
    for (model, promise) in models {
        let report = collector.report(model, promise)?;
        failures += usize::from(report.error.is_some());
        collector.progress.0 += plan.own_frames(model).count();
        collector.tell_progress(0)?;
        collector.tell(Event::Model(report))?;
    }
    if let (Some(sheet), Some(Layout::Catalogue(format))) = (collector.catalogue.take(), plan.targets.layout) {
        collector.deliver(plan.catalogue_path(), &encode_still(&sheet.into_image(), format)?)?;
    }
    if failures == 0 { Ok(()) } else { Err(Error::ModelsFailed(failures, plan.models.len())) }
}

impl Collector<'_, '_> {
    fn tell(&mut self, event: Event) -> Result<(), Error> {
        (self.observer)(event).map_err(Error::Stopped)
    }

    fn tell_progress(&mut self, frames_of_model: usize) -> Result<(), Error> {
        let (earlier, total) = self.progress;
        self.tell(Event::Progress(earlier + frames_of_model, total))
    }

    /// Writes to a file, whose name it returns, or else to the caller.
    fn deliver(&mut self, path: Option<PathBuf>, bytes: &[u8]) -> Result<Option<PathBuf>, Error> {
        match &path {
            Some(path) => self.plan.write(path, bytes)?,
            None => self.tell(Event::Bytes(bytes))?,
        }
        Ok(path)
    }

    /// Takes all of a model's results. Its own failure goes into the report, and only one that ends the job is
    /// returned.
    fn report(&mut self, model: &PlannedModel, promise: Promise<StartedModel>) -> Result<Report, Error> {
        let mut report =
            Report { input: model.input.label().into(), name: model.input.name.clone(), ..Report::default() };
        let take = || self.take_model(model, wait(promise)?, &mut report);
        let Err(error) = catch_panic(model.input.label(), take) else { return Ok(report) };
        // The sheet of all the models is every model's output, so it must not be written at all.
        if matches!((&error, &self.catalogue), (Error::Stopped(_), _) | (Error::ReplacesInput(_), Some(_))) {
            return Err(error);
        }
        if let Some(sheet) = self.catalogue.as_mut().filter(|_| report.frames == 0) {
            sheet.add(None, &format!("{} (failed)", report.name.display()))?;
        }
        report.error = Some(model.input.error(error));
        Ok(report)
    }

    fn take_model(&mut self, model: &PlannedModel, started: StartedModel, report: &mut Report) -> Result<(), Error> {
        let plan = self.plan;
        report.warnings = started.warnings;
        let mut failure = None;
        let frames = started.frames.iter().map(|promise| self.take_frame(wait(promise)?, report));
        let joined = join(plan, model, frames.map_while(|frame| frame.map_err(|error| failure = Some(error)).ok()));
        if let Some(bytes) = failure.map_or(joined, Err)? {
            report.outputs.extend(self.deliver(plan.joined_path(model), &bytes)?);
        }
        for (path, text) in started.camera_files {
            report.outputs.extend(self.deliver(Some(path), &text)?);
        }
        Ok(())
    }

    fn take_frame(&mut self, mut frame: FinishedFrame, report: &mut Report) -> Result<FinishedFrame, Error> {
        report.frames += 1;
        match (frame.warning.take(), report.warnings.last_mut()) {
            (Some(warning), Some(earlier)) if earlier.problem == warning.problem => earlier.count += 1,
            (warning, _) => report.warnings.extend(warning),
        }
        report.outputs.append(&mut frame.written);
        if let Some(bytes) = &frame.encoded {
            self.tell(Event::Bytes(bytes))?;
        }
        if let Some(catalogue) = &mut self.catalogue {
            catalogue.add(frame.picture.as_ref(), &report.name.to_string_lossy())?;
        }
        self.tell_progress(report.frames).map(|()| frame)
    }
}

/// Takes all of a model's frames, and returns the animation or the sheet that they make together, if they make one.
fn join(
    plan: &Plan,
    model: &PlannedModel,
    frames: impl Iterator<Item = FinishedFrame>,
) -> Result<Option<Vec<u8>>, Error> {
    let fps = model.fps;
    let mut frames = frames.peekable();
    let has_pictures = frames.peek().is_some_and(|first| first.picture.is_some() || first.gif_frame.is_some());
    Ok(match plan.targets.layout.filter(|_| has_pictures) {
        Some(Layout::Gif) => Some(encode_gif(frames.filter_map(|frame| frame.gif_frame), fps)?),
        Some(Layout::Apng) => {
            let pictures =
                frames.filter_map(|frame| frame.picture).map(|picture| (picture.size(), picture.into_pixels()));
            Some(encode_apng(pictures, model.frames.len() as u32, fps)?)
        }
        Some(Layout::Sheet(format)) => {
            let mut sheet = plan.sheet(model.frames.len())?;
            for (frame, number) in frames.zip(model.frames.clone()) {
                sheet.add(frame.picture.as_ref(), &plan.sequence.caption(number))?;
            }
            Some(encode_still(&sheet.into_image(), format)?)
        }
        _ => {
            frames.for_each(drop);
            None
        }
    })
}
