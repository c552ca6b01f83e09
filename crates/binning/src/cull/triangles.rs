//! Back-face culling, and dropping the triangles that fall between samples.
//!
//! A triangle is kept if `area != 0 && area has the drawn sign && its bounding box holds a sample of the region`. Most
//! triangles of a dense mesh end here, so the test comes in three forms, each quicker for a smaller meshlet:
//!
//! | the meshlet spans | a vertex is | triangles at once |
//! | --- | --- | --- |
//! | anything | four floats, fetched from memory | 16 |
//! | under 128 pixels | one word | 16 |
//! | under 16 columns of samples | one byte, in a first pass that tests only the bounding box | 64 |

use fearless_simd::u8x64;
use fearless_simd_macros::simd;
use glam::IVec2;
use rastile_math::{grid::SUBPIXELS, simd::*};
use rastile_scene::prepared::{MESHLET_SIZE, packed_triangle};

use crate::{
    bins::size_class::SizeQueues,
    region::Region,
    transform::vertices::{
        CLIPPED, Extent, SLOT_SHIFT, SampleBoxes, VertexCache, doubled_area, grid_bits, spacing_bits,
    },
};

/// Up to this span, a vertex's column and row of the sample grid fit four bits each.
pub(crate) const BYTE_SPAN: i32 = 15;

/// Culls the triangles of one slot of the vertex cache, and queues the rest. Each form returns how many face away.
pub(crate) struct TriangleCuller<'a> {
    pub(crate) cache: &'a VertexCache,
    pub(crate) region: Region,
    pub(crate) slot: usize,
    /// The sign that a drawn triangle's area has on the screen, or 0 for either.
    pub(crate) area_sign: f32,
}

impl TriangleCuller<'_> {
    /// The general form. It also drops the triangles that need clipping, which take another way into the bins.
    #[simd]
    #[inline(never)]
    pub(crate) fn cull<S: Simd, const N: usize>(
        &self,
        simd: S,
        triangles: &[Lanes<i32>],
        queues: &mut SizeQueues,
    ) -> u64 {
        let mut facing_away = 0;
        for triangles in triangles {
            let triangles = triangles.load(simd) | (self.slot << SLOT_SHIFT) as i32;
            let corners = self.cache.corners(triangles);
            let is_unclipped = corners[0].depth.max(corners[1].depth).max(corners[2].depth).simd_lt(CLIPPED);
            let area = is_unclipped.select(doubled_area(&corners), floats(simd, 0.0));
            facing_away += self.queue::<S, N>(triangles, SampleBoxes::around(&corners), area, queues);
        }
        facing_away
    }

    /// Whether [`cull_in_16_bits`](Self::cull_in_16_bits) can take a meshlet: its sub-pixels must fit 15 bits.
    #[inline(always)]
    pub(crate) fn fits_16_bits<const N: usize>(extent: &Extent) -> bool {
        extent.span <= i32::from(i16::MAX) >> spacing_bits::<N>()
    }

    /// The form for a small meshlet, all of whose vertices fit a few registers. It is just as exact.
    #[simd]
    #[inline(never)]
    pub(crate) fn cull_in_16_bits<S: Simd, const N: usize>(
        &self,
        simd: S,
        triangles: &[Lanes<i32>],
        corner_bytes: &[[u8; MESHLET_SIZE]; 3],
        extent: &Extent,
        queues: &mut SizeQueues,
    ) -> u64 {
        align_stack();
        let points = self.cache.as_pairs::<S, N>(simd, extent.first_sample, &self.region);
        let has_first_pass = extent.span <= BYTE_SPAN && triangles.len() > 2;
        let mut count = triangles.len() * LANES;
        if has_first_pass {
            let holding = self.boxes_holding_a_sample::<S, N>(simd, &points, extent.first_sample, corner_bytes);
            queues.scratch.clear();
            for (triangles, holding) in triangles.iter().zip(bytemuck::cast::<_, [u16; MESHLET_SIZE / LANES]>(holding))
            {
                queues.scratch.push(Mask::from_bitmask(simd, holding.into()), [triangles.load(simd)]);
            }
            count = queues.scratch.len();
        }
        let first_sample = Pairs::splat(simd, extent.first_sample.x, extent.first_sample.y);
        let mut facing_away = 0;
        for first in (0..count).step_by(LANES) {
            let triangles = match has_first_pass {
                true => queues.scratch.load(simd, 0, first) & first_lanes(simd, count - first).to_vector(),
                false => triangles[first / LANES].load(simd),
            } | (self.slot << SLOT_SHIFT) as i32;
            let a = Pairs(pick(&points, triangles));
            let b = Pairs(pick(&points, triangles >> packed_triangle::BITS));
            let c = Pairs(pick(&points, triangles >> (2 * packed_triangle::BITS)));
            let (least, greatest) = (a.min(b).min(c), a.max(b).max(c));
            let mut boxes = SampleBoxes {
                first: least.shift_down(spacing_bits::<N>()) + first_sample,
                end: greatest.shift_down(spacing_bits::<N>()) + first_sample,
            };
            // The edge functions at any point add up to the doubled area. At the box's first sample, they also test it.
            let sample = Pairs(least.0 | Pairs::splat(simd, SUBPIXELS - 1, SUBPIXELS - 1).0);
            let (a, b, c) = (a - sample, b - sample, c - sample);
            let (ab, bc, ca) = (a.perpendicular().dot(b), b.perpendicular().dot(c), c.perpendicular().dot(a));
            if N == 1 {
                // Most boxes of a dense mesh that hold a sample hold just one, and most of those triangles miss it.
                let holds_one = (boxes.end - boxes.first).0.simd_eq(Pairs::splat(simd, 1, 1).0);
                let signs_differ = ab.min(bc).min(ca).simd_lt(0) & ab.max(bc).max(ca).simd_gt(0);
                boxes.end = Pairs((holds_one & signs_differ).select(boxes.first.0, boxes.end.0));
            }
            facing_away += self.queue::<S, N>(triangles, boxes, (ab + bc + ca).float(), queues);
        }
        facing_away
    }

    /// A bit for each triangle whose bounding box holds a sample of the region.
    ///
    /// Each vertex becomes one byte: 16 times its row of the sample grid, plus its column. A box holds a sample only if
    /// the triangle's corners differ both in the high four bits and in the low four.
    #[inline(always)]
    fn boxes_holding_a_sample<S: Simd, const N: usize>(
        &self,
        simd: S,
        points: &[i32; MESHLET_SIZE],
        first_sample: IVec2,
        corner_bytes: &[[u8; MESHLET_SIZE]; 3],
    ) -> [u64; 2] {
        // Holding the vertices to the region collapses the boxes that lie outside it.
        let (first, end) = (-first_sample, (self.region.size.as_ivec2() << grid_bits::<N>()) - first_sample);
        let (first, end) = (Pairs::splat(simd, first.x, first.y), Pairs::splat(simd, end.x, end.y));
        let mut table = [u8x64::splat(simd, 0); 2];
        for (half, points) in table.iter_mut().zip(points.as_chunks::<LANES>().0.as_chunks::<4>().0) {
            let mut bytes = [ints(simd, 0).cast_unsigned(); 4];
            for vector in 0..4 {
                let sample = Pairs(I32s::load_array_ref(simd, &points[vector])).shift_down(spacing_bits::<N>());
                bytes[vector] =
                    (sample.max(first).min(end).dot(Pairs::splat(simd, 1, BYTE_SPAN + 1)) & 0xff).cast_unsigned();
            }
            *half = bytes[0].relaxed_narrow(bytes[1]).relaxed_narrow(bytes[2].relaxed_narrow(bytes[3]));
        }
        let mut holding = [0; 2];
        for half in 0..2 {
            let mut corners = [table[0]; 3];
            for corner in 0..3 {
                let indices = u8x64::from_slice(simd, &corner_bytes[corner][64 * half..][..64]);
                corners[corner] = table[0].concat_swizzle_dyn(table[1], indices);
            }
            let differences = (corners[0] ^ corners[1]) | (corners[0] ^ corners[2]);
            holding[half] = !((differences & 0x0f).simd_eq(0) | (differences & 0xf0).simd_eq(0)).to_bitmask();
        }
        holding
    }

    #[inline(always)]
    fn queue<S: Simd, const N: usize>(
        &self,
        triangles: I32s<S>,
        boxes: SampleBoxes<S>,
        area: F32s<S>,
        queues: &mut SizeQueues,
    ) -> u64 {
        let facing_away = (area * self.area_sign).simd_lt(0.0);
        let kept = !facing_away & area.simd_ne(0.0) & boxes.within::<N>(&self.region).hold_a_sample();
        queues.push(kept, triangles, boxes.end - boxes.first);
        facing_away.bits().count_ones().into()
    }
}
