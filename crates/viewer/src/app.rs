//! The main loop: it reads the input, asks for frames, and shows them. It never waits for one to be drawn.

use std::{
    io::{Write, stderr},
    path::PathBuf,
    thread::JoinHandle,
    time::{Duration, Instant},
};

use crossbeam::channel::{self, Receiver, Sender};
use rastile::{
    SimdLevel,
    glam::{UVec2, Vec2},
    studio::{Overrides, Posing},
};
use rastile_studio::text::counted;

use crate::{
    Error,
    control::{Controller, Effect, Readout},
    drawing::{ArgbImage, Drawing, DrawnFrame, Painter, Quality},
    facts,
    history::History,
    loading::{self, LoadOrder, Loader, name_of},
    overlay::{Overlay, PartsPanel, Ruler},
    pacing::FramePacer,
    threads::{Message, spawn},
    view_state::grid,
    window::Window,
};

/// The longest wait between looks at the input while the picture moves.
const BUSY_TICK: Duration = Duration::from_millis(3);
/// The longest wait while the picture stands still. The mouse's buttons are polled, so a longer one would miss clicks.
const IDLE_TICK: Duration = Duration::from_millis(12);
/// The longest wait once the pointer has also rested for [`DOZE_AFTER`], when a click is unlikely.
const DOZING_TICK: Duration = Duration::from_millis(30);
const DOZE_AFTER: Duration = Duration::from_secs(1);
/// How often the loading indicator moves. A load that is quicker than this shows none, unless the window is empty.
const LOADING_STEP: Duration = Duration::from_millis(50);
/// How often the title may change.
const TITLE_INTERVAL: Duration = Duration::from_millis(250);
/// minifb does not say when a window is uncovered, so a still picture is sent again, at this many pixels a second.
const REFRESH_RATE: f32 = 1.5e6;
const SHORTEST_REFRESH: Duration = Duration::from_millis(250);

/// What to view, and with what.
pub struct Viewer {
    /// A model, a scene file, or a folder of them. `None` is the demo.
    pub input: Option<PathBuf>,
    /// Settings that win over those of the input, and of any other file that the user steps to.
    pub overrides: Overrides,
    /// The animation, the moment and the hidden parts of their models.
    pub posing: Posing,
    /// Whether a file with a warning counts as broken.
    pub strict: bool,
    /// What models may read.
    pub disk: rastile::formats::Disk,
    /// How many threads draw at first.
    pub threads: usize,
    /// The instruction set.
    pub simd: SimdLevel,
}

impl Viewer {
    /// Opens the window, and returns when the user closes it. Call it on the main thread.
    ///
    /// Printed views go to standard output; warnings, errors and the names of screenshots go to standard error.
    pub fn run(mut self) -> Result<(), Error> {
        /// The window has the picture's size, but that of a poster is shrunk to fit a large screen.
        const LARGEST: Vec2 = Vec2::new(3840.0, 2160.0);
        self.input = self.input.map(loading::first_file).transpose().map_err(Error::Input)?;
        let file = loading::open(self.input.as_deref(), &self.overrides).map_err(Error::Input)?;
        let picture = file.image.size_or_default().as_vec2();
        let size = picture * (LARGEST / picture).min_element().min(1.0);
        App::open(self, size.round().as_uvec2().max(UVec2::ONE))?.run()
    }
}

struct App {
    window: Window,
    controller: Controller,
    drawing: Drawing,
    loader: JoinHandle<()>,
    orders: Sender<LoadOrder>,
    events: Receiver<Message>,
    start: Instant,
    simd: SimdLevel,
    pacer: FramePacer,
    /// The front buffer.
    frame: Option<DrawnFrame>,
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
    picture: ArgbImage,
    overlay: Overlay,
    shown_at: Duration,
    titled_at: Duration,
}

impl App {
    fn open(
        Viewer { input, overrides, posing, strict, disk, threads, simd }: Viewer,
        size: UVec2,
    ) -> Result<Self, Error> {
        let painter = Painter::new(threads, simd)?;
        let window = Window::open(&format!("{} - rastile", name_of(input.as_deref())), size)?;
        let (news, events) = channel::unbounded();
        let (orders, inbox) = channel::unbounded();
        let loader = Loader { overrides, posing, strict, disk, threads, events: news.clone() };
        Ok(Self {
            window,
            controller: Controller::new(size, threads),
            drawing: Drawing::start(painter, news)?,
            loader: spawn("loading", move || loader.run(input, &inbox))?,
            orders,
            events,
            start: Instant::now(),
            simd,
            pacer: FramePacer::default(),
            frame: None,
            history: History::default(),
            loading: None,
            error: None,
            screen: Screen::default(),
        })
    }

    fn run(mut self) -> Result<(), Error> {
        let mut tick = Duration::ZERO;
        // Where the pointer was, and when it or the picture last moved.
        let (mut pointer, mut active_at) = (Vec2::ZERO, Duration::ZERO);
        loop {
            let frame = self.drawing.next_frame(tick);
            let Some(input) = self.window.poll(self.start.elapsed()) else { break };
            self.take_messages(input.time)?;
            let effects = self.controller.handle(&input);
            if !effects.into_iter().all(|effect| self.dispatch(effect)) {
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
                (pointer, active_at) = (input.pointer, input.time);
            }
            let idle_tick = if input.time < active_at + DOZE_AFTER { IDLE_TICK } else { DOZING_TICK };
            tick = if has_asked || is_new { BUSY_TICK } else { idle_tick };
        }
        // A load that is under way is abandoned.
        drop(self.window);
        self.drawing.finish()
    }

    fn take_messages(&mut self, now: Duration) -> Result<(), Error> {
        for event in self.events.try_iter() {
            match event {
                Message::Loading(name) => self.loading = Some((name, now)),
                Message::Loaded(Ok(loaded)) => {
                    (self.loading, self.error) = (None, None);
                    self.controller.show(*loaded);
                }
                Message::Loaded(Err(error)) if self.controller.loaded().is_none() => return Err(Error::Input(error)),
                Message::Loaded(Err(error)) => {
                    writeln!(stderr(), "error: {}", rastile::formats::printable(&error)).ok();
                    (self.loading, self.error) = (None, Some(error.to_string()));
                }
                Message::Picked(purpose, hit) => {
                    self.controller
                        .take_hit(purpose, hit)
                        .inspect(|measurement| drop(writeln!(stderr(), "{measurement}")));
                }
                Message::Notice(text) => self.controller.announce(text),
            }
        }
        if self.loader.is_finished() || self.drawing.has_stopped() { Err(Error::Stopped) } else { Ok(()) }
    }

    /// Returns whether to go on.
    fn dispatch(&self, effect: Effect) -> bool {
        match effect {
            Effect::Drawing(job) => self.drawing.order(*job),
            Effect::Loading(order) => self.orders.send(order).unwrap_or_default(),
            Effect::Quit => return false,
        }
        true
    }

    fn swap_in(&mut self, frame: DrawnFrame, now: Duration) {
        if frame.quality != Quality::Refined {
            self.history.add(now, &frame.profile);
        }
        self.pacer.note_frame(frame.quality, &frame.profile);
        if let Some(old) = self.frame.replace(frame) {
            self.drawing.recycle(old);
        }
    }

    /// Returns whether a frame was needed.
    fn ask_for_frame(&mut self, now: Duration) -> bool {
        let request = self.controller.request().and_then(|wanted| self.pacer.next_request(wanted, now));
        request.map(|request| self.drawing.request(request)).is_some()
    }

    fn overlay(&self, now: Duration) -> Overlay {
        let in_steps = |elapsed: Duration| LOADING_STEP * elapsed.div_duration_f32(LOADING_STEP) as u32;
        let loading = self.loading.as_ref().map(|(name, since)| (name.clone(), in_steps(now - *since)));
        let controller = &self.controller;
        let (state, inspection) = (controller.request().map(|request| request.state), controller.inspection());
        let seen = state.as_ref().zip(inspection);
        let ruler = seen.and_then(|(state, inspection)| {
            let points = inspection.ruler.clone()?;
            let label = points.first_chunk().map(|&[from, to]| facts::length(from.distance(to), &state.loaded));
            Some(Ruler { points, label })
        });
        let parts = seen.filter(|_| controller.shows_parts).map(|(state, inspection)| PartsPanel {
            parts: inspection.parts.clone(),
            layout: inspection.layout(state.size),
            selected: inspection.selected,
            hidden: state.hidden.clone(),
        });
        let with_grid = state.as_ref().filter(|state| state.modes.shows_grid);
        Overlay {
            status: (controller.readout == Readout::Status).then(|| self.status(now)),
            rate: (controller.readout == Readout::Figures).then(|| self.rate(now)),
            facts: controller.facts.clone(),
            parts,
            ruler,
            grid_step: with_grid.map(|state| facts::length(grid::step(state.loaded.bounds), &state.loaded)),
            shows_help: self.controller.shows_help,
            outline: self.controller.outline(),
            loading: loading.filter(|(_, elapsed)| self.frame.is_none() || !elapsed.is_zero()),
            notice: self.controller.notice.as_ref().map(|notice| notice.text.clone()),
            error: self.error.clone(),
        }
    }

    fn status(&self, now: Duration) -> String {
        let start = [self.rate(now), counted(self.controller.threads, "thread")];
        [&start[..], &self.controller.modes(), &["H for keys".to_owned()]].concat().join("  ·  ")
    }

    fn rate(&self, now: Duration) -> String {
        let in_words = |rate: f32| format!("{rate:.*} fps", usize::from(rate < 10.0));
        self.history.rate(now).map_or("still".to_owned(), in_words)
    }

    fn present(&mut self, size: UVec2, now: Duration, has_new_frame: bool) -> Result<(), Error> {
        let overlay = self.overlay(now);
        let screen = &mut self.screen;
        let refresh = Duration::from_secs_f32(size.as_vec2().element_product() / REFRESH_RATE).max(SHORTEST_REFRESH);
        if has_new_frame || overlay != screen.overlay || size != screen.picture.size {
            screen.picture.resize(size);
            screen.picture.copy_centered(self.frame.as_ref().map_or(&ArgbImage::default(), |frame| &frame.picture));
            overlay.draw(&mut screen.picture, self.frame.as_ref(), &self.history, self.simd);
            screen.overlay = overlay;
        } else if now < screen.shown_at + refresh {
            return Ok(());
        }
        screen.shown_at = now;
        self.window.show(&screen.picture)
    }

    /// The title repeats the main figures, for when nothing is shown over the picture.
    fn update_title(&mut self, now: Duration) {
        if let Some((loaded, frame)) = self.controller.loaded().zip(self.frame.as_ref())
            && now >= self.screen.titled_at + TITLE_INTERVAL
        {
            let threads = counted(frame.profile.threads, "thread");
            self.window.set_title(format!("{} - rastile ({threads}, {})", name_of(loaded.file.path()), self.rate(now)));
            self.screen.titled_at = now;
        }
    }
}
