//! Whether two renderers drew the same picture.
//!
//! They may round an edge, a mip level or a shadow's bias differently, so a pixel is held against the other picture's
//! 3×3 neighbourhood. That alone would pass a picture that is a little wrong everywhere, which the mean error catches.

use std::fmt;

use rastile::Image;
use serde::{Deserialize, Serialize};

/// A pixel is stray if a channel lies more than this many levels outside its neighbourhood's range.
const STRAY_LEVELS: u8 = 8;
const MOST_STRAY: f64 = 0.002;
/// In 8-bit levels.
const MOST_MEAN_ERROR: f64 = 1.0;
/// Alpha is not compared.
const CHANNELS: usize = 3;

#[derive(Serialize, Deserialize)]
pub(crate) struct Difference {
    pub(crate) agrees: bool,
    /// The fraction of pixels that are stray in either picture.
    stray: f64,
    mean_error: f64,
}

impl Difference {
    /// The pictures have one size.
    pub(crate) fn between(one: &Image, other: &Image) -> Self {
        let (size, count) = (one.size(), one.pixels().len() as f64);
        let places = (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y)));
        let stray = places.filter(|&(x, y)| is_stray(one, other, x, y) || is_stray(other, one, x, y)).count();
        let pairs =
            one.pixels().iter().zip(other.pixels()).flat_map(|(one, other)| one.iter().zip(other).take(CHANNELS));
        let error: u64 = pairs.map(|(&one, &other)| u64::from(one.abs_diff(other))).sum();
        let (stray, mean_error) = (stray as f64 / count, error as f64 / (count * CHANNELS as f64));
        Self { agrees: stray <= MOST_STRAY && mean_error <= MOST_MEAN_ERROR, stray, mean_error }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "{:.2}% of pixels are stray, and the mean error is {:.2} levels",
            100.0 * self.stray,
            self.mean_error
        )
    }
}

fn is_stray(picture: &Image, reference: &Image, x: u32, y: u32) -> bool {
    let around = |at: u32, side: u32| at.saturating_sub(1)..side.min(at + 2);
    (0..CHANNELS).any(|channel| {
        let (level, size) = (picture.pixel(x, y)[channel], reference.size());
        let neighbours =
            || around(y, size.y).flat_map(|y| around(x, size.x).map(move |x| reference.pixel(x, y)[channel]));
        neighbours().all(|other| other.saturating_sub(level) > STRAY_LEVELS)
            || neighbours().all(|other| level.saturating_sub(other) > STRAY_LEVELS)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIDE: usize = 200;

    fn picture(level: impl Fn(usize) -> u8) -> Image {
        let mut image = Image::new([SIDE as u32; 2].into());
        image.pixels_mut().iter_mut().enumerate().for_each(|(index, pixel)| *pixel = [level(index % SIDE); 4]);
        image
    }

    #[test]
    fn an_edge_may_move_by_a_pixel_but_nothing_may_go_missing_or_change_its_tone() {
        let edge_at = |column: usize| picture(|x| if x < column { 20 } else { 120 });
        assert!(Difference::between(&edge_at(50), &edge_at(51)).agrees);
        assert!(!Difference::between(&edge_at(1), &edge_at(0)).agrees);
        assert!(!Difference::between(&picture(|_| 100), &picture(|_| 102)).agrees);
    }
}
