//! Image files as textures, and the maps that are derived from them.

use std::{io::Cursor, path::Path};

use glam::{Vec2, Vec3};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgba, RgbaImage, buffer::ConvertBuffer, imageops};
use rastile_scene::{Texture, TextureKind};

use crate::{Cause, Error, files, limits::MAX_SIDE};

const RED: usize = 0;
const GREEN: usize = 1;
const ALPHA: usize = 3;

/// Reads a PNG, JPEG, BMP, TGA or WebP file. Its content says which, whatever its name.
pub fn load_texture(path: impl AsRef<Path>, kind: TextureKind) -> Result<Texture, Error> {
    let path = path.as_ref();
    let image = files::read(path).map_err(Cause::Io).and_then(|bytes| decode(&bytes, Some(path)));
    image.and_then(|image| from_image(&image, kind)).map_err(|cause| cause.at(path))
}

/// The ending of `name` gives the format if the bytes have no signature, as TGA's never do.
pub(crate) fn decode(bytes: &[u8], name: Option<&Path>) -> Result<RgbaImage, Cause> {
    let format = image::guess_format(bytes).ok().or_else(|| ImageFormat::from_path(name?).ok());
    let format = format.ok_or_else(|| Cause::invalid("not a PNG, JPEG, BMP, TGA or WebP image"))?;
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(Cause::invalid)?;
    let (width, height) = decoder.dimensions();
    Cause::check_limit(width.max(height) as usize, MAX_SIDE as usize, "texels a side")?;
    // `convert` is generic, so unlike `into_rgba8` it is optimised with this crate.
    Ok(match DynamicImage::from_decoder(decoder).map_err(Cause::invalid)? {
        DynamicImage::ImageRgb8(image) => image.convert(),
        other => other.into_rgba8(),
    })
}

pub(crate) fn from_image(image: &RgbaImage, kind: TextureKind) -> Result<Texture, Cause> {
    Texture::from_rgba(image.width(), image.height(), image, kind).map_err(Cause::invalid)
}

/// The colours of one image with the alpha of another, or with that one's brightness if it is opaque all over.
pub(crate) fn masked(colors: &RgbaImage, mask: &RgbaImage) -> RgbaImage {
    let channel = if mask.pixels().all(|texel| texel[ALPHA] == u8::MAX) { RED } else { ALPHA };
    let [width, height] = [colors.width().max(mask.width()), colors.height().max(mask.height())];
    let [mut colors, mask] = [colors, mask].map(|image| imageops::resize(image, width, height, imageops::Triangle));
    for (color, mask) in colors.pixels_mut().zip(mask.pixels()) {
        color[ALPHA] = mask[channel];
    }
    colors
}

/// Whether an image is grey, but for the noise that JPEG adds.
pub(crate) fn is_grey(image: &RgbaImage) -> bool {
    const NOISE: u8 = 8;
    image.pixels().all(|&Rgba([red, green, blue, _])| red.abs_diff(green).max(blue.abs_diff(green)) <= NOISE)
}

/// The normal map of a repeating height map. `strength` multiplies the heights.
pub(crate) fn normals_of_heights(heights: &RgbaImage, strength: f32) -> Result<Texture, Cause> {
    /// How far white stands above black, as a share of the map's width: about the depth of a brick wall's joints.
    const RELIEF: f32 = 0.005;
    let (width, height) = heights.dimensions();
    let level = |x: u32, y: u32| f32::from(heights[(x % width, y % height)][GREEN]) / f32::from(u8::MAX);
    let normal_at = |x, y| {
        // Rows run downwards, against v.
        let rise = Vec2::new(level(x + 1, y) - level(x + width - 1, y), level(x, y + height - 1) - level(x, y + 1));
        let slope = rise / 2.0 * width as f32 * RELIEF * strength;
        normal_texel((-slope).extend(1.0))
    };
    Texture::from_fn(width, height, TextureKind::Data, normal_at).map_err(Cause::invalid)
}

/// A direction of any length, as a normal map stores it.
pub(crate) fn normal_texel(normal: Vec3) -> [u8; 4] {
    unit_texel(normal.normalize_or(Vec3::Z) * 0.5 + 0.5)
}

/// The opaque texel nearest to three values from 0 to 1.
pub fn unit_texel(values: Vec3) -> [u8; 4] {
    (values.extend(1.0) * f32::from(u8::MAX) + 0.5).as_u8vec4().to_array()
}
