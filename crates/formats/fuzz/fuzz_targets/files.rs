//! Reads any bytes as every kind of file. Whatever loads must also survive `info`, and `convert` and a second load.
//!
//! From `crates/formats`: `cargo fuzz run files --dev --sanitizer none`. Small real files in `fuzz/corpus/files` give
//! it a start.

#![no_main]

use std::{fs, sync::LazyLock};

use rastile_formats::{ModelInfo, load_model, write_glb};
use rastile_studio::scene_file::SceneFile;
use tempfile::TempDir;

const MODEL_OF_THE_LIBRARY: &str = "mtllib library.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in ["model.obj", "model.stl", "model.ply", "model.gltf"] {
        try_model(name, bytes);
    }
    fs::write(FOLDER.path().join("library.mtl"), [b"newmtl a\n", bytes].concat()).unwrap();
    try_model("dressed.obj", MODEL_OF_THE_LIBRARY.as_bytes());
    if let Ok(file) = SceneFile::parse(&String::from_utf8_lossy(bytes), FOLDER.path()) {
        SceneFile::parse(&file.to_toml().unwrap(), FOLDER.path()).unwrap();
    }
});

fn try_model(name: &str, bytes: &[u8]) {
    let [path, converted] = [name, "converted.glb"].map(|name| FOLDER.path().join(name));
    fs::write(&path, bytes).unwrap();
    if let Ok(model) = load_model(&path) {
        assert!(ModelInfo::of(&model).to_string().contains(name));
        write_glb(&converted, &model).unwrap();
        load_model(&converted).unwrap();
    }
}
