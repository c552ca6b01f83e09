//! The `transforms.json` of NeRF, Instant NGP and Nerfstudio: x is right, y up and z backward, and the picture's
//! top-left corner is (0, 0). The lens is given once for the file, or by each frame.

use glam::{DMat4, DVec2, DVec3};
use rastile_scene::Intrinsics;
use serde::{Deserialize, Serialize};

use super::data::*;
use crate::{Cause, origin::Rescaling};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct NerfFile {
    /// Not an `Option`, which serde would make `None` of any error in a flattened field.
    #[serde(flatten, skip_serializing_if = "NerfLens::is_empty")]
    lens: NerfLens,
    #[serde(flatten, skip_serializing)]
    extra: LensExtras,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    normalization: Option<Rescaling>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model_to_world: Option<Rows>,
    /// The length of one level of a depth PNG, for Instant NGP.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    integer_depth_scale: Option<f64>,
    #[serde(flatten, skip_deserializing)]
    splits: Option<SplitLists>,
    frames: Vec<NerfFrame>,
}

/// The pictures of each split, as Nerfstudio lists them.
#[derive(Serialize)]
struct SplitLists {
    train_filenames: Vec<String>,
    val_filenames: Vec<String>,
    test_filenames: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct NerfFrame {
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    file_path: Option<String>,
    /// Nerfstudio's key for the depth map.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    depth_file_path: Option<String>,
    /// Instant NGP's key for it, which takes only a PNG.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    depth_path: Option<String>,
    #[serde(flatten, skip_serializing_if = "NerfLens::is_empty")]
    lens: NerfLens,
    #[serde(flatten, skip_serializing)]
    extra: LensExtras,
    transform_matrix: Rows,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct NerfLens {
    camera_angle_x: Option<f64>,
    #[serde(skip_serializing)]
    camera_angle_y: Option<f64>,
    fl_x: Option<f64>,
    fl_y: Option<f64>,
    cx: Option<f64>,
    cy: Option<f64>,
    #[serde(serialize_with = "whole_number")]
    w: Option<f64>,
    #[serde(serialize_with = "whole_number")]
    h: Option<f64>,
}

/// What a file may say of a lens that is not drawn.
#[derive(Default, Deserialize)]
#[serde(default)]
struct LensExtras {
    #[serde(flatten)]
    model: CameraModel,
    orthographic: bool,
    k1: f64,
    k2: f64,
    k3: f64,
    k4: f64,
    p1: f64,
    p2: f64,
    distortion_params: Vec<f64>,
}

impl LensExtras {
    fn check(&self) -> Result<(), Cause> {
        Cause::check(!self.orthographic, "an orthographic camera model is read only in OpenCV's convention")?;
        self.model.check()
    }

    fn is_distorted(&self) -> bool {
        [self.k1, self.k2, self.k3, self.k4, self.p1, self.p2]
            .iter()
            .chain(&self.distortion_params)
            .any(|&term| term != 0.0)
    }
}

/// Turns a pose of either convention into the other's.
fn flipped(world_from_camera: DMat4) -> DMat4 {
    world_from_camera * DMat4::from_scale(DVec3::new(1.0, -1.0, -1.0))
}

impl NerfFile {
    pub(super) fn of(record: CameraRecord) -> Result<Self, Cause> {
        let is_perspective = record.views.iter().all(|view| view.intrinsics.is_perspective);
        Cause::check(is_perspective, "NeRF's convention has no orthographic camera: save OpenCV's cameras instead")?;
        // Nerfstudio ignores the frames' own lenses if the file has one too.
        let is_shared = |lens: &NerfLens| record.views.iter().all(|view| NerfLens::of(view) == *lens);
        let shared = record.views.first().map(NerfLens::of).filter(is_shared);
        let frame = |view: &RecordedView| NerfFrame {
            lens: if shared.is_some() { NerfLens::default() } else { NerfLens::of(view) },
            extra: LensExtras::default(),
            transform_matrix: rows_of(flipped(view.world_from_camera)),
            file_path: view.files.get(&FrameOutput::Image).cloned(),
            depth_file_path: view.files.get(&FrameOutput::Depth).cloned(),
            depth_path: record.depth_scale.and(view.files.get(&FrameOutput::Depth)).cloned(),
        };
        Ok(Self {
            lens: shared.unwrap_or_default(),
            normalization: record.normalization,
            model_to_world: record.world_from_model.map(rows_of),
            integer_depth_scale: record.depth_scale.map(|levels| f64::from(levels).recip()),
            frames: record.views.iter().map(frame).collect(),
            ..Self::default()
        })
    }

    /// The file of one split of NeRF's Blender scenes, whose loaders add `.png` to each picture's name.
    pub(super) fn of_split(mut record: CameraRecord, split: Split) -> Result<Self, Cause> {
        record.views.retain(|view| view.split == split);
        for name in record.views.iter_mut().filter_map(|view| view.files.get_mut(&FrameOutput::Image)) {
            *name = name.strip_suffix(".png").ok_or(Cause::invalid("NeRF's loaders read only .png"))?.to_owned();
        }
        Self::of(record)
    }

    /// One file that lists the pictures of each split.
    pub(super) fn with_split_lists(record: CameraRecord) -> Result<Self, Cause> {
        let names = |split| {
            let views = record.views.iter().filter(|view| view.split == split);
            views.filter_map(|view| view.files.get(&FrameOutput::Image).cloned()).collect()
        };
        let [train_filenames, val_filenames, test_filenames] =
            [Split::Train, Split::Validation, Split::Test].map(names);
        Ok(Self { splits: Some(SplitLists { train_filenames, val_filenames, test_filenames }), ..Self::of(record)? })
    }

    pub(super) fn cameras(self) -> Cameras {
        let is_distorted =
            self.frames.iter().map(|frame| &frame.extra).chain([&self.extra]).any(LensExtras::is_distorted);
        let camera = |frame: &NerfFrame| {
            self.extra.check().and(frame.extra.check())?;
            frame.camera(&self.lens)?.in_model_space(&self.model_to_world)
        };
        (self.frames.iter().map(camera).collect(), is_distorted)
    }
}

impl NerfFrame {
    fn camera(&self, shared: &NerfLens) -> Result<CalibratedCamera, Cause> {
        let get = |key: fn(&NerfLens) -> Option<f64>| key(&self.lens).or(key(shared));
        let size = get(|lens| lens.w).zip(get(|lens| lens.h)).map(DVec2::from);
        let center = get(|lens| lens.cx).zip(get(|lens| lens.cy)).map(DVec2::from).or(size.map(|size| size / 2.0));
        let focal = self.lens.focal(size).or(shared.focal(size));
        let lens = match (focal.zip(center), get(|lens| lens.camera_angle_x)) {
            (Some((focal, center)), _) => Calibration::Intrinsics(Intrinsics { is_perspective: true, focal, center }),
            (None, Some(angle)) => Calibration::AngleOfView(angle),
            (None, None) => return Err(Cause::invalid("it needs `camera_angle_x`, or `fl_x` with `w` and `h`")),
        };
        let world_from_camera = flipped(matrix_of(&self.transform_matrix)?);
        Ok(CalibratedCamera { world_from_camera, lens, size: size.map(|size| size.round().as_uvec2()) })
    }
}

impl NerfLens {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn of(view: &RecordedView) -> Self {
        let Intrinsics { focal, center, .. } = view.intrinsics;
        let size = view.size.as_dvec2();
        let camera_angle_x = Some(2.0 * libm::atan(size.x / 2.0 / focal.x));
        let [fl_x, fl_y, cx, cy, w, h] = [focal.x, focal.y, center.x, center.y, size.x, size.y].map(Some);
        Self { camera_angle_x, camera_angle_y: None, fl_x, fl_y, cx, cy, w, h }
    }

    /// The focal lengths in a picture of `size`. If only one axis has one, pixels are square.
    fn focal(&self, size: Option<DVec2>) -> Option<DVec2> {
        let of_angle = |angle: Option<f64>, axis: usize| Some(size?[axis] / 2.0 / libm::tan(angle? / 2.0));
        let across = self.fl_x.or(of_angle(self.camera_angle_x, 0));
        let down = self.fl_y.or(of_angle(self.camera_angle_y, 1));
        Some(DVec2::new(across.or(down)?, down.or(across)?))
    }
}
