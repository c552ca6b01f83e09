//! From a tile's bins to its depth and visibility, for cameras and lights alike.
//!
//! Nothing is shaded here. Each sample keeps a nearness and the key of its primitive, so a hidden surface costs a
//! comparison and no more. The greater (nearness, key) wins, which makes the result independent of drawing order.
//!
//! | step | module |
//! | --- | --- |
//! | the tiles' samples, and the depth test | `tiles` |
//! | which samples a triangle covers | `coverage` |
//! | asking shading about holes | `holes` |
//! | sorting transparent surfaces at each sample | `glass` |
//! | a camera's tile to a list of what is visible | `listing`, `numbering`, `visibility` |
//! | the depths that it shows | `slabs` |
//! | a light's tile to 16-bit texels | `shadow_map` |

mod coverage;
mod glass;
mod holes;
mod listing;
mod numbering;
mod rasterizer;
mod readers;
mod shadow_map;
mod slabs;
mod tiles;
mod visibility;

pub use holes::{AlphaTest, Probe};
pub use rasterizer::{RasterCounts, Rasterizer};
pub use readers::Readers;
pub use shadow_map::{SHADOW_NEAR_OVER_FAR, ShadowLevels, ShadowMap, ShadowTile};
pub use slabs::{Slab, Slabs};
pub use visibility::{Layer, LoosePixel, VisibleTile, WholeBlock};
