//! `rastile render`. This file holds what the tests share, and those of one plain picture.

mod animation;
mod batches;
mod data_sets;
mod flags;
mod inspecting;
mod labels;
mod light;
mod looks;
#[cfg(target_os = "linux")]
mod memory;
mod overwriting;
mod presets;
mod sequences;
mod training;

use std::collections::BTreeMap;

use image::{Rgba, RgbaImage};
use rastile::SimdLevel;

use crate::Workshop;

/// The box from (1, 2, 3) to (3, 3, 7), as quads.
const BRICK: &str = "v 1 2 3\nv 3 2 3\nv 3 3 3\nv 1 3 3\nv 1 2 7\nv 3 2 7\nv 3 3 7\nv 1 3 7\n\
                     f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 3 4 8 7\nf 2 3 7 6\nf 1 5 8 4\n";

/// A workshop that holds `brick.obj`.
fn with_brick() -> Workshop {
    let workshop = Workshop::new();
    workshop.write("brick.obj", BRICK);
    workshop
}

/// The picture that `rastile render` draws with these arguments.
#[track_caller]
fn drawn(workshop: &Workshop, arguments: &str) -> RgbaImage {
    workshop.succeed(&format!("render {arguments} -o drawn.png"));
    workshop.picture("drawn.png")
}

fn count(picture: &RgbaImage, is_counted: impl Fn([u8; 4]) -> bool) -> usize {
    picture.pixels().filter(|&&Rgba(pixel)| is_counted(pixel)).count()
}

/// The mean difference between two pictures, in levels.
fn difference(one: &RgbaImage, other: &RgbaImage) -> f64 {
    assert_eq!(one.dimensions(), other.dimensions());
    one.iter().zip(other.iter()).map(|(one, &other)| f64::from(one.abs_diff(other))).sum::<f64>() / one.len() as f64
}

/// The numbers of a `.npy` file.
fn array<T: bytemuck::Pod>(workshop: &Workshop, name: &str) -> Vec<T> {
    let file = workshop.read(name);
    bytemuck::pod_collect_to_vec(&file[10 + usize::from(u16::from_le_bytes([file[8], file[9]]))..])
}

/// Every file under a folder, by its path from there.
fn tree(workshop: &Workshop, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let root = workshop.path(folder);
    let paths = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let name = |path: &std::path::Path| path.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/");
    paths.filter(|path| path.is_file()).map(|path| (name(&path), std::fs::read(&path).unwrap())).collect()
}

fn names(workshop: &Workshop, folder: &str) -> Vec<String> {
    tree(workshop, folder).into_keys().collect()
}

#[test]
fn the_file_is_the_same_on_every_thread_count_and_simd_level() {
    let workshop = Workshop::new();
    workshop.succeed("render --size 333x211 --threads 1 -o first.png");
    assert_eq!(workshop.picture("first.png").dimensions(), (333, 211));
    for (level, threads) in SimdLevel::available().into_iter().zip([2, 3, 7, 16, 5]) {
        workshop.succeed(&format!("render --size 333x211 --threads {threads} --simd {level} -o other.png"));
        assert!(workshop.read("first.png") == workshop.read("other.png"), "{level} on {threads} threads");
    }
}

#[test]
fn bad_input_is_named_and_leaves_the_old_picture() {
    let workshop = Workshop::new();
    workshop.write("old.png", "kept");
    workshop.write("scene.toml", "[image]\nsize = [8, 8]\nsampels = 4\n");
    let message = workshop.fail("render scene.toml -o old.png");
    assert!(message.contains("scene.toml:3") && message.contains("sampels"), "{message}");
    assert!(workshop.fail("render absent.obj -o old.png").contains("absent.obj"));
    assert!(workshop.fail("render --simd mmx -o old.png").contains("mmx"));
    assert!(workshop.fail("render --threads 0 -o old.png").contains("threads"));
    assert_eq!(workshop.read("old.png"), b"kept");
}

#[test]
fn the_format_follows_the_name_and_a_dash_is_standard_output() {
    let workshop = with_brick();
    for (name, start) in [("a.png", &b"\x89PNG"[..]), ("a.JPG", b"\xff\xd8"), ("new/folder/a.bmp", b"BM")] {
        workshop.succeed(&format!("render brick.obj --size 40x30 -o {name}"));
        assert!(workshop.read(name).starts_with(start), "{name}");
        assert_eq!(workshop.picture(name).dimensions(), (40, 30));
    }
    assert!(workshop.run("render brick.obj --size 40x30 -o -").stdout == workshop.read("a.png"));
    assert!(workshop.run("render brick.obj --size 40x30 --format jpeg -o -").stdout == workshop.read("a.JPG"));
    assert!(workshop.fail("render brick.obj -o a.tiff").contains("a.tiff"));
}

#[test]
fn a_warning_is_an_error_only_when_strict() {
    let workshop = Workshop::new();
    workshop.write("lost.obj", format!("mtllib lost.mtl\n{BRICK}"));
    assert!(workshop.fail("render lost.obj --size 8 --strict -o a.png").contains("lost.mtl"));
    assert!(!workshop.path("a.png").exists());
    let output = workshop.run("render lost.obj --size 8 -o a.png");
    assert!(output.status.success() && output.stderr.starts_with(b"warning: "), "{output:?}");
}

#[test]
fn completions_and_man_pages_know_every_flag() {
    let workshop = Workshop::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(workshop.succeed(&format!("completions {shell}")).contains("turntable"), "{shell}");
    }
    assert!(workshop.succeed("manual").contains("rastile\\-render"));
    assert!(workshop.succeed("manual render").contains("turntable"));
    assert!(workshop.fail("manual paint").contains("paint"));
    workshop.succeed("manual -o man");
    assert!(["rastile.1", "rastile-render.1"].iter().all(|page| workshop.path("man").join(page).is_file()));
}
