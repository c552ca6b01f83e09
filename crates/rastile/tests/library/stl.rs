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
    let texts = [
        text.to_uppercase(),
        text.replace(" part", "").replace('\n', "\r"),
        ascii(&[]) + &text,
        text.replace("part", r"D:\2\"),
    ];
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
    assert_refused("a.stl", "<note>", "not an STL file");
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
        (twice[..twice.rfind("vertex").unwrap()].into(), Problem::CutShort),
        (twice[..twice.rfind("e0").unwrap() + 1].into(), Problem::CutShort),
        (binary(&[UNIT, UNIT])[..170].into(), Problem::CutShort),
    ] {
        let model = Folder::new().load("a.stl", bytes);
        assert_eq!((primitives(&model), problems(&model)), (unit_triangle(), vec![problem]));
    }
}

/// The colour of each of two triangles that share an edge, in a file with this header and these spare words.
fn colors(header: &[u8], words: [u16; 2]) -> [Vec3; 2] {
    let mut bytes = binary(&[UNIT, [UNIT[2], UNIT[1], [1.0, 1.0, 0.0]]]);
    bytes[..header.len()].copy_from_slice(header);
    [132, 182].into_iter().zip(words).for_each(|(at, word)| bytes[at..][..2].copy_from_slice(&word.to_le_bytes()));
    let part = &clean("a.stl", bytes).model.parts[0];
    let positions: Vec<Vec3> = part.mesh.positions().collect();
    [Vec3::ZERO, Vec3::new(1.0, 1.0, 0.0)].map(|own| {
        let corners =
            part.mesh.primitives().find(|corners| corners.iter().any(|&at| positions[at as usize] == own)).unwrap();
        let color = |&vertex: &u32| part.mesh.colors().map_or(Vec3::ONE, |colors| colors[vertex as usize].truncate());
        part.material.diffuse * corners.iter().map(color).sum::<Vec3>() / 3.0
    })
}

#[test]
fn faces_have_their_colours_in_every_convention() {
    let [red, green, blue, grey] = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::splat(0.8)];
    let magics = &b"made with COLOR=\0\xff\0\xff"[..];
    for (header, words, expected) in [
        (&b""[..], [0x801f, 0xfc00], [blue, red]),
        (b"", [0x801f, 0x001f], [blue, grey]),
        (b"", [0x801f; 2], [blue; 2]),
        (b"", [0x2020, 0x0001], [grey; 2]),
        (b"", [0xffff; 2], [grey; 2]),
        (magics, [0x001f, 0x801f], [red, green]),
        (magics, [0; 2], [green; 2]),
        (b"COLOR=\x7f\x7f\x7f MATERIAL=", [0x801f, 0xfc00], [red, blue]),
    ] {
        let found = colors(header, words);
        assert!(
            found.iter().zip(expected).all(|(found, expected)| found.abs_diff_eq(expected, 1e-5)),
            "{words:x?}: {found:?}"
        );
    }
}

#[test]
fn a_count_that_is_too_low_loses_no_whole_record() {
    let mut bytes = binary(&[UNIT, UNIT]);
    bytes[80] = 1;
    assert_eq!(primitives(&Folder::new().load("a.stl", bytes)).len(), 2);
    assert_eq!(primitives(&Folder::new().load("a.stl", [binary(&[UNIT]), vec![0; 50]].concat())).len(), 1);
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
