//! The times of the frames that were shown lately.

use std::{collections::VecDeque, time::Duration};

use rastile::profile::{Profile, StageTimes};

/// The frame rate is a mean over this long.
const SPAN: Duration = Duration::from_secs(1);
/// A wait this much longer than a frame took means that the picture stood still.
const PAUSE: Duration = Duration::from_millis(400);
/// Enough for the graph, and for a second of very quick frames.
const MOST_RECORDS: usize = 512;

/// One frame that reached the screen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FrameRecord {
    shown_at: Duration,
    threads: u32,
    stages: StageTimes,
    /// How long it took to draw.
    pub(crate) wall: Duration,
}

impl FrameRecord {
    /// A stage's CPU time, spread over the threads. With the idle time, these add up to `wall`.
    pub(crate) fn time_in(&self, stage: rastile::profile::Stage) -> Duration {
        self.stages[stage] / self.threads
    }

    /// The time that a thread waited, on average.
    pub(crate) fn idle(&self) -> Duration {
        self.wall.saturating_sub(self.stages.total() / self.threads)
    }
}

/// Records, the newest first.
#[derive(Default)]
pub(crate) struct History(VecDeque<FrameRecord>);

impl History {
    pub(crate) fn add(&mut self, shown_at: Duration, profile: &Profile) {
        let threads = profile.threads.max(1) as u32;
        self.0.push_front(FrameRecord { shown_at, threads, stages: profile.stages(), wall: profile.wall });
        self.0.truncate(MOST_RECORDS);
    }

    pub(crate) fn records(&self) -> impl Iterator<Item = &FrameRecord> {
        self.0.iter()
    }

    /// The newest record and those that led up to it without a pause, over about a second.
    fn run(&self) -> impl Iterator<Item = &FrameRecord> {
        let end = self.0.front().map_or(Duration::ZERO, |newest| newest.shown_at);
        let pairs = self.0.iter().zip(self.0.iter().skip(1));
        let unbroken = pairs.take_while(move |(newer, older)| {
            end - newer.shown_at < SPAN && newer.shown_at - older.shown_at < newer.wall + PAUSE
        });
        self.0.front().into_iter().chain(unbroken.map(|(_, older)| older))
    }

    /// The mean of one of a record's times, over the frames that the rate is taken from.
    pub(crate) fn mean(&self, time: impl Fn(&FrameRecord) -> Duration) -> Duration {
        self.run().map(time).sum::<Duration>() / self.run().count().max(1) as u32
    }

    /// How many frames reach the screen in a second, or `None` while the picture stands still.
    pub(crate) fn rate(&self, now: Duration) -> Option<f32> {
        let newest = self.0.front().filter(|newest| now < newest.shown_at + newest.wall + PAUSE)?;
        let (intervals, oldest) = self.run().enumerate().last()?;
        Some(intervals as f32 / (newest.shown_at - oldest.shown_at).as_secs_f32()).filter(|rate| rate.is_finite())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn history(times: impl IntoIterator<Item = u64>, wall: u64) -> History {
        let (mut history, profile) = (History::default(), Profile { wall: ms(wall), ..Profile::default() });
        times.into_iter().for_each(|time| history.add(ms(time), &profile));
        history
    }

    fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    #[test]
    fn the_rate_counts_frames_shown_since_the_last_pause() {
        let history = history([0, 10, 700, 720, 740], 5);
        assert_eq!(history.rate(ms(750)).map(f32::round), Some(50.0));
        assert_eq!(history.rate(ms(2000)), None);
        assert_eq!(history.mean(|record| record.wall), ms(5));
    }

    #[test]
    fn slow_frames_have_a_rate_and_a_lone_frame_has_none() {
        assert_eq!(history([0, 2000], 1990).rate(ms(3000)), Some(0.5));
        assert_eq!(history([0], 5).rate(ms(1)), None);
    }
}
