//! The light that arrives at a surface, and how much of it goes on to the eye.
//!
//! | module | what it holds |
//! | --- | --- |
//! | `lights`, `view_light` | a frame's lights, in view space |
//! | `surroundings` | the environment and the ambient light |
//! | `local` | the lights as one batch sees them, and whether 16 bits are precise enough for it |
//! | `accumulate` | the sum of the lights, written once for floats and for 16 bits |
//! | `precision`, `specular` | the steps that differ between those two |
//! | `per_block` | flat surfaces, lit once for each block where that is within a level |
//! | `gouraud` | light that was found at the vertices |
//! | `eye_dome` | the relief of clouds that have no normals |

pub(crate) mod accumulate;
pub(crate) mod eye_dome;
pub(crate) mod gouraud;
pub(crate) mod lights;
pub(crate) mod local;
mod per_block;
pub(crate) mod precision;
pub(crate) mod specular;
pub(crate) mod surroundings;
pub(crate) mod view_light;
