//! The end of the pipeline: frames in their order, joined into streams, animations and sheets.

use std::path::PathBuf;

use anyhow::{Context, Result};
use crossbeam::channel::Receiver;

use super::{
    animation,
    frame::{Piece, encode_still},
    outputs::{Layout, write_file},
    pipeline::{Announced, Started},
    plan::{Plan, Planned},
    report::{Outcome, Report},
    sheet::Sheet,
};
use crate::{
    messages::{ClosedOutput, write_stdout},
    paths::ReplacesInput,
};

const STOPPED: &str = "a thread of the pipeline has stopped";

pub(super) fn run(plan: &Plan, models: &Receiver<Announced>, report: &mut Report) -> Result<()> {
    let wants_catalogue = plan.outputs.is_catalogue() && plan.catalogue_path().is_none_or(|path| plan.wants(&path));
    let mut catalogue = wants_catalogue.then(|| plan.grid(plan.models.len()).map(Sheet::new)).transpose()?;
    for (model, started) in models {
        let mut outcome = Outcome::default();
        let take = |started| take_model(plan, model, started, catalogue.as_mut(), report, &mut outcome);
        match started.recv().context(STOPPED)?.and_then(take) {
            Err(error) if error.is::<ClosedOutput>() => return Err(error),
            // The sheet is every model's output, so it must not be written at all.
            Err(error) if error.is::<ReplacesInput>() && catalogue.is_some() => return Err(error),
            Err(error) => {
                outcome.error = Some(error);
                if let Some(sheet) = catalogue.as_mut().filter(|_| outcome.frames == 0) {
                    sheet.add(None, &format!("{} (failed)", model.input.name.display()));
                }
            }
            Ok(()) => {}
        }
        report.add(plan, model, outcome)?;
    }
    if let (Some(sheet), Some(Layout::Catalogue(format))) = (catalogue, plan.outputs.layout) {
        deliver(plan.catalogue_path(), &encode_still(&sheet.into_image(), format)?)?;
    }
    Ok(())
}

/// Writes to a file, whose name it returns, or else to standard output.
fn deliver(path: Option<PathBuf>, bytes: &[u8]) -> Result<Option<PathBuf>> {
    path.as_ref().map_or_else(|| Ok(write_stdout(bytes)?), |path| write_file(path, bytes))?;
    Ok(path)
}

fn take_model(
    plan: &Plan,
    model: &Planned,
    started: Started,
    catalogue: Option<&mut Sheet>,
    report: &Report,
    outcome: &mut Outcome,
) -> Result<()> {
    outcome.warnings = started.warnings;
    let finished = (0..started.frame_count).map(|_| {
        let finished = started.frames.recv().and_then(|frame| frame.recv()).context(STOPPED)??;
        report.count_frame();
        outcome.frames += 1;
        outcome.written.extend(finished.written);
        Ok(finished.piece)
    });
    if let Some(bytes) = join(plan, model, finished, catalogue)? {
        outcome.written.extend(deliver(plan.outputs.picture_path(&model.input.name, 0), &bytes)?);
    }
    for (path, text) in started.camera_files {
        outcome.written.extend(deliver(Some(path), &text)?);
    }
    Ok(())
}

/// Takes all of a model's pieces, and returns the file that they make together, if they make one.
fn join(
    plan: &Plan,
    model: &Planned,
    pieces: impl Iterator<Item = Result<Option<Piece>>>,
    catalogue: Option<&mut Sheet>,
) -> Result<Option<Vec<u8>>> {
    let (fps, count) = (plan.arguments.sequence.fps, model.frames.len());
    match (plan.outputs.layout, catalogue) {
        (Some(Layout::Gif), _) => animation::gif(only(pieces, Piece::gif), fps),
        (Some(Layout::AnimatedPng), _) => animation::png(only(pieces, Piece::pixels), count, fps),
        (Some(Layout::Sheet(format)), _) => {
            let (grid, mut sheet) = (plan.grid(count)?, None);
            for (picture, frame) in only(pieces, Piece::pixels).zip(model.frames.clone()) {
                sheet.get_or_insert_with(|| Sheet::new(grid)).add(Some(&picture?), &plan.sequence.caption(frame));
            }
            sheet.map(|sheet| encode_still(&sheet.into_image(), format)).transpose()
        }
        (_, Some(catalogue)) => {
            for picture in only(pieces, Piece::pixels) {
                catalogue.add(Some(&picture?), &model.input.name.to_string_lossy());
            }
            Ok(None)
        }
        _ => only(pieces, Piece::file).try_for_each(|bytes| Ok(write_stdout(&bytes?)?)).map(|()| None),
    }
}

/// The pieces of one kind, and every error.
fn only<T>(
    pieces: impl Iterator<Item = Result<Option<Piece>>>,
    kind: fn(Piece) -> Option<T>,
) -> impl Iterator<Item = Result<T>> {
    pieces.filter_map(move |piece| piece.map(|piece| piece.and_then(kind)).transpose())
}
