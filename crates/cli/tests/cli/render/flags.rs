//! A flag takes effect or is refused.

use rastile::glam::DVec3;

use super::{
    array,
    data_sets::{BRICK_CENTER, document, matrix},
    with_brick,
};
use crate::Workshop;

/// Where each camera stands, seen from the brick's centre.
fn eyes(workshop: &Workshop, arguments: &str) -> Vec<DVec3> {
    workshop.succeed(&format!("render {arguments} --save-cameras c.json"));
    let cameras = document(workshop, "c.json");
    let eye = |view: &serde_json::Value| matrix(&view["camera_to_world"]).w_axis.truncate() - BRICK_CENTER;
    cameras["views"].as_array().unwrap().iter().map(eye).collect()
}

#[test]
fn a_distance_holds_in_every_sequence() {
    let workshop = with_brick();
    workshop
        .write("placed.toml", "camera = { eye = [9, 9, 9], target = [2, 2.5, 5] }\n[[object]]\nmodel = 'brick.obj'\n");
    for input in ["brick.obj", "placed.toml"] {
        for sequence in ["", "--views 5", "--turntable 3", "--sheet --size 16 -o a.png", "--views 2 --orthographic"] {
            let eyes = eyes(&workshop, &format!("{input} --distance 20 {sequence}"));
            assert!(eyes.iter().all(|eye| (eye.length() - 20.0).abs() < 1e-3), "{input} {sequence}: {eyes:?}");
        }
    }
    for lens in ["", "--orthographic --fill 0.5"] {
        workshop.succeed(&format!(
            "render brick.obj --size 9 --normalize --distance 3 --azimuth 0 --elevation 0 --depth d.npy {lens}"
        ));
        assert!((array::<f32>(&workshop, "d.npy")[40] - 2.5).abs() < 1e-4, "{lens}");
    }
}

#[test]
fn an_elevation_puts_the_views_on_a_circle_and_an_azimuth_turns_them() {
    let workshop = with_brick();
    let directions =
        eyes(&workshop, "brick.obj --views 4 --elevation 30 --azimuth 90").into_iter().map(DVec3::normalize);
    let level = [DVec3::X, DVec3::NEG_Z, DVec3::NEG_X, DVec3::Z];
    let expected = level.map(|level| level * 0.75_f64.sqrt() + DVec3::Y / 2.0);
    assert!(directions.zip(expected).all(|(direction, expected)| direction.abs_diff_eq(expected, 1e-5)));
    let [plain, turned] = ["", "--azimuth 180"].map(|flag| eyes(&workshop, &format!("brick.obj --views 7 {flag}")));
    assert!(
        plain.iter().zip(turned).all(|(plain, turned)| turned.abs_diff_eq(plain * DVec3::new(-1.0, 1.0, -1.0), 1e-3))
    );
}

#[test]
fn a_flag_that_would_be_ignored_is_refused() {
    let workshop = with_brick();
    workshop.succeed("render brick.obj --save-cameras c.json");
    workshop.write("lit.toml", "[[object]]\nshape = 'cube'\n[[light]]\ntype = 'directional'\ndirection = [0, -1, 0]\n");
    let with_cameras =
        ["--azimuth 9", "--elevation 9", "--fov 9", "--orthographic", "--fill 1", "--distance 9", "--model-camera 1"];
    let without_picture =
        ["--supersample 2", "--background red", "--shadows", "--ground", "--model-lights", "--lights fixed"];
    let runs = [
        ("brick.obj -o out/a.png --fps 9", "frames a second"),
        ("brick.obj -o out/{frame}.png --turntable 2 --fps 9", "frames a second"),
        ("brick.obj --depth out/a.npy --depth-scale 9", "depth scale"),
        ("brick.obj -o out/a.png --depth-scale 9", "depth scale"),
        ("brick.obj -o out/a.png --frame 3", "no motion"),
        ("brick.obj -o out/a.png --lights follow", "camera that moves"),
        ("brick.obj -o out/a.png --edge-color red", "needs edges"),
        ("lit.toml -o out/a.png --ground", "no light throws"),
        ("lit.toml -o out/a.png --show-environment", "lights of its own"),
        ("brick.obj -o out/a.png --orthographic --fov 9", "no angle of view"),
        ("brick.obj -o out/a.png --distance 9 --fill 1", "give one"),
        ("brick.obj -o out/a.png --model-lights --strict", "no lights"),
        ("brick.obj -o out/a.gif --no-background --ground", "clear GIF"),
        ("brick.obj -o out/a.gif --views 2 --hemisphere --elevation 9", "circle"),
        ("brick.obj -o - --skip-existing", "stream"),
        ("lit.toml -o out/a.gif --turntable 2 --lights follow", "lights of its own"),
        ("brick.obj -o out/a.png --dataset nerf", "folder"),
        ("brick.obj -o out --dataset nerf --format jpeg", "PNG"),
        ("brick.obj -o out --dataset nerf --frame 1", "all its frames"),
        ("brick.obj -o out --dataset nerf --distance 9", "from 2 to 6"),
        ("brick.obj -o out --dataset nerf --fov 90", "from 2 to 6"),
        ("brick.obj -o out --dataset instant-ngp --orthographic", "orthographic"),
        ("brick.obj -o out --dataset nerfstudio --depth-scale 9", "1000"),
        ("brick.obj -o out --dataset nerfstudio --depth out/{frame}.npy", "its own depth"),
    ];
    let runs = (runs.into_iter().map(|(run, cause)| (run.to_owned(), cause)))
        .chain(with_cameras.map(|flag| (format!("brick.obj -o out/a.png --cameras c.json {flag}"), "known cameras")))
        .chain(without_picture.map(|flag| (format!("brick.obj --depth out/a.npy {flag}"), "only the picture")));
    for (run, cause) in runs {
        let message = workshop.fail(&format!("render --size 8 {run}"));
        assert!(message.contains(cause) && !workshop.path("out").exists(), "{run}: {message}");
    }
    assert!(workshop.fail("bench --sweep triangle-size --fov 9").contains("no camera"));
    assert!(workshop.fail("profile brick.obj --edge-color red").contains("needs edges"));
}
