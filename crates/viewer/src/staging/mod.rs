//! A loaded file plus all that the user has changed. It becomes a scene to draw, or a scene file that draws the same.

mod modes;
mod pose;

use std::sync::Arc;

use modes::Finish;
pub(crate) use modes::{Channel, Mode, Modes};
pub(crate) use pose::Poses;
use rastile::{
    Camera, Edges, Light, Samples, Scene, Shot,
    formats::{
        SceneFile,
        scene_file::{CameraTable, LightTable, ensure_shadow},
    },
    glam::{UVec2, Vec3},
    studio,
};

use crate::loading::Subject;

/// Everything that decides a picture. It is cheap to copy and to compare.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Staging {
    pub(crate) subject: Arc<Subject>,
    pub(crate) camera: Camera,
    pub(crate) size: UVec2,
    pub(crate) modes: Modes,
    pub(crate) poses: Poses,
    /// The degrees by which the lights have turned about the scene's own camera target.
    pub(crate) light_turn: f32,
}

impl Staging {
    pub(crate) fn shot(&self) -> Shot {
        let samples = self.modes.samples.unwrap_or(self.subject.loaded.shot.samples);
        Shot { camera: self.camera, size: self.size, samples }
    }

    /// Whether the count of samples is only the default, which no key, flag or file asked for.
    pub(crate) fn allows_drafts(&self) -> bool {
        self.modes.channel == Channel::Color
            && self.modes.samples.is_none()
            && self.subject.file.image.samples.is_none()
    }

    /// The same with surfaces everywhere, for finding what lies under the pointer.
    pub(crate) fn solid(&self) -> Self {
        Self { modes: Modes { edges: Some(Edges::Hidden), ..self.modes }, ..self.clone() }
    }

    /// The file's objects in their poses, with no ground.
    pub(crate) fn posed_scene(&self) -> Scene {
        let mut scene = self.subject.loaded.scene.clone();
        for (&entry, pose) in &self.poses {
            let transformer = pose.transformer(&self.subject, entry);
            for copy in &mut scene.objects[self.subject.loaded.entries[entry].clone()] {
                copy.transform = transformer(copy);
            }
        }
        scene
    }

    /// All the objects as they are drawn.
    fn furnished_scene(&self) -> Scene {
        let mut scene = self.posed_scene();
        if self.modes.finish != Finish::default() {
            for entry in &self.subject.loaded.entries {
                let copies = &mut scene.objects[entry.clone()];
                let model = Arc::new(copies[0].model.map_materials(|material| self.modes.finish.applied_to(material)));
                copies.iter_mut().for_each(|copy| copy.model = model.clone());
            }
        }
        scene.objects.extend(self.ground_normal().map(|up| studio::ground(&scene, up)));
        scene
    }

    fn has_objects_of(&self, other: &Self) -> bool {
        (&self.subject, &self.poses, self.modes.finish, self.ground_normal())
            == (&other.subject, &other.poses, other.modes.finish, other.ground_normal())
    }

    /// Which way the ground faces, if there is one. A scene file takes it from the camera's `up`.
    fn ground_normal(&self) -> Option<Vec3> {
        /// The cosine past which the camera is rolled, and the ground should not roll with it.
        const UPRIGHT: f32 = 0.9999;
        let (up, camera_up) = (self.subject.loaded.up, self.camera.up);
        let is_upright = up.normalize_or_zero().dot(camera_up.normalize_or_zero()) > UPRIGHT;
        self.subject.has_ground.then_some(if is_upright { camera_up } else { up })
    }

    fn lights(&self) -> Vec<Light> {
        let loaded = &self.subject.loaded;
        let turned = |light: &Light| light.orbited(loaded.shot.camera.target, loaded.up, self.light_turn);
        let mut lights: Vec<Light> = loaded.scene.lights.iter().map(turned).collect();
        match self.modes.shadows.or(self.subject.hides_shadows.then_some(false)) {
            Some(false) => lights.iter_mut().for_each(|light| light.shadow = None),
            Some(true) => ensure_shadow(&mut lights),
            None => {}
        }
        lights
    }

    /// A scene file whose first frame is this picture.
    pub(crate) fn scene_file(&self) -> SceneFile {
        let (mut file, loaded) = (self.subject.file.clone(), &self.subject.loaded);
        file.image.size = Some(self.size);
        file.image.samples = Some(if self.shot().samples == Samples::One { 1 } else { 4 });
        file.camera = CameraTable::of(&self.camera, loaded.origin);
        file.light = self.lights().iter().map(|light| LightTable::of(light, loaded.origin)).collect();
        file.needs_shadow = false;
        let (render, modes) = (&mut file.render, self.modes);
        render.model_lights = None;
        render.edges = modes.edges.or(render.edges);
        // Normalising again would undo the moves, so its effect is written into every table.
        let rewrites_all = render.normalize.take_if(|_| !self.poses.is_empty()) == Some(true);
        for (entry, table) in file.object.iter_mut().enumerate() {
            if let Some(pose) = self.poses.get(&entry).copied().or(rewrites_all.then(Default::default)) {
                *table = pose.table(&self.subject, entry);
            }
            modes.finish.write_to(&mut table.material);
        }
        file
    }
}

/// Keeps the scene of the last staging, since most frames move nothing but the camera.
#[derive(Default)]
pub(crate) struct SceneCache(Option<(Staging, Scene)>);

impl SceneCache {
    pub(crate) fn set(&mut self, staging: &Staging) -> &Scene {
        self.0.take_if(|(last, _)| !staging.has_objects_of(last));
        let (_, scene) = self.0.get_or_insert_with(|| (staging.clone(), staging.furnished_scene()));
        scene.lights = staging.lights();
        scene.edges = staging.modes.edges.unwrap_or(staging.subject.loaded.scene.edges);
        scene
    }
}
