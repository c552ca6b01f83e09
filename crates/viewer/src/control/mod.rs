//! What the keyboard and the mouse do. Nothing here knows of a window, a thread or the real clock.
//!
//! [`Input`] becomes commands in `input`, by the table in `keys`. The [`Controller`] carries out those that concern the
//! viewer, and hands the rest to the `director`, which moves the objects, the lights and the camera's `rig`.

mod director;
mod input;
pub(crate) mod keys;
mod rig;
#[cfg(test)]
pub(crate) mod tests;

use std::{sync::Arc, time::Duration};

use director::Director;
pub(crate) use input::Input;
use input::{Command, Interpreter};
use keys::{SceneAction, ViewerAction};
use rastile::{
    Bounds, MAX_THREADS,
    glam::{UVec2, Vec3},
};

use crate::{
    drawing::{Job, Request, Tint},
    loading::{Order, Subject},
};

/// How long a notice stays.
const NOTICE_TIME: Duration = Duration::from_millis(2500);

/// What the controller needs someone else to do.
pub(crate) enum Errand {
    Drawing(Job),
    Loading(Order),
    Quit,
}

/// A line that is shown for a moment.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Notice {
    pub(crate) text: String,
    until: Duration,
    outlines_selection: bool,
}

/// The state of the viewer, as far as the user decides it.
pub(crate) struct Controller {
    interpreter: Interpreter,
    /// `None` until the first file has loaded.
    director: Option<Director>,
    time: Duration,
    /// The last size that had any pixels.
    size: UVec2,
    tint: Option<Tint>,
    pub(crate) threads: usize,
    pub(crate) shows_figures: bool,
    pub(crate) shows_help: bool,
    pub(crate) notice: Option<Notice>,
}

impl Controller {
    pub(crate) fn new(size: UVec2, threads: usize) -> Self {
        Self {
            interpreter: Interpreter::default(),
            director: None,
            time: Duration::ZERO,
            size,
            tint: None,
            threads,
            shows_figures: true,
            shows_help: false,
            notice: None,
        }
    }

    /// The picture that should be on the screen now.
    pub(crate) fn request(&self) -> Option<Request> {
        Some(Request {
            staging: self.director.as_ref()?.staging(),
            threads: self.threads,
            tint: self.tint,
            is_draft: false,
        })
    }

    pub(crate) fn subject(&self) -> Option<&Subject> {
        self.director.as_ref().map(Director::subject)
    }

    /// The box around an object that has just been selected.
    pub(crate) fn outline(&self) -> Option<Bounds> {
        self.director
            .as_ref()
            .filter(|_| self.notice.as_ref().is_some_and(|notice| notice.outlines_selection))?
            .selection()
    }

    pub(crate) fn announce(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), until: self.time + NOTICE_TIME, outlines_selection: false });
    }

    /// Shows a file that has loaded: from its own camera, unless it is a new version of the one on show.
    pub(crate) fn show(&mut self, subject: Subject) {
        let subject = Arc::new(subject);
        let news = match &mut self.director {
            Some(director)
                if director.subject().path == subject.path && !subject.is_turned_from(director.subject()) =>
            {
                director.reload(subject.clone());
                "reloaded".to_owned()
            }
            Some(director) => {
                director.open(subject.clone());
                subject.name()
            }
            None => {
                self.director = Some(Director::new(subject.clone(), self.size));
                "H shows the keys".to_owned()
            }
        };
        self.announce(match subject.loaded.warnings.len() {
            0 => news,
            count => format!("{news} ({} on the terminal)", crate::counted(count, "warning")),
        });
    }

    /// Takes the answer to [`Job::Pick`].
    pub(crate) fn center_on(&mut self, point: Option<Vec3>) {
        match self.director.as_mut().zip(point) {
            Some((director, point)) => director.center_on(point),
            None => self.announce("nothing there to centre on"),
        }
    }

    /// Does what the user asked since the last call, and returns what is left to others.
    pub(crate) fn handle(&mut self, input: &Input) -> Vec<Errand> {
        let (commands, seconds) = self.interpreter.interpret(input);
        self.time = input.time;
        self.notice.take_if(|notice| notice.until <= input.time);
        if input.size.min_element() > 0 {
            self.size = input.size;
        }
        if let Some(director) = &mut self.director {
            director.resize(self.size);
            director.advance(seconds);
        }
        commands.into_iter().filter_map(|command| self.carry_out(command)).collect()
    }

    fn carry_out(&mut self, command: Command) -> Option<Errand> {
        match command {
            Command::Viewer(action) => return self.act(action),
            Command::Center(pixel) => return Some(Errand::Drawing(Job::Pick(self.request()?.staging, pixel))),
            Command::Scene(action) => {
                let text = self.director.as_mut()?.act(action);
                self.announce(text);
                self.notice.as_mut()?.outlines_selection = action == SceneAction::NextObject;
            }
            Command::Push(push, seconds) => self.director.as_mut()?.push(push, seconds),
            Command::Orbit(pixels) => self.director.as_mut()?.drag(pixels),
            Command::Pan(pixels) => self.director.as_mut()?.pan(pixels),
            Command::Zoom(notches) => self.director.as_mut()?.zoom(notches),
        }
        None
    }

    fn swap_up(&mut self) -> Option<Errand> {
        let Subject { file, loaded, .. } = self.subject()?;
        if !file.camera.frames_scene() {
            self.announce("this scene's own camera says which way is up");
            return None;
        }
        Some(Errand::Loading(Order::Up(if loaded.up == Vec3::Z { Vec3::Y } else { Vec3::Z })))
    }

    fn act(&mut self, action: ViewerAction) -> Option<Errand> {
        match action {
            ViewerAction::AddThreads(more) => {
                self.threads = self.threads.saturating_add_signed(more).clamp(1, MAX_THREADS);
                self.announce(crate::counted(self.threads, "thread"));
            }
            ViewerAction::Tint => {
                self.tint = match self.tint {
                    None => Some(Tint::Cost),
                    Some(Tint::Cost) => Some(Tint::Thread),
                    Some(Tint::Thread) => None,
                }
            }
            ViewerAction::Figures => self.shows_figures = !self.shows_figures,
            ViewerAction::Help => self.shows_help = !self.shows_help,
            ViewerAction::Browse(places) => return Some(Errand::Loading(Order::Browse(places))),
            ViewerAction::SwapUp => return self.swap_up(),
            ViewerAction::Screenshot => return Some(Errand::Drawing(Job::Screenshot(self.request()?))),
            ViewerAction::Print => return Some(Errand::Drawing(Job::Print(self.request()?.staging))),
            ViewerAction::SaveView => return Some(Errand::Drawing(Job::SaveView(self.request()?.staging))),
            ViewerAction::Quit => return Some(Errand::Quit),
        }
        None
    }
}
