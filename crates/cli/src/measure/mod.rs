//! What `bench` and `profile` share.
//!
//! | module | what it holds |
//! | --- | --- |
//! | `subject` | the built-in suite, and a scene that is ready to be measured |
//! | `timing` | the timed loop |
//! | `split` | many frames' profiles, summed |
//! | `machine` | the CPU, its threads and the memory in use |
//! | `outputs` | the checks on the files that a run will write |
//! | `text`, `chart` | tables, numbers and SVG plots |

pub(crate) mod chart;
pub(crate) mod machine;
pub(crate) mod outputs;
pub(crate) mod split;
pub(crate) mod subject;
pub(crate) mod text;
pub(crate) mod timing;
