//! Where a frame's time goes.
//!
//! Turn on [`Renderer::set_profiling`](crate::Renderer::set_profiling), draw, and read the frame's [`Profile`]. Every
//! time is measured: a thread reads the clock whenever it goes from one [`Stage`] to another, inside tiles too.
//! Except on Windows, the time in which the system ran something else is taken out, so stages hold CPU time.
//!
//! ```
//! # use rastile_renderer::{Renderer, profile::Stage};
//! # use rastile_scene::{Material, Model, Scene, Shot, shapes};
//! let mut scene = Scene::default();
//! scene.add(Model::new(shapes::sphere(64), Material::default()));
//! let mut renderer = Renderer::new();
//! renderer.set_profiling(true);
//! renderer.render(&scene, &Shot::framing(&scene, 320, 240))?;
//!
//! let profile = renderer.profile().expect("profiling is on");
//! println!("shading took {:?} of CPU time", profile.stages()[Stage::Shading]);
//! assert_eq!(profile.camera_counts.geometry.submitted, 3968);
//! # Ok::<(), rastile_renderer::Error>(())
//! ```

mod stages;

use std::{cmp::Reverse, collections::BinaryHeap, ops::AddAssign, time::Duration};

use glam::UVec2;
pub use rastile_binning::GeometryCounts;
pub use rastile_raster::RasterCounts;
pub use rastile_shading::ShadingCounts;
pub use stages::{PhaseKind, Stage, StageTimes, Viewpoint};

/// The times and counts of one frame.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// How many threads drew it.
    pub threads: usize,
    /// From the call to its return.
    pub wall: Duration,
    /// Its phases, in order. Each waits for all of the one before.
    pub phases: Vec<Phase>,
    /// What was done for the camera.
    pub camera_counts: Counts,
    /// What was done for all the shadow maps.
    pub light_counts: Counts,
    /// The picture's width and height in tiles.
    pub size_in_tiles: UVec2,
    /// What each tile cost, row by row.
    pub tiles: Vec<TileCost>,
}

/// Tasks that may run at the same time.
#[derive(Clone, Debug)]
pub struct Phase {
    /// What they do.
    pub kind: PhaseKind,
    /// The tasks, in the order in which they started.
    pub tasks: Vec<Task>,
}

/// One piece of work on one thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct Task {
    /// The number, from 0, of the worker that ran it. A thread holds one worker for a whole phase.
    pub thread: usize,
    /// When it started, from the frame's start.
    pub start: Duration,
    /// How long it spent in each stage.
    pub stages: StageTimes,
}

/// How much was done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// How much work the triangles were. A [census](crate::Renderer::census) counts each of them once.
    pub geometry: GeometryCounts,
    /// How much depth testing there was.
    pub raster: RasterCounts,
    /// How much was shaded.
    pub shading: ShadingCounts,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.geometry += other.geometry;
        self.raster += other.raster;
        self.shading += other.shading;
    }
}

/// What one 32×32 tile of the picture cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct TileCost {
    /// Its own shading, plus a share of its region's geometry by its visible primitives. Shadow maps and output are
    /// left out.
    pub time: Duration,
    /// The thread that shaded it.
    pub thread: usize,
}

/// The cost at the top of a heat map's scale. It leaves out the costliest hundredth of the tiles, where the system may have
/// interrupted a thread.
pub fn hottest_cost(tile_costs: impl IntoIterator<Item = Duration>) -> Duration {
    const TILES_FOR_EACH_LEFT_OUT: usize = 100;
    let mut costs: Vec<Duration> = tile_costs.into_iter().collect();
    costs.sort_unstable();
    costs.iter().copied().nth_back(costs.len() / TILES_FOR_EACH_LEFT_OUT).unwrap_or_default()
}

impl Profile {
    /// The CPU time in each stage, for the camera or for the lights.
    pub fn stages_for(&self, viewpoint: Viewpoint) -> StageTimes {
        let phases = self.phases.iter().filter(|phase| phase.kind.viewpoint() == viewpoint);
        phases.flat_map(|phase| &phase.tasks).map(|task| task.stages).sum()
    }

    /// The CPU time in each stage, for both together.
    pub fn stages(&self) -> StageTimes {
        self.stages_for(Viewpoint::Camera) + self.stages_for(Viewpoint::Lights)
    }

    /// The time that threads spent waiting, waking or interrupted, summed over them all.
    pub fn idle(&self) -> Duration {
        (self.wall * self.threads as u32).saturating_sub(self.stages().total())
    }

    /// Predicts the frame's wall time on `threads` threads: each task goes to the thread that is free first, and each
    /// phase waits for the one before.
    ///
    /// Take the profile on one thread, after [`set_planned_threads`](crate::Renderer::set_planned_threads). The
    /// prediction leaves out memory bandwidth, shared caches, clock speeds and the time that threads take to wake.
    pub fn replay(&self, threads: usize) -> Duration {
        let replay_phase = |phase: &Phase| {
            let mut free_at =
                BinaryHeap::from(vec![Reverse(Duration::ZERO); threads.clamp(1, phase.tasks.len().max(1))]);
            for task in &phase.tasks {
                if let Some(mut first_free) = free_at.peek_mut() {
                    first_free.0 += task.stages.total();
                }
            }
            free_at.into_iter().map(|Reverse(end)| end).max().unwrap_or_default()
        };
        self.phases.iter().map(replay_phase).sum()
    }
}
