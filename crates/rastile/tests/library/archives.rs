//! Models in ZIP and gzip files.

use std::io::{Cursor, Write};

use rastile::formats::{Disk, Problem, is_model, limits, load_model};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{
    Folder, assert_refused, clean, gltf::Document, obj::CORNERS, png, primitives, problems, stl, unit_triangle,
};

pub(crate) fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(contents).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub(crate) fn gzip(contents: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(contents).unwrap();
    encoder.finish().unwrap()
}

fn dressed_triangle() -> Vec<u8> {
    format!("mtllib a.mtl\nusemtl wall\n{CORNERS}f 1 2 3").into()
}

const LIBRARY: &[u8] = b"newmtl wall\nmap_Kd C:\\Art\\Wall.PNG\n";

#[test]
fn a_download_is_read_with_its_textures_even_from_an_archive_within_it() {
    let (model, texture) = (dressed_triangle(), png(&[[1, 2, 3, 255]]));
    let source = zip(&[("a.obj", &model), ("a.mtl", LIBRARY)]);
    let downloads = [
        zip(&[("__MACOSX/._a.glb", b"junk"), ("x\\a.obj", &model), ("x/A.MTL", LIBRARY), ("x/2k/wall.png", &texture)]),
        zip(&[("source/a.zip", &source), ("textures/wall.png", &texture)]),
    ];
    for download in downloads {
        let loaded = clean("download.zip", download);
        assert_eq!((primitives(&loaded), loaded.textures()[0].0.to_rgba()), (unit_triangle(), vec![1, 2, 3, 255]));
        assert!(matches!(&loaded.files[..], [only] if only.ends_with("download.zip")));
    }
}

#[test]
fn a_model_in_an_archive_reads_nothing_outside_it() {
    let folder = Folder::new();
    let library =
        format!("newmtl wall\nmap_Kd ../wall.png\nmap_Ks {}", folder.write("wall.png", png(&[[9; 4]])).display());
    let loaded = folder.load("a.zip", zip(&[("../a.obj", &dressed_triangle()), ("a.mtl", library.as_bytes())]));
    assert_eq!((problems(&loaded), loaded.warnings[0].count), (vec![Problem::MissingTexture], 2));
}

#[test]
fn the_best_model_is_drawn_and_a_path_chooses_another() {
    let (folder, [one, two]) = (Folder::new(), [1, 2].map(|count| stl::binary(&vec![stl::UNIT; count])));
    let loaded = folder.load("a.zip", zip(&[("lid.stl", &one), ("cup.stl", &two), ("cup.xyz", b"0 0 0")]));
    assert_eq!((problems(&loaded), loaded.warnings[0].count), (vec![Problem::OtherModel], 1));
    assert!(loaded.warnings[0].to_string().contains("a.zip/lid.stl"));
    let lid = load_model(folder.path("a.zip/LID.stl")).unwrap();
    assert_eq!((primitives(&lid), problems(&lid)), (unit_triangle(), vec![]));
    assert!(load_model(folder.path("a.zip/pot.stl")).unwrap_err().to_string().ends_with("has no file `pot.stl`"));
    assert!(is_model(folder.path("a.zip")) && !is_model(folder.write("photos.zip", zip(&[("a.png", b"")]))));
}

#[test]
fn a_gzip_file_reads_the_files_beside_it() {
    let folder = Folder::new();
    let named = [folder.write("a.mtl", LIBRARY), folder.write("wall.png", png(&[[1, 2, 3, 255]]))];
    for name in ["a.obj.gz", "a.obj", "a"] {
        let loaded = folder.load(name, gzip(&dressed_triangle()));
        assert_eq!((primitives(&loaded), loaded.textures().len()), (unit_triangle(), 1), "{name}");
        assert!(named.iter().all(|file| Disk::default().named_files(&[&folder.path(name)]).contains(file)));
    }
    assert!(is_model("a.STL.gz") && !is_model("notes.txt.gz"));
}

#[test]
fn gltf_in_an_archive_is_packed_whole() {
    let (mut document, folder) = (Document::triangle(), Folder::new());
    document.json["buffers"] = serde_json::json!([{ "byteLength": 36, "uri": "a.bin" }]);
    document.json["extras"] = "kept".into();
    let download = zip(&[("a.gltf", document.json.to_string().as_bytes()), ("a.bin", &document.buffer)]);
    let glb = Disk::default().convert_model(folder.write("a.zip", download)).unwrap().glb;
    assert!(String::from_utf8_lossy(&glb).contains("kept"));
    assert_eq!(primitives(&clean("a.glb", glb)), unit_triangle());
}

#[test]
fn faults_are_refused_by_name() {
    let model = stl::binary(&[stl::UNIT]);
    let whole = zip(&[("a.stl", &model)]);
    assert_refused("a.zip", &whole[..whole.len() - 30], "damaged or cut short");
    assert_refused("a.stl.gz", &gzip(&model)[..30], "damaged or cut short");
    assert_refused("a.zip", zip(&[("a.txt", b"")]), "holds no model");
    assert_refused("a.zip", zip(&[("a.step", b"")]), "STEP is not read");
    assert_refused("a.zip", zip(&[("b.obj", b"v 0 0 0\nf 1 1 9\n")]), "b.obj:2: ");
    let nested = (0..=limits::MAX_ARCHIVE_DEPTH).fold(model, |inner, _| gzip(&inner));
    assert_refused("a.stl.gz", nested, "archives within each other");
    // The directory at the end says that the file is shorter than it is.
    let mut lying = whole.clone();
    let directory = lying.windows(4).position(|word| word == b"PK\x01\x02").unwrap();
    lying[directory + 24] = 10;
    assert_refused("a.zip", lying, "`a.stl` is damaged");
}
