//! Cameras, and the shots that they take.

use glam::{Quat, UVec2, Vec2, Vec3};
use rastile_math::{Bounds, Lens, View, grid::Samples};

use crate::Scene;

/// How a camera's view widens with distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Perspective with square pixels.
    Perspective {
        /// The vertical angle of view, in degrees.
        fov: f32,
    },
    /// Perspective that may be off its axis.
    Frustum {
        /// Left, right, bottom and top, on a plane across the view.
        sides: [f32; 4],
        /// The distance of that plane.
        distance: f32,
    },
    /// A calibrated pinhole, as OpenCV has it: the centre of the top-left pixel is (0, 0).
    Intrinsics {
        /// fx and fy, in pixels.
        focal: Vec2,
        /// cx and cy, in pixels.
        principal_point: Vec2,
    },
    /// Parallel rays with square pixels.
    Orthographic {
        /// The height of the view, in world units.
        height: f32,
    },
    /// Parallel rays through a rectangle.
    OrthographicSides {
        /// Left, right, bottom and top, in world units from the view's axis.
        sides: [f32; 4],
    },
}

impl Projection {
    /// Whether far things look smaller.
    pub fn is_perspective(self) -> bool {
        !matches!(self, Self::Orthographic { .. } | Self::OrthographicSides { .. })
    }

    /// The focal lengths and the axis's position, in pixels from the picture's top-left corner.
    fn focal_and_center(self, size: Vec2) -> (Vec2, Vec2) {
        let through = |[left, right, bottom, top]: [f32; 4]| {
            let focal = size / Vec2::new(right - left, top - bottom);
            (focal, focal * Vec2::new(-left, top))
        };
        match self {
            Self::Perspective { fov } => (Vec2::splat(size.y / 2.0 / half_angle_tangent(fov)), size / 2.0),
            Self::Frustum { sides, distance } => through(sides.map(|side| side / distance)),
            Self::Intrinsics { focal, principal_point } => (focal, principal_point + 0.5),
            Self::Orthographic { height } => (Vec2::splat(size.y / height), size / 2.0),
            Self::OrthographicSides { sides } => through(sides),
        }
    }
}

fn half_angle_tangent(degrees: f32) -> f32 {
    if degrees < 180.0 && degrees > 0.0 { libm::tanf(degrees.to_radians() / 2.0) } else { f32::NAN }
}

/// Where a picture is taken from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The camera's position.
    pub eye: Vec3,
    /// A point on the view's axis.
    pub target: Vec3,
    /// The direction that appears upwards.
    pub up: Vec3,
    /// The lens.
    pub projection: Projection,
    /// The least distance that is drawn. `None` fits it to the scene, so that nothing is cut.
    pub near: Option<f32>,
    /// The greatest distance that is drawn. `None` fits it to the scene.
    pub far: Option<f32>,
}

/// A camera that cannot exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CameraError {
    /// The eye, the target or `up` holds a NaN or an infinity.
    #[error("the camera's eye, target and up must be finite")]
    NotFinite,
    /// The view has no direction.
    #[error("the camera's eye is at its target")]
    EyeAtTarget,
    /// `up` does not say which way to roll.
    #[error("the camera's up is zero or along its line of sight")]
    UpAlongView,
    /// The projection sees nothing, or is mirrored.
    #[error(
        "the camera's lens is impossible: fov must lie between 0 and 180, lengths must be positive, and sides must rise"
    )]
    Projection,
    /// Nothing lies between the planes.
    #[error("the camera's near distance must be less than its far distance, and positive in perspective")]
    NearAndFar,
}

impl Camera {
    /// A camera with Y up and a 45° lens.
    pub fn look_at(eye: Vec3, target: Vec3) -> Self {
        Self { eye, target, up: Vec3::Y, projection: Projection::Perspective { fov: 45.0 }, near: None, far: None }
    }

    /// The same camera after its eye has turned counter-clockwise about the axis `up` through the target.
    #[must_use]
    pub fn orbited(self, degrees: f32) -> Self {
        let turn = Quat::from_axis_angle(self.up.normalize_or(Vec3::Y), degrees.to_radians());
        if degrees == 0.0 { self } else { Self { eye: self.target + turn * (self.eye - self.target), ..self } }
    }

    /// The spaces of a picture of `size` pixels. Planes that are not given are fitted around `scene`.
    pub fn view(&self, size: UVec2, scene: Bounds) -> Result<View, CameraError> {
        if !(self.eye.is_finite() && self.target.is_finite() && self.up.is_finite()) {
            return Err(CameraError::NotFinite);
        }
        let forward = (self.target - self.eye).as_dvec3().try_normalize().ok_or(CameraError::EyeAtTarget)?.as_vec3();
        let up = self.up.as_dvec3().normalize_or_zero().as_vec3();
        if forward.cross(up).length() < 1e-6 {
            return Err(CameraError::UpAlongView);
        }
        let (focal, center) = self.projection.focal_and_center(size.as_vec2());
        if !(focal.is_finite() && center.is_finite() && focal.min_element() > 0.0) {
            return Err(CameraError::Projection);
        }
        let perspective = self.projection.is_perspective();
        let (near, far) = self.clip_distances(forward, scene);
        if !(near < far && (far - near).is_finite() && (near > 0.0 || !perspective)) {
            return Err(CameraError::NearAndFar);
        }
        Ok(View::new(self.eye, View::rotation_along(forward, up), Lens { perspective, focal, center, near, far }, size))
    }

    fn clip_distances(&self, forward: Vec3, scene: Bounds) -> (f32, f32) {
        /// Nearness keeps its precision however close the near plane is, so this only keeps it off zero.
        const LEAST_NEAR_OVER_FAR: f32 = 1e-7;
        const MARGIN: f32 = 0.01;
        let scene = if scene.is_empty() { Bounds::around([self.target]) } else { scene };
        let middle = (scene.center() - self.eye).dot(forward);
        let reach = scene.half_size().dot(forward.abs()) + MARGIN * scene.radius().max(self.eye.distance(self.target));
        let far = self.far.unwrap_or((middle + reach).max(reach + self.near.unwrap_or(0.0).max(0.0)));
        let fitted_near = (middle - reach).min(far - reach);
        let least_near = if self.projection.is_perspective() { far * LEAST_NEAR_OVER_FAR } else { f32::MIN };
        (self.near.unwrap_or(fitted_near.max(least_near)), far)
    }
}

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
        let [right, top, backward] = self.axes();
        let bounds = scene.bounds();
        let bounds = if bounds.is_empty() { Bounds::around([Vec3::ZERO]) } else { bounds };
        let (center, radius) = (bounds.center(), if bounds.radius() > 0.0 { bounds.radius() } else { 1.0 });
        let half_view = Vec2::new(size.x as f32 / size.y as f32, 1.0) * self.fill;
        let slope = half_view * self.fov.map_or(0.0, half_angle_tangent);

        // Each side of the view is a plane that touches the scene. Opposite planes meet where the eye must be.
        let fit = |slope: Vec2| {
            let normals = [(right, slope.x), (-right, slope.x), (top, slope.y), (-top, slope.y)];
            let reach = scene.support(center, normals.map(|(outward, slope)| outward + backward * slope));
            let half_size = Vec2::new(reach[0] + reach[1], reach[2] + reach[3]) / 2.0;
            (Vec2::new(reach[0] - reach[1], reach[2] - reach[3]) / 2.0, half_size.max(Vec2::splat(radius * 1e-3)))
        };
        let (mut shift, mut half_size) = fit(slope);
        let (projection, distance) = match self.fov {
            Some(fov) => (Projection::Perspective { fov }, (half_size / slope).max_element()),
            None => (Projection::Orthographic { height: 2.0 * (half_size / half_view).max_element() }, 4.0 * radius),
        };
        // One pair of planes has room to spare. It is narrowed until it meets at the eye too, which centres that axis.
        for _ in 0..if self.fov.is_some() { NARROWINGS } else { 0 } {
            (shift, half_size) = fit(half_size / distance);
        }
        let target = center + right * shift.x + top * shift.y;
        let looks_along_up = backward.cross(self.up.normalize_or(Vec3::Y)).length() < 1e-3;
        let up = if looks_along_up { top } else { self.up };
        Camera { eye: target + backward * distance, target, up, projection, near: None, far: None }
    }
}

/// How to take one picture of a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    /// Where it is taken from.
    pub camera: Camera,
    /// Width and height in pixels, each from 1 to 16,384.
    pub size: UVec2,
    /// Samples in each pixel.
    pub samples: Samples,
}

impl Shot {
    /// A shot with four samples a pixel.
    pub fn new(camera: Camera, width: u32, height: u32) -> Self {
        Self { camera, size: UVec2::new(width, height), samples: Samples::Four }
    }

    /// A three-quarter view that the scene fills.
    pub fn framing(scene: &Scene, width: u32, height: u32) -> Self {
        Self::new(Framing::default().camera(scene, UVec2::new(width, height)), width, height)
    }
}
