//! Batches: any number of models and frames, from their files to pictures, animations, sheets and data sets.
//!
//! Describe a [`Job`] and [run](Job::run) it. It is first planned, so that a mistake is refused before anything is
//! written. Its pictures then flow through one pipeline, whether there is one of them or a million.

// | step | modules |
// | --- | --- |
// | what the caller says and hears | `job`, `events` |
// | what is read | `inputs`, `names`, `sharing` |
// | what is written | `targets`, `template` |
// | what is refused | `settings` |
// | who draws what | `plan`, `pipeline`, `gate` |
// | one model, and one frame | `model`, `frame`, `labels`, `bop` |
// | frames put together | `collect` |

mod bop;
mod collect;
mod events;
mod frame;
mod gate;
mod inputs;
mod job;
mod labels;
mod model;
mod names;
mod pipeline;
mod plan;
mod settings;
mod sharing;
mod targets;
mod template;

use events::Observer;
pub use events::{Event, Report};
pub use inputs::{Input, Inputs, PassedOver};
pub use job::{Format, IdsOf, Job, Outputs, Shard};
use plan::{Plan, PlannedModel};
use targets::Layout;

use crate::Error;

impl Job {
    /// Checks the job, draws it and writes its files. `observer` is called on this thread with each [`Event`], in the
    /// order of the inputs, and may stop the job by returning an error.
    ///
    /// A model that fails does not stop the others. Its [`Report`] has the cause, and the job ends with
    /// [`Error::ModelsFailed`].
    pub fn run(&self, mut observer: impl FnMut(Event) -> events::Reply) -> Result<(), Error> {
        let threads = self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        let pool = rastile_renderer::thread_pool(threads)?;
        pipeline::run(&pool.install(|| Plan::new(self))?, &pool, &mut observer)
    }
}
