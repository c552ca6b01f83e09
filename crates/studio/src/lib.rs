//! From what a user asks for to finished frames. The `rastile` crate re-exports the API, and documents its use.
//!
//! | module | what it holds |
//! | --- | --- |
//! | `look`, `ground` | the default look: lights, a sheen and a ground for a bare model |
//! | `scene_file` | a scene as TOML tables, and loading it |
//! | `overrides` | settings that win over a scene file's own |
//! | `sequence`, `orbits`, `random_views` | turntables, views and known cameras, and each frame's camera and lights |
//! | `stage` | settings and lights for objects that a program keeps for itself |
//! | `data_set` | where NeRF's tools want a model and its cameras |
//! | `emptiness` | whether a picture shows anything of its model |
//! | `sheet` | contact sheets |
//! | `batch` | many models and frames, from their files to pictures, animations and data sets |
//! | `footprint` | how much memory a frame takes |
//! | `guard` | the rule that no output replaces an input |
//! | `section` | cutting a scene with a plane |
//! | `debug_view` | pictures of what the pipeline does, and of single terms of materials |
//! | `overlay`, `text` | panels, lettering and legends, and numbers in words, which the command and the viewer share |
//!
//! All but `look` and `ground` need the feature `formats`.

#[cfg(feature = "formats")]
pub mod batch;
#[cfg(feature = "formats")]
mod data_set;
#[cfg(feature = "formats")]
pub mod debug_view;
#[cfg(feature = "formats")]
mod emptiness;
#[cfg(feature = "formats")]
mod error;
#[cfg(feature = "formats")]
mod footprint;
mod ground;
#[cfg(feature = "formats")]
pub mod guard;
mod look;
#[cfg(feature = "formats")]
mod orbits;
#[cfg(feature = "formats")]
pub mod overlay;
#[cfg(feature = "formats")]
mod overrides;
#[cfg(feature = "formats")]
mod random_views;
#[cfg(feature = "formats")]
pub mod scene_file;
#[cfg(feature = "formats")]
mod section;
#[cfg(feature = "formats")]
mod sequence;
#[cfg(feature = "formats")]
mod sheet;
#[cfg(feature = "formats")]
mod stage;
#[cfg(feature = "formats")]
pub mod text;

pub use ground::{ground, ground_under};
pub use look::{polished, studio_lighting, three_point};

#[cfg(feature = "formats")]
pub use crate::{
    data_set::{DataSet, Preset},
    debug_view::DebugView,
    error::Error,
    orbits::Views,
    overrides::Overrides,
    random_views::RandomViews,
    scene_file::{AnimationChoice, Posing, Restyling, keyless::CameraOverrides, posed_model},
    section::Section,
    sequence::{Frames, LightMotion, Sequence, posed_camera},
    sheet::ContactSheet,
    stage::Stage,
};
