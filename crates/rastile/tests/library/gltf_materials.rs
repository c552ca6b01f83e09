//! glTF's materials and textures.

use rastile::{
    AlphaMode, Cull, Filter, Material, Shading, UvSet, Wrap,
    formats::Problem,
    glam::{Vec2, Vec3},
    studio::Overrides,
};
use serde_json::{Value, json};

use crate::{Folder, gltf::Document, picture, png, problems, staged};

/// A triangle whose one texture is a rough dielectric beside a smooth metal.
pub(crate) fn dressed(material: Value) -> Document {
    let mut document = Document::triangle();
    let uvs = document.floats("VEC2", &[[0.0, 0.25]; 3]);
    *document.primitive() =
        json!({ "attributes": { "POSITION": 0, "TEXCOORD_0": uvs, "TEXCOORD_1": uvs }, "material": 0 });
    document.json["images"] = json!([{ "bufferView": document.view(&png(&[[0, 255, 0, 255], [0, 0, 255, 255]])) }]);
    document.json["samplers"] = json!([{ "magFilter": 9728, "wrapS": 33071, "wrapT": 33648 }]);
    document.json["textures"] = json!([{ "source": 0, "sampler": 0 }]);
    document.json["materials"] = json!([material]);
    document
}

#[track_caller]
fn material(written: Value) -> Material {
    (*dressed(written).load().model.parts[0].material).clone()
}

#[test]
fn alpha_sides_and_unlit_are_kept() {
    let half = json!({ "baseColorFactor": [1, 1, 1, 0.5] });
    let summary = |material: Material| (material.alpha.unwrap(), material.opacity, material.cull);
    assert_eq!(summary(material(json!({ "pbrMetallicRoughness": half }))), (AlphaMode::Opaque, 1.0, Some(Cull::Back)));
    let blended = json!({ "pbrMetallicRoughness": half, "alphaMode": "BLEND", "doubleSided": true });
    assert_eq!(summary(material(blended)), (AlphaMode::Blend, 0.5, None));
    let masked = json!({ "pbrMetallicRoughness": half, "alphaMode": "MASK", "alphaCutoff": 0.25 });
    assert_eq!(material(masked).alpha, Some(AlphaMode::Mask(0.5)));
    let unlit = material(json!({ "extensions": { "KHR_materials_unlit": {} } }));
    assert_eq!((unlit.shading, unlit.diffuse), (Some(Shading::Unlit), Vec3::ONE));
}

#[test]
fn metals_tint_their_highlights_and_roughness_widens_them() {
    let red = |metallic: f32, roughness: f32| {
        material(
            json!({ "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 1], "metallicFactor": metallic, "roughnessFactor": roughness } }),
        )
    };
    let (plastic, metal, chalk) = (red(0.0, 0.3), red(1.0, 0.3), red(0.0, 1.0));
    assert!(plastic.specular.x == plastic.specular.y && metal.specular.y == 0.0);
    assert!(metal.diffuse.x > 0.0 && metal.diffuse.x < plastic.diffuse.x);
    assert!(chalk.shininess < plastic.shininess && chalk.specular.x < plastic.specular.x);
    let mapped = material(json!({ "pbrMetallicRoughness": { "metallicRoughnessTexture": { "index": 0 } } }));
    let highlights = mapped.specular_map.unwrap().texture.to_rgba();
    assert!(highlights[0] < 100 && highlights[4] == 255, "{highlights:?}");
}

pub(crate) fn with_two_maps() -> Document {
    let turned = json!({ "offset": [0.5, 0], "rotation": std::f32::consts::FRAC_PI_2, "scale": [2, 3], "texCoord": 1 });
    dressed(json!({
        "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } },
        "emissiveFactor": [1, 1, 1],
        "emissiveTexture": { "index": 0, "extensions": { "KHR_texture_transform": turned } },
    }))
}

#[test]
fn maps_keep_their_samplers_coordinates_and_transforms() {
    let model = with_two_maps().load();
    let part = &model.model.parts[0];
    assert_eq!((model.textures().len(), part.mesh.uvs().unwrap().next()), (1, Some(Vec2::new(0.0, 0.75))));
    let map = part.material.emissive_map.as_ref().unwrap();
    assert_eq!(
        (map.filter, map.wrap, map.uv_set),
        (Some(Filter::Pixelated), Some([Wrap::Clamp, Wrap::Mirror]), UvSet::Second)
    );
    // glTF's (1, 0) is scaled to (2, 0), turned to (0, −2) and moved to (0.5, −2). Our v is 1 less its v.
    assert!(map.transform.transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(0.5, 3.0), 1e-5));
}

#[test]
fn an_image_that_cannot_be_had_is_a_warning() {
    for (image, problem, reason) in [
        (json!({ "uri": "gone.png" }), Problem::MissingTexture, "gone.png"),
        (json!({ "uri": "https://example.invalid/a.png" }), Problem::MissingTexture, "never fetched"),
        (json!({ "bufferView": 0 }), Problem::BrokenTexture, "image 0"),
    ] {
        let mut document = with_two_maps();
        document.json["images"] = json!([image]);
        let model = Folder::new().load("a.glb", document.glb());
        assert_eq!((problems(&model), model.model.parts[0].material.emissive), (vec![problem], Vec3::ZERO));
        assert!(model.warnings[0].to_string().contains(reason));
    }
}

#[test]
fn neither_metal_nor_a_black_map_lets_light_through() {
    let opacity = |metallic: f32, transmission: Value| {
        let extensions = json!({ "KHR_materials_transmission": transmission });
        material(json!({ "pbrMetallicRoughness": { "metallicFactor": metallic }, "extensions": extensions })).opacity
    };
    assert!(opacity(0.0, json!({ "transmissionFactor": 1 })) < 0.5);
    assert_eq!(opacity(1.0, json!({ "transmissionFactor": 1 })), 1.0);
    assert_eq!(opacity(0.0, json!({ "transmissionFactor": 1, "transmissionTexture": { "index": 0 } })), 1.0);
}

#[test]
fn a_normal_map_keeps_its_scale_and_its_coordinates() {
    let base = json!({ "baseColorTexture": { "index": 0 } });
    let material =
        material(json!({ "pbrMetallicRoughness": base, "normalTexture": { "index": 0, "scale": 0.5, "texCoord": 1 } }));
    assert_eq!((material.normal_scale, material.normal_map.unwrap().uv_set), (0.5, UvSet::Second));
}

#[test]
fn a_line_without_normals_glows() {
    let mut document =
        dressed(json!({ "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 0, 1] }, "emissiveFactor": [0, 1, 0] }));
    document.primitive()["mode"] = json!(2);
    let overrides = Overrides { line_width: Some(3.0), ..Overrides::default() };
    let picture = picture(&staged(Folder::new().write("a.glb", document.glb()), overrides));
    assert!(picture.pixels().any(|pixel| pixel[1] == 255 && pixel[0] < 64));
}

#[test]
fn many_materials_on_one_image_share_its_texture_and_bake_small_maps() {
    let mut document = dressed(json!({}));
    let image = png(&[[9, 200, 200, 255]; 100]);
    let primitive = |number: u8| json!({ "attributes": { "POSITION": 0 }, "material": number });
    let material = |number: u8| {
        let map = json!({ "index": number });
        let color = [f32::from(number) / 100.0, 1.0, 1.0, 1.0];
        json!({ "pbrMetallicRoughness": { "baseColorFactor": color, "baseColorTexture": map, "metallicRoughnessTexture": map } })
    };
    document.json["meshes"][0]["primitives"] = (0..100).map(primitive).collect();
    document.json["materials"] = (0..100).map(material).collect();
    document.json["textures"] = (0..100).map(|number| json!({ "source": number })).collect();
    let source =
        |number| if number < 50 { json!({ "uri": "a.png" }) } else { json!({ "bufferView": document.view(&image) }) };
    let images: Value = (0..100).map(source).collect();
    document.json["images"] = images;
    let folder = Folder::new();
    folder.write("a.png", &image);
    let textures = folder
        .load("a.glb", document.glb())
        .textures()
        .into_iter()
        .map(|(texture, _)| texture.size().x)
        .collect::<Vec<_>>();
    assert_eq!(textures.iter().filter(|&&width| width == 100).count(), 2);
    assert!(textures.iter().all(|&width| width == 100 || width <= 13), "{textures:?}");
}
