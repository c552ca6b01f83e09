//! From a scene file to a scene and a shot.
//!
//! The files that the tables name are read first, as plain data. The objects are then placed, and only after that is
//! the presentation added: the camera, the built-in lights and the ground.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    path::PathBuf,
    sync::Arc,
};

use glam::{Affine3A, DVec3, UVec2, Vec3};
use rastile_formats::{
    AssetCache, Cause, Error, Place, Problem, Warning,
    limits::MAX_LIGHTS,
    memory,
    origin::{self, Rescaling},
    parallel,
};
use rastile_math::Bounds;
use rastile_renderer::ObjectLabel;
use rastile_scene::{Camera, Environment, EnvironmentMap, Framing, Light, Object, Scene, Shadow, Shot, rig::Rig};

use super::{
    EnvironmentTable, Fault, Motion, MotionTable, ObjectTable, Rotation, SceneFile, Within,
    assets::{self, ObjectAssets},
    camera::ModelCamera,
    placement::{self, PlacedObject},
    require, rescale,
};
use crate::{footprint, ground_under, look::Polish, section::Plane};

/// What a scene file describes, ready to draw.
#[derive(Clone, Debug)]
pub struct LoadedScene {
    /// The objects, lights and settings.
    pub scene: Scene,
    /// The camera and the picture's size.
    pub shot: Shot,
    /// How the camera and the lights move.
    pub motion: Motion,
    /// The tables that it was loaded from.
    pub file: SceneFile,
    /// The scene's upward direction.
    pub up: Vec3,
    /// The box around the objects in all their frames, without the ground and without [strays](Scene::without_strays).
    pub bounds: Bounds,
    /// What was subtracted from every position because the scene lies far away for its size. Usually zero.
    pub origin: DVec3,
    /// With `normalize`, what took the file's objects into the unit cube.
    pub normalization: Option<Rescaling>,
    /// For each `[[object]]`, the scene's objects that it made.
    pub entries: Vec<Range<usize>>,
    /// Whether it has no lights and no environment of its own, and so has [the built-in ones](crate::studio_lighting).
    pub has_studio_lights: bool,
    /// The scene file, and every file that it or its models name.
    pub files: Vec<PathBuf>,
    /// The [`missing_files`](rastile_formats::LoadedModel::missing_files) of its models.
    pub missing_files: Vec<PathBuf>,
    /// The problems of its models.
    pub warnings: Vec<Warning>,
    assets: Vec<ObjectAssets>,
    /// If any object moves, stand-ins that hold the objects in every frame.
    sweep: Option<Scene>,
    model_cameras: Vec<ModelCamera>,
    /// The lights, before `shadows` took their shadows away or added one.
    own_lights: Vec<Light>,
    /// The frame that `shot` and `scene` show.
    frame: u32,
    /// The camera and the lights at frame 0. Every frame is turned from these, so that no rounding adds up.
    start: (Camera, Vec<Light>),
    start_rotation: f32,
}

impl LoadedScene {
    /// The scene's objects without the ground.
    pub fn own_objects(&self) -> &[Object] {
        &self.scene.objects[..self.entries.last().map_or(0, |entry| entry.end)]
    }

    /// Whether any object has an animation that plays, or several `poses`.
    pub fn has_moving_objects(&self) -> bool {
        self.sweep.is_some()
    }

    /// What labels say of each of the scene's [own objects](Self::own_objects).
    pub fn object_labels(&self) -> Vec<ObjectLabel> {
        let of_entry = |((table, assets), entry): ((&ObjectTable, &ObjectAssets), &Range<usize>)| {
            let label = ObjectLabel { class: table.label.unwrap_or(0), origin: assets.content.origin.as_vec3() };
            std::iter::repeat_n(label, entry.len())
        };
        self.file.object.iter().zip(&self.assets).zip(&self.entries).flat_map(of_entry).collect()
    }

    /// The upward direction of one `[[object]]`'s model, in the model's own space.
    pub(crate) fn model_up(&self, entry: usize) -> Vec3 {
        let is_bare = self.file.source.text.is_empty() && self.entries.len() == 1;
        if is_bare {
            (self.file.object[entry].turn().transpose() * self.up.as_dvec3()).as_vec3()
        } else {
            self.assets[entry].content.up
        }
    }

    /// Whether its lengths are known to be metres, because all its models state their units and none is rescaled.
    pub fn is_in_meters(&self) -> bool {
        let is_unscaled = self.normalization.is_none() && self.file.object.iter().all(|table| table.scale.is_none());
        is_unscaled && !self.assets.is_empty() && self.assets.iter().all(|assets| assets.content.is_in_meters)
    }

    /// The rig of each `[[object]]`'s model.
    pub fn rigs(&self) -> impl Iterator<Item = &Rig> {
        self.assets.iter().map(|assets| &*assets.content.rig)
    }

    /// Puts the objects, the camera and the lights where they are in a frame. After its last frame the sequence begins
    /// again.
    ///
    /// If you have changed the camera or the lights, the motion carries on from where you put them. An object that
    /// moves is replaced.
    pub fn go_to_frame(&mut self, frame: u32) {
        if self.has_moving_objects() {
            let mut scene = std::mem::take(&mut self.scene);
            self.move_objects(&mut scene, frame % self.motion.frames.max(1));
            self.scene = scene;
        }
        if let Some(environment) = self.scene.environment.as_mut().filter(|_| self.motion.light_orbit != 0.0) {
            environment.rotation = self.start_rotation + self.motion.light_turn_at(frame);
        }
        let Self { motion, shot: Shot { camera, .. }, scene: Scene { lights, .. }, .. } = self;
        let (first_camera, first_lights) = &mut self.start;
        let backwards = Motion { camera_orbit: -motion.camera_orbit, light_orbit: -motion.light_orbit, ..*motion };
        if *camera != motion.camera_at(self.frame, first_camera) {
            *first_camera = backwards.camera_at(self.frame, camera);
        }
        if *lights != motion.lights_at(self.frame, camera, first_lights) {
            *first_lights = backwards.lights_at(self.frame, camera, lights);
        }
        *camera = motion.camera_at(frame, first_camera);
        *lights = motion.lights_at(frame, camera, first_lights);
        self.frame = frame;
    }

    /// Replaces the objects of `scene` that move with what they are in a frame, and the contact shadow with theirs.
    pub(crate) fn move_objects(&self, scene: &mut Scene, frame: u32) {
        let polish = Polish::of(self.file.render.polish, self.file.has_environment(&self.assets));
        let rescaling = self.rescaling_for(&self.file);
        let placed = self.file.placed(&self.assets, frame);
        let plane = self.file.section_plane(&placed, rescaling);
        let placed = placed.into_iter().zip(&self.entries);
        let move_one = |(object, entry): (PlacedObject, &Range<usize>)| {
            let mut moved = Scene::default();
            object.add_to(&mut moved, rescaling, polish);
            plane.inspect(|plane| plane.cut(&mut moved.objects));
            (entry.start, moved.objects)
        };
        for (first, moved) in parallel::map(placed.filter(|(object, _)| object.moves()), move_one) {
            scene.objects.iter_mut().skip(first).zip(moved).for_each(|(object, moved)| *object = moved);
        }
        let own_count = self.entries.last().map_or(0, |entry| entry.end);
        let has_contact_shadow = self.file.render.ground == Some(true) && scene.environment.is_some();
        if let Some(sweep) = self.sweep.as_ref().filter(|_| has_contact_shadow && scene.objects.len() > own_count) {
            let added = scene.objects.split_off(own_count);
            let ground = ground_under(scene, sweep, self.up);
            scene.objects.extend([ground].into_iter().chain(added.into_iter().skip(1)));
        }
    }

    /// A scene of what a camera should frame: the objects in all their frames, without the ground and without strays.
    pub(crate) fn subject(&self) -> Scene {
        if let Some(sweep) = &self.sweep {
            return sweep.clone();
        }
        let objects = Scene { objects: self.own_objects().to_vec(), ..Scene::default() };
        if has_strays(&self.assets) { objects.without_strays().into_owned() } else { objects }
    }

    /// The camera for a picture of another size. One that frames the scene is fitted again, a model's own keeps all
    /// of its view, and any other stays.
    pub fn camera_for(&self, size: UVec2) -> Camera {
        if size == self.shot.size {
            return self.shot.camera;
        } else if !self.file.camera.frames_scene() {
            return self.file.camera.refitted(self.shot.camera, &self.model_cameras, size);
        }
        let Camera { near, far, .. } = self.shot.camera;
        let framed = Camera { near, far, ..self.file.camera.framing(self.up).camera(&self.subject(), size) };
        self.file.overrides.camera.at_distance(framed, self.bounds.center_or_zero())
    }

    /// Turns, scales and moves the objects, the lights and the camera together.
    pub(crate) fn transform(&mut self, transform: Affine3A) {
        let swept = self.sweep.iter_mut().flat_map(|sweep| &mut sweep.objects);
        self.scene.objects.iter_mut().chain(swept).for_each(|object| object.transform = transform * object.transform);
        for light in self.scene.lights.iter_mut().chain(&mut self.own_lights).chain(&mut self.start.1) {
            *light = rescale::light(*light, transform);
        }
        for camera in [&mut self.shot.camera, &mut self.start.0] {
            *camera = rescale::camera(*camera, transform);
        }
        self.scene.environment = self.scene.environment.take().map(|own| rescale::environment(own, transform));
        self.bounds = self.subject().bounds();
    }

    /// The lights as they were loaded, but as if [`Overrides::shadows`](crate::Overrides::shadows) had been `shadows`.
    pub fn lights_with_shadows(&self, shadows: bool) -> Vec<Light> {
        switch_shadows(&self.own_lights, Some(shadows))
    }

    /// The objects and settings of `edited`, a copy of [`file`](Self::file) whose objects have other places or
    /// materials, or which has another `time`. No file is read: each object keeps its model and textures. There are no lights, no environment and no ground.
    pub fn rearranged(&self, edited: &SceneFile) -> Scene {
        edited
            .arrange(&edited.placed(&self.assets, 0), self.rescaling_for(edited), edited.has_environment(&self.assets))
            .0
    }

    /// If objects move, stand-ins that hold [those of `edited`](Self::rearranged) in every frame, for a camera to frame
    /// or for a ground to lie under.
    pub fn rearranged_sweep(&self, edited: &SceneFile) -> Option<Scene> {
        sweep(&edited.placed(&self.assets, 0), self.rescaling_for(edited))
    }

    fn rescaling_for(&self, file: &SceneFile) -> Rescaling {
        self.normalization
            .filter(|_| file.render.normalize == Some(true))
            .unwrap_or(Rescaling::from_origin(self.origin))
    }
}

impl SceneFile {
    /// Checks the tables, reads the files that they name, and builds the scene at its first frame.
    pub fn load(&self, cache: &AssetCache) -> Result<LoadedScene, Error> {
        self.check(None).map_err(|fault| self.source.error_without_line(fault))?;
        let (assets, map) = rayon::join(
            || assets::gather(&self.object, cache).within("object"),
            || self.environment.read(cache).within("environment"),
        );
        assets.and_then(|assets| self.clone().pose_and_build(assets, map?)).map_err(|fault| self.source.error(fault))
    }

    /// Whether it has an environment of its own, or stands in the studio for want of lights.
    fn has_environment(&self, assets: &[ObjectAssets]) -> bool {
        let has_model_lights =
            self.render.model_lights == Some(true) && assets.iter().any(|own| !own.content.lights.is_empty());
        self.environment.has_source() || self.light.is_empty() && !has_model_lights
    }

    /// The file's lights, and its models' if they are asked for.
    fn own_lights(
        &self,
        objects: &[PlacedObject],
        rescaling: Rescaling,
        view_rescaling: Rescaling,
    ) -> Result<Vec<Light>, Fault> {
        let mut lights: Vec<Light> = self.light.iter().map(|table| table.light(view_rescaling)).collect();
        let of_model = |object: &PlacedObject| {
            let gain = self.render.exposure.and(object.assets.content.light_dimming).unwrap_or(1.0);
            Vec::from_iter(
                object
                    .lights(rescaling)
                    .take(MAX_LIGHTS + 1)
                    .map(|light| Light { intensity: light.intensity * gain, ..light }),
            )
        };
        if self.render.model_lights == Some(true) {
            lights.extend(objects.iter().flat_map(of_model).take(MAX_LIGHTS + 1));
            Cause::check_limit(lights.len(), MAX_LIGHTS, "lights").within("model_lights").within("render")?;
        }
        Ok(lights)
    }

    fn pose_and_build(
        mut self,
        mut assets: Vec<ObjectAssets>,
        map: Option<Arc<EnvironmentMap>>,
    ) -> Result<LoadedScene, Fault> {
        if let (Some(up), [table], [model]) = (self.posing.upright, &mut self.object[..], &assets[..])
            && self.source.text.is_empty()
        {
            let [own, wanted] =
                [self.camera.up.unwrap_or(model.content.up), up].map(|up| Framing { up, ..Framing::default() });
            let (axis, angle) =
                (wanted.upright().as_dquat() * own.upright().as_dquat().inverse()).normalize().to_axis_angle();
            table.rotation = Some(Rotation::About { axis, angle: angle.to_degrees() });
            self.camera.up = Some(up);
        }
        let rigs = Vec::from_iter(assets.iter().map(|assets| &*assets.content.rig));
        let lacks = std::mem::take(&mut self.posing).apply(self.overrides.plays_first, &mut self.object, &rigs);
        for (index, (assets, table)) in assets.iter_mut().zip(&self.object).enumerate() {
            assets.articulate(table).within(index).within("object")?;
        }
        let mut loaded = self.build(assets, map)?;
        let place = self.path().map_or(Place::default(), Place::from);
        loaded.warnings.extend(lacks.into_iter().map(|lack| Warning::new(Problem::NoEffect, place.clone(), lack)));
        Ok(loaded)
    }

    fn placed<'a>(&'a self, assets: &'a [ObjectAssets], frame: u32) -> Vec<PlacedObject<'a>> {
        let place = |(table, assets)| PlacedObject::new(table, assets, &self.motion, frame);
        self.object.iter().zip(assets).map(place).collect()
    }

    /// The file's motion. Unless it gives its `frames`, it lasts as long as the longest animation or list of poses.
    fn motion_of(&self, objects: &[PlacedObject]) -> Motion {
        let frame_count = |object: &PlacedObject| {
            let of_animation = (object.assets.duration() * f64::from(self.motion.frames_a_second())).round() as u32;
            of_animation.max(object.table.poses.len() as u32).max(1)
        };
        let longest = objects.iter().filter(|object| object.moves()).map(frame_count).max();
        MotionTable { frames: self.motion.frames.or(longest), ..self.motion.clone() }.motion()
    }

    fn build(&self, assets: Vec<ObjectAssets>, map: Option<Arc<EnvironmentMap>>) -> Result<LoadedScene, Fault> {
        let objects = self.placed(&assets, 0);
        let claim = placement::claim_memory(&objects)?;
        let (origin, normalization) = self.origin_and_normalization(&objects)?;
        let rescaling = normalization.unwrap_or(Rescaling::from_origin(origin));
        let (mut scene, entries) = self.arrange(&objects, rescaling, self.has_environment(&assets));
        let sweep = sweep(&objects, rescaling);
        let without_strays = (sweep.is_none() && has_strays(&assets)).then(|| scene.without_strays().into_owned());
        let stand_ins = sweep.as_ref().or(without_strays.as_ref());
        let subject = stand_ins.unwrap_or(&scene);
        let bounds = subject.bounds();
        drop(claim);

        // The key `normalize` moves only the objects. The override moves `[camera]` and `[[light]]` with them.
        let view_rescaling = if self.overrides.normalizes_view { rescaling } else { Rescaling::from_origin(origin) };
        let size = self.image.size_or_default();
        let up = self.camera.up.unwrap_or(match &assets[..] {
            [lone] if self.camera.frames_scene() => lone.content.up,
            _ => Vec3::Y,
        });
        let first_model = objects.iter().find(|object| object.table.model.is_some());
        let model_cameras = first_model.map_or(Vec::new(), |object| object.cameras(rescaling));
        let camera = self.camera.camera(subject, view_rescaling, up, size, &model_cameras).within("camera")?;
        let center = if self.camera.frames_scene() { bounds.center_or_zero() } else { camera.target };
        let camera = self.overrides.camera.at_distance(camera, center);
        self.check_camera(&camera, size, bounds, origin)?;

        let mut own_lights = self.own_lights(&objects, rescaling, view_rescaling)?;
        let has_studio_lights = own_lights.is_empty() && map.is_none();
        let is_adjustable = has_studio_lights || map.is_some() || self.environment == EnvironmentTable::default();
        require(is_adjustable, "map", "or `color` is missing, and the scene has lights of its own")
            .within("environment")?;
        scene.environment = map.map(|map| self.environment.adjusted(Environment { up, ..Environment::new(map) }));
        if has_studio_lights {
            (scene.environment, own_lights) =
                self.environment.studio_around(&Camera { up, ..camera }, Some(Shadow::default()));
        }
        scene.lights =
            switch_shadows(&own_lights, self.render.shadows.filter(|&on| !on || self.overrides.needs_shadow));
        if self.render.ground == Some(true) {
            scene.objects.push(ground_under(&scene, stand_ins.unwrap_or(&scene), up));
        }
        let shot = Shot { camera, size, samples: self.image.samples_or_default() };
        memory::check(footprint::of_renderer(&scene, bounds, &shot), "drawing it")?;

        let by_path: BTreeMap<_, _> = self.object.iter().map(|table| &table.model).zip(&assets).collect();
        let models = || by_path.values().map(|assets| &assets.content);
        let files = models().flat_map(|model| &model.files).chain(self.named_files()).chain(&self.source.file);
        Ok(LoadedScene {
            shot,
            motion: self.motion_of(&objects),
            file: self.clone(),
            up,
            bounds,
            origin,
            normalization,
            entries,
            has_studio_lights,
            files: sorted_once(files),
            missing_files: sorted_once(models().flat_map(|model| &model.missing_files)),
            warnings: models().flat_map(|model| model.warnings.clone()).collect(),
            assets,
            sweep,
            model_cameras,
            own_lights,
            frame: 0,
            start_rotation: scene.environment.as_ref().map_or(0.0, |environment| environment.rotation),
            start: (camera, scene.lights.clone()),
            scene,
        })
    }

    /// If no camera can frame the scene, the fault is in its coordinates, and not in a camera that nobody placed.
    fn check_camera(&self, camera: &Camera, size: UVec2, bounds: Bounds, origin: DVec3) -> Result<(), Fault> {
        let checked = self.camera.check_camera(camera, size, bounds).within("camera");
        let is_fitted = self.camera.near.or(self.camera.far).or(self.overrides.camera.distance).is_none();
        if checked.is_ok() || !(self.camera.frames_scene() && is_fitted) {
            return checked;
        }
        let [least, greatest] = [bounds.min, bounds.max].map(|corner| {
            (corner.as_dvec3() + origin).as_vec3().to_array().map(|number| format!("{number:?}")).join(" ")
        });
        let cause = format!("its coordinates run from {least} to {greatest}, which is too far or too fine to draw");
        Err(Cause::Invalid(cause).into())
    }

    /// [`LoadedScene::origin`] and [`LoadedScene::normalization`].
    fn origin_and_normalization(&self, objects: &[PlacedObject]) -> Result<(DVec3, Option<Rescaling>), Fault> {
        for (index, object) in objects.iter().enumerate() {
            let is_in_range = object.corners().all(|corner| corner.as_vec3().is_finite());
            let rule = "or `position` puts the object past the largest number";
            require(is_in_range, "scale", rule).within(index).within("object")?;
        }
        let corners = || objects.iter().flat_map(PlacedObject::main_corners);
        let span = (self.render.normalize == Some(true)).then(|| origin::span(corners()));
        let Some((center, side)) = span.flatten() else { return Ok((origin::of(corners()), None)) };
        let scale = if side > 0.0 { side.recip() } else { 1.0 };
        Ok((DVec3::ZERO, Some(Rescaling { scale, offset: -center * scale })))
    }

    /// It is placed in the room that the objects take in all their frames, so it stands still while they move.
    fn section_plane(&self, objects: &[PlacedObject], rescaling: Rescaling) -> Option<Plane> {
        let corners = objects.iter().flat_map(PlacedObject::main_corners);
        self.render.section?.plane(corners.map(|corner| rescaling.apply(corner).as_vec3()))
    }

    /// A scene of the objects and the settings, and [`LoadedScene::entries`].
    fn arrange(
        &self,
        objects: &[PlacedObject],
        rescaling: Rescaling,
        has_environment: bool,
    ) -> (Scene, Vec<Range<usize>>) {
        let mut scene = self.render.empty_scene(&self.image, has_environment);
        scene.objects.reserve_exact(self.object.iter().map(ObjectTable::copy_count).sum::<usize>() + 1);
        let polish = Polish::of(self.render.polish, has_environment);
        let entries = objects.iter().map(|object| object.add_to(&mut scene, rescaling, polish)).collect();
        self.section_plane(objects, rescaling).inspect(|plane| plane.cut(&mut scene.objects));
        if scene.eye_dome && self.render.point_size.is_none() {
            scene.point_size = super::point_size::closing_point_size(&scene, self.image.size_or_default());
        }
        (scene, entries)
    }
}

/// Stand-ins that hold the objects in every frame, unless none moves.
fn sweep(objects: &[PlacedObject], rescaling: Rescaling) -> Option<Scene> {
    let stand_ins = || objects.iter().flat_map(|object| object.sweep(rescaling)).collect();
    objects.iter().any(PlacedObject::moves).then(|| Scene { objects: stand_ins(), ..Scene::default() })
}

fn has_strays(assets: &[ObjectAssets]) -> bool {
    assets.iter().any(|assets| assets.without_strays.is_some())
}

/// `Some(false)` removes every shadow. `Some(true)` gives one to the first light that can throw it, if none has any.
fn switch_shadows(lights: &[Light], shadows: Option<bool>) -> Vec<Light> {
    let mut lights = lights.to_vec();
    if shadows == Some(false) {
        lights.iter_mut().for_each(|light| light.shadow = None);
    } else if shadows == Some(true) && lights.iter().all(|light| light.shadow.is_none()) {
        let able = lights.iter_mut().filter(|light| light.with_shadow().validate().is_ok());
        able.take(1).for_each(|light| *light = light.with_shadow());
    }
    lights
}

fn sorted_once<'a>(files: impl Iterator<Item = &'a PathBuf>) -> Vec<PathBuf> {
    BTreeSet::from_iter(files).into_iter().cloned().collect()
}
