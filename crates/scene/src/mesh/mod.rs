//! Meshes of triangles, lines or points.
//!
//! A mesh is kept twice. The geometry stage reads bare positions from its [`Meshlets`]; shading reads whole vertices,
//! and only those of the primitives that turn out to be visible.
//!
//! | step | module |
//! | --- | --- |
//! | checking the user's slices | `builder` |
//! | adding normals and tangents | `normals`, `gentle`, `fans`, `winding`, `tangents` |
//! | cutting into meshlets | `partition`, `cutting`, `meshlets`, `packed_triangle` |
//! | putting it together | `assembly`, `storage`, `vertex` |
//! | what is derived from a finished mesh | `star`, `wireframe` |
//! | copies with other vertices | `deformation`, `rings`, `vertex_stage` |

mod assembly;
mod builder;
mod cutting;
mod deformation;
mod fans;
mod gentle;
mod meshlets;
mod normals;
pub mod packed_triangle;
mod partition;
mod rings;
mod star;
mod storage;
mod tangents;
mod vertex;
mod vertex_stage;
mod winding;
mod wireframe;

pub use builder::{MeshBuilder, MeshError};
pub use deformation::Vertices;
pub use meshlets::{Boxes, Meshlet, Meshlets};
pub use storage::{Mesh, primitive_sources};
pub use vertex::{PackedVertex, Topology, UvSet};
