//! The alpha test, which cuts holes in masked surfaces and in some transparent ones.
//!
//! A block takes the depth test first, without writing. If any sample passes, the block waits in a queue. Shading then
//! looks up alpha only where it matters and for many blocks at once, and what is left of each block is drawn.

use glam::UVec2;
use rastile_binning::{BlockAddress, Pass, PrimitiveTable, Region, VisibilityId};
use rastile_math::{grid::block_corner, simd::*};
use rastile_scene::prepared::PrimitiveId;

use crate::{coverage::block::BlockSink, depth_test::SampleBuffer, transparency::TransparencyLayers};

/// Shading is asked once this many of large triangles' blocks wait. More would share more set-up, but hide each other less.
pub(crate) const QUERIES_PER_FLUSH: usize = 192;

/// Some pixels of a block, in which a primitive is drawn if it passes the alpha test.
#[derive(Clone, Copy, Debug)]
pub struct AlphaQuery {
    /// The primitive.
    pub primitive: PrimitiveId,
    /// The block's first pixel on the screen.
    pub corner: UVec2,
    /// A bit for each of the pixels.
    pub lanes: u16,
}

/// Runs the alpha test. The shading crate implements this, since it depends on this crate and cannot be called from it.
pub trait AlphaTest {
    /// Clears the lanes of each query in which its primitive fails the test.
    fn discard(&mut self, pass: &Pass, queries: &mut [AlphaQuery]);
}

/// Blocks that passed the depth test, and wait for the alpha test.
#[derive(Default)]
pub(crate) struct AlphaQueue {
    pub(crate) queries: Vec<AlphaQuery>,
    targets: Vec<(BlockAddress, VisibilityId)>,
    /// Each query's depth at each sample; negative where it lost the depth test.
    depth: Vec<Lanes<i32>>,
}

impl AlphaQueue {
    /// Hands what is left of each block to `sink`, and empties the queue.
    #[inline(always)]
    pub(crate) fn release<S: Simd, const N: usize>(&mut self, simd: S, sink: &mut impl BlockSink<S, N>) {
        for ((query, &(block, id)), samples) in
            self.queries.iter().zip(&self.targets).zip(self.depth.as_chunks::<N>().0)
        {
            if query.lanes != 0 {
                let mut depth = [Mask::from_bitmask(simd, u64::from(!query.lanes)).to_vector() & i32::MIN; N];
                for sample in 0..N {
                    depth[sample] |= samples[sample].load(simd);
                }
                sink.put(block, depth, id);
            }
        }
        self.clear();
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.queries.clear();
        self.targets.clear();
        self.depth.clear();
    }
}

/// The depth test without its write. The blocks that pass go to the alpha test's queue.
pub(crate) struct EarlyDepthTest<'a> {
    pub(crate) queue: &'a mut AlphaQueue,
    /// Set for transparent surfaces that need no alpha test, which skip the queue.
    pub(crate) bypass: Option<&'a mut TransparencyLayers>,
    pub(crate) samples: &'a SampleBuffer,
    pub(crate) table: &'a PrimitiveTable,
    pub(crate) region: &'a Region,
}

impl<S: Simd, const N: usize> BlockSink<S, N> for EarlyDepthTest<'_> {
    #[inline(always)]
    fn put(&mut self, address: BlockAddress, mut depth: [I32s<S>; N], id: VisibilityId) {
        let mut lanes = 0;
        for sample in 0..N {
            let passes = self.samples.would_win(address.get() * N + sample, depth[sample], id);
            depth[sample] |= (!passes).to_vector() & i32::MIN;
            lanes |= passes.bits();
        }
        if lanes == 0 {
            return;
        }
        if let Some(layers) = &mut self.bypass {
            return layers.put(address, depth, id);
        }
        let (tile, block) = address.split();
        let corner = self.region.origin + tile.corner() + UVec2::from(block_corner(block).map(|pixels| pixels as u32));
        self.queue.queries.push(AlphaQuery { primitive: self.table.primitive(id), corner, lanes });
        self.queue.targets.push((address, id));
        for sample in 0..N {
            self.queue.depth.push(depth[sample].into());
        }
    }
}
