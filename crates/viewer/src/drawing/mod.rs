//! The drawing thread, and the window's handle on it.
//!
//! Neither requests nor frames queue up. The main thread puts its latest request in a shared slot, replacing any that
//! was not begun. The drawing thread draws into a back buffer and sends it on a channel that holds one frame, after
//! taking back any frame that the window was too slow to show. With no request, it sleeps.

mod export;
mod painter;
mod picture;

use std::{
    io::{Write, stderr},
    path::Path,
    sync::Arc,
    thread::JoinHandle,
    time::Duration,
};

use crossbeam::channel::{self, Receiver, Sender};
pub(crate) use painter::{DrawnFrame, FrameRequest, Painter, Quality, Tint};
use parking_lot::Mutex;
pub(crate) use picture::ArgbImage;
use rastile::glam::Vec2;

use crate::{
    Error,
    error::AnyError,
    threads::{Message, PickPurpose, spawn},
    view_state::ViewState,
};

/// Work for the drawing thread. Unlike frames, none of it is dropped.
pub(crate) enum DrawJob {
    /// Draw the request that is in the slot when this job comes up.
    Draw,
    /// Find the surface that a pixel shows.
    Pick(PickPurpose, ViewState, Vec2),
    Screenshot(FrameRequest),
    Print(ViewState),
    SaveView(ViewState),
}

/// What the main and the drawing thread share.
#[derive(Default)]
struct Slots {
    request: Option<FrameRequest>,
    back_buffer: Option<ArgbImage>,
}

/// The main thread's handle on the drawing thread. None of its calls waits for a frame to be drawn, unless it says so.
pub(crate) struct Drawing {
    slots: Arc<Mutex<Slots>>,
    jobs: Sender<DrawJob>,
    frames: Receiver<DrawnFrame>,
    thread: JoinHandle<()>,
}

impl Drawing {
    pub(crate) fn start(painter: Painter, events: Sender<Message>) -> Result<Self, Error> {
        let slots = Arc::default();
        let (jobs, inbox) = channel::unbounded();
        let (outbox, frames) = channel::bounded(1);
        let mut worker = DrawingThread { painter, slots: Arc::clone(&slots), outbox, unshown: frames.clone(), events };
        let thread = spawn("drawing", move || inbox.iter().for_each(|job| worker.work(job)))?;
        Ok(Self { slots, jobs, frames, thread })
    }

    /// Asks for a frame, in place of any that has not been begun.
    pub(crate) fn request(&self, request: FrameRequest) {
        if self.slots.lock().request.replace(request).is_none() {
            self.order(DrawJob::Draw);
        }
    }

    pub(crate) fn order(&self, job: DrawJob) {
        // A thread that has died is noticed by `has_stopped`.
        self.jobs.send(job).ok();
    }

    /// The newest frame, if one comes within `patience`.
    pub(crate) fn next_frame(&self, patience: Duration) -> Option<DrawnFrame> {
        self.frames.recv_timeout(patience).ok()
    }

    /// Hands back the buffer of a frame that has left the screen.
    pub(crate) fn recycle(&self, frame: DrawnFrame) {
        self.slots.lock().back_buffer = Some(frame.picture);
    }

    pub(crate) fn has_stopped(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits until every screenshot is saved and every view printed.
    pub(crate) fn finish(self) -> Result<(), Error> {
        self.slots.lock().request = None;
        drop(self.jobs);
        self.thread.join().map_err(|_| Error::Stopped)
    }
}

/// The drawing thread's own state.
struct DrawingThread {
    painter: Painter,
    slots: Arc<Mutex<Slots>>,
    outbox: Sender<DrawnFrame>,
    unshown: Receiver<DrawnFrame>,
    events: Sender<Message>,
}

impl DrawingThread {
    fn work(&mut self, job: DrawJob) {
        let failure = |error: AnyError| Some(tell(format!("error: {error}")));
        if let Some(event) = self.attempt(job).unwrap_or_else(failure) {
            self.events.send(event).ok();
        }
    }

    fn attempt(&mut self, job: DrawJob) -> Result<Option<Message>, AnyError> {
        let current_folder = Path::new("");
        let saved = match job {
            DrawJob::Draw => return self.draw().map(|()| None),
            DrawJob::Pick(purpose, state, pixel) => {
                return Ok(Some(Message::Picked(purpose, self.painter.pick(&state, pixel)?)));
            }
            DrawJob::Print(state) => {
                export::print_view(&state)?;
                return Ok(Some(Message::Notice("printed the view on the terminal".to_owned())));
            }
            DrawJob::SaveView(state) => export::save_view(&state, current_folder)?,
            DrawJob::Screenshot(request) => {
                // A screenshot is drawn afresh, so that it is up to date, is no draft, and keeps its alpha.
                let DrawnFrame { mut picture, legend, .. } = self.painter.paint(&request, ArgbImage::default())?;
                legend.inspect(|legend| legend.draw_if_it_fits(&mut picture.canvas()));
                export::save_screenshot(&picture, request.state.loaded.file.path(), current_folder)?
            }
        };
        Ok(Some(tell(format!("saved {}", saved.display()))))
    }

    fn draw(&mut self) -> Result<(), AnyError> {
        let Slots { request: Some(request), back_buffer } = std::mem::take(&mut *self.slots.lock()) else {
            return Ok(());
        };
        let mut frame = self.painter.paint(&request, back_buffer.unwrap_or_default())?;
        if request.state.loaded.scene.background.w < 1.0 {
            frame.picture.flatten();
        }
        if let Ok(late) = self.unshown.try_recv() {
            self.slots.lock().back_buffer = Some(late.picture);
        }
        self.outbox.send(frame).ok();
        Ok(())
    }
}

/// News for the terminal as well as the window.
fn tell(news: String) -> Message {
    writeln!(stderr(), "{}", rastile::formats::printable(&news)).ok();
    Message::Notice(news)
}

#[cfg(test)]
mod tests {
    use rastile::{SimdLevel, glam::uvec2};

    use super::*;
    use crate::control::tests::Harness;

    #[test]
    fn a_frame_that_was_not_shown_gives_way_to_the_next() {
        let (events, news) = channel::unbounded();
        let drawing = Drawing::start(Painter::new(1, SimdLevel::default()).unwrap(), events).unwrap();
        let mut request = Harness::new("[[object]]\nshape = 'cube'").request();
        for width in 1..=3 {
            request.state.size = uvec2(width, 1);
            drawing.request(request.clone());
            // Jobs are done in order, so the answer to this one means that the frame is finished.
            drawing.order(DrawJob::Pick(PickPurpose::Center, request.state.clone(), Vec2::ZERO));
            assert!(matches!(news.recv(), Ok(Message::Picked(..))));
        }
        let widths: Vec<u32> = drawing.frames.try_iter().map(|frame| frame.picture.size.x).collect();
        assert_eq!(widths, [3]);
        drawing.finish().unwrap();
    }
}
