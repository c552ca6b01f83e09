//! Panels, lines and text on a picture. Whatever falls outside it is cut off.
//!
//! Positions are in points. A point is one pixel, or several on a very large window.

use rastile::glam::{IVec2, Vec2, ivec2};
use rastile_studio::text::{LETTER_SIDE, dots};

use crate::{
    color::{self, Color},
    drawing::ArgbImage,
};

/// The side of a character.
pub(super) const GLYPH: i32 = LETTER_SIDE as i32;
/// From one line of text to the next.
pub(super) const LINE: i32 = 14;
/// Between a panel and the window's edge.
pub(super) const MARGIN: i32 = 12;
/// Between a panel's edge and what it holds.
pub(super) const PADDING: i32 = 12;

pub(super) const PANEL: Color = 0x0e1016;
pub(super) const TEXT: Color = 0xeceff4;
pub(super) const DIM_TEXT: Color = 0x98a1b3;
pub(super) const ACCENT: Color = 0xffc857;
pub(super) const TRACK: Color = 0x2c313d;

pub(super) fn width_of(text: &str) -> i32 {
    text.chars().count() as i32 * GLYPH
}

pub(super) struct OverlayCanvas<'a> {
    picture: &'a mut ArgbImage,
    /// The side of a point in pixels.
    scale: i32,
}

impl<'a> OverlayCanvas<'a> {
    pub(super) fn new(picture: &'a mut ArgbImage) -> Self {
        /// The overlay grows for as long as the window keeps this many points.
        const ROOM: IVec2 = ivec2(960, 660);
        let scale = (picture.size.as_ivec2() / ROOM).min_element().max(1);
        Self { picture, scale }
    }

    pub(super) fn size(&self) -> IVec2 {
        self.picture.size.as_ivec2() / self.scale
    }

    pub(super) fn fill(&mut self, corner: IVec2, size: IVec2, color: Color) {
        self.blend(corner, size, color, u8::MAX);
    }

    pub(super) fn blend(&mut self, corner: IVec2, size: IVec2, color: Color, opacity: u8) {
        self.blend_pixels(corner * self.scale, (corner + size) * self.scale, color, opacity);
    }

    fn blend_pixels(&mut self, start: IVec2, end: IVec2, color: Color, opacity: u8) {
        let limit = self.picture.size.as_ivec2();
        let start = start.clamp(IVec2::ZERO, limit);
        let end = end.clamp(start, limit);
        for y in start.y..end.y {
            let row = &mut self.picture.pixels[y as usize * limit.x as usize..];
            for pixel in &mut row[start.x as usize..end.x as usize] {
                *pixel = color::mix(*pixel, color, opacity);
            }
        }
    }

    /// A dark, translucent panel with round corners around `content`. Returns where the content begins.
    pub(super) fn panel(&mut self, corner: IVec2, content: IVec2, color: Color) -> IVec2 {
        const OPACITY: u8 = 224;
        /// How far the first and the last rows are set in.
        const ROUNDING: [i32; 4] = [4, 2, 1, 1];
        let size = content + 2 * PADDING;
        for row in 0..size.y {
            let inset = ROUNDING.get(row.min(size.y - 1 - row) as usize).copied().unwrap_or(0);
            self.blend(corner + ivec2(inset, row), ivec2(size.x - 2 * inset, 1), color, OPACITY);
        }
        corner + PADDING
    }

    /// A panel whose place is a share of the free room on each axis: (0, 0) is top left and (0.5, 0.5) the middle.
    pub(super) fn place_panel(&mut self, share: Vec2, content: IVec2, color: Color) -> IVec2 {
        let room = (self.size() - content - 2 * (PADDING + MARGIN)).max(IVec2::ZERO);
        self.panel((room.as_vec2() * share).as_ivec2() + MARGIN, content, color)
    }

    pub(super) fn text(&mut self, corner: IVec2, text: &str, color: Color) {
        self.large_text(corner, text, color, 1);
    }

    /// Text that ends at `top_right`.
    pub(super) fn text_before(&mut self, top_right: IVec2, text: &str, color: Color) {
        self.text(top_right - IVec2::X * width_of(text), text, color);
    }

    pub(super) fn large_text(&mut self, corner: IVec2, text: &str, color: Color, zoom: i32) {
        dots(text).for_each(|dot| self.fill(corner + dot.as_ivec2() * zoom, IVec2::splat(zoom), color));
    }

    /// A line between two positions that are given in pixels, and may lie far outside.
    pub(super) fn line(&mut self, from: Vec2, to: Vec2, color: Color) {
        let limit = self.picture.size.as_vec2();
        let way = to - from;
        let crossings = [-from / way, (limit - from) / way];
        let first = crossings[0].min(crossings[1]).max_element().max(0.0);
        let last = crossings[0].max(crossings[1]).min_element().min(1.0);
        let steps = ((last - first) * way.abs().max_element()).ceil().min(limit.max_element());
        for step in 0..steps as u32 {
            let pixel = (from + way * (first + (last - first) * step as f32 / steps)).clamp(-limit, limit).as_ivec2();
            self.blend_pixels(pixel - self.scale, pixel + self.scale, color, u8::MAX);
        }
    }
}
