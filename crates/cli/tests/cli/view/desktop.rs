//! The viewer on a display of its own, with xdotool for hands and Xvfb's frame buffer for eyes.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    process::{Child, Command, ExitStatus, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use image::{Rgba, RgbaImage};
use rastile::formats::SceneFile;

use crate::Workshop;

const SCREEN: (u32, u32) = (800, 600);
/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const GLANCE: Duration = Duration::from_millis(30);

pub(super) fn without_display(command: &mut Command) -> &mut Command {
    command
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("WAYLAND_SOCKET")
        .env_remove("XDG_RUNTIME_DIR")
}

/// A process that ends with the test.
struct Guest(Child);

impl Drop for Guest {
    fn drop(&mut self) {
        // Asked politely, Xvfb removes its socket.
        if matches!(self.0.try_wait(), Ok(None)) {
            Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status().ok();
            self.0.wait().ok();
        }
    }
}

pub(super) struct Desktop<'a> {
    workshop: &'a Workshop,
    display: String,
    window: String,
    viewer: Guest,
    _server: Guest,
}

impl<'a> Desktop<'a> {
    /// Starts a display and `rastile`, whose output goes to the files `printed.toml` and `log`.
    pub(super) fn launch(workshop: &'a Workshop, arguments: &str) -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0"]);
        xvfb.arg(format!("{}x{}x24", SCREEN.0, SCREEN.1)).arg("-fbdir").arg(workshop.path(""));
        let mut server = Guest(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().expect("Xvfb starts").unwrap();
        let display = format!(":{number}");
        let [printed, log] = ["printed.toml", "log"].map(|name| File::create(workshop.path(name)).unwrap());
        let mut command = workshop.command(arguments);
        without_display(&mut command).env("DISPLAY", &display).stdout(printed).stderr(log);
        Self { workshop, display, window: String::new(), viewer: Guest(command.spawn().unwrap()), _server: server }
    }

    /// The same, with the first frame shown in the screen's corner and the pointer over it.
    pub(super) fn open(workshop: &'a Workshop, arguments: &str) -> Self {
        let mut desktop = Self::launch(workshop, arguments);
        desktop.window = desktop.wait("a first frame", || {
            Some(desktop.xdotool("search --name rastile.*thread")).filter(|window| !window.is_empty())
        });
        desktop.act("windowmove WINDOW 0 0 windowfocus WINDOW mousemove 100 100");
        desktop
    }

    fn xdotool(&self, script: &str) -> String {
        let mut command = Command::new("xdotool");
        command.args(script.replace("WINDOW", &self.window).split(' ')).env("DISPLAY", &self.display);
        String::from_utf8_lossy(&command.output().expect("xdotool is installed").stdout).trim().to_owned()
    }

    /// Runs xdotool's commands, in which `WINDOW` stands for the viewer's.
    pub(super) fn act(&self, script: &str) {
        self.xdotool(script);
    }

    #[track_caller]
    pub(super) fn wait<T>(&self, what: &str, mut look: impl FnMut() -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            if let Some(found) = look() {
                return found;
            }
            assert!(start.elapsed() < PATIENCE, "never saw {what}; the viewer said: {}", self.log());
            sleep(GLANCE);
        }
    }

    #[track_caller]
    pub(super) fn wait_for_title(&self, part: &str) {
        self.wait(part, || self.xdotool("getwindowname WINDOW").contains(part).then_some(()));
    }

    #[track_caller]
    pub(super) fn wait_for_screen(&self, what: &str, is_right: impl Fn(&RgbaImage) -> bool) {
        self.wait(what, || is_right(&self.screen()).then_some(()));
    }

    /// Waits until the window shows this picture and nothing else.
    #[track_caller]
    pub(super) fn wait_for_picture(&self, picture: &RgbaImage) {
        self.wait("the picture", || self.shows(picture).then_some(()));
    }

    pub(super) fn shows(&self, picture: &RgbaImage) -> bool {
        let screen = self.screen();
        picture.enumerate_pixels().all(|(x, y, pixel)| screen.get_pixel(x, y) == pixel)
    }

    /// An XWD file ends with its pixels, which are words in the machine's own order.
    fn screen(&self) -> RgbaImage {
        let file = self.workshop.read("Xvfb_screen0");
        let words: &[[u8; 4]] = file.as_rchunks().1;
        let pixels = &words[words.len() - (SCREEN.0 * SCREEN.1) as usize..];
        RgbaImage::from_fn(SCREEN.0, SCREEN.1, |x, y| {
            let [_, red, green, blue] = u32::from_ne_bytes(pixels[(y * SCREEN.0 + x) as usize]).to_be_bytes();
            Rgba([red, green, blue, u8::MAX])
        })
    }

    pub(super) fn log(&self) -> String {
        String::from_utf8_lossy(&self.workshop.read("log")).into_owned()
    }

    /// Presses P and returns what it printed. The viewer has then seen everything that was done before.
    pub(super) fn print(&self) -> String {
        let start = self.workshop.read("printed.toml").len();
        self.act("key p");
        self.wait("a printed view", || {
            let text = String::from_utf8(self.workshop.read("printed.toml").split_off(start)).ok()?;
            (text.contains("[[object]]") && text.ends_with("\n\n")).then_some(text)
        })
    }

    /// The scene file that P prints.
    pub(super) fn view(&self) -> SceneFile {
        SceneFile::parse(&self.print(), "").unwrap()
    }

    /// Presses F12 and returns the picture that it saved.
    pub(super) fn screenshot(&self) -> RgbaImage {
        let start = self.log().len();
        self.act("key F12");
        let saved = || Some(self.log()[start..].split_once("saved ")?.1.split_once('\n')?.0.to_owned());
        self.workshop.picture(&self.wait("a screenshot", saved))
    }

    /// Does each step only when the viewer has seen the last, since it polls the mouse.
    pub(super) fn steps(&self, steps: &[&str]) {
        for step in steps {
            self.act(step);
            // The pointer is read before the keys, so the first print may have come with its old place.
            self.print();
            self.print();
        }
    }

    pub(super) fn click(&self, [x, y]: [i32; 2]) {
        self.steps(&[&format!("mousemove {x} {y}"), "mousedown 1", "mouseup 1"]);
    }

    /// `setxkbmap` comes with Xvfb.
    pub(super) fn set_layout(&self, layout: &str) {
        assert!(Command::new("setxkbmap").arg(layout).env("DISPLAY", &self.display).status().unwrap().success());
    }

    pub(super) fn wait_for_exit(&mut self) -> ExitStatus {
        let start = Instant::now();
        while self.viewer.0.try_wait().unwrap().is_none() {
            assert!(start.elapsed() < PATIENCE, "the viewer is still running: {}", self.log());
            sleep(GLANCE);
        }
        self.viewer.0.wait().unwrap()
    }
}
