//! Which samples of a 4×4 block a triangle covers, and its depth there (Pineda 1988).
//!
//! For one sample, this is `edges.iter().all(|edge| edge.at(sample) >= 0)`. The three edge functions are or-ed together,
//! which keeps the sign bit of any that is negative. That bit is then copied to the sample's depth. A negative depth loses
//! every depth test, so coverage needs no mask of its own.
//!
//! Micro-triangles do not come here, since binning has already found their samples.

pub(crate) mod block;
pub(crate) mod large;
pub(crate) mod small;
