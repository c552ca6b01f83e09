//! A model's structure and movement, in no file format's terms.
//!
//! A [`Rig`] is a tree of named [`Node`]s, the parts that are [attached](Attachment) to them, and [`Animation`]s.
//! A [`Pose`] says where each node is at one moment, and [`Rig::model`] turns it into a plain [`Model`](crate::Model).
//! So the renderer knows nothing of rigs, and a model that stands still pays nothing for having one.
//!
//! ```
//! # use rastile_scene::{Material, Model, rig::Rig, shapes};
//! # use glam::DVec3;
//! let rig = Rig::of_model(&Model::new(shapes::cube(), Material::default()), |_| "box".to_owned());
//! let mut pose = rig.rest_pose();
//! for node in rig.nodes_named("b*") {
//!     pose.nodes[node].adjustment.translation = DVec3::Y;
//! }
//! assert_eq!(rig.model(&pose).bounds().max.y, 2.0);
//! ```

mod animation;
mod deformer;
mod envelope;
mod error;
mod node;
mod tree;

pub use animation::{Animation, Channel, Interpolation, Property};
pub use deformer::{BindPose, Deformer, Influence, MorphTarget};
pub use error::RigError;
pub use node::{Node, NodePose, NodeTransform, Pose, Trs};
pub use tree::{Attachment, Joint, Rig, Skin};
