//! glTF's containers, accessors, nodes and poses.

use rastile::{
    Projection,
    formats::{LoadedModel, Problem, limits::MAX_NODE_DEPTH},
    glam::Vec3,
};
use serde_json::{Value, json};

use crate::{Folder, assert_refused, clean, primitives, problems, unit_triangle};

/// A document with one buffer.
pub(crate) struct Document {
    pub(crate) json: Value,
    pub(crate) buffer: Vec<u8>,
}

impl Document {
    pub(crate) fn triangle() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }, { "name": "empty" }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "accessors": [],
            "bufferViews": [],
        });
        let mut document = Self { json, buffer: Vec::new() };
        document.floats("VEC3", &crate::stl::UNIT);
        document
    }

    pub(crate) fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn add(&mut self, list: &str, entry: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(entry);
        list.len() - 1
    }

    pub(crate) fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend(bytes);
        self.add("bufferViews", view)
    }

    pub(crate) fn floats<const N: usize>(&mut self, kind: &str, values: &[[f32; N]]) -> usize {
        let view = self.view(&values.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>());
        self.add("accessors", json!({ "bufferView": view, "componentType": 5126, "count": values.len(), "type": kind }))
    }

    pub(crate) fn bytes<const N: usize>(&mut self, kind: &str, values: &[[u8; N]]) -> usize {
        let view = self.view(values.as_flattened());
        self.add("accessors", json!({ "bufferView": view, "componentType": 5121, "count": values.len(), "type": kind }))
    }

    pub(crate) fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.buffer.len() }]);
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        gltf::Glb { header, json: json.to_string().into_bytes().into(), bin: Some((&self.buffer).into()) }
            .to_vec()
            .unwrap()
    }

    #[track_caller]
    pub(crate) fn load(&self) -> LoadedModel {
        clean("a.glb", self.glb())
    }
}

#[test]
fn a_buffer_may_be_inside_embedded_or_beside() {
    let (document, folder) = (Document::triangle(), Folder::new());
    assert_eq!(primitives(&document.load()), unit_triangle());
    folder.write("my data.bin", &document.buffer);
    for uri in
        ["my%20data.bin", "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"]
    {
        let mut json = document.json.clone();
        json["buffers"] = json!([{ "byteLength": 36, "uri": uri }]);
        assert_eq!(primitives(&folder.load("a.gltf", format!("\u{feff}{json}"))), unit_triangle());
    }
}

#[test]
fn every_mode_gives_its_primitives_facing_front() {
    let zigzag = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
    for (mode, count, order) in [
        (0, 4, [0, 1, 2, 3]),
        (1, 2, [0, 1, 2, 3]),
        (2, 4, [0, 1, 3, 2]),
        (3, 3, [0, 1, 2, 3]),
        (5, 2, [0, 1, 2, 3]),
        (6, 2, [0, 1, 3, 2]),
    ] {
        let mut document = Document::triangle();
        let (positions, indices) =
            (document.floats("VEC3", &zigzag), document.bytes("SCALAR", &order.map(|index| [index])));
        *document.primitive() = json!({ "attributes": { "POSITION": positions }, "indices": indices, "mode": mode });
        let model = document.load().model;
        assert_eq!(model.parts[0].mesh.primitive_count(), count, "mode {mode}");
        assert!(model.parts[0].mesh.normals().into_iter().flatten().all(|normal| normal == Vec3::Z));
    }
}

#[test]
fn accessors_may_be_strided_quantized_or_sparse() {
    let mut document = Document::triangle();
    let view = document.view(&[7, 0, 0, 0, 7, 255, 0, 0, 7, 0, 255, 0]);
    document.json["bufferViews"][view]["byteStride"] = json!(4);
    document.json["accessors"][0] = json!({ "bufferView": view, "byteOffset": 1, "componentType": 5121, "normalized": true, "count": 3, "type": "VEC3" });
    assert_eq!(primitives(&document.load()), unit_triangle());

    let indices = json!({ "bufferView": document.view(&[1, 2]), "componentType": 5121 });
    let sparse = json!({ "count": 2, "indices": indices, "values": { "bufferView": 0, "byteOffset": 12 } });
    document.json["accessors"][0] = json!({ "componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse });
    assert_eq!(primitives(&document.load()), unit_triangle());
}

#[test]
fn nodes_place_copies_of_one_mesh() {
    let mut document = Document::triangle();
    let instancing =
        json!({ "attributes": { "TRANSLATION": document.floats("VEC3", &[[0.0, 0.0, 1.0], [0.0, 0.0, 2.0]]) } });
    document.json["nodes"] = json!([
        { "translation": [6_000_000.001, 0, 0], "children": [1, 2] },
        { "mesh": 0, "scale": [2, 2, 2], "rotation": [0, 0, 1, 0] },
        { "mesh": 0, "extensions": { "EXT_mesh_gpu_instancing": instancing } },
        { "mesh": 0, "name": "in no scene" },
    ]);
    let model = document.load();
    let first_corners: Vec<_> = primitives(&model).iter().map(|corners| corners[0]).collect();
    assert_eq!(first_corners, [[5_999_998_001, 0, 0], [6_000_000_001, 0, 1000], [6_000_000_001, 0, 2000]]);
    assert_eq!(rastile::formats::ModelInfo::of(&model).meshes, 1);
}

#[test]
fn morph_targets_and_skins_take_their_default_pose() {
    let mut document = Document::triangle();
    document.primitive()["targets"] = json!([{ "POSITION": document.floats("VEC3", &[[0.0, 0.0, 2.0]; 3]) }]);
    document.json["meshes"][0]["weights"] = json!([0.5]);
    assert_eq!(primitives(&document.load())[0][0], [0, 0, 1000]);

    document.primitive()["attributes"]["JOINTS_0"] = json!(document.bytes("VEC4", &[[0, 1, 9, 9]; 3]));
    document.primitive()["attributes"]["WEIGHTS_0"] = json!(document.floats("VEC4", &[[0.5, 0.5, 0.0, 0.0]; 3]));
    document.json["skins"] = json!([{ "joints": [1, 2] }]);
    document.json["nodes"] =
        json!([{ "mesh": 0, "skin": 0, "weights": [1], "translation": [9, 9, 9] }, {}, { "translation": [4, 0, 0] }]);
    assert_eq!(primitives(&document.load())[0][0], [2000, 0, 2000]);
}

pub(crate) fn staged() -> Document {
    let mut document = Document::triangle();
    document.json["extensions"]["KHR_lights_punctual"]["lights"] =
        json!([{ "type": "spot", "intensity": 9000, "spot": {} }]);
    document.json["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 0.5, "znear": 0.1 } }]);
    document.json["nodes"] = json!([
        { "mesh": 0, "children": [1] },
        { "camera": 0, "translation": [0.5, 0.5, 4], "extensions": { "KHR_lights_punctual": { "light": 0 } } },
    ]);
    document
}

#[test]
fn lights_and_cameras_look_along_minus_z_and_bright_lights_are_dimmed() {
    let model = staged().load();
    let (light, camera) = (model.lights[0], model.cameras[0]);
    assert_eq!(light.direction(), Some(Vec3::NEG_Z));
    assert!((light.intensity - 16.0).abs() < 1e-3, "{light:?}");
    assert_eq!((camera.eye, camera.target), (Vec3::new(0.5, 0.5, 4.0), Vec3::new(0.5, 0.5, 0.0)));
    assert_eq!(camera.projection, Projection::Perspective { fov: 0.5_f32.to_degrees() });
}

#[test]
fn faults_are_refused_by_name() {
    let chain: Vec<Value> =
        (0..=MAX_NODE_DEPTH).map(|node| json!({ "children": [node + 1] })).chain([json!({})]).collect();
    let faults = [
        ("extensionsRequired", json!(["KHR_gaussian_splatting"]), "`KHR_gaussian_splatting` is not supported"),
        ("asset", json!({ "version": "1.0" }), "glTF version `1.0`"),
        ("nodes", json!([{ "mesh": 0, "children": [1] }, { "children": [0] }]), "cycle"),
        ("nodes", json!([{ "children": [1, 1] }, {}]), "two parents"),
        ("nodes", json!(chain), "levels of nodes"),
        ("nodes", json!([{ "mesh": 7 }]), "there is no mesh 7"),
        ("scene", json!(1), "empty"),
        (
            "accessors",
            json!([{ "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" }]),
            "more than the file holds",
        ),
        (
            "accessors",
            json!([{ "componentType": 5126, "count": 300_000_000, "type": "VEC3" }]),
            "more than the file holds",
        ),
        ("bufferViews", json!([{ "buffer": 0, "byteOffset": u64::MAX, "byteLength": 36 }]), "runs past"),
    ];
    for (key, value, expected) in faults {
        let mut document = Document::triangle();
        document.json[key] = value;
        assert_refused("a.glb", document.glb(), expected);
    }
    assert_refused("a.glb", &Document::triangle().glb()[..100], "but the file holds 100");
    assert_refused("a.glb", b"glTF\x02\0\0\0\x03\0\0\0", "counts 3 bytes");
    assert_refused("a.gltf", "{\n\"asset\": ,", "a.gltf:2:");
}

#[test]
fn whole_numbers_may_have_a_fraction_and_unknown_chunks_are_passed_over() {
    let mut document = Document::triangle();
    document.json["accessors"][0]["count"] = json!(3.0);
    document.json["accessors"][0]["componentType"] = json!(5126.0);
    document.json["nodes"][0]["mesh"] = json!(0.0);
    let glb = document.glb();
    for at in [glb.len(), glb.len() - 8 - document.buffer.len()] {
        let mut file = [&glb[..at], b"\x04\0\0\0NOTEtext", &glb[at..]].concat();
        let length = file.len() as u32;
        file[8..12].copy_from_slice(&length.to_le_bytes());
        assert_eq!(primitives(&clean("a.glb", file)), unit_triangle());
    }
}

#[test]
fn the_whole_triangles_of_a_file_that_is_cut_short_are_drawn() {
    let mut document = Document::triangle();
    document.primitive()["indices"] = json!(document.bytes("SCALAR", &[0, 1, 2, 1, 1, 1, 2, 2].map(|index| [index])));
    let glb = document.glb();
    let model = Folder::new().load("a.glb", &glb[..glb.len() - 3]);
    assert_eq!((primitives(&model), problems(&model)), (unit_triangle(), vec![Problem::CutShort]));
    assert_refused("a.glb", &glb[..glb.len() - 12], "cut short");
}

#[test]
fn a_required_extension_that_only_refines_materials_is_a_warning() {
    let mut document = Document::triangle();
    document.json["extensionsRequired"] = json!(["KHR_materials_iridescence", "KHR_materials_variants"]);
    let model = Folder::new().load("a.glb", document.glb());
    assert_eq!((primitives(&model), problems(&model)), (unit_triangle(), vec![Problem::Unsupported]));
}

#[test]
fn missing_normals_are_flat() {
    let mut document = Document::triangle();
    let positions = document.floats("VEC3", &[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [-1.0, 0.0, 0.1]]);
    let indices = document.bytes("SCALAR", &[0, 1, 2, 0, 2, 3].map(|index| [index]));
    *document.primitive() = json!({ "attributes": { "POSITION": positions }, "indices": indices });
    let normals = crate::normals_at(&document.load(), Vec3::ZERO);
    assert!(normals.len() == 2 && normals.contains(&Vec3::Z), "{normals:?}");
}

#[test]
fn a_mirrored_skin_keeps_its_front_and_its_tangents() {
    let mut document = Document::triangle();
    let attributes = json!({
        "POSITION": 0,
        "NORMAL": document.floats("VEC3", &[[0.0, 0.0, 1.0]; 3]),
        "TANGENT": document.floats("VEC4", &[[1.0, 0.0, 0.0, 1.0]; 3]),
        "JOINTS_0": document.bytes("VEC4", &[[0; 4]; 3]),
        "WEIGHTS_0": document.floats("VEC4", &[[1.0, 0.0, 0.0, 0.0]; 3]),
    });
    *document.primitive() = json!({ "attributes": attributes, "material": 0 });
    document.json["materials"] = json!([{}]);
    document.json["skins"] = json!([{ "joints": [1] }]);
    document.json["nodes"] = json!([{ "scale": [-1, 1, 1], "children": [1, 2] }, {}, { "mesh": 0, "skin": 0 }]);
    let model = document.load();
    // The part's transform does the mirroring, and a part that is mirrored keeps its front.
    assert_eq!(primitives(&model), [[[-1000, 0, 0], [0, 1000, 0], [0, 0, 0]]]);
    let part = &model.model.parts[0];
    assert_eq!(part.transform.matrix3.determinant(), -1.0);
    assert_eq!(part.mesh.tangents()[0].to_array(), [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn a_primitive_reads_only_the_vertices_that_it_names() {
    let mut document = Document::triangle();
    let mut positions = [[f32::NAN; 3]; 200];
    [positions[150], positions[199], positions[3]] = crate::stl::UNIT;
    let attributes = json!({ "POSITION": document.floats("VEC3", &positions) });
    *document.primitive() =
        json!({ "attributes": attributes, "indices": document.bytes("SCALAR", &[[150], [199], [3]]) });
    assert_eq!(primitives(&document.load()), unit_triangle());
}

#[test]
fn a_light_keeps_its_range() {
    let mut document = staged();
    assert_eq!(document.load().lights[0].range, f32::INFINITY);
    document.json["extensions"]["KHR_lights_punctual"]["lights"][0]["range"] = json!(1.5);
    assert_eq!(document.load().lights[0].range, 1.5);
}
