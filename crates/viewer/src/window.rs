//! The system's window. No other module knows minifb, but for its keys.

use std::{
    cell::RefCell,
    rc::Rc,
    time::{Duration, Instant},
};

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
    keyboard::Keyboard,
};

/// Wayland reports the wheel in degrees, which rise towards the user.
const WAYLAND_NOTCH: f32 = -15.0;
/// Windows counts 120 to a notch, and minifb divides that by ten.
const WINDOWS_NOTCH: f32 = 12.0;
/// X11 has a notch as a press and a release, and minifb counts both.
const X11_NOTCH: f32 = 2.0;

pub(crate) struct Window {
    system: minifb::Window,
    keys: Rc<RefCell<KeyLog>>,
    /// minifb has it the wrong way round on macOS, so only its changes count.
    is_active: bool,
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
        let keys = Rc::default();
        system.set_input_callback(Box::new(KeyListener(Rc::clone(&keys))));
        let notch = match system.window_handle().map(|handle| handle.as_raw()) {
            Ok(RawWindowHandle::Wayland(_)) => WAYLAND_NOTCH,
            Ok(RawWindowHandle::Win32(_)) => WINDOWS_NOTCH,
            Ok(RawWindowHandle::Xlib(_)) => X11_NOTCH,
            _ => 1.0,
        };
        Ok(Self { is_active: system.is_active(), system, keys, notch, wheel: 0.0, title: title.to_owned() })
    }

    /// What has happened since the last call, or `None` once the window has been closed.
    pub(crate) fn poll(&mut self, time: Duration) -> Option<InputState> {
        self.system.update();
        self.gather_wheel();
        let (width, height) = self.system.get_size();
        let has_focus_changed = std::mem::replace(&mut self.is_active, self.system.is_active()) != self.is_active;
        let KeyLog { keyboard, keys } = &mut *self.keys.borrow_mut();
        if has_focus_changed {
            keyboard.on_focus_change();
        }
        let is_down = |button| self.system.get_mouse_down(button);
        self.system.is_open().then(|| InputState {
            time,
            size: UVec2::from([width, height].map(|side| side.min(MAX_SIDE as usize) as u32)),
            keys: std::mem::take(keys),
            pointer: self.system.get_mouse_pos(MouseMode::Pass).map_or(Vec2::ZERO, Vec2::from),
            left_button: is_down(MouseButton::Left),
            pan_button: is_down(MouseButton::Middle) || is_down(MouseButton::Right),
            wheel: std::mem::take(&mut self.wheel),
            has_focus_changed,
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

/// What the keyboard has reported since the last poll.
#[derive(Default)]
struct KeyLog {
    keyboard: Keyboard,
    keys: Vec<(Key, bool)>,
}

/// Hears of every key, where polling would miss a quick tap.
struct KeyListener(Rc<RefCell<KeyLog>>);

impl InputCallback for KeyListener {
    fn add_char(&mut self, character: u32) {
        let KeyLog { keyboard, keys } = &mut *self.0.borrow_mut();
        let tapped = char::from_u32(character).and_then(|character| keyboard.on_character(character, Instant::now()));
        keys.extend(tapped.into_iter().flat_map(|key| [(key, true), (key, false)]));
    }

    fn set_key_state(&mut self, key: SystemKey, is_down: bool) {
        let KeyLog { keyboard, keys } = &mut *self.0.borrow_mut();
        keys.extend(keyboard.on_key(key, is_down));
    }
}
