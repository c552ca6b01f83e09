//! Each term of a physical material, against the value that its formula gives.

use rastile::{
    Camera, Environment, EnvironmentMap, Light, Map, MapRole, Material, Model, Physical, Renderer, Samples, Scene,
    Shot, Texture, TextureKind,
    glam::{Vec3, Vec4, vec3},
    shapes,
};

use crate::clear_scene;

const ORANGE: Vec3 = vec3(0.9, 0.5, 0.1);

fn furnace() -> Scene {
    Scene { environment: Some(Environment::new(EnvironmentMap::uniform(Vec3::ONE))), ..clear_scene() }
}

fn lit_from(to_light: Vec3) -> Scene {
    Scene { lights: vec![Light::directional(-to_light)], ..clear_scene() }
}

/// The light that the middle of a level plane sends towards an eye.
fn seen_from(to_eye: Vec3, mut scene: Scene, material: Material) -> Vec3 {
    scene.add(Model::new(shapes::plane(), material));
    let camera = Camera { up: Vec3::NEG_Z, ..Camera::look_at(to_eye.normalize() * 8.0, Vec3::ZERO) };
    let image = Renderer::single_threaded().render_linear(&scene, &Shot::new(camera, 65, 65)).unwrap();
    Vec4::from(image.pixels[65 * 65 / 2]).truncate()
}

fn metal(roughness: f32) -> Physical {
    Physical { metallic: 1.0, roughness, ..Physical::default() }
}

fn smooth() -> Physical {
    Physical { roughness: 0.0, ..Physical::default() }
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.abs_diff_eq(expected, tolerance), "{found} is not {expected}");
}

#[test]
fn white_surfaces_vanish_in_a_white_furnace() {
    let shot = Shot { samples: Samples::One, ..Shot::new(Camera::look_at(Vec3::Z * 4.0, Vec3::ZERO), 48, 48) };
    for roughness in [0.0, 0.3, 0.6, 1.0] {
        let plain = Physical { roughness, ..Physical::default() };
        let surfaces = [
            metal(roughness),
            Physical { metallic: 0.5, ..plain.clone() },
            Physical { clearcoat: 1.0, clearcoat_roughness: roughness, ..plain.clone() },
            Physical { sheen_color: Vec3::ONE, sheen_roughness: roughness, ..plain.clone() },
            Physical { transmission: 1.0, thickness: 0.5, ..plain.clone() },
            plain,
        ];
        for physical in surfaces {
            let mut scene = furnace();
            scene.add(Model::new(shapes::sphere(48), Material::physical(Vec3::ONE, physical.clone())));
            let image = Renderer::single_threaded().render_linear(&scene, &shot).unwrap();
            let errors = image.pixels.iter().filter(|pixel| pixel[3] == 1.0).map(|pixel| (pixel[1] - 1.0).abs());
            let worst = errors.reduce(f32::max).unwrap();
            assert!(worst < 0.025, "{worst} for {physical:?}");
        }
    }
}

#[test]
fn a_dielectric_reflects_what_its_index_gives() {
    for (ior, specular, reflectance) in [(1.5, 1.0, 0.04), (3.0, 1.0, 0.25), (1.5, 0.5, 0.02), (1.5, 0.0, 0.0)] {
        let black = Material::physical(Vec3::ZERO, Physical { ior, specular, ..smooth() });
        assert_near(seen_from(Vec3::Y, furnace(), black), Vec3::splat(reflectance), 0.008);
    }
}

#[test]
fn reflection_rises_towards_grazing_as_schlick_says() {
    let cosine = 0.25_f32;
    let to_eye = vec3(0.0, cosine, (1.0 - cosine * cosine).sqrt());
    let found = seen_from(to_eye, furnace(), Material::physical(Vec3::ZERO, smooth()));
    assert_near(found, Vec3::splat(0.04 + 0.96 * (1.0 - cosine).powi(5)), 0.03);
}

#[test]
fn metal_and_specular_glossiness_mirror_in_their_colour() {
    assert_near(seen_from(Vec3::Y, furnace(), Material::physical(ORANGE, metal(0.0))), ORANGE, 0.015);
    let glossy = Physical { reflectance: Some(ORANGE), ..smooth() };
    assert_near(seen_from(Vec3::Y, furnace(), Material::physical(Vec3::ZERO, glossy)), ORANGE, 0.015);
}

#[test]
fn a_highlight_peaks_as_ggx_does() {
    for roughness in [0.3_f32, 0.5] {
        // Head on, the distribution is 1 / πα² and the visibility is a quarter.
        let peak = 0.04 / (4.0 * roughness.powi(4));
        let black = Material::physical(Vec3::ZERO, Physical { roughness, ..Physical::default() });
        assert_near(seen_from(Vec3::Y, lit_from(Vec3::Y), black), Vec3::splat(peak), 0.02 * peak);
    }
}

#[test]
fn diffuse_light_follows_the_cosine() {
    let matt = Material::physical(ORANGE, Physical { specular: 0.0, ..Physical::default() });
    assert_near(seen_from(Vec3::Y, lit_from(vec3(0.8, 0.6, 0.0)), matt), ORANGE * 0.6, 0.002);
}

#[test]
fn a_clearcoat_reflects_a_little_and_dims_what_is_under_it() {
    let coated = Material::physical(Vec3::ZERO, Physical { clearcoat: 1.0, specular: 0.0, ..Physical::default() });
    assert_near(seen_from(Vec3::Y, furnace(), coated.clone()), Vec3::splat(0.04), 0.008);
    assert_near(
        seen_from(Vec3::Y, clear_scene(), Material { emissive: Vec3::ONE * 5.0, ..coated }),
        Vec3::splat(4.8),
        0.04,
    );
}

#[test]
fn sheen_follows_the_charlie_distribution() {
    let cloth = Physical { sheen_color: ORANGE, sheen_roughness: 1.0, specular: 0.0, ..Physical::default() };
    let (cosine, sine) = (0.6, 0.8);
    let way = vec3(0.0, cosine, sine);
    let expected = 1.5 * sine * cosine / (4.0 * (2.0 * cosine - cosine * cosine));
    assert_near(seen_from(way, lit_from(way), Material::physical(Vec3::ZERO, cloth)), ORANGE * expected, 0.004);
}

#[test]
fn glass_shows_what_is_behind_it_by_beers_law() {
    let mut scene = clear_scene();
    scene.add(Model::new(shapes::plane(), Material::unlit(Vec3::splat(0.5)))).translate(Vec3::NEG_Y);
    let volume = Physical {
        transmission: 1.0,
        thickness: 0.5,
        attenuation_color: ORANGE,
        attenuation_distance: 0.25,
        ..smooth()
    };
    assert_near(seen_from(Vec3::Y, scene, Material::physical(Vec3::ONE, volume)), ORANGE * ORANGE * 0.5 * 0.96, 0.006);
}

#[test]
fn maps_are_read_from_gltfs_channels() {
    let map = |texel| Map::new(Texture::from_fn(2, 2, TextureKind::Data, move |_, _| texel).unwrap());
    let mut mapped = Material::physical(ORANGE, metal(1.0));
    for role in [MapRole::Occlusion, MapRole::Roughness, MapRole::Metallic] {
        mapped.set_map(role, map([51, 102, 204, 255]));
    }
    let plain = Material::physical(ORANGE, Physical { metallic: 0.8, ..metal(0.4) });
    let in_light = |material: &Material| seen_from(Vec3::Y, lit_from(vec3(0.3, 1.0, 0.0)), material.clone());
    assert_near(in_light(&mapped), in_light(&plain), 0.02);
    // Occlusion is for the surroundings alone.
    assert_near(seen_from(Vec3::Y, furnace(), mapped), seen_from(Vec3::Y, furnace(), plain) * 0.2, 0.003);
}

#[test]
fn a_mirror_shows_the_environment_as_it_is_turned() {
    // The panorama's middle is +X.
    let texel = |at: u32| if (16..48).contains(&(at % 64)) { [1.0, 0.0, 0.0] } else { [0.0, 0.0, 1.0] };
    let map = EnvironmentMap::from_equirectangular(64, 32, &Vec::from_iter((0..64 * 32).map(texel))).unwrap();
    let environment = Environment { intensity: 2.0, ..Environment::new(map) };
    let mirrored = |rotation, to_eye| {
        let scene = Scene { environment: Some(Environment { rotation, ..environment.clone() }), ..clear_scene() };
        seen_from(to_eye, scene, Material::physical(Vec3::ONE, metal(0.0)))
    };
    assert_near(mirrored(0.0, vec3(-1.0, 1.0, 0.0)), Vec3::X * 2.0, 0.05);
    assert_near(mirrored(0.0, vec3(1.0, 1.0, 0.0)), Vec3::Z * 2.0, 0.05);
    assert_near(mirrored(90.0, vec3(0.0, 1.0, 1.0)), Vec3::X * 2.0, 0.05);
}

#[test]
fn glass_does_not_refract_what_stands_in_front_of_it() {
    let mut scene = Scene { background: Vec4::ONE, ..clear_scene() };
    let lens = Physical { transmission: 1.0, thickness: 1.5, ..smooth() };
    scene.add(Model::new(shapes::sphere(48), Material::physical(Vec3::ONE, lens)));
    scene.add(Model::new(shapes::cube(), Material::unlit(Vec3::X))).scale(0.1).translate(Vec3::Z * 3.0);
    let image = crate::render(&scene, &Shot::new(Camera::look_at(Vec3::Z * 6.0, Vec3::ZERO), 100, 100));
    assert_eq!(image.pixel(50, 50), [255, 0, 0, 255]);
    assert!((56..66).all(|x| image.pixel(x, 50)[1] > 200));
}
