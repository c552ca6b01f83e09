//! Supersampling: a larger picture is drawn, and each square of its pixels is averaged into one.
//!
//! The average is taken in linear light and weighted by alpha, so that edges against a clear background get no fringe.

use glam::{DVec2, UVec2, Vec3, Vec4};
use rastile_binning::Crop;
use rastile_math::{
    color::{LINEAR_OF_LEVEL, linear_to_srgb},
    grid::is_valid_size,
};
use rastile_scene::{Camera, Intrinsics, Part, Scene, Shot};
use rayon::prelude::*;

use crate::{Error, Image, MAX_STROKE_WIDTH, MAX_SUPERSAMPLING, Renderer, renderer::check_scene};

/// The large picture is drawn in crops of at most this side, so that it needs little memory and has no limit.
const CROP_SIDE: u32 = 4096;
const WHITE: f32 = u8::MAX as f32;

impl Renderer {
    /// Draws a picture `factor` times as wide and high, and averages it down to the shot's size. Lines and points keep
    /// their size: if one would be wider than [`MAX_STROKE_WIDTH`] in the large picture, the factor is lowered. A
    /// factor of 1 is the same as [`render`](Self::render).
    pub fn render_supersampled(&mut self, scene: &Scene, shot: &Shot, factor: u32) -> Result<Image, Error> {
        if !(1..=MAX_SUPERSAMPLING).contains(&factor) {
            return Err(Error::Supersampling(factor));
        }
        check_scene(scene)?;
        let factor = factor.min((MAX_STROKE_WIDTH / scene.line_width.max(scene.point_size)) as u32);
        if factor == 1 || !is_valid_size(shot.size) {
            return self.render(scene, shot);
        }
        // Ambient occlusion and glass read the whole picture, which no crop holds, so they are found at its own size first.
        let has_glass =
            |part: &Part| part.material.physical.as_ref().is_some_and(|physical| physical.transmission > 0.0);
        if scene.ambient_occlusion || scene.objects.iter().flat_map(|object| &object.model.parts).any(has_glass) {
            self.render(scene, shot)?;
        }
        let widened = |pixels: f32| (pixels * factor as f32).min(MAX_STROKE_WIDTH);
        let scene =
            Scene { line_width: widened(scene.line_width), point_size: widened(scene.point_size), ..scene.clone() };
        let whole = shot.camera.projection.intrinsics(shot.size).scaled(DVec2::splat(factor.into()));
        let mut image = Image::new(shot.size);
        let side = CROP_SIDE / factor;
        let starts = |length: u32| (0..length).step_by(side as usize);
        for corner in starts(shot.size.y).flat_map(|y| starts(shot.size.x).map(move |x| UVec2::new(x, y))) {
            let size = (shot.size - corner).min(UVec2::splat(side)) * factor;
            let cropped = Intrinsics { center: whole.center - (corner * factor).as_dvec2(), ..whole };
            let camera = Camera { projection: cropped.projection(size), ..shot.camera };
            let crop = Crop { corner: corner.as_vec2(), scale: 1.0 / factor as f32, ..Crop::whole(shot.size) };
            (self.crop, self.frame.keeps_screen_images) = (Some(crop), true);
            let large = self.render(&scene, &Shot { camera, size, ..*shot });
            (self.crop, self.frame.keeps_screen_images) = (None, false);
            let (large, threads) = (large?, self.threads());
            self.threads.install(|| shrink(&large, factor as usize, &mut image, corner, threads));
        }
        Ok(image)
    }
}

/// Averages a crop of the large picture into `image`, from the pixel `corner` on.
fn shrink(crop: &Image, factor: usize, image: &mut Image, corner: UVec2, threads: usize) {
    let [crop_width, width] = [crop.size().x as usize, image.size().x as usize];
    let rows = image.pixels_mut()[corner.y as usize * width..].par_chunks_mut(width);
    // With one thread the loop is not split, so it stays on the calling thread.
    let least_rows = if threads > 1 { 1 } else { usize::MAX };
    rows.zip(crop.pixels().par_chunks(crop_width * factor)).with_min_len(least_rows).for_each(|(row, band)| {
        for (pixel, left) in row[corner.x as usize..].iter_mut().zip((0..crop_width).step_by(factor)) {
            let square = band.chunks(crop_width).flat_map(|line| &line[left..left + factor]);
            let mean = || square.clone().map(premultiplied).sum::<Vec4>() / (factor * factor) as f32;
            *pixel = if square.clone().all(|&sample| sample == band[left]) { band[left] } else { encoded(mean()) };
        }
    });
}

/// A pixel as linear light times its alpha, and that alpha.
fn premultiplied(&[red, green, blue, alpha]: &[u8; 4]) -> Vec4 {
    let color = Vec3::from([red, green, blue].map(|level| LINEAR_OF_LEVEL[usize::from(level)]));
    color.extend(1.0) * (f32::from(alpha) / WHITE)
}

fn encoded(premultiplied: Vec4) -> [u8; 4] {
    let alpha = premultiplied.w;
    let color = if alpha > 0.0 { premultiplied.truncate() / alpha } else { Vec3::ZERO };
    (color.map(linear_to_srgb).extend(alpha) * WHITE).round().as_u8vec4().to_array()
}
