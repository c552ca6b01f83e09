//! SVG plots: the page that all share, and curves on logarithmic axes.

use std::path::Path;

use anyhow::Result;
use plotters::{coord::Shift, prelude::*};

pub(crate) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

const FONT: &str = "DejaVu Sans, Verdana, sans-serif";
const PAGE_SIZE: (u32, u32) = (1000, 520);
const TITLE_HEIGHT: u32 = 80;
const LEGEND_WIDTH: u32 = 190;
const TEXT_LINE: i32 = 22;
pub(crate) const MARGIN: i32 = 16;
/// The room beside an axis for its numbers and its name.
pub(crate) const AXIS_ROOM: u32 = 56;
const GRID: RGBColor = RGBColor(228, 228, 228);
pub(crate) const GREY: RGBColor = RGBColor(120, 120, 120);

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
pub(crate) fn color(index: usize) -> RGBColor {
    const COLORS: [(u8, u8, u8); 8] = [
        (0, 114, 178),
        (213, 94, 0),
        (0, 158, 115),
        (204, 121, 167),
        (230, 159, 0),
        (86, 180, 233),
        (0, 0, 0),
        (240, 228, 66),
    ];
    let (red, green, blue) = COLORS[index % COLORS.len()];
    RGBColor(red, green, blue)
}

pub(crate) fn label_style() -> TextStyle<'static> {
    (FONT, 15).into()
}

/// Writes a page with a title and two lines under it, and a legend beside the area that `draw` fills.
pub(crate) fn write_page(
    path: &Path,
    [title, subtitle, remark]: [&str; 3],
    legend: &[(String, RGBColor)],
    draw: impl FnOnce(&Area) -> Result<()>,
) -> Result<()> {
    let mut svg = String::new();
    {
        let height = PAGE_SIZE.1.max(TITLE_HEIGHT + (legend.len() as u32 + 1) * TEXT_LINE as u32);
        let page = SVGBackend::with_string(&mut svg, (PAGE_SIZE.0, height)).into_drawing_area();
        page.fill(&WHITE)?;
        page.draw_text(title, &(FONT, 22).into(), (MARGIN, MARGIN))?;
        for (line, words) in [(1, subtitle), (2, remark)] {
            page.draw_text(words, &label_style().color(&GREY), (MARGIN, MARGIN + line * TEXT_LINE))?;
        }
        let (plot, beside) = page.margin(TITLE_HEIGHT, 0, 0, 0).split_horizontally(PAGE_SIZE.0 - LEGEND_WIDTH);
        draw(&plot)?;
        draw_legend(&beside, legend)?;
        page.present()?;
    }
    Ok(rastile::formats::write_atomically(path, svg.as_bytes())?)
}

fn draw_legend(area: &Area, legend: &[(String, RGBColor)]) -> Result<()> {
    const SWATCH: i32 = 11;
    const MOST_LETTERS: usize = 20;
    for (line, (name, color)) in (0..).zip(legend) {
        let name: String =
            name.chars().take(MOST_LETTERS).chain(name.chars().nth(MOST_LETTERS).and(Some('…'))).collect();
        let top = MARGIN + line * TEXT_LINE;
        area.draw(&Rectangle::new([(0, top), (SWATCH, top + SWATCH)], color.filled()))?;
        area.draw_text(&name, &label_style(), (SWATCH * 3 / 2, top))?;
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stroke {
    /// A solid line through filled dots.
    Measured,
    /// A dashed line through hollow dots.
    Predicted,
    /// A thin line, to compare with.
    Guide,
}

pub(crate) struct Series {
    pub(crate) color: RGBColor,
    pub(crate) stroke: Stroke,
    pub(crate) points: Vec<(f64, f64)>,
    /// An x, with the least and the greatest y that were seen there.
    pub(crate) error_bars: Vec<(f64, [f64; 2])>,
}

impl Series {
    pub(crate) fn new(color: RGBColor, stroke: Stroke, points: Vec<(f64, f64)>) -> Self {
        Self { color, stroke, points, error_bars: Vec::new() }
    }
}

/// Curves on two logarithmic axes. Points that are not positive are left out.
pub(crate) struct LogChart<'a> {
    pub(crate) x_name: &'a str,
    pub(crate) y_name: &'a str,
    pub(crate) x_ticks: Vec<f64>,
    pub(crate) x_label: &'a dyn Fn(&f64) -> String,
    pub(crate) curves: Vec<Series>,
}

impl LogChart<'_> {
    pub(crate) fn draw(mut self, area: &Area) -> Result<()> {
        const DOT_RADIUS: u32 = 4;
        const DASH: u32 = 6;
        self.curves.iter_mut().for_each(|curve| curve.points.retain(|&(x, y)| x > 0.0 && y > 0.0));
        let points = || self.curves.iter().flat_map(|curve| &curve.points);
        let ends =
            self.curves.iter().flat_map(|curve| &curve.error_bars).flat_map(|&(_, ends)| ends).filter(|&y| y > 0.0);
        let (x_range, y_range) = (span(points().map(|point| point.0)), span(points().map(|point| point.1).chain(ends)));
        let y_axis = y_range.clone().log_scale().with_key_points(round_numbers(&y_range));
        let mut chart = ChartBuilder::on(area)
            .margin(MARGIN)
            .x_label_area_size(AXIS_ROOM)
            .y_label_area_size(AXIS_ROOM)
            .build_cartesian_2d(x_range.log_scale().with_key_points(self.x_ticks.clone()), y_axis)?;
        (chart.configure_mesh().bold_line_style(GRID).label_style(label_style()))
            .x_desc(format!("{} (logarithmic)", self.x_name))
            .y_desc(format!("{} (logarithmic)", self.y_name))
            .x_label_formatter(self.x_label)
            .y_label_formatter(&f64::to_string)
            .draw()?;
        for Series { color, stroke, points, error_bars } in self.curves {
            for (x, ends) in error_bars {
                const CAP: i32 = DOT_RADIUS as i32 + 1;
                chart.draw_series([PathElement::new(ends.map(|y| (x, y)), color)])?;
                chart.draw_series(
                    ends.map(|y| EmptyElement::at((x, y)) + PathElement::new([(-CAP, 0), (CAP, 0)], color)),
                )?;
            }
            let line = color.stroke_width(2);
            let dot = ShapeStyle { filled: stroke == Stroke::Measured, ..color.into() };
            match stroke {
                Stroke::Measured => chart.draw_series(LineSeries::new(points.clone(), line))?,
                Stroke::Predicted => chart.draw_series(DashedLineSeries::new(points.clone(), DASH, DASH, line))?,
                Stroke::Guide => chart.draw_series(LineSeries::new(points.clone(), color))?,
            };
            let dots = points.into_iter().filter(|_| stroke != Stroke::Guide);
            chart.draw_series(dots.map(|point| Circle::new(point, DOT_RADIUS, dot)))?;
        }
        Ok(())
    }
}

/// A range that holds the values with a little room, and at least one round number.
fn span(values: impl Iterator<Item = f64>) -> std::ops::Range<f64> {
    const ROOM: f64 = 1.15;
    const LEAST_RATIO: f64 = 2.0;
    let ends = values.map(|value| (value, value)).reduce(|(low, high), (value, _)| (low.min(value), high.max(value)));
    let (low, high) = ends.unwrap_or((1.0, 1.0));
    low / ROOM..high.max(low * LEAST_RATIO) * ROOM
}

/// The round numbers in a range, as finely spaced as will fit.
fn round_numbers(range: &std::ops::Range<f64>) -> Vec<f64> {
    const MOST_TICKS: usize = 12;
    const STEPS: [&[u32]; 3] = [&[10, 12, 15, 20, 25, 30, 40, 50, 60, 80], &[10, 20, 50], &[10]];
    let powers = range.start.log10().floor() as i32 - 1..range.end.log10().ceil() as i32;
    let ticks = STEPS.map(|steps| {
        // Each tick is parsed from text, because multiplying would give labels such as 0.30000000000000004.
        let written = powers.clone().flat_map(|power| steps.iter().map(move |step| format!("{step}e{power}")));
        written.filter_map(|number| number.parse().ok()).filter(|number| range.contains(number)).collect::<Vec<f64>>()
    });
    ticks.into_iter().find(|ticks| ticks.len() <= MOST_TICKS).unwrap_or_default()
}
