//! The three uses of shading.

mod alpha_test;
mod color;
pub(crate) mod geometry;
