//! GLSL for one batch. Its material and the lights' colours become constants, which llvmpipe's compiler folds.

use std::fmt::Display;

use rastile::{AlphaMode, Attenuation, Cull, Light, LightKind, Scene, Shading, Shadow, ShadowFilter, Shot, glam::Vec3};

use crate::{
    batches::{self, Batch},
    tuning::Srgb,
};

const COMMON: &str = include_str!("shaders/common.glsl");
const VERTEX: &str = include_str!("shaders/vertex.glsl");
const FRAGMENT: &str = include_str!("shaders/fragment.glsl");

/// The units before it hold a material's maps.
pub(crate) const FIRST_SHADOW_UNIT: u32 = 4;

/// The lights that throw shadows.
pub(crate) fn shadowing(scene: &Scene) -> impl Iterator<Item = (&Light, Shadow)> {
    scene.lights.iter().filter_map(|light| Some((light, light.shadow?)))
}

/// How many views lie side by side in a light's shadow map.
pub(crate) fn face_count(light: &Light) -> u32 {
    if matches!(light.kind, LightKind::Point { .. }) { 6 } else { 1 }
}

/// What a program writes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Output {
    Color,
    Depth,
}

/// The vertex shader and the fragment shader.
pub(crate) fn sources(scene: &Scene, shot: &Shot, batch: &Batch, output: Output, srgb: Srgb) -> [String; 2] {
    let (material, shading, mut defines) = (batch.draw.material, batch.draw.shading, Defines::default());
    let is_color = output == Output::Color;
    let is_lit = is_color && shading != Shading::Unlit;
    let [diffuse_map, specular_map, emissive_map, normal_map] = batches::maps(material).map(|map| map.is_some());
    let switches = [
        ("COLOR", is_color),
        ("LIT", is_lit),
        ("PHONG", is_lit && shading == Shading::Phong),
        ("GOURAUD", is_lit && shading == Shading::Gouraud),
        ("FLAT", is_lit && shading == Shading::Flat),
        ("TWO_SIDED", is_lit && batch.draw.cull != Cull::Back),
        ("PERSPECTIVE", shot.camera.projection.is_perspective()),
        ("GLOSSY", is_lit && material.specular != Vec3::ZERO),
        ("HOLES", batch.is_alpha_tested),
        ("BLENDS_ALPHA", is_color && batch.alpha == AlphaMode::Blend),
        ("VERTEX_COLORS", (is_color || batch.is_alpha_tested) && batch.draw.mesh.colors().is_some()),
        ("DIFFUSE_MAP", (is_color || batch.is_alpha_tested) && diffuse_map),
        ("SPECULAR_MAP", is_lit && specular_map),
        ("EMISSIVE_MAP", is_lit && emissive_map),
        ("NORMAL_MAP", is_lit && normal_map && matches!(shading, Shading::BlinnPhong | Shading::Phong)),
        ("SRGB_POLYNOMIALS", srgb == Srgb::Polynomials),
        ("SRGB_AFTER_FILTERING", srgb == Srgb::AfterFiltering),
    ];
    switches.into_iter().for_each(|(name, is_on)| defines.add(name, u8::from(is_on)));
    if let AlphaMode::Mask(cutoff) = batch.alpha {
        defines.add("CUTOFF", float(cutoff));
    }
    if is_color {
        defines.add("DIFFUSE", vec3(material.diffuse));
        defines.add("SPECULAR", vec3(material.specular));
        defines.add("EMISSIVE", vec3(material.emissive));
        defines.add("SHININESS", float(material.shininess));
        defines.add("OPACITY", float(material.opacity));
        defines.add_lights(scene);
    }
    [("out", VERTEX), ("in", FRAGMENT)]
        .map(|(flow, main)| format!("#version 430 core\n#define VARYING {flow}\n{}{COMMON}{main}", defines.0))
}

#[derive(Default)]
struct Defines(String);

impl Defines {
    fn add(&mut self, name: &str, value: impl Display) {
        self.0 += &format!("#define {name} {value}\n");
    }

    /// Loops over the lights are written out, as macros that call their argument for each.
    fn add_lights(&mut self, scene: &Scene) {
        let (mut each_light, mut each_shadow, mut shadows, mut faces) = (String::new(), String::new(), 0, 0);
        for (index, light) in scene.lights.iter().enumerate() {
            if let Some(Shadow { size, filter }) = light.shadow {
                let (count, is_soft, has_position) =
                    (face_count(light), filter == ShadowFilter::Soft, light.source().is_some());
                each_shadow +=
                    &format!("DO({shadows}, Shadow({index}, {faces}, {count}, {size}.0, {is_soft}, {has_position})) ");
                (shadows, faces) = (shadows + 1, faces + count);
            }
            let sum = if light.shadow.is_some() { shadows } else { 0 };
            each_light += &format!("DO({sum}, {}) ", light_constant(index, light));
        }
        self.add("AMBIENT", vec3(scene.ambient));
        self.add("LIGHTS", scene.lights.len());
        self.add("SHADOWS", shadows);
        self.add("SHADOW_FACES", faces);
        self.add("FIRST_SHADOW_UNIT", FIRST_SHADOW_UNIT);
        self.add("EACH_LIGHT(DO)", each_light);
        self.add("EACH_SHADOW(DO)", each_shadow);
    }
}

/// A `Light` of `common.glsl`.
fn light_constant(index: usize, light: &Light) -> String {
    /// A cone with no penumbra would divide by zero.
    const THINNEST_PENUMBRA: f32 = 1e-6;
    let colors = [light.color, light.specular.unwrap_or(light.color), light.ambient];
    let colors = colors.map(|color| vec3(color * light.intensity)).join(", ");
    let Attenuation { constant, linear, quadratic } = light.source().map_or(Attenuation::NONE, |(_, fading)| fading);
    let fading = vec3(Vec3::new(constant, linear, quadratic));
    let cone = if let LightKind::Spot { cone, .. } = light.kind { Some(cone) } else { None };
    let [inner, outer] = cone.unwrap_or_default().map(|degrees| degrees.to_radians().cos());
    let (has_position, has_cone, penumbra) =
        (light.source().is_some(), cone.is_some(), (inner - outer).max(THINNEST_PENUMBRA));
    format!("Light({index}, {has_position}, {has_cone}, {colors}, {fading}, {}, {})", float(outer), float(penumbra))
}

fn float(value: f32) -> String {
    format!("{value:e}")
}

fn vec3(value: Vec3) -> String {
    format!("vec3({})", value.to_array().map(float).join(", "))
}
