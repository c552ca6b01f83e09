//! From shaded packets to the picture's bytes.

mod backdrop;
pub(crate) mod color_buffer;
pub(crate) mod colors;
pub(crate) mod finished_tiles;
pub(crate) mod tone;
