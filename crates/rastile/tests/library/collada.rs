//! COLLADA: units, nodes, primitives and effects.

use rastile::{
    Material,
    formats::{Disk, Problem},
    glam::{Vec2, Vec3},
};

use crate::{Folder, assert_refused, clean, png, primitives, problems, unit_triangle, utf16};

const VERTEX: &str = r##"<input semantic="VERTEX" source="#v" offset="0"/>"##;
const INSTANCE: &str = r##"<instance_geometry url="#g"><bind_material><technique_common>
    <instance_material symbol="s" target="#m"/></technique_common></bind_material></instance_geometry>"##;

/// A document whose one geometry has `primitives` over the corners of the unit square, and whose scene has `nodes`.
fn document(libraries: &str, primitives: &str, nodes: &str) -> String {
    let source = |id, stride, numbers| {
        format!(
            r#"<source id="{id}"><float_array>{numbers}</float_array><technique_common><accessor stride="{stride}"/></technique_common></source>"#
        )
    };
    let sources = source("p", 3, "0 0 0 1 0 0 <!-- far side --> 0 1 0 1 1 0") + &source("t", 2, "0.25 0.5 1 1");
    format!(
        r##"<?xml version="1.0"?><COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema">{libraries}
        <library_geometries><geometry id="g"><mesh>{sources}
            <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>{primitives}
        </mesh></geometry></library_geometries>
        <library_visual_scenes><visual_scene id="scene">{nodes}</visual_scene></library_visual_scenes></COLLADA>"##
    )
}

fn with_nodes(libraries: &str, nodes: &str) -> String {
    document(libraries, &format!("<triangles>{VERTEX}<p>0 1 2</p></triangles>"), nodes)
}

pub(crate) fn triangle() -> String {
    with_nodes("", &format!("<node>{INSTANCE}</node>"))
}

/// A triangle whose effect has `shader`, and may use the sampler `wall`.
pub(crate) fn dressed(shader: &str) -> String {
    let libraries = format!(
        r##"<library_images><image id="i"><init_from>file:///C:/my%20maps/wall.png</init_from></image></library_images>
        <library_effects><effect id="e"><profile_COMMON>
            <newparam sid="u"><surface><init_from>i</init_from></surface></newparam>
            <newparam sid="wall"><sampler2D><source>u</source></sampler2D></newparam>
            <technique>{shader}</technique></profile_COMMON></effect></library_effects>
        <library_materials><material id="m" name="paint"><instance_effect url="#e"/></material></library_materials>"##
    );
    let inputs = format!(r##"{VERTEX}<input semantic="TEXCOORD" source="#t" offset="1"/>"##);
    document(
        &libraries,
        &format!(r#"<triangles material="s">{inputs}<p>0 0 1 0 2 0</p></triangles>"#),
        &format!("<node>{INSTANCE}</node>"),
    )
}

#[test]
fn the_unit_scales_and_the_up_axis_does_not_turn() {
    let asset = r#"<asset><unit name="inch" meter="0.0254"/><up_axis>Z_UP</up_axis></asset>"#;
    let model = clean("a.dae", utf16(&with_nodes(asset, &format!("<node>{INSTANCE}</node>"))));
    assert_eq!((primitives(&model), model.up), (vec![vec![[0, 0, 0], [25, 0, 0], [0, 25, 0]]], Vec3::Z));
}

#[test]
fn transforms_apply_from_the_last_to_the_first() {
    let library = format!(r#"<library_nodes><node id="n"><scale>2 2 2</scale>{INSTANCE}</node></library_nodes>"#);
    for transform in
        ["<translate>5 0 0</translate><rotate>0 0 1 90</rotate>", "<matrix>0 -1 0 5 1 0 0 0 0 0 1 0 0 0 0 1</matrix>"]
    {
        let model =
            clean("a.dae", with_nodes(&library, &format!(r##"<node>{transform}<instance_node url="#n"/></node>"##)));
        assert_eq!(primitives(&model), [[[3000, 0, 0], [5000, 0, 0], [5000, 2000, 0]]]);
    }
}

#[test]
fn a_skin_stands_in_its_bind_pose() {
    let skin = r##"<library_controllers><controller id="c"><skin source="#g">
        <bind_shape_matrix>1 0 0 0 0 1 0 0 0 0 1 3 0 0 0 1</bind_shape_matrix></skin></controller></library_controllers>"##;
    let model = clean(
        "a.dae",
        with_nodes(skin, r##"<node><translate>9 9 9</translate><instance_controller url="#c"/></node>"##),
    );
    assert_eq!(primitives(&model)[0][0], [0, 0, 3000]);
}

#[test]
fn every_kind_of_primitive_is_read() {
    let of = |kind: &str, lists: &str| {
        primitives(&clean(
            "a.dae",
            document("", &format!("<{kind}>{VERTEX}{lists}</{kind}>"), &format!("<node>{INSTANCE}</node>")),
        ))
    };
    let square = of("triangles", "<p>0 1 3 0 3 2</p>");
    assert_eq!(of("polylist", "<vcount>4</vcount><p>0 1 3 2</p>"), square);
    assert_eq!(of("polygons", "<p>0 1 3</p><p>0 3 2</p>"), square);
    assert_eq!(of("trifans", "<p>0 1 3 2</p>"), square);
    assert_eq!(of("tristrips", "<p>1 3 0 2</p>"), square);
    assert_eq!(of("linestrips", "<p>0 1 3</p>"), of("lines", "<p>0 1 1 3</p>"));
    assert_eq!(of("polylist", "<vcount>3</vcount><p>0 1 2</p>"), unit_triangle());
}

#[test]
fn effects_give_colours_highlights_and_opacity() {
    let material = |shader: String| -> Material { (*clean("a.dae", dressed(&shader)).model.parts[0].material).clone() };
    let terms = "<diffuse><color>1 0.5 0 1</color></diffuse><specular><color>0.2 0.2 0.2 1</color></specular><shininess><float>20</float></shininess>";
    let phong = material(format!("<phong>{terms}</phong>"));
    assert_eq!((phong.diffuse, phong.specular, phong.shininess), (Vec3::new(1.0, 0.5, 0.0), Vec3::splat(0.2), 20.0));
    assert_eq!(material(format!("<lambert>{terms}</lambert>")).specular, Vec3::ZERO);
    for (mode, color, factor, opacity) in
        [("A_ONE", "0 0 0 0.5", 0.5, 0.25), ("RGB_ZERO", "0.25 0.25 0.25 1", 1.0, 0.75), ("A_ONE", "1 1 1 1", 0.0, 1.0)]
    {
        let terms = format!(
            r#"<transparent opaque="{mode}"><color>{color}</color></transparent><transparency><float>{factor}</float></transparency>"#
        );
        assert!((material(format!("<blinn>{terms}</blinn>")).opacity - opacity).abs() < 1e-4, "{terms}");
    }
}

#[test]
fn a_texture_is_found_through_its_sampler_or_its_image() {
    let folder = Folder::new();
    let file = folder.write("my maps/wall.png", png(&[[1, 2, 3, 255]]));
    for name in ["wall", "i"] {
        let text = dressed(&format!(r#"<lambert><diffuse><texture texture="{name}"/></diffuse></lambert>"#));
        let model = folder.load("a.dae", &text);
        assert_eq!((model.textures()[0].0.to_rgba(), model.materials()[0].1), (vec![1, 2, 3, 255], Some("paint")));
        assert!(model.model.parts[0].mesh.uvs().unwrap().all(|uv| uv == Vec2::new(0.25, 0.5)));
        assert_eq!(problems(&Folder::new().load("a.dae", text)), [Problem::MissingTexture]);
    }
    assert!(Disk::default().named_files(&[&folder.path("a.dae")]).contains(&file));
}

#[test]
fn faults_are_refused_by_name() {
    let faults = [
        (triangle().replace("0 1 2<", "0 1 4<"), "in the geometry `g`, there is no vertex 4"),
        (triangle().replace("#g", "#h"), "there is no geometry `#h`"),
        (triangle().replace("#g", "other.dae#g"), "in another file is not supported"),
        (triangle().replace("</mesh>", ""), ":4: not valid XML"),
        (with_nodes("", r##"<node id="n"><instance_node url="#n"/></node>"##), "placed within itself"),
        (with_nodes("", &"<node>".repeat(600)), "levels of XML elements"),
    ];
    faults.into_iter().for_each(|(text, expected)| assert_refused("a.dae", text, expected));
}
