//! Taking the measurements. Each thread has a stopwatch of its own, and they are read only between phases.

use std::time::{Duration, Instant};

use glam::UVec2;
use rastile_math::grid::tiles_over;

use crate::{
    cpu_clock::CpuClock,
    profile::{Counts, Phase, PhaseKind, Profile, Stage, Task, TileCost, Viewpoint},
};

/// One thread's timings. When profiling is off, a lap is one branch.
#[derive(Default)]
pub(crate) struct Stopwatch {
    pub(crate) counts: Counts,
    clock: Option<CpuClock>,
    task: Task,
    /// The tiles that share the task's time, with their weights.
    sharers: Vec<(UVec2, usize)>,
    finished: Vec<Task>,
    tile_times: Vec<(UVec2, Duration)>,
}

impl Stopwatch {
    /// `frame_start` is `None` if profiling is off.
    pub(crate) fn begin_task(&mut self, frame_start: Option<Instant>) {
        self.clock = frame_start.map(|_| CpuClock::start());
        let start = frame_start.map_or(Duration::ZERO, |frame_start| frame_start.elapsed());
        self.task = Task { start, ..Task::default() };
    }

    /// Gives the CPU time since the last lap to `stage`, and returns it.
    #[inline]
    pub(crate) fn lap(&mut self, stage: Stage) -> Option<Duration> {
        let elapsed = self.clock.as_mut()?.lap();
        self.task.stages[stage] += elapsed;
        Some(elapsed)
    }

    /// Gives the time since the last lap to `stage`, and to a tile.
    #[inline]
    pub(crate) fn lap_tile(&mut self, stage: Stage, tile: UVec2) {
        if let Some(elapsed) = self.lap(stage) {
            self.tile_times.push((tile, elapsed));
        }
    }

    /// Has a tile bear part of the whole task's time, in proportion to `weight`.
    #[inline]
    pub(crate) fn share_task_with(&mut self, tile: UVec2, weight: usize) {
        if self.clock.is_some() {
            self.sharers.push((tile, weight));
        }
    }

    pub(crate) fn end_task(&mut self) {
        if self.clock.is_none() {
            return self.counts = Counts::default();
        }
        let total_weight: usize = self.sharers.iter().map(|&(_, weight)| weight).sum();
        let each = self.task.stages.total() / total_weight.max(1) as u32;
        self.tile_times.extend(self.sharers.drain(..).map(|(tile, weight)| (tile, each * weight as u32)));
        self.finished.push(self.task);
    }
}

/// Gathers the stopwatches' readings into a frame's profile.
pub(crate) struct Recorder {
    frame_start: Instant,
    /// When the last phase ended, from the frame's start.
    planning_start: Duration,
    planning_clock: CpuClock,
    tile_costs: Vec<(UVec2, TileCost)>,
    profile: Profile,
}

impl Recorder {
    pub(crate) fn start(threads: usize) -> Self {
        let profile = Profile { threads, ..Profile::default() };
        Self {
            frame_start: Instant::now(),
            planning_start: Duration::ZERO,
            planning_clock: CpuClock::start(),
            tile_costs: Vec::new(),
            profile,
        }
    }

    /// Records the planning that led here, and returns the frame's start.
    pub(crate) fn begin_phase(&mut self) -> Instant {
        let mut task = Task { start: self.planning_start, ..Task::default() };
        task.stages[Stage::Culling] = self.planning_clock.lap();
        self.profile.phases.push(Phase { kind: PhaseKind::Planning, tasks: vec![task] });
        self.frame_start
    }

    /// Empties each thread's stopwatch.
    pub(crate) fn end_phase<'a>(
        &mut self,
        kind: PhaseKind,
        stopwatches: impl Iterator<Item = Option<&'a mut Stopwatch>>,
    ) {
        let counts = match kind.viewpoint() {
            Viewpoint::Camera => &mut self.profile.camera_counts,
            Viewpoint::Lights => &mut self.profile.light_counts,
        };
        let mut tasks = Vec::new();
        for (thread, stopwatch) in stopwatches.enumerate().filter_map(|(thread, stopwatch)| Some((thread, stopwatch?)))
        {
            *counts += std::mem::take(&mut stopwatch.counts);
            tasks.extend(stopwatch.finished.drain(..).map(|task| Task { thread, ..task }));
            self.tile_costs
                .extend(stopwatch.tile_times.drain(..).map(|(tile, time)| (tile, TileCost { time, thread })));
        }
        tasks.sort_by_key(|task| task.start);
        self.profile.phases.push(Phase { kind, tasks });
        self.planning_start = self.frame_start.elapsed();
        self.planning_clock = CpuClock::start();
    }

    pub(crate) fn finish(self, size: UVec2) -> Profile {
        let (wall, size_in_tiles) = (self.frame_start.elapsed(), tiles_over(size));
        let mut tiles = vec![TileCost::default(); size_in_tiles.element_product() as usize];
        for (tile, cost) in self.tile_costs {
            let total = &mut tiles[(tile.y * size_in_tiles.x + tile.x) as usize];
            *total = TileCost { time: total.time + cost.time, ..cost };
        }
        Profile { wall, size_in_tiles, tiles, ..self.profile }
    }
}
