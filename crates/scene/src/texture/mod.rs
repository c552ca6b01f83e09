//! Textures: their texels, and the mip levels that are built from those.
//!
//! | module | what it holds |
//! | --- | --- |
//! | `handle` | the `Texture` that users hold, and which of a material's textures are stored together |
//! | `image` | a texture's texels until it is first drawn |
//! | `mip_chain` | the layout that the sampler reads |
//! | `sampler` | reading one point, for fragment stages |
//! | `downsample`, `shuffle` | making the next level, and moving channels between layouts |

mod downsample;
mod handle;
mod image;
mod mip_chain;
mod sampler;
mod shuffle;

pub use handle::{StoredTexture, Texture, TextureKind};
pub use image::TextureError;
pub use mip_chain::MipChain;
pub use sampler::Sampler;
