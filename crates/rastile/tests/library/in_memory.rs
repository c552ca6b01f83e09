//! Models that are loaded from bytes and a resolver.

use std::{collections::HashMap, path::PathBuf};

use rastile::formats::{Problem, load_model_from};

use crate::{Folder, clean, gltf_materials::with_two_maps, obj::CORNERS, ply, png, primitives, problems, stl};

fn archive<const N: usize>(files: [(&str, Vec<u8>); N]) -> HashMap<PathBuf, Vec<u8>> {
    files.map(|(name, contents)| (name.into(), contents)).into()
}

#[test]
fn every_format_gives_the_model_that_its_file_does() {
    let files = [
        ("a.obj", format!("{CORNERS}f 1 2 3").into()),
        ("a.stl", stl::ascii(&[stl::UNIT]).into()),
        ("a.stl", stl::binary(&[stl::UNIT])),
        ("a.ply", ply::ascii_triangle().into()),
        ("a.glb", with_two_maps().glb()),
    ];
    for (name, bytes) in files {
        let model = load_model_from(name, &bytes, &archive([])).unwrap();
        assert_eq!((primitives(&model), problems(&model)), (primitives(&clean(name, &bytes)), vec![]), "{name}");
    }
    assert!(load_model_from("cut.stl", &[0; 83], &archive([])).unwrap_err().to_string().starts_with("cut.stl: "));
}

#[test]
fn named_files_are_searched_for_as_they_are_on_a_disk() {
    let model = format!("mtllib ./A.MTL\nusemtl wall\n{CORNERS}f 1 2 3");
    let files = archive([
        ("house/a.mtl", b"newmtl wall\nmap_Kd C:\\Art\\Wall.PNG\nmap_Ks ../common/gloss.png\n".into()),
        ("house/textures/wall.png", png(&[[1, 2, 3, 255]])),
        ("common/gloss.png", png(&[[4, 5, 6, 255]])),
    ]);
    let loaded = load_model_from("house/a.obj", model.as_bytes(), &files).unwrap();
    let texels: Vec<_> = loaded.textures().iter().map(|(texture, _)| texture.to_rgba()).collect();
    assert_eq!((texels, problems(&loaded)), (vec![vec![1, 2, 3, 255], vec![4, 5, 6, 255]], vec![]));
}

#[test]
fn nothing_is_read_from_the_disk() {
    let folder = Folder::new();
    let library = folder.write("a.mtl", "newmtl a\nKd 1 0 0\n");
    let model = format!("mtllib a.mtl\nmtllib {}\n{CORNERS}f 1 2 3", library.display());
    let loaded = load_model_from(folder.path("a.obj"), model.as_bytes(), &archive([])).unwrap();
    assert_eq!((problems(&loaded), loaded.warnings[0].count), (vec![Problem::MissingLibrary], 2));
}
