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
//!
//! A loaded model claims the memory for all its frames that may be under way. If it or they do not fit, it is loaded
//! again once it is alone, and then if need be is drawn one frame at a time.

use std::{
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    path::Path,
    sync::Arc,
    thread,
};

use crossbeam::channel::{Sender, bounded, unbounded};
use parking_lot::Mutex;
use rastile_formats::{
    AssetCache, catch_panic,
    memory::{self, Claim},
};
use rastile_renderer::Renderer;
use rayon::ThreadPool;

use super::{
    Observer, Plan, PlannedModel,
    collect::{self, StartedModel},
    frame::{FinishedFrame, FrameTask},
    gate::{Gate, Permit},
    model::{self, CameraFiles},
};
use crate::{Error, Frames};

/// Up to this many pixels, a thread to each picture beats dividing each picture among the threads.
const SMALL_PICTURE_PIXELS: f32 = 1024.0 * 1024.0;
/// How far the stages may run ahead of the collector. More would ride out a slower model, and hold more pictures.
const FRAMES_AHEAD_PER_THREAD: usize = 8;

/// A model in memory. Its fields are dropped in this order, so its memory is free before another model is let in.
struct Resident<'a> {
    frames: Frames,
    /// Whether there is memory for only one frame at a time.
    is_serial: bool,
    _claim: Claim,
    _permit: Permit<'a>,
}

/// A frame for a worker, and where its result goes.
type Work<'a> = (FrameTask<'a>, Arc<Resident<'a>>, Sender<Result<FinishedFrame, Error>>);

/// A model for a loader, its position in the plan, and where its result goes.
type Order<'a> = (&'a PlannedModel<'a>, usize, Sender<Result<StartedModel, Error>>);

struct Pipeline<'a> {
    plan: &'a Plan<'a>,
    pool: &'a ThreadPool,
    /// How many frames the stages may run ahead of the collector.
    frames_ahead: usize,
    /// Whether there are enough pictures for each thread to have its own.
    has_many_pictures: bool,
    /// Draws large pictures, one at a time and on every thread.
    shared_renderer: Mutex<Renderer>,
    /// Each worker's renderer for small pictures.
    own_renderers: Vec<Mutex<Renderer>>,
    gate: Gate,
}

/// Runs the stages while the collector takes their results on this thread. They stop early if it does.
pub(super) fn run(plan: &Plan, pool: &ThreadPool, observer: &mut Observer) -> Result<(), Error> {
    let threads = pool.current_num_threads();
    let pictures = plan.frame_count();
    let frames_ahead = FRAMES_AHEAD_PER_THREAD * threads;
    // With one worker more than there are threads, the pool always has a frame waiting.
    let workers = pictures.min(threads + 1);
    // A long sequence waits in memory for the collector, so it must not be loaded ahead of a model that wants to be alone.
    let loaders = if plan.most_frames() > frames_ahead { 1 } else { threads.min(plan.models.len()) };
    let pipeline = &Pipeline {
        plan,
        pool,
        frames_ahead,
        has_many_pictures: pictures >= 2 * threads,
        shared_renderer: Mutex::default(),
        own_renderers: (0..workers).map(|_| Renderer::single_threaded().into()).collect(),
        gate: Gate::default(),
    };
    thread::scope(|scope| {
        let (to_load, loads) = unbounded();
        let (to_draw, draws) = bounded(1);
        let spawn = |work: Box<dyn FnOnce() + Send>| {
            thread::Builder::new().spawn_scoped(scope, work).map_err(|error| Error::Stopped(error.into()))
        };
        for (loads, to_draw) in std::iter::repeat_n((loads.clone(), to_draw), loaders) {
            spawn(Box::new(move || loads.iter().for_each(|order| pipeline.load(order, &to_draw))))?;
        }
        for (draws, renderer) in std::iter::repeat_n(draws, workers).zip(&pipeline.own_renderers) {
            spawn(Box::new(move || draws.iter().for_each(|work| pipeline.work(work, renderer))))?;
        }
        let mut promises = plan.models.iter().enumerate().map(move |(position, model)| {
            let (result, promise) = bounded(1);
            to_load.send((model, position, result)).ok();
            (model, position, promise)
        });
        let models_ahead = (frames_ahead / plan.most_frames().max(1)).max(1);
        let mut under_way: VecDeque<_> = promises.by_ref().take(models_ahead).collect();
        let in_order = std::iter::from_fn(move || {
            under_way.extend(promises.next());
            let (model, position, promise) = under_way.pop_front()?;
            pipeline.gate.set_turn(position);
            Some((model, promise))
        });
        let outcome = catch_unwind(AssertUnwindSafe(|| collect::run(plan, in_order, observer)));
        // If the job has stopped early, the models that are still queued are not loaded.
        loads.try_iter().for_each(drop);
        pipeline.gate.stop();
        outcome.unwrap_or_else(|observers_panic| resume_unwind(observers_panic))
    })
}

// A result that cannot be sent is one that the collector has given up on, so such failures are passed over.
impl<'a> Pipeline<'a> {
    fn load(&'a self, (model, position, result): Order<'a>, to_draw: &Sender<Work<'a>>) {
        let mut tasks = FrameTask::all_of(self.plan, model).peekable();
        let is_needed = tasks.peek().is_some() || model::has_own_files(self.plan, model);
        let (resident, camera_files) = match is_needed.then(|| self.admit(model, position)) {
            None => {
                self.plan.shared_models.pass_over(model.input);
                return drop(result.send(Ok(StartedModel::skipped())));
            }
            Some(Err(error)) => return drop(result.send(Err(error))),
            Some(Ok((resident, camera_files))) => (Arc::new(resident), camera_files),
        };
        // With no room in this channel, a frame begins only once the collector is done with the one before.
        let (announce, promises) = bounded(if resident.is_serial { 0 } else { self.most_ahead(model) });
        let warnings = resident.frames.loaded().warnings.clone();
        result.send(Ok(StartedModel { warnings, camera_files, frames: promises })).ok();
        // While this end is held, the channel would keep the promises alive even if the collector has gone.
        drop(result);
        for task in tasks {
            let (result, promise) = bounded(1);
            if announce.send(promise).is_err() || to_draw.send((task, resident.clone(), result)).is_err() {
                return;
            }
        }
    }

    /// The most frames of one model that may be under way.
    fn most_ahead(&self, model: &PlannedModel) -> usize {
        model.frames.len().min(self.frames_ahead)
    }

    /// Loads a model and claims the memory for its frames: beside the others if it fits there, and otherwise alone.
    fn admit(&'a self, model: &PlannedModel, position: usize) -> Result<(Resident<'a>, CameraFiles), Error> {
        let permit = self.gate.enter(position);
        let cache = self.plan.cache();
        let read = |path: &Path| self.on_pool(model, || Ok(cache.model(path)?)).ok();
        self.plan.shared_models.hand_over(model.input, &cache, read);
        let attempt = |is_alone: bool, cache: AssetCache| {
            let (frames, camera_files) = model::load(self.plan, model, cache)?;
            model::prepare(&frames)?;
            let [in_work, in_waiting] = model::frame_bytes(self.plan, model, &frames);
            let all_in_work = in_work.saturating_mul(self.most_ahead(model).min(self.own_renderers.len()));
            let together = memory::claim(all_in_work.saturating_add(in_waiting * self.most_ahead(model)), "its frames");
            let is_serial = is_alone && together.is_err();
            let claim = if is_serial { memory::claim(in_work, "drawing it") } else { together }?;
            Ok((frames, camera_files, is_serial, claim))
        };
        let is_lone = self.plan.models.len() == 1;
        let (frames, camera_files, is_serial, _claim) = match self.on_pool(model, || attempt(is_lone, cache)) {
            Err(error) if error.is_lack_of_memory() && !is_lone && permit.wait_to_be_alone() => {
                *self.shared_renderer.lock() = Renderer::new();
                self.own_renderers.iter().for_each(|renderer| *renderer.lock() = Renderer::single_threaded());
                self.on_pool(model, || attempt(true, self.plan.cache()))
            }
            outcome => outcome,
        }?;
        Ok((Resident { frames, is_serial, _claim, _permit: permit }, camera_files))
    }

    fn work(&self, (task, resident, result): Work<'a>, own_renderer: &Mutex<Renderer>) {
        let size = resident.frames.shot(task.frame).size.as_vec2() * self.plan.job.supersample.unwrap_or(1) as f32;
        let is_small = self.has_many_pictures && size.x * size.y <= SMALL_PICTURE_PIXELS && !resident.is_serial;
        let mut guard = if is_small { own_renderer.lock() } else { self.shared_renderer.lock() };
        let renderer = &mut *guard;
        renderer.set_simd(self.plan.job.simd);
        renderer.set_keeping_shadows(true);
        let drawn = self.on_pool(task.model, || task.draw(self.plan, &resident.frames, renderer));
        // A frame that was cut short may have left the renderer's memory in any state.
        if drawn.is_err() {
            *renderer = if is_small { Renderer::single_threaded() } else { Renderer::new() };
        }
        drop(guard);
        result.send(drawn.and_then(|drawn| self.on_pool(task.model, || task.finish(self.plan, drawn)))).ok();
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
