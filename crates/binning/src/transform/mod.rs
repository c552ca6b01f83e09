//! From positions in a mesh to vertices on the screen.

pub(crate) mod clip;
pub(crate) mod strokes;
pub(crate) mod vertices;
