//! Cameras around a scene: on a circle, on a sphere, and at its sides.
//!
//! A camera that a file has placed keeps its target, its distance and its lens. One that frames the scene backs away
//! until the scene fits in every frame, so the model neither pulses nor leaves the picture. A distance that is asked for
//! wins over both.

use glam::{Affine3A, Quat, UVec2, Vec3};
use rastile_scene::{Camera, Framing, Material, Model, Object, Projection, Scene, Shot, shapes};

use crate::{
    CameraOverrides, RandomViews,
    scene_file::{CameraTable, LoadedScene, rescale},
};

/// The cells of a contact sheet, each with its caption, azimuth and elevation. The first is the scene's own view.
pub(crate) const SIDES: [(&str, Option<[f32; 2]>); 8] = [
    ("three-quarter", None),
    ("front", Some([0.0, 0.0])),
    ("right", Some([90.0, 0.0])),
    ("top", Some([0.0, 90.0])),
    ("back", Some([180.0, 0.0])),
    ("left", Some([270.0, 0.0])),
    ("bottom", Some([0.0, -90.0])),
    ("from below", Some([215.0, -30.0])),
];

const FULL_TURN: f64 = 360.0;

/// Cameras spread evenly over a sphere around the scene, as data sets want them.
///
/// An overridden [`azimuth`](CameraOverrides::azimuth) turns them all, and an overridden
/// [`elevation`](CameraOverrides::elevation) puts them on one circle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Views {
    /// How many there are.
    pub count: u32,
    /// Each seed gives other directions, and always the same ones.
    pub seed: u64,
    /// Keeps the cameras above the horizon.
    pub hemisphere: bool,
}

impl Views {
    /// So many cameras over the whole sphere.
    pub fn new(count: u32) -> Self {
        Self { count, ..Self::default() }
    }

    /// How far the seed shifts the cameras in height and around the axis, as shares of one step and of a turn.
    fn shifts(&self) -> [f64; 2] {
        /// The fractions of √2 and √3, in 64 bits. Their multiples never repeat.
        const STEPS: [u64; 2] = [0x6a09_e667_f3bc_c909, 0xbb67_ae85_84ca_a73b];
        STEPS.map(|step| self.seed.wrapping_mul(step) as f64 / u64::MAX as f64)
    }

    /// The azimuth and the elevation of a point of a Fibonacci lattice: equal steps in height cut equal areas, and each
    /// point is the golden angle from the last.
    pub(crate) fn on_sphere(&self, index: u32) -> [f32; 2] {
        const GOLDEN_SHARE_OF_TURN: f64 = 0.381_966_011_250_105;
        let [lift, twist] = self.shifts();
        let descent = (f64::from(index) + (lift + 0.5).fract()) / f64::from(self.count);
        let height = 1.0 - descent * if self.hemisphere { 1.0 } else { 2.0 };
        let azimuth = FULL_TURN * (twist + f64::from(index) * GOLDEN_SHARE_OF_TURN).fract();
        [azimuth as f32, libm::asin(height).to_degrees() as f32]
    }

    fn on_circle(&self, index: u32, elevation: f32) -> [f32; 2] {
        let [_, twist] = self.shifts();
        [(FULL_TURN * (twist + f64::from(index) / f64::from(self.count)).fract()) as f32, elevation]
    }
}

/// Places cameras around one scene.
pub(crate) struct Orbits {
    /// The objects without the ground, or their box if they are very many.
    scene: Scene,
    framing: Framing,
    /// Whether the scene's own camera frames it, or was placed.
    is_framed: bool,
    overrides: CameraOverrides,
    shot: Shot,
}

impl Orbits {
    pub(crate) fn around(loaded: &LoadedScene) -> Self {
        /// Each object is measured from hundreds of directions.
        const MOST_OBJECTS: usize = 1024;
        let LoadedScene { file, shot, bounds, .. } = loaded;
        let mut scene = Scene::default();
        if loaded.own_objects().len() <= MOST_OBJECTS {
            scene = loaded.subject();
        } else {
            scene.add(Model::new(shapes::cube(), Material::default())).transform =
                Affine3A::from_scale_rotation_translation(bounds.half_size(), Quat::IDENTITY, bounds.center());
        }
        let mut framing = file.camera.framing(loaded.up);
        // A placed camera, or a model's own, has other ways to be orthographic.
        framing.fov = framing.fov.filter(|_| shot.camera.projection.is_perspective());
        Self { scene, framing, is_framed: file.camera.frames_scene(), overrides: file.overrides.camera, shot: *shot }
    }

    /// For a scene that comes from no file, and a table that frames it.
    pub(crate) fn framing(scene: Scene, table: &CameraTable, up: Vec3, size: UVec2) -> Self {
        let framing = table.framing(up);
        let camera = Camera { near: table.near, far: table.far, ..framing.camera(&scene, size) };
        let overrides =
            CameraOverrides { azimuth: table.azimuth, elevation: table.elevation, ..CameraOverrides::default() };
        Self { scene, framing, is_framed: true, overrides, shot: Shot::new(camera, size.x, size.y) }
    }

    pub(crate) fn own_camera(&self) -> Camera {
        self.shot.camera
    }

    pub(crate) fn sides(&self) -> Vec<Camera> {
        let from = |[azimuth, elevation]: [f32; 2]| Framing { azimuth, elevation, ..self.framing };
        let center = self.scene.bounds().center_or_zero();
        let framed = |angles| self.overrides.at_distance(from(angles).camera(&self.scene, self.shot.size), center);
        SIDES.iter().map(|(_, angles)| angles.map_or(self.shot.camera, framed)).collect()
    }

    pub(crate) fn turntable(&self, count: u32) -> Vec<Camera> {
        /// The camera is fitted to the scene at this many angles. Between them it reaches out by under 1% more.
        const FITTED_ANGLES: u32 = 24;
        let pivot = self.pivot();
        let turn = |step: u32, steps: u32| {
            let angle = (FULL_TURN * f64::from(step) / f64::from(steps)).to_radians() as f32;
            let about_origin = Affine3A::from_axis_angle(self.framing.up.normalize_or(Vec3::Y), angle);
            Affine3A::from_translation(pivot) * about_origin * Affine3A::from_translation(-pivot)
        };
        let mut first = self.shot.camera;
        if self.is_framed {
            let mut swept = Scene::default();
            for turn in (0..FITTED_ANGLES).map(|step| turn(step, FITTED_ANGLES)) {
                let turned = |object: &Object| Object { transform: turn * object.transform, ..object.clone() };
                swept.objects.extend(self.scene.objects.iter().map(turned));
            }
            first = Camera { near: first.near, far: first.far, ..self.framing.camera(&swept, self.shot.size) };
            first = self.overrides.at_distance(first, pivot);
        }
        (0..count).map(|step| if step == 0 { first } else { first.moved(turn(step, count)) }).collect()
    }

    pub(crate) fn views(&self, views: &Views) -> Vec<Camera> {
        let Camera { eye, target, projection, near, far, .. } = self.shot.camera;
        let ball = self.is_framed.then(|| self.ball());
        let camera = |framing: Framing| match ball {
            Some((center, radius)) => {
                self.overrides.at_distance(framing.camera_around(center, radius, self.shot.size), center)
            }
            None => framing.camera_at(target, eye.distance(target), projection),
        };
        self.directions(*views).map(|framing| Camera { near, far, ..camera(framing) }).collect()
    }

    pub(crate) fn random_views(&self, views: &RandomViews) -> Vec<Camera> {
        let own = self.shot.camera;
        let ball = self.is_framed.then(|| self.ball());
        let camera = |frame| {
            let (framing, factor) = views.framing(frame, self.framing);
            let lens = framing.fov.filter(|_| views.fov.is_some()).map(|fov| Projection::Perspective { fov });
            let fitted = ball.map_or(own, |(center, radius)| framing.camera_around(center, radius, self.shot.size));
            // Parallel rays show more only if their view is enlarged.
            let projection = rescale::projection(lens.unwrap_or(fitted.projection), factor);
            let camera = framing.camera_at(fitted.target, factor * fitted.eye.distance(fitted.target), projection);
            Camera { near: own.near, far: own.far, ..camera }
        };
        (0..views.count).map(camera).collect()
    }

    /// The direction of each view.
    pub(crate) fn directions(&self, views: Views) -> impl Iterator<Item = Framing> {
        let CameraOverrides { azimuth: turn, elevation: circle, .. } = self.overrides;
        (0..views.count).map(move |index| {
            let [azimuth, elevation] = circle.map_or(views.on_sphere(index), |circle| views.on_circle(index, circle));
            Framing { azimuth: azimuth + turn.unwrap_or(0.0), elevation, ..self.framing }
        })
    }

    fn pivot(&self) -> Vec3 {
        if self.is_framed { self.scene.bounds().center_or_zero() } else { self.shot.camera.target }
    }

    /// The centre and the radius of the ball around the scene.
    pub(crate) fn ball(&self) -> (Vec3, f32) {
        /// One of this many directions is within 10° of any vertex, so the radius is short by under 2%.
        const PROBES: usize = 256;
        let probe = |index| {
            let [azimuth, elevation] = Views::new(PROBES as u32).on_sphere(index as u32);
            Framing { azimuth, elevation, ..self.framing }.to_eye()
        };
        let center = self.scene.bounds().center_or_zero();
        let reach = self.scene.support::<PROBES>(center, std::array::from_fn(probe));
        (center, reach.into_iter().reduce(f32::max).filter(|&radius| radius > 0.0).unwrap_or(1.0))
    }
}

impl LoadedScene {
    /// The centre and the radius of a ball around the objects, without the ground and without strays.
    pub fn ball(&self) -> (Vec3, f32) {
        Orbits::around(self).ball()
    }
}
