//! A loaded model, ready to pose for each of its frames.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result, bail};
use rastile::{
    Camera, Light, Scene, Shadow, Shot,
    formats::{AssetCache, LoadedScene},
    studio,
};

use super::{
    arguments::Lights,
    camera_files::{Normalization, Record},
    guard, normalize,
    outputs::Layout,
    plan::{Plan, Planned},
};
use crate::messages::check_warnings;

pub(super) struct Subject {
    /// What the frames share. The objects have been moved here from `loaded`.
    scene: Arc<Scene>,
    loaded: LoadedScene,
    /// `None` leaves the camera to the scene's own motion.
    shots: Option<Vec<Shot>>,
    /// The shadow to give the built-in lights, if they follow the camera.
    following: Option<Option<Shadow>>,
}

/// All that is needed to draw one frame.
pub(super) struct Take {
    pub(super) scene: Arc<Scene>,
    pub(super) shot: Shot,
    pub(super) lights: Vec<Light>,
}

impl Subject {
    pub(super) fn load(plan: &Plan, model: &Planned) -> Result<Self> {
        if let Some(fault) = &model.input.fault {
            bail!("{fault}");
        }
        let arguments = plan.arguments;
        let mut file = arguments.picture.open(model.input.path.as_deref())?;
        file.image.size = plan.forced_size().or(file.image.size);
        // A GIF's pixels are clear or opaque, which would make a blot of the ground's soft shadow.
        if plan.outputs.layout == Some(Layout::Gif) && file.image.background.is_some_and(|color| color.w < 1.0) {
            file.render.ground = None;
        }
        let mut loaded =
            if arguments.data.normalize { normalize::load(&mut file)? } else { file.load(&AssetCache::default())? };
        check_warnings(&loaded.warnings, arguments.picture.strict)?;
        guard::check_model(plan, model, &loaded.files)?;

        let shots = plan.sequence.shots(&file, &loaded, plan.forced_size());
        let shadow = loaded.scene.lights.first().and_then(|light| light.shadow);

        let by_default = if shots.is_some() { plan.sequence.default_lights() } else { Lights::Fixed };
        let follows = loaded.has_studio_lights && arguments.sequence.lights.unwrap_or(by_default) == Lights::Follow;
        let objects = std::mem::take(&mut loaded.scene.objects);
        let scene = Arc::new(Scene { objects, ..loaded.scene.clone() });
        Ok(Self { scene, loaded, shots, following: follows.then_some(shadow) })
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        self.loaded.warnings.iter().map(ToString::to_string).collect()
    }

    pub(super) fn take(&mut self, frame: u32) -> Take {
        let shot = match &self.shots {
            Some(shots) => shots[frame as usize],
            None => {
                self.loaded.go_to_frame(frame);
                self.loaded.shot
            }
        };
        let following = self.following.map(|shadow| built_in_lights(&self.loaded, shot.camera, shadow));
        Take { scene: self.scene.clone(), shot, lights: following.unwrap_or_else(|| self.loaded.scene.lights.clone()) }
    }

    /// The name and the text of each camera file that is to be written.
    pub(super) fn camera_files(&mut self, plan: &Plan, model: &Planned) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let normalization = self.loaded.normalization.map(|(scale, offset)| Normalization { scale, offset });
        let encode = |(convention, path): (_, PathBuf)| {
            let shots: Vec<Shot> = model.frames.clone().map(|frame| self.take(frame).shot).collect();
            let record = Record::new(plan, model, &path, &shots, self.loaded.origin, normalization);
            let text =
                record.and_then(|record| record.encode(convention)).with_context(|| path.display().to_string())?;
            Ok((path, text))
        };
        plan.wanted_camera_files(model).map(encode).collect()
    }
}

fn built_in_lights(loaded: &LoadedScene, camera: Camera, shadow: Option<Shadow>) -> Vec<Light> {
    studio::three_point(&Camera { up: loaded.up, ..camera }, shadow)
}
