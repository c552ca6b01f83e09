//! OpenCV's convention: x is right, y down and z forward, and the centre of the top-left pixel is (0, 0).

use glam::DVec2;
use rastile_scene::Intrinsics;
use serde::{Deserialize, Serialize};

use super::data::*;
use crate::{Cause, origin::Rescaling};

/// OpenCV counts from the centre of the top-left pixel, which is this far from the picture's corner.
const HALF_PIXEL: f64 = 0.5;

#[derive(Serialize, Deserialize)]
pub(super) struct OpenCvFile {
    #[serde(skip_deserializing)]
    convention: &'static str,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    normalization: Option<Rescaling>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    depth_scale: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model_to_world: Option<Rows>,
    #[serde(flatten, skip_serializing)]
    model: CameraModel,
    views: Vec<OpenCvView>,
}

#[derive(Serialize, Deserialize)]
struct OpenCvView {
    #[serde(skip_deserializing)]
    frame: u32,
    #[serde(skip_deserializing, flatten)]
    files: std::collections::BTreeMap<FrameOutput, String>,
    #[serde(serialize_with = "whole_number", default)]
    width: Option<f64>,
    #[serde(serialize_with = "whole_number", default)]
    height: Option<f64>,
    #[serde(flatten, skip_serializing)]
    model: CameraModel,
    #[serde(default)]
    orthographic: bool,
    #[serde(rename = "K")]
    camera_matrix: [[f64; 3]; 3],
    #[serde(default, skip_serializing)]
    distortion: Vec<f64>,
    world_to_camera: Option<Rows>,
    camera_to_world: Option<Rows>,
}

impl OpenCvFile {
    pub(super) fn of(record: CameraRecord) -> Self {
        let CameraRecord { views, normalization, world_from_model, depth_scale } = record;
        Self {
            convention: "opencv",
            normalization,
            depth_scale,
            model_to_world: world_from_model.map(rows_of),
            model: CameraModel::default(),
            views: views.into_iter().map(OpenCvView::of).collect(),
        }
    }

    pub(super) fn cameras(self) -> Cameras {
        let is_distorted = self.views.iter().flat_map(|view| &view.distortion).any(|&term| term != 0.0);
        let camera = |view: &OpenCvView| {
            self.model.check().and(view.model.check())?;
            view.camera()?.in_model_space(&self.model_to_world)
        };
        (self.views.iter().map(camera).collect(), is_distorted)
    }
}

impl OpenCvView {
    fn of(view: RecordedView) -> Self {
        let RecordedView { frame, size, intrinsics, world_from_camera, files, .. } = view;
        let [focal, center] = [intrinsics.focal, intrinsics.center - HALF_PIXEL];
        Self {
            frame,
            files,
            width: Some(size.x.into()),
            height: Some(size.y.into()),
            model: CameraModel::default(),
            orthographic: !intrinsics.is_perspective,
            camera_matrix: [[focal.x, 0.0, center.x], [0.0, focal.y, center.y], [0.0, 0.0, 1.0]],
            distortion: Vec::new(),
            world_to_camera: Some(rows_of(world_from_camera.inverse())),
            camera_to_world: Some(rows_of(world_from_camera)),
        }
    }

    fn camera(&self) -> Result<CalibratedCamera, Cause> {
        let [[fx, skew, cx], [below, fy, cy], last_row] = self.camera_matrix;
        let is_plain = skew == 0.0 && below == 0.0 && last_row == [0.0, 0.0, 1.0];
        Cause::check(is_plain, "`K` must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")?;
        let world_from_camera = match (&self.camera_to_world, &self.world_to_camera) {
            (Some(rows), _) => matrix_of(rows)?,
            (None, Some(rows)) => matrix_of(rows)?.inverse(),
            (None, None) => return Err(Cause::invalid("it needs `world_to_camera` or `camera_to_world`")),
        };
        let [focal, center] = [DVec2::new(fx, fy), DVec2::new(cx, cy) + HALF_PIXEL];
        let lens = Calibration::Intrinsics(Intrinsics { is_perspective: !self.orthographic, focal, center });
        let size = self.width.zip(self.height).map(|size| DVec2::from(size).round().as_uvec2());
        Ok(CalibratedCamera { world_from_camera, lens, size })
    }
}
