//! Image files as textures, and the maps that are derived from them.

pub(crate) mod alpha;
mod dds;
mod decoding;
pub(crate) mod heights;
#[cfg(feature = "ktx2")]
mod ktx2;
mod sharing;
mod texels;
mod tiff;

use std::{path::Path, sync::Arc};

use rastile_scene::{Texture, TextureKind};
pub(crate) use sharing::{Image, SharedImages};
pub(crate) use texels::from_fn;
pub use texels::unit_texel;

use crate::Error;

/// Reads a PNG, JPEG, BMP, TGA, WebP, TIFF, DDS or KTX2 file. Its content says which, whatever its name.
pub fn load_texture(path: impl AsRef<Path>, kind: TextureKind) -> Result<Texture, Error> {
    SharedImages::default().texture(path.as_ref(), kind).map(Arc::unwrap_or_clone)
}
