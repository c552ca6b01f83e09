//! One model of a job: loading it, the memory of its frames, and its files of cameras.

use std::{
    borrow::Cow,
    path::{Component, Path, PathBuf},
};

use glam::UVec2;
use rastile_formats::{
    AssetCache, CameraConvention, CameraRecord, FrameOutput, RecordedView, Split, files::real_path, memory,
};
use rastile_math::Bounds;
use rastile_scene::Shot;

use super::{Layout, Outputs, Plan, PlannedModel, bop};
use crate::{
    Error, Frames, Sequence,
    footprint::{self, PIXEL_BYTES},
    scene_file::LoadedScene,
};

/// The path and the contents of each file of cameras, and of each of BOP's annotations.
pub(super) type CameraFiles = Vec<(PathBuf, Vec<u8>)>;

/// The files of cameras that this process is to write for a model. They list every shard's frames, so only the first
/// shard writes them.
fn camera_paths(plan: &Plan, model: &PlannedModel) -> Vec<(CameraConvention, PathBuf)> {
    let all = plan.targets.cameras.iter().map(|(convention, name)| (*convention, name.path(&model.input.name, 0)));
    all.filter(|(_, path)| plan.frame_shard.owns(0) && plan.wants(path)).collect()
}

/// The file that is written last of a model's BOP data set, if this process is to annotate that.
fn bop_path(plan: &Plan, model: &PlannedModel) -> Option<PathBuf> {
    let path = plan.targets.bop.as_ref()?.path(&model.input.name, 0);
    (plan.frame_shard.owns(0) && plan.wants(&path)).then_some(path)
}

/// Whether this process is to write any file for a model beside those of its frames.
pub(super) fn has_own_files(plan: &Plan, model: &PlannedModel) -> bool {
    !camera_paths(plan, model).is_empty() || bop_path(plan, model).is_some()
}

/// A model's frames, and the text of each of its [files of cameras](camera_paths).
pub(super) fn load(plan: &Plan, model: &PlannedModel, cache: AssetCache) -> Result<(Frames, CameraFiles), Error> {
    let mut file = plan.job.open(model.input)?.with(&plan.overrides);
    // A GIF's pixels are clear or opaque, which would make a blot of the ground's soft shadow.
    if plan.targets.layout == Some(Layout::Gif) && file.image.background.is_some_and(|color| color.w < 1.0) {
        file.render.ground = None;
    }
    let mut loaded = file.load(&cache)?;
    drop(cache);
    loaded.warnings.extend(plan.job.overrides.check_effect(&loaded)?);
    let sequence = plan.job.sequence_of(model.input, plan.sequence)?;
    if let Cow::Owned(Sequence::Cameras(known)) = &sequence {
        loaded.warnings.extend(known.warnings.clone());
    }
    if let Some(warning) = loaded.warnings.first().filter(|_| plan.job.strict) {
        return Err(Error::Strict(Box::new(warning.clone())));
    }
    plan.check_model(model, &loaded)?;
    let frames = Frames::new(loaded, &sequence, plan.job.lights)?;
    let encode = |(convention, path): (_, PathBuf)| {
        let text = record(plan, model, &frames, &path)?.encode(convention).map_err(|error| error.cause.at(&*path))?;
        Ok((path, text))
    };
    let mut camera_files: CameraFiles =
        camera_paths(plan, model).into_iter().map(encode).collect::<Result<_, Error>>()?;
    if let Some(last) = bop_path(plan, model) {
        let scale = plan.job.outputs.depth_scale.unwrap_or(Outputs::DEFAULT_DEPTH_SCALE);
        let mut files = bop::annotate(&frames, model.frames.clone(), scale.into(), &last)?;
        files.retain(|(path, _)| plan.wants(path));
        plan.check_late(frames.loaded(), &Vec::from_iter(files.iter().map(|(path, _)| path.as_path())))?;
        camera_files.extend(files);
    }
    Ok((frames, camera_files))
}

/// Makes the mip levels. Left to the first frames, each that is drawn at the same time would make its own.
pub(super) fn prepare(frames: &Frames) -> Result<(), Error> {
    let scene = &frames.loaded().scene;
    let _claim = memory::claim(scene.bytes_to_prepare(), "its textures' mip levels")?;
    scene.prepare();
    Ok(())
}

/// The memory that one of a model's frames takes until it is encoded, and what it may keep until it is collected.
pub(super) fn frame_bytes(plan: &Plan, model: &PlannedModel, frames: &Frames) -> [usize; 2] {
    /// A picture, its channels as the encoder takes them, and its file.
    const PICTURE_BYTES: usize = 3 * PIXEL_BYTES;
    /// Depth, ids and normals, and their files.
    const MAP_BYTES: usize = 44;
    /// Supersampling draws the large picture in crops of this side.
    const CROP_SIDE: u32 = 4096;
    let shots = model.frames.clone().map(|frame| frames.shot(frame));
    let shot = shots.max_by_key(|shot| shot.size.element_product()).unwrap_or(frames.loaded().shot);
    let pixels = shot.size.element_product() as usize;
    let factor = plan.job.supersample.unwrap_or(1);
    let drawn = if factor > 1 { (shot.size * factor).min(UVec2::splat(CROP_SIDE)) } else { shot.size };
    let channel_bytes = if plan.targets.linear_format().is_some() { size_of::<f32>() } else { 1 };
    let has_maps = plan.targets.per_frame.iter().any(|(output, _)| *output != FrameOutput::Image);
    let LoadedScene { scene, bounds, .. } = frames.loaded();
    let in_work = [
        footprint::of_renderer(scene, *bounds, &Shot { size: drawn, ..shot }),
        if factor > 1 { drawn.element_product() as usize * PIXEL_BYTES } else { 0 },
        if plan.targets.layout.is_some() { pixels * PICTURE_BYTES * channel_bytes } else { 0 },
        if has_maps { pixels * MAP_BYTES } else { 0 },
        // An array, and its part of the archive.
        plan.job.outputs.include.iter().map(|output| 2 * pixels * output.pixel_bytes()).sum(),
    ];
    let in_waiting = if plan.joins_pictures(model) { pixels * PIXEL_BYTES } else { 0 };
    [in_work.into_iter().fold(0, usize::saturating_add), in_waiting]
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
