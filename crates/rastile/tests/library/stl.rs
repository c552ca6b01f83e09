//! STL, as text and as binary records.

use proptest::prelude::*;
use rastile::{formats::Problem, glam::Vec3};

use crate::{Folder, assert_refused, clean, primitives, problems, seeded, unit_triangle, utf16};

pub(crate) type Triangle = [[f32; 3]; 3];

pub(crate) const UNIT: Triangle = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

pub(crate) fn ascii(triangles: &[Triangle]) -> String {
    let facet = |corners: &Triangle| {
        let vertices = corners.map(|[x, y, z]| format!("vertex {x:e} {y:e} {z:e}\n")).concat();
        format!("facet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\n")
    };
    format!("solid part\n{}endsolid part\n", triangles.iter().map(facet).collect::<String>())
}

pub(crate) fn binary(triangles: &[Triangle]) -> Vec<u8> {
    let mut bytes = format!("{:80}", "solid, though binary").into_bytes();
    bytes.extend((triangles.len() as u32).to_le_bytes());
    for corners in triangles {
        bytes.extend([0; 12]);
        bytes.extend(corners.as_flattened().iter().flat_map(|axis| axis.to_le_bytes()));
        bytes.extend([0; 2]);
    }
    bytes
}

#[test]
fn every_form_gives_the_same_triangle_with_z_up() {
    let text = ascii(&[UNIT]);
    let texts = [text.to_uppercase(), text.replace(" part", "").replace('\n', "\r"), ascii(&[]) + &text];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16(&text), binary(&[UNIT])]) {
        let model = clean("a.stl", bytes);
        assert_eq!((primitives(&model), model.up), (unit_triangle(), Vec3::Z));
    }
}

#[test]
fn a_count_that_the_file_cannot_hold_is_refused() {
    let mut bytes = binary(&[UNIT]);
    bytes[80..84].fill(0xff);
    assert_refused("a.stl", bytes, "4294967295 triangles, but the file holds 1");
    assert_refused("a.stl", binary(&[]), "empty");
    assert_refused("a.stl", "", "empty");
    assert_refused("a.stl", "<html>", "not an STL file");
    assert_refused("a.stl", ascii(&[UNIT]).replace("1e0", "one"), "a.stl:5: `one`");
}

#[test]
fn what_is_left_of_a_damaged_file_is_drawn_with_a_warning() {
    let mut uncounted = binary(&[UNIT]);
    uncounted[80] = 0;
    let twice = ascii(&[UNIT, UNIT]);
    for (bytes, problem) in [
        (binary(&[UNIT, [[f32::NAN; 3]; 3]]), Problem::DroppedElement),
        (uncounted, Problem::Unreadable),
        (twice[..twice.rfind("vertex").unwrap()].into(), Problem::DroppedElement),
    ] {
        let model = Folder::new().load("a.stl", bytes);
        assert_eq!((primitives(&model), problems(&model)), (unit_triangle(), vec![problem]));
    }
}

#[test]
fn a_long_file_loses_no_triangle_between_its_blocks() {
    let strip: Vec<Triangle> =
        (0..70_000).map(|at| [at, at + 1, at + 2].map(|x| [x as f32, (x % 2) as f32, 0.0])).collect();
    let triangles = primitives(&clean("a.stl", binary(&strip)));
    assert!(triangles.iter().map(|corners| corners[0][0]).eq((0..70_000).map(|x| 1000 * x)));
    assert!(triangles.iter().all(|corners| corners[2][0] == corners[0][0] + 2000));
}

/// Triangles on a coarse grid, so that many share corners or have no area.
pub(crate) fn soup() -> impl Strategy<Value = Vec<Triangle>> {
    let corner = prop::array::uniform3((-3_i8..3).prop_map(|step| f32::from(step) / 4.0));
    prop::collection::vec(prop::array::uniform3(corner), 1..200)
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn text_and_records_agree_with_obj(triangles in soup()) {
        let face = |corners: &Triangle| corners.map(|[x, y, z]| format!("v {x} {y} {z}\n")).concat() + "f -3 -2 -1\n";
        let expected = primitives(&clean("a.obj", triangles.iter().map(face).collect::<String>()));
        prop_assert_eq!(expected.len(), triangles.len());
        prop_assert_eq!(&primitives(&clean("a.stl", ascii(&triangles))), &expected);
        prop_assert_eq!(&primitives(&clean("a.stl", binary(&triangles))), &expected);
    }
}
