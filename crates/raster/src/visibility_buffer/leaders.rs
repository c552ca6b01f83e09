//! Compacting a tile with hundreds of primitives and one sample a pixel, by scatter and gather.
//!
//! A loop over each block's primitives would run up to 16 times, each step waiting for the last. Instead, every pixel
//! writes a *claim* to its id's slot in a table. Whichever claim stays there makes its pixel the id's *leader*. Only
//! leaders are numbered, and each pixel then fetches its leader's number.
//!
//! Two ids may share a slot. The pixels of the id that loses it all lead themselves, so shading fits that primitive's attributes more than once.

use fearless_simd_macros::simd;
use rastile_binning::{PrimitiveTable, VisibilityId};
use rastile_math::{
    grid::{TILE_BLOCKS, TILE_PIXELS, set_bits},
    simd::*,
};

use super::visible_tile::{Layer, PixelFragment};

/// A claim is its id's high 16 bits, and its pixel in the low 16. The id's own low 16 bits pick the slot.
const ID_BITS: i32 = !0xffff;

pub(super) struct Leaders {
    /// The last claim to each slot. Only slots that this tile wrote are read, so the table is never cleared.
    slots: WordTable,
    /// Each pixel's own claim at first, and then its leader's.
    claims: [Lanes<i32>; TILE_BLOCKS],
    /// Each leader's number, shifted as in a [`PixelFragment`]. The primitives of full blocks come after the pixels.
    numbers: [i32; 2 * TILE_PIXELS],
}

impl Default for Leaders {
    fn default() -> Self {
        Self { slots: WordTable::default(), claims: [Lanes::default(); _], numbers: [0; _] }
    }
}

impl Leaders {
    /// Adds the primitives of the layer's mixed blocks to it, and their pixels to the empty `fragments`. `numbered` are
    /// the ids of the primitives that it has already.
    #[simd]
    #[inline(never)]
    pub(super) fn compact<S: Simd>(
        &mut self,
        simd: S,
        ids: &[Lanes<i32>; TILE_BLOCKS],
        numbered: &[i32],
        table: &PrimitiveTable,
        layer: &mut Layer,
        fragments: &mut LaneQueue<1>,
    ) {
        let Self { slots, claims, numbers } = self;
        let slots = &mut **slots;
        let blocks = set_bits(layer.mixed).map(|block| block % TILE_BLOCKS);
        // Every pixel claims its slot, and then the ids that already have a number take theirs back.
        for block in blocks.clone() {
            claims[block].store(ids[block].load(simd) & ID_BITS | (LANE_INDEX.load(simd) + (block * LANES) as i32));
            let (ids, claims) = std::hint::black_box((&ids[block], &claims[block]));
            for lane in 0..LANES {
                slots[usize::from(ids[lane] as u16)] = claims[lane];
            }
        }
        for (number, &id) in numbered.iter().enumerate() {
            slots[usize::from(id as u16)] = id & ID_BITS | (TILE_PIXELS + number) as i32;
            numbers[TILE_PIXELS + number] = (number as i32) << PixelFragment::PRIMITIVE_SHIFT;
        }
        // Each pixel finds its leader. The leaders wait in `fragments` to be numbered.
        for block in blocks.clone() {
            let (ids, own) = (ids[block].load(simd), claims[block].load(simd));
            let found = gather(slots, ids);
            let leader = ((found ^ own) & ID_BITS).simd_eq(0).select(found, own);
            fragments.push(leader.simd_eq(own) & ids.simd_gt(VisibilityId::NONE.0), [own]);
            claims[block].store(leader);
        }
        layer.primitives.extend(fragments.fields()[0].iter().zip(numbered.len() as i32..i32::MAX).map(
            |(&claim, number)| {
                let pixel = claim as usize % TILE_PIXELS;
                numbers[pixel] = number << PixelFragment::PRIMITIVE_SHIFT;
                table.primitive(VisibilityId(ids[pixel / LANES][pixel % LANES]))
            },
        ));
        fragments.clear();
        for block in blocks {
            let pixels = LANE_INDEX.load(simd)
                + ((block * LANES) | (PixelFragment::ALL_SAMPLES << PixelFragment::SAMPLES_SHIFT)) as i32;
            let is_covered = ids[block].load(simd).simd_gt(VisibilityId::NONE.0);
            fragments.push(is_covered, [pixels | gather(numbers, claims[block].load(simd))]);
        }
    }
}
