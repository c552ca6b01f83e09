//! How the screen is divided: sub-pixels, samples, blocks and tiles.
//!
//! A vertex is snapped to 1/256 of a pixel. A *block* is 4×4 pixels, one to a SIMD lane, row by row. A *tile* is
//! 8×8 blocks, row by row, so that a set of its blocks is a `u64`.

use fearless_simd::i32x4;
use glam::UVec2;

use crate::simd::*;

/// The fraction bits of a snapped vertex.
pub const SUBPIXEL_BITS: u32 = 8;
/// Sub-pixels in a pixel's side.
pub const SUBPIXELS: i32 = 1 << SUBPIXEL_BITS;
/// Pixels in a block's side.
pub const BLOCK_SIZE: usize = 4;
/// Pixels in a tile's side.
pub const TILE_SIZE: usize = 32;
/// Blocks in a tile's side.
pub const BLOCKS_ACROSS_TILE: usize = TILE_SIZE / BLOCK_SIZE;
/// Blocks in a tile.
pub const TILE_BLOCKS: usize = BLOCKS_ACROSS_TILE * BLOCKS_ACROSS_TILE;
/// Pixels in a tile.
pub const TILE_PIXELS: usize = TILE_SIZE * TILE_SIZE;
/// The longest side of a picture, a texture or a shadow map.
pub const MAX_SIDE: u32 = 16_384;

const _: () = assert!(BLOCK_SIZE * BLOCK_SIZE == LANES && TILE_BLOCKS == u64::BITS as usize);

/// Each lane's column in its block.
pub const LANE_X: Lanes<i32> = Lanes([0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3]);
/// Each lane's row in its block.
pub const LANE_Y: Lanes<i32> = Lanes([0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3]);

/// How many samples of coverage and depth a pixel has (MSAA). A triangle is shaded once a pixel either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Samples {
    /// One, at the centre.
    One = 1,
    /// Four, on a rotated grid, which smooths edges.
    #[default]
    Four = 4,
}

/// Whether each side of a picture or a texture is from 1 to [`MAX_SIDE`].
pub fn is_valid_size(size: UVec2) -> bool {
    size.min_element() >= 1 && size.max_element() <= MAX_SIDE
}

/// How many tiles cover a rectangle of pixels, across and down.
#[inline]
pub fn tiles_over(size: UVec2) -> UVec2 {
    size.map(|side| side.div_ceil(TILE_SIZE as u32))
}

/// Where sample `sample` of `N` lies, measured from its pixel's top-left corner.
#[cfg_attr(optimized, inline(always))]
pub const fn sample_position<const N: usize>(sample: usize) -> SubpixelPoint {
    const ROTATED_GRID: [[i32; 2]; 4] = [[96, 32], [224, 96], [32, 160], [160, 224]];
    let [x, y] = if N == 1 { [SUBPIXELS / 2; 2] } else { ROTATED_GRID[sample] };
    SubpixelPoint { x, y }
}

/// A point, or a step between two points, in sub-pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SubpixelPoint {
    /// To the right.
    pub x: i32,
    /// Downwards.
    pub y: i32,
}

impl SubpixelPoint {
    /// The top-left corner of a pixel.
    #[cfg_attr(optimized, inline(always))]
    pub fn of_pixel(pixel: UVec2) -> Self {
        Self { x: pixel.x as i32 * SUBPIXELS, y: pixel.y as i32 * SUBPIXELS }
    }
}

/// The column and row of a block's first pixel in its tile.
#[cfg_attr(optimized, inline(always))]
pub const fn block_corner(block: usize) -> [i32; 2] {
    [(block % BLOCKS_ACROSS_TILE * BLOCK_SIZE) as i32, (block / BLOCKS_ACROSS_TILE * BLOCK_SIZE) as i32]
}

/// The blocks of a tile from column and row `first` to `last`, both included.
#[cfg_attr(optimized, inline(always))]
pub const fn blocks_between(first: [usize; 2], last: [usize; 2]) -> u64 {
    const EACH_ROW: u64 = 0x0101_0101_0101_0101;
    // A byte is a row of blocks. Multiplying copies one row's columns to all eight.
    let columns = (0xff << first[0]) & (0xff >> (7 - last[0]));
    let rows = (u64::MAX << (8 * first[1])) & (u64::MAX >> (8 * (7 - last[1])));
    (columns * EACH_ROW) & rows
}

/// The 32 pixels of row `y` of a tile that is stored block by block.
#[cfg_attr(optimized, inline(always))]
pub fn tile_row<S: Simd>(simd: S, blocks: &[Lanes<i32>; TILE_BLOCKS], y: usize) -> [I32s<S>; 2] {
    let mut pieces = [i32x4::splat(simd, 0); BLOCKS_ACROSS_TILE];
    for (x, piece) in pieces.iter_mut().enumerate() {
        let block = &blocks[(y / BLOCK_SIZE * BLOCKS_ACROSS_TILE + x) % TILE_BLOCKS];
        *piece = i32x4::load_array_ref(simd, &block.as_chunks().0[y % BLOCK_SIZE]);
    }
    let [a, b, c, d, e, f, g, h] = pieces;
    [a.combine(b).combine(c.combine(d)), e.combine(f).combine(g.combine(h))]
}

/// The positions of a word's set bits, lowest first.
#[cfg_attr(optimized, inline(always))]
pub fn set_bits(word: impl Into<u64>) -> SetBits {
    SetBits(word.into())
}

/// See [`set_bits`].
#[derive(Clone, Copy, Debug)]
pub struct SetBits(u64);

impl Iterator for SetBits {
    type Item = usize;

    #[cfg_attr(optimized, inline(always))]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lowest = self.0.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lowest as usize)
    }
}
