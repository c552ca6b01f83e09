//! `rastile render`: pictures without a screen.
//!
//! A run is first planned, so that a mistake is refused before anything is written. Its pictures then flow through
//! one pipeline, whether there is one of them or a million.
//!
//! | step | modules |
//! | --- | --- |
//! | what is read | [`inputs`], [`names`], [`camera_files`] |
//! | what is written | [`outputs`], [`template`], [`guard`] |
//! | who draws what | [`plan`], [`shard`], [`pipeline`] |
//! | where the camera goes | [`sequence`], [`orbits`], [`pinhole`] |
//! | one model | [`subject`], [`normalize`] |
//! | one frame | [`frame`], [`maps`] |
//! | frames put together | [`collect`], [`animation`], [`sheet`], [`report`] |

mod animation;
mod arguments;
mod camera_files;
mod collect;
mod frame;
mod guard;
mod inputs;
mod maps;
mod names;
mod normalize;
mod orbits;
mod outputs;
mod pinhole;
mod pipeline;
mod plan;
mod report;
mod sequence;
mod shard;
mod sheet;
mod subject;
mod template;

use anyhow::Result;
pub(crate) use arguments::Arguments;
use plan::Plan;
use report::Report;

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let pool = arguments.threads.pool()?;
    let mut plan = Plan::new(arguments)?;
    guard::check_plan(&plan, &pool)?;
    plan.keep_own_share();
    let mut report = Report::new(&plan)?;
    pipeline::run(&plan, &pool, |models| collect::run(&plan, models, &mut report))?;
    report.finish()
}
