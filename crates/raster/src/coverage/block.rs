//! A covered block, on its way from a triangle to the depth test.

use rastile_binning::{BlockAddress, VisibilityId};
use rastile_math::{
    grid::{LANE_X, LANE_Y, SUBPIXEL_BITS, sample_position},
    simd::*,
};

/// Where covered blocks go.
pub(crate) trait BlockSink<S: Simd, const N: usize> {
    /// Takes the bits of a triangle's depth at each sample of a block. They are negative where it is not covered.
    fn put(&mut self, block: BlockAddress, depth: [I32s<S>; N], id: VisibilityId);
}

/// The x and y of each lane's `sample`th sample, in sub-pixels from its block's corner.
#[inline(always)]
pub(super) fn sample_offsets<S: Simd, const N: usize>(simd: S, sample: usize) -> [I32s<S>; 2] {
    let in_pixel = sample_position::<N>(sample);
    [(LANE_X.load(simd) << SUBPIXEL_BITS) + in_pixel.x, (LANE_Y.load(simd) << SUBPIXEL_BITS) + in_pixel.y]
}

/// The bits of a depth that is held to `nearest`, and made negative wherever `outside` is.
#[inline(always)]
pub(super) fn masked<S: Simd>(depth: F32s<S>, nearest: f32, outside: I32s<S>) -> I32s<S> {
    depth.min(nearest).int_bits() | (outside & i32::MIN)
}
