//! What lies behind everything in one tile: a colour, a gradient down the picture, or the environment.

use fearless_simd_macros::simd;
use glam::{UVec2, Vec3};
use rastile_math::{
    color,
    grid::{BLOCK_SIZE, BLOCKS_ACROSS_TILE, LANE_X, LANE_Y, TILE_BLOCKS, block_corner, set_bits},
    simd::*,
};
use rastile_scene::Scene;

use crate::lighting::lights::Lights;

pub(crate) struct Backdrop {
    pub(super) alpha: f32,
    /// The bits of a block's number on which its colours depend: none, those of its row, or all.
    varying_bits: usize,
    colors: [[Lanes<f32>; 3]; TILE_BLOCKS],
}

impl Default for Backdrop {
    fn default() -> Self {
        Self { alpha: 0.0, varying_bits: 0, colors: [Default::default(); _] }
    }
}

impl Backdrop {
    /// Starts a row of tiles, whose first row of pixels is `top`. Returns the blocks that have colours of their own.
    #[inline(always)]
    pub(super) fn begin_row<S: Simd>(&mut self, simd: S, scene: &Scene, lights: &Lights, top: u32) -> u64 {
        let background = scene.background.truncate().max(Vec3::ZERO).min(Vec3::ONE);
        self.alpha = scene.background.w.clamp(0.0, 1.0);
        if lights.surroundings.is_visible() {
            (self.alpha, self.varying_bits) = (1.0, TILE_BLOCKS - 1);
            return 0;
        }
        let Some(top_color) = scene.background_top else {
            // The encoder is exact for the light of each 8-bit level, so the colour is rounded to one first.
            let nearest = |light: f32| color::LINEAR_OF_LEVEL[(255.0 * color::linear_to_srgb(light) + 0.5) as usize];
            Vec3s::splat(simd, background.map(nearest)).store(&mut self.colors[0]);
            self.varying_bits = 0;
            return 1;
        };
        self.varying_bits = TILE_BLOCKS - BLOCKS_ACROSS_TILE;
        for (band, colors) in self.colors.iter_mut().step_by(BLOCKS_ACROSS_TILE).enumerate() {
            let y = (LANE_Y.load(simd) + (top as i32 + (band * BLOCK_SIZE) as i32)).float() + 0.5;
            let share = (y.fma(lights.crop.scale, lights.crop.corner.y) / lights.crop.picture_size.y).min(1.0);
            Vec3s::splat(simd, top_color).saturate().lerp(Vec3s::splat(simd, background), share).store(colors);
        }
        u64::from_ne_bytes([1; 8])
    }

    /// Looks the environment up in some `blocks` of the tile whose first pixel is `corner`.
    #[simd]
    #[inline(never)]
    pub(super) fn show_environment<S: Simd>(&mut self, simd: S, lights: &Lights, corner: UVec2, blocks: u64) {
        align_stack();
        let (rays, is_perspective) = (lights.rays, lights.view.lens.perspective);
        for block in set_bits(blocks).map(|block| block % TILE_BLOCKS) {
            let first = rays.through((corner.as_ivec2() + glam::IVec2::from(block_corner(block))).as_vec2() + 0.5);
            let x = LANE_X.load(simd).float().fma(rays.per_pixel.x, first.x);
            let y = LANE_Y.load(simd).float().fma(rays.per_pixel.y, first.y);
            let (ahead, pixel_angle) = match is_perspective {
                true => (Vec3s::new(x, y, floats(simd, 1.0)), rays.per_pixel.y),
                false => (Vec3s::splat(simd, Vec3::Z), 0.0),
            };
            lights.surroundings.seen_along(simd, ahead, pixel_angle).store(&mut self.colors[block]);
            lights.tone.apply(simd, &mut self.colors[block..=block]);
        }
    }

    /// The first block that has the same colours as `block`.
    #[inline(always)]
    pub(super) fn first_like(&self, block: usize) -> usize {
        (block & self.varying_bits) % TILE_BLOCKS
    }

    #[inline(always)]
    pub(super) fn colors_of<S: Simd>(&self, simd: S, block: usize) -> Vec3s<S> {
        Vec3s::load(simd, &self.colors[self.first_like(block)])
    }
}
