//! What the keyboard and the mouse do. Nothing here knows of a window, a thread or the real clock.
//!
//! `input` turns the window's [`InputState`] into commands, by the table in `keys`. The [`Controller`] carries out
//! those that concern the viewer, and hands the rest to `scene_control`, which moves the objects, the lights and the
//! camera.

mod input;
pub(crate) mod keys;
mod orbit_camera;
mod scene_control;
#[cfg(test)]
pub(crate) mod tests;

use std::{sync::Arc, time::Duration};

pub(crate) use input::InputState;
use input::{Interpreter, UserCommand};
use keys::{SceneAction, ViewerAction};
use rastile::{
    Bounds, MAX_THREADS,
    formats::LoadedScene,
    glam::{UVec2, Vec3},
};
use rastile_studio::text::counted;
use scene_control::SceneControl;

use crate::{
    drawing::{DrawJob, FrameRequest, Tint},
    loading::{LoadOrder, name_of},
};

/// How long a notice stays.
const NOTICE_TIME: Duration = Duration::from_millis(2500);

/// What the controller asks of the main loop or of another thread.
pub(crate) enum Effect {
    Drawing(Box<DrawJob>),
    Loading(LoadOrder),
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
#[derive(Default)]
pub(crate) struct Controller {
    interpreter: Interpreter,
    /// `None` until the first file has loaded.
    scene_control: Option<SceneControl>,
    time: Duration,
    /// The last size that had any pixels.
    size: UVec2,
    tint: Option<Tint>,
    pub(crate) threads: usize,
    pub(crate) hides_figures: bool,
    pub(crate) shows_help: bool,
    pub(crate) notice: Option<Notice>,
}

impl Controller {
    pub(crate) fn new(size: UVec2, threads: usize) -> Self {
        Self { size, threads, ..Self::default() }
    }

    /// The picture that should be on the screen now.
    pub(crate) fn request(&self) -> Option<FrameRequest> {
        Some(FrameRequest {
            state: self.scene_control.as_ref()?.state(),
            threads: self.threads,
            tint: self.tint,
            is_draft: false,
        })
    }

    pub(crate) fn loaded(&self) -> Option<&LoadedScene> {
        self.scene_control.as_ref().map(SceneControl::loaded)
    }

    /// The box around an object that has just been selected.
    pub(crate) fn outline(&self) -> Option<Bounds> {
        self.notice.as_ref().filter(|notice| notice.outlines_selection).and(self.scene_control.as_ref())?.selection()
    }

    pub(crate) fn announce(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), until: self.time + NOTICE_TIME, outlines_selection: false });
    }

    /// Shows a file that has loaded: from its own camera, unless it is a new version of the one on show.
    pub(crate) fn show(&mut self, loaded: LoadedScene) {
        let loaded = Arc::new(loaded);
        let news = match &mut self.scene_control {
            Some(scene_control) if scene_control.shows_version_of(&loaded) => {
                scene_control.reload(loaded.clone());
                chosen_animation(&loaded)
                    .map_or("reloaded".to_owned(), |(number, name)| format!("animation {number} {name}"))
            }
            Some(scene_control) => {
                scene_control.open(loaded.clone());
                name_of(loaded.file.path())
            }
            None => {
                self.scene_control = Some(SceneControl::new(loaded.clone(), self.size));
                match animation_count(&loaded) {
                    0 => "H shows the keys".to_owned(),
                    count => format!("H shows the keys, and Y plays its {}", counted(count, "animation")),
                }
            }
        };
        self.announce(match loaded.warnings.len() {
            0 => news,
            count => format!("{news} ({} on the terminal)", counted(count, "warning")),
        });
    }

    /// Takes the answer to [`DrawJob::Pick`].
    pub(crate) fn center_on(&mut self, point: Option<Vec3>) {
        match self.scene_control.as_mut().zip(point) {
            Some((scene_control, point)) => scene_control.center_on(point),
            None => self.announce("nothing there to centre on"),
        }
    }

    /// Does what the user asked since the last call, and returns what is left to others.
    pub(crate) fn handle(&mut self, input: &InputState) -> Vec<Effect> {
        let (commands, seconds) = self.interpreter.interpret(input);
        self.time = input.time;
        self.notice.take_if(|notice| notice.until <= input.time);
        if input.size.min_element() > 0 {
            self.size = input.size;
        }
        if let Some(scene_control) = &mut self.scene_control {
            scene_control.resize(self.size);
            scene_control.advance(seconds);
        }
        commands.into_iter().filter_map(|command| self.carry_out(command)).collect()
    }

    fn carry_out(&mut self, command: UserCommand) -> Option<Effect> {
        match command {
            UserCommand::Viewer(action) => return self.act(action),
            UserCommand::Center(pixel) => {
                return Some(Effect::Drawing(DrawJob::Pick(self.request()?.state, pixel).into()));
            }
            UserCommand::Scene(action) => {
                let text = self.scene_control.as_mut()?.act(action);
                self.announce(text);
                self.notice.as_mut()?.outlines_selection = action == SceneAction::NextObject;
            }
            UserCommand::Push(push, seconds) => self.scene_control.as_mut()?.push(push, seconds),
            UserCommand::Orbit(pixels) => self.scene_control.as_mut()?.drag(pixels),
            UserCommand::Pan(pixels) => self.scene_control.as_mut()?.pan(pixels),
            UserCommand::Zoom(notches) => self.scene_control.as_mut()?.zoom(notches),
        }
        None
    }

    fn swap_up(&mut self) -> Option<Effect> {
        let loaded = self.loaded()?;
        if !loaded.file.camera.frames_scene() {
            self.announce("this scene's own camera says which way is up");
            return None;
        }
        Some(Effect::Loading(LoadOrder::Up(if loaded.up == Vec3::Z { Vec3::Y } else { Vec3::Z })))
    }

    /// After the last animation, the models come to rest.
    fn next_animation(&mut self) -> Option<Effect> {
        let loaded = self.loaded()?;
        let (chosen, count) = (chosen_animation(loaded).map_or(0, |(number, _)| number), animation_count(loaded));
        if count == 0 {
            self.announce("there is no animation");
            return None;
        }
        Some(Effect::Loading(LoadOrder::Animation((chosen + 1) % (count + 1))))
    }

    fn act(&mut self, action: ViewerAction) -> Option<Effect> {
        let drawing = |job| Some(Effect::Drawing(Box::new(job)));
        match action {
            ViewerAction::AddThreads(more) => {
                self.threads = self.threads.saturating_add_signed(more).clamp(1, MAX_THREADS);
                self.announce(counted(self.threads, "thread"));
            }
            ViewerAction::Tint => {
                self.tint = match self.tint {
                    None => Some(Tint::Cost),
                    Some(Tint::Cost) => Some(Tint::Thread),
                    Some(Tint::Thread) => None,
                }
            }
            ViewerAction::Figures => self.hides_figures = !self.hides_figures,
            ViewerAction::Help => self.shows_help = !self.shows_help,
            ViewerAction::Browse(places) => return Some(Effect::Loading(LoadOrder::Browse(places))),
            ViewerAction::SwapUp => return self.swap_up(),
            ViewerAction::NextAnimation => return self.next_animation(),
            ViewerAction::Screenshot => return drawing(DrawJob::Screenshot(self.request()?)),
            ViewerAction::Print => return drawing(DrawJob::Print(self.request()?.state)),
            ViewerAction::SaveView => return drawing(DrawJob::SaveView(self.request()?.state)),
            ViewerAction::Quit => return Some(Effect::Quit),
        }
        None
    }
}

/// The most animations that any of a scene's models has.
fn animation_count(loaded: &LoadedScene) -> usize {
    loaded.rigs().map(|rig| rig.animations().len()).max().unwrap_or(0)
}

/// The number, from 1, and the name of an animation that plays.
fn chosen_animation(loaded: &LoadedScene) -> Option<(usize, &str)> {
    loaded.file.object.iter().zip(loaded.rigs()).find_map(|(object, rig)| {
        let index = *object.animation.as_ref()?.find(rig).ok()?.last()?;
        Some((index + 1, rig.animations()[index].name.as_str()))
    })
}
