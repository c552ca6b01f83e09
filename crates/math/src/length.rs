//! Lengths of single vectors, for code that is inlined into kernels.

use glam::Vec3;

/// A vector's length. Glam's own takes its root with an SSE instruction, which stalls the CPU between AVX ones.
#[inline(always)]
pub fn length(vector: Vec3) -> f32 {
    vector.length_squared().sqrt()
}
