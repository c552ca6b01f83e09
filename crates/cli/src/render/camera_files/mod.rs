//! JSON files of intrinsics and poses, in [OpenCV's convention](opencv) and in [NeRF's](nerf).

mod nerf;
mod opencv;

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rastile::{
    MAX_SIDE, Shot,
    glam::{DMat3, DMat4, DVec3, DVec4, UVec2},
    is_valid_size,
};
use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::{
    maps::Quantity,
    pinhole::{self, Intrinsics, KnownCamera, KnownLens},
    plan::{Plan, Planned},
};
use crate::{messages::tell, paths::real_path};

#[derive(Clone, Copy)]
pub(super) enum Convention {
    OpenCv,
    Nerf,
}

/// What both conventions say of one model's frames.
pub(super) struct Record {
    views: Vec<RecordedView>,
    normalization: Option<Normalization>,
    /// The levels in a unit of length, if depth is written as PNG.
    depth_scale: Option<f32>,
}

struct RecordedView {
    frame: u32,
    size: UVec2,
    intrinsics: Intrinsics,
    world_from_camera: DMat4,
    /// Paths from the JSON file's folder.
    image: Option<String>,
    depth: Option<String>,
    ids: Option<String>,
    normals: Option<String>,
}

/// The input's point p is at p · scale + offset.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Normalization {
    pub(super) scale: f64,
    pub(super) offset: DVec3,
}

impl Record {
    /// The record, for the JSON file `file`, of a model's shots in a scene from which `origin` was taken.
    pub(super) fn new(
        plan: &Plan,
        model: &Planned,
        file: &Path,
        shots: &[Shot],
        origin: DVec3,
        normalization: Option<Normalization>,
    ) -> Result<Self> {
        let (outputs, name) = (&plan.outputs, &model.input.name);
        let folder = real_path(file.parent().unwrap_or(file));
        let map = |quantity| outputs.maps.iter().find(|map| map.quantity == quantity);
        let view = |(frame, shot): (u32, &Shot)| {
            let link = |quantity| map(quantity).map(|map| path_from(&folder, &map.name.path(name, frame)));
            let image = outputs.picture_path(name, frame).filter(|_| outputs.has_picture_files());
            Ok(RecordedView {
                frame,
                size: shot.size,
                intrinsics: Intrinsics::of(shot)?,
                world_from_camera: pinhole::world_from_camera(&shot.camera, origin),
                image: image.map(|image| path_from(&folder, &image)),
                depth: link(Quantity::Depth),
                ids: link(Quantity::Ids),
                normals: link(Quantity::Normals),
            })
        };
        let depth_scale = map(Quantity::Depth).filter(|map| map.is_png).map(|_| plan.arguments.data.depth_scale);
        let views = model.frames.clone().zip(shots).map(view).collect::<Result<_>>()?;
        Ok(Self { views, normalization, depth_scale })
    }

    pub(super) fn encode(self, convention: Convention) -> Result<Vec<u8>> {
        let mut text = match convention {
            Convention::OpenCv => serde_json::to_vec_pretty(&opencv::Document::of(self)),
            Convention::Nerf => serde_json::to_vec_pretty(&nerf::Document::of(self)?),
        }?;
        text.push(b'\n');
        Ok(text)
    }
}

/// The way from a real folder to a file, with forward slashes, which every system reads.
fn path_from(folder: &Path, file: &Path) -> String {
    let file = real_path(file);
    let shared = folder.components().zip(file.components()).take_while(|(one, other)| one == other).count();
    let climb = folder.components().skip(shared).map(|_| Component::ParentDir);
    let way: PathBuf = climb.chain(file.components().skip(shared)).collect();
    way.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The cameras in a file of either convention.
pub(super) fn read(path: &Path, is_strict: bool) -> Result<Vec<KnownCamera>> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object with `views` or `frames`")]
    struct Keys {
        views: Option<IgnoredAny>,
        frames: Option<IgnoredAny>,
    }
    let parse = || {
        let text = std::fs::read(path)?;
        let (cameras, is_distorted) = match serde_json::from_slice(&text)? {
            Keys { views: Some(_), .. } => serde_json::from_slice::<opencv::Document>(&text)?.cameras(),
            Keys { frames: Some(_), .. } => serde_json::from_slice::<nerf::Document>(&text)?.cameras(),
            _ => bail!("there is neither `views`, as in OpenCV's convention, nor `frames`, as in NeRF's"),
        };
        ensure!(!cameras.is_empty(), "there are no cameras in it");
        if is_distorted {
            const DISTORTED: &str = "lens distortion is ignored";
            ensure!(!is_strict, DISTORTED);
            tell("warning", format_args!("{}: {DISTORTED}", path.display()));
        }
        let numbered = cameras.into_iter().enumerate();
        numbered.map(|(index, camera)| camera.and_then(checked).with_context(|| format!("camera {index}"))).collect()
    };
    parse().with_context(|| path.display().to_string())
}

/// Each camera of a file or what is wrong with it, and whether any has distortion.
type Cameras = (Vec<Result<KnownCamera>>, bool);

fn checked(camera: KnownCamera) -> Result<KnownCamera> {
    /// Rotations that were printed with three decimals pass.
    const TOLERANCE: f64 = 0.01;
    let pose = camera.world_from_camera;
    let axes = DMat3::from_mat4(pose);
    let axes = axes * axes.x_axis.length_recip();
    let is_rotation = (axes.transpose() * axes).abs_diff_eq(DMat3::IDENTITY, TOLERANCE) && axes.determinant() > 0.0;
    ensure!(is_rotation && pose.is_finite(), "its pose is not a rotation and a translation");
    ensure!(
        pose.row(3).abs_diff_eq(DVec4::W, TOLERANCE),
        "its matrix must be given by rows, the last being 0, 0, 0, 1"
    );
    let can_see = match camera.lens {
        KnownLens::Calibrated(intrinsics) => intrinsics.focal.min_element() > 0.0,
        KnownLens::Angle(angle) => angle > 0.0 && angle < std::f64::consts::PI,
    };
    ensure!(can_see, "its focal length must be positive, and its angle of view under π");

    ensure!(camera.size.is_none_or(is_valid_size), "its width and height must be from 1 to {MAX_SIDE}");
    Ok(camera)
}

/// A matrix as JSON has it.
type Rows = Vec<[f64; 4]>;

fn rows_of(matrix: DMat4) -> Rows {
    matrix.transpose().to_cols_array_2d().to_vec()
}

/// The last row may be left out.
fn matrix_of(rows: &Rows) -> Result<DMat4> {
    let rows = match rows[..] {
        [x, y, z] => [x, y, z, DVec4::W.to_array()],
        [x, y, z, w] => [x, y, z, w],
        _ => bail!("its matrix needs three or four rows"),
    };
    Ok(DMat4::from_cols_array_2d(&rows).transpose())
}
