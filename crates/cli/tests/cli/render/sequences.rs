//! Turntables, a scene's motion, animations and contact sheets.

use std::{io::Cursor, process::Stdio};

use image::{AnimationDecoder, GenericImageView, RgbaImage, codecs::png::PngDecoder};

use super::{BRICK, count, difference, drawn, names, tree, with_brick};

const TURNTABLE: &str = "render brick.obj --size 48x32 --turntable 5";

#[test]
fn a_turntable_numbers_its_frames_and_keeps_the_model_in_view() {
    let workshop = with_brick();
    workshop.succeed("render brick.obj --size 64 --no-background --no-ground --turntable 11 -o f/{frame:3}.png");
    assert_eq!(names(&workshop, "f"), (0..11).map(|frame| format!("{frame:03}.png")).collect::<Vec<_>>());
    for name in names(&workshop, "f") {
        let picture = workshop.picture(&format!("f/{name}"));
        let inside = picture.view(2, 2, 60, 60).to_image();
        let is_seen = |[.., alpha]: [u8; 4]| alpha > 0;
        assert!(count(&inside, is_seen) > 300 && count(&inside, is_seen) == count(&picture, is_seen), "{name}");
    }
    let one = drawn(&workshop, "brick.obj --size 64 --no-background --no-ground --turntable 11 --frame 7");
    assert!(one == workshop.picture("f/007.png") && one != workshop.picture("f/006.png"));
    assert!(workshop.fail("render brick.obj --turntable 11 --frame 11 -o a.png").contains("the last is 10"));
}

#[test]
fn the_built_in_lights_follow_a_turntable_unless_they_are_fixed() {
    let workshop = with_brick();
    // The brick is the same from behind, so only the lights can tell the two halves of a turn apart.
    let change = |flags: &str| {
        let [front, back] =
            [0, 1].map(|frame| drawn(&workshop, &format!("brick.obj --size 64 --turntable 2 --frame {frame} {flags}")));
        difference(&front, &back)
    };
    assert!(change("") < 0.3 && change("--lights fixed") > 1.5);
}

#[test]
fn a_name_with_a_frame_draws_the_scenes_own_motion() {
    let workshop = with_brick();
    workshop.write("spin.toml", "[[object]]\nmodel = 'brick.obj'\n[motion]\nframes = 3\nlight_orbit = 360\n");
    workshop.succeed("render spin.toml --size 32 -o f/{frame}.png");
    assert_eq!(names(&workshop, "f"), ["0.png", "1.png", "2.png"]);
    assert!(drawn(&workshop, "spin.toml --size 32 --frame 2") == workshop.picture("f/2.png"));
    assert!(workshop.picture("f/1.png") != workshop.picture("f/2.png"));
}

#[test]
fn streams_and_animations_hold_the_frames_in_order() {
    let workshop = with_brick();
    workshop.succeed(&format!("{TURNTABLE} -o f/{{frame}}.png"));
    let stills: Vec<RgbaImage> = (0..5).map(|frame| workshop.picture(&format!("f/{frame}.png"))).collect();
    let stream = workshop.run(&format!("{TURNTABLE} --threads 4 -o -")).stdout;
    assert!(stream == tree(&workshop, "f").into_values().flatten().collect::<Vec<u8>>());

    workshop.succeed(&format!("{TURNTABLE} --fps 10 -o spin.png"));
    let frames = PngDecoder::new(Cursor::new(workshop.read("spin.png"))).unwrap().apng().unwrap().into_frames();
    let frames = frames.collect_frames().unwrap();
    assert!(frames.iter().map(|frame| frame.buffer()).eq(&stills));
    assert_eq!(std::time::Duration::from(frames[0].delay()).as_millis(), 100);

    workshop.succeed(&format!("{TURNTABLE} --fps 10 -o spin.gif"));
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames = options.read_info(Cursor::new(workshop.read("spin.gif"))).unwrap().into_iter();
    let frames: Vec<_> = frames.map(Result::unwrap).collect();
    assert_eq!(frames.len(), stills.len());
    for (frame, still) in frames.iter().zip(&stills) {
        let picture = RgbaImage::from_raw(48, 32, frame.buffer.to_vec()).unwrap();
        assert!(frame.delay == 10 && picture.get_pixel(0, 0) == still.get_pixel(0, 0));
        assert!(difference(&picture, still) < 1.0);
    }
}

#[test]
fn a_clear_gif_has_no_ground() {
    let workshop = with_brick();
    workshop.succeed(&format!("{TURNTABLE} --no-background -o default.gif"));
    workshop.succeed(&format!("{TURNTABLE} --no-background --no-ground -o bare.gif"));
    assert!(workshop.read("default.gif") == workshop.read("bare.gif"));
}

#[test]
fn a_closed_pipe_ends_the_run() {
    let workshop = with_brick();
    (0..40).for_each(|number| workshop.write(&format!("in/{number}.obj"), BRICK));
    let mut command = workshop.command("render in --size 200 --turntable 100 -o -");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.code() == Some(1) && output.stderr.starts_with(b"error: cannot write"), "{output:?}");
}

#[test]
fn a_sheet_shows_one_model_from_six_sides() {
    let workshop = with_brick();
    let sheet = drawn(&workshop, "brick.obj --sheet --size 64x40");
    assert_eq!(sheet.dimensions(), (4 * 68 + 4, 2 * 60 + 4));
    assert!(sheet.view(4, 4, 64, 40).to_image() == drawn(&workshop, "brick.obj --size 64x40"));
    let right = drawn(&workshop, "brick.obj --size 64x40 --azimuth 90 --elevation 0");
    assert!(sheet.view(4 + 2 * 68, 4, 64, 40).to_image() == right);
    // The lights go under the model on a sheet alone.
    let unlit = |flags: &str| drawn(&workshop, &format!("brick.obj --size 64x40 --shading unlit {flags}"));
    assert!(unlit("--sheet").view(4 + 2 * 68, 64, 64, 40).to_image() == unlit("--azimuth 0 --elevation -90"));
    assert_eq!(drawn(&workshop, "brick.obj --sheet --size 20 --turntable 4 --columns 4").dimensions(), (100, 44));
}

#[test]
fn a_sheet_shows_a_folders_models_with_their_names() {
    let workshop = with_brick();
    ["in/a.obj", "in/b.obj"].iter().for_each(|name| workshop.write(name, BRICK));
    workshop.write("in/bad.obj", "");
    assert!(workshop.fail("render in --sheet --size 64 -o all.png").contains("bad.obj"));
    let sheet = workshop.picture("all.png");
    let [first, second] =
        [4, 72].map(|x| [sheet.view(x, 4, 64, 64), sheet.view(x, 68, 64, 16)].map(|part| part.to_image()));
    assert!(first[0] == drawn(&workshop, "brick.obj --size 64") && first[0] == second[0]);
    assert!(first[1] != second[1], "the captions differ");
    assert!(workshop.fail("render in --sheet --size 9000 -o all.png").contains("16384"));
}

#[test]
fn names_that_cannot_hold_a_sequence_are_refused() {
    let workshop = with_brick();
    for (outputs, cause) in [
        ("-o out/a.jpg", "{frame}"),
        ("-o out/{frame}.png --depth out/d.npy", "{frame}"),
        ("-o out/{frame}.gif", "all the frames"),
        ("-o out/{frme}.png", "{frme}"),
        ("-o out/{frame}.png --normals out/../out/{frame}.png", "two outputs"),
    ] {
        assert!(workshop.fail(&format!("{TURNTABLE} {outputs}")).contains(cause), "{outputs}");
    }
    assert!(!workshop.path("out").exists());
}
