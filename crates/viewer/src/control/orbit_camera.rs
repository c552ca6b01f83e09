//! The orbit camera: it turns about a target, and keeps the horizon level.
//!
//! Angles and a distance are kept, and the eye is worked out from them, so nothing drifts however long it is moved.

use rastile::{
    Camera, Framing, Projection,
    glam::{Mat3, UVec2, Vec2, Vec3},
};

/// A drag over the window's height turns by this many degrees.
const DRAG_ANGLE: f32 = 180.0;
/// One notch of the wheel divides the distance by this.
const ZOOM_PER_NOTCH: f32 = 1.15;
/// The least and the greatest distance, in the scene's radii. Any nearer, and rounding would shake the picture.
const DISTANCE_RANGE: [f32; 2] = [1e-4, 1e3];
/// The narrowest lens for a walk, in degrees.
const WALK_FOV: f32 = 60.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct OrbitCamera {
    /// The camera as it was given, with its own lens and clip planes, until it is first moved.
    given: Option<Camera>,
    target: Vec3,
    /// Its azimuth, elevation and `up` give the direction from the target to the eye.
    direction: Framing,
    distance: f32,
    /// In degrees. An orthographic view shows as much at the target as this lens would.
    fov: f32,
    is_orthographic: bool,
    scene_radius: f32,
}

impl OrbitCamera {
    /// Starts from a camera that makes pictures of `size` pixels.
    pub(crate) fn new(camera: Camera, size: UVec2, up: Vec3, scene_radius: f32) -> Self {
        /// A camera whose right side rises by less than this is level.
        const LEAST_ROLL: f32 = 1e-4;
        let up = up.normalize_or(Vec3::Y);
        let sight = (camera.eye - camera.target).as_dvec3();
        let backward = sight.normalize_or_zero().as_vec3();
        let distance = sight.length() as f32;
        // At a pole the line of sight has no azimuth, but the camera's right side still has one.
        let right = camera.up.cross(backward).normalize_or_zero();
        let front = right.cross(up).normalize_or(up.any_orthonormal_vector());
        let elevation = backward.dot(up).atan2(backward.dot(front)).to_degrees().clamp(-90.0, 90.0);
        let lens = camera.projection.intrinsics(size);
        let height = size.y as f32 / lens.focal.y as f32 * if lens.is_perspective { distance } else { 1.0 };
        let is_orthographic = !lens.is_perspective;
        let fov = match camera.projection {
            Projection::Perspective { fov } => fov,
            _ if is_orthographic => Framing::default().fov.unwrap_or(WALK_FOV),
            _ => 2.0 * (height / 2.0).atan2(distance).to_degrees(),
        };
        let orbit = Self {
            given: None,
            target: camera.target,
            direction: Framing { elevation, ..Framing::looking_from(front, up) },
            distance: if is_orthographic { height / height_per_distance(fov) } else { distance },
            fov,
            is_orthographic,
            scene_radius,
        };
        let needs_other_up = camera.up.normalize_or_zero() != up && right.dot(up).abs() < LEAST_ROLL;
        Self {
            given: Some(Camera { up: if needs_other_up { orbit.camera_up() } else { camera.up }, ..camera }),
            ..orbit
        }
    }

    /// The camera. Once it has moved, its clip planes are fitted to the scene, so they never cut it.
    pub(crate) fn camera(&self) -> Camera {
        self.given.unwrap_or_else(|| {
            let looking = Camera::look_at(self.target + self.backward() * self.distance, self.target);
            let camera =
                Camera { up: self.camera_up(), projection: Projection::Perspective { fov: self.fov }, ..looking };
            if self.is_orthographic { camera.orthographic() } else { camera }
        })
    }

    /// No camera can look along its own `up`, so at the poles `up` leans. It leans only slightly, because a printed
    /// scene file takes the ground's direction from it.
    fn camera_up(&self) -> Vec3 {
        const LEAN: f32 = 1e-3;
        /// In degrees from a pole.
        const POLAR_CAP: f32 = 0.57;
        let Framing { up, elevation, .. } = self.direction;
        if elevation.abs() > 90.0 - POLAR_CAP { up - self.level_axes().z_axis * LEAN.copysign(elevation) } else { up }
    }

    /// The unit vector from the target to the eye. At a pole it is exactly vertical.
    fn backward(&self) -> Vec3 {
        let Framing { up, elevation, .. } = self.direction;
        if elevation.abs() == 90.0 { up * elevation.signum() } else { self.direction.to_eye() }
    }

    /// The height of what is seen at the target.
    fn height(&self) -> f32 {
        self.distance * height_per_distance(self.fov)
    }

    /// Its columns point to the right, up, and along the ground towards the eye.
    pub(crate) fn level_axes(&self) -> Mat3 {
        let front = Framing { elevation: 0.0, ..self.direction }.to_eye();
        Mat3::from_cols(self.direction.up.cross(front), self.direction.up, front)
    }

    /// See [`Framing::azimuth`].
    pub(crate) fn azimuth(&self) -> f32 {
        self.direction.azimuth
    }

    /// The lens, as [`Framing::fov`] has it.
    pub(crate) fn fov(&self) -> Option<f32> {
        (!self.is_orthographic).then_some(self.fov)
    }

    /// The degrees of azimuth and elevation by which the scene follows a drag.
    pub(crate) fn drag_angles(pixels: Vec2, size: UVec2) -> Vec2 {
        Vec2::new(-pixels.x, pixels.y) * DRAG_ANGLE / size.y as f32
    }

    /// Adds to the azimuth and the elevation, which stops at the poles.
    pub(crate) fn turn(&mut self, degrees: Vec2) {
        self.direction.azimuth = (self.direction.azimuth + degrees.x) % 360.0;
        self.direction.elevation = (self.direction.elevation + degrees.y).clamp(-90.0, 90.0);
        self.given = None;
    }

    /// Turns as [`turn`](Self::turn) does, but about the eye.
    pub(crate) fn look_around(&mut self, degrees: Vec2) {
        let before = self.backward();
        self.turn(degrees);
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

    /// Moves towards the target, and never passes it.
    pub(crate) fn zoom(&mut self, notches: f32) {
        let [least, greatest] =
            DISTANCE_RANGE.map(|radii| radii * self.scene_radius.max(self.target.abs().max_element()));
        let distance = self.distance / ZOOM_PER_NOTCH.powf(notches);
        self.distance = distance.clamp(least.min(self.distance), greatest.max(self.distance));
        self.given = None;
    }

    /// [Zooms](Self::zoom) so that what lies under a pixel, at the target's distance, stays there.
    pub(crate) fn zoom_towards(&mut self, notches: f32, pixel: Vec2, size: UVec2) {
        let from_middle = pixel - size.as_vec2() / 2.0;
        self.pan(-from_middle, size);
        self.zoom(notches);
        self.pan(from_middle, size);
    }

    /// Keeps its direction, and stands where a ball fits the picture.
    pub(crate) fn fit_ball(&mut self, center: Vec3, radius: f32, size: UVec2) {
        let camera = Framing { fov: self.fov(), ..self.direction }.camera_around(center, radius, size);
        let fitted = Self::new(camera, size, self.direction.up, self.scene_radius);
        *self = Self { given: None, direction: self.direction, ..fitted };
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

    /// Takes a perspective lens that is wide enough for a room, and moves closer so that the target looks as large.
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

#[cfg(test)]
mod tests {
    use rastile::{
        Bounds,
        glam::{uvec2, vec2, vec3},
    };

    use super::*;

    const SIZE: UVec2 = uvec2(800, 600);
    const CUBE: Bounds = Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE };
    const POINT: Vec3 = vec3(0.5, -0.25, 0.0);

    fn orbit_of(camera: Camera) -> OrbitCamera {
        OrbitCamera::new(camera, SIZE, Vec3::Y, CUBE.radius())
    }

    fn orbit() -> OrbitCamera {
        orbit_of(Camera { near: Some(3.0), ..Camera::look_at(vec3(0.0, 0.0, 5.0), Vec3::ZERO) })
    }

    fn pixel_of(orbit: &OrbitCamera, point: Vec3) -> Vec2 {
        orbit.camera().view(SIZE, CUBE).unwrap().pixel_of(point).unwrap()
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
            let mut orbit = orbit_of(camera);
            assert_eq!(orbit.camera(), camera);
            let before = pixel_of(&orbit, POINT);
            orbit.turn(Vec2::ZERO);
            assert!(pixel_of(&orbit, POINT).distance(before) < 0.01, "{projection:?}");
        }
    }

    #[test]
    fn the_near_side_follows_a_drag() {
        let mut orbit = orbit();
        orbit.turn(OrbitCamera::drag_angles(vec2(30.0, 30.0), SIZE));
        assert!(pixel_of(&orbit, Vec3::Z).cmpgt(SIZE.as_vec2() / 2.0).all());
        assert!((orbit.camera().eye.length() - 5.0).abs() < 1e-5);
    }

    #[test]
    fn an_orbit_stops_exactly_at_the_pole_and_comes_back() {
        let mut orbit = orbit();
        orbit.turn(vec2(0.0, 600.0));
        assert_eq!(orbit.camera().eye, vec3(0.0, 5.0, 0.0));
        assert!(pixel_of(&orbit, Vec3::Z).y > 400.0);
        orbit = orbit_of(orbit.camera());
        orbit.turn(vec2(0.0, -90.0));
        assert!(orbit.camera().eye.abs_diff_eq(vec3(0.0, 0.0, 5.0), 1e-4));
    }

    #[test]
    fn a_pan_keeps_the_scene_under_the_pointer_and_the_lens_key_keeps_its_size() {
        let mut orbit = orbit();
        let expected = pixel_of(&orbit, POINT) + vec2(40.0, -25.0);
        orbit.pan(vec2(40.0, -25.0), SIZE);
        assert!(pixel_of(&orbit, POINT).distance(expected) < 0.01);
        orbit.toggle_orthographic();
        assert!(pixel_of(&orbit, POINT).distance(expected) < 0.01 && !orbit.camera().projection.is_perspective());
    }

    #[test]
    fn no_zoom_puts_the_near_plane_through_a_surface() {
        let mut orbit = orbit();
        orbit.center_on(vec3(0.5, 0.5, 1.0));
        for notches in [[5.0; 40], [-5.0; 40]].concat().into_iter().chain([f32::MAX, f32::MIN]) {
            orbit.zoom(notches);
            let view = orbit.camera().view(SIZE, CUBE).unwrap();
            assert!(view.lens.near * view.unit < orbit.camera().eye.z - 1.0, "{orbit:?}");
        }
    }

    #[test]
    fn a_zoom_keeps_what_is_under_the_pointer() {
        let mut orbit = orbit();
        let pointer = pixel_of(&orbit, POINT);
        orbit.zoom_towards(4.0, pointer, SIZE);
        assert!(pixel_of(&orbit, POINT).distance(pointer) < 0.01 && orbit.camera().eye.z < 3.0);
    }

    #[test]
    fn centring_slides_sideways() {
        let mut orbit = orbit();
        orbit.center_on(Vec3::ONE);
        assert!(orbit.camera().eye.abs_diff_eq(vec3(1.0, 1.0, 5.0), 1e-5));
        assert!(pixel_of(&orbit, Vec3::ONE).distance(SIZE.as_vec2() / 2.0) < 0.01);
    }

    #[test]
    fn looking_around_keeps_the_eye() {
        let mut orbit = orbit();
        orbit.look_around(vec2(57.0, 23.0));
        assert!(orbit.camera().eye.abs_diff_eq(vec3(0.0, 0.0, 5.0), 1e-5) && orbit.camera().target.length() > 1.0);
    }
}
