//! Models written as GLB and read back.

use std::sync::Arc;

use proptest::prelude::*;
use rastile::{
    AlphaMode, Material, Model,
    formats::{LoadedModel, encode_glb},
    glam::{Affine3A, Mat3, Vec3},
    shapes,
};

use crate::{clean, gltf::staged, gltf_materials::with_two_maps, primitives, seeded, stl};

/// The gltf crate's own checks stand in for another program's.
#[track_caller]
fn round_trip(model: &LoadedModel) -> LoadedModel {
    let bytes = encode_glb(model).unwrap();
    gltf::Gltf::from_slice(&bytes).unwrap();
    clean("a.glb", bytes)
}

#[test]
fn blinn_phong_materials_come_back_exactly() {
    let (diffuse, emissive) = (Vec3::new(2.0, 1.0, 0.5), Vec3::new(0.0, 4.0, 1.0));
    let original = Material { opacity: 0.25, emissive, alpha: Some(AlphaMode::Mask(0.3)), ..Material::glossy(diffuse) };
    let model = round_trip(&Model::new(shapes::cube(), original.clone()).into()).model;
    assert_eq!(format!("{:?}", model.parts[0].material), format!("{original:?}"));
}

#[test]
fn maps_come_back_with_their_texels_and_transforms() {
    let before = with_two_maps().load();
    let [before, after] =
        [&before, &round_trip(&before)].map(|model| model.model.parts[0].material.emissive_map.clone().unwrap());
    assert_eq!(
        (before.texture.to_rgba(), before.filter, before.wrap, before.uv_set),
        (after.texture.to_rgba(), after.filter, after.wrap, after.uv_set)
    );
    assert!(before.transform.abs_diff_eq(after.transform, 1e-5));
}

#[test]
fn lights_and_cameras_come_back() {
    let before = staged().load();
    let after = round_trip(&before);
    assert_eq!((before.cameras[0], before.lights[0].kind), (after.cameras[0], after.lights[0].kind));
    assert!((before.lights[0].intensity - after.lights[0].intensity).abs() < 1e-3);
}

#[test]
fn z_up_becomes_y_up_and_survey_coordinates_stay() {
    let turned = round_trip(&clean("a.stl", stl::binary(&[stl::UNIT])));
    assert_eq!(primitives(&turned), [[[0, 0, -1000], [0, 0, 0], [1000, 0, 0]]]);
    let far = clean("a.obj", "v 5400000.001 0 0\nv 5400001 0 0\nv 5400000 1 0\nf 1 2 3\nl 1 2\np 3");
    assert_eq!(primitives(&round_trip(&far)), primitives(&far));
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn copies_keep_their_places_and_their_one_mesh(entries in prop::array::uniform9(-4i8..4)) {
        let matrix = Mat3::from_cols_array(&entries.map(f32::from));
        prop_assume!(matrix.determinant() != 0.0);
        let mut model = Model::new(shapes::cube(), Material::default());
        model.parts.push(model.parts[0].clone());
        model.parts[1].transform = Affine3A::from_mat3_translation(matrix, Vec3::X);
        let (before, after) = (model.clone().into(), round_trip(&model.into()));
        prop_assert_eq!(primitives(&after), primitives(&before));
        prop_assert!(Arc::ptr_eq(&after.model.parts[0].mesh, &after.model.parts[1].mesh));
    }
}
