//! The renderer's behaviour, through its public API.

mod analytic;
mod clouds;
mod coverage;
mod deformation;
mod errors;
#[cfg(feature = "formats")]
mod golden;
mod labels;
mod maps;
mod physical;
mod precision;
mod profiles;
mod sameness;
mod scale;
mod shaders;
mod strokes;
mod surroundings;
mod translucency;

use proptest::test_runner::{Config, RngSeed};
use rastile::{
    Camera, Image, Material, Mesh, Model, Projection, Renderer, Samples, Scene, Shot,
    glam::{UVec2, Vec2, Vec3, Vec4},
    srgb_to_linear,
};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn render(scene: &Scene, shot: &Shot) -> Image {
    Renderer::single_threaded().render(scene, shot).unwrap()
}

/// A scene against clear black, so that alpha tells how many samples are covered.
fn clear_scene() -> Scene {
    Scene { background: Vec4::ZERO, ambient: Vec3::ZERO, ..Scene::default() }
}

/// A shot in which [`at_pixel`] is exact.
fn pixel_shot(size: UVec2, samples: Samples) -> Shot {
    let projection = Projection::OrthographicSides { sides: [0.0, size.x as f32, -(size.y as f32), 0.0] };
    let camera = Camera { projection, near: Some(-64.0), far: Some(64.0), ..Camera::look_at(Vec3::ZERO, Vec3::NEG_Z) };
    Shot { camera, size, samples }
}

/// The point that a [`pixel_shot`] shows at `pixel`. A greater `z` is nearer.
fn at_pixel(pixel: Vec2, z: f32) -> Vec3 {
    Vec3::new(pixel.x, -pixel.y, z)
}

fn white_triangles(corners: Vec<Vec3>) -> Model {
    Model::new(Mesh::triangles(corners).build().unwrap(), Material::unlit(Vec3::ONE))
}

/// How many of a pixel's four samples are covered, in a [`clear_scene`].
fn quarters_covered(pixel: &[u8; 4]) -> u32 {
    (f32::from(pixel[3]) / 255.0 * 4.0).round() as u32
}

fn linear(pixel: [u8; 4]) -> Vec3 {
    Vec3::from([0, 1, 2].map(|channel| srgb_to_linear(f32::from(pixel[channel]) / 255.0)))
}

/// The pixel that shows a point in the world.
fn pixel_of(image: &Image, scene: &Scene, shot: &Shot, point: Vec3) -> [u8; 4] {
    let view = shot.camera.view(shot.size, scene.bounds()).unwrap();
    let pixel = view.pixel_of(point).unwrap();
    image.pixel(pixel.x as u32, pixel.y as u32)
}
