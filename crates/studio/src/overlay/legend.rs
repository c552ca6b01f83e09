//! What the false colours of a picture mean.

use glam::{IVec2, Vec2, ivec2};

use super::{
    canvas::{CAPITAL, Canvas, LINE, MARGIN, PADDING, width_of},
    color::{Color, DIM_TEXT, PANEL, TEXT},
};

const RAMP_WIDTH: i32 = 180;
/// Between a label and its figure.
const GAP: i32 = 16;

/// A panel that explains a picture.
#[derive(Clone, Debug)]
pub struct Legend {
    /// What the picture shows.
    pub title: String,
    /// Its colours.
    pub key: Key,
    /// Lines of explanation.
    pub notes: &'static str,
}

/// The colours of a [`Legend`].
#[derive(Clone, Debug)]
pub enum Key {
    /// Each colour with its meaning, and perhaps a figure.
    Swatches(Vec<(Color, String, String)>),
    /// The colour for each share from 0 to 1, and the labels of the two ends.
    Ramp(fn(f32) -> Color, [String; 2]),
}

impl Key {
    /// Swatches that have no figures.
    pub fn labelled(swatches: impl IntoIterator<Item = (Color, impl ToString)>) -> Self {
        Self::Swatches(swatches.into_iter().map(|(color, label)| (color, label.to_string(), String::new())).collect())
    }
}

impl Legend {
    fn size(&self) -> IVec2 {
        let (key_lines, key_width) = match &self.key {
            Key::Ramp(_, ends) => (2, RAMP_WIDTH.max(width_of(&ends.concat()) + GAP)),
            Key::Swatches(swatches) => {
                let widths = swatches.iter().map(|(_, label, figure)| LINE + width_of(label) + GAP + width_of(figure));
                (swatches.len(), widths.max().unwrap_or_default())
            }
        };
        let width = self.notes.lines().chain([&*self.title]).map(width_of).fold(key_width, i32::max);
        ivec2(width, (key_lines + self.notes.lines().count()) as i32 * LINE + CAPITAL)
    }

    /// Draws it, unless it would cover much of the picture.
    pub fn draw_if_it_fits(&self, canvas: &mut Canvas) {
        let size = self.size() + 2 * (MARGIN + PADDING);
        if size.cmple(canvas.size()).all() && 3 * size.element_product() <= canvas.size().element_product() {
            self.draw(canvas);
        }
    }

    /// Draws it in the top right corner.
    pub fn draw(&self, canvas: &mut Canvas) {
        let size = self.size();
        let mut pen = canvas.place_panel(Vec2::X, size, PANEL);
        canvas.text(pen, &self.title, TEXT);
        match &self.key {
            Key::Ramp(color_at, [first, last]) => {
                pen.y += LINE;
                for x in 0..size.x {
                    canvas.fill(pen + IVec2::X * x, ivec2(1, CAPITAL), color_at(x as f32 / size.x as f32));
                }
                pen.y += LINE;
                canvas.text(pen, first, DIM_TEXT);
                canvas.text_before(pen + IVec2::X * size.x, last, DIM_TEXT);
            }
            Key::Swatches(swatches) => {
                for (color, label, figure) in swatches {
                    pen.y += LINE;
                    canvas.fill(pen, IVec2::splat(CAPITAL), *color);
                    canvas.text(pen + IVec2::X * LINE, label, DIM_TEXT);
                    canvas.text_before(pen + IVec2::X * size.x, figure, TEXT);
                }
            }
        }
        for note in self.notes.lines() {
            pen.y += LINE;
            canvas.text(pen, note, DIM_TEXT);
        }
    }
}
