//! Telling a model's format where its name does not, and naming the formats that are not read.

use crate::{
    archives, assert_refused, clean, collada, gltf::Document, obj::CORNERS, ply, primitives, stl, three_mf,
    unit_triangle, utf16,
};

#[test]
fn every_format_is_recognised_by_its_content() {
    let triangles: [Vec<u8>; 10] = [
        format!("# a comment\n{CORNERS}f 1 2 3").into(),
        utf16(&format!("{CORNERS}f 1 2 3")),
        stl::ascii(&[stl::UNIT]).into(),
        stl::binary(&[stl::UNIT]),
        ply::ascii_triangle().into(),
        Document::triangle().glb(),
        "OFF3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2".into(),
        collada::triangle().into(),
        three_mf::package(&three_mf::triangle(), &[]),
        archives::gzip(&stl::binary(&[stl::UNIT])),
    ];
    for (number, bytes) in triangles.into_iter().enumerate() {
        assert_eq!(primitives(&clean("download.bin", bytes)), unit_triangle(), "{number}");
    }
    assert_eq!(primitives(&clean("scan.txt", "X,Y,Z\n1,2,3\n")), [[[1000, 2000, 3000]]]);
    assert_eq!(primitives(&clean("misnamed.obj", Document::triangle().glb())), unit_triangle());
}

#[test]
fn what_is_not_read_is_named_with_a_remedy() {
    assert_refused("a.STP", "anything", "STEP is not read; open it in FreeCAD");
    assert_refused("download", "ISO-10303-21;\nHEADER;", "STEP is not read");
    assert_refused("a.usdz", archives::zip(&[("a.usdc", b"")]), "USD is not read");
    assert_refused("a.blend", archives::gzip(b"BLENDER"), "Blender's own format is not read");
    assert_refused("a.tar.gz", archives::gzip(b""), "unpack it first");
    assert_refused("a.glb", "version https://git-lfs.github.com/spec/v1\noid sha256:0", "git lfs pull");
    assert_refused("a.stl", "\n<!DOCTYPE html>\n<html>", "a web page");
    assert_refused("notes.txt", "Dear reader,\nhello", "not a model in a format that is read (.gltf, .obj");
}
