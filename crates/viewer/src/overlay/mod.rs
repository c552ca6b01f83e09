//! All that is drawn over the picture. It is laid on a copy, so showing or hiding any of it costs no rendering.

mod canvas;
mod figures;
mod help;
mod legend;
mod messages;

use std::time::Duration;

use canvas::{ACCENT, OverlayCanvas};
use rastile::{Bounds, SimdLevel, View};

use crate::{
    drawing::{ArgbImage, DrawnFrame},
    history::History,
};

/// What the overlay says, apart from the frame's own figures. While it stays equal, the screen need not change.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Overlay {
    /// The frame rate in words, if the figures are shown.
    pub(crate) rate: Option<String>,
    pub(crate) shows_help: bool,
    pub(crate) outline: Option<Bounds>,
    /// A file's name, and how long it has been loading.
    pub(crate) loading: Option<(String, Duration)>,
    pub(crate) notice: Option<String>,
    pub(crate) error: Option<String>,
}

impl Overlay {
    pub(crate) fn draw(&self, screen: &mut ArgbImage, frame: Option<&DrawnFrame>, history: &History, simd: SimdLevel) {
        let canvas = &mut OverlayCanvas::new(screen);
        let mut notice = self.notice.as_deref();
        if self.shows_help {
            if !help::draw(canvas) {
                notice = notice.or(Some("enlarge the window to see every key"));
            }
        } else if let Some(frame) = frame {
            self.outline.iter().for_each(|&bounds| draw_outline(canvas, bounds, &frame.view));
            self.rate.iter().for_each(|rate| figures::draw(canvas, rate, history, frame, simd));
            frame.tint.iter().for_each(|&tint| legend::draw(canvas, tint, &frame.profile));
        }
        if let Some((name, elapsed)) = &self.loading {
            messages::draw_loading(canvas, name, *elapsed);
        }
        messages::draw(canvas, self.error.as_deref(), notice);
    }
}

/// Brackets at the corners of a box.
fn draw_outline(canvas: &mut OverlayCanvas, bounds: Bounds, view: &View) {
    /// The share of an edge that a bracket's arm covers.
    const ARM: f32 = 0.2;
    let pixel = |point| view.pixel_of(point).filter(|pixel| pixel.is_finite());
    let corners = bounds.corners();
    for (index, &corner) in corners.iter().enumerate() {
        for neighbor in [0, 1, 2].map(|axis| corners[index ^ (1 << axis)]) {
            if let Some((from, to)) = pixel(corner).zip(pixel(corner.lerp(neighbor, ARM))) {
                canvas.line(from, to, ACCENT);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rastile::glam::{Vec3, uvec2};

    use super::*;
    use crate::{
        control::tests::Harness,
        drawing::{FrameRequest, Painter, Tint},
    };

    #[test]
    fn every_part_shows_in_a_window_with_room_and_survives_one_without() {
        let text = || Some("naïve 模型 ".repeat(40));
        let parts = [
            Overlay { rate: Some("60 fps".to_owned()), ..Overlay::default() },
            Overlay { shows_help: true, ..Overlay::default() },
            Overlay {
                outline: Some(Bounds { min: Vec3::splat(-0.5), max: Vec3::new(0.5, 0.5, 1e9) }),
                ..Overlay::default()
            },
            Overlay { loading: text().zip(Some(Duration::from_secs(3))), ..Overlay::default() },
            Overlay { notice: text(), ..Overlay::default() },
            Overlay { error: text(), ..Overlay::default() },
        ];
        let (simd, mut history) = (SimdLevel::default(), History::default());
        let (mut painter, mut request) = (Painter::new(1, simd).unwrap(), Harness::new("").request());
        for (size, tint) in
            [(uvec2(1, 1), Some(Tint::Cost)), (uvec2(33, 700), Some(Tint::Thread)), (uvec2(400, 300), None)]
        {
            request.state.size = size;
            let frame = painter.paint(&FrameRequest { tint, ..request.clone() }, ArgbImage::default()).unwrap();
            history.add(Duration::ZERO, &frame.profile);
            for part in &parts {
                let mut screen = ArgbImage { size, pixels: frame.picture.pixels.clone() };
                part.draw(&mut screen, Some(&frame), &history, simd);
                assert!(tint.is_some() || screen.pixels != frame.picture.pixels, "{part:?}");
            }
        }
    }
}
