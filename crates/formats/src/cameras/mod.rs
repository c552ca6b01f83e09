//! JSON files of intrinsics and poses, in [OpenCV's convention](opencv) and in [NeRF's](nerf).

mod data;
mod nerf;
mod opencv;

use std::path::{Path, PathBuf};

pub use data::{CalibratedCamera, Calibration, CameraRecord, FrameOutput, RecordedView};
use serde::{Deserialize, de::IgnoredAny};

use crate::{Cause, Error, Problem, Warning, warning::Warnings};

/// How a file of cameras is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CameraConvention {
    /// A list of `views` with `K` and both poses. The camera's x is right, y down and z forward.
    OpenCv,
    /// The `transforms.json` of NeRF tools. The camera's x is right, y up and z backward.
    Nerf,
}

impl CameraRecord {
    /// The JSON file. NeRF's convention cannot hold an orthographic camera.
    pub fn encode(self, convention: CameraConvention) -> Result<Vec<u8>, Error> {
        let text = match convention {
            CameraConvention::OpenCv => serde_json::to_string_pretty(&opencv::OpenCvFile::of(self)),
            CameraConvention::Nerf => serde_json::to_string_pretty(&nerf::NerfFile::of(self)?),
        };
        Ok((text.map_err(Cause::invalid)? + "\n").into_bytes())
    }
}

/// The cameras of one file.
#[derive(Clone, Debug, Default)]
pub struct LoadedCameras {
    /// The cameras, in the file's order.
    pub cameras: Vec<CalibratedCamera>,
    /// The file, if they came from one.
    pub file: Option<PathBuf>,
    /// A warning if any camera has lens distortion, which is ignored.
    pub warnings: Vec<Warning>,
}

/// Reads a file in either [`CameraConvention`]. Its keys say which.
pub fn load_cameras(path: impl AsRef<Path>) -> Result<LoadedCameras, Error> {
    let path = path.as_ref();
    let text = std::fs::read(path).map_err(Cause::Io);
    let (cameras, is_distorted) = text.and_then(|text| parse(&text)).map_err(|cause| cause.at(path))?;
    let check = |(index, camera): (usize, Result<CalibratedCamera, Cause>)| {
        let checked = camera.and_then(CalibratedCamera::checked);
        checked.map_err(|cause| Cause::Invalid(format!("camera {index}: {cause}")).at(path))
    };
    let cameras = cameras.into_iter().enumerate().map(check).collect::<Result<_, _>>()?;
    let warnings = Warnings::default();
    warnings.add(Problem::Unsupported, usize::from(is_distorted), path.into(), "lens distortion".into());
    Ok(LoadedCameras { cameras, file: Some(path.to_owned()), warnings: warnings.into_list() })
}

fn parse(text: &[u8]) -> Result<data::Cameras, Cause> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object with `views` or `frames`")]
    struct Keys {
        views: Option<IgnoredAny>,
        frames: Option<IgnoredAny>,
    }
    let cameras = match serde_json::from_slice(text).map_err(Cause::invalid)? {
        Keys { views: Some(_), .. } => serde_json::from_slice(text).map(opencv::OpenCvFile::cameras),
        Keys { frames: Some(_), .. } => serde_json::from_slice(text).map(nerf::NerfFile::cameras),
        _ => Err(Cause::invalid("there is neither `views`, as in OpenCV's convention, nor `frames`, as in NeRF's"))?,
    };
    let cameras = cameras.map_err(Cause::invalid)?;
    Cause::check(!cameras.0.is_empty(), "there are no cameras in it").map(|()| cameras)
}
