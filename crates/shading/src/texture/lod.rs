//! Texture coordinates, and the level of detail from their exact slopes (Williams 1983).

use glam::Vec2;
use rastile_math::simd::*;
use rastile_scene::Wrap;

use super::settings::Sampler;
use crate::{attributes::planes::PlaneTable, packet::Pixels};

/// The fraction bits of a level of detail.
pub(super) const LOD_BITS: u32 = 8;

/// Texture coordinates at 16 points.
#[derive(Clone, Copy)]
pub(super) struct Coordinates<S: Simd> {
    pub(super) uv: [F32s<S>; 2],
    /// How u and v change for a step in the rays' x, and for one in their y, over w.
    pub(super) slopes: [[F32s<S>; 2]; 2],
    pub(super) w: F32s<S>,
    /// How 1 / w changes along x and along y.
    pub(super) slopes_of_one: [F32s<S>; 2],
}

impl<S: Simd> Coordinates<S> {
    #[inline(always)]
    pub(super) fn at(simd: S, planes: PlaneTable, pixels: &Pixels) -> Self {
        let [[u_over_w, v_over_w, over_w, _], along_x, along_y] = match pixels.one_primitive {
            true => planes.with_slopes::<S, true>(simd, pixels),
            false => planes.with_slopes::<S, false>(simd, pixels),
        };
        let w = floats(simd, 1.0) / over_w;
        let (u, v) = (u_over_w * w, v_over_w * w);
        // By the quotient rule, u changes by w · (slope of u/w − u · slope of 1/w).
        let mut slopes = [[w; 2]; 2];
        for (slopes, [of_u, of_v, of_one, _]) in slopes.iter_mut().zip([along_x, along_y]) {
            *slopes = [u.fma(-of_one, of_u), v.fma(-of_one, of_v)];
        }
        Self { uv: [u, v], slopes, w, slopes_of_one: [along_x[2], along_y[2]] }
    }
}

/// A coordinate taken into [0, 1].
#[inline(always)]
pub(super) fn wrapped<S: Simd>(coordinate: F32s<S>, wrap: Wrap) -> F32s<S> {
    let folded = match wrap {
        Wrap::Repeat => coordinate - coordinate.floor(),
        Wrap::Clamp => coordinate,
        Wrap::Mirror => (coordinate * 0.5).round_ties_even().fma(-2.0, coordinate).abs(),
    };
    folded.within(0.0, 1.0)
}

/// Turns the slopes of texture coordinates into a level of detail.
pub(super) struct LodScale {
    /// The squares of the texture's height over its width, and of a pixel's height over its width.
    texture_aspect: f32,
    pixel_aspect: f32,
    /// The square of the texture's width times a pixel's.
    overall: f32,
    /// The square of a texel's side in the last level.
    coarsest: f32,
}

impl LodScale {
    /// `pixel` is a pixel's size in the units of the rays.
    #[inline(always)]
    pub(super) fn new(sampler: &Sampler, pixel: Vec2) -> Self {
        let squared = |vector: Vec2| vector * vector;
        let (size, pixel) = (squared(sampler.chain.size.as_vec2()), squared(pixel));
        Self {
            texture_aspect: size.y / size.x,
            pixel_aspect: pixel.y / pixel.x,
            overall: size.x * pixel.x,
            coarsest: (1u32 << (2 * sampler.last_level())) as f32,
        }
    }

    /// The level at each point, with [`LOD_BITS`] of fraction.
    #[inline(always)]
    pub(super) fn level<S: Simd>(&self, &Coordinates { w, slopes, .. }: &Coordinates<S>) -> I32s<S> {
        let mut squared_steps = [w; 2];
        for (squared, [of_u, of_v]) in squared_steps.iter_mut().zip(slopes) {
            *squared = (of_v * of_v).fma(self.texture_aspect, of_u * of_u).at_least(0.0);
        }
        self.level_of_square(squared_steps[0].max(squared_steps[1] * self.pixel_aspect) * (w * w * self.overall))
    }

    /// The level at which a texel is as wide as the root of `square` full-size ones.
    #[inline(always)]
    pub(super) fn level_of_square<S: Simd>(&self, square: F32s<S>) -> I32s<S> {
        // A float's bits rise as its logarithm does, to within 0.09. Half of that of a square is good to 0.05 of a level.
        (square.within(1.0, self.coarsest).int_bits() - 1f32.to_bits() as i32) >> (f32::MANTISSA_DIGITS - LOD_BITS)
    }
}
