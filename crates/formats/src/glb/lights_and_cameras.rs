//! A model's own lights and cameras as nodes.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Vec3};
use rastile_scene::{Camera, Light, LightKind, Projection};
use serde_json::{Value, json};

use super::{Builder, node};
use crate::{LoadedModel, model::gltf::WHITE_LUX};

/// Cameras whose lenses glTF cannot describe are left out.
pub(super) fn add(file: &mut Builder, model: &LoadedModel) -> Vec<Value> {
    let undimmed = |light: &Light| Light { intensity: light.intensity * model.light_dimming.unwrap_or(1.0), ..*light };
    let mut nodes: Vec<Value> = model.lights.iter().map(|light| light_node(file, &undimmed(light))).collect();
    nodes.extend(model.cameras.iter().filter_map(|camera| camera_node(file, camera, model)));
    nodes
}

/// Lights shine, and cameras look, along their −Z.
fn aimed(position: Vec3, forward: Vec3, up: Vec3) -> Value {
    let backward = -forward.normalize_or(Vec3::NEG_Z);
    let right = up.cross(backward).normalize_or(backward.any_orthonormal_vector());
    let place = Affine3A::from_cols(right.into(), backward.cross(right).into(), backward.into(), position.into());
    node(place.as_daffine3())
}

fn light_node(file: &mut Builder, light: &Light) -> Value {
    let mut entry = match light.kind {
        LightKind::Directional { .. } => json!({ "type": "directional" }),
        LightKind::Point { .. } => json!({ "type": "point" }),
        LightKind::Spot { cone: [inner, outer], .. } => {
            // glTF's cone is at most a hemisphere, and its inner angle is less than its outer one.
            let outer = outer.to_radians().clamp(f32::EPSILON, FRAC_PI_2.next_down());
            let inner = inner.to_radians().min(outer.next_down());
            json!({ "type": "spot", "spot": { "innerConeAngle": inner, "outerConeAngle": outer } })
        }
    };
    let strength = light.color.max_element().max(1.0);
    entry["color"] = json!((light.color / strength).saturate());
    entry["intensity"] = json!(light.intensity * strength * WHITE_LUX);
    if light.source().is_some() && light.range.is_finite() {
        entry["range"] = json!(light.range);
    }
    let position = light.source().map_or(Vec3::ZERO, |(position, _)| position);
    let mut node = aimed(position, light.direction().unwrap_or(Vec3::NEG_Z), Vec3::Y);
    file.extend(&mut node, "KHR_lights_punctual", json!({ "light": file.lights.len() }));
    file.lights.push(entry);
    node
}

fn camera_node(file: &mut Builder, camera: &Camera, model: &LoadedModel) -> Option<Value> {
    /// Stands in for a near plane that is fitted to the scene, as a share of the far one.
    const NEAR_OVER_FAR: f32 = 1e-4;
    let bounds = model.model.bounds();
    let far = camera.far.unwrap_or(camera.eye.distance(bounds.center()) + 2.0 * bounds.radius());
    let near = camera.near.unwrap_or(far * NEAR_OVER_FAR);
    let entry = match camera.projection {
        Projection::Perspective { fov } => {
            let mut lens = json!({ "yfov": fov.to_radians(), "znear": near });
            camera.far.into_iter().for_each(|far| lens["zfar"] = json!(far));
            json!({ "type": "perspective", "perspective": lens })
        }
        Projection::Orthographic { height } => {
            json!({ "type": "orthographic", "orthographic": { "xmag": height / 2.0, "ymag": height / 2.0, "znear": near, "zfar": far } })
        }
        _ => return None,
    };
    let mut node = aimed(camera.eye, camera.target - camera.eye, camera.up);
    node["camera"] = json!(file.add("cameras", entry));
    Some(node)
}
