//! A data-parallel tile renderer: a very fast rasterizer that needs no GPU, and draws the same bytes on every thread
//! count and CPU.
//!
//! ```
//! use rastile::{Light, Material, Model, Renderer, Scene, Shot, glam::vec3, shapes};
//!
//! let mut scene = Scene::default();
//! scene.add(Model::new(shapes::sphere(64), Material::glossy(vec3(0.8, 0.1, 0.1)))).translate(vec3(0.0, 1.0, 0.0));
//! scene.add(Model::new(shapes::plane(), Material::default())).scale(3.0);
//! scene.lights.push(Light::directional(vec3(1.0, -2.0, -1.0)).with_shadow());
//!
//! let image = Renderer::new().render(&scene, &Shot::framing(&scene, 320, 240))?;
//! assert_eq!(image.pixels().len(), 320 * 240);
//! # Ok::<(), rastile::Error>(())
//! ```
//!
//! | to | see |
//! | --- | --- |
//! | say what is drawn | [`Scene`], [`Model`], [`Mesh`], [`Material`], [`Texture`], [`Light`], [`shapes`], [`studio`] |
//! | say how it is seen | [`Shot`], [`Camera`], [`Framing`] |
//! | draw it | [`Renderer`], which gives an [`Image`] or its [`Geometry`] |
//! | write vertex and fragment stages | [`shader`] |
//! | see where the time goes | [`profile`] |
//! | read and write files | `formats`, with the feature of that name, which is on by default |
//!
//! To read how it works, start at the module `frame` of `rastile-renderer`, which runs the stages in order.

pub use glam;
#[cfg(feature = "formats")]
pub use rastile_formats as formats;
pub use rastile_math::{
    Bounds, Lens, SimdLevel, SimdLevelError, View,
    color::{linear_to_srgb, srgb_to_linear},
    grid::{MAX_SIDE, Samples, TILE_SIZE, is_valid_size},
};
pub use rastile_renderer::{
    Error, Geometry, Image, MAX_STROKE_WIDTH, MAX_SUPERSAMPLING, MAX_THREADS, Renderer, profile, thread_pool,
};
pub use rastile_scene::{
    AlphaMode, Attenuation, Camera, CameraError, Cull, Edges, Filter, Framing, Intrinsics, Light, LightError,
    LightKind, Map, Material, MaterialDefaults, Mesh, MeshBuilder, MeshError, Model, Object, Part, Projection, Scene,
    Shading, Shadow, ShadowFilter, Shot, Texture, TextureError, TextureKind, Topology, UvSet, Wrap, shader, shapes,
    studio,
};
pub use rayon;

/// The manual's examples are tests too.
#[cfg(all(doctest, feature = "formats"))]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
