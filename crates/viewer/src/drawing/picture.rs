//! A picture in the window's format, and what is painted into it apart from the rendered colours.

use std::time::Duration;

use rastile::{
    Geometry, TILE_SIZE,
    glam::{IVec2, UVec2, Vec3},
    profile::Profile,
};

use crate::color::{self, BACKDROP, Color, OPAQUE};

/// What the tiles are coloured by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tint {
    Cost,
    Thread,
}

/// Pixels, row by row from the top.
#[derive(Default)]
pub(crate) struct ArgbImage {
    pub(crate) size: UVec2,
    pub(crate) pixels: Vec<Color>,
}

impl ArgbImage {
    /// Changes the size. The pixels must be painted again afterwards.
    pub(crate) fn resize(&mut self, size: UVec2) {
        self.size = size;
        self.pixels.resize(size.x as usize * size.y as usize, BACKDROP);
    }

    fn rows_mut(&mut self) -> impl Iterator<Item = &mut [Color]> {
        self.pixels.chunks_exact_mut(self.size.x.max(1) as usize)
    }

    /// Copies `source` into the middle. Their sizes differ while a resized window waits for its next frame.
    pub(crate) fn copy_centered(&mut self, source: &Self) {
        if source.size != self.size {
            self.pixels.fill(BACKDROP);
        }
        let shared = self.size.min(source.size);
        let width = shared.x as usize;
        let start = |picture: &Self, row: u32| {
            let corner = ((picture.size - shared) / 2).as_ivec2() + IVec2::Y * row as i32;
            corner.y as usize * picture.size.x as usize + corner.x as usize
        };
        for row in 0..shared.y {
            let [to, from] = [start(self, row), start(source, row)];
            self.pixels[to..][..width].copy_from_slice(&source.pixels[from..][..width]);
        }
    }

    /// White for the nearest surface in view, down to dark grey for the farthest.
    pub(super) fn paint_depth(&mut self, geometry: &Geometry) {
        const FARTHEST_GREY: f32 = 0.15;
        let seen = geometry.depth.iter().zip(&geometry.ids).filter(|&(_, &id)| id != 0);
        let (near, far) = seen.fold((f32::MAX, f32::MIN), |(near, far), (&depth, _)| (near.min(depth), far.max(depth)));
        let slope = (1.0 - FARTHEST_GREY) / (far - near).max(f32::MIN_POSITIVE);
        self.paint_surfaces(geometry, |index| Vec3::splat(1.0 - (geometry.depth[index] - near) * slope));
    }

    /// The world's x, y and z as red, green and blue.
    pub(super) fn paint_normals(&mut self, geometry: &Geometry) {
        self.paint_surfaces(geometry, |index| geometry.normals[index] * 0.5 + 0.5);
    }

    fn paint_surfaces(&mut self, geometry: &Geometry, color_at: impl Fn(usize) -> Vec3) {
        for (index, (pixel, &id)) in self.pixels.iter_mut().zip(&geometry.ids).enumerate() {
            *pixel = if id == 0 { OPAQUE } else { color::pack(color_at(index)) };
        }
    }

    /// Lays a picture that may be see-through on a chequerboard, since a window ignores alpha.
    pub(super) fn flatten(&mut self) {
        const SQUARE: usize = 16;
        const GREYS: [Color; 2] = [0x8e9096, 0xa4a6ac];
        for (y, row) in self.rows_mut().enumerate() {
            for (x, pixel) in row.iter_mut().enumerate() {
                let [alpha, ..] = pixel.to_be_bytes();
                *pixel = color::mix(GREYS[(x / SQUARE + y / SQUARE) % GREYS.len()], *pixel, alpha);
            }
        }
    }

    /// Colours each tile, and leaves a darker seam between tiles.
    pub(super) fn tint(&mut self, tint: Tint, profile: &Profile) {
        const OPACITY: u8 = 170;
        const SEAM_OPACITY: u8 = 50;
        let hottest = hottest_cost(profile).as_secs_f32().max(f32::MIN_POSITIVE);
        let colors: Vec<Color> = (profile.tiles.iter())
            .map(|tile| match tint {
                Tint::Cost => color::heat(tile.time.as_secs_f32() / hottest),
                Tint::Thread => color::of_thread(tile.thread),
            })
            .collect();
        for (y, row) in self.rows_mut().enumerate() {
            let colors = &colors[y / TILE_SIZE * profile.size_in_tiles.x as usize..];
            for (pixels, &color) in row.chunks_mut(TILE_SIZE).zip(colors) {
                pixels.iter_mut().for_each(|pixel| *pixel = color::mix(*pixel, color, OPACITY));
                let seam = if y % TILE_SIZE == 0 { pixels } else { &mut pixels[..1] };
                seam.iter_mut().for_each(|pixel| *pixel = color::mix(*pixel, OPAQUE, SEAM_OPACITY));
            }
        }
    }
}

pub(crate) fn hottest_cost(profile: &Profile) -> Duration {
    rastile::profile::hottest_cost(profile.tiles.iter().map(|tile| tile.time))
}

#[cfg(test)]
mod tests {
    use rastile::glam::uvec2;

    use super::*;

    #[test]
    fn a_picture_of_another_size_is_centred() {
        let mut screen = ArgbImage::default();
        screen.resize(uvec2(1, 3));
        screen.copy_centered(&ArgbImage { size: uvec2(3, 1), pixels: vec![1, 2, 3] });
        assert_eq!(screen.pixels, [BACKDROP, 2, BACKDROP]);
    }
}
