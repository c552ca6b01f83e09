//! The interactive window of the rastile renderer.
//!
//! ```no_run
//! use rastile::{SimdLevel, formats::SceneFile};
//!
//! let viewer = rastile_viewer::Viewer {
//!     input: Some("model.obj".into()),
//!     open: Box::new(|path| Ok(path.map_or_else(|| Ok(SceneFile::default()), SceneFile::open)?)),
//!     strict: false,
//!     threads: 4,
//!     simd: SimdLevel::default(),
//! };
//! viewer.run()?;
//! # Ok::<(), rastile_viewer::Error>(())
//! ```
//!
//! Three threads share the work, so that input waits for neither a file nor a frame.
//!
//! | module | thread | what it does |
//! | --- | --- | --- |
//! | `app` | main | the loop that joins all the rest |
//! | `pace` | main | when a frame is asked for, and when it may be a draft |
//! | `window` | main | the only use of minifb |
//! | `control` | main | the table of keys, gestures, the camera's rig, and moving objects |
//! | `overlay`, `history`, `color` | main | figures, help and messages over the picture |
//! | `staging` | any | a file plus the user's changes, as a scene to draw or a file to print |
//! | `drawing` | its own | frames, depth and normal views, tile colours and screenshots |
//! | `loading` | its own | reading, watching and browsing files |

mod app;
mod color;
mod control;
mod drawing;
mod history;
mod loading;
mod overlay;
mod pace;
mod staging;
mod window;

use std::{
    io,
    path::{Path, PathBuf},
    thread::{self, JoinHandle},
};

pub use control::keys::key_list;
use rastile::{SimdLevel, formats::SceneFile, glam::UVec2};

/// Any error that can pass between threads.
pub type AnyError = Box<dyn std::error::Error + Send + Sync>;

/// Gives the scene file for a path, or the demo's for `None`. It is called again whenever a file changes.
pub type Opener = Box<dyn Fn(Option<&Path>) -> Result<SceneFile, AnyError> + Send>;

/// What to view, and with what.
pub struct Viewer {
    /// A model, a scene file, or a folder of them. `None` is the demo.
    pub input: Option<PathBuf>,
    /// Opens the input, and any other file that the user steps to.
    pub open: Opener,
    /// Whether a file with a warning counts as broken.
    pub strict: bool,
    /// How many threads draw at first.
    pub threads: usize,
    /// The instruction set.
    pub simd: SimdLevel,
}

/// Why the viewer could not start or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The first file cannot be used. Later ones only show their error in the window.
    #[error("{0}")]
    Input(AnyError),
    /// There is no display, or it refused a window.
    #[error("cannot open a window: {0}")]
    NoWindow(String),
    /// The window stopped taking pictures.
    #[error("cannot draw in the window: {0}")]
    Window(String),
    /// The renderer cannot start.
    #[error(transparent)]
    Renderer(#[from] rastile::Error),
    /// The system refused a thread.
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
    /// The drawing or the loading thread panicked.
    #[error("one of the viewer's threads has stopped")]
    Stopped,
}

impl Viewer {
    /// Opens the window, and returns when the user closes it. Call it on the main thread.
    ///
    /// Printed views go to standard output; warnings, errors and the names of screenshots go to standard error.
    pub fn run(mut self) -> Result<(), Error> {
        self.input = self.input.map(first_file).transpose()?;
        let file = (self.open)(self.input.as_deref()).map_err(Error::Input)?;
        app::App::open(self, window_size(file.image.size_or_default()))?.run()
    }
}

/// The input itself, or the first thing to view in a folder.
fn first_file(input: PathBuf) -> Result<PathBuf, Error> {
    let failure = |cause: &dyn std::fmt::Display| Error::Input(format!("{}: {cause}", input.display()).into());
    if !input.metadata().map_err(|error| failure(&error))?.is_dir() {
        return Ok(input);
    }
    let first = loading::Folder::first_in(&input).map_err(|error| failure(&error))?;
    first.ok_or_else(|| failure(&"the folder holds no model or scene"))
}

/// The picture's size, but that of a poster is shrunk to fit a large screen.
fn window_size(picture: UVec2) -> UVec2 {
    const LARGEST: UVec2 = UVec2::new(3840, 2160);
    let shrink = (LARGEST.as_vec2() / picture.as_vec2()).min_element().min(1.0);
    (picture.as_vec2() * shrink).round().as_uvec2().max(UVec2::ONE)
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>, Error> {
    thread::Builder::new().name(name.to_owned()).spawn(work).map_err(Error::Thread)
}

/// "1 thread", or "2 threads".
fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}
