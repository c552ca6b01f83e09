//! `info`, and how `render` reports a model's problems.

use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::Workshop;

pub(crate) const WEDGE: &str = "mtllib wedge.mtl\nv 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nv 2 0 -1\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n\
                     usemtl tiles\nf 1/1 2/2 3/3 4/4\nusemtl glass\nf 2 5 3\n";
pub(crate) const MATERIALS: &str =
    "newmtl tiles\nKs 0.5 0.4 0.3\nNs 20\nmap_Kd -s 2 3 -o 0.25 0.5 tiles.png\nnewmtl glass\nKd 0 0 1\nd 0.5\n";
pub(crate) fn workshop_with_wedge() -> Workshop {
    let workshop = Workshop::new();
    workshop.write("wedge.obj", WEDGE);
    workshop.write("wedge.mtl", MATERIALS);
    RgbaImage::from_fn(8, 4, |x, y| Rgba([30 * x as u8, 60 * y as u8, 90, 255]))
        .save(workshop.path("tiles.png"))
        .unwrap();
    workshop
}

#[test]
fn info_lists_counts_bounds_materials_and_textures() {
    let workshop = workshop_with_wedge();
    let report = workshop.succeed("info wedge.obj");
    for line in ["triangles  3", "bounds     0 0 -1 to 2 1 0", "glass: diffuse 0 0 1, opacity 0.5", "tiles.png: 8x4"] {
        assert!(report.contains(line), "{line} is not in {report}");
    }
    let record: Value = serde_json::from_str(&workshop.succeed("info wedge.obj --json")).unwrap();
    assert_eq!(record["bounds"]["max"], json!([2.0, 1.0, 0.0]));
    assert_eq!(record["materials"][0]["maps"], json!(["diffuse"]));
    assert_eq!(record["warnings"], json!([]));
}

#[test]
fn each_kind_of_problem_is_one_warning_and_strict_makes_it_an_error() {
    let workshop = workshop_with_wedge();
    workshop.write("wedge.mtl", "newmtl tiles\nmap_Kd gone.png\nnewmtl glass\nmap_Kd lost.png\n");
    let output = workshop.run("render wedge.obj --size 32x32 -o out.png");
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.starts_with("warning:") && said.lines().count() == 1, "{said}");
    assert!(workshop.fail("render wedge.obj --strict -o strict.png").contains("gone.png"));
    assert!(workshop.fail("info wedge.obj --strict").contains("gone.png"));
    let report = String::from_utf8(workshop.run("info wedge.obj").stdout).unwrap();
    assert!(report.contains("gone.png") && report.contains("lost.png"), "{report}");
}

#[test]
fn a_closed_standard_error_changes_no_status() {
    let workshop = workshop_with_wedge();
    std::fs::remove_file(workshop.path("tiles.png")).unwrap();
    for (run, status) in [
        ("info wedge.obj", 0),
        ("convert wedge.obj out.glb", 0),
        ("bench wedge.obj --size 8 --frames 1 --threads 1", 0),
        ("info absent.obj", 1),
    ] {
        let (_, unread) = std::io::pipe().unwrap();
        assert_eq!(workshop.command(run).stderr(unread).output().unwrap().status.code(), Some(status), "{run}");
    }
}

#[test]
fn every_command_reads_another_folder_only_if_it_is_allowed() {
    let workshop = workshop_with_wedge();
    workshop.write("download/wedge.obj", WEDGE);
    workshop.write("download/wedge.mtl", MATERIALS.replace("tiles.png", "../private/tiles.png"));
    workshop.write("private/tiles.png", workshop.read("tiles.png"));
    for command in ["render {} --size 16 -o out.png", "convert {} out.glb", "info {}"] {
        let command = command.replace("{}", "download/wedge.obj --strict");
        assert!(workshop.fail(&command).contains("--allow-folder"));
        assert!(workshop.fail(&format!("{command} --allow-folder typo")).contains("no such folder"));
        workshop.succeed(&format!("{command} --allow-folder private"));
    }
}

#[test]
fn a_dash_reads_standard_input_and_no_file_comes_with_it() {
    let workshop = workshop_with_wedge();
    let piped = |arguments: &str| {
        let input = std::fs::File::open(workshop.path("wedge.obj")).unwrap();
        workshop.command(arguments).stdin(input).output().unwrap()
    };
    assert!(String::from_utf8_lossy(&piped("info -").stderr).contains("--allow-folder"));
    for command in ["render - --size 32 -o piped.png", "convert - piped.glb"] {
        let output = piped(&format!("{command} --strict --allow-folder ."));
        assert!(output.status.success(), "{output:?}");
    }
    workshop.succeed("render wedge.obj --size 32 -o named.png");
    assert!(workshop.read("piped.png") == workshop.read("named.png"));
    assert!(workshop.fail("info -").contains("the model is empty"));
}

/// File managers give an input with any name, an output that ends in `.png`, and a size.
#[test]
fn the_thumbnailer_draws_a_clear_square_of_the_size_that_is_asked() {
    let workshop = workshop_with_wedge();
    workshop.write("sandboxed", WEDGE);
    let entry = include_str!("../../../../assets/rastile.thumbnailer");
    let command = entry.lines().find_map(|line| line.strip_prefix("Exec=rastile ")).unwrap();
    workshop.succeed(&command.replace("%i", "sandboxed").replace("%o", "out.png").replace("%s", "48"));
    let picture = workshop.picture("out.png");
    assert_eq!((picture.dimensions(), picture[(0, 0)][3], picture[(24, 24)][3]), ((48, 48), 0, 255));
}
