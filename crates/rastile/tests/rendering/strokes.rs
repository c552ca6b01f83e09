//! Lines, points and wireframes.

use proptest::prelude::*;
use rastile::{
    Camera, Cull, Edges, Material, Mesh, Model, Samples, Scene, Shot,
    glam::{Vec2, Vec3, uvec2, vec2, vec3},
    shapes,
};

use crate::{at_pixel, clear_scene, pixel_of, pixel_shot, quarters_covered, render, seeded, white_triangles};

fn covered_area(scene: &Scene, shot: &Shot) -> f32 {
    render(scene, shot).pixels().iter().map(quarters_covered).sum::<u32>() as f32 / 4.0
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_line_has_its_width_at_any_angle(angle in 0.0..6.3f32, width in 1.0..9.0f32) {
        let ends = [-50.0, 50.0].map(|along| at_pixel(Vec2::from_angle(angle) * along + 64.1, 0.0));
        let mut scene = Scene { line_width: width, ..clear_scene() };
        scene.add(Model::new(Mesh::lines(ends).build().unwrap(), Material::default()));
        let area = covered_area(&scene, &pixel_shot(uvec2(128, 128), Samples::Four));
        prop_assert!((area / 100.0 - width).abs() < 0.26, "{} for a width of {}", area, width);
    }

    #[test]
    fn a_point_covers_what_its_square_would(x in -4.0..260.0f32, y in -4.0..9.0f32, eighths in 4..90, is_smooth: bool) {
        let (center, size) = ((vec2(x, y) * 16.0).round() / 16.0, eighths as f32 / 8.0);
        let (mut point, mut square) = (Scene { point_size: size, ..clear_scene() }, clear_scene());
        point.add(Model::new(Mesh::points([at_pixel(center, 0.0)]).build().unwrap(), Material::unlit(Vec3::ONE)));
        let corners = [[-1., -1.], [1., -1.], [1., 1.], [-1., -1.], [1., 1.], [-1., 1.]];
        square.add(white_triangles(corners.map(|to| at_pixel(center + Vec2::from(to) * size / 2.0, 0.0)).into()));
        let shot = pixel_shot(uvec2(259, 7), if is_smooth { Samples::Four } else { Samples::One });
        prop_assert!(render(&point, &shot) == render(&square, &shot));
    }
}

#[test]
fn a_line_from_behind_the_eye_is_cut_and_hidden_like_a_triangle() {
    let mut scene = Scene { line_width: 3.0, ..clear_scene() };
    let line = Mesh::lines([vec3(0.0, -1.0, 50.0), vec3(0.0, -1.0, -50.0)]).build().unwrap();
    scene.add(Model::new(line, Material::unlit(Vec3::X)));
    scene.add(Model::new(shapes::cube(), Material::unlit(Vec3::Z))).scale(0.3).translate(vec3(0.0, -1.0, -6.0));
    let shot = Shot::new(Camera::look_at(Vec3::ZERO, Vec3::NEG_Z), 101, 101);
    let image = render(&scene, &shot);
    assert_eq!(image.pixel(50, 100), [255, 0, 0, 255]);
    assert_eq!(pixel_of(&image, &scene, &shot, vec3(0.0, -1.0, -6.5)), [0, 0, 255, 255]);
    assert_eq!(image.pixel(50, 20), [0; 4]);
}

#[test]
fn a_wireframe_has_no_diagonals_and_follows_face_culling() {
    let mut scene = Scene { edges: Edges::Alone, line_width: 3.0, ..clear_scene() };
    scene.add(Model::new(shapes::cube(), Material::default()));
    let shot = Shot::new(Camera::look_at(vec3(1.5, 2.0, 6.0), Vec3::ZERO), 200, 200);
    let (face_center, near_edge, far_edge) = (Vec3::Z, vec3(0.0, 1.0, 1.0), vec3(0.0, -1.0, -1.0));
    for (cull, expected) in [(Cull::None, [0, 255, 255]), (Cull::Back, [0, 255, 0]), (Cull::Front, [0, 0, 255])] {
        scene.defaults.cull = cull;
        let image = render(&scene, &shot);
        assert_eq!([face_center, near_edge, far_edge].map(|at| pixel_of(&image, &scene, &shot, at)[3]), expected);
    }
}

#[test]
fn edges_lie_wholly_in_front_of_their_faces() {
    let mut scene = Scene { edge_color: Some(Vec3::X), line_width: 2.0, ..clear_scene() };
    scene.add(Model::new(shapes::sheet(6), Material::unlit(Vec3::Z)));
    let shot = Shot::new(Camera::look_at(vec3(0.7, 0.8, 2.2), Vec3::ZERO), 200, 150);
    let [overlaid, alone] =
        [Edges::Overlaid, Edges::Alone].map(|edges| render(&Scene { edges, ..scene.clone() }, &shot));
    let on_edges: Vec<_> = overlaid.pixels().iter().zip(alone.pixels()).filter(|(_, alone)| alone[3] == 255).collect();
    assert!(on_edges.len() > 1000);
    assert!(on_edges.iter().all(|(overlaid, alone)| overlaid == alone));
}

#[test]
fn supersampling_keeps_the_size_of_a_large_point_and_refuses_an_impossible_one() {
    let mut scene = Scene { point_size: 300.0, ..clear_scene() };
    scene.add(Model::new(Mesh::points([at_pixel(Vec2::ZERO, 0.0)]).build().unwrap(), Material::default()));
    let shot = pixel_shot(uvec2(200, 2), Samples::One);
    assert!(rastile::Renderer::new().render_supersampled(&scene, &shot, 8).unwrap() == render(&scene, &shot));
    scene.point_size = f32::NAN;
    assert!(rastile::Renderer::new().render_supersampled(&scene, &shot, 8).is_err());
}
