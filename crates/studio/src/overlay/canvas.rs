//! Panels, lines and text on a picture. Whatever falls outside it is cut off.
//!
//! Positions are in points. A point is one pixel, or more in a large picture, as on a dense screen.

use glam::{IVec2, UVec2, Vec2, Vec3, ivec2};
use rastile_math::View;
use rastile_renderer::Image;

use super::{
    color::{self, Color, OPAQUE},
    font,
};

/// The height of a capital letter. Text is placed by the top of its capitals.
pub const CAPITAL: i32 = 9;
/// From one line of text to the next.
pub const LINE: i32 = 17;
/// Between a panel and the picture's edge.
pub const MARGIN: i32 = 10;
/// Between a panel's edge and what it holds.
pub const PADDING: i32 = 10;
/// The font's own height, from its ascenders to its descenders, at which capitals have their height.
const FONT_HEIGHT: f32 = 14.4;

/// The width of a text.
pub fn width_of(text: &str) -> i32 {
    font::width(text, FONT_HEIGHT).ceil() as i32
}

/// A text that is no wider than `room`. The end of a path says more than its start, so the start gives way to dots.
pub fn shortened(text: &str, room: i32) -> String {
    let fitting = |room: i32| {
        let widths = text.char_indices().rev().scan(0.0, |width, (start, letter)| {
            *width += font::width(letter.encode_utf8(&mut [0; 4]), FONT_HEIGHT);
            (*width <= room as f32).then_some(start)
        });
        &text[widths.last().unwrap_or(text.len())..]
    };
    if fitting(room) == text { text.to_owned() } else { format!("…{}", fitting(room - width_of("…"))) }
}

/// A picture to draw on.
pub struct Canvas<'a> {
    pixels: &'a mut [[u8; 4]],
    pixel_size: IVec2,
    /// Puts an opaque colour's bytes in the picture's order.
    encode: fn(Color) -> [u8; 4],
    /// The side of a point in pixels.
    scale: f32,
}

impl<'a> Canvas<'a> {
    /// On a picture that is to be saved.
    pub fn on_image(image: &'a mut Image) -> Self {
        let size = image.size();
        Self::new(image.pixels_mut(), size, color::rgba)
    }

    /// On a window's `0xAARRGGBB` words, row by row.
    pub fn on_argb(pixels: &'a mut [Color], size: UVec2) -> Self {
        Self::new(bytemuck::cast_slice_mut(pixels), size, |color| (color | OPAQUE).to_ne_bytes())
    }

    fn new(pixels: &'a mut [[u8; 4]], size: UVec2, encode: fn(Color) -> [u8; 4]) -> Self {
        Self { pixels, pixel_size: size.as_ivec2(), encode, scale: Self::scale_for(size) }
    }

    /// The side of a point in a picture of a size. It grows in quarters, for as long as there is room for every panel.
    pub fn scale_for(size: UVec2) -> f32 {
        const ROOM: Vec2 = Vec2::new(1100.0, 720.0);
        ((size.as_vec2() / ROOM).min_element() * 4.0).floor().max(4.0) / 4.0
    }

    /// The same canvas with points of another side.
    #[must_use]
    pub fn scaled(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    /// The width and the height in points.
    pub fn size(&self) -> IVec2 {
        self.in_points(self.pixel_size.as_vec2())
    }

    /// The width and the height in pixels.
    pub fn pixel_size(&self) -> IVec2 {
        self.pixel_size
    }

    /// A position in pixels as one in points.
    pub fn in_points(&self, pixel: Vec2) -> IVec2 {
        (pixel / self.scale).as_ivec2()
    }

    /// A position in points as one in pixels.
    pub fn in_pixels(&self, point: IVec2) -> IVec2 {
        (point.as_vec2() * self.scale).round().as_ivec2()
    }

    /// An opaque rectangle.
    pub fn fill(&mut self, corner: IVec2, size: IVec2, color: Color) {
        self.blend(corner, size, color, u8::MAX);
    }

    /// A rectangle with an opacity out of 255.
    pub fn blend(&mut self, corner: IVec2, size: IVec2, color: Color, opacity: u8) {
        self.blend_pixels(self.in_pixels(corner), self.in_pixels(corner + size), color, opacity);
    }

    /// The same, from one pixel up to another.
    pub fn blend_pixels(&mut self, start: IVec2, end: IVec2, color: Color, opacity: u8) {
        let start = start.clamp(IVec2::ZERO, self.pixel_size);
        let end = end.clamp(start, self.pixel_size);
        let over = u32::from_ne_bytes((self.encode)(color));
        for y in start.y..end.y {
            let row = &mut self.pixels[y as usize * self.pixel_size.x as usize..];
            for pixel in &mut row[start.x as usize..end.x as usize] {
                *pixel = color::mix(u32::from_ne_bytes(*pixel), over, opacity).to_ne_bytes();
            }
        }
    }

    fn blend_pixel(&mut self, x: i32, y: i32, color: Color, opacity: u8) {
        if opacity > 0 && (0..self.pixel_size.x).contains(&x) && (0..self.pixel_size.y).contains(&y) {
            let pixel = &mut self.pixels[y as usize * self.pixel_size.x as usize + x as usize];
            let over = u32::from_ne_bytes((self.encode)(color));
            *pixel = color::mix(u32::from_ne_bytes(*pixel), over, opacity).to_ne_bytes();
        }
    }

    /// A translucent panel with round corners around `content`. Returns where the content begins.
    pub fn panel(&mut self, corner: IVec2, content: IVec2, color: Color) -> IVec2 {
        const OPACITY: f32 = 228.0;
        const RADIUS: f32 = 6.0;
        let [start, end] = [corner, corner + content + 2 * PADDING].map(|point| self.in_pixels(point));
        let radius = (RADIUS * self.scale).round() as i32;
        self.blend_pixels(start + IVec2::X * radius, end - IVec2::X * radius, color, OPACITY as u8);
        for y in start.y.max(0)..end.y.min(self.pixel_size.y) {
            let rise = (radius as f32 - (y - start.y).min(end.y - 1 - y) as f32 - 0.5).max(0.0);
            for inset in 0..radius {
                let from_center = Vec2::new((radius - inset) as f32 - 0.5, rise).length();
                let opacity = (OPACITY * (radius as f32 + 0.5 - from_center).clamp(0.0, 1.0)) as u8;
                [start.x + inset, end.x - 1 - inset].into_iter().for_each(|x| self.blend_pixel(x, y, color, opacity));
            }
        }
        corner + PADDING
    }

    /// A panel whose place is a share of the free room on each axis: (0, 0) is top left and (0.5, 0.5) the middle.
    pub fn place_panel(&mut self, share: Vec2, content: IVec2, color: Color) -> IVec2 {
        let room = (self.size() - content - 2 * (PADDING + MARGIN)).max(IVec2::ZERO);
        self.panel((room.as_vec2() * share).as_ivec2() + MARGIN, content, color)
    }

    /// One line of text.
    pub fn text(&mut self, corner: IVec2, text: &str, color: Color) {
        self.large_text(corner, text, color, 1);
    }

    /// Text that ends at `top_right`.
    pub fn text_before(&mut self, top_right: IVec2, text: &str, color: Color) {
        self.text(top_right - IVec2::X * width_of(text), text, color);
    }

    /// Text that is `zoom` times as large.
    pub fn large_text(&mut self, corner: IVec2, text: &str, color: Color, zoom: i32) {
        let baseline = self.in_pixels(corner + ivec2(0, CAPITAL * zoom));
        for (pen, bitmap) in font::glyphs(text, FONT_HEIGHT * self.scale * zoom as f32) {
            let corner = baseline + bitmap.corner + IVec2::X * pen;
            for (y, row) in (corner.y..).zip(bitmap.coverage.chunks(bitmap.width.max(1))) {
                (corner.x..).zip(row).for_each(|(x, &opacity)| self.blend_pixel(x, y, color, opacity));
            }
        }
    }

    /// The part of a line in the world that lies before a view's eye. Nothing hides it.
    pub fn line_in_view(&mut self, view: &View, ends: [Vec3; 2], width: f32, color: Color) {
        /// A line that reaches the eye is cut off at this share of its farther end's distance.
        const NEAREST_SHARE: f32 = 1e-3;
        let distances = ends.map(|end| view.view_point(end).z);
        let nearest = if view.lens.perspective { NEAREST_SHARE * distances[0].max(distances[1]) } else { f32::MIN };
        let pixel = |own: usize| {
            let share = if distances[own] < nearest {
                (nearest - distances[own]) / (distances[1 - own] - distances[own])
            } else {
                0.0
            };
            view.pixel_of(ends[own].lerp(ends[1 - own], share)).filter(|pixel| pixel.is_finite())
        };
        if let Some((from, to)) = pixel(0).zip(pixel(1)) {
            self.line(from, to, width, color);
        }
    }

    /// A smooth line of `width` points between two positions that are given in pixels, and may lie far outside.
    pub fn line(&mut self, from: Vec2, to: Vec2, width: f32, color: Color) {
        let radius = width * self.scale / 2.0;
        let way = to - from;
        // The line is walked along the axis on which it is longer, and is at most √2 times as wide across that.
        let along = way.abs().max_position();
        let reach = 1.5 * radius + 1.0;
        let first = (from[along].min(to[along]) - reach).max(0.0) as i32;
        let last = (from[along].max(to[along]) + reach).min(self.pixel_size[along] as f32) as i32;
        let share_at = |length: f32, whole: f32| if whole == 0.0 { 0.0 } else { (length / whole).clamp(0.0, 1.0) };
        for step in first..=last {
            let middle = from[1 - along] + way[1 - along] * share_at(step as f32 + 0.5 - from[along], way[along]);
            let start = (middle - reach).max(0.0) as i32;
            for across in start..=(middle + reach).min(self.pixel_size[1 - along] as f32) as i32 {
                let pixel = if along == 0 { ivec2(step, across) } else { ivec2(across, step) };
                let offset = pixel.as_vec2() + 0.5 - from;
                let distance = offset.distance(way * share_at(offset.dot(way), way.length_squared()));
                self.blend_pixel(pixel.x, pixel.y, color, (255.0 * (radius + 0.5 - distance)) as u8);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_keeps_its_end() {
        assert_eq!(shortened("a.obj", 100), "a.obj");
        let short = shortened("a very long folder/näme.obj", 100);
        assert!(short.starts_with('…') && short.ends_with("/näme.obj") && width_of(&short) <= 100, "{short}");
    }
}
