//! JSON files of intrinsics and poses, in [OpenCV's convention](opencv) and in [NeRF's](nerf).

mod data;
mod nerf;
mod opencv;

use std::path::{Path, PathBuf};

pub use data::{CalibratedCamera, Calibration, CameraRecord, FrameOutput, RecordedView, Split};
use serde_json::Value;

use crate::{Cause, Error, Problem, Warning, files};

/// How a file of cameras is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CameraConvention {
    /// A list of `views` with `K` and both poses. The camera's x is right, y down and z forward.
    OpenCv,
    /// The `transforms.json` of NeRF tools. The camera's x is right, y up and z backward.
    Nerf,
    /// The same for one split alone, with no ending in the pictures' names, as NeRF's Blender scenes have it.
    NerfSplit(Split),
    /// The same for all the splits, with Nerfstudio's list of the pictures in each.
    Nerfstudio,
}

impl CameraRecord {
    /// The JSON file. NeRF's convention cannot hold an orthographic camera.
    pub fn encode(self, convention: CameraConvention) -> Result<Vec<u8>, Error> {
        let text = match convention {
            CameraConvention::OpenCv => serde_json::to_string_pretty(&opencv::OpenCvFile::of(self)),
            CameraConvention::Nerf => serde_json::to_string_pretty(&nerf::NerfFile::of(self)?),
            CameraConvention::NerfSplit(split) => serde_json::to_string_pretty(&nerf::NerfFile::of_split(self, split)?),
            CameraConvention::Nerfstudio => serde_json::to_string_pretty(&nerf::NerfFile::with_split_lists(self)?),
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
    /// The photos, depth maps and masks that the file names, as far as they exist.
    pub photos: Vec<PathBuf>,
    /// A warning if any camera has lens distortion, which is ignored.
    pub warnings: Vec<Warning>,
}

/// Reads a file in any [`CameraConvention`]. Its keys say which. A camera that is not a pinhole is refused.
pub fn load_cameras(path: impl AsRef<Path>) -> Result<LoadedCameras, Error> {
    let path = path.as_ref();
    let text = files::decoded(std::fs::read(path).map_err(|error| Cause::Io(error).at(path))?);
    let document: Value = serde_json::from_slice(&text).map_err(|error| Cause::invalid(error).at(path))?;
    let (cameras, is_distorted) = parse(&document, &text).map_err(|cause| cause.at(path))?;
    let check = |(index, camera): (usize, Result<CalibratedCamera, Cause>)| {
        let checked = camera.and_then(CalibratedCamera::checked);
        checked.map_err(|cause| Cause::Invalid(format!("camera {index}: {cause}")).at(path))
    };
    let cameras = cameras.into_iter().enumerate().map(check).collect::<Result<_, _>>()?;
    let warnings = Vec::from_iter(is_distorted.then(|| Warning::new(Problem::Unsupported, path, "lens distortion")));
    Ok(LoadedCameras { cameras, file: Some(path.to_owned()), photos: photos(&document, path), warnings })
}

/// The text is parsed again, so that an error has its line.
fn parse(document: &Value, text: &[u8]) -> Result<data::Cameras, Cause> {
    let cameras = match (document.get("views"), document.get("frames")) {
        (Some(_), _) => serde_json::from_slice(text).map(opencv::OpenCvFile::cameras),
        (_, Some(_)) => serde_json::from_slice(text).map(nerf::NerfFile::cameras),
        _ => Err(Cause::invalid("there is neither `views`, as in OpenCV's convention, nor `frames`, as in NeRF's"))?,
    };
    let cameras = cameras.map_err(Cause::invalid)?;
    Cause::check(!cameras.0.is_empty(), "there are no cameras in it").map(|()| cameras)
}

/// Tools differ in their keys for files, and some leave the ending out, so every string of every camera is tried.
fn photos(document: &Value, file: &Path) -> Vec<PathBuf> {
    let cameras = ["views", "frames"].into_iter().filter_map(|key| document.get(key)?.as_array()).flatten();
    let names = cameras.filter_map(Value::as_object).flat_map(|camera| camera.values().filter_map(Value::as_str));
    let with_endings =
        names.flat_map(|name| ["", ".png", ".jpg", ".jpeg"].map(|ending| name.replace('\\', "/") + ending));
    with_endings.map(|name| file.with_file_name("").join(name)).filter(|photo| photo.is_file()).collect()
}
