//! The materials and textures that a model draws with, and their names.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use rastile_scene::{Map, Material, Texture};

use super::LoadedModel;

/// The names of a model's materials and textures, in no order. What has no name is left out.
#[derive(Clone, Debug, Default)]
pub struct Names {
    pub(super) materials: Vec<(Arc<Material>, String)>,
    pub(super) textures: Vec<(Arc<Texture>, String)>,
}

impl LoadedModel {
    /// Each material once, in the order of first use, with what its file calls it.
    pub fn materials(&self) -> Vec<(Arc<Material>, Option<&str>)> {
        with_names(distinct(self.model.parts.iter().map(|part| &part.material)), &self.names.materials)
    }

    /// Each texture once, in the order of first use, with the file or the embedded image that it was made from.
    pub fn textures(&self) -> Vec<(Arc<Texture>, Option<&str>)> {
        let materials = distinct(self.model.parts.iter().map(|part| &part.material));
        let textures = materials.into_iter().flat_map(|material| maps(material)).map(|(_, map)| &map.texture);
        with_names(distinct(textures), &self.names.textures)
    }
}

/// The maps that a material has, and what each is for.
pub(crate) fn maps(material: &Material) -> impl Iterator<Item = (&'static str, &Map)> {
    let Material { diffuse_map, specular_map, emissive_map, normal_map, .. } = material;
    let maps =
        [("diffuse", diffuse_map), ("specular", specular_map), ("emissive", emissive_map), ("normal", normal_map)];
    maps.into_iter().filter_map(|(role, map)| Some((role, map.as_ref()?)))
}

/// The first of the pointers to each thing.
pub(crate) fn distinct<'a, T>(shared: impl Iterator<Item = &'a Arc<T>>) -> Vec<&'a Arc<T>> {
    let mut seen = HashSet::new();
    shared.filter(|item| seen.insert(Arc::as_ptr(item))).collect()
}

fn with_names<'a, T>(items: Vec<&Arc<T>>, names: &'a [(Arc<T>, String)]) -> Vec<(Arc<T>, Option<&'a str>)> {
    let names: HashMap<_, _> = names.iter().map(|(item, name)| (Arc::as_ptr(item), name.as_str())).collect();
    items.into_iter().map(|item| (item.clone(), names.get(&Arc::as_ptr(item)).copied())).collect()
}
