//! Cameras as both conventions have them: intrinsics in pixels, and a pose in the model's own coordinates.

use std::{collections::BTreeMap, f64::consts::PI};

use glam::{DMat3, DMat4, DVec2, DVec4, UVec2};
use rastile_math::grid::{MAX_SIDE, is_valid_size};
use rastile_scene::Intrinsics;
use serde::{Deserialize, Serialize, Serializer};

use crate::{Cause, origin::Rescaling, quoted};

/// A camera that was read from a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CalibratedCamera {
    /// The matrix from the camera's space (x right, y down, z forward) to the world.
    pub world_from_camera: DMat4,
    /// Its lens.
    pub lens: Calibration,
    /// The size of the picture that the lens was measured in, if the file says.
    pub size: Option<UVec2>,
}

/// What a file says of a lens.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Calibration {
    /// Its focal lengths and principal point.
    Intrinsics(Intrinsics),
    /// Its horizontal angle of view, in radians. Pixels are square, and the principal point is the picture's centre.
    AngleOfView(f64),
}

/// Each camera of a file or what is wrong with it, and whether any has distortion.
pub(super) type Cameras = (Vec<Result<CalibratedCamera, Cause>>, bool);

impl CalibratedCamera {
    /// The intrinsics that show this camera's view in a picture of `size`.
    pub fn intrinsics(&self, size: UVec2) -> Intrinsics {
        let own_size = self.size.unwrap_or(size).as_dvec2();
        let own = match self.lens {
            Calibration::Intrinsics(intrinsics) => intrinsics,
            Calibration::AngleOfView(angle) => {
                let focal = DVec2::splat(own_size.x / 2.0 / libm::tan(angle / 2.0));
                Intrinsics { is_perspective: true, focal, center: own_size / 2.0 }
            }
        };
        own.scaled(size.as_dvec2() / own_size)
    }

    /// The same camera in the model's own coordinates, if its file says how a data set had placed the model.
    pub(super) fn in_model_space(self, model_to_world: &Option<Rows>) -> Result<Self, Cause> {
        let Some(rows) = model_to_world else { return Ok(self) };
        Ok(Self { world_from_camera: matrix_of(rows)?.inverse() * self.world_from_camera, ..self })
    }

    pub(super) fn checked(self) -> Result<Self, Cause> {
        /// Rotations that were printed with three decimals pass.
        const TOLERANCE: f64 = 0.01;
        let pose = self.world_from_camera;
        let axes = DMat3::from_mat4(pose) * pose.x_axis.truncate().length_recip();
        let is_rotation = (axes.transpose() * axes).abs_diff_eq(DMat3::IDENTITY, TOLERANCE) && axes.determinant() > 0.0;
        Cause::check(is_rotation && pose.is_finite(), "its pose is not a rotation and a translation")?;
        let is_affine = pose.row(3).abs_diff_eq(DVec4::W, TOLERANCE);
        Cause::check(is_affine, "its matrix must be given by rows, the last being 0, 0, 0, 1")?;
        let can_see = match self.lens {
            Calibration::Intrinsics(intrinsics) => intrinsics.focal.min_element() > 0.0,
            Calibration::AngleOfView(angle) => angle > 0.0 && angle < PI,
        };
        Cause::check(can_see, "its focal length must be positive, and its angle of view under π")?;
        let bad_size = format!("its width and height must be from 1 to {MAX_SIDE}");
        Cause::check(self.size.is_none_or(is_valid_size), &bad_size).map(|()| self)
    }
}

/// What a file of cameras records of one model's frames.
#[derive(Clone, Debug)]
pub struct CameraRecord {
    /// Each frame's camera.
    pub views: Vec<RecordedView>,
    /// How the model was scaled and moved before it was drawn, if it was.
    pub normalization: Option<Rescaling>,
    /// How the model was turned, scaled and moved for a data set, if it was.
    pub world_from_model: Option<DMat4>,
    /// The levels in a unit of length, if depth is written as PNG.
    pub depth_scale: Option<f32>,
}

/// One frame's camera and files.
#[derive(Clone, Debug)]
pub struct RecordedView {
    /// The frame's number.
    pub frame: u32,
    /// The part of a data set that it belongs to.
    pub split: Split,
    /// Its width and height in pixels.
    pub size: UVec2,
    /// Its lens.
    pub intrinsics: Intrinsics,
    /// The matrix from the camera's space (x right, y down, z forward) to the world.
    pub world_from_camera: DMat4,
    /// Its files, by their paths from the JSON file's folder.
    pub files: BTreeMap<FrameOutput, String>,
}

/// What a data set's frame is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// Training.
    Train,
    /// Checking progress while training.
    Validation,
    /// Scoring the result.
    Test,
}

/// Something that each frame may have a file of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FrameOutput {
    /// The picture.
    Image,
    /// The depth map.
    Depth,
    /// The map of object ids.
    Ids,
    /// The normal map.
    Normals,
    /// The archive of labels.
    Labels,
}

/// The keys with which tools name a lens that is not a pinhole. A file and each of its cameras may have them.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct CameraModel {
    /// COLMAP's and Nerfstudio's names.
    camera_model: Option<String>,
    /// ROS's and Kalibr's names.
    distortion_model: Option<String>,
    /// These and the rest are Instant NGP's switches.
    is_fisheye: bool,
    latlong: bool,
    equirectangular: bool,
    ftheta_p0: Option<f64>,
}

impl CameraModel {
    /// Refuses every model but a pinhole, with or without distortion.
    pub(super) fn check(&self) -> Result<(), Cause> {
        const PINHOLES: [&str; 11] = [
            "pinhole",
            "simple_pinhole",
            "perspective",
            "radial",
            "simple_radial",
            "opencv",
            "full_opencv",
            "plumb_bob",
            "rational_polynomial",
            "radtan",
            "none",
        ];
        let switches = [
            ("is_fisheye", self.is_fisheye),
            ("latlong", self.latlong),
            ("equirectangular", self.equirectangular),
            ("ftheta", self.ftheta_p0.is_some()),
        ];
        let named = self.camera_model.iter().chain(&self.distortion_model).map(String::as_str);
        let mut models = named.chain(switches.into_iter().filter_map(|(name, is_on)| is_on.then_some(name)));
        match models.find(|name| !PINHOLES.contains(&name.to_ascii_lowercase().as_str())) {
            Some(name) => Err(Cause::Unsupported(format!("the camera model {}", quoted(name)))),
            None => Ok(()),
        }
    }
}

/// Writes a width or a height, which some tools write with a decimal point, without one.
pub(super) fn whole_number<S: Serializer>(number: &Option<f64>, to: S) -> Result<S::Ok, S::Error> {
    number.map(|number| number as u32).serialize(to)
}

/// A matrix as JSON has it.
pub(super) type Rows = Vec<[f64; 4]>;

pub(super) fn rows_of(matrix: DMat4) -> Rows {
    matrix.transpose().to_cols_array_2d().to_vec()
}

/// The last row may be left out.
pub(super) fn matrix_of(rows: &Rows) -> Result<DMat4, Cause> {
    Cause::check(matches!(rows.len(), 3 | 4), "its matrix needs three or four rows")?;
    let rows = std::array::from_fn(|row| rows.get(row).copied().unwrap_or(DVec4::W.into()));
    Ok(DMat4::from_cols_array_2d(&rows).transpose())
}
