//! Shadows and clipping planes in scenes that are far larger than what the camera looks at.

use rastile::{
    Camera, Cull, Light, Material, Model, Scene, Shot,
    glam::{Vec3, vec3},
    shapes,
};

use crate::{clear_scene, linear, pixel_of, render};

/// A unit ball that rests on a white floor, with no light.
fn ball_on_a_floor(floor_scale: f32) -> (Scene, Shot) {
    let mut scene = clear_scene();
    scene.add(Model::new(shapes::sphere(64), Material::default())).translate(Vec3::Y);
    scene.add(Model::new(shapes::plane(), Material::matt(Vec3::ONE))).scale(floor_scale);
    (scene, Shot::new(Camera::look_at(vec3(5.0, 6.0, 3.0), Vec3::X), 320, 240))
}

#[test]
fn a_shadow_is_sharp_on_a_floor_of_any_size() {
    let far_away = vec3(-300.0, 301.0, 0.0);
    let direction = Vec3::Y - far_away;
    for light in [Light::directional(direction), Light::point(far_away), Light::spot(far_away, direction, [30.0, 40.0])]
    {
        for floor_scale in [5.0, 200.0, 10_000.0] {
            let (mut scene, shot) = ball_on_a_floor(floor_scale);
            scene.lights.push(light.with_shadow());
            let image = render(&scene, &shot);
            // The shadow is an ellipse around (1, 0, 0), with half-axes of √2 along x and 1 along z.
            for angle in (-4..=6).map(|step| step as f32 / 4.0) {
                let to_edge = vec3(2f32.sqrt() * angle.cos(), 0.0, angle.sin());
                let light_at = |share: f32| linear(pixel_of(&image, &scene, &shot, Vec3::X + to_edge * share)).x;
                assert_eq!(light_at(0.85), 0.0, "{:?} on {floor_scale}", light.kind);
                assert!(light_at(1.15) > 0.68, "{:?} on {floor_scale}", light.kind);
            }
        }
    }
}

#[test]
fn every_post_along_a_street_has_its_shadow() {
    let mut scene = clear_scene();
    scene.add(Model::new(shapes::plane(), Material::matt(Vec3::ONE))).scale(3000.0);
    // A low sun behind the posts throws each one's shadow towards the camera, and each is as wide on the screen.
    let posts = [(-0.3, 5.0), (-0.1, 12.0), (0.1, 30.0), (0.3, 70.0)];
    for (side, distance) in posts {
        let place = vec3(side, 0.02, -1.0) * distance;
        scene.add(Model::new(shapes::cube(), Material::default())).scale(0.02 * distance).translate(place);
    }
    scene.lights.push(Light::directional(vec3(0.0, -0.1, 1.0)).with_shadow());
    let shot = Shot::new(Camera::look_at(Vec3::Y, vec3(0.0, 0.0, -6.0)), 1024, 768);
    let image = render(&scene, &shot);
    for (side, distance) in posts {
        let light_at = |aside: f32| linear(pixel_of(&image, &scene, &shot, vec3(side + aside, 0.0, -0.8) * distance)).x;
        assert!(light_at(0.0) == 0.0 && light_at(-0.05 * side.signum()) > 0.09, "at {distance}");
    }
}

#[test]
fn a_lamp_in_a_small_box_lights_nothing() {
    let (mut scene, shot) = ball_on_a_floor(10_000.0);
    let place = vec3(-1.0, 2.5, 2.0);
    scene.add(Model::new(shapes::cube(), Material::default())).scale(0.05).translate(place);
    scene.lights.push(Light::point(place).with_shadow());
    assert!(render(&scene, &shot).pixels().iter().all(|pixel| pixel[..3] == [0; 3]));
}

#[test]
fn no_light_leaks_into_the_corners_of_a_closed_room() {
    let mut scene = clear_scene();
    scene.add(Model::new(shapes::cube(), Material { cull: Some(Cull::Front), ..Material::matt(Vec3::ONE) }));
    let shot = Shot::new(Camera::look_at(vec3(2.0, 1.5, 4.0), Vec3::ZERO), 320, 240);
    for direction in [vec3(1.0, -1.2, -0.8), vec3(-0.3, -1.0, -2.0), vec3(-2.0, -0.4, -0.5)] {
        scene.lights = vec![Light::directional(direction).with_shadow()];
        let image = render(&scene, &shot);
        // Along the three corners that the far walls and the floor make.
        for (axis, along) in (0..3).flat_map(|axis| (-9..9).map(move |step| (axis, step as f32 / 10.0))) {
            let mut point = Vec3::NEG_ONE;
            point[axis] = along;
            assert!(linear(pixel_of(&image, &scene, &shot, point)).x < 0.02, "{direction} at {point}");
        }
    }
}

#[test]
fn a_far_moon_cuts_nothing_from_the_foreground() {
    let (mut scene, shot) = ball_on_a_floor(2.0);
    scene.ambient = Vec3::ONE;
    let alone = render(&scene, &shot);
    scene.add(Model::new(shapes::sphere(8), Material::default())).scale(2e7).translate(vec3(-2e8, 3e8, -3e8));
    assert!(render(&scene, &shot) == alone);
}
