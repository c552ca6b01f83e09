//! When to ask for a frame, and whether it may be a draft.
//!
//! A picture that has not changed is never drawn again. One that is moving, and too slow to look smooth, is drawn with
//! one sample a pixel, and then once in full when it comes to rest. Samples that the user chose are never taken away.

use std::time::Duration;

use crate::drawing::FrameRequest;

/// The time that drawing may take at 60 frames a second. The rest goes to sending the frame to the screen.
const FRAME_BUDGET: Duration = Duration::from_millis(13);
/// Changes that come closer together than this are one movement.
const REST: Duration = Duration::from_millis(150);

#[derive(Default)]
pub(crate) struct FramePacer {
    /// The picture that is wanted, and since when.
    wanted: Option<(FrameRequest, Duration)>,
    owes_full_frame: bool,
    /// The times of the last full frames. All must be slow, since any one may have been interrupted.
    full_times: [Duration; 3],
}

impl FramePacer {
    /// Learns how long a frame took that was no draft.
    pub(crate) fn note_full_frame(&mut self, time: Duration) {
        self.full_times.rotate_right(1);
        self.full_times[0] = time;
    }

    /// What to ask for now, if anything, so that the screen comes to show `wanted`.
    pub(crate) fn next_request(&mut self, wanted: FrameRequest, now: Duration) -> Option<FrameRequest> {
        let is_moving = self.wanted.as_ref().is_some_and(|&(_, since)| now < since + REST);
        if self.wanted.as_ref().is_some_and(|(last, _)| *last == wanted) {
            return (!is_moving && std::mem::take(&mut self.owes_full_frame)).then_some(wanted);
        }
        let is_slow = self.full_times.iter().all(|&time| time > FRAME_BUDGET);
        self.owes_full_frame = is_moving && is_slow && wanted.state.allows_drafts();
        self.wanted = Some((wanted.clone(), now));
        Some(FrameRequest { is_draft: self.owes_full_frame, ..wanted })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::control::tests::Harness;

    /// Whether a draft, a full frame or nothing is asked for while the lights turn and then rest.
    fn drafts(scene: &str, frame_milliseconds: [u64; 3]) -> [Option<bool>; 6] {
        let (mut pacer, mut request) = (FramePacer::default(), Harness::new(scene).request());
        frame_milliseconds.into_iter().for_each(|time| pacer.note_full_frame(Duration::from_millis(time)));
        [(0, 1.0), (10, 2.0), (20, 2.0), (500, 2.0), (510, 2.0), (900, 3.0)].map(|(time, light_turn)| {
            request.state.light_turn = light_turn;
            pacer.next_request(request.clone(), Duration::from_millis(time)).map(|request| request.is_draft)
        })
    }

    #[test]
    fn a_slow_movement_is_drafted_and_then_drawn_once_in_full() {
        assert_eq!(drafts("", [30; 3]), [Some(false), Some(true), None, Some(false), None, Some(false)]);
    }

    #[test]
    fn a_quick_scene_or_a_chosen_count_of_samples_is_never_drafted() {
        let full_frames = [Some(false), Some(false), None, None, None, Some(false)];
        assert_eq!(drafts("", [30, 5, 30]), full_frames);
        assert_eq!(drafts("image.samples = 4", [30; 3]), full_frames);
    }
}
