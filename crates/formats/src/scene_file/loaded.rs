//! From a scene file to a scene and a shot.
//!
//! Objects are placed in 64 bits. One last move, the same for all, then brings them near the origin or into the unit
//! cube, and only its result is rounded to 32.

use std::{collections::BTreeSet, ops::Range, path::PathBuf, sync::Arc};

use glam::{DAffine3, DVec3, UVec2, Vec3};
use rastile_scene::{Camera, Light, Object, Scene, Shadow, Shot, studio};
use rayon::prelude::*;

use super::{
    AssetCache, ObjectTable, SceneFile,
    assets::Assets,
    ensure_shadow,
    fault::{Fault, Within, require},
};
use crate::{Cause, Error, LoadedModel, Warning, limits::MAX_LIGHTS, origin, placement};

/// What a scene file describes, ready to draw.
#[derive(Clone, Debug)]
pub struct LoadedScene {
    /// The objects, lights and settings.
    pub scene: Scene,
    /// The camera and the picture's size.
    pub shot: Shot,
    /// How the camera and the lights move.
    pub motion: Motion,
    /// The scene's upward direction.
    pub up: Vec3,
    /// What was subtracted from every position because the scene lies far away for its size. Usually zero.
    pub origin: DVec3,
    /// With `normalize`, the scale and the offset: an object's point p of the file is at p · scale + offset.
    pub normalization: Option<(f64, DVec3)>,
    /// For each `[[object]]`, the scene's objects that it made.
    pub entries: Vec<Range<usize>>,
    /// Whether it has no lights of its own, so that [`studio::three_point`] gave it some.
    pub has_studio_lights: bool,
    /// The scene file, and every file that it or its models name.
    pub files: Vec<PathBuf>,
    /// The [`missing_files`](LoadedModel::missing_files) of its models.
    pub missing_files: Vec<PathBuf>,
    /// The problems of its models.
    pub warnings: Vec<Warning>,
    first_camera: Camera,
    first_lights: Vec<Light>,
}

/// A sequence in which the camera and the lights turn counter-clockwise about the camera's `up` through its target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    /// Its length, at least 1.
    pub frames: u32,
    /// The degrees that the eye turns through in all of it.
    pub camera_orbit: f32,
    /// The degrees that the lights turn through in all of it.
    pub light_orbit: f32,
}

impl Motion {
    /// The length of a sequence that does not give one.
    pub const DEFAULT_FRAMES: u32 = 60;
}

impl LoadedScene {
    /// The scene's objects without the ground.
    pub fn own_objects(&self) -> &[Object] {
        &self.scene.objects[..self.entries.last().map_or(0, |entry| entry.end)]
    }

    /// Puts the camera and the lights where they are in a frame. After its last frame the sequence begins again.
    pub fn go_to_frame(&mut self, frame: u32) {
        let frames = self.motion.frames.max(1);
        let turned = |orbit: f32| (f64::from(orbit) * f64::from(frame % frames) / f64::from(frames)) as f32;
        let Camera { target, up, .. } = self.first_camera;
        let light_angle = turned(self.motion.light_orbit);
        self.shot.camera = self.first_camera.orbited(turned(self.motion.camera_orbit));
        self.scene.lights = self.first_lights.iter().map(|light| light.orbited(target, up, light_angle)).collect();
    }
}

impl SceneFile {
    /// Checks the tables, reads the files that they name, and builds the scene at its first frame.
    pub fn load(&self, cache: &AssetCache) -> Result<LoadedScene, Error> {
        self.check(None).map_err(|fault| self.source.error_without_line(fault))?;
        self.build(cache).map_err(|fault| self.source.error(fault))
    }

    fn build(&self, cache: &AssetCache) -> Result<LoadedScene, Fault> {
        let assets = Assets::gather(&self.object, cache).within("object")?;
        let place = |(index, table)| Entry::new(table, &assets).within(index).within("object");
        let mut entries: Vec<Entry> = self.object.iter().enumerate().map(place).collect::<Result<_, _>>()?;
        if self.render.polish == Some(true) {
            entries.iter_mut().for_each(Entry::polish);
        }
        let (origin, normalization) = self.bring_near(&mut entries);
        let mut scene = self.render.empty_scene(self.image.background);
        scene.objects.reserve_exact(self.object.iter().map(ObjectTable::copy_count).sum::<usize>() + 1);
        let ranges = entries.iter().map(|entry| entry.add_copies(&mut scene.objects, &assets)).collect();

        let (size, up) = (self.image.size_or_default(), self.up(&entries));
        let own_cameras = entries.iter().find(|entry| entry.table.model.is_some()).map_or(Vec::new(), Entry::cameras);
        let camera = self.camera.camera(&scene, origin, up, size, &own_cameras).within("camera")?;
        self.camera.check_camera(&camera, size, scene.bounds()).within("camera")?;
        let own_lights = self.own_lights(&entries, origin)?;
        let has_studio_lights = own_lights.is_empty();
        scene.lights = self.finish_lights(own_lights, &Camera { up, ..camera });
        if self.render.ground == Some(true) {
            scene.objects.push(studio::ground(&scene, up));
        }
        let files: BTreeSet<_> = assets.files().chain(self.source.file.as_deref()).collect();
        Ok(LoadedScene {
            shot: Shot { camera, size, samples: self.image.samples_or_default() },
            motion: self.motion.motion(),
            up,
            origin,
            normalization,
            entries: ranges,
            has_studio_lights,
            files: files.into_iter().map(PathBuf::from).collect(),
            missing_files: assets.missing_files(),
            warnings: assets.warnings(),
            first_camera: camera,
            first_lights: scene.lights.clone(),
            scene,
        })
    }

    /// Gives every entry its last move, and returns [`LoadedScene::origin`] and [`LoadedScene::normalization`].
    fn bring_near(&self, entries: &mut [Entry]) -> (DVec3, Option<(f64, DVec3)>) {
        let corners: Vec<DVec3> = entries.iter().flat_map(Entry::corners).collect();
        let (origin, normalization) = match origin::span(corners.iter().copied()) {
            Some((center, side)) if self.render.normalize == Some(true) => {
                let scale = if side > 0.0 { side.recip() } else { 1.0 };
                (DVec3::ZERO, Some((scale, -center * scale)))
            }
            _ => (origin::of(corners), None),
        };
        let (scale, offset) = normalization.unwrap_or((1.0, -origin));
        let last_move = DAffine3::from_translation(offset) * DAffine3::from_scale(DVec3::splat(scale));
        entries.iter_mut().for_each(|entry| entry.scene_from_world = last_move);
        (origin, normalization)
    }

    fn up(&self, entries: &[Entry]) -> Vec3 {
        self.camera.up.unwrap_or(match entries {
            [lone] if self.camera.frames_scene() => lone.content.up,
            _ => Vec3::Y,
        })
    }

    fn own_lights(&self, entries: &[Entry], origin: DVec3) -> Result<Vec<Light>, Fault> {
        let mut lights: Vec<Light> = self.light.iter().map(|table| table.light(origin)).collect();
        if self.render.model_lights == Some(true) {
            lights.extend(entries.iter().flat_map(Entry::lights).take(MAX_LIGHTS + 1));
            Cause::check_limit(lights.len(), MAX_LIGHTS, "lights").within("model_lights").within("render")?;
        }
        Ok(lights)
    }

    fn finish_lights(&self, mut lights: Vec<Light>, camera: &Camera) -> Vec<Light> {
        if lights.is_empty() {
            lights = studio::three_point(camera, Some(shadow_for(self.image.size_or_default())));
        }
        if self.render.shadows == Some(false) {
            lights.iter_mut().for_each(|light| light.shadow = None);
        } else if self.needs_shadow {
            ensure_shadow(&mut lights);
        }
        lights
    }
}

/// A map with about one texel for each pixel of the picture: finer ones would cost time and harden the shadow.
fn shadow_for(picture: UVec2) -> Shadow {
    const LEAST_SIZE: u32 = 256;
    let default = Shadow::default();
    Shadow { size: picture.max_element().clamp(LEAST_SIZE, default.size), ..default }
}

/// One `[[object]]`, loaded.
struct Entry<'a> {
    table: &'a ObjectTable,
    content: Arc<LoadedModel>,
    /// Takes the first copy to the file's world, and so puts a recentred model back where its file had it.
    world_from_model: DAffine3,
    scene_from_world: DAffine3,
}

impl<'a> Entry<'a> {
    fn new(table: &'a ObjectTable, assets: &Assets) -> Result<Self, Fault> {
        let content = table.content(assets)?;
        let world_from_model = table.transform() * DAffine3::from_translation(content.origin);
        let entry = Self { table, content, world_from_model, scene_from_world: DAffine3::IDENTITY };
        let is_in_range = entry.corners().all(|corner| corner.as_vec3().is_finite());
        require(is_in_range, "scale", "or `position` puts the object past the largest number")?;
        Ok(entry)
    }

    fn polish(&mut self) {
        let content = Arc::make_mut(&mut self.content);
        content.model = studio::polished(&content.model);
    }

    /// Points in the file's world whose box is that of all the copies.
    fn corners(&self) -> impl Iterator<Item = DVec3> {
        let farthest = self.table.grid_or_single().offset(self.table.copy_count() - 1);
        let corners = self.content.model.parts.iter().flat_map(|part| {
            let world_from_mesh = self.world_from_model * part.transform.as_daffine3();
            part.mesh.bounds().corners().map(|corner| world_from_mesh.transform_point3(corner.as_dvec3()))
        });
        corners.flat_map(move |corner| [corner, corner + farthest])
    }

    fn scene_from_copy(&self, copy: usize) -> glam::Affine3A {
        let step = DAffine3::from_translation(self.table.grid_or_single().offset(copy));
        (self.scene_from_world * step * self.world_from_model).as_affine3a()
    }

    fn add_copies(&self, objects: &mut Vec<Object>, assets: &Assets) -> Range<usize> {
        const COPIES_PER_TASK: usize = 1 << 14;
        let (first, model) = (objects.len(), Arc::new(self.table.dressed(&self.content.model, assets)));
        let copies = (0..self.table.copy_count()).into_par_iter().with_min_len(COPIES_PER_TASK);
        objects.par_extend(copies.map(|copy| Object { model: model.clone(), transform: self.scene_from_copy(copy) }));
        first..objects.len()
    }

    /// The model's own cameras, at its first copy.
    fn cameras(&self) -> Vec<Camera> {
        self.content.cameras.iter().map(|&camera| placement::moved_camera(camera, self.scene_from_copy(0))).collect()
    }

    /// The model's own lights, at every copy.
    fn lights(&self) -> impl Iterator<Item = Light> {
        self.content.lights.iter().flat_map(move |&light| {
            (0..self.table.copy_count()).map(move |copy| placement::moved_light(light, self.scene_from_copy(copy)))
        })
    }
}
