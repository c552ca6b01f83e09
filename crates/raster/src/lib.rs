//! From a tile's bins to its depth and visibility, for cameras and lights alike.
//!
//! Nothing is shaded here. Each sample keeps a depth and the id of its primitive, which makes a *visibility buffer*
//! (Burns and Hunt 2013), so a hidden surface costs a comparison and no more. Depth is reversed-Z, and the greater
//! (depth, id) wins. The result is therefore the same in any order of drawing.
//!
//! | step | module |
//! | --- | --- |
//! | which samples a triangle covers | `coverage` |
//! | the depth test, and the tiles that it writes | `depth_test`, `tiles` |
//! | the alpha test | `alpha_test` |
//! | order-independent transparency | `transparency` |
//! | a camera's tile to a compact list of what is visible | `visibility_buffer` |
//! | a light's tile to 16-bit texels | `shadow` |
//! | the loop that runs those steps | `rasterizer` |

mod alpha_test;
mod coverage;
mod depth_test;
mod rasterizer;
mod shadow;
mod tiles;
mod transparency;
mod visibility_buffer;

pub use alpha_test::{AlphaQuery, AlphaTest};
pub use rasterizer::{RasterCounts, Rasterizer};
pub use shadow::{
    map::{SHADOW_NEAR_OVER_FAR, ShadowDepth, ShadowMap, ShadowTileRange, StripRow},
    receivers::ShadowReceivers,
};
pub use visibility_buffer::{
    depth_ranges::{DepthRange, DepthRanges},
    visible_tile::{FullBlock, Layer, PixelFragment, VisibleTile},
};
