//! Bad input gives a typed error, and odd input gives a picture.

use proptest::prelude::*;
use rastile::{
    Camera, CameraError, Edges, Error, Light, LightError, Material, Mesh, MeshError, Model, Renderer, Scene, Shadow,
    Shot, Texture, TextureKind,
    glam::{Vec2, Vec3, vec3},
    shapes,
};

use crate::seeded;

#[test]
fn bad_meshes_are_refused() {
    let triangle = || Mesh::triangles(Vec3::AXES);
    assert_eq!(
        triangle().indices([0, 1, 3]).build().unwrap_err(),
        MeshError::IndexOutOfRange { index: 3, vertices: 3 }
    );
    assert_eq!(triangle().indices([0, 1]).build().unwrap_err(), MeshError::PartialPrimitive { corners: 2, each: 3 });
    assert!(matches!(
        triangle().uvs([Vec2::ZERO]).build(),
        Err(MeshError::AttributeLength { found: 1, expected: 3, .. })
    ));
    assert!(matches!(Mesh::points([Vec3::ZERO, Vec3::NAN]).build(), Err(MeshError::NotFinite { vertex: 1, .. })));
}

#[test]
fn bad_frames_are_refused_and_the_renderer_goes_on() {
    let (mut renderer, mut scene) = (Renderer::new(), Scene::default());
    scene.add(Model::new(shapes::cube(), Material::default()));
    let shot = Shot::framing(&scene, 8, 8);
    let good = renderer.render(&scene, &shot).unwrap();
    assert!(matches!(renderer.render(&scene, &Shot::new(shot.camera, 0, 8)), Err(Error::Size(0, 8))));
    assert!(matches!(renderer.geometry(&scene, &Shot::new(shot.camera, 8, u32::MAX)), Err(Error::Size(..))));
    assert!(matches!(
        renderer.render_argb(&scene, &shot, &mut [0; 63]),
        Err(Error::BufferLength { expected: 64, found: 63 })
    ));
    let blind = Shot::new(Camera::look_at(Vec3::X, Vec3::X), 8, 8);
    assert!(matches!(renderer.render(&scene, &blind), Err(Error::Camera(CameraError::EyeAtTarget))));
    let mut adrift = Model::new(shapes::cube(), Material::default());
    adrift.parts[0].transform.translation.x = f32::NAN;
    let mut odd = scene.clone();
    odd.add(adrift);
    assert!(matches!(renderer.render(&odd, &shot), Err(Error::Transform(1))));
    let unbounded = Material { shader: Some(crate::shaders::Slide(Vec3::INFINITY).into()), ..Material::default() };
    odd.objects[1].model = Model::new(shapes::cube(), unbounded).into();
    assert!(matches!(renderer.render(&odd, &shot), Err(Error::VertexStage(1))));
    renderer.set_planned_threads(Some(usize::MAX));
    let aimless = Scene { lights: vec![Light::directional(Vec3::ZERO)], ..scene.clone() };
    assert!(matches!(renderer.render(&aimless, &shot), Err(Error::Light(0, LightError::Direction))));
    assert!(matches!(
        renderer.render(&Scene { line_width: f32::NAN, ..scene.clone() }, &shot),
        Err(Error::StrokeWidth)
    ));
    let mut lost = scene.clone();
    lost.objects[0].translate(Vec3::NAN);
    assert!(matches!(renderer.render(&lost, &shot), Err(Error::Transform(0))));
    assert!(matches!(Renderer::with_threads(0), Err(Error::ThreadCount(0))));
    assert_eq!(renderer.render(&scene, &shot).unwrap(), good);
}

fn wild_number() -> impl Strategy<Value = f32> {
    prop_oneof![6 => -2.0..2.0f32, 2 => Just(0.0), 1 => (-1.0..1.0f32, -38..38).prop_map(|(sign, power)| sign * 10f32.powi(power))]
}

fn wild_point() -> impl Strategy<Value = Vec3> {
    [wild_number(), wild_number(), wild_number()].prop_map(Vec3::from)
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_finite_geometry_is_drawn_the_same_twice_or_refused(
        corners in prop::collection::vec(wild_point(), 12),
        [eye, lamp, scale] in [wild_point(), wild_point(), wild_point()],
        kind in 0..5usize,
    ) {
        let uvs: Vec<Vec2> = corners.iter().map(|corner| corner.truncate()).collect();
        let mesh = [Mesh::lines, Mesh::points, Mesh::triangles][kind.min(2)](corners).uvs(uvs).build().unwrap();
        let texture = Texture::from_fn(5, 3, TextureKind::Color, |x, y| [9, 99, 199, (x * y * 31) as u8]).unwrap();
        let material = if kind == 3 { Material::textured(texture) } else { Material::glossy(Vec3::ONE) };
        let mut scene = Scene { edges: if kind == 4 { Edges::Overlaid } else { Edges::Hidden }, ..Scene::default() };
        scene.add(Model::new(mesh, material)).transform.matrix3 *= rastile::glam::Mat3A::from_diagonal(scale);
        let shadow = Some(Shadow { size: 40, ..Shadow::default() });
        scene.lights = vec![Light { shadow, ..Light::point(lamp) }, Light { shadow, ..Light::directional(vec3(0.0, -1.0, 0.0)) }];
        let shot = Shot::new(Camera::look_at(eye, Vec3::ZERO), 70, 40);
        let mut renderer = Renderer::single_threaded();
        prop_assert!(renderer.render(&scene, &shot).ok() == renderer.render(&scene, &shot).ok());
    }
}
