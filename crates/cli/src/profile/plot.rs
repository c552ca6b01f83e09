//! The split between the stages, as a bar for each.

use std::path::Path;

use anyhow::Result;
use plotters::{
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};
use rastile::profile::Stage;

use super::figures::ProfileFigures;
use crate::measure::{
    IDLE,
    chart::{self, AXIS_ROOM, Area, GREY, MARGIN},
    text,
};

/// Half of a bar's thickness, where bars are 1 apart.
const HALF_BAR: f64 = 0.33;
/// The axis runs this far past the longest bar, to leave room for its figures.
const HEADROOM: f64 = 1.3;

pub(super) fn split(path: &Path, figures: &ProfileFigures) -> Result<()> {
    let threads = text::counted(figures.threads, "thread");
    let title = format!("{}: {} ms a frame on {threads}", figures.stats.short_name(), text::figure(figures.mean_ms));
    let legend = [("camera".into(), chart::color(0)), ("lights".into(), chart::color(1)), (IDLE.into(), GREY)];
    chart::write_page(path, [&title, &figures.machine.to_string(), &figures.verdict], &legend, |area| {
        draw_bars(area, figures)
    })
}

fn draw_bars(area: &Area, figures: &ProfileFigures) -> Result<()> {
    let bars = &figures.cpu_ms.0;
    let longest = bars.iter().map(|&(_, time)| time).fold(f64::MIN_POSITIVE, f64::max);
    let mut plot = ChartBuilder::on(area)
        .margin(MARGIN)
        .margin_left(2 * AXIS_ROOM)
        .x_label_area_size(AXIS_ROOM)
        .build_cartesian_2d(0.0..longest * HEADROOM, bars.len() as f64 - 0.5..-0.5)?;
    plot.configure_mesh().disable_mesh().label_style(chart::label_style()).x_desc("CPU ms a frame").draw()?;
    for (index, (&(name, time), &(_, share))) in bars.iter().zip(&figures.shares.0).enumerate() {
        let y = index as f64;
        let bar = |end, color: RGBColor| Rectangle::new([(0.0, y - HALF_BAR), (end, y + HALF_BAR)], color.filled());
        plot.draw_series(match Stage::ALL.get(index) {
            Some(&stage) => vec![bar(time, chart::color(1)), bar(figures.camera.cpu_ms[stage], chart::color(0))],
            None => vec![bar(time, GREY)],
        })?;
        let label = |words: String, x: f64, gap: i32, side| {
            EmptyElement::at((x, y))
                + Text::new(words, (gap, 0), chart::label_style().pos(Pos::new(side, VPos::Center)))
        };
        let amount = format!("{} ms, {}", text::figure(time), text::percent(share));
        plot.draw_series([
            label(name.into(), 0.0, -MARGIN / 2, HPos::Right),
            label(amount, time, MARGIN / 2, HPos::Left),
        ])?;
    }
    Ok(())
}
