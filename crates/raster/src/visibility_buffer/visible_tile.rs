//! A finished tile as shading reads it: its visible primitives, and the pixels of each.

use rastile_math::grid::{TILE_BLOCKS, TILE_PIXELS};
use rastile_scene::prepared::{PartId, PrimitiveId};

use super::depth_ranges::DepthRanges;

/// What can be seen in one tile.
#[derive(Clone, Debug, Default)]
pub struct VisibleTile {
    /// The nearest opaque surface at each sample.
    pub opaque: Layer,
    /// Only the first `transparent_count` layers are in use. The others are kept for their memory.
    pub(crate) transparent: Vec<Layer>,
    pub(crate) transparent_count: usize,
    /// The depths of all the layers' samples. They are meaningless if the tile is empty.
    pub ranges: DepthRanges,
}

impl VisibleTile {
    /// The transparent surfaces in front of the opaque ones, from near to far at each sample.
    #[inline]
    pub fn transparent(&self) -> &[Layer] {
        &self.transparent[..self.transparent_count]
    }

    /// Whether only the background is seen.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.opaque.primitives.is_empty() && self.transparent_count == 0
    }

    /// The part that is seen, if there is only one. A tile of many fragments is not searched: it is rarely a flat floor.
    #[inline]
    pub(crate) fn only_part(&self) -> Option<PartId> {
        let mut parts = self
            .transparent()
            .iter()
            .chain([&self.opaque])
            .flat_map(|layer| &layer.primitives)
            .map(|primitive| primitive.part);
        parts.next().filter(|&first| self.opaque.fragments.len() <= TILE_PIXELS / 2 && parts.all(|part| part == first))
    }
}

/// At most one surface at each sample of a tile.
#[derive(Clone, Debug, Default)]
pub struct Layer {
    /// The primitives. Blocks and fragments name them by position.
    pub primitives: Vec<PrimitiveId>,
    /// The full blocks. The list is left empty if one primitive fills the whole tile.
    pub(crate) blocks: Vec<FullBlock>,
    /// The covered pixels of the other blocks, once for each primitive in them.
    pub fragments: Vec<PixelFragment>,
    /// The full blocks, as a set.
    pub full: u64,
    /// The blocks that `fragments` lie in, as a set.
    pub mixed: u64,
}

/// A block whose every sample shows one primitive.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(4))]
pub struct FullBlock {
    /// Its number in the tile.
    pub block: u16,
    /// A position in [`Layer::primitives`].
    pub primitive: u16,
}

/// The samples of one pixel that show one primitive, in one word.
///
/// ```text
/// bits   31..14      13..10    9..4    3..0
///        primitive   samples   block   lane
/// ```
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct PixelFragment(pub i32);

impl PixelFragment {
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
    pub fn blocks(&self) -> &[FullBlock] {
        static ALL: [FullBlock; TILE_BLOCKS] = {
            let (mut blocks, mut block) = ([FullBlock { block: 0, primitive: 0 }; TILE_BLOCKS], 0);
            while block < TILE_BLOCKS {
                blocks[block].block = block as u16;
                block += 1;
            }
            blocks
        };
        if self.blocks.is_empty() && self.full != 0 { &ALL } else { &self.blocks }
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.primitives.clear();
        self.blocks.clear();
        self.fragments.clear();
        (self.full, self.mixed) = (0, 0);
    }

    /// Makes this the layer of a tile that one primitive fills.
    pub(crate) fn fill(&mut self, primitive: PrimitiveId) {
        self.clear();
        self.primitives.push(primitive);
        self.full = u64::MAX;
    }
}
