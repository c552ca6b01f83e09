//! What the colours of the tiles mean.

use rastile::{
    glam::{IVec2, Vec2, ivec2},
    profile::Profile,
};

use super::canvas::{DIM_TEXT, GLYPH, LINE, OverlayCanvas, PANEL, TEXT};
use crate::{
    color,
    drawing::{Tint, hottest_cost},
};

const WIDTH: i32 = 24 * GLYPH;
/// The threads that are listed, at most.
const MOST_LINES: usize = 16;

pub(super) fn draw(canvas: &mut OverlayCanvas, tint: Tint, profile: &Profile) {
    let (heading, lines) = match tint {
        Tint::Cost => ("time for each tile", 2),
        Tint::Thread => ("tiles of each thread", profile.threads.min(MOST_LINES)),
    };
    let corner = canvas.place_panel(Vec2::X, ivec2(WIDTH, lines as i32 * LINE + GLYPH), PANEL);
    canvas.text(corner, heading, TEXT);
    let line = |index: usize| corner + IVec2::Y * LINE * (index as i32 + 1);
    match tint {
        Tint::Cost => {
            for x in 0..WIDTH {
                canvas.fill(line(0) + IVec2::X * x, ivec2(1, GLYPH), color::heat(x as f32 / WIDTH as f32));
            }
            canvas.text(line(1), "0", DIM_TEXT);
            let hottest = format!("{:.0} µs", hottest_cost(profile).as_secs_f32() * 1e6);
            canvas.text_before(line(1) + IVec2::X * WIDTH, &hottest, DIM_TEXT);
        }
        Tint::Thread => {
            for thread in 0..lines {
                let tiles = profile.tiles.iter().filter(|tile| tile.thread == thread).count();
                canvas.fill(line(thread), IVec2::splat(GLYPH - 1), color::of_thread(thread));
                canvas.text(line(thread) + IVec2::X * LINE, &format!("thread {thread}"), DIM_TEXT);
                canvas.text_before(line(thread) + IVec2::X * WIDTH, &tiles.to_string(), TEXT);
            }
        }
    }
}
