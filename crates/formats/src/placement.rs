//! Lights and cameras that go along with a model when it is moved, and light and see it as they did before.

use glam::Affine3A;
use rastile_scene::{Camera, Light, LightKind, Projection};

/// How much longer lengths become, on average over the axes.
fn enlargement(transform: Affine3A) -> f32 {
    libm::cbrt(transform.as_daffine3().matrix3.determinant().abs()) as f32
}

pub(crate) fn moved_light(mut light: Light, transform: Affine3A) -> Light {
    let scale = enlargement(transform);
    if let LightKind::Point { position, attenuation } | LightKind::Spot { position, attenuation, .. } = &mut light.kind
    {
        *position = transform.transform_point3(*position);
        attenuation.linear /= scale;
        attenuation.quadratic /= scale * scale;
    }
    if let LightKind::Directional { direction } | LightKind::Spot { direction, .. } = &mut light.kind {
        *direction = transform.transform_vector3(*direction);
    }
    light
}

pub(crate) fn moved_camera(camera: Camera, transform: Affine3A) -> Camera {
    let scale = enlargement(transform);
    Camera {
        eye: transform.transform_point3(camera.eye),
        target: transform.transform_point3(camera.target),
        up: transform.transform_vector3(camera.up),
        projection: match camera.projection {
            Projection::Orthographic { height } => Projection::Orthographic { height: height * scale },
            projection => projection,
        },
        near: camera.near.map(|near| near * scale),
        far: camera.far.map(|far| far * scale),
    }
}
