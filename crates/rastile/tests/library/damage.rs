//! A damaged file is drawn or refused, and never panics.

use proptest::{prelude::*, sample::Index};
use rastile::formats::{AssetCache, ModelInfo, SceneFile, encode_glb, load_model};
use serde_json::{Value, json};

use crate::{
    Folder, archives, collada, compression, fbx, gltf, gltf_materials, obj::CORNERS, off_and_xyz, ply,
    scene_files::EVERY_TABLE, seeded, stl, three_mf,
};

fn samples() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        (
            "a.obj",
            format!("{CORNERS}v 1 1 0 1 0 0\nvt 0 1\nvn 0 0 1\ns 1\nf 1/1 2/1 4 3//1\ns 2\nf -1 -2 -3\nl 1 2\np 3")
                .into(),
        ),
        ("a.stl", stl::ascii(&[stl::UNIT]).into()),
        ("a.stl", stl::binary(&[stl::UNIT])),
        ("a.ply", ply::ascii_triangle().into()),
        ("a.ply", ply::binary_triangle("little", u32::to_le_bytes)),
        ("a.glb", gltf_materials::with_two_maps().glb()),
        ("a.glb", compression::DRACO.into()),
        ("a.glb", compression::MESHOPT.into()),
        ("a.glb", compression::with_ktx2(compression::IMAGES[0]).glb()),
        ("a.glb", compression::with_ktx2(compression::IMAGES[1]).glb()),
        ("a.off", off_and_xyz::COLORED_OFF.into()),
        ("a.xyz", off_and_xyz::COLORED_POINTS.into()),
        ("a.dae", collada::dressed("<phong><shininess><float>2</float></shininess></phong>").into()),
        ("a.model", three_mf::colored().into()),
        ("a.zip", archives::zip(&[("a.stl", &stl::binary(&[stl::UNIT]))])),
        ("a.fbx", fbx::binary()),
        ("a.fbx", fbx::skinned().into()),
        ("a.toml", EVERY_TABLE.into()),
    ]
}

/// Does all that the commands do with a file.
fn try_everything(name: &str, bytes: &[u8]) {
    let folder = Folder::new();
    // Damage to a 3MF file's archive would only fail its checksum, so its model is damaged before it is packed.
    let packed = name.ends_with(".model").then(|| three_mf::package(&String::from_utf8_lossy(bytes), &[]));
    let path = folder.write(name, packed.as_deref().unwrap_or(bytes));
    if let Ok(model) = load_model(&path) {
        assert!(ModelInfo::of(&model).to_string().contains(name));
        encode_glb(&model).unwrap();
    }
    if let Err(error) = SceneFile::open(&path).and_then(|file| file.load(&AssetCache::default())) {
        assert!(!error.to_string().is_empty());
    }
}

fn numbers_in(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(numbers_in).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(numbers_in).collect(),
        Value::Number(_) => vec![value],
        _ => Vec::new(),
    }
}

#[test]
fn any_number_in_a_gltf_file_may_be_wrong() {
    for make in [gltf::staged, gltf_materials::with_two_maps, compression::meshopt_triangle] {
        for at in 0..numbers_in(&mut make().json).len() {
            for wrong in [json!(0), json!(1), json!(-1), json!(3e38), json!(1e300), json!(u32::MAX), json!(u64::MAX)] {
                let mut document = make();
                *numbers_in(&mut document.json)[at] = wrong;
                try_everything("a.glb", &document.glb());
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(1200))]

    #[test]
    fn any_bytes_may_be_wrong_or_missing(
        (name, mut bytes) in prop::sample::select(samples()),
        edits in prop::collection::vec((any::<Index>(), prop::sample::select(&b"\0\xff\x7f\n \\/-0129e."[..])), 1..4),
        end in prop::option::weighted(0.2, any::<Index>()),
    ) {
        edits.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        try_everything(name, &bytes[..end.map_or(bytes.len(), |end| end.index(bytes.len()))]);
    }
}
