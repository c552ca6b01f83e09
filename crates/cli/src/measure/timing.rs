//! How long a run goes on, and the statistics of its frames.

use std::time::Duration;

use clap::Args;
use serde::{Deserialize, Serialize};

/// Each frame's time is kept, for the percentiles.
const MAX_FRAMES: i64 = 1_000_000;
const MAX_REPEATS: i64 = 1000;

/// Unless told how often, a run repeats until it has a spread and has taken `ENOUGH_TIME`, or has taken `LONG_TIME`.
const ENOUGH_REPEATS: u32 = 3;
const ENOUGH_TIME: Duration = Duration::from_millis(500);
const LONG_TIME: Duration = Duration::from_secs(2);

/// What reports say of a run that stayed disturbed.
pub(crate) const BUSY_NOTE: &str = "\
    The machine was too busy to tell how well threads are used. \
    Other programs kept taking the CPU, so the times are too long: close them, and measure again.";

/// What was observed of each frame of a run, pass after pass.
pub(crate) struct Run<T> {
    pub(crate) frames: Vec<T>,
    /// How many passes were disturbed, and were drawn again.
    pub(crate) dropped_repeats: usize,
    /// Whether much of what was kept was disturbed all the same.
    pub(crate) is_disturbed: bool,
}

/// How many frames are drawn, and how often.
#[derive(Args, Clone, Copy, Debug)]
pub(crate) struct Length {
    /// The frames in a pass, going round the scene's motion [default: all of it once]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..=MAX_FRAMES))]
    frames: Option<u32>,
    /// How many passes are timed [default: 1 with --frames; else 3 or more, or fewer past two seconds]
    #[arg(long, value_name = "R", value_parser = clap::value_parser!(u32).range(1..=MAX_REPEATS))]
    repeats: Option<u32>,
}

impl Length {
    /// The frames that a pass draws of a motion of so many.
    pub(super) fn pass(self, motion: u32) -> std::ops::Range<u32> {
        0..self.frames.unwrap_or(motion.min(MAX_FRAMES as u32))
    }

    pub(super) fn is_over(self, repeats: u32, elapsed: Duration) -> bool {
        let has_enough = repeats >= ENOUGH_REPEATS && elapsed >= ENOUGH_TIME;
        match self.repeats.or(self.frames.and(Some(1))) {
            Some(wanted) => repeats >= wanted,
            None => has_enough || elapsed >= LONG_TIME || repeats >= MAX_REPEATS as u32,
        }
    }
}

/// What many frames took.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct FrameTimes {
    /// In each repeat.
    pub(crate) frames: usize,
    pub(crate) repeats: usize,
    pub(crate) mean_ms: f64,
    pub(crate) median_ms: f64,
    pub(crate) p99_ms: f64,
    /// The standard deviation of the repeats' means, over the mean. One repeat has none.
    pub(crate) spread: Option<f64>,
    pub(crate) fastest_repeat_ms: f64,
    pub(crate) slowest_repeat_ms: f64,
    pub(crate) dropped_repeats: usize,
    pub(crate) disturbed: bool,
}

impl FrameTimes {
    /// The run holds one or more passes of `frames` frames.
    pub(crate) fn of(Run { frames: mut times, dropped_repeats, is_disturbed }: Run<Duration>, frames: usize) -> Self {
        let mean_of = |times: &[Duration]| milliseconds(times.iter().sum()) / times.len() as f64;
        let mean_ms = mean_of(&times);
        let means: Vec<f64> = times.chunks(frames).map(mean_of).collect();
        let squares: f64 = means.iter().map(|mean| (mean - mean_ms).powi(2)).sum();
        times.sort_unstable();
        let nearest_rank = |percent: usize| milliseconds(times[(times.len() * percent).div_ceil(100) - 1]);
        Self {
            frames,
            repeats: means.len(),
            mean_ms,
            median_ms: nearest_rank(50),
            p99_ms: nearest_rank(99),
            spread: (means.len() > 1).then(|| (squares / (means.len() - 1) as f64).sqrt() / mean_ms),
            fastest_repeat_ms: means.iter().copied().fold(f64::INFINITY, f64::min),
            slowest_repeat_ms: means.iter().copied().fold(0.0, f64::max),
            dropped_repeats,
            disturbed: is_disturbed,
        }
    }
}

pub(crate) fn milliseconds(time: Duration) -> f64 {
    time.div_duration_f64(Duration::from_millis(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statistics_are_those_of_the_frames_and_of_the_repeats() {
        let run = |frames| Run { frames, dropped_repeats: 0, is_disturbed: false };
        let times = FrameTimes::of(run((1..=200).rev().map(Duration::from_millis).collect()), 100);
        assert_eq!((times.repeats, times.mean_ms, times.median_ms, times.p99_ms), (2, 100.5, 100.0, 198.0));
        assert_eq!((times.fastest_repeat_ms, times.slowest_repeat_ms), (50.5, 150.5));
        assert_eq!(times.spread, Some(5000f64.sqrt() / 100.5));
        assert_eq!(FrameTimes::of(run(vec![Duration::from_millis(3)]), 1).spread, None);
    }

    #[test]
    fn a_slow_scene_is_not_repeated_unless_that_is_asked() {
        let default = Length { frames: None, repeats: None };
        assert!(!default.is_over(0, Duration::ZERO));
        assert!(default.is_over(1, LONG_TIME));
        assert!(!default.is_over(1, ENOUGH_TIME) && default.is_over(ENOUGH_REPEATS, ENOUGH_TIME));
        assert!(Length { frames: Some(5), ..default }.is_over(1, Duration::ZERO));
        assert!(!Length { repeats: Some(2), ..default }.is_over(1, LONG_TIME));
    }
}
