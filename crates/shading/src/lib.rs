//! From one tile's visible samples to colour: deferred shading from a visibility buffer.
//!
//! Only what is visible is shaded, and only visible primitives have their attributes set up. A tile's pixels are
//! grouped by material and packed 16 to a *packet*. Each stage is then one short loop over a *batch* of packets: what
//! a material needs is decided outside the loops, and the CPU overlaps one packet's square roots with the next's.
//!
//! Geometry is found in floats. Texels, light and colour are 16-bit fractions, of which a vector holds a *pair* of packets.
//! Their formulas are generic over the number, and run in floats for a batch whose error in 16 bits cannot be bounded.
//!
//! | step | module |
//! | --- | --- |
//! | what a material needs | `state` |
//! | visible primitives by material, and their attributes as planes | `attributes` |
//! | pixels to packets | `packet`, `group_pixels` |
//! | the order of the stages, and what they share | `pipeline`, `context` |
//! | positions and normals | `surface` |
//! | texture filtering | `texture` |
//! | shadow maps | `shadow` |
//! | lights | `lighting` |
//! | physical materials, and the environment on any material | `physical` |
//! | ambient occlusion, and what lies behind glass | `screen` |
//! | light times the surface's colours, or a user's fragment stage | `combine`, `custom_shader` |
//! | tone mapping, blending, the MSAA resolve, and encoding | `output` |
//! | the three uses: colour, the alpha test, and depth with ids and normals | `tile_shader`, `passes` |

mod attributes;
mod combine;
mod context;
mod custom_shader;
mod group_pixels;
mod lighting;
mod output;
mod packet;
mod passes;
mod physical;
mod pipeline;
mod screen;
mod shadow;
mod state;
mod surface;
mod texture;
mod tile_shader;

pub use lighting::lights::Lights;
pub use output::color_buffer::ChannelOrder;
pub use passes::geometry::{SurfacePoints, place_of};
pub use screen::{
    behind_glass::BehindGlass, depth_image::DepthImage, horizons::DistanceGrid, occlusion::OcclusionImage,
};
pub use shadow::{
    cascades::{Cascade, Slice, automatic_size},
    face::{ShadowBias, ShadowFace},
    light_shadow::LightShadow,
    views::shadow_views,
};
pub use tile_shader::{ShadingCounts, ShadingMemory, TileShader};
