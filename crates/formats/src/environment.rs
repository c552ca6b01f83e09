//! Panoramas of linear light as environments.

use std::{io::Cursor, path::Path};

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use rastile_scene::EnvironmentMap;

use crate::{Cause, Error, files, limits::MAX_SIDE, memory};

/// Reads an equirectangular Radiance (`.hdr`) or OpenEXR file, and prefilters it. Its content says which it is.
pub fn load_environment(path: impl AsRef<Path>) -> Result<EnvironmentMap, Error> {
    let path = path.as_ref();
    files::read(path).map_err(Cause::from).and_then(|bytes| decode(&bytes)).map_err(|cause| cause.at(path))
}

fn decode(bytes: &[u8]) -> Result<EnvironmentMap, Cause> {
    /// The decoder's floats, and a copy without alpha.
    const TEXEL_BYTES: usize = 28;
    // Radiance files begin with `#?` and the name of whatever program wrote them.
    let is_radiance = bytes.starts_with(b"#?");
    let is_known = is_radiance || image::guess_format(bytes).ok() == Some(ImageFormat::OpenExr);
    Cause::check(is_known, "an environment must be a Radiance (.hdr) or OpenEXR (.exr) picture")?;
    let decoder: Box<dyn ImageDecoder> = if is_radiance {
        Box::new(image::codecs::hdr::HdrDecoder::new_nonstrict(bytes).map_err(Cause::invalid)?)
    } else {
        Box::new(
            ImageReader::with_format(Cursor::new(bytes), ImageFormat::OpenExr)
                .into_decoder()
                .map_err(Cause::invalid)?,
        )
    };
    let (width, height) = decoder.dimensions();
    Cause::check_limit(width.max(height) as usize, MAX_SIDE as usize, "texels a side")?;
    let _claim = memory::claim(width as usize * height as usize * TEXEL_BYTES, "the environment")?;
    let texels = DynamicImage::from_decoder(decoder).map_err(Cause::invalid)?.into_rgb32f();
    EnvironmentMap::from_equirectangular(width, height, texels.as_chunks().0).map_err(Cause::invalid)
}
