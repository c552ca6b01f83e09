//! The depths that a camera's tile shows, which decide what it may read from a shadow map.
//!
//! A tile on an outline shows an object and what lies far behind it. One range around both would sweep over much of the
//! map, so such a tile is cut at its middle depth into two *slabs*, each as thin as its own samples allow.

use rastile_binning::Roster;
use rastile_math::simd::*;
use rastile_scene::prepared::PartId;

use crate::{coverage::Sink, tiles::TileSamples};

/// Some of a tile's samples.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slab {
    /// The farthest and the nearest.
    pub nearness: [f32; 2],
    /// The part that they all show, if that is known.
    pub sole_part: Option<PartId>,
}

/// All of a tile's samples.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slabs {
    /// The farther ones, or all.
    pub back: Slab,
    /// The others.
    pub front: Option<Slab>,
}

impl Slabs {
    /// Cuts in two the opaque `samples` whose range is `nearness`.
    #[inline(always)]
    pub(crate) fn split<S: Simd, const N: usize>(
        simd: S,
        samples: TileSamples<N>,
        nearness: [f32; 2],
        roster: &Roster,
    ) -> Self {
        let middle = (nearness[0].to_bits() as i32).midpoint(nearness[1].to_bits() as i32);
        let (mut back, mut back_keys, mut front) =
            (Extremes::empty(simd), Extremes::empty(simd), Extremes::empty(simd));
        for (depth, keys) in samples.depth.as_flattened().iter().zip(samples.keys.as_flattened()) {
            let (keys, depth) = (keys.load(simd), depth.load(simd));
            let (depth, is_front) = (depth | keys >> 31, (ints(simd, middle) - depth) >> 31);
            back.add(depth | is_front);
            back_keys.add(keys | is_front);
            front.add(depth | !is_front);
        }
        // Keys follow the scene's order, so those between two of one part are that part's too.
        let [first, last] = back_keys.reduce().map(|key| roster.primitive(key).part);
        Self {
            back: Slab { nearness: back.nearness(), sole_part: (first == last).then_some(first) },
            front: Some(Slab { nearness: front.nearness(), sole_part: None }),
        }
    }

    /// The farthest and the nearest of all.
    #[inline]
    pub fn nearness(&self) -> [f32; 2] {
        [self.back.nearness[0], self.front.unwrap_or(self.back).nearness[1]]
    }
}

/// The least and greatest of some numbers, lane by lane.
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

    /// The farthest and nearest, if the numbers were depths.
    #[inline(always)]
    pub(crate) fn nearness(self) -> [f32; 2] {
        bytemuck::cast(self.reduce())
    }
}

impl<S: Simd, const N: usize> Sink<S, N> for Extremes<S> {
    #[inline(always)]
    fn put(&mut self, _block: usize, nearness: [I32s<S>; N], _key: i32) {
        for nearness in nearness {
            self.add(nearness);
        }
    }
}
