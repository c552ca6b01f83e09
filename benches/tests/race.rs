//! A tiny race, on the real binary.

use std::process::Command;

/// Every kind of light and shadow, maps, a mirrored object, glass, and enough copies to be merged.
const SCENE: &str = r#"
image = { size = [240, 160] }
camera = { eye = [3, 4, 6], target = [0, 0.5, 0] }
motion = { frames = 2, camera_orbit = 40, light_orbit = 20 }
light = [
    { type = "directional", direction = [-1, -2, -1], intensity = 0.4, shadow = { size = 512 } },
    { type = "point", position = [-2, 4, 2], color = [0.4, 0.2, 0.1], shadow = { size = 256 } },
    { type = "spot", position = [2, 5, 0], direction = [-1, -3, 0], cone = [15, 25], intensity = 0.3 },
]
object = [
    { shape = "plane", scale = 3, material = { diffuse_map = { checker = 4 } } },
    { shape = "sphere", slices = 24, position = [0, 1, 0], scale = [-1, 1, 1], material = { specular = [0.5, 0.5, 0.5] } },
    { shape = "cube", position = [-2.5, 0.1, 2], scale = 0.1, grid = { count = [25, 1, 4], step = [0.2, 0, 0.2] } },
    { shape = "plane", position = [2, 1, 1], rotation = [90, 0, 0], material = { diffuse = [0, 0.5, 1], opacity = 0.5 } },
    { shape = "plane", position = [-1.5, 1, 0.5], scale = 0.4, material = { opacity = 0.95 } },
]
"#;

#[test]
#[ignore = "needs Mesa's llvmpipe and EGL"]
fn both_sides_draw_the_same_picture_and_are_timed() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("tiny.toml"), SCENE).unwrap();
    let arguments = ["tiny.toml", "--rounds", "1", "--json", "--pictures", "kept"];
    let output = Command::new(env!("CARGO_BIN_EXE_race")).args(arguments).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let heat = &report["scenes"][0];
    assert_eq!(heat["difference"]["agrees"], true);
    assert!(heat["driver"].as_str().unwrap().contains("Mesa"));
    assert!(heat["llvmpipe_ms"].as_f64().unwrap() > 0.0 && heat["rastile_ms"].as_f64().unwrap() > 0.0);
    assert!(folder.path().join("kept/1-tiny-llvmpipe.png").is_file());
}
