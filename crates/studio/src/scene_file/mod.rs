//! Scene files: one TOML document for a picture, its camera, its lights and its objects.
//!
//! A [`SceneFile`] is that document as plain data, whose [tables](ImageTable) may be changed before it is
//! [loaded](SceneFile::load) or [written](SceneFile::to_toml). A key that is `None` takes its default.

mod articulation;
mod assets;
mod camera;
mod document;
mod environment;
mod fault;
pub(crate) mod keyless;
mod light;
mod live;
mod loaded;
mod material;
mod motion;
mod object;
mod placement;
mod point_size;
mod posing;
pub(crate) mod rescale;
mod settings;
mod spelling;
mod transform;

pub use articulation::{AnimationChoice, PartTable};
pub use camera::CameraTable;
pub use document::SceneFile;
pub use environment::EnvironmentTable;
use fault::{Fault, Within, at_most_one, forbid, require};
pub(crate) use keyless::{CameraOverrides, KeylessOverrides};
pub use light::{LightTable, LightType, ShadowTable};
pub use live::{Restyling, posed_model};
pub use loaded::LoadedScene;
pub use material::{Alpha, Checker, MapSource, MaterialTable};
pub use motion::{Motion, MotionTable};
pub use object::{Grid, ObjectTable, Shape};
pub use posing::Posing;
pub use settings::{ImageTable, RenderTable};
pub use spelling::Keyword;
pub use transform::{PoseTable, Rotation, Scale};
