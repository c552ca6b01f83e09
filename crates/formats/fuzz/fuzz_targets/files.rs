//! Reads any bytes as every kind of file. Whatever loads must also survive `info`, and `convert` and a second load.
//!
//! From `crates/formats`: `cargo fuzz run files --dev --sanitizer none`. Small real files in `fuzz/corpus/files` give
//! it a start.

#![no_main]

use std::{
    fs,
    io::{Cursor, Write},
    sync::LazyLock,
};

use rastile_formats::{ModelInfo, load_model, write_glb};
use rastile_studio::scene_file::SceneFile;
use tempfile::TempDir;

const MODEL_OF_THE_LIBRARY: &str = "mtllib library.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

const MODEL_OF_THE_PROJECT: &str = r#"<model><object id="1"><vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/>
    <vertex x="0" y="1" z="0"/><triangle v1="0" v2="1" v3="2"/></object><item objectid="1"/></model>"#;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in [
        "model",
        "model.obj",
        "model.stl",
        "model.ply",
        "model.gltf",
        "model.dae",
        "model.fbx",
        "model.off",
        "model.xyz",
    ] {
        try_model(name, bytes);
    }
    // Damage to an archive would only fail its checksum, so the bytes are also packed as each of a 3MF file's parts.
    try_model("model.3mf", &zip(&[("3D/3dmodel.model", bytes)]));
    let settings = ["model_settings", "project_settings", "Slic3r_PE"].map(|name| format!("Metadata/{name}.config"));
    let mut project = Vec::from_iter(settings.iter().map(|name| (name.as_str(), bytes)));
    project.push(("3D/3dmodel.model", MODEL_OF_THE_PROJECT.as_bytes()));
    try_model("project.3mf", &zip(&project));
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

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, contents) in files {
        zip.start_file(*name, options).unwrap();
        zip.write_all(contents).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
