//! The interactive window of the rastile renderer.
//!
//! ```no_run
//! let viewer = rastile_viewer::Viewer {
//!     input: Some("model.obj".into()),
//!     overrides: Default::default(),
//!     strict: false,
//!     disk: Default::default(),
//!     threads: 4,
//!     simd: Default::default(),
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
//! | `pacing` | main | when a frame is asked for, and when it may be a draft |
//! | `window` | main | the only use of minifb |
//! | `control` | main | the table of keys, gestures, the orbit camera, and moving objects |
//! | `overlay`, `history`, `color` | main | figures, help and messages over the picture |
//! | `view_state` | any | a file plus the user's changes, as a scene to draw or a file to print |
//! | `drawing` | its own | frames, depth and normal views, tile colours and screenshots |
//! | `loading` | its own | reading, watching and browsing files |
//! | `threads` | any | starting the other two threads, and their messages to the main one |

mod app;
mod color;
mod control;
mod drawing;
mod error;
mod history;
mod loading;
mod overlay;
mod pacing;
mod threads;
mod view_state;
mod window;

pub use app::Viewer;
pub use control::keys::key_list;
pub use error::Error;
