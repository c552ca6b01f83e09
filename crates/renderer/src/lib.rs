//! One frame, from a scene to pixels.
//!
//! | module | what it holds |
//! | --- | --- |
//! | `renderer` | the threads, the settings, and the checks before a frame |
//! | `frame` | the phases of a frame, in order. Start here to read how rastile works |
//! | `supersampling` | drawing a larger picture and averaging it down |
//! | `arrays`, `instances` | a picture with its labels, and each object's boxes and mask |
//! | `batch` | many pictures, each on one thread |
//! | `image`, `output` | what a frame gives |
//! | [`profile`], `stopwatch`, `cpu_clock` | where its time went, and measuring that |
//! | `census` | what became of each primitive, and which one each pixel shows |

mod arrays;
mod batch;
mod census;
mod cpu_clock;
mod error;
mod frame;
mod image;
mod instances;
mod output;
pub mod profile;
mod renderer;
mod stopwatch;
mod supersampling;

pub use census::{Fate, FateCounts, FrameCensus};
pub use cpu_clock::thread_cpu_time;
pub use error::{Error, MAX_SUPERSAMPLING, MAX_THREADS};
pub use image::{Geometry, Image, LinearImage};
pub use instances::{Coverage, Instance, PixelBox};
pub use output::{Arrays, Element, ObjectLabel, Output, Request, Target};
pub use rastile_binning::MAX_STROKE_WIDTH;
pub use renderer::{Renderer, thread_pool};
