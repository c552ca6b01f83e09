//! Each preset's folder, read in the way that its tool's loader reads it.

use image::{ColorType, DynamicImage};
use rastile::glam::{DMat4, DVec2, DVec3};
use serde_json::Value;

use super::{
    array,
    data_sets::{BRICK_CENTER, BRICK_HALF_SIZE, document, matrix},
    difference, names, tree, with_brick,
};
use crate::Workshop;

const SET: &str = "render brick.obj --size 48x40 --views 8 -o set";

fn frames(file: &Value) -> &[Value] {
    file["frames"].as_array().unwrap()
}

fn number(file: &Value, key: &str) -> f64 {
    file[key].as_f64().unwrap()
}

fn picture(workshop: &Workshop, name: &Value, ending: &str) -> DynamicImage {
    image::open(workshop.path(format!("set/{}{ending}", name.as_str().unwrap()))).unwrap()
}

/// Asserts that each pixel with a depth shows the brick, within the cube of the tools' first guess, and in the alpha.
#[track_caller]
fn assert_shows_brick(
    file: &Value,
    frame: &Value,
    focal: DVec2,
    center: DVec2,
    depths: &[f64],
    picture: &DynamicImage,
) {
    let model_from_world = matrix(&file["model_to_world"]).inverse();
    let picture = picture.as_rgba8().unwrap();
    assert!(depths.iter().filter(|&&depth| depth > 0.0).count() > 50);
    for ((x, y, pixel), &depth) in picture.enumerate_pixels().zip(depths) {
        assert!(if depth > 0.0 { pixel[3] > 0 } else { pixel[3] < u8::MAX });
        let slope = (DVec2::new(x.into(), y.into()) + 0.5 - center) / focal;
        let point = matrix(&frame["transform_matrix"]).transform_point3(DVec3::new(slope.x, -slope.y, -1.0) * depth);
        let off = ((model_from_world.transform_point3(point) - BRICK_CENTER).abs() - BRICK_HALF_SIZE).max_element();
        assert!(depth == 0.0 || off.abs() < 5e-3 && point.abs().max_element() < 1.3, "{point} is {off} from the brick");
    }
}

/// The same for the tools that read the lens's keys, and depth from a PNG.
#[track_caller]
fn assert_depth_png_shows_brick(workshop: &Workshop, file: &Value, depth_key: &str, unit: f64) {
    let [focal, center] = [["fl_x", "fl_y"], ["cx", "cy"]].map(|keys| DVec2::from(keys.map(|key| number(file, key))));
    for frame in frames(file) {
        let [color, depth] = ["file_path", depth_key].map(|key| picture(workshop, &frame[key], ""));
        assert!(depth.color() == ColorType::L16 && file["w"] == depth.width() && file["h"] == color.height());
        let depths: Vec<f64> = depth.into_luma16().iter().map(|&level| f64::from(level) * unit).collect();
        assert_shows_brick(file, frame, focal, center, &depths, &color);
    }
}

#[test]
fn nerfs_loader_finds_three_splits_with_z_up_and_depths_from_2_to_6() {
    for flags in ["", "--fov 20", "--up -x --hemisphere"] {
        let workshop = with_brick();
        workshop.succeed(&format!("{SET} --dataset nerf --depth set/{{frame}}.npy {flags}"));
        let mut poses: Vec<DMat4> = Vec::new();
        for (split, count) in [("train", 8), ("val", 2), ("test", 2)] {
            let file = document(&workshop, &format!("set/transforms_{split}.json"));
            assert_eq!(frames(&file).len(), count);
            let up = if flags.contains("-x") { DVec3::NEG_X } else { DVec3::Y };
            assert!(matrix(&file["model_to_world"]).transform_vector3(up).normalize().abs_diff_eq(DVec3::Z, 1e-6));
            for frame in frames(&file) {
                // The loaders add the ending, and take the lens from the angle and the picture's size alone.
                let color = picture(&workshop, &frame["file_path"], ".png");
                let center = DVec2::new(color.width().into(), color.height().into()) / 2.0;
                let focal = DVec2::splat(center.x / (number(&file, "camera_angle_x") / 2.0).tan());
                let depths = array::<f32>(&workshop, &format!("set/{}", frame["depth_file_path"].as_str().unwrap()));
                let depths: Vec<f64> = depths.into_iter().map(f64::from).collect();
                assert!(depths.iter().all(|depth| *depth == 0.0 || (2.0..=6.0).contains(depth)));
                assert_shows_brick(&file, frame, focal, center, &depths, &color);
                let pose = matrix(&frame["transform_matrix"]);
                assert!(pose.w_axis.truncate().abs_diff_eq(pose.z_axis.truncate() * 4.0, 1e-4));
                assert!(pose.x_axis.z.abs() < 1e-5 && pose.y_axis.z > 0.0, "the horizon is level");
                assert!(
                    poses.iter().all(|other| !other.abs_diff_eq(pose, 1e-2)),
                    "a view is held out only if it is new"
                );
                poses.push(pose);
            }
        }
    }
}

#[test]
fn nerfs_pictures_are_800_pixels_wide_and_have_an_alpha_whatever_the_background() {
    let workshop = with_brick();
    workshop.succeed("render brick.obj --dataset 3dgs --views 1 --background white -o set");
    let file = document(&workshop, "set/transforms_test.json");
    let picture = picture(&workshop, &frames(&file)[0]["file_path"], ".png");
    assert_eq!((picture.color(), picture.width(), picture.height()), (ColorType::Rgba8, 800, 800));
    assert!((number(&file, "camera_angle_x") - 0.691_111).abs() < 1e-5);
}

#[test]
fn nerfstudio_finds_its_splits_and_depth_in_thousandths() {
    let workshop = with_brick();
    workshop.succeed(&format!("{SET} --dataset nerfstudio --distance 7"));
    let file = document(&workshop, "set/transforms.json");
    assert_depth_png_shows_brick(&workshop, &file, "depth_file_path", 0.001);
    let lists = ["train", "val", "test"].map(|split| file[format!("{split}_filenames")].as_array().unwrap().clone());
    assert_eq!(lists.each_ref().map(Vec::len), [8, 2, 2]);
    assert!(lists.concat().iter().eq(frames(&file).iter().map(|frame| &frame["file_path"])));
    assert!((matrix(&frames(&file)[0]["transform_matrix"]).w_axis.truncate().length() - 7.0).abs() < 1e-4);
}

#[test]
fn instant_ngp_finds_one_file_and_its_depth() {
    let workshop = with_brick();
    workshop.succeed(&format!("{SET} --dataset instant-ngp --depth-scale 5000"));
    let file = document(&workshop, "set/transforms.json");
    assert_depth_png_shows_brick(&workshop, &file, "depth_path", number(&file, "integer_depth_scale"));
    assert_eq!(
        (frames(&file).len(), names(&workshop, "set").iter().filter(|name| name.ends_with(".json")).count()),
        (8, 1)
    );
}

#[test]
fn a_data_sets_cameras_show_its_model_again() {
    let workshop = with_brick();
    workshop.succeed(&format!("{SET} --dataset nerf"));
    workshop
        .succeed("render brick.obj --no-background --no-ground --cameras set/transforms_val.json -o again/{frame}.png");
    assert!(difference(&workshop.picture("set/images/0009.png"), &workshop.picture("again/1.png")) < 0.3);
}

#[test]
fn each_model_of_a_folder_gets_a_data_set_and_shards_share_the_work() {
    let workshop = with_brick();
    workshop.write("far.toml", "camera.eye = [0, 0, 0]\n[[object]]\nmodel = 'brick.obj'\nposition = [5e6, 0, 0]\n");
    let run = "render brick.obj far.toml --size 16 --views 2 --dataset nerfstudio";
    workshop.succeed(&format!("{run} -o whole/{{model}}"));
    (1..=2).for_each(|shard| drop(workshop.succeed(&format!("{run} -o parts/{{model}} --shard {shard}/2"))));
    assert!(tree(&workshop, "whole") == tree(&workshop, "parts"));
    assert!(tree(&workshop, "whole/brick/depth") == tree(&workshop, "whole/far/depth"));
}
