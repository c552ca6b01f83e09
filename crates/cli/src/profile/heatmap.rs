//! A frame with each tile coloured by its cost.

use std::time::Duration;

use rastile::{
    Image,
    profile::{Profile, hottest_cost},
};
use rastile_studio::overlay::{Canvas, tiles};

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
        let canvas = &mut Canvas::on_image(image);
        tiles::tint_by_cost(canvas, self.costs.iter().copied(), self.hottest).draw_if_it_fits(canvas);
    }
}
