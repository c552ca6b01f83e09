//! The flags for the camera. They work on a camera that frames the scene, and on one that a file has placed.

use clap::Args;
use rastile::{Framing, formats::scene_file::CameraTable, glam::Vec3};

use super::values;

/// A placed camera's `up` is the world's too, and no camera can look along its own. So it stops short of the poles, by
/// enough degrees that rounding its eye does not roll the picture.
const STEEPEST_SWING: f32 = 89.9;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Camera")]
pub(super) struct CameraOptions {
    /// The scene's upward direction, such as +Z or -Y [default: +Z for STL, else +Y]
    #[arg(long, value_name = "AXIS", value_parser = values::direction, allow_hyphen_values = true)]
    up: Option<Vec3>,
    /// Degrees counter-clockwise from the front, seen from above [default: 35]
    #[arg(long, value_name = "DEGREES", value_parser = values::azimuth, allow_negative_numbers = true)]
    azimuth: Option<f32>,
    /// Degrees above the horizon [default: 22]
    #[arg(long, value_name = "DEGREES", value_parser = values::elevation, allow_negative_numbers = true)]
    elevation: Option<f32>,
    /// The lens: its vertical angle of view [default: 30]
    #[arg(long, value_name = "DEGREES", value_parser = values::fov)]
    fov: Option<f32>,
    /// Use parallel rays
    #[arg(long)]
    orthographic: bool,
    /// Frame the scene so that it fills this share of the picture [default: 0.9]
    #[arg(long, value_name = "SHARE", value_parser = values::positive)]
    fill: Option<f32>,
    /// Look through one of a glTF model's own cameras, counting from 1
    #[arg(long, value_name = "N", conflicts_with_all = ["azimuth", "elevation", "fill"])]
    model_camera: Option<std::num::NonZeroUsize>,
}

impl CameraOptions {
    pub(super) fn apply(&self, camera: &mut CameraTable) {
        if let Some(number) = self.model_camera {
            *camera = CameraTable { model_camera: Some(number.get()), ..CameraTable::default() };
        }
        camera.up = self.up.or(camera.up);
        if self.azimuth.or(self.elevation).or(self.fill).is_some() {
            self.place(camera);
        }
        if self.fov.is_some() {
            (camera.fov, camera.height, camera.sides, camera.orthographic) = (self.fov, None, None, None);
        }
        if self.fov.is_some() || self.orthographic {
            (camera.frustum, camera.intrinsics) = (None, None);
        }
        camera.orthographic = self.orthographic.then_some(true).or(camera.orthographic);
    }

    /// A camera with an eye and a target swings about that target. Any other, and any with `--fill`, frames the scene.
    fn place(&self, camera: &mut CameraTable) {
        let up = camera.up.unwrap_or(Vec3::Y);
        let sight = camera.eye.zip(camera.target);
        let own = sight.map(|(eye, target)| Framing::looking_from((eye - target).normalize().as_vec3(), up));
        let azimuth = self.azimuth.or(own.map(|own| own.azimuth)).or(camera.azimuth);
        let elevation = self.elevation.or(own.map(|own| own.elevation)).or(camera.elevation);
        if let (Some((eye, target)), Some((azimuth, elevation)), None) = (sight, azimuth.zip(elevation), self.fill) {
            let elevation = elevation.clamp(-STEEPEST_SWING, STEEPEST_SWING);
            let to_eye = Framing { azimuth, elevation, up, ..Framing::default() }.to_eye();
            camera.eye = Some(target + to_eye.as_dvec3() * eye.distance(target));
            return;
        }
        // Planes that suit a placed camera would cut the scene from anywhere else.
        let was_framing = camera.frames_scene();
        let is_parallel = camera.height.is_some() || camera.sides.is_some();
        *camera = CameraTable {
            azimuth,
            elevation,
            up: camera.up,
            fill: self.fill.or(camera.fill),
            fov: camera.fov,
            orthographic: is_parallel.then_some(true).or(camera.orthographic),
            near: camera.near.filter(|_| was_framing),
            far: camera.far.filter(|_| was_framing),
            ..CameraTable::default()
        };
    }
}
