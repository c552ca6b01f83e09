//! Alpha in formats that do not say what it means: a colour map's own, and that of a separate mask.

use std::sync::Arc;

use glam::{Affine2, U8Vec4, UVec2, Vec2, Vec4};
use image::RgbaImage;
use rastile_scene::{Texture, TextureKind};

use super::{Image, from_fn};
use crate::Cause;

pub(crate) const ALPHA: usize = 3;

/// The least level that passes the alpha test.
const VISIBLE: u8 = 128;

/// A colour map whose alpha cuts holes. Alpha that would erase the whole surface holds something else, such as gloss.
pub(crate) fn color_map(image: &Image) -> Result<Arc<Texture>, Cause> {
    if image.decoded.least_alpha() > 0.5 || image.texels().pixels().any(|texel| texel[ALPHA] >= VISIBLE) {
        return image.texture(TextureKind::Color);
    }
    let texels = image.texels();
    from_fn(texels.dimensions().into(), TextureKind::Color, |x, y| {
        U8Vec4::from(texels[(x, y)].0).with_w(u8::MAX).into()
    })
}

/// Whether a channel has areas that are partly clear, and not only the soft edges of a cut-out.
pub(crate) fn is_translucent(mask: &RgbaImage, channel: usize) -> bool {
    /// Levels this near to 0 or 255 count as clear or solid. JPEG adds that much noise.
    const NOISE: u8 = 24;
    /// A soft edge is at most this many texels wide.
    const EDGE_WIDTH: u32 = 4;
    /// The share of the visible texels that must be in such areas.
    const LEAST_SHARE: f32 = 0.05;
    const SAMPLES_A_SIDE: u32 = 251;
    let (width, height) = mask.dimensions();
    let level = |x: u32, y: u32| mask[(x.min(width - 1), y.min(height - 1))][channel];
    let steps = |side: u32| (0..side).step_by(side.div_ceil(SAMPLES_A_SIDE) as usize);
    let [mut visible, mut partial, mut inner] = [0.0; 3];
    for (x, y) in steps(height).flat_map(|y| steps(width).map(move |x| (x, y))).filter(|&(x, y)| level(x, y) > NOISE) {
        visible += 1.0;
        if level(x, y) < u8::MAX - NOISE {
            let around = |at: u32| [at.saturating_sub(EDGE_WIDTH), at, at + EDGE_WIDTH];
            let is_inner = around(x).into_iter().all(|x| around(y).into_iter().all(|y| level(x, y) > NOISE));
            partial += 1.0;
            inner += f32::from(is_inner);
        }
    }
    // A mask that is all but clear or all but solid has no partial texel by the measure above, and is no cut-out either.
    let is_even = || mask.pixels().all(|texel| (1..u8::MAX).contains(&texel[channel]));
    inner > LEAST_SHARE * visible || partial > visible / 2.0 || is_even()
}

/// An image, and how it lies on the texture that is being made.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    pub(crate) image: &'a RgbaImage,
    /// Takes the texture's coordinates to the image's.
    pub(crate) transform: Affine2,
    pub(crate) is_clamped: bool,
}

impl Layer<'_> {
    fn size(&self) -> UVec2 {
        self.image.dimensions().into()
    }

    /// The size of a texture that keeps all the detail, but for a limit on what repeating may add.
    fn needed_size(&self) -> UVec2 {
        const MOST_FOR_REPEATS: u32 = 4096;
        /// Texels that do not line up with the texture's are blurred by one of its own, so those must be small.
        const LEAST_WHEN_MOVED: u32 = 256;
        if self.transform == Affine2::IDENTITY {
            return self.size();
        }
        let repeated = (self.size().as_vec2() * self.transform.matrix2.diagonal().abs()).ceil().as_uvec2();
        repeated.clamp(UVec2::splat(LEAST_WHEN_MOVED), self.size().max(UVec2::splat(MOST_FOR_REPEATS)))
    }

    /// The image under one texel of a texture of `size`, filtered bilinearly.
    fn sample(&self, texel: UVec2, size: UVec2) -> [u8; 4] {
        if size == self.size() && self.transform == Affine2::IDENTITY {
            return self.image[texel.into()].0;
        }
        // Rows run downwards, against v.
        let flip = |point: Vec2| Vec2::new(point.x, 1.0 - point.y);
        let sides = self.size().as_vec2();
        let center =
            flip(self.transform.transform_point2(flip((texel.as_vec2() + 0.5) / size.as_vec2()))) * sides - 0.5;
        let corner = |step: Vec2| {
            let whole = center.floor() + step;
            let inside = if self.is_clamped { whole } else { whole.rem_euclid(sides) };
            U8Vec4::from(self.image[inside.as_uvec2().min(self.size() - 1).into()].0).as_vec4()
        };
        let share = center - center.floor();
        let row = |y: f32| -> Vec4 { corner(Vec2::new(0.0, y)).lerp(corner(Vec2::new(1.0, y)), share.x) };
        (row(0.0).lerp(row(1.0), share.y) + 0.5).as_u8vec4().into()
    }
}

/// The colours of one layer, or white, with a channel of `mask` as their alpha.
pub(crate) fn masked(colors: Option<Layer>, mask: Layer, channel: usize) -> Result<Arc<Texture>, Cause> {
    let size = colors.iter().map(Layer::needed_size).fold(mask.needed_size(), UVec2::max);
    from_fn(size.into(), TextureKind::Color, |x, y| {
        let mut texel = colors.map_or([u8::MAX; 4], |colors| colors.sample(UVec2::new(x, y), size));
        texel[ALPHA] = mask.sample(UVec2::new(x, y), size)[channel];
        texel
    })
}
