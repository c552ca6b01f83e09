//! Finished tiles that wait to be written to the picture.
//!
//! One tile is 32 short pieces of memory, too far apart for the CPU to foresee. A run of tiles is written along its
//! rows, at twice the speed. Prefetching each tile's pieces helps one thread as much, but slows two down.

use rastile_math::{
    grid::{BLOCK_SIZE, TILE_BLOCKS, TILE_SIZE, tile_row},
    simd::*,
};

/// Encoded pixels, block by block.
pub(crate) type TilePixels = [Lanes<i32>; TILE_BLOCKS];

#[derive(Default)]
pub(crate) struct FinishedTiles {
    /// Only the first `count` are in use; the rest are kept so that they need not be cleared.
    tiles: Vec<TilePixels>,
    count: usize,
}

impl FinishedTiles {
    pub(crate) fn clear(&mut self) {
        self.count = 0;
    }

    /// Adds a tile whose pixels are stale.
    #[inline(always)]
    pub(crate) fn grow(&mut self) {
        self.count += 1;
        if self.count > self.tiles.len() {
            self.tiles.push([Lanes::default(); _]);
        }
    }

    /// The tile that was added last.
    #[inline(always)]
    pub(crate) fn last(&mut self) -> &mut TilePixels {
        &mut self.tiles[self.count - 1]
    }

    /// Writes the tiles, and forgets them. They go to as much of `rows` as it covers from `column` on.
    #[inline(always)]
    pub(crate) fn write<S: Simd>(&mut self, simd: S, rows: &mut [&mut [[u8; 4]]], column: usize) {
        for (band, rows) in rows.chunks_mut(BLOCK_SIZE).enumerate() {
            for (tile, column) in self.tiles[..self.count].iter().zip((column..).step_by(TILE_SIZE)) {
                for (y, row) in rows.iter_mut().enumerate() {
                    let [left, right] = tile_row(simd, tile, band * BLOCK_SIZE + y);
                    let pixels: [[u8; 4]; TILE_SIZE] = bytemuck::cast([left.to_array(), right.to_array()]);
                    match row[column..].first_chunk_mut() {
                        Some(whole_row) => *whole_row = pixels,
                        None => row[column..].iter_mut().zip(pixels).for_each(|(slot, pixel)| *slot = pixel),
                    }
                }
            }
        }
        self.clear();
    }
}
