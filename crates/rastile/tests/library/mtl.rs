//! OBJ's material libraries.

use rastile::{
    Material, TextureKind,
    formats::{LoadedModel, Problem},
    glam::{Vec2, Vec3},
};

use crate::{Folder, obj::CORNERS, png, problems};

const RED: [u8; 4] = [255, 0, 0, 255];

fn with_library(statements: &str) -> LoadedModel {
    let folder = Folder::new();
    folder.write("red.png", png(&[RED; 4]));
    folder.write("grey.png", png(&[0, 100, 200, 250].map(|level| [level, level, level, 255])));
    folder.write("broken.png", "not a picture");
    folder.write("a.mtl", format!("newmtl Material #25\n{statements}\n"));
    folder.load("a.obj", format!("{CORNERS}usemtl Material #25\nf 1 2 3\nmtllib a.mtl\n"))
}

#[track_caller]
fn material(statements: &str) -> Material {
    let model = with_library(statements);
    assert_eq!(model.warnings, []);
    (*model.model.parts[0].material).clone()
}

#[test]
fn colours_and_opacity_are_read_in_every_spelling() {
    assert_eq!(material("Kd 0.25").diffuse, Vec3::splat(0.25));
    assert_eq!(material("\tks 0,5 0.25 1 # shiny\nillum 2.000000").specular, Vec3::new(0.5, 0.25, 1.0));
    for (statements, opacity) in [("Tr 0.75", 0.25), ("d 1\nTr 1", 1.0), ("d -halo 0.5", 0.5)] {
        assert_eq!(material(statements).opacity, opacity);
    }
}

#[test]
fn a_map_has_its_options_and_turns_a_black_colour_white() {
    let material = material("Kd 0 0 0\nmap_kd -blendu on -s 2 3 1 -o 0.5 0.25 red.png");
    assert_eq!(material.diffuse, Vec3::ONE);
    assert_eq!(material.diffuse_map.unwrap().transform.transform_point2(Vec2::ONE), Vec2::new(2.5, 3.25));
}

#[test]
fn a_bump_map_holds_normals_or_heights() {
    let normals = material("map_Bump -bm 1 red.png").normal_map.unwrap().texture;
    assert_eq!((normals.kind(), &normals.to_rgba()[..4]), (TextureKind::Data, &RED[..]));
    let slopes = material("bump -bm 100 grey.png").normal_map.unwrap().texture.to_rgba();
    assert!(slopes[4] < 100 && slopes[5] == 128, "the normal leans away from the rise: {slopes:?}");
}

#[test]
fn map_d_is_alpha() {
    assert_eq!(
        material("map_Kd red.png\nmap_d grey.png").diffuse_map.unwrap().texture.to_rgba()[4..8],
        [255, 0, 0, 100]
    );
    assert_eq!(material("map_d grey.png").diffuse_map.unwrap().texture.to_rgba()[..4], [255, 255, 255, 0]);
}

#[test]
fn each_problem_has_its_warning() {
    for (statements, problem) in [
        ("map_Kd gone.png", Problem::MissingTexture),
        ("map_Kd broken.png", Problem::BrokenTexture),
        ("Ni -1.#IND00", Problem::NotFinite),
        ("Ka spectral file.rfl", Problem::Unsupported),
        ("Kd red", Problem::Unreadable),
    ] {
        assert_eq!(problems(&with_library(statements)), [problem]);
    }
    let model = Folder::new().load("a.obj", format!("mtllib gone.mtl\nusemtl wood\n{CORNERS}f 1 2 3"));
    assert_eq!(problems(&model), [Problem::MissingLibrary, Problem::UnknownMaterial]);
}

#[test]
fn names_in_another_encoding_stay_apart() {
    let folder = Folder::new();
    folder.write("one.mtl", b"newmtl \xba\xec\nKd 1 0 0\n");
    folder.write("no 2.mtl", b"newmtl \xc0\xb6\nKd 0 0 1\n");
    let faces = b"mtllib one.mtl no\\ 2.mtl\nusemtl \xba\xec\nf 1 2 3\nusemtl \xc0\xb6\nf 3 2 1\n";
    let model = folder.load("a.obj", [CORNERS.as_bytes(), faces].concat()).model;
    assert_eq!(model.parts.iter().map(|part| part.material.diffuse).collect::<Vec<_>>(), [Vec3::X, Vec3::Z]);
}
