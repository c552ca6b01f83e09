//! The description of a job.

use rastile_math::SimdLevel;

use super::{Input, Outputs};
use crate::{Error, LightMotion, Overrides, Sequence};

/// What to draw and where to write it. Set what you need, and take the rest from `Job::default()`.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// The models and scenes, as [`Input::find`] gives them.
    pub inputs: Vec<Input>,
    /// The files to write.
    pub outputs: Outputs,
    /// Settings that win over each input's own.
    pub overrides: Overrides,
    /// The frames of each input. Where this is [`Sequence::Still`], a sheet of one model shows its
    /// [sides](Sequence::Sides), and an animation or a name with `{frame}` shows its [motion](Sequence::Motion).
    pub sequence: Sequence,
    /// Draws only this frame of the sequence, or of the scene's own motion, counting from 0.
    pub frame: Option<u32>,
    /// What the built-in lights do, if not the sequence's default.
    pub lights: Option<LightMotion>,
    /// Draws each picture this many times as wide and high, and averages it down (1).
    pub supersample: Option<u32>,
    /// Makes a model with any warning fail.
    pub strict: bool,
    /// Replaces no file, and loads only the models that still lack one.
    pub skip_existing: bool,
    /// The share of the job that this process does (all of it).
    pub shard: Option<Shard>,
    /// How many threads load, draw and encode (one for each logical core). The job has a pool of its own.
    pub threads: Option<usize>,
    /// The instruction set. Like the threads, it never changes a byte.
    pub simd: SimdLevel,
}

/// One of several shares of a job, which together write exactly what the whole job does.
///
/// Models, or the frames of a lone model, are dealt out in turn, so that neighbours of like cost go to different shards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 0.
    index: usize,
    count: usize,
}

impl Shard {
    pub(super) const WHOLE: Self = Self { index: 0, count: 1 };

    /// The share `number` of `count`, counting from 1.
    pub fn new(number: usize, count: usize) -> Result<Self, Error> {
        Error::check((1..=count).contains(&number), "a shard is K/N with K from 1 to N, such as 1/8")?;
        Ok(Self { index: number - 1, count })
    }

    pub(super) fn owns(self, item: usize) -> bool {
        item % self.count == self.index
    }
}
