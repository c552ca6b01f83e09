//! Points that have no normals, or sizes of their own.

use rastile::{
    Camera, Material, Mesh, Model, Samples, Scene, Shot,
    glam::{Vec3, uvec2, vec2, vec3},
};

use crate::{at_pixel, clear_scene, linear, pixel_shot, quarters_covered, render};

#[test]
fn eye_dome_lighting_darkens_slopes_and_leaves_what_faces_the_camera() {
    // The left half is flat and nearest, and the right half falls away at 45°.
    let grid = (0..64 * 32).map(|nth| vec2((nth % 64) as f32, (nth / 64) as f32) + 0.5);
    let positions: Vec<_> = grid.map(|pixel| at_pixel(pixel, (32.0 - pixel.x).min(0.0))).collect();
    let colors = vec![Vec3::ONE.extend(1.0); positions.len()];
    let mut scene = Scene { point_size: 1.0, ..clear_scene() };
    scene.add(Model::new(Mesh::points(positions).colors(colors).build().unwrap(), Material::matt(Vec3::ONE)));
    let shot = pixel_shot(uvec2(64, 32), Samples::One);
    let brightness = |scene: &Scene| [16, 48].map(|x| linear(render(scene, &shot).pixel(x, 16)).x);
    assert_eq!(brightness(&scene), [1.0, 1.0]);
    scene.eye_dome = true;
    let [flat, slope] = brightness(&scene);
    assert!(flat > 0.99 && (0.6..0.9).contains(&slope), "{flat} and {slope}");
}

#[test]
fn a_point_with_a_radius_shrinks_with_distance_down_to_the_point_size() {
    let mut scene = clear_scene();
    scene.add(Model::new(Mesh::points([Vec3::ZERO]).radii([0.5]).build().unwrap(), Material::default()));
    let focal = 50.0 / 22.5f32.to_radians().tan();
    for (distance, side) in [(4.0, focal / 4.0), (8.0, focal / 8.0), (1000.0, scene.point_size)] {
        let image = render(&scene, &Shot::new(Camera::look_at(Vec3::Z * distance, Vec3::ZERO), 100, 100));
        let area = image.pixels().iter().map(quarters_covered).sum::<u32>() as f32 / 4.0;
        assert!((area.sqrt() - side).abs() < 0.3, "{} for {side}", area.sqrt());
    }
}

#[test]
fn lines_and_points_without_normals_keep_their_emission() {
    let ends = [at_pixel(vec2(0.0, 4.5), 0.0), at_pixel(vec2(4.5, 4.5), 0.0)];
    for mesh in [Mesh::lines(ends), Mesh::points([at_pixel(vec2(2.5, 4.5), 0.0)])] {
        let mut scene = clear_scene();
        scene.add(Model::new(
            mesh.build().unwrap(),
            Material { emissive: Vec3::Y, ..Material::matt(vec3(1.0, 0.0, 0.0)) },
        ));
        assert_eq!(render(&scene, &pixel_shot(uvec2(8, 8), Samples::One)).pixel(2, 4), [255, 255, 0, 255]);
    }
}
