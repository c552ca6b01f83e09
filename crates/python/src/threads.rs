//! The threads that work for Python.
//!
//! A forked process inherits its parent's pools, but none of their threads. So rayon's global pool is never used, and
//! every pool here belongs to the process that started it. None is ever dropped, since that would signal its threads.

use std::{
    cell::OnceCell,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use crossbeam::channel::{self, RecvTimeoutError};
use parking_lot::Mutex;
use pyo3::prelude::*;
use rastile::rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::{Failure, Outcome, guarded};

/// The pool of so many threads, or of rayon's default number.
pub(crate) fn pool(_attached: Python, threads: Option<usize>) -> Outcome<Arc<ThreadPool>> {
    /// A pool's process, and the number of threads that was asked for.
    type Key = (u32, Option<usize>);
    // It is locked only while the interpreter's lock is held, as that is by a thread which forks.
    static POOLS: Mutex<Vec<(Key, Arc<ThreadPool>)>> = Mutex::new(Vec::new());
    let (key, mut pools) = ((std::process::id(), threads), POOLS.lock());
    if let Some((_, pool)) = pools.iter().find(|(own, _)| *own == key) {
        return Ok(pool.clone());
    }
    let by_default = || ThreadPoolBuilder::new().build().map_err(rastile::Error::from);
    let pool = Arc::new(threads.map_or_else(by_default, rastile::thread_pool)?);
    pools.push((key, pool.clone()));
    Ok(pool)
}

/// Runs `work` on the default pool, without the interpreter's lock.
pub(crate) fn in_pool<T: Send>(py: Python, work: impl FnOnce() -> Outcome<T> + Send) -> PyResult<T> {
    let pool = pool(py, None)?;
    py.detach(|| guarded(|| pool.install(work)))
}

/// Makes the calling thread a pool of its own, so that whatever it asks of rayon runs right there.
pub(crate) fn keep_work_on_this_thread() {
    thread_local!(static OWN_POOL: OnceCell<Option<ThreadPool>> = const { OnceCell::new() });
    let adopt = || ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().ok();
    OWN_POOL.with(|pool| _ = pool.get_or_init(adopt));
}

/// Asks a long piece of work to stop.
#[derive(Default)]
pub(crate) struct Interruption(AtomicBool);

impl Interruption {
    /// Fails once a signal has raised an exception.
    pub(crate) fn check(&self) -> Outcome<()> {
        if self.0.load(Relaxed) { Err(Failure::value("interrupted")) } else { Ok(()) }
    }
}

/// Runs `work` on `pool`, while this thread answers signals such as Ctrl-C.
pub(crate) fn interruptibly(
    py: Python,
    pool: &ThreadPool,
    work: impl FnOnce(&Interruption) -> PyResult<()> + Send,
) -> PyResult<()> {
    const BETWEEN_LOOKS: Duration = Duration::from_millis(50);
    let interruption = &Interruption::default();
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, result) = channel::bounded(1);
            scope.spawn(move |_| _ = sender.send(work(interruption)));
            loop {
                match result.recv_timeout(BETWEEN_LOOKS) {
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| py.check_signals()).inspect_err(|_| interruption.0.store(true, Relaxed))?;
                    }
                    // Only a panic loses the result, and the scope passes that on.
                    result => return result.unwrap_or(Ok(())),
                }
            }
        })
    })
}
