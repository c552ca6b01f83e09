//! Everything about a job that is known before a model is read, and the checks on it.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use glam::UVec2;
use rastile_formats::{AssetCache, Disk, FrameOutput, parallel};
use rastile_math::grid::is_valid_size;
use rastile_renderer::MAX_SUPERSAMPLING;
use rayon::ThreadPool;

use super::{Input, Job, Layout, Shard, targets::OutputTargets};
use crate::{ContactSheet, Error, Overrides, Sequence, guard::OutputGuard};

const DEFAULT_CELL: UVec2 = UVec2::splat(256);

pub(super) struct Plan<'a> {
    pub(super) job: &'a Job,
    pub(super) targets: OutputTargets,
    /// The job's sequence, or the one that its outputs imply.
    pub(super) sequence: &'a Sequence,
    /// The job's overrides, with the size of a sheet's cells.
    pub(super) overrides: Overrides,
    pub(super) disk: Disk,
    /// The models that this process draws.
    pub(super) models: Vec<PlannedModel<'a>>,
    /// Which of each model's frames this process draws.
    pub(super) frame_shard: Shard,
}

/// An input, and the frames that all the shards together draw of it.
pub(super) struct PlannedModel<'a> {
    pub(super) input: &'a Input,
    pub(super) frames: Range<u32>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(job: &'a Job, pool: &ThreadPool) -> Result<Self, Error> {
        let targets = OutputTargets::new(job)?;
        let sequence = match targets.layout {
            _ if !job.is_still() => &job.sequence,
            Some(Layout::Sheet(_)) => &Sequence::Sides,
            Some(Layout::Gif | Layout::Apng) => &Sequence::Motion,
            _ if targets.per_frame.iter().any(|(_, name)| name.has_frame()) => &Sequence::Motion,
            _ => &Sequence::Still,
        };
        let plan_model = |input: &'a Input| {
            let frames = frames_of(input, sequence, job.frame).map_err(|error| input.error(error))?;
            Ok(PlannedModel { input, frames })
        };
        let models = job.inputs.iter().map(plan_model).collect::<Result<_, Error>>()?;
        let size = job.overrides.size.or(job.outputs.sheet.then_some(DEFAULT_CELL));
        let overrides = Overrides { size, ..job.overrides };
        let disk = Disk::allowing(&job.allowed_folders).listing_once();
        let mut plan = Self { job, targets, sequence, overrides, disk, models, frame_shard: Shard::WHOLE };
        // Every shard checks every shard's files, so that all come to the same verdict.
        plan.check_settings()?;
        plan.check_names()?;
        plan.check_layout()?;
        plan.check_files(pool)?;
        // A lone model's frames are shared out, unless they go into one file.
        let shard = job.shard.unwrap_or(Shard::WHOLE);
        if job.is_many() || plan.targets.joined.is_some() {
            let mut position = 0..;
            plan.models.retain(|_| position.next().is_some_and(|position| shard.owns(position)));
        } else {
            plan.frame_shard = shard;
        }
        Ok(plan)
    }

    /// A setting that is out of range would otherwise fail each model in turn.
    fn check_settings(&self) -> Result<(), Error> {
        let Job { inputs, outputs, supersample, .. } = self.job;
        let has_outputs = outputs.picture.is_some() || self.targets.per_frame.len() + self.targets.cameras.len() > 0;
        Error::check(has_outputs && !inputs.is_empty(), "a job needs at least one input and one output")?;
        Error::check(self.overrides.size.is_none_or(is_valid_size), "the size is zero or past the limit")?;
        Error::check(matches!(supersample, None | Some(1..=MAX_SUPERSAMPLING)), "supersampling must be from 1 to 8")?;
        let is_positive = outputs.fps != Some(0) && outputs.depth_scale.is_none_or(|scale| scale > 0.0);
        Error::check(is_positive, "the frames a second and the depth scale must be positive")
    }

    fn check_names(&self) -> Result<(), Error> {
        let needs = |field: &str| {
            format!("there are several {field}s, so the name needs {{{field}}} in it, as in 'out/{{{field}}}.png'")
        };
        let per_frame = || self.targets.per_frame.iter().map(|(_, name)| name);
        for name in per_frame().chain(self.targets.per_model()) {
            Error::check_name(name.has_model() || !self.job.is_many(), &name.text, &needs("model"))?;
        }
        for name in per_frame() {
            Error::check_name(name.has_frame() || self.most_frames() <= 1, &name.text, &needs("frame"))?;
        }
        for name in self.targets.per_model().chain(&self.targets.catalogue) {
            let rule = "this file holds all the frames, so {frame} means nothing";
            Error::check_name(!name.has_frame(), &name.text, rule)?;
        }
        Ok(())
    }

    fn check_layout(&self) -> Result<(), Error> {
        let Self { job, targets, .. } = self;
        let is_one_file = job.outputs.is_stream() || targets.catalogue.is_some();
        let is_divided = job.shard.is_some_and(|shard| shard != Shard::WHOLE);
        Error::check(!(is_one_file && is_divided), "shards cannot divide a stream or one contact sheet")?;
        let is_animated = matches!(targets.layout, Some(Layout::Gif | Layout::Apng));
        let rule = "a stream cannot take an animation for each of several models";
        Error::check(!(is_animated && is_one_file && job.is_many()), rule)?;
        match targets.layout {
            Some(Layout::Sheet(_)) => self.sheet(self.most_frames()).map(drop),
            Some(Layout::Catalogue(_)) => {
                let rule = "a sheet of many models shows one frame of each: put {model} in its name";
                Error::check(self.most_frames() <= 1, rule).and(self.sheet(self.models.len()).map(drop))
            }
            _ => Ok(()),
        }
    }

    /// Checks that no output replaces an input, or another output.
    fn check_files(&self, pool: &ThreadPool) -> Result<(), Error> {
        let outputs = || self.models.iter().flat_map(|model| self.files_of(model)).chain(self.catalogue_path());
        let cameras = if let Sequence::Cameras(known) = self.sequence { known.file.as_ref() } else { None };
        let mut guard = OutputGuard::new(self.job.inputs.iter().flat_map(|input| &input.path).chain(cameras));
        let any_exists = outputs().try_fold(false, |any, file| guard.claim(&file).map(|exists| any || exists))?;
        // One model's picture may be named like the texture of another, which only reading them all can tell.
        if self.job.is_many() && !self.job.skip_existing && any_exists {
            // A model that cannot be loaded is reported when its turn comes.
            let files_read = |input: &Input| {
                Some(input.open().ok()?.with(&self.overrides).load(&AssetCache::on(self.disk.clone())).ok()?.files)
            };
            let read: Vec<_> = pool.install(|| parallel::map(&self.job.inputs, files_read).collect());
            let guard = OutputGuard::new(read.iter().flatten().flatten());
            outputs().try_for_each(|file| guard.check(&file))?;
        }
        Ok(())
    }

    /// Checks one model's outputs against the files that it turned out to name.
    pub(super) fn check_model(&self, model: &PlannedModel, read: &[PathBuf]) -> Result<(), Error> {
        let guard = OutputGuard::new(read.iter().filter(|&path| Some(path) != model.input.path.as_ref()));
        let outputs = self.files_of(model).chain(self.catalogue_path());
        outputs.filter(|file| self.wants(file)).try_for_each(|file| guard.check(&file))
    }

    pub(super) fn own_frames(&self, model: &PlannedModel) -> impl Iterator<Item = u32> {
        let first = model.frames.start;
        model.frames.clone().filter(move |frame| self.frame_shard.owns((frame - first) as usize))
    }

    pub(super) fn most_frames(&self) -> usize {
        self.models.iter().map(|model| model.frames.len()).max().unwrap_or(0)
    }

    pub(super) fn frame_count(&self) -> usize {
        self.models.iter().map(|model| self.own_frames(model).count()).sum()
    }

    pub(super) fn sheet(&self, cells: usize) -> Result<ContactSheet, Error> {
        ContactSheet::new(cells, self.job.outputs.columns, self.overrides.size.unwrap_or(DEFAULT_CELL))
    }

    /// Whether a file is to be written: always, unless `skip_existing` finds it there.
    pub(super) fn wants(&self, path: &Path) -> bool {
        !(self.job.skip_existing && path.is_file())
    }

    /// The files of one frame, whether or not they are wanted.
    pub(super) fn frame_files(&self, model: &PlannedModel, frame: u32) -> impl Iterator<Item = (FrameOutput, PathBuf)> {
        self.targets.per_frame.iter().map(move |(output, name)| (*output, name.path(&model.input.name, frame)))
    }

    /// The animation or the sheet that a model's pictures go into, if that is a file.
    pub(super) fn joined_path(&self, model: &PlannedModel) -> Option<PathBuf> {
        let name = self.targets.joined.as_ref().or(self.targets.catalogue.as_ref())?;
        Some(name.path(&model.input.name, 0))
    }

    /// Whether a model's pictures are needed for a stream, an animation or a sheet.
    pub(super) fn joins_pictures(&self, model: &PlannedModel) -> bool {
        self.joined_path(model).map_or(self.job.outputs.is_stream(), |path| self.wants(&path))
    }

    pub(super) fn catalogue_path(&self) -> Option<PathBuf> {
        self.targets.catalogue.as_ref().map(|name| name.path(Path::new(""), 0))
    }

    /// The files that all the shards together write for one model.
    fn files_of(&self, model: &PlannedModel) -> impl Iterator<Item = PathBuf> {
        let of_frames = model.frames.clone().flat_map(|frame| self.frame_files(model, frame)).map(|(_, path)| path);
        of_frames.chain(self.targets.per_model().map(|name| name.path(&model.input.name, 0)))
    }
}

/// The numbers of the frames that are drawn of an input: all of the sequence's, or only `frame`.
fn frames_of(input: &Input, sequence: &Sequence, frame: Option<u32>) -> Result<Range<u32>, Error> {
    // Only a scene's own motion has a length that depends on it. A file that cannot be opened fails in its turn.
    let file = matches!(sequence, Sequence::Motion).then(|| input.open().ok()).flatten();
    let count = sequence.frame_count(&file.unwrap_or_default())?;
    // A still may show any frame of the scene's motion, which repeats.
    let end = if matches!(sequence, Sequence::Still) { u32::MAX } else { count };
    match frame {
        Some(frame) if frame >= end => Err(Error::NoSuchFrame(frame, end - 1)),
        Some(frame) => Ok(frame..frame + 1),
        None => Ok(0..count),
    }
}
