//! The real window, driven by keys and a mouse.

use image::RgbaImage;
use rastile::glam::{DVec3, dvec3};

use super::desktop::Desktop;
use crate::Workshop;

const SCENE: &str = r#"
image = { size = [480, 360], samples = 4, background = [0.2, 0.3, 0.5] }
camera = { eye = [0, 0, 8], target = [0, 0, 0] }
[[object]]
shape = "cube"
material = { diffuse = [0.1, 0.8, 0.1] }
[[object]]
shape = "sphere"
position = [2.5, 0, -1]
"#;
const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

fn workshop() -> Workshop {
    let workshop = Workshop::new();
    workshop.write("scene.toml", SCENE);
    workshop
}

fn eye_and_target(desktop: &Desktop) -> (DVec3, DVec3) {
    let camera = desktop.view().camera;
    camera.eye.zip(camera.target).unwrap()
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_window_shows_what_render_draws_and_escape_quits() {
    let workshop = workshop();
    let flags = "--size 400x300 --samples 1 --shading flat";
    let mut desktop = Desktop::open(&workshop, flags);
    desktop.act("key f f");
    desktop.wait_for_picture(&workshop.rendered(flags));
    desktop.act("key F12 F9 Escape");
    assert!(desktop.wait_for_exit().success());
    assert!(workshop.picture("demo-001.png") == workshop.picture("rendered.png"));
    assert!(workshop.rendered("demo-001.toml") == workshop.picture("demo-001.png"));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_printed_scene_renders_to_the_screenshot() {
    let workshop = workshop();
    workshop.write("models/part.obj", format!("{TRIANGLE}v 0 0 1\nf 1 4 2\nf 1 3 4\nf 2 4 3\n"));
    for input in ["scene.toml", "models/part.obj --size 320x240"] {
        let desktop = Desktop::open(&workshop, &format!("view {input}"));
        let first = desktop.screenshot();
        desktop.steps(&["mousedown 1", "mousemove 130 120", "mouseup 1", "click 5", "keydown d keydown j"]);
        desktop.steps(&["keyup d keyup j", "key Tab e i period space space m x n"]);
        workshop.write("elsewhere/view.toml", desktop.print());
        let screenshot = desktop.screenshot();
        assert!(screenshot != first && screenshot == workshop.rendered("elsewhere/view.toml"), "{input}");
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn keys_move_the_selected_object_pick_views_and_reset() {
    let workshop = workshop();
    let desktop = Desktop::open(&workshop, "scene.toml");
    desktop.steps(&["key Tab keydown e", "keyup e key 3 5"]);
    let file = desktop.view();
    let (position, sight) = (file.object[1].position.unwrap(), file.camera.eye.unwrap() - file.camera.target.unwrap());
    assert!(file.object[0].position.is_none() && position.x == 2.5 && position.y > 0.0, "{position}");
    assert!(sight.normalize().abs_diff_eq(DVec3::X, 1e-5) && file.camera.height.is_some());
    desktop.steps(&["key Return g w"]);
    let (eye, _) = eye_and_target(&desktop);
    assert!(eye.z < 8.0 && desktop.view().object[0].position.is_none());
    desktop.act("key Return f f");
    desktop.wait_for_picture(&workshop.rendered("scene.toml"));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn drags_orbit_and_pan_and_the_wheel_zooms() {
    let workshop = workshop();
    let desktop = Desktop::open(&workshop, "scene.toml");
    // Half the window's height is a quarter turn.
    desktop.steps(&["mousedown 1", "mousemove 280 100", "mouseup 1"]);
    let (eye, target) = eye_and_target(&desktop);
    assert!(eye.abs_diff_eq(dvec3(-8.0, 0.0, 0.0), 1e-3) && target == DVec3::ZERO, "{eye}");

    for (press, release) in [("mousedown 2", "mouseup 2"), ("keydown shift mousedown 1", "mouseup 1 keyup shift")] {
        desktop.steps(&["key Return mousemove 100 100", press, "mousemove 100 160", release]);
        let (eye, target) = eye_and_target(&desktop);
        assert!(target.y > 1.0 && (eye - target).abs_diff_eq(dvec3(0.0, 0.0, 8.0), 1e-3), "{press}: {target}");
    }

    desktop.steps(&["key Return mousemove 240 180", "click --repeat 3 4"]);
    assert!((4.0..6.0).contains(&eye_and_target(&desktop).0.z));
    desktop.steps(&["click --repeat 3 5"]);
    assert!((eye_and_target(&desktop).0.z - 8.0).abs() < 1e-3);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_double_click_centres_on_the_surface() {
    let workshop = workshop();
    let desktop = Desktop::open(&workshop, "scene.toml");
    desktop.steps(&["mousemove 270 150"]);
    // A busy machine may stretch a double click into two single ones.
    let target = desktop.wait("a new target", || {
        desktop.act(&["mousedown 1 sleep 0.06 mouseup 1 sleep 0.06"; 2].join(" "));
        desktop.steps(&["sleep 0.5"]);
        Some(eye_and_target(&desktop).1).filter(|&target| target != DVec3::ZERO)
    });
    assert!(target.x > 0.0 && target.y > 0.0 && (target.z - 1.0).abs() < 1e-3, "{target}");
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn any_size_works_and_so_does_being_hidden() {
    let workshop = workshop();
    let desktop = Desktop::open(&workshop, "scene.toml");
    desktop.act("key b");
    // The built-in shadow follows the longer side at loading, so the last size keeps the scene's.
    for (width, height) in [(1, 1), (700, 3), (333, 480)] {
        desktop.act(&format!("windowsize --sync WINDOW {width} {height}"));
        assert_eq!(desktop.screenshot().dimensions(), (width, height));
    }
    desktop.act("key b b f f");
    let picture = workshop.rendered("scene.toml --size 333x480");
    desktop.wait_for_picture(&picture);
    desktop.act("windowunmap --sync WINDOW windowmap --sync WINDOW");
    desktop.wait_for_picture(&picture);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn brackets_change_the_threads_and_never_the_picture() {
    let workshop = workshop();
    let desktop = Desktop::open(&workshop, "scene.toml --threads 2");
    desktop.wait_for_title("2 threads");
    let picture = desktop.screenshot();
    for (keys, threads) in [("bracketright", "(3 threads"), ("--repeat 4 bracketleft", "(1 thread,")] {
        desktop.act(&format!("key {keys}"));
        desktop.wait_for_title(threads);
        assert!(desktop.screenshot() == picture);
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_motion_shows_a_frame_rate_and_overlays_come_and_go() {
    let workshop = workshop();
    let desktop = Desktop::open(&workshop, "scene.toml");
    desktop.act("key r");
    desktop.wait_for_title(" fps");
    desktop.act("key Return f f");
    desktop.wait_for_title("still");
    let picture = workshop.rendered("scene.toml");
    for (show, hide) in [("h", "h"), ("f", "f f"), ("f f", "f"), ("b", "b b"), ("v", "shift+v")] {
        desktop.wait_for_picture(&picture);
        desktop.act(&format!("key {show}"));
        desktop.wait_for_screen(show, |screen| screen.get_pixel(60, 20) != picture.get_pixel(60, 20));
        desktop.act(&format!("key {hide}"));
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_changed_file_is_reloaded_and_a_broken_one_keeps_the_old_picture() {
    let workshop = workshop();
    let desktop = Desktop::open(&workshop, "scene.toml");
    desktop.steps(&["key f f click 4"]);
    let camera = desktop.view().camera;
    let is_blue = |screen: &RgbaImage| matches!(screen.get_pixel(240, 180).0, [_, green, blue, _] if blue / 2 > green);
    let shows_error = |screen: &RgbaImage| matches!(screen.get_pixel(240, 343).0, [red, _, blue, _] if red > blue);
    workshop.write("scene.toml", SCENE.replace("[0.1, 0.8, 0.1]", "[0, 0, 1]"));
    desktop.wait_for_screen("a blue cube", is_blue);
    assert_eq!(desktop.view().camera, camera);

    workshop.write("scene.toml", format!("{SCENE}[[object]]\nmodel = 'late.obj'"));
    desktop.wait_for_screen("the error over the old picture", |screen| shows_error(screen) && is_blue(screen));
    assert!(desktop.log().contains("late.obj"));
    workshop.write("late.obj", TRIANGLE);
    desktop.wait_for_screen("the mended scene", |screen| !shows_error(screen) && !is_blue(screen));
    assert_eq!(desktop.view().camera, camera);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn arrows_step_through_the_folder_and_past_a_broken_model() {
    let workshop = workshop();
    for (name, text) in [("a.obj", TRIANGLE), ("b.obj", "f 1 2 3"), ("c.obj", TRIANGLE)] {
        workshop.write(name, text);
    }
    let desktop = Desktop::open(&workshop, "a.obj --size 320x240");
    desktop.act("key Right");
    desktop.wait("an error", || desktop.log().contains("b.obj").then_some(()));
    desktop.wait_for_title("a.obj");
    desktop.act("key Right");
    desktop.wait_for_title("c.obj");
    desktop.act("key Left Left");
    desktop.wait_for_title("a.obj");
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_first_model_that_is_broken_ends_with_its_error() {
    let workshop = workshop();
    workshop.write("broken.obj", "f 1 2 3");
    workshop.write("bare.obj", format!("mtllib lost.mtl\n{TRIANGLE}"));
    for (arguments, culprit) in [("broken.obj", "broken.obj"), ("bare.obj --strict", "lost.mtl")] {
        let mut desktop = Desktop::launch(&workshop, arguments);
        assert_eq!(desktop.wait_for_exit().code(), Some(1));
        assert!(desktop.log().contains(culprit), "{}", desktop.log());
    }
}
