//! Pictures of what the pipeline does, and of single terms of materials, each with a legend.
//!
//! None has a path of its own in the renderer. `terms` draws the scene with other materials, and `surfaces` colours what
//! the renderer reports of each pixel and each primitive.

mod picture;
mod surfaces;
mod terms;

pub use picture::DebugPicture;
use rastile_renderer::{Error, Renderer};
use rastile_scene::{Camera, Scene, Shot};
use terms::Term;

use crate::scene_file::Keyword;

/// What a picture shows in the place of the scene's colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DebugView {
    /// The distance from the camera.
    Depth,
    /// The normal in the world, after the normal map.
    Normals,
    /// How many surfaces lie over each pixel, hidden ones too.
    Overdraw,
    /// The groups of up to 128 triangles that are culled and transformed together.
    Meshlets,
    /// Whether each triangle is binned as samples, as blocks or to tiles.
    TriangleSize,
    /// The mip level of the colour map.
    MipLevel,
    /// The texture coordinates.
    Uv,
    /// The material's colour, with its map and the vertices' colours.
    BaseColor,
    /// How metallic it is.
    Metallic,
    /// How rough it is.
    Roughness,
    /// The colour of its highlights.
    Specular,
    /// The light that it gives off.
    Emission,
    /// Its alpha.
    Opacity,
    /// How much of the light from all around reaches it.
    Occlusion,
    /// The light that reaches each surface, as a white one would scatter it.
    Lighting,
    /// The depth that the first light with a shadow sees.
    ShadowMap,
    /// What culling removed, seen from another place than the camera's.
    Culling,
}

impl Keyword for DebugView {
    const WORDS: &[(&str, Self)] = &[
        ("depth", Self::Depth),
        ("normals", Self::Normals),
        ("overdraw", Self::Overdraw),
        ("meshlets", Self::Meshlets),
        ("triangle-size", Self::TriangleSize),
        ("mip-level", Self::MipLevel),
        ("uv", Self::Uv),
        ("base-color", Self::BaseColor),
        ("metallic", Self::Metallic),
        ("roughness", Self::Roughness),
        ("specular", Self::Specular),
        ("emission", Self::Emission),
        ("opacity", Self::Opacity),
        ("occlusion", Self::Occlusion),
        ("lighting", Self::Lighting),
        ("shadow-map", Self::ShadowMap),
        ("culling", Self::Culling),
    ];
}

impl DebugView {
    /// Draws the view of a shot. [`Culling`](Self::Culling) steps back and to the side to look at it.
    pub fn draw(self, renderer: &mut Renderer, scene: &Scene, shot: &Shot) -> Result<DebugPicture, Error> {
        let scene = &without_floor(scene);
        let mut of_term = |term| terms::draw(term, renderer, scene, shot);
        match self {
            Self::Uv => of_term(Term::Uv),
            Self::BaseColor => of_term(Term::BaseColor),
            Self::Metallic => of_term(Term::Metallic),
            Self::Roughness => of_term(Term::Roughness),
            Self::Specular => of_term(Term::Specular),
            Self::Emission => of_term(Term::Emission),
            Self::Opacity => of_term(Term::Opacity),
            Self::Occlusion => of_term(Term::Occlusion),
            Self::Lighting => of_term(Term::Lighting),
            Self::Overdraw => terms::overdraw(renderer, scene, shot),
            Self::Depth => surfaces::depth(renderer, scene, shot),
            Self::Normals => surfaces::normals(renderer, scene, shot),
            Self::Meshlets => surfaces::meshlets(renderer, scene, shot),
            Self::TriangleSize => surfaces::triangle_size(renderer, scene, shot),
            Self::MipLevel => surfaces::mip_level(renderer, scene, shot),
            Self::ShadowMap => surfaces::shadow_map(renderer, scene, shot),
            Self::Culling => surfaces::culling(renderer, scene, shot, &Shot { camera: onlooker(shot.camera), ..*shot }),
        }
    }

    /// [`Culling`](Self::Culling) for the shot `frozen`, as `shot` sees it.
    pub fn draw_culling(
        renderer: &mut Renderer,
        scene: &Scene,
        frozen: &Shot,
        shot: &Shot,
    ) -> Result<DebugPicture, Error> {
        surfaces::culling(renderer, &without_floor(scene), frozen, shot)
    }
}

/// A camera that sees the side of what `camera` looks at, and so both what that draws and what lies behind.
fn onlooker(camera: Camera) -> Camera {
    const DEGREES: f32 = 100.0;
    const DISTANCE: f32 = 1.3;
    let eye = camera.target + (camera.orbited(DEGREES).eye - camera.target) * DISTANCE;
    Camera { eye, near: None, far: None, ..camera }
}

/// An invisible floor has no part in any view.
fn without_floor(scene: &Scene) -> Scene {
    let mut scene = scene.clone();
    scene.objects.retain(|object| !object.model.parts.iter().any(|part| part.material.is_shadow_catcher()));
    scene
}
