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
//! | say what is drawn | [`Scene`], [`Model`], [`Mesh`], [`Material`], [`Texture`], [`Light`], [`shapes`] |
//! | move, hide and animate parts, or change a mesh's vertices | [`rig`], [`Mesh::with_vertices`] |
//! | say how it is seen | [`Shot`], [`Camera`], [`Framing`] |
//! | draw it | [`Renderer`], which gives an [`Image`], its [`Geometry`], or any [`Output`] |
//! | light a bare model, or make turntables, data sets and thumbnails | [`studio`] |
//! | write vertex and fragment stages | [`shader`] |
//! | see where the time goes | [`profile`] |
//! | read and write files | `formats`, with the feature of that name, which is on by default |
//!
//! To read how it works, start at the module `frame` of `rastile-renderer`, which runs the stages in order.

pub use glam;
pub use rastile_math::{
    Bounds, Lens, SimdLevel, SimdLevelError, View,
    color::{linear_to_srgb, srgb_to_linear},
    grid::{MAX_SIDE, Samples, TILE_SIZE, is_valid_size},
};
pub use rastile_renderer::{
    Arrays, Coverage, Element, Error, Fate, FateCounts, FrameCensus, Geometry, Image, Instance, LinearImage,
    MAX_STROKE_WIDTH, MAX_SUPERSAMPLING, MAX_THREADS, ObjectLabel, Output, PixelBox, Renderer, Request, Target,
    profile, thread_pool,
};
pub use rastile_scene::{
    AlphaMode, Attenuation, Camera, CameraError, Cull, Edges, Environment, EnvironmentError, EnvironmentMap, Filter,
    Framing, Intrinsics, Light, LightError, LightKind, Map, MapRole, Material, MaterialDefaults, Mesh, MeshBuilder,
    MeshError, Model, Object, Part, Physical, Projection, Scene, Shading, Shadow, ShadowFilter, Shot, Texture,
    TextureError, TextureKind, ToneMapping, Topology, UvSet, Vertices, Wrap, rig, shader, shapes,
};
pub use rayon;

/// Reading and writing files.
///
/// | for | call |
/// | --- | --- |
/// | a model | [`load_model`](formats::load_model), or [`load_model_from`](formats::load_model_from) for one in memory |
/// | a scene file, or a model with the default look | [`SceneFile::open`](formats::SceneFile::open), then [`load`](formats::SceneFile::load) |
/// | what a model holds, and a model as one file | [`ModelInfo::of`](formats::ModelInfo::of), [`Disk::convert_model`](formats::Disk::convert_model), [`write_glb`](formats::write_glb) |
/// | an image, or a file of cameras | [`load_texture`](formats::load_texture), [`load_cameras`](formats::load_cameras) |
/// | pictures, animations, depth, ids and normals | the `encode_` functions, then [`write_atomically`](formats::write_atomically) |
///
/// No problem is silent. What cannot be drawn is an [`Error`](formats::Error) that names the file, the line and the
/// cause; what can still be drawn comes with a [`Warning`](formats::Warning) for each kind of problem.
#[cfg(feature = "formats")]
pub mod formats {
    pub use rastile_formats::{
        AnimationInfo, AssetCache, BoundsInfo, CalibratedCamera, Calibration, Cause, Converted, Disk, Error, GifFrame,
        LoadedCameras, LoadedModel, MapFormat, MaterialInfo, ModelInfo, NodeInfo, NpyElement, NpzWriter, PictureFormat,
        Place, Problem, Resolver, TextureInfo, Warning, WarningInfo, encode_apng, encode_depth, encode_depth_png16,
        encode_gif, encode_glb, encode_ids, encode_normals, encode_npy, encode_picture, files::write_atomically,
        is_model, limits, load_cameras, load_environment, load_model, load_model_from, load_texture, memory,
        origin::Rescaling, printable, write_glb,
    };
    pub use rastile_studio::scene_file::{self, LoadedScene, Motion, SceneFile};
}

/// From what you ask for to finished frames: the default look, overrides, sequences, contact sheets and batches.
///
/// All but the default look needs the feature `formats`.
pub mod studio {
    #[cfg(feature = "formats")]
    pub use rastile_studio::{
        AnimationChoice, CameraOverrides, ContactSheet, DataSet, DebugView, Error, Frames, LightMotion, Overrides,
        Posing, Preset, RandomViews, Restyling, Section, Sequence, Stage, Views, batch, posed_camera, posed_model,
    };
    pub use rastile_studio::{ground, ground_under, polished, studio_lighting, three_point};
}

/// The manual's examples are tests too.
#[cfg(all(doctest, feature = "formats"))]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/library.md")]
#[doc = include_str!("../../../docs/lighting.md")]
struct Manual;
