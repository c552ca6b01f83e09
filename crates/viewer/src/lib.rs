//! The interactive window of the rastile renderer.
//!
//! ```no_run
//! let viewer = rastile_viewer::Viewer {
//!     input: Some("model.obj".into()),
//!     overrides: Default::default(),
//!     posing: Default::default(),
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
//! | `pacing` | main | when a frame is asked for, and of what quality |
//! | `window`, `keyboard` | main | the only use of minifb, and what makes up for its differences between systems |
//! | `control` | main | the table of keys, gestures, the orbit camera, and moving objects |
//! | `overlay`, `history`, `facts`, `part_list` | main | figures, facts, parts, help and messages over the picture |
//! | `view_state` | any | a file plus the user's changes, as a scene to draw or a file to print |
//! | `drawing` | its own | frames, debug views, tile colours and screenshots |
//! | `loading` | its own | reading, watching and browsing files |
//! | `threads` | any | starting the other two threads, and their messages to the main one |

mod app;
mod control;
mod drawing;
mod error;
mod facts;
mod history;
mod keyboard;
mod loading;
mod overlay;
mod pacing;
mod part_list;
mod threads;
mod view_state;
mod window;

pub use app::Viewer;
pub use control::keys::key_list;
pub use error::Error;
