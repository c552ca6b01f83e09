//! The range of depths that a camera's tile shows, which decides what part of a shadow map it may look up.
//!
//! A tile on a silhouette shows an object and what lies far behind it. One range around both would sweep over much of
//! the map. So such a tile is cut at its middle depth into two ranges, each as thin as its own samples allow.

use rastile_binning::{BlockAddress, PrimitiveTable, VisibilityId};
use rastile_math::simd::*;
use rastile_scene::prepared::PartId;

use crate::{coverage::block::BlockSink, depth_test::TileSamples};

/// The depths of some of a tile's samples.
#[derive(Clone, Copy, Debug, Default)]
pub struct DepthRange {
    /// The farthest and the nearest.
    pub depths: [f32; 2],
    /// The part that all those samples show, if that is known.
    pub only_part: Option<PartId>,
}

/// The depths of all of a tile's samples.
#[derive(Clone, Copy, Debug, Default)]
pub struct DepthRanges {
    /// The range of the farther samples, or of all if there is no `front`.
    pub back: DepthRange,
    /// The range of the nearer samples.
    pub front: Option<DepthRange>,
}

impl DepthRanges {
    /// Cuts in two the opaque `samples` whose farthest and nearest are `depths`.
    #[inline(always)]
    pub(crate) fn split<S: Simd, const N: usize>(
        simd: S,
        samples: TileSamples<N>,
        depths: [f32; 2],
        table: &PrimitiveTable,
    ) -> Self {
        let middle = (depths[0].to_bits() as i32).midpoint(depths[1].to_bits() as i32);
        let [mut back, mut back_ids, mut front] = [Extremes::empty(simd); 3];
        for (depth, ids) in samples.depth.as_flattened().iter().zip(samples.ids.as_flattened()) {
            // Or-ing in a sign makes a lane negative, which leaves it out of the extremes.
            let is_front = (ints(simd, middle) - depth.load(simd)) >> 31;
            let covered_depth = depth.load(simd) | ids.load(simd) >> 31;
            back.add(covered_depth | is_front);
            back_ids.add(ids.load(simd) | is_front);
            front.add(covered_depth | !is_front);
        }
        // Ids follow the scene's order, so those between two ids of one part are that part's too.
        let [first, last] = back_ids.reduce().map(|id| table.primitive(VisibilityId(id)).part);
        Self {
            back: DepthRange { depths: back.depths(), only_part: (first == last).then_some(first) },
            front: Some(DepthRange { depths: front.depths(), only_part: None }),
        }
    }

    /// The farthest and the nearest depth of all the samples.
    #[inline]
    pub fn depths(&self) -> [f32; 2] {
        [self.back.depths[0], self.front.unwrap_or(self.back).depths[1]]
    }
}

/// The least and greatest of some numbers, lane by lane.
#[derive(Clone, Copy)]
pub(crate) struct Extremes<S: Simd>([I32s<S>; 2]);

impl<S: Simd> Extremes<S> {
    #[inline(always)]
    pub(crate) fn empty(simd: S) -> Self {
        Self([ints(simd, i32::MAX), ints(simd, 0)])
    }

    /// Negative lanes are left out: they are greatest as unsigned numbers, and least as signed ones.
    #[inline(always)]
    pub(crate) fn add(&mut self, numbers: I32s<S>) {
        self.0 = [self.0[0].cast_unsigned().min(numbers.cast_unsigned()).cast_signed(), self.0[1].max(numbers)];
    }

    #[inline(always)]
    fn reduce(self) -> [i32; 2] {
        [self.0[0].reduce_min(), self.0[1].reduce_max()]
    }

    /// The farthest and nearest, if the numbers were the bits of depths.
    #[inline(always)]
    pub(crate) fn depths(self) -> [f32; 2] {
        bytemuck::cast(self.reduce())
    }
}

impl<S: Simd, const N: usize> BlockSink<S, N> for Extremes<S> {
    #[inline(always)]
    fn put(&mut self, _: BlockAddress, depth: [I32s<S>; N], _: VisibilityId) {
        for depth in depth {
            self.add(depth);
        }
    }
}
