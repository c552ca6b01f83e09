//! One frame, from a scene to pixels.
//!
//! | module | what it holds |
//! | --- | --- |
//! | `renderer` | the threads, the settings, and the checks before a frame |
//! | `frame` | the phases of a frame, in order. Start here to read how rastile works |
//! | `supersampling` | drawing a larger picture and averaging it down |
//! | `image` | what a frame gives |
//! | [`profile`] | where its time went |

mod error;
mod frame;
mod image;
pub mod profile;
mod renderer;
mod supersampling;

pub use error::{Error, MAX_SUPERSAMPLING};
pub use image::{Geometry, Image};
pub use rastile_binning::MAX_STROKE_WIDTH;
pub use renderer::{MAX_THREADS, Renderer, thread_pool};
