//! The arithmetic that every stage of rastile shares.
//!
//! | module | what it holds |
//! | --- | --- |
//! | [`simd`] | the 16-lane vocabulary in which every kernel is written |
//! | [`grid`] | sub-pixels, samples, blocks and tiles |
//! | [`color`] | sRGB curves, exact and for kernels |
//! | [`View`] | the spaces between the world and the screen |
//! | [`FloatImage`] | pictures of linear light, and filtering them |
//! | [`Bounds`] | axis-aligned boxes |
//! | [`level`] | which instruction set the kernels run on |

mod bounds;
pub mod color;
mod float_image;
pub mod grid;
mod length;
pub mod level;
pub mod simd;
mod view;

pub use bounds::Bounds;
pub use float_image::FloatImage;
pub use length::length;
pub use level::{SimdLevel, SimdLevelError};
pub use view::{Lens, View};
