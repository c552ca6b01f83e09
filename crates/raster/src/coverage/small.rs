//! Small triangles, which binning has listed block by block.

use rastile_binning::{BlockAddress, BlockBin, EDGE_STEPS, VisibilityId};
use rastile_math::{grid::SUBPIXELS, simd::*};

use super::block::{BlockSink, masked, sample_offsets};

/// Draws every block of the list.
#[inline(always)]
pub(crate) fn draw<S: Simd, const N: usize>(simd: S, bin: &BlockBin, sink: &mut impl BlockSink<S, N>) {
    const TO_STEPS: u32 = (SUBPIXELS / EDGE_STEPS).ilog2();
    let [triangles_and_blocks, corners, corner_depths] = bin.entries.fields();
    let all_offsets = &bin.offsets.as_chunks::<N>().0[..bin.triangles.len()];
    for ((&triangle_and_block, &corner), &corner_depth) in triangles_and_blocks.iter().zip(corners).zip(corner_depths) {
        let number = triangle_and_block as u32 as usize / BlockBin::TRIANGLE_STRIDE;
        let (triangles, offsets) = (&bin.triangles[number / LANES], &all_offsets[number / LANES]);
        let lane = number % LANES;

        // The edges and the depth are evaluated at each pixel's first sample. Its other samples only add an offset.
        let [x, y] = sample_offsets::<S, N>(simd, 0);
        let point = Pairs(Pairs::new(x >> TO_STEPS, y >> TO_STEPS).0 + corner);
        let mut edges = [point.0; 3];
        for edge in 0..3 {
            edges[edge] = point.dot(Pairs(ints(simd, triangles.slopes[edge][lane])));
        }
        let (along_x, along_y) = (triangles.depth_slope[0][lane], triangles.depth_slope[1][lane]);
        let plane = y.float().fma(along_y, x.float().fma(along_x, ints(simd, corner_depth).float_bits()));

        let mut depth = [ints(simd, 0); N];
        for sample in 0..N {
            let mut outside = ints(simd, 0);
            for edge in 0..3 {
                outside |= edges[edge] + offsets[sample].edges[edge][lane];
            }
            depth[sample] = masked(plane + offsets[sample].depth[lane], triangles.nearest[lane], outside);
        }
        sink.put(BlockAddress(triangle_and_block as usize), depth, VisibilityId(triangles.ids[lane]));
    }
}
