//! A data set in the format of BOP, the benchmark for 6D object poses: all of it but the pictures and the depth.
//!
//! BOP's models are rigid, in millimetres, centred on their boxes and with Z up. So an object's scale goes into its
//! model's file, and its pose is only a turn and a move.

use std::{
    collections::BTreeMap,
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::{DAffine3, DMat3, DVec3, Vec3};
use rastile_formats::{encode_mask, encode_ply};
use rastile_renderer::{Coverage, Output, Renderer, Request};
use rastile_scene::{Framing, Object, Scene};
use serde_json::{Value, json};

use crate::{Error, Frames, Views, scene_file::LoadedScene};

/// The folder of the data set's one scene.
pub(super) const SCENE: &str = "train/000000";
/// The file in it that is written last, and so says that the annotations are whole.
pub(super) const LAST_FILE: &str = "scene_gt.json";

type Files = Vec<(PathBuf, Vec<u8>)>;

/// An object whose pose is recorded.
struct Annotated {
    /// Its position in the scene.
    object: usize,
    id: u32,
    /// Takes the object's own model to the one in BOP's file.
    file_from_model: DAffine3,
}

/// What one frame adds to `scene_camera.json`, `scene_gt_info.json` and `scene_gt.json`, and its masks.
type FrameRecord = ([Value; 3], Files);

/// The path and the contents of each file, ending with `last`. `millimetres` are in one of the scene's units.
pub(super) fn annotate(frames: &Frames, numbers: Range<u32>, millimetres: f64, last: &Path) -> Result<Files, Error> {
    let scene_folder = last.parent().unwrap_or(last);
    let root = scene_folder.ancestors().nth(2).unwrap_or(scene_folder);
    let annotated = annotated(frames.loaded(), millimetres)?;
    let mut files = model_files(frames.loaded(), &annotated, &root.join("models"))?;

    let mut records = vec![FrameRecord::default(); numbers.len()];
    Renderer::new().render_batch(numbers.clone().zip(&mut records), |renderer, (frame, record)| {
        record_frame(renderer, frames, frame, &annotated, millimetres, scene_folder).map(|made| *record = made)
    })?;
    let shot = frames.shot(numbers.start);
    let [fx, _, cx, _, fy, cy, ..] = camera_matrix(frames, numbers.start);
    let camera = json!({ "fx": fx, "fy": fy, "cx": cx, "cy": cy, "width": shot.size.x, "height": shot.size.y, "depth_scale": 1.0 });
    files.push((root.join("camera.json"), format!("{camera:#}\n").into()));
    files.extend(records.iter_mut().flat_map(|(_, masks)| std::mem::take(masks)));
    for (index, name) in ["scene_camera.json", "scene_gt_info.json", LAST_FILE].into_iter().enumerate() {
        let entries = numbers.clone().zip(&records).map(|(frame, (entries, _))| (frame, &entries[index]));
        files.push((scene_folder.join(name), numbered(entries)));
    }
    Ok(files)
}

/// A JSON object whose keys are numbers, in their order and one on each line.
fn numbered<'a>(entries: impl Iterator<Item = (u32, &'a Value)>) -> Vec<u8> {
    let lines = Vec::from_iter(entries.map(|(number, entry)| format!("  \"{number}\": {entry}")));
    format!("{{\n{}\n}}\n", lines.join(",\n")).into()
}

/// The objects that have a `label`, which is their id. If none has, each `[[object]]` has its number.
fn annotated(loaded: &LoadedScene, millimetres: f64) -> Result<Vec<Annotated>, Error> {
    let tables = &loaded.file.object;
    let has_labels = tables.iter().any(|table| table.label > Some(0));
    let mut annotated = Vec::new();
    let mut kinds = BTreeMap::new();
    for ((number, table), entry) in (1..).zip(tables).zip(&loaded.entries) {
        let Some(id) = if has_labels { table.label } else { Some(number) }.filter(|&id| id > 0) else { continue };
        let is_rigid = table.animation.is_none() && table.poses.iter().all(|pose| pose.scale.is_none());
        Error::check(is_rigid, "BOP's objects are rigid, so none may have an animation, or a scale in its poses")?;
        let kind = (&table.model, table.shape, table.slices, &table.part, table.stretch());
        let rule =
            "objects that have one label share a model in BOP, so they must agree in their model and their scale";
        Error::check(*kinds.entry(id).or_insert(kind) == kind, rule)?;

        let scale = table.stretch() * loaded.normalization.map_or(1.0, |fit| fit.scale) * millimetres;
        let [own, wanted] =
            [loaded.model_up(number as usize - 1), Vec3::Z].map(|up| Framing { up, ..Framing::default() });
        let turn = DMat3::from_quat((wanted.upright().as_dquat() * own.upright().as_dquat().inverse()).normalize());
        let mut file_from_model = DAffine3::from_mat3(turn * DMat3::from_diagonal(scale));
        let [least, greatest] = corners(&alone(&loaded.scene.objects[entry.start], file_from_model));
        file_from_model.translation = -(least + greatest).as_dvec3() / 2.0;
        annotated.extend(entry.clone().map(|object| Annotated { object, id, file_from_model }));
    }
    Ok(annotated)
}

fn alone(object: &Object, transform: DAffine3) -> Scene {
    let object = Object { model: Arc::clone(&object.model), transform: transform.as_affine3a() };
    Scene { objects: vec![object], ..Scene::default() }
}

/// The least and the greatest corner of the box around a scene's vertices.
fn corners(scene: &Scene) -> [Vec3; 2] {
    [-1.0, 1.0].map(|sign| sign * Vec3::from(scene.support(Vec3::ZERO, Vec3::AXES.map(|axis| axis * sign))))
}

/// The greatest distance between two vertices, which is the greatest width in any direction.
fn diameter(scene: &Scene) -> f32 {
    /// One of these is within 2° of any direction or its opposite, so the width is short by under 0.1%.
    const DIRECTIONS: Views = Views { count: 4096, seed: 0, hemisphere: true };
    let width = |index| {
        let [azimuth, elevation] = DIRECTIONS.on_sphere(index);
        let along = Framing { azimuth, elevation, ..Framing::default() }.to_eye();
        scene.support(Vec3::ZERO, [along, -along]).iter().sum()
    };
    (0..DIRECTIONS.count).map(width).fold(0.0, f32::max)
}

fn model_files(loaded: &LoadedScene, annotated: &[Annotated], folder: &Path) -> Result<Files, Error> {
    let kinds: BTreeMap<u32, &Annotated> = annotated.iter().rev().map(|own| (own.id, own)).collect();
    let (mut files, mut infos) = (Files::new(), Vec::new());
    for (id, own) in kinds {
        let scene = alone(&loaded.scene.objects[own.object], own.file_from_model);
        let [least, greatest] = corners(&scene);
        let size = greatest - least;
        let info = json!({
            "diameter": diameter(&scene),
            "min_x": least.x, "min_y": least.y, "min_z": least.z,
            "size_x": size.x, "size_y": size.y, "size_z": size.z,
        });
        infos.push((id, info));
        files.push((folder.join(format!("obj_{id:06}.ply")), encode_ply(&scene.objects[0])?));
    }
    files.push((folder.join("models_info.json"), numbered(infos.iter().map(|(id, info)| (*id, info)))));
    Ok(files)
}

/// OpenCV's K, row by row.
fn camera_matrix(frames: &Frames, frame: u32) -> [f64; 9] {
    let shot = frames.shot(frame);
    let lens = shot.camera.projection.intrinsics(shot.size);
    [lens.focal.x, 0.0, lens.center.x - 0.5, 0.0, lens.focal.y, lens.center.y - 0.5, 0.0, 0.0, 1.0]
}

fn record_frame(
    renderer: &mut Renderer,
    frames: &Frames,
    frame: u32,
    annotated: &[Annotated],
    millimetres: f64,
    folder: &Path,
) -> Result<FrameRecord, Error> {
    let (scene, shot) = (frames.scene(frame), frames.shot(frame));
    Error::check(shot.camera.projection.is_perspective(), "BOP has no orthographic camera")?;
    let instances = renderer.instances(&scene, &shot)?;
    let arrays = renderer.render_arrays(&Request::new(&scene, shot), &[Output::Ids])?;
    let ids = arrays.integers(Output::Ids).unwrap_or_default();

    let in_millimetres = DAffine3::from_scale(DVec3::splat(millimetres));
    let camera_from_scene = in_millimetres * DAffine3::from_mat4(shot.camera.world_from_camera()).inverse();
    let camera_from_world =
        camera_from_scene * DAffine3::from_translation(-frames.loaded().origin) * in_millimetres.inverse();
    let rows = |pose: DAffine3| pose.matrix3.transpose().to_cols_array();
    let camera = json!({
        "cam_K": camera_matrix(frames, frame), "depth_scale": 1.0,
        "cam_R_w2c": rows(camera_from_world), "cam_t_w2c": camera_from_world.translation,
    });
    let (mut infos, mut poses, mut masks) = (Vec::new(), Vec::new(), Files::new());
    for (number, &Annotated { object, id, file_from_model }) in annotated.iter().enumerate() {
        let pose = camera_from_scene * scene.objects[object].transform.as_daffine3() * file_from_model.inverse();
        poses.push(json!({ "obj_id": id, "cam_R_m2c": rows(pose), "cam_t_m2c": pose.translation }));
        let instance = &instances[object];
        let box_of = |coverage: Coverage| if instance.visible.pixels > 0 { coverage.coco_box() } else { [-1; 4] };
        infos.push(json!({
            "bbox_obj": box_of(instance.full), "bbox_visib": box_of(instance.visible),
            "px_count_all": instance.full.pixels, "px_count_valid": instance.mask.len(),
            "px_count_visib": instance.visible.pixels, "visib_fract": instance.visible_fraction(),
        }));
        let visible =
            Vec::from_iter(instance.mask.iter().copied().filter(|&pixel| ids[pixel as usize] as usize == object + 1));
        for (kind, pixels) in [("mask", &instance.mask), ("mask_visib", &visible)] {
            masks.push((folder.join(format!("{kind}/{frame:06}_{number:06}.png")), encode_mask(pixels, shot.size)?));
        }
    }
    Ok(([camera, infos.into(), poses.into()], masks))
}
