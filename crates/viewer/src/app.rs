//! The main loop: it hears the user, asks for frames, and shows them. It never waits for one to be drawn.

use std::{
    io::{Write, stderr},
    thread::JoinHandle,
    time::{Duration, Instant},
};

use crossbeam::channel::{self, Receiver, Sender};
use rastile::{
    SimdLevel,
    glam::{UVec2, Vec2, Vec3},
};

use crate::{
    AnyError, Error, Viewer,
    control::{Controller, Errand},
    drawing::{Drawing, Frame, Painter, Picture},
    history::History,
    loading::{Loader, Order, Subject, name_of},
    overlay::Overlay,
    pace::Pace,
    window::Window,
};

/// The longest wait between looks at the input while the picture moves.
const BUSY_TICK: Duration = Duration::from_millis(3);
/// The same while it stands still. The mouse's buttons are polled, so a longer one would miss clicks.
const IDLE_TICK: Duration = Duration::from_millis(12);
/// The same once the pointer has rested for a while too, when a click would have to come out of nowhere.
const DOZING_TICK: Duration = Duration::from_millis(30);
const DOZE_AFTER: Duration = Duration::from_secs(1);
/// How often the loading sign moves. A quicker load shows none, unless there is nothing else to see.
const LOADING_STEP: Duration = Duration::from_millis(50);
/// How often the title may change.
const TITLE_INTERVAL: Duration = Duration::from_millis(250);
/// minifb does not say when a window is uncovered, so a still picture is sent again, at this many pixels a second.
const REFRESH_RATE: f32 = 1.5e6;
const SHORTEST_REFRESH: Duration = Duration::from_millis(250);

/// News from the other threads.
pub(crate) enum Event {
    /// A file of this name is being read.
    Loading(String),
    Loaded(Result<Box<Subject>, AnyError>),
    /// What lay under a double click.
    Picked(Option<Vec3>),
    Notice(String),
}

pub(crate) struct App {
    window: Window,
    controller: Controller,
    drawing: Drawing,
    loader: JoinHandle<()>,
    orders: Sender<Order>,
    events: Receiver<Event>,
    start: Instant,
    simd: SimdLevel,
    pace: Pace,
    /// The front buffer.
    frame: Option<Frame>,
    history: History,
    /// The file that is being read, and since when.
    loading: Option<(String, Duration)>,
    /// Why the last load failed.
    error: Option<String>,
    screen: Screen,
}

/// What the window shows, and since when.
#[derive(Default)]
struct Screen {
    picture: Picture,
    overlay: Overlay,
    shown_at: Duration,
    titled_at: Duration,
}

impl App {
    pub(crate) fn open(viewer: Viewer, size: UVec2) -> Result<Self, Error> {
        let (painter, name) = (Painter::new(viewer.threads, viewer.simd)?, name_of(viewer.input.as_deref()));
        let window = Window::open(&format!("{name} - rastile"), size)?;
        let (controller, simd) = (Controller::new(size, viewer.threads), viewer.simd);
        let ((news, events), (orders, inbox)) = (channel::unbounded(), channel::unbounded());
        let loader = Loader::new(viewer, news.clone());
        Ok(Self {
            window,
            controller,
            drawing: Drawing::start(painter, news)?,
            loader: crate::spawn("loading", move || loader.run(&inbox))?,
            orders,
            events,
            start: Instant::now(),
            simd,
            pace: Pace::default(),
            frame: None,
            history: History::default(),
            loading: None,
            error: None,
            screen: Screen::default(),
        })
    }

    pub(crate) fn run(mut self) -> Result<(), Error> {
        let (mut tick, mut pointer, mut stirred_at) = (Duration::ZERO, Vec2::ZERO, Duration::ZERO);
        loop {
            let frame = self.drawing.next_frame(tick);
            let Some(input) = self.window.poll(self.start.elapsed()) else { break };
            self.hear_threads(input.time)?;
            let errands = self.controller.handle(&input);
            if !errands.into_iter().all(|errand| self.dispatch(errand)) {
                break;
            }
            let is_new = frame.map(|frame| self.swap_in(frame, input.time)).is_some();
            let is_visible = input.size.min_element() > 0;
            // Asking first lets the next frame be drawn while this one is sent to the screen.
            let has_asked = is_visible && self.ask_for_frame(input.time);
            if is_visible {
                self.present(input.size, input.time, is_new)?;
            }
            self.update_title(input.time);
            if has_asked || input.pointer != pointer {
                (pointer, stirred_at) = (input.pointer, input.time);
            }
            let idle_tick = if input.time < stirred_at + DOZE_AFTER { IDLE_TICK } else { DOZING_TICK };
            tick = if has_asked || is_new { BUSY_TICK } else { idle_tick };
        }
        // A load that is under way is abandoned.
        drop(self.window);
        self.drawing.finish()
    }

    fn hear_threads(&mut self, now: Duration) -> Result<(), Error> {
        for event in self.events.try_iter() {
            match event {
                Event::Loading(name) => self.loading = Some((name, now)),
                Event::Loaded(Ok(subject)) => {
                    (self.loading, self.error) = (None, None);
                    self.controller.show(*subject);
                }
                Event::Loaded(Err(error)) if self.controller.subject().is_none() => return Err(Error::Input(error)),
                Event::Loaded(Err(error)) => {
                    writeln!(stderr(), "error: {error}").ok();
                    (self.loading, self.error) = (None, Some(error.to_string()));
                }
                Event::Picked(point) => self.controller.center_on(point),
                Event::Notice(text) => self.controller.announce(text),
            }
        }
        if self.loader.is_finished() || self.drawing.has_stopped() { Err(Error::Stopped) } else { Ok(()) }
    }

    /// Returns whether to go on.
    fn dispatch(&self, errand: Errand) -> bool {
        match errand {
            Errand::Drawing(job) => self.drawing.order(job),
            Errand::Loading(order) => self.orders.send(order).unwrap_or_default(),
            Errand::Quit => return false,
        }
        true
    }

    fn swap_in(&mut self, frame: Frame, now: Duration) {
        self.history.add(now, &frame.profile);
        if !frame.is_draft {
            self.pace.note_full_frame(frame.profile.wall);
        }
        if let Some(old) = self.frame.replace(frame) {
            self.drawing.recycle(old);
        }
    }

    /// Returns whether one was needed.
    fn ask_for_frame(&mut self, now: Duration) -> bool {
        let request = self.controller.request().and_then(|wanted| self.pace.next_request(wanted, now));
        request.map(|request| self.drawing.request(request)).is_some()
    }

    fn overlay(&self, now: Duration) -> Overlay {
        let loading = self
            .loading
            .as_ref()
            .map(|(name, since)| (name.clone(), LOADING_STEP * (now - *since).div_duration_f32(LOADING_STEP) as u32));
        Overlay {
            rate: self.controller.shows_figures.then(|| self.rate(now)),
            shows_help: self.controller.shows_help,
            outline: self.controller.outline(),
            loading: loading.filter(|(_, elapsed)| self.frame.is_none() || !elapsed.is_zero()),
            notice: self.controller.notice.as_ref().map(|notice| notice.text.clone()),
            error: self.error.clone(),
        }
    }

    fn rate(&self, now: Duration) -> String {
        let in_words = |rate: f32| format!("{rate:.*} fps", usize::from(rate < 10.0));
        self.history.rate(now).map_or("still".to_owned(), in_words)
    }

    fn present(&mut self, size: UVec2, now: Duration, has_new_frame: bool) -> Result<(), Error> {
        let (overlay, screen) = (self.overlay(now), &mut self.screen);
        let refresh = Duration::from_secs_f32(size.as_vec2().element_product() / REFRESH_RATE).max(SHORTEST_REFRESH);
        if has_new_frame || overlay != screen.overlay || size != screen.picture.size {
            screen.picture.resize(size);
            screen.picture.copy_centered(self.frame.as_ref().map_or(&Picture::default(), |frame| &frame.picture));
            overlay.draw(&mut screen.picture, self.frame.as_ref(), &self.history, self.simd);
            screen.overlay = overlay;
        } else if now < screen.shown_at + refresh {
            return Ok(());
        }
        screen.shown_at = now;
        self.window.show(&screen.picture)
    }

    /// The title repeats the main figures, for when their panel is hidden.
    fn update_title(&mut self, now: Duration) {
        if let Some((subject, frame)) = self.controller.subject().zip(self.frame.as_ref())
            && now >= self.screen.titled_at + TITLE_INTERVAL
        {
            let threads = crate::counted(frame.profile.threads, "thread");
            self.window.set_title(format!("{} - rastile ({threads}, {})", subject.name(), self.rate(now)));
            self.screen.titled_at = now;
        }
    }
}
