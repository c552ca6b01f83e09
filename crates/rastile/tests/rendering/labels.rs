//! Labels, instances and batches.

use rastile::{
    Camera, Error, Light, Material, Mesh, Model, ObjectLabel, Output, Part, PixelBox, Renderer, Request, Samples,
    Scene, Shot, Vertices,
    glam::{Affine3A, Vec2, Vec3, ivec2, uvec2, vec2, vec3},
    shapes, studio,
};

use crate::{at_pixel, clear_scene, pixel_shot, render, white_triangles};

/// A ball on a ground, and a pane of glass before it.
fn ball_behind_glass(opacity: f32) -> (Scene, Shot) {
    let mut scene = Scene::default();
    scene.add(Model::new(shapes::sphere(40), Material::glossy(vec3(1.0, 0.0, 0.0))));
    let glass = Material { opacity, ..Material::matt(Vec3::Z) };
    scene.add(Model::new(shapes::plane(), glass)).rotate(Vec3::X, 90.0).translate(vec3(1.0, 0.0, 1.5));
    scene.lights.push(Light::directional(vec3(1.0, -2.0, -1.0)).with_shadow());
    let shot = Shot::framing(&scene, 101, 67);
    scene.objects.push(studio::ground(&scene, Vec3::Y));
    (scene, shot)
}

#[test]
fn outputs_that_are_drawn_together_are_those_that_are_drawn_apart() {
    let outputs = Vec::from_iter(Output::all());
    for (opacity, samples, threads) in [(0.3, Samples::One, 1), (0.7, Samples::One, 3), (1.0, Samples::Four, 2)] {
        let (scene, shot) = ball_behind_glass(opacity);
        let mut request = Request::new(&scene, Shot { samples, ..shot });
        request.next = Some((&scene, shot));
        let together = Renderer::with_threads(threads).unwrap().render_arrays(&request, &outputs).unwrap();
        for &output in &outputs {
            let apart = Renderer::single_threaded().render_arrays(&request, &[output]).unwrap();
            assert!(together.bytes(output) == apart.bytes(output), "{output} behind glass of {opacity}");
        }
        let picture = render(&scene, &request.shot);
        assert_eq!(together.bytes(Output::Rgba), Some(picture.pixels().as_flattened()));
        let rgb = Vec::from_iter(picture.pixels().iter().flat_map(|pixel| &pixel[..3]).copied());
        assert_eq!(together.bytes(Output::Rgb), Some(&rgb[..]));
        assert!(together.floats(Output::Flow).unwrap().iter().all(|&pixels| pixels == 0.0));
        let albedos = together.bytes(Output::Albedo).unwrap().chunks(3);
        for (albedo, &id) in albedos.zip(together.integers(Output::Ids).unwrap()) {
            assert_eq!(albedo, [[0, 0, 0], [255, 0, 0], [0, 0, 255]][id as usize]);
        }
    }
}

#[test]
fn labels_lead_back_to_the_mesh_and_flow_follows_its_vertices() {
    let ball = shapes::sphere(24);
    let (rest, indices) = (Vec::from_iter(ball.positions()), Vec::from_iter(ball.primitives().flatten().copied()));
    let bent = Vec::from_iter(rest.iter().map(|&at| at + Vec3::X * 0.2 * at.y * at.y));
    let mesh = Mesh::triangles(&rest[..]).indices(&indices[..]).deformable().build().unwrap();
    let model_from_mesh = Affine3A::from_translation(Vec3::Y) * Affine3A::from_scale(vec3(-1.0, 0.5, 1.0));
    let scene_of = |mesh: Mesh, degrees| {
        let part = Part { node: 6, transform: model_from_mesh, ..Part::new(mesh, Material::default()) };
        let mut scene = Scene::default();
        scene.add(Model { parts: vec![part] }).rotate(Vec3::Z, degrees).scale(2.0);
        scene
    };
    let (next, scene) = (scene_of(mesh.with_vertices(&Vertices::new(&bent)).unwrap(), 15.0), scene_of(mesh, 10.0));
    let perspective = Camera::look_at(vec3(1.0, 3.0, 6.0), vec3(0.0, 2.0, 0.0));
    for camera in [perspective, perspective.orthographic()] {
        let (shot, next_shot) = (Shot::new(camera, 90, 70), Shot::new(camera.orbited(4.0), 90, 70));
        let objects = [ObjectLabel { class: 9, origin: Vec3::Z }];
        let mut request = Request::new(&scene, shot);
        (request.objects, request.next) = (&objects, Some((&next, next_shot)));
        let arrays = Renderer::new().render_arrays(&request, &Vec::from_iter(Output::all())).unwrap();
        let [view, next_view] = [shot, next_shot].map(|shot| shot.camera.view(shot.size, scene.bounds()).unwrap());
        let integer = |output, pixel: usize| arrays.integers(output).unwrap()[pixel];
        let floats = |output: Output, pixel: usize| &arrays.floats(output).unwrap()[pixel * output.channels()..];
        let covered = Vec::from_iter((0..90 * 70).filter(|&pixel| integer(Output::Ids, pixel) == 1));
        assert!(covered.len() > 1000);
        for pixel in covered {
            assert_eq!([integer(Output::Classes, pixel), integer(Output::Parts, pixel)], [9, 7]);
            let corners = &indices[3 * (integer(Output::Triangles, pixel) as usize - 1)..][..3];
            let weighed = corners.iter().zip(floats(Output::Barycentrics, pixel));
            let on = |positions: &[Vec3]| {
                let in_mesh = weighed.clone().map(|(&vertex, weight)| positions[vertex as usize] * weight).sum();
                model_from_mesh.transform_point3(in_mesh)
            };
            assert!(Vec3::from_slice(floats(Output::ObjectCoordinates, pixel)).abs_diff_eq(on(&rest) + Vec3::Z, 1e-5));
            let center = vec2((pixel % 90) as f32, (pixel / 90) as f32) + 0.5;
            let point = scene.objects[0].transform.transform_point3(on(&rest));
            assert!(view.world_point(center, floats(Output::Depth, pixel)[0]).abs_diff_eq(point, 1e-2));
            let later = next_view.pixel_of(next.objects[0].transform.transform_point3(on(&bent))).unwrap();
            assert!(Vec2::from_slice(floats(Output::Flow, pixel)).abs_diff_eq(later - center, 0.02));
            let normal = view.rotation.transpose() * Vec3::from_slice(floats(Output::CameraNormals, pixel));
            assert!(normal.abs_diff_eq(Vec3::from_slice(floats(Output::Normals, pixel)), 1e-5));
        }
    }
}

fn rectangle(least: Vec2, end: Vec2, z: f32) -> Model {
    let [a, b, c, d] = [least, vec2(end.x, least.y), end, vec2(least.x, end.y)].map(|corner| at_pixel(corner, z));
    white_triangles(vec![a, b, c, a, c, d])
}

#[test]
fn an_instance_counts_what_is_hidden_and_what_is_cut_off() {
    let mut scene = clear_scene();
    scene.add(rectangle(vec2(-10.0, 5.0), vec2(30.0, 15.0), 0.0));
    scene.add(rectangle(vec2(20.0, 0.0), vec2(36.0, 20.0), 1.0));
    scene.add(rectangle(vec2(500.0, 0.0), vec2(510.0, 20.0), 1.0));
    let instances = Renderer::new().instances(&scene, &pixel_shot(uvec2(40, 20), Samples::Four)).unwrap();
    let [behind, front, away] = &instances[..] else { panic!("there is one for each object") };
    assert_eq!(behind.visible.bounds, Some(PixelBox { corner: ivec2(0, 5), size: uvec2(20, 10) }));
    assert_eq!(behind.full.bounds, Some(PixelBox { corner: ivec2(-10, 5), size: uvec2(40, 10) }));
    assert_eq!(behind.mask, Vec::from_iter((5..15).flat_map(|row| 40 * row..40 * row + 30)));
    assert_eq!([behind, front, away].map(|instance| instance.visible_fraction()), [0.5, 1.0, 0.0]);
}

#[test]
fn a_backdrop_shows_behind_the_scene_and_is_blended_in_linear_light() {
    let mut scene = Scene::default();
    scene.add(rectangle(vec2(0.0, 0.0), vec2(1.5, 1.0), 0.0));
    let mut request = Request::new(&scene, pixel_shot(uvec2(3, 1), Samples::Four));
    request.backdrop = Some(&[[9, 9, 9], [0, 0, 0], [1, 2, 3]]);
    let arrays = Renderer::new().render_arrays(&request, &[Output::Rgb]).unwrap();
    assert_eq!(arrays.bytes(Output::Rgb).unwrap(), [255, 255, 255, 188, 188, 188, 1, 2, 3]);
    assert!(matches!(Renderer::new().render_arrays(&request, &[Output::Flow]), Err(Error::NoNextFrame)));
}

#[test]
fn a_batch_draws_every_item_and_returns_the_earliest_error() {
    let (scene, shot) = ball_behind_glass(0.5);
    let shots = Vec::from_iter((0..7).map(|turn| Shot { camera: shot.camera.orbited(turn as f32 * 40.0), ..shot }));
    let mut pictures = vec![None; shots.len()];
    let mut renderer = Renderer::with_threads(3).unwrap();
    let draw = |renderer: &mut Renderer, (shot, picture): (_, &mut Option<_>)| {
        renderer.render(&scene, shot).map(|drawn| *picture = Some(drawn))
    };
    renderer.render_batch(shots.iter().zip(&mut pictures), draw).unwrap();
    assert_eq!(pictures, Vec::from_iter(shots.iter().map(|shot| Some(render(&scene, shot)))));
    assert_eq!(renderer.render_batch(0..99, |_, item| if item < 20 { Ok(()) } else { Err(item) }), Err(20));
}
