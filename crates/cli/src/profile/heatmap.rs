//! A frame with each tile coloured by its cost.

use std::time::Duration;

use plotters::style::{RGBColor, colors::colormaps::ViridisRGB};
use rastile::{
    Image, TILE_SIZE,
    profile::{Profile, hottest_cost},
};

/// How much of a pixel is the picture's own grey, which shows what a tile holds.
const PICTURE_WEIGHT: f32 = 0.25;

pub(super) struct Heatmap {
    /// Row by row.
    costs: Vec<Duration>,
    /// The cost that gets the last colour. A few tiles lie above it, so that they cannot darken all the rest.
    pub(super) hottest: Duration,
}

impl Heatmap {
    /// Each tile's least cost in several drawings of one frame: an interruption only ever adds time.
    pub(super) fn of(drawings: &[Profile]) -> Self {
        let least = |tile: usize| drawings.iter().map(|profile| profile.tiles[tile].time).min().unwrap_or_default();
        let costs: Vec<Duration> = (0..drawings.first().map_or(0, |profile| profile.tiles.len())).map(least).collect();
        let hottest = hottest_cost(costs.iter().copied());
        Self { costs, hottest }
    }

    pub(super) fn paint_over(&self, image: &mut Image) {
        let width = image.size().x as usize;
        let hottest = self.hottest.max(Duration::from_nanos(1));
        let colors: Vec<RGBColor> =
            self.costs.iter().map(|cost| ViridisRGB::get_color(cost.div_duration_f32(hottest).min(1.0))).collect();
        for (y, row) in image.pixels_mut().chunks_mut(width).enumerate() {
            let colors = &colors[y / TILE_SIZE * width.div_ceil(TILE_SIZE)..];
            for (x, pixel) in row.iter_mut().enumerate() {
                let grey = pixel[..3].iter().copied().map(f32::from).sum::<f32>() / 3.0;
                let mix = |heat: u8| (f32::from(heat) * (1.0 - PICTURE_WEIGHT) + grey * PICTURE_WEIGHT).round() as u8;
                let RGBColor(red, green, blue) = colors[x / TILE_SIZE];
                *pixel = [mix(red), mix(green), mix(blue), u8::MAX];
            }
        }
    }
}
