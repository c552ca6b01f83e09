//! Environments, exposure and linear light.

use super::{drawn, with_brick};

/// A Radiance file of two texels, whose left half is red and whose right half is blue, each of radiance 1.
const TWO_HALVES: &[u8] = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x80\0\0\x81\0\0\x80\x81";

#[test]
fn an_environment_shows_behind_the_model_and_turns() {
    let workshop = with_brick();
    workshop.write("sky.hdr", TWO_HALVES);
    let corner = |flags: &str| {
        let flags = format!("--size 32 --azimuth 0 --elevation 0 --environment sky.hdr --show-environment {flags}");
        drawn(&workshop, &format!("brick.obj {flags}"))[(0, 0)].0
    };
    let (ahead, behind) = (corner(""), corner("--environment-rotation 180"));
    assert!(ahead[0] > 200 && ahead[2] < 120 && behind[2] > 200 && behind[0] < 120, "{ahead:?} {behind:?}");
    assert!(workshop.fail("render brick.obj --environment brick.obj -o a.png").contains("Radiance"));
}

#[test]
fn linear_light_is_exposed_but_not_held_to_white() {
    let workshop = with_brick();
    workshop.write("a.toml", "[image]\nsize = [8, 4]\n[environment]\ncolor = [1, 2, 3]\nbackground = true\n");
    workshop.succeed("render a.toml --exposure 2 -o a.npy");
    let bytes = workshop.read("a.npy");
    let last = bytes[bytes.len() - 16..].as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
    assert!(last.zip([2.0, 4.0, 6.0, 1.0]).all(|(found, expected)| (found - expected).abs() < 1e-3));

    // The picture serves as an environment in its turn.
    workshop.succeed("render a.toml --exposure 0.1 -o a.exr");
    let again = drawn(&workshop, "a.toml --environment a.exr --tone-mapping none");
    assert!(again[(0, 0)].0.iter().zip([89, 124, 149, 255]).all(|(level, expected)| level.abs_diff(expected) <= 1));
    assert!(workshop.fail("render a.toml --environment a.exr -o a.exr").contains("a.exr"));
    assert!(workshop.fail("render a.toml --supersample 2 -o b.exr").contains("supersampled"));
}
