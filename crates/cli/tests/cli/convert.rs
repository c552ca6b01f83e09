//! `rastile convert`: what it keeps, what it refuses, and what Khronos's validator says of its files.

use std::{path::Path, process::Command};

use rastile::{
    Light, Material, Model,
    formats::{LoadedModel, encode_glb, load_model},
    glam::{Affine3A, EulerRot, Mat3, Vec3},
    shapes,
};
use serde_json::{Value, json};

use crate::{
    Workshop,
    models::{MATERIALS, WEDGE, workshop_with_wedge},
};

const CORNER: &str =
    "solid\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 3 0 0\nvertex 0 1 2\nendloop\nendfacet\nendsolid\n";

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// Writes `rich.gltf`: a golden, moving, lit triangle with much that rastile does not draw, in several files.
fn write_rich(workshop: &Workshop) -> Value {
    workshop
        .write("shape.bin", [floats(&[0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 1.]), vec![7]].concat());
    workshop.write("my motion.bin", floats(&[0., 1., 0., 0., 0., 0., 2., 0.]));
    workshop.picture("tiles.png").save(workshop.path("spare.png")).unwrap();
    image::open(workshop.path("tiles.png")).unwrap().into_rgb8().save(workshop.path("photo.jpg")).unwrap();
    let document = json!({
        "asset": { "version": "2.0", "copyright": "Somebody", "extras": { "serial": u64::MAX } },
        "extensionsUsed": ["KHR_lights_punctual", "KHR_materials_clearcoat", "VENDOR_secret"],
        "extensions": { "KHR_lights_punctual": { "lights": [
            { "type": "spot", "intensity": 4000.0, "range": 9.0, "spot": { "outerConeAngle": std::f64::consts::FRAC_PI_2 } },
        ] } },
        "buffers": [
            { "uri": "shape.bin", "byteLength": 61 },
            { "uri": "my%20motion.bin", "byteLength": 32 },
            { "uri": "data:application/octet-stream;base64,AQIDBA==", "byteLength": 4 },
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": 36, "name": "corners" },
            { "buffer": 0, "byteOffset": 36, "byteLength": 24 },
            { "buffer": 1, "byteLength": 32 },
            { "buffer": 2, "byteOffset": 1, "byteLength": 3 },
        ],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] },
            { "bufferView": 1, "componentType": 5126, "count": 3, "type": "VEC2" },
            { "bufferView": 2, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [1] },
            { "bufferView": 2, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3" },
        ],
        "images": [{ "uri": "tiles.png", "name": "tiles" }, { "uri": "photo.jpg" }, { "uri": "./tiles.png" }, { "uri": "spare.png" }],
        "textures": [{ "source": 0 }, { "source": 1 }],
        "materials": [{
            "name": "gold",
            "pbrMetallicRoughness": { "baseColorFactor": [1.0, 0.766, 0.336, 1.0], "metallicRoughnessTexture": { "index": 0 } },
            "occlusionTexture": { "index": 1 },
            "extensions": { "KHR_materials_clearcoat": { "clearcoatFactor": 0.7 }, "VENDOR_secret": { "bufferView": 3 } },
        }],
        "meshes": [{ "name": "fin", "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
        "nodes": [
            { "name": "body", "mesh": 0, "scale": [1000.0, 1000.0, 1000.0] },
            { "extensions": { "KHR_lights_punctual": { "light": 0 } } },
        ],
        "animations": [{
            "name": "rise",
            "samplers": [{ "input": 2, "output": 3 }],
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
        }],
        "scenes": [{ "nodes": [0, 1] }, { "name": "the lamp alone", "nodes": [1] }],
    });
    workshop.write("rich.gltf", document.to_string());
    document
}

/// A GLB file's JSON, and the bytes of each of its views.
fn unpacked(file: &[u8]) -> (Value, Vec<Vec<u8>>) {
    let length = u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    let document: Value = serde_json::from_slice(&file[20..][..length]).unwrap();
    let bytes = |view: &Value| {
        let view = view.pointer("/extensions/EXT_meshopt_compression").unwrap_or(view);
        let [buffer, start, count] =
            ["buffer", "byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap() as usize);
        assert_eq!((buffer, &file[24 + length..][..4]), (0, &b"BIN\0"[..]));
        file[28 + length + start..][..count].to_vec()
    };
    let views = document["bufferViews"].as_array().into_iter().flatten().map(bytes).collect();
    (document, views)
}

#[test]
fn a_gltf_file_keeps_all_that_it_holds() {
    let workshop = workshop_with_wedge();
    let source = write_rich(&workshop);
    workshop.succeed("convert rich.gltf once.glb");
    workshop.succeed("convert once.glb twice.glb");
    let (packed, views) = unpacked(&workshop.read("once.glb"));
    assert!(unpacked(&workshop.read("twice.glb")).1 == views);
    for (key, value) in source.as_object().unwrap() {
        assert!(["buffers", "bufferViews", "images"].contains(&key.as_str()) || packed[key] == *value, "{key}");
    }
    let shape = workshop.read("shape.bin");
    assert_eq!(views[..4], [&shape[..36], &shape[36..60], &workshop.read("my motion.bin"), &[2, 3, 4]]);
    assert_eq!(views[4..], ["tiles.png", "photo.jpg", "spare.png"].map(|name| workshop.read(name)));
    assert_eq!(packed["images"][0], json!({ "bufferView": 4, "mimeType": "image/png", "name": "tiles" }));
    assert_eq!(
        (&packed["images"][1]["mimeType"], &packed["images"][2]["bufferView"]),
        (&json!("image/jpeg"), &json!(4))
    );
    assert_eq!(packed["bufferViews"][0]["name"], "corners");
    workshop.succeed("render rich.gltf once.glb --size 64 -o {model}.png");
    assert!(workshop.read("rich.png") == workshop.read("once.png"));
}

#[test]
fn what_cannot_be_drawn_is_packed_all_the_same() {
    let workshop = Workshop::new();
    workshop.write("packed.bin", "..compressed");
    let compression = json!({ "EXT_meshopt_compression": { "buffer": 1, "byteOffset": 2, "byteLength": 10 } });
    let document = json!({
        "asset": { "version": "2.0" },
        "extensionsRequired": ["EXT_meshopt_compression", "VENDOR_unknown"],
        "buffers": [{ "byteLength": 99 }, { "uri": "packed.bin", "byteLength": 12 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 99, "extensions": compression }],
    });
    workshop.write("a.gltf", document.to_string());
    workshop.succeed("convert a.gltf a.glb");
    let (packed, views) = unpacked(&workshop.read("a.glb"));
    assert_eq!((&views[0][..], &packed["bufferViews"][0]["buffer"]), (&b"compressed"[..], &json!(1)));
    assert_eq!(packed["buffers"], json!([{ "byteLength": 12 }, { "byteLength": 99 }]));
    workshop.write("old.gltf", r#"{"asset": {"version": "1.0"}}"#);
    assert!(workshop.fail("convert old.gltf a.glb").contains("old.gltf: glTF version"));
}

#[test]
fn only_a_models_own_images_and_buffers_are_packed() {
    let workshop = workshop_with_wedge();
    let mut document = write_rich(&workshop);
    for name in ["shape.bin", "my motion.bin", "photo.jpg"] {
        workshop.write(&format!("download/{name}"), workshop.read(name));
    }
    workshop.write("download/notes.txt", "a secret, and more");
    document["images"] = json!([{ "uri": "../tiles.png" }, { "uri": "photo.jpg" }, { "uri": "notes.txt" }]);
    workshop.write("download/a.gltf", document.to_string());
    let output = workshop.run("convert download/a.gltf a.glb");
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains("--allow-folder") && said.contains("notes.txt"), "{said}");
    assert_eq!(unpacked(&workshop.read("a.glb")).1[4..], [workshop.read("photo.jpg")]);
    document["buffers"][2]["uri"] = json!("notes.txt");
    workshop.write("download/a.gltf", document.to_string());
    assert!(workshop.fail("convert download/a.gltf a.glb").contains("notes.txt"));
}

#[test]
fn a_converted_model_is_drawn_as_its_original_was() {
    let workshop = workshop_with_wedge();
    workshop.write("corner.stl", CORNER);
    for model in ["wedge.obj", "corner.stl"] {
        workshop.succeed(&format!("convert {model} out.glb"));
        workshop.succeed(&format!("render {model} --size 96x96 -o before.png"));
        workshop.succeed("render out.glb --size 96x96 -o after.png");
        let [before, after] = ["before.png", "after.png"].map(|name| workshop.picture(name));
        let changed = before.iter().zip(after.iter()).filter(|(before, after)| before.abs_diff(**after) > 2).count();
        assert!(changed < before.len() / 200, "{model}: {changed} values changed");
    }
}

#[test]
fn a_failed_conversion_keeps_the_earlier_file() {
    let workshop = workshop_with_wedge();
    workshop.write("out.glb", "earlier");
    workshop.write("bad.obj", "v 0 0 0\nf 1 2 3\n");
    assert!(workshop.fail("convert bad.obj out.glb").contains("bad.obj:2"));
    assert!(workshop.fail("convert wedge.obj out.stl").contains(".glb"));
    std::fs::remove_file(workshop.path("tiles.png")).unwrap();
    assert!(workshop.fail("convert wedge.obj out.glb --strict").contains("tiles.png"));
    assert_eq!(workshop.read("out.glb"), b"earlier");
}

#[test]
fn a_conversion_never_replaces_a_file_that_it_reads() {
    let workshop = workshop_with_wedge();
    workshop.succeed("convert wedge.obj a.glb");
    workshop.write("materials.glb", MATERIALS);
    workshop.write("b.obj", WEDGE.replace("wedge.mtl", "materials.glb"));
    let mut runs = vec!["a.glb ./a.glb", "b.obj materials.glb"];
    #[cfg(unix)]
    std::os::unix::fs::symlink("a.glb", workshop.path("link.glb")).unwrap();
    runs.extend(cfg!(unix).then_some("a.glb link.glb"));
    let contents = || ["a.glb", "materials.glb"].map(|name| workshop.read(name));
    let before = contents();
    for run in runs {
        assert!(workshop.fail(&format!("convert {run}")).contains("would replace"), "{run}");
    }
    assert!(contents() == before);
}

/// Models of the other formats, with the values that strain glTF's rules.
fn awkward_models() -> Vec<(&'static str, String)> {
    let painted = |material: &str, body: &str| format!("mtllib awkward.mtl\nusemtl {material}\n{body}");
    let quad =
        "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 9 9 9\nvt 0 0\nvn 0 0 0\nvn 0 0 9\nf 1/1/1 2/1/2 3/1/2 4/1/2\nf 1 1 2\n";
    let cloud = |count: u32| (0..count).map(|at| format!("v {at} {} 0 1 0.5 0\n", at % 7)).collect::<String>();
    let ply = "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float z\n\
               property float nx\nproperty float ny\nproperty float nz\nproperty float red\nproperty float green\n\
               property float blue\nend_header\n0 0 0 0 0 3 2 -1 0\n1 1 1 1 1 0 nan 0 0\n";
    vec![
        ("corner.stl", CORNER.into()),
        ("bright.obj", painted("bright", quad)),
        ("mapped.obj", painted("mapped", quad)),
        ("bare.obj", painted("mapped", "v 0 0 0\nv 1 0 0\nv 1 1 0\nf 1 2 3\nl 1 2\np 3\n")),
        ("survey.obj", "v 5400000.001 0 0\nv 5400001 0 0\nv 5400000 1 0\nf 1 2 3\n".into()),
        ("huge.obj", "v 0 0 0\nv 1e18 0 0\nv 0 1e-30 1\nv nan 0 0\nf 1 2 3\nf 1 2 4\n".into()),
        ("short.obj", cloud(65_535)),
        ("long.obj", cloud(65_536)),
        ("points.ply", ply.into()),
    ]
}

/// A model that a program has made, with every kind of transform and with cones that glTF does not allow.
fn awkward_scene() -> LoadedModel {
    let mut model = Model::new(shapes::cube(), Material::default());
    let turn = Mat3::from_euler(EulerRot::XYZ, 0.3, 1.1, 2.9);
    for scale in [[1e3, 1e3, 1e3], [1e-6, 1e-6, 1e-6], [-1.0, 2.0, 300.0], [1.0, 0.0, 1.0], [0.0, 0.0, 1.0]] {
        let scale = Mat3::from_diagonal(scale.into());
        for matrix in [scale, turn * scale, scale * turn, turn * scale * turn] {
            let transform = Affine3A::from_mat3_translation(matrix, Vec3::X);
            model.parts.push(rastile::Part { transform, ..model.parts[0].clone() });
        }
    }
    let mut loaded = LoadedModel::from(model);
    let spot = |cone| Light { color: Vec3::new(3.0, 1.0, 0.0), ..Light::spot(Vec3::Y, Vec3::NEG_Y, cone) };
    loaded.lights.extend([[0.0, 90.0], [30.0, 30.0], [100.0, 120.0]].map(spot));
    loaded
}

#[test]
#[ignore = "needs Node.js and Khronos's validator"]
fn every_file_passes_khronoss_validator() {
    const SCRIPT: &str = "for (const name of process.argv.slice(1)) {
        require('gltf-validator').validateBytes(new Uint8Array(require('fs').readFileSync(name))).then(({ issues }) => {
            const errors = issues.messages.filter(message => message.severity == 0);
            console.log(errors.length ? name + JSON.stringify(errors) : 'valid');
        });
    }";
    let workshop = workshop_with_wedge();
    write_rich(&workshop);
    let materials = "newmtl bright\nKd 4 -1 2\nKs 9 9 9\nKe 50 1 0\nNs 1e9\nd 3\n\
                     newmtl mapped\nNs 0\nd 0.5\nmap_Kd -s 0 -2 tiles.png\nmap_Ks tiles.png\nmap_Ke -clamp on tiles.png\n\
                     map_d tiles.png\nbump -bm 3 tiles.png\n";
    workshop.write("awkward.mtl", materials);
    let mut sources = vec!["rich.gltf", "wedge.obj"];
    for (name, text) in awkward_models() {
        workshop.write(name, text);
        sources.push(name);
    }
    let mut files = Vec::from_iter(sources.iter().map(|source| format!("{source}.glb")));
    for source in sources {
        let output = workshop.run(&format!("convert {source} {source}.glb"));
        assert!(output.status.success(), "{source}: {output:?}");
    }
    for (name, model) in
        [("made.glb", awkward_scene()), ("loaded.glb", load_model(workshop.path("rich.gltf")).unwrap())]
    {
        workshop.write(name, encode_glb(&model).unwrap());
        files.push(name.into());
    }
    let modules = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/npm/node_modules");
    let mut node = Command::new("node");
    let output = node
        .args(["-e", SCRIPT])
        .args(&files)
        .env("NODE_PATH", modules)
        .current_dir(workshop.path(""))
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "valid\n".repeat(files.len()), "{output:?}");
}
