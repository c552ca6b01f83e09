//! Everything about a job that is known before a model is read, and the checks on it.

use std::{
    borrow::Cow,
    ops::Range,
    path::{Path, PathBuf},
};

use glam::UVec2;
use parking_lot::Mutex;
use rastile_formats::{AssetCache, Cause, Disk, FrameOutput, catch_panic, files, parallel};

use super::{Input, Job, Layout, Shard, settings, sharing::SharedModels, targets::OutputTargets};
use crate::{
    ContactSheet, DataSet, Error, Overrides, Sequence,
    guard::{OutputGuard, check_outputs},
    scene_file::LoadedScene,
};

const DEFAULT_CELL: UVec2 = UVec2::splat(256);

pub(super) struct Plan<'a> {
    pub(super) job: &'a Job,
    pub(super) targets: OutputTargets,
    /// The job's sequence, or the one that its outputs imply.
    pub(super) sequence: &'a Sequence,
    /// The job's overrides, with the size of a sheet's cells or the defaults of a data set.
    pub(super) overrides: Overrides,
    pub(super) disk: Disk,
    /// Keeps a lone input's models, which may have been read to find how long they move.
    lone_cache: Mutex<Option<AssetCache>>,
    pub(super) shared_models: SharedModels,
    /// The models that this process draws.
    pub(super) models: Vec<PlannedModel<'a>>,
    /// Which of each model's frames this process draws.
    pub(super) frame_shard: Shard,
    /// The files that the known cameras name.
    photos: OutputGuard,
}

/// An input, and the frames that all the shards together draw of it.
pub(super) struct PlannedModel<'a> {
    pub(super) input: &'a Input,
    pub(super) frames: Range<u32>,
    pub(super) fps: u16,
    /// The files that its own known cameras name.
    photos: Vec<PathBuf>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(job: &'a Job) -> Result<Self, Error> {
        let targets = OutputTargets::new(job)?;
        let sequence = match targets.layout {
            _ if !job.is_still() => &job.sequence,
            Some(Layout::Sheet(_)) => &Sequence::Sides,
            Some(Layout::Gif | Layout::Apng) => &Sequence::Motion,
            _ if targets.per_frame.iter().any(|(_, name)| name.has_frame()) => &Sequence::Motion,
            _ => &Sequence::Still,
        };
        let disk = Disk::allowing(&job.allowed_folders).listing_once();
        let lone_cache = (!job.is_many()).then(|| AssetCache::on(disk.clone()));
        let plan_model = |input: &'a Input| {
            let own_cache = AssetCache::on(disk.clone());
            PlannedModel::new(job, input, sequence, lone_cache.as_ref().unwrap_or(&own_cache))
                .map_err(|error| input.error(error))
        };
        let models: Vec<PlannedModel> = parallel::map(&job.inputs.list, plan_model).collect::<Result<_, Error>>()?;
        let size = job.overrides.size.or(job.outputs.sheet.then_some(DEFAULT_CELL));
        let overrides = match sequence {
            Sequence::DataSet(_) => DataSet::overrides(job.overrides.clone()),
            _ => Overrides { size, ..job.overrides.clone() },
        };
        let photos = if let Sequence::Cameras(known) = sequence { &known.photos[..] } else { &[] };
        let photos = OutputGuard::new(photos.iter().chain(models.iter().flat_map(|model| &model.photos)));
        let mut plan = Self {
            job,
            targets,
            sequence,
            overrides,
            disk,
            lone_cache: lone_cache.into(),
            shared_models: SharedModels::default(),
            models,
            frame_shard: Shard::WHOLE,
            photos,
        };
        // Every shard checks every shard's files, so that all come to the same verdict.
        settings::check(job, &plan.targets, sequence)?;
        plan.check_names()?;
        plan.check_layout()?;
        plan.check_files()?;
        // A lone model's frames are shared out, unless they go into one file.
        let shard = job.shard.unwrap_or(Shard::WHOLE);
        if job.is_many() || plan.targets.joined.is_some() {
            let mut position = 0..;
            plan.models.retain(|_| position.next().is_some_and(|position| shard.owns(position)));
        } else {
            plan.frame_shard = shard;
        }
        plan.shared_models = SharedModels::among(plan.models.iter().map(|model| model.input));
        Ok(plan)
    }

    /// Where one input's models are kept while it is loaded.
    pub(super) fn cache(&self) -> AssetCache {
        self.lone_cache.lock().take().unwrap_or_else(|| AssetCache::on(self.disk.clone()))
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

    fn check_files(&self) -> Result<(), Error> {
        let outputs = self.models.iter().flat_map(|model| self.files_of(model)).chain(self.catalogue_path());
        let cameras = if let Sequence::Cameras(known) = self.sequence { known.file.as_deref() } else { None };
        let own_cameras = self.job.inputs.list.iter().filter_map(|input| self.job.camera_file(input).transpose());
        let own_cameras = own_cameras.collect::<Result<Vec<_>, _>>()?;
        let inputs = self.job.inputs.list.iter().filter_map(|input| input.path.as_deref()).chain(cameras);
        let environments = if let Sequence::Random(views) = self.sequence { &views.environments[..] } else { &[] };
        let inputs =
            inputs.chain(own_cameras.iter().chain(environments.iter().map(|(file, _)| file)).map(PathBuf::as_path));
        check_outputs(&self.disk, &Vec::from_iter(inputs), outputs, self.job.skip_existing)
    }

    /// Checks one model's outputs against the files that it has read, and those that it would read if they were there.
    pub(super) fn check_model(&self, model: &PlannedModel, loaded: &LoadedScene) -> Result<(), Error> {
        let named = loaded.files.iter().chain(&loaded.missing_files);
        let guard = OutputGuard::new(named.filter(|&path| Some(path) != model.input.path.as_ref()));
        let outputs = self.files_of(model).chain(self.catalogue_path());
        outputs.filter(|file| self.wants(file)).try_for_each(|file| guard.check(&file))
    }

    /// Checks files whose names are known only once a model has been loaded.
    pub(super) fn check_late(&self, loaded: &LoadedScene, outputs: &[&Path]) -> Result<(), Error> {
        let guard = OutputGuard::new(loaded.files.iter().chain(&loaded.missing_files));
        outputs.iter().try_for_each(|output| guard.check(output))?;
        let inputs = Vec::from_iter(self.job.inputs.list.iter().filter_map(|input| input.path.as_deref()));
        let existing =
            Vec::from_iter(outputs.iter().filter(|output| output.exists()).map(|output| output.to_path_buf()));
        if existing.is_empty() {
            Ok(())
        } else {
            check_outputs(&self.disk, &inputs, existing.into_iter(), self.job.skip_existing)
        }
    }

    /// Replaces a file whole, making its folders if need be.
    ///
    /// A file of cameras may name pictures that an earlier run of this job has drawn. They cannot be told from photos
    /// until they are drawn again, so such a file passes if it would stay as it is.
    pub(super) fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), Error> {
        if self.photos.covers(path) {
            let is_same = files::read(path).is_ok_and(|old| old == bytes);
            return if is_same { Ok(()) } else { Err(Error::ReplacesInput(path.to_owned())) };
        }
        if let Some(folder) = path.parent().filter(|folder| !folder.is_dir()) {
            let failure =
                |error: std::io::Error| std::io::Error::new(error.kind(), format!("cannot make its folder: {error}"));
            std::fs::create_dir_all(folder).map_err(|error| Cause::Io(failure(error)).at(path))?;
        }
        Ok(files::write_atomically(path, bytes)?)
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
        // Two full rows hold the sides.
        let columns = self.job.outputs.columns.or(matches!(self.sequence, Sequence::Sides).then_some(cells as u32 / 2));
        ContactSheet::new(cells, columns, self.overrides.size.unwrap_or(DEFAULT_CELL))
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

impl<'a> PlannedModel<'a> {
    /// The frames that are drawn of an input are all of the sequence's, or only the job's `frame`.
    fn new(job: &Job, input: &'a Input, sequence: &Sequence, cache: &AssetCache) -> Result<Self, Error> {
        // Only these sequences depend on the scene's own clock. A file that cannot be opened or loaded fails in its turn.
        let has_clock = matches!(sequence, Sequence::Motion | Sequence::Turntable(_));
        let file = has_clock.then(|| job.open(input).ok()).flatten().unwrap_or_default();
        let needs_models = matches!(sequence, Sequence::Motion) && file.motion.frames.is_none() && file.may_move();
        let loaded = needs_models.then(|| catch_panic(input.label(), || file.load(cache)).ok()).flatten();
        let own = job.sequence_of(input, sequence).unwrap_or_default();
        let count = own.frame_count(&loaded.map_or(file.motion.motion(), |loaded| loaded.motion))?;
        let photos = if let Cow::Owned(Sequence::Cameras(known)) = own { known.photos } else { Vec::new() };
        // A still may show any frame of the scene's motion, which repeats.
        let end = if matches!(sequence, Sequence::Still) { u32::MAX } else { count };
        let frames = match job.frame {
            Some(frame) if frame >= end => return Err(Error::NoSuchFrame(frame, end - 1)),
            Some(frame) => frame..frame + 1,
            None => 0..count,
        };
        Ok(Self { input, frames, photos, fps: job.outputs.fps.unwrap_or(file.motion.frames_a_second()) })
    }
}
