//! glTF's materials and textures.

use rastile::{
    AlphaMode, Cull, Filter, MapRole, Material, Shading, UvSet, Wrap,
    formats::{AssetCache, Problem, encode_glb},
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

fn with_every_layer() -> Value {
    let map = json!({ "index": 0 });
    json!({
        "pbrMetallicRoughness": { "metallicFactor": 0.25, "metallicRoughnessTexture": map },
        "occlusionTexture": { "index": 0, "strength": 0.5 },
        "extensions": {
            "KHR_materials_ior": { "ior": 1.25 },
            "KHR_materials_specular": { "specularFactor": 0.75, "specularColorFactor": [2, 1, 0] },
            "KHR_materials_clearcoat": { "clearcoatFactor": 7, "clearcoatNormalTexture": { "index": 0, "scale": 3 } },
            "KHR_materials_sheen": { "sheenColorFactor": [0, 0, 1], "sheenRoughnessTexture": map },
            "KHR_materials_transmission": { "transmissionFactor": 0.125 },
            "KHR_materials_volume": { "thicknessFactor": 4, "attenuationDistance": 5 },
        },
    })
}

#[test]
fn every_layer_is_read_and_is_written_back() {
    let loaded = dressed(with_every_layer()).load();
    for model in [&Folder::new().load("a.glb", encode_glb(&loaded).unwrap()), &loaded] {
        let own = model.model.parts[0].material.physical.clone().unwrap();
        assert_eq!(
            [own.metallic, own.roughness, own.occlusion_strength, own.ior, own.specular],
            [0.25, 1.0, 0.5, 1.25, 0.75]
        );
        assert_eq!(
            [own.clearcoat, own.clearcoat_normal_scale, own.transmission, own.thickness],
            [1.0, 3.0, 0.125, 4.0]
        );
        assert_eq!(
            (own.specular_color, own.sheen_color, own.attenuation_distance),
            (Vec3::new(2.0, 1.0, 0.0), Vec3::Z, 5.0)
        );
        use MapRole::*;
        assert_eq!(
            Vec::from_iter(own.maps.into_keys()),
            [Metallic, Roughness, Occlusion, ClearcoatNormal, SheenRoughness]
        );
    }
}

#[test]
fn specular_glossiness_takes_the_place_of_metalness() {
    let factors = json!({ "diffuseFactor": [1, 0, 0, 1], "specularFactor": [0, 1, 0], "glossinessFactor": 0.75 });
    let material = material(json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": factors } }));
    let own = material.physical.unwrap();
    assert_eq!((material.diffuse, own.reflectance, own.roughness), (Vec3::X, Some(Vec3::Y), 0.25));
}

#[test]
fn mtl_with_roughness_or_metalness_is_physical_and_converts_so() {
    let folder = Folder::new();
    folder.write("a.mtl", "newmtl a\nKd 1 0 0\nPm 0.5\nmap_Pr rough.png\n");
    folder.write("rough.png", png(&[[51, 51, 51, 255]]));
    let loaded = folder.load("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n");
    let converted = folder.load("a.glb", encode_glb(&loaded).unwrap());
    for model in [&loaded, &converted] {
        let own = model.model.parts[0].material.physical.clone().unwrap();
        assert_eq!((own.metallic, own.roughness, own.maps[&MapRole::Roughness].texture.to_rgba()[1]), (0.5, 1.0, 51));
    }
    assert_eq!(converted.textures()[0].0.to_rgba()[2], 255);
}

#[test]
fn a_variant_is_chosen_by_name() {
    let mut document = dressed(json!({}));
    document.json["materials"] = json!([{}, { "emissiveFactor": [1, 0, 0] }]);
    document.json["extensions"] =
        json!({ "KHR_materials_variants": { "variants": [{ "name": "plain" }, { "name": "hot" }] } });
    document.primitive()["extensions"] =
        json!({ "KHR_materials_variants": { "mappings": [{ "material": 1, "variants": [1] }] } });
    let (folder, cache) = (Folder::new(), AssetCache::default());
    let path = folder.write("a.glb", document.glb());
    let glow = |name| cache.variant(&path, name).map(|model| model.model.parts[0].material.emissive);
    assert_eq!([glow("plain").unwrap(), glow("hot").unwrap()], [Vec3::ZERO, Vec3::X]);
    assert!(glow("cold").unwrap_err().to_string().contains("`plain`, `hot`"));
}

#[test]
fn missing_tangents_follow_the_coordinates_and_their_handedness() {
    for (u, tangent) in [(1.0, [1.0, 0.0, 0.0, 1.0]), (-1.0, [-1.0, 0.0, 0.0, -1.0])] {
        let mut document = dressed(json!({ "normalTexture": { "index": 0 } }));
        let uvs = document.floats("VEC2", &[[0.0, 1.0], [u, 1.0], [0.0, 0.0]]);
        let normals = document.floats("VEC3", &[[0.0, 0.0, 1.0]; 3]);
        document.primitive()["attributes"] = json!({ "POSITION": 0, "NORMAL": normals, "TEXCOORD_0": uvs });
        let model = document.load();
        assert_eq!(model.model.parts[0].mesh.tangents()[0].to_array(), tangent);
    }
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
fn many_materials_on_one_image_share_its_texture() {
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
    // Each of the two images is read as colours and as numbers.
    assert_eq!(textures, [100; 4]);
}
