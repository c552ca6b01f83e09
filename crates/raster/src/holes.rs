//! Surfaces that must be asked about before they are drawn: cut-outs, and glass, which may have holes too.
//!
//! Their blocks pass the depth test first, and then wait in a list, so that shading looks up alpha only where it
//! matters and for many blocks at once.

use glam::UVec2;
use rastile_binning::{Pass, Region, Roster};
use rastile_math::{
    grid::{TILE_BLOCKS, block_corner},
    simd::*,
};
use rastile_scene::prepared::PrimitiveId;

use crate::{coverage::Sink, glass::Glass, tiles::SampleStore};

/// Blocks that wait before shading is asked. More would share more set-up, but hide each other less.
pub(crate) const MOST_WAITING: usize = 192;

/// Some pixels of a block that a primitive would be drawn in.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    /// The primitive.
    pub primitive: PrimitiveId,
    /// The block's first pixel on the screen.
    pub corner: UVec2,
    /// The pixels.
    pub lanes: u16,
}

/// Finds the holes in surfaces. Shading does this, and it depends on this crate, so it is handed in.
pub trait AlphaTest {
    /// Clears the lanes of each probe in which its primitive has a hole.
    fn punch_holes(&mut self, pass: &Pass, probes: &mut [Probe]);
}

/// Blocks that passed the depth test, and wait for the alpha test.
#[derive(Default)]
pub(crate) struct Waiting {
    pub(crate) probes: Vec<Probe>,
    /// Each probe's block address and key.
    targets: Vec<(usize, i32)>,
    /// Each probe's nearness at each sample; negative where it lost the depth test.
    nearness: Vec<Lanes<i32>>,
}

impl Waiting {
    /// Hands what is left of each block to `sink`, and empties the list.
    #[inline(always)]
    pub(crate) fn release<S: Simd, const N: usize>(&mut self, simd: S, sink: &mut impl Sink<S, N>) {
        for ((probe, &(block, key)), samples) in
            self.probes.iter().zip(&self.targets).zip(self.nearness.as_chunks::<N>().0)
        {
            if probe.lanes != 0 {
                let mut nearness = [Mask::from_bitmask(simd, u64::from(!probe.lanes)).to_vector() & i32::MIN; N];
                for sample in 0..N {
                    nearness[sample] |= samples[sample].load(simd);
                }
                sink.put(block, nearness, key);
            }
        }
        self.clear();
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.probes.clear();
        self.targets.clear();
        self.nearness.clear();
    }
}

/// Adds the blocks that pass the depth test to the waiting list.
pub(crate) struct Enqueue<'a> {
    pub(crate) waiting: &'a mut Waiting,
    /// Glass that has no holes need not wait, and goes straight here.
    pub(crate) clear_glass: Option<&'a mut Glass>,
    pub(crate) samples: &'a SampleStore,
    pub(crate) roster: &'a Roster,
    pub(crate) region: &'a Region,
}

impl<S: Simd, const N: usize> Sink<S, N> for Enqueue<'_> {
    #[inline(always)]
    fn put(&mut self, block: usize, mut nearness: [I32s<S>; N], key: i32) {
        let mut lanes = 0;
        for sample in 0..N {
            let passes = self.samples.test(block * N + sample, nearness[sample], key);
            nearness[sample] |= (!passes).to_vector() & i32::MIN;
            lanes |= passes.bits();
        }
        if lanes == 0 {
            return;
        }
        if let Some(glass) = &mut self.clear_glass {
            return glass.put(block, nearness, key);
        }
        let in_tile = UVec2::from(block_corner(block % TILE_BLOCKS).map(|pixels| pixels as u32));
        let corner = self.region.origin + Region::tile_corner(block / TILE_BLOCKS) + in_tile;
        self.waiting.probes.push(Probe { primitive: self.roster.primitive(key), corner, lanes });
        self.waiting.targets.push((block, key));
        for sample in 0..N {
            self.waiting.nearness.push(nearness[sample].into());
        }
    }
}
