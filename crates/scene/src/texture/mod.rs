//! Textures: their texels, and the mip levels that are built from those.

mod downsample;
mod level;
mod mip_chain;

pub use level::{MipLevel, TextureKind};
pub use mip_chain::{Texture, TextureError};
