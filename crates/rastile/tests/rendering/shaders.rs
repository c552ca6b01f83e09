//! Users' own vertex and fragment stages.

use rastile::{
    Camera, Error, Image, Light, Material, Model, Renderer, Scene, Shot, Texture, TextureKind,
    glam::{Vec3, Vec4, vec3},
    shader::{Fragment, Needs, Shader, Vertex},
    shapes,
};

use crate::{clear_scene, linear, pixel_of, render};

/// A material on a square that hangs over a floor, under a light from straight above.
fn over_a_floor(material: Material) -> (Image, Scene, Shot) {
    let mut scene = clear_scene();
    scene.add(Model::new(shapes::plane(), Material::matt(Vec3::ONE))).scale(8.0);
    scene.add(Model::new(shapes::plane(), material)).translate(Vec3::Y * 2.0);
    scene.lights.push(Light::directional(Vec3::NEG_Y).with_shadow());
    let shot = Shot::new(Camera::look_at(vec3(0.0, 5.0, 9.0), Vec3::Y), 200, 150);
    (render(&scene, &shot), scene, shot)
}

struct Lambert;

impl Shader for Lambert {
    fn needs(&self) -> Needs {
        Needs { maps: true, lights: true, ..Needs::NOTHING }
    }

    fn fragment(&self, fragment: &Fragment) -> Option<Vec4> {
        let lights =
            fragment.lights().map(|light| light.color * light.lit * light.direction.dot(fragment.normal()).max(0.0));
        Some((fragment.albedo().truncate() * lights.sum::<Vec3>()).extend(1.0))
    }
}

#[test]
fn a_shader_gets_the_maps_lights_and_shadows_that_built_in_materials_do() {
    let texture = Texture::from_fn(16, 16, TextureKind::Color, |x, y| [x as u8 * 16, y as u8 * 16, 99, 255]).unwrap();
    let built_in = Material::textured(texture);
    let custom = Material { shader: Some(Lambert.into()), ..built_in.clone() };
    let [built_in, custom] = [built_in, custom].map(|material| {
        let mut scene = clear_scene();
        scene.add(Model::new(shapes::sphere(24), material.clone()));
        scene.add(Model::new(shapes::plane(), material)).scale(4.0).translate(Vec3::NEG_Y);
        scene.lights =
            vec![Light::point(vec3(3.0, 4.0, 1.0)).with_shadow(), Light::spot(Vec3::Z * 4.0, Vec3::NEG_Z, [5.0, 25.0])];
        render(&scene, &Shot::framing(&scene, 160, 120))
    });
    let pairs = built_in.pixels().as_flattened().iter().zip(custom.pixels().as_flattened());
    assert!(pairs.map(|(one, other)| one.abs_diff(*other)).max() <= Some(1));
}

#[test]
fn a_shader_that_reads_lights_without_asking_for_them_is_an_error() {
    struct Forgetful;
    impl Shader for Forgetful {
        fn fragment(&self, fragment: &Fragment) -> Option<Vec4> {
            Lambert.fragment(fragment)
        }
    }
    let mut scene = clear_scene();
    scene.add(Model::new(shapes::cube(), Material { shader: Some(Forgetful.into()), ..Material::default() }));
    assert!(matches!(Renderer::new().render(&scene, &Shot::framing(&scene, 8, 8)), Err(Error::UndeclaredLights)));
}

struct LeftHalf;

impl Shader for LeftHalf {
    fn needs(&self) -> Needs {
        Needs { discard: true, ..Needs::NOTHING }
    }

    fn fragment(&self, fragment: &Fragment) -> Option<Vec4> {
        (fragment.position().x < 0.0).then_some(Vec4::new(1.0, 0.0, 0.0, 1.0))
    }
}

#[test]
fn what_is_discarded_is_not_seen_and_throws_no_shadow() {
    let (image, scene, shot) = over_a_floor(Material { shader: Some(LeftHalf.into()), ..Material::default() });
    let seen = [vec3(-0.5, 2.0, 0.0), vec3(0.5, 2.0, 0.0), vec3(-0.5, 0.0, 0.0), vec3(0.5, 0.0, 0.0)];
    assert_eq!(
        seen.map(|point| linear(pixel_of(&image, &scene, &shot, point))),
        [Vec3::X, Vec3::ONE, Vec3::ZERO, Vec3::ONE]
    );
}

pub(crate) struct Slide(pub(crate) Vec3);

impl Shader for Slide {
    fn needs(&self) -> Needs {
        Needs { vertex_stage: Some(self.0.length()), ..Needs::NOTHING }
    }

    fn vertex(&self, vertex: &mut Vertex) {
        vertex.position += self.0;
        vertex.extras = Vec4::new(0.0, 1.0, 0.0, 1.0);
    }

    fn fragment(&self, fragment: &Fragment) -> Option<Vec4> {
        Some(fragment.extras())
    }
}

#[test]
fn moved_vertices_take_their_values_and_their_shadow_along() {
    let (image, scene, shot) =
        over_a_floor(Material { shader: Some(Slide(Vec3::X * 2.5).into()), ..Material::default() });
    let seen = [vec3(2.5, 2.0, 0.0), vec3(0.0, 2.0, 0.0), vec3(2.5, 0.0, 0.0), Vec3::ZERO];
    assert_eq!(
        seen.map(|point| linear(pixel_of(&image, &scene, &shot, point))),
        [Vec3::Y, Vec3::ONE, Vec3::ZERO, Vec3::ONE]
    );
}

/// White in the picture's right half.
struct RightHalf;

impl Shader for RightHalf {
    fn fragment(&self, fragment: &Fragment) -> Option<Vec4> {
        Some(Vec3::splat(f32::from(fragment.pixel().x > 600.0)).extend(1.0))
    }
}

#[test]
fn supersampling_keeps_the_pixels_that_a_shader_sees() {
    let mut scene = Scene::default();
    scene
        .add(Model::new(shapes::plane(), Material { shader: Some(RightHalf.into()), ..Material::default() }))
        .scale(1e4);
    let shot = Shot::new(Camera::look_at(Vec3::ONE, Vec3::ZERO), 1200, 4);
    assert!(Renderer::new().render_supersampled(&scene, &shot, 4).unwrap() == render(&scene, &shot));
}
