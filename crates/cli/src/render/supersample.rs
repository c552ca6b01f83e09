//! Drawing several times too large and averaging, in linear light and weighted by alpha so that edges get no fringe.

use std::sync::LazyLock;

use anyhow::Result;
use rastile::{
    Camera, Image, MAX_STROKE_WIDTH, Renderer, Scene, Shot,
    glam::{DVec2, UVec2, Vec3, Vec4},
    linear_to_srgb,
    rayon::prelude::*,
    srgb_to_linear,
};

use super::pinhole::Intrinsics;

pub(super) const MAX_FACTOR: u32 = 8;
/// The large picture is drawn in pieces of at most this side, so that it needs little memory and has no limit.
const PIECE_SIDE: u32 = 4096;
const WHITE: f32 = u8::MAX as f32;

static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| srgb_to_linear(level as f32 / WHITE)));

pub(super) fn render(renderer: &mut Renderer, mut scene: Scene, shot: &Shot, factor: u32) -> Result<Image> {
    for width in [&mut scene.line_width, &mut scene.point_size] {
        *width = (*width * factor as f32).min(MAX_STROKE_WIDTH);
    }
    let lens = Intrinsics::of(shot)?.enlarged(DVec2::splat(factor.into()));
    let (mut image, side) = (Image::new(shot.size), PIECE_SIDE / factor);
    let starts = |length: u32| (0..length).step_by(side as usize);
    for corner in starts(shot.size.y).flat_map(|y| starts(shot.size.x).map(move |x| UVec2::new(x, y))) {
        let size = (shot.size - corner).min(UVec2::splat(side)) * factor;
        let camera = Camera { projection: lens.cropped(corner * factor).projection(size), ..shot.camera };
        shrink(&renderer.render(&scene, &Shot { camera, size, ..*shot })?, factor as usize, &mut image, corner);
    }
    Ok(image)
}

fn shrink(piece: &Image, factor: usize, image: &mut Image, corner: UVec2) {
    let (piece_width, width) = (piece.size().x as usize, image.size().x as usize);
    let rows = image.pixels_mut()[corner.y as usize * width..].par_chunks_mut(width);
    rows.zip(piece.pixels().par_chunks(piece_width * factor)).for_each(|(row, band)| {
        for (pixel, left) in row[corner.x as usize..].iter_mut().zip((0..piece_width).step_by(factor)) {
            let square = band.chunks(piece_width).flat_map(|line| &line[left..left + factor]);
            let is_even = square.clone().all(|&sample| sample == band[left]);
            *pixel =
                if is_even { band[left] } else { encode(square.map(decode).sum::<Vec4>() / (factor * factor) as f32) };
        }
    });
}

/// A pixel as linear light times its alpha, and that alpha.
fn decode(&[red, green, blue, alpha]: &[u8; 4]) -> Vec4 {
    Vec3::from([red, green, blue].map(|level| LINEAR[usize::from(level)])).extend(1.0) * (f32::from(alpha) / WHITE)
}

fn encode(weighted: Vec4) -> [u8; 4] {
    let color = if weighted.w > 0.0 { weighted.truncate() / weighted.w } else { Vec3::ZERO };
    (color.map(linear_to_srgb).extend(weighted.w) * WHITE).round().as_u8vec4().to_array()
}
