//! Pictures whose right values can be worked out by hand.

use rastile::{
    AlphaMode, Attenuation, Camera, Filter, Light, LightKind, Material, Mesh, Model, Renderer, Samples, Scene, Shading,
    Shadow, Shot, Texture, TextureKind,
    glam::{Vec2, Vec3, Vec4, uvec2, vec2, vec3},
    shapes, studio,
};

use crate::{at_pixel, clear_scene, linear, pixel_of, pixel_shot, render};

/// Each pixel's index, and where the ray through its centre meets the plane through the origin, and how far along.
fn hits(scene: &Scene, shot: &Shot, normal: Vec3) -> impl Iterator<Item = (usize, Vec3, f32)> + use<> {
    let (view, size) = (shot.camera.view(shot.size, scene.bounds()).unwrap(), shot.size);
    (0..size.element_product()).map(move |index| {
        let ray = view.world_point(uvec2(index % size.x, index / size.x).as_vec2() + 0.5, 1.0) - view.eye;
        let depth = -view.eye.dot(normal) / ray.dot(normal);
        (index as usize, view.eye + ray * depth, depth)
    })
}

#[test]
fn depth_and_normals_of_a_slanted_clipped_floor_are_exact() {
    let mut scene = Scene::default();
    let floor =
        scene.add(Model::new(shapes::plane(), Material::default())).scale(50.0).rotate(vec3(1.0, 0.0, 2.0), 9.0);
    let normal = floor.transform.transform_vector3(Vec3::Y).normalize();
    let shot = Shot::new(Camera::look_at(vec3(0.3, 1.2, 1.0), vec3(0.0, 0.4, -1.0)), 320, 240);
    let geometry = Renderer::new().geometry(&scene, &shot).unwrap();
    let near: Vec<_> = hits(&scene, &shot, normal).filter(|hit| (0.0..5.0).contains(&hit.2)).collect();
    assert!(near.len() > 30_000);
    for (index, _, depth) in near {
        assert!((geometry.depth[index] - depth).abs() < 5e-5, "{} for {depth}", geometry.depth[index]);
        assert!(geometry.normals[index].distance(normal) < 1e-4);
        assert_eq!(geometry.ids[index], 1);
    }
    assert_eq!((geometry.depth[0], geometry.ids[0], geometry.normals[0]), (0.0, 0, Vec3::ZERO));
}

#[test]
fn attributes_are_interpolated_with_perspective() {
    let corners = [vec3(-9.0, 0.0, 3.0), vec3(9.0, 0.0, 3.0), vec3(0.0, 0.0, -17.0)];
    let color_at = |point: Vec3| vec3((3.0 - point.z) / 20.0, (point.x + 9.0) / 18.0, 0.5);
    let mesh = Mesh::triangles(corners).colors(corners.map(|corner| color_at(corner).extend(1.0))).build().unwrap();
    let mut scene = clear_scene();
    scene.add(Model::new(mesh, Material::unlit(Vec3::ONE)));
    let shot = Shot { samples: Samples::One, ..Shot::new(Camera::look_at(vec3(0.0, 1.0, 2.0), Vec3::NEG_Z), 200, 150) };
    let image = render(&scene, &shot);
    let covered: Vec<_> = hits(&scene, &shot, Vec3::Y).filter(|hit| image.pixels()[hit.0][3] == 255).collect();
    assert!(covered.len() > 15_000);
    for (index, point, _) in covered {
        assert!(linear(image.pixels()[index]).abs_diff_eq(color_at(point), 0.006), "at {point}");
    }
}

#[test]
fn lights_follow_the_formula() {
    let (position, eye, shininess) = (vec3(0.5, 1.0, -1.5), vec3(0.0, 2.0, 3.0), 24.0);
    let attenuation = Attenuation { constant: 1.0, linear: 0.2, quadratic: 0.1 };
    let (diffuse, specular, ambient) = (vec3(0.5, 0.3, 0.1), Vec3::splat(0.4), Vec3::splat(0.05));
    for shading in [Shading::BlinnPhong, Shading::Phong] {
        let mut scene = clear_scene();
        let material = Material { diffuse, specular, shininess, shading: Some(shading), ..Material::default() };
        scene.add(Model::new(shapes::plane(), material)).scale(90.0);
        scene.lights.push(Light {
            kind: LightKind::Point { position, attenuation },
            ambient,
            ..Light::point(position)
        });
        let shot = Shot::new(Camera::look_at(eye, Vec3::ZERO), 96, 64);
        let image = render(&scene, &shot);
        for (index, point, _) in hits(&scene, &shot, Vec3::Y) {
            let (distance, to_light, to_eye) =
                (point.distance(position), (position - point).normalize(), (eye - point).normalize());
            let cosine = match shading {
                Shading::Phong => to_eye.dot((-to_light).reflect(Vec3::Y)),
                _ => (to_light + to_eye).normalize().y,
            };
            let lit = diffuse * (ambient + to_light.y) + specular * cosine.max(0.0).powf(shininess);
            let expected = lit / (1.0 + 0.2 * distance + 0.1 * distance * distance);
            assert!(linear(image.pixels()[index]).abs_diff_eq(expected, 0.006), "{shading:?} at {point}");
        }
    }
}

#[test]
fn every_level_of_a_texture_comes_out_as_it_went_in() {
    let texture = Texture::from_fn(256, 4, TextureKind::Color, |x, _| [x as u8, 255 - x as u8, 77, 255]).unwrap();
    let corners = [vec2(0.0, 0.0), vec2(2.0, 0.0), vec2(0.0, 2.0)];
    let mesh = Mesh::triangles(corners.map(|uv| at_pixel(uv * vec2(256.0, 4.0), 0.0))).uvs(corners).build().unwrap();
    let mut scene = clear_scene();
    scene.add(Model::new(mesh, Material::textured(texture)));
    scene.defaults.shading = Shading::Unlit;
    for filter in [Filter::Nearest, Filter::Bilinear, Filter::Trilinear] {
        scene.defaults.filter = filter;
        let image = render(&scene, &pixel_shot(uvec2(256, 4), Samples::One));
        (0..=255).for_each(|x| assert_eq!(image.pixel(x.into(), 1), [x, 255 - x, 77, 255], "{filter:?}"));
    }
}

#[test]
fn crossing_panes_blend_in_the_right_order_on_each_side() {
    let mut scene = Scene { background: Vec4::W, ..clear_scene() };
    for (color, slope) in [(Vec3::X, 0.1), (Vec3::Z, -0.1)] {
        let corners =
            [vec2(-99.0, -9.0), vec2(300.0, -9.0), vec2(0.0, 300.0)].map(|at| at_pixel(at, slope * (at.x - 30.0)));
        let material = Material { opacity: 0.5, alpha: Some(AlphaMode::Blend), ..Material::unlit(color) };
        scene.add(Model::new(Mesh::triangles(corners).build().unwrap(), material));
    }
    let image = render(&scene, &pixel_shot(uvec2(64, 8), Samples::Four));
    for x in 0..64 {
        let expected = if x < 30 { vec3(0.25, 0.0, 0.5) } else { vec3(0.5, 0.0, 0.25) };
        assert!(linear(image.pixel(x, 3)).abs_diff_eq(expected, 0.004), "column {x}");
    }
}

#[test]
fn each_kind_of_light_throws_its_shadow_where_geometry_says() {
    let above = Vec3::Y * 4.0;
    // A square of half-width 1 hangs halfway to the light.
    let lights = [
        (Light::directional(Vec3::NEG_Y), 1.0),
        (Light::point(above), 2.0),
        (Light::spot(above, -above, [60.0, 61.0]), 2.0),
    ];
    let sizes = [(2048, 0.04), (Shadow::AUTOMATIC, 0.15)];
    for ((light, half_width), (size, leeway)) in lights.into_iter().flat_map(|light| sizes.map(|size| (light, size))) {
        let mut scene = clear_scene();
        scene.add(Model::new(shapes::plane(), Material::default())).scale(4.0);
        scene.add(Model::new(shapes::plane(), Material::default())).translate(above / 2.0);
        scene.lights.push(Light { shadow: Some(Shadow { size, ..Shadow::default() }), ..light });
        let shot = Shot::new(Camera::look_at(vec3(0.0, 1.8, 7.0), Vec3::ZERO), 240, 160);
        let image = render(&scene, &shot);
        for (index, point, _) in hits(&scene, &shot, Vec3::Y).filter(|hit| hit.2 > 0.0) {
            let from_center = Vec2::new(point.x, point.z).abs().max_element();
            if from_center < 3.8 && (from_center - half_width).abs() > leeway {
                assert_eq!(image.pixels()[index][0] == 0, from_center < half_width, "{light:?} at {point}");
            }
        }
    }
}

#[test]
fn a_table_shadows_the_floor_that_is_seen_past_its_edges() {
    let mut scene = clear_scene();
    scene.add(Model::new(shapes::plane(), Material::default())).scale(9.0);
    scene.add(Model::new(shapes::plane(), Material::default())).translate(Vec3::Y * 2.0);
    scene.lights.push(Light::directional(Vec3::NEG_Y).with_shadow());
    for eye in [vec3(0.0, 5.0, 4.0), vec3(3.0, 4.0, -2.0), vec3(-1.5, 6.0, 0.3)] {
        let shot = Shot::new(Camera::look_at(eye, Vec3::ZERO), 240, 160);
        let image = render(&scene, &shot);
        for (index, point, _) in hits(&scene, &shot, Vec3::Y).filter(|hit| hit.2 > 0.0) {
            let [on_floor, on_table] = [point, point.lerp(eye, 2.0 / eye.y)].map(|at| at.x.abs().max(at.z.abs()));
            if on_floor < 8.0 && (on_floor - 1.0).abs().min((on_table - 1.0).abs()) > 0.05 {
                assert_eq!(image.pixels()[index][0] == 0, on_floor < 1.0 && on_table > 1.0, "from {eye} at {point}");
            }
        }
    }
}

#[test]
fn gouraud_shading_is_the_same_under_a_white_map() {
    let white = Material::textured(Texture::from_fn(1, 1, TextureKind::Color, |_, _| [255; 4]).unwrap());
    let plain =
        Material { emissive: Vec3::Z * 0.2, shading: Some(Shading::Gouraud), ..Material::glossy(vec3(0.7, 0.3, 0.1)) };
    let [bare, mapped] = [None, white.diffuse_map].map(|diffuse_map| {
        let (mut scene, material) = (Scene::default(), Material { diffuse_map, ..plain.clone() });
        scene.add(Model::new(shapes::sphere(10), material.clone())).translate(Vec3::Y);
        scene.add(Model::new(shapes::plane(), material)).scale(3.0);
        scene.lights = vec![Light::directional(vec3(1.0, -2.0, -1.0)).with_shadow(), Light::point(vec3(3.0, 4.0, 3.0))];
        render(&scene, &Shot::framing(&scene, 160, 100))
    });
    let levels = bare.pixels().as_flattened().iter().zip(mapped.pixels().as_flattened());
    assert!(levels.map(|(&one, &other)| one.abs_diff(other)).max() <= Some(1));
}

#[test]
fn the_ground_shows_shadows_right_up_to_a_model_and_nothing_else() {
    let mut scene = clear_scene();
    scene.add(Model::new(shapes::sphere(32), Material::default()));
    scene.objects.push(studio::ground(&scene, Vec3::Y));
    scene.lights.push(Light::directional(Vec3::NEG_Y).with_shadow());
    let shot = Shot::new(Camera::look_at(vec3(0.0, 1.0, 7.0), Vec3::NEG_Y), 128, 128);
    let image = render(&scene, &shot);
    assert!(pixel_of(&image, &scene, &shot, vec3(0.1, -1.0, 0.8))[3] > 80);
    assert_eq!(pixel_of(&image, &scene, &shot, vec3(1.3, -1.0, 0.8))[3], 0);
    assert_eq!(Renderer::new().geometry(&scene, &shot).unwrap().ids.iter().max(), Some(&1));
}

#[test]
fn a_closed_mesh_shows_its_inside_from_within_and_where_it_is_cut_open() {
    let mut scene = clear_scene();
    scene.add(Model::new(shapes::cube(), Material::default()));
    for (eye, near, depth) in [(0.5, None, 1.5), (3.0, Some(2.5), 4.0), (3.0, None, 2.0)] {
        let shot = Shot::new(Camera { near, ..Camera::look_at(Vec3::Z * eye, Vec3::ZERO) }, 9, 9);
        assert!((Renderer::new().geometry(&scene, &shot).unwrap().depth[40] - depth).abs() < 1e-4);
    }
}

#[test]
fn a_light_fades_out_at_its_range() {
    let mut scene = clear_scene();
    scene.add(Model::new(shapes::plane(), Material::matt(Vec3::ONE))).scale(4.0);
    scene.lights.push(Light { range: 2.0, ..Light::point(Vec3::Y) });
    let shot = Shot::new(Camera::look_at(vec3(0.0, 8.0, 1.0), Vec3::ZERO), 400, 400);
    let image = render(&scene, &shot);
    for x in [0.0, 1.0, 1.8, 3.0] {
        let distance = vec2(x, 1.0).length();
        let expected = (1.0 - (distance / 2.0).powi(4)).max(0.0) / distance;
        assert!((linear(pixel_of(&image, &scene, &shot, Vec3::X * x)).x - expected).abs() < 0.02, "at {x}");
    }
}
