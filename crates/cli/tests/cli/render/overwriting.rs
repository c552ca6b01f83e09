//! A run never changes a file that is read-only, that it reads, or that one of its inputs names.

use serde_json::json;

use super::{BRICK, tree, with_brick};
use crate::Workshop;

#[test]
fn no_output_replaces_a_model_or_any_models_texture() {
    let workshop = with_brick();
    workshop.succeed("render --size 4 -o in/a.png");
    workshop.write("in/a.obj", BRICK);
    workshop.write("in/z.mtl", "newmtl paint\nmap_Kd a.png\n");
    workshop.write("in/z.obj", format!("mtllib z.mtl\nusemtl paint\n{BRICK}"));
    let before = tree(&workshop, "in");
    for run in [
        "in/z.obj -o in/a.png",
        "in -o in/{model}.png",
        "in --sheet -o in/a.png",
        "in/a.obj --format png -o in/./a.obj",
    ] {
        assert!(workshop.fail(&format!("render --size 8 {run}")).contains("would replace"), "{run}");
        assert!(tree(&workshop, "in") == before, "{run}");
    }
}

#[test]
fn no_output_replaces_an_image_that_a_model_names_but_does_not_show() {
    let workshop = with_brick();
    workshop.write("a b.png", "kept");
    workshop.write("painted.obj", format!("mtllib paint.mtl\nusemtl paint\n{BRICK}"));
    for unshown in ["map_Ka a b.png", "disp -mm 0 1 a b.png", "newmtl spare\nmap_Kd a b.png"] {
        workshop.write("paint.mtl", format!("newmtl paint\n{unshown}\n"));
        let output = workshop.command("render painted.obj --size 8 -o").arg("a b.png").output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("would replace"), "{unshown}");
    }
    workshop.write("point.bin", [0; 12]);
    let model = serde_json::json!({
        "asset": { "version": "2.0" },
        "images": [{ "uri": "a%20b.png" }],
        "buffers": [{ "uri": "point.bin", "byteLength": 12 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 12 }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 1, "type": "VEC3" }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 0 }] }],
        "nodes": [{ "mesh": 0 }],
    });
    workshop.write("point.gltf", model.to_string());
    let output = workshop.command("render point.gltf --size 8 -o").arg("a b.png").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("would replace"), "{output:?}");
    assert_eq!(workshop.read("a b.png"), b"kept");
}

#[test]
fn no_output_replaces_a_texture_that_lies_away_from_the_inputs() {
    let workshop = Workshop::new();
    workshop.succeed("render --size 4 -o textures/b.png");
    workshop.write("scenes/a.toml", "[[object]]\nshape = 'cube'\nmaterial.diffuse_map = '../textures/b.png'\n");
    workshop.write("scenes/b.toml", "[[object]]\nshape = 'cube'\n");
    let (run, before) =
        ("render scenes/a.toml scenes/b.toml --size 8 -o textures/{model}.png", tree(&workshop, "textures"));
    assert!(workshop.fail(run).contains("would replace"));
    assert!(tree(&workshop, "textures") == before);
    workshop.succeed(&format!("{run} --skip-existing"));
    assert_eq!(workshop.read("textures/b.png"), before["b.png"]);
}

#[test]
fn a_model_that_fails_to_load_keeps_its_textures() {
    let utf16 = |text: &str| [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let late = format!("{}f 1 2 0\nMTLLIB other.mtl paint.mtl", "v 0 0 0\n".repeat(100_000));
    let broken_models: [(&str, Vec<u8>); 9] = [
        ("in/z.obj", "mtllib paint.mtl\nf 1 2 3\n".into()),
        ("in/z.obj", utf16("f 1 2 3\r\nmtllib C:\\art\\Paint.MTL\r\n")),
        ("in/z.obj", late.into()),
        ("in/z.gltf", r#"{"images": [{"uri": "st%C3%BChl%20a.png"}], "extensionsRequired": ["EXT_new"]}"#.into()),
        ("in/z.gltf", "{\"images\": [{\"uri\"\n:\n\".\\/st\\u00fchl a.png\"}], \"nodes\": [".into()),
        ("in/z.glb", b"glTF\x02\0\0\0\xff\0\0\0\xff\0\0\0JSON{\"images\":[{\"uri\":\"st\xc3\xbchl a.png\"}]}".into()),
        ("in/z.ply", "ply\ncomment TextureFile first.png\ncomment TextureFile stühl a.png\nelement".into()),
        ("z.toml", "[[objekt]]\nmaterial = { diffuse_map = 'in/stühl a.png' }\n".into()),
        ("z.toml", "[[object]\nmodel = \"painted.obj\"\n".into()),
    ];
    for (name, contents) in broken_models {
        let workshop = Workshop::new();
        workshop.write("in/stühl a.obj", BRICK);
        workshop.write("in/stühl a.png", "kept");
        workshop.write("in/paint.mtl", "newmtl paint\rmap_Kd -s 2 2 maps\\Stühl A.png -clamp on # wood\r");
        workshop.write("painted.obj", "mtllib in/paint.mtl");
        workshop.write(name, contents);
        let message = workshop.fail(&format!("render in {name} --size 8 -o in/{{model}}.png"));
        assert!(message.contains("would replace") && workshop.read("in/stühl a.png") == b"kept", "{name}: {message}");
    }
}

#[test]
fn a_second_run_replaces_the_first_ones_outputs_beside_the_models() {
    let workshop = Workshop::new();
    workshop.write("in/a.obj", format!("# preview: a.png\nmtllib a.mtl\nusemtl a.png\n{BRICK}"));
    workshop.write("in/a.mtl", "# map_Kd a.png\nnewmtl a.png\nmap_Kd old a.png\n");
    workshop.succeed("render --size 4 -o in/old.png");
    std::fs::rename(workshop.path("in/old.png"), workshop.path("in/old a.png")).unwrap();
    workshop.write("in/broken.gltf", r#"{"images": [{"name": "a.png", "bufferView": 0}]}"#);
    for size in [8, 12] {
        assert!(workshop.fail(&format!("render in --size {size} -o in/{{model}}.png")).contains("1 of 2 models"));
        assert_eq!(workshop.picture("in/a.png").width(), size);
    }
}

#[test]
fn a_picture_never_takes_the_place_of_its_models_missing_texture() {
    let workshop = Workshop::new();
    workshop.write("a.obj", format!("mtllib a.mtl\nusemtl paint\n{BRICK}"));
    workshop.write("a.mtl", "newmtl paint\nmap_Kd a.png\n");
    assert!(workshop.fail("render a.obj --size 8 -o a.png").contains("a file that one names"));
    assert!(!workshop.path("a.png").exists());
}

#[test]
fn known_cameras_keep_their_photos_and_may_be_drawn_into_their_places() {
    let pose = json!([[1, 0, 0, 2], [0, 1, 0, 2.5], [0, 0, 1, 12]]);
    for (key, name) in [("file_path", "./0"), ("file_path", "0.png"), ("mask_path", "..\\set\\0.png")] {
        let workshop = with_brick();
        let frame = json!({ key: name, "transform_matrix": pose });
        workshop.write("set/c.json", json!({ "camera_angle_x": 0.7, "frames": [frame] }).to_string());
        let run = "render brick.obj --size 16 --cameras set/c.json -o set/{frame}.png";
        workshop.succeed(run);
        workshop.succeed(run);
        workshop.write("set/0.png", "a photo");
        assert!(workshop.fail(run).contains("would replace"), "{name}");
        assert_eq!(workshop.read("set/0.png"), b"a photo");
    }
}

#[test]
fn a_read_only_file_is_never_replaced() {
    let workshop = with_brick();
    for (name, run) in [
        ("a.png", "render brick.obj --size 8 -o"),
        ("a.npy", "render brick.obj --size 8 --depth"),
        ("a.glb", "convert brick.obj"),
        ("b.png", "bench brick.obj --size 8 --frames 1 --threads 1 --save"),
        ("a.json", "profile brick.obj --size 8 --frames 1 --trace"),
    ] {
        workshop.write(name, "kept");
        let mut permissions = workshop.path(name).metadata().unwrap().permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(workshop.path(name), permissions).unwrap();
        assert!(workshop.fail(&format!("{run} {name}")).contains("read-only"), "{run}");
        assert_eq!(workshop.read(name), b"kept");
    }
    workshop.succeed("render brick.obj --size 8 -o a.png --skip-existing");
    assert!(rastile::Image::new([1, 1].into()).save(workshop.path("a.png")).is_err());
}
