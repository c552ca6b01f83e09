//! Overrides, sequences, supersampling, sheets and animations, in memory.

use rastile::{
    Image, Renderer, Shading, Shot,
    formats::{AssetCache, GifFrame, LoadedScene, SceneFile, encode_apng, encode_gif},
    glam::{UVec2, Vec3, uvec2},
    studio::{CameraOverrides, ContactSheet, Error, Frames, LightMotion, Overrides, Sequence, Views},
};

const BRICK: &str = "image.size = [48, 32]\n[[object]]\nshape = 'cube'\nscale = [1, 0.5, 2]\nposition = [4, 0, 0]\n";

fn load(text: &str, overrides: Overrides) -> LoadedScene {
    SceneFile::parse(text, "").unwrap().with(&overrides).load(&AssetCache::default()).unwrap()
}

fn frames(sequence: Sequence, lights: Option<LightMotion>) -> Frames {
    Frames::new(load(BRICK, Overrides::default()), &sequence, lights).unwrap()
}

#[test]
fn overrides_win_over_the_file_and_its_materials() {
    let text = format!("camera = {{ eye = [4, 0, 5], target = [4, 0, 0] }}\n{BRICK}material.shading = 'phong'");
    let camera = CameraOverrides { azimuth: Some(90.0), ..CameraOverrides::default() };
    let loaded = load(&text, Overrides { shading: Some(Shading::Flat), camera, ..Overrides::default() });
    assert_eq!(loaded.scene.objects[0].model.parts[0].material.shading, Some(Shading::Flat));
    assert!(loaded.shot.camera.eye.abs_diff_eq(Vec3::new(9.0, 0.0, 0.0), 1e-5));

    let too_wide = Overrides { line_width: Some(1e6), ..Overrides::default() };
    let error = SceneFile::demo().with(&too_wide).load(&AssetCache::default()).unwrap_err();
    assert!(error.to_string().contains("line_width"), "{error}");
}

#[test]
fn normalizing_takes_the_camera_and_the_lights_along() {
    let view = "camera = { eye = [4, 0, 8], near = 2 }\nlight = [{ type = 'point', position = [4, 4, 0] }]";
    let loaded = load(&format!("{view}\n{BRICK}"), Overrides { normalize: true, ..Overrides::default() });
    assert_eq!((loaded.bounds.max, loaded.normalization.unwrap().scale), (Vec3::new(0.25, 0.125, 0.5), 0.25));
    assert_eq!((loaded.shot.camera.eye, loaded.shot.camera.near), (Vec3::Z * 2.0, Some(0.5)));
    assert_eq!(loaded.scene.lights[0].source().unwrap().0, Vec3::Y);
}

#[test]
fn every_frame_of_every_sequence_keeps_the_scene_in_view() {
    for (sequence, count) in [(Sequence::Turntable(7), 7), (Sequence::Views(Views::new(20)), 20), (Sequence::Sides, 8)]
    {
        let frames = frames(sequence, None);
        assert_eq!((frames.iter().len(), frames.shot(count as u32)), (count, frames.shot(0)));
        for (scene, shot) in frames.iter() {
            let view = shot.camera.view(shot.size, scene.bounds()).unwrap();
            for pixel in scene.bounds().corners().map(|corner| view.pixel_of(corner).unwrap()) {
                assert!(pixel.min_element() > 0.0 && pixel.cmplt(shot.size.as_vec2()).all(), "{pixel} in {shot:?}");
            }
        }
    }
}

#[test]
fn the_built_in_lights_follow_a_turntable_and_stay_for_views() {
    let lights_move = |sequence, lights| {
        let frames = frames(sequence, lights);
        frames.scene(0).lights != frames.scene(1).lights
    };
    assert!(lights_move(Sequence::Turntable(4), None) && !lights_move(Sequence::Views(Views::new(4)), None));
    assert!(!lights_move(Sequence::Turntable(4), Some(LightMotion::Fixed)));
    assert!(lights_move(Sequence::Views(Views::new(4)), Some(LightMotion::Follow)));
}

#[test]
fn an_empty_or_endless_sequence_is_refused() {
    for count in [0, u32::MAX] {
        let frames = Frames::new(load(BRICK, Overrides::default()), &Sequence::Turntable(count), None);
        assert!(matches!(frames, Err(Error::FrameCount(_))), "{count}");
    }
}

#[test]
fn supersampling_averages_light_and_checks_its_factor() {
    let half_covered = "image = { size = [1, 1], samples = 1, background = [0, 0, 0] }\n\
                        camera = { eye = [0, 0, 5], target = [0, 0, 0], height = 2 }\n\
                        [[object]]\nshape = 'cube'\nposition = [1, 0, 0]\n\
                        material = { shading = 'unlit', diffuse = [1, 1, 1] }";
    let LoadedScene { scene, shot, .. } = load(half_covered, Overrides::default());
    let draw = |shot: &Shot, factor| Renderer::new().render_supersampled(&scene, shot, factor);
    assert_eq!(draw(&shot, 4).unwrap().into_pixels(), [[188, 188, 188, 255]]);
    assert!(matches!(draw(&shot, 0), Err(rastile::Error::Supersampling(0))));
    assert!(matches!(draw(&Shot { size: UVec2::MAX, ..shot }, 2), Err(rastile::Error::Size(..))));
}

#[test]
fn a_sheet_takes_only_pictures_that_fit() {
    let mut sheet = ContactSheet::new(2, None, uvec2(16, 8)).unwrap();
    assert!(sheet.add(Some(&Image::new(uvec2(8, 16))), "turned").is_err());
    sheet.add(None, "a long caption").and(sheet.add(Some(&Image::new(uvec2(16, 8))), "")).unwrap();
    assert!(sheet.add(None, "third").is_err());
    let image = sheet.into_image();
    assert_eq!((image.size(), image.pixel(24, 4), image.pixel(4, 4)[3]), (uvec2(44, 32), [0; 4], 255));
    assert!(matches!(ContactSheet::new(usize::MAX, None, UVec2::ONE), Err(Error::SheetSize(_))));
}

#[test]
fn an_animation_needs_frames_of_one_size() {
    let frame = |width: u32| (uvec2(width, 1), vec![[9, 9, 9, 255]; width as usize]);
    let gif = |widths: &[u32], fps| {
        encode_gif(widths.iter().map(|&width| GifFrame::new(&frame(width).1, frame(width).0).unwrap()), fps)
    };
    let apng = |widths: &[u32], fps| encode_apng(widths.iter().copied().map(frame), 2, fps);
    assert!(gif(&[2, 2], 25).unwrap().starts_with(b"GIF89a") && apng(&[2, 2], 25).unwrap().starts_with(b"\x89PNG"));
    for (widths, fps) in [(&[2, 3][..], 25), (&[], 25), (&[2, 2], 0)] {
        assert!(gif(widths, fps).is_err() && apng(widths, fps).is_err(), "{widths:?} at {fps}");
    }
    assert!(apng(&[2], 25).is_err() && GifFrame::new(&[], UVec2::ONE).is_err());
}
