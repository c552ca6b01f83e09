//! How tiles and blocks are numbered inside a region.

use std::ops::{BitOr, Index, IndexMut};

use glam::UVec2;
use rastile_math::{
    grid::{BLOCK_SIZE, BLOCKS_ACROSS_TILE, TILE_BLOCKS, TILE_SIZE, set_bits},
    simd::*,
};

/// The most tiles across and down a region.
pub(crate) const MOST_TILES: UVec2 = UVec2::new(8, 4);
/// The most tiles in a region.
pub const REGION_TILES: usize = (MOST_TILES.x * MOST_TILES.y) as usize;
/// The most blocks in a region.
pub const REGION_BLOCKS: usize = REGION_TILES * TILE_BLOCKS;

const _: () = assert!(REGION_TILES == u32::BITS as usize, "a `TileSet` has a bit for each tile");

/// One of a region's tiles: 8 · row + column. It indexes an array of [`REGION_TILES`] with no bounds check.
#[derive(Clone, Copy, Debug)]
pub struct TileIndex(usize);

impl TileIndex {
    /// The tile in a column and row of the region.
    #[inline(always)]
    pub(crate) fn at(column: u32, row: u32) -> Self {
        Self((row * MOST_TILES.x + column) as usize)
    }

    /// The tile's number.
    #[inline(always)]
    pub fn get(self) -> usize {
        self.0 % REGION_TILES
    }

    /// The tile's first pixel, measured from the region's.
    #[inline(always)]
    pub fn corner(self) -> UVec2 {
        UVec2::new(self.0 as u32 % MOST_TILES.x, self.0 as u32 / MOST_TILES.x) * TILE_SIZE as u32
    }
}

impl<T> Index<TileIndex> for [T; REGION_TILES] {
    type Output = T;

    #[inline(always)]
    fn index(&self, tile: TileIndex) -> &T {
        &self[tile.get()]
    }
}

impl<T> IndexMut<TileIndex> for [T; REGION_TILES] {
    #[inline(always)]
    fn index_mut(&mut self, tile: TileIndex) -> &mut T {
        &mut self[tile.get()]
    }
}

/// Some of a region's tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TileSet(u32);

impl TileSet {
    /// The union of the sets in 16 lanes, each of which is a bitwise or of [`BlockAddress::tile_bits`].
    #[inline(always)]
    pub(crate) fn union_of<S: Simd>(sets: I32s<S>) -> Self {
        Self(sets.to_array().iter().fold(0, |all, &lane| all | lane as u32))
    }

    /// Adds a tile.
    #[inline(always)]
    pub fn insert(&mut self, tile: TileIndex) {
        self.0 |= 1 << tile.get();
    }

    /// Whether the set holds a tile.
    #[inline(always)]
    pub fn contains(self, tile: TileIndex) -> bool {
        self.0 >> tile.get() & 1 == 1
    }

    /// The tiles, row by row.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = TileIndex> {
        set_bits(self.0).map(TileIndex)
    }
}

impl BitOr for TileSet {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// One of a region's 4×4 blocks: 64 · its tile + its number in the tile. Any higher bits are ignored.
#[derive(Clone, Copy, Debug)]
pub struct BlockAddress(pub usize);

impl BlockAddress {
    /// A block of a tile.
    #[inline(always)]
    pub fn new(tile: TileIndex, block: usize) -> Self {
        Self(tile.0 * TILE_BLOCKS + block)
    }

    /// The block's number in the region.
    #[inline(always)]
    pub fn get(self) -> usize {
        self.0 % REGION_BLOCKS
    }

    /// The block's tile, and its number in that tile.
    #[inline(always)]
    pub fn split(self) -> (TileIndex, usize) {
        (TileIndex(self.get() / TILE_BLOCKS), self.0 % TILE_BLOCKS)
    }

    /// The address of the block that holds each of 16 pixels of a region.
    #[inline(always)]
    pub(crate) fn of_pixels<S: Simd>(pixels: Pairs<S>) -> I32s<S> {
        const ACROSS: i32 = BLOCKS_ACROSS_TILE as i32;
        const TILE: i32 = TILE_BLOCKS as i32;
        let simd = pixels.0.simd;
        let block_in_tile =
            Pairs(pixels.shift_down(BLOCK_SIZE.ilog2()).0 & Pairs::splat(simd, ACROSS - 1, ACROSS - 1).0);
        let tile = pixels.shift_down(TILE_SIZE.ilog2());
        block_in_tile.dot(Pairs::splat(simd, 1, ACROSS))
            + tile.dot(Pairs::splat(simd, TILE, TILE * MOST_TILES.x as i32))
    }

    /// In each `chosen` lane, the bit that the tile of its address has in a [`TileSet`].
    #[inline(always)]
    pub(crate) fn tile_bits<S: Simd>(addresses: I32s<S>, chosen: Mask<S>) -> I32s<S> {
        (chosen.to_vector() & 1) << (addresses >> TILE_BLOCKS.ilog2() & (REGION_TILES as i32 - 1))
    }
}
