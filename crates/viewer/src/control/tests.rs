//! The controls from the keys to the picture, with no window.

use std::time::Duration;

use rastile::{
    Image, Renderer, Scene, SimdLevel,
    formats::{AssetCache, LoadedScene, SceneFile},
    glam::{UVec2, Vec2, Vec3, uvec2, vec2},
};

use super::{Controller, Effect, InputState, keys::Key};
use crate::{
    drawing::{ArgbImage, FrameRequest, Painter},
    view_state::SceneCache,
};

const SIZE: UVec2 = uvec2(96, 64);

const LIT_SHAPES: &str = r#"
    camera = { eye = [0, 3, 9], target = [0, 0, 0], near = 1, far = 40 }
    light = [
        { type = "directional", direction = [1, -2, -1], shadow = { size = 128 } },
        { type = "point", position = [2, 3, 2] },
    ]
    [[object]]
    shape = "cube"
    position = [-1.3, 0.1, 0]
    rotation = [10, 20, 30]
    scale = [1, -0.7, 0.9]
    material = { diffuse_map = { checker = 8 }, texture_filter = "trilinear" }
    [[object]]
    shape = "sphere"
    slices = 12
    position = [2, 0, 0]
    material = { specular = [1, 1, 1], shininess = 4 }
    [[object]]
    shape = "plane"
    position = [0, -1, 0]
    scale = 4
"#;

/// Framed, lit and given a ground, as a bare model is.
const BARE: &str =
    "image = { size = [96, 64], background = [1, 1, 1] }\nrender.ground = true\n[[object]]\nshape = 'cube'\n";

/// A controller, and a user at its keys.
pub(crate) struct Harness {
    controller: Controller,
    input: InputState,
}

fn loaded(text: &str) -> LoadedScene {
    SceneFile::parse(text, "").unwrap().load(&AssetCache::default()).unwrap()
}

impl Harness {
    pub(crate) fn new(scene: &str) -> Self {
        let mut controller = Controller::new(SIZE, 1);
        controller.show(loaded(scene));
        Self { controller, input: InputState { size: SIZE, ..InputState::default() } }
    }

    pub(crate) fn request(&self) -> FrameRequest {
        self.controller.request().unwrap()
    }

    fn tick(&mut self, milliseconds: u64, keys: &[(Key, bool)]) -> Vec<Effect> {
        self.input.time += Duration::from_millis(milliseconds);
        self.controller.handle(&InputState { keys: keys.to_vec(), ..self.input.clone() })
    }

    /// Presses each key for a fifth of a second.
    fn press(&mut self, keys: &str) -> &mut Self {
        for character in keys.chars() {
            let named = [
                (' ', Key::Space),
                ('\t', Key::Tab),
                ('\n', Key::Enter),
                ('#', Key::Function(6)),
                ('<', Key::Function(7)),
            ];
            let key = named.iter().find(|(name, _)| *name == character).map_or(Key::Char(character), |&(_, key)| key);
            self.tick(200, &[(key, true), (key, false)]);
        }
        self
    }

    fn drag(&mut self, pixels: Vec2) -> &mut Self {
        self.input.left_button = true;
        self.tick(1, &[]);
        (self.input.left_button, self.input.pointer) = (false, self.input.pointer + pixels);
        self.tick(1, &[]);
        self
    }

    fn scene(&self) -> Scene {
        SceneCache::default().set(&self.request().state).clone()
    }

    fn center_of(&self, object: usize) -> Vec3 {
        self.scene().objects[object].bounds().center()
    }

    fn picture(&self) -> Image {
        Renderer::single_threaded().render(&self.scene(), &self.request().state.shot()).unwrap()
    }

    fn printed_picture(&self) -> Image {
        rendered(&self.request().state.scene_file().to_toml().unwrap())
    }
}

fn rendered(text: &str) -> Image {
    let mut file = SceneFile::parse(text, "").unwrap();
    file.image.size.get_or_insert(SIZE);
    let loaded = file.load(&AssetCache::default()).unwrap();
    Renderer::single_threaded().render(&loaded.scene, &loaded.shot).unwrap()
}

#[test]
fn the_first_picture_is_the_rendered_one_and_enter_returns_to_it() {
    for scene in [LIT_SHAPES, BARE, &format!("render.shadows = false\n{LIT_SHAPES}")] {
        let mut harness = Harness::new(scene);
        assert_eq!(harness.picture(), rendered(scene));
        assert_ne!(harness.drag(vec2(9.0, 4.0)).press("DJ.5GW").picture(), rendered(scene));
        assert_eq!(harness.press("\n").picture(), rendered(scene));
    }
}

#[test]
fn every_key_changes_the_picture_and_the_printed_scene_draws_the_same() {
    let mut harness = Harness::new(LIT_SHAPES);
    for key in "WASDQEIJKLUO,.NXXMMMMMT   CCC#<###13795GWJ".split_inclusive(|_| true) {
        let (request, picture) = (harness.request(), harness.picture());
        assert_ne!(harness.press(key).request(), request, "{key}");
        // Closed shapes look the same without their back faces.
        assert!(harness.picture() != picture || key == "C", "{key}");
        assert_eq!(harness.printed_picture(), harness.picture(), "{key}");
    }
}

#[test]
fn the_printed_scene_keeps_the_ground_the_studio_lights_and_the_normalisation() {
    let normalised =
        format!("render.normalize = true\n{BARE}scale = 8\ngrid = {{ count = [2, 1, 1], step = [48, 0, 0] }}");
    for scene in [BARE, &normalised, &format!("camera = {{ up = [0, 0, 2], elevation = 90 }}\n{BARE}")] {
        let mut harness = Harness::new(scene);
        for keys in ["", "E", "7", "59"] {
            assert_eq!(harness.press(keys).printed_picture(), harness.picture(), "{keys} in {scene}");
        }
        assert_eq!(harness.drag(vec2(20.0, -3.0)).printed_picture(), harness.picture(), "{scene}");
    }
}

#[test]
fn only_the_selected_object_moves_and_it_turns_about_its_centre() {
    let mut harness = Harness::new(LIT_SHAPES);
    let before = harness.scene();
    harness.press("\tDIJU");
    let moved = |object: usize| harness.scene().objects[object].transform != before.objects[object].transform;
    assert_eq!([0, 1, 2].map(moved), [false, true, false]);
    let offset = harness.center_of(1) - before.objects[1].bounds().center();
    assert!(offset.normalize().abs_diff_eq(Vec3::X, 1e-5), "{offset}");
}

#[test]
fn a_far_away_object_turns_on_the_spot() {
    let mut harness = Harness::new("[[object]]\nlines = [[5e6, 0, 7e6], [5000002, 1, 7000003]]");
    let before = harness.center_of(0);
    assert!(harness.press("JJI").center_of(0).distance(before) < 1e-4);
    assert_eq!(harness.printed_picture(), harness.picture());
}

#[test]
fn speed_follows_the_clock_and_the_scenes_size() {
    let travel = |scale: f32, ticks: u64| {
        let mut harness = Harness::new(&format!("{BARE}scale = {scale}"));
        (0..ticks).for_each(|_| drop(harness.tick(1000 / ticks, &[(Key::Char('E'), true)])));
        harness.center_of(0).y / scale
    };
    for (scale, ticks) in [(1.0, 200), (1000.0, 5), (0.001, 50)] {
        assert!((travel(scale, ticks) - travel(1.0, 5)).abs() < 1e-4 && travel(scale, ticks) > 0.5);
    }
}

#[test]
fn a_walk_moves_the_camera_on_the_level_and_nothing_else() {
    let mut harness = Harness::new(LIT_SHAPES);
    let before = harness.press("G").request().state;
    let after = harness.press("WW").drag(vec2(20.0, 5.0)).request().state;
    assert!((after.camera.eye - before.camera.eye).normalize().abs_diff_eq(Vec3::NEG_Z, 1e-4));
    assert!(after.camera.target.x > 1.0 && after.poses.is_empty());
}

#[test]
fn a_still_picture_asks_for_nothing_new() {
    let mut harness = Harness::new(LIT_SHAPES);
    let request = harness.request();
    harness.input.pointer = vec2(30.0, 30.0);
    harness.press("HFFF\t").input.size = UVec2::ZERO;
    harness.tick(5000, &[]);
    assert_eq!(harness.request(), request);
    assert_eq!(harness.controller.notice, None);
}

#[test]
fn the_motion_plays_by_the_clock_and_pauses() {
    let mut harness =
        Harness::new(&format!("motion = {{ frames = 300, camera_orbit = 90, light_orbit = 20 }}\n{LIT_SHAPES}"));
    // Five of its ten seconds pass.
    let state = harness.press("R").press(&"H".repeat(24)).press("RH").request().state;
    assert!((state.camera.eye.x - state.camera.eye.z).abs() < 1e-3 && (state.light_turn - 10.0).abs() < 1e-3);
}

#[test]
fn a_reload_keeps_the_view_and_follows_the_files_settings() {
    let mut harness = Harness::new(LIT_SHAPES);
    let before = harness.drag(vec2(9.0, 4.0)).press("DC").request().state;
    harness
        .controller
        .show(loaded(&format!("render.shading = 'flat'\n{}", LIT_SHAPES.replace("[0, 3, 9]", "[1, 1, 1]"))));
    let after = harness.request().state;
    assert_eq!((after.camera, &after.poses), (before.camera, &before.poses));
    let scene = harness.scene();
    assert_eq!(scene.defaults.shading, rastile::Shading::Flat);
    assert_eq!(scene.objects[0].model.parts[0].material.cull, Some(rastile::Cull::Back));

    harness.press("\t\tD").controller.show(loaded(""));
    assert!(harness.press("\tD17").scene().objects.is_empty());
}

#[test]
fn a_framed_model_is_fitted_to_a_resized_window() {
    let mut harness = Harness::new(BARE);
    harness.input.size = uvec2(32, 80);
    assert_eq!(harness.press("H").request().state.camera, loaded(&BARE.replace("96, 64", "32, 80")).shot.camera);
}

#[test]
fn a_pick_finds_the_surface_under_the_pointer_even_in_a_wireframe() {
    let mut painter = Painter::new(1, SimdLevel::default()).unwrap();
    for keys in ["1", "1 5"] {
        let state = Harness::new(BARE).press(keys).request().state;
        let point = painter.pick(&state, vec2(55.0, 25.0)).unwrap().unwrap().point;
        assert!((point.z - 1.0).abs() < 1e-3 && point.x > 0.2 && point.y > 0.2, "{point}");
        assert_eq!(painter.pick(&state, vec2(-5.0, 900.0)).unwrap(), None);
    }
}

#[test]
fn threads_tints_and_channels_reach_the_frame() {
    let (mut harness, mut painter) = (Harness::new(BARE), Painter::new(1, SimdLevel::default()).unwrap());
    let mut paint = |keys| painter.paint(&harness.press(keys).request(), ArgbImage::default()).unwrap();
    assert_eq!(["]]", "[[[[", "1"].map(|keys| paint(keys).profile.threads), [3, 1, 1]);
    let middle = (SIZE.y / 2 * SIZE.x + SIZE.x / 2 + 3) as usize;
    let [plain, cost, thread, untinted, _, normals] =
        ["", "B", "B", "B", "V", "V"].map(|keys| paint(keys).picture.pixels[middle]);
    assert!(plain != cost && cost != thread && untinted == plain);
    assert_eq!(normals, 0xff8080ff);
}

#[test]
fn poses_play_pause_and_step_and_the_printed_scene_draws_the_same() {
    let poses = "poses = [{ position = [0, 0, 0] }, { position = [1, 2, 0] }, { position = [2, 0, 0] }]";
    let mut harness = Harness::new(&format!("motion.fps = 10\n{BARE}{poses}"));
    let ground = |harness: &Harness| harness.scene().objects[1].transform;
    let first_ground = ground(&harness);
    harness.tick(0, &[]);
    for _ in 0..3 {
        harness.tick(40, &[]);
    }
    assert_eq!(harness.center_of(0).x, 1.0);
    assert_eq!(harness.picture(), harness.printed_picture());
    assert_eq!(ground(&harness), first_ground);
    for (key, x) in [(Key::Up, 2.0), (Key::Up, 0.0), (Key::Down, 2.0)] {
        harness.tick(1, &[(key, true), (key, false)]);
        harness.tick(100, &[]);
        assert_eq!(harness.center_of(0).x, x);
    }
}

#[test]
fn a_turntable_keeps_a_long_model_in_view() {
    let mut harness = Harness::new(&format!("camera.azimuth = 0\n{BARE}scale = [1, 1, 12]"));
    harness.press("R");
    for _ in 0..20 {
        let shot = harness.press("HH").request().state.shot();
        let ids = Renderer::single_threaded().geometry(&harness.scene(), &shot).unwrap().ids;
        assert!(ids.contains(&1) && ids.chunks(SIZE.x as usize).all(|row| row[0] == 0 && row[row.len() - 1] == 0));
    }
}

#[test]
fn inside_a_model_the_keys_walk() {
    let mut harness =
        Harness::new("camera = { eye = [0, 0, 1], target = [0, 0, 0] }\nobject = [{ shape = 'cube', scale = 5 }]");
    let state = harness.press("W").request().state;
    assert!(state.poses.is_empty() && state.camera.eye.z < 1.0);
    assert_eq!(harness.controller.modes(), ["walking"]);
}
