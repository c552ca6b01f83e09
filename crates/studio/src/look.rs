//! The default look: the lights and the sheen that a bare model is given.

use glam::Vec3;
use rastile_scene::{Camera, Environment, Framing, Light, Material, Model, Shading, Shadow};

/// The built-in studio, turned to face a camera, and the light of its main softbox, which throws `shadow`.
pub fn studio_lighting(camera: &Camera, shadow: Option<Shadow>) -> (Environment, Light) {
    const TO_KEY: Vec3 = Vec3::new(-0.72, 0.85, 0.5);
    const KEY_COLOR: Vec3 = Vec3::new(0.46, 0.445, 0.42);
    let to_eye = (camera.eye - camera.target).as_dvec3().normalize_or_zero().as_vec3();
    let rotation = Framing::looking_from(to_eye, camera.up).azimuth;
    let environment = Environment { up: camera.up, rotation, ..Environment::studio() };
    let key = Light { color: KEY_COLOR, shadow, ..Light::directional(-(environment.world_from_map() * TO_KEY)) };
    (environment, key)
}

/// A photographer's three lights, placed around a camera, under a weak sky, for scenes with no environment. The key, from above and to the left, comes
/// first and throws `shadow`; a cool fill comes from the right, and a rim from behind.
///
/// The sky shines straight down, so it does not turn with the other lights. Its shadow map is very coarse on purpose:
/// the filter blurs it into a soft contact shadow.
pub fn three_point(camera: &Camera, shadow: Option<Shadow>) -> Vec<Light> {
    const SKY_TEXELS: u32 = 48;
    let up = camera.up.normalize_or(Vec3::Y);
    let to_eye = (camera.eye - camera.target).as_dvec3().normalize_or_zero().as_vec3();
    let front = to_eye.reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
    let right = up.cross(front);
    let from = |x: f32, y: f32, z: f32| Light::directional(-(right * x + up * y + front * z));
    let sky_shadow = shadow.map(|_| Shadow { size: SKY_TEXELS, ..Shadow::default() });
    vec![
        Light { color: Vec3::new(0.8, 0.77, 0.72), shadow, ..from(-0.9, 1.0, 0.7) },
        Light { color: Vec3::new(0.2, 0.22, 0.24), ..from(0.8, -0.05, 0.8) },
        Light { color: Vec3::splat(0.45), ..from(0.9, 0.3, -1.0) },
        Light { color: Vec3::new(0.19, 0.2, 0.21), shadow: sky_shadow, ..Light::directional(-up) },
    ]
}

/// The model with a faint sheen and with pure black lifted to very dark grey, so that dark surfaces show their shape.
/// Parts that shared a material still do.
pub fn polished(model: &Model) -> Model {
    model.map_materials(polish)
}

/// What `polish` does in a scene.
#[cfg(feature = "formats")]
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Polish {
    None,
    Sheen,
    /// The sheen, and then every material is made physical, so that it mirrors the environment.
    Physical,
}

#[cfg(feature = "formats")]
impl Polish {
    pub(crate) fn of(polish: Option<bool>, has_environment: bool) -> Self {
        match (polish, has_environment) {
            (Some(true), true) => Self::Physical,
            (Some(true), false) => Self::Sheen,
            _ => Self::None,
        }
    }

    /// The polished model. `restyle` comes between the sheen and the conversion, so that its keys have the last word.
    pub(crate) fn apply(self, model: &Model, restyle: impl Fn(Material) -> Material) -> Model {
        model.map_materials(|own| {
            let material = restyle(if self == Self::None { own.clone() } else { polish(own) });
            if self == Self::Physical && material.shader.is_none() { material.to_physical() } else { material }
        })
    }
}

fn polish(material: &Material) -> Material {
    const COAL: f32 = 0.03;
    const SHEEN: f32 = 0.06;
    const SHEEN_SHININESS: f32 = 24.0;
    /// A mirror has no diffuse colour, and would show this much of a studio's walls.
    const MIRRORED: f32 = 0.25;
    let mut material = material.clone();
    if material.shading == Some(Shading::Unlit) || material.shader.is_some() || material.physical.is_some() {
        return material;
    }
    if material.diffuse.max_element() < COAL {
        let hue = Some(material.diffuse / material.diffuse.max_element()).filter(|hue| hue.is_finite());
        material.diffuse = hue.map_or((material.specular * MIRRORED).max(Vec3::splat(COAL)), |hue| hue * COAL);
    }
    if material.specular.max_element() < SHEEN && material.specular_map.is_none() {
        (material.specular, material.shininess) = (Vec3::splat(SHEEN), SHEEN_SHININESS);
    }
    material
}
