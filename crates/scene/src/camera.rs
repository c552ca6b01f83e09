//! Cameras, and the shots that they take.

use glam::{Affine3A, DMat4, DQuat, DVec2, DVec3, Quat, UVec2, Vec2, Vec3};
use rastile_math::{Bounds, Lens, View, grid::Samples};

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

    /// The lens in the pixels of a picture of `size`.
    pub fn intrinsics(self, size: UVec2) -> Intrinsics {
        let size = size.as_vec2();
        let through = |[left, right, bottom, top]: [f32; 4]| {
            let focal = size / Vec2::new(right - left, top - bottom);
            (focal, focal * Vec2::new(-left, top))
        };
        let (focal, center) = match self {
            Self::Perspective { fov } => (Vec2::splat(size.y / 2.0 / half_angle_tangent(fov)), size / 2.0),
            Self::Frustum { sides, distance } => through(sides.map(|side| side / distance)),
            Self::Intrinsics { focal, principal_point } => (focal, principal_point + 0.5),
            Self::Orthographic { height } => (Vec2::splat(size.y / height), size / 2.0),
            Self::OrthographicSides { sides } => through(sides),
        };
        Intrinsics { is_perspective: self.is_perspective(), focal: focal.as_dvec2(), center: center.as_dvec2() }
    }
}

/// Any [`Projection`], measured in the pixels of one picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Intrinsics {
    /// Whether far things look smaller.
    pub is_perspective: bool,
    /// The focal lengths fx and fy. In an orthographic view they are the pixels in one world unit.
    pub focal: DVec2,
    /// The principal point, in pixels from the picture's top-left corner. OpenCV's (cx, cy) is half a pixel less.
    pub center: DVec2,
}

impl Intrinsics {
    /// The same view in a picture that is `factor` times as wide and high.
    #[must_use]
    pub fn scaled(self, factor: DVec2) -> Self {
        Self { focal: self.focal * factor, center: self.center * factor, ..self }
    }

    /// The projection that has these intrinsics in a picture of `size`.
    pub fn projection(self, size: UVec2) -> Projection {
        if self.is_perspective {
            let principal_point = (self.center - 0.5).as_vec2();
            return Projection::Intrinsics { focal: self.focal.as_vec2(), principal_point };
        }
        let [left, top] = (self.center / self.focal).as_vec2().to_array();
        let [right, bottom] = ((size.as_dvec2() - self.center) / self.focal).as_vec2().to_array();
        Projection::OrthographicSides { sides: [-left, right, -bottom, top] }
    }
}

/// The rotation that takes +Y to `up`.
pub(crate) fn upright(up: Vec3) -> Quat {
    // In single precision, glam would sum the quaternion's length in another order on some CPUs.
    DQuat::from_rotation_arc(DVec3::Y, up.normalize_or(Vec3::Y).as_dvec3()).as_quat()
}

/// NaN for an angle of view that no lens has.
pub(crate) fn half_angle_tangent(degrees: f32) -> f32 {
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
    /// The least distance that is drawn. `None` fits it to the scene, so that nothing is cut: an
    /// orthographic view then also shows what lies behind the eye.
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
    /// `up` is zero or parallel to the line of sight, so the picture has no upward direction.
    #[error("the camera's up is zero or along its line of sight")]
    UpAlongView,
    /// The projection sees nothing, or is mirrored.
    #[error(
        "the camera's lens is impossible: fov must lie between 0 and 180, lengths must be positive, left < right and bottom < top"
    )]
    Projection,
    /// Nothing lies between the near and far planes.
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

    /// The same camera with its eye, target and `up` transformed. Its lens and its near and far distances stay.
    #[must_use]
    pub fn moved(self, transform: Affine3A) -> Self {
        let [eye, target] = [self.eye, self.target].map(|point| transform.transform_point3(point));
        Self { eye, target, up: transform.transform_vector3(self.up), ..self }
    }

    /// The same camera with parallel rays in place of an angle of view. It shows as much at the target as before.
    #[must_use]
    pub fn orthographic(self) -> Self {
        let Projection::Perspective { fov } = self.projection else { return self };
        let height = 2.0 * self.eye.distance(self.target) * half_angle_tangent(fov);
        Self { projection: Projection::Orthographic { height }, ..self }
    }

    /// The camera's pose as OpenCV has it: the matrix from its space (x right, y down, z forward) to the world.
    pub fn world_from_camera(&self) -> DMat4 {
        let forward = (self.target - self.eye).as_dvec3().normalize();
        let right = forward.cross(self.up.as_dvec3()).normalize();
        let [x_axis, y_axis, z_axis] = [right, forward.cross(right), forward].map(|axis| axis.extend(0.0));
        DMat4::from_cols(x_axis, y_axis, z_axis, self.eye.as_dvec3().extend(1.0))
    }

    /// The mapping between the world and a picture of `size` pixels. A near or far plane that the camera does not give
    /// is fitted around the box `scene`.
    pub fn view(&self, size: UVec2, scene: Bounds) -> Result<View, CameraError> {
        /// At a smaller sine between `up` and the line of sight, rounding decides the roll.
        const LEAST_SINE: f32 = 1e-6;
        if !(self.eye.is_finite() && self.target.is_finite() && self.up.is_finite()) {
            return Err(CameraError::NotFinite);
        }
        let forward = (self.target - self.eye).as_dvec3().try_normalize().ok_or(CameraError::EyeAtTarget)?.as_vec3();
        let up = self.up.as_dvec3().normalize_or_zero().as_vec3();
        if forward.cross(up).length() < LEAST_SINE {
            return Err(CameraError::UpAlongView);
        }
        let Intrinsics { is_perspective: perspective, focal, center } = self.projection.intrinsics(size);
        let [focal, center] = [focal, center].map(|pixels| pixels.as_vec2());
        if !(focal.is_finite() && center.is_finite() && focal.min_element() > 0.0) {
            return Err(CameraError::Projection);
        }
        let (near, far) = self.clip_distances(forward, scene);
        if !(near < far && (far - near).is_finite() && (near > 0.0 || !perspective)) {
            return Err(CameraError::NearAndFar);
        }
        Ok(View::new(self.eye, View::rotation_along(forward, up), Lens { perspective, focal, center, near, far }, size))
    }

    fn clip_distances(&self, forward: Vec3, scene: Bounds) -> (f32, f32) {
        /// Reversed-Z depth stays precise however close the near plane is, so this only keeps the plane off zero.
        const LEAST_NEAR_OVER_FAR: f32 = 1e-15;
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
}
