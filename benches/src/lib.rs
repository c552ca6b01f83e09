//! What the benchmarks and the race share: the scenes of `rastile bench`, and writers of model files.

pub mod files;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use rastile::{
    Material, Scene, Shadow,
    formats::{AssetCache, LoadedScene, SceneFile},
    studio,
};

const SUITE_FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/cli/scenes/suite");

/// The names of the suite's scenes.
pub fn suite() -> Result<Vec<PathBuf>> {
    let mut names = Vec::new();
    for entry in std::fs::read_dir(SUITE_FOLDER).context(SUITE_FOLDER)? {
        names.extend(entry?.path().file_stem().map(PathBuf::from));
    }
    names.sort();
    Ok(names)
}

/// Loads a scene file, a model, or the suite's scene of that name.
///
/// The invisible ground under a bare model is left out, because its shader is written in Rust.
pub fn load(scene: impl AsRef<Path>) -> Result<LoadedScene> {
    let scene = scene.as_ref();
    let is_in_suite = scene.extension().is_none() && suite()?.iter().any(|name| name == scene);
    let path = if is_in_suite { &Path::new(SUITE_FOLDER).join(scene).with_extension("toml") } else { scene };
    let mut file = SceneFile::open(path)?;
    file.render.ground = None;
    Ok(file.load(&AssetCache::default())?)
}

/// [`load`], in the terms that the race's OpenGL has too: Blinn-Phong materials under lights, with no environment, occlusion
/// or tone mapping.
pub fn load_plain(scene: impl AsRef<Path>) -> Result<LoadedScene> {
    let mut loaded = load(scene)?;
    let Scene { ambient, exposure, tone_mapping, .. } = Scene::default();
    let scene = &mut loaded.scene;
    if scene.environment.take().is_some() {
        (scene.ambient, scene.lights) = (ambient, studio::three_point(&loaded.shot.camera, Some(Shadow::default())));
    }
    (scene.ambient_occlusion, scene.background_top, scene.exposure, scene.tone_mapping) =
        (false, None, exposure, tone_mapping);
    let mut models = HashMap::new();
    for object in &mut scene.objects {
        let plain = || Arc::new(object.model.map_materials(|own| Material { physical: None, ..own.clone() }));
        // The original is kept, so that no other model can take its address meanwhile.
        let (_, plain) = models.entry(Arc::as_ptr(&object.model)).or_insert_with(|| (object.model.clone(), plain()));
        object.model = plain.clone();
    }
    Ok(loaded)
}
