//! The settings and lights of a scene file, around objects that a program keeps for itself.

use std::{collections::HashMap, sync::Arc};

use glam::{UVec2, Vec3};
use rastile_formats::AssetCache;
use rastile_scene::{Camera, Object, Scene};

use crate::{
    Error, Sequence, ground,
    look::Polish,
    orbits::Orbits,
    scene_file::{CameraTable, EnvironmentTable, RenderTable, SceneFile},
};

/// All of a scene but its objects.
#[derive(Clone, Debug)]
pub struct Stage {
    empty: Scene,
    settings: RenderTable,
    /// What adjusts the built-in lighting, if the stage has that.
    studio: Option<EnvironmentTable>,
    up: Vec3,
}

impl Stage {
    /// The stage of a file's `[image]`, `[render]`, `[environment]` and `[[light]]`, and of its camera's `up`.
    pub fn new(file: &SceneFile, cache: &AssetCache) -> Result<Self, Error> {
        let rule = "`normalize` and `model_lights` apply only to the objects of a scene file";
        Error::check(file.render.normalize != Some(true) && file.render.model_lights != Some(true), rule)?;
        let loaded = file.load(cache)?;
        let empty = Scene { objects: Vec::new(), ..loaded.scene };
        Ok(Self {
            empty,
            settings: loaded.file.render,
            studio: loaded.has_studio_lights.then_some(loaded.file.environment),
            up: loaded.up,
        })
    }

    /// The scene of some objects, as a camera sees it. If the stage has no lights of its own, they go around that camera.
    pub fn scene(&self, objects: Vec<Object>, camera: &Camera) -> Scene {
        let mut scene = Scene { objects, ..self.empty.clone() };
        if let Some(studio) = &self.studio {
            let shadow = scene.lights.first().and_then(|key| key.shadow);
            (scene.environment, scene.lights) = studio.studio_around(&Camera { up: self.up, ..*camera }, shadow);
        }
        let polish = Polish::of(self.settings.polish, scene.environment.is_some());
        if polish != Polish::None {
            let mut models = HashMap::new();
            for Object { model, .. } in &mut scene.objects {
                // The original is kept, so that no other model can take its address meanwhile.
                let pair = models
                    .entry(Arc::as_ptr(model))
                    .or_insert_with(|| (model.clone(), Arc::new(polish.apply(model, |material| material))));
                *model = pair.1.clone();
            }
        }
        if self.settings.ground == Some(true) {
            scene.objects.push(ground(&scene, self.up));
        }
        scene
    }

    /// Cameras that frame some objects, as `table` asks: those of a turntable or of views, or else one.
    pub fn cameras(
        &self,
        objects: &[Object],
        table: &CameraTable,
        size: UVec2,
        sequence: &Sequence,
    ) -> Result<Vec<Camera>, Error> {
        table.check_framing()?;
        sequence.frame_count(&SceneFile::default().motion.motion())?;
        let scene = Scene { objects: objects.to_vec(), ..Scene::default() };
        let orbits = Orbits::framing(scene.without_strays().into_owned(), table, table.up.unwrap_or(self.up), size);
        Ok(match sequence {
            Sequence::Turntable(count) => orbits.turntable(*count),
            Sequence::Views(views) => orbits.views(views),
            _ => vec![orbits.own_camera()],
        })
    }
}
