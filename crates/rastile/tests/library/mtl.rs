//! OBJ's material libraries.

use rastile::{
    AlphaMode, Material, TextureKind,
    formats::{LoadedModel, Problem},
    glam::{Vec2, Vec3},
};

use crate::{Folder, obj::CORNERS, png, problems};

const RED: [u8; 4] = [255, 0, 0, 255];

fn with_library(statements: &str) -> LoadedModel {
    let folder = Folder::new();
    folder.write("red.png", png(&[RED; 4]));
    folder.write("grey.png", png(&[0, 100, 200, 250].map(|level| [level, level, level, 255])));
    folder.write("stripes.png", png(&[[0, 0, 0, 255], [255; 4]]));
    folder.write("veil.png", png(&[[102, 102, 102, 255]]));
    folder.write("faint.png", png(&[[255, 0, 0, 0], [255, 0, 0, 102], [255, 0, 0, 102]]));
    folder.write("a -s 2.png", png(&[RED]));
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
    for (statements, opacity) in
        [("Tr 0.75", 0.25), ("d 1\nTr 1", 1.0), ("d -halo 0.5", 0.5), ("Tr 1", 1.0), ("d 0\nmap_d stripes.png", 1.0)]
    {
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

#[test]
fn an_invisible_model_is_opaque_but_an_invisible_part_stays_so() {
    let model = with_library("d 0");
    assert_eq!((model.model.parts[0].material.opacity, problems(&model)), (1.0, vec![Problem::Invisible]));
    let folder = Folder::new();
    folder.write("a.mtl", "newmtl wall\nnewmtl trigger\nd 0\n");
    let model = folder.load("a.obj", format!("mtllib a.mtl\n{CORNERS}usemtl wall\nf 1 2 3\nusemtl trigger\nf 1 2 3"));
    assert_eq!((model.model.parts[1].material.opacity, problems(&model)), (0.0, vec![]));
}

#[test]
fn a_zero_exponent_and_the_matt_illumination_models_have_no_highlight() {
    for statements in ["Ns 0\nillum 2", "Ns 50\nillum 1", "illum 0\nmap_Ks red.png"] {
        let material = material(&format!("Ks 1 1 1\n{statements}"));
        assert!(material.specular == Vec3::ZERO && material.specular_map.is_none(), "{statements}");
    }
    assert_eq!(material("Ks 1 1 1\nNs 50\nillum 3").specular, Vec3::ONE);
}

#[test]
fn a_map_alone_gives_its_own_colours() {
    for statements in ["map_Kd red.png", "map_Ka red.png", "map_Ka grey.png\nmap_Kd red.png"] {
        let material = material(statements);
        assert_eq!((material.diffuse, &material.diffuse_map.unwrap().texture.to_rgba()[..4]), (Vec3::ONE, &RED[..]));
    }
    assert_eq!(material("map_d stripes.png").diffuse, Material::default().diffuse);
}

#[test]
fn options_may_follow_a_files_name() {
    for (statement, expected) in
        [("red.png -s 2 3 -o 1 0 # tiles", [3.0, 3.0]), ("-s 2 2 a -s 2.png -clamp on", [2.0, 2.0])]
    {
        let map = material(&format!("map_Kd {statement}")).diffuse_map.unwrap();
        assert_eq!(map.transform.transform_point2(Vec2::ONE), Vec2::from(expected));
    }
    assert_eq!(material("bump red.png -bm 0.25").normal_scale, 0.25);
}

#[test]
fn a_converted_model_keeps_its_bump_strength() {
    let converted = rastile::formats::encode_glb(&with_library("norm -bm 0.25 red.png")).unwrap();
    assert_eq!(crate::clean("a.glb", converted).model.parts[0].material.normal_scale, 0.25);
}

#[test]
fn materials_with_different_bump_strengths_share_one_normal_map() {
    let folder = Folder::new();
    folder.write("grey.png", png(&[[0, 0, 0, 255], [99, 99, 99, 255]]));
    folder.write("a.mtl", "newmtl a\nbump -bm 8 grey.png\nnewmtl b\nbump -bm 2 grey.png\n");
    let model = folder.load("a.obj", format!("mtllib a.mtl\n{CORNERS}usemtl a\nf 1 2 3\nusemtl b\nf 1 2 3"));
    let scales: Vec<f32> = model.model.parts.iter().map(|part| part.material.normal_scale).collect();
    assert_eq!((scales, model.textures().len()), (vec![1.0, 0.25], 1));
}

/// The alpha of a material's diffuse map at some u, and its mode.
fn alpha_at(material: &Material, u: f32) -> (u8, Option<AlphaMode>) {
    let map = material.diffuse_map.as_ref().unwrap();
    let column = map.transform.transform_point2(Vec2::new(u, 0.0)).x.fract() * map.texture.size().x as f32;
    (map.texture.to_rgba()[4 * column as usize + 3], material.alpha)
}

#[test]
fn a_grey_mask_is_blended_and_a_faint_colour_map_is_opaque() {
    for (statements, expected) in [
        ("map_d veil.png", (102, Some(AlphaMode::Blend))),
        ("map_Kd faint.png\nmap_d faint.png", (102, Some(AlphaMode::Blend))),
        ("map_Kd faint.png", (255, None)),
        ("map_Kd red.png\nmap_d -imfchan r faint.png", (255, None)),
    ] {
        assert_eq!(alpha_at(&material(statements), 0.5), expected, "{statements}");
    }
}

#[test]
fn a_mask_has_its_own_scale_beside_a_colour_map() {
    for colors in
        ["", "map_Kd red.png", "map_Kd -s 2 2 red.png", "map_Kd -s 8 8 red.png", "map_Kd -s 2.7 1 -o 0.1 0 red.png"]
    {
        let material = material(&format!("{colors}\nmap_d -s 4 1 1 stripes.png"));
        for stripe in 0..8_u8 {
            let (alpha, mode) = alpha_at(&material, (f32::from(stripe) + 0.5) / 8.0);
            assert_eq!((alpha > 127, mode), (stripe % 2 == 1, None), "{colors}");
        }
    }
}

#[test]
fn the_library_and_the_material_that_were_meant_are_found() {
    for (library, statements) in [
        ("a.mtl", "mtllib a.mtl"),
        ("a.mtl", "mtllib old name.mtl\nusemtl red"),
        ("a.obj.mtl", "mtllib old.mtl"),
        ("a.mtl", "mtllib other.mtl\nusemtl red"),
        ("a.mtl", "usemtl red"),
    ] {
        let folder = Folder::new();
        folder.write(library, "newmtl red\nKd 1 0 0\n");
        folder.write("other.mtl", "newmtl blue\nKd 0 0 1\nnewmtl green\n");
        let model = folder.load("a.obj", format!("{statements}\n{CORNERS}f 1 2 3"));
        assert_eq!((model.model.parts[0].material.diffuse, problems(&model)), (Vec3::X, vec![]), "{statements}");
        let ambiguous = folder.load("b.obj", format!("mtllib other.mtl\n{CORNERS}f 1 2 3"));
        assert_eq!(problems(&ambiguous), [Problem::UnknownMaterial]);
    }
}

#[test]
fn a_colour_map_replaces_vertex_colours() {
    for (statement, has_colors) in [("map_Kd red.png", false), ("map_Kd gone.png", true), ("map_d red.png", true)] {
        let folder = Folder::new();
        folder.write("red.png", png(&[RED]));
        folder.write("a.mtl", format!("newmtl a\n{statement}"));
        let model =
            folder.load("a.obj", format!("mtllib a.mtl\n{}vt 0 0\nf 1/1 2/1 3/1", CORNERS.replace('\n', " 1 0 0\n")));
        assert_eq!(model.model.parts[0].mesh.colors().is_some(), has_colors, "{statement}");
    }
}
