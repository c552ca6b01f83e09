//! OBJ geometry.

use std::fmt::Write;

use proptest::prelude::*;
use rastile::{
    Topology,
    formats::Problem,
    glam::{DVec3, Vec3, Vec4},
};

use crate::{Folder, assert_refused, clean, normals_at, primitives, problems, seeded, unit_triangle, utf16};

pub(crate) const CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

#[test]
fn every_spelling_gives_the_same_triangle() {
    let plain = format!("{CORNERS}f 1 2 3\n");
    let spellings = [
        plain.replace('\n', "\r\n"),
        plain.replace('\n', "\r"),
        plain.replace('\n', " # note\n"),
        plain.replace(' ', " \t "),
        plain.replace(' ', " \\\n"),
        plain.replace("1 2 3", "-3 -2 -1"),
        plain.replace("1 2 3", "1// 2//7 3/"),
        plain.replace("v 1 0 0", "v +1.0E+000 -.0 1e-046 1"),
        plain.replace("v 1 0 0", "v 1,0 0,0 0.0D0"),
        format!("\u{feff}{plain}\x1a"),
        format!("# C:\\models\\\nvp 0.5\ncstype bspline\ng\n{}", plain.trim_end()),
        format!("f 1 2 3\n{CORNERS}v 1e30 0 0\n"),
    ];
    for text in spellings {
        assert_eq!(primitives(&clean("a.obj", &text)), unit_triangle(), "{text:?}");
    }
    assert_eq!(primitives(&clean("a.OBJ", utf16(&plain))), unit_triangle());
    assert_eq!(primitives(&clean("a.obj", [b"# \xe9\n", plain.as_bytes()].concat())), unit_triangle());
}

#[test]
fn faults_are_refused_with_their_line() {
    let faults = [
        ("f 1 2 4", "4: there is no vertex 4"),
        ("f 0 1 2", "4: there is no vertex 0"),
        ("f -4 1 2", "4: there is no vertex -4"),
        ("vt 0 0\nf 1/2 2/1 3/1", "5: there is no texture coordinate 2"),
        ("vn 0 0 1\nf 1//1 2//9 3//1", "5: there is no normal 9"),
        ("v 1 2", "4: a vertex needs"),
        ("v 1 abc 2", "4: `abc` is not a number"),
        ("f 1 2", "4: every face, line and point is broken"),
    ];
    for (line, expected) in faults {
        assert_refused("a.obj", format!("{CORNERS}{line}\n"), &format!("a.obj:{expected}"));
    }
    assert_refused("a.obj", "# nothing\n", "empty");
    assert_refused("a.obj", "<?xml version='1.0'?>\n", "not an OBJ file");
    assert_refused("a.obj", crate::png(&[[0; 4]]), "binary");
}

#[test]
fn a_file_that_ends_within_a_statement_is_drawn_with_a_warning() {
    for end in ["v", "v 1 2", "v 1 2 -", "v 1 2 3e", "v 1 2 3 0.5 0.5", "vn 0", "f -1 -2 -", "f 3/1 2/1 1/"] {
        let model = Folder::new().load("a.obj", format!("{CORNERS}vt 0 0\nf 1 2 3\n{end}"));
        assert_eq!((primitives(&model), problems(&model)), (unit_triangle(), vec![Problem::CutShort]), "{end}");
    }
}

#[test]
fn a_long_file_keeps_its_relative_indices_and_its_line_numbers() {
    const TRIANGLES: usize = 30_000;
    let mut text = String::new();
    (0..TRIANGLES).for_each(|z| write!(text, "v 0 0 {z}\nv 1 0 {z}\nv 0 1 \\\n{z}\nf -3 -2 -1\n").unwrap());
    let triangles = primitives(&clean("a.obj", &text));
    assert_eq!(triangles.len(), TRIANGLES);
    assert!(triangles.iter().all(|corners| corners.iter().all(|corner| corner[2] == corners[0][2])));
    for line_end in ["\n", "\r\n", "\r"] {
        assert_refused("a.obj", text.replace('\n', line_end) + "f 0 0 0", &format!(":{}:", 5 * TRIANGLES + 1));
    }
}

#[test]
fn a_vertex_is_shared_by_faces_that_lie_far_apart_in_the_file() {
    let faces = "f 1/1/1 2/1/1 3/1/1\nf 1/2/1 2/1/1 3/1/1\n".repeat(20_000);
    let model = clean("a.obj", format!("{CORNERS}vt 0 0\nvt 1 1\nvn 0 0 1\n{faces}")).model;
    let counts: Vec<_> =
        model.parts.iter().map(|part| (part.mesh.positions().len(), part.mesh.primitive_count())).collect();
    assert_eq!(counts, [(4, 40_000)]);
}

#[test]
fn lines_points_and_bare_vertices_are_drawn() {
    let shapes = |text: &str| -> Vec<_> {
        let model = clean("a.obj", format!("{CORNERS}{text}")).model;
        model.parts.iter().map(|part| (part.mesh.topology(), part.mesh.primitive_count())).collect()
    };
    assert_eq!(
        shapes("p 1 2\nl 1 2 3\nf 1 2 3"),
        [(Topology::Triangles, 1), (Topology::Lines, 2), (Topology::Points, 2)]
    );
    assert_eq!(shapes(""), [(Topology::Points, 3)]);
}

#[test]
fn numbers_that_are_not_finite_warn_whether_used_or_not() {
    for (extra, expected) in [
        ("v nan 0 0", &[Problem::NotFinite][..]),
        ("vn 1.#QNAN -1.#IND00 -nan(ind)", &[Problem::NotFinite]),
        ("v 1e39 0 0\nf 1 2 4", &[Problem::NotFinite, Problem::DroppedElement]),
    ] {
        let model = Folder::new().load("a.obj", format!("{CORNERS}f 1 2 3\n{extra}"));
        assert_eq!((primitives(&model), &problems(&model)[..]), (unit_triangle(), expected));
    }
}

#[test]
fn survey_coordinates_keep_their_millimetres() {
    let model = clean("a.obj", "v 0 0 0\nv 500000.001 5400000 9\nv 500001 5400000 9\nv 500000 5400001.002 9\nf 2 3 4");
    assert!(model.origin.abs_diff_eq(DVec3::new(500_000.5, 5_400_000.501, 9.0), 1e-6));
    assert_eq!(primitives(&model)[0][..2], [[500_000_000, 5_400_001_002, 9000], [500_000_001, 5_400_000_000, 9000]]);
}

#[test]
fn vertex_colours_run_to_one_or_to_255_and_default_to_white() {
    for red in ["1 0 0", "255 0 0"] {
        let model = clean("a.obj", format!("v 0 0 0 {red}\nv 1 0 0\nv 0 1 0\nf 1 2 3")).model;
        let expected = [Vec4::new(1.0, 0.0, 0.0, 1.0), Vec4::ONE, Vec4::ONE];
        assert!(
            model.parts[0]
                .mesh
                .colors()
                .unwrap()
                .iter()
                .zip(expected)
                .all(|(color, expected)| color.abs_diff_eq(expected, 1e-6))
        );
    }
}

#[test]
fn smoothing_groups_decide_the_missing_normals() {
    let fold = |first: &str, second: &str| {
        let text = format!("{CORNERS}v 0 0 1\n{first}\nf 1 2 3\n{second}\nf 1 3 4\n");
        normals_at(&clean("a.obj", text), Vec3::ZERO)
    };
    let is_smooth = |normals: Vec<Vec3>| {
        normals.iter().all(|normal| normal.abs_diff_eq(Vec3::new(1.0, 0.0, 1.0).normalize(), 1e-3))
    };
    assert!(is_smooth(fold("s 1", "")) && is_smooth(fold("s 1", "s off\ns 1")));
    for (first, second) in [("", ""), ("s off", ""), ("s 1", "s 2"), ("s 1", "s 0")] {
        let normals = fold(first, second);
        assert!(normals.contains(&Vec3::Z) && normals.contains(&Vec3::X), "{first}, {second}: {normals:?}");
    }
}

#[test]
fn a_gentle_fold_is_smooth_even_where_its_vertices_are_not_shared() {
    let model =
        clean("a.obj", format!("{CORNERS}v 0 0 0\nv 0 1 0\nv -1 0 0.2\nvt 0 0\nvt 1 1\nf 1/1 2/1 3/1\nf 4/2 5/2 6/2"));
    let normals = normals_at(&model, Vec3::ZERO);
    assert!(normals.len() == 2 && normals[0] == normals[1] && normals[0].x > 0.05, "{normals:?}");
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_star_is_covered_once_and_keeps_its_outline(radii in prop::collection::vec(0.1f32..1.0, 4..24)) {
        let at = |corner: usize| glam::Vec2::from_angle(std::f32::consts::TAU * corner as f32 / radii.len() as f32) * radii[corner % radii.len()];
        let mut text: String = (0..radii.len()).map(|corner| format!("v {} 3 {}\n", at(corner).y, at(corner).x)).collect();
        text += "f";
        (1..=radii.len()).for_each(|corner| write!(text, " {corner}").unwrap());
        let model = clean("a.obj", text).model;
        let mesh = &model.parts[0].mesh;
        let positions: Vec<Vec3> = mesh.positions().collect();
        let area = |corners: &[u32]| {
            let [a, b, c] = [0, 1, 2].map(|corner| positions[corners[corner] as usize]);
            (b - a).cross(c - a).y
        };
        let expected: f32 = (0..radii.len()).map(|corner| at(corner).perp_dot(at(corner + 1))).sum();
        prop_assert!(mesh.primitives().all(|corners| area(corners) > -1e-6));
        prop_assert!((mesh.primitives().map(area).sum::<f32>() - expected).abs() < 1e-4);
        prop_assert_eq!(mesh.polygon_edges().map(u8::count_ones).sum::<u32>(), radii.len() as u32);
    }
}
