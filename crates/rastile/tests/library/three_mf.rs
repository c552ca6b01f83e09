//! 3MF: units, components, colours, textures, and slicers' projects.

use rastile::{
    Wrap,
    formats::{LoadedModel, Problem},
    glam::Vec3,
};

use crate::{
    Folder, archives::zip, assert_refused, clean, levels, png, primitives, problems, unit_triangle, vertex_colors,
};

const RELATIONSHIPS: &str = r#"<Relationships><Relationship Target="/3D/a%20b.model"
    Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>"#;

pub(crate) fn package(model: &str, others: &[(&str, &[u8])]) -> Vec<u8> {
    zip(&[&[("_rels/.rels", RELATIONSHIPS.as_bytes()), ("3D/a b.model", model.as_bytes())], others].concat())
}

/// An object with the unit triangle once for each of `triangles`, which are its further attributes, a metre apart.
fn object(attributes: &str, triangles: &[&str]) -> String {
    let corners =
        |z| format!(r#"<vertex x="0" y="0" z="{z}"/><vertex x="1" y="0" z="{z}"/><vertex x="0" y="1" z="{z}"/>"#);
    let triangle = |(z, rest)| format!(r#"<triangle v1="{}" v2="{}" v3="{}" {rest}/>"#, 3 * z, 3 * z + 1, 3 * z + 2);
    let vertices = String::from_iter((0..triangles.len()).map(corners));
    let triangles = String::from_iter((0..).zip(triangles).map(triangle));
    format!(
        "<object {attributes}><mesh><vertices>{vertices}</vertices>\n<triangles>{triangles}</triangles></mesh></object>"
    )
}

/// A model in metres that builds object 1.
fn model(resources: &str) -> String {
    format!(r#"<model unit="meter"><resources>{resources}</resources><build><item objectid="1"/></build></model>"#)
}

pub(crate) fn triangle() -> String {
    model(&object(r#"id="1""#, &[""]))
}

/// The name and the sRGB colour of each material.
fn colors(model: &LoadedModel) -> Vec<(&str, [u8; 3])> {
    Vec::from_iter(
        model.materials().into_iter().map(|(material, name)| (name.unwrap_or_default(), levels(material.diffuse))),
    )
}

#[test]
fn lengths_are_in_metres_and_z_is_up() {
    for (unit, millimeters) in [("", 1), (r#"unit="centimeter""#, 10), (r#"unit="foot""#, 305)] {
        let model = clean("a.3mf", package(&triangle().replace(r#"unit="meter""#, unit), &[]));
        assert_eq!((primitives(&model)[0][1], model.up, model.is_in_meters), ([millimeters, 0, 0], Vec3::Z, true));
    }
}

#[test]
fn components_place_shared_meshes_from_other_models() {
    let root = model(
        r#"<object id="1"><components>
            <component p:path="/3D/Objects/part.model" objectid="1" transform="0 1 0 -1 0 0 0 0 1 5 0 0"/>
            <component p:path="/3D/Objects/part.model" objectid="1"/>
        </components></object>"#,
    );
    let loaded = clean("a.3mf", package(&root, &[("3D/Objects/part.model", triangle().as_bytes())]));
    let turned = vec![[4000, 0, 0], [5000, 0, 0], [5000, 1000, 0]];
    assert_eq!(primitives(&loaded), [unit_triangle().remove(0), turned]);
    assert!(std::sync::Arc::ptr_eq(&loaded.model.parts[0].mesh, &loaded.model.parts[1].mesh));
}

pub(crate) fn colored() -> String {
    let properties = r##"
        <basematerials id="2"><base name="red &amp; hot" displaycolor="#FF0000"/><base name="b" displaycolor="#0000FFFF"/></basematerials>
        <m:colorgroup id="3"><m:color color="#102030"/><m:color color="#405060"/></m:colorgroup>
        <m:compositematerials id="4" matid="2" matindices="0 1"><m:composite values="1 1"/></m:compositematerials>"##;
    let triangles = ["", r#"pid="3" p1="0" p2="1" p3="1""#, r#"pid="4" p1="0""#];
    model(&format!("{properties}{}", object(r#"id="1" pid="2" pindex="0""#, &triangles)))
}

#[test]
fn triangles_have_materials_mixtures_or_colours_at_their_corners() {
    let loaded = clean("a.3mf", package(&colored(), &[]));
    assert_eq!(colors(&loaded), [("", [255; 3]), ("mixture", [188, 0, 188]), ("red & hot", [255, 0, 0])]);
    assert_eq!(vertex_colors(&loaded), [[0x10, 0x20, 0x30], [0x40, 0x50, 0x60]]);
    let undefined = Folder::new().load("a.3mf", package(&colored().replace(r#"p3="1""#, r#"p3="7""#), &[]));
    assert_eq!(problems(&undefined), [Problem::UnknownMaterial]);
}

#[test]
fn a_texture_is_laid_over_the_colour_below_it() {
    let properties = r##"
        <m:colorgroup id="2"><m:color color="#0000FF"/></m:colorgroup>
        <m:texture2d id="3" path="/3D/logo.png" tilestyleu="mirror"/>
        <m:texture2dgroup id="4" texid="3"><m:tex2coord u="0" v="0"/><m:tex2coord u="1" v="0"/></m:texture2dgroup>
        <m:multiproperties id="5" pids="2 4"><m:multi pindices="0"/><m:multi pindices="0 1"/></m:multiproperties>"##;
    let root = model(&format!("{properties}{}", object(r#"id="1""#, &[r#"pid="5" p1="0" p2="1" p3="0""#])));
    let loaded = clean("a.3mf", package(&root, &[("3D/logo.png", &png(&[[255, 0, 0, 255], [0, 255, 0, 0]]))]));
    let map = loaded.model.parts[0].material.diffuse_map.as_ref().unwrap();
    assert_eq!(
        (map.texture.to_rgba(), map.wrap),
        (vec![255, 0, 0, 255, 0, 0, 255, 255], Some([Wrap::Mirror, Wrap::Repeat]))
    );
    assert_eq!(problems(&Folder::new().load("a.3mf", package(&root, &[]))), [Problem::MissingTexture]);
}

#[test]
fn a_bambu_project_has_its_filaments_and_paint_but_no_modifiers() {
    let parts =
        r#"<object id="1"><components><component objectid="2"/><component objectid="3"/></components></object>"#;
    // The last triangle is cut into three pieces, of which two have the first filament.
    let painted = object(r#"id="2""#, &["", r#"paint_color="0C""#, r#"paint_color="4842""#]);
    let root = model(&format!("{painted}{}{parts}", object(r#"id="3""#, &[""])));
    let settings = br#"<config><object id="1"><metadata key="extruder" value="2"/>
        <part id="2" subtype="normal_part"/><part id="3" subtype="modifier_part"/></object></config>"#;
    let project = br##"{"filament_colour": ["#FF0000", "#00FF00", "#0000FF"]}"##;
    let files = [("Metadata/model_settings.config", &settings[..]), ("Metadata/project_settings.config", project)];
    let loaded = clean("a.3mf", package(&root, &files));
    assert_eq!(
        colors(&loaded),
        [("filament 1", [255, 0, 0]), ("filament 2", [0, 255, 0]), ("filament 3", [0, 0, 255])]
    );
    assert_eq!(Vec::from_iter(loaded.model.parts.iter().map(|part| part.mesh.bounds().min.z)), [2.0, 0.0, 1.0]);
}

#[test]
fn a_prusa_project_keeps_only_the_volumes_that_are_printed() {
    let volume = |at, key, value| {
        format!(r#"<volume firstid="{at}" lastid="{at}"><metadata key="{key}" value="{value}"/></volume>"#)
    };
    let volumes = [
        volume(0, "extruder", "2"),
        volume(1, "volume_type", "SupportBlocker"),
        volume(2, "volume_type", "NegativeVolume"),
    ];
    let settings = format!(r#"<config><object id="1">{}</object></config>"#, volumes.concat());
    let print = b"; extruder_colour = \"#FF8000\";\"\"\n; filament_colour = #111111;#222222\n";
    let files = [("Metadata/Slic3r_PE_model.config", settings.as_bytes()), ("Metadata/Slic3r_PE.config", print)];
    let loaded = Folder::new().load("a.3mf", package(&model(&object(r#"id="1""#, &[""; 3])), &files));
    assert_eq!((primitives(&loaded), colors(&loaded)), (unit_triangle(), vec![("filament 2", [0x22; 3])]));
    assert_eq!(problems(&loaded), [Problem::Unsupported]);
}

#[test]
fn faults_are_refused_by_name() {
    let placing = |id, inner| {
        format!(
            r#"<object id="{id}"><components><component objectid="{inner}"/><component objectid="{inner}"/></components></object>"#
        )
    };
    let doubling = String::from_iter((1..40).map(|id| placing(id, id + 1))) + &object(r#"id="40""#, &[""]);
    let faults = [
        (triangle().replace(r#"v3="2""#, r#"v3="3""#), "a b.model:2: there is no vertex 3"),
        (triangle().replace("meter", "cubit"), "`cubit` is not one of 3MF's units"),
        (triangle().replace("</model>", ""), "the XML is cut short"),
        (model(""), "there is no object 1"),
        (model(&placing(1, 1)), "placed within itself"),
        (model(&doubling), "past the limit of 16777216 copies"),
    ];
    faults.into_iter().for_each(|(root, expected)| assert_refused("a.3mf", package(&root, &[]), expected));
}
