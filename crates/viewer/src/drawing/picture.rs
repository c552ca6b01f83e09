//! A picture in the window's format.

use rastile::{
    Image,
    glam::{IVec2, UVec2},
};
use rastile_studio::overlay::{
    Canvas,
    color::{self, BACKDROP, Color, OPAQUE},
};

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

    pub(crate) fn canvas(&mut self) -> Canvas<'_> {
        Canvas::on_argb(&mut self.pixels, self.size)
    }

    /// Copies a picture of the same size.
    pub(super) fn copy_image(&mut self, image: &Image) {
        self.pixels
            .iter_mut()
            .zip(image.pixels())
            .for_each(|(argb, &rgba)| *argb = u32::from_be_bytes(rgba).rotate_right(u8::BITS));
    }

    /// Copies a picture of half the size, rounded up, with each pixel as four.
    pub(super) fn copy_doubled(&mut self, small: &Self) {
        let width = self.size.x as usize;
        for (rows, source) in self.pixels.chunks_mut(2 * width).zip(small.pixels.chunks(small.size.x as usize)) {
            let (upper, lower) = rows.split_at_mut(width);
            let (pairs, rest) = upper.as_chunks_mut::<2>();
            pairs.iter_mut().zip(source).for_each(|(pair, &pixel)| *pair = [pixel; 2]);
            rest.fill(source[source.len() - 1]);
            lower.copy_from_slice(&upper[..lower.len()]);
        }
    }

    /// Lays a picture that may be see-through on a chequerboard, since a window ignores alpha.
    pub(super) fn flatten(&mut self) {
        const SQUARE: usize = 16;
        const GREYS: [Color; 2] = [0x8e9096, 0xa4a6ac];
        for (y, row) in self.rows_mut().enumerate() {
            for (x, pixel) in row.iter_mut().enumerate() {
                let [alpha, ..] = pixel.to_be_bytes();
                *pixel = OPAQUE | color::mix(GREYS[(x / SQUARE + y / SQUARE) % GREYS.len()], *pixel, alpha);
            }
        }
    }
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

    #[test]
    fn a_coarse_picture_fills_one_with_odd_sides() {
        let mut screen = ArgbImage::default();
        screen.resize(uvec2(3, 3));
        screen.copy_doubled(&ArgbImage { size: uvec2(2, 2), pixels: vec![1, 2, 3, 4] });
        assert_eq!(screen.pixels, [1, 1, 2, 1, 1, 2, 3, 3, 4]);
    }
}
