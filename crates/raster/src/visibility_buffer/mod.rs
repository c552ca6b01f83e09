//! A camera's finished tile, compacted for shading.
//!
//! The samples' depths and ids stay in the rasterizer's cache. What goes to memory between the passes is a list of each
//! tile's visible primitives and their pixels: one primitive for a floor, and a few bytes a pixel for the densest mesh.

pub(crate) mod compaction;
pub(crate) mod depth_ranges;
mod leaders;
mod numbering;
pub(crate) mod visible_tile;
