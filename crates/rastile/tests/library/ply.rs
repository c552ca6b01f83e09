//! PLY, as text and in both byte orders.

use rastile::{
    Part, Topology,
    formats::Problem,
    glam::{Vec2, Vec3, Vec4},
};

use crate::{Folder, assert_refused, clean, png, primitives, problems, unit_triangle};

const VERTICES: &str = "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n";
const FACES: &str = "element face 1\nproperty list uchar int vertex_indices\n";
const ROWS: &str = "0 0 0\n1 0 0\n0 1 0\n";

fn ascii(elements: &str, rows: &str) -> String {
    format!("ply\nformat ascii 1.0\n{elements}end_header\n{rows}")
}

pub(crate) fn ascii_triangle() -> String {
    ascii(&format!("{VERTICES}{FACES}"), &format!("{ROWS}3 0 1 2\n"))
}

pub(crate) fn binary_triangle(order: &str, bytes_of: fn(u32) -> [u8; 4]) -> Vec<u8> {
    let mut bytes = format!("ply\r\nformat binary_{order}_endian 1.0\n{VERTICES}{FACES}end_header\r\n").into_bytes();
    bytes.extend(crate::stl::UNIT.as_flattened().iter().flat_map(|axis| bytes_of(axis.to_bits())));
    bytes.push(3);
    bytes.extend([0, 1, 2].into_iter().flat_map(bytes_of));
    bytes
}

#[test]
fn every_form_gives_the_same_triangle() {
    let text = ascii_triangle();
    let texts = [
        text.replace('\n', " \r\n\r\n"),
        text.replace("element vertex", "comment from D:\\2024\\\nelement vertex"),
        text.replace("1 0 0", "1. -.0 +0e0").replace("element face", "comment caf\u{e9}\nelement face"),
        ascii(
            &format!("element camera 1\nproperty list uchar float lens\n{VERTICES}{FACES}"),
            &format!("2 5 5\n{ROWS}3 0 1 2"),
        ),
        ascii(&format!("{VERTICES}{}", FACES.replace("face", "tristrips")), &format!("{ROWS}4 0 1 2 -1")),
    ];
    let binaries = [binary_triangle("little", u32::to_le_bytes), binary_triangle("big", u32::to_be_bytes)];
    for bytes in texts.map(String::into_bytes).into_iter().chain(binaries) {
        assert_eq!(primitives(&clean("a.ply", bytes)), unit_triangle());
    }
}

#[test]
fn a_cloud_keeps_its_colours_and_normals() {
    let properties = ["x", "y", "z", "nx", "ny", "nz"].map(|name| format!("property double {name}\n")).concat();
    for (kind, color) in [("uchar", "255 0 188"), ("float", "1 0 0.737")] {
        let colors = ["red", "green", "blue"].map(|name| format!("property {kind} {name}\n")).concat();
        let model =
            clean("a.ply", ascii(&format!("element vertex 1\n{properties}{colors}"), &format!("0 0 0 0 2 0 {color}")))
                .model;
        let mesh = &model.parts[0].mesh;
        assert_eq!((mesh.topology(), mesh.normals().unwrap().next()), (Topology::Points, Some(Vec3::Y)));
        assert!(mesh.colors().unwrap()[0].abs_diff_eq(Vec4::new(1.0, 0.0, 0.5, 1.0), 0.01));
    }
}

#[test]
fn faces_may_have_their_own_texture_coordinates() {
    let folder = Folder::new();
    folder.write("skin.png", png(&[[9; 4]]));
    let elements = format!("comment TextureFile skin.png\n{VERTICES}{FACES}property list uchar float texcoord\n");
    let model = folder.load("a.ply", ascii(&elements, &format!("{ROWS}3 0 1 2 6 0 0 0.5 0 0 0.5")));
    let mesh = &model.model.parts[0].mesh;
    assert!(
        mesh.positions().zip(mesh.uvs().unwrap()).all(|(position, uv)| uv == Vec2::new(position.x, position.y) / 2.0)
    );
    assert_eq!((model.textures().len(), problems(&model)), (1, vec![]));
}

#[test]
fn a_lost_point_is_dropped_with_a_warning() {
    let model = Folder::new().load("a.ply", ascii(VERTICES, &ROWS.replace("1 0 0", "nan nan nan")));
    assert_eq!((primitives(&model).len(), problems(&model)), (2, vec![Problem::DroppedElement]));
}

#[test]
fn faults_are_refused() {
    let (text, bytes) = (ascii_triangle(), binary_triangle("big", u32::to_be_bytes));
    assert_refused("a.ply", text.replace("vertex 3", "vertex 4000000000"), "more than the file holds");
    assert_refused("a.ply", text.replace("0 1 2", "0 1 3"), "there is no vertex 3");
    assert_refused("a.ply", text.replace("1 0 0", "1 0"), "a.ply:11: a row lacks a number");
    assert_refused("a.ply", text.replace("float y", "real y"), "a.ply:5:");
    assert_refused("a.ply", text.replace("float y", "float why"), "`x`, `y` and `z`");
    assert_refused("a.ply", &bytes[..bytes.len() - 30], "counts 4 rows, but the file holds 1");
    assert_refused("a.ply", "solid", "not a PLY file");
}

#[test]
fn the_whole_rows_of_a_file_that_is_cut_short_are_drawn() {
    let [text, bytes] = [ascii_triangle().into_bytes(), binary_triangle("big", u32::to_be_bytes)].map(|mut file| {
        let count = file.windows(6).position(|word| word == b"face 1").unwrap() + 5;
        file[count] = b'3';
        file
    });
    for (file, end) in [(&text, &b""[..]), (&text, b"3 2 1"), (&text, b"3 2 1 0"), (&bytes, b"\x03\0\0\0\x01\0")] {
        let model = Folder::new().load("a.ply", [file, end].concat());
        assert_eq!((primitives(&model), problems(&model)), (unit_triangle(), vec![Problem::CutShort]));
    }
    let cloud = Folder::new().load("a.ply", ascii(&VERTICES.replace('3', "6"), &format!("{ROWS}1 1")));
    assert_eq!((primitives(&cloud).len(), problems(&cloud)), (3, vec![Problem::CutShort]));
}

#[test]
fn each_face_has_the_texture_that_it_numbers() {
    let folder = Folder::new();
    let [red, blue] = [[255, 0, 0, 255], [0, 0, 255, 255]];
    let pages = [("red.png", red), ("blue page.png", blue), ("unused.png", blue)];
    let paths = pages.map(|(name, texel)| folder.write(name, png(&[texel])));
    let comments = pages.map(|(name, _)| format!("comment TextureFile {name}\n")).concat();
    let faces = FACES.replace('1', "3") + "property list uchar float texcoord\nproperty int texnumber\n";
    let rows = "4 0 1 2 0 8 0 0 0 0 0 0 0 0 1\n3 0 1 2 6 0 0 0 0 0 0 0\n3 0 1 2 0 -1\n";
    let model = folder.load("a.ply", ascii(&format!("{comments}{VERTICES}{faces}"), &format!("{ROWS}{rows}")));
    let summary = |part: &Part| {
        (part.mesh.primitive_count(), part.material.diffuse_map.as_ref().map(|map| map.texture.to_rgba()))
    };
    assert_eq!(
        Vec::from_iter(model.model.parts.iter().map(summary)),
        [(1, None), (1, Some(red.into())), (2, Some(blue.into()))]
    );
    assert!(model.warnings.is_empty() && paths.iter().all(|path| model.files.contains(path)));
}

#[test]
fn splats_have_their_colours_and_sizes() {
    let names = "x y z nx ny nz f_dc_0 f_dc_1 f_dc_2 f_rest_0 opacity scale_0 scale_1 scale_2 rot_0";
    let properties: String = names.split(' ').map(|name| format!("property float {name}\n")).collect();
    let rows = "0 0 0 0 0 0 1.7725 -1.7725 0.84 7 30 0 -9 1.3863 1\n1 0 0 0 0 0 0 0 0 0 -9 0 0 0 1\n";
    let mesh = &clean("a.ply", ascii(&format!("element vertex 2\n{properties}"), rows)).model.parts[0].mesh;
    assert!(mesh.colors().unwrap()[0].abs_diff_eq(Vec4::new(1.0, 0.0, 0.5, 1.0), 0.01));
    // The square's area is the integral of a Gaussian whose deviations are 1 and 4. The second splat is all but clear.
    assert!(
        matches!(mesh.radii().unwrap(), [radius] if (4.0 * radius * radius - 4.0 * std::f32::consts::TAU).abs() < 0.01)
    );
}
