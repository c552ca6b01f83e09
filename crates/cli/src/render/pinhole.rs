//! Cameras as computer vision has them: intrinsics in pixels, and a pose in the input's own coordinates.

use anyhow::Result;
use rastile::{
    Bounds, Camera, Projection, Shot,
    formats::LoadedScene,
    glam::{DMat4, DVec2, DVec3, UVec2},
};

/// OpenCV counts from the centre of the top-left pixel, which is this far from the picture's corner.
pub(super) const HALF_PIXEL: f64 = 0.5;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Intrinsics {
    pub(super) is_perspective: bool,
    /// Pixels to a unit: of slope in perspective, and of length otherwise.
    pub(super) focal: DVec2,
    /// Where the view's axis is, in pixels from the picture's top-left corner.
    pub(super) center: DVec2,
}

impl Intrinsics {
    pub(super) fn of(shot: &Shot) -> Result<Self> {
        let view = shot.camera.view(shot.size, Bounds::EMPTY)?;
        let focal = if view.lens.perspective { view.lens.focal } else { view.lens.focal / view.unit };
        Ok(Self { is_perspective: view.lens.perspective, focal: focal.as_dvec2(), center: view.lens.center.as_dvec2() })
    }

    /// The same view in a picture that is `factor` times as large.
    pub(super) fn enlarged(self, factor: DVec2) -> Self {
        Self { focal: self.focal * factor, center: self.center * factor, ..self }
    }

    pub(super) fn projection(self, size: UVec2) -> Projection {
        if self.is_perspective {
            let principal_point = (self.center - HALF_PIXEL).as_vec2();
            return Projection::Intrinsics { focal: self.focal.as_vec2(), principal_point };
        }
        let [before, after] =
            [self.center, size.as_dvec2() - self.center].map(|pixels| (pixels / self.focal).as_vec2());
        Projection::OrthographicSides { sides: [-before.x, after.x, -after.y, before.y] }
    }
}

/// Takes the camera's space (x right, y down, z forward) to a world from which `origin` was taken.
pub(super) fn world_from_camera(camera: &Camera, origin: DVec3) -> DMat4 {
    let forward = (camera.target - camera.eye).as_dvec3().normalize();
    let right = forward.cross(camera.up.as_dvec3()).normalize();
    let eye = origin + camera.eye.as_dvec3();
    DMat4::from_cols(right.extend(0.0), forward.cross(right).extend(0.0), forward.extend(0.0), eye.extend(1.0))
}

/// A camera from a file.
pub(super) struct KnownCamera {
    pub(super) world_from_camera: DMat4,
    pub(super) lens: KnownLens,
    /// The size of the picture that the lens was measured in.
    pub(super) size: Option<UVec2>,
}

pub(super) enum KnownLens {
    Calibrated(Intrinsics),
    /// Square pixels around the picture's centre, by the horizontal angle of view in radians.
    Angle(f64),
}

impl KnownCamera {
    /// Its shot of a scene within `bounds`. At a `size` other than its own, it shows the same view.
    pub(super) fn shot(&self, loaded: &LoadedScene, bounds: Bounds, size: Option<UVec2>) -> Shot {
        let size = size.or(self.size).unwrap_or(loaded.shot.size);
        let (pixels, own_pixels) = (size.as_dvec2(), self.size.unwrap_or(size).as_dvec2());
        let intrinsics = match self.lens {
            KnownLens::Calibrated(intrinsics) => intrinsics,
            KnownLens::Angle(angle) => {
                let focal = DVec2::splat(own_pixels.x / 2.0 / libm::tan(angle / 2.0));
                Intrinsics { is_perspective: true, focal, center: own_pixels / 2.0 }
            }
        };
        let pose = &self.world_from_camera;
        let eye = (pose.w_axis.truncate() - loaded.origin).as_vec3();
        // A target as far off as the numbers around it are large keeps the direction's precision.
        let reach = if bounds.is_empty() { 0.0 } else { bounds.radius() } + eye.length();
        let sight = pose.z_axis.truncate().normalize().as_vec3() * if reach > 0.0 { reach } else { 1.0 };
        let camera = Camera {
            eye,
            target: eye + sight,
            up: -pose.y_axis.truncate().normalize().as_vec3(),
            projection: intrinsics.enlarged(pixels / own_pixels).projection(size),
            ..loaded.shot.camera
        };
        Shot { camera, size, ..loaded.shot }
    }
}
