//! Texture sampling, in 16 bits, on texels as they are stored.
//!
//! | step | module |
//! | --- | --- |
//! | texture coordinates, and the level of detail | `lod` |
//! | coordinates to texel addresses and weights: once for each block, or for each pixel | `plan_blocks`, `plan_pixels`, `taps` |
//! | loading and weighing the texels | `filter`, `nearest` |
//! | several probes along a slanting pixel | `anisotropy` |
//! | those steps in order | `sampler` |

mod anisotropy;
mod filter;
mod lod;
mod nearest;
mod plan_blocks;
mod plan_pixels;
pub(crate) mod sampler;
pub(crate) mod settings;
mod taps;
