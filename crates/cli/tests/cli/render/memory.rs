//! Small files that ask for much memory, under `ulimit` and under `--memory`.

use std::process::{Command, Output};

use serde_json::json;

use super::{BRICK, names, with_brick};
use crate::Workshop;

/// Runs `rastile` with this much address space. Each thread takes some, so there are two on any machine.
fn run_within(workshop: &Workshop, megabytes: usize, arguments: &str) -> Output {
    let script = format!("ulimit -v {} && exec \"$0\" render --threads 2 {arguments}", megabytes * 1024);
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_rastile")]).current_dir(workshop.path("."));
    shell.env("RAYON_NUM_THREADS", "2").output().unwrap()
}

/// A square under a blank texture of `side` texels.
fn write_textured(workshop: &Workshop, name: &str, side: u32) {
    workshop.write(&format!("{name}.mtl"), "newmtl a\nmap_Kd blank.tga\n".replace("blank", &side.to_string()));
    workshop.write(&format!("{name}.obj"), "usemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    // A TGA file of runs of 128 red texels.
    let [low, high] = (side as u16).to_le_bytes();
    let header = [0, 0, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0, low, high, low, high, 24, 0];
    let runs = [0xff, 0, 0, 0xff].repeat((side * side / 128) as usize);
    let folder = name.rsplit_once('/').map_or(".", |(folder, _)| folder);
    workshop.write(&format!("{folder}/{side}.tga"), [&header, &runs[..]].concat());
}

/// A glTF file whose accessors are all zeros, with `nodes` nodes of 65,536 instances or a mesh of many `primitives`.
fn zeros(nodes: usize, primitives: usize) -> String {
    let instances = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    let node = json!({ "mesh": 0, "extensions": if nodes > 1 { instances } else { json!({}) } });
    let file = json!({
        "asset": { "version": "2.0" },
        "accessors": [{ "componentType": 5126, "count": 65535, "type": "VEC3" }],
        "meshes": [{ "primitives": vec![json!({ "attributes": { "POSITION": 0 } }); primitives] }],
        "nodes": vec![node; nodes],
    });
    file.to_string()
}

#[test]
fn what_would_not_fit_is_refused_with_its_name_and_the_cause() {
    let workshop = with_brick();
    write_textured(&workshop, "texture", 16384);
    workshop.write("copies.gltf", zeros(200, 1));
    workshop.write("corners.gltf", zeros(1, 4000));
    workshop.write("sphere.toml", "object = [{ shape = 'sphere', slices = 8192 }]");
    workshop.write("grid.toml", "object = [{ shape = 'cube', grid = { count = [250, 250, 250], step = [3, 3, 3] } }]");
    let light = "light = [{ type = 'point', position = [3, 3, 3], shadow = { size = 16384 } }]";
    workshop.write("shadow.toml", format!("object = [{{ shape = 'cube' }}]\n{light}"));
    for (arguments, cause) in [
        ("texture.obj", "a texture of 16384x16384"),
        ("copies.gltf", "its copies"),
        ("corners.gltf", "its geometry"),
        ("sphere.toml", "the sphere"),
        ("grid.toml", "its copies"),
        ("shadow.toml", "drawing it"),
        ("brick.obj --size 16384", "drawing it"),
    ] {
        let limited = run_within(&workshop, 1000, &format!("{arguments} -o out.png"));
        assert_eq!(limited.status.code(), Some(1), "{limited:?}");
        let flagged = workshop.fail(&format!("render {arguments} --memory 700M -o out.png"));
        for message in [String::from_utf8_lossy(&limited.stderr).into_owned(), flagged] {
            let name = arguments.split(' ').next().unwrap();
            assert!(message.contains(name) && message.contains(&format!("not enough memory for {cause}")), "{message}");
        }
    }
    assert!(!workshop.path("out.png").exists());
}

#[test]
fn a_model_that_does_not_fit_is_skipped_in_every_run() {
    let workshop = Workshop::new();
    ["in/a.obj", "in/z.obj"].iter().for_each(|name| workshop.write(name, BRICK));
    write_textured(&workshop, "in/m", 16384);
    for _ in 0..2 {
        let output = run_within(&workshop, 1000, "in --size 16 --skip-existing -o out/{model}.png");
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("m.obj"),
            "{output:?}"
        );
        assert_eq!(names(&workshop, "out"), ["a.png", "z.png"]);
    }
}

#[test]
fn models_that_fit_only_alone_are_drawn_in_turn() {
    let workshop = Workshop::new();
    (0..4).for_each(|number| workshop.write(&format!("in/{number}.obj"), BRICK));
    // Each picture is budgeted at 80 MB, so two do not fit.
    let command = "render in --size 2000 --samples 1 --no-shadows --no-ambient-occlusion --threads 4 -o";
    workshop.succeed(&format!("{command} tight/{{model}}.png --memory 230M"));
    workshop.succeed(&format!("{command} free/{{model}}.png"));
    assert!(
        names(&workshop, "free")
            .iter()
            .all(|name| { workshop.read(&format!("tight/{name}")) == workshop.read(&format!("free/{name}")) })
    );
}

#[test]
fn a_size_needs_its_unit() {
    assert!(with_brick().fail("render brick.obj --memory 500 -o out.png").contains("such as 500M"));
}
