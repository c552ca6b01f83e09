//! Lights and cameras that go along when a model or a scene is scaled and moved, and light and see it as before.

use glam::{Affine3A, Vec3};
use rastile_scene::{Attenuation, Camera, Environment, Framing, Light, LightKind, Projection};

/// The same fading, where every length is `scale` times as long.
pub(super) fn attenuation(own: Attenuation, scale: f32) -> Attenuation {
    Attenuation { linear: own.linear / scale, quadratic: own.quadratic / (scale * scale), ..own }
}

/// The same lens, where every length is `scale` times as long.
pub(crate) fn projection(own: Projection, scale: f32) -> Projection {
    let scaled = |sides: [f32; 4]| sides.map(|side| side * scale);
    match own {
        Projection::Orthographic { height } => Projection::Orthographic { height: height * scale },
        Projection::OrthographicSides { sides } => Projection::OrthographicSides { sides: scaled(sides) },
        Projection::Frustum { sides, distance } => {
            Projection::Frustum { sides: scaled(sides), distance: distance * scale }
        }
        Projection::Perspective { .. } | Projection::Intrinsics { .. } => own,
    }
}

/// A model's own light, when the model is placed by `transform`.
pub(super) fn light(mut light: Light, transform: Affine3A) -> Light {
    if let LightKind::Point { position, attenuation } | LightKind::Spot { position, attenuation, .. } = &mut light.kind
    {
        *position = transform.transform_point3(*position);
        *attenuation = self::attenuation(*attenuation, mean_scale(transform));
        light.range *= mean_scale(transform);
    }
    if let LightKind::Directional { direction } | LightKind::Spot { direction, .. } = &mut light.kind {
        *direction = transform.transform_vector3(*direction);
    }
    light
}

/// An environment that turns with its scene.
pub(super) fn environment(own: Environment, transform: Affine3A) -> Environment {
    let turned = |direction| transform.transform_vector3(direction).normalize_or(direction);
    let up = turned(own.up);
    Environment { up, rotation: Framing::looking_from(turned(own.world_from_map() * Vec3::Z), up).azimuth, ..own }
}

/// A model's own camera, when the model is placed by `transform`.
pub(super) fn camera(own: Camera, transform: Affine3A) -> Camera {
    let scale = mean_scale(transform);
    let [near, far] = [own.near, own.far].map(|distance| Some(distance? * scale));
    Camera { projection: projection(own.projection, scale), near, far, ..own.moved(transform) }
}

/// How much longer lengths become, as the geometric mean over the axes.
fn mean_scale(transform: Affine3A) -> f32 {
    libm::cbrt(transform.as_daffine3().matrix3.determinant().abs()) as f32
}
