//! Models that move: their animations, their parts, and poses in scene files.

use serde_json::{Value, json};

use super::{array, count, drawn, names, tree};
use crate::Workshop;

/// A workshop with `lift.gltf`. Its triangle `car` rises by 4 in a second, or slides by 4 in two, above its `base`.
pub(crate) fn with_lift() -> Workshop {
    let corners = [0., 0., 0., 1., 0., 0., 0., 1., 0.];
    let numbers: &[f32] =
        &[&corners[..], &[0., 1.], &[0., 2.], &[0., 1., 0., 0., 5., 0.], &[0., 1., 0., 4., 1., 0.]].concat();
    let accessor = |first: usize, count: usize, kind: &str| json!({ "bufferView": 0, "byteOffset": 4 * first, "componentType": 5126, "count": count, "type": kind });
    let animation = |name: &str, input: usize| {
        let channel = json!({ "sampler": 0, "target": { "node": 2, "path": "translation" } });
        json!({ "name": name, "channels": [channel], "samplers": [{ "input": input, "output": input + 2 }] })
    };
    let document = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": "lift.bin", "byteLength": 4 * numbers.len() }],
        "bufferViews": [{ "buffer": 0, "byteLength": 4 * numbers.len() }],
        "accessors": [
            accessor(0, 3, "VEC3"), accessor(9, 2, "SCALAR"), accessor(11, 2, "SCALAR"),
            accessor(13, 2, "VEC3"), accessor(19, 2, "VEC3"),
        ],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "nodes": [
            { "name": "lift", "children": [1, 2] },
            { "name": "base", "mesh": 0 },
            { "name": "car", "mesh": 0, "translation": [0, 1, 0] },
        ],
        "animations": [animation("Rise", 1), animation("Slide", 2)],
    });
    let workshop = Workshop::new();
    workshop.write("lift.gltf", document.to_string());
    workshop.write("lift.bin", bytemuck::cast_slice(numbers));
    workshop
}

/// The whole units in which a scene shows something, through a camera that gives each unit one pixel.
#[track_caller]
fn cells(workshop: &Workshop, objects: &str, flags: &str) -> Vec<[usize; 2]> {
    let view =
        "image.size = [8, 8]\ncamera = { eye = [0, 0, 9], target = [0, 0, 0], sides = [-0.25, 7.75, -0.25, 7.75] }";
    workshop.write("scene.toml", format!("{view}\n{objects}"));
    workshop.succeed(&format!("render scene.toml --ids ids.npy {flags}"));
    let ids: Vec<u32> = array(workshop, "ids.npy");
    (0..64).rev().filter(|&pixel| ids[pixel] > 0).map(|pixel| [pixel % 8, 7 - pixel / 8]).collect()
}

const LIFT: &str = "[[object]]\nmodel = 'lift.gltf'\n";

#[test]
fn flags_and_keys_choose_the_animation_and_the_moment() {
    let workshop = with_lift();
    for (keys, flags, car) in [
        ("", "", [0, 1]),
        ("", "--time 0.5", [0, 3]),
        ("", "--time 1", [0, 5]),
        ("", "--time 1.25", [0, 2]),
        ("", "--animation Slide --time 1.5", [3, 1]),
        ("animation = 2", "--time 1", [2, 1]),
        ("animation = 2", "--animation 1 --fps 4 --frame 3", [0, 4]),
        ("animation = 'all'\n[motion]\ntime = 0.5\nfps = 2", "--frame 2", [3, 1]),
    ] {
        assert_eq!(cells(&workshop, &format!("{LIFT}{keys}"), flags), [[0, 0], car], "{keys} {flags}");
    }
}

#[test]
fn parts_are_hidden_and_moved_by_name() {
    let workshop = with_lift();
    assert_eq!(cells(&workshop, LIFT, "--hide b* --time 0.5"), [[0, 3]]);
    let parts = "part = [{ name = 'lift', offset = [2, 0, 0] }, { name = 'base', hidden = true }]";
    assert_eq!(cells(&workshop, &format!("{LIFT}{parts}"), ""), [[2, 1]]);
}

#[test]
fn an_object_takes_a_pose_for_each_frame() {
    let workshop = with_lift();
    let poses = "position = [1, 0, 0]\nposes = [{}, { position = [2, 4, 0] }, { position = [0, 6, 0] }]";
    assert_eq!(cells(&workshop, &format!("{LIFT}{poses}"), "--frame 1 --hide car"), [[3, 4]]);
    workshop.succeed("render scene.toml -o frames/{frame}.png");
    assert_eq!(names(&workshop, "frames").len(), 3);
    let report: Value =
        serde_json::from_str(&workshop.succeed("bench scene.toml --threads 1 --repeats 1 --json --save last.png"))
            .unwrap();
    assert_eq!(report["runs"][0]["frames"], 3);
    assert_eq!(workshop.picture("last.png"), workshop.picture("frames/2.png"));
}

#[test]
fn an_animation_lasts_its_length_and_stays_in_view_however_it_is_divided() {
    let workshop = with_lift();
    let command = "render lift.gltf --animate --fps 8 --size 48 --no-background --no-ground";
    workshop.succeed(&format!("{command} -o whole/{{frame}}.png"));
    (1..=3).for_each(|shard| _ = workshop.succeed(&format!("{command} --shard {shard}/3 -o shards/{{frame}}.png")));
    let frames = tree(&workshop, "whole");
    assert!(frames.len() == 8 && frames == tree(&workshop, "shards") && frames["0.png"] != frames["1.png"]);
    for name in frames.keys() {
        let picture = workshop.picture(&format!("whole/{name}"));
        let is_clear_at_top = picture.rows().next().unwrap().all(|pixel| pixel[3] == 0);
        assert!(is_clear_at_top && count(&picture, |pixel| pixel[3] > 0) > 30, "{name}");
    }
    assert_eq!(
        drawn(&workshop, "lift.gltf --time 0.5 --size 48 --no-background --no-ground"),
        workshop.picture("whole/4.png")
    );
    workshop.succeed("render lift.gltf --animation Slide --fps 3 --size 8 -o slide/{frame}.png");
    assert_eq!(names(&workshop, "slide").len(), 6);
}

#[test]
fn info_lists_nodes_and_animations_and_mistakes_are_named() {
    let workshop = with_lift();
    let listing = "nodes      3\n  1 lift\n    2 base\n    3 car\nanimations 2\n  1 Rise: 1 s\n  2 Slide: 2 s\n";
    assert!(workshop.succeed("info lift.gltf").contains(listing));
    workshop.write("still.obj", super::BRICK);
    workshop.write("typo.toml", format!("{LIFT}[[object.part]]\nname = 'cab'"));
    for (arguments, expected) in [
        ("lift.gltf --animation Fall", "Slide"),
        ("lift.gltf --animation 3", "no animation 3"),
        ("lift.gltf --time=-1", "negative"),
        ("lift.gltf --hide cab --strict", "no node is named"),
        ("still.obj --time 1 --strict", "no animation"),
        ("typo.toml", "typo.toml:4"),
    ] {
        let message = workshop.fail(&format!("render {arguments} --size 8 -o out.png"));
        assert!(message.contains(expected), "{message}");
    }
}
