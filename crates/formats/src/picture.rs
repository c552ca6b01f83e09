//! Still pictures as the bytes of files. The bytes depend on nothing but the pixels.

use std::path::Path;

use glam::{U8Vec3, UVec2};
use image::{
    ExtendedColorType, ImageEncoder,
    codecs::{
        bmp::BmpEncoder,
        jpeg::JpegEncoder,
        png::{CompressionType, FilterType, PngEncoder},
    },
};
use rastile_math::color::{linear_to_srgb, srgb_to_linear};
use rastile_scene::prepared::Pages;

use crate::{Cause, Error, files};

/// High enough that sharp edges show no ringing.
const JPEG_QUALITY: u8 = 92;

/// A kind of picture file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PictureFormat {
    /// Lossless, with alpha if any pixel needs it.
    #[default]
    Png,
    /// Lossy, with no alpha: the picture is laid on white.
    Jpeg,
    /// Uncompressed, with alpha if any pixel needs it.
    Bmp,
}

impl PictureFormat {
    /// The format that a file's ending names. With no ending, as in `/dev/stdout`, it is PNG.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, Error> {
        match files::ending(path.as_ref()).as_str() {
            "png" | "" => Ok(Self::Png),
            "jpg" | "jpeg" => Ok(Self::Jpeg),
            "bmp" => Ok(Self::Bmp),
            _ => Err(Cause::invalid("a picture's name must end in .png, .jpg, .jpeg or .bmp").at(path.as_ref())),
        }
    }
}

/// The file for a picture of four sRGB bytes a pixel, top row first.
pub fn encode_picture(rgba: &[u8], size: UVec2, format: PictureFormat) -> Result<Vec<u8>, Error> {
    check_length(rgba.len(), &[size.y as usize, size.x as usize, 4])?;
    let pixels: &[[u8; 4]] = rgba.as_chunks().0;
    // A test that cannot stop early is vectorised.
    let is_opaque = pixels.iter().fold(u32::MAX, |all, &pixel| all & u32::from_le_bytes(pixel)) >> 24 == 0xff;
    if !is_opaque && format != PictureFormat::Jpeg {
        return encode(rgba, size, ExtendedColorType::Rgba8, format);
    }
    let rgb = if is_opaque {
        without_alpha(pixels)
    } else {
        Vec::from_iter(pixels.iter().map(|&pixel| on_white(pixel))).into_flattened().into()
    };
    encode(&rgb[..3 * pixels.len()], size, ExtendedColorType::Rgb8, format)
}

/// The red, green and blue of each pixel, and one spare byte. Each pixel is copied whole, over the last one's alpha.
fn without_alpha(pixels: &[[u8; 4]]) -> Pages<u8> {
    let mut rgb = Pages::zeroed(3 * pixels.len() + 1);
    let bytes = &mut rgb[..];
    pixels.iter().enumerate().for_each(|(number, pixel)| bytes[3 * number..][..4].copy_from_slice(pixel));
    rgb
}

/// A PNG file that has four channels even if every pixel is opaque.
pub fn encode_rgba_png(rgba: &[u8], size: UVec2) -> Result<Vec<u8>, Error> {
    check_length(rgba.len(), &[size.y as usize, size.x as usize, 4])?;
    encode(rgba, size, ExtendedColorType::Rgba8, PictureFormat::Png)
}

/// A pixel laid on white paper, in linear light.
fn on_white([red, green, blue, alpha]: [u8; 4]) -> [u8; 3] {
    const WHITE: f32 = u8::MAX as f32;
    match alpha {
        u8::MAX => [red, green, blue],
        0 => [u8::MAX; 3],
        _ => {
            let color = (U8Vec3::new(red, green, blue).as_vec3() / WHITE).map(srgb_to_linear);
            let cover = f32::from(alpha) / WHITE;
            ((color * cover + (1.0 - cover)).map(linear_to_srgb) * WHITE).round().as_u8vec3().to_array()
        }
    }
}

/// An 8-bit grey PNG file that is white at some pixels, each given as its row times the width plus its column.
pub fn encode_mask(pixels: &[u32], size: UVec2) -> Result<Vec<u8>, Error> {
    let mut levels = vec![0; size.x as usize * size.y as usize];
    pixels.iter().for_each(|&pixel| levels.get_mut(pixel as usize).into_iter().for_each(|level| *level = u8::MAX));
    encode(&levels, size, ExtendedColorType::L8, PictureFormat::Png)
}

/// A 16-bit grey PNG file, as depth cameras write them.
pub fn encode_depth_png16(depths: &[u16], size: UVec2) -> Result<Vec<u8>, Error> {
    check_length(depths.len(), &[size.y as usize, size.x as usize])?;
    encode(bytemuck::cast_slice(depths), size, ExtendedColorType::L16, PictureFormat::Png)
}

fn encode(bytes: &[u8], size: UVec2, layout: ExtendedColorType, format: PictureFormat) -> Result<Vec<u8>, Error> {
    let mut file = Vec::new();
    let [width, height] = size.to_array();
    let written = match format {
        // Thorough compression would take many times as long as drawing the picture did.
        PictureFormat::Png => PngEncoder::new_with_quality(&mut file, CompressionType::Fast, FilterType::Paeth)
            .write_image(bytes, width, height, layout),
        PictureFormat::Jpeg => {
            JpegEncoder::new_with_quality(&mut file, JPEG_QUALITY).write_image(bytes, width, height, layout)
        }
        PictureFormat::Bmp => BmpEncoder::new(&mut file).write_image(bytes, width, height, layout),
    };
    written.map_err(Cause::invalid)?;
    Ok(file)
}

/// Refuses `found` values for an array of any other size.
pub(crate) fn check_length(found: usize, shape: &[usize]) -> Result<(), Cause> {
    let expected = shape.iter().try_fold(1, |count: usize, &side| count.checked_mul(side));
    Cause::check(expected == Some(found), &format!("{found} values do not make an array of shape {shape:?}"))
}
