//! Files that a release wrote still open whole. `tests/stored/VERSION` holds them, and they are never rewritten.

use std::path::{Path, PathBuf};

use rastile::{
    AlphaMode, Projection, Shading,
    formats::{AssetCache, SceneFile, load_cameras, load_model},
    glam::{DVec2, DVec3, UVec2, Vec3},
};

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/0.1.0").join(name)
}

#[test]
fn a_view_that_the_viewer_saved_keeps_every_key() {
    let file = SceneFile::open(stored("view.toml")).unwrap();
    let text = std::fs::read_to_string(stored("view.toml")).unwrap();
    assert!(file.to_toml().unwrap().lines().eq(text.lines().skip(1)));
    let loaded = file.load(&AssetCache::default()).unwrap();
    assert_eq!((loaded.own_objects().len(), loaded.scene.objects.len(), loaded.scene.lights.len()), (4, 5, 2));
    assert_eq!((loaded.shot.size, loaded.motion.frames), (UVec2::new(96, 64), 12));
    assert_eq!(loaded.shot.camera.projection, Projection::Perspective { fov: 35.0 });
    let cube = &loaded.scene.objects[0].model.parts[0].material;
    assert_eq!((cube.shading, cube.alpha), (Some(Shading::Phong), Some(AlphaMode::Mask(0.25))));
}

#[test]
fn a_converted_model_keeps_what_its_extras_hold() {
    let model = load_model(stored("tile.glb")).unwrap();
    assert_eq!(model.warnings, []);
    let [(glazed, Some("glazed")), (glass, Some("glass"))] = &model.materials()[..] else { panic!("{model:?}") };
    assert_eq!((glazed.diffuse, glazed.specular), (Vec3::new(2.0, 1.0, 0.5), Vec3::new(0.25, 0.5, 0.75)));
    assert_eq!((glazed.shininess, glazed.specular_map.as_ref().unwrap().texture.size()), (77.0, UVec2::splat(2)));
    assert_eq!((glass.opacity, glass.alpha, glass.emissive), (0.5, Some(AlphaMode::Mask(0.5)), Vec3::Y * 3.0));
    assert_eq!(model.model.parts.iter().map(|part| part.mesh.primitive_count()).collect::<Vec<_>>(), [2, 1]);
}

#[test]
fn both_kinds_of_file_of_cameras_give_their_cameras() {
    for name in ["cameras.json", "transforms.json"] {
        let known = load_cameras(stored(name)).unwrap();
        assert_eq!((known.cameras.len(), known.warnings.len()), (2, 0), "{name}");
        let first = known.cameras[0];
        let intrinsics = first.intrinsics(first.size.unwrap());
        assert_eq!(first.size, Some(UVec2::new(48, 32)), "{name}");
        assert_eq!((intrinsics.focal.as_vec2().x, intrinsics.center), (59.712_814, DVec2::new(24.0, 16.0)), "{name}");
        let to_eye = DVec3::new(0.0, 0.5, 0.75_f64.sqrt());
        assert!(first.world_from_camera.z_axis.truncate().abs_diff_eq(-to_eye, 1e-6), "{name}");
        assert!(first.world_from_camera.w_axis.truncate().abs_diff_eq(to_eye * 2.602_884, 1e-5), "{name}");
    }
}
