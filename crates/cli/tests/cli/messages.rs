//! What every command says: errors name their files, empty pictures are told of, and a terminal gets only text.

use crate::Workshop;

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
/// Escape, a bell, a new line, the one-byte start of a control sequence, and a switch to right-to-left.
const TRAP: &str = "a\u{1b}[31m\u{7}\nb\u{9b}\u{7f}\u{202e}";

#[track_caller]
fn assert_plain(workshop: &Workshop, run: &str, last: &str) {
    let output = workshop.command(run).arg(last).env("NO_COLOR", "1").output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let is_raw = |letter: char| letter != '\n' && (letter.is_control() || letter == '\u{202e}');
    assert!(said.contains("[31m") && !said.contains(is_raw) && !said.contains("\nb\\"), "{run}: {said:?}");
}

#[test]
fn control_characters_in_files_are_escaped() {
    let workshop = Workshop::new();
    let string = serde_json::json!(TRAP).to_string().replace('\u{7f}', "\\u007f");
    let line = TRAP.replace('\n', "");
    let scenes =
        [format!("{string} = 1"), format!("[[object]]\nmodel = {string}"), format!("[[object]]\nshape = {string}")];
    for scene in scenes {
        workshop.write("a.toml", scene);
        ["render -o a.png", "render --json -o a.png", "bench", "profile"]
            .iter()
            .for_each(|run| assert_plain(&workshop, run, "a.toml"));
    }
    workshop.write("a.mtl", format!("newmtl {line}\nmap_Kd {line}.png\n"));
    workshop.write("a.obj", format!("mtllib a.mtl\nusemtl {line}\n{TRIANGLE}"));
    for run in ["info", "info --json", "render --size 8 --json -o a.png"] {
        assert_plain(&workshop, run, "a.obj");
    }
    workshop.write("c.json", format!(r#"{{"camera_model": {string}, "frames": [{{"transform_matrix": []}}]}}"#));
    assert_plain(&workshop, "render a.obj -o a.png --cameras", "c.json");
}

#[test]
#[cfg(unix)]
fn control_characters_in_paths_are_escaped() {
    let workshop = Workshop::new();
    let name = format!("{TRAP}.obj");
    workshop.write(&name, format!("mtllib lost.mtl\n{TRIANGLE}"));
    for run in [
        "info",
        "info --json",
        "render --size 8 --json -o {model}.png",
        "bench --size 8 --frames 1 --threads 1",
        "bench --size 8 --frames 1 --threads 1 --csv",
        "bench --size 8 --frames 1 --threads 1 --json",
        "profile --size 8 --frames 1",
        "convert a.obj",
        "info a.obj",
        "render -o a.png --size",
        "manual",
    ] {
        assert_plain(&workshop, run, &name);
    }
    let report = workshop.command("info --json").arg(&name).output().unwrap().stdout;
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&report).unwrap()["files"][0], name);
}

#[test]
fn each_failure_in_a_batch_begins_with_its_model() {
    let workshop = Workshop::new();
    workshop.write("in/good.obj", TRIANGLE);
    workshop.write("in/spike.obj", TRIANGLE.replace("v 0 1 0", "v 0 1e30 0"));
    workshop.write("in/deep.obj", TRIANGLE.replace("v 0 1 0", "v 0 900 0"));
    workshop.write("in/painted.obj", format!("mtllib paint.mtl\nusemtl paint\n{TRIANGLE}"));
    workshop.write("in/paint.mtl", "newmtl paint\nmap_Kd lost.png\n");
    let said = workshop.fail("render in --size 900 --strict --depth out/{model}.png");
    let lines: Vec<_> = said.lines().collect();
    let models =
        ["deep", "painted", "spike"].map(|name| format!("error: {}", std::path::Path::new("in").join(name).display()));
    assert!(lines.len() == 4 && lines.iter().zip(&models).all(|(line, model)| line.starts_with(model)), "{said}");
    assert!(lines[2].contains("coordinates") && lines[2].contains("1e30") && !lines[2].contains("camera"), "{said}");
}

#[test]
fn an_empty_picture_of_a_bare_model_is_a_warning() {
    let workshop = Workshop::new();
    workshop.write("a.obj", TRIANGLE);
    for flags in [
        "--cull front",
        "--cull front --no-background",
        "--cull front --background white",
        "--azimuth 90 --orthographic",
        "--color #ff000000",
        "--shading unlit --color white --background white",
    ] {
        let output = workshop.run(&format!("render a.obj --size 200 -o a.png {flags}"));
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success() && said.starts_with("warning: a.obj: the picture shows nothing"),
            "{flags}: {said}"
        );
    }
    assert!(workshop.fail("render a.obj --size 32 --cull front --strict --depth d.npy").contains("shows nothing"));
    let said = workshop.run("render a.obj --size 32 --cull back --turntable 4 -o a.gif").stderr;
    assert!(String::from_utf8_lossy(&said).ends_with("(and 1 more)\n"));
    for flags in ["--color black", "--color black --no-background", "--background white", "--color black --fill 0.01"] {
        workshop.succeed(&format!("render a.obj --size 400 -o a.png {flags}"));
    }
}
