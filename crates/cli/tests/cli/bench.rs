//! `rastile bench`

use serde_json::Value;

use crate::Workshop;

const SCENE: &str = "
image = { size = [96, 64] }
motion = { frames = 3, camera_orbit = 90 }
object = [{ shape = 'cube' }]
";

fn workshop() -> Workshop {
    let workshop = Workshop::new();
    workshop.write("cube.toml", SCENE);
    workshop
}

fn report(workshop: &Workshop, arguments: &str) -> Value {
    serde_json::from_str(&workshop.succeed(&format!("bench --json {arguments}"))).unwrap()
}

fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| &item[key]).collect()
}

#[test]
fn a_scene_has_a_run_for_each_thread_count_and_its_predictions_apart() {
    let report = report(&workshop(), "cube.toml --threads 2,1 --repeats 2 --predict 64");
    assert_eq!(each(&report["runs"], "threads"), [2, 1]);
    assert_eq!(report["runs"], report["scenes"][0]["runs"]);
    let (two, one, predicted) = (&report["runs"][0], &report["runs"][1], &report["predictions"][0]);
    let number = |run: &Value, key: &str| run[key].as_f64().unwrap();
    let is_near = |found: f64, expected: f64| (found / expected - 1.0).abs() < 1e-9;
    // A busy machine gives no speed-up, and must then say why.
    let is_disturbed = [one, two].into_iter().any(|run| run["disturbed"].as_bool().unwrap());
    let speedup = (!is_disturbed).then(|| number(one, "mean_ms") / number(two, "mean_ms"));
    for (key, expected) in [("speedup", speedup), ("efficiency", speedup.map(|speedup| speedup / 2.0))] {
        assert_eq!(two[key].is_null(), is_disturbed);
        assert!(expected.is_none_or(|expected| is_near(number(two, key), expected)));
    }
    assert!(is_near(number(one, "triangles_per_second"), 12e3 / number(one, "mean_ms")));
    assert!(number(one, "median_ms") <= number(one, "p99_ms") && number(one, "peak_memory_bytes") > 0.0);
    assert_eq!([&one["frames"], &one["repeats"], &predicted["threads"]], [3, 2, 64]);
    assert_eq!([&one["predicted"], &predicted["predicted"]], [false, true]);
    assert!(report["prediction_note"].as_str().unwrap().contains("memory bandwidth"));
}

#[test]
fn beside_busy_loops_it_says_that_it_cannot_tell() {
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    let (threads, is_over) = (std::thread::available_parallelism().unwrap().get(), AtomicBool::new(false));
    let workshop = workshop();
    let outputs = std::thread::scope(|scope| {
        for _ in 0..3 * threads {
            scope.spawn(|| {
                while !is_over.load(Relaxed) {
                    std::hint::spin_loop();
                }
            });
        }
        let outputs =
            ["bench", "profile"].map(|command| workshop.run(&format!("{command} cube.toml --threads {threads}")));
        is_over.store(true, Relaxed);
        outputs
    });
    for report in outputs.map(|output| String::from_utf8(output.stdout).unwrap()) {
        assert!(report.contains("too busy to tell") && !report.contains("fewer threads"), "{report}");
    }
}

#[test]
fn the_saved_picture_is_the_last_timed_frame() {
    let workshop = workshop();
    for (length, last) in [("--repeats 1", 2), ("--frames 5", 1)] {
        workshop.succeed(&format!("bench cube.toml --threads 2 {length} --predict 8 --save last.png"));
        workshop.succeed(&format!("render cube.toml --frame {last} -o frame.png"));
        assert!(workshop.picture("last.png") == workshop.picture("frame.png"), "{length}");
    }
}

#[test]
fn the_suite_is_every_scene_in_its_folder() {
    let report = report(&Workshop::new(), "--size 32x32 --no-shadows --frames 1 --threads 1");
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/suite")).unwrap();
    let files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    let names = each(&report["scenes"], "scene");
    assert_eq!(names.len(), files.len());
    assert!(files.iter().all(|file| names.iter().any(|&name| name == file.file_stem().unwrap().to_str().unwrap())));
    assert!(each(&report["scenes"], "triangles").iter().any(|count| count.as_u64().unwrap() > 2_000_000));
}

#[test]
fn tables_and_plots_mark_predictions_and_too_many_threads() {
    let (workshop, too_many) = (workshop(), std::thread::available_parallelism().unwrap().get() + 1);
    let table =
        workshop.succeed(&format!("bench cube.toml --frames 1 --threads 1,{too_many} --predict 64 --plot p.svg"));
    assert!(table.contains("64 predicted") && table.contains(&format!("{too_many} over")), "{table}");
    let plot = String::from_utf8(workshop.read("p.svg")).unwrap();
    assert!(plot.contains("predictions") && plot.contains("logarithmic") && plot.contains(&format!("{too_many} over")));
}

#[test]
fn a_name_stays_text_in_csv_and_svg() {
    let workshop = Workshop::new();
    workshop.write("=a,b&c.toml", SCENE);
    let csv = workshop.succeed("bench =a,b&c.toml --frames 1 --threads 1,2 --csv --plot p.svg");
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    assert!(csv.starts_with("scene,threads,predicted,mean_ms,"), "{csv}");
    let names: Vec<String> = reader.records().map(|row| row.unwrap()[0].to_owned()).collect();
    assert_eq!(names, ["./=a,b&c.toml"; 2]);
    assert!(String::from_utf8(workshop.read("p.svg")).unwrap().contains("=a,b&amp;c.toml"));
}

#[test]
fn sweeps_vary_the_triangles_or_the_picture() {
    let workshop = workshop();
    let sizes = report(&workshop, "--sweep triangle-size --size 32x32 --frames 1 --plot sizes.svg");
    assert_eq!(each(&sizes["points"], "value"), [512.0, 128.0, 32.0, 8.0, 2.0, 0.5, 0.125, 0.03125]);
    assert_eq!(sizes["points"][6]["triangles"], 32 * 32 * 8);
    let resolutions = report(&workshop, "cube.toml --sweep resolution --frames 1");
    assert_eq!(each(&resolutions["points"], "width"), [192, 96, 48, 24, 12, 6]);
    assert!(resolutions["points"][0]["cpu_ms"]["shading"].as_f64().unwrap() > 0.0);
    assert!(workshop.read("sizes.svg").starts_with(b"<svg"));
}

#[test]
fn mistakes_are_named() {
    let workshop = workshop();
    for (arguments, cause) in [
        ("tiny", "tiny-triangles"),
        ("cube.toml gone.toml", "gone.toml"),
        ("cube.toml --threads 0", "--threads"),
        ("cube.toml cube.toml --save a.png", "one scene"),
        ("cube.toml --plot cube.toml", ".svg"),
        ("cube.toml --plot nowhere/p.svg", "folder"),
        ("cube.toml --sweep triangle-size", "takes no scene"),
    ] {
        let message = workshop.fail(&format!("bench {arguments}"));
        assert!(message.contains(cause), "{arguments}: {message}");
    }
}
