//! Which files a model may name, and how they are found.

use rastile::formats::{LoadedModel, Problem, load_model};
use serde_json::json;

use crate::{Folder, gltf::Document, obj::CORNERS, png, problems};

fn with_texture(folder: &Folder, name: &str) -> LoadedModel {
    folder.write("model/a.mtl", format!("newmtl a\nmap_Kd {name}\n"));
    folder.load("model/a.obj", format!("mtllib a.mtl\nusemtl a\n{CORNERS}f 1 2 3\n"))
}

#[test]
fn textures_are_found_by_the_names_that_other_machines_gave_them() {
    let folder = Folder::new();
    for name in ["model/maps/old wall.png", "model/textures/tile.jpg", "common/floor.png"] {
        folder.write(name, png(&[[9; 4]]));
    }
    for name in [
        r"maps\old wall.png",
        r"MAPS\\Old Wall.PNG",
        r"C:\Art\maps\old wall.png",
        r"\\server\tile.jpg",
        "../common/floor.png",
    ] {
        let model = with_texture(&folder, name);
        assert!(model.warnings.is_empty() && model.textures().len() == 1, "{name}");
    }
}

#[test]
fn only_images_and_libraries_are_read_outside_the_models_folder() {
    let folder = Folder::new();
    let private = folder.write("private.txt", png(&[[9; 4]]));
    for name in ["../private.txt", private.to_str().unwrap(), ".."] {
        assert_eq!(problems(&with_texture(&folder, name)), [Problem::MissingTexture]);
    }
    let document = Document::triangle();
    folder.write("outside.bin", &document.buffer);
    let mut text = document.json;
    text["buffers"] = json!([{ "byteLength": 36, "uri": "../outside.bin" }]);
    let error = load_model(folder.write("model/a.gltf", text.to_string())).unwrap_err();
    assert!(error.to_string().contains("outside the model's folder"), "{error}");
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_out_of_the_folder() {
    let folder = Folder::new();
    folder.write("model/a.mtl", "");
    std::os::unix::fs::symlink(folder.write("private.txt", png(&[[9; 4]])), folder.path("model/link.png")).unwrap();
    assert_eq!(problems(&with_texture(&folder, "link.png")), [Problem::MissingTexture]);
}
