//! The 16-lane vocabulary. One vector is a 4×4 block of pixels, or 16 vertices, triangles or boxes.
//!
//! A kernel is generic over a [`Simd`] token, so one body serves every instruction set, and [`dispatch!`] picks one at
//! run time. Two rules keep a kernel fast: a function that takes vectors is `#[inline(always)]` or `#[simd]`, and no
//! closure handles vectors. Code that breaks them is compiled for the baseline CPU, and silently runs ten times slower.
//! This crate forces inlining only in `optimized` builds, so that the others stay quick to compile.
//!
//! Two more rules keep a kernel's bytes the same everywhere. It uses only correctly rounded operations, never an
//! approximate reciprocal. And no NaN or out-of-range value reaches `min`, `max` or a conversion in a lane that counts.
//!
//! | module | what it holds |
//! | --- | --- |
//! | `basics`, `vector` | 16 floats, integers, truths or 3D vectors |
//! | `fixed`, `number` | 32 fractions of 16 bits, and formulas that serve both them and floats |
//! | `pairs` | two 16-bit integers in each lane |
//! | `powers` | logarithms and powers |
//! | `memory` | gathering records by index |
//! | `queue` | stream compaction |
//! | `instructions` | the few instructions that fearless_simd lacks |

mod basics;
mod fixed;
mod instructions;
mod memory;
mod number;
mod pairs;
mod powers;
mod queue;
mod vector;

pub use basics::*;
pub use fixed::{Fixed, FixedLanes};
pub use instructions::prefetch;
pub use memory::*;
pub use number::{Gain, Number, rounded};
pub use pairs::Pairs;
pub use powers::{exp2_of_product, log2};
pub use queue::LaneQueue;
pub use vector::{Vec3s, Vector3};

pub use crate::dispatch;
