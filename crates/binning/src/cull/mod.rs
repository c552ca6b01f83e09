//! Dropping what cannot be seen, from whole objects down to single triangles.

mod band;
pub(crate) mod candidates;
pub(crate) mod front_to_back;
pub(crate) mod frustum;
pub(crate) mod hi_z;
pub(crate) mod triangles;
