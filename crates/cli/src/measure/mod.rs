//! What `bench` and `profile` share.
//!
//! | module | what it holds |
//! | --- | --- |
//! | `suite` | the built-in scenes |
//! | `workload` | a scene that is ready to be measured, and the timed loop |
//! | `timing` | how long a run goes on, and the statistics of its frames |
//! | `disturbance` | whether other programs took the CPU meanwhile |
//! | `split` | many frames' profiles, summed |
//! | `machine` | the CPU, its threads and the memory in use |
//! | `text`, `chart` | tables, numbers and SVG plots |

pub(crate) mod chart;
mod disturbance;
mod machine;
mod split;
pub(crate) mod suite;
pub(crate) mod text;
mod timing;
mod workload;

pub(crate) use machine::{Machine, resident_bytes};
pub(crate) use split::{ByStage, IDLE, Keyed, Split};
pub(crate) use timing::{BUSY_NOTE, FrameTimes};
pub(crate) use workload::{MeasureOptions, SceneStats, Workload};
