//! PLY, as text and in both byte orders.

use rastile::{
    Topology,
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
    assert_refused("a.ply", &bytes[..bytes.len() - 1], "cut short");
    assert_refused("a.ply", "solid", "not a PLY file");
}
