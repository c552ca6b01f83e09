//! The panel of keys.

use rastile::glam::{IVec2, Vec2, ivec2};
use rastile_studio::overlay::{
    CAPITAL, Canvas, LINE, MARGIN, PADDING,
    color::{ACCENT, DIM_TEXT, PANEL, TEXT, TRACK},
    width_of,
};

use crate::control::keys::{KeyRow, TABLE};

const COLUMN_GAP: i32 = 24;
/// Between a key and its meaning.
const GAP: i32 = 12;

type Section = (&'static str, &'static [KeyRow]);

/// Each section has a heading, and an empty line before the next.
fn line_count(sections: &[Section]) -> i32 {
    sections.iter().map(|(_, rows)| rows.len() as i32 + 2).sum::<i32>() - 1
}

/// Up to three columns, as fit. In a low window the lines move closer. Returns whether they all fit.
pub(super) fn draw(canvas: &mut Canvas) -> bool {
    let room = canvas.size() - 2 * (MARGIN + PADDING);
    let rows = || TABLE.iter().flat_map(|&(_, rows)| rows);
    let indent = rows().map(|row| width_of(&row.label())).max().unwrap_or_default() + GAP;
    let width = indent + rows().map(|row| width_of(row.meaning)).max().unwrap_or_default();
    let column_count = ((room.x + COLUMN_GAP) / (width + COLUMN_GAP)).clamp(1, 3) as usize;
    let columns = Vec::from_iter(TABLE.chunks(TABLE.len().div_ceil(column_count)));
    let lines = columns.iter().map(|sections| line_count(sections)).max().unwrap_or(1);
    let pitch = (room.y / lines).clamp(CAPITAL + 3, LINE + 1);
    let content = ivec2(columns.len() as i32 * (width + COLUMN_GAP) - COLUMN_GAP, (lines - 1) * pitch + CAPITAL);
    let corner = canvas.place_panel(Vec2::splat(0.5), content, PANEL);
    for (column, sections) in (0..).zip(columns) {
        let mut pen = corner + IVec2::X * column * (width + COLUMN_GAP);
        for &(heading, rows) in sections {
            let rule_start = width_of(heading) + GAP;
            canvas.text(pen, heading, DIM_TEXT);
            canvas.fill(pen + ivec2(rule_start, CAPITAL / 2), ivec2(width - rule_start, 1), TRACK);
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
