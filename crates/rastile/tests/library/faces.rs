//! Faces as exporters leave them: back to back, wound both ways, twisted, or crossing themselves.

use std::f32::consts::TAU;

use proptest::prelude::*;
use rastile::{
    Cull,
    formats::LoadedModel,
    glam::{Vec2, Vec3},
};
use serde_json::json;

use crate::{Folder, assert_same_picture, clean, gltf::Document, obj::CORNERS, seeded};

const SIDE: usize = 9;

/// The vertices of a bumpy dome, each with a normal that points up and out, and then one that is its reverse.
fn dome_vertices() -> String {
    let vertex = |at: usize| {
        let across = Vec2::new((at % SIDE) as f32, (at / SIDE) as f32) / 4.0 - 1.0;
        let [x, y, z] = [across.x, 0.02 * (at % 2) as f32 - across.length_squared() / 3.0, -across.y];
        format!("v {x} {y} {z}\nvn {x} 1.5 {z}\nvn {} -1.5 {}\n", -x, -z)
    };
    (0..SIDE * SIDE).map(vertex).collect()
}

/// The dome's quads, wound to face up.
fn dome_quads() -> impl Iterator<Item = Vec<usize>> {
    (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE < SIDE - 1).map(|at| vec![at, at + 1, at + SIDE + 1, at + SIDE])
}

fn halves(quad: Vec<usize>) -> [Vec<usize>; 2] {
    [vec![quad[0], quad[1], quad[2]], vec![quad[0], quad[2], quad[3]]]
}

fn reversed(mut face: Vec<usize>) -> Vec<usize> {
    face.reverse();
    face
}

const UP: Option<usize> = Some(1);
const DOWN: Option<usize> = Some(2);

fn written(faces: impl IntoIterator<Item = Vec<usize>>, normals: Option<usize>) -> String {
    let corner = |vertex: usize| {
        format!(" {}//{}", vertex + 1, normals.map_or(String::new(), |which| (2 * vertex + which).to_string()))
    };
    faces.into_iter().map(|face| format!("f{}\n", face.into_iter().map(corner).collect::<String>())).collect()
}

#[track_caller]
fn assert_same_dome(faces: &str, clean_faces: &str) {
    let folder = Folder::new();
    folder.write("a.mtl", "newmtl red\nKd 1 0 0\nnewmtl white\nKd 1 1 1\n");
    let write = |name, faces| folder.write(name, format!("mtllib a.mtl\nusemtl red\n{}{faces}", dome_vertices()));
    assert_same_picture(write("odd.obj", faces), write("clean.obj", clean_faces));
}

#[test]
fn of_two_faces_that_lie_back_to_back_the_one_that_faces_the_eye_is_drawn() {
    let triangles = || dome_quads().flat_map(halves);
    let backs = [
        written(triangles().map(reversed), DOWN),
        written(triangles().map(reversed), UP),
        written(triangles().step_by(3).map(reversed), DOWN),
        written(dome_quads().map(reversed), DOWN),
        written(dome_quads().map(reversed).flat_map(halves), None),
    ];
    let front = written(triangles(), UP);
    for back in backs {
        assert_same_dome(&format!("usemtl white\n{back}usemtl red\n{front}"), &front);
        assert_same_dome(&format!("{front}usemtl white\n{back}"), &front);
    }
}

#[test]
fn only_the_faces_that_have_another_at_their_backs_are_culled() {
    let folder = Folder::new();
    folder.write("a.mtl", "newmtl front\nnewmtl back\n");
    let pentagon = "v 0 0 1\nv 2 0 1\nv 3 1 1\nv 1 3 1\nv -1 1 1\n";
    let faces = format!("usemtl front\nf 1 2 3\n{pentagon}f 4 5 6 7 8\n{pentagon}usemtl back\nf 13 12 11 10 9\n");
    let model = folder.load("a.obj", format!("mtllib a.mtl\n{CORNERS}{faces}"));
    let parts: Vec<_> =
        model.model.parts.iter().map(|part| (part.mesh.primitive_count(), part.material.cull)).collect();
    assert_eq!(parts, [(1, None), (3, Some(Cull::Back)), (3, Some(Cull::Back))]);
    assert_eq!(Vec::from_iter(model.materials().iter().map(|(_, name)| name.unwrap())), ["front", "front", "back"]);

    let tetrahedron = clean("a.obj", format!("{CORNERS}v 0 0 1 1 0 0\nf 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n"));
    assert_eq!(Vec::from_iter(tetrahedron.model.parts.iter().map(|part| part.material.cull)), [None]);
}

#[test]
fn the_opposite_faces_of_boxes_do_not_lie_back_to_back() {
    let cube = rastile::shapes::cube();
    let positions: Vec<Vec3> = cube.positions().collect();
    let mut text = String::from("vt 0 0\n");
    for (size, corners) in (1..400_u16).flat_map(|size| cube.primitives().map(move |corners| (size, corners))) {
        let scaled = corners.iter().map(|&vertex| positions[vertex as usize] * f32::from(size) / 8.0);
        text.extend(scaled.map(|Vec3 { x, y, z }| format!("v {x} {y} {z}\n")).chain(["f -3/1 -2/1 -1/1\n".into()]));
    }
    assert_eq!(Vec::from_iter(clean("a.obj", text).model.parts.iter().map(|part| part.material.cull)), [None]);
}

#[test]
fn gltf_meshes_are_back_to_back_only_if_they_are_in_one_place() {
    for (height, expected) in [(0, Some(Cull::Back)), (1, None)] {
        let mut document = Document::triangle();
        let [a, b, c] = crate::stl::UNIT;
        let mesh =
            |positions: usize| json!({ "primitives": [{ "attributes": { "POSITION": positions }, "material": 0 }] });
        document.json["meshes"] = json!([mesh(0), mesh(document.floats("VEC3", &[c, b, a]))]);
        document.json["materials"] = json!([{ "doubleSided": true }]);
        document.json["nodes"] = json!([{ "mesh": 0, "children": [1] }, { "mesh": 1, "translation": [0, 0, height] }]);
        assert_eq!(Vec::from_iter(document.load().model.parts.iter().map(|part| part.material.cull)), [expected; 2]);
    }
}

#[test]
fn generated_normals_do_not_cancel_between_the_sides_of_a_sheet() {
    let front = written(dome_quads().flat_map(halves), None);
    let back = written(dome_quads().flat_map(halves).map(reversed), None);
    for groups in ["", "s 1\n"] {
        assert_same_dome(&format!("{groups}{front}{back}"), &format!("{groups}{front}"));
    }
}

#[test]
fn winding_changes_no_picture() {
    let triangles = || dome_quads().flat_map(halves);
    let turn_every = |period: usize| {
        (0..).zip(triangles()).map(move |(at, face)| if at % period == 0 { reversed(face) } else { face })
    };
    for (period, normals, groups) in [(1, UP, ""), (3, UP, ""), (3, DOWN, ""), (3, None, ""), (2, None, "s 1\n")] {
        let clean_faces = written(triangles(), normals.and(UP));
        assert_same_dome(
            &format!("{groups}{}", written(turn_every(period), normals)),
            &format!("{groups}{clean_faces}"),
        );
    }
}

#[test]
fn a_face_that_is_turned_over_keeps_its_outline() {
    let mesh = &clean("a.obj", format!("{CORNERS}v 1 1 0\nvn 0 0 -1\nf 1//1 2//1 4//1 3//1")).model.parts[0].mesh;
    let positions: Vec<Vec3> = mesh.positions().collect();
    for (corners, edges) in mesh.primitives().zip(mesh.polygon_edges()) {
        let side = |side: usize| positions[corners[(side + 1) % 3] as usize] - positions[corners[side] as usize];
        assert!(side(0).cross(side(1)).z < 0.0);
        assert!((0..3).all(|at| (edges >> at & 1 == 1) == (side(at).length() == 1.0)));
    }
}

#[test]
fn a_knife_edge_stays_sharp_whichever_way_its_faces_are_wound() {
    for second in ["2 1 4", "1 2 4"] {
        let model = clean("a.obj", format!("{CORNERS}v 0 1 1\nf 1 2 3\nf {second}"));
        let normals = crate::normals_at(&model, Vec3::ZERO);
        assert!(normals.len() == 2 && normals.contains(&Vec3::Z), "{normals:?}");
    }
}

fn polygon(corners: impl IntoIterator<Item = Vec3>) -> LoadedModel {
    let vertices: Vec<String> = corners.into_iter().map(|Vec3 { x, y, z }| format!("v {x} {y} {z}\n")).collect();
    let face: String = (1..=vertices.len()).map(|corner| format!(" {corner}")).collect();
    clean("a.obj", format!("{}f{face}\n", vertices.concat()))
}

/// Twice the area of each triangle, as it is seen from +Z.
fn areas(model: &LoadedModel) -> Vec<f32> {
    let mesh = &model.model.parts[0].mesh;
    let positions: Vec<Vec3> = mesh.positions().collect();
    let area = |corners: &[u32]| {
        let [a, b, c] = [0, 1, 2].map(|corner| positions[corners[corner] as usize]);
        (b - a).cross(c - a).z
    };
    mesh.primitives().map(area).collect()
}

#[test]
fn a_long_face_that_crosses_itself_keeps_all_its_triangles() {
    let scattered = (0..20_000_u64).map(|at| Vec3::new((at * at % 10_007) as f32, (at * at * at % 9_973) as f32, 0.0));
    assert_eq!(areas(&polygon(scattered)).len(), 19_998);
}

#[test]
fn one_small_crossing_spoils_no_more_of_an_outline() {
    let petal = |at: u16| Vec2::from_angle(TAU * f32::from(at) / 600.0) * (2.0 + (TAU * f32::from(at) / 100.0).cos());
    let mut corners: Vec<Vec3> = (0..600).map(|at| petal(at).extend(0.0)).collect();
    let whole: f32 = areas(&polygon(corners.clone())).iter().sum();
    corners.swap(50, 52);
    let covered: f32 = areas(&polygon(corners)).into_iter().map(f32::abs).sum();
    assert!((covered / whole - 1.0).abs() < 1e-3, "{covered} of {whole}");
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn any_polygon_gives_two_triangles_fewer_than_it_has_corners(corners in prop::collection::vec(prop::array::uniform3(-3_i8..3), 4..14)) {
        let model = polygon(corners.iter().map(|corner| corner.map(f32::from).into()));
        let sides: u32 = model.model.parts[0].mesh.polygon_edges().map(u8::count_ones).sum();
        prop_assert_eq!((areas(&model).len() + 2, sides as usize), (corners.len(), corners.len()));
    }

    /// Each column of a skyline has a hole, which the outline reaches from the ground and leaves the same way.
    #[test]
    fn an_outline_with_holes_and_corners_in_line_is_covered_once(
        columns in prop::collection::vec((4_u8..7, any::<bool>()), 1..9),
        start in 0_usize..99,
    ) {
        let (mut ground, mut sky) = (Vec::new(), Vec::new());
        for (left, &(height, has_hole)) in (0_u8..).step_by(3).zip(&columns) {
            ground.push([left, 0]);
            let hole = [[1, 0], [1, 1], [1, 2], [2, 2], [2, 1], [1, 1], [1, 0]];
            ground.extend(hole.map(|[x, y]| [left + x, y]).into_iter().filter(|_| has_hole));
            sky.extend([[left, height], [left + 3, height]]);
        }
        ground.push([3 * columns.len() as u8, 0]);
        let mut outline: Vec<Vec3> = ground.iter().chain(sky.iter().rev()).map(|&[x, y]| Vec3::new(x.into(), y.into(), 0.0)).collect();
        let start = start % outline.len();
        outline.rotate_left(start);
        let expected: f32 = columns.iter().map(|&(height, has_hole)| f32::from(3 * height - u8::from(has_hole))).sum();
        prop_assert_eq!(areas(&polygon(outline)).into_iter().map(f32::abs).sum::<f32>(), 2.0 * expected);
    }
}
