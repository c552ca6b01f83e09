//! What rastile draws.
//!
//! A [`Scene`] holds [`Light`]s and [`Object`]s. An object places a shared [`Model`], whose [`Part`]s each pair a
//! [`Mesh`] with a [`Material`]. A [`Shot`] says how to take one picture of a scene: a [`Camera`] and a size.
//!
//! Whatever can be prepared once is prepared here: meshes are cut into meshlets when they are built, and textures get
//! their mip levels when they are first drawn. Nothing is prepared for a scene, so everything in it may change between frames.
//!
//! | module | what it holds |
//! | --- | --- |
//! | `scene`, `material`, `light` | the types above |
//! | `physical`, `environment` | physical materials, and the light from all around |
//! | `camera`, `framing`, `strays` | cameras, and placing one so that a scene fills the picture |
//! | `mesh` | checking and completing meshes, and cutting them into meshlets |
//! | [`rig`] | trees of named nodes, skins, morph targets and animations, which pose a model |
//! | `texture`, `map`, `map_role` | texels and their mip levels, and how materials read them |
//! | `snapshot` | a scene as one frame sees it |
//! | [`shapes`] | a plane, a cube and a sphere |
//! | [`shader`] | programmable vertex and fragment stages |
//! | [`prepared`] | the layouts that the pipeline's stages read |

mod camera;
mod environment;
mod framing;
mod light;
mod map;
mod map_role;
mod material;
mod mesh;
mod pages;
mod physical;
pub mod rig;
mod scene;
pub mod shader;
pub mod shapes;
mod snapshot;
mod strays;
mod texture;

pub use camera::{Camera, CameraError, Intrinsics, Projection, Shot};
pub use environment::{Environment, EnvironmentError, EnvironmentMap};
pub use framing::Framing;
pub use light::{Attenuation, Light, LightError, LightKind, Shadow, ShadowFilter};
pub use map::{Filter, Map, Wrap};
pub use map_role::MapRole;
pub use material::{AlphaMode, Cull, Material, MaterialDefaults, Shading};
pub use mesh::{Mesh, MeshBuilder, MeshError, Topology, UvSet, Vertices};
pub use physical::Physical;
pub use scene::{Edges, Model, Object, Part, Scene, ToneMapping};
pub use texture::{Texture, TextureError, TextureKind};

/// The layouts that the pipeline's stages read.
pub mod prepared {
    pub use crate::environment::Irradiance;
    pub use crate::mesh::{
        Boxes, Meshlet, Meshlets, PackedVertex,
        packed_triangle::{self, MESHLET_SIZE},
        primitive_sources,
    };
    pub use crate::pages::Pages;
    pub use crate::shader::{
        contact_shadow::ContactShadow,
        fragment::{FragmentLanes, IncidentLanes},
        shadow_catcher::shadow_catcher,
    };
    pub use crate::snapshot::{AlphaClass, Draw, PartId, PrimitiveId, Snapshot};
    pub use crate::texture::{MipChain, StoredTexture};
}
