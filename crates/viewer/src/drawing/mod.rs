//! The drawing thread, and the window's handle on it.
//!
//! Nothing queues in either direction. The window leaves its latest request in a shared slot, over any that was not
//! begun. The thread draws into a back buffer and offers it on a channel of one place, from which it first takes back
//! any frame that the window was too slow to show. With no request, it sleeps.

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
pub(crate) use painter::{Frame, Painter, Request};
use parking_lot::Mutex;
pub(crate) use picture::{Picture, Tint, hottest_cost};
use rastile::glam::Vec2;

use crate::{AnyError, Error, app::Event, staging::Staging};

/// Work for the drawing thread. Unlike frames, none of it is dropped.
pub(crate) enum Job {
    /// Draw what the slot holds by then.
    Draw,
    /// Find the point that a pixel shows.
    Pick(Staging, Vec2),
    Screenshot(Request),
    Print(Staging),
    SaveView(Staging),
}

/// What both threads reach.
#[derive(Default)]
struct Slots {
    request: Option<Request>,
    back_buffer: Option<Picture>,
}

/// The window's end. None of its calls waits for a frame to be drawn, unless it says so.
pub(crate) struct Drawing {
    slots: Arc<Mutex<Slots>>,
    jobs: Sender<Job>,
    frames: Receiver<Frame>,
    thread: JoinHandle<()>,
}

impl Drawing {
    pub(crate) fn start(painter: Painter, events: Sender<Event>) -> Result<Self, Error> {
        let (slots, (jobs, inbox), (outbox, frames)) = (Arc::default(), channel::unbounded(), channel::bounded(1));
        let mut worker = Worker { painter, slots: Arc::clone(&slots), outbox, unshown: frames.clone(), events };
        let thread = crate::spawn("drawing", move || inbox.iter().for_each(|job| worker.work(job)))?;
        Ok(Self { slots, jobs, frames, thread })
    }

    /// Asks for a frame, in place of any that has not been begun.
    pub(crate) fn request(&self, request: Request) {
        if self.slots.lock().request.replace(request).is_none() {
            self.order(Job::Draw);
        }
    }

    pub(crate) fn order(&self, job: Job) {
        // A thread that has died is noticed by `has_stopped`.
        self.jobs.send(job).ok();
    }

    /// The newest frame, if one comes within `patience`.
    pub(crate) fn next_frame(&self, patience: Duration) -> Option<Frame> {
        self.frames.recv_timeout(patience).ok()
    }

    /// Hands back the buffer of a frame that has left the screen.
    pub(crate) fn recycle(&self, frame: Frame) {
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

/// The thread's end.
struct Worker {
    painter: Painter,
    slots: Arc<Mutex<Slots>>,
    outbox: Sender<Frame>,
    unshown: Receiver<Frame>,
    events: Sender<Event>,
}

impl Worker {
    fn work(&mut self, job: Job) {
        let failure = |error: AnyError| Some(tell(format!("error: {error}")));
        if let Some(event) = self.attempt(job).unwrap_or_else(failure) {
            self.events.send(event).ok();
        }
    }

    fn attempt(&mut self, job: Job) -> Result<Option<Event>, AnyError> {
        let current_folder = Path::new("");
        let saved = match job {
            Job::Draw => return self.draw().map(|()| None),
            Job::Pick(staging, pixel) => return Ok(Some(Event::Picked(self.painter.pick(&staging, pixel)?))),
            Job::Print(staging) => {
                export::print_view(&staging)?;
                return Ok(Some(Event::Notice("printed the view on the terminal".to_owned())));
            }
            Job::SaveView(staging) => export::save_view(&staging, current_folder)?,
            Job::Screenshot(request) => {
                // Drawn afresh, it shows every key that was pressed before, is no draft, and keeps its alpha.
                let frame = self.painter.paint(&request, Picture::default())?;
                export::save_screenshot(&frame.picture, request.staging.subject.path.as_deref(), current_folder)?
            }
        };
        Ok(Some(tell(format!("saved {}", saved.display()))))
    }

    fn draw(&mut self) -> Result<(), AnyError> {
        let Slots { request: Some(request), back_buffer } = std::mem::take(&mut *self.slots.lock()) else {
            return Ok(());
        };
        let mut frame = self.painter.paint(&request, back_buffer.unwrap_or_default())?;
        if request.staging.subject.loaded.scene.background.w < 1.0 {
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
fn tell(news: String) -> Event {
    writeln!(stderr(), "{news}").ok();
    Event::Notice(news)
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
            request.staging.size = uvec2(width, 1);
            drawing.request(request.clone());
            // Jobs are done in order, so the answer to this one means that the frame is finished.
            drawing.order(Job::Pick(request.staging.clone(), Vec2::ZERO));
            assert!(matches!(news.recv(), Ok(Event::Picked(_))));
        }
        let widths: Vec<u32> = drawing.frames.try_iter().map(|frame| frame.picture.size.x).collect();
        assert_eq!(widths, [3]);
        drawing.finish().unwrap();
    }
}
