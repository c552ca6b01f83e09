//! What a scene remembers of its overrides, because its tables have no key for it.

use glam::Vec3;
use rastile_scene::Camera;

/// What [`SceneFile::with`](super::SceneFile::with) could not write into the tables.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct KeylessOverrides {
    /// Whether loading gives a light a shadow if none has one.
    pub(crate) needs_shadow: bool,
    /// Whether `normalize` moves the camera and the lights as well as the objects.
    pub(crate) normalizes_view: bool,
    /// Whether `size` wins over the sizes in a file of cameras.
    pub(crate) has_fixed_size: bool,
    /// Whether each model plays its first animation, if nothing else moves.
    pub(crate) plays_first: bool,
    /// The camera's overrides, for its distance and for the directions of views.
    pub(crate) camera: CameraOverrides,
}

/// The part of [`Overrides`](crate::Overrides) that concerns the camera. Angles are in degrees.
///
/// Where a file gives `eye` and `target`, `azimuth` and `elevation` swing the eye about the target. Any other camera,
/// and any with `fill`, frames the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CameraOverrides {
    /// The scene's upward direction.
    pub up: Option<Vec3>,
    /// See [`Framing::azimuth`](rastile_scene::Framing::azimuth).
    pub azimuth: Option<f32>,
    /// See [`Framing::elevation`](rastile_scene::Framing::elevation).
    pub elevation: Option<f32>,
    /// The vertical angle of view.
    pub fov: Option<f32>,
    /// Uses parallel rays.
    pub orthographic: bool,
    /// See [`Framing::fill`](rastile_scene::Framing::fill).
    pub fill: Option<f32>,
    /// How far the eye is from the scene's centre, or from a placed camera's target. With
    /// [`normalize`](crate::Overrides::normalize), it is measured in the unit cube's space.
    pub distance: Option<f32>,
    /// Looks through one of the first model's own cameras, counting from 1.
    pub model_camera: Option<usize>,
}

impl CameraOverrides {
    /// `camera` at the distance that is asked for, if any, from `center`. A perspective camera then looks at `center`,
    /// and an orthographic one keeps its picture.
    pub(crate) fn at_distance(&self, camera: Camera, center: Vec3) -> Camera {
        let Some(distance) = self.distance else { return camera };
        let backward = (camera.eye - camera.target).as_dvec3().normalize().as_vec3();
        let abreast = camera.target + (center - camera.target).project_onto_normalized(backward);
        let target = if camera.projection.is_perspective() { center } else { abreast };
        Camera { eye: target + backward * distance, target, ..camera }
    }
}
