//! All that is drawn over the picture. It is laid on a copy, so showing or hiding any of it costs no rendering.

mod figures;
mod help;
mod marks;
mod messages;
mod panels;

use std::{sync::Arc, time::Duration};

pub(crate) use marks::Ruler;
pub(crate) use panels::PartsPanel;
use rastile::{Bounds, SimdLevel};

use crate::{
    drawing::{ArgbImage, DrawnFrame},
    facts::Facts,
    history::History,
};

/// What the overlay says, apart from the frame's own figures. While it stays equal, the screen need not change.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Overlay {
    /// The status line, if it is shown.
    pub(crate) status: Option<String>,
    /// The frame rate in words, if the figures are shown.
    pub(crate) rate: Option<String>,
    pub(crate) facts: Option<Arc<Facts>>,
    pub(crate) parts: Option<PartsPanel>,
    pub(crate) ruler: Option<Ruler>,
    /// The side of the grid's squares in words, if it and the axes are shown.
    pub(crate) grid_step: Option<String>,
    pub(crate) shows_help: bool,
    pub(crate) outline: Option<Bounds>,
    /// A file's name, and how long it has been loading.
    pub(crate) loading: Option<(String, Duration)>,
    pub(crate) notice: Option<String>,
    pub(crate) error: Option<String>,
}

impl Overlay {
    pub(crate) fn draw(&self, screen: &mut ArgbImage, frame: Option<&DrawnFrame>, history: &History, simd: SimdLevel) {
        let canvas = &mut screen.canvas();
        let mut notice = self.notice.as_deref();
        if self.shows_help {
            if !help::draw(canvas) {
                notice = notice.or(Some("enlarge the window to see every key"));
            }
        } else if let Some(frame) = frame {
            self.outline.or(frame.selection).inspect(|&bounds| marks::draw_brackets(canvas, bounds, &frame.view));
            self.ruler.iter().for_each(|ruler| ruler.draw(canvas, &frame.view));
            self.grid_step.iter().for_each(|step| marks::draw_axes(canvas, step, &frame.view));
            let of_status = self.status.as_ref().map(|status| panels::draw_status(canvas, status));
            let of_figures = self.rate.as_ref().map(|rate| figures::draw(canvas, rate, history, frame, simd));
            self.facts
                .iter()
                .for_each(|facts| panels::draw_facts(canvas, facts, of_status.or(of_figures).unwrap_or(0)));
            self.parts.iter().for_each(|parts| parts.draw(canvas));
            frame.legend.iter().for_each(|legend| legend.draw(canvas));
        }
        if let Some((name, elapsed)) = &self.loading {
            messages::draw_loading(canvas, name, *elapsed);
        }
        messages::draw(canvas, self.error.as_deref(), notice);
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
            Overlay { status: text(), ..Overlay::default() },
            Overlay { grid_step: text(), ..Overlay::default() },
            Overlay {
                ruler: Some(Ruler { points: vec![Vec3::ZERO, Vec3::splat(1e9)], label: text() }),
                ..Overlay::default()
            },
            Overlay {
                facts: Some(Facts { rows: Vec::new(), warnings: Vec::from_iter(text()) }.into()),
                ..Overlay::default()
            },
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
