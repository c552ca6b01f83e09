//! Loading, drawing and encoding, overlapped.
//!
//! ```text
//! models ─▶ loaders ─▶ drawers ─▶ encoders ─▶ collector
//! ```
//!
//! Every channel is bounded, so memory holds a few frames and at most one unfinished file. A stage's threads only wait
//! on channels; they hand the work itself to the one rayon pool, so `--threads` holds for all the stages together, and
//! whichever stage is the slowest gets the most of them.
//!
//! Work finishes in any order, but is collected in the plan's: each model and each frame is announced to the collector
//! by the receiving end of a channel that will carry its result.

use std::{
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use anyhow::Result;
use crossbeam::channel::{Receiver, Sender, bounded};
use parking_lot::Mutex;
use rastile::{Renderer, rayon::ThreadPool};

use super::{
    frame::{Drawn, Finished, Order},
    plan::{Plan, Planned},
    subject::{Subject, Take},
};

/// Up to this many pixels, a thread to each picture beats dividing each picture among the threads.
const SMALL_PICTURE_PIXELS: u64 = 1024 * 1024;
/// How far the stages may run ahead of the collector. More would ride out a slower model, and hold more pictures.
const FRAMES_AHEAD_PER_THREAD: usize = 8;

/// A model, and the promise of its work.
pub(super) type Announced<'a> = (&'a Planned, Receiver<Result<Started>>);

/// A model that has been loaded, or had no need to be.
pub(super) struct Started {
    pub(super) warnings: Vec<String>,
    /// To be written once the frames are.
    pub(super) camera_files: Vec<(PathBuf, Vec<u8>)>,
    pub(super) frame_count: usize,
    pub(super) frames: Receiver<Receiver<Result<Finished>>>,
}

/// Something for a stage to do to a frame, and where the frame's result goes.
type Job<'a, T> = (Order<'a>, T, Sender<Result<Finished>>);

struct Stages<'a> {
    plan: &'a Plan<'a>,
    pool: &'a ThreadPool,
    /// Whether there are enough pictures for each thread to have its own.
    has_many_pictures: bool,
    /// Draws large pictures, one at a time and on every thread.
    shared_renderer: Mutex<Renderer>,
}

/// Runs the stages while `collect` takes their results. They stop early if it does.
pub(super) fn run<'a>(
    plan: &'a Plan,
    pool: &'a ThreadPool,
    collect: impl FnOnce(&Receiver<Announced<'a>>) -> Result<()>,
) -> Result<()> {
    let (threads, pictures) = (pool.current_num_threads(), plan.picture_count());
    let shared_renderer = Mutex::new(configured(Renderer::new(), plan));
    let stages = &Stages { plan, pool, has_many_pictures: pictures >= 2 * threads, shared_renderer };
    let models_ahead = (FRAMES_AHEAD_PER_THREAD * threads / plan.most_frames().max(1)).max(1);
    let is_over = &AtomicBool::new(false);
    thread::scope(|scope| {
        let (announce, announced) = bounded(models_ahead);
        let ((to_load, loads), (to_draw, draws), (to_encode, encodes)) = (bounded(1), bounded(1), bounded(1));
        let spawn = |work: Box<dyn FnOnce() + Send>| thread::Builder::new().spawn_scoped(scope, work).map(drop);
        for _ in 0..threads.min(plan.models.len()) {
            let (loads, to_draw) = (loads.clone(), to_draw.clone());
            spawn(Box::new(move || loads.iter().for_each(|(model, promise)| stages.load(model, promise, &to_draw))))?;
        }
        for _ in 0..threads.min(pictures) {
            let (draws, to_encode, encodes) = (draws.clone(), to_encode.clone(), encodes.clone());
            spawn(Box::new(move || stages.draw(&draws, &to_encode)))?;
            spawn(Box::new(move || stages.encode(&encodes)))?;
        }
        spawn(Box::new(move || {
            for model in plan.models.iter().take_while(|_| !is_over.load(Ordering::Relaxed)) {
                let (promise, result) = bounded(1);
                if announce.send((model, result)).is_err() || to_load.send((model, promise)).is_err() {
                    return;
                }
            }
        }))?;
        drop((loads, to_draw, draws, to_encode, encodes));
        let outcome = collect(&announced);
        // Dropping the promises that are left releases the loaders that wait to announce frames.
        is_over.store(true, Ordering::Relaxed);
        announced.iter().for_each(drop);
        outcome
    })
}

fn configured(mut renderer: Renderer, plan: &Plan) -> Renderer {
    renderer.set_simd(plan.arguments.simd.simd);
    renderer
}

// A result that cannot be sent is one that the collector has given up on, so such failures are passed over.
impl<'a> Stages<'a> {
    fn load(&self, model: &'a Planned, promise: Sender<Result<Started>>, to_draw: &Sender<Job<'a, Take>>) {
        let plan = self.plan;
        let order = |frame| {
            let (wants_picture, wants_geometry) = (plan.wants_picture(model, frame), plan.wants_geometry(model, frame));
            (wants_picture || wants_geometry).then_some(Order { model, frame, wants_picture, wants_geometry })
        };
        let orders: Vec<Order> = plan.own_frames(model).filter_map(order).collect();
        let (announce, frames) = bounded(orders.len().min(FRAMES_AHEAD_PER_THREAD * self.pool.current_num_threads()));
        let mut started = Started { warnings: Vec::new(), camera_files: Vec::new(), frame_count: orders.len(), frames };
        let mut subject = None;
        let outcome = self.pool.install(|| {
            if !orders.is_empty() || plan.wanted_camera_files(model).next().is_some() {
                let subject = subject.insert(Subject::load(plan, model)?);
                (started.warnings, started.camera_files) = (subject.warnings(), subject.camera_files(plan, model)?);
            }
            Ok(started)
        });
        promise.send(outcome).ok();
        drop(promise);
        let Some(mut subject) = subject else { return };
        for order in orders {
            let (promise, result) = bounded(1);
            if announce.send(result).is_err() || to_draw.send((order, subject.take(order.frame), promise)).is_err() {
                return;
            }
        }
    }

    fn draw(&self, jobs: &Receiver<Job<'a, Take>>, to_encode: &Sender<Job<'a, Result<Drawn>>>) {
        let mut own_renderer = configured(Renderer::single_threaded(), self.plan);
        for (order, take, promise) in jobs {
            let pixels = (take.shot.size * self.plan.arguments.supersample).as_u64vec2().element_product();
            let draw = |renderer: &mut Renderer| self.pool.install(|| order.draw(self.plan, take, renderer));
            let is_small = self.has_many_pictures && pixels <= SMALL_PICTURE_PIXELS;
            let drawn = if is_small { draw(&mut own_renderer) } else { draw(&mut self.shared_renderer.lock()) };
            to_encode.send((order, drawn, promise)).ok();
        }
    }

    fn encode(&self, jobs: &Receiver<Job<'a, Result<Drawn>>>) {
        for (order, drawn, promise) in jobs {
            promise.send(drawn.and_then(|drawn| self.pool.install(|| order.finish(self.plan, drawn)))).ok();
        }
    }
}
