//! Nothing but the scene and the shot decides a pixel.

use std::sync::Arc;

use proptest::prelude::*;
use rastile::{
    Camera, Edges, Environment, Light, Material, Model, Part, Physical, Projection, Renderer, Samples, Scene, Shading,
    Shadow, ShadowFilter, Shot, SimdLevel, Texture, TextureKind, ToneMapping,
    glam::{Affine3A, Quat, Vec3, uvec2, vec3},
    shapes,
};

use crate::{render, seeded};

fn models() -> Vec<Arc<Model>> {
    let lattice = |x: u32, y: u32| [(x * 9) as u8, (y * 7) as u8, 200, if x % 8 < 5 || y % 8 < 3 { 255 } else { 0 }];
    let cutout = Material::textured(Texture::from_fn(40, 24, TextureKind::Color, lattice).unwrap());
    let glass = Material { opacity: 0.4, ..Material::glossy(Vec3::Y) };
    let gouraud = Material { shading: Some(Shading::Gouraud), ..Material::glossy(Vec3::Z) };
    let pole = Part {
        transform: Affine3A::from_scale(vec3(0.02, 6.0, 0.02)),
        ..Part::new(shapes::cube(), Material::default())
    };
    let metal = Physical { metallic: 0.7, roughness: 0.2, clearcoat: 1.0, sheen_color: Vec3::X, ..Physical::default() };
    let lens = Physical { transmission: 1.0, thickness: 1.0, roughness: 0.2, ..Physical::default() };
    let models = [
        Model::new(shapes::sphere(24), Material::physical(Vec3::splat(0.7), metal)),
        Model::new(shapes::sphere(24), Material::physical(Vec3::ONE, lens)),
        Model::new(shapes::sphere(150), Material::glossy(Vec3::X)),
        Model::new(shapes::sphere(20), gouraud),
        Model::new(shapes::sphere(30), cutout.clone()),
        Model::new(shapes::cube(), cutout),
        Model::new(shapes::cube(), glass),
        Model::new(shapes::cube(), Material::default()),
        Model { parts: vec![pole] },
        Model::new(shapes::sheet(40), Material::matt(Vec3::ONE)),
    ];
    models.map(Arc::new).into()
}

fn point(reach: f32) -> impl Strategy<Value = Vec3> {
    [-reach..reach, -reach..reach, -reach..reach].prop_map(Vec3::from)
}

fn scene() -> impl Strategy<Value = Scene> {
    let placed = (prop::sample::select(models()), point(1.6), point(3.0), point(3.0));
    let edges = prop_oneof![4 => Just(Edges::Hidden), 1 => Just(Edges::Overlaid), 1 => Just(Edges::Alone)];
    (prop::collection::vec(placed, 8..30), point(5.0), edges, any::<bool>()).prop_map(
        |(objects, lamp, edges, is_in_studio)| {
            let mut scene = Scene { edges, ambient_occlusion: is_in_studio, ..Scene::default() };
            if is_in_studio {
                (scene.environment, scene.tone_mapping) = (Some(Environment::studio()), ToneMapping::Neutral);
            }
            scene.add(Model::new(shapes::plane(), Material::default())).scale(9.0).translate(Vec3::NEG_Y * 3.0);
            for (model, scale, turn, place) in objects {
                scene.add(model).transform =
                    Affine3A::from_scale_rotation_translation(scale, Quat::from_scaled_axis(turn), place);
            }
            let shadow = |size, filter| Some(Shadow { size, filter });
            scene.lights = vec![
                Light {
                    shadow: shadow(600, ShadowFilter::Soft),
                    intensity: 0.4,
                    ..Light::directional(vec3(-0.5, -1.0, -0.3))
                },
                Light { shadow: shadow(200, ShadowFilter::Soft), intensity: 0.3, ..Light::point(lamp) },
                Light {
                    shadow: shadow(300, ShadowFilter::Hard),
                    ..Light::spot(Vec3::splat(6.0), Vec3::NEG_ONE, [8.0, 15.0])
                },
            ];
            scene
        },
    )
}

fn shot() -> impl Strategy<Value = Shot> {
    (point(8.0), any::<bool>(), prop::bool::weighted(0.25)).prop_map(|(eye, is_smooth, is_orthographic)| {
        let projection = if is_orthographic {
            Projection::Orthographic { height: 9.0 }
        } else {
            Projection::Perspective { fov: 60.0 }
        };
        let samples = if is_smooth { Samples::Four } else { Samples::One };
        Shot { camera: Camera { projection, ..Camera::look_at(eye, Vec3::ZERO) }, size: uvec2(331, 203), samples }
    })
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { max_shrink_iters: 0, ..seeded(16) })]

    #[test]
    fn threads_and_simd_levels_draw_the_same_bytes(scene in scene(), shot in shot()) {
        let (image, geometry) = (render(&scene, &shot), Renderer::single_threaded().geometry(&scene, &shot).unwrap());
        for (level, threads) in SimdLevel::available().into_iter().cycle().zip([2, 3, 64, 7]) {
            let mut renderer = Renderer::with_threads(threads).unwrap();
            renderer.set_simd(level);
            prop_assert!(renderer.render(&scene, &shot).unwrap() == image, "{} on {} threads", level, threads);
            prop_assert!(renderer.geometry(&scene, &shot).unwrap() == geometry, "{} on {} threads", level, threads);
        }
    }

    #[test]
    fn culling_and_occlusion_change_nothing(scene in scene(), shot in shot()) {
        let mut renderer = Renderer::new();
        renderer.set_culling(false);
        prop_assert!(renderer.render(&scene, &shot).unwrap() == render(&scene, &shot));
    }

    #[test]
    fn earlier_frames_leave_no_trace(frames in prop::collection::vec((scene(), shot()), 3)) {
        let mut renderer = Renderer::new();
        for (scene, shot) in &frames {
            prop_assert!(renderer.render(scene, shot).unwrap() == render(scene, shot));
        }
    }

    #[test]
    fn kept_shadow_tiles_change_nothing(mut scene in scene(), shots in prop::collection::vec(shot(), 7)) {
        let mut renderer = Renderer::new();
        renderer.set_keeping_shadows(true);
        for (frame, shot) in shots.iter().enumerate() {
            match frame {
                3 => _ = scene.objects[1].translate(Vec3::X * 0.3),
                5 => Arc::make_mut(&mut scene.objects[2].model).parts[0].transform.translation.z += 0.3,
                6 => scene.lights[1] = scene.lights[1].orbited(Vec3::ZERO, Vec3::Y, 5.0),
                _ => {}
            }
            prop_assert!(renderer.render(&scene, shot).unwrap() == render(&scene, shot), "frame {}", frame);
        }
    }

    #[test]
    fn renderers_share_a_scene_and_windows_get_the_same_colours(scene in scene(), shot in shot()) {
        let mut words = vec![0; shot.size.element_product() as usize];
        let (image, drawn) = std::thread::scope(|scope| {
            let other = scope.spawn(|| Renderer::new().render_argb(&scene, &shot, &mut words));
            (Renderer::new().render(&scene, &shot).unwrap(), other.join().unwrap())
        });
        prop_assert!(drawn.is_ok());
        prop_assert!(image.pixels().iter().map(|&[r, g, b, a]| u32::from_be_bytes([a, r, g, b])).eq(words));
    }
}
