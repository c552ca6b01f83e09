//! Texture sampling.

mod lod;
pub(crate) mod sampler;
