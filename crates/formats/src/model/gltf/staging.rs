//! A file's own lights and cameras.

use glam::{Affine3A, DAffine3, Vec3};
use gltf::json::{
    self,
    extensions::scene::khr_lights_punctual::{Light as WrittenLight, Type},
};
use rastile_math::Bounds;
use rastile_scene::{Attenuation, Camera, Light, LightKind, Projection};

use super::{Source, known, tree::Tree};
use crate::{LoadedModel, Problem};

/// The lux that light a white surface to white, since it scatters them over π.
pub(crate) const WHITE_LUX: f32 = std::f32::consts::PI;

/// glTF's inner and outer half-angles for a spot light that gives none, in degrees.
const DEFAULT_CONE: [f32; 2] = [0.0, 45.0];

const INVERSE_SQUARE: Attenuation = Attenuation { constant: 0.0, linear: 0.0, quadratic: 1.0 };

pub(super) fn add_lights_and_cameras(loaded: &mut LoadedModel, tree: &Tree, source: &Source) {
    let (document, bounds) = (source.document, loaded.model.bounds());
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
            camera.map_or_else(|| warn("camera"), |camera| loaded.cameras.push(camera));
        }
    }
    expose(&mut loaded.lights, bounds);
}

fn light(written: &WrittenLight, place: Affine3A) -> Option<Light> {
    let (position, direction, attenuation) =
        (place.translation.into(), place.transform_vector3(Vec3::NEG_Z), INVERSE_SQUARE);
    let kind = match known(&written.type_, "type").ok()? {
        Type::Directional => LightKind::Directional { direction },
        Type::Point => LightKind::Point { position, attenuation },
        Type::Spot => {
            let cone = written
                .spot
                .as_ref()
                .map_or(DEFAULT_CONE, |spot| [spot.inner_cone_angle, spot.outer_cone_angle].map(f32::to_degrees));
            LightKind::Spot { position, direction, attenuation, cone }
        }
    };
    let (color, intensity) = (Vec3::from(written.color).saturate(), written.intensity.max(0.0) / WHITE_LUX);
    Some(Light { kind, color, intensity, ..Light::point(position) }).filter(|light| light.validate().is_ok())
}

/// Real lights are thousands of lux, and a real camera stops down for them. So all are dimmed alike, until the
/// brightest no more than lights the model's middle to white.
fn expose(lights: &mut [Light], model: Bounds) {
    let brightness = |light: &Light| {
        let distance =
            light.source().map_or(1.0, |(position, _)| position.distance(model.center()).max(model.radius() / 2.0));
        light.intensity * light.color.max_element() / (distance * distance)
    };
    let brightest = lights.iter().map(brightness).fold(1.0, f32::max);
    lights.iter_mut().for_each(|light| light.intensity /= brightest);
}

/// The picture's own shape replaces the file's aspect ratio.
fn camera(written: &json::Camera, place: Affine3A, model: Bounds) -> Option<Camera> {
    let (projection, near, far) = match (&written.perspective, &written.orthographic) {
        (Some(lens), _) => (Projection::Perspective { fov: lens.yfov.to_degrees() }, lens.znear, lens.zfar),
        (None, Some(lens)) => (Projection::Orthographic { height: 2.0 * lens.ymag.abs() }, lens.znear, Some(lens.zfar)),
        (None, None) => return None,
    };
    let (eye, forward) = (Vec3::from(place.translation), place.transform_vector3(Vec3::NEG_Z).try_normalize()?);
    // Any point ahead would do for one picture. An orbit wants the one that is level with the model.
    let distance = (model.center() - eye).dot(forward).max(model.radius());
    let target = eye + forward * if distance > 0.0 { distance } else { 1.0 };
    let camera = Camera {
        eye,
        target,
        up: place.transform_vector3(Vec3::Y).try_normalize()?,
        projection,
        near: Some(near),
        far,
    };
    camera.view(glam::UVec2::ONE, model).is_ok().then_some(camera)
}
