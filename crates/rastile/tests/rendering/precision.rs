//! Shading in 16 bits is held to the same formulas in floats.

use proptest::prelude::*;
use rastile::{
    Attenuation, Camera, Image, Light, LightKind, Map, Material, Model, Projection, Renderer, Samples, Scene, Shading,
    Shot, Texture, TextureKind,
    glam::{Vec3, vec3},
    shapes,
};

use crate::seeded;

fn vector(range: std::ops::Range<f32>) -> impl Strategy<Value = Vec3> {
    [range.clone(), range.clone(), range].prop_map(Vec3::from)
}

/// Lights from so near that no tile meets the bounds to so far that all do, with cones from sharp to soft.
fn light() -> impl Strategy<Value = Light> {
    let cone = (2.0f32..60.0, 0.02f32..1.0);
    (0..3, vector(-1.0..1.0), -1.0f32..5.0, vector(0.0..1.0), -3.0f32..2.5, cone, any::<bool>()).prop_map(
        |(kind, side, octaves_away, color, stops, (outer, softness), fades)| {
            let distance = octaves_away.exp2();
            let position = side.with_y(side.y.abs() + 0.1).normalize() * distance;
            let quadratic = Attenuation { constant: 0.0, linear: 0.0, quadratic: distance.powi(-2) };
            let attenuation = if fades { quadratic } else { Attenuation::NONE };
            let (direction, cone) = (-position, [outer * (1.0 - softness), outer]);
            let kind = match kind {
                0 => LightKind::Directional { direction },
                1 => LightKind::Point { position, attenuation },
                _ => LightKind::Spot { position, direction, attenuation, cone },
            };
            Light { kind, color, intensity: stops.exp2(), ambient: color * 0.02, ..Light::point(position) }
        },
    )
}

/// The shininess runs past both ends of what 16 bits take.
fn material() -> impl Strategy<Value = Material> {
    (vector(0.0..1.0), vector(0.0..1.0), 2.5f32..10.5, any::<[bool; 3]>()).prop_map(
        |(diffuse, specular, octaves, [is_phong, has_map, has_bumps])| {
            let waves = |kind| {
                let texel = |x: u32, y: u32| [(90 + x * 5) as u8, (90 + y * 5) as u8, 240, 255];
                Map::new(Texture::from_fn(16, 16, kind, texel).unwrap())
            };
            Material {
                diffuse,
                specular,
                shininess: octaves.exp2(),
                shading: Some(if is_phong { Shading::Phong } else { Shading::BlinnPhong }),
                diffuse_map: has_map.then(|| waves(TextureKind::Color)),
                normal_map: has_bumps.then(|| waves(TextureKind::Data)),
                ..Material::default()
            }
        },
    )
}

/// Each pixel's greatest difference in any channel.
fn differences(one: &Image, other: &Image) -> Vec<u8> {
    let of_pixel = |(one, other): (&[u8; 4], &[u8; 4])| (0..4).map(|at| one[at].abs_diff(other[at])).max().unwrap();
    one.pixels().iter().zip(other.pixels()).map(of_pixel).collect()
}

fn both_ways(scene: &Scene, shot: &Shot) -> Vec<u8> {
    let mut renderer = Renderer::single_threaded();
    let fast = renderer.render(scene, shot).unwrap();
    renderer.set_exact_shading(true);
    differences(&fast, &renderer.render(scene, shot).unwrap())
}

proptest! {
    #![proptest_config(seeded(300))]

    /// The angle of view decides how large a tile looks, and so runs across that bound too.
    #[test]
    fn sixteen_bits_are_within_about_a_level_of_floats(
        lights in prop::collection::vec(light(), 1..4),
        material in material(),
        side in vector(-1.0..1.0),
        fov_octaves in 1.0f32..6.5,
    ) {
        let fov = fov_octaves.exp2();
        let mut scene = Scene { lights, ambient: Vec3::splat(0.02), ..Scene::default() };
        scene.add(Model::new(shapes::plane(), material.clone())).scale(4.0);
        scene.add(Model::new(shapes::sphere(24), material)).scale(0.2);
        let eye = side.with_y(side.y.abs() * 0.9 + 0.1).with_z(side.z.abs() + 0.1).normalize() * (40.0 / fov);
        let camera = Camera { projection: Projection::Perspective { fov }, ..Camera::look_at(eye, Vec3::ZERO) };
        let differences = both_ways(&scene, &Shot { samples: Samples::One, ..Shot::new(camera, 160, 96) });
        // A highlight ends at once where n·l reaches 0, so a few pixels there may differ by any amount.
        let share_over = |levels| differences.iter().filter(|&&off| off > levels).count() as f32 / differences.len() as f32;
        prop_assert!(share_over(1) < 0.03 && share_over(2) < 0.002, "{} {}", share_over(1), share_over(2));
    }
}

#[test]
fn an_ordinary_scene_takes_the_16_bit_path() {
    let mut scene = Scene { lights: vec![Light::point(vec3(3.0, 6.0, 5.0))], ..Scene::default() };
    scene.add(Model::new(shapes::sphere(32), Material::glossy(vec3(0.8, 0.3, 0.1))));
    assert!(both_ways(&scene, &Shot::framing(&scene, 256, 256)).contains(&1));
}
