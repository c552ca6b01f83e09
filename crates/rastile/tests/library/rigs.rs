//! glTF's named nodes and animations, as rigs.

use rastile::{
    Model, Part,
    formats::{LoadedModel, Problem},
    glam::{DMat3, DVec3, Vec3, vec3},
};
use serde_json::{Value, json};

use crate::{Folder, clean, gltf::Document, problems};

impl Document {
    /// Adds an animation of one channel.
    pub(crate) fn animate(&mut self, name: &str, target: Value, interpolation: &str, times: &[f32], output: usize) {
        let input = self.floats("SCALAR", times.as_chunks::<1>().0);
        let sampler = json!({ "input": input, "output": output, "interpolation": interpolation });
        let mut all = self.json["animations"].as_array().cloned().unwrap_or_default();
        all.push(json!({ "name": name, "samplers": [sampler], "channels": [{ "sampler": 0, "target": target }] }));
        self.json["animations"] = all.into();
    }
}

pub(crate) fn target(node: usize, path: &str) -> Value {
    json!({ "node": node, "path": path })
}

fn at(model: &LoadedModel, seconds: f64) -> Model {
    let mut pose = model.rig.rest_pose();
    model.rig.animations().iter().for_each(|animation| animation.apply(seconds, &mut pose));
    model.rig.model(&pose)
}

/// Checks the corners of a part's only triangle.
#[track_caller]
fn assert_corners(part: &Part, expected: [Vec3; 3]) {
    let positions = Vec::from_iter(part.mesh.positions().map(|position| part.transform.transform_point3(position)));
    let corners = part.mesh.primitives().next().unwrap().iter().map(|&vertex| positions[vertex as usize]);
    assert!(corners.zip(expected).all(|(corner, expected)| corner.abs_diff_eq(expected, 1e-5)), "{positions:?}");
}

#[test]
fn each_interpolation_gives_the_values_that_gltf_defines() {
    let along_x = |interpolation, values: &[f32], seconds: [f64; 5]| {
        let mut document = Document::triangle();
        let output = document.floats("VEC3", &Vec::from_iter(values.iter().map(|&x| [x, 0.0, 0.0])));
        document.animate("", target(0, "translation"), interpolation, &[1.0, 3.0], output);
        let model = document.load();
        assert_eq!(model.rig.animations()[0].duration(), 3.0);
        seconds.map(|seconds| at(&model, seconds).parts[0].transform.translation.x)
    };
    assert_eq!(along_x("STEP", &[2.0, 6.0], [0.0, 1.0, 2.9, 3.0, 9.0]), [2.0, 2.0, 2.0, 6.0, 6.0]);
    assert_eq!(along_x("LINEAR", &[2.0, 6.0], [0.0, 1.0, 1.5, 3.0, 9.0]), [2.0, 2.0, 3.0, 6.0, 6.0]);
    // The spline through the values and slopes of t³ is t³.
    let cubed = [99.0, 1.0, 3.0, 27.0, 27.0, 99.0];
    assert_eq!(along_x("CUBICSPLINE", &cubed, [0.0, 1.5, 2.0, 2.5, 9.0]), [1.0, 3.375, 8.0, 15.625, 27.0]);
}

#[test]
fn a_rotation_turns_steadily_and_the_shorter_way_round() {
    let mut document = Document::triangle();
    document.json["nodes"] = json!([{ "children": [1], "translation": [0, 0, 5] }, { "mesh": 0 }]);
    let output = document.floats("VEC4", &[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, -0.707, -0.707]]);
    document.animate("", target(0, "rotation"), "LINEAR", &[0.0, 3.0], output);
    let cosine = 0.75_f32.sqrt();
    let expected = [vec3(0.0, 0.0, 5.0), vec3(cosine, 0.5, 5.0), vec3(-0.5, cosine, 5.0)];
    assert_corners(&at(&document.load(), 1.0).parts[0], expected);
}

#[test]
fn morph_targets_move_vertices_before_joints_do_and_the_normals_follow() {
    let mut document = Document::triangle();
    let offsets = document.floats("VEC3", &[[0.0; 3], [2.0, 0.0, 0.0], [0.0; 3]]);
    document.primitive()["targets"] = json!([{}, { "POSITION": offsets }]);
    document.primitive()["attributes"]["JOINTS_0"] = json!(document.bytes("VEC4", &[[0, 1, 0, 0]; 3]));
    let weights = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [2.0, 2.0, 0.0, 0.0]];
    document.primitive()["attributes"]["WEIGHTS_0"] = json!(document.floats("VEC4", &weights));
    document.json["skins"] = json!([{ "joints": [1, 2] }]);
    document.json["nodes"] = json!([{ "mesh": 0, "skin": 0 }, {}, {}]);
    let output = document.floats("SCALAR", &[[0.0], [0.0], [0.0], [1.0]]);
    document.animate("", target(0, "weights"), "LINEAR", &[0.0, 2.0], output);
    let output = document.floats("VEC4", &[[0.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0]]);
    document.animate("", target(2, "rotation"), "STEP", &[0.0, 1.0], output);
    let posed = at(&document.load(), 1.0);
    assert_corners(&posed.parts[0], [Vec3::ZERO, vec3(0.0, 0.0, -2.0), Vec3::Y]);
    assert!(posed.parts[0].mesh.normals().unwrap().all(|normal| normal.abs_diff_eq(Vec3::X, 1e-5)));
}

#[test]
fn named_nodes_are_hidden_and_moved_with_their_descendants() {
    let mut document = Document::triangle();
    document.json["meshes"][0]["name"] = json!("tooth");
    document.json["nodes"] = json!([
        { "name": "gear box", "children": [2, 1], "scale": [2, 2, 2], "translation": [0, 0, 1] },
        { "name": "gear 1", "mesh": 0 },
        { "mesh": 0, "translation": [1, 0, 0] },
    ]);
    let rig = document.load().rig;
    let named = |pattern| Vec::from_iter(rig.nodes_named(pattern));
    assert_eq!([named("gear*"), named("*o*t*"), named("gear"), named("*1")], [&[0, 1][..], &[2], &[], &[1]]);
    let mut pose = rig.rest_pose();
    pose.nodes[1].is_hidden = true;
    pose.nodes[0].adjustment.translation = DVec3::Z;
    pose.nodes[0].adjustment.matrix3 = DMat3::from_rotation_z(90_f64.to_radians());
    let [part] = &rig.model(&pose).parts[..] else { panic!("one part is left") };
    assert_eq!(part.node, 2);
    assert_corners(part, [vec3(0.0, 2.0, 2.0), vec3(0.0, 4.0, 2.0), vec3(-2.0, 2.0, 2.0)]);
    pose.nodes[0].is_hidden = true;
    assert!(rig.model(&pose).parts.is_empty());
}

#[test]
fn a_node_that_is_scaled_to_nothing_appears_when_it_grows() {
    let mut document = Document::triangle();
    document.json["nodes"] = json!([{ "mesh": 0, "children": [1] }, { "mesh": 0, "scale": [0, 0, 0] }]);
    let output = document.floats("VEC3", &[[0.0; 3], [1.0; 3]]);
    document.animate("", target(1, "scale"), "LINEAR", &[0.0, 1.0], output);
    let model = document.load();
    assert_eq!([model.model.parts.len(), at(&model, 0.5).parts.len()], [1, 2]);
}

#[test]
fn a_broken_animation_is_a_warning_and_the_model_is_drawn() {
    let cases = [
        (target(0, "scale"), "LINEAR", [1.0, 0.0]),
        (target(0, "scale"), "CUBICSPLINE", [0.0, 1.0]),
        (target(0, "scale"), "BOUNCE", [0.0, 1.0]),
        (target(0, "rotation"), "LINEAR", [0.0, 1.0]),
        (target(7, "scale"), "LINEAR", [0.0, 1.0]),
        (json!(3), "LINEAR", [0.0, 1.0]),
    ];
    for (target, interpolation, times) in cases {
        let mut document = Document::triangle();
        let output = document.floats("VEC3", &[[2.0; 3]; 2]);
        document.animate("", target, interpolation, &times, output);
        let model = Folder::new().load("a.glb", document.glb());
        assert_eq!(problems(&model), [Problem::Unreadable]);
        assert_corners(&at(&model, 0.5).parts[0], [Vec3::ZERO, Vec3::X, Vec3::Y]);
    }
}

#[test]
fn the_parts_of_a_format_without_nodes_are_named_for_their_materials() {
    let folder = Folder::new();
    folder.write("a.mtl", "newmtl seat\nKd 1 0 0\nnewmtl legs\nKd 0 1 0\n");
    let faces = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nusemtl seat\nf 1 2 3\nusemtl legs\nf 1 2 4\n";
    let model = folder.load("a.obj", faces);
    let name = |part: &Part| model.rig.nodes()[part.node as usize].name.as_str();
    assert_eq!(Vec::from_iter(model.model.parts.iter().map(name)), ["seat", "legs"]);
    assert_eq!(clean("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").rig.nodes().len(), 1);
}
