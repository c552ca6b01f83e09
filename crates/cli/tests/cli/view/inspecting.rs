//! The real window's controls for inspecting a model and learning the pipeline.

use image::{GenericImageView, RgbaImage};
use rastile::{formats::scene_file::Keyword, studio::DebugView};
use rastile_studio::overlay::{MARGIN, PADDING};

use super::desktop::Desktop;
use crate::Workshop;

const SCENE: &str = r#"
image = { size = [640, 480], samples = 1, background = [0.2, 0.3, 0.5] }
camera = { eye = [0, 0, 8], target = [0, 0, 0], fov = 45 }
[[object]]
shape = "cube"
material = { diffuse = [0.1, 0.8, 0.1] }
[[object]]
shape = "sphere"
position = [2.5, 0, -1]
"#;
const ON_CUBE: [i32; 2] = [320, 240];
const ON_SPHERE: [i32; 2] = [480, 240];

fn workshop() -> Workshop {
    let workshop = Workshop::new();
    workshop.write("scene.toml", SCENE);
    workshop
}

/// What `render` draws, without the rows where the window shows notices.
fn above_notices(workshop: &Workshop, arguments: &str) -> RgbaImage {
    const NOTICE_ROWS: u32 = 70;
    let picture = workshop.rendered(arguments);
    picture.view(0, 0, picture.width(), picture.height() - NOTICE_ROWS).to_image()
}

/// Which objects the printed view hides.
fn hidden(desktop: &Desktop) -> Vec<bool> {
    desktop.view().object.iter().map(|object| !object.hidden_nodes.is_empty()).collect()
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_clicked_part_is_hidden_or_isolated_and_the_printed_view_keeps_that() {
    let workshop = workshop();
    let desktop = Desktop::open(&workshop, "scene.toml");
    let whole = desktop.screenshot();
    desktop.click(ON_SPHERE);
    desktop.act("key Delete");
    assert_eq!(hidden(&desktop), [false, true]);
    workshop.write("view.toml", desktop.print());
    let without_sphere = desktop.screenshot();
    assert!(without_sphere == workshop.rendered("view.toml") && without_sphere[(480, 240)] == whole[(0, 0)]);

    desktop.act("key Home");
    assert_eq!(hidden(&desktop), [true, false]);
    desktop.act("key Home");
    assert!(desktop.screenshot() == whole);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_click_in_the_list_selects_that_rows_part() {
    let workshop = workshop();
    let desktop = Desktop::open(&workshop, "scene.toml");
    desktop.click(ON_CUBE);
    desktop.act("key F3");
    desktop.click([500, 480 - MARGIN - PADDING - 4]);
    desktop.act("key BackSpace");
    assert_eq!(hidden(&desktop), [false, true]);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_facts_the_list_and_the_grid_come_and_go() {
    let workshop = workshop();
    let desktop = Desktop::open(&workshop, "scene.toml");
    let picture = workshop.rendered("scene.toml");
    desktop.act("key f f");
    for (key, pixel) in [("F2", (30, 30)), ("F3", (600, 440)), ("F4", (30, 400))] {
        desktop.wait_for_picture(&picture);
        desktop.act(&format!("key {key}"));
        desktop.wait_for_screen(key, |screen| screen[pixel] != picture[pixel]);
        // The grid is in the scene, and the panels lie over it.
        assert_eq!(desktop.screenshot() != picture, key == "F4");
        desktop.act(&format!("key {key}"));
    }
    desktop.wait_for_picture(&picture);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn two_clicks_measure_the_distance_between_their_points() {
    let workshop = workshop();
    let desktop = Desktop::open(&workshop, "scene.toml");
    desktop.act("key F5");
    desktop.click([280, 210]);
    desktop.click([360, 270]);
    let distance = || desktop.log().split_once("distance ")?.1.split_once(' ')?.0.parse::<f64>().ok();
    // The clicks are 100 pixels apart, on a face that is 7 from the eye.
    let expected = 100.0 * 7.0 * 22.5_f64.to_radians().tan() / 240.0;
    assert!((desktop.wait("a distance", distance) - expected).abs() < 0.01, "{}", desktop.log());
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_section_is_the_one_that_render_cuts_and_keys_move_it() {
    let workshop = workshop();
    let desktop = Desktop::open(&workshop, "scene.toml");
    desktop.act("key F6 F6 F6");
    let halved = desktop.screenshot();
    assert!(halved == workshop.rendered("scene.toml --section +Z") && halved != workshop.rendered("scene.toml"));

    let kept = || desktop.view().render.section.unwrap().keep;
    desktop.steps(&["keydown F7", "keyup F7"]);
    let less = kept();
    desktop.steps(&["keydown F8", "keyup F8"]);
    assert!(less < 0.5 && kept() > less);
    desktop.act("key F6");
    assert_eq!(desktop.view().render.section, None);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn every_debug_view_is_the_one_that_render_shows() {
    let workshop = workshop();
    let desktop = Desktop::open(&workshop, "scene.toml");
    let wait_for = |name| desktop.wait_for_picture(&above_notices(&workshop, &format!("scene.toml --show {name}")));
    desktop.act("key f f");
    for &(name, _) in DebugView::WORDS.iter().filter(|&&(_, view)| view != DebugView::Culling) {
        desktop.act("key v");
        wait_for(name);
    }
    desktop.act("key shift+v");
    wait_for("lighting");
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_frozen_camera_shows_from_behind_what_it_culled() {
    let workshop = workshop();
    let desktop = Desktop::open(&workshop, "scene.toml --cull back");
    let middle = |screen: &RgbaImage| screen[(320, 240)].0.map(i32::from);
    desktop.act("key 0");
    desktop.wait_for_screen(
        "a drawn face",
        |screen| matches!(middle(screen), [red, green, blue, _] if blue > red + 50 && green > blue),
    );
    // The window's height is half a turn.
    desktop.steps(&["mousedown 1", "mousemove 580 100", "mouseup 1"]);
    desktop.wait_for_screen(
        "a face that faced away",
        |screen| matches!(middle(screen), [red, green, ..] if red > green + 50),
    );
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_picture_at_rest_is_supersampled() {
    let workshop = workshop();
    workshop.write("scene.toml", SCENE.replace("[640, 480], samples = 1", "[160, 180]"));
    let desktop = Desktop::open(&workshop, "scene.toml");
    let refined = above_notices(&workshop, "scene.toml --supersample 2");
    assert!(refined != above_notices(&workshop, "scene.toml"));
    desktop.act("key f f");
    // A frame that a busy machine has slowed down is not refined, so it is drawn anew until one is.
    desktop.wait("a refined picture", || {
        desktop.steps(&["key v", "key shift+v sleep 1"]);
        desktop.shows(&refined).then_some(())
    });
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_wheel_zooms_towards_the_pointer() {
    let workshop = workshop();
    let desktop = Desktop::open(&workshop, "scene.toml");
    desktop.steps(&["mousemove 480 240", "click --repeat 8 4"]);
    let camera = desktop.view().camera;
    let eye = camera.eye.unwrap();
    let slope_of_pointer = 160.0 * 22.5_f64.to_radians().tan() / 240.0;
    assert!(eye.z < 6.0 && (eye.x / (8.0 - eye.z) - slope_of_pointer).abs() < 0.01, "{eye}");
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_turntable_keeps_a_long_model_in_view() {
    let workshop = workshop();
    workshop.write("beam.toml", "image.size = [200, 200]\n[[object]]\nshape = 'cube'\nscale = [1, 1, 12]");
    let desktop = Desktop::open(&workshop, "beam.toml");
    let is_cut_off_from_the_side = || {
        workshop.write("view.toml", desktop.print());
        workshop.rendered("view.toml --azimuth 90 --no-background --no-ground")[(0, 100)][3] > 0
    };
    desktop.act("key 1");
    assert!(is_cut_off_from_the_side());
    desktop.act("key r r");
    assert!(!is_cut_off_from_the_side());
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn inside_a_model_the_keys_walk() {
    let workshop = workshop();
    workshop.write("scene.toml", SCENE.replace("shape = \"cube\"", "shape = \"cube\"\nscale = 20"));
    let desktop = Desktop::open(&workshop, "scene.toml");
    desktop.steps(&["keydown w", "keyup w"]);
    let view = desktop.view();
    assert!(view.camera.eye.unwrap().z < 8.0 && view.object[0].position.is_none());
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_digits_of_a_french_keyboard_work_and_alt_f4_quits() {
    let workshop = workshop();
    let mut desktop = Desktop::open(&workshop, "scene.toml");
    desktop.set_layout("fr");
    desktop.act("key quotedbl");
    let camera = desktop.view().camera;
    assert!((camera.eye.unwrap() - camera.target.unwrap()).normalize().x > 0.999, "{camera:?}");
    desktop.act("key alt+F4");
    assert!(desktop.wait_for_exit().success());
}
