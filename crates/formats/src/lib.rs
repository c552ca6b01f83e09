//! Files to data, and data to files. Nothing here decides how a model is presented: that is `rastile-studio`'s job.
//!
//! | for | call |
//! | --- | --- |
//! | a model | [`load_model`], [`load_model_from`], or an [`AssetCache`] |
//! | what a model holds | [`ModelInfo::of`] |
//! | a model as one file | [`Disk::convert_model`], or [`write_glb`] for one that is loaded |
//! | an image | [`load_texture`], [`load_environment`] |
//! | cameras as JSON | [`load_cameras`], [`CameraRecord::encode`] |
//! | a picture or an animation | [`encode_picture`], [`encode_linear`], [`encode_gif`], [`encode_apng`] |
//! | depth, ids and normals | [`encode_depth`], [`encode_ids`], [`encode_normals`], [`NpzWriter`] |
//! | asking for much memory | [`memory::claim`] |
//! | replacing a file safely | [`files::write_atomically`] |
//!
//! No problem is silent. What cannot be drawn is an [`Error`] that names the file, the line and the cause; what can
//! still be drawn comes with a [`Warning`] for each kind of problem.

mod activity;
mod animation;
mod cache;
mod cameras;
mod environment;
mod error;
pub mod files;
mod glb;
mod info;
mod json;
pub mod limits;
mod maps;
pub mod memory;
mod model;
mod npy;
mod npz;
pub mod origin;
mod palette;
pub mod parallel;
mod picture;
mod ply_writer;
mod texture;
mod warning;

pub use activity::Step;
pub use animation::{GifFrame, encode_apng, encode_gif};
pub use cache::AssetCache;
pub use cameras::*;
pub use environment::load_environment;
pub use error::{Cause, Error, Place, catch_panic, is_unprintable, printable, quoted};
pub use glb::{Converted, encode_glb, write_glb};
pub use info::{AnimationInfo, BoundsInfo, MaterialInfo, ModelInfo, NodeInfo, TextureInfo, WarningInfo};
pub use maps::{MapFormat, encode_depth, encode_ids, encode_normals};
pub use model::{Disk, LoadedModel, Resolver, is_foreign_model, is_model, load_model, load_model_from, model_endings};
pub use npy::{NpyElement, encode_npy};
pub use npz::NpzWriter;
pub use picture::{PictureFormat, encode_depth_png16, encode_linear, encode_mask, encode_picture, encode_rgba_png};
pub use ply_writer::encode_ply;
pub use texture::{load_texture, unit_texel};
pub use warning::{Problem, Warning};
