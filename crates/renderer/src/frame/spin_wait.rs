//! Keeping threads awake over a frame's short pauses.
//!
//! Rayon puts an idle thread to sleep sooner than a phase's last task ends or the next phase is planned. Waking it takes
//! longer than either, and on a crowded virtual machine milliseconds. So threads wait a little first. No result depends
//! on it, and every wait ends by the clock.

use std::{
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use rayon::Yield;

/// Longer than most tasks.
const FOR_THE_OTHERS: Duration = Duration::from_micros(1000);
/// Longer than most planning.
const FOR_THE_NEXT_PHASE: Duration = Duration::from_micros(200);

/// Counts the threads that are at work in one phase.
#[derive(Default)]
pub(super) struct SpinWait(AtomicUsize);

impl SpinWait {
    /// Does a thread's share of the phase, and then waits a little for the others.
    pub(super) fn work_then_wait(&self, work: impl FnOnce()) {
        self.0.fetch_add(1, Relaxed);
        work();
        self.0.fetch_sub(1, Relaxed);
        let deadline = Instant::now() + FOR_THE_OTHERS;
        while self.0.load(Relaxed) > 0 && Instant::now() < deadline {
            thread::yield_now();
        }
    }

    /// Has `helpers` of the current pool's threads look for more work for a little while.
    pub(super) fn await_next_phase(helpers: usize) {
        let deadline = Instant::now() + FOR_THE_NEXT_PHASE;
        let planner = rayon::current_thread_index();
        for _ in 0..helpers {
            rayon::spawn(move || {
                let is_helper = rayon::current_thread_index() != planner;
                while is_helper && Instant::now() < deadline && rayon::yield_now() == Some(Yield::Idle) {
                    thread::yield_now();
                }
            });
        }
    }
}
