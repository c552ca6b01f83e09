//! One model of a job: loading it, and its files of cameras.

use std::path::{Component, Path, PathBuf};

use rastile_formats::{AssetCache, CameraConvention, CameraRecord, RecordedView, Split, files::real_path};
use rastile_math::Bounds;

use super::{Layout, Outputs, Plan, PlannedModel};
use crate::{Error, Frames, Sequence};

/// The path and the text of each file of cameras.
pub(super) type CameraFiles = Vec<(PathBuf, Vec<u8>)>;

/// The files of cameras that this process is to write for a model. They list every shard's frames, so only the first
/// shard writes them.
pub(super) fn camera_paths(plan: &Plan, model: &PlannedModel) -> Vec<(CameraConvention, PathBuf)> {
    let all = plan.targets.cameras.iter().map(|(convention, name)| (*convention, name.path(&model.input.name, 0)));
    all.filter(|(_, path)| plan.frame_shard.owns(0) && plan.wants(path)).collect()
}

/// A model's frames, and the text of each of its [files of cameras](camera_paths).
pub(super) fn load(plan: &Plan, model: &PlannedModel) -> Result<(Frames, CameraFiles), Error> {
    let mut file = model.input.open()?.with(&plan.overrides);
    // A GIF's pixels are clear or opaque, which would make a blot of the ground's soft shadow.
    if plan.targets.layout == Some(Layout::Gif) && file.image.background.is_some_and(|color| color.w < 1.0) {
        file.render.ground = None;
    }
    let mut loaded = file.load(&AssetCache::on(plan.disk.clone()))?;
    loaded.warnings.extend(plan.job.overrides.check_effect(&loaded)?);
    if let Some(warning) = loaded.warnings.first().filter(|_| plan.job.strict) {
        return Err(Error::Strict(Box::new(warning.clone())));
    }
    plan.check_model(model, &loaded)?;
    let frames = Frames::new(loaded, plan.sequence, plan.job.lights)?;
    let encode = |(convention, path): (_, PathBuf)| {
        let text = record(plan, model, &frames, &path)?.encode(convention).map_err(|error| error.cause.at(&*path))?;
        Ok((path, text))
    };
    let camera_files = camera_paths(plan, model).into_iter().map(encode).collect::<Result<_, Error>>()?;
    Ok((frames, camera_files))
}

/// What the file of cameras at `path` records of a model's frames.
fn record(plan: &Plan, model: &PlannedModel, frames: &Frames, path: &Path) -> Result<CameraRecord, Error> {
    let folder = real_path(path.parent().unwrap_or(path));
    let view = |frame| {
        let shot = frames.shot(frame);
        shot.camera.view(shot.size, Bounds::EMPTY).map_err(rastile_renderer::Error::from)?;
        let mut world_from_camera = shot.camera.world_from_camera();
        world_from_camera.w_axis += frames.loaded().origin.extend(0.0);
        let intrinsics = shot.camera.projection.intrinsics(shot.size);
        let files = plan.frame_files(model, frame).map(|(output, file)| (output, path_from(&folder, &file))).collect();
        let split = if let Sequence::DataSet(set) = plan.sequence { set.split_of(frame) } else { Split::Train };
        Ok(RecordedView { frame, split, size: shot.size, intrinsics, world_from_camera, files })
    };
    let depth_scale = plan.job.outputs.depth_scale.unwrap_or(Outputs::DEFAULT_DEPTH_SCALE);
    Ok(CameraRecord {
        views: model.frames.clone().map(view).collect::<Result<_, Error>>()?,
        normalization: frames.loaded().normalization,
        world_from_model: frames.world_from_model(),
        depth_scale: plan.targets.has_depth_png().then_some(depth_scale),
    })
}

/// The way from a real folder to a file, with forward slashes, which every system reads.
fn path_from(folder: &Path, file: &Path) -> String {
    let file = real_path(file);
    let shared = folder.components().zip(file.components()).take_while(|(one, other)| one == other).count();
    let climb = folder.components().skip(shared).map(|_| Component::ParentDir);
    let way: PathBuf = climb.chain(file.components().skip(shared)).collect();
    way.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
