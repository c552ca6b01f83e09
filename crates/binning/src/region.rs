//! Regions, or macrotiles: the rectangles of tiles that one task bins and rasterizes.

use glam::UVec2;
use rastile_math::{
    View,
    grid::{Samples, TILE_SIZE, tiles_over},
};

use crate::tile::{MOST_TILES, TileIndex};

/// A region's size with four samples. A tile then takes four times the cache, but any smaller region would cut too many
/// meshlets.
const MULTISAMPLED_REGION_TILES: UVec2 = UVec2::splat(4);

/// A rectangle of tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Region {
    /// Its first pixel, which is a tile's first.
    pub origin: UVec2,
    /// Its width and height in pixels. At the picture's edge they are not whole tiles.
    pub size: UVec2,
    /// The [`RegionGrid`] cell that it is, or was cut from.
    pub cell: usize,
}

impl Region {
    /// How many tiles it has, across and down.
    #[inline]
    pub fn tiles(&self) -> UVec2 {
        tiles_over(self.size)
    }

    /// Its tiles, row by row.
    pub fn tile_indices(&self) -> impl Iterator<Item = TileIndex> + use<> {
        let tiles = self.tiles();
        (0..tiles.y).flat_map(move |row| (0..tiles.x).map(move |column| TileIndex::at(column, row)))
    }

    /// A tile's column and row among all the view's tiles.
    #[inline]
    pub fn tile_on_screen(&self, tile: TileIndex) -> UVec2 {
        (self.origin + tile.corner()) / TILE_SIZE as u32
    }

    /// The region cut across its longer side, unless it is one tile.
    pub fn halves(&self) -> Option<[Self; 2]> {
        let axis = self.tiles().max_position();
        let mut cut = UVec2::ZERO;
        cut[axis] = self.tiles()[axis] / 2 * TILE_SIZE as u32;
        let mut first = *self;
        first.size[axis] = cut[axis];
        (cut[axis] > 0).then_some([first, Self { origin: self.origin + cut, size: self.size - cut, ..*self }])
    }
}

/// A view cut into equal regions, row by row. A busy one may be halved afterwards.
#[derive(Clone, Copy, Debug, Default)]
pub struct RegionGrid {
    /// The view's size in pixels.
    size: UVec2,
    /// A cell's width and height are 2 to these powers.
    cell_bits: UVec2,
    cells: UVec2,
}

impl RegionGrid {
    /// The largest regions whose samples stay in a core's own cache.
    pub fn new(view: &View, samples: Samples) -> Self {
        let tiles = if samples == Samples::One { MOST_TILES } else { MULTISAMPLED_REGION_TILES };
        let cell_bits = (tiles * TILE_SIZE as u32).map(u32::ilog2);
        Self { size: view.size, cell_bits, cells: ((view.size - 1) >> cell_bits) + 1 }
    }

    /// How many cells there are.
    pub fn cell_count(&self) -> usize {
        self.cells.element_product() as usize
    }

    /// One cell.
    pub fn region(&self, cell: usize) -> Region {
        let origin = UVec2::new(cell as u32 % self.cells.x, cell as u32 / self.cells.x) << self.cell_bits;
        Region { origin, size: (UVec2::ONE << self.cell_bits).min(self.size - origin), cell }
    }

    /// Calls `visit` with each cell that a rectangle touches.
    #[inline(always)]
    pub(crate) fn for_cells_under(&self, pixels: PixelRect, mut visit: impl FnMut(usize)) {
        let [first, last] = [pixels.first(), pixels.last()].map(|pixel| pixel >> self.cell_bits);
        for y in first.y..last.y + 1 {
            for x in first.x..last.x + 1 {
                visit((y * self.cells.x + x) as usize);
            }
        }
    }
}

/// The pixels from one corner to another, both included, each packed as x | y << 16.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PixelRect(pub(crate) [i32; 2]);

impl PixelRect {
    #[inline(always)]
    pub(crate) fn new(corners: [UVec2; 2]) -> Self {
        Self(corners.map(|pixel| (pixel.x | pixel.y << 16) as i32))
    }

    #[inline(always)]
    pub(crate) fn first(self) -> UVec2 {
        unpack(self.0[0])
    }

    #[inline(always)]
    pub(crate) fn last(self) -> UVec2 {
        unpack(self.0[1])
    }

    /// The part that lies in a region, measured from the region's corner.
    #[inline]
    pub(crate) fn within(self, region: &Region) -> Option<Self> {
        let (first, last) = (self.first().max(region.origin), self.last().min(region.origin + region.size - 1));
        first.cmple(last).all().then(|| Self::new([first - region.origin, last - region.origin]))
    }

    #[inline(always)]
    pub(crate) fn size(self) -> UVec2 {
        self.last() - self.first() + 1
    }
}

/// The x and y in one lane of [`Pairs`](rastile_math::simd::Pairs).
#[inline(always)]
pub(crate) fn unpack(pair: i32) -> UVec2 {
    UVec2::new(pair as u32 & 0xffff, pair as u32 >> 16)
}
