//! FBX: axes and units, materials, skins, blend shapes and takes, in both of its encodings.

use rastile::{
    formats::{Disk, LoadedModel, Problem},
    glam::{Vec2, Vec3},
};

use crate::{Folder, assert_refused, clean, png, primitives, problems, unit_triangle};

/// FBX's ticks in one second.
const SECOND: u64 = 46_186_158_000;

/// The unit triangle on the node `sail`, in metres with Y up, and further objects and connections.
fn document(objects: &str, connections: &str) -> String {
    format!(
        r#"; FBX 7.4.0 project file
FBXHeaderExtension: {{
    FBXVersion: 7400
}}
GlobalSettings: {{
    Properties70: {{
        P: "CoordAxis", "int", "", "",0
        P: "UpAxis", "int", "", "",1
        P: "FrontAxis", "int", "", "",2
        P: "FrontAxisSign", "int", "", "",1
        P: "UnitScaleFactor", "double", "", "",100
    }}
}}
Objects: {{
    Model: 1, "Model::sail", "Mesh" {{ }}
    Geometry: 2, "Geometry::", "Mesh" {{
        Vertices: *9 {{ a: 0,0,0,1,0,0,0,1,0 }}
        PolygonVertexIndex: *3 {{ a: 0,1,-3 }}
        LayerElementUV: 0 {{
            MappingInformationType: "AllSame"
            ReferenceInformationType: "Direct"
            UV: *2 {{ a: 0.25,0.5 }}
        }}
    }}
    {objects}
}}
Connections: {{
    C: "OO",1,0
    C: "OO",2,1
    {connections}
}}
"#
    )
}

#[test]
fn axes_and_units_become_y_up_and_metres() {
    let plain = clean("download", document("", ""));
    assert_eq!((primitives(&plain), plain.up, plain.rig.nodes_named("sail").count()), (unit_triangle(), Vec3::Y, 1));
    let settings = [
        ("\"UpAxis", ",1", ",2"),
        ("\"FrontAxis\"", ",2", ",1"),
        ("FrontAxisSign", ",1", ",-1"),
        ("UnitScale", ",100", ",1"),
    ];
    let change = |line: &str| match settings.iter().find(|(key, ..)| line.contains(key)) {
        Some((_, old, new)) => line.replace(old, new) + "\n",
        None => format!("{line}\n"),
    };
    let z_up_in_centimeters = clean("a.fbx", String::from_iter(document("", "").lines().map(change)));
    assert_eq!(primitives(&z_up_in_centimeters), [[[0, 0, -10], [0, 0, 0], [10, 0, 0]]]);
}

/// A record of a binary file, which begins at `start`. `children` are given the place where they begin.
fn record(start: usize, name: &str, values: &[Vec<u8>], children: &dyn Fn(usize) -> Vec<u8>) -> Vec<u8> {
    const HEADER_LENGTH: usize = 13;
    let bytes = values.concat();
    let first_child = start + HEADER_LENGTH + name.len() + bytes.len();
    let mut inner = children(first_child);
    if !inner.is_empty() {
        inner.extend([0; HEADER_LENGTH]);
    }
    let counts = [first_child + inner.len(), values.len(), bytes.len()].map(|count| (count as u32).to_le_bytes());
    [counts.as_flattened(), &[name.len() as u8], name.as_bytes(), &bytes, &inner].concat()
}

/// A triangle of 100 centimetres.
pub(crate) fn binary() -> Vec<u8> {
    let id = |id: u64| [&b"L"[..], &id.to_le_bytes()].concat();
    let text = |text: &str| [&b"S"[..], &(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
    let array = |kind: u8, count: usize, bytes: Vec<u8>| {
        [&[kind], [count, 0, bytes.len()].map(|word| (word as u32).to_le_bytes()).as_flattened(), &bytes].concat()
    };
    let leaf = |start, name, values: &[Vec<u8>]| record(start, name, values, &|_| Vec::new());
    let then = |start: usize, first: Vec<u8>, second: &dyn Fn(usize) -> Vec<u8>| {
        [&first[..], &second(start + first.len())].concat()
    };
    let geometry = |start| {
        let positions = [0.0, 0.0, 0.0, 100.0, 0.0, 0.0, 0.0, 100.0, 0.0].map(f64::to_le_bytes).concat();
        let corners = [array(b'i', 3, [0, 1, -3].map(i32::to_le_bytes).concat())];
        then(start, leaf(start, "Vertices", &[array(b'd', 9, positions)]), &|start| {
            leaf(start, "PolygonVertexIndex", &corners)
        })
    };
    let objects = |start| {
        let model = leaf(start, "Model", &[id(1), text("sail\0\x01Model"), text("Mesh")]);
        then(start, model, &|start| {
            record(start, "Geometry", &[id(2), text("\0\x01Geometry"), text("Mesh")], &geometry)
        })
    };
    let connections = |start| {
        then(start, leaf(start, "C", &[text("OO"), id(1), id(0)]), &|start| {
            leaf(start, "C", &[text("OO"), id(2), id(1)])
        })
    };
    let mut file = [&b"Kaydara FBX Binary  \0\x1a\0"[..], &7400_u32.to_le_bytes()].concat();
    file.extend(record(file.len(), "Objects", &[], &objects));
    file.extend(record(file.len(), "Connections", &[], &connections));
    [file, vec![0; 32]].concat()
}

#[test]
fn a_binary_file_is_read_and_refused_if_it_is_cut_short() {
    assert_eq!(primitives(&clean("download", binary())), unit_triangle());
    assert_refused("a.fbx", &binary()[..200], "cut short");
    assert_refused("a.fbx", "hello", "FBX");
}

#[test]
fn blenders_phong_is_the_physical_material_that_it_stands_for() {
    let material = r#"Material: 3, "Material::tin", "" {
        ShadingModel: "Phong"
        Properties70: {
            P: "Shininess", "double", "", "",25
            P: "ReflectionFactor", "Number", "", "A",0.75
        }
    }"#;
    let terms = |creator: &str| {
        let text = document(material, r#"C: "OO",3,1"#).replace("7400", &format!("7400\nCreator: \"{creator}\""));
        clean("a.fbx", text).model.parts[0].material.physical.as_ref().map(|own| (own.metallic, own.roughness))
    };
    assert_eq!(terms("Blender (stable FBX IO) - 4.2.0 - 5.12.4"), Some((0.75, 0.5)));
    assert_eq!(terms("another program"), None);
}

fn dressed(video: &str) -> String {
    let objects = format!(
        r#"Material: 3, "Material::paint", "" {{
            ShadingModel: "phong"
            Properties70: {{
                P: "DiffuseColor", "Color", "", "A",1,0.5,0
                P: "DiffuseFactor", "Number", "", "A",0.5
                P: "ShininessExponent", "Number", "", "A",20
                P: "Opacity", "double", "Number", "",0.25
            }}
        }}
        Texture: 4, "Texture::wall", "" {{
            RelativeFilename: "maps\wall.png"
        }}
        Video: 5, "Video::wall", "Clip" {{
            RelativeFilename: "maps\wall.png"
            {video}
        }}"#
    );
    document(&objects, "C: \"OO\",3,1\nC: \"OO\",5,4\nC: \"OP\",4,3, \"DiffuseColor\"")
}

#[test]
fn a_texture_is_embedded_or_beside_the_model_and_replaces_its_colour() {
    let folder = Folder::new();
    let lacking = folder.load("a.fbx", dressed(""));
    let (material, name) = &lacking.materials()[0];
    assert_eq!((material.diffuse, material.shininess, material.opacity), (Vec3::new(0.5, 0.25, 0.0), 20.0, 0.25));
    assert_eq!((*name, problems(&lacking)), (Some("paint"), vec![Problem::MissingTexture]));

    let file = folder.write("wall.png", png(&[[1, 2, 3, 255]]));
    // A TGA image of one texel.
    let embedded = clean("a.fbx", dressed(r#"Content: , "AAACAAAAAAAAAAAAAQABABgAAwIB""#).replace(".png", ".tga"));
    for model in [folder.load("a.fbx", dressed("")), embedded] {
        assert_eq!(
            (model.textures()[0].0.to_rgba(), model.materials()[0].0.diffuse),
            (vec![1, 2, 3, 255], Vec3::splat(0.5))
        );
        assert!(model.model.parts[0].mesh.uvs().unwrap().all(|uv| uv == Vec2::new(0.25, 0.5)));
    }
    assert!(Disk::default().named_files(&[&folder.path("a.fbx")]).contains(&file));
}

/// A take from 1 s to 3 s, in which the curve `curve` of the property `property` of object 6 runs from 0 to `end`.
fn animated(objects: &str, connections: &str, [property, curve]: [&str; 2], end: u32) -> String {
    let (start, stop) = (SECOND, 3 * SECOND);
    let take = format!(
        r#"{objects}
        AnimationStack: 10, "AnimStack::wave", "" {{
            Properties70: {{
                P: "LocalStart", "KTime", "Time", "",{start}
                P: "LocalStop", "KTime", "Time", "",{stop}
            }}
        }}
        AnimationLayer: 11, "AnimLayer::", "" {{ }}
        AnimationCurveNode: 12, "AnimCurveNode::", "" {{ }}
        AnimationCurve: 13, "AnimCurve::", "" {{
            KeyTime: *2 {{ a: {start},{stop} }}
            KeyValueFloat: *2 {{ a: 0,{end} }}
            KeyAttrFlags: *1 {{ a: 4 }}
            KeyAttrDataFloat: *4 {{ a: 0,0,0,0 }}
            KeyAttrRefCount: *1 {{ a: 2 }}
        }}"#
    );
    let links =
        format!("C: \"OO\",11,10\nC: \"OO\",12,11\nC: \"OP\",12,6, \"{property}\"\nC: \"OP\",13,12, \"{curve}\"");
    document(&take, &format!("{connections}\n{links}"))
}

pub(crate) fn skinned() -> String {
    let identity = "*16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }";
    let objects = format!(
        r#"Model: 6, "Model::bone", "LimbNode" {{ }}
        Deformer: 7, "Deformer::", "Skin" {{ }}
        Deformer: 8, "SubDeformer::", "Cluster" {{
            Indexes: *1 {{ a: 2 }}
            Weights: *1 {{ a: 1 }}
            Transform: {identity}
            TransformLink: {identity}
        }}"#
    );
    animated(&objects, "C: \"OO\",6,0\nC: \"OO\",7,2\nC: \"OO\",8,7\nC: \"OO\",6,8", ["Lcl Translation", "d|Z"], 4)
}

fn morphing() -> String {
    let objects = r#"Deformer: 7, "Deformer::", "BlendShape" { }
        Deformer: 6, "SubDeformer::", "BlendShapeChannel" {
            DeformPercent: 0
            FullWeights: *1 { a: 100 }
        }
        Geometry: 8, "Geometry::", "Shape" {
            Indexes: *1 { a: 2 }
            Vertices: *3 { a: 0,0,4 }
        }"#;
    animated(objects, "C: \"OO\",7,2\nC: \"OO\",6,7\nC: \"OO\",8,6", ["DeformPercent", "d|DeformPercent"], 100)
}

#[test]
fn converting_says_that_it_leaves_the_takes_out() {
    let folder = Folder::new();
    let converted = Disk::default().convert_model(folder.write("a.fbx", skinned())).unwrap();
    assert_eq!(Vec::from_iter(converted.warnings.iter().map(|warning| warning.problem)), [Problem::NotConverted]);
}

#[test]
fn a_take_starts_at_zero_and_moves_a_skin_or_a_blend_shape() {
    for text in [skinned(), morphing()] {
        let loaded = clean("a.fbx", text);
        let take = &loaded.rig.animations()[0];
        assert_eq!((primitives(&loaded), take.name.as_str(), take.duration()), (unit_triangle(), "wave", 2.0));
        let mut pose = loaded.rig.rest_pose();
        take.apply(0.5, &mut pose);
        assert_eq!(
            primitives(&LoadedModel::from(loaded.rig.model(&pose))),
            [[[0, 0, 0], [1000, 0, 0], [0, 1000, 1000]]]
        );
    }
}
