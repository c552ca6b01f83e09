//! Random views, cameras for each model, one world for a mixed folder, and BOP's data sets.

use rastile::{
    formats::load_model,
    glam::{DMat3, DMat4, DVec3},
};
use serde_json::Value;

use super::{BRICK, names, tree, with_brick};
use crate::Workshop;

fn json(workshop: &Workshop, name: &str) -> Value {
    serde_json::from_slice(&workshop.read(name)).unwrap()
}

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().map_or_else(|| vec![value.as_f64().unwrap()], |items| items.iter().flat_map(numbers).collect())
}

/// Each view's matrix from the camera to the world, and its focal length.
fn cameras(workshop: &Workshop, name: &str) -> Vec<(DMat4, f64)> {
    let camera =
        |view: &Value| (DMat4::from_cols_slice(&numbers(&view["camera_to_world"])).transpose(), numbers(&view["K"])[0]);
    json(workshop, name)["views"].as_array().unwrap().iter().map(camera).collect()
}

fn with_two_bricks() -> Workshop {
    let workshop = Workshop::new();
    ["a", "b"].into_iter().for_each(|name| workshop.write(&format!("models/{name}.obj"), BRICK));
    workshop
}

#[test]
fn random_views_fill_their_ranges() {
    let workshop = with_brick();
    let ranges = "--elevation-range -10,40 --distance-range 1,2 --fov-range 20,60 --fill 1";
    workshop.succeed(&format!("render brick.obj --random-views 300 {ranges} --size 100 --save-cameras all.json"));
    let radius = DVec3::new(1.0, 0.5, 2.0).length();
    let measures = Vec::from_iter(cameras(&workshop, "all.json").into_iter().map(|(pose, focal)| {
        let (offset, half_angle) = (pose.w_axis.truncate() - DVec3::new(2.0, 2.5, 5.0), (50.0 / focal).atan());
        let azimuth = offset.x.atan2(offset.z).to_degrees();
        let elevation = offset.normalize().y.asin().to_degrees();
        [azimuth, elevation, offset.length() * half_angle.sin() / radius, 2.0 * half_angle.to_degrees()]
    }));
    for (index, [least, greatest]) in [[-180.0, 180.0], [-10.0, 40.0], [1.0, 2.0], [20.0, 60.0]].into_iter().enumerate()
    {
        let shares = || measures.iter().map(|measure| (measure[index] - least) / (greatest - least));
        let [low, high] = [f64::min, f64::max].map(|pick| shares().reduce(pick).unwrap());
        assert!((-0.02..0.05).contains(&low) && (0.93..1.001).contains(&high), "{index}: {low} to {high}");
    }
    assert!(workshop.fail("render brick.obj --random-views 2 --fov-range 60,20 -o {frame}.png").contains("must rise"));
}

#[test]
fn each_model_has_its_own_random_views_and_lights_however_the_run_is_divided() {
    let workshop = with_two_bricks();
    let render = |input: &str, flags: &str, folder: &str| {
        workshop
            .succeed(&format!("render {input} --random-views 3 --size 24 {flags} -o {folder}/{{model}}-{{frame}}.png"));
        tree(&workshop, folder)
    };
    let whole = render("models", "--random-lights", "whole");
    assert_ne!(whole["a-0.png"], whole["b-0.png"]);
    render("models", "--random-lights --shard 1/2", "parts");
    render("models/b.obj", "--random-lights --shard 1/2", "parts");
    assert_eq!(render("models/b.obj", "--random-lights --shard 2/2", "parts"), whole);
    assert_ne!(render("models", "", "fixed")["a-0.png"], whole["a-0.png"]);
    assert_ne!(render("models", "--random-lights --seed 1", "other")["a-0.png"], whole["a-0.png"]);
}

#[test]
fn each_random_view_is_lit_by_one_of_the_environments() {
    let workshop = with_brick();
    for (name, texel) in [("red.hdr", [128, 0, 0, 129]), ("blue.hdr", [0, 0, 128, 129])] {
        workshop.write(name, [&b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n"[..], &texel.repeat(8)].concat());
    }
    workshop
        .succeed("render brick.obj --random-views 12 --size 24 -o {frame}.png --random-environments red.hdr blue.hdr");
    let centers = (0..12).map(|frame| workshop.picture(&format!("{frame}.png"))[(12, 12)].0);
    let is_red = Vec::from_iter(centers.map(|[red, green, blue, _]| {
        assert!(red.max(blue) > 120 && green < 70, "{red} {green} {blue}");
        red > blue
    }));
    assert!(is_red.contains(&true) && is_red.contains(&false));
}

#[test]
fn each_model_takes_its_own_file_of_cameras() {
    let workshop = with_two_bricks();
    for (name, count) in [("a", 2), ("b", 3)] {
        let views = format!("--random-views {count} --size 24 --save-cameras cameras/{name}.json");
        workshop.succeed(&format!("render models/{name}.obj {views}"));
    }
    workshop.succeed(
        "render models --cameras cameras/{model}.json --save-cameras again/{model}.json -o out/{model}{frame}.png",
    );
    assert_eq!(names(&workshop, "out"), ["a0.png", "a1.png", "b0.png", "b1.png", "b2.png"]);
    assert!(cameras(&workshop, "again/b.json")[2].0.abs_diff_eq(cameras(&workshop, "cameras/b.json")[2].0, 1e-4));
    let message = workshop.fail("render models --cameras cameras/{model}.json --save-cameras cameras/{model}.json");
    assert!(message.contains("replace an input"), "{message}");
    std::fs::remove_file(workshop.path("cameras/a.json")).unwrap();
    assert!(
        workshop.fail("render models --cameras cameras/{model}.json -o rest/{model}{frame}.png").contains("a.json")
    );
    assert_eq!(names(&workshop, "rest").len(), 3);
}

#[test]
fn upright_gives_models_of_all_formats_one_world_and_the_same_pictures() {
    let workshop = Workshop::new();
    workshop.write("models/y.obj", "v 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n");
    let facet = "facet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 0 2\nendloop\nendfacet";
    workshop.write("models/z.stl", format!("solid\n{facet}\nendsolid\n"));
    workshop.succeed("render models --upright +Z --size 32 --save-cameras {model}.json -o {model}.png");
    assert!(cameras(&workshop, "y.json")[0].0.abs_diff_eq(cameras(&workshop, "z.json")[0].0, 1e-3));
    workshop.succeed("render models/y.obj --size 32 -o plain.png");
    assert!(super::difference(&workshop.picture("y.png"), &workshop.picture("plain.png")) < 0.5);
}

#[test]
fn scene_files_that_name_one_model_draw_as_each_does_alone() {
    let workshop = with_brick();
    for (name, path, turn) in [("a", "brick.obj", 0), ("more/b", "../brick.obj", 40), ("c", "./brick.obj", 80)] {
        workshop.write(&format!("{name}.toml"), format!("[[object]]\nmodel = '{path}'\nrotation = [{turn}, 0, 0]"));
        workshop.succeed(&format!("render {name}.toml --size 24 -o alone/{{model}}.png"));
    }
    workshop.succeed("render a.toml more/b.toml c.toml --size 24 -o together/{model}.png");
    assert_eq!(tree(&workshop, "together"), tree(&workshop, "alone"));
}

#[test]
fn the_poses_of_a_bop_data_set_put_its_depth_back_on_its_models() {
    let workshop = with_brick();
    let brick = "[[object]]\nmodel = 'brick.obj'\nlabel = 4\nscale = [0.1, -0.1, 0.1]";
    let floor = "[[object]]\nshape = 'plane'\nposition = [0, -0.4, 0.4]\nscale = 0.4";
    workshop.write("table.toml", format!("{floor}\n{brick}\n{brick}\nrotation = [0, -50, 10]"));
    workshop.succeed("render table.toml --views 2 --hemisphere --size 96x64 --bop set");
    let info = &json(&workshop, "set/models/models_info.json")["4"];
    let size = DVec3::from(["size_x", "size_y", "size_z"].map(|key| info[key].as_f64().unwrap()));
    assert!(size.abs_diff_eq(DVec3::new(200.0, 400.0, 100.0), 0.01), "{size}");
    assert!((info["diameter"].as_f64().unwrap() / size.length() - 1.0).abs() < 1e-3);
    let model = load_model(workshop.path("set/models/obj_000004.ply")).unwrap().model;
    assert!(model.bounds().max.as_dvec3().abs_diff_eq(size / 2.0, 0.01));

    let scene = |name: &str| format!("set/train/000000/{name}");
    let [lenses, poses, infos] =
        ["camera", "gt", "gt_info"].map(|name| json(&workshop, &scene(&format!("scene_{name}.json"))));
    let matrix = |rows: &Value| DMat3::from_cols_slice(&numbers(rows)).transpose();
    for (frame, object) in [("0", 0), ("0", 1), ("1", 0), ("1", 1)] {
        let open = |name: String| image::open(workshop.path(scene(&name))).unwrap();
        let depth = open(format!("depth/00000{frame}.png")).into_luma16();
        let mask = open(format!("mask_visib/00000{frame}_00000{object}.png")).into_luma8();
        let (pose, lens) = (&poses[frame][object], matrix(&lenses[frame]["cam_K"]));
        let (turn, shift) = (matrix(&pose["cam_R_m2c"]), DVec3::from_slice(&numbers(&pose["cam_t_m2c"])));
        assert!((turn.determinant() - 1.0).abs() < 1e-5 && pose["obj_id"] == 4);
        let seen = Vec::from_iter(mask.enumerate_pixels().filter(|(.., level)| level[0] == 255));
        assert!(seen.len() > 10 && infos[frame][object]["px_count_visib"] == seen.len());
        for (x, y, _) in seen {
            let in_camera = lens.inverse() * DVec3::new(x.into(), y.into(), 1.0) * f64::from(depth[(x, y)][0]);
            let beyond_box = ((turn.transpose() * (in_camera - shift)).abs() - size / 2.0).max_element();
            assert!(beyond_box.abs() < 1.0, "{beyond_box} mm");
        }
    }
    assert!(workshop.fail("render set/models/obj_000004.ply table.toml --bop set").contains("{model}"));
    workshop.write("again.toml", "[[object]]\nmodel = 'set/models/obj_000004.ply'\nlabel = 4");
    assert!(workshop.fail("render again.toml --depth-scale 1 --size 8 --bop set").contains("replace an input"));
}
