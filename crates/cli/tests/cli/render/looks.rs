//! The default look of a bare model, and the flags that change a picture.

use image::RgbaImage;

use super::{array, count, difference, drawn, with_brick};
use crate::Workshop;

const PLACED: &str = "[image]\nsize = [64, 48]\n[camera]\neye = [0, 0, 5]\ntarget = [0, 0, 0]\nfov = 40\n\
                      [[light]]\ntype = 'point'\nposition = [3, 4, 5]\nattenuation = [0, 0.1, 0.01]\n\
                      [[object]]\nshape = 'cube'\nscale = [1, 0.5, 2]\nmaterial = { shading = 'phong' }\n";

/// The width and height of what is opaque.
fn extent(picture: &RgbaImage) -> [u32; 2] {
    let opaque = || picture.enumerate_pixels().filter(|(.., pixel)| pixel[3] == u8::MAX).map(|(x, y, _)| [x, y]);
    [0, 1].map(|axis| opaque().map(|at| at[axis]).max().unwrap() + 1 - opaque().map(|at| at[axis]).min().unwrap())
}

#[test]
fn a_bare_model_fills_nine_tenths_with_or_without_its_ground() {
    let workshop = with_brick();
    for flags in ["", "--no-ground", "--orthographic", "--fov 70", "--up -x", "--azimuth -100 --elevation 90"] {
        let [width, height] = extent(&drawn(&workshop, &format!("brick.obj --size 200 --no-background {flags}")));
        assert!((175..=181).contains(&width.max(height)), "{flags}: {width}x{height}");
    }
}

#[test]
fn the_ground_shows_a_shadow_and_nothing_else() {
    let workshop = with_brick();
    let [(shadowed, with), (plain, without)] = ["", "--no-ground"].map(|flag| {
        let picture = drawn(&workshop, &format!("brick.obj --size 128 --no-background --ids i.npy {flag}"));
        (picture, array::<u32>(&workshop, "i.npy"))
    });
    assert!(with == without && with.iter().all(|&id| id <= 1));
    let is_shadow = |[red, green, blue, alpha]: [u8; 4]| [red, green, blue] == [0; 3] && (1..200).contains(&alpha);
    assert!(count(&shadowed, is_shadow) > 200 && count(&plain, is_shadow) == 0);
    assert_eq!(count(&drawn(&workshop, "brick.obj --size 128 --no-background --no-shadows"), is_shadow), 0);
}

#[test]
fn a_black_model_shows_its_shape() {
    let workshop = Workshop::new();
    workshop.write("black.mtl", "newmtl black\nKd 0 0 0\n");
    workshop.write("black.obj", format!("mtllib black.mtl\nusemtl black\n{}", super::BRICK));
    let picture = drawn(&workshop, "black.obj --size 64 --samples 1 --no-background --no-ground");
    let levels = || picture.pixels().filter(|pixel| pixel[3] > 0).map(|pixel| pixel[0]);
    assert!(levels().max().unwrap() - levels().min().unwrap() > 10);
}

#[test]
fn transparent_edges_keep_the_models_colour() {
    let workshop = with_brick();
    for flags in ["", "--supersample 3"] {
        let look = "--size 64 --no-background --no-ground --shading unlit --color #ff8000";
        let picture = drawn(&workshop, &format!("brick.obj {look} {flags}"));
        assert!(count(&picture, |[.., alpha]| alpha > 0 && alpha < u8::MAX) > 20);
        let is_off =
            |[red, green, blue, alpha]: [u8; 4]| alpha > 0 && (red < 254 || green.abs_diff(128) > 1 || blue > 1);
        assert_eq!(count(&picture, is_off), 0, "{flags}");
    }
    workshop.succeed("render brick.obj --size 64 --no-background -o paper.jpg");
    assert!(workshop.picture("paper.jpg").get_pixel(0, 0).0.iter().all(|&level| level > 250));
}

#[test]
fn supersampling_averages_light_and_keeps_the_view() {
    let workshop = Workshop::new();
    let half_covered = "[camera]\neye = [0, 0, 5]\ntarget = [0, 0, 0]\nheight = 2\n\
                        [[object]]\nshape = 'cube'\nposition = [1, 0, 0]\n";
    workshop.write("half.toml", half_covered);
    let look = "--size 1 --samples 1 --shading unlit --color white --background black";
    assert_eq!(drawn(&workshop, &format!("half.toml {look} --supersample 4")).get_pixel(0, 0).0, [188, 188, 188, 255]);
    // This is drawn in three pieces.
    let strip = "--size 1100x20 --fov 1";
    assert!(difference(&drawn(&workshop, strip), &drawn(&workshop, &format!("{strip} --supersample 8"))) < 1.0);
}

#[test]
fn each_flag_changes_a_scene_that_has_its_own_camera_and_light() {
    let workshop = Workshop::new();
    workshop.write("placed.toml", PLACED);
    let flags = [
        "",
        "--azimuth 30",
        "--elevation 30",
        "--elevation 90",
        "--fov 60",
        "--orthographic",
        "--fill 0.5",
        "--up x",
        "--azimuth 30 --samples 1",
        "--background 0.5,0,0",
        "--color teal",
        "--shading unlit",
        "--cull front",
        "--wireframe",
        "--wireframe --line-width 3",
        "--wireframe --cull back",
        "--edges",
        "--edges --edge-color red",
        "--elevation 30 --fill 0.5",
        "--elevation 30 --fill 0.5 --ground --shadows",
    ];
    let pictures = flags.map(|flags| drawn(&workshop, &format!("placed.toml {flags}")));
    for (index, picture) in pictures.iter().enumerate() {
        assert_eq!(pictures.iter().position(|other| other == picture), Some(index), "{}", flags[index]);
    }
}

#[test]
fn a_placed_camera_swings_about_its_target() {
    let workshop = Workshop::new();
    workshop.write("placed.toml", PLACED);
    workshop.write("moved.toml", PLACED.replace("eye = [0, 0, 5]", "eye = [5, 0, 0]"));
    assert!(difference(&drawn(&workshop, "placed.toml --azimuth 90"), &drawn(&workshop, "moved.toml")) < 0.05);
}

#[test]
fn a_camera_swung_to_a_pole_keeps_the_worlds_up() {
    let workshop = Workshop::new();
    workshop.write("placed.toml", PLACED);
    for elevation in [90, -90] {
        let from_pole = format!("placed.toml --shading unlit --elevation {elevation}");
        let turned = drawn(&workshop, &format!("{from_pole} --turntable 4 --frame 1"));
        assert!(difference(&turned, &drawn(&workshop, &format!("{from_pole} --azimuth 90"))) < 0.5, "{elevation}");
    }
}

#[test]
fn a_models_own_light_can_be_given_a_shadow() {
    let workshop = Workshop::new();
    let corners: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, -1.0];
    workshop.write("ramp.bin", corners.map(f32::to_le_bytes).as_flattened());
    let ramp = serde_json::json!({
        "asset": { "version": "2.0" },
        "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "point", "intensity": 1000 }] } },
        "scenes": [{ "nodes": [0, 1] }],
        "nodes": [{ "mesh": 0 }, { "translation": [0, 5, 0], "extensions": { "KHR_lights_punctual": { "light": 0 } } }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": "ramp.bin", "byteLength": 36 }],
    });
    workshop.write("ramp.gltf", ramp.to_string());
    let [shadowed, plain] = ["--shadows", ""].map(|flag| {
        let picture = drawn(
            &workshop,
            &format!("ramp.gltf --size 64 --azimuth 90 --no-background --samples 1 --model-lights {flag}"),
        );
        count(&picture, |[.., alpha]| alpha > 0 && alpha < u8::MAX)
    });
    assert!(shadowed > 20 && plain == 0, "{shadowed} and {plain}");
}

#[test]
fn normalizing_takes_a_scenes_camera_and_lights_along() {
    let workshop = Workshop::new();
    workshop.write("placed.toml", PLACED);
    assert!(difference(&drawn(&workshop, "placed.toml --normalize"), &drawn(&workshop, "placed.toml")) < 0.05);
}

#[test]
fn points_have_the_size_asked_for() {
    let workshop = Workshop::new();
    workshop.write("dot.toml", "[camera]\neye = [0, 0, 5]\n[[object]]\npoints = [[0, 0, 0]]\n");
    for flags in ["", "--supersample 2"] {
        let picture = drawn(&workshop, &format!("dot.toml --size 32 --no-background --point-size 6 {flags}"));
        assert_eq!(extent(&picture), [6, 6]);
    }
}

#[test]
fn bad_values_name_their_flag() {
    let workshop = Workshop::new();
    for flag in ["--fov 180", "--azimuth nan", "--up 0,0,0", "--color blurple", "--size 0x4", "--line-width 0"] {
        assert!(workshop.fail(&format!("render {flag} -o a.png")).contains(flag.split(' ').next().unwrap()));
    }
}
