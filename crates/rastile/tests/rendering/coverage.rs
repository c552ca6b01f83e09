//! Which samples a triangle covers.

use proptest::prelude::*;
use rastile::{
    Camera, Samples, Shot,
    glam::{I64Vec2, UVec2, Vec2, Vec3, uvec2},
};

use crate::{at_pixel, clear_scene, pixel_shot, quarters_covered, render, seeded, white_triangles};

/// Wider than a region, and not whole tiles.
const SIZE: UVec2 = uvec2(301, 141);
const SUBPIXELS: i64 = 256;

fn samples() -> impl Strategy<Value = Samples> {
    prop_oneof![Just(Samples::One), Just(Samples::Four)]
}

/// In sub-pixels, from under a pixel across to far larger than the picture. Corners on a coarse grid put samples on edges.
fn triangle() -> impl Strategy<Value = [I64Vec2; 3]> {
    let center = (0..i64::from(SIZE.x) * SUBPIXELS, 0..i64::from(SIZE.y) * SUBPIXELS);
    let grid = prop_oneof![Just(1), Just(SUBPIXELS / 8), Just(SUBPIXELS / 2)];
    (center, 7..20u32, grid, any::<[[i32; 2]; 3]>()).prop_map(|(center, size_bits, grid, offsets)| {
        offsets.map(|offset| {
            (I64Vec2::from(center) + I64Vec2::from(offset.map(i64::from)) % (1 << size_bits)) / grid * grid
        })
    })
}

/// The top-left rule, by its definition.
fn covers([a, b, c]: [I64Vec2; 3], sample: I64Vec2) -> bool {
    let corners = if (b - a).perp_dot(c - a) > 0 { [a, b, c, a] } else { [a, c, b, a] };
    corners.windows(2).all(|ends| {
        let (along, inward) = (ends[1] - ends[0], (ends[1] - ends[0]).perp_dot(sample - ends[0]));
        let is_top_or_left = along.y < 0 || (along.y == 0 && along.x > 0);
        inward > 0 || (inward == 0 && is_top_or_left)
    })
}

fn expected_quarters(triangles: &[[I64Vec2; 3]], pixel: usize, samples: Samples) -> u32 {
    let corner = I64Vec2::new(pixel as i64 % i64::from(SIZE.x), pixel as i64 / i64::from(SIZE.x)) * SUBPIXELS;
    let eighths = if samples == Samples::One { [[4, 4]; 4] } else { [[3, 1], [7, 3], [1, 5], [5, 7]] };
    let is_covered = |eighths: &[i64; 2]| {
        triangles.iter().any(|&triangle| covers(triangle, corner + I64Vec2::from(*eighths) * SUBPIXELS / 8))
    };
    eighths.into_iter().filter(is_covered).count() as u32
}

/// A sheet of cells whose sides come from `steps`, with its inner corners shaken. Each cell gives one triangle to each
/// of two lists, so every inner edge lies between the lists.
fn two_coloured_sheet(steps: &[f32], shakes: &[[f32; 2]], place: impl Fn(Vec2) -> Vec3) -> [Vec<Vec3>; 2] {
    let lines: Vec<f32> = steps.iter().scan(0.0, |sum, step| Some(std::mem::replace(sum, *sum + step))).collect();
    let (count, length) = (lines.len(), lines[lines.len() - 1]);
    let corner = |x: usize, y: usize| {
        let room = |at: usize| if at.is_multiple_of(count - 1) { 0.0 } else { steps[at - 1].min(steps[at]) };
        let shake = Vec2::from(shakes[(y * count + x) % shakes.len()]) * room(x).min(room(y));
        place((Vec2::new(lines[x], lines[y]) + shake) / length * 2.0 - 1.0)
    };
    let cells = || (1..count).flat_map(|y| (1..count).map(move |x| (x, y)));
    [
        cells().flat_map(|(x, y)| [corner(x - 1, y - 1), corner(x, y - 1), corner(x, y)]).collect(),
        cells().flat_map(|(x, y)| [corner(x - 1, y - 1), corner(x, y), corner(x - 1, y)]).collect(),
    ]
}

/// The first pixel whose samples are not each covered by exactly one of the lists.
fn first_flaw(halves: [Vec<Vec3>; 2], shot: &Shot) -> Option<usize> {
    let whole = halves.concat();
    let [first, second] = halves;
    let [first, second, whole] = [first, second, whole].map(|corners| {
        let mut scene = clear_scene();
        scene.add(white_triangles(corners));
        render(&scene, shot).pixels().iter().map(quarters_covered).collect::<Vec<_>>()
    });
    (0..whole.len()).find(|&pixel| whole[pixel] != 4 || first[pixel] + second[pixel] != 4)
}

/// Runs of short steps between long ones, which puts every size class beside every other.
fn steps() -> impl Strategy<Value = Vec<f32>> {
    prop::collection::vec(prop_oneof![4 => 0.5..3.0f32, 2 => 3.0..30.0f32, 1 => 60.0..150.0f32], 8..40)
}

fn shakes() -> impl Strategy<Value = Vec<[f32; 2]>> {
    prop::collection::vec([-0.15..0.15f32, -0.15..0.15f32], 31)
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn triangles_cover_exactly_their_samples_in_every_tile(
        triangles in prop::collection::vec(triangle(), 1..5),
        samples in samples(),
    ) {
        let mut scene = clear_scene();
        let corners = triangles.as_flattened().iter().map(|corner| at_pixel(corner.as_vec2() / SUBPIXELS as f32, 0.0));
        scene.add(white_triangles(corners.collect()));
        for (pixel, color) in render(&scene, &pixel_shot(SIZE, samples)).pixels().iter().enumerate() {
            prop_assert_eq!(quarters_covered(color), expected_quarters(&triangles, pixel, samples), "pixel {}", pixel);
        }
    }

    #[test]
    fn shared_edges_have_no_gap_and_no_double_cover(steps in steps(), shakes in shakes(), angle in 0.0..6.3f32, samples in samples()) {
        let place = |point: Vec2| at_pixel(Vec2::from_angle(angle).rotate(point) * 170.0 + SIZE.as_vec2() / 2.0, 0.0);
        prop_assert_eq!(first_flaw(two_coloured_sheet(&steps, &shakes, place), &pixel_shot(SIZE, samples)), None);
    }

    #[test]
    fn clipped_edges_have_none_either(steps in steps(), shakes in shakes(), angle in 0.0..6.3f32, samples in samples()) {
        // The floor fills the view, and runs on behind the eye and far past the guard band.
        let place = |point: Vec2| (Vec2::from_angle(angle).rotate(point) * 30.0).extend(0.0);
        let camera = Camera { up: Vec3::Z, near: Some(0.01), ..Camera::look_at(Vec3::Z, Vec3::X * 1.5) };
        prop_assert_eq!(first_flaw(two_coloured_sheet(&steps, &shakes, place), &Shot { camera, size: SIZE, samples }), None);
    }
}

#[test]
fn the_longest_pictures_are_covered_to_their_ends() {
    for size in [uvec2(16_384, 1), uvec2(3, 16_384), uvec2(1, 1)] {
        let mut scene = clear_scene();
        scene.add(white_triangles([[-9.0, -9.0], [9e4, -9.0], [-9.0, 9e4]].map(|at| at_pixel(at.into(), 0.0)).into()));
        assert!(render(&scene, &pixel_shot(size, Samples::Four)).pixels().iter().all(|&pixel| pixel == [255; 4]));
    }
}
