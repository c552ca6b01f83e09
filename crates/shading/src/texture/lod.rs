//! The level of detail, from the exact slopes of the texture coordinates (Williams 1983).

use glam::Vec2;
use rastile_math::{View, simd::*};
use rastile_scene::Texture;

use crate::{
    attributes::planes::PlaneTable,
    packet::{Packet, Pixels},
};

/// The fraction bits of a texel position, and of a level of detail.
pub(super) const FRACTION_BITS: u32 = 16;
pub(super) const ONE: i32 = 1 << FRACTION_BITS;

/// Turns the slopes of texture coordinates into a level of detail.
pub(super) struct LodScale {
    /// The squares of the texture's height over its width, and of a pixel's height over its width.
    texture_aspect: f32,
    pixel_aspect: f32,
    /// The square of the texture's width over the focal length.
    overall: f32,
    /// The square of a texel's side in the last level.
    coarsest: f32,
}

impl LodScale {
    pub(super) fn new(texture: &Texture, view: &View, last_level: usize) -> Self {
        let squared = |vector: Vec2| vector * vector;
        let (size, focal) = (squared(texture.size().as_vec2()), squared(view.lens.focal));
        Self {
            texture_aspect: size.y / size.x,
            pixel_aspect: focal.x / focal.y,
            overall: size.x / focal.x,
            coarsest: (1u32 << (2 * last_level)) as f32,
        }
    }

    /// The level of each pixel, in fixed point.
    #[inline(always)]
    pub(super) fn level<S: Simd>(&self, &Projected { u, v, w, slopes }: &Projected<S>) -> I32s<S> {
        // By the quotient rule, u changes by w · (slope of u/w − u · slope of 1/w).
        let mut squared_steps = [w; 2];
        for axis in 0..2 {
            let [of_u, of_v, of_one, _] = slopes[axis];
            let (step_u, step_v) = (u.fma(-of_one, of_u), v.fma(-of_one, of_v));
            squared_steps[axis] = (step_v * step_v).fma(self.texture_aspect, step_u * step_u).at_least(0.0);
        }
        let longer = squared_steps[0].max(squared_steps[1] * self.pixel_aspect) * (w * w * self.overall);
        // A float's bits rise as its logarithm does, to within 0.09. Half of that of a square is good to 0.05 of a level.
        (longer.within(1.0, self.coarsest).int_bits() - 1f32.to_bits() as i32) >> (f32::MANTISSA_DIGITS - FRACTION_BITS)
    }

    /// The level at the centre of each packet that is a full block, a packet to a lane.
    #[inline(always)]
    pub(super) fn of_blocks<S: Simd>(&self, simd: S, planes: PlaneTable, packets: &[Packet]) -> Lanes<i32> {
        if !packets[0].pixels.one_primitive {
            return Lanes::default();
        }
        let mut centers = Pixels::default();
        for (lane, Packet { pixels, .. }) in packets.iter().enumerate().take(LANES) {
            centers.records[lane] = pixels.records[0];
            for axis in 0..2 {
                centers.ray[axis][lane] = 0.5 * (pixels.ray[axis][0] + pixels.ray[axis][LANES - 1]);
            }
        }
        match packets.iter().all(|packet| packet.pixels.records[0] == centers.records[0]) {
            true => self.level(&Projected::new::<true>(simd, planes, &centers)).into(),
            false => self.level(&Projected::new::<false>(simd, planes, &centers)).into(),
        }
    }
}

/// The set of mip levels that levels of detail from `finest` to `coarsest` read.
#[inline(always)]
pub(super) fn levels_between(finest: i32, coarsest: i32) -> u32 {
    (2 << ((coarsest + ONE - 1) >> FRACTION_BITS)) - (1 << (finest >> FRACTION_BITS))
}

/// Texture coordinates at 16 pixels.
#[derive(Clone, Copy)]
pub(super) struct Projected<S: Simd> {
    pub(super) u: F32s<S>,
    pub(super) v: F32s<S>,
    w: F32s<S>,
    /// How u/w, v/w and 1/w change along x and along y.
    slopes: [[F32s<S>; 4]; 2],
}

impl<S: Simd> Projected<S> {
    #[inline(always)]
    pub(super) fn new<const ONE_PRIMITIVE: bool>(simd: S, planes: PlaneTable, pixels: &Pixels) -> Self {
        let [[u_over_w, v_over_w, over_w, _], along_x, along_y] = planes.with_slopes::<S, ONE_PRIMITIVE>(simd, pixels);
        let w = floats(simd, 1.0) / over_w;
        Self { u: u_over_w * w, v: v_over_w * w, w, slopes: [along_x, along_y] }
    }
}
