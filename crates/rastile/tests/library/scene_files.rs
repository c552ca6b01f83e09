//! Scene files.

use std::sync::Arc;

use rastile::{
    Light,
    formats::{AssetCache, LoadedScene, SceneFile},
    glam::{UVec2, Vec3},
};

use crate::{Folder, obj::CORNERS, stl, utf16};

pub(crate) const EVERY_TABLE: &str = r#"
[image]
size = [64, 32]

[camera]
eye = [0, 0, 10]
target = [0, 0, 0]

[render]
shading = "phong"

[[light]]
type = "point"
position = [2, 0, 0]
shadow = { size = 64 }

[[object]]
shape = "cube"
scale = 0.5
grid = { count = [2, 1, 2], step = [3, 0, 4] }
material = { diffuse = [1, 0, 0] }

[motion]
frames = 4
camera_orbit = 360
"#;

fn load(contents: impl AsRef<[u8]>) -> Result<LoadedScene, String> {
    let folder = Folder::new();
    let file = SceneFile::open(folder.write("a.toml", contents));
    file.and_then(|file| file.load(&AssetCache::default())).map_err(|error| error.to_string())
}

#[test]
fn the_tables_make_a_scene_that_moves() {
    let mut loaded = load(EVERY_TABLE).unwrap();
    assert_eq!((loaded.shot.size, loaded.scene.lights.len()), (UVec2::new(64, 32), 1));
    let places: Vec<Vec3> = loaded.scene.objects.iter().map(|object| object.transform.translation.into()).collect();
    assert_eq!(places, [[0.0; 3], [3.0, 0.0, 0.0], [0.0, 0.0, 4.0], [3.0, 0.0, 4.0]].map(Vec3::from));
    loaded.go_to_frame(1);
    assert!(loaded.shot.camera.eye.abs_diff_eq(Vec3::new(10.0, 0.0, 0.0), 1e-4));
}

#[test]
fn a_file_saved_another_way_gives_the_same_scene() {
    let describe = |contents: Vec<u8>| load(contents).map(|loaded| format!("{:?} {:?}", loaded.scene, loaded.shot));
    let expected = describe(EVERY_TABLE.into()).unwrap();
    let texts = [
        EVERY_TABLE.replace('\n', "\r\n"),
        EVERY_TABLE.replace('\n', "\r"),
        EVERY_TABLE.replace(" = ", "\t=").replace("0.5", "+5e-1"),
        format!("\u{feff}{EVERY_TABLE}"),
        SceneFile::parse(EVERY_TABLE, "").unwrap().to_toml().unwrap(),
    ];
    for contents in texts.map(String::into_bytes).into_iter().chain([utf16(EVERY_TABLE)]) {
        assert_eq!(describe(contents).unwrap(), expected);
    }
}

#[test]
fn a_fault_names_its_line_and_its_cause() {
    let faults = [
        ("size = [64, 32]", "sise = [64, 32]", "3: unknown field `sise`"),
        ("size = [64, 32]", "size = [64, 32]\nsize = [1, 1]", "4: `size` is given twice"),
        ("[64, 32]", "[64, 32, 16]", "3: `size` takes 2 numbers"),
        ("[64, 32]", "[64, 99999]", "3: `size` must be from 1 to 16384"),
        ("[0, 0, 10]", "[0, 0, 0]", "6: the camera's eye is at its target"),
        ("[0, 0, 10]", "[0, nan, 10]", "6: `eye` must be finite"),
        ("\"phong\"", "\"toon\"", "10: unknown word `toon`"),
        ("size = 64 }", "size = 99999 }", "15: a shadow map's size"),
        ("shape = \"cube\"", "model = \"gone.obj\"", "18: "),
        ("[2, 1, 2]", "[9999, 9999, 9999]", "20: past the limit of 16777216 copies"),
    ];
    for (right, wrong, expected) in faults {
        let message = load(EVERY_TABLE.replace(right, wrong)).unwrap_err();
        assert!(message.contains(&format!("a.toml:{expected}")), "{message}");
    }
    assert!(load("\n").unwrap_err().ends_with("a.toml: the scene file is empty"));
}

#[test]
fn a_bare_model_is_framed_and_lit_with_its_own_up() {
    let folder = Folder::new();
    let file = SceneFile::open(folder.write("a.stl", stl::binary(&[stl::UNIT]))).unwrap();
    let loaded = file.load(&AssetCache::default()).unwrap();
    assert_eq!((loaded.shot.camera.up, loaded.scene.environment.unwrap().up), (Vec3::Z, Vec3::Z));
}

#[test]
fn the_cache_keeps_a_model_until_one_of_its_files_changes() {
    let (folder, cache) = (Folder::new(), AssetCache::default());
    folder.write("a.mtl", "newmtl a\nKd 1\n");
    let path = folder.write("a.obj", format!("mtllib a.mtl\nusemtl a\n{CORNERS}f 1 2 3"));
    assert!(Arc::ptr_eq(&cache.model(&path).unwrap(), &cache.model(&path).unwrap()));
    folder.write("a.mtl", "newmtl a\nKd 0.5\n");
    assert_eq!(cache.model(&path).unwrap().model.parts[0].material.diffuse, Vec3::splat(0.5));
}

#[test]
fn the_motion_carries_on_from_an_edited_camera_and_lights() {
    let mut loaded = load(EVERY_TABLE.replace("camera_orbit = 360", "camera_orbit = 360\nlight_orbit = 360")).unwrap();
    loaded.go_to_frame(1);
    loaded.shot.camera.eye = Vec3::new(5.0, 2.0, 0.0);
    loaded.scene.lights[0].intensity = 3.0;
    loaded.scene.lights.push(Light::point(Vec3::Z));
    loaded.go_to_frame(2);
    assert!(loaded.shot.camera.eye.abs_diff_eq(Vec3::new(0.0, 2.0, -5.0), 1e-4));
    let positions: Vec<Vec3> = loaded.scene.lights.iter().map(|light| light.source().unwrap().0).collect();
    assert!(positions[0].abs_diff_eq(Vec3::X * -2.0, 1e-4) && positions[1].abs_diff_eq(Vec3::X, 1e-4), "{positions:?}");
    assert_eq!(loaded.scene.lights[0].intensity, 3.0);
}

#[test]
fn a_frame_does_not_depend_on_the_frames_before_it() {
    let [mut direct, mut stepped] =
        [(); 2].map(|()| load(EVERY_TABLE.replace("360", "100\nlight_orbit = 70")).unwrap());
    direct.go_to_frame(3);
    [1, 2, 0, 6, 3].into_iter().for_each(|frame| stepped.go_to_frame(frame));
    assert_eq!((direct.shot, direct.scene.lights), (stepped.shot, stepped.scene.lights));
}
