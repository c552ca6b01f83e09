//! Folders, resuming and shards.

use std::process::Command;

use serde_json::Value;

use super::{BRICK, names, tree, with_brick};
use crate::Workshop;

const TRIANGLE_STL: &str =
    "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n";

/// A workshop whose folder `in` holds seven models that all look different.
fn with_folder() -> Workshop {
    let workshop = with_brick();
    for number in 0..7 {
        workshop.write(
            &format!("in/{}/{number}.obj", number % 2),
            BRICK.replace("v 3 3 7", &format!("v 3 {} 7", 4 + number)),
        );
    }
    workshop
}

fn statuses(lines: &str) -> Vec<String> {
    lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["status"].as_str().unwrap().into()).collect()
}

#[test]
fn models_of_one_name_never_share_a_picture() {
    let workshop = Workshop::new();
    for name in
        ["a/part.obj", "a/deep/part.obj", "a/cup.obj", "b/cup.obj", "a/v1.2.obj", "a/.hidden.obj", "a/notes.txt"]
    {
        workshop.write(name, BRICK);
    }
    workshop.write("a/part.stl", TRIANGLE_STL);
    workshop.succeed("render a b a/part.obj --size 16 -o out/{model}.png");
    let expected = ["a/cup.png", "b/cup.png", "deep/part.png", "part.obj.png", "part.stl.png", "v1.2.png"];
    assert_eq!(names(&workshop, "out"), expected);
    assert!(workshop.fail("render a -o one.png").contains("{model}"));
}

#[test]
fn a_thumbnail_is_the_picture_that_its_model_gets_alone() {
    let workshop = with_folder();
    workshop.succeed("render in --size 40 --threads 3 -o out/{model}.png");
    workshop.succeed("render in/1/5.obj --size 40 -o alone.png");
    assert!(workshop.read("out/1/5.png") == workshop.read("alone.png"));
}

#[test]
fn a_bad_model_is_named_and_the_rest_are_drawn() {
    let workshop = with_folder();
    workshop.write("in/0/3.obj", "not a model");
    let output = workshop.run("render in absent.obj --size 16 --json -o out/{model}.png");
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1));
    assert!(["3.obj", "absent.obj", "2 of 9 models failed"].iter().all(|part| message.contains(part)), "{message}");
    assert_eq!(names(&workshop, "out").len(), 7);
    let expected = ["done", "done", "failed", "done", "done", "done", "done", "done", "failed"];
    assert_eq!(statuses(&String::from_utf8_lossy(&output.stdout)), expected);
}

#[test]
fn models_of_other_formats_are_counted_by_their_ending() {
    let workshop = with_folder();
    ["in/a.usd", "in/1/b.USD", "in/c.blend", "in/notes.txt", "only/d.step"]
        .iter()
        .for_each(|name| workshop.write(name, "x"));
    let output = workshop.run("render in --size 8 --strict -o out/{model}.png");
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.ends_with("not read: 1 .blend, 2 .usd\n"), "{said}");
    assert!(workshop.fail("render only -o out/{model}.png").contains("1 .step"));
}

#[test]
fn a_run_resumes_where_files_are_missing() {
    let workshop = with_folder();
    let run = "render in --size 16 --views 2 -o out/{model}/{frame}.png --ids out/{model}/{frame}.npy \
               --save-cameras out/{model}/cameras.json";
    workshop.succeed(run);
    workshop.write("out/0/0/1.png", "kept");
    let whole = tree(&workshop, "out");
    for lost in ["out/0/0/1.npy", "out/0/4/cameras.json", "out/1/5/0.png"] {
        std::fs::remove_file(workshop.path(lost)).unwrap();
    }
    let lines = workshop.succeed(&format!("{run} --skip-existing --json"));
    assert_eq!(statuses(&lines), ["done", "skipped", "done", "skipped", "skipped", "skipped", "done"]);
    assert!(tree(&workshop, "out") == whole);
}

#[test]
fn a_killed_run_leaves_only_whole_pictures() {
    let workshop = with_brick();
    let mut child =
        workshop.command("render brick.obj --size 300 --turntable 100000 -o out/{frame}.png").spawn().unwrap();
    while !workshop.path("out/3.png").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let pictures: Vec<_> = names(&workshop, "out").into_iter().filter(|name| name.ends_with(".png")).collect();
    assert!(
        !pictures.is_empty() && pictures.iter().all(|name| workshop.picture(&format!("out/{name}")).width() == 300)
    );
}

#[test]
fn the_shards_together_write_what_one_run_does_and_nothing_twice() {
    for run in [
        "in -o OUT/{model}.png",
        "brick.obj --views 8 -o OUT/{frame}.png --depth OUT/{frame}.npy --save-transforms OUT/transforms.json",
        "brick.obj --turntable 3 -o OUT/spin.gif",
    ] {
        let workshop = with_folder();
        workshop.succeed(&format!("render --size 24 {}", run.replace("OUT", "whole")));
        let mut written = 0;
        for shard in 1..=3 {
            let lines =
                workshop.succeed(&format!("render --size 24 {} --json --shard {shard}/3", run.replace("OUT", "parts")));
            let outputs = |line| serde_json::from_str::<Value>(line).unwrap()["outputs"].as_array().unwrap().len();
            written += lines.lines().map(outputs).sum::<usize>();
        }
        assert!(tree(&workshop, "parts") == tree(&workshop, "whole"), "{run}");
        assert_eq!(written, names(&workshop, "whole").len(), "{run}");
    }
    assert!(Workshop::new().fail("render --shard 0/3 -o a.png").contains("from 1"));
}

#[test]
#[ignore = "needs GNU parallel"]
fn gnu_parallel_runs_the_shards() {
    let workshop = with_folder();
    workshop.succeed("render in --size 24 -o whole/{model}.png");
    let arguments = "render in --size 24 -o parts/{model}.png --threads 1 --shard {}/3 ::: 1 2 3".split(' ');
    let mut parallel = Command::new("parallel");
    parallel.args(["--quote", env!("CARGO_BIN_EXE_rastile")]).args(arguments).current_dir(workshop.path(""));
    assert!(parallel.status().unwrap().success());
    assert!(tree(&workshop, "parts") == tree(&workshop, "whole"));
}

#[test]
fn a_sheet_of_many_models_has_no_frame_in_its_name() {
    let message = with_folder().fail("render in --sheet --turntable 4 --frame 1 -o all{frame}.png");
    assert!(message.contains("{frame} means nothing"), "{message}");
}

#[test]
#[cfg(target_os = "linux")]
fn names_need_not_be_unicode() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    let workshop = with_folder();
    for name in [b"in/\xfe\".obj", b"in/\xff\".obj"] {
        std::fs::write(workshop.path(OsStr::from_bytes(name)), BRICK).unwrap();
    }
    let mut command = workshop.command("render in --size 8 --json -o");
    let output = command.arg(OsStr::from_bytes(b"\xfd/{model}.png")).output().unwrap();
    assert_eq!(statuses(&String::from_utf8(output.stdout).unwrap()), ["done"; 9]);
    assert!(
        [b"\xfd/\xfe\".png", b"\xfd/\xff\".png"].iter().all(|name| workshop.path(OsStr::from_bytes(*name)).is_file())
    );
}
