//! Loading, drawing and encoding, overlapped.
//!
//! ```text
//! models ─▶ loaders ─▶ workers, which draw and encode ─▶ collector
//! ```
//!
//! Only a few models and frames are under way at once, so memory holds a few pictures and at most one unfinished file.
//! Loaders and workers are threads that only wait on channels. They hand the work itself to the job's one rayon pool,
//! so the job's count of threads holds for all the stages together, and the slowest stage gets the most of them.
//!
//! Work finishes in any order, but is collected in the plan's: the collector is given a promise of each model and
//! of each frame when its work begins, and waits on those in turn.

use std::{collections::VecDeque, sync::Arc, thread};

use crossbeam::channel::{Receiver, Sender, bounded, unbounded};
use parking_lot::Mutex;
use rastile_formats::catch_panic;
use rastile_renderer::Renderer;
use rayon::ThreadPool;

use super::{
    Observer, Plan, PlannedModel,
    collect::{self, StartedModel},
    frame::{FinishedFrame, FrameTask},
    model,
};
use crate::{Error, Frames};

/// Up to this many pixels, a thread to each picture beats dividing each picture among the threads.
const SMALL_PICTURE_PIXELS: f32 = 1024.0 * 1024.0;
/// How far the stages may run ahead of the collector. More would ride out a slower model, and hold more pictures.
const FRAMES_AHEAD_PER_THREAD: usize = 8;

/// A frame for a worker, and where its result goes.
type Work<'a> = (FrameTask<'a>, Arc<Frames>, Sender<Result<FinishedFrame, Error>>);

struct Pipeline<'a> {
    plan: &'a Plan<'a>,
    pool: &'a ThreadPool,
    /// How many frames the stages may run ahead of the collector.
    frames_ahead: usize,
    /// Whether there are enough pictures for each thread to have its own.
    has_many_pictures: bool,
    /// Draws large pictures, one at a time and on every thread.
    shared_renderer: Mutex<Renderer>,
}

/// Runs the stages while the collector takes their results on this thread. They stop early if it does.
pub(super) fn run(plan: &Plan, pool: &ThreadPool, observer: &mut Observer) -> Result<(), Error> {
    let threads = pool.current_num_threads();
    let pictures = plan.frame_count();
    let frames_ahead = FRAMES_AHEAD_PER_THREAD * threads;
    let has_many_pictures = pictures >= 2 * threads;
    let pipeline = &Pipeline { plan, pool, frames_ahead, has_many_pictures, shared_renderer: Mutex::default() };
    thread::scope(|scope| {
        let (to_load, loads) = unbounded();
        let (to_draw, draws) = bounded(1);
        let spawn = |work: Box<dyn FnOnce() + Send>| {
            thread::Builder::new().spawn_scoped(scope, work).map_err(|error| Error::Stopped(error.into()))
        };
        for (loads, to_draw) in std::iter::repeat_n((loads.clone(), to_draw), threads.min(plan.models.len())) {
            spawn(Box::new(move || loads.iter().for_each(|(model, result)| pipeline.load(model, result, &to_draw))))?;
        }
        // With one worker more than there are threads, the pool always has a frame waiting.
        for draws in std::iter::repeat_n(draws, pictures.min(threads + 1)) {
            spawn(Box::new(move || pipeline.work(&draws)))?;
        }
        let mut promises = plan.models.iter().map(move |model| {
            let (result, promise) = bounded(1);
            to_load.send((model, result)).ok();
            (model, promise)
        });
        let models_ahead = (frames_ahead / plan.most_frames().max(1)).max(1);
        let mut under_way: VecDeque<_> = promises.by_ref().take(models_ahead).collect();
        let in_order = std::iter::from_fn(move || {
            under_way.extend(promises.next());
            under_way.pop_front()
        });
        let outcome = collect::run(plan, in_order, observer);
        // If the job has stopped early, the models that are still queued are not loaded.
        loads.try_iter().for_each(drop);
        outcome
    })
}

// A result that cannot be sent is one that the collector has given up on, so such failures are passed over.
impl<'a> Pipeline<'a> {
    fn load(&self, model: &'a PlannedModel, result: Sender<Result<StartedModel, Error>>, to_draw: &Sender<Work<'a>>) {
        let mut tasks = FrameTask::all_of(self.plan, model).peekable();
        let (announce, promises) = bounded(model.frames.len().min(self.frames_ahead));
        let mut started = StartedModel { warnings: Vec::new(), camera_files: Vec::new(), frames: promises };
        let is_needed = tasks.peek().is_some() || !model::camera_paths(self.plan, model).is_empty();
        let frames = match is_needed.then(|| self.on_pool(model, || model::load(self.plan, model))) {
            None => return drop(result.send(Ok(started))),
            Some(Err(error)) => return drop(result.send(Err(error))),
            Some(Ok((frames, camera_files))) => {
                (started.warnings, started.camera_files) = (frames.loaded().warnings.clone(), camera_files);
                Arc::new(frames)
            }
        };
        result.send(Ok(started)).ok();
        // While this end is held, the channel would keep `started` alive even if the collector has gone.
        drop(result);
        for task in tasks {
            let (result, promise) = bounded(1);
            if announce.send(promise).is_err() || to_draw.send((task, frames.clone(), result)).is_err() {
                return;
            }
        }
    }

    fn work(&self, queue: &Receiver<Work<'a>>) {
        let mut own_renderer = Renderer::single_threaded();
        for (task, frames, result) in queue {
            let size = frames.shot(task.frame).size.as_vec2() * self.plan.job.supersample.unwrap_or(1) as f32;
            let is_small = self.has_many_pictures && size.x * size.y <= SMALL_PICTURE_PIXELS;
            let draw = |renderer: &mut Renderer| {
                renderer.set_simd(self.plan.job.simd);
                renderer.set_keeping_shadows(true);
                let drawn = self.on_pool(task.model, || task.draw(self.plan, &frames, renderer));
                // A frame that was cut short may have left the renderer's memory in any state.
                if drawn.is_err() {
                    *renderer = if is_small { Renderer::single_threaded() } else { Renderer::new() };
                }
                drawn
            };
            let drawn = if is_small { draw(&mut own_renderer) } else { draw(&mut self.shared_renderer.lock()) };
            result.send(drawn.and_then(|drawn| self.on_pool(task.model, || task.finish(self.plan, drawn)))).ok();
        }
    }

    /// Does some of a model's work on the pool. A panic in it is that model's failure.
    fn on_pool<T: Send>(
        &self,
        model: &PlannedModel,
        work: impl FnOnce() -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        catch_panic(model.input.label(), || self.pool.install(work))
    }
}
