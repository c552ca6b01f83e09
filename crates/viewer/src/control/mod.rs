//! What the keyboard and the mouse do. Nothing here knows of a window, a thread or the real clock.
//!
//! `input` turns the window's [`InputState`] into commands, by the table in `keys`. The [`Controller`] carries out
//! those that concern the viewer, and hands the rest to `scene_control`, which moves the objects, the lights and the
//! camera. `inspection` keeps the selected part and the ruler.

mod input;
mod inspection;
pub(crate) mod keys;
mod orbit_camera;
mod scene_control;
#[cfg(test)]
pub(crate) mod tests;

use std::{sync::Arc, time::Duration};

pub(crate) use input::InputState;
use input::{Interpreter, UserCommand};
pub(crate) use inspection::Inspection;
use keys::{SceneAction, ViewerAction};
use rastile::{
    Bounds, MAX_THREADS,
    formats::LoadedScene,
    glam::{UVec2, Vec2, Vec3},
};
use rastile_studio::text::counted;
use scene_control::SceneControl;

use crate::{
    drawing::{DrawJob, FrameRequest, Quality, Tint},
    facts::Facts,
    loading::{LoadOrder, name_of},
    threads::{Hit, PickPurpose},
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

/// How much the top left corner tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Readout {
    #[default]
    Status,
    Figures,
    Nothing,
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
    pub(crate) readout: Readout,
    /// They are there while they are shown.
    pub(crate) facts: Option<Arc<Facts>>,
    pub(crate) shows_parts: bool,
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
            quality: Quality::Full,
            selected: self.inspection()?.selected_part().map(|part| part.key),
            wants_census: self.readout == Readout::Figures,
        })
    }

    pub(crate) fn loaded(&self) -> Option<&LoadedScene> {
        self.scene_control.as_ref().map(SceneControl::loaded)
    }

    pub(crate) fn inspection(&self) -> Option<&Inspection> {
        self.scene_control.as_ref().map(|scene_control| &scene_control.inspection)
    }

    /// The words for each mode that is on.
    pub(crate) fn modes(&self) -> Vec<String> {
        self.scene_control.as_ref().map(SceneControl::modes).unwrap_or_default()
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
        self.facts = self.facts.take().map(|_| Facts::of(&loaded).into());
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
                    0 if loaded.warnings.is_empty() => return,
                    0 => name_of(loaded.file.path()),
                    count => format!("Y plays its {}", counted(count, "animation")),
                }
            }
        };
        self.announce(match loaded.warnings.len() {
            0 => news,
            count => format!("{news} (F2 shows {})", counted(count, "warning")),
        });
    }

    /// Takes the answer to [`DrawJob::Pick`], and returns a measurement that it completes, for the terminal.
    pub(crate) fn take_hit(&mut self, purpose: PickPurpose, hit: Option<Hit>) -> Option<String> {
        let scene_control = self.scene_control.as_mut()?;
        match (purpose, hit) {
            (PickPurpose::Center, Some(hit)) => scene_control.center_on(hit.point),
            (PickPurpose::Center, None) => self.announce("nothing there to centre on"),
            (PickPurpose::Measure, None) => self.announce("nothing there to measure to"),
            (PickPurpose::Measure, Some(hit)) => {
                return scene_control.measure_to(hit.point).inspect(|text| self.announce(text));
            }
            (PickPurpose::Select, hit) => {
                let text = scene_control.select_part(hit.map(|hit| hit.part))?;
                self.announce(text);
            }
        }
        None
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
            UserCommand::Center(pixel) | UserCommand::Click(pixel) if self.is_over_list(pixel) => {
                let inspection = self.inspection()?;
                let key = inspection.parts[inspection.layout(self.size).part_at(pixel)?].key;
                self.scene_control.as_mut()?.select_part(Some(key));
            }
            UserCommand::Zoom(notches, pixel) if self.is_over_list(pixel) => {
                self.scene_control.as_mut()?.inspection.scroll_by(notches, self.size);
            }
            UserCommand::Center(pixel) => return self.pick(PickPurpose::Center, pixel),
            UserCommand::Click(pixel) if self.inspection()?.ruler.is_some() => {
                return self.pick(PickPurpose::Measure, pixel);
            }
            UserCommand::Click(pixel) => return self.pick(PickPurpose::Select, pixel),
            UserCommand::Scene(action) => {
                let text = self.scene_control.as_mut()?.act(action);
                self.announce(text);
                self.notice.as_mut()?.outlines_selection = action == SceneAction::NextObject;
            }
            UserCommand::Push(push, seconds) => self.scene_control.as_mut()?.push(push, seconds),
            UserCommand::Orbit(pixels) => self.scene_control.as_mut()?.drag(pixels),
            UserCommand::Pan(pixels) => self.scene_control.as_mut()?.pan(pixels),
            UserCommand::Zoom(notches, pixel) => self.scene_control.as_mut()?.zoom(notches, pixel),
        }
        None
    }

    fn is_over_list(&self, pixel: Vec2) -> bool {
        self.shows_parts && self.inspection().is_some_and(|inspection| inspection.layout(self.size).covers(pixel))
    }

    fn pick(&self, purpose: PickPurpose, pixel: Vec2) -> Option<Effect> {
        Some(Effect::Drawing(DrawJob::Pick(purpose, self.request()?.state, pixel).into()))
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
            ViewerAction::Figures => {
                self.readout = match self.readout {
                    Readout::Status => Readout::Figures,
                    Readout::Figures => Readout::Nothing,
                    Readout::Nothing => Readout::Status,
                }
            }
            ViewerAction::Facts if self.facts.is_some() => self.facts = None,
            ViewerAction::Facts => self.facts = Some(Facts::of(self.loaded()?).into()),
            ViewerAction::Parts => self.shows_parts = !self.shows_parts,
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
