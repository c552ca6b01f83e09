//! What a picture shows of a model: all of it, but for far strays, through any lens.

use proptest::prelude::*;
use rastile::{
    Bounds, Framing, Material, Mesh, Model, Scene, Shot,
    formats::LoadedScene,
    glam::{DVec3, UVec2, Vec2, Vec3},
    shapes,
    studio::{CameraOverrides, Frames, Overrides, Sequence, Views},
};
use serde_json::json;

use crate::{Folder, clean, gltf::Document, seeded, staged};

/// The box around the points in a picture, which runs from −1 to 1. None may be behind the eye.
fn extent(shot: &Shot, points: impl IntoIterator<Item = Vec3> + Clone) -> Bounds {
    let view = shot.camera.view(shot.size, Bounds::around(points.clone())).unwrap();
    let place = |point| (2.0 * view.pixel_of(point).unwrap() / shot.size.as_vec2() - 1.0).extend(0.0);
    Bounds::around(points.into_iter().map(place))
}

fn reach(extent: Bounds) -> f32 {
    extent.max.max(-extent.min).max_element()
}

fn ball() -> Vec<Vec3> {
    shapes::sphere(32).positions().collect()
}

/// An OBJ file of a unit ball's triangles or points, moved by `offset`, and then some more statements.
fn ball_with(has_faces: bool, offset: DVec3, more: &str) -> String {
    let vertex =
        |point: Vec3| format!("v {}\n", (point.as_dvec3() + offset).to_array().map(|axis| axis.to_string()).join(" "));
    let face = |corners: &[u32]| format!("f {} {} {}\n", corners[0] + 1, corners[1] + 1, corners[2] + 1);
    let faces: String = shapes::sphere(32).primitives().filter(|_| has_faces).map(face).collect();
    ball().into_iter().map(vertex).collect::<String>() + &faces + more
}

fn load(text: String, overrides: Overrides) -> LoadedScene {
    staged(Folder::new().write("a.obj", text), overrides)
}

const FAR_POINTS: &str = "v 900 40 -300\nv -200 -500 700\nv 30 0 0\n";

#[test]
fn a_few_far_strays_do_not_shrink_a_model() {
    let strays = [
        (false, FAR_POINTS),
        (false, "v 1e20 0 0\n"),
        (true, "v 0 -90 0\nv 1 -90 0\nv 0 -90 1\nf -1 -2 -3\n"),
        (true, "v 0 -900 0\nf -1 200 201\n"),
        (true, "v 0 0 70\nv 1 0 70\nl -1 -2\np -1\n"),
    ];
    for (has_faces, more) in strays {
        let loaded =
            load(ball_with(has_faces, DVec3::ZERO, more), Overrides { ground: Some(true), ..Overrides::default() });
        assert!((reach(extent(&loaded.shot, ball())) - 0.9).abs() < 0.01, "{more}");
        let ground = loaded.scene.objects.last().unwrap().bounds();
        assert!((ground.min.y + 1.0).abs() < 0.01 && ground.radius() < 4.0, "{more}: {ground:?}");
    }
}

#[test]
fn sequences_and_the_unit_cube_leave_strays_out_too() {
    let text = ball_with(false, DVec3::ZERO, FAR_POINTS);
    for sequence in [Sequence::Turntable(3), Sequence::Views(Views::new(3)), Sequence::Sides] {
        let frames = Frames::new(load(text.clone(), Overrides::default()), &sequence, None).unwrap();
        assert!((0.8..1.0).contains(&reach(extent(&frames.shot(1), ball()))), "{sequence:?}");
    }
    let normalized = load(text, Overrides { normalize: true, ..Overrides::default() });
    assert!((normalized.normalization.unwrap().scale - 0.5).abs() < 1e-3);
}

#[test]
fn a_survey_with_a_stray_at_zero_keeps_its_shape() {
    let place = DVec3::new(500_000.0, 5_400_000.0, 90.0);
    let loaded = load(ball_with(false, place, "v 0 0 0\n"), Overrides::default());
    assert!(loaded.origin.distance(place) < 0.1 && loaded.bounds.half_size().abs_diff_eq(Vec3::ONE, 1e-3));
}

#[test]
fn a_floor_a_pole_and_a_second_model_are_no_strays() {
    let floor = "v -99 -1 -99\nv 99 -1 -99\nv 0 -1 99\nf -1 -2 -3\n";
    let pole = "v 0 -40 0\nv 0.1 -40 0\nf -1 -2 1\n";
    let twin = ball_with(false, DVec3::X * 99.0, "");
    for (has_faces, more) in [(true, floor), (true, pole), (false, &twin), (false, "v 9 0 0\n")] {
        assert!(clean("a.obj", ball_with(has_faces, DVec3::ZERO, more)).model.without_strays().is_none());
    }
    let mut scene = Scene::default();
    scene.add(Model::new(shapes::sphere(64), Material::default()));
    scene.add(Model::new(shapes::cube(), Material::default())).translate(Vec3::X * 500.0);
    assert_eq!(scene.without_strays().bounds(), scene.bounds());
}

#[test]
fn a_models_own_camera_is_never_cropped() {
    let lenses = [
        json!({ "type": "orthographic", "orthographic": { "xmag": 6, "ymag": 2, "znear": 0.1, "zfar": 10 } }),
        json!({ "type": "perspective", "perspective": { "yfov": 2.0 * 0.4_f64.atan(), "aspectRatio": 3, "znear": 0.1 } }),
    ];
    for lens in lenses {
        let mut document = Document::triangle();
        document.json["cameras"] = json!([lens]);
        document.json["nodes"] = json!([{ "mesh": 0, "children": [1] }, { "camera": 0, "translation": [0, 0, 5] }]);
        let camera = CameraOverrides { model_camera: Some(1), ..CameraOverrides::default() };
        let loaded = staged(Folder::new().write("a.glb", document.glb()), Overrides { camera, ..Overrides::default() });
        for (size, expected) in [([64, 64], [1.0, 1.0 / 3.0]), ([90, 30], [1.0, 1.0]), ([180, 30], [0.5, 1.0])] {
            let shot = Shot { camera: loaded.camera_for(size.into()), size: size.into(), ..loaded.shot };
            let corner = extent(&shot, [Vec3::new(6.0, -2.0, 0.0)]).max.truncate();
            assert!(corner.abs_diff_eq(Vec2::from(expected), 1e-4), "{size:?}: {corner}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_lens_shows_all_of_a_scene_as_large_as_it_can_be(
        points in prop::collection::vec(prop::array::uniform3(-1.0_f32..1.0), 3..20),
        fov in 5.0_f32..170.0,
        size in prop::array::uniform2(50_u32..200),
    ) {
        let points: Vec<Vec3> = points.into_iter().map(Vec3::from).collect();
        let mut scene = Scene::default();
        scene.add(Model::new(Mesh::points(points.clone()).build().unwrap(), Material::default()));
        let camera = Framing { fov: Some(fov), ..Framing::default() }.camera(&scene, UVec2::from(size));
        let extent = extent(&Shot::new(camera, size[0], size[1]), points.clone());
        let forward = (camera.target - camera.eye).normalize();
        let is_at_eye = points.iter().any(|point| (point - camera.eye).dot(forward) < 0.02);
        prop_assert!(reach(extent) < 0.901, "{extent:?}");
        prop_assert!(is_at_eye || extent.half_size().max_element() > 0.899, "{extent:?}");
        prop_assert!(fov > 60.0 || extent.center().length() < 0.01, "{extent:?}");
    }
}
