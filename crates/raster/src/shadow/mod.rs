//! A light's finished tile as texels of a shadow map, and what decides how little of it must be drawn.

pub(crate) mod map;
pub(crate) mod receivers;
