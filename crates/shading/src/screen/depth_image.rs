//! The depth of the whole picture, for the effects that must see past their own tile.

use glam::UVec2;
use rastile_math::{
    grid::{TILE_SIZE, tiles_over},
    simd::*,
};

/// The depth of each pixel's first opaque sample, row by row, and 0 where there is none. The visibility phase fills it.
#[derive(Default)]
pub struct DepthImage {
    size: UVec2,
    depths: Vec<f32>,
}

impl DepthImage {
    /// Makes room for a picture of whole tiles. Returns the stale depths, and the distance between their rows.
    pub fn resize(&mut self, size: UVec2) -> (&mut [f32], usize) {
        self.size = size;
        self.depths.resize(self.pitch() * tiles_over(size).y as usize * TILE_SIZE, 0.0);
        let pitch = self.pitch();
        (&mut self.depths, pitch)
    }

    fn pitch(&self) -> usize {
        (self.size.x as usize).next_multiple_of(TILE_SIZE)
    }

    /// One row, and whatever follows it in its last tile.
    #[inline]
    pub(super) fn row(&self, y: usize) -> &[f32] {
        &self.depths[y * self.pitch()..][..self.pitch()]
    }

    /// The depth at each of 16 points, which are held inside the picture.
    #[inline(always)]
    pub(crate) fn at<S: Simd>(&self, x: F32s<S>, y: F32s<S>) -> F32s<S> {
        let last = (self.size - 1).as_vec2();
        let indices =
            Lanes::from(y.within(0.0, last.y).truncated() * self.pitch() as i32 + x.within(0.0, last.x).truncated());
        let mut depths = Lanes([0.0; LANES]);
        for (depth, &index) in depths.iter_mut().zip(indices.in_memory().iter()) {
            *depth = self.depths[index as usize];
        }
        depths.load(x.simd)
    }
}
