//! The arithmetic that every stage of rastile shares.
//!
//! | module | what it holds |
//! | --- | --- |
//! | [`simd`] | the 16-lane vocabulary in which every kernel is written |
//! | [`grid`] | sub-pixels, samples, blocks and tiles |
//! | [`color`] | sRGB curves, exact and for kernels |
//! | [`View`] | the spaces between the world and the screen |
//! | [`Bounds`] | axis-aligned boxes |
//! | [`level`] | which instruction set the kernels run on |

mod bounds;
pub mod color;
pub mod grid;
mod length;
pub mod level;
pub mod simd;
mod view;

pub use bounds::Bounds;
pub use length::length;
pub use level::{SimdLevel, SimdLevelError};
pub use view::{Lens, View};
