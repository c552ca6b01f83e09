//! The status line, the panel of a scene's facts, and the list of its parts.

use std::{collections::BTreeSet, sync::Arc};

use rastile::glam::{IVec2, ivec2};
use rastile_studio::{
    overlay::{
        CAPITAL, Canvas, LINE, MARGIN, PADDING,
        color::{ACCENT, Color, DIM_TEXT, PANEL, TEXT, TRACK},
        shortened, width_of,
    },
    text::{counted, grouped},
};

use super::messages::wrap;
use crate::{
    facts::Facts,
    part_list::{ListLayout, NamedPart, WIDTH},
    view_state::PartKey,
};

const HIDDEN_TEXT: Color = 0x667085;

/// One line in the top left corner. Returns where its panel ends.
pub(super) fn draw_status(canvas: &mut Canvas, status: &str) -> i32 {
    let pen = canvas.panel(IVec2::splat(MARGIN), ivec2(width_of(status), CAPITAL), PANEL);
    canvas.text(pen, status, DIM_TEXT);
    pen.y + CAPITAL + PADDING
}

/// At the left, under what ends at `top`.
pub(super) fn draw_facts(canvas: &mut Canvas, facts: &Facts, top: i32) {
    const MOST_WARNINGS: usize = 6;
    let width = if facts.warnings.is_empty() { 200 } else { 300 };
    let warnings = Vec::from_iter(facts.warnings.iter().take(MOST_WARNINGS).flat_map(|warning| wrap(warning, width)));
    let lines = (facts.rows.len() + warnings.len().max(1)) as i32;
    let mut pen = canvas.panel(ivec2(MARGIN, top + MARGIN), ivec2(width, (lines - 1) * LINE + CAPITAL), PANEL);
    for (label, value) in &facts.rows {
        canvas.text(pen, label, DIM_TEXT);
        canvas.text_before(pen + IVec2::X * width, value, TEXT);
        pen.y += LINE;
    }
    if warnings.is_empty() {
        canvas.text(pen, "no warnings", DIM_TEXT);
    }
    (0..).zip(&warnings).for_each(|(index, line)| canvas.text(pen + IVec2::Y * LINE * index, line, ACCENT));
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PartsPanel {
    pub(crate) parts: Arc<[NamedPart]>,
    pub(crate) layout: ListLayout,
    pub(crate) selected: Option<usize>,
    pub(crate) hidden: Arc<BTreeSet<PartKey>>,
}

impl PartsPanel {
    pub(super) fn draw(&self, canvas: &mut Canvas) {
        let Self { parts, layout, .. } = self;
        let pen = canvas.panel(layout.corner, layout.content, PANEL);
        let range = format!("{} to {} of ", layout.shown.start + 1, layout.shown.end);
        let heading =
            if layout.shown.len() < parts.len() { range } else { String::new() } + &counted(parts.len(), "part");
        canvas.text(pen, &heading, DIM_TEXT);
        canvas.text_before(pen + IVec2::X * WIDTH, "triangles", DIM_TEXT);
        for index in layout.shown.clone() {
            let (part, pen) = (&parts[index], layout.pen_of(index));
            let is_hidden = self.hidden.contains(&part.key);
            if self.selected == Some(index) {
                canvas.fill(pen - (LINE - CAPITAL) / 2, ivec2(WIDTH + LINE - CAPITAL, LINE), TRACK);
            }
            let count = if is_hidden { "hidden".to_owned() } else { grouped(part.primitives as u64) };
            let color = if self.selected == Some(index) {
                ACCENT
            } else if is_hidden {
                HIDDEN_TEXT
            } else {
                TEXT
            };
            canvas.text(pen, &shortened(&part.name, WIDTH - width_of(&count) - PADDING), color);
            canvas.text_before(pen + IVec2::X * WIDTH, &count, if is_hidden { HIDDEN_TEXT } else { DIM_TEXT });
        }
    }
}
