//! Many frames' profiles, summed, and read as means and shares.

use std::time::Duration;

use anyhow::Result;
use rastile::{
    Renderer,
    profile::{Counts, Profile, Stage, StageTimes, Viewpoint},
};
use serde::{Serialize, Serializer};

use super::{Workload, timing::milliseconds};

/// The name of the time in no stage.
pub(crate) const IDLE: &str = "idle";

#[derive(Default)]
pub(crate) struct Split {
    pub(crate) frames: u32,
    pub(crate) wall: Duration,
    pub(crate) idle: Duration,
    pub(crate) camera: StageTimes,
    pub(crate) lights: StageTimes,
    pub(crate) camera_counts: Counts,
    pub(crate) light_counts: Counts,
    /// Whether other programs took the CPU. The time that they took is then in `idle`.
    pub(crate) is_disturbed: bool,
}

impl Split {
    pub(crate) fn measure(workload: &mut Workload, renderer: &mut Renderer) -> Result<Self> {
        let run = workload.profile(renderer, Self::of_frame)?;
        let mut sum = Self { is_disturbed: run.is_disturbed, ..Self::default() };
        run.frames.iter().for_each(|frame| sum.add(frame));
        Ok(sum)
    }

    fn of_frame(profile: &Profile) -> Self {
        Self {
            frames: 1,
            wall: profile.wall,
            idle: profile.idle(),
            camera: profile.stages_for(Viewpoint::Camera),
            lights: profile.stages_for(Viewpoint::Lights),
            camera_counts: profile.camera_counts,
            light_counts: profile.light_counts,
            is_disturbed: false,
        }
    }

    fn add(&mut self, other: &Self) {
        self.frames += other.frames;
        self.wall += other.wall;
        self.idle += other.idle;
        self.camera = self.camera + other.camera;
        self.lights = self.lights + other.lights;
        self.camera_counts += other.camera_counts;
        self.light_counts += other.light_counts;
    }

    /// For the camera and the lights together.
    pub(crate) fn stages(&self) -> StageTimes {
        self.camera + self.lights
    }

    /// The milliseconds that one frame has of a sum.
    pub(crate) fn mean_ms(&self, sum: Duration) -> f64 {
        milliseconds(sum) / f64::from(self.frames)
    }

    /// The fraction of all the threads' time that a sum is.
    pub(crate) fn share(&self, sum: Duration) -> f64 {
        sum.div_duration_f64(self.stages().total() + self.idle)
    }

    pub(crate) fn shares(&self) -> ByStage {
        self.all_by_stage(|sum| self.share(sum))
    }

    pub(crate) fn cpu_ms(&self) -> ByStage {
        self.all_by_stage(|sum| self.mean_ms(sum))
    }

    fn all_by_stage(&self, figure: impl Fn(Duration) -> f64) -> ByStage {
        let mut figures = ByStage::of(self.stages(), &figure);
        figures.0.push((IDLE, figure(self.idle)));
        figures
    }
}

/// A figure for each stage by name, in the pipeline's order, which a [`Stage`] indexes.
pub(crate) type ByStage = Keyed<f64>;

/// Values by name, which JSON gets as an object with its keys in this order.
pub(crate) struct Keyed<T>(pub(crate) Vec<(&'static str, T)>);

impl ByStage {
    pub(crate) fn of(times: StageTimes, figure: impl Fn(Duration) -> f64) -> Self {
        Self(Stage::ALL.map(|stage| (stage.name(), figure(times[stage]))).into())
    }
}

impl std::ops::Index<Stage> for ByStage {
    type Output = f64;

    fn index(&self, stage: Stage) -> &f64 {
        &self.0[stage as usize].1
    }
}

impl<T: Copy + Serialize> Serialize for Keyed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().copied())
    }
}
