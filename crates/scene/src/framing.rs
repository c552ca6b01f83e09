//! Placing a camera so that a scene fills the picture.

use glam::{Quat, UVec2, Vec2, Vec3};

use crate::{Camera, Projection, Scene, camera::half_angle_tangent};

/// A direction to look at a scene from. [`camera`](Self::camera) finds the position that fills the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Framing {
    /// Degrees counter-clockwise about `up` from the front, which is +Z when Y is up and −Y when Z is.
    pub azimuth: f32,
    /// Degrees above the horizon.
    pub elevation: f32,
    /// The scene's upward direction.
    pub up: Vec3,
    /// The vertical angle of view in degrees, or `None` for an orthographic view.
    pub fov: Option<f32>,
    /// The share of the picture's width or height that the scene fills.
    pub fill: f32,
}

impl Default for Framing {
    /// A three-quarter view through a 30° lens, filled to nine tenths.
    fn default() -> Self {
        Self { azimuth: 35.0, elevation: 22.0, up: Vec3::Y, fov: Some(30.0), fill: 0.9 }
    }
}

/// The turn from Y to `up`. In single precision, glam would sum its length in another order on some CPUs.
pub(crate) fn upright(up: Vec3) -> Quat {
    glam::DQuat::from_rotation_arc(glam::DVec3::Y, up.as_dvec3()).as_quat()
}

impl Framing {
    /// How far an orthographic camera stands from the scene's centre, in the scene's radii.
    pub const ORTHOGRAPHIC_DISTANCE: f32 = 4.0;

    /// The default framing, turned to look from the unit direction `to_eye`.
    pub fn looking_from(to_eye: Vec3, up: Vec3) -> Self {
        let level = Self { azimuth: 0.0, elevation: 0.0, up, ..Self::default() };
        let [right, top, front] = level.axes();
        let azimuth = libm::atan2f(to_eye.dot(right), to_eye.dot(front)).to_degrees();
        Self { azimuth, elevation: libm::asinf(to_eye.dot(top).clamp(-1.0, 1.0)).to_degrees(), ..level }
    }

    /// The unit direction from the target to the eye.
    pub fn to_eye(&self) -> Vec3 {
        self.axes()[2]
    }

    /// An `up` that suits the camera: the scene's, unless the camera looks along it.
    pub fn camera_up(&self) -> Vec3 {
        /// Nearer a pole than this sine, rounding the eye would roll the picture.
        const LEAST_SINE: f32 = 1e-3;
        let [_, top, backward] = self.axes();
        if backward.cross(self.up.normalize_or(Vec3::Y)).length() < LEAST_SINE { top } else { self.up }
    }

    /// Unit vectors to the right of the picture, to its top, and towards the eye.
    fn axes(&self) -> [Vec3; 3] {
        let up = self.up.normalize_or(Vec3::Y);
        let front = Quat::from_axis_angle(up, self.azimuth.to_radians()) * (upright(up) * Vec3::Z);
        let (rise, run) = libm::sincosf(self.elevation.to_radians());
        [up.cross(front), up * run - front * rise, front * run + up * rise]
    }

    /// The camera in whose picture the scene's vertices are centred and fill the share asked for.
    pub fn camera(&self, scene: &Scene, size: UVec2) -> Camera {
        const NARROWINGS: usize = 2;
        /// A scene that is seen end on counts as this wide, in its radii.
        const LEAST_HALF_SIZE: f32 = 1e-3;
        let [right, top, backward] = self.axes();
        let bounds = scene.bounds();
        let has_size = !bounds.is_empty() && bounds.radius() > 0.0;
        let (center, radius) = (bounds.center_or_zero(), if has_size { bounds.radius() } else { 1.0 });
        let half_view = Vec2::new(size.x as f32 / size.y as f32, 1.0) * self.fill;
        let slope = half_view * self.fov.map_or(0.0, half_angle_tangent);

        // Each side of the view is a plane that touches the scene. Opposite planes meet where the eye must be.
        let fit = |slope: Vec2| {
            let normals = [(right, slope.x), (-right, slope.x), (top, slope.y), (-top, slope.y)];
            let reach = scene.support(center, normals.map(|(outward, slope)| outward + backward * slope));
            let half_size = Vec2::new(reach[0] + reach[1], reach[2] + reach[3]) / 2.0;
            (
                Vec2::new(reach[0] - reach[1], reach[2] - reach[3]) / 2.0,
                half_size.max(Vec2::splat(radius * LEAST_HALF_SIZE)),
            )
        };
        let (mut shift, mut half_size) = fit(slope);
        let (projection, distance) = match self.fov {
            Some(fov) => (Projection::Perspective { fov }, (half_size / slope).max_element()),
            None => (
                Projection::Orthographic { height: 2.0 * (half_size / half_view).max_element() },
                Self::ORTHOGRAPHIC_DISTANCE * radius,
            ),
        };
        // One pair of planes has room to spare. It is narrowed until it meets at the eye too, which centres that axis.
        for _ in 0..if self.fov.is_some() { NARROWINGS } else { 0 } {
            (shift, half_size) = fit(half_size / distance);
        }
        let target = center + right * shift.x + top * shift.y;
        Camera { eye: target + backward * distance, target, up: self.camera_up(), projection, near: None, far: None }
    }
}
