//! Placing a camera so that a scene fills the picture.

use glam::{Quat, UVec2, Vec2, Vec3};

use crate::{
    Camera, Projection, Scene, Shot,
    camera::{half_angle_tangent, upright},
};

/// How far an orthographic camera stands from the scene's centre, in the scene's radii.
const ORTHOGRAPHIC_DISTANCE: f32 = 4.0;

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

impl Shot {
    /// A three-quarter view that the scene fills, [without its strays](Scene::without_strays).
    pub fn framing(scene: &Scene, width: u32, height: u32) -> Self {
        Self::new(Framing::default().camera(&scene.without_strays(), UVec2::new(width, height)), width, height)
    }
}

impl Framing {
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

    /// The rotation that takes +Y to `up`, and +Z to the front.
    pub fn upright(&self) -> Quat {
        upright(self.up)
    }

    /// The camera that looks at `target` from this direction and from `distance` away.
    pub fn camera_at(&self, target: Vec3, distance: f32, projection: Projection) -> Camera {
        /// Nearer a pole than this sine, the scene's `up` would let rounding roll the picture.
        const LEAST_SINE: f32 = 1e-3;
        let [_, top, backward] = self.axes();
        let up = if backward.cross(self.up.normalize_or(Vec3::Y)).length() < LEAST_SINE { top } else { self.up };
        Camera { eye: target + backward * distance, target, up, projection, near: None, far: None }
    }

    /// The camera in whose picture a ball fills the share asked for. Its distance is the same from every direction.
    pub fn camera_around(&self, center: Vec3, radius: f32, size: UVec2) -> Camera {
        let share_of_height = self.fill * (size.x as f32 / size.y as f32).min(1.0);
        let Some(fov) = self.fov else {
            let projection = Projection::Orthographic { height: 2.0 * radius / share_of_height };
            return self.camera_at(center, ORTHOGRAPHIC_DISTANCE * radius, projection);
        };
        let half_angle = libm::atanf(share_of_height * half_angle_tangent(fov));
        self.camera_at(center, radius / libm::sinf(half_angle), Projection::Perspective { fov })
    }

    /// Unit vectors to the right of the picture, to its top, and towards the eye.
    fn axes(&self) -> [Vec3; 3] {
        let up = self.up.normalize_or(Vec3::Y);
        let front = Quat::from_axis_angle(up, self.azimuth.to_radians()) * (self.upright() * Vec3::Z);
        let (rise, run) = libm::sincosf(self.elevation.to_radians());
        [up.cross(front), up * run - front * rise, front * run + up * rise]
    }

    /// The camera in whose picture the scene's vertices are centred and fill the share asked for.
    pub fn camera(&self, scene: &Scene, size: UVec2) -> Camera {
        /// The least half-width, in radii, so that a line which is seen end on still gets a valid camera.
        const LEAST_HALF_SIZE: f32 = 1e-3;
        /// The least distance from the eye to the scene and to the target, in radii. Through a wide enough lens, a
        /// corner would not fill the picture even if it touched the eye.
        const LEAST_DISTANCE: f32 = 0.01;
        let [right, top, backward] = self.axes();
        let bounds = scene.bounds();
        let has_size = !bounds.is_empty() && bounds.radius() > 0.0;
        let center = bounds.center_or_zero();
        let radius = if has_size { bounds.radius() } else { 1.0 };
        let half_view = Vec2::new(size.x as f32 / size.y as f32, 1.0) * self.fill;

        // Each side of the view is a plane that touches the scene. Opposite planes meet where the eye must be.
        let fit = |slope: Vec2| {
            let normals = [(right, slope.x), (-right, slope.x), (top, slope.y), (-top, slope.y)];
            let reach = scene.support(center, normals.map(|(outward, slope)| outward + backward * slope));
            let shift = Vec2::new(reach[0] - reach[1], reach[2] - reach[3]) / 2.0;
            let half_size = Vec2::new(reach[0] + reach[1], reach[2] + reach[3]) / 2.0;
            Planes { slope, shift, half_size }
        };
        let mut parallel = fit(Vec2::ZERO);
        parallel.half_size = parallel.half_size.max(Vec2::splat(radius * LEAST_HALF_SIZE));
        let target = |planes: Planes| center + right * planes.shift.x + top * planes.shift.y;
        let Some(fov) = self.fov else {
            let projection = Projection::Orthographic { height: 2.0 * (parallel.half_size / half_view).max_element() };
            return self.camera_at(target(parallel), ORTHOGRAPHIC_DISTANCE * radius, projection);
        };
        let planes = fit(half_view * half_angle_tangent(fov));
        let [nearest] = scene.support(center, [backward]);
        let distance = (planes.half_size / planes.slope).max_element().max(nearest + LEAST_DISTANCE * radius);
        let planes = planes.narrowed(parallel, distance, fit);
        // The middle of a hollow scene's box may lie behind the eye.
        let target_distance = distance.max(LEAST_DISTANCE * radius);
        let target = target(planes) + backward * (distance - target_distance);
        self.camera_at(target, target_distance, Projection::Perspective { fov })
    }
}

/// Two pairs of planes that touch a scene: at its left and right, and at its top and bottom.
#[derive(Clone, Copy)]
struct Planes {
    /// How fast each pair closes in towards the eye.
    slope: Vec2,
    /// The middle between them, and half their distance, at the depth of the scene's centre.
    shift: Vec2,
    half_size: Vec2,
}

impl Planes {
    /// Only one pair meets at the eye, and the other before it. This makes that one less steep until it meets at the
    /// eye too, which centres the scene between them.
    ///
    /// A pair's gap at the eye is a convex function of its slope. So each step of regula falsi towards the `parallel`
    /// planes stops short of the answer, and the scene never leaves the picture.
    fn narrowed(mut self, parallel: Self, distance: f32, fit: impl Fn(Vec2) -> Self) -> Self {
        const MOST_STEPS: usize = 16;
        /// The share of the slope at which a step is not worth taking.
        const TOLERANCE: f32 = 1e-3;
        for _ in 0..MOST_STEPS {
            let gap = (self.half_size - self.slope * distance).min(Vec2::ZERO);
            let share = parallel.half_size / (parallel.half_size - gap);
            if share.min_element() > 1.0 - TOLERANCE {
                break;
            }
            self = fit(self.slope * share);
        }
        self
    }
}
