//! Files to scenes, and pictures to files.
//!
//! | for | call |
//! | --- | --- |
//! | a scene file, or a model with a camera and lights added | [`SceneFile::open`], then [`SceneFile::load`] |
//! | an OBJ, STL, PLY or glTF model | [`load_model`] |
//! | what a model holds | [`ModelInfo::of`] |
//! | a model as one file | [`write_glb`] |
//! | an image | [`load_texture`] |
//! | a finished picture | [`encode_picture`], [`encode_npy`], [`encode_depth_png16`], then [`write_atomically`] |
//!
//! No problem is silent. What cannot be drawn is an [`Error`] that names the file, the line and the cause; what can
//! still be drawn comes with a [`Warning`] for each kind of problem.

mod error;
mod files;
mod glb;
mod info;
pub mod limits;
mod model;
mod origin;
mod picture;
mod placement;
pub mod scene_file;
mod texture;
mod warning;

pub use error::{Cause, Error, Place};
pub use files::write_atomically;
pub use glb::{encode_glb, write_glb};
pub use info::{BoundsInfo, MaterialInfo, ModelInfo, TextureInfo, WarningInfo};
pub use model::{LoadedModel, Names, is_model, load_model};
pub use picture::{NpyElement, PictureFormat, encode_depth_png16, encode_npy, encode_picture};
pub use scene_file::{AssetCache, LoadedScene, Motion, SceneFile};
pub use texture::load_texture;
pub use warning::{Problem, Warning};
