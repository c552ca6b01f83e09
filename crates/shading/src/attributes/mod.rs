//! From a tile's visible primitives to their attributes at any pixel.

pub(crate) mod fit;
pub(crate) mod material_groups;
pub(crate) mod planes;
