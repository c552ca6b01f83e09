//! Data sets for NeRF's tools: where they want the model and its cameras, and how the views are split.
//!
//! All the tools are tuned to NeRF's Blender scenes, so every preset has their world: Z is up, the model lies in a ball
//! around the origin, and the cameras stand 4 away. The presets differ only in their files.

use glam::{Affine3A, DAffine3, DMat4, DQuat, DVec3, UVec2, Vec3};
use rastile_formats::{CameraConvention, Split};
use rastile_scene::{Camera, Framing};

use crate::{
    CameraOverrides, Error, Overrides, Views,
    orbits::Orbits,
    scene_file::{Keyword, LoadedScene},
};

/// The size and the angle of view of NeRF's own pictures.
const SIZE: UVec2 = UVec2::splat(800);
const FOV: f32 = 39.597_755;
/// NeRF looks for surfaces between these depths, and its cameras stand halfway.
const NEAR: f32 = 2.0;
const FAR: f32 = 6.0;
const DISTANCE: f32 = (NEAR + FAR) / 2.0;
/// Gaussian splatting scatters its first points this far along each axis. The other tools' boxes reach to 1.5.
const LARGEST_RADIUS: f32 = 1.3;

/// The layout of a data set's folder, named for a tool that reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// A file of cameras for each of three splits. NeRF, Nerfstudio's `blender-data` and Gaussian splatting read it.
    Nerf,
    /// One file that lists the splits, and depth in thousandths, for Nerfstudio's `nerfstudio-data`.
    Nerfstudio,
    /// One file and depth. There are only training views, since Instant NGP trains on every JSON file in a folder.
    InstantNgp,
}

impl Keyword for Preset {
    const WORDS: &[(&str, Self)] = &[
        ("nerf", Self::Nerf),
        ("blender-data", Self::Nerf),
        ("3dgs", Self::Nerf),
        ("nerfstudio", Self::Nerfstudio),
        ("instant-ngp", Self::InstantNgp),
    ];
}

impl Preset {
    /// The convention and the name of each file of cameras.
    pub(crate) fn camera_files(self) -> &'static [(CameraConvention, &'static str)] {
        match self {
            Self::Nerf => &[
                (CameraConvention::NerfSplit(Split::Train), "transforms_train.json"),
                (CameraConvention::NerfSplit(Split::Validation), "transforms_val.json"),
                (CameraConvention::NerfSplit(Split::Test), "transforms_test.json"),
            ],
            Self::Nerfstudio => &[(CameraConvention::Nerfstudio, "transforms.json")],
            Self::InstantNgp => &[(CameraConvention::Nerf, "transforms.json")],
        }
    }

    pub(crate) fn has_depth(self) -> bool {
        self != Self::Nerf
    }
}

/// The views of a data set, around a scene that is stood up and scaled as NeRF's tools expect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataSet {
    /// The layout of its files.
    pub preset: Preset,
    /// The training views. Validation and testing each get a quarter as many, from other directions.
    pub views: Views,
}

impl DataSet {
    /// As many training views as NeRF's own scenes have.
    pub const DEFAULT_VIEWS: u32 = 100;

    /// `own`, with what the tools expect wherever it says nothing: their size and lens, and the model alone in the alpha.
    pub fn overrides(own: Overrides) -> Overrides {
        // A fill makes even a placed camera frame the scene.
        let fill = own.camera.fill.or(Some(Framing::default().fill));
        Overrides {
            size: own.size.or(Some(SIZE)),
            no_background: true,
            ground: own.ground.or(Some(false)),
            // It is found from what each camera sees, so the views would not quite agree.
            ambient_occlusion: own.ambient_occlusion.or(Some(false)),
            normalize: true,
            camera: CameraOverrides { fov: own.camera.fov.or(Some(FOV)), fill, ..own.camera },
            ..own
        }
    }

    /// Each split and its views, in the order of the frames.
    fn splits(&self) -> impl Iterator<Item = (Split, Views)> {
        let Self { preset, views } = *self;
        let count = if preset == Preset::InstantNgp { 0 } else { views.count.div_ceil(4) };
        let held_out = move |shift: u64| Views { count, seed: views.seed.wrapping_add(shift), ..views };
        [(Split::Train, views), (Split::Validation, held_out(1)), (Split::Test, held_out(2))].into_iter()
    }

    pub(crate) fn frame_count(&self) -> usize {
        self.splits().map(|(_, views)| views.count as usize).sum()
    }

    pub(crate) fn split_of(&self, frame: u32) -> Split {
        let mut end = 0;
        let holds_frame = |(_, views): &(Split, Views)| {
            end += views.count;
            frame < end
        };
        self.splits().find(holds_frame).map_or(Split::Test, |(split, _)| split)
    }

    /// The radius of the ball around the model, and the cameras' distance from its centre.
    pub(crate) fn radius_and_distance(&self, size: UVec2, camera: &CameraOverrides) -> Result<(f32, f32), Error> {
        Error::check(!camera.orthographic, "NeRF's tools take no orthographic camera")?;
        Error::check(
            camera.model_camera.is_none(),
            "a data set places its own cameras, so it takes none of the model's",
        )?;
        let fill = camera.fill.unwrap_or(Framing::default().fill);
        let framing = Framing { fov: camera.fov.or(Some(FOV)), fill, ..Framing::default() };
        let radii_away = framing.camera_around(Vec3::ZERO, 1.0, size).eye.length();
        let radius = (DISTANCE / radii_away).min(LARGEST_RADIUS);
        let distance = camera.distance.unwrap_or(radius * radii_away);
        let rule =
            "NeRF needs every depth to lie from 2 to 6: use a distance near 4, a narrower lens or a smaller fill";
        Error::check(self.preset != Preset::Nerf || distance - radius >= NEAR && distance + radius <= FAR, rule)?;
        Ok((radius, distance))
    }

    /// Moves the scene into the tools' world. Returns every frame's camera, and what took the file's points there.
    pub(crate) fn arrange(&self, loaded: &mut LoadedScene) -> Result<(Vec<Camera>, DMat4), Error> {
        let (radius, distance) = self.radius_and_distance(loaded.shot.size, &loaded.file.overrides.camera)?;
        let (own_center, own_radius) = Orbits::around(loaded).ball();
        let turn = DQuat::from_rotation_arc(loaded.up.as_dvec3().normalize_or(DVec3::Y), DVec3::Z);
        let scale = DVec3::splat((radius / own_radius).into());
        let world_from_scene = DAffine3::from_scale_rotation_translation(scale, turn, DVec3::ZERO)
            * DAffine3::from_translation(-own_center.as_dvec3());
        let scene_from_model = loaded.normalization.take().map_or(DAffine3::from_translation(-loaded.origin), |fit| {
            DAffine3::from_translation(fit.offset) * DAffine3::from_scale(DVec3::splat(fit.scale))
        });
        loaded.transform(Affine3A::from_mat4(DMat4::from(world_from_scene).as_mat4()));
        (loaded.up, loaded.origin) = (Vec3::Z, DVec3::ZERO);

        let orbits = Orbits::around(loaded);
        let projection = loaded.shot.camera.projection;
        let directions = self.splits().flat_map(|(_, views)| orbits.directions(views));
        let cameras = directions.map(|framing| framing.camera_at(Vec3::ZERO, distance, projection)).collect();
        Ok((cameras, (world_from_scene * scene_from_model).into()))
    }
}
