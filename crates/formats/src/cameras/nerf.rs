//! The `transforms.json` of NeRF, Instant NGP and Nerfstudio: x is right, y up and z backward, and the picture's
//! top-left corner is (0, 0). The lens is given once for the file, and again by any frame that has another.

use glam::{DMat4, DVec2, DVec3};
use rastile_scene::Intrinsics;
use serde::{Deserialize, Serialize};

use super::data::*;
use crate::{Cause, origin::Rescaling};

#[derive(Serialize, Deserialize)]
pub(super) struct NerfFile {
    #[serde(flatten)]
    lens: NerfLens,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    normalization: Option<Rescaling>,
    /// The length of one level of a depth PNG.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    integer_depth_scale: Option<f64>,
    frames: Vec<NerfFrame>,
}

#[derive(Serialize, Deserialize)]
struct NerfFrame {
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    file_path: Option<String>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    depth_file_path: Option<String>,
    /// Not an `Option`, which serde would make `None` of any error in a flattened field.
    #[serde(flatten, skip_serializing_if = "NerfLens::is_empty")]
    lens: NerfLens,
    transform_matrix: Rows,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct NerfLens {
    camera_angle_x: Option<f64>,
    fl_x: Option<f64>,
    fl_y: Option<f64>,
    cx: Option<f64>,
    cy: Option<f64>,
    /// Some tools write these two with a decimal point.
    #[serde(serialize_with = "whole_number")]
    w: Option<f64>,
    #[serde(serialize_with = "whole_number")]
    h: Option<f64>,
    #[serde(skip_serializing)]
    k1: f64,
    #[serde(skip_serializing)]
    k2: f64,
    #[serde(skip_serializing)]
    k3: f64,
    #[serde(skip_serializing)]
    k4: f64,
    #[serde(skip_serializing)]
    p1: f64,
    #[serde(skip_serializing)]
    p2: f64,
}

fn whole_number<S: serde::Serializer>(number: &Option<f64>, to: S) -> Result<S::Ok, S::Error> {
    number.map(|number| number as u32).serialize(to)
}

/// Turns a pose of either convention into the other's.
fn flipped(world_from_camera: DMat4) -> DMat4 {
    world_from_camera * DMat4::from_scale(DVec3::new(1.0, -1.0, -1.0))
}

impl NerfFile {
    pub(super) fn of(record: CameraRecord) -> Result<Self, Cause> {
        let is_perspective = record.views.iter().all(|view| view.intrinsics.is_perspective);
        Cause::check(is_perspective, "NeRF's convention has no orthographic camera: save OpenCV's cameras instead")?;
        let lens = record.views.first().map(NerfLens::of).unwrap_or_default();
        let frame = |mut view: RecordedView| NerfFrame {
            lens: Some(NerfLens::of(&view)).filter(|own| *own != lens).unwrap_or_default(),
            transform_matrix: rows_of(flipped(view.world_from_camera)),
            file_path: view.files.remove(&FrameOutput::Image),
            depth_file_path: view.files.remove(&FrameOutput::Depth),
        };
        Ok(Self {
            lens,
            normalization: record.normalization,
            integer_depth_scale: record.depth_scale.map(|levels| f64::from(levels).recip()),
            frames: record.views.into_iter().map(frame).collect(),
        })
    }

    pub(super) fn cameras(self) -> Cameras {
        let mut lenses = self.frames.iter().map(|frame| frame.lens).chain([self.lens]);
        let is_distorted = lenses.any(|lens| [lens.k1, lens.k2, lens.k3, lens.k4, lens.p1, lens.p2] != [0.0; 6]);
        (self.frames.iter().map(|frame| frame.camera(&self.lens)).collect(), is_distorted)
    }
}

impl NerfFrame {
    fn camera(&self, shared: &NerfLens) -> Result<CalibratedCamera, Cause> {
        let get = |key: fn(&NerfLens) -> Option<f64>| key(&self.lens).or(key(shared));
        let size = get(|lens| lens.w).zip(get(|lens| lens.h)).map(DVec2::from);
        let center = get(|lens| lens.cx).zip(get(|lens| lens.cy)).map(DVec2::from).or(size.map(|size| size / 2.0));
        let lens = match (get(|lens| lens.fl_x).zip(center), get(|lens| lens.camera_angle_x)) {
            (Some((across, center)), _) => {
                let focal = DVec2::new(across, get(|lens| lens.fl_y).unwrap_or(across));
                Calibration::Intrinsics(Intrinsics { is_perspective: true, focal, center })
            }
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
        Self { camera_angle_x, fl_x, fl_y, cx, cy, w, h, ..Self::default() }
    }
}
