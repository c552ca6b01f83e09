//! The built-in scenes, whose names work wherever `bench` and `profile` take a scene.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rastile::formats::SceneFile;

/// Each built-in scene's name and text.
const SUITE: [(&str, &str); 8] = [
    ("large-triangles", include_str!("../../scenes/suite/large-triangles.toml")),
    ("simple-shading", include_str!("../../scenes/suite/simple-shading.toml")),
    ("many-lights", include_str!("../../scenes/suite/many-lights.toml")),
    ("physical", include_str!("../../scenes/suite/physical.toml")),
    ("tiny-triangles", include_str!("../../scenes/suite/tiny-triangles.toml")),
    ("many-objects", include_str!("../../scenes/suite/many-objects.toml")),
    ("overdraw", include_str!("../../scenes/suite/overdraw.toml")),
    ("thumbnail", include_str!("../../scenes/suite/thumbnail.toml")),
];

/// The names of the suite's scenes. None has an ending, so none can be mistaken for a scene file or a model.
pub(crate) fn names() -> Vec<PathBuf> {
    SUITE.map(|(name, _)| name.into()).into()
}

/// Reads and checks a scene file, a model, or one of the suite's scenes. Its models are not loaded yet.
pub(crate) fn open(input: &Path) -> Result<SceneFile> {
    if let Some((_, text)) = SUITE.iter().find(|(name, _)| input == Path::new(name)) {
        return Ok(SceneFile::parse(text, "")?);
    }
    let names = SUITE.map(|(name, _)| name).join(", ");
    let unknown = format!("not a scene file, a model, or one of the built-in scenes: {names}");
    ensure!(input.extension().is_some(), "{}: {unknown}", input.display());
    Ok(SceneFile::open(input)?)
}
