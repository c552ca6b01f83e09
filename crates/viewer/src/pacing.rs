//! When to ask for a frame, and of what quality.
//!
//! A picture that is moving, and too slow to look smooth, is drawn more cheaply, and then once in full when it comes to
//! rest. If it stays at rest it is refined once, and after that it is never drawn again. Samples that the user chose are
//! never changed.

use std::time::Duration;

use rastile::profile::{Profile, Stage};

use crate::drawing::{FrameRequest, Quality};

/// The time that drawing may take at 60 frames a second. The rest goes to sending the frame to the screen.
const FRAME_BUDGET: Duration = Duration::from_millis(13);
/// Changes that come closer together than this are one movement.
const REST: Duration = Duration::from_millis(150);
const REFINE_AFTER: Duration = Duration::from_millis(400);
/// Refining takes about four frames' time, in which the next movement must wait. A slower picture is not refined.
const SLOWEST_TO_REFINE: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(crate) struct FramePacer {
    /// The picture that is wanted, since when, and the best quality in which it has been asked for.
    wanted: Option<(FrameRequest, Duration, Quality)>,
    /// The time of the full frame of that picture, once it has come.
    full_time: Option<Duration>,
    /// Whether each of the last full frames was slow. All must be, since any one may have been interrupted.
    are_full_slow: [bool; 3],
    /// The same for drafts, where fewer pixels would help.
    are_drafts_slow: [bool; 3],
}

impl FramePacer {
    /// Learns from a frame that has been drawn.
    pub(crate) fn note_frame(&mut self, quality: Quality, profile: &Profile) {
        /// A draft has four times the pixels of a coarse frame, and the same triangles.
        const DRAFT_OVER_COARSE: u32 = 3;
        let stages = profile.stages();
        let is_by_pixels = 2 * (stages[Stage::Shading] + stages[Stage::Output]) >= stages.total();
        let (record, is_slow) = match quality {
            Quality::Coarse => (&mut self.are_drafts_slow, profile.wall * DRAFT_OVER_COARSE > FRAME_BUDGET),
            Quality::Draft => (&mut self.are_drafts_slow, profile.wall > FRAME_BUDGET && is_by_pixels),
            Quality::Full => {
                self.full_time = Some(profile.wall);
                (&mut self.are_full_slow, profile.wall > FRAME_BUDGET)
            }
            Quality::Refined => return,
        };
        record.rotate_right(1);
        record[0] = is_slow;
    }

    /// What to ask for now, if anything, so that the screen comes to show `wanted`.
    pub(crate) fn next_request(&mut self, wanted: FrameRequest, now: Duration) -> Option<FrameRequest> {
        let rested = self.wanted.as_ref().map_or(Duration::MAX, |&(_, since, _)| now.saturating_sub(since));
        let Some((_, _, asked)) = self.wanted.as_mut().filter(|(last, ..)| *last == wanted) else {
            let is_drafted = rested < REST && self.are_full_slow == [true; 3] && wanted.state.allows_drafts();
            // Tiles can be coloured only at their own size.
            let draft = if self.are_drafts_slow == [true; 3] && wanted.tint.is_none() {
                Quality::Coarse
            } else {
                Quality::Draft
            };
            let quality = if is_drafted { draft } else { Quality::Full };
            (self.wanted, self.full_time) = (Some((wanted.clone(), now, quality)), None);
            return Some(FrameRequest { quality, ..wanted });
        };
        let may_refine = wanted.wants_census
            || wanted.can_be_refined() && self.full_time.is_some_and(|time| time < SLOWEST_TO_REFINE);
        *asked = match *asked {
            Quality::Coarse | Quality::Draft if rested >= REST => Quality::Full,
            Quality::Full if rested >= REFINE_AFTER && may_refine => Quality::Refined,
            _ => return None,
        };
        Some(FrameRequest { quality: *asked, ..wanted })
    }
}

#[cfg(test)]
mod tests {
    use Quality::{Coarse, Draft, Full, Refined};

    use super::*;
    use crate::control::tests::Harness;

    /// What is asked for while the lights turn and then rest, if frames take so many milliseconds.
    fn qualities(scene: &str, full: u64, draft: u64) -> Vec<Quality> {
        let (mut pacer, mut request) = (FramePacer::default(), Harness::new(scene).request());
        let ask = |step: u64| {
            request.state.light_turn = step.min(7) as f32;
            let quality = pacer.next_request(request.clone(), Duration::from_millis(50 * step))?.quality;
            let wall = Duration::from_millis(if quality == Full { full } else { draft });
            pacer.note_frame(quality, &Profile { wall, ..Profile::default() });
            Some(quality)
        };
        let mut qualities = Vec::from_iter((0..100).filter_map(ask));
        assert!(qualities.len() <= 10, "a picture at rest is not drawn again");
        qualities.dedup();
        qualities
    }

    #[test]
    fn a_slow_movement_is_drafted_and_then_drawn_in_full_and_refined() {
        assert_eq!(qualities("", 30, 10), [Full, Draft, Full, Refined]);
        assert_eq!(qualities("", 30, 20), [Full, Draft, Coarse, Full, Refined]);
        assert_eq!(qualities("", 900, 10), [Full, Draft, Full]);
    }

    #[test]
    fn a_quick_scene_is_never_drafted_and_a_chosen_count_of_samples_stays() {
        assert_eq!(qualities("", 5, 5), [Full, Refined]);
        assert_eq!(qualities("image.samples = 4", 30, 30), [Full]);
    }
}
