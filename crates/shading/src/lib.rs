//! From one tile's visible samples to colour.
//!
//! Only what is visible is shaded, and only visible primitives have their attributes set up. A tile's pixels are
//! grouped by material and packed 16 to a *packet*. Each stage is then one short loop over a *batch* of packets: what
//! a material needs is decided outside the loops, and the CPU overlaps one packet's square roots with the next's.
//!
//! | step | module |
//! | --- | --- |
//! | what a material needs | `recipe` |
//! | visible primitives by material | `surfaces` |
//! | vertices to attribute planes | `primitives`, `planes` |
//! | pixels to packets, and the order of the stages | `targets`, `batch`, `stages` |
//! | texture filtering | `sampler` |
//! | lights | `lights`, `lighting` |
//! | shadows | `shadow` |
//! | users' fragment stages | `custom` |
//! | light times the surface's colours | `combine` |
//! | blending, resolving and encoding | `canvas` |
//! | writing finished tiles | `strip` |
//! | the three uses: colour, holes, and depth with ids and normals | `color`, `holes`, `geometry` |

mod batch;
mod canvas;
mod color;
mod combine;
mod custom;
mod geometry;
mod holes;
mod lighting;
mod lights;
mod planes;
mod primitives;
mod recipe;
mod sampler;
mod shader;
mod shadow;
mod stages;
mod strip;
mod surfaces;
mod targets;

pub use canvas::ChannelOrder;
pub use geometry::SurfacePoint;
pub use lights::Lights;
pub use shader::{ShadingCounts, ShadingMemory, TileShader};
pub use shadow::{LightShadow, ShadowFace};
