//! Taking the system's interruptions out of a wall time, which leaves CPU time.
//!
//! The wall clock is quick to read, and a thread's CPU clock takes a system call. So the second is read only after an
//! interval that is long enough to have held an interruption.

use std::{
    thread::{self, ThreadId},
    time::{Duration, Instant},
};

/// Switching to another thread and back takes about this long at the least, if that thread does any work.
const SHORTEST_INTERRUPTION: Duration = Duration::from_micros(100);

/// The CPU time that the calling thread has used, where the system counts it finely. Windows does not.
pub fn thread_cpu_time() -> Option<Duration> {
    #[cfg(unix)]
    return cpu_time::ThreadTime::try_now().ok().map(|time| time.as_duration());
    #[cfg(not(unix))]
    None
}

/// Measures one thread's CPU time, lap after lap.
pub(crate) struct CpuClock {
    thread: ThreadId,
    /// The two clocks as they were last read together.
    cpu: Option<Duration>,
    wall: Instant,
    lap_start: Instant,
}

impl CpuClock {
    /// The system often switches threads just as the CPU clock is read, so the first lap begins only after that.
    pub(crate) fn start() -> Self {
        let (cpu, wall) = (thread_cpu_time(), Instant::now());
        Self { thread: thread::current().id(), cpu, wall, lap_start: wall }
    }

    /// Ends a lap, and returns its CPU time.
    #[inline]
    pub(crate) fn lap(&mut self) -> Duration {
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.lap_start, now);
        if elapsed < SHORTEST_INTERRUPTION { elapsed } else { elapsed.saturating_sub(self.time_lost()) }
    }

    /// The time in which the thread did not run, from the last reading to the end of the last lap.
    fn time_lost(&mut self) -> Duration {
        let last = std::mem::replace(self, Self::start());
        // A clock that has not moved is too coarse to tell.
        let used = self.cpu.zip(last.cpu).filter(|(now, then)| now > then && self.thread == last.thread);
        used.map_or(Duration::ZERO, |(now, then)| (last.lap_start - last.wall).saturating_sub(now - then))
    }
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_asleep_is_left_out() {
        const NAP: Duration = Duration::from_millis(200);
        let (start, mut clock) = (Instant::now(), CpuClock::start());
        thread::sleep(NAP);
        assert!(clock.lap() + NAP / 2 < start.elapsed());
    }
}
