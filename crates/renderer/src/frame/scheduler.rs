//! The threads' working memory, and how a phase's tasks are handed out: by work stealing.
//!
//! Tasks are dealt out in turn to a lock-free queue for each thread, so a thread meets much the same memory in every
//! frame. Rayon runs one job for each thread, which empties its own queue and then steals from the others. With the
//! heaviest tasks first, or all of them short, the threads finish nearly together. Splitting a range in halves, as rayon's
//! own iterators do, does not achieve that.

use std::collections::HashMap;

use crossbeam::{queue::ArrayQueue, utils::CachePadded};
use glam::UVec2;
use rastile_binning::{Binner, Census};
use rastile_raster::Rasterizer;
use rastile_shading::ShadingMemory;
use rayon::prelude::*;

use super::spin_wait::SpinWait;
use crate::{
    Error,
    profile::{PhaseKind, Profile},
    stopwatch::{Recorder, Stopwatch},
};

/// What one thread works with.
#[derive(Default)]
pub(crate) struct Worker {
    pub(super) binner: Binner,
    pub(super) rasterizer: Rasterizer,
    pub(super) shading: ShadingMemory,
    pub(super) stopwatch: Stopwatch,
    /// Set if a task met more than could be drawn.
    pub(super) is_too_dense: bool,
    /// It is there while a census is taken.
    pub(super) censuses: Option<Censuses>,
}

impl Worker {
    /// It is large, and is built on the stack. Inlined, it would hold that room while its thread runs other jobs.
    #[inline(never)]
    fn new() -> Box<Self> {
        Box::default()
    }
}

/// A census for each view: `None` for the camera's, and the address of its candidates for a light's.
pub(crate) type Censuses = HashMap<Option<usize>, Census>;

#[derive(Default)]
pub(crate) struct Scheduler {
    /// Each is made when it is first needed. Rayon usually gives a worker to the same thread in every phase.
    workers: Vec<CachePadded<Option<Box<Worker>>>>,
    planned_threads: usize,
    recorder: Option<Recorder>,
    profile: Option<Profile>,
    takes_census: bool,
}

impl Scheduler {
    pub(crate) fn begin_frame(&mut self, threads: usize, planned_threads: usize, is_profiling: bool) {
        self.workers.resize_with(threads, Default::default);
        self.planned_threads = planned_threads;
        self.recorder = is_profiling.then(|| Recorder::start(threads));
    }

    pub(crate) fn end_frame(&mut self, size: UVec2) {
        self.profile = self.recorder.take().map(|recorder| recorder.finish(size));
    }

    pub(crate) fn profile(&self) -> Option<&Profile> {
        self.profile.as_ref()
    }

    /// Has the next frame take a census of each view.
    pub(crate) fn begin_census(&mut self) {
        self.takes_census = true;
    }

    pub(crate) fn end_census(&mut self) -> Censuses {
        self.takes_census = false;
        let mut all = Censuses::new();
        let of_workers = self.workers.iter_mut().filter_map(|worker| worker.as_mut()?.censuses.take());
        of_workers.flatten().for_each(|(view, census)| all.entry(view).or_default().merge(census));
        all
    }

    /// How many threads the work should be split for.
    pub(super) fn planned_threads(&self) -> usize {
        self.planned_threads
    }

    /// Fails if any task since the last call met more than could be drawn.
    pub(super) fn check_density(&mut self) -> Result<(), Error> {
        let workers = self.workers.iter_mut().filter_map(|worker| worker.as_mut());
        let is_too_dense = workers.fold(false, |any, worker| std::mem::take(&mut worker.is_too_dense) | any);
        if is_too_dense { Err(Error::TooDense) } else { Ok(()) }
    }

    /// Starts `tasks` in order, and returns when all are done.
    pub(super) fn run<T: Send>(&mut self, kind: PhaseKind, tasks: Vec<T>, work: impl Fn(&mut Worker, T) + Sync) {
        if tasks.is_empty() {
            return;
        }
        let busy_workers = self.workers.len().min(tasks.len());
        let queues: Vec<_> = (0..busy_workers).map(|_| ArrayQueue::new(tasks.len().div_ceil(busy_workers))).collect();
        for (task, queue) in tasks.into_iter().zip(queues.iter().cycle()) {
            queue.force_push(task);
        }
        let frame_start = self.recorder.as_mut().map(Recorder::begin_phase);
        let takes_census = self.takes_census;
        self.on_threads(kind, busy_workers, &|worker| {
            if takes_census {
                worker.censuses.get_or_insert_default();
            }
            let (before, from_own) = queues.split_at(rayon::current_thread_index().unwrap_or(0) % busy_workers);
            for task in from_own.iter().chain(before).flat_map(|queue| std::iter::from_fn(|| queue.pop())) {
                worker.stopwatch.begin_task(frame_start);
                work(worker, task);
                worker.stopwatch.end_task();
            }
        });
    }

    /// Runs `drain` with each of the first `count` workers. It is not generic, so rayon's code is compiled only once.
    fn on_threads(&mut self, kind: PhaseKind, count: usize, drain: &(dyn Fn(&mut Worker) + Sync)) {
        match &mut self.workers[..count] {
            [alone] => drain(alone.get_or_insert_with(Worker::new)),
            workers => {
                let spin_wait = SpinWait::default();
                workers
                    .par_iter_mut()
                    .with_max_len(1)
                    .for_each(|worker| spin_wait.work_then_wait(|| drain(worker.get_or_insert_with(Worker::new))));
                SpinWait::await_next_phase(workers.len() - 1);
            }
        }
        if let Some(recorder) = &mut self.recorder {
            let stopwatches = self.workers.iter_mut().map(|worker| worker.as_mut().map(|worker| &mut worker.stopwatch));
            recorder.end_phase(kind, stopwatches);
        }
    }
}
