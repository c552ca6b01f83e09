//! The panel of keys.

use rastile::glam::{IVec2, Vec2, ivec2};

use super::canvas::{ACCENT, DIM_TEXT, GLYPH, LINE, MARGIN, OverlayCanvas, PADDING, PANEL, TEXT, TRACK, width_of};
use crate::control::keys::{KeyRow, TABLE, label_width};

const COLUMN_GAP: i32 = 3 * GLYPH;

type Section = (&'static str, &'static [KeyRow]);

/// Each section has a heading, and an empty line before the next.
fn line_count(sections: &[Section]) -> i32 {
    sections.iter().map(|(_, rows)| rows.len() as i32 + 2).sum::<i32>() - 1
}

/// Two columns where they fit, and otherwise one. In a low window the lines move closer. Returns whether they all fit.
pub(super) fn draw(canvas: &mut OverlayCanvas) -> bool {
    let room = canvas.size() - 2 * (MARGIN + PADDING);
    let indent = (label_width() as i32 + 2) * GLYPH;
    let meanings = TABLE.iter().flat_map(|&(_, rows)| rows).map(|row| width_of(row.meaning));
    let width = indent + meanings.max().unwrap_or_default();
    let halves = TABLE.split_at(TABLE.len() / 2);
    let columns = if 2 * width + COLUMN_GAP <= room.x { vec![halves.0, halves.1] } else { vec![TABLE] };
    let lines = columns.iter().map(|sections| line_count(sections)).max().unwrap_or(1);
    let pitch = (room.y / lines).clamp(GLYPH + 1, LINE + 2);
    let content = ivec2(columns.len() as i32 * (width + COLUMN_GAP) - COLUMN_GAP, (lines - 1) * pitch + GLYPH);
    let corner = canvas.place_panel(Vec2::splat(0.5), content, PANEL);
    for (column, sections) in (0..).zip(columns) {
        let mut pen = corner + IVec2::X * column * (width + COLUMN_GAP);
        for &(heading, rows) in sections {
            let rule_start = width_of(heading) + GLYPH;
            canvas.text(pen, &heading.to_uppercase(), DIM_TEXT);
            canvas.fill(pen + ivec2(rule_start, GLYPH / 2 - 1), ivec2(width - rule_start, 1), TRACK);
            for row in rows {
                pen.y += pitch;
                canvas.text(pen, &row.label(), ACCENT);
                canvas.text(pen + IVec2::X * indent, row.meaning, TEXT);
            }
            pen.y += 2 * pitch;
        }
    }
    content.cmple(room).all()
}
