//! `rastile profile`

use serde_json::Value;

use crate::Workshop;

/// A cube in view, and one behind the camera.
const SCENE: &str = "
image = { size = [128, 96], samples = 1 }
camera = { eye = [3, 4, 5], target = [0, 0, 0] }
render = { cull = 'back' }
motion = { frames = 2 }
light = [{ type = 'directional', direction = [1, -2, -1], shadow = { size = 64 } }]
object = [{ shape = 'cube' }, { shape = 'cube', position = [9, 12, 15] }]
";

fn workshop() -> Workshop {
    let workshop = Workshop::new();
    workshop.write("cubes.toml", SCENE);
    workshop
}

#[test]
fn shares_sum_to_one_and_counts_are_of_one_frame() {
    let report = workshop().succeed("profile cubes.toml --threads 1 --repeats 3 --json");
    let report: Value = serde_json::from_str(&report).unwrap();
    let stages = ["culling", "setup", "rasterizing", "shading", "output", "idle"];
    let shares = stages.map(|stage| report["shares"][stage].as_f64().unwrap());
    assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-9, "{shares:?}");
    let counts = ["submitted", "outside_view", "facing_away"].map(|step| &report["camera"]["triangles"][step]);
    assert_eq!(counts, [24, 12, 6]);
    assert_eq!([&report["frames"], &report["shadows"]["triangles"]["submitted"]], [6, 24]);
    assert!(report["simd_lane_use"].as_f64().is_some_and(|share| share > 0.5 && share <= 1.0));
}

#[test]
fn every_triangle_counts_once_and_the_ground_does_not_count() {
    let workshop = Workshop::new();
    workshop.write("ball.toml", "render.ground = true\nobject = [{ shape = 'sphere', slices = 16 }]");
    let report: Value = serde_json::from_str(&workshop.succeed("profile ball.toml --frames 1 --json")).unwrap();
    let fates = ["outside_view", "hidden", "facing_away", "without_samples", "clipped", "micro", "small", "large"];
    for view in ["camera", "shadows"].map(|view| &report[view]["triangles"]) {
        assert_eq!(view["submitted"], fates.map(|fate| view[fate].as_u64().unwrap()).iter().sum::<u64>());
    }
    assert_eq!([&report["triangles"], &report["camera"]["triangles"]["submitted"]], [224; 2]);
}

#[test]
fn it_writes_a_trace_a_heatmap_and_a_plot_and_ends_with_a_verdict() {
    let workshop = workshop();
    let text =
        workshop.succeed("profile cubes.toml --threads 3 --frames 1 --trace t.json --heatmap h.png --plot p.svg");
    assert!(text.lines().last().unwrap().contains("limits this scene"), "{text}");

    let trace: Value = serde_json::from_slice(&workshop.read("t.json")).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let named = |name: &str| events.iter().filter(|event| event["name"] == name).count();
    assert_eq!(named("thread_name"), 3);
    assert!(["visibility", "shadow maps", "shading"].into_iter().all(|phase| named(phase) > 0));
    assert_eq!(workshop.picture("h.png").dimensions(), (128, 96));
    assert!(String::from_utf8(workshop.read("p.svg")).unwrap().contains("rasterizing"));
}

#[test]
fn an_empty_scene_has_no_rate_that_divides_by_zero() {
    let workshop = Workshop::new();
    workshop.write("empty.toml", "image = { size = [1, 1] }");
    let text = workshop.succeed("profile empty.toml --frames 1 --heatmap h.png --plot p.svg");
    assert!(!text.contains("NaN") && !text.contains("inf "), "{text}");
}

#[test]
fn no_output_overwrites_an_input_or_another_output() {
    let workshop = workshop();
    workshop.succeed("render cubes.toml -o map.png");
    workshop.write("mapped.toml", "object = [{ shape = 'cube', material = { diffuse_map = 'map.png' } }]");
    let before = workshop.read("map.png");
    assert!(workshop.fail("profile mapped.toml --heatmap ./map.png").contains("would replace"));
    assert_eq!(workshop.read("map.png"), before);
    assert!(workshop.fail("profile cubes.toml --trace out --plot ./out").contains("both"));
    assert!(workshop.fail("profile cubes.toml --frame 2").contains("last frame"));
}

#[test]
fn a_whole_job_is_split_into_the_steps_that_it_has() {
    let workshop = workshop();
    workshop.succeed("render cubes.toml -o map.png");
    workshop.write("a.mtl", "newmtl a\nmap_Kd map.png\n");
    workshop.write("a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    for (input, absent) in [("a.obj", &[][..]), ("cubes.toml", &["read", "decode"])] {
        let report = workshop.succeed(&format!("profile {input} --size 32 --frames 1 --repeats 1 --json"));
        let job = &serde_json::from_str::<Value>(&report).unwrap()["job_ms"];
        for step in ["read", "decode", "prepare", "draw", "encode", "write"] {
            let time = job[step].as_f64().unwrap();
            assert!((time == 0.0) == absent.contains(&step) && time <= job["whole"].as_f64().unwrap(), "{job}");
        }
    }
}
