//! `[camera]`: placed by hand, taken from a model, or found by framing the scene.

use glam::{DVec3, UVec2, Vec2, Vec3};
use rastile_formats::{Cause, origin::Rescaling};
use rastile_math::Bounds;
use rastile_scene::{Camera, CameraError, Framing, Projection, Scene};
use serde::{Deserialize, Serialize};

use super::{Fault, Within, at_most_one, forbid, require, rescale};

/// `[camera]`. With `eye` it is placed by hand, with `use` it is a model's own, and with neither it frames the scene.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct CameraTable {
    /// Its position.
    pub eye: Option<DVec3>,
    /// What it looks at (the scene's centre). Needs `eye`.
    pub target: Option<DVec3>,
    /// The upward direction (+Y, or a lone model's own when framing).
    pub up: Option<Vec3>,
    /// See [`Framing::azimuth`] (35). Only when framing.
    pub azimuth: Option<f32>,
    /// See [`Framing::elevation`] (22). Only when framing.
    pub elevation: Option<f32>,
    /// See [`Framing::fill`] (0.9). Only when framing.
    pub fill: Option<f32>,
    /// The key `use`: which of the first model's own cameras to take, counting from 1.
    #[serde(rename = "use")]
    pub model_camera: Option<usize>,
    /// The vertical angle of view in degrees (45, or 30 when framing).
    pub fov: Option<f32>,
    /// Parallel rays, which show as much at the target as `fov` would (false).
    pub orthographic: Option<bool>,
    /// Orthographic, by the view's height in world units.
    pub height: Option<f32>,
    /// Orthographic, by the view's left, right, bottom and top.
    pub sides: Option<[f32; 4]>,
    /// Perspective, by the left, right, bottom and top of the near plane. Needs `near`.
    pub frustum: Option<[f32; 4]>,
    /// Perspective, by OpenCV's fx, fy, cx and cy.
    pub intrinsics: Option<[f32; 4]>,
    /// The least distance that is drawn (fitted to the scene).
    pub near: Option<f32>,
    /// The greatest distance that is drawn (fitted to the scene).
    pub far: Option<f32>,
}

/// One of a model's own cameras.
#[derive(Clone, Copy, Debug)]
pub(super) struct ModelCamera {
    pub(super) camera: Camera,
    /// The width over the height of the picture that it was set up for.
    pub(super) aspect: Option<f32>,
}

impl ModelCamera {
    /// The camera for a picture of `size`. If that is narrower than its own, it sees more above and below.
    fn uncropped(self, size: UVec2) -> Camera {
        let growth = self.aspect.map_or(1.0, |aspect| aspect * size.y as f32 / size.x as f32);
        let projection = match self.camera.projection {
            Projection::Perspective { fov } if growth > 1.0 => Projection::Perspective {
                fov: 2.0 * libm::atanf(growth * libm::tanf(fov.to_radians() / 2.0)).to_degrees(),
            },
            Projection::Orthographic { height } if growth > 1.0 => Projection::Orthographic { height: growth * height },
            own => own,
        };
        Camera { projection, ..self.camera }
    }
}

impl CameraTable {
    /// The table for a camera in a scene from which [`origin`](super::LoadedScene::origin) was taken.
    pub fn of(camera: &Camera, origin: DVec3) -> Self {
        let [eye, target] = [camera.eye, camera.target].map(|point| Some(origin + point.as_dvec3()));
        let mut table =
            Self { eye, target, up: Some(camera.up), near: camera.near, far: camera.far, ..Self::default() };
        match camera.projection {
            Projection::Perspective { fov } => table.fov = Some(fov),
            Projection::Orthographic { height } => table.height = Some(height),
            Projection::OrthographicSides { sides } => table.sides = Some(sides),
            Projection::Intrinsics { focal, principal_point: center } => {
                table.intrinsics = Some([focal.x, focal.y, center.x, center.y]);
            }
            Projection::Frustum { sides, distance } => {
                let near = *table.near.get_or_insert(distance);
                table.frustum = Some(sides.map(|side| side * (near / distance)));
            }
        }
        table
    }

    /// The keys that each give the whole lens, and whether they are given.
    fn lenses(&self) -> [(&'static str, bool); 5] {
        [
            ("fov", self.fov.is_some()),
            ("height", self.height.is_some()),
            ("sides", self.sides.is_some()),
            ("frustum", self.frustum.is_some()),
            ("intrinsics", self.intrinsics.is_some()),
        ]
    }

    fn is_orthographic(&self) -> bool {
        self.orthographic == Some(true)
    }

    pub(super) fn check(&self) -> Result<(), Fault> {
        let [_, height, sides, frustum, intrinsics] = self.lenses();
        at_most_one(&self.lenses())?;
        at_most_one(&[("orthographic", self.is_orthographic()), frustum, intrinsics])?;
        at_most_one(&[("eye", self.eye.is_some()), ("use", self.model_camera.is_some())])?;
        if self.eye.is_none() {
            forbid(&[("target", self.target.is_some())], "needs `eye`")?;
        }
        if self.frames_scene() {
            forbid(&[height, sides, frustum, intrinsics], "needs `eye`")?;
        } else {
            let framing = [("azimuth", self.azimuth), ("elevation", self.elevation), ("fill", self.fill)];
            forbid(&framing.map(|(key, value)| (key, value.is_some())), "cannot go with `eye` or `use`")?;
        }
        let has_near_plane = self.near.is_some_and(|near| near > 0.0);
        require(self.frustum.is_none() || has_near_plane, "frustum", "needs a positive `near`")?;
        require(self.model_camera != Some(0), "use", "counts from 1")?;
        require(self.fill.is_none_or(|fill| fill > 0.0), "fill", "must be positive")?;
        require(self.fov.is_none_or(|fov| fov > 0.0 && fov < 180.0), "fov", "must lie between 0 and 180 degrees")?;
        require(self.up != Some(Vec3::ZERO), "up", "must not be zero")?;

        // With stand-ins for what depends on the scene, a bad camera is refused before any model is read.
        let sight = self.eye.zip(self.target).map(|(eye, target)| (target - eye).as_vec3());
        let up = sight.and(self.up).unwrap_or(Vec3::Y);
        let stand_in = Camera { up, ..Camera::look_at(Vec3::ZERO, sight.unwrap_or(Vec3::Z)) };
        self.check_camera(&self.with_lens(stand_in, 1.0), UVec2::ONE, Bounds::EMPTY)
    }

    /// Refuses a camera that cannot exist, and names the key that is at fault.
    pub(super) fn check_camera(&self, camera: &Camera, size: UVec2, scene: Bounds) -> Result<(), Fault> {
        let Err(error) = camera.view(size, scene) else { return Ok(()) };
        Err(Cause::invalid(error)).within(match error {
            CameraError::Projection => self.lenses().iter().find(|lens| lens.1).map_or("fov", |lens| lens.0),
            CameraError::NearAndFar if self.near.is_some() => "near",
            CameraError::NearAndFar => "far",
            CameraError::UpAlongView if self.up.is_some() => "up",
            _ => "eye",
        })
    }

    /// Whether the camera is neither placed by hand nor taken from a model.
    pub fn frames_scene(&self) -> bool {
        self.eye.is_none() && self.model_camera.is_none()
    }

    /// The camera, in a scene to which `rescaling` takes the table's points. `own` are the first model's cameras.
    pub(super) fn camera(
        &self,
        scene: &Scene,
        rescaling: Rescaling,
        up: Vec3,
        size: UVec2,
        own: &[ModelCamera],
    ) -> Result<Camera, Fault> {
        let in_scene = |point: DVec3| rescaling.apply(point).as_vec3();
        let camera = if let Some(number) = self.model_camera {
            require(number <= own.len(), "use", &format!("is past the first model's {} cameras", own.len()))?;
            let camera = own[number - 1].uncropped(size);
            Camera { up: self.up.unwrap_or(camera.up), ..camera }
        } else if let Some(eye) = self.eye {
            let target = self.target.map_or_else(|| scene.bounds().center_or_zero(), in_scene);
            Camera { up, ..Camera::look_at(in_scene(eye), target) }
        } else {
            let [near, far] = [self.near, self.far].map(|distance| Some(distance? * rescaling.scale as f32));
            return Ok(Camera { near, far, ..self.framing(up).camera(scene, size) });
        };
        Ok(self.with_lens(camera, rescaling.scale as f32))
    }

    /// `camera`, which was made from one of `own` for another picture, with the lens for a picture of `size`.
    pub(super) fn refitted(&self, camera: Camera, own: &[ModelCamera], size: UVec2) -> Camera {
        let has_lens = self.is_orthographic() || self.lenses().iter().any(|lens| lens.1);
        let own = self.model_camera.filter(|_| !has_lens).and_then(|number| own.get(number - 1));
        own.map_or(camera, |own| Camera { projection: own.uncropped(size).projection, ..camera })
    }

    /// The table's direction, lens and fill, with a default for each that it leaves out.
    pub(crate) fn framing(&self, up: Vec3) -> Framing {
        let default = Framing::default();
        Framing {
            azimuth: self.azimuth.unwrap_or(default.azimuth),
            elevation: self.elevation.unwrap_or(default.elevation),
            up,
            fov: self.fov.or(default.fov).filter(|_| !self.is_orthographic()),
            fill: self.fill.unwrap_or(default.fill),
        }
    }

    /// `camera` with whatever the table says of its projection and its clip distances, whose lengths are
    /// multiplied by `scale`.
    fn with_lens(&self, camera: Camera, scale: f32) -> Camera {
        let given = [
            self.fov.map(|fov| Projection::Perspective { fov }),
            self.height.map(|height| Projection::Orthographic { height }),
            self.sides.map(|sides| Projection::OrthographicSides { sides }),
            self.frustum.zip(self.near).map(|(sides, distance)| Projection::Frustum { sides, distance }),
            self.intrinsics.map(|[fx, fy, cx, cy]| Projection::Intrinsics {
                focal: Vec2::new(fx, fy),
                principal_point: Vec2::new(cx, cy),
            }),
        ];
        let given = given.into_iter().flatten().next();
        let projection = given.map_or(camera.projection, |given| rescale::projection(given, scale));
        let [near, far] = [self.near, self.far].map(|distance| Some(distance? * scale));
        let camera = Camera { projection, near: near.or(camera.near), far: far.or(camera.far), ..camera };
        if self.is_orthographic() { camera.orthographic() } else { camera }
    }
}
