//! Which files a model may name, and how they are found.

use std::path::PathBuf;

use rastile::formats::{Disk, LoadedModel, Problem, load_model};
use serde_json::json;

use crate::{Folder, gltf::Document, obj::CORNERS, png, problems};

fn textured_model(folder: &Folder, name: &str) -> PathBuf {
    folder.write("model/a.mtl", format!("newmtl a\nmap_Kd {name}\n"));
    folder.write("model/a.obj", format!("mtllib a.mtl\nusemtl a\n{CORNERS}f 1 2 3\n"))
}

fn with_texture(folder: &Folder, name: &str) -> LoadedModel {
    load_model(textured_model(folder, name)).unwrap()
}

fn is_textured(model: &LoadedModel) -> bool {
    model.warnings.is_empty() && model.textures().len() == 1
}

/// A glTF model whose one buffer is written to `place`, and named as `uri`.
fn model_with_buffer(folder: &Folder, place: &str, uri: &str) -> PathBuf {
    let Document { mut json, buffer } = Document::triangle();
    folder.write(place, buffer);
    json["buffers"] = json!([{ "byteLength": 36, "uri": uri }]);
    folder.write("model/a.gltf", json.to_string())
}

#[test]
fn textures_are_found_by_the_names_that_other_machines_gave_them() {
    let folder = Folder::new();
    for name in ["model/maps/old wall.png", "model/textures/tile.jpg", "Images/floor.png", "elsewhere/tile.jpg"] {
        folder.write(name, png(&[[9; 4]]));
    }
    for name in [
        r"maps\old wall.png",
        r"MAPS\\Old Wall.PNG",
        r"C:\Art\maps\old wall.png",
        r"\\server\tile.jpg",
        "../elsewhere/tile.jpg",
        "../Images/floor.png",
        "floor.png",
    ] {
        assert!(is_textured(&with_texture(&folder, name)), "{name}");
    }
}

#[test]
fn a_file_outside_the_models_folder_is_read_only_if_its_folder_is_allowed() {
    let folder = Folder::new();
    let photo = folder.write("private/photo.png", png(&[[9; 4]]));
    let disk = Disk::allowing([folder.path("private")]);
    for name in ["../private/photo.png", "../model/../private/photo.png", photo.to_str().unwrap()] {
        let model = with_texture(&folder, name);
        assert_eq!((problems(&model), model.textures().len()), (vec![Problem::MissingTexture], 0));
        let advice = format!("--allow-folder {}", folder.path("private").canonicalize().unwrap().display());
        assert!(model.warnings[0].to_string().ends_with(&advice), "{}", model.warnings[0]);
        assert!(is_textured(&disk.load_model(textured_model(&folder, name)).unwrap()));
    }
    let model = model_with_buffer(&folder, "private/shared.bin", "../private/shared.bin");
    assert!(load_model(&model).unwrap_err().to_string().contains("--allow-folder"));
    assert_eq!(disk.load_model(&model).unwrap().warnings, []);
}

#[test]
fn a_folder_of_textures_beside_the_model_gives_only_images() {
    let folder = Folder::new();
    folder.write("materials/a.mtl", "newmtl a");
    let model = folder.load("model/a.obj", format!("mtllib ../materials/a.mtl\n{CORNERS}f 1 2 3"));
    assert_eq!(problems(&model), [Problem::MissingLibrary]);
    assert!(load_model(model_with_buffer(&folder, "maps/a.bin", "../maps/a.bin")).is_err());
}

#[test]
fn a_neighbour_does_not_serve_as_a_buffer() {
    for name in ["notes.txt", "id_rsa", ".env"] {
        let folder = Folder::new();
        let error = load_model(model_with_buffer(&folder, &format!("model/{name}"), name)).unwrap_err();
        assert!(error.to_string().contains("must end in .bin"), "{error}");
    }
}

#[test]
fn a_batch_lists_a_folder_once() {
    let (folder, disk) = (Folder::new(), Disk::default().listing_once());
    let model = textured_model(&folder, "WALL.png");
    assert_eq!(problems(&disk.load_model(&model).unwrap()), [Problem::MissingTexture]);
    folder.write("model/wall.png", png(&[[9; 4]]));
    assert_eq!(problems(&disk.clone().load_model(&model).unwrap()), [Problem::MissingTexture]);
    assert!(is_textured(&load_model(&model).unwrap()));
}

#[cfg(unix)]
mod links {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_link_leads_to_nothing_that_a_name_could_not() {
        let folder = Folder::new();
        let model = model_with_buffer(&folder, "model/notes", "notes.bin");
        symlink("notes", folder.path("model/notes.bin")).unwrap();
        assert!(load_model(model).unwrap_err().to_string().contains("must end in .bin"));

        symlink(folder.write("private/photo.png", png(&[[9; 4]])), folder.path("model/link.png")).unwrap();
        symlink("private", folder.path("textures")).unwrap();
        for name in ["link.png", "../textures/photo.png"] {
            assert_eq!(problems(&with_texture(&folder, name)), [Problem::MissingTexture]);
        }
    }

    #[test]
    fn a_cache_may_keep_each_file_under_its_hash() {
        let folder = Folder::new();
        let models = [textured_model(&folder, "a.png"), model_with_buffer(&folder, "model/a.bin", "a.bin")];
        folder.write("model/a.png", png(&[[9; 4]]));
        for (hash, ending) in ["obj", "mtl", "png", "gltf", "bin"].into_iter().enumerate() {
            let file = folder.path(&format!("model/a.{ending}"));
            let blob = folder.write(&format!("blobs/{hash}"), "");
            std::fs::rename(&file, &blob).and_then(|()| symlink(blob, file)).unwrap();
        }
        let [textured, buffered] = models.map(|model| load_model(model).unwrap());
        assert!(is_textured(&textured) && buffered.warnings.is_empty());
    }

    #[test]
    fn a_link_to_a_model_finds_the_files_beside_its_target() {
        let folder = Folder::new();
        folder.write("model/a.png", png(&[[9; 4]]));
        folder.write("chosen/list.txt", "");
        symlink(textured_model(&folder, "a.png"), folder.path("chosen/b.obj")).unwrap();
        assert!(is_textured(&load_model(folder.path("chosen/b.obj")).unwrap()));
    }
}
