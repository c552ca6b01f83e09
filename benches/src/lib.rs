//! The scenes that the benchmarks and the race share: those of `rastile bench`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rastile::formats::{AssetCache, LoadedScene, SceneFile};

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
