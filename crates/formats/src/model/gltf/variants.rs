//! `KHR_materials_variants`: named sets of materials, such as the colours that a shoe is sold in.

use gltf_json::Index;
use serde::Deserialize;
use serde_json::Value;

use super::Document;

const EXTENSION: &str = "KHR_materials_variants";

#[derive(Deserialize)]
struct Mapping {
    material: u32,
    variants: Vec<usize>,
}

pub(super) fn names(document: &Document) -> Vec<String> {
    let variants = document.extensions.others.get(EXTENSION).and_then(|extension| extension["variants"].as_array());
    let name = |variant: &Value| variant["name"].as_str().unwrap_or_default().to_owned();
    variants.into_iter().flatten().map(name).collect()
}

/// Gives each primitive its material in one variant, if it has one there.
pub(super) fn select(document: &mut Document, variant: usize) {
    for primitive in document.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        let extension = primitive.extensions.as_ref().and_then(|all| all.others.get(EXTENSION));
        let mappings = extension.and_then(|extension| Vec::<Mapping>::deserialize(&extension["mappings"]).ok());
        let mapping = mappings.into_iter().flatten().find(|mapping| mapping.variants.contains(&variant));
        primitive.material = mapping.map(|mapping| Index::new(mapping.material)).or(primitive.material);
    }
}
