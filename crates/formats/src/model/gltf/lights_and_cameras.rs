//! A file's own lights and cameras.

use glam::{Affine3A, DAffine3, Vec3};
use gltf_json::{
    self as json,
    extensions::scene::khr_lights_punctual::{Light as WrittenLight, Type},
};
use rastile_math::Bounds;
use rastile_scene::{Attenuation, Camera, Light, LightKind, Projection};

use super::{GltfFile, document::known, tree::NodeTree};
use crate::{LoadedModel, Problem};

/// The illuminance in lux at which a white matt surface comes out white.
pub(crate) const WHITE_LUX: f32 = std::f32::consts::PI;

/// glTF's inner and outer half-angles for a spot light that gives none, in degrees.
const DEFAULT_CONE: [f32; 2] = [0.0, 45.0];

const INVERSE_SQUARE: Attenuation = Attenuation { constant: 0.0, linear: 0.0, quadratic: 1.0 };

pub(super) fn add(loaded: &mut LoadedModel, tree: &NodeTree, source: &GltfFile) {
    let document = source.document;
    let bounds = loaded.model.bounds();
    let lights = document.extensions.khr_lights_punctual.as_ref().map_or(&[][..], |all| &all.lights);
    for &number in tree.drawn.iter().filter(|_| !bounds.is_empty()) {
        let node = &document.nodes[number];
        let place = (DAffine3::from_translation(-loaded.origin) * tree.world_from_node[number]).as_affine3a();
        let warn = |what: &str| source.reading.warn(Problem::Unreadable, 1, format!("the {what} of node {number}"));
        if let Some(named) = &node.extensions.light {
            let light = lights.get(named.light.value()).and_then(|written| light(written, place));
            light.map_or_else(|| warn("light"), |light| loaded.lights.push(light));
        }
        if let Some(named) = node.camera {
            let camera = document.cameras.get(named).and_then(|written| camera(written, place, bounds));
            camera.map_or_else(
                || warn("camera"),
                |camera| {
                    loaded.cameras.push(camera);
                    loaded.camera_aspects.push(aspect(&document.cameras[named]));
                },
            );
        }
    }
    loaded.light_dimming = Some(expose(&mut loaded.lights, bounds)).filter(|&dimming| dimming > 1.0);
}

fn light(written: &WrittenLight, place: Affine3A) -> Option<Light> {
    let position = place.translation.into();
    let direction = place.transform_vector3(Vec3::NEG_Z);
    let kind = match known(&written.type_, "type").ok()? {
        Type::Directional => LightKind::Directional { direction },
        Type::Point => LightKind::Point { position, attenuation: INVERSE_SQUARE },
        Type::Spot => {
            let radians = written.spot.as_ref().map(|spot| [spot.inner_cone_angle, spot.outer_cone_angle]);
            let cone = radians.map_or(DEFAULT_CONE, |cone| cone.map(f32::to_degrees));
            LightKind::Spot { position, direction, attenuation: INVERSE_SQUARE, cone }
        }
    };
    let color = Vec3::from(written.color).saturate();
    let intensity = written.intensity.max(0.0) / WHITE_LUX;
    let range = written.range.filter(|&range| range > 0.0).unwrap_or(f32::INFINITY);
    Some(Light { kind, color, intensity, range, ..Light::point(position) }).filter(|light| light.validate().is_ok())
}

/// Automatic exposure. Real lights are thousands of lux, so all are dimmed by one factor, until the brightest lights a
/// white surface at the model's centre to white at most. Returns that factor.
fn expose(lights: &mut [Light], model: Bounds) -> f32 {
    let brightness = |light: &Light| {
        let distance =
            light.source().map_or(1.0, |(position, _)| position.distance(model.center()).max(model.radius() / 2.0));
        light.intensity * light.color.max_element() / (distance * distance)
    };
    let brightest = lights.iter().map(brightness).fold(1.0, f32::max);
    lights.iter_mut().for_each(|light| light.intensity /= brightest);
    brightest
}

/// The width over the height of a camera's picture, if the file gives that.
fn aspect(written: &json::Camera) -> Option<f32> {
    let of_sides = || written.orthographic.as_ref().map(|lens| (lens.xmag / lens.ymag).abs());
    written.perspective.as_ref().map_or_else(of_sides, |lens| lens.aspect_ratio).filter(|aspect| aspect.is_normal())
}

fn camera(written: &json::Camera, place: Affine3A, model: Bounds) -> Option<Camera> {
    let (projection, near, far) = match (&written.perspective, &written.orthographic) {
        (Some(lens), _) => (Projection::Perspective { fov: lens.yfov.to_degrees() }, lens.znear, lens.zfar),
        (None, Some(lens)) => (Projection::Orthographic { height: 2.0 * lens.ymag.abs() }, lens.znear, Some(lens.zfar)),
        (None, None) => return None,
    };
    let eye = Vec3::from(place.translation);
    let forward = place.transform_vector3(Vec3::NEG_Z).try_normalize()?;
    // The target is put at the depth of the model's centre, so that an orbit goes around the model.
    let distance = (model.center() - eye).dot(forward).max(model.radius());
    let target = eye + forward * if distance > 0.0 { distance } else { 1.0 };
    let up = place.transform_vector3(Vec3::Y).try_normalize()?;
    let camera = Camera { eye, target, up, projection, near: Some(near), far };
    camera.view(glam::UVec2::ONE, model).is_ok().then_some(camera)
}
