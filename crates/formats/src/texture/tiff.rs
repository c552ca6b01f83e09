//! TIFF images. The image crate refuses those that hold JPEG tiles, which is how photogrammetry tools save large ones.

use std::io::Cursor;

use glam::{Mat3, U8Vec3, Vec3};
use image::{Rgba, RgbaImage};
use tiff::{
    ColorType,
    decoder::{Decoder, DecodingResult, Limits},
};

use super::texels::{claim_texels, unit_texel};
use crate::Cause;

pub(super) fn decode(bytes: &[u8]) -> Result<RgbaImage, Cause> {
    let mut limits = Limits::default();
    // The size is checked below, and no strip is longer than its file.
    limits.decoding_buffer_size = usize::MAX;
    limits.intermediate_buffer_size = limits.intermediate_buffer_size.max(bytes.len());
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(Cause::invalid)?;
    let (width, height) = decoder.dimensions().map_err(Cause::invalid)?;
    let _claim = claim_texels(width, height, 12)?;
    let color_type = decoder.colortype().map_err(Cause::invalid)?;
    let unsupported = || Cause::Unsupported(format!("a TIFF image of the type {color_type:?}"));
    let to_rgba =
        converter(color_type).filter(|_| matches!(color_type.bit_depth(), 8 | 16 | 32)).ok_or_else(unsupported)?;

    let mut samples = DecodingResult::U8(Vec::new());
    let layout = decoder.with_limits(limits).read_image_to_buffer(&mut samples).map_err(Cause::invalid)?;
    let levels: Vec<u8> = match samples {
        DecodingResult::U8(levels) => levels,
        DecodingResult::U16(words) => words.into_iter().map(|word| ((u32::from(word) + 128) / 257) as u8).collect(),
        DecodingResult::F32(values) => values.into_iter().map(|value| (value * 255.0 + 0.5) as u8).collect(),
        _ => return Err(unsupported()),
    };
    let channels = usize::from(color_type.num_samples());
    let texel_count = width as usize * height as usize;
    Cause::check(levels.len() >= channels * texel_count, "the image lacks some of its samples")?;
    let [texel_stride, channel_stride] = if layout.planes > 1 { [1, texel_count] } else { [channels, 1] };
    Ok(RgbaImage::from_fn(width, height, |x, y| {
        let first = (y as usize * width as usize + x as usize) * texel_stride;
        let level = |channel| if channel < channels { levels[first + channel * channel_stride] } else { u8::MAX };
        Rgba(to_rgba(std::array::from_fn(level)))
    }))
}

/// What turns a texel's samples, followed by 255s, into RGBA.
fn converter(color_type: ColorType) -> Option<fn([u8; 4]) -> [u8; 4]> {
    /// JPEG's matrix (ITU-T T.871), by columns.
    const RGB_FROM_YCBCR: Mat3 =
        Mat3::from_cols(Vec3::ONE, Vec3::new(0.0, -0.344_136, 1.772), Vec3::new(1.402, -0.714_136, 0.0));
    fn values([first, second, third, _]: [u8; 4]) -> Vec3 {
        U8Vec3::new(first, second, third).as_vec3() / 255.0
    }
    Some(match color_type {
        ColorType::RGB(_) | ColorType::RGBA(_) => |texel| texel,
        ColorType::Gray(_) | ColorType::GrayA(_) | ColorType::Multiband { num_samples: 2, .. } => {
            |[grey, alpha, ..]| [grey, grey, grey, alpha]
        }
        ColorType::CMYK(_) => |inks| unit_texel((1.0 - values(inks)) * (1.0 - f32::from(inks[3]) / 255.0)),
        ColorType::YCbCr(_) => |texel| unit_texel(RGB_FROM_YCBCR * (values(texel) - values([0, 128, 128, 0]))),
        _ => return None,
    })
}
