//! Views, depth, ids and normals, and the files of cameras that tie them to the model.

use rastile::glam::{DMat3, DMat4, DVec3};
use serde_json::{Value, json};

use super::{array, difference, tree, with_brick};
use crate::Workshop;

const WIDTH: usize = 48;
const SET: &str = "--size 48x36 -o set/{frame}.png --depth set/d{frame}.npy --normals set/n{frame}.npy \
                   --save-cameras set/cameras.json";
pub(super) const BRICK_CENTER: DVec3 = DVec3::new(2.0, 2.5, 5.0);
pub(super) const BRICK_HALF_SIZE: DVec3 = DVec3::new(1.0, 0.5, 2.0);

pub(super) fn document(workshop: &Workshop, name: &str) -> Value {
    serde_json::from_slice(&workshop.read(name)).unwrap()
}

pub(super) fn parsed<T: serde::de::DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap()
}

pub(super) fn matrix(rows: &Value) -> DMat4 {
    DMat4::from_cols_array_2d(&parsed(rows)).transpose()
}

/// The column, row and depth of each pixel that shows something.
fn depths(workshop: &Workshop, name: &Value) -> Vec<DVec3> {
    let depths = array::<f32>(workshop, &format!("set/{}", name.as_str().unwrap())).into_iter().enumerate();
    let seen = depths.filter(|&(_, depth)| depth > 0.0);
    let seen: Vec<_> =
        seen.map(|(at, depth)| DVec3::new((at % WIDTH) as f64, (at / WIDTH) as f64, depth.into())).collect();
    assert!(seen.len() > 30, "{name} shows next to nothing");
    seen
}

/// `point` is in the space of the JSON file `document`.
#[track_caller]
fn assert_on_brick(point: DVec3, document: &Value, center: DVec3) {
    let record = &document["normalization"];
    let original = record["scale"].as_f64().map_or(point, |scale| (point - parsed::<DVec3>(&record["offset"])) / scale);
    let distance = ((original - center).abs() - BRICK_HALF_SIZE).max_element();
    assert!(distance.abs() < 2e-3, "{original} is {distance} from the brick");
}

fn check_opencv_views(workshop: &Workshop, center: DVec3) {
    let cameras = document(workshop, "set/cameras.json");
    for view in cameras["views"].as_array().unwrap() {
        let ray_from_pixel = DMat3::from_cols_array_2d(&parsed(&view["K"])).transpose().inverse();
        let world_from_camera = matrix(&view["world_to_camera"]).inverse();
        assert!(world_from_camera.abs_diff_eq(matrix(&view["camera_to_world"]), 1e-6));
        for pixel in depths(workshop, &view["depth"]) {
            let ray = ray_from_pixel * pixel.with_z(1.0);
            let point = if view["orthographic"] == true { ray.with_z(pixel.z) } else { ray * pixel.z };
            assert_on_brick(world_from_camera.transform_point3(point), &cameras, center);
        }
    }
}

#[test]
fn depth_lands_on_the_mesh_through_opencvs_matrices() {
    let workshop = with_brick();
    for flags in ["--views 7", "--views 5 --normalize --up z", "--views 4 --orthographic", "--turntable 3"] {
        workshop.succeed(&format!("render brick.obj {SET} {flags}"));
        check_opencv_views(&workshop, BRICK_CENTER);
    }
    workshop.write("far.toml", "[[object]]\nmodel = 'brick.obj'\nposition = [5e6, 0, 0]\n");
    workshop.succeed(&format!("render far.toml {SET} --views 3"));
    check_opencv_views(&workshop, BRICK_CENTER + DVec3::X * 5e6);
}

#[test]
fn depth_lands_on_the_mesh_through_nerfs_matrices() {
    let workshop = with_brick();
    workshop.succeed(&format!("render brick.obj {SET} --views 6 --normalize --save-transforms set/transforms.json"));
    let transforms = document(&workshop, "set/transforms.json");
    assert_eq!(transforms["normalization"], json!({ "scale": 0.25, "offset": [-0.5, -0.625, -1.25] }));
    let [fx, fy, cx, cy, angle] =
        ["fl_x", "fl_y", "cx", "cy", "camera_angle_x"].map(|key| transforms[key].as_f64().unwrap());
    assert!((WIDTH as f64 / 2.0 / (angle / 2.0).tan() - fx).abs() < 1e-6);
    for (index, frame) in transforms["frames"].as_array().unwrap().iter().enumerate() {
        assert_eq!(frame["file_path"], format!("{index}.png"));
        for pixel in depths(&workshop, &frame["depth_file_path"]) {
            let ray = DVec3::new((pixel.x + 0.5 - cx) / fx, -(pixel.y + 0.5 - cy) / fy, -1.0);
            assert_on_brick(
                matrix(&frame["transform_matrix"]).transform_point3(ray * pixel.z),
                &transforms,
                BRICK_CENTER,
            );
        }
    }
}

#[test]
fn views_are_spread_evenly_and_repeat_from_their_seed() {
    let workshop = with_brick();
    let directions = |flags: &str| -> Vec<DVec3> {
        workshop.succeed(&format!("render brick.obj --views 50 --save-cameras c.json {flags}"));
        let views = document(&workshop, "c.json")["views"].as_array().unwrap().clone();
        views
            .iter()
            .map(|view| (matrix(&view["camera_to_world"]).w_axis.truncate() - BRICK_CENTER).normalize())
            .collect()
    };
    assert!(directions("").iter().sum::<DVec3>().length() < 1.5);
    assert!(directions("--hemisphere").iter().all(|direction| direction.y > 0.0));
    assert!(directions("--seed 1") == directions("--seed 1") && directions("--seed 1") != directions("--seed 2"));
}

#[test]
fn saved_cameras_of_either_kind_give_the_same_pictures_again() {
    let workshop = with_brick();
    for (flags, file) in [("", "transforms"), ("", "cameras"), ("--orthographic", "cameras")] {
        workshop.succeed(&format!(
            "render brick.obj --views 3 --size 48x36 -o a/{{frame}}.png --save-{file} c.json {flags}"
        ));
        workshop.succeed("render brick.obj --cameras c.json -o b/{frame}.png");
        for name in tree(&workshop, "a").keys() {
            let [first, again] = ["a", "b"].map(|folder| workshop.picture(&format!("{folder}/{name}")));
            assert!(difference(&first, &again) < 0.1, "{file} {flags} {name}");
        }
    }
    assert!(workshop.fail("render brick.obj --cameras c.json --save-cameras c.json").contains("would replace"));
    assert!(workshop.fail("render brick.obj --orthographic --save-transforms t.json").contains("orthographic"));
}

#[test]
fn other_tools_cameras_are_read_and_resized() {
    let workshop = with_brick();
    let pose = json!([[1, 0, 0, 2], [0, 1, 0, 2.5], [0, 0, 1, 12], [0, 0, 0, 1]]);
    let blender = json!({ "camera_angle_x": 0.69, "frames": [{ "file_path": "./r_0", "transform_matrix": pose }] });
    let frame = json!({ "fl_x": 130, "fl_y": 110, "cx": 40, "cy": 30, "w": 96.0, "h": 72.0, "transform_matrix": pose });
    let colmap = json!({ "frames": [frame] });
    let inverse = json!([[1, 0, 0, -2], [0, 1, 0, -2], [0, 0, 1, 3]]);
    let opencv = json!({ "views": [{ "K": [[60, 0, 20], [0, 70, 15], [0, 0, 1]], "world_to_camera": inverse }] });
    for (file, focal) in [(blender, 24.0 / 0.345_f64.tan()), (colmap, 65.0), (opencv, 60.0)] {
        workshop.write("c.json", file.to_string());
        workshop.succeed(&format!("render brick.obj --cameras c.json {SET}"));
        check_opencv_views(&workshop, BRICK_CENTER);
        assert!(
            (document(&workshop, "set/cameras.json")["views"][0]["K"][0][0].as_f64().unwrap() - focal).abs() < 1e-3
        );
    }
}

#[test]
fn a_bad_file_of_cameras_is_named_with_its_fault() {
    let workshop = with_brick();
    let posed = |rows: &str| format!(r#"{{"camera_angle_x": 1, "frames": [{{"transform_matrix": {rows}}}]}}"#);
    for (text, cause) in [
        ("{".to_owned(), "line 1"),
        ("{}".to_owned(), "neither"),
        (r#"{"views": []}"#.to_owned(), "no cameras"),
        (posed("[[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]]"), "not a rotation"),
        (posed("[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 9, 1]]"), "by rows"),
    ] {
        workshop.write("c.json", text);
        let message = workshop.fail("render brick.obj --cameras c.json -o {frame}.png");
        assert!(message.contains("c.json") && message.contains(cause), "{message}");
    }
}

#[test]
fn png_maps_agree_with_the_arrays() {
    let workshop = with_brick();
    workshop.succeed("render brick.obj --size 40 --depth d.npy --ids i.npy --normals n.npy");
    workshop.succeed(
        "render brick.obj --size 40 --depth d.png --ids i.png --normals n.png --depth-scale 500 --save-cameras c.json",
    );
    assert_eq!(document(&workshop, "c.json")["depth_scale"], 500.0);
    let levels = |name| image::open(workshop.path(name)).unwrap().into_luma16().into_raw();
    assert!(array::<f32>(&workshop, "d.npy").iter().map(|depth| (depth * 500.0).round() as u16).eq(levels("d.png")));
    assert!(array::<u32>(&workshop, "i.npy").into_iter().eq(levels("i.png").into_iter().map(u32::from)));
    let on_top = array::<[f32; 3]>(&workshop, "n.npy").iter().position(|normal| normal[1] > 0.999).unwrap();
    let [red, green, blue, _] = workshop.picture("n.png").pixels().nth(on_top).unwrap().0;
    assert!(red.abs_diff(128) <= 1 && green == 255 && blue.abs_diff(128) <= 1);
    assert!(workshop.fail("render brick.obj --size 40 --depth d.png --depth-scale 60000").contains("does not fit"));
}

#[test]
fn a_camera_that_is_not_a_pinhole_is_refused() {
    let workshop = with_brick();
    let nerf = r#"{ FILE "camera_angle_x": 0.7, "frames": [{ OWN "transform_matrix": POSE }] }"#;
    let opencv = r#"{ FILE "views": [{ OWN "K": [[9, 0, 4], [0, 9, 3], [0, 0, 1]], "width": 8.0, "height": 6.0, "camera_to_world": POSE }] }"#;
    for (file, place) in [nerf, opencv].into_iter().flat_map(|file| [(file, "FILE"), (file, "OWN")]) {
        let run = |key: &str| {
            let text = file.replace(place, key).replace("FILE", "").replace("OWN", "");
            workshop.write("c.json", format!("\u{feff}{}", text.replace("POSE", "[[1,0,0,2], [0,1,0,2], [0,0,1,5]]")));
            "render brick.obj --cameras c.json --save-cameras again.json"
        };
        workshop.succeed(run(r#""camera_model": "OPENCV", "is_fisheye": false,"#));
        for key in [
            r#""camera_model": "OPENCV_FISHEYE","#,
            r#""camera_model": "EQUIRECTANGULAR","#,
            r#""is_fisheye": true,"#,
            r#""latlong": true,"#,
        ] {
            let message = workshop.fail(run(key));
            assert!(message.contains("c.json") && message.contains("camera model"), "{key}: {message}");
        }
    }
    assert_eq!(document(&workshop, "again.json")["views"][0]["width"], 8);
}

#[test]
fn lenses_that_differ_are_given_only_by_their_frames() {
    let workshop = with_brick();
    let pose = json!([[1, 0, 0, 2], [0, 1, 0, 2.5], [0, 0, 1, 12]]);
    let frames = [30, 40].map(|focal| json!({ "fl_x": focal, "transform_matrix": pose }));
    workshop.write("c.json", json!({ "w": 16, "h": 16, "frames": frames }).to_string());
    workshop.succeed("render brick.obj --cameras c.json --save-transforms t.json");
    let saved = document(&workshop, "t.json");
    assert!(saved.get("fl_x").is_none() && saved["frames"][0]["fl_x"] == 30.0 && saved["frames"][1]["fl_y"] == 40.0);
}

#[test]
fn a_frames_own_lens_is_checked() {
    let workshop = with_brick();
    let pose = r#""transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 20], [0, 0, 0, 1]]"#;
    for (lens, cause) in [(r#""fl_x": "wide""#, "wide"), (r#""k3": 0.1"#, "distortion"), (r#""k4": 0.1"#, "distortion")]
    {
        workshop.write("c.json", format!(r#"{{ "camera_angle_x": 0.7, "frames": [{{ {lens}, {pose} }}] }}"#));
        assert!(
            workshop.fail("render brick.obj --cameras c.json --size 8 --strict -o a.png").contains(cause),
            "{lens}"
        );
    }
}

#[test]
fn a_depth_behind_an_orthographic_eye_is_kept_in_an_array_and_refused_in_a_png() {
    let workshop = Workshop::new();
    workshop.write("inside.toml", "camera = { eye = [0, 0, 0.5], height = 1 }\n[[object]]\nshape = 'cube'\n");
    workshop.succeed("render inside.toml --size 4 --depth d.npy");
    assert!(array::<f32>(&workshop, "d.npy").iter().all(|depth| (depth + 0.5).abs() < 1e-4));
    assert!(workshop.fail("render inside.toml --size 4 --depth d.png").contains("negative"));
}

#[test]
fn normalizing_takes_along_a_camera_that_stood_at_the_origin() {
    let workshop = Workshop::new();
    workshop.write("ahead.toml", "camera.eye = [0, 0, 0]\n[[object]]\nshape = 'cube'\nposition = [0, 0, -5]\n");
    workshop.succeed("render ahead.toml --size 9 --normalize --depth d.npy");
    assert!((array::<f32>(&workshop, "d.npy")[40] - 2.0).abs() < 1e-4);
}
