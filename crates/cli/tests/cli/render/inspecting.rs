//! Sections and debug views.

use rastile::{formats::scene_file::Keyword, studio::DebugView};

use super::{count, with_brick};
use crate::Workshop;

/// Looks down the Z axis at the middle of a cube that reaches from -1 to 1. It is too small for a legend.
const CUBE: &str = "image = { size = [64, 64], samples = 1 }\n\
                    camera = { eye = [0, 0, 5], target = [0, 0, 0], height = 4 }\n\
                    [[object]]\nshape = 'cube'\nmaterial = { diffuse = [0, 1, 0], emissive = [0, 0, 1] }\n";
const MIDDLE: (u32, u32) = (30, 32);

fn with_cube() -> Workshop {
    let workshop = Workshop::new();
    workshop.write("cube.toml", CUBE);
    workshop
}

fn is_cap([red, green, blue, _]: [u8; 4]) -> bool {
    red > green.max(blue).saturating_add(30)
}

#[test]
fn a_section_removes_its_side_and_closes_the_cut_in_every_output() {
    let workshop = with_cube();
    let covered =
        |flags: &str| count(&workshop.rendered(&format!("cube.toml --no-background {flags}")), |pixel| pixel[3] > 0);
    assert_eq!(["", "--section +X", "--section -Y:0.25", "--section +X:1"].map(covered), [1024, 512, 256, 1024]);

    let cut = workshop.rendered("cube.toml --section +Z:0.25 --depth depth.npy");
    assert_eq!(count(&cut, is_cap), 1024);
    let file = workshop.read("depth.npy");
    let depths = file.as_rchunks().1.iter().rev().take(64 * 64).map(|&bytes| f32::from_le_bytes(bytes));
    assert_eq!(depths.filter(|depth| (depth - 5.5).abs() < 1e-4).count(), 1024);
    assert!(workshop.fail("render cube.toml --section +Z:2 -o a.png").contains("a share from 0 to 1"));
}

#[test]
fn a_section_leaves_a_hole_open_and_a_sheet_uncapped() {
    let workshop = with_cube();
    // The inner box is mirrored, and so faces inwards.
    let walls = [1.0, -0.5].map(|reach: f32| {
        let corners = (0..8).map(|corner| [1, 2, 4].map(|bit| if corner & bit == 0 { -reach } else { reach }));
        let faces = "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n";
        corners.map(|[x, y, z]| format!("v {x} {y} {z}\n")).collect::<String>() + faces
    });
    workshop.write("hollow.obj", walls.concat());
    workshop.write("hollow.toml", CUBE.replace("shape = 'cube'", "model = 'hollow.obj'"));
    assert_eq!(count(&workshop.rendered("hollow.toml --section +Z"), is_cap), 1024 - 256);
    workshop.write("bent.obj", "v -1 0 1\nv 1 0 1\nv 0 1 -1\nv 0 -1 -1\nf 1 2 3\nf 2 1 4\n");
    assert_eq!(count(&workshop.rendered("bent.obj --size 64 --section +X:0.6"), is_cap), 0);
}

#[test]
fn a_sheets_bottom_is_as_well_lit_as_its_top() {
    let sheet = with_brick().rendered("brick.obj --sheet --size 64 --columns 8");
    let [top, bottom] = [3, 6].map(|cell| sheet[(sheet.width() * (2 * cell + 1) / 16, 36)][1]);
    assert!(top.abs_diff(bottom) < 16, "{top} {bottom}");
}

#[test]
fn a_materials_terms_are_shown_as_they_are() {
    let workshop = with_cube();
    let shown = |view| workshop.rendered(&format!("cube.toml --show {view}"))[MIDDLE].0;
    assert_eq!(shown("base-color"), [0, 255, 0, 255]);
    assert_eq!(shown("emission"), [0, 0, 255, 255]);
    assert!(matches!(shown("normals"), [127 | 128, 127 | 128, 255, 255]));
    workshop.write("cube.toml", CUBE.replace("emissive = [0, 0, 1]", "opacity = 0.4, metallic = 0.2, roughness = 0.8"));
    assert_eq!(["opacity", "metallic", "roughness"].map(|view| shown(view)[0]), [102, 51, 204]);
}

#[test]
fn overdraw_counts_hidden_surfaces_but_not_culled_ones() {
    let workshop = with_cube();
    let layers = |flags: &str| workshop.rendered(&format!("{flags} --show overdraw"))[MIDDLE];
    workshop.write("two.toml", format!("{CUBE}[[object]]\nshape = 'cube'\nposition = [0, 0, -3]"));
    assert_eq!(layers("two.toml --cull back"), layers("cube.toml --cull none"));
    assert_ne!(layers("cube.toml --cull back"), layers("cube.toml --cull none"));
}

#[test]
fn the_mip_level_follows_the_texels_in_a_pixel() {
    let workshop = with_cube();
    workshop.write("cube.toml", CUBE.replace("emissive = [0, 0, 1]", "diffuse_map = 'map.png'"));
    let level = |texels: u32, pixels: u32| {
        image::RgbImage::new(texels, texels).save(workshop.path("map.png")).unwrap();
        workshop.rendered(&format!("cube.toml --size {pixels} --show mip-level"))[(pixels / 2, pixels / 2)]
    };
    assert_eq!(level(96, 64), level(48, 32));
    assert_ne!(level(96, 64), level(48, 64));
}

#[test]
fn every_view_is_its_own_picture_on_any_number_of_threads() {
    let workshop = with_brick();
    let mut pictures = Vec::new();
    for (name, _) in DebugView::WORDS {
        let [one, three] = [1, 3]
            .map(|threads| workshop.rendered(&format!("brick.obj --size 640x480 --show {name} --threads {threads}")));
        assert!(one == three && !pictures.contains(&one), "{name}");
        pictures.push(one);
    }
    assert!(workshop.fail("render brick.obj --show uv --supersample 2 -o a.png").contains("debug view"));
}
