//! One frame in Chrome's Trace Event Format, which Perfetto reads too.
//!
//! A task goes back and forth between stages in every batch of meshlets or tile, so its slice is named for its phase, and has each
//! stage's time among its arguments.

use std::time::Duration;

use anyhow::Result;
use rastile::profile::{Profile, Stage};
use serde_json::{Map, Value, json};

use crate::measure::SceneStats;

const PROCESS: u32 = 1;

pub(super) fn json(profile: &Profile, stats: &SceneStats, frame: u32) -> Result<Vec<u8>> {
    let naming = |kind: &str, thread: usize, name: String| json!({ "ph": "M", "name": kind, "pid": PROCESS, "tid": lane(thread), "args": { "name": name } });
    let mut events = vec![naming("process_name", 0, format!("{}, frame {frame}", stats.scene))];
    events.extend((0..profile.threads).map(|thread| naming("thread_name", thread, format!("thread {thread}"))));
    for phase in &profile.phases {
        events.extend(phase.tasks.iter().map(|task| {
            let stages = Stage::ALL.into_iter().filter(|&stage| !task.stages[stage].is_zero());
            let time_of = |stage: Stage| (format!("{}_us", stage.name()), microseconds(task.stages[stage]).into());
            json!({
                "ph": "X",
                "name": phase.kind.name(),
                "pid": PROCESS,
                "tid": lane(task.thread),
                "ts": microseconds(task.start),
                "dur": microseconds(task.stages.total()),
                "args": stages.map(time_of).collect::<Map<String, Value>>(),
            })
        }));
    }
    Ok(serde_json::to_vec(&json!({ "traceEvents": events, "displayTimeUnit": "ms" }))?)
}

/// Viewers take thread 0 for the system's idle task.
fn lane(thread: usize) -> usize {
    thread + 1
}

fn microseconds(time: Duration) -> f64 {
    time.div_duration_f64(Duration::from_micros(1))
}
