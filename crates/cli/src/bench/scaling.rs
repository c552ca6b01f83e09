//! One scene's runs on different numbers of threads, measured or predicted.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::measure::{FrameTimes, Machine, SceneStats, Workload, resident_bytes};

#[derive(Serialize, Deserialize)]
pub(super) struct Scaling {
    #[serde(flatten)]
    pub(super) stats: SceneStats,
    pub(super) runs: Vec<ThreadRun>,
    pub(super) predictions: Vec<ThreadRun>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct ThreadRun {
    pub(super) threads: usize,
    pub(super) predicted: bool,
    #[serde(flatten)]
    pub(super) times: FrameTimes,
    pub(super) triangles_per_second: f64,
    pub(super) pixels_per_second: f64,
    /// Over the run on one thread, if there is one and neither was disturbed.
    pub(super) speedup: Option<f64>,
    pub(super) efficiency: Option<f64>,
    /// A renderer's memory only grows, so it is read once, after the last frame.
    pub(super) peak_memory_bytes: Option<u64>,
    pub(super) uses_smt: bool,
    pub(super) oversubscribed: bool,
}

impl Scaling {
    pub(super) fn measure(
        workload: &mut Workload,
        machine: &Machine,
        measured: &[usize],
        predicted: &[usize],
    ) -> Result<Self> {
        let runs = measured.iter().map(|&threads| ThreadRun::measure(workload, machine, threads));
        let mut runs: Vec<ThreadRun> = runs.collect::<Result<_>>()?;
        // Predictions go last, so that their memory is in no peak. The picture stays the last timed frame.
        let last_timed = workload.image.clone();
        let predictions = predicted.iter().map(|&threads| ThreadRun::predict(workload, machine, threads));
        let mut predictions: Vec<ThreadRun> = predictions.collect::<Result<_>>()?;
        workload.image = last_timed;
        let alone = runs.iter().find(|run| run.threads == 1 && !run.times.disturbed).map(|run| run.times.mean_ms);
        runs.iter_mut().chain(&mut predictions).for_each(|run| run.compare(alone));
        Ok(Self { stats: workload.stats(), runs, predictions })
    }

    pub(super) fn all_runs(&self) -> impl Iterator<Item = &ThreadRun> {
        self.runs.iter().chain(&self.predictions)
    }
}

impl ThreadRun {
    fn measure(workload: &mut Workload, machine: &Machine, threads: usize) -> Result<Self> {
        let (times, peak_memory_bytes) =
            machine.on_threads(threads, |renderer| Ok((workload.time(renderer)?, resident_bytes())))?;
        Ok(Self {
            peak_memory_bytes,
            uses_smt: machine.needs_siblings(threads),
            oversubscribed: threads > machine.threads,
            ..Self::new(&workload.stats(), threads, times)
        })
    }

    /// Has one thread do the tasks that `threads` threads would get, and replays each frame's.
    fn predict(workload: &mut Workload, machine: &Machine, threads: usize) -> Result<Self> {
        let run = machine.on_threads(1, |renderer| {
            renderer.set_planned_threads(Some(threads));
            workload.profile(renderer, |profile| profile.replay(threads))
        })?;
        Ok(Self { predicted: true, ..Self::new(&workload.stats(), threads, FrameTimes::of(run, workload.pass.len())) })
    }

    /// Sets the speed-up over an undisturbed run on one thread, unless this run cannot be trusted.
    fn compare(&mut self, alone_ms: Option<f64>) {
        /// A replay cannot beat a perfect split. One that seems to, by more than noise, shows that the CPU's own speed
        /// has changed since the run on one thread, as it does when an SMT sibling is busy.
        const GREATEST_PREDICTED_EFFICIENCY: f64 = 1.03;
        let speedup = alone_ms.map(|alone_ms| alone_ms / self.times.mean_ms);
        let is_impossible = |speedup| speedup > GREATEST_PREDICTED_EFFICIENCY * self.threads as f64;
        self.times.disturbed |= self.predicted && speedup.is_some_and(is_impossible);
        self.speedup = speedup.filter(|_| !self.times.disturbed);
        self.efficiency = self.speedup.map(|speedup| speedup / self.threads as f64);
    }

    fn new(stats: &SceneStats, threads: usize, times: FrameTimes) -> Self {
        let frames_per_second = 1e3 / times.mean_ms;
        Self {
            threads,
            times,
            triangles_per_second: stats.triangles as f64 * frames_per_second,
            pixels_per_second: stats.pixels() * frames_per_second,
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disturbed_run_or_an_impossible_prediction_has_no_efficiency() {
        let efficiency = |predicted, disturbed, mean_ms| {
            let times = FrameTimes { mean_ms, disturbed, ..FrameTimes::default() };
            let mut run = ThreadRun { threads: 2, predicted, times, ..ThreadRun::default() };
            run.compare(Some(12.0));
            (run.efficiency, run.times.disturbed)
        };
        assert_eq!(efficiency(true, false, 8.0), (Some(0.75), false));
        assert_eq!(efficiency(false, true, 8.0), (None, true));
        assert_eq!(efficiency(true, false, 4.0), (None, true));
    }
}
