//! The camera on its rig: a turntable about a target, which keeps the horizon level.
//!
//! Angles and a distance are kept, and the eye is worked out from them, so nothing drifts however long it is moved.

use std::f32::consts::{FRAC_PI_2, PI};

use rastile::{
    Bounds, Camera, Framing, Projection,
    glam::{Mat3, Quat, UVec2, Vec2, Vec3},
};

/// A drag over the window's height turns by this many radians.
const DRAG_ANGLE: f32 = PI;
/// One notch of the wheel divides the distance by this.
const ZOOM_PER_NOTCH: f32 = 1.15;
/// The least and the greatest distance, in the scene's radii. Any nearer, and rounding would shake the picture.
const DISTANCE_RANGE: [f32; 2] = [1e-4, 1e3];
/// The narrowest lens for a walk, in degrees.
const WALK_FOV: f32 = 60.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rig {
    /// The camera as it was given, with its own lens and clip planes, until it is first moved.
    given: Option<Camera>,
    target: Vec3,
    up: Vec3,
    /// The level unit vector from the target towards the eye.
    front: Vec3,
    /// Radians above the horizon.
    elevation: f32,
    distance: f32,
    /// In degrees. An orthographic view shows as much at the target as this lens would.
    fov: f32,
    is_orthographic: bool,
    scene_radius: f32,
}

impl Rig {
    /// Takes hold of a camera that makes pictures of `size` pixels.
    pub(crate) fn new(camera: Camera, size: UVec2, up: Vec3, scene_radius: f32) -> Self {
        /// A camera whose right side rises by less than this is level.
        const LEAST_ROLL: f32 = 1e-4;
        let (up, sight) = (up.normalize_or(Vec3::Y), (camera.eye - camera.target).as_dvec3());
        let (backward, distance) = (sight.normalize_or_zero().as_vec3(), sight.length() as f32);
        let right = camera.up.cross(backward).normalize_or_zero();
        let front = right.cross(up).normalize_or(up.any_orthonormal_vector());
        let height = height_at(&camera, size, distance);
        let is_orthographic = !camera.projection.is_perspective();
        let fov = match camera.projection {
            Projection::Perspective { fov } => fov,
            _ if is_orthographic => Framing::default().fov.unwrap_or(WALK_FOV),
            _ => 2.0 * (height / 2.0).atan2(distance).to_degrees(),
        };
        let rig = Self {
            given: None,
            target: camera.target,
            up,
            front,
            elevation: backward.dot(up).atan2(backward.dot(front)).clamp(-FRAC_PI_2, FRAC_PI_2),
            distance: if is_orthographic { height / height_per_distance(fov) } else { distance },
            fov,
            is_orthographic,
            scene_radius,
        };
        let needs_other_up = camera.up.normalize_or_zero() != up && right.dot(up).abs() < LEAST_ROLL;
        Self { given: Some(Camera { up: if needs_other_up { rig.camera_up() } else { camera.up }, ..camera }), ..rig }
    }

    /// The camera. Once it has moved, its clip planes are fitted to the scene, so they never cut it.
    pub(crate) fn camera(&self) -> Camera {
        self.given.unwrap_or_else(|| Camera {
            up: self.camera_up(),
            projection: match self.is_orthographic {
                true => Projection::Orthographic { height: self.height() },
                false => Projection::Perspective { fov: self.fov },
            },
            ..Camera::look_at(self.target + self.backward() * self.distance, self.target)
        })
    }

    /// A scene file's `up` also sets the ground. So at the poles, where it cannot be the world's, it only leans.
    fn camera_up(&self) -> Vec3 {
        const LEAN: f32 = 1e-3;
        const POLAR_CAP: f32 = 0.01;
        let is_at_pole = self.elevation.abs() > FRAC_PI_2 - POLAR_CAP;
        if is_at_pole { self.up - self.front * LEAN.copysign(self.elevation) } else { self.up }
    }

    fn backward(&self) -> Vec3 {
        self.front * (FRAC_PI_2 - self.elevation.abs()).sin() + self.up * self.elevation.sin()
    }

    /// The height of what is seen at the target.
    fn height(&self) -> f32 {
        self.distance * height_per_distance(self.fov)
    }

    /// Its columns point to the right, up, and along the ground towards the eye.
    pub(crate) fn level_axes(&self) -> Mat3 {
        Mat3::from_cols(self.up.cross(self.front), self.up, self.front)
    }

    /// The degrees by which this rig stands counter-clockwise of `other`.
    pub(crate) fn azimuth_from(&self, other: &Self) -> f32 {
        let front = other.level_axes().transpose() * self.front;
        if self.front == other.front { 0.0 } else { front.x.atan2(front.z).to_degrees() }
    }

    /// The lens, as [`Framing::fov`] has it.
    pub(crate) fn fov(&self) -> Option<f32> {
        (!self.is_orthographic).then_some(self.fov)
    }

    /// The radians of azimuth and elevation by which the scene follows a drag.
    pub(crate) fn drag_angles(pixels: Vec2, size: UVec2) -> Vec2 {
        Vec2::new(-pixels.x, pixels.y) * DRAG_ANGLE / size.y as f32
    }

    /// Adds to the azimuth and the elevation, which stops at the poles.
    pub(crate) fn orbit(&mut self, radians: Vec2) {
        let front = Quat::from_axis_angle(self.up, radians.x) * self.front;
        self.front = front.reject_from_normalized(self.up).normalize();
        self.elevation = (self.elevation + radians.y).clamp(-FRAC_PI_2, FRAC_PI_2);
        self.given = None;
    }

    /// The same turn about the eye.
    pub(crate) fn look_around(&mut self, radians: Vec2) {
        let before = self.backward();
        self.orbit(radians);
        self.shift((before - self.backward()) * self.distance);
    }

    /// Moves the eye and the target together.
    pub(crate) fn shift(&mut self, offset: Vec3) {
        self.target += offset;
        self.given = None;
    }

    /// Moves sideways, so that what lies at the target's distance stays under the pointer.
    pub(crate) fn pan(&mut self, pixels: Vec2, size: UVec2) {
        let right = self.level_axes().x_axis;
        self.shift((self.backward().cross(right) * pixels.y - right * pixels.x) * (self.height() / size.y as f32));
    }

    /// Nears the target, and never passes it.
    pub(crate) fn zoom(&mut self, notches: f32) {
        let [least, greatest] =
            DISTANCE_RANGE.map(|radii| radii * self.scene_radius.max(self.target.abs().max_element()));
        let distance = self.distance / ZOOM_PER_NOTCH.powf(notches);
        self.distance = distance.clamp(least.min(self.distance), greatest.max(self.distance));
        self.given = None;
    }

    /// Slides sideways until `point` is in the middle, and makes it the target.
    pub(crate) fn center_on(&mut self, point: Vec3) {
        if !self.is_orthographic {
            let depth = self.distance + (self.target - point).dot(self.backward());
            self.distance = depth.max(DISTANCE_RANGE[0] * self.scene_radius);
        }
        self.target = point;
        self.given = None;
    }

    pub(crate) fn toggle_orthographic(&mut self) {
        self.is_orthographic = !self.is_orthographic;
        self.given = None;
    }

    /// Takes a perspective lens that is wide enough for a room, and steps up so that the target looks as large.
    pub(crate) fn widen(&mut self) {
        let fov = self.fov.max(WALK_FOV);
        let distance = self.height() / height_per_distance(fov);
        *self = Self { fov, distance, is_orthographic: false, given: None, ..*self };
    }

    /// Keeps the view in a scene that has a new size, and whose every point has moved by `offset`.
    pub(crate) fn follow_scene(&mut self, offset: Vec3, scene_radius: f32) {
        self.target += offset;
        self.scene_radius = scene_radius;
        self.given = self.given.map(|camera| Camera { eye: camera.eye + offset, target: self.target, ..camera });
    }
}

fn height_per_distance(fov: f32) -> f32 {
    2.0 * (fov.to_radians() / 2.0).tan()
}

/// The height of what any lens shows at `distance`.
fn height_at(camera: &Camera, size: UVec2, distance: f32) -> f32 {
    camera.view(size, Bounds::EMPTY).map_or(distance, |view| {
        size.y as f32 / view.lens.focal.y * if view.lens.perspective { distance } else { view.unit }
    })
}

#[cfg(test)]
mod tests {
    use rastile::glam::{uvec2, vec2, vec3};

    use super::*;

    const SIZE: UVec2 = uvec2(800, 600);
    const CUBE: Bounds = Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE };
    const POINT: Vec3 = vec3(0.5, -0.25, 0.0);

    fn rig_of(camera: Camera) -> Rig {
        Rig::new(camera, SIZE, Vec3::Y, CUBE.radius())
    }

    fn rig() -> Rig {
        rig_of(Camera { near: Some(3.0), ..Camera::look_at(vec3(0.0, 0.0, 5.0), Vec3::ZERO) })
    }

    fn pixel_of(rig: &Rig, point: Vec3) -> Vec2 {
        let view = rig.camera().view(SIZE, CUBE).unwrap();
        view.clip_from_view().project_point3(view.view_point(point)).truncate()
    }

    #[test]
    fn taking_hold_of_any_lens_does_not_jolt_the_picture() {
        let lenses = [
            Projection::Perspective { fov: 70.0 },
            Projection::Orthographic { height: 3.0 },
            Projection::OrthographicSides { sides: [-4.0, 4.0, -3.0, 3.0] },
            Projection::Frustum { sides: [-0.4, 0.4, -0.3, 0.3], distance: 1.0 },
            Projection::Intrinsics { focal: Vec2::splat(500.0), principal_point: vec2(399.5, 299.5) },
        ];
        for projection in lenses {
            let camera = Camera { projection, ..Camera::look_at(vec3(3.0, 2.0, 4.0), Vec3::ZERO) };
            let mut rig = rig_of(camera);
            assert_eq!(rig.camera(), camera);
            let before = pixel_of(&rig, POINT);
            rig.orbit(Vec2::ZERO);
            assert!(pixel_of(&rig, POINT).distance(before) < 0.01, "{projection:?}");
        }
    }

    #[test]
    fn the_near_side_follows_a_drag() {
        let mut rig = rig();
        rig.orbit(Rig::drag_angles(vec2(30.0, 30.0), SIZE));
        assert!(pixel_of(&rig, Vec3::Z).cmpgt(SIZE.as_vec2() / 2.0).all());
        assert!((rig.camera().eye.length() - 5.0).abs() < 1e-5);
    }

    #[test]
    fn an_orbit_stops_exactly_at_the_pole_and_comes_back() {
        let mut rig = rig();
        rig.orbit(vec2(0.0, 10.0));
        assert_eq!(rig.camera().eye, vec3(0.0, 5.0, 0.0));
        assert!(pixel_of(&rig, Vec3::Z).y > 400.0);
        rig = rig_of(rig.camera());
        rig.orbit(vec2(0.0, -FRAC_PI_2));
        assert!(rig.camera().eye.abs_diff_eq(vec3(0.0, 0.0, 5.0), 1e-4));
    }

    #[test]
    fn a_pan_keeps_the_scene_under_the_pointer_and_the_lens_key_keeps_its_size() {
        let mut rig = rig();
        let expected = pixel_of(&rig, POINT) + vec2(40.0, -25.0);
        rig.pan(vec2(40.0, -25.0), SIZE);
        assert!(pixel_of(&rig, POINT).distance(expected) < 0.01);
        rig.toggle_orthographic();
        assert!(pixel_of(&rig, POINT).distance(expected) < 0.01 && !rig.camera().projection.is_perspective());
    }

    #[test]
    fn no_zoom_puts_the_near_plane_through_a_surface() {
        let mut rig = rig();
        rig.center_on(vec3(0.5, 0.5, 1.0));
        for notches in [[5.0; 40], [-5.0; 40]].concat().into_iter().chain([f32::MAX, f32::MIN]) {
            rig.zoom(notches);
            let view = rig.camera().view(SIZE, CUBE).unwrap();
            assert!(view.lens.near * view.unit < rig.camera().eye.z - 1.0, "{rig:?}");
        }
    }

    #[test]
    fn centring_slides_sideways() {
        let mut rig = rig();
        rig.center_on(Vec3::ONE);
        assert!(rig.camera().eye.abs_diff_eq(vec3(1.0, 1.0, 5.0), 1e-5));
        assert!(pixel_of(&rig, Vec3::ONE).distance(SIZE.as_vec2() / 2.0) < 0.01);
    }

    #[test]
    fn looking_around_keeps_the_eye() {
        let mut rig = rig();
        rig.look_around(vec2(1.0, 0.4));
        assert!(rig.camera().eye.abs_diff_eq(vec3(0.0, 0.0, 5.0), 1e-5) && rig.camera().target.length() > 1.0);
    }
}
