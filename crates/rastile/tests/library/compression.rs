//! Compressed glTF. The files in `tests/compressed` come from the reference encoders, by the script beside them.

use optimesh::{indexcodec, vertexcodec, vertexfilter};
use rastile::{formats::LoadedModel, glam::Vec4};
use serde_json::{Value, json};

use crate::{assert_refused, clean, gltf::Document, gltf_materials::dressed, primitives, stl::UNIT, unit_triangle};

pub(crate) const DRACO: &[u8] = include_bytes!("../compressed/draco.glb");
pub(crate) const MESHOPT: &[u8] = include_bytes!("../compressed/meshopt.glb");
pub(crate) const IMAGES: [&[u8]; 2] =
    [include_bytes!("../compressed/etc1s.ktx2"), include_bytes!("../compressed/uastc.ktx2")];

/// Each vertex's normal and colour, in the order of their positions.
fn attributes(model: &LoadedModel) -> Vec<[Vec4; 2]> {
    let mesh = &model.model.parts[0].mesh;
    let mut vertices = Vec::from_iter(mesh.positions().zip(mesh.normals().unwrap().zip(mesh.colors().unwrap())));
    vertices.sort_by_key(|(position, _)| position.round().as_ivec3().to_array());
    vertices.into_iter().map(|(_, (normal, &color))| [normal.extend(0.0), color]).collect()
}

#[test]
fn draco_and_meshopt_give_the_plain_model() {
    let plain = clean("a.glb", include_bytes!("../compressed/plain.glb"));
    for compressed in [DRACO, MESHOPT].map(|bytes| clean("a.glb", bytes)) {
        assert_eq!(primitives(&compressed), primitives(&plain));
        let pairs = attributes(&compressed).into_iter().flatten().zip(attributes(&plain).into_iter().flatten());
        pairs.for_each(|(found, expected)| assert!(found.abs_diff_eq(expected, 0.02), "{found} is not {expected}"));
    }
}

/// Replaces the view of an accessor with an encoded one. The encoders are given room to spare.
fn encode(document: &mut Document, accessor: usize, mut encoding: Value, encoder: impl Fn(&mut [u8]) -> usize) {
    let mut bytes = [0; 1024];
    let length = encoder(&mut bytes);
    for (key, value) in [("buffer", 0), ("byteOffset", document.buffer.len()), ("byteLength", length), ("count", 3)] {
        encoding[key] = json!(value);
    }
    let view = document.view(&bytes[..length]);
    document.json["bufferViews"][view]["extensions"] = json!({ "KHR_meshopt_compression": encoding });
    document.json["accessors"][accessor]["bufferView"] = json!(view);
}

/// A triangle in the second version of the vertex codec, with the filters and the mode that the stored file lacks.
pub(crate) fn meshopt_triangle() -> Document {
    let mut document = Document::triangle();
    let [colors, corners] = [document.bytes("VEC4", &[[0; 4]; 3]), document.bytes("SCALAR", &[[0]; 3])];
    document.json["accessors"][colors]["normalized"] = json!(true);
    document.json["accessors"][corners]["componentType"] = json!(5123);
    document.json["extensionsRequired"] = json!(["KHR_meshopt_compression"]);
    *document.primitive() = json!({ "attributes": { "POSITION": 0, "COLOR_0": colors }, "indices": corners });

    let (mut positions, mut tints) = ([0; 9], [0; 12]);
    vertexfilter::encode_filter_exp(&mut positions, 12, 16, UNIT.as_flattened(), vertexfilter::ExpMode::Separate);
    vertexfilter::encode_filter_color8(&mut tints, 8, [[1.0, 0.5, 0.25, 1.0]; 3].as_flattened());
    for (accessor, filter, bytes) in
        [(0, "EXPONENTIAL", &positions.map(u32::to_le_bytes).concat()[..]), (colors, "COLOR", &tints)]
    {
        let stride = bytes.len() / 3;
        let encoding = json!({ "mode": "ATTRIBUTES", "filter": filter, "byteStride": stride });
        encode(&mut document, accessor, encoding, |room| {
            vertexcodec::encode_vertex_buffer_level(room, bytes, 3, stride, 2, 1)
        });
    }
    let encoding = json!({ "mode": "INDICES", "byteStride": 2 });
    encode(&mut document, corners, encoding, |room| indexcodec::encode_index_sequence(room, &[1, 2, 0]));
    document
}

#[test]
fn meshopt_filters_are_undone_and_its_rules_are_checked() {
    let model = meshopt_triangle().load();
    assert_eq!(primitives(&model), unit_triangle());
    assert!(attributes(&model)[0][1].abs_diff_eq(Vec4::new(1.0, 0.5, 0.25, 1.0), 0.01));
    for (key, value, expected) in [("byteStride", 6, "do not agree"), ("count", 1 << 30, "more elements than it holds")]
    {
        let mut document = meshopt_triangle();
        document.json["bufferViews"][3]["extensions"]["KHR_meshopt_compression"][key] = json!(value);
        assert_refused("a.glb", document.glb(), expected);
    }
}

#[test]
fn a_draco_stream_that_is_damaged_is_named() {
    let start = DRACO.windows(5).position(|word| word == b"DRACO").unwrap();
    assert_refused("a.glb", [&DRACO[..start], b"draco", &DRACO[start + 5..]].concat(), "Draco compression of mesh 0");
}

pub(crate) fn with_ktx2(image: &[u8]) -> Document {
    let mut document = dressed(json!({ "emissiveTexture": { "index": 0 }, "emissiveFactor": [1, 1, 1] }));
    document.json["images"] = json!([{ "bufferView": document.view(image) }]);
    document.json["textures"] = json!([{ "extensions": { "KHR_texture_basisu": { "source": 0 } } }]);
    document.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    document
}

#[test]
fn etc1s_and_uastc_keep_their_colours_and_their_top_row() {
    for image in IMAGES {
        let texels = with_ktx2(image).load().textures()[0].0.to_rgba();
        let ends = [&texels[..4], &texels[texels.len() - 4..]].concat();
        let mut pairs = ends.iter().zip([255, 0, 0, 255, 0, 0, 255, 128]);
        assert!(pairs.all(|(level, expected)| level.abs_diff(expected) < 10), "{ends:?}");
    }
}
