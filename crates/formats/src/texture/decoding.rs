//! From an image file's bytes to RGBA texels.

use std::{io::Cursor, path::Path};

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage, buffer::ConvertBuffer};

use super::{dds, texels::claim_texels, tiff};
use crate::Cause;

/// The ending of `name` gives the format if the bytes have no signature, as TGA's never do.
pub(super) fn decode(bytes: &[u8], name: Option<&Path>) -> Result<RgbaImage, Cause> {
    #[cfg(feature = "ktx2")]
    if bytes.starts_with(super::ktx2::SIGNATURE) {
        return super::ktx2::decode(bytes);
    }
    let named = name.and_then(|name| ImageFormat::from_path(name).ok());
    // A TGA file may begin like an icon, which is not read anyway.
    let guessed = image::guess_format(bytes).ok().filter(|&format| format != ImageFormat::Ico);
    let unknown = || Cause::invalid("not a PNG, JPEG, BMP, TGA, WebP, TIFF or DDS image");
    match guessed.or(named).ok_or_else(unknown)? {
        ImageFormat::Dds => dds::decode(bytes),
        ImageFormat::Tiff => tiff::decode(bytes),
        ImageFormat::Tga => decode_as(bytes, ImageFormat::Tga).map(|image| without_unmeant_alpha(image, bytes)),
        format => decode_as(bytes, format),
    }
}

fn decode_as(bytes: &[u8], format: ImageFormat) -> Result<RgbaImage, Cause> {
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(Cause::invalid)?;
    let (width, height) = decoder.dimensions();
    let _claim = claim_texels(width, height)?;
    // `convert` is generic, so unlike `into_rgba8` it is optimised with this crate.
    Ok(match DynamicImage::from_decoder(decoder).map_err(Cause::invalid)? {
        DynamicImage::ImageRgb8(image) => image.convert(),
        other => other.into_rgba8(),
    })
}

/// A 32-bit TGA file that counts no alpha bits has padding in their place. Some tools store a cut-out there all the
/// same, which shows in being mostly clear or solid, and not all clear.
fn without_unmeant_alpha(mut image: RgbaImage, tga: &[u8]) -> RgbaImage {
    const DEPTH: usize = 16;
    const DESCRIPTOR: usize = 17;
    const ALPHA_BITS: u8 = 0x0f;
    if tga[DEPTH] == 32 && tga[DESCRIPTOR] & ALPHA_BITS == 0 {
        let [clear, solid] = [0, u8::MAX].map(|alpha| image.pixels().filter(|texel| texel[3] == alpha).count());
        if solid == 0 || clear + solid <= image.pixels().len() / 2 {
            image.pixels_mut().for_each(|texel| texel[3] = u8::MAX);
        }
    }
    image
}

/// Whether the bytes are a JPEG file that lacks its end. Its decoder fills the rest with grey, and does not say so.
pub(super) fn is_cut_jpeg(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    let [0xff, 0xd8, ref segments @ ..] = *bytes else { return false };
    // The segments before the scan are passed by their lengths, since one may hold a thumbnail with an end of its own.
    let mut rest = segments;
    while let [0xff, marker, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        let length = if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        rest = rest.get(length..).unwrap_or_default();
    }
    memchr::memmem::rfind(rest, &END_OF_IMAGE).is_none()
}
