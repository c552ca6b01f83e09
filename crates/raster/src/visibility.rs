//! A finished tile as shading wants it: its visible primitives, and the pixels of each.
//!
//! Depth and keys stay in the rasterizer's cache. What goes to memory between the passes is this list, which for a
//! floor is one primitive, and for the densest mesh a few bytes a pixel.

use rastile_math::grid::{TILE_BLOCKS, TILE_PIXELS};
use rastile_scene::prepared::{PartId, PrimitiveId};

use crate::Slabs;

/// What can be seen in one tile.
#[derive(Clone, Debug, Default)]
pub struct VisibleTile {
    /// The nearest opaque surface at each sample.
    pub opaque: Layer,
    /// Kept from frame to frame for its memory; only the first `glass_layers` count.
    pub(crate) glass: Vec<Layer>,
    pub(crate) glass_layers: usize,
    /// Where the samples of all the layers lie. Meaningless if the tile is empty.
    pub slabs: Slabs,
}

impl VisibleTile {
    /// The transparent surfaces in front of the opaque ones, from near to far at each sample.
    #[inline]
    pub fn glass(&self) -> &[Layer] {
        &self.glass[..self.glass_layers]
    }

    /// Whether only the background is seen.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.opaque.primitives.is_empty() && self.glass_layers == 0
    }

    /// The part that is seen, if there is only one and it has few edges here, as a floor has.
    #[inline]
    pub(crate) fn find_sole_part(&self) -> Option<PartId> {
        let mut parts = self
            .glass()
            .iter()
            .chain([&self.opaque])
            .flat_map(|layer| &layer.primitives)
            .map(|primitive| primitive.part);
        parts.next().filter(|&first| self.opaque.pixels.len() <= TILE_PIXELS / 2 && parts.all(|part| part == first))
    }
}

/// At most one surface at each sample of a tile.
#[derive(Clone, Debug, Default)]
pub struct Layer {
    /// The primitives. Blocks and pixels name them by position.
    pub primitives: Vec<PrimitiveId>,
    /// Empty if one primitive fills the tile.
    pub(crate) blocks: Vec<WholeBlock>,
    /// The covered pixels of the other blocks, once for each primitive in them.
    pub pixels: Vec<LoosePixel>,
    /// The whole blocks, as a set.
    pub whole: u64,
    /// The blocks that `pixels` lie in, as a set.
    pub mixed: u64,
}

/// A block whose every sample shows one primitive.
#[derive(Clone, Copy, Debug, Default)]
pub struct WholeBlock {
    /// Its number in the tile.
    pub block: u16,
    /// A position in [`Layer::primitives`].
    pub primitive: u16,
}

/// Some samples of one pixel, and the primitive that they show, in one word.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct LoosePixel(pub i32);

impl LoosePixel {
    /// Where the bits of the samples begin.
    pub const SAMPLES_SHIFT: u32 = TILE_PIXELS.ilog2();
    /// Where the position in [`Layer::primitives`] begins.
    pub const PRIMITIVE_SHIFT: u32 = Self::SAMPLES_SHIFT + 4;
    /// The value of [`samples`](Self::samples) for the whole pixel, however many it has.
    pub const ALL_SAMPLES: usize = 0b1111;

    /// Sixteen times its block, plus its lane.
    #[inline(always)]
    pub fn pixel(self) -> usize {
        self.0 as usize % TILE_PIXELS
    }

    /// A bit for each of four samples.
    #[inline(always)]
    pub fn samples(self) -> usize {
        self.0 as usize >> Self::SAMPLES_SHIFT & Self::ALL_SAMPLES
    }

    /// A position in [`Layer::primitives`].
    #[inline(always)]
    pub fn primitive(self) -> usize {
        self.0 as u32 as usize >> Self::PRIMITIVE_SHIFT
    }
}

impl Layer {
    /// The blocks that one primitive fills.
    #[inline]
    pub fn blocks(&self) -> &[WholeBlock] {
        static ALL: [WholeBlock; TILE_BLOCKS] = {
            let (mut blocks, mut block) = ([WholeBlock { block: 0, primitive: 0 }; TILE_BLOCKS], 0);
            while block < TILE_BLOCKS {
                blocks[block].block = block as u16;
                block += 1;
            }
            blocks
        };
        if self.blocks.is_empty() && self.whole != 0 { &ALL } else { &self.blocks }
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.primitives.clear();
        self.blocks.clear();
        self.pixels.clear();
        (self.whole, self.mixed) = (0, 0);
    }

    /// Makes this the layer of a tile that one primitive fills.
    pub(crate) fn fill(&mut self, primitive: PrimitiveId) {
        self.clear();
        self.primitives.push(primitive);

        self.whole = u64::MAX;
    }
}
