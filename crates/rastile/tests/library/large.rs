//! Files and meshes that are large enough to be read and prepared in pieces, by the shortcuts for plain ones.

use std::{collections::HashSet, fmt::Write};

use rastile::{Mesh, formats::Problem, glam::Vec3, thread_pool};

use crate::{Folder, assert_refused, clean, primitives, problems, stl};

/// A square grid with a gentle bend along one axis and a sharp ridge along the other, and its quads.
fn roof(side: u32) -> (Vec<Vec3>, Vec<[u32; 4]>) {
    let cells = |side: u32| (0..side).flat_map(move |y| (0..side).map(move |x| (x, y)));
    let height = |x: u32, y: u32| (x * x) as f32 / (4 * side) as f32 - y.abs_diff(side / 2) as f32;
    let positions = cells(side + 1).map(|(x, y)| Vec3::new(x as f32, y as f32, height(x, y)));
    let quads = cells(side).map(|(x, y)| [0, 1, side + 2, side + 1].map(|step| y * (side + 1) + x + step));
    (positions.collect(), quads.collect())
}

fn halves(quads: &[[u32; 4]]) -> Vec<[u32; 3]> {
    quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect()
}

/// Every corner of every triangle, with its attributes, in the mesh's own order.
fn corners(mesh: &Mesh) -> Vec<(Vec3, Vec3, [f32; 2])> {
    let uvs = mesh.uvs().into_iter().flatten().map(Into::into).chain(std::iter::repeat([0.0; 2]));
    let vertices =
        Vec::from_iter(mesh.positions().zip(mesh.normals().unwrap()).zip(uvs).map(|((at, n), uv)| (at, n, uv)));
    mesh.primitives().flatten().map(|&vertex| vertices[vertex as usize]).collect()
}

#[test]
fn plain_lines_of_obj_mean_what_any_others_do() {
    let (positions, quads) = roof(100);
    for form in ["V", "V/T", "V//V", "V/T/V"] {
        let mut text = String::new();
        for Vec3 { x, y, z } in positions.iter().map(|position| position * 0.37) {
            writeln!(text, "v {x} {y:.9} {z:e}\nvt {y:.2} {x:.4}\nvn {:.3} 0 1", -x / 50.0).unwrap();
        }
        for (number, quad) in quads.iter().enumerate() {
            let corner =
                |vertex: u32| form.replace('V', &(vertex + 1).to_string()).replace('T', &(vertex / 2 + 1).to_string());
            writeln!(text, "f {}", quad.map(corner)[number % 2..].join(" ")).unwrap();
        }
        let load = |text: &str| corners(&clean("a.obj", text).model.parts[0].mesh);
        let general = load(&text.replace(' ', "\t"));
        assert_eq!(general.len(), 3 * 15_000);
        assert!(load(&text) == general && load(&text.replace('\n', "\r\n")) == general, "{form}");
        assert_refused(
            "a.obj",
            format!("{text}f 1 2 99999\n"),
            &format!(":{}: there is no vertex", text.lines().count() + 1),
        );
    }
}

#[test]
fn a_long_stl_text_keeps_its_facets_and_its_line_numbers() {
    let (positions, quads) = roof(60);
    let facet = |corners: &[u32; 3]| corners.map(|vertex| positions[vertex as usize].to_array());
    let facets: Vec<stl::Triangle> = halves(&quads).iter().map(facet).collect();
    let text = stl::ascii(&facets);
    assert_eq!(primitives(&clean("a.stl", &text)), primitives(&clean("a.stl", stl::binary(&facets))));
    let damaged = Folder::new().load("a.stl", format!("{text}\nnonsense\n"));
    assert_eq!(problems(&damaged), [Problem::Unreadable]);
    assert_eq!(damaged.warnings[0].place.line, Some(text.matches('\n').count() + 2));
}

#[test]
fn a_large_mesh_in_any_order_keeps_its_triangles_and_its_ridge_on_any_threads() {
    const SIDE: u32 = 520;
    let (positions, quads) = roof(SIDE);
    let in_rows = halves(&quads);
    let scattered = Vec::from_iter((0..in_rows.len()).map(|at| in_rows[at * 7919 % in_rows.len()]));
    for triangles in [in_rows, scattered] {
        let build = || Mesh::triangles(positions.clone()).indices(triangles.as_flattened()).build().unwrap();
        let [alone, shared] = [1, 3].map(|threads| thread_pool(threads).unwrap().install(build));
        let corners = corners(&alone);
        assert!(corners == self::corners(&shared));
        // Only the ridge's vertices are doubled.
        assert_eq!(alone.positions().len(), positions.len() + SIDE as usize + 1);
        let mut seen = HashSet::new();
        for triangle in corners.as_chunks::<3>().0 {
            let center: Vec3 = triangle.iter().map(|corner| corner.0).sum();
            assert!(seen.insert(center.truncate().as_uvec2()));
            let side = (center.y - 1.5 * SIDE as f32).signum();
            let is_right = |&(at, normal, _): &(Vec3, Vec3, _)| {
                normal.abs_diff_eq(Vec3::new(-at.x / (2 * SIDE) as f32, side, 1.0).normalize(), 1e-3)
            };
            assert!(triangle.iter().all(is_right), "{triangle:?}");
        }
        assert_eq!(seen.len(), triangles.len());
    }
}
