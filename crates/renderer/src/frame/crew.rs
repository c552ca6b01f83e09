//! The threads' working memory, and how a phase's tasks are handed out.
//!
//! Tasks are dealt out in turn to a lock-free queue for each thread, so a thread meets much the same memory in every
//! frame. Rayon runs one job for each, which empties its own queue and then the others'. With the heaviest tasks first,
//! or all of them short, the threads finish nearly together, which splitting a range in halves does not achieve.

use crossbeam::{queue::ArrayQueue, utils::CachePadded};
use glam::UVec2;
use rastile_binning::Binner;
use rastile_raster::Rasterizer;
use rastile_shading::ShadingMemory;
use rayon::prelude::*;

use super::vigil::Vigil;
use crate::{
    Error,
    profile::{Meter, PhaseKind, Profile, Recorder},
};

/// What one thread works with.
#[derive(Default)]
pub(crate) struct Worker {
    pub(super) binner: Binner,
    pub(super) rasterizer: Rasterizer,
    pub(super) shading: ShadingMemory,
    pub(super) meter: Meter,
    /// Set if a task met more than could be drawn.
    pub(super) overflowed: bool,
}

#[derive(Default)]
pub(crate) struct Crew {
    /// Each is made by the first thread that needs it, so that its memory is near that thread.
    workers: Vec<CachePadded<Option<Box<Worker>>>>,
    planned_threads: usize,
    recorder: Option<Recorder>,
    profile: Option<Profile>,
}

impl Crew {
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

    /// How many threads the work should be split for.
    pub(super) fn planned_threads(&self) -> usize {
        self.planned_threads
    }

    /// Fails if any task since the last call met more than could be drawn.
    pub(super) fn check_overflow(&mut self) -> Result<(), Error> {
        let workers = self.workers.iter_mut().filter_map(|worker| worker.as_mut());
        let overflowed = workers.fold(false, |any, worker| std::mem::take(&mut worker.overflowed) | any);
        if overflowed { Err(Error::TooDense) } else { Ok(()) }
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
        let drain = |worker: &mut CachePadded<Option<Box<Worker>>>| {
            let worker = worker.get_or_insert_default();
            let (before, from_own) = queues.split_at(rayon::current_thread_index().unwrap_or(0) % busy_workers);
            for task in from_own.iter().chain(before).flat_map(|queue| std::iter::from_fn(|| queue.pop())) {
                worker.meter.begin_task(frame_start);
                work(worker, task);
                worker.meter.end_task();
            }
        };
        match &mut self.workers[..busy_workers] {
            [alone] => drain(alone),
            workers => {
                let vigil = Vigil::default();
                workers.par_iter_mut().with_max_len(1).for_each(|worker| vigil.attend(|| drain(worker)));
                Vigil::await_next_phase(workers.len() - 1);
            }
        }
        if let Some(recorder) = &mut self.recorder {
            let meters = self.workers.iter_mut().map(|worker| worker.as_mut().map(|worker| &mut worker.meter));
            recorder.end_phase(kind, meters);
        }
    }
}
