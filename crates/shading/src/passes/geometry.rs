//! A tile's depth, ids and normals, from the same planes as its colour.

use fearless_simd_macros::simd;
use glam::{UVec2, Vec3};
use rastile_math::{
    View,
    grid::{LANE_X, LANE_Y, TILE_SIZE, block_corner},
    simd::*,
};
use rastile_raster::{Layer, VisibleTile};

use crate::{
    context::Context,
    group_pixels::GroupPixels,
    packet::BATCH,
    packet::Packet,
    state::ShadingPass,
    tile_shader::{LayerSetup, Scratch, TileShader},
};

/// The nearest surface whose alpha is over one half at a pixel's centre. All of it is zero where there is none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SurfacePoint {
    /// The distance along the view's axis, in world units.
    pub depth: f32,
    /// The object's position in the scene, plus one.
    pub id: u32,
    /// The unit normal in the world, on the side that is seen.
    pub normal: Vec3,
}

impl TileShader<'_> {
    /// Describes each pixel of a tile that was drawn with one sample. `points` is indexed by row, then by column.
    pub fn describe_tile(
        &mut self,
        tile: UVec2,
        visible: &VisibleTile,
        points: &mut [[SurfacePoint; TILE_SIZE]; TILE_SIZE],
    ) {
        points.as_flattened_mut().fill(SurfacePoint::default());
        if !visible.is_empty() {
            dispatch!(self.pass.simd, simd => self.describe_layer(simd, tile, visible, points));
        }
    }

    #[simd]
    #[inline(never)]
    fn describe_layer<S: Simd>(
        &mut self,
        simd: S,
        tile: UVec2,
        visible: &VisibleTile,
        points: &mut [[SurfacePoint; TILE_SIZE]; TILE_SIZE],
    ) {
        /// The planes are more exact than the rasterizer's depth, so that only bounds them, for triangles seen edge-on.
        const LEEWAY: f32 = 1e-3;
        self.set_up_layer(simd, 0, &visible.opaque, ShadingPass::Geometry);
        let ([least, greatest], view) = (self.distances(visible), self.pass.view);
        let distances = [least - least.abs() * LEEWAY, greatest + greatest.abs() * LEEWAY];
        let LayerSetup { groups, planes, .. } = &self.setups[0];
        let Scratch { batch, workspace, blocks, fragments, .. } = &mut *self.memory;
        for (group, state) in groups.states.iter().enumerate() {
            let context = Context::unlit(state, planes, self.lights, distances);
            let pixels = GroupPixels {
                corner: tile * TILE_SIZE as u32,
                blocks: &blocks[group],
                fragments: groups.fragments_of(group, &visible.opaque.fragments, fragments),
            };
            for first in (0..pixels.packet_count()).step_by(BATCH) {
                let in_batch = pixels.load(simd, self.lights.rays, first, batch);
                context.shade(simd, batch, workspace);
                let (of_blocks, of_fragments) = batch.split_at(batch.blocks);
                for (full, packet) in in_batch.blocks.iter().zip(of_blocks) {
                    let pixels = (0..LANES).map(|lane| (usize::from(full.block) * LANES + lane, full.primitive.into()));
                    describe_packet(simd, view, packet, &visible.opaque, pixels, points);
                }
                for (fragments, packet) in in_batch.fragments.chunks(LANES).zip(of_fragments) {
                    let pixels = fragments.iter().map(|pixel| (pixel.pixel(), pixel.primitive()));
                    describe_packet(simd, view, packet, &visible.opaque, pixels, points);
                }
            }
        }
    }
}

/// `pixels` gives each lane's pixel in the tile, and its primitive in the layer.
#[inline(always)]
fn describe_packet<S: Simd>(
    simd: S,
    view: &View,
    packet: &Packet,
    layer: &Layer,
    pixels: impl Iterator<Item = (usize, usize)>,
    points: &mut [[SurfacePoint; TILE_SIZE]; TILE_SIZE],
) {
    let mut normals = [Lanes::default(); 3];
    Vec3s::load(simd, &packet.normal).rotate_inverse(&view.rotation).store(&mut normals);
    for (lane, (pixel, primitive)) in pixels.enumerate() {
        let [x, y] = block_corner(pixel / LANES);
        points[(y + LANE_Y[pixel % LANES]) as usize][(x + LANE_X[pixel % LANES]) as usize] = SurfacePoint {
            depth: packet.position[2][lane] * view.unit,
            id: layer.primitives[primitive].part.object + 1,
            normal: Vec3::new(normals[0][lane], normals[1][lane], normals[2][lane]),
        };
    }
}
