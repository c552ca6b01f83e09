//! Meshes whose vertices are replaced between frames.

use proptest::prelude::*;
use rastile::{
    Light, Material, Mesh, MeshBuilder, MeshError, Model, Renderer, Scene, Shot, Vertices,
    glam::{Vec3, Vec4, vec3},
    shapes,
};

use crate::{clear_scene, render, seeded};

/// A shape's positions and corners, as a caller would hold them.
fn slices(mesh: &Mesh) -> (Vec<Vec3>, Vec<u32>) {
    (mesh.positions().collect(), mesh.primitives().flatten().copied().collect())
}

fn lit(mesh: Mesh) -> Scene {
    let mut scene = clear_scene();
    scene.add(Model::new(mesh, Material::glossy(Vec3::ONE)));
    scene.lights.push(Light::directional(vec3(-1.0, -2.0, -1.0)).with_shadow());
    scene
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_deformed_mesh_draws_as_one_that_was_built_so(twist in -3.0_f32..3.0, shift in -50.0_f32..50.0) {
        let (rest, indices) = slices(&shapes::sphere(96));
        let moved = Vec::from_iter(rest.iter().map(|&at| (at * vec3(3.0, 1.0, 0.5)).rotate_y(twist * at.y) + shift));
        let colors = Vec::from_iter(rest.iter().map(|at| at.abs().extend(1.0)));
        let start = |positions: &[Vec3]| Mesh::triangles(positions).indices(&indices[..]);
        let built = lit(start(&moved).normals(&rest[..]).colors(&colors[..]).build().unwrap());
        let given = Vertices::new(&moved).normals(&rest).colors(&colors);
        let deformed = lit(start(&rest).deformable().build().unwrap().with_vertices(&given).unwrap());
        prop_assert_eq!(deformed.bounds(), built.bounds());
        let shot = Shot::framing(&built, 160, 120);
        let [ours, theirs] = [&deformed, &built].map(|scene| render(scene, &shot));
        let bytes = ours.pixels().as_flattened().iter().zip(theirs.pixels().as_flattened());
        prop_assert!(bytes.filter(|(ours, theirs)| ours.abs_diff(**theirs) > 2).count() < 30);
    }
}

#[test]
fn normals_follow_the_faces_and_keep_creases_sharp_and_seams_smooth() {
    let turned = |shape: Mesh, prepare: fn(MeshBuilder) -> MeshBuilder| {
        let (rest, indices) = slices(&shape);
        let moved = Vec::from_iter(rest.iter().map(|at| at.rotate_x(1.0) * 1e-12));
        let mesh = prepare(Mesh::triangles(rest).indices(indices)).deformable().build().unwrap();
        let mesh = mesh.with_vertices(&Vertices::new(&moved)).unwrap();
        let normals = mesh.normals().unwrap().map(|normal| normal.rotate_x(-1.0));
        Vec::from_iter(mesh.positions().map(|at| (at * 1e12).rotate_x(-1.0)).zip(normals))
    };
    for (position, normal) in turned(shapes::sphere(32), |mesh| mesh).into_iter().filter(|(at, _)| at.y.abs() < 0.9) {
        assert!(normal.dot(position) > 0.999, "{position} {normal}");
    }
    for (position, normal) in turned(shapes::cube(), |mesh| mesh) {
        assert!(normal.abs().max_element() > 0.9999 && normal.dot(position) > 0.999, "{position} {normal}");
    }
    assert_eq!(turned(shapes::sheet(2), |mesh| mesh.crease_angle(0.0)).len(), 3 * shapes::sheet(2).primitive_count());
}

#[test]
fn vertices_that_lie_together_may_part_and_unused_ones_keep_their_places_in_the_list() {
    let mesh = Mesh::triangles([Vec3::ZERO; 4]).indices([3, 0, 2]).deformable().build().unwrap();
    let scene = lit(mesh.with_vertices(&Vertices::new(&[Vec3::X, Vec3::splat(9.0), Vec3::Y, Vec3::ZERO])).unwrap());
    assert_eq!(scene.bounds().max, vec3(1.0, 1.0, 0.0));
    let geometry = Renderer::new().geometry(&scene, &Shot::framing(&scene, 32, 32)).unwrap();
    assert!(geometry.normals.iter().any(|normal| normal.abs_diff_eq(Vec3::Z, 1e-3)));
}

#[test]
fn vertices_that_do_not_fit_are_refused() {
    let start = || Mesh::points([Vec3::ZERO, Vec3::X]);
    let refusal = |mesh: MeshBuilder, given: Vertices| mesh.build().unwrap().with_vertices(&given).unwrap_err();
    let two = Vertices::new(&[Vec3::Y, Vec3::Z]);
    assert_eq!(refusal(start(), two), MeshError::NotDeformable);
    let too_few = MeshError::AttributeLength { attribute: "colors", found: 1, expected: 2 };
    assert_eq!(refusal(start().deformable(), two.colors(&[Vec4::ONE])), too_few);
    let not_finite = MeshError::NotFinite { attribute: "positions", vertex: 1 };
    assert_eq!(refusal(start().deformable(), Vertices::new(&[Vec3::Y, Vec3::NAN])), not_finite);
}
