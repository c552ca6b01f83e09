//! Everything about a run that is known before a model is read.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use rastile::glam::UVec2;

use super::{
    Arguments,
    camera_files::Convention,
    inputs::{self, Input},
    outputs::{Layout, Outputs},
    sequence::Sequence,
    shard::Shard,
    sheet::Grid,
    template::Template,
};

pub(super) struct Plan<'a> {
    pub(super) arguments: &'a Arguments,
    pub(super) outputs: Outputs,
    pub(super) sequence: Sequence,
    pub(super) models: Vec<Planned>,
    /// Whether a bad model is one of several, which are drawn all the same.
    pub(super) is_many: bool,
    /// Which of each model's frames this process draws.
    frame_shard: Shard,
}

/// An input, and the frames that all the shards together draw of it.
pub(super) struct Planned {
    pub(super) input: Input,
    pub(super) frames: Range<u32>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(arguments: &'a Arguments) -> Result<Self> {
        let inputs = inputs::find(&arguments.inputs)?;
        let (asked, is_many) = (Sequence::asked_for(arguments)?, inputs.len() > 1);
        let outputs = Outputs::new(arguments, asked.is_some() && arguments.sequence.frame.is_none(), is_many)?;
        let sequence = asked.unwrap_or_else(|| implied_sequence(&outputs));
        let plan_model = |input: Input| {
            let frames = sequence.frames(&input, arguments).with_context(|| input.label().display().to_string())?;
            Ok(Planned { input, frames })
        };
        let models = inputs.into_iter().map(plan_model).collect::<Result<_>>()?;
        let plan = Self { arguments, outputs, sequence, models, is_many, frame_shard: Shard::WHOLE };
        plan.check_names()?;
        plan.check_layout()?;
        Ok(plan)
    }

    fn check_names(&self) -> Result<()> {
        let lacks = |name: &Template, field: &str, what: &str| {
            format!(
                "{}: there are several {what}, so the name needs {field} in it, as in 'out/{field}.png'",
                name.text().display()
            )
        };
        for name in self.outputs.for_each_frame().chain(self.outputs.for_each_model()) {
            ensure!(name.has_model() || !self.is_many, lacks(name, "{model}", "models"));
        }
        for name in self.outputs.for_each_frame() {
            ensure!(name.has_frame() || self.most_frames() <= 1, lacks(name, "{frame}", "frames"));
        }
        let catalogue = self.outputs.picture.iter().filter(|_| self.outputs.is_catalogue());
        for name in self.outputs.for_each_model().chain(catalogue) {
            ensure!(
                !name.has_frame(),
                "{}: this file holds all the frames, so {{frame}} means nothing",
                name.text().display()
            );
        }
        Ok(())
    }

    fn check_layout(&self) -> Result<()> {
        let is_one_file = self.outputs.uses_stdout() || self.outputs.is_catalogue();
        let is_divided = self.arguments.batch.shard.is_some_and(|shard| !shard.is_whole());
        ensure!(!(is_one_file && is_divided), "--shard cannot divide standard output or one contact sheet");
        match self.outputs.layout {
            Some(Layout::Sheet(_)) => self.grid(self.most_frames()).map(drop),
            Some(Layout::Catalogue(_)) => {
                ensure!(
                    self.most_frames() <= 1,
                    "a sheet of many models shows one frame of each: put {{model}} in its name"
                );
                self.grid(self.models.len()).map(drop)
            }
            Some(Layout::Gif | Layout::AnimatedPng) => {
                ensure!(
                    !(is_one_file && self.is_many),
                    "standard output cannot take an animation for each of several models"
                );
                Ok(())
            }
            Some(Layout::Frames(_)) | None => Ok(()),
        }
    }

    /// Drops what other shards draw. A lone model's frames are shared out, unless they go into one file.
    pub(super) fn keep_own_share(&mut self) {
        let shard = self.arguments.batch.shard.unwrap_or(Shard::WHOLE);
        if self.is_many || self.outputs.joins_pictures() {
            let mut position = 0..;
            self.models.retain(|_| position.next().is_some_and(|position| shard.owns(position)));
        } else {
            self.frame_shard = shard;
        }
    }

    pub(super) fn own_frames(&self, model: &Planned) -> impl Iterator<Item = u32> + use<> {
        let (shard, first) = (self.frame_shard, model.frames.start);
        model.frames.clone().filter(move |frame| shard.owns((frame - first) as usize))
    }

    /// The camera files list every shard's frames, so only the first shard writes them.
    pub(super) fn wanted_camera_files(&self, model: &Planned) -> impl Iterator<Item = (Convention, PathBuf)> {
        let files =
            self.outputs.camera_files.iter().map(|(convention, name)| (*convention, name.path(&model.input.name, 0)));
        files.filter(|(_, path)| self.frame_shard.owns(0) && self.wants(path))
    }

    pub(super) fn most_frames(&self) -> usize {
        self.models.iter().map(|model| model.frames.len()).max().unwrap_or(0)
    }

    pub(super) fn picture_count(&self) -> usize {
        self.models.iter().map(|model| self.own_frames(model).count()).sum()
    }

    /// The size of every picture, if neither scene files nor camera files have a say.
    pub(super) fn forced_size(&self) -> Option<UVec2> {
        self.arguments.picture.size.or(self.arguments.output.sheet.then_some(Grid::DEFAULT_CELL))
    }

    pub(super) fn grid(&self, cells: usize) -> Result<Grid> {
        Grid::new(cells, self.arguments.output.columns, self.forced_size().unwrap_or(Grid::DEFAULT_CELL))
    }

    /// Whether a file is to be written: always, unless `--skip-existing` finds it there.
    pub(super) fn wants(&self, path: &Path) -> bool {
        !(self.arguments.batch.skip_existing && path.is_file())
    }

    /// Whether a frame's colours are needed, for a file of their own or as part of another.
    pub(super) fn wants_picture(&self, model: &Planned, frame: u32) -> bool {
        let path = self.outputs.picture_path(&model.input.name, frame);
        self.outputs.layout.is_some() && path.is_none_or(|path| self.wants(&path))
    }

    pub(super) fn wants_geometry(&self, model: &Planned, frame: u32) -> bool {
        self.outputs.maps.iter().any(|map| self.wants(&map.name.path(&model.input.name, frame)))
    }

    /// The files that all the shards together write for one model.
    pub(super) fn files_of(&self, model: &Planned) -> impl Iterator<Item = PathBuf> {
        let of_frame = move |frame| self.outputs.for_each_frame().map(move |name| name.path(&model.input.name, frame));
        let whole = self.outputs.for_each_model().map(|name| name.path(&model.input.name, 0));
        model.frames.clone().flat_map(of_frame).chain(whole)
    }

    /// The file of a sheet of all the models.
    pub(super) fn catalogue_path(&self) -> Option<PathBuf> {
        self.outputs.picture_path(Path::new(""), 0).filter(|_| self.outputs.is_catalogue())
    }
}

/// The sequence that the outputs call for, when no flag names one.
fn implied_sequence(outputs: &Outputs) -> Sequence {
    match outputs.layout {
        Some(Layout::Sheet(_)) => Sequence::Sides,
        Some(Layout::Gif | Layout::AnimatedPng) => Sequence::Motion,
        _ if outputs.for_each_frame().any(Template::has_frame) => Sequence::Motion,
        _ => Sequence::Still,
    }
}
