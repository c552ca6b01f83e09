//! What the loaders of this process are doing, and how long each step has taken, for progress bars and profiles.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// A step of loading. Images are decoded while geometry is read and prepared, so the steps' times may overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// Reading and parsing a model's file.
    Read,
    /// Decoding an image.
    Decode,
    /// Mending geometry, finding its normals and cutting it into meshlets.
    Prepare,
}

/// The time for which at least one thread has been in a step.
#[derive(Clone, Copy)]
struct Clock {
    threads: usize,
    running_since: Option<Instant>,
    total: Duration,
}

static CLOCKS: Mutex<[Clock; 3]> = Mutex::new([Clock { threads: 0, running_since: None, total: Duration::ZERO }; 3]);

impl Step {
    /// The earliest step that some thread is in.
    pub fn current() -> Option<Self> {
        let clocks = CLOCKS.lock();
        [Self::Read, Self::Decode, Self::Prepare].into_iter().find(|&step| clocks[step as usize].threads > 0)
    }

    /// The wall time so far in which any thread was in this step, without a stretch that has not ended.
    pub fn time(self) -> Duration {
        CLOCKS.lock()[self as usize].total
    }

    pub(crate) fn begin(self) -> InStep {
        let clock = &mut CLOCKS.lock()[self as usize];
        clock.threads += 1;
        clock.running_since.get_or_insert_with(Instant::now);
        InStep(self)
    }
}

/// The step goes on until this is dropped.
#[must_use]
pub(crate) struct InStep(Step);

impl Drop for InStep {
    fn drop(&mut self) {
        let clock = &mut CLOCKS.lock()[self.0 as usize];
        clock.threads -= 1;
        if let Some(start) = clock.running_since.take_if(|_| clock.threads == 0) {
            clock.total += start.elapsed();
        }
    }
}
