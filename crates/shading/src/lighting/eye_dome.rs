//! Eye-dome lighting (Boucheny 2009): shading points that have no normals by the depth of their neighbours on the screen.
//!
//! ```text
//! rise  = the mean, over the neighbours, of min(how much nearer the neighbour is / how far away on the screen, limit)
//! light = 1 / (1 + strength · rise)
//! ```
//!
//! A slope turns darker the steeper it is, and what lies behind an edge gets a dark outline.

use fearless_simd_macros::simd;
use rastile_math::{View, simd::*};

use super::{accumulate::LitPoints, lights::Lights};
use crate::{packet::Packet, screen::depth_image::DepthImage, state::ShadingState};

/// Two rings of steps to the neighbours, in point sizes. The wide one finds neighbours in a sparse cloud.
const NEIGHBOURS: [[f32; 2]; 8] =
    [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0], [2.0, 2.0], [-2.0, 2.0], [-2.0, -2.0], [2.0, -2.0]];
/// A neighbour across a gap in depth counts as no steeper than this, or outlines would be black.
const STEEPEST_RISE: f32 = 4.0;
const STRENGTH: f32 = 1.2;
/// The light at the far side of an uncoloured cloud. Such depth cueing shows its shape even where no points touch.
const FARTHEST_LIGHT: f32 = 0.2;

/// Sets each packet's diffuse light. Points that have colours of their own get a gentler shade, and no depth cueing.
#[simd]
#[inline(never)]
pub(crate) fn shade<S: Simd>(
    simd: S,
    lights: &Lights,
    state: &ShadingState,
    packets: &[Packet],
    points: &mut [LitPoints<Lanes<f32>>],
) {
    let Lights { view, depth: Some(image), point_size, scene_distances: [nearest, farthest], .. } = *lights else {
        return;
    };
    let has_colors = state.has_colors;
    let one = floats(simd, 1.0);
    let strength = if has_colors { STRENGTH / 2.0 } else { STRENGTH } / NEIGHBOURS.len() as f32;
    let fading = if has_colors { 0.0 } else { (1.0 - FARTHEST_LIGHT) / (farthest - nearest) };
    for (packet, point) in packets.iter().zip(points) {
        let distance = packet.position[2].load(simd);
        let [x, y] = packet.pixels.centers(simd, view);
        let pixel_size = if view.lens.perspective { distance } else { one } * view.lens.focal.min_element().recip();
        let mut rise = floats(simd, 0.0);
        for [right, down] in NEIGHBOURS {
            let (right, down) = (right * point_size.max(1.0), down * point_size.max(1.0));
            let neighbour = distances(view, image, x + right, y + down);
            rise += ((distance - neighbour) / (pixel_size * (right * right + down * down).sqrt()))
                .within(0.0, STEEPEST_RISE);
        }
        let light = (distance - nearest).fma(-fading, 1.0).within(FARTHEST_LIGHT, 1.0) / rise.fma(strength, 1.0);
        (Vec3s::splat(simd, state.material.diffuse) * light).store(&mut point.diffuse);
    }
}

/// The distance at each of 16 pixels. The background is at or beyond the far plane.
#[inline(always)]
fn distances<S: Simd>(view: &View, image: &DepthImage, x: F32s<S>, y: F32s<S>) -> F32s<S> {
    let (depth, lens) = (image.at(x, y), &view.lens);
    if lens.perspective { floats(x.simd, lens.near) / depth } else { depth.fma(lens.near - lens.far, lens.far) }
}
