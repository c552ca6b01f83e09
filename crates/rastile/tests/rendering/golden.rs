//! Each scene in `tests/golden` must give exactly the picture beside it.
//!
//! After a change that is meant to alter pixels, run the tests with `RASTILE_BLESS=1`, and look at the new pictures.

use std::{fs, path::Path};

use rastile::{
    TextureKind,
    formats::{AssetCache, SceneFile, load_texture},
};

use crate::render;

#[test]
fn scenes_give_their_pictures() {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden")).unwrap();
    let scenes: Vec<_> = files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "toml"))
        .collect();
    assert!(!scenes.is_empty());
    for path in scenes {
        let loaded = SceneFile::open(&path).unwrap().load(&AssetCache::default()).unwrap();
        let (image, picture) = (render(&loaded.scene, &loaded.shot), path.with_extension("png"));
        if std::env::var_os("RASTILE_BLESS").is_some() {
            image.save(&picture).unwrap();
        }
        let expected = load_texture(&picture, TextureKind::Color).unwrap().to_rgba();
        assert!(image.pixels().as_flattened() == expected, "{} has changed", path.display());
    }
}
