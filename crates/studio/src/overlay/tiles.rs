//! Colouring a picture's tiles by what they cost, or by the thread that shaded them.

use std::time::Duration;

use glam::{IVec2, ivec2};
use rastile_math::grid::{TILE_SIZE, tiles_over};
use rastile_renderer::profile::Profile;

use super::{
    canvas::Canvas,
    color::{self, Color, OPAQUE},
    legend::{Key, Legend},
};

/// Tints the tiles by their `costs`, row by row, up to the `hottest`. Returns the legend, which is not yet drawn.
pub fn tint_by_cost(canvas: &mut Canvas, costs: impl Iterator<Item = Duration>, hottest: Duration) -> Legend {
    tint(canvas, costs.map(|cost| color::heat(cost.div_duration_f32(hottest.max(Duration::from_nanos(1))))));
    let ends = ["0".to_owned(), format!("{:.0} µs or more", hottest.as_secs_f32() * 1e6)];
    Legend { title: "CPU time for each 32×32 tile".to_owned(), key: Key::Ramp(color::heat, ends), notes: "" }
}

/// The same, by their threads.
pub fn tint_by_thread(canvas: &mut Canvas, profile: &Profile) -> Legend {
    const MOST_LISTED: usize = 16;
    tint(canvas, profile.tiles.iter().map(|tile| color::hue(tile.thread)));
    let swatch = |thread| {
        let count = profile.tiles.iter().filter(|tile| tile.thread == thread).count();
        (color::hue(thread), format!("thread {thread}"), count.to_string())
    };
    let key = Key::Swatches((0..profile.threads.min(MOST_LISTED)).map(swatch).collect());
    Legend { title: "Tiles that each thread shaded".to_owned(), key, notes: "" }
}

/// Leaves a darker seam between tiles.
fn tint(canvas: &mut Canvas, colors: impl Iterator<Item = Color>) {
    const OPACITY: u8 = 180;
    const SEAM_OPACITY: u8 = 50;
    const SIDE: i32 = TILE_SIZE as i32;
    let tiles_in_row = tiles_over(canvas.pixel_size().as_uvec2()).x as i32;
    for (number, color) in (0..).zip(colors) {
        let corner = ivec2(number % tiles_in_row, number / tiles_in_row) * SIDE;
        canvas.blend_pixels(corner, corner + SIDE, color, OPACITY);
        canvas.blend_pixels(corner, corner + ivec2(SIDE, 1), OPAQUE, SEAM_OPACITY);
        canvas.blend_pixels(corner + IVec2::Y, corner + ivec2(1, SIDE), OPAQUE, SEAM_OPACITY);
    }
}
