//! Notices, errors and the sign that a file is loading.

use std::time::Duration;

use rastile::glam::{IVec2, Vec2, ivec2};
use rastile_studio::overlay::{
    CAPITAL, Canvas, LINE, MARGIN, PADDING,
    color::{ACCENT, Color, DIM_TEXT, PANEL, TEXT, TRACK},
    width_of,
};

const ERROR_PANEL: Color = 0x6b1620;

/// An error at the bottom of the window, and a notice above it or in its place.
pub(super) fn draw(canvas: &mut Canvas, error: Option<&str>, notice: Option<&str>) {
    /// Longer lines are hard to read.
    const MOST_WIDTH: i32 = 760;
    let room = (canvas.size().x - 2 * (MARGIN + PADDING)).min(MOST_WIDTH);
    let mut bottom = canvas.size().y;
    for (text, color) in [(error, ERROR_PANEL), (notice, PANEL)] {
        let Some(lines) = text.map(|text| wrap(text, room)) else { continue };
        let width = lines.iter().map(|line| width_of(line)).max().unwrap_or_default();
        let content = ivec2(width, (lines.len() as i32 - 1) * LINE + CAPITAL);
        bottom -= MARGIN + content.y + 2 * PADDING;
        let corner = canvas.panel(ivec2((canvas.size().x - width) / 2 - PADDING, bottom), content, color);
        for (index, line) in (0..).zip(&lines) {
            canvas.text(corner + IVec2::Y * index * LINE, line, TEXT);
        }
    }
}

/// Breaks text at spaces where it can. The terminal has the whole of a very long message.
pub(super) fn wrap(text: &str, room: i32) -> Vec<String> {
    const MOST_LINES: usize = 8;
    let mut lines = Vec::new();
    for mut rest in text.lines() {
        while !rest.is_empty() && lines.len() < MOST_LINES {
            let mut ends = rest.char_indices().map(|(start, letter)| start + letter.len_utf8());
            // Every line takes one letter, however narrow the room is.
            let first = ends.next().unwrap_or_default();
            let end = ends.take_while(|&end| width_of(rest[..end].trim_end()) <= room).last().unwrap_or(first);
            let end = if end == rest.len() { end } else { rest[..end].rfind(' ').map_or(end, |space| space + 1) };
            lines.push(rest[..end].trim_end().to_owned());
            rest = &rest[end..];
        }
    }
    lines
}

/// The file's name and the time so far, over a bar that sweeps to and fro.
pub(super) fn draw_loading(canvas: &mut Canvas, name: &str, elapsed: Duration) {
    const LEAST_WIDTH: i32 = 280;
    const BAR_HEIGHT: i32 = 4;
    /// Radians a second.
    const SWEEP_SPEED: f32 = 3.0;
    let label = format!("loading {name}");
    let clock = format!("   {:.1} s", elapsed.as_secs_f32());
    let width = (width_of(&label) + width_of(&clock)).max(LEAST_WIDTH);
    let corner = canvas.place_panel(Vec2::splat(0.5), ivec2(width, 2 * CAPITAL + BAR_HEIGHT), PANEL);
    canvas.text(corner, &label, TEXT);
    canvas.text_before(corner + IVec2::X * width, &clock, DIM_TEXT);
    let track = corner + IVec2::Y * 2 * CAPITAL;
    let length = width / 4;
    let sweep = (1.0 - (elapsed.as_secs_f32() * SWEEP_SPEED).cos()) / 2.0;
    canvas.fill(track, ivec2(width, BAR_HEIGHT), TRACK);
    canvas.fill(track + IVec2::X * (sweep * (width - length) as f32) as i32, ivec2(length, BAR_HEIGHT), ACCENT);
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_breaks_at_spaces_and_inside_long_words() {
        let lines = super::wrap("12 34 5678901234\n56", super::width_of("000000"));
        assert_eq!(lines, ["12 34", "567890", "1234", "56"]);
    }
}
