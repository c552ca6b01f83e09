//! A tile's depth and normals, from the same planes as its colour.

use fearless_simd_macros::simd;
use glam::{UVec2, Vec3};
use rastile_math::{
    View,
    grid::{BLOCK_SIZE, LANE_X, LANE_Y, TILE_SIZE, block_corner},
    simd::*,
};
use rastile_raster::VisibleTile;

use crate::{
    context::Context,
    group_pixels::GroupPixels,
    packet::BATCH,
    packet::Packet,
    state::ShadingPass,
    tile_shader::{LayerSetup, Scratch, TileShader},
};

/// The nearest surface whose alpha is over one half at the centre of each of a tile's pixels, by row and then by column.
/// All of it is zero where there is none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SurfacePoints {
    /// The distance along the view's axis, in world units.
    pub depths: [[f32; TILE_SIZE]; TILE_SIZE],
    /// The unit normal in the world, on the side that is seen. It is found only if there is room for it.
    pub normals: Option<Box<[[Vec3; TILE_SIZE]; TILE_SIZE]>>,
}

impl TileShader<'_> {
    /// Describes each pixel of a tile that was drawn with one sample.
    pub fn describe_tile(&mut self, tile: UVec2, visible: &VisibleTile, points: &mut SurfacePoints) {
        points.depths.as_flattened_mut().fill(0.0);
        points.normals.iter_mut().for_each(|normals| normals.as_flattened_mut().fill(Vec3::ZERO));
        if !visible.is_empty() {
            dispatch!(self.pass.simd, simd => self.describe_layer(simd, tile, visible, points));
        }
    }

    #[simd]
    #[inline(never)]
    fn describe_layer<S: Simd>(&mut self, simd: S, tile: UVec2, visible: &VisibleTile, points: &mut SurfacePoints) {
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
                    let depths = Lanes::from(packet.position[2].load(simd) * view.unit);
                    let [x, y] = block_corner(full.block.into()).map(|side| side as usize);
                    for (row, four) in points.depths[y..].iter_mut().zip(depths.0.as_chunks::<BLOCK_SIZE>().0) {
                        row[x..x + BLOCK_SIZE].copy_from_slice(four);
                    }
                    store_normals(
                        simd,
                        view,
                        packet,
                        (0..LANES).map(|lane| usize::from(full.block) * LANES + lane),
                        points,
                    );
                }
                for (fragments, packet) in in_batch.fragments.chunks(LANES).zip(of_fragments) {
                    for (fragment, depth) in fragments.iter().zip(packet.position[2].0) {
                        let [x, y] = place_of(fragment.pixel());
                        points.depths[y][x] = depth * view.unit;
                    }
                    store_normals(simd, view, packet, fragments.iter().map(|fragment| fragment.pixel()), points);
                }
            }
        }
    }
}

/// The column and row in its tile of a pixel that is numbered by its block and lane.
#[inline(always)]
pub fn place_of(pixel: usize) -> [usize; 2] {
    let [x, y] = block_corner(pixel / LANES);
    [x + LANE_X[pixel % LANES], y + LANE_Y[pixel % LANES]].map(|side| side as usize % TILE_SIZE)
}

/// `pixels` gives each lane's pixel in the tile.
#[inline(always)]
fn store_normals<S: Simd>(
    simd: S,
    view: &View,
    packet: &Packet,
    pixels: impl Iterator<Item = usize>,
    points: &mut SurfacePoints,
) {
    let Some(stored) = &mut points.normals else { return };
    let mut normals = [Lanes::default(); 3];
    Vec3s::load(simd, &packet.normal).rotate_inverse(&view.rotation).store(&mut normals);
    for (lane, [x, y]) in pixels.map(place_of).enumerate() {
        stored[y][x] = Vec3::new(normals[0][lane], normals[1][lane], normals[2][lane]);
    }
}
