//! Still pictures as the bytes of files. The bytes depend on nothing but the pixels.

use std::{io::Cursor, path::Path};

use glam::{U8Vec3, UVec2};
use image::{
    ExtendedColorType, ImageEncoder,
    codecs::{
        bmp::BmpEncoder,
        jpeg::JpegEncoder,
        openexr::OpenExrEncoder,
        png::{CompressionType, FilterType, PngEncoder},
        webp::WebPEncoder,
    },
};
use rastile_math::color::{linear_to_srgb, srgb_to_linear};
use rastile_scene::prepared::Pages;

use crate::{Cause, Error, encode_npy, files, npy::check_length};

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
    /// Lossless, with alpha if any pixel needs it. It is smaller than PNG.
    WebP,
    /// OpenEXR: linear light as 32-bit floats, premultiplied by alpha.
    Exr,
    /// The same floats as a NumPy array of shape (height, width, 4).
    Npy,
}

impl PictureFormat {
    /// The format that a file's ending names. With no ending, as in `/dev/stdout`, it is PNG.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, Error> {
        match files::ending(path.as_ref()).as_str() {
            "png" | "" => Ok(Self::Png),
            "jpg" | "jpeg" => Ok(Self::Jpeg),
            "bmp" => Ok(Self::Bmp),
            "webp" => Ok(Self::WebP),
            "exr" => Ok(Self::Exr),
            "npy" => Ok(Self::Npy),
            _ => Err(Cause::invalid("a picture's name must end in .png, .jpg, .jpeg, .bmp, .webp, .exr or .npy")
                .at(path.as_ref())),
        }
    }

    /// Whether it holds linear light, for [`encode_linear`], and not sRGB bytes.
    pub fn is_linear(self) -> bool {
        matches!(self, Self::Exr | Self::Npy)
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

/// The file for a picture of linear light, top row first, in a format that [is linear](PictureFormat::is_linear).
pub fn encode_linear(pixels: &[[f32; 4]], size: UVec2, format: PictureFormat) -> Result<Vec<u8>, Error> {
    let shape = [size.y as usize, size.x as usize, 4];
    check_length(pixels.as_flattened().len(), &shape)?;
    Cause::check(format.is_linear(), "the name for linear light must end in .exr or .npy")?;
    if format == PictureFormat::Npy {
        return encode_npy(pixels.as_flattened(), &shape);
    }
    let mut file = Cursor::new(Vec::new());
    let encoder = OpenExrEncoder::new(&mut file);
    encoder
        .write_image(bytemuck::cast_slice(pixels), size.x, size.y, ExtendedColorType::Rgba32F)
        .map_err(Cause::invalid)?;
    Ok(file.into_inner())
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
        PictureFormat::WebP => WebPEncoder::new_lossless(&mut file).write_image(bytes, width, height, layout),
        PictureFormat::Exr | PictureFormat::Npy => {
            return Err(Cause::invalid(".exr and .npy are for linear light, and this picture has 8-bit colours").into());
        }
    };
    written.map_err(Cause::invalid)?;
    Ok(file)
}
