//! A model as it was loaded, and the materials and textures that it draws with.

use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
    sync::Arc,
};

use glam::{DVec3, Vec3};
use rastile_scene::{Camera, Light, Material, Model, Part, Texture, rig::Rig};

use crate::Warning;

/// A model, and what else its file holds.
#[derive(Clone, Debug, Default)]
pub struct LoadedModel {
    /// The meshes and materials, at rest.
    pub model: Model,
    /// The named nodes and the animations, which give the model in other poses. In a format without nodes, each part
    /// has a node that is named for its material.
    pub rig: Arc<Rig>,
    /// The format's upward direction: +Z for STL, 3MF, OFF and XYZ, the file's own for COLLADA, and otherwise +Y.
    pub up: Vec3,
    /// Whether the file states its unit of length, in which case the model is in metres.
    pub is_in_meters: bool,
    /// What was subtracted from every position because the model lies far away for its size. Usually zero.
    pub origin: DVec3,
    /// The file's own lights, in the model's space.
    pub lights: Vec<Light>,
    /// What those lights were divided by, if they would burn the model white in their physical units.
    pub light_dimming: Option<f32>,
    /// The names of the sets of materials that [`AssetCache::variant`](crate::AssetCache::variant) can choose among.
    pub variants: Vec<String>,
    /// The file's own cameras, in the model's space.
    pub cameras: Vec<Camera>,
    /// For each of those, the width over the height of its picture, if the file gives that.
    pub camera_aspects: Vec<Option<f32>>,
    /// The model's own file, and then every file that it names, whether that is drawn or not.
    pub files: Vec<PathBuf>,
    /// Where the files that it names but lacks would be found if they were supplied, and those that it may not read.
    pub missing_files: Vec<PathBuf>,
    /// What [`materials`](Self::materials) and [`textures`](Self::textures) call things.
    pub(super) names: AssetNames,
    /// One for each kind of problem. A clean file has none.
    pub warnings: Vec<Warning>,
}

impl From<Model> for LoadedModel {
    /// A model with Y up that comes from no file.
    fn from(model: Model) -> Self {
        Self { rig: Rig::of_model(&model, |_| String::new()).into(), model, up: Vec3::Y, ..Self::default() }
    }
}

/// The names of a model's materials and textures, in no order. What has no name is left out.
#[derive(Clone, Debug, Default)]
pub(super) struct AssetNames {
    pub(super) materials: Vec<(Arc<Material>, String)>,
    /// Copies of materials that cull back faces, each with its original, by the original's address.
    pub(super) one_sided: HashMap<usize, [Arc<Material>; 2]>,
    pub(super) textures: Vec<(Arc<Texture>, String)>,
}

impl AssetNames {
    /// Gives each one-sided copy its original's name.
    pub(super) fn completed(mut self) -> Self {
        let copy = |(original, name): &(Arc<Material>, String)| {
            Some((self.one_sided.get(&Arc::as_ptr(original).addr())?[0].clone(), name.clone()))
        };
        let copies: Vec<_> = self.materials.iter().filter_map(copy).collect();
        self.materials.extend(copies);
        self
    }
}

impl LoadedModel {
    /// The model of a format without nodes. It gets its rig once its materials have their names.
    pub(super) fn new(parts: Vec<Part>, origin: DVec3) -> Self {
        let parts = parts.into_iter().zip(0..).map(|(part, node)| Part { node, ..part }).collect();
        Self { model: Model { parts }, origin, up: Vec3::Y, ..Self::default() }
    }

    /// Gives each part of a model that has no rig a node, which is named for its material.
    pub(super) fn with_rig(self) -> Self {
        if !self.rig.nodes().is_empty() {
            return self;
        }
        let names: HashMap<_, _> = self.names.materials.iter().map(|(item, name)| (Arc::as_ptr(item), name)).collect();
        let name_of = |part: &Part| names.get(&Arc::as_ptr(&part.material)).map_or(String::new(), |&name| name.clone());
        Self { rig: Rig::of_model(&self.model, name_of).into(), ..self }
    }

    /// Each material once, in the order of first use, with what its file calls it.
    pub fn materials(&self) -> Vec<(Arc<Material>, Option<&str>)> {
        with_names(distinct(self.model.parts.iter().map(|part| &part.material)), &self.names.materials)
    }

    /// Each texture once, in the order of first use, with the file or the embedded image that it was made from.
    pub fn textures(&self) -> Vec<(Arc<Texture>, Option<&str>)> {
        let materials = distinct(self.model.parts.iter().map(|part| &part.material));
        let textures = materials.into_iter().flat_map(|material| material.maps()).map(|(_, map)| &map.texture);
        with_names(distinct(textures), &self.names.textures)
    }
}

/// Each shared item once, in the order of first appearance.
pub(crate) fn distinct<'a, T>(shared: impl Iterator<Item = &'a Arc<T>>) -> Vec<&'a Arc<T>> {
    let mut seen = HashSet::new();
    shared.filter(|item| seen.insert(Arc::as_ptr(item))).collect()
}

fn with_names<'a, T>(items: Vec<&Arc<T>>, names: &'a [(Arc<T>, String)]) -> Vec<(Arc<T>, Option<&'a str>)> {
    let names: HashMap<_, _> = names.iter().map(|(item, name)| (Arc::as_ptr(item), name.as_str())).collect();
    items.into_iter().map(|item| (item.clone(), names.get(&Arc::as_ptr(item)).copied())).collect()
}
