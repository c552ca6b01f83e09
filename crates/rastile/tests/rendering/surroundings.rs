//! Environments on the older materials, ambient occlusion, the contact shadow and tone mapping.

use rastile::{
    Camera, Environment, EnvironmentMap, Material, Model, Physical, Scene, Shot, ToneMapping,
    glam::{Vec3, vec3},
    shapes, studio,
};

use crate::{clear_scene, linear, pixel_of, render};

fn from_above() -> Shot {
    Shot::new(Camera::look_at(vec3(0.0, 4.0, 6.0), Vec3::ZERO), 200, 150)
}

fn floor(scene: Scene, material: Material) -> Scene {
    let mut scene = scene;
    scene.add(Model::new(shapes::plane(), material)).scale(4.0);
    scene
}

fn at(scene: &Scene, point: Vec3) -> [u8; 4] {
    pixel_of(&render(scene, &from_above()), scene, &from_above(), point)
}

#[test]
fn a_matt_floor_gets_the_cosine_weighted_sky() {
    let sky = EnvironmentMap::from_fn(64, |direction| Vec3::splat(direction.y.max(0.0)));
    let scene =
        floor(Scene { environment: Some(Environment::new(sky)), ..clear_scene() }, Material::matt(Vec3::splat(0.6)));
    assert!((linear(at(&scene, Vec3::ZERO)).x - 0.6 * 2.0 / 3.0).abs() < 0.015);
}

#[test]
fn occlusion_darkens_a_crease_and_nothing_else() {
    let lit = Scene { ambient: Vec3::splat(0.5), ..clear_scene() };
    let open = floor(Scene { ambient_occlusion: true, ..lit.clone() }, Material::matt(Vec3::ONE));
    assert!(render(&open, &from_above()) == render(&floor(lit, Material::matt(Vec3::ONE)), &from_above()));

    let mut scene = open.clone();
    scene.add(Model::new(shapes::cube(), Material::matt(Vec3::ONE))).translate(Vec3::Y);
    let brightness = |point| linear(at(&scene, point)).x / 0.5;
    assert!(brightness(vec3(0.0, 0.0, 1.05)) < 0.8);
    assert!(brightness(vec3(0.0, 1.9, 1.0)) > 0.97);
    assert!(brightness(vec3(2.5, 0.0, 2.0)) > 0.97);
}

#[test]
fn the_contact_shadow_lies_under_the_model_and_ends_within_the_picture() {
    let mut scene = Scene { environment: Some(Environment::studio()), ..clear_scene() };
    for place in [vec3(-1.5, 0.5, 1.0), vec3(1.5, 0.5, -1.0)] {
        scene.add(Model::new(shapes::cube(), Material::default())).scale(0.5).translate(place);
    }
    scene.objects.push(studio::ground(&scene, Vec3::Y));
    assert!(at(&scene, vec3(-1.5, 0.0, 1.56))[3] > 40);
    assert_eq!(at(&scene, vec3(1.5, 0.0, 1.56))[3], 0);

    let mut shot = from_above();
    shot.camera = Camera::look_at(vec3(0.0, 3.0, 5.0), vec3(0.0, 1.2, 0.0));
    let image = render(&scene, &shot);
    assert!((0..200).all(|x| matches!(image.pixel(x, 149)[3], 0 | 1 | 63..)));
}

#[test]
fn tone_curves_give_their_published_levels() {
    let level = |tone_mapping, light: f32| {
        let black = Material::physical(Vec3::ZERO, Physical::default());
        let scene = Scene { tone_mapping, exposure: 0.5, ..clear_scene() };
        f32::from(at(&floor(scene, Material { emissive: Vec3::splat(2.0 * light), ..black }), Vec3::ZERO)[0])
    };
    for (light, expected) in [(0.02, 20.5), (0.18, 127.2), (0.5, 196.9), (1.0, 226.4), (4.0, 249.6)] {
        assert!((level(ToneMapping::Aces, light) - expected).abs() <= 1.0, "{light}");
    }
    // Khronos's curve takes off the 4% that a dielectric reflects, and compresses from 0.76 up.
    for (light, expected) in [(0.54, 187.5), (1.0, 239.7), (4.0, 253.1)] {
        assert!((level(ToneMapping::Neutral, light) - expected).abs() <= 1.0, "{light}");
    }
}

#[test]
fn the_neutral_curve_leaves_unlit_colours_alone() {
    let color = |tone_mapping| {
        at(&floor(Scene { tone_mapping, ..clear_scene() }, Material::unlit(vec3(1.0, 0.5, 0.02))), Vec3::ZERO)
    };
    assert_eq!(color(ToneMapping::Neutral), color(ToneMapping::None));
}
