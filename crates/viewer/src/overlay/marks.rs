//! Marks that follow the camera: brackets around a selection, the ruler, and the axes.

use rastile::{
    Bounds, View,
    glam::{IVec2, Vec2, Vec3, ivec2},
};
use rastile_studio::overlay::{
    CAPITAL, Canvas, MARGIN, PADDING,
    color::{ACCENT, Color, DIM_TEXT, PANEL, TEXT},
    width_of,
};

/// Brackets at the corners of a box.
pub(super) fn draw_brackets(canvas: &mut Canvas, bounds: Bounds, view: &View) {
    /// The share of an edge that a bracket's arm covers.
    const ARM: f32 = 0.2;
    let corners = bounds.corners();
    for (index, &corner) in corners.iter().enumerate() {
        for neighbor in [0, 1, 2].map(|axis| corners[index ^ (1 << axis)]) {
            canvas.line_in_view(view, [corner, corner.lerp(neighbor, ARM)], 1.5, ACCENT);
        }
    }
}

/// The points that have been clicked to measure between.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ruler {
    pub(crate) points: Vec<Vec3>,
    /// Their distance, once there are two.
    pub(crate) label: Option<String>,
}

impl Ruler {
    pub(super) fn draw(&self, canvas: &mut Canvas, view: &View) {
        /// Each mark has a dark rim, so that it shows on any surface.
        const LAYERS: [(f32, Color); 2] = [(2.0, PANEL), (0.0, ACCENT)];
        for (rim, color) in LAYERS {
            self.points.first_chunk().inspect(|&&ends| canvas.line_in_view(view, ends, 1.5 + rim, color));
            self.points.iter().for_each(|&point| canvas.line_in_view(view, [point; 2], 7.0 + rim, color));
        }
        let middle = self.points.first_chunk().and_then(|&[from, to]| view.pixel_of(from.midpoint(to)));
        if let Some((label, middle)) = self.label.as_ref().zip(middle) {
            let content = ivec2(width_of(label), CAPITAL);
            let middle = canvas.in_points(middle.clamp(Vec2::ZERO, view.size.as_vec2()));
            let corner = (middle + PADDING).min(canvas.size() - content - 2 * PADDING);
            let pen = canvas.panel(corner, content, PANEL);
            canvas.text(pen, label, TEXT);
        }
    }
}

/// The world's axes as the camera sees them, in the bottom left corner, over the side of the grid's squares.
pub(super) fn draw_axes(canvas: &mut Canvas, grid_step: &str, view: &View) {
    const LENGTH: f32 = 30.0;
    const SIDE: i32 = 84;
    let label = format!("grid {grid_step}");
    let content = ivec2(width_of(&label).max(SIDE), SIDE + CAPITAL + MARGIN / 2);
    let corner = canvas.place_panel(Vec2::Y, content, PANEL);
    canvas.text(corner + ivec2((content.x - width_of(&label)) / 2, content.y - CAPITAL), &label, DIM_TEXT);
    let center = corner + ivec2(content.x, SIDE) / 2;
    let mut axes = [("X", Vec3::X, 0xf0605a), ("Y", Vec3::Y, 0x6fd672), ("Z", Vec3::Z, 0x58a6ff)]
        .map(|(name, axis, color)| (name, view.rotation * axis, color));
    axes.sort_by(|one, other| other.1.z.total_cmp(&one.1.z));
    for (name, axis, color) in axes {
        let [start, tip] = [0.0, LENGTH]
            .map(|length| canvas.in_pixels(center + (axis.truncate() * length).round().as_ivec2()).as_vec2());
        canvas.line(start, tip, 2.0, color);
        canvas.line(tip, tip, 15.0, color);
        canvas.text(canvas.in_points(tip) - IVec2::new(width_of(name), CAPITAL) / 2, name, PANEL);
    }
}
