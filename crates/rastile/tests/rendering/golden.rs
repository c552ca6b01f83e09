//! Each scene in `tests/golden` must give exactly the picture beside it, at every SIMD level and thread count.
//!
//! After a change that is meant to alter pixels, run the tests with `RASTILE_BLESS=1`, and look at the new pictures.

use std::{
    fs,
    path::{Path, PathBuf},
};

use rastile::{
    Camera, Image, Light, Material, Model, Renderer, Scene, Shot, SimdLevel, TextureKind,
    formats::{AssetCache, SceneFile, load_texture},
    glam::{Vec3, Vec4, vec3},
    shader::{Fragment, Needs, Shader, Vertex},
    shapes, studio,
};

const THREAD_COUNTS: [usize; 4] = [1, 2, 3, 8];

fn golden_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden")
}

fn load_scene(path: &Path) -> (Scene, Shot) {
    let loaded = SceneFile::open(path).unwrap().load(&AssetCache::default()).unwrap();
    (loaded.scene, loaded.shot)
}

/// Holds what `draw` gives with each renderer to the picture called `name`.
fn assert_golden(name: &str, draw: impl Fn(&mut Renderer) -> Image) {
    let path = golden_folder().join(name).with_extension("png");
    if std::env::var_os("RASTILE_BLESS").is_some() {
        draw(&mut Renderer::new()).save(&path).unwrap();
    }
    let expected = load_texture(&path, TextureKind::Color).unwrap().to_rgba();
    for threads in THREAD_COUNTS {
        let mut renderer = Renderer::with_threads(threads).unwrap();
        for level in SimdLevel::available() {
            renderer.set_simd(level);
            let image = draw(&mut renderer);
            assert!(image.pixels().as_flattened() == expected, "{name} differs with {level} on {threads} threads");
        }
    }
}

#[test]
fn scene_files_give_their_pictures() {
    let paths = fs::read_dir(golden_folder()).unwrap().map(|file| file.unwrap().path());
    let scenes: Vec<_> = paths.filter(|path| path.extension().is_some_and(|ending| ending == "toml")).collect();
    assert!(!scenes.is_empty());
    for path in scenes {
        let (scene, shot) = load_scene(&path);
        assert_golden(path.file_stem().unwrap().to_str().unwrap(), |renderer| renderer.render(&scene, &shot).unwrap());
    }
}

/// Uses every input that a shader can ask for.
struct SwollenRings;

impl Shader for SwollenRings {
    fn needs(&self) -> Needs {
        Needs { maps: true, lights: true, discard: true, vertex_stage: Some(0.2), ..Needs::NOTHING }
    }

    fn vertex(&self, vertex: &mut Vertex) {
        vertex.position += vertex.normal * 0.2 * vertex.uv.y;
        vertex.extras = Vec4::splat(vertex.uv.x);
    }

    fn fragment(&self, fragment: &Fragment) -> Option<Vec4> {
        let normal = fragment.normal();
        let lights = fragment.lights().map(|light| light.color * light.lit * light.direction.dot(normal).max(0.0));
        let rim = fragment.gloss() * (1.0 - normal.dot(fragment.to_eye()));
        let tint = vec3(fragment.extras().x, fragment.position().y, fragment.pixel().x / 96.0) * 0.1;
        let color = fragment.albedo().truncate() * lights.sum::<Vec3>() + rim + tint + fragment.emission();
        ((fragment.uv().y * 5.0).fract() > 0.3).then_some(color.extend(1.0))
    }
}

#[test]
fn shaders_give_their_picture() {
    let texture = load_texture(golden_folder().join("maps/dome.png"), TextureKind::Color).unwrap();
    let material = Material { specular: Vec3::X, shader: Some(SwollenRings.into()), ..Material::textured(texture) };
    let mut scene = Scene { background: Vec4::ONE, ..Scene::default() };
    scene.add(Model::new(shapes::sphere(24), material));
    scene.objects.push(studio::ground(&scene, Vec3::Y));
    scene.lights = vec![Light::directional(vec3(0.3, -2.0, 0.2)).with_shadow(), Light::point(vec3(3.0, 1.0, 4.0))];
    let shot = Shot::new(Camera::look_at(vec3(0.0, 1.8, 4.0), Vec3::Y * -0.3), 96, 64);
    assert_golden("shaders", |renderer| renderer.render(&scene, &shot).unwrap());
}

#[test]
fn depth_ids_and_normals_give_their_picture() {
    let (scene, shot) = load_scene(&golden_folder().join("normal-map.toml"));
    assert_golden("geometry", |renderer| {
        let geometry = renderer.geometry(&scene, &shot).unwrap();
        let mut image = Image::new(shot.size);
        for (index, pixel) in image.pixels_mut().iter_mut().enumerate() {
            let [red, green, _] = (geometry.normals[index] * 127.0 + 128.0).as_u8vec3().to_array();
            *pixel = [red, green, (geometry.depth[index] * 25.0) as u8, 255 - geometry.ids[index] as u8];
        }
        image
    });
}
