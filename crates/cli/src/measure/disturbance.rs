//! Whether other programs took the CPU while some frames were timed.
//!
//! One thread is never idle, so its CPU time must equal the wall time. Several wait for each other, so theirs says
//! nothing. Instead, each thread is kept busy for a moment after the frames, and notes when it was not running.

use std::time::{Duration, Instant};

use rastile::rayon;
use rastile_renderer::thread_cpu_time;

use crate::options::available_threads;

/// Frames count as undisturbed if their threads had at least this share of the time that they could have had.
const QUIET_SHARE: f64 = 0.9;
/// Several of the slices in which a system shares out a core.
const PROBE_TIME: Duration = Duration::from_millis(20);
/// A thread that reads the clock in a loop was not running in a gap as long as this.
const GAP: Duration = Duration::from_micros(200);

/// The clocks at the start of some frames. It must stay on one thread of the pool that draws them.
pub(super) struct Watch {
    wall: Instant,
    cpu: Option<Duration>,
}

impl Watch {
    pub(super) fn start() -> Self {
        Self { wall: Instant::now(), cpu: thread_cpu_time() }
    }

    /// Whether the frames since the start were disturbed.
    pub(super) fn finish(self) -> bool {
        let used = thread_cpu_time().zip(self.cpu).filter(|_| rayon::current_num_threads() == 1);
        used.map_or_else(probe, |(now, then)| (now - then).div_duration_f64(self.wall.elapsed())) < QUIET_SHARE
    }
}

/// The share of a moment for which the pool's threads get the CPU. No more are tried than the machine can run at once.
fn probe() -> f64 {
    let count = rayon::current_num_threads().min(available_threads());
    let end = Instant::now() + PROBE_TIME;
    let spin = |thread: rayon::BroadcastContext| {
        let (mut running, mut last) = (Duration::ZERO, Instant::now());
        while thread.index() < count && last < end {
            let now = Instant::now();
            running += Some(now - last).filter(|&step| step < GAP).unwrap_or_default();
            last = now;
        }
        running
    };
    rayon::broadcast(spin).into_iter().sum::<Duration>().div_duration_f64(PROBE_TIME * count as u32)
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_thread_that_did_not_run_was_disturbed() {
        let asleep = || {
            let watch = Watch::start();
            std::thread::sleep(Duration::from_millis(50));
            watch.finish()
        };
        assert!(rastile::thread_pool(1).unwrap().install(asleep));
    }
}
