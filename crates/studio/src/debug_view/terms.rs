//! The views that draw the scene with other materials.

use std::{collections::HashMap, sync::Arc};

use glam::{Vec3, Vec4};
use rastile_math::{color::srgb_to_linear, grid::Samples};
use rastile_renderer::{Error, Renderer};
use rastile_scene::{
    AlphaMode, Edges, Environment, Material, Object, Scene, Shot,
    shader::{Fragment, Needs, Shader, SharedShader},
};

use super::DebugPicture;
use crate::overlay::{
    Key, Legend,
    color::{self, BACKDROP},
};

/// One input of the lighting model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Term {
    Uv,
    BaseColor,
    Metallic,
    Roughness,
    Specular,
    Emission,
    Opacity,
    Occlusion,
    Lighting,
}

impl Term {
    fn needs_surroundings(self) -> bool {
        matches!(self, Self::Occlusion | Self::Lighting)
    }
}

/// Shows a term as it is.
struct TermShader {
    term: Term,
    /// The alpha under which the material has a hole, if it has any.
    cutoff: Option<f32>,
}

impl Shader for TermShader {
    fn needs(&self) -> Needs {
        Needs {
            maps: true,
            lights: self.term == Term::Lighting,
            surroundings: self.term.needs_surroundings(),
            discard: self.cutoff.is_some(),
            ..Needs::NOTHING
        }
    }

    fn fragment(&self, fragment: &Fragment) -> Option<Vec4> {
        /// The squares of the chessboard along each side of a texture, and the brightness of the dark ones.
        const CHESSBOARD: (f32, f32) = (16.0, 0.8);
        // Numbers are shown as levels of the picture, so the encoding to sRGB is undone beforehand.
        let as_levels = |values: Vec3| values.map(srgb_to_linear);
        let color = match self.term {
            Term::BaseColor => fragment.albedo().truncate(),
            Term::Specular => fragment.gloss(),
            Term::Emission => fragment.emission(),
            Term::Opacity => as_levels(Vec3::splat(fragment.albedo().w)),
            Term::Metallic => as_levels(Vec3::splat(fragment.metallic())),
            Term::Roughness => as_levels(Vec3::splat(fragment.roughness())),
            Term::Occlusion => as_levels(Vec3::splat(fragment.occlusion())),
            Term::Lighting => {
                let facing = |direction: Vec3| direction.dot(fragment.normal()).max(0.0);
                let direct: Vec3 =
                    fragment.lights().map(|light| light.color * light.lit * facing(light.direction)).sum();
                direct + fragment.irradiance() * fragment.occlusion()
            }
            Term::Uv => {
                let is_dark = (fragment.uv() * CHESSBOARD.0).floor().element_sum().rem_euclid(2.0) == 1.0;
                as_levels(fragment.uv().fract_gl().extend(0.25) * if is_dark { CHESSBOARD.1 } else { 1.0 })
            }
        };
        self.cutoff.is_none_or(|cutoff| fragment.albedo().w >= cutoff).then_some(color.extend(1.0))
    }
}

/// The scene's objects with other materials, and its lights, before a plain backdrop.
pub(super) fn dressed(scene: &Scene, replace: impl Fn(&Material) -> Material) -> Scene {
    let mut models = HashMap::new();
    let dress = |object: &Object| {
        let model =
            models.entry(Arc::as_ptr(&object.model)).or_insert_with(|| Arc::new(object.model.map_materials(&replace)));
        Object { model: model.clone(), ..object.clone() }
    };
    let [red, green, blue, _] = color::rgba(BACKDROP).map(|level| srgb_to_linear(f32::from(level) / 255.0));
    let Scene { defaults, edges, edge_color, line_width, point_size, .. } = *scene;
    let (objects, background) = (scene.objects.iter().map(dress).collect(), Vec4::new(red, green, blue, 1.0));
    Scene {
        objects,
        lights: scene.lights.clone(),
        background,
        defaults,
        edges,
        edge_color,
        line_width,
        point_size,
        ..Scene::default()
    }
}

pub(super) fn draw(term: Term, renderer: &mut Renderer, scene: &Scene, shot: &Shot) -> Result<DebugPicture, Error> {
    let solid = SharedShader::from(TermShader { term, cutoff: None });
    let with_shader = |material: &Material| {
        let has_alpha = material.diffuse_map.as_ref().is_some_and(|map| map.texture.least_alpha() < 1.0);
        let shader = match material.alpha.unwrap_or(scene.defaults.alpha) {
            AlphaMode::Mask(cutoff) if has_alpha && term != Term::Opacity => {
                TermShader { term, cutoff: Some(cutoff * material.opacity) }.into()
            }
            _ => solid.clone(),
        };
        Material { shader: Some(shader), ..material.clone() }
    };
    let mut shown = dressed(scene, with_shader);
    if term.needs_surroundings() {
        shown.environment = scene.environment.clone().map(|own| Environment { background: false, ..own });
        (shown.ambient, shown.ambient_occlusion) = (scene.ambient, scene.ambient_occlusion);
    }
    let image = renderer.render(&shown, shot)?;
    let grey = |ends: [&str; 2]| Key::Ramp(|share| color::pack(Vec3::splat(share)), ends.map(str::to_owned));
    let (title, key, notes) = match term {
        Term::BaseColor => ("Base colour", Key::Swatches(Vec::new()), "The colour, its map and the vertices' colours"),
        Term::Metallic => ("Metalness", grey(["dielectric", "metal"]), ""),
        Term::Roughness => ("Roughness", grey(["mirror", "matt"]), ""),
        Term::Occlusion => ("Occlusion", grey(["enclosed", "open"]), "The map, and ambient occlusion"),
        Term::Specular => ("Specular colour", grey(["matt", "full"]), "The colour of highlights, and its map"),
        Term::Emission => ("Emission", grey(["none", "full"]), "The light that a surface gives off"),
        Term::Opacity => ("Opacity", grey(["clear", "opaque"]), ""),
        Term::Lighting => ("Lighting", grey(["dark", "fully lit"]), "All light and shadow, on matt white"),
        Term::Uv => (
            "Texture coordinates",
            Key::labelled([(0xff0040, "u, from 0 to 1"), (0x00ff40, "v, from 0 to 1")]),
            "A square is 1/16 of a texture",
        ),
    };
    Ok(DebugPicture { image, legend: Legend { title: title.to_owned(), key, notes } })
}

/// Every surface becomes faint glass, so that a pixel's alpha tells how many lie over it.
pub(super) fn overdraw(renderer: &mut Renderer, scene: &Scene, shot: &Shot) -> Result<DebugPicture, Error> {
    /// Each of the counted layers still changes an 8-bit alpha by several levels.
    const OPACITY: f32 = 0.2;
    const MOST_LAYERS: usize = 8;
    let glass = |material: &Material| Material {
        opacity: OPACITY,
        cull: material.cull,
        alpha: Some(AlphaMode::Opaque),
        ..Material::unlit(Vec3::ONE)
    };
    let scene = Scene { background: Vec4::ZERO, edges: Edges::Hidden, lights: Vec::new(), ..dressed(scene, glass) };
    let mut image = renderer.render(&scene, &Shot { samples: Samples::One, ..*shot })?;
    let layers_of: [usize; 256] = std::array::from_fn(|alpha| {
        (libm::logf(1.0 - alpha as f32 / 255.0) / libm::logf(1.0 - OPACITY)).round().min(MOST_LAYERS as f32) as usize
    });
    let color_of = |layers| if layers == 0 { BACKDROP } else { color::heat(layers as f32 / MOST_LAYERS as f32) };
    let colors: [color::Color; MOST_LAYERS + 1] = std::array::from_fn(color_of);
    image.pixels_mut().iter_mut().for_each(|pixel| *pixel = color::rgba(colors[layers_of[usize::from(pixel[3])]]));
    let label = |layers: usize| if layers == MOST_LAYERS { format!("{layers} or more") } else { layers.to_string() };
    let key = Key::labelled((1..=MOST_LAYERS).map(|layers| (colors[layers], label(layers))));
    let notes = "Only what is seen is shaded, once";
    Ok(DebugPicture { image, legend: Legend { title: "Surfaces over each pixel".to_owned(), key, notes } })
}
