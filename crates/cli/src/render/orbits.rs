//! Cameras around a scene: on a circle, on a sphere, and at its sides.
//!
//! A camera that a file has placed keeps its target, its distance and its lens. One that frames the scene backs away
//! until the scene fits in every frame, so the model neither pulses nor leaves the picture.

use rastile::{
    Camera, Framing, Material, Model, Object, Scene,
    formats::{LoadedScene, SceneFile},
    glam::{Affine3A, Quat, UVec2, Vec3},
    shapes,
};

/// The cells of a contact sheet, each with its azimuth and elevation, if not the scene's own.
pub(super) const SIDES: [(&str, Option<[f32; 2]>); 6] = [
    ("three-quarter", None),
    ("front", Some([0.0, 0.0])),
    ("right", Some([90.0, 0.0])),
    ("top", Some([0.0, 90.0])),
    ("back", Some([180.0, 0.0])),
    ("left", Some([270.0, 0.0])),
];

const FULL_TURN: f64 = 360.0;

/// Directions that cover a sphere, or its upper half, evenly.
pub(super) struct Sphere {
    pub(super) count: u32,
    pub(super) seed: u64,
    pub(super) is_upper_half: bool,
}

impl Sphere {
    /// A Fibonacci lattice: equal steps in height cut equal areas, and each point is the golden angle from the last.
    /// The seed shifts the lattice along both.
    fn framing(&self, index: u32, base: Framing) -> Framing {
        const GOLDEN_SHARE_OF_TURN: f64 = 0.381_966_011_250_105;
        /// The fractions of √2 and √3, in 64 bits. Their multiples never repeat.
        const STEPS: [u64; 2] = [0x6a09_e667_f3bc_c909, 0xbb67_ae85_84ca_a73b];
        let [lift, twist] = STEPS.map(|step| self.seed.wrapping_mul(step) as f64 / u64::MAX as f64);
        let descent = (f64::from(index) + (lift + 0.5).fract()) / f64::from(self.count);
        let height = 1.0 - descent * if self.is_upper_half { 1.0 } else { 2.0 };
        let azimuth = FULL_TURN * (twist + f64::from(index) * GOLDEN_SHARE_OF_TURN).fract();
        Framing { azimuth: azimuth as f32, elevation: libm::asin(height).to_degrees() as f32, ..base }
    }
}

/// What cameras are placed around.
pub(super) struct Set {
    /// The objects without the ground, or their box if they are very many.
    scene: Scene,
    framing: Framing,
    is_framed: bool,
    camera: Camera,
    size: UVec2,
}

impl Set {
    pub(super) fn new(file: &SceneFile, loaded: &LoadedScene) -> Self {
        /// Each object is measured from hundreds of directions.
        const MOST_OBJECTS: usize = 1024;
        let mut scene = Scene::default();
        let objects = loaded.own_objects();
        if objects.len() <= MOST_OBJECTS {
            scene.objects = objects.to_vec();
        } else {
            let bounds: rastile::Bounds = objects.iter().map(Object::bounds).collect();
            scene.add(Model::new(shapes::cube(), Material::default())).transform =
                Affine3A::from_scale_rotation_translation(bounds.half_size(), Quat::IDENTITY, bounds.center());
        }
        let (mut framing, camera) = (file.camera.framing(loaded.up), loaded.shot.camera);
        // A placed camera, or a model's own, has other ways to be orthographic.
        framing.fov = framing.fov.filter(|_| camera.projection.is_perspective());
        Self { scene, framing, is_framed: file.camera.frames_scene(), camera, size: loaded.shot.size }
    }

    pub(super) fn sides(&self) -> Vec<Camera> {
        let from = |[azimuth, elevation]: [f32; 2]| Framing { azimuth, elevation, ..self.framing };
        let framed = |angles| from(angles).camera(&self.scene, self.size);
        SIDES.iter().map(|(_, angles)| angles.map_or(self.camera, framed)).collect()
    }

    pub(super) fn turntable(&self, count: u32) -> Vec<Camera> {
        /// Between this many angles, the scene reaches out by less than a hundredth more.
        const FITTED_ANGLES: u32 = 24;
        let pivot = if self.is_framed { self.center() } else { self.camera.target };
        let turn = |step: u32, steps: u32| {
            let angle = (FULL_TURN * f64::from(step) / f64::from(steps)).to_radians() as f32;
            let about_origin = Affine3A::from_axis_angle(self.framing.up.normalize_or(Vec3::Y), angle);
            Affine3A::from_translation(pivot) * about_origin * Affine3A::from_translation(-pivot)
        };
        let first = if self.is_framed {
            let turned = |turn: Affine3A| {
                self.scene
                    .objects
                    .iter()
                    .map(move |object| Object { transform: turn * object.transform, ..object.clone() })
            };
            let objects = (0..FITTED_ANGLES).map(|step| turn(step, FITTED_ANGLES)).flat_map(turned).collect();
            let Camera { near, far, .. } = self.camera;
            Camera { near, far, ..self.framing.camera(&Scene { objects, ..Scene::default() }, self.size) }
        } else {
            self.camera
        };
        let moved = |turn: Affine3A| Camera {
            eye: turn.transform_point3(first.eye),
            target: turn.transform_point3(first.target),
            up: turn.transform_vector3(first.up),
            ..first
        };
        (0..count).map(|step| if step == 0 { first } else { moved(turn(step, count)) }).collect()
    }

    pub(super) fn views(&self, sphere: &Sphere) -> Vec<Camera> {
        let Camera { eye, target, projection, near, far, .. } = self.camera;
        let ball = self.is_framed.then(|| (self.center(), self.radius()));
        let view = |index| {
            let framing = sphere.framing(index, self.framing);
            let camera = match ball {
                Some((center, radius)) => framing.camera_around(center, radius, self.size),
                None => framing.camera_at(target, eye.distance(target), projection),
            };
            Camera { near, far, ..camera }
        };
        (0..sphere.count).map(view).collect()
    }

    fn center(&self) -> Vec3 {
        self.scene.bounds().center_or_zero()
    }

    /// The radius of the ball around the scene.
    fn radius(&self) -> f32 {
        /// One of this many directions is within 10° of any vertex, so the radius is short by under 2%.
        const PROBES: usize = 256;

        let sphere = Sphere { count: PROBES as u32, seed: 0, is_upper_half: false };
        let directions: [Vec3; PROBES] =
            std::array::from_fn(|index| sphere.framing(index as u32, self.framing).to_eye());
        let reach = self.scene.support(self.center(), directions).into_iter().fold(0.0, f32::max);
        if reach > 0.0 { reach } else { 1.0 }
    }
}
