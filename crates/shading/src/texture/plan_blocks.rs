//! Finding taps block by block.
//!
//! The division by w, the level of detail, the wrap and the slopes are found at the centres of 16 blocks, in one vector.
//! A pixel then only steps from its block's centre, in 16 bits:
//!
//! ```text
//! (i, j)   = the pixel's place in the block · (1 − bend · that place)
//! position = the centre's + (i, j) · slopes
//! ```
//!
//! The *bend* is the relative change of 1 / w, so the first line is perspective to the first order.

use fearless_simd_macros::simd;
use glam::Vec2;
use rastile_math::{
    grid::{LANE_X, LANE_Y},
    simd::*,
};
use rastile_scene::{Wrap, prepared::MipChain};

use super::{
    lod::{Coordinates, LOD_BITS, LodScale, wrapped},
    plan_pixels::corner,
    settings::Sampler,
    taps::{POSITION_BITS, Taps},
};
use crate::{
    attributes::planes::PlaneTable,
    packet::{PAIRS, PerBlock, Pixels},
};

/// A block's outer pixels are this far from its centre along each axis.
const REACH: f32 = 1.5;
/// Up to this bend over a block, what the first order leaves out is under 1/300 of a texel.
const MOST_BEND: f32 = 1.0 / 48.0;
/// Up to this many texels for each pixel, along x and y together, a block stays within a level's border.
const MOST_SLOPE: f32 = 3.99;
/// Places are counted in pairs of pixels, and positions in eights of texels, so that both are fractions.
const PIXELS: f32 = 2.0;
const TEXELS: f32 = (1 << (i16::BITS - 1 - POSITION_BITS)) as f32;

/// What is found at each block's centre in one of its two levels.
#[derive(Default)]
struct InLevel {
    /// The number of the texel from which the block's columns and rows are counted.
    origins: Lanes<i32>,
    /// The centre's position from there.
    centers: [PerBlock; 2],
}

#[derive(Default)]
pub(super) struct BlockPlan {
    bends: [PerBlock; 2],
    /// For u and for v, the slopes along x and y in the finer level.
    slopes: [[PerBlock; 2]; 2],
    /// The coarser level's width and height over the finer one's. Where a side is odd, that is under a half.
    shrinkage: [PerBlock; 2],
    lods: PerBlock,
    levels: [InLevel; 2],
}

impl BlockPlan {
    /// Returns a bit for each block that must be planned pixel by pixel instead, and whether any block reads two levels.
    #[simd]
    #[inline(never)]
    pub(super) fn find<S: Simd>(
        &mut self,
        simd: S,
        sampler: &Sampler,
        planes: PlaneTable,
        pixel: Vec2,
        centers: &Pixels,
    ) -> (u16, bool) {
        align_stack();
        let (chain, at_centers) = (sampler.chain, Coordinates::at(simd, planes, centers));
        let lod = LodScale::new(sampler, pixel).level(&at_centers);
        let level = lod >> LOD_BITS;
        let w_per_pixel = [at_centers.w * pixel.x, at_centers.w * pixel.y];
        let bends = [at_centers.slopes_of_one[0] * w_per_pixel[0], at_centers.slopes_of_one[1] * w_per_pixel[1]];
        let mut is_bounded = (bends[0].abs() + bends[1].abs()).simd_lt(MOST_BEND / REACH);
        self.bends = [PerBlock::of_fractions(bends[0], PIXELS), PerBlock::of_fractions(bends[1], PIXELS)];
        self.lods = PerBlock::new(lod);

        let mut origins = [ints(simd, 0); 2];
        for axis in 0..2 {
            let finer = (ints(simd, chain.size[axis] as i32) >> level).max(1);
            let sides = [finer.float(), (finer >> 1).max(1).float()];
            let along_x = at_centers.slopes[0][axis] * w_per_pixel[0] * sides[0];
            let along_y = at_centers.slopes[1][axis] * w_per_pixel[1] * sides[0];
            let steepness = along_x.abs() + along_y.abs();
            is_bounded &= steepness.simd_lt(MOST_SLOPE);
            self.slopes[axis] =
                [PerBlock::of_fractions(along_x, PIXELS / TEXELS), PerBlock::of_fractions(along_y, PIXELS / TEXELS)];
            self.shrinkage[axis] = PerBlock::of_fractions((sides[1] / sides[0]).min(0.5), 1.0);
            if sampler.wrap[axis] != Wrap::Repeat {
                // The border holds repeated texels, so other wraps must stay clear of it, in the coarser level too.
                let margin = steepness.fma(REACH * (1.0 + 2.0 * MOST_BEND), 1.5) / sides[0];
                is_bounded &= (at_centers.uv[axis] - 0.5).abs().simd_lt(-margin + 0.5);
            }
            let (uv, mut corners) =
                (wrapped(at_centers.uv[axis], Wrap::Repeat), corner(chain, axis, Fixed::from_ints(level, level + 1)));
            corners = corners - Fixed::steps(simd, MipChain::BORDER as i16);
            for next in 0..2 {
                const TEXEL: i32 = 1 << POSITION_BITS;
                let position = (uv * sides[next] * TEXEL as f32).truncated() - TEXEL / 2;
                self.levels[next].centers[axis] =
                    PerBlock::new((position & (TEXEL - 1)) + MipChain::BORDER as i32 * TEXEL);
                origins[next] += ((position >> POSITION_BITS) + corners.packet(next))
                    * if axis == 0 { 1 } else { chain.pitch as i32 };
            }
        }
        self.levels[0].origins.store(origins[0]);
        self.levels[1].origins.store(origins[1]);
        (!is_bounded.bits(), lod.simd_gt(0).any_true())
    }

    /// Sets the taps of the first `pairs` pairs of blocks, in their first `levels` levels.
    #[simd]
    #[inline(never)]
    pub(super) fn place<S: Simd>(
        &self,
        simd: S,
        sampler: &Sampler,
        pairs: usize,
        levels: usize,
        taps: &mut [[Taps; PAIRS]; 2],
    ) {
        align_stack();
        let (column, row) =
            ((LANE_X.load(simd).float() - REACH) / PIXELS, (LANE_Y.load(simd).float() - REACH) / PIXELS);
        let (column, row) = (Fixed::from_floats(column, column), Fixed::from_floats(row, row));
        for pair in 0..pairs.min(PAIRS) {
            let bend = self.bends[0].of_pair(simd, pair) * column + self.bends[1].of_pair(simd, pair) * row;
            let (column, row) = (column - column * bend, row - row * bend);
            let mut steps = [column; 2];
            for (step, [along_x, along_y]) in steps.iter_mut().zip(&self.slopes) {
                *step = along_x.of_pair(simd, pair) * column + along_y.of_pair(simd, pair) * row;
            }
            self.place_in_level(sampler, pair, 0, steps, &mut taps[0][pair]);
            if levels > 1 {
                let steps = [
                    steps[0] * self.shrinkage[0].of_pair(simd, pair),
                    steps[1] * self.shrinkage[1].of_pair(simd, pair),
                ];
                self.place_in_level(sampler, pair, 1, steps, &mut taps[1][pair]);
            }
        }
    }

    #[inline(always)]
    fn place_in_level<S: Simd>(
        &self,
        sampler: &Sampler,
        pair: usize,
        next: usize,
        steps: [Fixed<S>; 2],
        taps: &mut Taps,
    ) {
        let (simd, InLevel { origins, centers }) = (steps[0].level(), &self.levels[next]);
        let (x, y) = (centers[0].of_pair(simd, pair) + steps[0], centers[1].of_pair(simd, pair) + steps[1]);
        let origins = [ints(simd, origins[2 * pair]), ints(simd, origins[2 * pair + 1])];
        taps.set_addresses(sampler.chain, [x.shift_down(POSITION_BITS), y.shift_down(POSITION_BITS)], origins);
        taps.set_weights(sampler.filter, [x, y], self.lods.of_pair(simd, pair), next);
    }
}
