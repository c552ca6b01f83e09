//! From an image file's bytes to a texture, whose memory the decoder writes to.

use std::{io::Cursor, path::Path};

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};
use rastile_scene::{Texture, TextureKind, prepared::Pages};

use super::{dds, texels::claim_texels, tiff};
use crate::{Cause, activity::Step};

/// The ending of `name` gives the format if the bytes have no signature, as TGA's never do.
pub(super) fn decode(bytes: &[u8], name: Option<&Path>) -> Result<Texture, Cause> {
    let _step = Step::Decode.begin();
    #[cfg(feature = "ktx2")]
    if bytes.starts_with(super::ktx2::SIGNATURE) {
        return texture_of(super::ktx2::decode(bytes)?);
    }
    let named = name.and_then(|name| ImageFormat::from_path(name).ok());
    // A TGA file may begin like an icon, which is not read anyway.
    let guessed = image::guess_format(bytes).ok().filter(|&format| format != ImageFormat::Ico);
    let unknown = || Cause::invalid("not a PNG, JPEG, BMP, TGA, WebP, TIFF or DDS image");
    match guessed.or(named).ok_or_else(unknown)? {
        ImageFormat::Dds => texture_of(dds::decode(bytes)?),
        ImageFormat::Tiff => texture_of(tiff::decode(bytes)?),
        format => decode_as(bytes, format),
    }
}

fn texture_of(image: RgbaImage) -> Result<Texture, Cause> {
    Texture::from_bytes(image.width(), image.height(), image.into_raw(), TextureKind::Color).map_err(Cause::invalid)
}

fn decode_as(bytes: &[u8], format: ImageFormat) -> Result<Texture, Cause> {
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(Cause::invalid)?;
    let ((width, height), color_type) = (decoder.dimensions(), decoder.color_type());
    // Progressive JPEG keeps two more bytes for each sample, WebP a whole frame, and deep samples are converted.
    let is_plain = matches!(format, ImageFormat::Png | ImageFormat::Tga | ImageFormat::Bmp);
    let has_bytes = color_type.bytes_per_pixel() == color_type.channel_count();
    let copies = if is_plain && has_bytes { 1 } else { 3 };
    // What is made of the texels next, whether mip levels or another map, takes about as much as RGBA would.
    let _claim = claim_texels(width, height, copies * usize::from(color_type.bytes_per_pixel()) + 4)?;
    if !has_bytes {
        return texture_of(DynamicImage::from_decoder(decoder).map_err(Cause::invalid)?.into_rgba8());
    }
    let mut texels = Pages::zeroed(decoder.total_bytes() as usize);
    decoder.read_image(&mut texels).map_err(Cause::invalid)?;
    if format == ImageFormat::Tga && color_type.channel_count() == 4 {
        drop_unmeant_alpha(texels.as_chunks_mut().0, bytes);
    }
    texels.into_texture([width, height].into(), TextureKind::Color).map_err(Cause::invalid)
}

/// A 32-bit TGA file that counts no alpha bits has padding in their place. Some tools store a cut-out there all the
/// same, which shows in being mostly clear or solid, and not all clear.
fn drop_unmeant_alpha(texels: &mut [[u8; 4]], tga: &[u8]) {
    const DEPTH: usize = 16;
    const DESCRIPTOR: usize = 17;
    const ALPHA_BITS: u8 = 0x0f;
    if tga[DEPTH] == 32 && tga[DESCRIPTOR] & ALPHA_BITS == 0 {
        let [clear, solid] = [0, u8::MAX].map(|alpha| texels.iter().filter(|texel| texel[3] == alpha).count());
        if solid == 0 || clear + solid <= texels.len() / 2 {
            texels.iter_mut().for_each(|texel| texel[3] = u8::MAX);
        }
    }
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
