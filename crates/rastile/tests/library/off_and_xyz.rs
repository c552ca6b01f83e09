//! OFF meshes, and scanners' lists of points.

use rastile::{formats::Problem, glam::Vec3};

use crate::{Folder, assert_refused, clean, primitives, problems, unit_triangle, vertex_colors};

pub(crate) const COLORED_OFF: &str =
    "CNOFF\n3 1 0\n0 0 0 0 0 1 255 0 0 255\n1 0 0 0 0 1 0 1 0 1\n0 1 0 0 0 1 0 0 128\n3 0 1 2\n";
pub(crate) const COLORED_POINTS: &str = "1 2 3 200 100 50 0 -0.6 0.8\n4 5 6 200 100 50 0 0 1\n";

#[test]
fn an_off_header_may_be_glued_split_or_left_out() {
    for header in ["OFF\n3 1 0", "OFF3 1 0", "OFF 3 1", "# made by hand\r\nOFF\r\n\r\n3 1 3 # counts", "3 1 0"] {
        let model = clean("a.off", format!("{header}\n0 0 0\n1 0 0\n0 1e0 0\n3 0 1 2\n"));
        assert_eq!((primitives(&model), model.up), (unit_triangle(), Vec3::Z), "{header}");
    }
}

#[test]
fn off_has_colours_on_vertices_or_faces_and_may_be_a_cloud() {
    assert_eq!(vertex_colors(&clean("a.off", COLORED_OFF)), [[0, 0, 128], [0, 255, 0], [255, 0, 0]]);
    let corners = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n";
    let faces = clean("a.off", format!("OFF\n4 2 0\n{corners}3 0 1 2 10 20 30\n3 0 2 3 1.0 0 0 1"));
    assert_eq!(vertex_colors(&faces), [[10, 20, 30], [255, 0, 0]]);
    assert_eq!(primitives(&clean("a.off", format!("OFF\n4 1 0\n{corners}4 0 1 2 3"))).len(), 2);
    assert_eq!(primitives(&clean("a.off", format!("OFF\n4 0 0\n{corners}"))).len(), 4);
}

#[test]
fn faults_in_off_are_named() {
    let start = "0 0 0\n1 0 0\n0 1 0\n";
    assert_refused("a.off", format!("OFF\n3 1 0\n{start}3 0 1 3"), ":6: there is no vertex 3");
    assert_refused("a.off", format!("OFF\n300000000 1 0\n{start}"), "counts 300000000 vertices");
    assert_refused("a.off", "OFF BINARY\n", "not supported");
    let cut = Folder::new().load("a.off", format!("OFF\n3 3 0\n{start}3 0 1 2\n3 0"));
    assert_eq!((primitives(&cut), problems(&cut)), (unit_triangle(), vec![Problem::DroppedElement, Problem::CutShort]));
}

#[test]
fn points_may_be_parted_and_headed_in_any_way() {
    let lists = [
        "1.5 2 3\n4 5 6",
        "x,y,z\r\n1.5,2,3\r\n4,5,6\r\n",
        "//X Y Z Intensity\n2\n1.5\t2\t3\t0.5\n4 5 6 0.5",
        "1,5;2;3\n4;5;6",
        "1,5 2 3\n# a comment\n4 5 6",
        "1.5, 2, 3\n4, 5, 6",
    ];
    for list in lists {
        assert_eq!(primitives(&clean("a.xyz", list)), [[[1500, 2000, 3000]], [[4000, 5000, 6000]]], "{list}");
    }
    let survey = clean("a.xyz", "500000.001 5000000.002 10\n500001.003 5000001.004 11");
    assert_eq!(primitives(&survey)[0], [[500_000_001, 5_000_000_002, 10_000]]);
}

#[test]
fn names_or_values_tell_colours_from_normals_and_intensity() {
    let lists = [
        ("a.xyz", COLORED_POINTS, true),
        ("a.xyz", "1 2 3 0 -0.6 0.8 200 100 50\n4 5 6 0 0 1 200 100 50", true),
        ("a.xyz", "X Y Z I R G B Nx Ny Nz\n1 2 3 7 200 100 50 0 -0.6 0.8", true),
        ("a.pts", "1\n1 2 3 7 200 100 50\n1\n4 5 6 9 200 100 50", false),
        ("a.xyz", "1 2 3 -1500 200 100 50", false),
        ("a.xyz", "1 2 3 0.7843 0.3922 0.1961", false),
    ];
    for (name, list, has_normals) in lists {
        let model = clean(name, list);
        assert_eq!(vertex_colors(&model), [[200, 100, 50]], "{list}");
        let is_there = |normal: Vec3| normal.abs_diff_eq(Vec3::new(0.0, -0.6, 0.8), 1e-3);
        assert_eq!(model.model.parts[0].mesh.normals().map(|mut all| all.any(is_there)), has_normals.then_some(true));
    }
    assert_refused("a.xyz", "2\nwater\nO 0 0 0\nH 1 0 0", "molecules");
    assert_refused("a.xyz", "1 2 3\n4 five 6", ":2: `five` is not a number");
}
