//! A finished tile as shading wants it: its visible primitives, and the pixels of each.
//!
//! Depth and keys stay in the rasterizer's cache. What goes to memory between the passes is this list, which for a
//! floor is one primitive, and for the densest mesh a few bytes a pixel.

use rastile_binning::{NO_KEY, Roster};
use rastile_math::{grid::TILE_PIXELS, simd::*};
use rastile_scene::prepared::{PartId, PrimitiveId};

use crate::coverage::Sink;

/// What can be seen in one tile.
#[derive(Clone, Debug, Default)]
pub struct VisibleTile {
    /// The nearest opaque surface at each sample.
    pub opaque: Layer,
    /// Kept from frame to frame for its memory; only the first `glass_layers` count.
    pub(crate) glass: Vec<Layer>,
    pub(crate) glass_layers: usize,
    /// The farthest and nearest sample of any layer. Meaningless if the tile is empty.
    pub nearness: [f32; 2],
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

    /// The part that is seen, if there is only one.
    pub fn sole_part(&self) -> Option<PartId> {
        let mut parts = self
            .glass()
            .iter()
            .chain([&self.opaque])
            .flat_map(|layer| &layer.primitives)
            .map(|primitive| primitive.part);
        parts.next().filter(|&first| parts.all(|part| part == first))
    }
}

/// At most one surface at each sample of a tile.
#[derive(Clone, Debug, Default)]
pub struct Layer {
    /// The primitives. Blocks and pixels name them by position.
    pub primitives: Vec<PrimitiveId>,
    /// The blocks that one primitive fills.
    pub blocks: Vec<WholeBlock>,
    /// The covered pixels of the other blocks, once for each primitive in them.
    pub pixels: Vec<LoosePixel>,
    /// The blocks in `blocks`, as a set.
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
    const SAMPLES_SHIFT: u32 = TILE_PIXELS.ilog2();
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

/// A layer has at most one primitive for each sample.
const MOST_PRIMITIVES: usize = 4 * TILE_PIXELS;

/// Numbers the distinct keys of a layer.
///
/// A key finds its number through a table that is indexed by its low bits and never cleared; an entry counts only if
/// the list confirms it. When two keys share an entry, one may be numbered twice, which costs a little set-up.
struct Numbering {
    guesses: [u16; MOST_PRIMITIVES],
    keys: [i32; 2 * MOST_PRIMITIVES],
}

impl Numbering {
    #[inline(always)]
    fn number(&mut self, key: i32, count: &mut usize) -> usize {
        // Written ahead, so that a new key needs no branch. A stale guess at this very place is then right.
        self.keys[*count % self.keys.len()] = key;
        let guess = &mut self.guesses[key as usize % MOST_PRIMITIVES];
        let known = usize::from(*guess).min(*count);
        let number = std::hint::select_unpredictable(self.keys[known % self.keys.len()] == key, known, *count);
        *guess = number as u16;
        *count += usize::from(number == *count);
        number
    }
}

/// Turns blocks of keys into a [`Layer`].
pub(crate) struct Lister {
    numbering: Box<Numbering>,
    count: usize,
    /// Each loose pixel without its primitive, and its key.
    loose: LaneQueue<2>,
}

impl Default for Lister {
    fn default() -> Self {
        let numbering = Box::new(Numbering { guesses: [0; _], keys: [0; _] });
        Self { numbering, count: 0, loose: LaneQueue::default() }
    }
}

/// The farthest and nearest of some samples, lane by lane.
pub(crate) struct DepthRange<S: Simd>([I32s<S>; 2]);

impl<S: Simd> DepthRange<S> {
    #[inline(always)]
    pub(crate) fn empty(simd: S) -> Self {
        Self([ints(simd, i32::MAX), ints(simd, 0)])
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, depth: I32s<S>, keys: I32s<S>) {
        let uncovered = keys >> 31;
        self.0 = [self.0[0].min(depth | uncovered.shift_down(1)), self.0[1].max(depth | uncovered)];
    }

    #[inline(always)]
    pub(crate) fn reduce(self) -> [f32; 2] {
        [f32::from_bits(self.0[0].reduce_min() as u32), f32::from_bits(self.0[1].reduce_max() as u32)]
    }
}

impl<S: Simd, const N: usize> Sink<S, N> for DepthRange<S> {
    #[inline(always)]
    fn put(&mut self, _block: usize, nearness: [I32s<S>; N], key: i32) {
        for nearness in nearness {
            self.add(nearness, ints(nearness.simd, key));
        }
    }
}

impl Layer {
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
        self.blocks.extend((0..u64::BITS as u16).map(|block| WholeBlock { block, primitive: 0 }));
        self.whole = u64::MAX;
    }
}

impl Lister {
    /// Adds one block to a layer that was cleared.
    #[inline(always)]
    pub(crate) fn add_block<S: Simd, const N: usize>(&mut self, block: usize, keys: [I32s<S>; N], layer: &mut Layer) {
        let (simd, first) = (keys[0].simd, keys[0][0]);
        let mut uniform = Mask::splat(simd, true);
        for sample in 0..N {
            uniform &= keys[sample].simd_eq(first);
        }
        if uniform.all_true() {
            if first != NO_KEY {
                let primitive = self.numbering.number(first, &mut self.count) as u16;
                layer.blocks.push(WholeBlock { block: block as u16, primitive });
                layer.whole |= 1 << block;
            }
            return;
        }
        layer.mixed |= 1 << block;
        let pixels = LANE_INDEX.load(simd) + (block * LANES) as i32;
        // A primitive is listed at the first sample that it has in a pixel, with all the others that it has there.
        for sample in 0..N {
            let mut is_first = keys[sample].simd_gt(NO_KEY);
            let mut samples = ints(simd, if N == 1 { LoosePixel::ALL_SAMPLES as i32 } else { 1 << sample });
            for earlier in 0..sample {
                is_first &= keys[sample].simd_ne(keys[earlier]);
            }
            for later in sample + 1..N {
                samples |= keys[sample].simd_eq(keys[later]).to_vector() & (1 << later);
            }
            self.loose.push(is_first, [pixels | samples << LoosePixel::SAMPLES_SHIFT, keys[sample]]);
        }
    }

    /// Completes the layer, and gets ready for another.
    #[inline(always)]
    pub(crate) fn finish(&mut self, roster: &Roster, layer: &mut Layer) {
        let ([pixels, keys], numbering) = (self.loose.fields(), &mut *self.numbering);
        let mut count = std::mem::take(&mut self.count);
        layer.pixels.extend_from_slice(bytemuck::cast_slice(pixels));
        for (pixel, &key) in layer.pixels.iter_mut().zip(keys) {
            pixel.0 |= (numbering.number(key, &mut count) << LoosePixel::PRIMITIVE_SHIFT) as i32;
        }
        layer.primitives.extend(numbering.keys[..count].iter().map(|&key| roster.primitive(key)));
        self.loose.clear();
    }
}
