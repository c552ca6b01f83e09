//! Lights and a ground that flatter a bare model.

use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::{
    Camera, Cull, Light, Material, Model, Object, Scene, Shadow,
    shader::{Fragment, Needs, Shader},
    shapes,
};

/// A photographer's three lights, placed around a camera: a key from above and to the left, which throws a shadow, a
/// cool fill from the right, and a rim from behind.
pub fn three_point(camera: &Camera, shadow: Option<Shadow>) -> Vec<Light> {
    let up = camera.up.normalize_or(Vec3::Y);
    let to_eye = (camera.eye - camera.target).as_dvec3().normalize_or_zero().as_vec3();
    let front = to_eye.reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
    let right = up.cross(front);
    let from = |x: f32, y: f32, z: f32| Light::directional(-(right * x + up * y + front * z));
    vec![
        Light { color: Vec3::new(0.92, 0.88, 0.82), shadow, ..from(-0.55, 1.0, 0.65) },
        Light { color: Vec3::new(0.24, 0.27, 0.32), specular: Some(Vec3::splat(0.12)), ..from(0.9, 0.05, 0.7) },
        Light { color: Vec3::splat(0.35), ..from(0.5, 0.45, -1.0) },
    ]
}

/// An invisible floor under everything in `scene`, which shows only the shadows that fall on it. Being transparent,
/// it never appears in depth, ids or normals. Add it after framing the scene.
pub fn ground(scene: &Scene, up: Vec3) -> Object {
    /// How far the key light throws a shadow for each unit of height.
    const SHADOW_LENGTH: f32 = 0.9;
    let (up, bounds) = (up.normalize_or(Vec3::Y), scene.bounds());
    let center = if bounds.is_empty() { Vec3::ZERO } else { bounds.center() };
    let turn = Quat::from_rotation_arc(Vec3::Y, up);
    let [below, above, east, west, south, north] =
        scene.support(center, [-up, up, turn * Vec3::X, turn * -Vec3::X, turn * Vec3::Z, turn * -Vec3::Z]);
    let reach = Vec3::new(east.max(west), 0.0, south.max(north)) + SHADOW_LENGTH * (below + above);
    // A gap keeps the ground from tying in depth with a flat base.
    let gap = 1e-3 * reach.max_element();
    let material = Material { shader: Some(ShadowCatcher.into()), cull: Some(Cull::Back), ..Material::default() };
    let transform = Affine3A::from_scale_rotation_translation(reach + gap, turn, center - up * (below + gap));
    Object { transform, ..Object::new(Model::new(shapes::plane(), material)) }
}

/// Black, as opaque as the light that shadows keep away.
struct ShadowCatcher;

impl Shader for ShadowCatcher {
    fn needs(&self) -> Needs {
        Needs { lights: true, blend: true, ..Needs::NOTHING }
    }

    fn fragment(&self, fragment: &Fragment) -> Option<Vec4> {
        const DARKEST: f32 = 0.6;
        let hidden: f32 = fragment.lights().map(|light| (1.0 - light.lit) * light.color.max_element()).sum();
        Some(Vec4::W * DARKEST * hidden.min(1.0))
    }
}
