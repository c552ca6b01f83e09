//! The system's window. No other module knows minifb.

use std::time::Duration;

use crossbeam::channel::{self, Receiver, Sender};
use minifb::{InputCallback, Key as SystemKey, MouseButton, MouseMode, ScaleMode, UseGPU, WindowOptions};
use rastile::{
    MAX_SIDE,
    glam::{UVec2, Vec2},
};
use raw_window_handle::{HasWindowHandle, RawWindowHandle};

use crate::{
    Error,
    control::{InputState, keys::Key},
    drawing::ArgbImage,
};

/// Wayland reports the wheel in degrees, which rise towards the user.
const WAYLAND_NOTCH: f32 = -15.0;
/// Windows counts 120 to a notch, and minifb divides that by ten.
const WINDOWS_NOTCH: f32 = 12.0;
/// X11 has a notch as a press and a release, and minifb counts both.
const X11_NOTCH: f32 = 2.0;

pub(crate) struct Window {
    system: minifb::Window,
    keys: Receiver<(Key, bool)>,
    /// What the system reports for one notch of the wheel away from the user.
    notch: f32,
    /// The notches so far. minifb forgets them each time that it shows a picture.
    wheel: f32,
    title: String,
}

impl Window {
    pub(crate) fn open(title: &str, size: UVec2) -> Result<Self, Error> {
        let options = WindowOptions {
            resize: true,
            scale_mode: ScaleMode::UpperLeft,
            // The picture already has the window's size, so a graphics driver would have nothing to add.
            use_gpu: UseGPU::Disabled,
            ..WindowOptions::default()
        };
        let opened = minifb::Window::new(title, size.x as usize, size.y as usize, options);
        let mut system = opened.map_err(|error| match error {
            minifb::Error::WindowCreate(cause) => Error::NoWindow(cause),
            error => Error::NoWindow(error.to_string()),
        })?;
        // The main loop keeps its own pace.
        system.set_target_fps(0);
        let (sender, keys) = channel::unbounded();
        system.set_input_callback(Box::new(KeyListener(sender)));
        let notch = match system.window_handle().map(|handle| handle.as_raw()) {
            Ok(RawWindowHandle::Wayland(_)) => WAYLAND_NOTCH,
            Ok(RawWindowHandle::Win32(_)) => WINDOWS_NOTCH,
            Ok(RawWindowHandle::Xlib(_)) => X11_NOTCH,
            _ => 1.0,
        };
        Ok(Self { system, keys, notch, wheel: 0.0, title: title.to_owned() })
    }

    /// What has happened since the last call, or `None` once the window has been closed.
    pub(crate) fn poll(&mut self, time: Duration) -> Option<InputState> {
        self.system.update();
        self.gather_wheel();
        let (width, height) = self.system.get_size();
        let has_focus = self.system.is_active();
        let is_down = |button| self.system.get_mouse_down(button);
        self.system.is_open().then(|| InputState {
            time,
            size: UVec2::from([width, height].map(|side| side.min(MAX_SIDE as usize) as u32)),
            keys: self.keys.try_iter().collect(),
            pointer: self.system.get_mouse_pos(MouseMode::Pass).map_or(Vec2::ZERO, Vec2::from),
            left_button: is_down(MouseButton::Left),
            pan_button: is_down(MouseButton::Middle) || is_down(MouseButton::Right),
            wheel: std::mem::take(&mut self.wheel),
            has_focus,
        })
    }

    pub(crate) fn show(&mut self, picture: &ArgbImage) -> Result<(), Error> {
        let shown = self.system.update_with_buffer(&picture.pixels, picture.size.x as usize, picture.size.y as usize);
        self.gather_wheel();
        shown.map_err(|error| Error::Window(error.to_string()))
    }

    fn gather_wheel(&mut self) {
        self.wheel += self.system.get_scroll_wheel().map_or(0.0, |(_, vertical)| vertical / self.notch);
    }

    pub(crate) fn set_title(&mut self, title: String) {
        if title != self.title {
            self.system.set_title(&title);
            self.title = title;
        }
    }
}

/// Hears of every key, where polling would miss a quick tap.
struct KeyListener(Sender<(Key, bool)>);

impl InputCallback for KeyListener {
    fn add_char(&mut self, _character: u32) {}

    fn set_key_state(&mut self, key: SystemKey, is_down: bool) {
        if let Some(key) = translate(key) {
            self.0.send((key, is_down)).ok();
        }
    }
}

fn translate(key: SystemKey) -> Option<Key> {
    use SystemKey::*;
    let in_run = |first: SystemKey, last: SystemKey, start: u8| {
        (first..=last).contains(&key).then(|| Key::Char(char::from(start + (key as u8 - first as u8))))
    };
    Some(match key {
        Space => Key::Space,
        Tab => Key::Tab,
        Enter | NumPadEnter => Key::Enter,
        Escape => Key::Escape,
        Left => Key::Left,
        Right => Key::Right,
        F9 => Key::F9,
        F12 => Key::F12,
        LeftShift | RightShift => Key::Shift,
        LeftCtrl | RightCtrl | LeftAlt | RightAlt | LeftSuper | RightSuper => Key::Command,
        Comma => Key::Char(','),
        Minus | NumPadMinus => Key::Char('-'),
        Equal | NumPadPlus => Key::Char('='),
        Period => Key::Char('.'),
        Up => Key::Up,
        Down => Key::Down,
        // Many layouts have no key for a bracket.
        LeftBracket | PageDown => Key::Char('['),
        RightBracket | PageUp => Key::Char(']'),
        _ => return in_run(A, Z, b'A').or(in_run(Key0, Key9, b'0')).or(in_run(NumPad0, NumPad9, b'0')),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letters_and_digits_keep_their_names() {
        let keys = [SystemKey::A, SystemKey::W, SystemKey::Key9, SystemKey::NumPad5].map(translate);
        assert_eq!(keys, ['A', 'W', '9', '5'].map(|character| Some(Key::Char(character))));
        assert_eq!(translate(SystemKey::F1), None);
    }
}
