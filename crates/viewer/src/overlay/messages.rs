//! Notices, errors and the sign that a file is loading.

use std::time::Duration;

use rastile::glam::{IVec2, Vec2, ivec2};

use super::canvas::{ACCENT, DIM_TEXT, GLYPH, LINE, MARGIN, OverlayCanvas, PADDING, PANEL, TEXT, TRACK, width_of};
use crate::color::Color;

const ERROR_PANEL: Color = 0x6b1620;

/// An error at the bottom of the window, and a notice above it or in its place.
pub(super) fn draw(canvas: &mut OverlayCanvas, error: Option<&str>, notice: Option<&str>) {
    /// Longer lines are hard to read.
    const MOST_COLUMNS: i32 = 110;
    let columns = ((canvas.size().x - 2 * (MARGIN + PADDING)) / GLYPH).clamp(1, MOST_COLUMNS);
    let mut bottom = canvas.size().y;
    for (text, color) in [(error, ERROR_PANEL), (notice, PANEL)] {
        let Some(lines) = text.map(|text| wrap(text, columns as usize)) else { continue };
        let width = lines.iter().map(|line| width_of(line)).max().unwrap_or_default();
        let content = ivec2(width, (lines.len() as i32 - 1) * LINE + GLYPH);
        bottom -= MARGIN + content.y + 2 * PADDING;
        let corner = canvas.panel(ivec2((canvas.size().x - width) / 2 - PADDING, bottom), content, color);
        for (index, line) in (0..).zip(&lines) {
            canvas.text(corner + IVec2::Y * index * LINE, line, TEXT);
        }
    }
}

/// Breaks text at spaces where it can. The terminal has the whole of a very long message.
fn wrap(text: &str, columns: usize) -> Vec<String> {
    const MOST_LINES: usize = 8;
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let characters: Vec<char> = paragraph.chars().take(columns * MOST_LINES).collect();
        let mut rest = &characters[..];
        while rest.len() > columns {
            let space = rest[..=columns].iter().rposition(|&character| character == ' ');
            lines.push(rest[..space.unwrap_or(columns)].iter().collect());
            rest = &rest[space.map_or(columns, |space| space + 1)..];
        }
        lines.push(rest.iter().collect());
    }
    lines.truncate(MOST_LINES);
    lines
}

/// The file's name and the time so far, over a bar that sweeps to and fro.
pub(super) fn draw_loading(canvas: &mut OverlayCanvas, name: &str, elapsed: Duration) {
    const LEAST_WIDTH: i32 = 36 * GLYPH;
    const BAR_HEIGHT: i32 = 4;
    /// Radians a second.
    const SWEEP_SPEED: f32 = 3.0;
    let label = format!("loading {name}");
    let clock = format!("{:6.1} s", elapsed.as_secs_f32());
    let width = (width_of(&label) + width_of(&clock)).max(LEAST_WIDTH);
    let corner = canvas.place_panel(Vec2::splat(0.5), ivec2(width, 2 * GLYPH + BAR_HEIGHT), PANEL);
    canvas.text(corner, &label, TEXT);
    canvas.text_before(corner + IVec2::X * width, &clock, DIM_TEXT);
    let track = corner + IVec2::Y * 2 * GLYPH;
    let length = width / 4;
    let sweep = (1.0 - (elapsed.as_secs_f32() * SWEEP_SPEED).cos()) / 2.0;
    canvas.fill(track, ivec2(width, BAR_HEIGHT), TRACK);
    canvas.fill(track + IVec2::X * (sweep * (width - length) as f32) as i32, ivec2(length, BAR_HEIGHT), ACCENT);
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_breaks_at_spaces_and_inside_long_words() {
        assert_eq!(super::wrap("no such /long/path\nhere", 7), ["no such", "/long/p", "ath", "here"]);
    }
}
